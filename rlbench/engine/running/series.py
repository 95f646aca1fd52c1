"""Many runs to one compiled call.

Building a run in Python costs as much as a few thousand compiled steps. Here a few runs are built
once, and start over by copying one that never runs. They take their steps in turn, so that the
processor has other work while one waits for a result.
"""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from itertools import pairwise
from typing import Any

import numpy as np

from rlbench.contracts.arrays import Floats, Ints
from rlbench.engine.compiler import Flock, compiled, own_bytes, rarely, restore, specialize, swap
from rlbench.engine.cores import paces
from rlbench.engine.problems.problem import Problem
from rlbench.engine.seeds import Seeds, instance_generators
from rlbench.engine.stream import Stream
from rlbench.engine.worlds.simulator import Dynamics, ModelSimulator

_LANES, _FEWEST_LANES = 6, 2
_CACHE = 2**19  # bytes; lanes that together overflow the processor's cache slow each other
_BLOCK = 256  # the most runs that a thread takes at a time
_MOST_OUTCOMES = 10**6  # of the instances of a block
_WORTH_TAILORING, _EPISODE = 500_000, 25  # in steps; smaller jobs share one compiled loop
_AGENT, _ENVIRONMENT, _GUIDE = map(Seeds._fields.index, ("agent", "environment", "guide"))


@compiled
class Block:
    """Some runs, each a row of every table. `loops` are the untouched run and then the lanes."""

    def __init__(
        self,
        seeds: Sequence[Seeds],
        members: tuple[Floats, Floats],
        returns: Floats,
        steps: Ints,
        lanes: int,
    ) -> None:
        self.seeds = np.array(seeds, np.uint64)
        self.probability, self.reward = members
        self.returns, self.steps = returns, steps
        self.run_in = np.zeros(1 + min(lanes, len(seeds)), np.int64)  # by lane
        self.started = 0
        self.finished = 0
        self.steps_left = 0

    def play(self, loops: Any, most_steps: int) -> bool:
        """Take some steps, and say whether any run goes on."""
        self.steps_left = most_steps
        while self.finished < len(self.seeds):
            busy = min(len(self.seeds) - self.finished, len(self.run_in) - 1)
            while self.started < self.finished + busy:
                self.start(loops, self.started - self.finished + 1)
            lane = self.take_turns(loops, busy)
            if lane == 0:
                return True
            self.finish(loops, lane, busy)
        return False

    def take_turns(self, loops: Any, busy: int) -> int:
        """The lane whose run has ended, or 0 if none has."""
        while self.steps_left > 0:
            self.steps_left -= busy
            lane = busy
            while lane > 0:
                if rarely(not loops[lane].step()):
                    return lane
                lane -= 1
        return 0

    def start(self, loops: Any, lane: int) -> None:
        run, loop, simulator = self.started, loops[lane], loops[lane].world.simulator
        restore(loop, loops[0])
        self.run_in[lane] = run
        self.started += 1
        loop.agent.rng.seed(self.seeds[run, _AGENT])
        loop.world.rng.seed(self.seeds[run, _GUIDE])
        simulator.rng.seed(self.seeds[run, _ENVIRONMENT])
        for outcome in range(self.reward.shape[1]):
            simulator.dynamics.probability[outcome] = self.probability[run, outcome]
            simulator.dynamics.reward[outcome] = self.reward[run, outcome]
        loop.world.begin()

    def finish(self, loops: Any, lane: int, busy: int) -> None:
        run, world = self.run_in[lane], loops[lane].world
        self.finished += 1
        restore(self.returns[run], world.returns)
        if world.by_episode:
            restore(self.steps[run], world.steps)
        swap(loops[lane], loops[busy])
        self.run_in[lane] = self.run_in[busy]


class Series:
    """The runs of `seeds`, each as `prepare` would build it, with their results going to tables."""

    def __init__(
        self,
        prepare: Callable[[Seeds], Any],
        problem: Problem,
        seeds: Sequence[Seeds],
        returns: Floats,
        steps: Ints,
    ) -> None:
        self.prepare, self.problem, self.seeds = prepare, problem, seeds
        self.lanes = _LANES
        self.returns, self.steps = returns, steps

    def suits(self) -> bool:
        """Whether the runs differ only in what `Block.start` sets, and are cheap to copy.

        It also chooses the number of lanes.
        """
        first, sample = self.seeds[0], self.problem.sample
        if sample is None:
            return False
        loop = self.prepare(first)
        simulator, rng = loop.world.simulator, getattr(loop.agent, "rng", None)
        if type(simulator) is not ModelSimulator:
            return False
        if type(rng) is not Stream or vars(rng) != vars(Stream(first.agent)):
            return False  # `__init__` drew from it
        if self.problem.is_family and not self._members_fit(simulator.dynamics):
            return False
        # What is far larger than a table is room that a run may never touch.
        most_bytes = min(2**20 + 128 * sample.spec.legal.size, 2**25)
        size = own_bytes(loop, self.prepare(first))
        revisited = max(size - loop.world.returns.nbytes - loop.world.steps.nbytes, 1)
        self.lanes = max(_FEWEST_LANES, min(_LANES, int(_CACHE / revisited)))
        return size <= most_bytes

    def blocks(self, threads: int) -> list[slice]:
        """Ever smaller, so that the threads finish together."""
        outcomes = self._members(self.seeds[:1])[0].size
        most = min(_BLOCK, -(-len(self.seeds) // threads), _MOST_OUTCOMES // (outcomes + 1) + 1)
        ends = [0]
        while (left := len(self.seeds) - ends[-1]) > 0:
            ends.append(ends[-1] + min(most, left, max(left // (2 * threads - 1), self.lanes)))
        return [slice(*span) for span in pairwise(ends)]

    def play(self, blocks: Iterator[slice], progress: Callable[[int], None]) -> Iterator[None]:
        """One thread's work, for `share_out`. The first block is the largest."""
        loops = advance = None
        pace = paces()
        for rows in blocks:
            seeds = self.seeds[rows]
            block = Block(
                seeds, self._members(seeds), self.returns[rows], self.steps[rows], self.lanes
            )
            loops = loops or self._loops(len(block.run_in))
            advance = advance or specialize(Block.play, block, loops, 0)
            going = True
            while going:
                before = block.finished
                going = advance(block, loops, next(pace))
                progress(block.finished - before)
                yield

    def _loops(self, count: int) -> Flock[Any]:
        loops = Flock(self.prepare(self.seeds[0]) for _ in range(count))
        loops.alike = True
        n_actions = loops[0].world.legal.shape[1]
        budget = self.problem.budget
        if len(self.seeds) * (budget.steps or budget.size * _EPISODE) >= _WORTH_TAILORING:
            loops.width = n_actions
        if self.problem.is_family:
            for simulator in (loop.world.simulator for loop in loops):
                dynamics = simulator.dynamics = copy(simulator.dynamics)
                dynamics.probability = dynamics.probability.copy()
                dynamics.reward = dynamics.reward.copy()
        return loops

    def _members(self, seeds: Sequence[Seeds]) -> tuple[Floats, Floats]:
        """runs × outcomes: probabilities and rewards. A fixed world has no columns."""
        tables = None
        if self.problem.is_family:
            tables = self.problem.environment.draw_outcomes(instance_generators(seeds))
        probability, reward = np.broadcast_arrays(*tables or [np.empty((len(seeds), 0))] * 2)
        return np.array(probability, float, order="C"), np.array(reward, float, order="C")

    def _members_fit(self, dynamics: Dynamics) -> bool:
        """They do not if a subclass has changed `model` alone, or a policy comes from the model."""
        probability, reward = self._members(self.seeds[:1])
        return (
            self.problem.guidance != "every step"
            and np.array_equal(probability[0], dynamics.probability)
            and np.array_equal(reward[0], dynamics.reward)
        )
