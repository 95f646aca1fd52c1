"""Compiled loops that copy a large model and screen it in one pass. Small models never load them.

They return the most by which a row's sum misses 1, or inf if an entry needs a closer look.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rlbench.contracts import code_cache
from rlbench.contracts.arrays import Floats, Ints

Indices = NDArray[np.uint32]

ONE = np.uint64(1)  # adding a plain 1 would make an index signed again


def kernel[Function: Callable[..., Any]](
    function: Function, fastmath: frozenset[str] = frozenset({"contract"})
) -> Function:
    """Compile a loop that allocates nothing, and so need not count references."""
    return code_cache.kernel(fastmath=set(fastmath), nogil=True, _nrt=False)(function)


def vector_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel that may sum in any order, which pays only on long runs of adjacent numbers."""
    return kernel(function, frozenset({"contract", "reassoc"}))


def unsigned(array: NDArray[Any]) -> Indices:
    """numba checks every signed index for being negative, which halves the speed of these loops."""
    return np.ascontiguousarray(array, np.int32).view(np.uint32)


@kernel
def copy_sparse(
    source: tuple[Indices, Indices, Floats],
    target: tuple[Ints, Indices, Floats],
    first: int,
    stride: int,
    n_states: int,
) -> float:
    """Fill rows `first`, `first + stride`, ... of `target`, whose indptr is set, from `source`."""
    indptr, reached, probability = source
    new_indptr, new_reached, new_probability = target
    worst, sound, row = 0.0, True, np.uint64(first)
    for source_row in range(len(indptr) - 1):
        outcome, total = np.uint64(indptr[np.uint64(source_row)]), 0.0
        begin, end = np.uint64(new_indptr[row]), np.uint64(new_indptr[row + ONE])
        for place in range(begin, end):
            state, chance = reached[outcome], probability[outcome]
            new_reached[place], new_probability[place] = state, chance
            sound &= (chance > 0) & (state < n_states)
            total += chance
            outcome += ONE
        if begin < end and abs(total - 1) > worst:
            worst = abs(total - 1)
        row += np.uint64(stride)
    return worst if sound else np.inf


@vector_kernel
def copy_dense(source: Floats, indptr: Ints, probability: Floats, first: int, stride: int) -> float:
    """As `copy_sparse`, for rows that list every state."""
    worst, negative, row = 0.0, 0, np.uint64(first)
    for source_row in range(len(source)):
        begin, total = np.uint64(indptr[row]), 0.0
        if begin < np.uint64(indptr[row + ONE]):
            for state in range(np.uint64(source.shape[1])):
                chance = source[source_row, state]
                probability[begin + state] = chance
                negative += not chance >= 0
                total += chance
            if abs(total - 1) > worst:
                worst = abs(total - 1)
        row += np.uint64(stride)
    return np.inf if negative else worst
