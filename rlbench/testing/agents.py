"""Contract checks for an agent or planner."""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

import numpy as np

from rlbench.contracts.agent import OPEN, Params, Planner, Solver, Spec
from rlbench.contracts.algorithm import Algorithm, Learning, Planning
from rlbench.contracts.arrays import Floats
from rlbench.contracts.environment import Environment
from rlbench.contracts.errors import validated
from rlbench.contracts.mdp import MDP
from rlbench.contracts.options import Option
from rlbench.engine.compiler import compiled, is_compiled
from rlbench.engine.games.pairing import plays_afterstates
from rlbench.engine.measuring.meters import FinalTable
from rlbench.engine.problems.problem import Problem
from rlbench.engine.running.loop import build, play
from rlbench.engine.seeds import PUBLIC, Seeds
from rlbench.engine.stream import Stream
from rlbench.engine.worlds.model import ModelView
from rlbench.engine.worlds.world import Budget
from rlbench.grading.small_options import random_options
from rlbench.registry import installed
from rlbench.testing.errors import ContractError, require
from rlbench.testing.games import check_player

MOST_ITERATIONS = 10_000


class TrialWorld(Environment):
    """A small random world in which the first action is not always legal."""

    id = "trial-world"
    n_states: int
    episodic: bool

    def model(self, rng: np.random.Generator) -> MDP:
        states = range(self.n_states)
        reachable = [*states, "end"] if self.episodic else states
        table = {
            state: {
                action: [
                    (1 / len(reachable), reached, rng.uniform(-1, 1), reached == "end")
                    for reached in reachable
                ]
                for action in range(state % 2, 3)
            }
            for state in states
        }
        return MDP.from_table(
            table, 0.9 if self.episodic else 1, 0, average_reward=not self.episodic
        )

    def options(self, mdp: MDP) -> list[Option]:
        return random_options(np.random.default_rng(0), mdp)


class TrialTrack(Environment):
    """A point on a line, which ends an episode by straying from the middle."""

    id = "trial-track"

    def simulator(self, rng: np.random.Generator) -> _Track:
        return _Track(int(rng.integers(2**63)))


@compiled
class _Track:
    spec = Spec.continuous([(-1, 1), (-1, 1)], n_actions=3, gamma=0.9)

    def __init__(self, seed: int) -> None:
        self.rng, self.x = Stream(seed), 0.0

    def reset(self) -> tuple[float, float]:
        self.x = 0.0
        return 0.0, 0.0

    def step(self, action: int) -> tuple[tuple[float, float], float, bool]:
        move = 0.3 * (action - 1.5 + self.rng.random())
        self.x += move
        return (self.x, move), -self.x * self.x, abs(self.x) > 1


class _PlainView(ModelView):
    """Not marked as compiled, so a planner that is given it runs as Python."""


def check_agent(
    agent: type[Solver],
    algorithm: Algorithm | None = None,
    params: Mapping[str, Any] | None = None,
    *,
    compile: bool = True,
) -> None:
    """Raise ContractError unless `agent` acts legally, reports soundly and repeats on a seed.

    `algorithm` defaults to the installed one that it names. With `compile`, a `@compiled` agent
    must also give the same numbers as machine code. Whether it learns rightly is not checked.
    """
    name = getattr(agent, "algorithm", None)
    if not isinstance(name, str):
        raise ContractError(f"{agent.__name__} does not name its algorithm")
    if algorithm is None and name != OPEN:
        algorithm = installed().algorithms[name]
    settings = validated(algorithm.params if algorithm else Params, params or {}, name)
    require(
        issubclass(agent, Planner) == isinstance(algorithm, Planning),
        f"{agent.__name__} has the wrong base class for {name}",
    )
    if plays_afterstates(agent):
        check_player(agent, settings)
        return

    bandit = isinstance(algorithm, Learning) and algorithm.kind == "bandit"
    endless = bandit or (isinstance(algorithm, Learning) and algorithm.average_reward)
    world: Environment = TrialWorld(n_states=1 if bandit else 4, episodic=not endless)
    if algorithm and algorithm.continuous_only:
        world = TrialTrack()
    budget = Budget(steps=200, horizon=None if endless else 6)  # both kinds of ending occur
    problem = Problem(world, algorithm, budget, default_horizon=6, params=params)

    def results(compile: bool) -> list[Floats]:
        try:
            if isinstance(algorithm, Planning):
                return _plan(agent, settings, problem, algorithm, compile)
            return _learn(agent, settings, problem, compile)
        except ContractError:
            raise
        except Exception as error:
            raise ContractError(f"{agent.__name__}: {type(error).__name__}: {error}") from error

    def same(one: list[Floats], other: list[Floats]) -> bool:
        return all(map(np.array_equal, one, other, strict=True))

    first = results(compile=False)
    require(
        same(first, results(compile=False)),
        "the same seed gave two different runs: draw only from `rng`; share no state",
    )
    require(not compile or same(first, results(compile=True)), "it runs otherwise when compiled")


def _learn(agent: type[Solver], params: Params, problem: Problem, compile: bool) -> list[Floats]:
    algorithm = problem.algorithm
    report = algorithm.report if isinstance(algorithm, Learning) and problem.sample else None
    meter = (lambda instance, points: FinalTable(report)) if report else None
    runs = play(agent, params, problem, [Seeds.of(PUBLIC, 0)], meter=meter, compile=compile)
    if report is None or runs.measured is None:
        return [runs.returns]
    if report == "weights":
        weights, spec = runs.measured[0], problem.world(problem.sample, Seeds.of(PUBLIC, 0))[1]
        shape = np.shape(spec.initial_weights)  # type: ignore[arg-type]
        require(weights.shape == shape, f"weights has shape {weights.shape}, not {shape}")
        require(np.isfinite(weights).all(), "weights holds NaN or an infinity")
        return [runs.returns, weights]
    assert problem.sample is not None
    return [runs.returns, _sound(report, runs.measured[0], problem.sample.mdp)]


def _plan(
    agent: type[Solver], params: Params, problem: Problem, algorithm: Planning, compile: bool
) -> list[Floats]:
    assert problem.sample is not None
    mdp = problem.sample.mdp
    model = (ModelView if compile else _PlainView)(mdp) if is_compiled(agent) else mdp
    result = build(agent, problem.sample.spec, params, seed=0).solve(model)
    if isinstance(result, Iterator):
        iterates = list(islice(result, MOST_ITERATIONS))
        require(0 < len(iterates) < MOST_ITERATIONS, "solve must yield at least once, and then end")
        result = iterates[-1]
    if algorithm.answer == "evaluation":
        return [_sound("state_values", result, mdp)]
    require(isinstance(result, tuple | list) and len(result) == 2, "solve must give values, policy")
    return [_sound("state_values", result[0], mdp), _sound("policy", result[1], mdp)]


def _sound(report: str, given: Any, mdp: MDP) -> Floats:
    """The entries of a report that count: those of legal actions and non-terminal states."""
    table, live = np.asarray(given, float), ~mdp.terminal
    if mdp.n_states == 1 and table.shape == (mdp.n_actions,):
        table = table[None]
    shapes = {"state_values": [live.shape], "action_values": [mdp.legal.shape]}
    allowed = shapes.get(report, [live.shape, mdp.legal.shape])
    require(
        table.shape in allowed,
        f"{report} has shape {table.shape}, not {' or '.join(map(str, allowed))}",
    )
    entries: Floats = (table if table.ndim == 1 else np.where(mdp.legal, table, 0))[live]
    require(np.isfinite(entries).all(), f"{report} holds NaN or an infinity")
    if report == "policy":
        chances = entries if table.ndim == 2 else entries[:, None] == np.arange(mdp.n_actions)
        require(
            (chances >= 0).all() and np.allclose((chances * mdp.legal[live]).sum(axis=1), 1),
            "policy must give a legal action, or probabilities over them, for every state",
        )
    return entries
