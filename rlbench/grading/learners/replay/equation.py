"""Writes out the arithmetic of an update, by running it on numbers that remember their history."""

import operator
from typing import Any

import numpy as np
from pydantic import BaseModel

from rlbench.contracts.agent import Transition
from rlbench.grading.learners.replay.draws import Script, clone
from rlbench.grading.wording import number

_SUM, _PRODUCT, _ATOM = range(3)
_LONGEST = 160
_KEPT = 2 * _LONGEST


class Traced(float):
    text: str
    rank: int

    def __new__(cls, value: float, text: str = "", rank: int = _ATOM) -> Traced:
        traced = super().__new__(cls, value)
        traced.text = text or (number(value) if value >= 0 else f"({number(value)})")
        traced.rank = rank
        return traced

    def within(self, rank: int) -> str:
        return self.text if self.rank >= rank else f"({self.text})"


def _teach(name: str, sign: str, rank: int, ordered: bool) -> None:
    def combine(left: Any, right: Any) -> Any:
        if not all(isinstance(x, int | float | np.number) for x in (left, right)):
            return NotImplemented
        left, right = (x if isinstance(x, Traced) else Traced(x) for x in (left, right))
        text = f"{left.within(rank)} {sign} {right.within(rank + ordered)}"
        # The text doubles each time that an entry is updated again, and only its start is shown.
        return Traced(getattr(operator, name)(float(left), float(right)), text[:_KEPT], rank)

    setattr(Traced, f"__{name}__", combine)
    setattr(Traced, f"__r{name}__", lambda right, left: combine(left, right))


_teach("add", "+", _SUM, False)
_teach("sub", "−", _SUM, True)
_teach("mul", "×", _PRODUCT, False)
_teach("truediv", "/", _PRODUCT, True)


def worked(agent: Any, t: Transition, script: Script, report: str, index: Any) -> str | None:
    """How one entry of the table comes about in `agent.learn(t)`, if that can be told briefly."""
    try:
        twin = _tracing(clone(agent))
        twin.rng.rewind(script)
        twin.learn(t._replace(reward=Traced(t.reward)))
        entry = np.asarray(getattr(twin, report)(), dtype=object)[index]
    except Exception:  # such as a NumPy function that needs real floats
        return None
    if not isinstance(entry, Traced) or entry.rank == _ATOM:
        return None
    if len(entry.text) <= _LONGEST:
        return entry.text
    return _first_terms(entry.text) if report == "weights" else None


def _first_terms(text: str) -> str | None:
    """A weight takes a term from every step of an episode, and the first few show the pattern."""
    for end in range(_LONGEST, 0, -1):
        if text.startswith(" + ", end) and text.count("(", 0, end) == text.count(")", 0, end):
            return f"{text[:end]} + …"
    return None


def _tracing(value: Any) -> Any:
    if isinstance(value, float):
        return Traced(value)
    if isinstance(value, np.ndarray) and value.dtype.kind == "f":
        with np.errstate(invalid="ignore"):  # an unfilled buffer may hold NaN
            return np.frompyfunc(Traced, 1, 1)(value)
    if isinstance(value, BaseModel):
        return value.model_copy(update={name: _tracing(field) for name, field in value})
    if hasattr(value, "__dict__") and not callable(value):
        vars(value).update({name: _tracing(field) for name, field in vars(value).items()})
    return value
