"""`rlbench run` in shares of its seeds, which give the same curves wherever they are run."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from rlbench.contracts.algorithm import Planning
from rlbench.contracts.results import Curves
from rlbench.contracts.submission import Files
from rlbench.course.executor import Executor, Failure
from rlbench.engine.cores import usable_cores
from rlbench.engine.measuring import learning_curves
from rlbench.engine.measuring.matches import has_matches
from rlbench.engine.problems.problem import Problem
from rlbench.engine.seeds import Seeds
from rlbench.registry import installed
from rlbench.sandbox import Entry, Limits, Sandbox, StudentError

BATCH = 32  # seeds of a file that share a process, and so its global generators
SHARES_PER_THREAD = 4  # so that a slow or lost worker holds up little
LIMITS = Limits(cpu_seconds=3600, memory_mb=8192)

Recipe = Callable[[], tuple[Any, Problem, Sequence[Seeds]]]
"""Gives the params and the problem. It can be pickled, and names no file."""


class Submitted(NamedTuple):
    files: Files
    entry: Entry
    confined: bool
    """On another machine."""
    packages: tuple[str, ...]


class Share(NamedTuple):
    agent: str | Submitted
    recipe: Recipe
    number: int
    seeds: Sequence[Seeds]


class Played(NamedTuple):
    curves: list[Curves]
    output: str = ""
    error: StudentError | None = None


class Run:
    def __init__(
        self, problem: Problem, seeds: Sequence[Seeds], progress: Callable[[int], None]
    ) -> None:
        self.problem, self.progress = problem, progress
        self.seeds = seeds[:1] if isinstance(problem.algorithm, Planning) else seeds
        self.output = ""
        """What a file printed, in its first batch or in the one that failed."""

    def in_sandbox(
        self, sandbox: Sandbox, agent: Submitted, params: Any, jobs: int | None
    ) -> Curves:
        """It closes the sandbox, which ends the batches that an error leaves running."""
        play = partial(_batch, sandbox, agent, params, self.problem)
        with ThreadPoolExecutor(jobs or usable_cores()) as threads, sandbox:
            played = threads.map(play, self._split(BATCH))
            return self._joined(enumerate(played))

    def on(self, executor: Executor, agent: str | Submitted, recipe: Recipe) -> Curves:
        size = BATCH
        if isinstance(agent, str):
            size = -(-len(self.seeds) // (SHARES_PER_THREAD * executor.size))
        shares = (Share(agent, recipe, *numbered) for numbered in enumerate(self._split(size)))
        with closing(executor.run(_play, shares)) as outcomes:
            return self._joined((share.number, played) for share, played in outcomes)

    def _split(self, size: int) -> list[Sequence[Seeds]]:
        if has_matches(self.problem):  # their intervals cannot be joined
            return [self.seeds]
        return [self.seeds[first : first + size] for first in range(0, len(self.seeds), size)]

    def _joined(self, outcomes: Iterable[tuple[int, Played | Failure]]) -> Curves:
        done: dict[int, list[Curves]] = {}
        for position, played in outcomes:
            if isinstance(played, Failure):
                raise RuntimeError(f"a share of the run failed: {played.reason}")
            if position == 0 or played.error:
                self.output = played.output
            if played.error:
                raise played.error
            done[position] = played.curves
            self.progress(sum(len(curves.per_seed) for curves in played.curves))
        parts = [curves for position in sorted(done) for curves in done[position]]
        optimum, optima = parts[0].optimum, [curves.optimum for curves in parts]
        if self.problem.is_family and len(parts) > 1:
            optimum = None if None in optima else _mean(parts)
        per_seed = [row for curves in parts for row in curves.per_seed]
        beside = {k: [row for curves in parts for row in curves.beside[k]] for k in parts[0].beside}
        joined = {"per_seed": per_seed, "beside": beside, "optimum": optimum}
        for name in Curves.model_fields.keys() - joined.keys():
            if any(getattr(curves, name) != getattr(parts[0], name) for curves in parts):
                raise RuntimeError(f"the shares of a run differ in {name}")
        return parts[0].model_copy(update=joined)


def _mean(parts: Sequence[Curves]) -> float:
    """Of their optima, over seeds."""
    optima = np.array([curves.optimum for curves in parts])
    return float(np.repeat(optima, [len(curves.per_seed) for curves in parts]).mean())


def _play(share: Share) -> Played:
    params, problem, _ = share.recipe()
    if isinstance(agent := share.agent, Submitted):
        return _batch(_sandbox(agent.confined, agent.packages), agent, params, problem, share.seeds)
    # A family's optimum is a mean over seeds, and a mean of means would round otherwise.
    singly = problem.is_family and not has_matches(problem)
    groups = [[run] for run in share.seeds] if singly else [share.seeds]
    play = partial(learning_curves.of_trusted, installed().agents[agent], params, problem)
    return Played([play(seeds, 1, lambda done: None) for seeds in groups])


def _batch(
    sandbox: Sandbox, agent: Submitted, params: Any, problem: Problem, seeds: Sequence[Seeds]
) -> Played:
    with sandbox.open(agent.files, LIMITS) as worker:
        try:
            curves = learning_curves.of_untrusted(worker, agent.entry, params, problem, seeds)
        except StudentError as error:
            return Played([], worker.output, error)
        return Played([curves], worker.output)


@cache
def _sandbox(confined: bool, packages: Sequence[str]) -> Sandbox:
    return Sandbox(confined, packages)  # it closes itself at exit
