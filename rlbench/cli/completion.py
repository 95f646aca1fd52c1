"""Arguments that a shell can complete."""

from collections.abc import Callable
from typing import Any

import click
from click.shell_completion import CompletionItem

lazy from rlbench.registry import installed


def ids_of(*catalogues: str) -> Callable[[click.Context, click.Parameter, str], list[Any]]:
    """Offers the ids in these catalogues of the registry or, where none fits, files."""

    def complete(ctx: click.Context, parameter: click.Parameter, typed: str) -> list[Any]:
        ids = {name for catalogue in catalogues for name in getattr(installed(), catalogue)}
        fitting = sorted(name for name in ids if name.startswith(typed))
        return fitting or [CompletionItem(typed, type="file")]

    return complete
