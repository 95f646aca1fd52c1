"""An algorithm as the grader knows it: what is right, what else is right, and what goes wrong."""

from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple, get_args

from pydantic import BaseModel, ConfigDict, model_validator

from rlbench.contracts.agent import Agent, Params, Planner, Solver, Spec
from rlbench.contracts.arrays import Floats, Ints
from rlbench.contracts.environment import Environment
from rlbench.contracts.mdp import MDP

Report = Literal["action_values", "state_values", "policy", "weights"]
Answer = Literal["optimal", "evaluation", "improvement", "finite-horizon"]
Level = Literal[
    "state",
    "action",
    "sample state",
    "sample action",
    "all states",
    "all actions",
    "max action",
    "...",
    "terminal",
]


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Variant(Part):
    """Another right way to write the algorithm."""

    description: str
    change: type
    """Overrides part of the reference: a subclass of it, or a mixin."""
    advice: str | None = None
    """An id, if this way costs nothing but deserves a remark."""
    needs: str | None = None
    """A param without which this way is no different."""
    free: bool = False
    """Its draws stand for choices that the rule leaves open, so no pattern of them is unlikely."""


class Mistake(Part):
    """A known wrong way. It is named only if it reproduces the student's numbers."""

    id: str | None
    """None for a fault that is worth explaining but has no name in the catalogue."""
    cause: str
    """What the student did, and what to do instead."""
    hides_choices: bool = False
    """It makes right choices of action look wrong, so those get no diagnosis of their own."""
    needs: str | None = None
    """A param without which this way is no different."""
    change: type
    """Overrides part of the reference: a subclass of it, or a mixin."""


class Symptom(Part):
    """A known mistake that shows as an error rather than as wrong numbers."""

    id: str
    cause: str
    pattern: str
    """A regular expression, searched for in the error's message."""


class Choices(NamedTuple):
    """The T choices of one run, and what the agent knew as it made each."""

    spec: Spec
    params: Any
    states: Ints
    actions: Ints
    rewards: Floats
    episodes: Ints
    """How many episodes had ended before each choice."""
    rows: Floats
    """T×A: the reported table's row for the state, with −inf for illegal actions."""
    earlier_rows: Floats
    """T×A: the same row one update earlier, since an agent may choose a step ahead."""


class Selection(Part):
    """One way to choose actions, right or wrong."""

    description: str
    probabilities: Callable[[Choices], Floats]
    """T×A. NaN leaves an entry open: such actions share what is left in any way."""
    mistake: str | None = None
    """The id, if this way is wrong."""


class Linear(Part):
    """What the weights of an algorithm with features mean."""

    represents: Literal["state_values", "action_values", "policy"]
    """V(s) = w · x(s); Q(s, a) = w[a] · x(s); or π(· | s), the soft-max of those."""
    limit: Literal["best fit", "TD fixed point"] | None = None
    """Where a prediction's values should end up."""
    starts_anywhere: bool = True
    """False if the method itself fixes the first weights, at zero."""
    most_features: int | None = None
    may_assume_binary: Callable[[Any], bool] = lambda params: False
    """Given the params: whether probes must have binary features if the task does."""

    def shape(self, n_actions: int, n_features: int) -> tuple[int, ...]:
        return (n_features,) if self.represents == "state_values" else (n_actions, n_features)


class Tuning(NamedTuple):
    """What suits an algorithm in one world. Whatever a user sets comes first."""

    params: Mapping[str, Any] = {}
    episodes: int | None = None
    steps: int | None = None
    horizon: int | None = None
    """Where a bad policy might otherwise waste a very long episode."""


class Algorithm(Part):
    """What every algorithm states. Use `Learning` or `Planning`."""

    id: str
    title: str
    source: str
    """Where it is defined: book, edition, section."""
    rule: str
    """The update rule, as text."""
    notes: tuple[str, ...] = ()
    """What else a student must know to pass. The handout prints these."""
    backup: tuple[Level, ...] = ()
    """The backup diagram's levels, from the root."""
    params: type[Params]
    reference: type[Solver]
    variants: tuple[Variant, ...] = ()
    mistakes: tuple[Mistake, ...] = ()
    symptoms: tuple[Symptom, ...] = ()
    tabular: bool = True
    """It needs numbered states, so in a continuous world it is shown the numbers of the boxes."""
    uses_options: bool = False
    """It gets the world's options as further actions, and `spec.options`."""
    continuous_only: bool = False
    """It needs states that are floats, and reports nothing."""
    ungradable: Callable[[Any], str | None] = lambda params: None
    """Given the params: why right cannot be told from wrong under them, if it cannot."""
    version: int = 1
    """Raise it whenever a change could alter a score; stored results are then graded again."""

    @model_validator(mode="after")
    def _reference_fits(self) -> Algorithm:
        if not isinstance(self, Planning if issubclass(self.reference, Planner) else Learning):
            raise ValueError("an Agent's algorithm is a Learning, and a Planner's a Planning")
        return self


class Learning(Algorithm):
    """An algorithm that learns from experience."""

    kind: Literal["bandit", "control", "prediction"]
    report: Report = "action_values"
    """By default, that or else the one reporting method that the reference defines."""
    selections: Callable[[Any], tuple[Selection, ...]] | None = None
    """Given the params: the right ways to choose actions, the reference's first, and wrong ones."""

    linear: Linear | None = None
    """Set if it learns weights for `spec.features`. Its report is then "weights"."""
    tuning: Callable[[Environment, float, Mapping[str, Any]], Tuning] = lambda *known: Tuning()
    """Given the world, about E[x·x] of its features, and the params that are already set."""

    off_policy: bool = False
    """It is given `spec.behavior_policy`."""
    exploring_starts: bool = False
    average_reward: bool = False
    """It learns from one endless episode, without a discount."""
    by_episode: bool = False
    """It learns from whole episodes. Tables are compared only after those that terminate."""
    episodes_apart: bool = False
    """An episode changes only the entries of its own states, whatever became of earlier ones."""
    looks_ahead: bool = False
    """An update needs the next action, so a student's table may lag by a step."""
    deterministic_model: bool = False
    """It remembers one outcome for each action, so its probes have only one."""

    baseline: dict[str, Any] | None = None
    """Its params as a baseline on the leaderboards of open tasks; None if it is not one."""

    probe_params: tuple[dict[str, Any], ...] = ()
    """Params for the probes, in turn, where the usual ones would hide a fault or be too slow."""
    tiny_probes: bool = False
    """Following every draw takes time exponential in the table's size, or a high power of it."""
    replays_runs: bool = True
    """False if rounding may rightly send a long run another way, as when a rule tests for ties."""
    run_replayer: type[Solver] | None = None
    """For long runs: an agent with the reference's table at every episode's end, but no draws."""
    cost: Callable[[Spec, Any], float] = lambda spec, params: 1.0
    """The work of one step, as a multiple of a one-step update's. It scales the CPU limit."""

    @model_validator(mode="before")
    @classmethod
    def _default_report(cls, fields: Any) -> Any:
        defined = _reports_of(fields.get("reference")) if isinstance(fields, dict) else []
        return {"report": defined[0]} | fields if len(defined) == 1 else fields

    @model_validator(mode="after")
    def _reference_reports(self) -> Learning:
        defined = _reports_of(self.reference)
        # A control agent may report nothing at all, and serve only in runs and as a baseline.
        expected = defined or self.kind == "prediction" or "report" in self.model_fields_set
        if expected and self.report not in defined:
            raise ValueError(
                f"{self.id}'s report is {self.report}, but {self.reference.__name__} does not "
                f"define {self.report}(self)"
            )
        return self

    def under(self, params: Params) -> Learning:
        """Without what these params switch off, and off-policy if they say so."""

        def kept(ways: Any) -> Any:
            return tuple(way for way in ways if not way.needs or getattr(params, way.needs))

        changes = {
            "variants": kept(self.variants),
            "mistakes": kept(self.mistakes),
            "off_policy": getattr(params, "off_policy", self.off_policy),
        }
        same = all(getattr(self, name) == value for name, value in changes.items())
        return self if same else self.model_copy(update=changes)


def _reports_of(reference: Any) -> list[str]:
    """The reporting methods that a class defines."""
    return [
        name
        for name in get_args(Report)
        if getattr(reference, name, None) not in (None, getattr(Agent, name, None))
    ]


class Planning(Algorithm):
    """An algorithm that computes from a model."""

    answer: Answer = "optimal"
    """Optimal values; those of `spec.policy`; those and a greedy policy; or optimal values with
    `spec.horizon` steps left."""
    evaluates_any_policy: bool = False
    """Then at γ = 1 it needs a world where every policy ends."""
    judge_iterates: Callable[[MDP, Floats, float], str | None] | None = None
    """Given K×S iterates and a tolerance: why they are not this algorithm's, if they are not."""
