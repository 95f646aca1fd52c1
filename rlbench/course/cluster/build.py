"""What must be the same on two machines for them to give the same grades."""

import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from hashlib import blake2b
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

lazy from rlbench.sandbox.host.packages import locate

LIBRARIES = ("numpy", "scipy", "numba", "pydantic", "gymnasium")
SOURCES = (".py", ".toml")


class Build(NamedTuple):
    code: Mapping[str, str]
    """A digest of rlbench, and of each plugin's top-level package."""
    versions: Mapping[str, str]

    def differences(self, wanted: Build) -> list[str]:
        """A library that one side lacks is no difference: a job that needs it says so."""
        both = sorted(self.code.keys() & wanted.code.keys())
        return [
            *(f"it lacks the plugin {name}" for name in wanted.code if name not in self.code),
            *(f"it has the extra plugin {name}" for name in self.code if name not in wanted.code),
            *(f"its {n} is other code" for n in both if self.code[n] != wanted.code[n]),
            *(
                f"it has {name} {version}, not {wanted.versions[name]}"
                for name, version in self.versions.items()
                if wanted.versions.get(name, version) != version
            ),
        ]


@cache
def this_build(packages: tuple[str, ...]) -> Build:
    """`packages` are those that submissions may import. They must be installed."""
    plugins = {entry.module.partition(".")[0] for entry in metadata.entry_points(group="rlbench")}
    versions = {"Python": "{}.{}".format(*sys.version_info)}
    for name in LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    if packages:
        records = [Path(path) for path in locate(packages)[1] if path.endswith(".dist-info")]
        versions |= {found.name: found.version for found in map(metadata.PathDistribution, records)}
    return Build({name: _digest(name) for name in sorted({"rlbench", *plugins})}, versions)


def _digest(package: str) -> str:
    spec, digest = find_spec(package), blake2b(digest_size=16)
    places = (spec.submodule_search_locations or [spec.origin or ""]) if spec else []
    for place in map(Path, filter(None, places)):
        files = [place, *place.rglob("*")]
        named = {f.relative_to(place).as_posix(): f for f in files if f.suffix in SOURCES}
        for name, file in sorted(named.items()):
            # A checkout on Windows may have other line endings.
            digest.update(repr((name, file.read_bytes().splitlines())).encode())
    return digest.hexdigest()
