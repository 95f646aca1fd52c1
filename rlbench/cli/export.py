"""Commands that write files for somewhere else: `export` and `autograder`."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import click

from rlbench.cli.gradebook import assignment_argument, db_option, open_sheet
from rlbench.contracts.errors import InputError, unknown
from rlbench.contracts.formats import ExportFormat
from rlbench.gradebook.pseudonyms import pseudonyms
from rlbench.registry import installed
from rlbench.reports.exports.request import Request
from rlbench.reports.terminal import plain
lazy from rlbench.course.gradescope.bundle import build_autograder, zipped
lazy from rlbench.grading.assignments import load_assignment

PATH = click.Path(path_type=Path)
_SQLITE = b"SQLite format 3\0"  # how every such file begins


@click.command("export")
@assignment_argument
@click.option(
    "--format",
    "format_id",
    default="csv",
    show_default=True,
    help="csv, json, junit, feedback, canvas, moodle, or a plugin's.",
)
@click.option("-o", "--output", type=PATH, help="A file; for feedback, a folder or a .zip.")
@click.option("--sheet", "--roster", "template", type=PATH, help="The LMS's sheet to fill in.")
@click.option("--column", help="Canvas's column for this assignment.  [default: found by name]")
@click.option("--scale", is_flag=True, help="Convert scores to the LMS's maximum.")
@click.option("--zero-missing", is_flag=True, help="Give 0 in the LMS for missing work.")
@db_option
def export_command(
    assignment: str,
    format_id: str,
    output: Path | None,
    template: Path | None,
    column: str | None,
    scale: bool,
    zero_missing: bool,
    db: str,
) -> None:
    """Export an assignment's grades. Prints them, unless given -o."""
    formats = {id: f for id, f in installed().formats.items() if isinstance(f, ExportFormat)}
    if (format := formats.get(format_id.lower())) is None:
        raise unknown("export format", format_id, formats)
    with open_sheet(db, assignment, format.for_students) as (book, sheet):
        names = pseudonyms(book.secret, sheet.assignment.name, (g.student.id for g in sheet.grades))
        request = Request(sheet, template, column, scale, zero_missing, names)
        written = format.write(request)
    if output:
        _refuse_replacing(output, assignment, template)
        _save(output, written)
        count = "" if isinstance(written, bytes) else f"{len(written)} file(s) to "
        request.notices.append(f"Wrote {count}{output}.")
    else:
        click.echo(
            written if isinstance(written, bytes) else b"\n".join(written.values()), nl=False
        )
    for notice in request.notices:
        click.echo(plain(notice).plain, err=True)


@click.command("autograder")
@assignment_argument
@click.option("-o", "--output", type=PATH, default="autograder.zip", show_default=True)
@click.option(
    "--minutes",
    type=click.IntRange(1, 40),
    default=10,
    show_default=True,
    help="The time limit that you set in Gradescope.",
)
@click.option(
    "--memory",
    type=click.IntRange(min=768),
    default=768,
    show_default=True,
    help="The memory limit that you set in Gradescope, in MB.",
)
def autograder_command(assignment: str, output: Path, minutes: int, memory: int) -> None:
    """Build an autograder for Gradescope."""
    loaded = load_assignment(assignment)
    _refuse_replacing(output, assignment)
    _save(output, build_autograder(loaded, minutes, memory))
    click.echo(
        f"Wrote {output}. Set the autograder's points to {sum(t.points for t in loaded.tasks):g} "
        "in Gradescope. The zip holds the secret and any hidden tasks: keep it from students.",
        err=True,
    )


def _refuse_replacing(output: Path, *inputs: str | Path | None) -> None:
    """Neither what the command read, nor any gradebook, however --db spelt it."""
    if not output.is_file():
        return
    was_read = output.resolve() in [Path(given).resolve() for given in inputs if given]
    with suppress(OSError), output.open("rb") as file:
        if was_read or file.read(len(_SQLITE)) == _SQLITE:
            raise InputError(f"that would replace {output}, which rlbench reads. Give another -o")


def _save(path: Path, content: bytes | Mapping[str, bytes]) -> None:
    """For the owner alone, since every export holds grades or the secret."""
    if not isinstance(content, bytes) and path.suffix.lower() == ".zip":
        content = zipped(content)
    files = {"": content} if isinstance(content, bytes) else content
    try:
        for name, data in files.items():
            (path / name).parent.mkdir(0o700, parents=True, exist_ok=True)
            (path / name).touch(0o600)
            (path / name).write_bytes(data)
    except OSError as error:
        raise InputError(f"cannot write {error.filename or path}: {error.strerror}") from None
