"""A world with options, step by step and decision by decision."""

from collections.abc import Sequence
from typing import Any

import numpy as np
lazy from scipy import sparse
lazy from scipy.sparse.csgraph import dijkstra
lazy from scipy.sparse.linalg import splu

from rlbench.contracts.arrays import Bools, Floats
from rlbench.contracts.errors import InputError
from rlbench.contracts.mdp import MDP
from rlbench.contracts.options import Option, Options

MOST_ENTRIES = 20_000_000  # of a table by state and option, or of an option's model


def check_count(mdp: MDP, count: int) -> None:
    if mdp.n_states * (mdp.n_actions + count) > MOST_ENTRIES:
        raise InputError(f"there are {count} options; states × options is at most {MOST_ENTRIES:,}")


def with_options(mdp: MDP, options: Sequence[Option]) -> tuple[MDP, Options]:
    """The model with each option as one more action, which takes the option's next step."""
    if not mdp.episodic:
        raise InputError("options need a world whose episodes end")
    check_count(mdp, len(options))
    options = [_checked(mdp, option) for option in options]
    policy = np.column_stack(
        [np.where(mdp.legal, np.arange(mdp.n_actions), -1)]
        + [np.where(option.starts, option.policy, -1) for option in options]
    )
    for option in options:
        policy[option.starts & option.exclusive, : mdp.n_actions] = -1
    policy[mdp.terminal] = 0
    stops = np.column_stack([np.ones_like(mdp.legal), *(option.stops for option in options)])
    rows = np.where(policy < 0, -1, np.arange(mdp.n_states)[:, None] * mdp.n_actions + policy)

    def widened(model: MDP) -> MDP:
        indptr, outcomes = model.outcomes_of(rows.ravel())
        return model.replace(
            n_actions=policy.shape[1],
            action_names=[*model.action_names, *(option.name for option in options)],
            indptr=indptr,
            next_state=model.next_state[outcomes],
            probability=model.probability[outcomes],
            reward=model.reward[outcomes],
            reward_sd=None if model.reward_sd is None else model.reward_sd[outcomes],
            changes=tuple((step, widened(later)) for step, later in model.changes),
        )

    return widened(mdp), Options(policy=policy, stops=stops)


def _checked(mdp: MDP, option: Option) -> Option:
    starts, stops = np.asarray(option.starts), np.asarray(option.stops)
    policy = np.asarray(option.policy)
    for array, kinds in (starts, "b"), (policy, "iu"), (stops, "b"):
        if array.shape != (mdp.n_states,) or array.dtype.kind not in kinds:
            raise InputError(
                f"option {option.name!r}: starts and stops need a bool, and policy an integer, "
                f"for each of the {mdp.n_states} states"
            )
    starts, stops = starts & ~mdp.terminal, stops | mdp.terminal
    allowed = (mdp.legal & (policy[:, None] == np.arange(mdp.n_actions))).any(axis=1)
    for faulty, fault in (
        (~stops & ~starts, "goes on in state {!r}, so it must be able to start there"),
        (starts & ~allowed, "takes an illegal action in state {!r}"),
    ):
        if faulty.any():
            where = mdp.state_names[int(faulty.argmax())]
            raise InputError(f"option {option.name!r} {fault.format(where)}")
    return option._replace(starts=starts, policy=policy.astype(np.int64), stops=stops)


def option_model(mdp: MDP, options: Options, option: int) -> tuple[Floats, Any]:
    """An option's exact model (Sutton, Precup & Singh 1999), given what `with_options` gives.

    r(s,o) = E[R_1 + γ R_2 + … + γ^(k−1) R_k];  p(s'|s,o) = Σ_k γ^k Pr(stop in s' after k steps)

    They are S rewards and a sparse S×S matrix, with zeros where the option cannot start.
    """
    reward, landing = _until_it_stops(mdp, options, option)
    return reward, mdp.gamma * landing


def semi_mdp(mdp: MDP, options: Options) -> MDP:
    """An MDP with the values of a world in which every option is carried out to its end.

    An option is one step of it. The discount of the option's other steps becomes a chance that
    the episode ends, so the oracle solves this like any other model.
    """
    rewards, matrices, end = [], [], int(mdp.terminal.argmax())
    to_end = sparse.eye(1, mdp.n_states, end)
    for option in range(mdp.n_actions):
        reward, landing = _until_it_stops(mdp, options, option)
        lost = (1 - landing @ np.ones(mdp.n_states)) * mdp.legal[:, option]
        rewards.append(reward)
        matrices.append(landing + sparse.csr_matrix((lost * (lost > 1e-14))[:, None]) @ to_end)
    by_state = np.arange(mdp.legal.size).reshape(mdp.n_actions, -1).T.ravel()
    whole = sparse.vstack(matrices, format="csr")[by_state]
    return mdp.replace(
        indptr=whole.indptr,
        next_state=whole.indices,
        probability=whole.data,
        reward=np.column_stack(rewards),
        reward_sd=None,
        changes=(),
    )


def _until_it_stops(mdp: MDP, options: Options, option: int) -> tuple[Floats, Any]:
    """r(s,o), and p(s'|s,o) without the first step's γ, which may be 0."""
    size = mdp.n_states
    indptr, outcomes = mdp.outcomes_of(np.arange(size) * mdp.n_actions + option)
    step = sparse.csr_matrix(
        (mdp.probability[outcomes], mdp.next_state[outcomes], indptr), (size, size)
    )
    reward, goes_on = mdp.expected_reward[:, option], ~options.stops[:, option]
    if not goes_on.any():
        return reward, step

    exits = np.unique(step.indices[~goes_on[step.indices]])
    if mdp.legal[:, option].sum() * len(exits) > MOST_ENTRIES:
        raise InputError(f"option {mdp.action_names[option]!r} can stop in too many states")
    onward, out = mdp.gamma * step[:, goes_on], step[:, exits]
    if mdp.gamma == 1 and not _always_leaves(onward[goes_on], out[goes_on].getnnz(axis=1) > 0):
        raise InputError(f"option {mdp.action_names[option]!r} may never stop. Use a lower gamma")
    equations = splu((sparse.identity(goes_on.sum()) - onward[goes_on]).tocsc())
    later = sparse.csr_matrix(equations.solve(out[goes_on].toarray()).clip(0))
    landing = (out + onward @ later) @ sparse.identity(size, format="csr")[exits]
    return reward + onward @ equations.solve(reward[goes_on]), landing


def _always_leaves(inside: Any, leaves: Bools) -> bool:
    sources = np.flatnonzero(leaves)
    return len(sources) > 0 and bool(
        np.isfinite(dijkstra(inside.T, indices=sources, min_only=True)).all()
    )
