"""`rlbench figure`"""

from pathlib import Path

import click

from rlbench.cli.catalogue import list_command
from rlbench.cli.completion import ids_of
from rlbench.cli.options import jobs_option
from rlbench.registry import installed
from rlbench.reports.exploring.figure_table import write_table
lazy from rlbench.reports.charts import save
lazy from rlbench.reports.charts.figure import figure_chart

MOST_RUNS = 1_000_000
_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command("figure")
@click.argument("name", required=False, shell_complete=ids_of("figures"))
@click.option("-o", "--output", type=_FILE, help="The picture, as PNG or SVG.  [default: NAME.png]")
@click.option("--csv", "table", type=_FILE, help="Write the numbers; with no -o, draw nothing.")
@click.option(
    "--runs", type=click.IntRange(1, MOST_RUNS), help="How many runs.  [default: the figure's own]"
)
@jobs_option
@click.pass_context
def figure_command(
    ctx: click.Context,
    name: str | None,
    output: Path | None,
    table: Path | None,
    runs: int | None,
    jobs: int | None,
) -> None:
    """Run the experiment NAME and draw it, with the exact answer. With no NAME, list them."""
    if name is None:
        if output or table:
            raise click.UsageError("name a figure; `rlbench figure` alone lists them")
        ctx.invoke(list_command, what="figures")
        return
    figure = installed().figures[name]
    panels = figure.panels(runs, jobs)
    if output or not table:
        output = output or Path(f"{name}.png")
        save(figure_chart(figure.title, figure.caption(runs), panels), output)
        click.echo(f"Wrote {output}")
    if table:
        write_table(panels, table)
        click.echo(f"Wrote {table}")
