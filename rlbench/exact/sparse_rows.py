"""A sparse matrix that is cheaper to make than SciPy's, and spares most solves its import."""

from functools import cache
from importlib import import_module
from typing import Any

import numpy as np
lazy from scipy.sparse import csr_array

from rlbench.contracts.arrays import Floats, Ints


@cache
def kernels() -> Any:
    """The compiled loops, imported only when a large problem needs them."""
    return import_module("rlbench.exact.kernels")


class SparseRows:
    """Compressed rows, under SciPy's names. A row may hold a column twice."""

    def __init__(self, indptr: Any, columns: Any, data: Floats, n_columns: int) -> None:
        self.indptr, self.indices = (np.ascontiguousarray(a, np.int32) for a in (indptr, columns))
        self.data, self.shape = data, (len(indptr) - 1, n_columns)
        self.unsigned = self.indptr.view(np.uint32), self.indices.view(np.uint32), data
        """The three arrays as the compiled loops take them."""

    @classmethod
    def of(cls, matrix: Any) -> SparseRows:
        """From one of SciPy's matrices."""
        rows = matrix.tocsr()
        return cls(rows.indptr, rows.indices, rows.data, rows.shape[1])

    def scipy(self) -> Any:
        """A view, for the rarer operations."""
        return csr_array((self.data, self.indices, self.indptr), shape=self.shape)

    def __matmul__(self, vector: Any) -> Floats:
        product = np.empty(self.shape[0])
        kernels().multiply(*self.unsigned, np.ascontiguousarray(vector, np.float64), product)
        return product

    def __getitem__(self, rows: Ints) -> SparseRows:
        firsts, indptr = self.indptr[rows], np.zeros(len(rows) + 1, np.int32)
        np.cumsum(self.indptr[1:][rows] - firsts, out=indptr[1:])
        size = indptr[-1]
        taken = SparseRows(indptr, np.empty(size, np.int32), np.empty(size), self.shape[1])
        kernels().copy_rows(firsts.view(np.uint32), *self.unsigned[1:], *taken.unsigned)
        return taken
