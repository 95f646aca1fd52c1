"""`rlbench.run`: many seeds of one agent on one environment."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, Field, PositiveInt, SkipValidation, create_model

from rlbench.contracts.agent import Agent, Params, Solver
from rlbench.contracts.algorithm import Algorithm
from rlbench.contracts.environment import Environment
from rlbench.contracts.errors import InputError, validated
from rlbench.contracts.mdp import MDP
from rlbench.engine.games import runs as game_runs
from rlbench.engine.games.pairing import game_for, plays_afterstates
from rlbench.engine.problems.problem import Problem
from rlbench.engine.problems.suitability import require_runnable
from rlbench.engine.running.loop import MeterFactory, Runs, play
from rlbench.engine.seeds import PUBLIC, SeedTable, derive
from rlbench.engine.worlds.world import Budget
from rlbench.registry import installed

HORIZON = 100_000  # far beyond any textbook episode, yet a stuck agent still finishes
MOST_POINTS = 2 * 10**8  # seeds × episodes: 3 GB of results
World = str | Path | Environment | type[Environment] | MDP


class GivenModel(Environment):
    id = "the given model"
    mdp: SkipValidation[MDP]

    def model(self, rng: np.random.Generator) -> MDP:
        return self.mdp


class Counts(BaseModel):
    seeds: PositiveInt | None
    episodes: PositiveInt | None
    steps: PositiveInt | None
    horizon: Annotated[PositiveInt, Field(le=10**7)] | None
    jobs: PositiveInt | None


def run(
    agent: str | type[Solver],
    environment: World,
    *,
    params: Mapping[str, Any] | None = None,
    settings: Mapping[str, Any] | None = None,
    gamma: float | None = None,
    seeds: int | None = None,
    episodes: int | None = None,
    steps: int | None = None,
    horizon: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    meter: MeterFactory | None = None,
    compile: bool = True,
    progress: Callable[[int], None] | None = None,
) -> Runs:
    """Run an agent, given by id or as a class, in this process.

    Another `seed` gives another set of runs; the first n runs are the same for any `seeds` ≥ n.
    """
    cls = installed().agents[agent] if isinstance(agent, str) else agent
    if not (isinstance(cls, type) and issubclass(cls, Agent)):
        raise InputError(f"{agent!r} is not a learning agent; a planner has no episodes to run")
    given = {"seeds": seeds, "episodes": episodes, "steps": steps, "horizon": horizon, "jobs": jobs}
    counts = validated(Counts, given, "run")
    algorithm = installed().algorithms.get(getattr(cls, "algorithm", ""))
    budget = Budget(counts.episodes, counts.steps, counts.horizon)
    problem = set_up(algorithm, environment, settings, gamma, budget, params)
    checked, runs = params_of(algorithm, problem.params), public_seeds(problem, counts.seeds, seed)
    if game := game_for(plays_afterstates(cls), problem.environment):
        return game_runs.run(game, problem, game_runs.trusted(cls, checked), runs, progress)
    return play(
        cls,
        checked,
        problem,
        runs,
        meter=meter,
        jobs=counts.jobs,
        compile=compile,
        progress=progress,
    )


def set_up(
    algorithm: Algorithm | None,
    environment: World,
    settings: Mapping[str, Any] | None,
    gamma: float | None,
    budget: Budget,
    params: Mapping[str, Any] | None = None,
) -> Problem:
    if isinstance(environment, str | Path):
        environment = installed().environment(str(environment), settings)
    elif isinstance(environment, MDP):
        environment = GivenModel(mdp=environment)
    elif isinstance(environment, Environment):
        values = {**dict(environment), **(settings or {})}
        environment = validated(type(environment), values, type(environment).__name__)
    elif isinstance(environment, type) and issubclass(environment, Environment):
        environment = validated(environment, settings or {}, environment.__name__)
    else:
        raise InputError(f"{environment!r:.80} is not an environment, an MDP, an id or a path")
    problem = Problem(
        environment, algorithm, budget, gamma=gamma, default_horizon=HORIZON, params=params
    )
    require_runnable(problem)
    return problem


def public_seeds(problem: Problem, count: int | None, seed: int) -> SeedTable:
    count = count or problem.environment.usual_run().seeds
    if count * problem.budget.points > MOST_POINTS:
        raise InputError(
            f"seeds × episodes is limited to {MOST_POINTS:,}; split the work by `seed`"
        )
    return SeedTable.of(derive(PUBLIC, seed), count)


def params_of(algorithm: Algorithm | None, values: Mapping[str, Any]) -> Params:
    """Checked params. An agent of no known algorithm gets whatever it is given."""
    if algorithm:
        return validated(algorithm.params, values, f"{algorithm.id}'s params")
    fields: dict[str, Any] = {name: (Any, value) for name, value in values.items()}
    made: Params = create_model("Params", __base__=Params, **fields)()
    return made
