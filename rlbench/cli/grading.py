"""What the commands that run students' code share."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

import click
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from rlbench.cli.options import on_cluster
from rlbench.course.executor import Executor
from rlbench.course.grading import Course
from rlbench.course.pool import LocalPool
from rlbench.gradebook import Gradebook
from rlbench.gradebook.grades import Sheet
lazy from rlbench.sandbox import Sandbox


def executor_for(
    packages: tuple[str, ...], confined: bool, jobs: int | None, cluster: str | None = None
) -> AbstractContextManager[Executor]:
    """Refuses at once, rather than once for each student, where their code cannot be run."""
    if cluster is not None:
        return on_cluster(cluster, jobs, packages)
    Sandbox(confine=confined, packages=packages).close()
    return nullcontext(LocalPool(jobs))


@contextmanager
def running(book: Gradebook, executor: Executor) -> Iterator[Course]:
    """A course with progress bars on stderr."""
    columns = "{task.description}", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    bars = Progress(*columns, console=Console(stderr=True), redirect_stdout=False)
    steps = {}

    def progress(step: str, done: int, total: int) -> None:
        if step not in steps:
            bars.start()
            steps[step] = bars.add_task(step)
        bars.update(steps[step], completed=done, total=total)

    try:
        try:
            yield Course(book, executor, progress)
        finally:
            if steps:
                bars.stop()
    except KeyboardInterrupt:
        click.echo("Interrupted. What was graded is stored; the same command resumes.", err=True)
        sys.exit(130)


def exit_on_grader_errors(sheet: Sheet) -> None:
    if count := sum(grade.state == "grader-error" for grade in sheet.grades):
        click.echo(
            f"rlbench failed on {count} submission(s), through no fault of the students. "
            "No stored score was replaced, and the same command tries them again.",
            err=True,
        )
        sys.exit(3)
