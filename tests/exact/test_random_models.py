"""The oracle against exact rationals on tiny models, and linear programming on larger ones."""

from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.optimize import linprog

from rlbench import MDP
from rlbench.exact import (
    Unsolvable,
    best_epsilon_greedy,
    epsilon_greedy,
    evaluate,
    evaluate_horizon,
    every_policy_ends,
    solve,
    solve_horizon,
)

SEEDS = st.integers(0, 2**32)
SCALES = st.sampled_from([1.0, 1.0, 1e-12, 0.1, 1e12])
GAMMAS = st.sampled_from([0.0, 0.5, 0.9, 0.999, 1 - 1e-6, 1 - 1e-9])


def examples(count):
    return settings(max_examples=count, derandomize=True, deadline=None, database=None)


def random_model(seed, n_states, gamma, rewards=(-2, -1, 0, 0, 1), scale=1.0, ends=True, **fields):
    """Few distinct rewards and probabilities, so that ties, loops and dead ends are common."""
    rng = np.random.default_rng(seed)
    splits = [[1.0], [1.0], [0.5, 0.5], [0.1, 0.9], [1 / 3] * 3]

    def outcomes():
        chances = splits[rng.integers(len(splits))]
        reached = rng.integers(n_states + ends, size=len(chances)).tolist()
        paid = scale * rng.choice(rewards)
        # An ending may pay more: that is where a goal's reward goes.
        return [
            (p, s, paid + (s == n_states) * scale * rng.integers(3), s == n_states)
            for p, s in zip(chances, reached, strict=True)
        ]

    table = {
        state: {int(a): outcomes() for a in rng.permutation(3)[: rng.integers(1, 4)]}
        for state in range(n_states)
    }
    return MDP.from_table(table, gamma, dict.fromkeys(table, 1), actions=range(3), **fields)


def exact_values(mdp, policy, gamma):
    """By Gauss-Jordan elimination in rationals. `policy` is S×A."""
    n = mdp.n_states
    rows = [[Fraction(s == t) for t in range(n + 1)] for s in range(n)]
    for s in range(n):
        for a in mdp.actions(s):
            outcomes = mdp.transitions(s, a)
            weight = Fraction(policy[s, a]) / sum(map(Fraction, policy[s]))
            weight /= sum(Fraction(p) for p, *_ in outcomes)
            for p, reached, reward, _ in outcomes:
                rows[s][reached] -= weight * Fraction(p) * gamma
                rows[s][n] += weight * Fraction(p) * Fraction(reward)
    for s in range(n):
        rows[s] = pivot = [x / rows[s][s] for x in rows[s]]
        for t in set(range(n)) - {s}:
            rows[t] = [x - rows[t][s] * y for x, y in zip(rows[t], pivot, strict=True)]
    return np.array([row[n] for row in rows])


def all_policies(mdp):
    choices = ((0,) if mdp.terminal[s] else mdp.actions(s) for s in range(mdp.n_states))
    return [np.eye(mdp.n_actions)[list(actions)] for actions in product(*choices)]


def best_values(mdp, gamma):
    return np.max([exact_values(mdp, policy, gamma) for policy in all_policies(mdp)], axis=0)


def distance(values, exact):
    return max(abs(Fraction(v) - x) for v, x in zip(values, exact, strict=True))


# Total and average reward are limits of discounted reward, which here is within SLIVER of them.
ALMOST_ONE = 1 - Fraction(1, 10**60)
SLIVER = Fraction(1, 10**40)
ENDLESS = 10**30


def check_solution(mdp, solution, gamma):
    truth = best_values(mdp, gamma)
    bound = solution.error_bound + SLIVER
    assert distance(solution.values, truth) <= bound
    followed = exact_values(mdp, np.eye(3)[solution.policy], gamma)
    assert distance(solution.values, followed) <= bound
    for s in range(mdp.n_states):
        for a in mdp.actions(s):
            outcomes = [(Fraction(p), t, Fraction(r)) for p, t, r, _ in mdp.transitions(s, a)]
            q = sum(p * (r + gamma * truth[t]) for p, t, r in outcomes)
            gap = truth[s] - q / sum(p for p, *_ in outcomes)
            if gap <= SLIVER:
                assert solution.optimal[s, a]
            elif gap > 2 * solution.action_tolerance:
                assert not solution.optimal[s, a]
    assert not solution.optimal[~mdp.legal].any()


@examples(80)
@given(SEEDS, st.integers(1, 4), GAMMAS, SCALES, st.booleans())
def test_discounted_values_are_within_their_bound(seed, n_states, gamma, scale, ends):
    mdp = random_model(seed, n_states, gamma, scale=scale, ends=ends)
    solution = solve(mdp)
    check_solution(mdp, solution, Fraction(gamma))
    # The most that one rounding of a value per step can add up to.
    limit = 1e-15 * (abs(solution.values).max() + 20 * scale) / (1 - gamma)
    assert solution.error_bound <= max(1e-8 * min(1, 3 * scale), limit)


@examples(150)
@given(SEEDS, st.integers(1, 4), st.sampled_from([(0,), (-1, 0, 0), (-2, -1), (-7, 0, 1)]), SCALES)
def test_undiscounted_values_are_within_their_bound_or_endless(seed, n_states, rewards, scale):
    mdp = random_model(seed, n_states, 1.0, rewards, scale)
    if abs(best_values(mdp, ALMOST_ONE)).max() > ENDLESS:
        with pytest.raises(Unsolvable, match="state '"):
            solve(mdp)
    else:
        solution = solve(mdp)
        check_solution(mdp, solution, ALMOST_ONE)
        assert solution.error_bound <= 1e-8 * scale


@examples(150)
@given(SEEDS, st.integers(1, 5), st.one_of(GAMMAS, st.just(1.0)), SCALES, st.sampled_from([0, 0.1]))
def test_any_policy_is_evaluated_within_its_bound(seed, n_states, gamma, scale, epsilon):
    mdp = random_model(seed, n_states, gamma, (-7, 0, 0, 1), scale)
    policy = epsilon_greedy(np.random.default_rng(seed).random(mdp.legal.shape), mdp.legal, epsilon)
    result = evaluate(mdp, policy if epsilon else policy.argmax(axis=1))
    truth = exact_values(mdp, policy, min(Fraction(gamma), ALMOST_ONE))
    for state, (value, exact) in enumerate(zip(result.values, truth, strict=True)):
        if np.isfinite(value):
            assert abs(Fraction(value) - exact) <= result.error_bound + SLIVER
        elif np.isinf(value):
            assert exact * int(np.sign(value)) > ENDLESS
        else:
            assert result.expected_steps[state] == np.inf


@examples(80)
@given(SEEDS, st.integers(1, 4), SCALES)
def test_gain_and_bias_are_within_their_bound(seed, n_states, scale):
    mdp = random_model(seed, n_states, 1.0, scale=scale, ends=False, average_reward=True)

    def check(result, policy):
        # V = gain / (1 − gamma) + bias + o(1); a second discount separates the two terms.
        step = 1 - ALMOST_ONE
        near, far = (exact_values(mdp, policy, 1 - k * step) for k in (1, 2))
        assert distance(result.values, 2 * far - near) <= result.error_bound + SLIVER
        assert abs(Fraction(result.gain) - near.mean() * step) <= result.error_bound + SLIVER
        assert result.error_bound <= 1e-8 * scale

    some_policy = all_policies(mdp)[0]
    check(evaluate(mdp, some_policy), some_policy)
    gains = best_values(mdp, ALMOST_ONE) * (1 - ALMOST_ONE)
    if np.ptp(gains) > 1e-9 * scale:
        with pytest.raises(Unsolvable, match="same from every state"):
            solve(mdp)
    else:
        solution = solve(mdp)
        check(solution, np.eye(3)[solution.policy])
        assert abs(Fraction(solution.gain) - gains[0]) <= solution.error_bound + SLIVER
        assert solution.action_values.max(axis=1) == pytest.approx(
            solution.values, abs=1e-9 * scale
        )


@examples(40)
@given(SEEDS, st.integers(1, 4), st.sampled_from([0.1, 0.5, 1.0]))
def test_no_epsilon_greedy_policy_beats_the_best(seed, n_states, epsilon):
    mdp = random_model(seed, n_states, 0.9)
    best = best_epsilon_greedy(mdp, epsilon)
    softened = (epsilon_greedy(policy, mdp.legal, epsilon) for policy in all_policies(mdp))
    truth = np.max([evaluate(mdp, policy).values for policy in softened], axis=0)
    assert best.values == pytest.approx(truth, abs=1e-11)
    assert best.optimal[np.arange(mdp.n_states), best.policy].all()


@examples(60)
@given(SEEDS, st.integers(1, 4))
def test_every_policy_ends_agrees_with_trying_them_all(seed, n_states):
    mdp = random_model(seed, n_states, 1.0)
    steps = [evaluate(mdp, policy).expected_steps for policy in all_policies(mdp)]
    assert every_policy_ends(mdp) == np.isfinite(steps).all()


@examples(30)
@given(SEEDS, st.integers(1, 4), st.sampled_from([0.5, 1.0]), st.integers(0, 4))
def test_finite_horizons_agree_with_searching_the_tree(seed, n_states, gamma, horizon):
    mdp = random_model(seed, n_states, gamma)

    def q(s, a, left, combine):
        outcomes = mdp.transitions(s, a) if left else ()
        return sum(p * (r + gamma * v(t, left - 1, combine)) for p, t, r, _ in outcomes)

    def v(s, left, combine):
        return combine([q(s, a, left, combine) for a in mdp.actions(s)])

    uniform = evaluate_horizon(mdp, mdp.uniform_policy(), horizon)
    for result, combine in (solve_horizon(mdp, horizon), max), (uniform, np.mean):
        assert result.action_values.shape == (horizon + 1, mdp.n_states, 3)
        first = mdp.actions(0)[0]
        for left in range(horizon + 1):
            assert result.values[left, 0] == pytest.approx(v(0, left, combine))
            assert result.action_values[left, 0, first] == pytest.approx(q(0, first, left, combine))
        assert result.error_bound < 1e-12


def linear_program(mdp):
    """The least V with V >= r + gamma · P V; None if there is none."""
    shape = mdp.legal.size, mdp.n_states
    moves = sparse.csr_array((mdp.probability, mdp.next_state, mdp.indptr), shape, copy=True)
    own = sparse.csr_array(sparse.kron(sparse.eye(mdp.n_states), np.ones((mdp.n_actions, 1))))
    rows = np.flatnonzero(mdp.legal)
    # Staying for ever where it costs nothing is worth 0, which the inequalities do not know.
    free, stayers = mdp.legal & (mdp.expected_reward == 0), np.ones(mdp.n_states, bool)
    for _ in range(mdp.n_states):
        stayers = (free & (moves @ ~stayers == 0).reshape(free.shape)).any(axis=1)
    return linprog(
        np.ones(mdp.n_states),
        (mdp.gamma * moves - own)[rows],
        -mdp.expected_reward.ravel()[rows],
        bounds=[(0 if stays else None, None) for stays in stayers],
    ).x


@examples(40)
@given(
    SEEDS,
    st.sampled_from([20, 120, 300, 400]),
    st.sampled_from([0.9, 0.999, 1.0, 1.0]),
    st.sampled_from([(0,), (-1, 0, 0), (-2, -1), (-7, -7, -7, 1)]),
    st.booleans(),
)
def test_larger_models_agree_with_linear_programming(seed, n_states, gamma, rewards, ends):
    mdp = random_model(seed, n_states, gamma, rewards, ends=ends or gamma == 1)
    before = [array.copy() for array in (mdp.indptr, mdp.next_state, mdp.probability)]
    truth = linear_program(mdp)
    if truth is None:
        with pytest.raises(Unsolvable):
            solve(mdp)
        return
    solution = solve(mdp)
    assert solution.error_bound <= 1e-8
    assert solution.values == pytest.approx(truth, rel=1e-6, abs=1e-6)
    followed = evaluate(mdp, solution.policy)
    gap = abs(followed.values - solution.values).max()
    assert gap <= solution.error_bound + followed.error_bound
    evaluate(mdp, mdp.uniform_policy())
    assert all(
        map(np.array_equal, before, (mdp.indptr, mdp.next_state, mdp.probability), strict=True)
    )
