"""Renumbers a world's states and actions, so that a memorised answer is of no use."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rlbench.contracts.agent import Spec
from rlbench.contracts.algorithm import Report
from rlbench.contracts.arrays import Ints
from rlbench.contracts.features import Listed
from rlbench.contracts.mdp import MDP


class Labels(NamedTuple):
    """The index that the agent sees, for each of the world's states and actions."""

    states: Ints
    actions: Ints

    @classmethod
    def of(cls, spec: Spec, seed: int | None) -> Labels:
        """Shuffled by `seed`, or the world's own indices without one."""
        order = np.arange if seed is None else np.random.default_rng(seed).permutation
        return cls(order(spec.n_states), order(spec.n_actions))

    def to_world[Table: NDArray[Any]](self, table: Table) -> Table:
        """An S or S×A table of the agent's, in the world's order."""
        rows = table[self.states]
        return rows if table.ndim == 1 else rows.take(self.actions, axis=1)  # type: ignore[return-value]

    def to_agent[Table: NDArray[Any]](self, table: Table) -> Table:
        return self.inverse().to_world(table)

    def inverse(self) -> Labels:
        return Labels(self.states.argsort(), self.actions.argsort())

    def reported[Table: NDArray[Any]](self, report: Report, table: Table) -> Table:
        """What the agent reports, in the world's order. Features keep their numbers."""
        if report != "weights":
            return self.to_world(table)
        return table if table.ndim == 1 else table[self.actions]  # type: ignore[return-value]

    def spec(self, spec: Spec) -> Spec:
        known = {name: getattr(spec, name) for name in Spec.model_fields}
        weights = known.pop("initial_weights")
        tables = {k: self.to_agent(v) for k, v in known.items() if isinstance(v, np.ndarray)}
        if isinstance(features := spec.encoder, Listed):
            order = self.states.argsort()
            listed = {"indices": features.indices[order], "values": features.values[order]}
            known["encoder"] = features.model_copy(update=listed)
        if spec.afterstates is not None:  # their numbers would give the others away
            order = np.random.default_rng(self.states[:16]).permutation(spec.afterstates.max() + 1)
            tables["afterstates"] = order[tables["afterstates"]]
        if weights is not None:
            tables["initial_weights"] = self.inverse().reported("weights", weights)
        if spec.options:
            known["options"] = spec.options.renumbered(self.states, self.actions)
        return Spec(**known | tables)

    def names(self, mdp: MDP) -> tuple[list[str], list[str]]:
        """The names of the states and of the actions, in the agent's order."""
        return (
            [mdp.state_names[state] for state in self.states.argsort().tolist()],
            [mdp.action_names[action] for action in self.actions.argsort().tolist()],
        )

    def model(self, mdp: MDP) -> MDP:
        state_names, action_names = self.names(mdp)
        rows = self.to_agent(np.arange(mdp.legal.size).reshape(mdp.legal.shape)).ravel()
        indptr, outcomes = mdp.outcomes_of(rows)
        return mdp.replace(
            indptr=indptr,
            next_state=self.states[mdp.next_state[outcomes]],
            probability=mdp.probability[outcomes],
            reward=mdp.reward[outcomes],
            reward_sd=None,
            terminal=self.to_agent(mdp.terminal),
            start=self.to_agent(mdp.start),
            state_names=state_names,
            action_names=action_names,
            cells=None,
            changes=(),
        )
