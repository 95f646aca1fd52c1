"""The gradebook. Each method is one transaction."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from rlbench.contracts.assignment import Assignment, Task
from rlbench.contracts.deadline import Deadline
from rlbench.contracts.errors import InputError, unknown
from rlbench.contracts.results import TaskResult
from rlbench.contracts.submission import Files, Student, Unmatched
from rlbench.gradebook import results, students
from rlbench.gradebook.grades import Adjustment, Attempt, Grade, Sheet
from rlbench.gradebook.policy import StudentRecord
from rlbench.gradebook.versions import Change, Version
from rlbench_db import tables
from rlbench_db.connect import Database, DatabaseError


class Gradebook:
    def __init__(self, database: Database) -> None:
        self.database = database

    @classmethod
    @contextmanager
    def open(cls, location: str | Path, create: bool = False) -> Iterator[Gradebook]:
        """`location` is a path or a SQLAlchemy URL."""
        try:
            with closing(Database(location, create)) as database:
                yield cls(database)
        except DatabaseError as error:
            raise InputError(str(error)) from None

    @property
    def secret(self) -> bytes:
        with self.database.reading() as db:
            return bytes(db.execute(sa.select(tables.course.c.secret)).scalar_one())

    # Assignments

    def assignments(self) -> list[str]:
        with self.database.reading() as db:
            return sorted(db.scalars(sa.select(tables.assignments.c.name)))

    def versions(self, name: str) -> list[Version]:
        """Oldest first. The last is in force."""
        with self.database.reading() as db:
            return _versions(db, name)

    def adopt(self, version: Version) -> None:
        """Puts a version in force, unless it already is."""
        name = version.assignment.name
        with self.database.writing() as db:
            number = 1
            if db.scalar(sa.select(tables.assignments.c.name).filter_by(name=name)):
                current = _versions(db, name)[-1]
                if not version.differences(current):
                    return
                number += current.number
                _withhold_replaced(db, current.assignment, version.assignment)
            else:
                db.execute(tables.assignments.insert(), {"name": name})
            row = {
                "assignment": name,
                "number": number,
                "definition": version.assignment.model_dump(mode="json"),
                "fingerprints": version.fingerprints,
                "confined": version.confined,
                "release": version.release,
                "changes": [asdict(change) for change in version.changes],
            }
            db.execute(tables.versions.insert(), row)

    def release(self, name: str, tasks: Sequence[str] = (), undo: bool = False) -> list[str]:
        """Lets students see hidden tasks: those given, or all. Returns their names."""
        with self.database.writing() as db:
            hidden = [task.name for task in _versions(db, name)[-1].assignment.tasks if task.hidden]
            if not hidden:
                raise InputError(f"{name} has no hidden tasks")
            for task in set(tasks) - set(hidden):
                raise unknown("hidden task", task, hidden)
            chosen = list(tasks or hidden)
            before = set(_assignment_row(db, name).released)
            released = sorted(before.difference(chosen) if undo else before.union(chosen))
            db.execute(tables.assignments.update().filter_by(name=name).values(released=released))
            return chosen

    # Students and what they hand in

    def enrol(
        self, name: str, incoming: Sequence[Student], unmatched: Sequence[Unmatched] | None = None
    ) -> dict[str, str]:
        """Returns each student's id in the gradebook, by their id in `incoming`."""
        with self.database.writing() as db:
            if unmatched is not None:
                listed = [asdict(item) for item in unmatched]
                db.execute(tables.assignments.update().filter_by(name=name), {"unmatched": listed})
            return students.enrol(db, name, incoming)

    def students(self, name: str) -> list[Student]:
        with self.database.reading() as db:
            return list(students.load_students(db, name).values())

    def hand_in(
        self, name: str, authors: Sequence[str], attempt: Attempt, files: Mapping[str, bytes] | None
    ) -> None:
        """Stores an attempt for each author. `files` is None where it has a problem instead."""
        with self.database.writing() as db:
            source = None if files is None else results.store_files(db, files)
            attempt = replace(attempt, source=source, group=tuple(authors) if authors[1:] else ())
            for author in authors:
                students.store_attempt(db, students.row_of(db, name, author), attempt)

    def adjust(self, name: str, student_id: str, adjustment: Adjustment) -> None:
        with self.database.writing() as db:
            row = asdict(adjustment) | {"student": students.row_of(db, name, student_id)}
            del row["created_at"]
            db.execute(tables.adjustments.insert(), row)

    def files(self, source: str) -> Files:
        with self.database.reading() as db:
            return results.load_files(db, source)

    # Results

    def ungraded(self, version: Version, source: str | None = None) -> dict[str, list[Task]]:
        """By source, the tasks with no result yet or a grader error: for one source, or all."""
        attempts, stored = tables.attempts.c, tables.results.c
        done = sa.select(stored.source, stored.task).where(
            results.judged, stored.task.in_(list(version.keys.values()))
        )
        handed_in = (
            sa.select(attempts.source)
            .join(tables.students)
            .where(tables.students.c.assignment == version.assignment.name)
            .order_by(attempts.id)
        )
        if source:
            done = done.where(stored.source == source)
        with self.database.reading() as db:
            sources = [source] if source else db.scalars(handed_in).all()
            judged = {(row.source, row.task) for row in db.execute(done)}
        tasks, keys = version.assignment.tasks, version.keys
        left = {s: [t for t in tasks if (s, keys[t.name]) not in judged] for s in sources if s}
        return {digest: tasks for digest, tasks in left.items() if tasks}

    def store(self, version: Version, source: str, *graded: TaskResult) -> None:
        with self.database.writing() as db:
            for result in graded:
                results.store_result(db, source, version.keys[result.name], result)

    def result(self, version: Version, source: str, task: str) -> TaskResult | None:
        """A whole result. Those in a sheet lack their curves and review."""
        with self.database.reading() as db:
            result = results.load_result(db, source, version.keys[task])
        return result and result.model_copy(update={"name": task})

    # Grades

    def sheet(
        self,
        name: str,
        for_students: bool = False,
        version: Version | None = None,
        deadline: Deadline | None = None,
        narrow: Callable[[StudentRecord], StudentRecord] = lambda record: record,
        only: str | None = None,
    ) -> Sheet:
        """Everyone's grade, under the version and deadline in force unless others are given.

        For students, it is worked out as if the unreleased hidden tasks did not exist.
        `narrow` may leave out part of each record, and `only` all students but the one named.
        """
        with self.database.reading() as db:
            row, versions = _assignment_row(db, name), _versions(db, name)
            version = version or versions[-1]
            tasks = version.assignment.tasks
            withheld = [
                t for t in tasks if for_students and t.hidden and t.name not in row.released
            ]
            assignment = version.assignment.model_copy(
                update={
                    "tasks": tuple(task for task in tasks if task not in withheld),
                    "deadline": deadline or version.assignment.deadline,
                }
            )
            grades = []
            records = _records(db, replace(version, assignment=assignment), versions, only)
            for record in map(narrow, records):
                if withheld:  # an override is a total, and so would tell of the hidden tasks
                    kept = [a for a in record.adjustments if a.kind != "override"]
                    record = replace(record, adjustments=kept)
                grades.append(record.grade())
        if for_students:
            grades = [replace(grade, flags=()) for grade in grades]
        unmatched = () if for_students else tuple(Unmatched(**item) for item in row.unmatched)
        return Sheet(assignment, grades, unmatched, sum(task.points for task in withheld))

    def attempt_grades(self, version: Version, student_id: str) -> list[Grade]:
        """What each of a student's attempts earns under a version, whether it counts or not."""
        with self.database.reading() as db:
            [record] = _records(db, version, [], student_id)
            return [record.grade_of(attempt) for attempt in record.attempts]


def _assignment_row(db: sa.Connection, name: str) -> sa.Row[Any]:
    rows = {row.name: row for row in db.execute(tables.assignments.select())}
    if name not in rows:
        raise unknown("graded assignment", name, rows)
    return rows[name]


def _versions(db: sa.Connection, name: str) -> list[Version]:
    _assignment_row(db, name)
    query = tables.versions.select().filter_by(assignment=name).order_by(tables.versions.c.number)
    return [
        Version(
            Assignment.model_validate(row.definition),
            row.fingerprints,
            row.confined,
            row.release,
            row.number,
            row.created_at,
            tuple(
                Change(**change | {"reasons": tuple(change["reasons"])}) for change in row.changes
            ),
        )
        for row in db.execute(query)
    ]


def _records(
    db: sa.Connection, version: Version, history: Sequence[Version], only: str | None
) -> Iterator[StudentRecord]:
    """`history` is where to find a score that stands in for a grader error."""
    assignment = version.assignment
    attempts = students.load_attempts(db, assignment.name, only)
    sources = (attempt.source for made in attempts.values() for attempt in made)
    theirs = None if only is None else tables.results.c.source.in_(list(sources))
    verdicts = results.load_verdicts(db, (version.keys[t.name] for t in assignment.tasks), theirs)

    def result(source: str, task: Task) -> TaskResult | None:
        verdict = verdicts.get((source, version.keys[task.name]))
        return TaskResult(**json.loads(verdict) | {"name": task.name}) if verdict else None

    def last_share(source: str, task: Task) -> float | None:
        for earlier in reversed(history):
            if key := earlier.keys.get(task.name):
                stored = results.load_result(db, source, key)
                if stored and stored.status != "grader-error":
                    return stored.score / (stored.max_score or 1)
        return None

    adjustments = students.load_adjustments(db, assignment.name, only)
    enrolled = students.load_students(db, assignment.name, only)
    for row, student in sorted(enrolled.items(), key=lambda item: item[1].id):
        yield StudentRecord(
            assignment, student, attempts[row], adjustments[row], result, last_share
        )


def _withhold_replaced(db: sa.Connection, old: Assignment, new: Assignment) -> None:
    """A new hidden task that takes a released one's name has not been released."""
    before, after = ({(t.name, t.algorithm, t.environment) for t in a.tasks} for a in (old, new))
    kept = {name for name, *_ in before & after}.intersection(
        _assignment_row(db, new.name).released
    )
    db.execute(tables.assignments.update().filter_by(name=new.name).values(released=sorted(kept)))
