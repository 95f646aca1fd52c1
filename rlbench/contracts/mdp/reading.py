"""Copies the caller's transition matrices, in whichever form, to rows of our own."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from rlbench.contracts.arrays import Bools, Floats, Ints
from rlbench.contracts.errors import InputError
from rlbench.contracts.mdp.checks import DENSE_SHARE, Int32s, is_small, numbers, spans
lazy from rlbench.contracts.mdp.kernels import copy_dense, copy_sparse, unsigned


class Outcomes(NamedTuple):
    """The rows of the legal actions."""

    indptr: Ints
    next_state: Int32s | None
    probability: Floats
    sum_error: float = np.inf
    """If finite, every entry was found sound, and no row's sum is further than this from 1."""


class _Sparse(NamedTuple):
    indptr: Ints
    indices: Ints
    data: Floats


def read(P: Any, legal: Bools) -> Outcomes:
    """Row i of the k-th of n matrices is row i · n + k of the model, whether n is 1 or A."""
    matrices = _matrices(P, *legal.shape)
    if all(isinstance(matrix, np.ndarray) for matrix in matrices) and _filled(matrices, legal):
        return _read_dense(matrices, legal)
    return _read_sparse([_as_sparse(matrix) for matrix in matrices], legal)


def _matrices(P: Any, n_states: int, n_actions: int) -> list[Any]:
    """One stacked matrix, or one per action."""
    stacked, square = (n_states * n_actions, n_states), (n_states, n_states)
    listed = isinstance(P, list | tuple) or getattr(P, "dtype", None) == np.dtype(object)
    if listed and any(getattr(matrix, "ndim", None) == 2 for matrix in P):
        matrices = [_matrix(matrix) for matrix in P]
        if (shape := [matrix.shape for matrix in matrices]) == [square] * n_actions:
            return matrices
    else:
        P = _matrix(P)
        if (shape := P.shape) == stacked:
            return [P]
        if P.shape == (n_actions, *square):
            return list(P)
    raise InputError(
        f"R is {n_states}×{n_actions}, so P must be {n_actions} matrices of {n_states}×{n_states} "
        f"or one of {stacked[0]}×{n_states}, not {shape!s:.200}"
    )


def _matrix(given: Any) -> Any:
    return given if hasattr(given, "tocsr") else numbers("P", given)


def _filled(matrices: Sequence[Floats], legal: Bools) -> bool:
    """Whether, by a sample of rows, skipping the zeros would cost more than it saves."""
    rows = legal.ravel().nonzero()[0]
    sample = rows[:: len(rows) // 13 + 1].tolist()
    n = len(matrices)
    filled = sum(np.count_nonzero(matrices[row % n][row // n]) for row in sample)
    return bool(filled > DENSE_SHARE * len(sample) * len(legal))


def _read_dense(matrices: Sequence[Floats], legal: Bools) -> Outcomes:
    n_states, stride = len(legal), len(matrices)
    indptr = _offsets(legal.ravel() * n_states)
    if is_small(legal.size, n_states):
        rows = np.stack(matrices, axis=1) if stride > 1 else matrices[0]
        return Outcomes(indptr, None, rows.reshape(-1, n_states)[legal.ravel()].ravel())
    probability = np.empty(indptr[-1])
    errors = [copy_dense(rows, indptr, probability, k, stride) for k, rows in enumerate(matrices)]
    return Outcomes(indptr, None, probability, max(errors))


def _as_sparse(matrix: Any) -> _Sparse:
    if isinstance(matrix, np.ndarray):
        places, width = np.flatnonzero(matrix != 0), matrix.shape[1]
        indptr = places.searchsorted(np.arange(0, matrix.size + 1, width))
        return _Sparse(indptr, places % width, matrix.take(places))
    rows = matrix.tocsr()
    return _Sparse(rows.indptr, rows.indices, numbers("P", rows.data))


def _read_sparse(matrices: Sequence[_Sparse], legal: Bools) -> Outcomes:
    n_states, stride = len(legal), len(matrices)
    indptr = _interleaved(matrices, legal)
    next_state, probability = np.empty(indptr[-1], np.int32), np.empty(indptr[-1])
    if is_small(legal.size, n_states):
        counts = indptr[1:] - indptr[:-1]
        for k, matrix in enumerate(matrices):
            sources = spans(matrix.indptr[:-1], counts[k::stride])
            places = spans(indptr[k:-1:stride], counts[k::stride])
            next_state[places], probability[places] = matrix.indices[sources], matrix.data[sources]
        return Outcomes(indptr, next_state, probability)
    target = indptr, next_state.view(np.uint32), probability
    errors = [
        copy_sparse((unsigned(firsts), unsigned(indices), data), target, k, stride, n_states)
        for k, (firsts, indices, data) in enumerate(matrices)
    ]
    return Outcomes(indptr, next_state, probability, max(errors))


def _interleaved(matrices: Sequence[_Sparse], legal: Bools) -> Ints:
    """The model's indptr. The loops that copy trust it, so a corrupt matrix must stop here."""
    counts = np.empty(legal.size, np.int64)
    intact = True
    for k, (indptr, indices, data) in enumerate(matrices):
        np.subtract(indptr[1:], indptr[:-1], out=counts[k :: len(matrices)], casting="unsafe")
        intact &= indptr[0] == 0 and indptr[-1] <= min(len(indices), len(data))
    if not intact or counts.min() < 0:
        raise InputError("P is a corrupt sparse matrix: its indptr must rise from 0 to its size")
    if np.count_nonzero(legal) < legal.size:
        counts *= legal.ravel()
    elif len(matrices) == 1:
        return matrices[0].indptr.astype(np.int64)
    return _offsets(counts)


def _offsets(counts: Ints) -> Ints:
    offsets = np.zeros(len(counts) + 1, np.int64)
    counts.cumsum(out=offsets[1:])
    return offsets
