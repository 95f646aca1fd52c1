"""Decisions about one student: `extend`, `excuse` and `override`."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import click
from rich.console import Console

from rlbench.cli.gradebook import assignment_argument, db_option, open_sheet, student_argument
from rlbench.contracts.deadline import read_time
from rlbench.contracts.errors import InputError
from rlbench.contracts.submission import Student
from rlbench.gradebook import Gradebook
from rlbench.gradebook.grades import Adjustment, Sheet, find_student, in_force
from rlbench.reports.course.grades import render_grade
lazy from rlbench.course.grading import version_of
lazy from rlbench.grading.assignments import load_assignment
lazy from rlbench.intake.roster import read_roster

reason_option = click.option("--reason", default="", help="Kept for the instructor alone.")
roster_option = click.option(
    "--roster",
    type=click.Path(path_type=Path),
    help="The class list that `grade` will get, for a student who has not been graded yet.",
)
undo_option = click.option("--undo", is_flag=True, help="Withdraw it. The history keeps both.")


@click.command("extend")
@assignment_argument
@student_argument
@click.argument("until", nargs=-1)
@reason_option
@undo_option
@roster_option
@db_option
def extend_command(
    assignment: str,
    student: str,
    until: tuple[str, ...],
    reason: str,
    undo: bool,
    roster: Path | None,
    db: str,
) -> None:
    """Move STUDENT's deadline to UNTIL, such as 2027-03-07 23:59."""
    if bool(until) == undo:
        raise click.UsageError("give either the new deadline or --undo")
    with _sheet_with(student, db, assignment, roster) as (book, sheet):
        deadline, value = sheet.assignment.deadline, None
        if until:
            moment = read_time(" ".join(until), deadline.zone)
            if deadline.due and moment.timestamp() <= deadline.due.timestamp():
                due = deadline.clock(deadline.due)
                raise InputError(f"{deadline.clock(moment)} is not after the deadline, {due}")
            value = moment.isoformat()
        _adjust(book, sheet, student, Adjustment("extension", value, reason))


@click.command("excuse")
@assignment_argument
@student_argument
@reason_option
@undo_option
@roster_option
@db_option
def excuse_command(
    assignment: str, student: str, reason: str, undo: bool, roster: Path | None, db: str
) -> None:
    """Excuse STUDENT from ASSIGNMENT, so that they get no grade for it."""
    with _sheet_with(student, db, assignment, roster) as (book, sheet):
        _adjust(book, sheet, student, Adjustment("excusal", None if undo else True, reason))


@click.command("override")
@assignment_argument
@student_argument
@click.argument("score", type=float, required=False)
@click.option(
    "--days-late",
    type=click.IntRange(0, 1000),
    help="Instead of a score: how late the work was, where the LMS says only that it was.",
)
@click.option("--reason", required=True, help="Why. The student sees it.")
@undo_option
@roster_option
@db_option
def override_command(
    assignment: str,
    student: str,
    score: float | None,
    days_late: int | None,
    reason: str,
    undo: bool,
    roster: Path | None,
    db: str,
) -> None:
    """Set STUDENT's grade to SCORE. No penalty or regrade alters it."""
    if (score is not None) + (days_late is not None) + undo != 1:
        raise click.UsageError("give one of a score, --days-late and --undo")
    if not reason.strip():
        raise click.UsageError("an override needs a reason")
    with _sheet_with(student, db, assignment, roster) as (book, sheet):
        if score is not None and not 0 <= score <= sheet.max_score:
            raise InputError(f"the score must be from 0 to {sheet.max_score:g}, not {score:g}")
        grade, due = sheet.find(student), sheet.assignment.deadline.due
        if days_late is not None:
            if not any(a.late and not (a.submitted_at and due) for a in grade.attempts):
                raise InputError(
                    f"{student!r} has no work that is late by an unknown amount. "
                    "`rlbench extend` moves a student's deadline"
                )
            adjustment = Adjustment("days-late", days_late, reason)
        elif undo and grade.override is None and in_force(grade.adjustments, "days-late"):
            adjustment = Adjustment("days-late", None, reason)
        else:
            adjustment = Adjustment("override", score, reason)
        _adjust(book, sheet, student, adjustment)


@contextmanager
def _sheet_with(
    who: str, db: str, assignment: str, roster: Path | None
) -> Iterator[tuple[Gradebook, Sheet]]:
    """A sheet that has the student. Before grading, only a roster can tell them from a typo."""
    if roster:
        _enrol(find_student(_students_on(roster), who, str(roster)), db, assignment)
    with ExitStack() as stack:
        try:
            book, sheet = stack.enter_context(open_sheet(db, assignment))
            sheet.find(who)
        except InputError as error:
            if roster:
                raise
            raise InputError(
                f"{error}\nIf the student has not been graded yet, give the assignment's file "
                "and --roster with the class list."
            ) from None
        yield book, sheet


def _students_on(roster: Path) -> list[Student]:
    return [row.student for row in read_roster(roster).rows.values()]


def _enrol(student: Student, db: str, assignment: str) -> None:
    """Stores an assignment that is new, and never changes one."""
    with Gradebook.open(db, create=True) as book:
        name = assignment
        if name not in book.assignments():
            loaded = load_assignment(assignment)
            if (name := loaded.name) not in book.assignments():
                book.adopt(version_of(loaded, confined=True))
        book.enrol(name, [student])


def _adjust(book: Gradebook, sheet: Sheet, who: str, adjustment: Adjustment) -> None:
    grade, name = sheet.find(who), sheet.assignment.name
    if adjustment.value is None and not in_force(grade.adjustments, adjustment.kind):
        raise InputError(f"{who!r} has no {adjustment.kind} to withdraw")
    book.adjust(name, grade.student.id, adjustment)
    after = book.sheet(name, deadline=sheet.assignment.deadline).find(grade.student.id)
    Console().print(render_grade(after))
