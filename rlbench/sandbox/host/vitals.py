"""What the operating system says about a running worker."""

import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

lazy import psutil


class Vitals(NamedTuple):
    cpu_seconds: float
    resident_bytes: int
    runnable: bool | None
    """Whether it is running, or waiting for a CPU or a disk. None where the system won't say."""


def vitals(pid: int) -> Vitals | None:
    """None once the process has gone."""
    if sys.platform != "linux":
        return portable_vitals(pid)
    try:
        fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
    except OSError:
        return None
    cpu_seconds = (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
    return Vitals(cpu_seconds, int(fields[21]) * os.sysconf("SC_PAGESIZE"), fields[0] in b"RD")


def portable_vitals(pid: int) -> Vitals | None:
    try:
        process = psutil.Process(pid)
        return Vitals(sum(process.cpu_times()[:2]), process.memory_info().rss, None)
    except psutil.Error:
        return None


def waits_on(thread: int, pipes: Iterable[int]) -> bool:
    """Whether a thread of this Linux process is blocked on a pipe, and not on a CPU or the GIL."""
    try:
        system_call = Path(f"/proc/self/task/{thread}/syscall").read_text().split()
    except OSError:  # not every kernel tells
        return not is_runnable(thread)
    return any(system_call[1:2] == [hex(pipe)] for pipe in pipes)


def is_runnable(pid: int) -> bool:
    return bool((now := vitals(pid)) and now.runnable)


def deleted_bytes(pid: int, folder: Path, largest: int) -> int:
    """The disk that a Linux process holds in files that it deleted from `folder` but still uses."""
    sizes: dict[int, int] = {}
    with suppress(OSError):
        for line in Path(f"/proc/{pid}/maps").read_bytes().split(b"\n"):
            if line.endswith(b"(deleted)") and os.fsencode(folder.name) in line:
                sizes[int(line.split()[4])] = largest  # unless it is also open, there's no telling
        for handle in Path(f"/proc/{pid}/fd").iterdir():
            with suppress(OSError):
                if (status := handle.stat()).st_nlink == 0:
                    sizes[status.st_ino] = status.st_size
    return sum(sizes.values())
