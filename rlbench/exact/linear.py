"""Where linear prediction ends up: the best fit, and the TD fixed point (Sutton & Barto, §9.4)."""

from typing import Any

import numpy as np
lazy from scipy import sparse
lazy from scipy.sparse.linalg import spsolve

from rlbench.contracts.arrays import Floats
from rlbench.contracts.features import Listed
from rlbench.contracts.mdp import MDP

_LEAK = 1e-11  # a chance of stopping at each step, so that endless chains have finite counts
_MOST_WORK = 3 * 10**8  # steps × outcomes, to count visits up to a horizon


def visit_shares(mdp: MDP, policy: Floats, horizon: int | None = None) -> Floats:
    """μ: the share of its steps that `policy` takes in each state (§9.2)."""
    onward = _chain(mdp, policy).T.tocsc()
    start = mdp.start * ~mdp.terminal
    system = sparse.identity(mdp.n_states, format="csc") - (1 - _LEAK) * onward
    visits = np.atleast_1d(spsolve(system, start)).clip(0)
    if horizon and horizon < 15 * visits.sum() and horizon * onward.nnz <= _MOST_WORK:
        visits, here = np.zeros_like(start), start
        for _ in range(horizon):
            visits, here = visits + here, onward @ here
    shares: Floats = visits / visits.sum()
    return shares


def best_fit(features: Listed, shares: Floats, values: Floats) -> Floats:
    """The values, among those that weights can give, with the least error under `shares`."""
    x = _matrix(features)
    weighted = x.T.multiply(shares).tocsr()
    return _solved(x, weighted @ x, weighted @ np.where(shares > 0, values, 0))


def td_fixed_point(mdp: MDP, policy: Floats, features: Listed, shares: Floats) -> Floats:
    """X w, where Xᵀ D (X − γ P X) w = Xᵀ D r (eq. 9.12)."""
    x = _matrix(features)
    weighted = x.T.multiply(shares).tocsr()
    ahead = x - mdp.gamma * (_chain(mdp, policy) @ x)
    return _solved(x, weighted @ ahead, weighted @ (policy * mdp.expected_reward).sum(axis=1))


def _solved(x: Any, a: Any, b: Floats) -> Floats:
    """Features may be redundant. The weights are then not unique, but their values are."""
    values: Floats = x @ np.linalg.lstsq(a.toarray(), b, rcond=1e-13)[0]
    return values


def _matrix(features: Listed) -> Any:
    starts = np.arange(len(features.values) + 1) * features.width
    entries = features.values.ravel(), features.indices.ravel(), starts
    return sparse.csr_matrix(entries, shape=(len(features.values), features.size), copy=True)


def _chain(mdp: MDP, policy: Floats) -> Any:
    """S×S under `policy`, without the moves that end an episode."""
    rows = np.repeat(np.arange(policy.size), np.diff(mdp.indptr))
    chances = policy.ravel()[rows] * mdp.probability * ~mdp.terminal[mdp.next_state]
    places = rows // mdp.n_actions, mdp.next_state
    return sparse.csr_matrix((chances, places), shape=(mdp.n_states,) * 2)
