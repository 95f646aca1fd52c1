"""Policy iteration with linear solves: the method for small problems, and for hard ones."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
lazy from scipy.sparse import diags_array, eye_array
lazy from scipy.sparse.linalg import gmres, splu

from rlbench.contracts.arrays import Floats, Ints
from rlbench.contracts.mdp.checks import EPSILON
from rlbench.exact.graph import can_reach, heading_for
from rlbench.exact.problem import Problem, Unsolvable

NEARLY_ONE = 1 - 1e-7
STATES_PER_BACKUP = 32  # a dense solve takes as long as one backup for every so many states

LookAhead = Callable[[Floats], Floats]
"""Takes a policy's values some backups further, which is cheaper than solving at each step."""


class Estimate(NamedTuple):
    """Values that nearly solve a problem. Nothing about them is certified yet."""

    values: Floats
    q: Floats
    """`problem.backup(values)`."""
    choice: Ints
    """Rows that are best, or as good as the best to within rounding."""
    iterations: int


def policy_iteration(
    problem: Problem, choice: Ints | None = None, look_ahead: LookAhead | None = None
) -> Estimate:
    """Improve `choice` until it is stable. At gamma = 1 every state must be able to end."""
    if problem.is_chain:
        values = solve_linear(problem)
        return Estimate(values, problem.backup(values), np.arange(problem.n_states), 1)
    if choice is None:
        choice = problem.greedy(problem.reward)
    if problem.gamma == 1:
        choice = _ending_policy(problem, choice)
    if look_ahead is None and problem.is_dense and problem.n_states >= 2 * STATES_PER_BACKUP:
        look_ahead = partial(_backed_up, problem)
    solve, seen = _LinearSolver(), set()
    while (key := hash(choice.tobytes())) not in seen:  # rounding can make tied policies cycle
        seen.add(key)
        evaluated, chain = choice, problem.following(choice)
        if problem.gamma == 1 and not (ends := can_reach(chain, problem.terminal)).all():
            # Improving a policy that ends can only close a loop that loses nothing.
            raise Unsolvable(
                f"at gamma = 1 the value of state {problem.name(int(ends.argmin()))!r} is "
                "unbounded or undefined: a policy can be paid for ever. Use a gamma below 1"
            )
        values = solve(chain)
        q = problem.backup(values)
        noise = problem.noise(values) + abs(q[choice] - values).max()
        choice = _improved(problem, evaluated, q, noise)
        if look_ahead and problem.gamma < 1 and len(seen) > 2 and (choice != evaluated).any():
            further = _improved(problem, choice, problem.backup(look_ahead(values)), noise)
            choice = choice if hash(further.tobytes()) in seen else further
    return Estimate(values, q, evaluated, len(seen))


def _improved(problem: Problem, choice: Ints, q: Floats, noise: float) -> Ints:
    best = problem.greedy(q)
    return np.where(q[best] > q[choice] + noise, best, choice)


def _backed_up(problem: Problem, values: Floats) -> Floats:
    for _ in range(min(problem.n_states // STATES_PER_BACKUP, 8)):
        values = np.maximum.reduceat(problem.backup(values), problem.first_row[:-1])
    return values


def far_sighted_policy(problem: Problem, choice: Ints | None = None) -> Ints:
    """A start for undiscounted problems, where a poor policy can take too long to evaluate."""
    return policy_iteration(replace(problem, gamma=NEARLY_ONE), choice).choice


def _ending_policy(problem: Problem, choice: Ints) -> Ints:
    choice = far_sighted_policy(problem, choice)
    ends = can_reach(problem.following(choice), problem.terminal)
    return choice if ends.all() else np.where(ends, choice, heading_for(problem, ends))


def solve_linear(chain: Problem) -> Floats:
    """Solve V = reward + gamma · matrix V. The result is NaN if the system is singular."""
    return _LinearSolver()(chain)


class _LinearSolver:
    """For a series of like chains: once Krylov steps have failed, it goes straight to factors."""

    def __init__(self) -> None:
        self._well_connected = True

    def __call__(self, chain: Problem) -> Floats:
        discount = np.where(chain.terminal, 0.0, chain.gamma)
        reward = np.where(chain.terminal, 0.0, chain.reward)
        solver = self._dense if chain.is_dense else self._sparse
        if chain.is_certain and chain.gamma < 1:
            solver = self._certain
        try:
            values = solver(chain, discount, reward)
        except np.linalg.LinAlgError, RuntimeError:
            values = np.full(chain.n_states, np.nan)
        values[chain.terminal] = 0.0
        return values

    def _dense(self, chain: Problem, discount: Floats, reward: Floats) -> Floats:
        system = -discount[:, None] * chain.matrix
        system.flat[:: chain.n_states + 1] += 1
        return np.asarray(np.linalg.solve(system, reward), np.float64)

    def _certain(self, chain: Problem, discount: Floats, reward: Floats) -> Floats:
        """Follow each state's one path, twice as far each time, until the rest is worth nothing."""
        values, reached = reward, chain.matrix.indices.astype(np.intp)
        while discount.max() > EPSILON**2:
            values = values + discount * values[reached]
            discount, reached = discount * discount[reached], reached[reached]
        return values

    def _sparse(self, chain: Problem, discount: Floats, reward: Floats) -> Floats:
        """Krylov steps settle a well-connected chain quickly, and that is where factors fill in."""
        moves = diags_array(discount) @ chain.matrix.scipy()
        system = eye_array(chain.n_states, format="csr") - moves
        values, residual = np.zeros(chain.n_states), reward
        while self._well_connected:
            if not (before := abs(residual).max()) > chain.noise(values):
                return values
            step = gmres(system, residual / before, rtol=1e-10, restart=30, maxiter=1)[0]
            residual = reward - system @ (values := values + before * step)
            self._well_connected = abs(residual).max() < max(before / 10, chain.noise(values))
        return np.asarray(splu(system.tocsc()).solve(reward), np.float64)
