"""Samples from a model."""

from typing import Final

import numpy as np

from rlbench.contracts.agent import Spec
from rlbench.contracts.arrays import Floats
from rlbench.contracts.mdp import MDP
from rlbench.engine.compiler import Index, compiled
from rlbench.engine.stream import Stream

_NEVER = 2**62
_SHORT = 8  # counting so few outcomes to the end is quicker than a wrongly guessed branch


@compiled
class Dynamics:
    """A model's arrays, followed by those of each model that takes over from it."""

    n_actions: Final[int]
    changes: Final[bool]
    ends: Final[bool]
    one_each: Final[bool]
    gaussian: Final[bool]

    def __init__(self, mdp: MDP) -> None:
        models = [mdp, *(model for _, model in mdp.changes)]
        self.n_actions = mdp.n_actions
        self.n_rows = mdp.n_states * mdp.n_actions
        self.terminal = mdp.terminal
        self.starts = mdp.start.nonzero()[0]
        self.start_cdf = mdp.start[self.starts].cumsum()
        self.change_steps = np.array([*(step for step, _ in mdp.changes), _NEVER])
        self.indptr, self.next_state = mdp.indptr, mdp.next_state
        self.probability, self.reward = mdp.probability, mdp.reward
        self.changes = bool(mdp.changes)
        self.ends = mdp.episodic
        self.one_each = all(len(m.probability) == self.n_rows and m.legal.all() for m in models)
        self.gaussian = any(model.reward_sd is not None for model in models)
        self.reward_sd = _spread(mdp) if self.gaussian else mdp.reward
        for model in models[1:]:
            self.indptr = np.append(self.indptr, self.indptr[-1] + model.indptr[1:])
            self.next_state = np.append(self.next_state, model.next_state)
            self.probability = np.append(self.probability, model.probability)
            self.reward = np.append(self.reward, model.reward)
            self.reward_sd = np.append(self.reward_sd, _spread(model))
        # Unsigned, so that indexing by them need not check for negatives.
        self.indptr, self.next_state = (
            self.indptr.astype(np.uint32),
            self.next_state.view(np.uint32),
        )
        self._mdp = mdp


def _spread(mdp: MDP) -> Floats:
    return np.zeros_like(mdp.reward) if mdp.reward_sd is None else mdp.reward_sd


@compiled
class ModelSimulator:
    state: Index
    phase: Index

    def __init__(self, dynamics: Dynamics, seed: int) -> None:
        self.dynamics = dynamics
        self.rng = Stream(seed)
        self.state = 0
        self.phase = 0  # how many changes of model have happened
        self.clock = 0

    @property
    def spec(self) -> Spec:
        return self.dynamics._mdp.spec()

    def reset(self) -> int:
        cdf = self.dynamics.start_cdf
        first, count = 0, len(cdf)
        draw = self.rng.random() * cdf[-1] if count > 1 else 0.0
        while count > 1:  # np.searchsorted would double the time to compile a run
            half = count // 2
            first += half if cdf[first + half - 1] <= draw else 0
            count -= half
        self.state = int(self.dynamics.starts[first])
        return self.state

    def step(self, action: int) -> tuple[int, float, bool]:
        dynamics = self.dynamics
        row = self.state * dynamics.n_actions + action
        if dynamics.changes:
            self.phase += 1 if self.clock == dynamics.change_steps[self.phase] else 0
            self.clock += 1
            row += self.phase * dynamics.n_rows

        outcome = row if dynamics.one_each else self.draw(row)
        reward = float(dynamics.reward[outcome])
        if dynamics.gaussian:
            reward += float(dynamics.reward_sd[outcome]) * self.rng.normal()
        self.state = int(dynamics.next_state[outcome])
        return self.state, reward, dynamics.ends and bool(dynamics.terminal[self.state])

    def draw(self, row: int) -> int:
        """One of the row's outcomes."""
        indptr, probability = self.dynamics.indptr, self.dynamics.probability
        outcome, last = int(indptr[row]), int(indptr[row + 1]) - 1
        if outcome < last:
            left = self.rng.random()
            for passed in range(outcome, last):
                left -= probability[passed]
                outcome += 1 if left >= 0 else 0
                if last - passed > _SHORT and left < 0:
                    break
        return outcome


def simulate(mdp: MDP, seed: int) -> ModelSimulator:
    return ModelSimulator(Dynamics(mdp), seed)
