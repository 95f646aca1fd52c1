"""What can be reached from where. These answers are exact: they ask only which moves exist."""

import numpy as np
lazy from scipy.sparse import csr_array
lazy from scipy.sparse.csgraph import connected_components

from rlbench.contracts.arrays import Bools, Ints
from rlbench.exact.problem import Problem
from rlbench.exact.sparse_rows import kernels


def search(
    problem: Problem, targets: Bools, usable: Bools | None = None, *, forced: bool = False
) -> Ints:
    """The states from which `usable` rows might reach `targets`, nearest first.

    If `forced`, the rows are chosen to keep away, so a state with no usable row is a target too.
    """
    if usable is None:
        usable = np.ones(len(problem.reward), bool)
    needed = np.ones(problem.n_states, np.int64)
    if forced:
        needed = np.bincount(problem.owner[usable], minlength=problem.n_states)
    needed[targets] = 0
    if not problem.is_dense:
        found: Ints = kernels().search_backwards(
            problem.matrix, problem.owner, usable.copy(), needed
        )
        return found
    reached = needed == 0
    layers = [reached.nonzero()[0]]
    while layers[-1].size:
        leading = (problem.matrix @ reached > 0) & usable
        new = (np.add.reduceat(leading, problem.first_row[:-1]) >= needed) & ~reached
        layers.append(new.nonzero()[0])
        reached |= new
    return np.concatenate(layers)


def can_reach(
    problem: Problem, targets: Bools, usable: Bools | None = None, *, forced: bool = False
) -> Bools:
    """What `search` finds, as a mask."""
    found = np.zeros(problem.n_states, bool)
    found[search(problem, targets, usable, forced=forced)] = True
    return found


def heading_for(problem: Problem, targets: Bools, usable: Bools | None = None) -> Ints:
    """Per state: the usable row that is likeliest to bring `targets` closer."""
    order = search(problem, targets, usable)
    rank = np.full(problem.n_states, problem.n_states)
    rank[order] = np.arange(len(order))
    rows, reached, probability = problem.entries()
    closer = rank[reached] < rank[problem.owner[rows]]
    chance = np.bincount(rows, probability * closer, len(problem.reward)).astype(np.float64)
    return problem.greedy(chance if usable is None else np.where(usable, chance, -1.0))


def end_components(problem: Problem, usable: Bools) -> tuple[Ints, Bools]:
    """The largest sets of states in which `usable` rows can roam everywhere and for ever.

    Returns a label per state (-1 outside any set), and the rows that keep within their set.
    Those of a chain are its recurrent classes.
    """
    while True:
        leaving = can_reach(problem, problem.terminal, usable, forced=True)
        usable = usable & ~leaving[problem.owner] & (problem.matrix @ leaving == 0)
        if not usable.any():
            return np.full(problem.n_states, -1), usable
        rows, reached, _ = problem.entries()
        rows, reached = rows[usable[rows]], reached[usable[rows]]
        labels = _strong_components(problem.owner[rows], reached, problem.n_states)
        crossing = rows[labels[problem.owner[rows]] != labels[reached]]
        if not crossing.size:
            return np.where(leaving, -1, labels), usable
        usable[crossing] = False


def _strong_components(sources: Ints, targets: Ints, n_states: int) -> Ints:
    edges = sources.astype(np.int32), targets.astype(np.int32)
    graph = csr_array((np.ones(len(sources)), edges), shape=(n_states, n_states))
    return connected_components(graph, connection="strong")[1].astype(np.int64)
