"""The student's contract: what an agent is given, and what it must do."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BaseModel, ConfigDict

from rlbench.contracts.arrays import Bools, Floats, Ints
from rlbench.contracts.features import Features
from rlbench.contracts.options import Options

OPEN = "open"  # the `algorithm` of an agent that answers open tasks, by any method


class Transition(NamedTuple):
    """One step. The last of every episode has exactly one of the two flags set.

    After `terminated`, `next_state` is never acted in and is worth zero.
    After `truncated` (a time limit), `next_state` keeps its value.
    In a continuous world, both states are tuples of floats.
    """

    state: int
    action: int
    reward: float
    next_state: int
    terminated: bool
    truncated: bool


class Spec(BaseModel):
    """What an agent may know of its world. It holds no model."""

    model_config = ConfigDict(frozen=True, arbitrary_types_allowed=True)

    n_states: int
    n_actions: int
    gamma: float
    legal: Bools
    """S×A: which actions each state allows. No row is empty."""
    horizon: int | None = None
    """The most steps that an episode lasts."""
    budget: int | None = None
    """The length of the run: in episodes, or in steps if the task counts steps."""
    reward_range: tuple[float, float] | None = None
    policy: Floats | None = None
    """S×A: the policy to evaluate, in prediction tasks."""
    behavior_policy: Floats | None = None
    """S×A: the policy that chooses the actions, in off-policy tasks."""
    afterstates: Ints | None = None
    """S×A, where a world numbers them: what each action leaves, before chance has its turn."""
    options: Options | None = None
    """For algorithms with options, each of which is one more action: what they do."""
    bounds: tuple[tuple[float, float], ...] | None = None
    """In a continuous world, where a state is a tuple of floats: the usual range of each."""
    cuts: tuple[tuple[float, ...], ...] | None = None
    """If a continuous world states boxes: where each float is cut, in ascending order."""
    encoder: Features | None = None
    """What `features` calls. Without one, they are one-hot."""
    initial_weights: Floats | None = None
    """Where an algorithm that learns weights starts: d of them, or A×d if it chooses actions."""

    @classmethod
    def continuous(
        cls,
        bounds: Iterable[tuple[float, float]],
        n_actions: int,
        gamma: float,
        cuts: Iterable[Iterable[float]] | None = None,
    ) -> Spec:
        """A world whose states cannot be numbered, so `n_states` is 0. Every action is legal."""
        legal = np.ones((0, n_actions), bool)
        axes: dict[str, Any] = {"bounds": bounds, "cuts": cuts}
        return cls(n_states=0, n_actions=n_actions, gamma=gamma, legal=legal, **axes)

    @property
    def n_boxes(self) -> int:
        return math.prod(len(cuts) + 1 for cuts in self.cuts) if self.cuts else 0

    def box(self, state: tuple[float, ...]) -> int:
        """Which box holds `state`. The first float counts fastest; one on a cut goes above it."""
        if not self.cuts:
            raise ValueError("this world states no boxes")
        box = 0
        for cuts, value in zip(self.cuts[::-1], state[::-1], strict=True):
            box = box * (len(cuts) + 1) + bisect_right(cuts, value)
        return box

    def actions(self, state: int) -> tuple[int, ...]:
        """The legal actions of `state`, in ascending order; never empty."""
        return self._actions[0 if self.bounds else state]

    @property
    def n_features(self) -> int:
        return self.encoder.size if self.encoder else self.n_states

    def features(self, state: Any) -> Floats:
        """x(state): a new vector of `n_features` floats."""
        return self.encoder(state) if self.encoder else np.eye(1, self.n_states, state)[0]

    @cached_property
    def _actions(self) -> list[tuple[int, ...]]:
        if self.legal.all():
            return [tuple(range(self.n_actions))] * max(self.n_states, 1)
        return [tuple(np.flatnonzero(row).tolist()) for row in self.legal]


class Params(BaseModel):
    """An algorithm's settings, such as `alpha` and `epsilon`. Each algorithm subclasses this."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def stated(self) -> dict[str, Any]:
        """The values that matter to a student: all but untouched fields with `repr=False`."""
        fields = type(self).model_fields
        return {k: v for k, v in self if fields[k].repr or v != fields[k].default}

    def notes(self) -> tuple[str, ...]:
        """What a handout must explain about these values."""
        return ()


class Model(Protocol):
    """What a planner is given."""

    @property
    def n_states(self) -> int: ...
    @property
    def n_actions(self) -> int: ...
    @property
    def gamma(self) -> float: ...
    def actions(self, state: int) -> tuple[int, ...]: ...
    def transitions(self, state: int, action: int) -> list[tuple[float, int, float, bool]]:
        """Every (probability, next_state, reward, terminated), as in Gymnasium's `P`."""


class Solver:
    """What agents and planners share: the constructor, and the algorithm that they implement."""

    algorithm: ClassVar[str]

    def __init__(self, spec: Spec, params: Any, rng: np.random.Generator) -> None:
        self.spec = spec
        self.params = params
        self.rng = rng


class Agent(Solver):
    """Learns from experience. Each algorithm says which reporting method it needs."""

    def act(self, state: int) -> int:
        """Return one of `spec.actions(state)`. Prediction agents are never asked."""
        raise _undefined(self, "act(self, state)")

    def learn(self, t: Transition) -> None:
        """Take in one transition."""

    def action_values(self) -> ArrayLike:
        """Q, of shape S×A."""
        raise _undefined(self, "action_values(self)")

    def state_values(self) -> ArrayLike:
        """V, of shape S."""
        raise _undefined(self, "state_values(self)")

    def policy(self) -> ArrayLike:
        """An action per state, or S×A probabilities."""
        raise _undefined(self, "policy(self)")


class Planner(Solver):
    """Computes from a model."""

    def solve(self, mdp: Model) -> Any | Iterator[Any]:
        """Return `values, policy` (policy evaluation: the values), or yield that each iteration."""
        raise _undefined(self, "solve(self, mdp)")


def _undefined(solver: Solver, method: str) -> NotImplementedError:
    return NotImplementedError(f"{type(solver).__name__} does not define {method}")
