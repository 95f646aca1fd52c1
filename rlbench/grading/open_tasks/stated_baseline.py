"""The baseline of an open task in a world with no model, and the anchors that it sets."""

import inspect
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from rlbench.contracts.agent import Spec
from rlbench.contracts.algorithm import Learning
from rlbench.contracts.arrays import Floats
from rlbench.contracts.assignment import Task
from rlbench.contracts.errors import InputError
from rlbench.engine.experiment import params_of, set_up
from rlbench.engine.measuring import survival
from rlbench.engine.problems.problem import Problem
from rlbench.engine.running.blind import blind_runs
from rlbench.engine.running.loop import Runs, play
from rlbench.engine.seeds import PUBLIC, Seeds, derive
from rlbench.grading.open_tasks.anchors import Anchors
from rlbench.registry import Registry

SEEDS, FEWEST_SEEDS = 16, 8
MOST_STEPS = 2 * 10**7  # over all seeds, if no episode ends early
MOST_HABITS = 32  # constant actions to try


class StatedBaseline:
    """Building one refuses a task that cannot be scored so, and says what to change."""

    def __init__(self, task: Task, problem: Problem, registry: Registry) -> None:
        """`problem` is the one that students meet."""
        self.problem, self.n_seeds = problem, task.seeds or SEEDS
        environment, budget = problem.environment, problem.budget
        where = f"open on {environment.id}: no exact answer exists here"
        name, params = environment.baseline() or (None, {})
        if task.baseline not in (None, name):
            name, params = task.baseline, {}
        if name is None:
            raise InputError(f'{where}, so name an algorithm to score against: baseline = "…".')
        algorithm = registry.algorithms[name]
        if not isinstance(algorithm, Learning) or algorithm.kind == "prediction":
            raise InputError(f"{name} chooses no actions as it learns, so it is no baseline.")
        if self.n_seeds < FEWEST_SEEDS:
            raise InputError(f"{where}, so scores need intervals. Set seeds ≥ {FEWEST_SEEDS}.")
        if self.n_seeds * self.most_steps > MOST_STEPS:
            raise InputError(
                f"open on {environment.id}: seeds × steps, or seeds × episodes × horizon, is "
                f"limited to {MOST_STEPS:,}. Set a smaller one."
            )
        self.algorithm, self.given = algorithm, params | task.baseline_params
        self._own = set_up(algorithm, environment, None, problem.gamma, budget, self.given)
        self.params = params_of(algorithm, self._own.params)

    @property
    def most_steps(self) -> int:
        """Of one seed."""
        budget = self.problem.budget
        return budget.steps or budget.size * (budget.horizon or 1)

    @property
    def measure(self) -> str:
        """In words."""
        return {
            survival.SURVIVAL: "number of steps survived in an episode",
            survival.RETURN: "undiscounted return of an episode",
            survival.RATE: "reward per step",
        }[survival.measure_of(self.problem)]

    @cached_property
    def spec(self) -> Spec:
        """The students'."""
        return self.problem.spec

    @property
    def world(self) -> str:
        """As its author describes it."""
        return inspect.getdoc(self.problem.environment) or ""

    def on(self, seeds: Sequence[Seeds]) -> AnchorRuns:
        return AnchorRuns(self, seeds)

    def runs(self, seeds: Sequence[Seeds]) -> Runs:
        return play(self.algorithm.reference, self.params, self._own, seeds, jobs=1)

    def require_learning(self) -> None:
        """Tried on public seeds, so that an instructor hears of it before anything is graded."""
        secret = derive(PUBLIC, "calibration")
        anchors = self.on([Seeds.of(secret, run) for run in range(self.n_seeds)]).anchors
        if not anchors.apart:
            raise InputError(
                f"open on {self.problem.environment.id}: the baseline, {self.algorithm.id}, does "
                f"not clearly beat playing without learning ({anchors.baseline.mean():.4g} against "
                f"{anchors.floor.mean():.4g}), so scores would mean nothing. Set a longer run, "
                "more seeds or another baseline."
            )


class AnchorRuns:
    """Random play, constant actions and the baseline, on one set of seeds."""

    def __init__(self, stated: StatedBaseline, seeds: Sequence[Seeds]) -> None:
        self.problem, self.seeds = stated.problem, seeds
        self.random, self.baseline = blind_runs(self.problem, seeds), stated.runs(seeds)

    @cached_property
    def anchors(self) -> Anchors:
        random, baseline = self._results(self.random), self._results(self.baseline)
        habits = range(min(self.problem.spec.n_actions, MOST_HABITS))
        idle = [random, *(self._results(blind_runs(self.problem, self.seeds, a)) for a in habits)]
        # Where there is something to earn, stalling earns none of it.
        if baseline.mean() > 0 or self._earns_while_it_lasts():
            idle.append(np.zeros_like(random))
        return Anchors(random, baseline, max(idle, key=np.mean))

    def _earns_while_it_lasts(self) -> bool:
        """Whether the baseline gains in episodes that are cut off, whatever its falls cost."""
        budget, runs = self.problem.budget, self.baseline
        if not (budget.episodes and budget.horizon):
            return False
        shortest = np.minimum.reduceat(runs.steps, np.append(0, budget.ends[:-1]), axis=1)
        return bool(runs.returns[shortest == budget.horizon].sum() > 0)

    def _results(self, runs: Runs) -> Floats:
        return survival.results_of(self.problem, runs.returns, runs.steps)
