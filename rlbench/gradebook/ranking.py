"""Orders a class: by points, where ties share a rank, or by score, where near ties do too."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

lazy import numpy as np

from rlbench.contracts.assignment import Task
from rlbench.contracts.errors import InputError, unknown
from rlbench.gradebook.standings import Entrant, Standings, open_tasks
lazy from rlbench.gradebook.statistics import Scores


@dataclass(frozen=True)
class Row:
    entrant: Entrant
    value: float | None
    """Points or the score; None for a student who did not finish every task of a score."""
    ranks: Sequence[int] | None = None
    """The best and the worst that the entrant may hold. Baselines have none."""
    interval: Sequence[float] | None = None
    parts: Mapping[str, float] = field(default_factory=dict)
    """The score on each task that was finished."""


@dataclass(frozen=True)
class Board:
    tasks: Sequence[Task]
    by_score: bool
    rows: list[Row]
    """Best first."""

    @property
    def max_points(self) -> float:
        return round(sum(task.points for task in self.tasks), 6)

    @property
    def baselines(self) -> dict[str, str]:
        """For each task with no exact answer, the algorithm that scores 1."""
        return {task.name: task.baseline for task in self.tasks if task.baseline}

    @property
    def scale(self) -> str:
        """What a score means."""
        if not self.baselines:
            return "0 is random play and 1 the exact optimum."
        named = ", ".join(f"{baseline} on {task}" for task, baseline in self.baselines.items())
        stated = f"the mean result of {named}. That is no optimum, and can be beaten."
        if len(self.baselines) == len(self.tasks):
            return f"No exact answer exists, so 0 is random play and 1 {stated}"
        return f"0 is random play and 1 the exact optimum or, where none exists, {stated}"

    @property
    def pooling(self) -> str:
        """What a reader should know of a score over several tasks."""
        if not self.tasks[1:]:
            return ""
        return (
            " The best and the worst quarter of all runs are left out, so success on one task "
            "alone may not show. Each task has its own board."
        )

    @property
    def axis(self) -> tuple[float, float]:
        """Where to draw scores. It leaves out stragglers, who would crowd the rest together."""
        drawn = [row.interval for row in self.rows if row.interval] or [(0, 1)]
        lows = sorted(low for low, _ in drawn)
        quarter, high = lows[len(lows) // 4], max(high for _, high in drawn)
        low = min(low for low in lows if low >= quarter - 2 * (high - quarter))
        return min(low, high - 0.01), high


@dataclass(frozen=True)
class Comparison:
    tasks: list[str]
    seeds: int
    chance: float
    """That the first beats the second on a new seed."""
    chance_interval: Sequence[float]
    difference: float
    """The first's score less the second's."""
    difference_interval: Sequence[float] | None


def points_board(standings: Standings, tasks: Sequence[Task]) -> Board:
    students = [entrant for entrant in standings.entrants if not entrant.baseline]
    totals = [round(sum(e.results[task.name].score for task in tasks), 6) for e in students]
    tied, first = Counter(totals), dict[float, int]()
    rows = []
    for place, (total, entrant) in enumerate(
        sorted(zip(totals, students, strict=True), key=lambda pair: -pair[0]), start=1
    ):
        best = first.setdefault(total, place)
        rows.append(Row(entrant, total, (best, best + tied[total] - 1)))
    return Board(tasks, False, rows)


def score_board(standings: Standings, tasks: Sequence[Task]) -> Board:
    """A score needs every task: a trimmed mean would forgive leaving out the hardest."""
    parts: dict[str, dict[str, float]] = {entrant.id: {} for entrant in standings.entrants}
    for task in tasks:
        if ran := [entrant for entrant in standings.entrants if task.name in entrant.runs]:
            for entrant, iqm in zip(ran, _scores(ran, [task]).iqm.tolist(), strict=True):
                parts[entrant.id][task.name] = iqm

    rows, unfinished = [], []
    for baseline in (False, True):
        group = [entrant for entrant in standings.entrants if entrant.baseline == baseline]
        if not baseline:
            unfinished = [e for e in group if len(parts[e.id]) < len(tasks)]
        if group := [e for e in group if len(parts[e.id]) == len(tasks)]:
            scores, absent = _scores(group, tasks), [None] * len(group)
            ranks = absent if baseline else scores.rank_ranges().tolist()
            intervals = scores.intervals().tolist() if scores.has_spread else absent
            columns = zip(group, scores.iqm.tolist(), ranks, intervals, strict=True)
            rows += [Row(*cells, parts[cells[0].id]) for cells in columns]
    rows.sort(key=lambda row: -(row.value or 0))
    return Board(tasks, True, rows + [Row(e, None, parts=parts[e.id]) for e in unfinished])


def task_board(standings: Standings, task: Task) -> Board:
    rank = score_board if task in open_tasks(standings.assignment) else points_board
    return rank(standings, [task])


def find_task(standings: Standings, name: str) -> Task:
    tasks = {task.name: task for task in standings.assignment.tasks}
    if name not in tasks:
        raise unknown("task", name, tasks)
    return tasks[name]


def compare(first: Entrant, second: Entrant, tasks: Sequence[Task]) -> list[Comparison]:
    """On each task that both finished, and then on all of those together."""
    shared = [task for task in tasks if task.name in first.runs and task.name in second.runs]
    if not shared:
        raise InputError(f"{first.label!r} and {second.label!r} finished no open task in common")
    comparisons = []
    for group in [[task] for task in shared] + ([shared] if shared[1:] else []):
        scores = _scores([first, second], group)
        chance, *interval = scores.chance_to_win()
        comparisons.append(
            Comparison(
                [task.name for task in group],
                sum(len(first.runs[task.name]) for task in group),
                chance,
                interval,
                float(scores.iqm[0] - scores.iqm[1]),
                scores.difference().tolist() if scores.has_spread else None,
            )
        )
    return comparisons


def _scores(entrants: Sequence[Entrant], tasks: Sequence[Task]) -> Scores:
    return Scores([np.array([entrant.runs[task.name] for entrant in entrants]) for task in tasks])
