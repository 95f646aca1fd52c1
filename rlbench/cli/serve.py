"""`serve`: takes submissions, grades them and shows the live pages."""

import threading
from contextlib import ExitStack, suppress
from importlib.util import find_spec
from pathlib import Path

import click

from rlbench.cli.gradebook import db_option
from rlbench.cli.grading import executor_for
from rlbench.cli.options import cluster_option, no_sandbox_option
from rlbench.cli.site import names_option
from rlbench.contracts.errors import InputError
from rlbench.course.client import LOOPBACK
from rlbench.course.desk import Desk, Limits
from rlbench.course.grading import Course, version_in_force, version_of
from rlbench.course.queue import keep_grading
from rlbench.engine.cores import usable_cores
from rlbench.gradebook import Gradebook
from rlbench.gradebook.tokens import holders
from rlbench.gradebook.versions import Version
from rlbench.grading.assignments import load_assignment
from rlbench.sandbox.host.exposure import refuse_exposed
lazy from rlbench.server.app import address_of, make_app, serving
lazy from rlbench.server.context import Served
lazy from rlbench.server.live import LivePages

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
COUNT = click.IntRange(min=1)


@click.command("serve", context_settings={"show_default": True})
@click.argument("assignments", nargs=-1)
@click.option("--host", default="127.0.0.1", help="0.0.0.0 lets other machines in, over HTTPS.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, help="0 picks a free one.")
@click.option("--certificate", type=FILE, help="A PEM file, to serve HTTPS.")
@click.option("--key", type=FILE, help="The certificate's private key.")
@click.option("--allow-http", is_flag=True, help="Let other machines in with no certificate.")
@click.option("--max-mb", type=click.IntRange(1, 100), default=10, help="The largest upload.")
@click.option("--attempts-per-day", type=COUNT, default=20, help="For a student, in any 24 hours.")
@names_option
@db_option
@click.option("--jobs", type=COUNT, help="How many cores grade.  [default: all but one]")
@cluster_option
@no_sandbox_option
def serve_command(
    assignments: tuple[str, ...],
    host: str,
    port: int,
    certificate: Path | None,
    key: Path | None,
    allow_http: bool,
    max_mb: int,
    attempts_per_day: int,
    real_names: bool,
    db: str,
    jobs: int | None,
    cluster: str | None,
    confined: bool,
) -> None:
    """Take submissions for ASSIGNMENTS, grade them, and show their live leaderboards.

    Each is a name or a TOML file. None need be given if the gradebook has only one.
    """
    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise InputError("serve needs FastAPI and uvicorn: pip install fastapi uvicorn")
    if key and not certificate:
        raise click.UsageError("--key needs --certificate")
    if host not in LOOPBACK and not (certificate or allow_http):
        raise InputError(
            "without HTTPS, others on the network could read tokens and grades. "
            "Give --certificate, or --allow-http if a proxy on another machine encrypts for you"
        )
    if confined:
        refuse_exposed(*assignments, key)
    if cluster is None:
        jobs = jobs or max(1, usable_cores() - 1)
    with Gradebook.open(db, create=bool(assignments)) as book, ExitStack() as stack:
        versions = [_version(book, given, confined) for given in assignments or _only(book)]
        packages = tuple(name for version in versions for name in version.assignment.packages)
        executor = stack.enter_context(executor_for(packages, confined, jobs, cluster))
        names = list({_opened(book, version): None for version in versions})
        limits, arrival = Limits(max_mb, attempts_per_day), threading.Event()
        app = make_app(
            [
                Served(Desk(book, n, limits), LivePages(book, n, real_names), real_names, arrival)
                for n in names
            ]
        )
        with suppress(KeyboardInterrupt), serving(app, host, port, certificate, key) as address:
            for name in names:
                click.echo(f"Serving {address}{address_of(name)}")
            if not holders(book):
                click.echo("Nobody can sign in until `rlbench tokens` issues tokens.", err=True)
            keep_grading(Course(book, executor), names, confined, arrival)


def _only(book: Gradebook) -> list[str]:
    if len(names := book.assignments()) != 1:
        raise InputError(f"name what to serve. The gradebook has: {', '.join(names) or 'nothing'}")
    return names


def _version(book: Gradebook, assignment: str, confined: bool) -> Version:
    """Refuses an assignment that has changed: serving changes no score."""
    if assignment in book.assignments():
        version = version_in_force(book, assignment, confined)
    else:
        version = version_of(load_assignment(assignment), confined)
    name = version.assignment.name
    if name in book.assignments() and (changes := version.differences(book.versions(name)[-1])):
        raise InputError(
            f"{name} has changed ({'; '.join(changes)}). "
            f"`rlbench regrade {assignment} --apply` puts that in force"
        )
    return version


def _opened(book: Gradebook, version: Version) -> str:
    """Stores a new assignment and enrols the tokens' holders in it."""
    name = version.assignment.name
    if name in book.assignments() and version.differences(book.versions(name)[-1]):
        raise InputError(f"two different assignments are named {name}")
    book.adopt(version)
    book.enrol(name, [h.student for h in holders(book) if h.student and not h.revoked_at])
    return name
