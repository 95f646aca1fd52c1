"""A finite Markov decision process: the one model that the simulator and the oracle both read."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BaseModel, ConfigDict, SkipValidation

from rlbench.contracts.agent import Spec
from rlbench.contracts.arrays import Bools, Floats, Ints
from rlbench.contracts.errors import InputError
from rlbench.contracts.mdp.checks import (
    Cell,
    Int32s,
    checked,
    checked_gamma,
    kept_indptr,
    row_sums,
    spelled_out,
)
from rlbench.contracts.mdp.matrices import fields_from_arrays
from rlbench.contracts.mdp.tables import Outcome, Table, fields_from_table

__all__ = ["MDP", "Outcome"]

_BLOCK = 100_000  # outcomes
_PER_OUTCOME = "indptr", "next_state", "probability", "reward", "reward_sd"


class MDP(BaseModel):
    """Outcomes in sparse rows, where row = state * n_actions + action.

    A transition is terminated exactly when its next state is terminal. Terminal states are
    absorbing: every action is legal there, stays, and pays 0. A malformed model raises InputError.
    """

    model_config = ConfigDict(frozen=True, arbitrary_types_allowed=True, extra="forbid")

    n_states: int
    n_actions: int
    gamma: float
    given_indptr: Ints
    """As passed for `indptr`."""
    given_next_state: Int32s | None
    """As passed for `next_state`: one per outcome, or None if every row lists all states."""
    given_probability: Floats
    """As passed for `probability`. Only rows that list all states may still hold zeros."""
    given_reward: Floats
    """As passed for `reward`: a mean per outcome, or S×A if the outcomes of a row pay alike."""
    reward_sd: Floats | None = None
    """Per outcome: the standard deviation of a Gaussian reward."""
    terminal: Bools
    """S. By default no state is."""
    start: Floats
    """S: where episodes begin. By default, in any non-terminal state alike."""
    state_names: SkipValidation[Sequence[str]]
    action_names: SkipValidation[Sequence[str]]
    cells: SkipValidation[Sequence[Cell | None] | None] = None
    """Per state: its (row, column), if the world can be drawn as a grid."""
    average_reward: bool = False
    """A continuing task, judged by its reward per step."""
    changes: tuple[tuple[int, MDP], ...] = ()
    """(step, the model that takes over at that step of a run), in order."""

    def __init__(self, **fields: Any) -> None:
        # Not a pydantic validator, which would wrap InputError in an error of its own.
        super().__init__(**checked(**fields))
        self._check_changes()

    # By identity: arrays have no single truth value, and this lets a model key a cache.
    __eq__ = object.__eq__
    __hash__ = object.__hash__

    @classmethod
    def from_arrays(cls, P: Any, R: ArrayLike, gamma: float, **fields: Any) -> MDP:
        """A model from transition matrices, dense or sparse, and S×A expected rewards.

        `P` is one S×S matrix per action, or a single (S·A)×S matrix in state-major order.
        A reward of -inf marks an illegal action. States where every action stays and pays 0 are
        terminal, as are those in `terminal=` (a mask or indices). `start=` is a state or S
        probabilities; other keywords are fields.
        """
        return cls(gamma=gamma, **fields_from_arrays(P, R, **fields))

    @classmethod
    def from_table(
        cls,
        table: Table,
        gamma: float,
        start: Hashable | Mapping[Any, float],
        *,
        actions: Iterable[Hashable] | None = None,
        cells: Mapping[Any, Cell] | None = None,
        **fields: Any,
    ) -> MDP:
        """A model from `table[state][action]`, an iterable of `Outcome`s or of plain tuples.

        Names are any hashables, and `start` is one or {name: weight}. A state that only terminated
        outcomes enter is terminal, whatever its own rows say, and needs none. A terminated outcome
        into a state that is also acted in goes to an added state, "end". States keep the table's
        order, with added ones last.
        """
        return cls(gamma=gamma, **fields_from_table(table, start, actions, cells), **fields)

    @cached_property
    def legal(self) -> Bools:
        """S×A: which actions each state allows."""
        indptr = self.given_indptr
        return (indptr[1:] > indptr[:-1]).reshape(self.n_states, self.n_actions)

    @cached_property
    def indptr(self) -> Ints:
        """S·A + 1: a row's outcomes are indptr[row]:indptr[row + 1]. An illegal action has none."""
        given = self.given_indptr
        return given if self._possible is None else kept_indptr(given, self._possible)

    @cached_property
    def next_state(self) -> Int32s:
        """Per outcome. A row may hold the same state twice."""
        listed = spelled_out(self.given_next_state, self.n_states, len(self.given_probability))
        return listed if self._possible is None else listed[self._possible]

    @cached_property
    def probability(self) -> Floats:
        """Per outcome, and never 0. A row that sums to within 1e-6 of 1 is rescaled to 1."""
        given = self.given_probability
        return given if self._possible is None else given[self._possible]

    @cached_property
    def _possible(self) -> Bools | None:
        """Which of the given outcomes can happen, or None if all can."""
        given = self.given_probability
        return given > 0 if self.given_next_state is None and given.min() == 0 else None

    @cached_property
    def reward(self) -> Floats:
        """Per outcome: the mean."""
        given = self.given_reward
        return given if given.ndim == 1 else np.repeat(given, np.diff(self.indptr))

    @cached_property
    def expected_reward(self) -> Floats:
        """S×A; 0 where illegal."""
        if self.given_reward.ndim == 2:
            return self.given_reward
        return self._expected(np.asarray)

    def expected_magnitude(self) -> Floats:
        """A new S×A array: the mean absolute reward, which sets `expected_reward`'s rounding."""
        given = self.given_reward
        if given.ndim == 2 or given.min() >= 0 or given.max() <= 0:
            return abs(self.expected_reward)
        return self._expected(np.abs)

    @cached_property
    def reward_range(self) -> tuple[float, float] | None:
        """The least and most that a step can pay, after changes too. None if that is unbounded."""
        models = [self, *(model for _, model in self.changes)]
        if any(model.reward_sd is not None and model.reward_sd.any() for model in models):
            return None
        paid = np.concatenate([model._payable_rewards() for model in models])
        return (float(paid.min()), float(paid.max())) if paid.size else (0.0, 0.0)

    @cached_property
    def episodic(self) -> bool:
        return bool(self.terminal.any())

    def actions(self, state: int) -> tuple[int, ...]:
        """The legal actions of `state`, in ascending order; never empty."""
        return tuple(self.legal[state].nonzero()[0].tolist())

    def states_left(self) -> Ints:
        """Per outcome: the state that it leads from."""
        return np.repeat(np.arange(self.n_states), np.diff(self.indptr[:: self.n_actions]))

    def outcomes_of(self, rows: Ints) -> tuple[Ints, Ints]:
        """The `indptr` of a model of these rows, and its outcomes' indices. Row −1 is empty."""
        sizes = np.append(np.diff(self.indptr), 0)[rows]
        indptr = np.append(0, sizes.cumsum())
        return indptr, np.arange(indptr[-1]) + np.repeat(self.indptr[rows] - indptr[:-1], sizes)

    def transitions(self, state: int, action: int) -> list[tuple[float, int, float, bool]]:
        """Every (probability, next_state, reward, terminated), as in Gymnasium's `P`."""
        if not (0 <= state < self.n_states and 0 <= action < self.n_actions):
            raise IndexError(f"the model has no state {state} with an action {action}")
        row = int(state) * self.n_actions + int(action)
        span = slice(self.indptr[row], self.indptr[row + 1])
        reached = self.next_state[span]
        columns = self.probability[span], reached, self.reward[span], self.terminal[reached]
        return list(zip(*(column.tolist() for column in columns), strict=True))

    def uniform_policy(self) -> Floats:
        """S×A: each legal action equally likely."""
        policy: Floats = self.legal / self.legal.sum(axis=1, keepdims=True)
        return policy

    def with_gamma(self, gamma: float) -> MDP:
        """The same world under another discount. One below 1 turns average reward off."""
        gamma = checked_gamma(gamma)
        # model_copy keeps cached properties, which is right because none depends on these fields.
        return self.model_copy(
            update={
                "gamma": gamma,
                "average_reward": self.average_reward and gamma == 1,
                "changes": tuple((step, model.with_gamma(gamma)) for step, model in self.changes),
            }
        )

    def replace(self, **fields: Any) -> MDP:
        """A checked copy with other `fields`. Unlike `model_copy`, it keeps no cached view."""
        kept = {name.removeprefix("given_"): getattr(self, name) for name in MDP.model_fields}
        if not fields.keys().isdisjoint(_PER_OUTCOME) and self._possible is not None:
            kept |= {name: getattr(self, name) for name in ("indptr", "next_state", "probability")}
        return MDP(**kept | fields)

    def spec(self, **extra: Any) -> Spec:
        """What an agent may know of this world, and the `extra` that its task adds."""
        known = {
            "n_states": self.n_states,
            "n_actions": self.n_actions,
            "gamma": self.gamma,
            "legal": self.legal.copy(),
            "reward_range": self.reward_range,
        }
        return Spec(**known | extra)

    def _expected(self, function: Callable[[Floats], Floats]) -> Floats:
        """S×A: the mean of a function of the reward. By blocks, so a large model is not doubled."""
        means = np.empty((self.n_states, self.n_actions))
        step = max(1, _BLOCK * self.n_states // len(self.probability))
        for state in range(0, self.n_states, step):
            indptr = self.indptr[state * self.n_actions : (state + step) * self.n_actions + 1]
            span = slice(indptr[0], indptr[-1])
            terms = self.probability[span] * function(self.reward[span])
            sums = row_sums(indptr - indptr[0], terms)
            means[state : state + step] = sums.reshape(-1, self.n_actions)
        return means

    def _payable_rewards(self) -> Floats:
        if not self.episodic:
            return self.reward
        outcomes_per_state = np.diff(self.indptr[:: self.n_actions])
        return self.reward[np.repeat(~self.terminal, outcomes_per_state)]

    def _check_changes(self) -> None:
        previous = -1
        for step, model in self.changes:
            if step <= previous:
                raise InputError(f"the change at step {step} is out of order: steps must rise")
            if not (
                np.array_equal(model.legal, self.legal)
                and np.array_equal(model.terminal, self.terminal)
            ):
                raise InputError(
                    f"the model that takes over at step {step} has other states, terminal states "
                    "or legal actions"
                )
            previous = step
