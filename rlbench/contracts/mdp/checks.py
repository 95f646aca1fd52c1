"""Brings a model's fields to one form, or refuses them with the state and action at fault."""

from collections import Counter
from collections.abc import Sequence
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from rlbench.contracts.arrays import Bools, Floats, Ints
from rlbench.contracts.errors import InputError

Cell = tuple[int, int]
Int32s = NDArray[np.int32]

SUM_TOLERANCE = 1e-6  # wide enough for float32 probabilities
EPSILON = float(np.finfo(np.float64).eps)
DENSE_SHARE = 0.25  # a matrix that is fuller than this is quicker to use with its zeros
SMALL_STATES = 256
SMALL_ENTRIES = 1_000_000
SMALL_WORK = 30_000_000  # rows × states²: at this size, NumPy takes a few milliseconds


def is_small(n_rows: int, n_states: int) -> bool:
    """Whether dense NumPy is quick enough that neither SciPy nor numba is worth importing."""
    entries = n_rows * n_states
    return n_states <= SMALL_STATES and entries <= min(SMALL_ENTRIES, SMALL_WORK / n_states)


class Screened(NamedTuple):
    """Probabilities that were looked over as they were copied, with next states and endings."""

    probability: Floats
    sum_error: float
    """The most by which a row's sum misses 1; inf unless every entry was found sound."""


class IndexNames(Sequence[str]):
    """The names "0", "1", ..., made when asked for."""

    def __init__(self, count: int) -> None:
        self._indices = range(count)

    def __len__(self) -> int:
        return len(self._indices)

    def __getitem__(self, index: Any) -> Any:
        found = self._indices[index]
        return tuple(map(str, found)) if isinstance(found, range) else str(found)


def checked_gamma(gamma: float) -> float:
    if not (isinstance(gamma, Real) and 0 <= gamma <= 1):
        raise InputError(f"gamma must be a number from 0 to 1, not {gamma!r}")
    return float(gamma)


def checked(
    *,
    n_states: int,
    n_actions: int,
    gamma: float,
    indptr: ArrayLike,
    next_state: ArrayLike | None,
    probability: ArrayLike | Screened,
    reward: ArrayLike,
    reward_sd: ArrayLike | None = None,
    terminal: ArrayLike | None = None,
    start: ArrayLike | None = None,
    state_names: Sequence[str] | None = None,
    action_names: Sequence[str] | None = None,
    **rest: Any,
) -> dict[str, Any]:
    """The fields of an MDP, complete and well formed."""
    if n_states < 1 or n_actions < 1:
        raise InputError("a model needs at least one state and one action")
    states = _names("state", state_names, n_states)
    actions = _names("action", action_names, n_actions)
    rows = _Rows(vector("indptr", indptr, np.int64, n_states * n_actions + 1), states, actions)
    size = int(rows.indptr[-1])

    sound = False
    if isinstance(probability, Screened):
        sound = reward_sd is None and rows.is_rounding(probability.sum_error)
        probability = probability.probability
    reached = None if next_state is None else vector("next_state", next_state, np.int32, size)
    chances, has_zeros = vector("probability", probability, np.float64, size), False
    if not sound:
        rows.check_next_states(reached)
        if not (least := chances.min()) >= 0:
            raise rows.fault(~(chances >= 0), chances, "a probability is {}")
        chances, has_zeros = rows.normalised(chances), least == 0
    paid = rows.rewards(numbers("reward", reward))
    if reward_sd is not None:
        reward_sd = vector("reward_sd", reward_sd, np.float64, size).copy()
        if not (valid := (reward_sd >= 0) & (reward_sd < np.inf)).all():
            raise rows.fault(~valid, reward_sd, "the reward's standard deviation is {}")

    # What cannot happen must not count as reachable. Full rows lose their zeros when first read.
    if has_zeros and not (reached is None and paid.ndim == 2 and reward_sd is None):
        possible = chances > 0
        rows = _Rows(kept_indptr(rows.indptr, possible), states, actions)
        reached, chances = spelled_out(reached, n_states, size)[possible], chances[possible]
        paid = paid[possible] if paid.ndim == 1 else paid
        reward_sd = None if reward_sd is None else np.asarray(reward_sd)[possible]

    ends = np.zeros(n_states, bool)
    if terminal is not None:
        ends = vector("terminal", terminal, np.bool_, n_states)
    if np.count_nonzero(ends):
        if not sound:
            rows.check_absorbing(ends, reached, chances, paid, reward_sd)
        if rest.get("average_reward"):
            state = states[int(ends.argmax())]
            raise InputError(f"state {state!r} is terminal, but an average-reward task has none")
    if (cells := rest.get("cells")) is not None and len(cells) != n_states:
        raise InputError(f"there are {len(cells)} cells for {n_states} states")
    return rest | {
        "n_states": n_states,
        "n_actions": n_actions,
        "gamma": checked_gamma(gamma),
        "given_indptr": rows.indptr,
        "given_next_state": reached,
        "given_probability": chances,
        "given_reward": paid,
        "reward_sd": reward_sd,
        "terminal": ends,
        "start": _start(start, ends, states),
        "state_names": states,
        "action_names": actions,
    }


def numbers(what: str, values: Any, dtype: DTypeLike = np.float64) -> NDArray[Any]:
    """`values` as a C-contiguous array. Text is no number, and a fraction is no index."""
    try:
        array = np.asarray(values)
        if array.dtype == object:
            array = array.astype(dtype)
        return array.astype(dtype, order="C", casting="same_kind", copy=not array.flags.writeable)
    except TypeError, ValueError:
        raise InputError(f"{what} must be an array of {np.dtype(dtype).name} values") from None


def vector(what: str, values: ArrayLike, dtype: DTypeLike, size: int) -> NDArray[Any]:
    array = numbers(what, values, dtype)
    if array.shape != (size,):
        raise InputError(f"{what} must have shape ({size},), not {array.shape}")
    return array


def spelled_out(next_state: Int32s | None, n_states: int, size: int) -> Int32s:
    """The next state of each of `size` outcomes, where None stands for all states in turn."""
    if next_state is None:
        return np.tile(np.arange(n_states, dtype=np.int32), size // n_states)
    return next_state


def kept_indptr(indptr: Ints, kept: Bools) -> Ints:
    """The indptr of the outcomes that are `kept`."""
    return np.asarray(indptr - np.flatnonzero(~kept).searchsorted(indptr))


def spans(starts: Ints, counts: Ints) -> Ints:
    """The ranges of `counts[i]` indices from `starts[i]`, joined end to end."""
    shifts = (starts + counts - counts.cumsum()).repeat(counts)
    return np.asarray(shifts + np.arange(len(shifts)))


def row_sums(indptr: Ints, values: Floats) -> Floats:
    """The sum of each row's values; 0 for an empty row."""
    counts = indptr[1:] - indptr[:-1]
    if (n_filled := np.count_nonzero(counts)) < len(counts):
        sums = np.zeros(len(counts))
        sums[counts > 0] = row_sums(np.append(0, indptr[1:][counts > 0]), values)
        return sums
    if (width := counts.max()) * n_filled == len(values):  # a table: several times quicker
        return np.asarray(values.reshape(-1, width).dot(np.ones(width)))
    return np.add.reduceat(values, indptr[:-1])


class _Rows:
    """The rows of a model, and the names by which to report a fault in one."""

    def __init__(self, indptr: Ints, states: Sequence[str], actions: Sequence[str]) -> None:
        self.indptr, self.states, self.actions = indptr, states, actions
        self.counts = indptr[1:] - indptr[:-1]
        self.shortest = self.counts.min()
        if indptr[0] != 0 or self.shortest < 0:
            raise InputError("indptr must start at 0 and never fall")
        if self.shortest == 0 and not (outcomes := np.diff(indptr[:: len(actions)])).all():
            raise InputError(f"state {states[int(outcomes.argmin())]!r} has no legal action")

    def at(self, row: int, problem: str) -> InputError:
        state, action = divmod(int(row), len(self.actions))
        return InputError(
            f"state {self.states[state]!r}, action {self.actions[action]!r}: {problem}"
        )

    def fault(self, wrong: Bools, values: NDArray[Any], problem: str) -> InputError:
        """The error for the first outcome that is `wrong`."""
        outcome = wrong.argmax()
        row = int(self.indptr.searchsorted(outcome, "right")) - 1
        return self.at(row, problem.format(values[outcome]))

    def check_next_states(self, next_state: Int32s | None) -> None:
        n_states = len(self.states)
        if next_state is None:
            if (partial := self.counts * (self.counts != n_states)).any():
                problem = "without next_state, a row must list every state"
                raise self.at(int(partial.argmax()), problem)
        elif (unsigned := next_state.view(np.uint32)).max() >= n_states:
            raise self.fault(unsigned >= n_states, next_state, "the next state {} does not exist")

    def is_rounding(self, sum_error: float) -> bool:
        return bool(sum_error <= EPSILON or sum_error <= EPSILON * self.counts.max())

    def normalised(self, probability: Floats) -> Floats:
        sums = row_sums(self.indptr, probability)
        if self.shortest == 0:
            sums[self.counts == 0] = 1.0
        error = max(sums.max() - 1, 1 - sums.min())
        if error > SUM_TOLERANCE:
            row = int((abs(sums - 1) > SUM_TOLERANCE).argmax())
            raise self.at(row, f"the probabilities sum to {sums[row]:.9g}, not 1")
        return probability if self.is_rounding(error) else probability / sums.repeat(self.counts)

    def rewards(self, reward: Floats) -> Floats:
        """Per outcome, or S×A with 0 where illegal."""
        if reward.shape == (len(self.states), len(self.actions)):
            legal = self.counts.reshape(reward.shape)
            reward = reward.copy() if self.shortest else np.where(legal, reward, 0.0)
            if not (finite := np.isfinite(reward)).all():
                row = int(finite.argmin())
                raise self.at(row, f"the reward is {reward.flat[row]}")
        elif not np.isfinite(vector("reward", reward, np.float64, self.indptr[-1])).all():
            raise self.fault(~np.isfinite(reward), reward, "the reward is {}")
        return reward

    def check_absorbing(
        self,
        terminal: Bools,
        next_state: Int32s | None,
        chance: Floats,
        reward: Floats,
        sd: Floats | None,
    ) -> None:
        width = len(self.actions)
        rows = terminal.repeat(width).nonzero()[0]
        counts = self.counts[rows]
        outcomes, owners = spans(self.indptr[rows], counts), rows.repeat(counts)
        paid = reward.take(outcomes if reward.ndim == 1 else owners)
        reached = outcomes % len(terminal) if next_state is None else next_state[outcomes]
        wrong = ((reached != owners // width) & (chance[outcomes] != 0)) | (paid != 0)
        if sd is not None:
            wrong |= sd[outcomes] != 0
        if (faulty := np.concatenate([owners[wrong], rows[counts == 0]])).size:
            raise self.at(faulty[0], "in a terminal state, every action must stay and pay 0")


def _names(kind: str, names: Sequence[str] | None, count: int) -> Sequence[str]:
    if names is None:
        return IndexNames(count)
    if len(names) != count:
        raise InputError(f"there are {len(names)} {kind} names for {count} {kind}s")
    if not isinstance(names, list | tuple | np.ndarray):
        return names  # made on demand, as in a world too large to list
    names = tuple(map(str, names))
    if len(set(names)) < count:
        [(twice, _)] = Counter(names).most_common(1)
        raise InputError(f"two {kind}s are named {twice!r}")
    return names


def _start(start: ArrayLike | None, terminal: Bools, states: Sequence[str]) -> Floats:
    if start is None:
        possible = terminal if terminal.all() else ~terminal
        return possible / np.count_nonzero(possible)
    chances: Floats = vector("start", start, np.float64, len(states))
    if not chances.min() >= 0:
        state = int((~(chances >= 0)).argmax())
        raise InputError(f"state {states[state]!r} has the start probability {chances[state]}")
    if abs((total := float(chances.sum())) - 1) > SUM_TOLERANCE:
        raise InputError(f"the start probabilities sum to {total:.9g}, not 1")
    if np.count_nonzero(chances[terminal]) and not terminal.all():
        state = int((chances * terminal).argmax())
        raise InputError(f"state {states[state]!r} is terminal, so no episode can start there")
    return chances / total
