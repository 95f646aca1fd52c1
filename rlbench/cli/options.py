"""Options and output that several commands share."""

import json
import tomllib
from collections.abc import Callable
from typing import Any

import click

lazy from rlbench.course.cluster.coordinator import Cluster


def _assignments(ctx: click.Context, option: click.Parameter, pairs: tuple[str, ...]) -> Any:
    values = {}
    for pair in pairs:
        key, equals, text = (part.strip() for part in pair.partition("="))
        if not equals:
            raise click.BadParameter(f"{pair!r} is not of the form key=value")
        try:
            values[key] = tomllib.loads(f"value = {text}")["value"]
        except tomllib.TOMLDecodeError:
            values[key] = text  # a bare word
    return values


def _pairs(flag: str, name: str, help: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    return click.option(flag, name, multiple=True, callback=_assignments, metavar="K=V", help=help)


settings_option = _pairs("--set", "settings", "A setting of the environment.")
params_option = _pairs("--param", "params", "A parameter of the agent.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
jobs_option = click.option(
    "--jobs", type=click.IntRange(min=1), help="How many cores to use.  [default: all]"
)
cluster_option = click.option(
    "--cluster", metavar="ADDRESS", help="Work on the Dask cluster whose scheduler is there."
)
no_sandbox_option = click.option(
    "--no-sandbox",
    "confined",
    is_flag=True,
    callback=lambda context, option, given: not given,
    help="Run students' code unconfined, with your own rights.",
)


def on_cluster(address: str, jobs: int | None, packages: tuple[str, ...]) -> Cluster:
    return Cluster(address, jobs, packages, lambda notice: click.echo(notice, err=True))


def print_json(document: Any) -> None:
    click.echo(json.dumps(document, allow_nan=False))
