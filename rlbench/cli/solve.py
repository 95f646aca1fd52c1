"""`rlbench solve`"""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import click
import numpy as np
lazy from rich.console import Console, Group

from rlbench.cli.completion import ids_of
from rlbench.cli.options import json_option, print_json, settings_option
from rlbench.contracts.errors import InputError
from rlbench.exact import evaluate
from rlbench.exact.options import semi_mdp, with_options
from rlbench.registry import installed
from rlbench.reports.exploring.answer import Answer
lazy from rlbench.reports.charts import save
lazy from rlbench.reports.charts.answer import answer_chart
lazy from rlbench.reports.charts.graph import graph_chart
lazy from rlbench.reports.exploring.answer_view import answer_view, state_view

MOST_LISTED = 10_000  # states in JSON that goes to a terminal; a pipe or a file gets them all


@click.command("solve")
@click.argument("environment", shell_complete=ids_of("environments"))
@settings_option
@click.option("--state", help="Show the value of every action in this one state.")
@click.option("--gamma", type=float, help="The discount.  [default: the environment's]")
@click.option("--horizon", type=click.IntRange(min=1), help="Solve for this many steps left.")
@click.option("--average", is_flag=True, help="Maximise the reward per step of an endless task.")
@click.option("--options", is_flag=True, help="Add the world's options to its actions.")
@click.option("--seed", type=click.IntRange(min=0), default=0, help="Which instance of a family.")
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Draw the values and policy, as PNG or SVG.",
)
@click.option("--graph", is_flag=True, help="With -o, draw a small model's transition graph.")
@json_option
def solve_command(
    environment: str,
    settings: dict[str, Any],
    state: str | None,
    gamma: float | None,
    horizon: int | None,
    average: bool,
    options: bool,
    seed: int,
    output: Path | None,
    graph: bool,
    as_json: bool,
) -> None:
    """Find the optimal values and actions of ENVIRONMENT: an id, gym:ID or a TOML file."""
    if graph and not output:
        raise click.UsageError("--graph draws a picture: add -o FILE.png or -o FILE.svg")
    if average and (gamma is not None or horizon):
        raise click.UsageError("--average takes no --gamma and no --horizon")
    if options and (average or horizon):
        raise click.UsageError("--options takes no --average and no --horizon")
    world = installed().environment(environment, settings).fully_observed()
    if not world.has_model():
        raise InputError(
            f"{environment} has no finite model, so no exact answer exists. It can be run, and "
            "set as an open task that is scored against a baseline"
        )
    mdp = world.model(np.random.default_rng(seed))
    if average:
        mdp = mdp.with_gamma(1).replace(average_reward=True)
    elif gamma is not None:
        mdp = mdp.with_gamma(gamma)
    if options:
        if not (stated := world.options(mdp)):
            raise InputError(f"{environment} states no options")
        mdp = semi_mdp(*with_options(mdp, stated))
    asked = None if state is None else world.state_named(mdp, state)
    answer = Answer.of(environment, mdp, horizon, world.forgone())
    if (
        not (horizon or average)
        and (own := world.own_features(mdp))
        and own.best_policy is not None
    ):
        answer = replace(answer, with_own_features=evaluate(mdp, own.best_policy).start_value)

    if output:
        save(graph_chart(answer) if graph else answer_chart(answer), output)
    if as_json:
        most = MOST_LISTED if sys.stdout.isatty() else mdp.n_states
        print_json(answer.state_document(asked) if asked else answer.document(most))
    else:
        console = Console()
        view = state_view(answer, asked) if asked else answer_view(answer, console.width)
        console.print(Group(*view))
