"""Other right ways to learn with options."""

from rlbench.contracts.agent import Transition
from rlbench.contracts.algorithm import Variant
from rlbench_textbook.agents.options import IntraOptionQLearning, SmdpQLearning


class GoesOnAtCutoffs(SmdpQLearning):
    def next_value(self, t: Transition) -> float:
        return self.arrival_value(t)


class DropsUnfinished(SmdpQLearning):
    def back_up(self, t: Transition) -> None:
        if not t.truncated or self.stops(t.next_state, t.action):
            super().back_up(t)


class DropsCutoffs(SmdpQLearning):
    def back_up(self, t: Transition) -> None:
        if not t.truncated:
            super().back_up(t)


_DROPS = "An option that a time limit cuts off is left out."
AT_CUTOFFS = (
    Variant(
        description="An option that is cut off midway bootstraps from its own value, Q(S',O).",
        change=GoesOnAtCutoffs,
    ),
    Variant(description=_DROPS, change=DropsUnfinished),
    Variant(description=_DROPS, change=DropsCutoffs),
)


class OneByOne(IntraOptionQLearning):
    """The order matters only when a step returns to its own state. Drawing it allows them all."""

    def update(self, t: Transition) -> None:
        waiting = [option for option in range(self.spec.n_actions) if self.agrees(t, option)]
        while waiting:
            option = waiting.pop(self.rng.integers(len(waiting)) if t.state == t.next_state else 0)
            key = self.key(t.state, option)
            self.add(key, self.step_size(key) * self.error(self.as_step_of(t, option)))


IN_ANY_ORDER = Variant(
    description="The options are updated one by one, in any order, each seeing the last's change.",
    change=OneByOne,
    free=True,
)
