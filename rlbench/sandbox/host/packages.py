"""Finds the extra packages that submissions may import, and all that those depend on."""

import compileall
import os
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from packaging.requirements import Requirement

from rlbench.contracts.errors import InputError

_TESTS = re.compile(r"site-packages.*[/\\]tests[/\\]")


def locate(packages: Sequence[str]) -> tuple[dict[str, str], list[str]]:
    """`Setup.packages` and `Setup.companions`."""
    for name in packages:
        if not _home(name):
            raise InputError(
                f"submissions may import {name!r}, but no such package is installed here. "
                "Install it, or give the top-level name that it is imported by."
            )
        if name.partition("_")[0] == "rlbench":
            raise InputError(f"submissions may not import {name!r}: it holds the answers")
    names, companions = list(packages), []
    providers = [d for d in metadata.distributions() if _modules(d) & set(packages)]
    for distribution in _with_dependencies(providers):
        names += sorted(_modules(distribution))
        beside = [
            name for name in _contents(distribution) if name.endswith((".dist-info", ".libs"))
        ]
        companions += [str(distribution.locate_file(name)) for name in beside]
    return {name: home for name in names if (home := _home(name))}, companions


def compile_bytecode(homes: Mapping[str, str]) -> None:
    """Some installers write none. Workers cannot, and would compile in the student's time."""
    with warnings.catch_warnings(action="ignore"):
        for name, home in homes.items():
            if os.access(folder := Path(home, name), os.W_OK):
                compileall.compile_dir(folder, quiet=2, rx=_TESTS)


def _contents(distribution: metadata.Distribution) -> set[str]:
    """Its top-level names. `packages_distributions` is slow."""
    listings = [distribution.read_text(name) or "" for name in ("RECORD", "top_level.txt")]
    return set(re.findall(r"^[^/,\n]+", "\n".join(listings), re.MULTILINE))


def _modules(distribution: metadata.Distribution) -> set[str]:
    code = [name for name in _contents(distribution) if not name.endswith((".dist-info", ".pth"))]
    return {name.partition(".")[0] for name in code}


def _home(name: str) -> str | None:
    """The folder that a top-level name is imported from."""
    spec = find_spec(name) if name.isidentifier() and not name.startswith("__") else None
    if spec is None:
        return None
    return str(Path(next(iter(spec.submodule_search_locations or [spec.origin or ""]))).parent)


def _with_dependencies(pending: list[metadata.Distribution]) -> Iterator[metadata.Distribution]:
    seen = {"rlbench"}  # a course's helper package may depend on us
    while pending:
        distribution = pending.pop()
        if (name := distribution.name) not in seen:
            seen.add(name)
            yield distribution
            for needs in map(Requirement, distribution.requires or ()):
                if not needs.marker or needs.marker.evaluate({"extra": ""}):
                    pending += list(metadata.distributions(name=needs.name))[:1]
