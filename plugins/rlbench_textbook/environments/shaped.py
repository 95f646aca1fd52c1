"""Any finite world with a bonus on its rewards, as `shaped:WORLD`."""

from typing import Any, Literal

import numpy as np
from pydantic import Field, field_validator
lazy from scipy import sparse
lazy from scipy.sparse.csgraph import dijkstra

from rlbench.contracts.arrays import Floats, Ints
from rlbench.contracts.errors import InputError, unknown
from rlbench.contracts.mdp import MDP
from rlbench_textbook.environments.building import Reward
from rlbench_textbook.environments.wrapping import SameStates
lazy from rlbench import exact
lazy from rlbench.exact.shaping import shaped, with_bonus

POTENTIALS = "distance", "optimal", "random"


class Shaped(SameStates):
    """Another finite world with shaped rewards, named `shaped:WORLD`. Other settings go to it.

    Source: Ng, Harada & Russell (1999), "Policy invariance under reward transformations".
    States: that world's.
    Actions: that world's.
    Rewards: that world's, plus γ Φ(s') − Φ(s), where Φ is the potential and is 0 at the end. That
        keeps the optimal policy. The other bonuses may not.
    Endings: that world's.
    """

    id = "shaped"
    world: str = Field("dyna-maze", description="The id of the world to shape.")
    potential: str | dict[str, Reward] = Field(
        "distance", description="distance, optimal or random; or a number by state name, else 0."
    )
    scale: Reward = Field(1.0, description="Multiplies the bonus.")
    bonus: Literal["potential", "progress", "arrival"] = Field(
        "potential",
        description="Or a careless one: progress pays 1 whenever Φ rises, and arrival pays Φ(s').",
    )

    @field_validator("potential", mode="before")
    @classmethod
    def _is_known(cls, potential: Any) -> Any:
        if not isinstance(potential, dict) and potential not in POTENTIALS:
            raise unknown("potential", str(potential), POTENTIALS)
        for name, value in potential.items() if isinstance(potential, dict) else ():
            if not (isinstance(value, int | float) and abs(value) <= 1e9):
                raise ValueError(f"that of {name!r} must be a number within ±1e9, not {value!r}")
        return potential

    def model(self, rng: np.random.Generator) -> MDP:
        if not self._inner.has_model():
            raise InputError(f"{self.world} has no finite model to shape")
        mdp = self._inner.model(rng)
        if self.bonus == "potential":
            return shaped(mdp, self._scaled_potential)
        return with_bonus(mdp, self._careless_bonus)

    def _scaled_potential(self, mdp: MDP) -> Floats:
        return self.scale * self._potential(mdp)

    def _careless_bonus(self, mdp: MDP, state: Ints, next_state: Ints) -> Floats:
        phi = self._potential(mdp)
        paid = phi[next_state] > phi[state] if self.bonus == "progress" else phi[next_state]
        return self.scale * paid.astype(np.float64)

    def _potential(self, mdp: MDP) -> Floats:
        if isinstance(self.potential, dict):
            names = list(mdp.state_names)
            for name in self.potential.keys() - names:
                raise InputError(f"potential: no state is named {name!r:.80}")
            return np.array([self.potential.get(name, 0.0) for name in names])
        if self.potential == "random":
            return np.random.default_rng(0).normal(size=mdp.n_states)
        return exact.solve(mdp).values if self.potential == "optimal" else shortest_return(mdp)


def shortest_return(mdp: MDP) -> Floats:
    """A guess at v* from distance alone: the return of the shortest way to the best reward.

    That is the best ending's, if the world has endings. Each step before it pays the median reward.
    """
    state = mdp.states_left()
    live = ~mdp.terminal[state]
    ends = live & mdp.terminal[mdp.next_state]
    prizes = ends if ends.any() else live
    best = mdp.reward[prizes].max(initial=-np.inf)
    wins = prizes & (mdp.reward == best)
    usual = np.median(mdp.reward[live & ~wins]) if (live & ~wins).any() else 0.0

    backward = sparse.csr_matrix(
        (mdp.probability, (mdp.next_state, state.astype(np.int32))), (mdp.n_states,) * 2
    )
    steps = dijkstra(backward, indices=np.unique(state[wins]), unweighted=True, min_only=True)
    reachable = np.isfinite(steps)
    steps[~reachable] = steps[reachable].max(initial=0) + 1
    discount = mdp.gamma**steps
    walk = usual * (steps if mdp.gamma == 1 else (1 - discount) / (1 - mdp.gamma))
    return np.where(mdp.terminal, 0.0, walk + np.where(reachable, discount * best, 0.0))
