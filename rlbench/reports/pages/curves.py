"""Learning curves as pages carry them: a mean and a band, and never a single seed's run."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from rlbench.contracts.results import Curves
from rlbench.gradebook import Gradebook, results
from rlbench.gradebook.statistics import mean_band


@dataclass(frozen=True)
class Curve:
    """Numbers are written out with commas between, as chart.js reads them."""

    x_label: str
    y_label: str
    x: str
    mean: str
    band: str
    reference: str
    optimum: float | None

    @classmethod
    def of(cls, curves: Curves | None) -> Curve | None:
        if not (curves and curves.x[1:] and curves.per_seed):  # one point draws no line
            return None
        mean, band = mean_band(np.array(curves.per_seed)).tolist()
        return cls(
            curves.x_label,
            curves.y_label,
            _written(curves.x, 9),
            _written(mean, 4),
            _written(band, 2),
            _written(curves.reference or (), 4),
            curves.optimum,
        )


class StoredCurves:
    """Reads each curve once, since a judged result never changes."""

    def __init__(self, book: Gradebook) -> None:
        self._book = book
        self._known: dict[tuple[str, str], Curve | None] = {}

    def get(self, source: str, key: str) -> Curve | None:
        if (source, key) not in self._known:
            with self._book.database.reading() as db:
                result = results.load_result(db, source, key)
            if result is None or result.status == "grader-error":
                return None
            self._known[source, key] = Curve.of(result.curves)
        return self._known[source, key]


def _written(numbers: Iterable[float], digits: int) -> str:
    return ",".join(map(f"%.{digits}g".__mod__, numbers))
