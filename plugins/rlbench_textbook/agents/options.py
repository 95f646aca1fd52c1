"""Planning and learning with options (Sutton, Precup & Singh 1999).

Each option is one more action. A run asks for one only when the last has stopped, and gives
`learn` every step, with the option under way as `t.action`.
"""

from typing import Any

import numpy as np

from rlbench.contracts.agent import Model, Spec, Transition
from rlbench.contracts.mdp import MDP
from rlbench.engine.compiler import compiled
from rlbench.engine.worlds.model import ModelView
from rlbench_textbook.agents.dynamic_programming import Iterates, ValueIteration
from rlbench_textbook.agents.parts.base import Control
from rlbench_textbook.agents.temporal_difference import OneStep
lazy from rlbench.exact.options import semi_mdp


class OptionControl(Control):
    """Learns Q, of shape S × options."""

    def __init__(self, spec: Spec, params: Any, rng: Any) -> None:
        super().__init__(spec, params, rng)
        assert spec.options is not None
        self.options = spec.options

    def stops(self, state: int, option: int) -> bool:
        stops: bool = self.options.stops[state, option]
        return stops

    def best_value(self, t: Transition) -> float:
        return self.selector.maximum(self.q, t.next_state)

    def next_value(self, t: Transition) -> float:
        return self.best_value(t)

    def arrival_value(self, t: Transition) -> float:
        """U(S',O): the option's own value where it goes on, and the best where it stops."""
        if self.stops(t.next_state, t.action):
            return self.best_value(t)
        value: float = self.q[t.next_state, t.action]
        return value


@compiled
class SmdpQLearning(OneStep, OptionControl):
    """Q-learning from whole options (Sutton, Precup & Singh 1999).

    Q(S,O) ← Q(S,O) + α [R_1 + γ R_2 + … + γ^(k−1) R_k + γ^k max_o Q(S',o) − Q(S,O)]

    The option O was chosen in S, and stopped in S' after k steps. The maximum is over the options
    that can start in S'. An option that a time limit cuts off counts as stopped there.
    """

    algorithm = "smdp-q-learning"

    def __init__(self, spec: Spec, params: Any, rng: Any) -> None:
        super().__init__(spec, params, rng)
        self.origin, self.steps, self.earned = 0, 0, 0.0

    def update(self, t: Transition) -> None:
        if self.steps == 0:
            self.origin, self.earned, self.gamma = t.state, 0.0, 1.0
        self.gather(t.reward)
        self.steps += 1
        if t.terminated or t.truncated or self.stops(t.next_state, t.action):
            # Q-learning's update, with the whole option as its step and γ^k as its discount.
            self.back_up(
                Transition(
                    self.origin, t.action, self.earned, t.next_state, t.terminated, t.truncated
                )
            )
            self.steps = 0

    def gather(self, reward: float) -> None:
        self.earned += self.gamma * reward
        self.gamma *= self.spec.gamma


@compiled
class IntraOptionQLearning(OptionControl):
    """Q-learning from each step of any option (Sutton, Precup & Singh 1999).

    Q(S,o) ← Q(S,o) + α [R + γ U(S',o) − Q(S,o)], for every o that takes this step's action in S
    U(S',o) = max_o' Q(S',o') if o stops in S', and otherwise Q(S',o)

    This step's action is `spec.options.policy[t.state, t.action]`. Primitive actions are among
    the options to update. The maximum is over the options that can start in S'.
    """

    algorithm = "intra-option-q-learning"

    def __init__(self, spec: Spec, params: Any, rng: Any) -> None:
        super().__init__(spec, params, rng)
        self.errors = np.zeros(spec.n_actions)

    def update(self, t: Transition) -> None:
        for option in range(self.spec.n_actions):
            if self.agrees(t, option):
                self.errors[option] = self.error(self.as_step_of(t, option))
        for option in range(self.spec.n_actions):
            if self.agrees(t, option):
                key = self.key(t.state, option)
                self.add(key, self.step_size(key) * self.errors[option])

    def agrees(self, t: Transition, option: int) -> bool:
        same: bool = self.options.policy[t.state, option] == self.options.policy[t.state, t.action]
        return same

    def as_step_of(self, t: Transition, option: int) -> Transition:
        return Transition(t.state, option, t.reward, t.next_state, t.terminated, t.truncated)

    def next_value(self, t: Transition) -> float:
        return self.arrival_value(t)


@compiled
class SmdpValueIteration(ValueIteration):
    """Value iteration over the options' models (Sutton, Precup & Singh 1999).

    V(s) ← max_o [r(s,o) + Σ p(s'|s,o) V(s')], until no value changes by θ
    r(s,o) = E[R_1 + γ R_2 + … + γ^(k−1) R_k];  p(s'|s,o) = Σ_k γ^k Pr(o stops in s' after k steps)

    `mdp.transitions(s, o)` gives one step of an option: work the models out from that. An option
    goes on until it arrives where `spec.options.stops[s', o]`, or the episode ends.
    """

    algorithm = "smdp-value-iteration"

    def solve(self, mdp: Model) -> Iterates:
        assert self.spec.options is not None
        models: Any = ModelView(semi_mdp(_tabled(mdp), self.spec.options))
        return super().solve(models)


def _tabled(mdp: Model) -> MDP:
    table: Any = {
        state: {int(a): list(map(tuple, mdp.transitions(state, a))) for a in mdp.actions(state)}
        for state in range(mdp.n_states)
    }
    ends = {
        step[1] for row in table.values() for steps in row.values() for step in steps if step[3]
    }
    start = min(table.keys() - ends)  # any will do
    return MDP.from_table(table, mdp.gamma, start, actions=range(mdp.n_actions))
