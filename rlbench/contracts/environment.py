"""The environment's contract."""

from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np
from pydantic import BaseModel, ConfigDict

from rlbench.contracts.agent import Spec
from rlbench.contracts.arrays import Floats, Ints
from rlbench.contracts.errors import InputError
from rlbench.contracts.mdp import MDP
from rlbench.contracts.options import Option
from rlbench.contracts.representation import OwnFeatures


class Simulator(Protocol):
    """A world with no finite model. States are indices, or see `Spec.continuous`."""

    @property
    def spec(self) -> Spec:
        """The sizes, the discount and the legal actions."""

    def reset(self) -> Any:
        """Start an episode and return its first state."""

    def step(self, action: int) -> tuple[Any, float, bool]:
        """Return (next_state, reward, terminated). Time limits belong to the run."""


class UsualRun(NamedTuple):
    """What suits a world, where a run or a task leaves it open."""

    episodes: int | None = None
    steps: int | None = None
    horizon: int | None = None
    survival: bool = False
    """The aim is to last, so learning curves show the length of an episode."""
    seeds: int = 32


class NamedState(NamedTuple):
    number: int
    name: str
    action_names: Sequence[str]


class Environment(BaseModel):
    """A world, whose fields are its parameters. Define `model`, or else `simulator`."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    id: ClassVar[str]
    version: ClassVar[int] = 1
    """Raise it whenever a change could alter a score; stored results are then graded again."""
    simulates_itself: ClassVar[bool] = False
    """It has a model, and yet runs use its `simulator`, which also chooses every first state."""

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        for name in {"id", "version"} & cls.model_fields.keys():  # written as `id: str = "…"`
            setattr(cls, name, cls.model_fields[name].default)

    def model(self, rng: np.random.Generator) -> MDP:
        """The finite model. A family, such as bandits, draws its instance from `rng`."""
        raise NotImplementedError(f"{self.id} has no finite model")

    def draw_outcomes(self, rngs: Iterable[np.random.Generator]) -> tuple[Floats, Floats] | None:
        """A short cut for a family whose models differ only in `probability` and `reward`.

        Give those two, as runs × outcomes, just as `model` would draw them from each of `rngs`.
        The rest must be the same for all, `reward_range` included. Runs then build no models.
        """
        return None

    def simulator(self, rng: np.random.Generator) -> Simulator:
        raise NotImplementedError(f"{self.id} has no simulator of its own")

    def target_policy(self, mdp: MDP) -> Floats:
        """S×A: the policy that prediction tasks evaluate."""
        return mdp.uniform_policy()

    def behavior_policy(self, mdp: MDP) -> Floats:
        """S×A: the policy that chooses the actions in off-policy tasks."""
        return mdp.uniform_policy()

    def options(self, mdp: MDP) -> Sequence[Option]:
        """What algorithms with options may choose besides the model's own actions."""
        return ()

    def usual_run(self) -> UsualRun:
        return UsualRun()

    def baseline(self) -> tuple[str, dict[str, Any]] | None:
        """With no model: the algorithm, and its params, that open tasks are scored against."""
        return None

    def default_features(self) -> dict[str, Any]:
        """Fields of `Representation`, with `features` among them, where a task sets none."""
        return {}

    def own_features(self, mdp: MDP) -> OwnFeatures | None:
        """What `features = "own"` gives."""
        return None

    def tuned_as(self) -> Environment:
        """The world whose default params an algorithm takes here. A wrapper may pass this on."""
        return self

    def concealed(self) -> Environment:
        """What open tasks use, where the usual spec would give the answer away."""
        return self

    def fully_observed(self) -> Environment:
        """What `solve` solves. Where agents meet groups of states: the world before grouping."""
        return self

    def forgone(self) -> float:
        """What grouping costs the best policy in an episode. Regret and optima include it."""
        return 0.0

    def state_named(self, mdp: MDP, text: str) -> NamedState:
        """The state that a user means by `text`."""
        if text not in (names := list(mdp.state_names)):
            raise InputError(f"no state is named {text!r:.80}; the first is {names[0]!r}")
        return NamedState(names.index(text), text, mdp.action_names)

    def matches(self, choices: Ints, rng: np.random.Generator) -> dict[str, float]:
        """In a game with no exact answer: how `choices[state]` fares against stated opponents."""
        return {}

    def written(self) -> dict[str, Any]:
        """The settings that rebuild it, as JSON."""
        return self.model_dump(mode="json", exclude_unset=True, by_alias=True)

    def has_model(self) -> bool:
        return type(self).model is not Environment.model
