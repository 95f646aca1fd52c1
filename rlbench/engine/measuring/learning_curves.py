"""`rlbench run`: an agent's learning curves against the exact answer, built in or from a worker."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np

from rlbench.contracts.agent import Solver
from rlbench.contracts.algorithm import Learning, Planning
from rlbench.contracts.arrays import Floats, Ints
from rlbench.contracts.results import Curves
from rlbench.engine.games import runs as game_runs
from rlbench.engine.games.pairing import game_for, plays_afterstates
from rlbench.engine.measuring import lengths, matches, measures, survival
from rlbench.engine.problems.problem import Problem
from rlbench.engine.running.batch import Batch, Seat
from rlbench.engine.running.loop import MeterFactory, play
from rlbench.engine.running.planning import answer_to, iterates, table_of
from rlbench.engine.seeds import Seeds
from rlbench.engine.worlds.labels import Labels
from rlbench.sandbox import Entry, Worker


def of_trusted(
    cls: type[Solver],
    params: Any,
    problem: Problem,
    seeds: Sequence[Seeds],
    jobs: int | None,
    progress: Callable[[int], None],
) -> Curves:
    if game := game_for(plays_afterstates(cls), problem.environment):
        return game_runs.curves(game, problem, game_runs.trusted(cls, params), seeds, progress)
    algorithm, budget, sample = problem.algorithm, problem.budget, problem.sample
    if isinstance(algorithm, Planning) and sample:
        sweeps = iterates(cls, params, sample.spec, sample.mdp)
        return _planned(problem, algorithm, (values for values, _ in sweeps))
    meter: MeterFactory | None = None
    if predictor := _predictor(problem):
        meter = partial(measures.error_meter, predictor)
    elif matches.has_matches(problem):
        meter = partial(matches.meter, problem)
    runs = play(cls, params, problem, seeds, meter=meter, jobs=jobs, progress=progress)
    if predictor:
        errors = runs.measured[:, measures.checkpoints(budget) - 1]
        return measures.error_curves(budget, predictor, errors, list(map(problem.instance, seeds)))
    return _controlled(problem, seeds, runs.returns, runs.steps, runs.measured)


def of_untrusted(
    worker: Worker, entry: Entry, params: Any, problem: Problem, seeds: Sequence[Seeds]
) -> Curves:
    if game := game_for(entry.afterstates, problem.environment):
        make = partial(game_runs.WorkerPlayer, worker, entry, params)
        return game_runs.curves(game, problem, make, seeds)
    algorithm, budget, sample = problem.algorithm, problem.budget, problem.sample
    if isinstance(algorithm, Planning) and sample:
        wants_policy = algorithm.answer != "evaluation"
        plan = worker.plan(entry, sample.spec, dict(params), 0, table_of(sample.mdp), wants_policy)
        return _planned(problem, algorithm, plan.values, plan.yielded)
    instances, seats = list(map(problem.instance, seeds)), []
    for instance, run in zip(instances, seeds, strict=True):
        world, spec = problem.world(instance, run)
        meter = matches.meter(problem) if matches.has_matches(problem) else None
        seats.append(Seat(world, spec, Labels.of(spec, None), run.agent, meter))
    batch = Batch(worker, entry, params, seats)
    if predictor := _predictor(problem):
        errors = measures.errors_during(batch, predictor, instances, measures.checkpoints(budget))
        return measures.error_curves(budget, predictor, errors, instances)
    batch.run()
    returns = np.array([seat.world.returns for seat in seats])
    steps = np.array([seat.world.steps for seat in seats])
    choices = [seat.meter.result(None) for seat in seats if seat.meter]
    return _controlled(problem, seeds, returns, steps, choices)


def _controlled(
    problem: Problem, seeds: Sequence[Seeds], returns: Floats, steps: Ints, choices: Iterable[Ints]
) -> Curves:
    """A control agent's curves, in the measure that shows learning in this world."""
    budget, instances = problem.budget, list(map(problem.instance, seeds))
    if matches.has_matches(problem):
        curves = measures.reward_curves(budget, returns, instances)
        return matches.with_matches(curves, problem, choices, seeds)
    if problem.sample is None:
        return survival.with_random_play(problem, returns, steps)
    if lengths.is_race(problem):
        return lengths.curves_of(budget, returns, steps, instances)
    return measures.reward_curves(budget, returns, instances)


def _predictor(problem: Problem) -> Learning | None:
    algorithm = problem.algorithm
    return algorithm if isinstance(algorithm, Learning) and algorithm.kind == "prediction" else None


def _planned(problem: Problem, algorithm: Planning, sweeps: Any, yielded: int = 0) -> Curves:
    assert problem.sample is not None
    exact: Floats = answer_to(problem.sample, algorithm).values
    live = ~problem.sample.mdp.terminal
    return measures.planning_curves([[abs(v - exact)[live].max() for v in sweeps]], yielded)
