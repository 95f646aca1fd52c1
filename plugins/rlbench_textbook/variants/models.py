"""What Dyna and prioritized sweeping leave open."""

from typing import Any

import numpy as np

from rlbench.contracts.agent import Spec, Transition
from rlbench.contracts.algorithm import Variant
from rlbench_textbook.agents.dyna import DynaQ, DynaQPlus, PrioritizedSweeping
from rlbench_textbook.agents.parts.memory import NONE, LastOutcomes

_TIE = 1e-3  # relative: a priority is a small difference of values, perhaps in float32


class Pairs(LastOutcomes):
    def any_pair(self, rng: Any) -> int:
        return int(rng.choice(np.flatnonzero(self.next_state != NONE)))


class SamplesPairs(DynaQ):
    def __init__(self, spec: Spec, params: Any, rng: Any) -> None:
        super().__init__(spec, params, rng)
        self.model = Pairs(spec)


SAMPLES_PAIRS = Variant(description="Draws uniformly from the tried pairs.", change=SamplesPairs)


class StampsUntriedOnArrival(DynaQPlus):
    def remember(self, t: Transition) -> None:
        if self.model.n_tried[t.state] == 0:
            self.last_tried[self.key(t.state, 0) : self.key(t.state + 1, 0)] = self.time + 1
        super().remember(t)


class StampsUntriedAtOne(DynaQPlus):
    def remember(self, t: Transition) -> None:
        self.last_tried[self.last_tried == 0] = 1
        super().remember(t)


class TicksBeforePlanning(StampsUntriedAtOne):
    def bonus(self, tau: int) -> float:
        return super().bonus(tau + 1)


CLOCKS = (
    Variant(
        description="An untried action's τ counts from the first visit to its state.",
        change=StampsUntriedOnArrival,
    ),
    Variant(description="An untried action's τ counts from step 1.", change=StampsUntriedAtOne),
    Variant(description="τ is 1 for the pair just tried.", change=TicksBeforePlanning),
)


class Entries:
    """A queue as a plain list, in which a pair may stand twice. Any pair may win a tie.

    Pairs that lead round one loop come to have the same priority, but for rounding.
    """

    def __init__(self, rng: Any) -> None:
        self.entries: tuple[tuple[float, int], ...] = ()
        self.rng = rng

    @property
    def size(self) -> int:
        return len(self.entries)

    def push(self, key: int, priority: float) -> None:
        self.entries = tuple(sorted([*self.entries, (priority, key)]))

    def pop(self) -> int:
        entries, least = self.entries, (1 - _TIE) * self.entries[-1][0]
        tied = {key: place for place, (priority, key) in enumerate(entries) if priority >= least}
        place = int(self.rng.choice(list(tied.values()))) if len(tied) > 1 else len(entries) - 1
        self.entries = entries[:place] + entries[place + 1 :]
        return entries[place][1]


class LatestEntries(Entries):
    def push(self, key: int, priority: float) -> None:
        self.entries = tuple(entry for entry in self.entries if entry[1] != key)
        super().push(key, priority)


class HighestEntries(LatestEntries):
    def push(self, key: int, priority: float) -> None:
        super().push(key, max([priority, *(old for old, pair in self.entries if pair == key)]))


def queueing(queue: Any) -> type:
    class Queueing(PrioritizedSweeping):
        def __init__(self, spec: Spec, params: Any, rng: Any) -> None:
            super().__init__(spec, params, rng)
            self.queue = queue(rng)

    return Queueing


QUEUES = tuple(
    Variant(description=description, change=queueing(queue), free=True)
    for description, queue in (
        ("Breaks ties of priority in any way.", HighestEntries),
        ("A pair may stand in the queue twice.", Entries),
        ("A queued pair takes its latest priority.", LatestEntries),
    )
)
