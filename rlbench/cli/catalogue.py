"""`rlbench list`"""

from pathlib import Path

import click
from rich.console import Console, Group

from rlbench.cli.completion import ids_of
from rlbench.cli.options import json_option, print_json
from rlbench.contracts.errors import InputError, unknown
from rlbench.registry import installed
from rlbench.reports.catalogue.entries import SECTIONS, Entry, catalogue
from rlbench.reports.catalogue.listing import entry_view, section_view
from rlbench.reports.catalogue.reference import reference_page
from rlbench.reports.terminal import plain
lazy from rlbench.reports.charts import save
lazy from rlbench.reports.charts.backup import backup_chart

OVERVIEW = ("environments", "agents", "assignments", "figures", "plugins")


@click.command("list")
@click.argument(
    "what",
    required=False,
    shell_complete=ids_of("environments", "algorithms", "assignments", "figures"),
)
@click.option("--markdown", is_flag=True, help="Print a section as a reference page.")
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Draw an algorithm's backup diagram, as PNG or SVG.",
)
@json_option
def list_command(what: str | None, markdown: bool, output: Path | None, as_json: bool) -> None:
    """List what is installed.

    WHAT is a section (environments, agents, algorithms, assignments, figures, formats, plugins),
    or an id: an environment shows its rules and settings, an algorithm its update rule and
    backup diagram.
    """
    found = catalogue(installed())
    problems = found["problems"]
    for problem in problems:
        Console(stderr=True, soft_wrap=True).print(plain(f"Warning: {problem}", "yellow"))
    if markdown and what not in SECTIONS:
        raise InputError(f"--markdown needs a section: {', '.join(SECTIONS)}")
    entry = None if what is None or what in SECTIONS else _entry(found, what)
    if output:
        if not (entry and entry.get("backup")):
            raise InputError("-o needs the id of an algorithm that has a backup diagram")
        save(backup_chart(entry["backup"], entry["summary"]), output)

    if as_json:
        print_json(entry or ({what: found[what], "problems": problems} if what else found))
    elif entry:
        Console().print(Group(*entry_view(entry)))
    elif what and markdown:
        click.echo(reference_page(what, found[what]), nl=False)
    else:
        for section in [what] if what else OVERVIEW:
            Console().print(Group(*section_view(section, found[section])))
        click.echo("For details of any of these: rlbench list ID")


def _entry(found: dict[str, list[Entry]], name: str) -> Entry:
    # An agent shares its id with its algorithm, which says more and so comes later.
    entries = {
        entry["id"]: entry
        for section in sorted(SECTIONS, key=lambda part: part in ("environments", "algorithms"))
        for entry in found[section]
    }
    if name not in entries:
        raise unknown("section or id", name, [*SECTIONS, *entries])
    return entries[name]
