"""`rlbench run`"""

import sys
from collections.abc import Callable
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from typing import Any

import click
from rich.console import Console
from rich.progress import Progress

from rlbench.cli.completion import ids_of
from rlbench.cli.options import (
    cluster_option,
    jobs_option,
    json_option,
    no_sandbox_option,
    on_cluster,
    params_option,
    print_json,
    settings_option,
)
from rlbench.contracts.agent import Planner
from rlbench.contracts.errors import InputError
from rlbench.contracts.results import Curves
from rlbench.course.runs import Recipe, Run, Submitted
from rlbench.engine.experiment import params_of, public_seeds, set_up
from rlbench.engine.measuring import learning_curves
from rlbench.engine.problems.problem import Problem
from rlbench.engine.worlds.world import Budget
from rlbench.registry import installed
from rlbench.reports.exploring.curve_view import mean_and_error, render_curves
from rlbench.reports.terminal import plain
from rlbench.sandbox import Discovery, Entry, Limits, Sandbox, StudentError, survey
lazy from rlbench.intake import read_submission
lazy from rlbench.reports.charts import save
lazy from rlbench.reports.charts.curves import curves_chart

_COUNT = click.IntRange(min=1)
_FILE_HORIZON = 1000  # where the aim is to last, a good agent in Python would take all day
Advance = Callable[[int], None]


@click.command()
@click.argument("agent", shell_complete=ids_of("agents"))
@click.argument("environment", shell_complete=ids_of("environments"))
@settings_option
@params_option
@click.option("--seeds", type=_COUNT, help="How many runs.  [default: 32, or 4 in a game]")
@click.option(
    "--episodes", type=_COUNT, help="The length of a run.  [default: the world's, or 500]"
)
@click.option("--steps", type=_COUNT, help="The length of a run, in steps.")
@click.option(
    "--horizon",
    type=click.IntRange(1, 10**7),
    help="Where an episode is cut off.  [default: the world's, or 100000]",
)
@click.option("--gamma", type=float, help="The discount.  [default: the environment's]")
@click.option("--seed", type=int, default=0, help="Another value gives other runs.")
@click.option("--algorithm", help="Which class of a file to run, if it has several.")
@click.option("--package", "packages", multiple=True, help="A package that a file may import.")
@click.option(
    "-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="Draw as PNG or SVG."
)
@jobs_option
@cluster_option
@no_sandbox_option
@json_option
def run_command(
    agent: str, environment: str, output: Path | None, as_json: bool, **how: Any
) -> None:
    """Run AGENT, an id or a file, on ENVIRONMENT, an id, gym:ID or a TOML file."""
    errors = Console(stderr=True)
    with Progress(console=errors, transient=True, disable=not errors.is_terminal) as progress:
        advance = partial(progress.advance, progress.add_task("Running", total=how["seeds"]))
        if agent in installed().agents or not (Path(agent).suffix or Path(agent).exists()):
            curves = _run_built_in(agent, environment, how, advance)
        else:
            try:
                curves = _run_file(Path(agent), environment, how, advance)
            except StudentError as error:
                errors.print(plain(str(error)))
                sys.exit(2)

    runs = len(curves.per_seed)
    title = f"{agent} on {environment}" + (f", {runs} seeds" if runs > 1 else "")
    if output:
        save(curves_chart(title, curves), output)
    if as_json:
        mean, spread = (values.tolist() for values in mean_and_error(curves))
        summary = {"agent": agent, "environment": environment, "seeds": runs}
        print_json(summary | {"mean": mean, "standard_error": spread} | curves.model_dump())
    else:
        Console().print(render_curves(title, curves))


def _set_up(name: str, plans: bool, environment: str, how: dict[str, Any]) -> tuple[Any, Any, Any]:
    known = installed().algorithms
    # An agent may go by any name, unless that is all but a known one. A planner's says its task.
    misspelt = name not in installed().agents and get_close_matches(
        name.lower(), known, cutoff=0.85
    )
    algorithm = known[name] if plans or misspelt else known.get(name)
    budget = Budget(how["episodes"], how["steps"], how["horizon"])
    problem = set_up(algorithm, environment, how["settings"], how["gamma"], budget, how["params"])
    seeds = public_seeds(problem, how["seeds"], how["seed"])
    return params_of(algorithm, problem.params), problem, seeds


def _recipe(name: str, plans: bool, problem: Problem, how: dict[str, Any]) -> Recipe:
    environment = problem.environment  # its id and fields rebuild it without its file
    settings = environment.written()
    return partial(_set_up, name, plans, environment.id, how | {"settings": settings, "seeds": 1})


def _run_built_in(name: str, environment: str, how: dict[str, Any], advance: Advance) -> Curves:
    plans = issubclass(cls := installed().agents[name], Planner)
    params, problem, seeds = _set_up(name, plans, environment, how)
    if how["cluster"] is None:
        return learning_curves.of_trusted(cls, params, problem, seeds, how["jobs"], advance)
    with on_cluster(how["cluster"], how["jobs"], ()) as cluster:
        return Run(problem, seeds, advance).on(cluster, name, _recipe(name, plans, problem, how))


def _run_file(path: Path, environment: str, how: dict[str, Any], advance: Advance) -> Curves:
    files, packages = read_submission(path), how["packages"]
    with Sandbox(confine=None if how["confined"] else False, packages=packages) as sandbox:
        entry = _chosen(survey(sandbox, files, Limits(cpu_seconds=20)), path, how["algorithm"])
        params, problem, seeds = _set_up(entry.algorithm, entry.planner, environment, how)
        if problem.environment.usual_run().survival and not how["horizon"]:
            how = how | {"horizon": min(problem.budget.horizon or _FILE_HORIZON, _FILE_HORIZON)}
            params, problem, seeds = _set_up(entry.algorithm, entry.planner, environment, how)
            note = f"A file's episodes are cut off at {how['horizon']:,} steps; see --horizon."
            click.echo(note, err=True)
        run = Run(problem, seeds, advance)
        agent = Submitted(files, entry, how["confined"], packages)
        try:
            if how["cluster"] is None:
                return run.in_sandbox(sandbox, agent, params, how["jobs"])
            with on_cluster(how["cluster"], how["jobs"], packages) as cluster:
                return run.on(cluster, agent, _recipe(entry.algorithm, entry.planner, problem, how))
        finally:
            click.echo(run.output, nl=False, err=True)


def _chosen(found: Discovery, path: Path, algorithm: str | None) -> Entry:
    entries = [entry for entry in found.entries if algorithm in (None, entry.algorithm)]
    if not entries and found.faults:
        raise found.faults[0]
    if len(entries) != 1:
        offered = ", ".join(f"{entry.name} ({entry.algorithm})" for entry in found.entries)
        advice = f"choose one with --algorithm: {offered}" if offered else "none sets `algorithm`"
        raise InputError(f"{path} must hold one Agent or Planner to run; {advice}")
    return entries[0]
