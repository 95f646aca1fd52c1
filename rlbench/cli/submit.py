"""`submit`: a student hands in their work."""

from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

import click
from rich.console import Console

from rlbench.cli.options import json_option, print_json
from rlbench.contracts.errors import InputError
from rlbench.contracts.results import SubmissionResult
from rlbench.course.client import Client, checked_address
from rlbench.intake import read_submission
from rlbench.reports.student.feedback import SubmissionView
from rlbench.reports.terminal import plain


@click.command("submit")
@click.argument("path", type=click.Path(path_type=Path))
@click.option(
    "--server",
    envvar="RLBENCH_SERVER",
    show_envvar=True,
    required=True,
    help="The assignment's address, from your instructor.",
)
@click.option(
    "--token",
    envvar="RLBENCH_TOKEN",
    show_envvar=True,
    help="Asked for if not given, which keeps it out of your shell's history.",
)
@click.option(
    "--wait",
    type=click.IntRange(min=0),
    default=300,
    show_default=True,
    help="Seconds to wait for feedback.",
)
@click.option("--allow-http", is_flag=True, help="Send your token unencrypted.")
@json_option
def submit_command(
    path: Path, server: str, token: str | None, wait: int, allow_http: bool, as_json: bool
) -> None:
    """Hand in PATH: a file, notebook, folder or zip. Prints a receipt, and then the feedback."""
    address = checked_address(server, allow_http)
    if not (files := read_submission(path)):
        raise InputError(f"there is no Python in {path}")
    client = Client(address, token or click.prompt("Token", hide_input=True, err=True))
    receipt = client.hand_in(files)
    console = Console(stderr=as_json)
    console.print(plain(_written(receipt)), soft_wrap=True)

    feedback = None
    with suppress(InputError, KeyboardInterrupt):  # the work is in, so this is no failure
        feedback = client.feedback(receipt["attempt"], wait)
    if as_json:
        print_json({"receipt": receipt, "feedback": feedback})
    elif feedback:
        result = SubmissionResult.model_validate(feedback["result"])
        console.print("", SubmissionView(result), crop=False)
        board = f"On the board, you are {feedback['public_name']}: {address}"
        console.print(*map(plain, [*feedback["notes"], board]), sep="\n", soft_wrap=True)
    console.print(plain(f"Your work is in. Its report: {address}account"), soft_wrap=True)


def _written(receipt: Any) -> str:
    when = datetime.fromisoformat(receipt["received_at"]).astimezone()
    lines = [
        "Received: {assignment}, attempt {attempt}, from {student}".format_map(receipt),
        f"  time:   {when:%Y-%m-%d %H:%M:%S %Z}, by the server's clock",
        f"  files:  {', '.join(receipt['files'])}",
        f"  digest: {receipt['digest'][:16]}",
    ]
    if receipt["repeated"]:
        lines.append("This is the code that you handed in last, so that receipt stands.")
    return "\n".join(lines)
