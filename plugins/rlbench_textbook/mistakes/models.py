"""Mistakes in planning with a learned model."""

from collections.abc import Callable

from rlbench.contracts.agent import Transition
from rlbench.contracts.algorithm import Symptom
from rlbench_textbook.agents.dyna import DynaQ, DynaQPlus, PrioritizedSweeping
from rlbench_textbook.agents.parts.memory import NONE
from rlbench_textbook.mistakes import forms
from rlbench_textbook.mistakes.slips import misreading


class ForgetsEndings(DynaQ):
    def imagine(self, pair: int) -> Transition:
        return super().imagine(pair)._replace(terminated=False)


def planning_unseen(anywhere: bool, default: Callable[[int], int]) -> type:
    """A mixin that plans with untried actions, which pay 0 and lead to `default(state)`."""

    class PlansUnseen(DynaQ):
        def update(self, t: Transition) -> None:
            self.back_up(t)
            self.remember(t)
            for _ in range(self.params.planning_steps):
                if anywhere:
                    state = int(self.rng.integers(self.spec.n_states))
                else:
                    state = self.model.states[self.rng.integers(self.model.n_states)]
                action = int(self.rng.choice(self.spec.actions(state)))
                step = self.imagine(self.key(state, action))
                unseen = step.next_state == NONE
                self.back_up(step._replace(next_state=default(state)) if unseen else step)

    return PlansUnseen


DROPS_DONE = forms(
    "model-drops-done",
    "Your model forgets `terminated`, so planning adds the value of what follows the end.",
    ForgetsEndings,
)
PLAN_COUNT = forms(
    "plan-count",
    "Each real step must be followed by exactly `params.planning_steps` planned updates.",
    misreading(lambda gamma, params: {"planning_steps": params.planning_steps - 1}),
    misreading(lambda gamma, params: {"planning_steps": params.planning_steps + 1}),
    misreading(lambda gamma, params: {"planning_steps": 1}),
    misreading(lambda gamma, params: {"planning_steps": 0}),
)
PLAN_UNSEEN = forms(
    "plan-unseen",
    "You plan with pairs that were never tried. Draw only from those in the model.",
    *(
        planning_unseen(anywhere, default)
        for anywhere in (False, True)
        for default in (lambda state: 0, lambda state: state)
    ),
)


class ReplaysTheLast(DynaQ):
    def update(self, t: Transition) -> None:
        for _ in range(self.params.planning_steps + 1):
            self.back_up(t)


REPLAYS_THE_LAST = forms(
    None, "You plan with the latest step only. Draw from all that are remembered.", ReplaysTheLast
)


class OnlyPlans(DynaQ):
    def update(self, t: Transition) -> None:
        self.remember(t)
        for _ in range(self.params.planning_steps):
            self.back_up(self.imagine(self.model.any_pair(self.rng)))


ONLY_PLANS = forms(None, "You never learn from the real step. Update, and then plan.", OnlyPlans)


class RestartsTheClock(DynaQPlus):
    def update(self, t: Transition) -> None:
        super().update(t)
        if t.terminated or t.truncated:
            self.time = 0

    def bonus(self, tau: int) -> float:
        return super().bonus(tau) if tau >= 0 else float("nan")


class RestartsTheClockAndClips(RestartsTheClock):
    def bonus(self, tau: int) -> float:
        return super().bonus(max(tau, 0))


_CLOCK = "Your clock restarts with each episode but your time stamps do not, so τ turns negative."
CLOCK_RESET = forms("dyna-clock-reset", _CLOCK, RestartsTheClock, RestartsTheClockAndClips)
NEGATIVE_TIME = Symptom(
    id="dyna-clock-reset", cause=_CLOCK, pattern=r"math domain error|expected a nonnegative input"
)


class UpdatesByTheSize(PrioritizedSweeping):
    def error(self, t: Transition) -> float:
        return abs(super().error(t))


class UpdatesByThePriority(PrioritizedSweeping):
    def back_up(self, t: Transition) -> None:
        key = self.key(t.state, t.action)
        self.table()[key] += self.step_size(key) * self.queue.priority[key]


PRIORITY_AS_ERROR = forms(
    "priority-as-error",
    "You update by the priority. That is the error's size; the update needs its sign too.",
    UpdatesByTheSize,
    UpdatesByThePriority,
)
