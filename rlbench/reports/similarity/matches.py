"""Finds code that is alike: between students, and between a student and a built-in solution.

This is evidence for a person, and changes no score.
"""

import inspect
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from textwrap import dedent

import numpy as np
lazy from scipy import sparse

from rlbench.contracts.agent import Agent, Planner
from rlbench.contracts.arrays import Ints
from rlbench.contracts.assignment import Assignment
from rlbench.contracts.submission import Files
from rlbench.registry import installed
from rlbench.reports.similarity.fingerprints import fingerprints
from rlbench.reports.student.starter import starter_files

THRESHOLD = 0.7
MIN_EVIDENCE = 60
"""Fingerprints in common: about six lines. Honest solutions share less by chance."""
MAX_BYTES = 200_000
"""Of a submission. No more is read."""


@dataclass(frozen=True)
class Likeness:
    other: str
    """The built-in agent's id."""
    share: float
    """Of the shorter of the two."""


@dataclass(frozen=True)
class Pair:
    first: str
    first_file: str
    second: str
    second_file: str
    share: float
    """Of what is unusual in the shorter file."""
    evidence: int


class BuiltIns:
    """An assignment's starter code, and the built-in solutions to its tasks."""

    def __init__(self, assignment: Assignment) -> None:
        starter = [text for name, text in starter_files(assignment).items() if name.endswith(".py")]
        self._starter = _union(fingerprints(text.encode()) for text in starter)
        wanted = {task.algorithm for task in assignment.tasks}
        self._solutions = {
            id: self._own(_union(map(_of_class, agent.__mro__)))
            for id, agent in installed().agents.items()
            if id in wanted or "open" in wanted
        }

    def fingerprints(self, files: Files) -> dict[str, Ints]:
        """Of each module, without those of the starter code."""
        found = {}
        room = MAX_BYTES
        for path in sorted((p for p in files if p.endswith(".py")), key=lambda p: len(files[p])):
            found[path] = self._own(fingerprints(files[path][:room]))
            room = max(0, room - len(files[path]))
        return found

    def near_copies(self, files: Files) -> list[Likeness]:
        return self.nearest(self.fingerprints(files))

    def nearest(self, files: Mapping[str, Ints], threshold: float = THRESHOLD) -> list[Likeness]:
        """At most one, since the built-ins share much of their code."""
        near = []
        # Each file finds a copy that was trimmed, and the whole finds one that was split up.
        for prints in [_union(files.values()), *files.values()]:
            for id, theirs in self._solutions.items():
                shared = len(np.intersect1d(prints, theirs, assume_unique=True))
                if shared >= max(MIN_EVIDENCE, threshold * min(len(prints), len(theirs))):
                    near.append((shared / min(len(prints), len(theirs)), shared, id))
        return [Likeness(id, share) for share, _, id in sorted(near)[-1:]]

    def _own(self, prints: Ints) -> Ints:
        return np.setdiff1d(prints, self._starter, assume_unique=True)


def similar_pairs(
    submissions: Mapping[str, Mapping[str, Ints]], threshold: float = THRESHOLD
) -> list[Pair]:
    """The most alike files of each two submissions, given as `BuiltIns.fingerprints` by name."""
    # Exact copies count once, or a widely shared file would pass for the usual way to write it.
    holders: defaultdict[bytes, dict[str, str]] = defaultdict(dict)
    for name, files in submissions.items():
        for path, prints in files.items():
            if len(prints) >= MIN_EVIDENCE:
                holders[prints.tobytes()].setdefault(name, path)
    if not holders:
        return []
    copies = [list(held.items()) for held in holders.values()]
    usual = max(5, len(submissions) // 10)
    best: dict[tuple[str, str], Pair] = {}
    rows = [np.frombuffer(prints, np.int64) for prints in holders]
    for one, other, share, evidence in _overlaps(rows, usual, threshold):
        # Each of many exact copies is paired with the first alone.
        for second in copies[other][1:] if one == other else copies[other][:1]:
            a, b = sorted([copies[one][0], second])
            known = best.get((a[0], b[0]))
            if a[0] != b[0] and (known is None or evidence > known.evidence):
                best[a[0], b[0]] = Pair(*a, *b, share, evidence)
    return sorted(best.values(), key=lambda p: (-p.share, -p.evidence, p.first, p.second))


def _overlaps(
    rows: list[Ints], usual: int, threshold: float
) -> Iterator[tuple[int, int, float, int]]:
    """Ignores what more than `usual` rows have. That also keeps the product sparse."""
    _, column, uses = np.unique(np.concatenate(rows), return_inverse=True, return_counts=True)
    row = np.repeat(np.arange(len(rows)), [len(prints) for prints in rows])
    rare = uses[column] <= usual
    shape = len(rows), len(uses)
    holds = sparse.csr_array((np.ones(rare.sum(), np.int32), (row[rare], column[rare])), shape)
    sizes = holds.sum(axis=1)
    held_by = holds.T.tocsr()
    for start in range(0, len(rows), 256):
        common = (holds[start : start + 256] @ held_by).tocoo()
        ones, others, counts = common.row + start, common.col, common.data
        shares = counts / np.minimum(sizes[ones], sizes[others])
        alike = (ones <= others) & (counts >= MIN_EVIDENCE) & (shares >= threshold)
        yield from zip(*(a[alike].tolist() for a in (ones, others, shares, counts)), strict=True)


@cache
def _of_class(kind: type) -> Ints:
    if kind not in (*Agent.__mro__, Planner):
        with suppress(OSError, TypeError):  # a plugin may come without its source
            return fingerprints(dedent(inspect.getsource(kind)).encode())
    return _union([])


def _union(prints: Iterable[Ints]) -> Ints:
    return np.unique(np.concatenate([np.empty(0, np.int64), *prints]))
