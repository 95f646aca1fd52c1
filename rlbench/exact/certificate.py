"""Solves a problem and proves how far off the answer can be, rounding included.

The proof looks only at the values, so it holds however they were found.
"""

from typing import NamedTuple

import numpy as np

from rlbench.contracts.arrays import Floats, Ints
from rlbench.contracts.mdp.checks import EPSILON, is_small
from rlbench.exact.policy_iteration import Estimate, policy_iteration
from rlbench.exact.problem import Problem, Unsolvable
lazy from rlbench.exact.sweeps import estimate_large

TOLERANCE = 1e-8
LONG_EPISODE = 1e4  # a first guess at the steps over which a residual adds up
# Margins per step, in residuals, for `_steps`. A fine one is slower to meet, but adds up to less
# where tied actions can stall for very long.
ROUGH, FINE = 0.25, 1e-7


class Certified(NamedTuple):
    values: Floats
    error: float
    """Bounds the distance from `values` to the optimal values and to those of `choice`."""
    choice: Ints
    iterations: int


def certified(problem: Problem, tolerance: float) -> Certified:
    """Solve to within `tolerance`, or as closely as can be proved: at worst the error is inf.

    At gamma = 1, every state must be able to end, and no loop may pay zero throughout.
    """
    with np.errstate(all="ignore"):  # overflow and singular systems end as an infinite error
        residual = tolerance * max(1 - problem.gamma, 1 / LONG_EPISODE) / 2
        first = _certify(problem, _estimate(problem, residual), tolerance, ROUGH)
        if first.error <= tolerance or not np.isfinite(first.values).all():
            return first
        # What is left to find is small, and so is the rounding in finding it.
        rest = _remainder(problem, first.values)
        estimate = _estimate(rest, residual / LONG_EPISODE, first.choice)
        second = _certify(rest, estimate, tolerance, ROUGH)
        if not second.error <= tolerance and not problem.is_chain:
            second = min(second, _certify(rest, estimate, tolerance, FINE), key=lambda c: c.error)
        values = first.values + second.values
        error = second.error + EPSILON * float(abs(values).max())
    if not error < first.error:
        return first
    return Certified(values, error, second.choice, first.iterations + second.iterations)


def _estimate(problem: Problem, residual: float, choice: Ints | None = None) -> Estimate:
    if problem.gamma == 0:
        choice = problem.greedy(q := problem.backup(np.zeros(problem.n_states)))
        return Estimate(q[choice], q, choice, 1)
    if problem.is_dense and is_small(*problem.matrix.shape):
        return policy_iteration(problem, choice)
    return estimate_large(problem, residual)


def _certify(problem: Problem, estimate: Estimate, tolerance: float, margin: float) -> Certified:
    """The error is at most the largest Bellman residual, times the steps that it adds up over."""
    values, q, choice, iterations = estimate
    excess = _excess(problem, estimate)
    # In the chosen rows, a backup that falls short counts as much as one that exceeds.
    excess[choice] += 2 * np.maximum(values - q[choice], 0.0)
    residual = float(excess.max())
    if not residual < np.inf:
        return Certified(values, np.inf, choice, iterations)
    if residual == 0:
        return Certified(values, 0.0, choice, iterations)
    contraction = 1 - problem.gamma - problem.rounding
    steps = 1 / contraction if contraction > 0 else np.inf
    if residual * steps > tolerance and problem.can_end:
        steps = min(steps, _steps(problem, excess / residual, choice, margin))
    return Certified(values, residual * steps * (1 + 4 * EPSILON), choice, iterations)


def _excess(problem: Problem, estimate: Estimate) -> Floats:
    """Per row: the most by which its exact backup can exceed its state's value."""
    lowest = estimate.values - problem.noise(estimate.values)
    excess = lowest.repeat(problem.row_counts)
    np.subtract(estimate.q, excess, out=excess)
    excess += problem.reward_error
    excess[problem.ignored_rows] = 0.0
    return excess


def _steps(problem: Problem, excess: Floats, choice: Ints, margin: float) -> float:
    """The largest entry of a W with W > excess + gamma · matrix W in every row, or else inf.

    `excess` is in residuals. No backup can raise V + residual · W, so no policy is worth more.
    The rows of `choice` have excess >= 0, so it ends, and is worth at least V − residual · W.
    """
    counting = problem.paying(excess + margin)
    try:
        estimate = _estimate(counting, margin / 2, choice)
    except Unsolvable:
        return np.inf
    proved = _excess(counting, estimate).max() < margin
    return float(estimate.values.max()) if proved else np.inf


def _remainder(problem: Problem, values: Floats) -> Problem:
    """The problem whose solution is the true values minus `values`; its rewards are advantages.

    They are summed from differences between values, so their rounding does not grow with V.
    """
    rows, reached, probability = problem.entries()
    own = values[problem.owner]
    change = probability * (values[reached] - own[rows])
    decay = (1 - problem.gamma) * own
    advantage = problem.reward + problem.gamma * np.bincount(rows, change) - decay
    error = problem.rounding * (np.bincount(rows, abs(change)) + abs(decay))
    if problem.gamma < 1:  # allow for reading a row that misses 1 as it stands, unscaled
        coarse = (probability + 2.0**20) - 2.0**20  # few enough digits to sum exactly
        missing = (np.bincount(rows, coarse) - 1) + np.bincount(rows, probability - coarse)
        error += abs(missing * own)
    return problem.paying(advantage, problem.reward_error + error)
