"""Runs trusted agents in this process, compiled where they can be."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from rlbench.contracts.agent import Solver, Spec
from rlbench.contracts.arrays import Floats, Ints
from rlbench.engine.compiler import compiled, is_compiled, rarely, specialize
from rlbench.engine.cores import paces, share_out, usable_cores
from rlbench.engine.measuring.meters import Meter
from rlbench.engine.problems.instance import Instance
from rlbench.engine.problems.problem import Problem
from rlbench.engine.running.bridge import bridged
from rlbench.engine.running.series import Series
from rlbench.engine.seeds import Seeds
from rlbench.engine.stream import Stream
from rlbench.engine.worlds.world import World

MeterFactory = Callable[[Instance | None, int], Meter]
"""Makes a run's meter, given its instance and the number of points in its curve."""


@dataclass(frozen=True)
class Runs:
    """Independent runs of one agent. A point is an episode, or `stride` steps of a run by steps."""

    returns: Floats
    """seeds × points: the undiscounted sum of rewards."""
    steps: Ints
    """seeds × points. In a run by steps the rows are all one, which is read-only."""
    measured: Any
    """seeds × the meter's result: None, an array, or a list if a family's worlds differ in size."""
    problem: Problem


@compiled
class Loop:
    def __init__(self, agent: Any, world: World, meter: Meter) -> None:
        self.agent = agent
        self.world = world
        self.meter = meter
        self.begun = False

    def play(self, most_steps: int) -> bool:
        """Take some steps, and say whether the run goes on."""
        if not self.begun:
            self.world.begin()
            self.begun = True
        while most_steps > 0 and self.step():
            most_steps -= 1
        return self.world.running()

    def step(self) -> bool:
        world = self.world
        point = world.point
        action = self.choose()
        self.meter.choice(world, action)
        t = world.step(action)
        closed = world.point != point
        self.agent.learn(t)
        if not rarely(closed):
            return True
        self.meter.point(point, self.agent)
        return world.running()

    def choose(self) -> int:
        if self.world.agent_chooses():
            return self.checked(self.agent.act(self.world.state))
        return self.world.guided_action()

    def checked(self, action: int) -> int:
        if not self.world.allows(action):
            raise ValueError("act returned an action that is not in spec.actions(state)")
        return action


@compiled
class GuidedLoop(Loop):
    """For prediction agents, which need not define `act`."""

    def choose(self) -> int:
        return self.world.guided_action()


def build(cls: type[Solver], spec: Spec, params: Any, seed: int) -> Any:
    """An agent, with the kind of generator that it can use."""
    rng: Any = Stream(seed) if is_compiled(cls) else np.random.default_rng(seed)
    return cls(spec, params, rng)


def play(
    cls: type[Solver],
    params: Any,
    problem: Problem,
    seeds: Sequence[Seeds],
    *,
    meter: MeterFactory | None = None,
    jobs: int | None = None,
    compile: bool = True,
    progress: Callable[[int], None] | None = None,
) -> Runs:
    """One run for each of `seeds`. The results do not depend on `jobs` or `compile`."""
    budget, points = problem.budget, problem.budget.points
    returns = np.empty((len(seeds), points))
    steps = np.empty((len(seeds), budget.episodes or 0), np.int64)
    measured: list[Any] = [None] * len(seeds)
    loop_class = GuidedLoop if problem.guidance == "every step" else Loop

    def prepare(run: Seeds) -> Loop:
        instance = problem.instance(run)
        world, spec = problem.world(instance, run)
        agent = build(cls, spec, params, run.agent)
        agent = bridged(agent, world) if compile else agent
        return loop_class(agent, world, meter(instance, points) if meter else Meter())

    advance: Callable[[Loop, int], bool] = Loop.play
    report = progress or (lambda _: None)

    def play_each(indices: Iterator[int]) -> Iterator[None]:
        pace = paces()
        for index in indices:
            loop = prepare(seeds[index])
            while advance(loop, next(pace)):
                yield
            returns[index], steps[index] = loop.world.returns, loop.world.steps[: steps.shape[1]]
            measured[index] = loop.meter.result(loop.agent)
            report(1)
            yield

    threads, series = jobs or usable_cores(), Series(prepare, problem, seeds, returns, steps)
    if compile and not meter and series.suits():
        share_out(partial(series.play, progress=report), series.blocks(threads), threads)
    else:
        if compile:
            advance = specialize(Loop.play, prepare(seeds[0]), 0)
        # Threads help only compiled code, which releases the GIL.
        share_out(play_each, range(len(seeds)), 1 if advance is Loop.play else threads)
    if budget.steps:
        steps = np.broadcast_to(np.diff(budget.ends, prepend=0), returns.shape)
    if measured[0] is None:
        return Runs(returns, steps, None, problem)
    alike = len(set(map(np.shape, measured))) == 1
    return Runs(returns, steps, np.array(measured) if alike else measured, problem)
