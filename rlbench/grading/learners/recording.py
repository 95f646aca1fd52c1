"""A student's run with the table read after every step."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from rlbench.contracts.agent import Spec, Transition
from rlbench.contracts.algorithm import Choices, Learning
from rlbench.contracts.arrays import Bools, Floats
from rlbench.engine.problems.approximation import rows_of
from rlbench.sandbox.interface import Steps

DIVERGED = 1e30  # float32 overflows soon after


@dataclass(frozen=True, eq=False)
class Recording:
    """Everything is in the agent's own indices."""

    spec: Spec
    params: Any
    records: Steps
    tables: Floats
    """The table at the start, and after each transition."""
    judged: Bools
    """The entries of a table that count."""
    place: str
    """Where this was, for a message."""
    command: Callable[[int], str]
    """The arguments of `rlbench debug` that lead to a step."""
    state_names: list[str] | None = None
    action_names: list[str] | None = None

    @cached_property
    def transitions(self) -> list[Transition]:
        columns = [self.records[name].tolist() for name in Transition._fields]
        if self.spec.bounds:
            columns[0], columns[3] = map(tuple, columns[0]), map(tuple, columns[3])
        return list(map(Transition, *columns, strict=True))

    @cached_property
    def entries(self) -> Floats:
        """`tables`, with only the entries that count."""
        entries: Floats = self.tables[:, self.judged]
        return entries

    @cached_property
    def scales(self) -> list[float]:
        """The size of the numbers met so far, which rounding errors are relative to."""
        sizes = np.abs(np.nan_to_num(self.entries, nan=0, posinf=0, neginf=0)).max(axis=1)
        scales: list[float] = np.maximum.accumulate(np.maximum(sizes, 1)).tolist()
        return scales

    @cached_property
    def diverges_at(self) -> int:
        """The index of the first table that is huge or not finite, or else one past the last."""
        return int(np.append(abs(self.entries).max(axis=1) < DIVERGED, False).argmin())

    def until(self, steps: int) -> Recording:
        return replace(self, records=self.records[:steps], tables=self.tables[: steps + 1])

    @property
    def moves(self) -> bool:
        return bool((self.entries != self.entries[0]).any())

    def choices(self, algorithm: Learning) -> Choices:
        steps, states = np.arange(len(self.records)), self.records["state"]
        before = np.maximum(steps - 1, 0)
        if algorithm.linear:
            x = np.array([self.spec.features(t.state) for t in self.transitions])
            rows, earlier = (np.einsum("tad,td->ta", self.tables[i], x) for i in (steps, before))
        else:
            rows, earlier = self.tables[steps, states], self.tables[before, states]
        return choices_of(algorithm, self.spec, self.params, self.records, rows, earlier)


def choices_of(
    algorithm: Learning, spec: Spec, params: Any, records: Steps, rows: Floats, earlier: Floats
) -> Choices:
    """The steps at which the agent chose. With weights, rows are their products with x(S)."""
    states = records["state"]
    if spec.bounds:  # all of its states allow the same actions, so they count as one
        states = np.zeros(len(records), np.int64)
        spec = spec.model_copy(update={"legal": np.ones((1, spec.n_actions), np.bool_)})
    ended = records["terminated"] | records["truncated"]
    episodes = ended.cumsum() - ended
    chose = np.diff(episodes, prepend=-1) == 0 if algorithm.exploring_starts else slice(None)
    if spec.options:
        chose = np.append(
            True, ended | spec.options.stops[records["next_state"], records["action"]]
        )[:-1]
    legal = spec.legal[states]
    if algorithm.linear:
        rows, earlier = (rows_of(algorithm.linear, part, legal) for part in (rows, earlier))
    columns = (
        states,
        records["action"],
        records["reward"],
        episodes,
        np.where(legal, rows, -np.inf),
        np.where(legal, earlier, -np.inf),
    )
    return Choices(spec, params, *(column[chose] for column in columns))
