"""Lays out what an agent learned beside the exact answer: as two maps, or else as a table."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from rlbench.contracts.results import Review, StateReview
from rlbench.reports.exploring.answer import DIRECTIONS

MOST_ROWS = 30


class Square(NamedTuple):
    state: StateReview
    row: int
    column: int
    value: str
    shade: str
    """From 0 to 1, on the scale of the exact values."""
    actions: str


@dataclass(frozen=True)
class Picture:
    review: Review

    @classmethod
    def of(cls, review: Review | None) -> Picture | None:
        return cls(review) if review and review.states else None

    @property
    def has_policy(self) -> bool:
        return self.review.states[0].action is not None

    @property
    def wrong(self) -> int:
        return sum(state.wrong for state in self.review.states)

    @property
    def size(self) -> tuple[int, int] | None:
        """(rows, columns), if each state has a square of its own."""
        cells = {state.cell for state in self.review.states if state.cell}
        if len(cells) < len(self.review.states):
            return None
        return max(row for row, _ in cells) + 1, max(column for _, column in cells) + 1

    @property
    def rows(self) -> list[StateReview]:
        """All the states, or where they are too many, the wrong ones first."""
        states = self.review.states
        return sorted(states, key=lambda s: len(states) > MOST_ROWS and not s.wrong)[:MOST_ROWS]

    def squares(self, exact: bool) -> list[Square]:
        states = self.review.states
        low = min(state.exact_value for state in states)
        span = max(state.exact_value for state in states) - low or 1
        squares = []
        for state in states:
            value = state.exact_value if exact else state.value
            actions = _arrows(state.optimal_actions if exact else filter(None, [state.action]))
            shade = f"{min(max((value - low) / span, 0), 1):.2f}"
            squares.append(Square(state, *state.cell or (0, 0), _short(value), shade, actions))
        return squares


def _arrows(actions: Iterable[str]) -> str:
    return "".join(DIRECTIONS[name][0] if name in DIRECTIONS else name[:1] for name in actions)[:4]


def _short(value: float) -> str:
    return f"{value:.2f}" if abs(value) < 1 else f"{value:.3g}"
