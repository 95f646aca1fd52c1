"""Builds the zip that an instructor uploads to Gradescope."""

import base64
import hashlib
import io
import re
import secrets
import stat
import sysconfig
import zipfile
from collections.abc import Iterator, Mapping
from importlib import metadata, resources
from importlib.util import find_spec
from pathlib import Path

from rlbench.contracts.assignment import Assignment
from rlbench.registry import installed

SCRIPTS = "setup.sh", "run_autograder"
GRADER_MB = 512
SPARE_SECONDS = 30
"""Left of Gradescope's time limit, past which it discards every result."""


def build_autograder(assignment: Assignment, minutes: int, memory_mb: int) -> bytes:
    """`minutes` and `memory_mb` are the limits that the assignment has in Gradescope."""
    # Past the container's limit, the kernel might kill the grader instead of the student's code.
    tasks = tuple(
        task.model_copy(update={"memory_mb": min(task.memory_mb, memory_mb - GRADER_MB)})
        for task in assignment.tasks
    )
    assignment = assignment.model_copy(update={"tasks": tasks})
    files = {name: (resources.files(__package__) / name).read_bytes() for name in SCRIPTS}
    files = {name: text.replace(b"\r\n", b"\n") for name, text in files.items()}
    requirements = []
    for distribution in _plugins(assignment):
        if "none-any" in (distribution.read_text("WHEEL") or ""):
            name, wheel = _wheel(distribution)
            files[name] = wheel
            requirements.append(f"./{name}")
        else:  # compiled for this machine
            requirements.append(f"{distribution.name}=={distribution.version}")
    providers = metadata.packages_distributions()
    requirements += [name for p in assignment.packages for name in providers.get(p, [p])]
    if any(task.environment.partition(":")[0] == "gym" for task in assignment.tasks):
        requirements.append(f"gymnasium=={metadata.version('gymnasium')}")
    written = {
        "python-version": sysconfig.get_python_version(),
        "requirements.txt": "\n".join(dict.fromkeys(requirements)),
        "assignment.json": assignment.model_dump_json(indent=1),
        "secret": secrets.token_hex(32),
        "seconds": str(60 * minutes - SPARE_SECONDS),
    }
    return zipped(files | {name: f"{text}\n".encode() for name, text in written.items()})


def _plugins(assignment: Assignment) -> list[metadata.Distribution]:
    """rlbench, and the packages that the tasks' environments and algorithms come from."""
    registry = installed()
    worlds = [w for t in assignment.tasks for w in registry.layers(t.environment, t.settings)]
    used = {registry.environments.plugins.get(world.id) for world in worlds}
    used |= {registry.algorithms.plugins.get(task.algorithm) for task in assignment.tasks}
    entries = metadata.entry_points(group="rlbench")
    names = {entry.dist.name for entry in entries if entry.name in used and entry.dist}
    return [metadata.distribution(name) for name in sorted({"rlbench", *names})]


def _wheel(distribution: metadata.Distribution) -> tuple[str, bytes]:
    """Packs an installed package up again: the very code that is running, and no checkout."""
    stem = f"{re.sub(r'[-_.]+', '_', distribution.name)}-{distribution.version}"
    files = dict(_contents(distribution))
    for name in "METADATA", "WHEEL", "entry_points.txt":
        files[f"{stem}.dist-info/{name}"] = (distribution.read_text(name) or "").encode()
    record = [f'"{path}",sha256={_digest(data)},{len(data)}\n' for path, data in files.items()]
    files[f"{stem}.dist-info/RECORD"] = f"{''.join(record)}{stem}.dist-info/RECORD,,\n".encode()
    return f"{stem}-py3-none-any.whl", zipped(files)


def _contents(distribution: metadata.Distribution) -> Iterator[tuple[str, bytes]]:
    """An editable install lists none of its modules, so they are found by importing's rules."""
    names = {entry.module.partition(".")[0] for entry in distribution.entry_points}
    names |= {file.parts[0].removesuffix(".py") for file in distribution.files or ()}
    if distribution.name == "rlbench":
        names = (names | {"rlbench_db"}) - {"rlbench_examples"}
    for name in sorted(filter(str.isidentifier, names - {"__pycache__"})):
        if spec := find_spec(name):
            top = Path(next(iter(spec.submodule_search_locations or [str(spec.origin)])))
            for path in [top, *sorted(top.rglob("*"))]:
                relative = path.relative_to(top.parent)
                if path.is_file() and "__pycache__" not in relative.parts:
                    yield relative.as_posix(), path.read_bytes()


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()


def zipped(files: Mapping[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            member = zipfile.ZipInfo(name)
            member.create_system = 3  # Unix, so that the mode counts even if built on Windows
            member.external_attr = (stat.S_IFREG | (0o755 if name in SCRIPTS else 0o644)) << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
