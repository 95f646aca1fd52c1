"""Optimal values and policies."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rlbench.contracts.arrays import Bools, Ints
from rlbench.contracts.environment import Environment
from rlbench.contracts.errors import InputError
from rlbench.contracts.mdp import MDP
from rlbench.exact.average import best_average
from rlbench.exact.certificate import TOLERANCE, certified
from rlbench.exact.evaluation import Values, scaled
from rlbench.exact.policies import check_epsilon
from rlbench.exact.problem import Problem, Unsolvable, by_action
from rlbench.exact.undiscounted import best_total
lazy from rlbench.registry import installed

USELESS = 1e-3  # relative: under a looser bound, poor actions would pass as optimal


@dataclass(frozen=True, eq=False)
class Solution(Values):
    """The optimal values, and the actions that attain them."""

    policy: Ints
    """S: an action per state. Its own values are within `error_bound` of `values`."""
    iterations: int
    """How many times a policy was improved or found stable."""

    @cached_property
    def action_tolerance(self) -> float:
        """The most by which the computed values of two tied best actions can differ."""
        problem = Problem.of(self.mdp)
        q, error = self.action_values, by_action(self.mdp, problem.reward_error, 0.0)
        contenders = q + error >= (q - error).max(axis=1, keepdims=True) - 2 * self.error_bound
        return 2 * (self.error_bound + problem.noise(self.values) + float(error[contenders].max()))

    @cached_property
    def optimal(self) -> Bools:
        """S×A: the actions within `action_tolerance` of the best. No optimal one is left out.

        At gamma = 1, picking freely among them can loop for ever; `policy` does not.
        """
        best = self.action_values.max(axis=1, keepdims=True)
        return np.asarray(self.action_values >= best - self.action_tolerance)


def solve(
    world: MDP | Environment | str, *, gamma: float | None = None, tolerance: float = TOLERANCE
) -> Solution:
    """Solve a model, an environment or its id to within `tolerance`, or raise `Unsolvable`.

    `error_bound` exceeds `tolerance` only where float64 cannot certify that little.
    """
    if not tolerance >= 0:
        raise InputError(f"the tolerance must be 0 or more, not {tolerance!r}")
    mdp = model_of(world)
    if gamma is not None:
        mdp = mdp.with_gamma(gamma)
    return _solution(mdp, Problem.of(mdp), tolerance)


def best_epsilon_greedy(mdp: MDP, epsilon: float) -> Solution:
    """The values of the best policy that explores with chance `epsilon`: the limit of Sarsa.

    The result's `policy` and `optimal` hold that policy's greedy actions.
    """
    check_epsilon(epsilon)
    problem = Problem.of(mdp)
    best = _solution(mdp, problem.exploring(epsilon) if epsilon else problem, TOLERANCE)
    if epsilon:  # near 1, the choice hardly shows in the blended problem, but it does in Q
        outvoted = ~best.optimal[np.arange(mdp.n_states), best.policy]
        best.policy[outvoted] = best.action_values.argmax(axis=1)[outvoted]
    return best


def model_of(world: MDP | Environment | str) -> MDP:
    if isinstance(world, str):
        world = installed().environment(world)
    if isinstance(world, MDP):
        return world
    if not isinstance(world, Environment):
        raise InputError(f"give an MDP, an Environment or its id, not {world!r:.80}")
    if not world.has_model():
        raise Unsolvable(f"{world.id} has no finite model, so it cannot be solved exactly")
    return world.fully_observed().model(np.random.default_rng(0))


def _solution(mdp: MDP, problem: Problem, tolerance: float) -> Solution:
    gain = None
    if mdp.average_reward:
        gain, answer = best_average(problem)
    else:
        solver = best_total if mdp.gamma == 1 else certified
        answer = solver(problem, scaled(tolerance, problem))
    values, error, choice, iterations = answer
    pairs = choice if mdp.legal.all() else np.flatnonzero(mdp.legal)[choice]
    if not error <= tolerance:
        size = max(abs(values).max(), mdp.expected_magnitude().take(pairs).max())
        if not error < USELESS * size:
            raise Unsolvable(
                f"the value of state {mdp.state_names[int(abs(values).argmax())]!r} cannot be "
                "certified: values overflow, episodes are too long for float64, or the rewards "
                "around some loop cancel out. Use a lower gamma"
            )
    return Solution(mdp, values, error, gain, pairs % mdp.n_actions, iterations)
