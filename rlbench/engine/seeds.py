"""Seeds. Each is a keyed hash, so that knowing one tells nothing of another."""

from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b, shake_128
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

PUBLIC = b"rlbench"  # the secret of `check` and `run`, which have nothing to hide
_PAGE = 64  # runs whose seeds are cut from one long hash


def derive(secret: bytes, *purpose: object) -> bytes:
    """A secret of its own for `purpose`."""
    return blake2b(repr(purpose).encode(), key=secret[:64], digest_size=32).digest()


class Seeds(NamedTuple):
    """The independent seeds of one run."""

    agent: int
    environment: int
    guide: int
    instance: int
    labels: int

    @classmethod
    def of(cls, secret: bytes, run: int) -> Seeds:
        page, place = divmod(run, _PAGE)
        return cls(*_page(secret, page)[place].tolist())


class SeedTable(Sequence[Seeds]):
    """The seeds of many runs, at 40 bytes each."""

    def __init__(self, rows: NDArray[np.uint64]) -> None:
        self.rows = rows

    @classmethod
    def of(cls, secret: bytes, count: int) -> SeedTable:
        """`Seeds.of` the first `count` runs."""
        pages = [_page(secret, page) for page in range(-(-count // _PAGE))]
        return cls(np.concatenate(pages)[:count])

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, index: Any) -> Any:
        rows = self.rows[index]
        return SeedTable(rows) if isinstance(index, slice) else Seeds(*rows.tolist())

    def __iter__(self) -> Iterator[Seeds]:
        return map(Seeds._make, self.rows.tolist())

    def __array__(self, dtype: Any = None, copy: Any = None) -> NDArray[np.uint64]:
        return np.array(self.rows, dtype)


def _page(secret: bytes, page: int) -> NDArray[np.uint64]:
    words = shake_128(derive(secret, "seeds", int(page))).digest(8 * len(Seeds._fields) * _PAGE)
    return np.frombuffer(words, "<u8").reshape(_PAGE, -1)


def instance_generators(runs: Iterable[Seeds]) -> Iterator[np.random.Generator]:
    """The generator that draws each run's world, which is good only until the next is taken.

    Making one takes ten times as long as setting its state, and a hash needs no further mixing.
    """
    rng, words = None, {"state": 0, "inc": 1}
    state: Any = {"bit_generator": "PCG64", "state": words, "has_uint32": 0, "uinteger": 0}
    for run in runs:
        rng = rng or np.random.default_rng(run.instance)
        words["state"], words["inc"] = run.instance, run.instance | 1
        rng.bit_generator.state = state
        yield rng
