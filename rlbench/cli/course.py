"""Grading a class: `grade` and `demo`."""

import sys
from dataclasses import replace
from pathlib import Path

import click
from rich.console import Console

import rlbench
from rlbench.cli.gradebook import assignment_argument, db_option
from rlbench.cli.grading import executor_for, exit_on_grader_errors, running
from rlbench.cli.options import (
    cluster_option,
    jobs_option,
    json_option,
    no_sandbox_option,
    print_json,
)
from rlbench.contracts.errors import InputError
from rlbench.course.copies import flag_copies
from rlbench.course.executor import Executor
from rlbench.course.grading import version_of
from rlbench.gradebook import Gradebook
from rlbench.gradebook.standings import load_standings
from rlbench.gradebook.summary import summarize
from rlbench.gradebook.versions import Version
from rlbench.grading.assignments import load_assignment
from rlbench.intake import read_class
from rlbench.reports.course.board import main_boards, render_standings, standings_json
from rlbench.reports.course.grades import class_json, render_class
from rlbench.reports.course.history import render_changes, version_json
from rlbench.reports.course.summary import render_mistakes
from rlbench.reports.terminal import plain
from rlbench.sandbox.host.exposure import refuse_exposed
lazy from rlbench.cli.site import announce
lazy from rlbench.reports.pages.site import write_site

DEMO_DB = Path("rlbench-demo", "demo.db")
DEMO_PAGES = DEMO_DB.with_name("site"), DEMO_DB.with_name("private")


@click.command("grade")
@assignment_argument
@click.argument("source", type=click.Path(path_type=Path))
@db_option
@jobs_option
@cluster_option
@click.option("--roster", type=click.Path(path_type=Path), help="A class list, or the LMS's sheet.")
@click.option("--format", "format_id", help="The kind of download.  [default: recognised]")
@click.option("--yes", is_flag=True, help="Do not ask before a changed assignment alters scores.")
@no_sandbox_option
@json_option
def grade_command(
    assignment: str,
    source: Path,
    db: str,
    jobs: int | None,
    cluster: str | None,
    roster: Path | None,
    format_id: str | None,
    yes: bool,
    confined: bool,
    as_json: bool,
) -> None:
    """Grade the class in SOURCE on ASSIGNMENT, a built-in name or a TOML file.

    SOURCE is an LMS's download, or holds one folder, file or archive per student. Work that has
    been graded already is not run again, so the same command resumes an interrupted one.
    """
    if confined:
        refuse_exposed(assignment, source, roster)
    version = version_of(load_assignment(assignment), confined)
    name = version.assignment.name
    intake = read_class(source, roster, version.assignment.deadline.zone, format_id)
    workers = executor_for(version.assignment.packages, confined, jobs, cluster)
    for note in intake.notes:
        Console(stderr=True).print(plain(note))
    untimed = sum(h.submitted_at is None and h.late is None for h in intake.hand_ins)
    if untimed and version.assignment.deadline.penalty(days_late=1):
        click.echo(
            f"{untimed} hand-in(s) have no time or late mark, so count as on time.", err=True
        )

    with workers as executor, Gradebook.open(db, create=True) as book:
        regrade = _put_in_force(book, version, executor, ask=not yes and sys.stdin.isatty())
        with running(book, executor) as course:
            present = course.take_in(name, intake)
            graded = course.grade(version)
        sheet = book.sheet(name, version=version)
        for grade in sheet.grades:
            if grade.adjustments and not grade.attempts and grade.student.id not in present:
                notice = (
                    f"What you granted {grade.label} applies to nobody in this download. "
                    "If they are listed under another id, grant it again."
                )
                Console(stderr=True).print(plain(notice))
        sheet = replace(sheet, grades=[g for g in sheet.grades if g.student.id in present])
        sheet = flag_copies(book, sheet)

    if as_json:
        extra = {"format": intake.format, "notes": intake.notes, "regrade": regrade}
        print_json(class_json(sheet) | extra | {"newly_graded": graded})
    else:
        Console().print(render_class(sheet))
    exit_on_grader_errors(sheet)


@click.command("demo")
@jobs_option
@json_option
def demo_command(jobs: int | None, as_json: bool) -> None:
    """Grade the example class into ./rlbench-demo, show its leaderboard and write its site."""
    assignment = load_assignment("demo")
    try:
        workers = executor_for(assignment.packages, confined := True, jobs)
    except InputError:
        click.echo("This system has no sandbox, so the examples run unconfined.", err=True)
        workers = executor_for(assignment.packages, confined := False, jobs)
    version = version_of(assignment, confined)
    with workers as executor, Gradebook.open(DEMO_DB, create=True) as book:
        book.adopt(version)
        with running(book, executor) as course:
            course.take_in(assignment.name, read_class(_examples()))
            course.grade(version)
        sheet = book.sheet(assignment.name, for_students=True)
        standings = load_standings(book, assignment.name)
        write_site(book, assignment.name, *DEMO_PAGES)

    boards = main_boards(standings)
    if as_json:
        print_json(class_json(sheet) | {"leaderboard": standings_json(standings, boards)})
    else:
        console, summary = Console(), summarize(sheet)
        console.print(render_standings(standings, boards, console.width), crop=False)
        console.print("", render_mistakes(summary), "")
        student = summary.mistakes[0].students[0] if summary.mistakes else "STUDENT"
        announce(*DEMO_PAGES)
        click.echo(f"For a student's feedback: rlbench show demo {student} --db {DEMO_DB}")
    exit_on_grader_errors(sheet)


def _put_in_force(book: Gradebook, version: Version, executor: Executor, ask: bool) -> object:
    """If the assignment has changed, shows whose score that alters first, and returns the same."""
    name, regrade = version.assignment.name, None
    if name in book.assignments() and version.differences(current := book.versions(name)[-1]):
        with running(book, executor) as course:
            version = course.preview(version)
        Console(stderr=True).print(plain(f"{name} has changed:"), render_changes(version, current))
        if version.changes and ask:
            click.confirm("Change these scores?", abort=True, err=True)
        regrade = version_json(version, current)
    book.adopt(version)
    return regrade


def _examples() -> Path:
    root = Path(rlbench.__file__).parents[1]
    in_wheel = root / "rlbench_examples"
    return in_wheel if in_wheel.is_dir() else root / "submissions"
