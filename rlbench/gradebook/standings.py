"""Who is on an assignment's boards, and with which results."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from typing import Any

import sqlalchemy as sa

from rlbench.contracts.assignment import Assignment, Task
from rlbench.contracts.results import TaskResult
from rlbench.gradebook import Gradebook, results
from rlbench.gradebook.policy import StudentRecord
from rlbench_db import tables


@dataclass(frozen=True)
class Entrant:
    """A student or a baseline. Late penalties and overrides are private, and play no part."""

    id: str
    label: str
    source: str | None
    results: Mapping[str, TaskResult]
    runs: Mapping[str, list[float]]
    """For each open task that it finished, the normalised score on each seed."""
    baseline: bool = False


@dataclass(frozen=True)
class Standings:
    assignment: Assignment
    withheld_points: float
    entrants: list[Entrant]
    keys: Mapping[str, str]
    """By task name, what the shown curves and runs are stored under."""
    frozen_at: datetime | None = None
    final: bool = False
    """Whether the runs are those on fresh seeds."""

    @property
    def title(self) -> str:
        return self.assignment.title or self.assignment.name

    @property
    def remarks(self) -> list[str]:
        """What a reader of any of its boards should know."""
        remarks = []
        if self.frozen_at:
            when = self.assignment.deadline.clock(self.frozen_at)
            what = "Final standings, on fresh seeds, of" if self.final else "Frozen: this shows"
            remarks.append(f"{what} the work received by {when}.")
        if self.withheld_points:
            remarks.append(f"{self.withheld_points:g} more points are in hidden tasks.")
        return remarks

    def renamed(self, names: Mapping[str, str]) -> Standings:
        """Sorted anew, since the order of tied students would betray that of their ids."""
        entrants = [e if e.baseline else replace(e, label=names[e.id]) for e in self.entrants]
        return replace(self, entrants=sorted(entrants, key=lambda entrant: entrant.label))


def open_tasks(assignment: Assignment) -> tuple[Task, ...]:
    return tuple(task for task in assignment.tasks if task.algorithm == "open")


def load_standings(
    book: Gradebook, name: str, with_hidden: bool = False, live: bool = False
) -> Standings:
    """`live` looks past a freeze."""
    version, state = book.versions(name)[-1], _state(book, name)
    frozen_at, final_keys = (None, None) if live else (state.frozen_at, state.final_keys)
    sheet = book.sheet(name, not with_hidden, version, narrow=partial(_shown, frozen_at))
    keys = version.keys | (final_keys or {})
    names = {keys[task.name]: task.name for task in open_tasks(sheet.assignment)}
    with book.database.reading() as db:
        verdicts = results.load_verdicts(db, names, None if final_keys else results.of_baselines)
    found: dict[str | None, dict[str, TaskResult]] = defaultdict(dict)
    for (source, key), verdict in sorted(verdicts.items()):
        found[source][names[key]] = TaskResult.model_validate_json(verdict)

    entrants = []
    for grade in sheet.grades:
        if grade.attempt:
            own, code = {task.name: task for task in grade.result.tasks}, grade.attempt.source
            runs = _runs(found[code] if final_keys else own)
            entrants.append(Entrant(grade.student.id, grade.label, code, own, runs))
    for code, own in found.items():
        if code and code.startswith(results.BUILT_IN):
            label = code.removeprefix(results.BUILT_IN)
            entrants.append(Entrant(code, label, code, own, _runs(own), baseline=True))
    return Standings(
        sheet.assignment, sheet.withheld_points, entrants, keys, frozen_at, bool(final_keys)
    )


def frozen_since(book: Gradebook, name: str) -> datetime | None:
    moment: datetime | None = _state(book, name).frozen_at
    return moment


def freeze(
    book: Gradebook, name: str, moment: datetime | None, final_keys: Mapping[str, str] | None = None
) -> None:
    """Holds the boards at the work received by `moment`; None lets them move again."""
    with book.database.writing() as db:
        values = {"frozen_at": moment, "final_keys": final_keys}
        db.execute(tables.assignments.update().filter_by(name=name), values)


def stamp(book: Gradebook, name: str) -> object:
    """Cheap to read, and different whenever the boards may be."""
    growing = (tables.versions, tables.students, tables.attempts, tables.adjustments)
    count = sa.select(sa.func.count())
    with book.database.reading() as db:
        counts = [db.scalar(count.select_from(table)) for table in growing]
        counts.append(db.scalar(count.where(results.judged)))
    return counts, tuple(_state(book, name))


def _state(book: Gradebook, name: str) -> sa.Row[Any]:
    with book.database.reading() as db:
        return db.execute(tables.assignments.select().filter_by(name=name)).one()


def _shown(frozen_at: datetime | None, record: StudentRecord) -> StudentRecord:
    """Without attempts made since the freeze, and those that wait to replace a graded one."""
    attempts = [
        attempt
        for attempt in record.attempts
        if not (frozen_at and attempt.received_at and attempt.received_at > frozen_at)
    ]
    last_task = record.assignment.tasks[-1:]
    while attempts[1:] and (source := attempts[-1].source):
        if all(record.result(source, task) for task in last_task):
            break
        attempts.pop()
    return replace(record, attempts=attempts)


def _runs(by_task: Mapping[str, TaskResult]) -> dict[str, list[float]]:
    return {name: r.performance.normalized for name, r in by_task.items() if r.performance}
