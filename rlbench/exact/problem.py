"""The form in which the solvers see a model: one matrix row per choice that a state has."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from rlbench.contracts.arrays import Bools, Floats, Ints
from rlbench.contracts.errors import InputError
from rlbench.contracts.mdp import MDP
from rlbench.contracts.mdp.checks import DENSE_SHARE, EPSILON, Int32s, is_small
from rlbench.exact.sparse_rows import SparseRows, kernels

Matrix = Any  # a 2-D ndarray, or SparseRows


class Unsolvable(InputError):
    """The model has no finite optimal values, or none that float64 can certify."""


@dataclass(frozen=True)
class Problem:
    """Find V(s) = max over the rows of s of reward + gamma · matrix V, with V = 0 where terminal.

    A policy is a `choice` of one row per state. A Markov chain is a problem with no other row.
    """

    matrix: Matrix
    """Rows × states. It may share the model's arrays, so nothing may sort or merge it in place."""
    first_row: Ints
    """S + 1: state s owns rows first_row[s]:first_row[s + 1], and at least one."""
    reward: Floats
    reward_error: Floats
    """Per row: how far rounding may have moved `reward`, or can move it in one more sum."""
    rounding: float
    """The most that `matrix @ v` can be off, relative to the largest |v|."""
    gamma: float
    terminal: Bools
    """States whose rows are ignored."""
    name: Callable[[int], str]

    @classmethod
    def of(cls, mdp: MDP) -> Problem:
        """The rows are the legal (state, action) pairs, in order."""
        indptr, first_row = mdp.given_indptr, np.arange(0, mdp.legal.size + 1, mdp.n_actions)
        reward, magnitude = mdp.expected_reward.ravel(), mdp.expected_magnitude().ravel()
        if np.count_nonzero(mdp.legal) < mdp.legal.size:
            rows = np.flatnonzero(mdp.legal)
            indptr, first_row = np.append(indptr[rows], indptr[-1]), rows.searchsorted(first_row)
            reward, magnitude = reward[rows], magnitude[rows]
        # Half for summing a row, half because a row sums to 1 only to within rounding.
        rounding = (2 * int((indptr[1:] - indptr[:-1]).max()) + 4) * EPSILON
        return cls(
            matrix=as_matrix(indptr, mdp.given_next_state, mdp.given_probability, mdp.n_states),
            first_row=first_row,
            reward=reward,
            reward_error=np.multiply(rounding, magnitude, out=magnitude),
            rounding=rounding,
            gamma=mdp.gamma,
            terminal=mdp.terminal,
            name=mdp.state_names.__getitem__,
        )

    @property
    def n_states(self) -> int:
        return len(self.terminal)

    @property
    def is_chain(self) -> bool:
        return len(self.reward) == self.n_states

    @property
    def is_dense(self) -> bool:
        return isinstance(self.matrix, np.ndarray)

    @property
    def is_certain(self) -> bool:
        """Whether it is sparse, and every row has just one outcome."""
        return not self.is_dense and len(self.matrix.data) == len(self.reward)

    @cached_property
    def can_end(self) -> bool:
        return bool(np.count_nonzero(self.terminal))

    @cached_property
    def row_counts(self) -> Ints:
        return self.first_row[1:] - self.first_row[:-1]

    @cached_property
    def owner(self) -> Int32s:
        """Per row: its state."""
        return np.arange(self.n_states, dtype=np.int32).repeat(self.row_counts)

    @cached_property
    def ignored_rows(self) -> Ints:
        return (
            self.terminal.repeat(self.row_counts).nonzero()[0] if self.can_end else np.empty(0, int)
        )

    def entries(self) -> tuple[Ints, Ints, Floats]:
        """The row, next state and probability of every outcome, in order of rows."""
        if self.is_dense:
            rows, reached = self.matrix.nonzero()
            return rows, reached, self.matrix[rows, reached]
        rows = np.repeat(np.arange(len(self.reward)), np.diff(self.matrix.indptr))
        return rows, self.matrix.indices, self.matrix.data

    def transposed(self) -> Matrix:
        return self.matrix.T if self.is_dense else SparseRows.of(self.matrix.scipy().T)

    def backup(self, values: Floats) -> Floats:
        """Per row: reward + gamma · E[values of the next state]."""
        q: Floats = self.matrix @ (self.gamma * values)
        q += self.reward
        if self.can_end:
            q[self.ignored_rows] = 0.0
        return q

    def noise(self, values: Floats) -> float:
        """The rounding that `values` add to a backup from which they are then subtracted."""
        return self.rounding * float(abs(values).max())

    def greedy(self, q: Floats) -> Ints:
        """Per state: the first of its rows with the highest `q`."""
        if not self.is_dense:
            choice = np.empty(self.n_states, np.int64)
            kernels().best_rows(self.first_row, q, choice)
            return choice
        firsts = self.first_row[:-1]
        best = (~(q < np.maximum.reduceat(q, firsts).repeat(self.row_counts))).nonzero()[0]
        return best[best.searchsorted(firsts)]

    def paying(self, reward: Floats, error: Floats | float = 0.0) -> Problem:
        """The same moves with other rewards, known to within `error`."""
        return replace(self, reward=reward, reward_error=error + self.rounding * abs(reward))

    def stopping_at(self, terminal: Bools) -> Problem:
        return replace(self, terminal=terminal)

    def following(self, choice: Ints) -> Problem:
        """The chain of a deterministic policy."""
        return replace(
            self,
            matrix=self.matrix[choice],
            first_row=np.arange(self.n_states + 1),
            reward=self.reward[choice],
            reward_error=self.reward_error[choice],
        )

    def mixing(self, weights: Floats) -> Problem:
        """The chain of a stochastic policy, given as a probability per row."""
        firsts = self.first_row[:-1]
        matrix: Matrix
        if self.is_dense:
            matrix = np.add.reduceat(weights[:, None] * self.matrix, firsts)
            width = np.count_nonzero(matrix, axis=1).max()
        else:
            mixer = SparseRows(self.first_row, np.arange(len(weights)), weights, len(weights))
            mixed = mixer.scipy() @ self.matrix.scipy()
            mixed.eliminate_zeros()
            matrix, width = SparseRows.of(mixed), np.diff(mixed.indptr).max()
        rounding = self.rounding + float(2 * self.row_counts.max() + width) * EPSILON
        error = self.reward_error + rounding * abs(self.reward)
        return replace(
            self,
            matrix=matrix,
            first_row=np.arange(self.n_states + 1),
            reward=np.add.reduceat(weights * self.reward, firsts),
            reward_error=np.add.reduceat(weights * error, firsts),
            rounding=rounding,
        )

    def exploring(self, epsilon: float) -> Problem:
        """The problem in which, with chance `epsilon`, a random row replaces the chosen one."""
        random = self.mixing(1 / self.row_counts[self.owner])

        def blend(chosen: Matrix, explored: Matrix) -> Matrix:
            return (1 - epsilon) * chosen + epsilon * explored[self.owner]

        if self.is_dense:
            matrix = blend(self.matrix, random.matrix)
        else:
            matrix = SparseRows.of(blend(self.matrix.scipy(), random.matrix.scipy()))
        return replace(
            self,
            matrix=matrix,
            reward=blend(self.reward, random.reward),
            reward_error=2 * blend(self.reward_error, random.reward_error),
            rounding=random.rounding + 4 * EPSILON,
        )


def as_matrix(indptr: Ints, reached: Any, probability: Floats, n_states: int) -> Matrix:
    """Sparse rows as a matrix: dense if it is small or mostly filled."""
    shape = len(indptr) - 1, n_states
    size = shape[0] * n_states
    if reached is None:
        return probability.reshape(shape)
    if is_small(*shape):
        places = np.arange(0, size, n_states).repeat(indptr[1:] - indptr[:-1]) + reached
        return np.bincount(places, probability, size).reshape(shape)
    matrix = SparseRows(indptr, reached, probability, n_states)
    if len(reached) <= DENSE_SHARE * size:
        return matrix
    if len(reached) == size and matrix.scipy().has_canonical_format:
        return probability.reshape(shape)
    return matrix.scipy().toarray()


def by_action(mdp: MDP, q: Floats, illegal: float = -np.inf) -> Floats:
    """A number per row of `Problem.of(mdp)`, laid out as S×A."""
    table = np.full(mdp.legal.shape, illegal)
    table[mdp.legal] = q
    return table
