"""A stand-in for a random generator, with which every possible draw can be tried in turn."""

from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from functools import cache
from types import FunctionType
from typing import Any

import numpy as np
from pydantic import BaseModel

Script = tuple[int, ...]


class Draws:
    """Takes the branches in `script`, then the first of each new fork, and notes the forks."""

    def __init__(self) -> None:
        self.rewind(())

    def rewind(self, script: Script) -> None:
        self.script = script
        self.taken: Script = ()
        self.untaken: list[Script] = []
        self.probability = 1.0

    def fork(self, probabilities: Sequence[float]) -> int:
        possible = [branch for branch, p in enumerate(probabilities) if p > 0]
        if len(possible) == 1:
            return possible[0]
        if len(self.taken) < len(self.script):
            branch = self.script[len(self.taken)]
        else:
            branch = possible[0]
            self.untaken += [(*self.taken, other) for other in possible[1:]]
        self.taken += (branch,)
        self.probability *= probabilities[branch]
        return branch

    def integers(self, n: int) -> int:
        return self.fork([1 / n] * n)

    def choice(self, options: Any, p: Sequence[float] | None = None) -> Any:
        options = range(options) if isinstance(options, int | np.integer) else options
        return options[self.integers(len(options)) if p is None else self.fork(p)]

    def random(self) -> Uniform:
        return Uniform(self)


class Uniform:
    """A uniform draw that is settled only as far as comparisons require."""

    def __init__(self, draws: Draws) -> None:
        self.draws = draws
        self.low, self.high = 0.0, 1.0

    def __lt__(self, bound: float) -> bool:
        bound = min(max(bound, self.low), self.high)
        below = (bound - self.low) / (self.high - self.low)
        if self.draws.fork([below, 1 - below]) == 0:
            self.high = bound
            return True
        self.low = bound
        return False

    def __ge__(self, bound: float) -> bool:
        return not self < bound

    __le__, __gt__ = __lt__, __ge__


def outcomes(agent: Any, transition: Any) -> Iterator[tuple[Any, float, Script]]:
    """Each agent that `agent.learn` can lead to, with its probability and its draws."""
    draws: Draws = agent.rng
    scripts: list[Script] = [()]
    while scripts:
        draws.rewind(scripts.pop())
        child = clone(agent)
        child.learn(transition)
        scripts += draws.untaken
        yield child, draws.probability, draws.taken


_SHARED = (int, float, str, tuple, np.generic, type(None), BaseModel, Draws, FunctionType, type)


def clone(value: Any) -> Any:
    """A deep copy that shares what never changes. `copy.deepcopy` takes ten times as long."""
    return _copier(value.__class__)(value)


@cache
def _copier(kind: Any) -> Callable[[Any], Any]:
    def copy_fields(value: Any) -> Any:
        twin: Any = object.__new__(kind)
        twin.__dict__ = {name: clone(field) for name, field in vars(value).items()}
        return twin

    def copy_dict(value: Any) -> Any:
        twin = value.copy()
        twin.update({key: clone(item) for key, item in value.items()})
        return twin

    if issubclass(kind, np.ndarray):
        return np.ndarray.copy
    if issubclass(kind, _SHARED):
        return lambda value: value
    if issubclass(kind, dict):
        return copy_dict
    if issubclass(kind, list):
        return lambda value: list(map(clone, value))
    return copy_fields if kind.__dictoffset__ else deepcopy


def state_of(value: Any, grain: float) -> Any:
    """A hashable form of an agent, the same for agents that differ by less than `grain`."""
    if isinstance(value, np.ndarray):
        return (np.rint(value / grain) if value.dtype.kind == "f" else value).tobytes()
    if isinstance(value, BaseModel | Draws):
        return None
    if isinstance(value, _SHARED):
        return value
    parts = value if isinstance(value, dict) else getattr(value, "__dict__", value)
    if isinstance(parts, dict):
        return tuple((key, state_of(part, grain)) for key, part in parts.items())
    return tuple(state_of(part, grain) for part in parts)
