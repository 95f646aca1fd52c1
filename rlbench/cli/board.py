"""What students may see: `leaderboard`, `compare`, `freeze` and `release`."""

import gc
from dataclasses import asdict
from datetime import UTC, datetime

import click
from rich.console import Console

from rlbench.cli.gradebook import (
    assignment_argument,
    db_option,
    hidden_option,
    name_of,
    open_sheet,
)
from rlbench.cli.options import json_option, print_json
from rlbench.contracts.errors import InputError
from rlbench.gradebook import Gradebook
from rlbench.gradebook.grades import Sheet
from rlbench.gradebook.ranking import compare, find_task, task_board
from rlbench.gradebook.results import BUILT_IN
from rlbench.gradebook.standings import (
    Entrant,
    Standings,
    freeze,
    frozen_since,
    load_standings,
    open_tasks,
)
from rlbench.reports.course.board import (
    main_boards,
    render_comparisons,
    render_standings,
    standings_json,
)

live_option = click.option("--live", is_flag=True, help="Look past a freeze. Not for students.")


@click.command("leaderboard")
@assignment_argument
@click.option("--task", help="Rank on this task alone.")
@db_option
@hidden_option
@live_option
@json_option
def leaderboard_command(
    assignment: str, task: str | None, db: str, with_hidden: bool, live: bool, as_json: bool
) -> None:
    """Rank the class on ASSIGNMENT, a name or a TOML file.

    It ranks by points before any late penalty, and on open tasks by performance too.
    """
    gc.disable()  # looking for cycles would take a fifth of a large board's time
    click.get_current_context().call_on_close(gc.enable)
    with Gradebook.open(db) as book:
        standings = load_standings(book, name_of(book, assignment), with_hidden, live)
    boards = [task_board(standings, find_task(standings, task))] if task else main_boards(standings)
    if as_json:
        print_json(standings_json(standings, boards))
    else:
        console = Console()
        console.print(render_standings(standings, boards, console.width), crop=False)


@click.command("compare")
@assignment_argument
@click.argument("first")
@click.argument("second")
@db_option
@hidden_option
@live_option
@json_option
def compare_command(
    assignment: str, first: str, second: str, db: str, with_hidden: bool, live: bool, as_json: bool
) -> None:
    """Give the chance that FIRST beats SECOND on ASSIGNMENT's open tasks.

    Each is a student, or a baseline such as q-learning.
    """
    with open_sheet(db, assignment) as (book, sheet):
        standings = load_standings(book, sheet.assignment.name, with_hidden, live)
    if not (tasks := open_tasks(standings.assignment)):
        raise InputError(f"{assignment} shows no open task, and only those measure performance")
    one, other = (_entrant(standings, sheet, who) for who in (first, second))
    comparisons = compare(one, other, tasks)
    if as_json:
        *_, overall = listed = [asdict(comparison) for comparison in comparisons]
        by_task = [comparison for comparison in listed if not comparison["tasks"][1:]]
        print_json({"first": one.id, "second": other.id, **overall, "by_task": by_task})
    else:
        Console().print(render_comparisons(one, other, comparisons))


@click.command("freeze")
@assignment_argument
@db_option
@click.option("--undo", is_flag=True, help="Let it move again, and withdraw any final standings.")
def freeze_command(assignment: str, db: str, undo: bool) -> None:
    """Hold ASSIGNMENT's leaderboard at the work received so far. Later work is still graded."""
    with Gradebook.open(db) as book:
        name = name_of(book, assignment)
        if undo or not frozen_since(book, name):
            freeze(book, name, None if undo else datetime.now(UTC))
        moment, deadline = frozen_since(book, name), book.versions(name)[-1].assignment.deadline
    click.echo(f"Frozen since {deadline.clock(moment)}." if moment else "The board is live.")


@click.command("release")
@assignment_argument
@click.argument("tasks", nargs=-1)
@db_option
@click.option("--undo", is_flag=True, help="Hide them again.")
def release_command(assignment: str, tasks: tuple[str, ...], db: str, undo: bool) -> None:
    """Let students see ASSIGNMENT's hidden TASKS, by default all of them."""
    with Gradebook.open(db) as book:
        names = book.release(name_of(book, assignment), tasks, undo)
    click.echo(f"{'Hidden again' if undo else 'Released'}: {', '.join(names)}")


def _entrant(standings: Standings, sheet: Sheet, who: str) -> Entrant:
    entrants = {entrant.id: entrant for entrant in standings.entrants}
    if found := entrants.get(who) or entrants.get(BUILT_IN + who):
        return found
    try:
        grade = sheet.find(who)
    except InputError as error:
        baselines = ", ".join(e.label for e in standings.entrants if e.baseline) or "none"
        raise InputError(f"{error} (Baselines: {baselines})") from None
    if grade.student.id not in entrants:
        raise InputError(f"{grade.label!r} has no work on the board")
    return entrants[grade.student.id]
