"""The features and first weights of a probe."""

from typing import Any, Literal

import numpy as np

from rlbench.contracts.algorithm import Linear
from rlbench.contracts.features import Listed
from rlbench.contracts.mdp import MDP

SIZE = 5  # unlike the number of actions, so that transposed weights have the wrong shape


def random_features(
    rng: np.random.Generator, linear: Linear, mdp: MDP, kind: Literal["dense", "binary", "one-hot"]
) -> dict[str, Any]:
    """Fields of a spec. The terminal state has features too, so that it must be masked."""
    if kind == "one-hot":
        table: np.ndarray = np.eye(mdp.n_states)
    elif kind == "binary":
        active = rng.integers(2, 4, (mdp.n_states, 1))
        table = 1.0 * rng.permuted(np.arange(SIZE) < active, axis=1)
    else:
        table = rng.uniform(0.15, 0.75, (mdp.n_states, SIZE)).round(2)
        table *= rng.choice([-1, 1, 1], table.shape)
    shape = linear.shape(mdp.n_actions, table.shape[1])
    weights = rng.normal(0, 0.5 if linear.represents == "policy" else 1.5, shape).round(2)
    return {
        "encoder": Listed.dense(table),
        "initial_weights": weights if linear.starts_anywhere else np.zeros(shape),
    }
