"""The student's commands: new, check and debug."""

import shlex
import sys
from pathlib import Path
from typing import Any
lazy import bdb
lazy import traceback
lazy from tempfile import TemporaryDirectory

import click
lazy from rich.console import Console
lazy from rich.progress import track

from rlbench.cli.completion import ids_of
from rlbench.cli.options import json_option, params_option, print_json
from rlbench.contracts.errors import InputError
lazy from rlbench.engine.seeds import PUBLIC
lazy from rlbench.grading.assignments import load_assignment, read_assignment
lazy from rlbench.grading.cases import runnable
lazy from rlbench.grading.debugging import debug
lazy from rlbench.grading.grader import Grader
lazy from rlbench.grading.selfcheck import SelfCheck
lazy from rlbench.intake import read_submission
lazy from rlbench.reports.student import starter
lazy from rlbench.reports.student.feedback import SubmissionView, submission_json
lazy from rlbench.sandbox import Sandbox, load_classes

HANDOUT = "assignment.toml"
_PATH = click.Path(exists=True, path_type=Path)
assignment_option = click.option(
    "--assignment",
    "-a",
    shell_complete=ids_of("assignments"),
    help="A built-in name or a TOML file.  [default: textbook]",
)


@click.command()
@click.argument("assignment", shell_complete=ids_of("assignments"))
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--instructor", is_flag=True, help="Copy the whole assignment to edit, and no more.")
def new_command(assignment: str, folder: Path, instructor: bool) -> None:
    """Write ASSIGNMENT's starter files and handout into FOLDER, with nothing of a hidden task."""
    loaded = load_assignment(assignment)
    if instructor:
        files = {HANDOUT: starter.as_toml(loaded)}
    elif all(task.hidden for task in loaded.tasks):
        raise InputError(f"every task of {loaded.name} is hidden, so there is nothing to hand out")
    else:
        files = starter.starter_files(loaded) | {
            "README.md": starter.handout(loaded),
            HANDOUT: starter.as_toml(starter.for_students(loaded)),
        }
    if taken := [name for name in files if (folder / name).exists()]:
        raise InputError(f"{folder} already has {', '.join(taken)}; nothing was written")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            (folder / name).write_text(text, encoding="utf-8")
            click.echo(folder / name)
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}") from None


@click.command()
@click.argument("path", type=_PATH)
@assignment_option
@click.option("--task", "-t", "only", multiple=True, help="Check only this task.")
@json_option
def check_command(path: Path, assignment: str | None, only: tuple[str, ...], as_json: bool) -> None:
    """Check the agents in PATH, a file, notebook, folder or archive, on public seeds."""
    files = read_submission(path)
    packages = read_assignment(assignment)[0].packages if assignment else ()
    with Sandbox(confine=None, packages=packages) as sandbox:  # it warms up during lazy imports

        def progress(tasks: Any) -> Any:
            errors = Console(stderr=True)
            return track(
                tasks, "Checking", console=errors, transient=True, disable=not errors.is_terminal
            )

        check, grader = SelfCheck(assignment, only), Grader(sandbox, PUBLIC)
        with grader.survey(files) as survey:
            result = check.run(grader, survey.found, survey.open, path.resolve().stem, progress)
        result = runnable(result, str(path), check.name)

    unseen = check.assignment.unseen_points
    if as_json:
        print_json({"submissions": [submission_json(result)], "hidden_points": unseen})
    else:
        Console().print(SubmissionView(result), crop=False)
        if unseen:
            click.echo(f"Hidden tasks are worth {unseen:g} more points, which check cannot see.")
    if not assignment:
        _point_to_handout(path)
    statuses = {task.status for task in result.tasks}
    sys.exit(3 if "grader-error" in statuses else int(statuses != {"passed"}))


def _point_to_handout(path: Path) -> None:
    """A student who forgot --assignment has passed tasks that are not their homework."""
    for folder in (path if path.is_dir() else path.parent, Path()):
        if (found := folder / HANDOUT).is_file():
            command = shlex.join(["rlbench", "check", str(path), "--assignment", str(found)])
            click.echo(f"Those were the textbook's tasks. For your homework's: {command}", err=True)
            return


@click.command()
@click.argument("path", type=_PATH)
@click.argument("case")
@params_option
@assignment_option
def debug_command(path: Path, case: str, params: dict[str, Any], assignment: str | None) -> None:
    """Run CASE, copied from your feedback, and stop in the debugger before the step at fault.

    Your code runs in this process, unconfined. Type `s` to step in, and `c` to go on.
    """
    try:
        with TemporaryDirectory() as folder:
            if path.suffix != ".py":  # a plain file is debugged where it is
                for name, content in read_submission(path).items():
                    Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
                    Path(folder, name).write_bytes(content)
                path = Path(folder)
            debug(load_classes(path), case, params, assignment)
    except bdb.BdbQuit:
        pass
    except InputError:
        raise
    except Exception:  # the student's, which is what they came to see
        traceback.print_exc()
        sys.exit(1)
