"""The template: has NumPy loaded, forks a worker on request, and cleans up after the grader.

It talks in lines of JSON on a socket, and never sees a submission, a seed or a result.
"""

import fcntl
import gc
import json
import math
import os
import resource
import select
import signal
import socket
import time
import traceback
from contextlib import ExitStack, suppress
from itertools import pairwise
from pathlib import Path
from typing import Any, BinaryIO, NoReturn

from rlbench.sandbox import scratch
from rlbench.sandbox.child import confinement, manners
from rlbench.sandbox.child.imports import Imports
from rlbench.sandbox.child.service import RESERVE, serve, warm_up
from rlbench.sandbox.interface import Limits
from rlbench.sandbox.wire import Setup

MAX_OPEN_FILES = 64
STALE_SECONDS = 600
_exit = os._exit


class Template:
    def __init__(self, setup: Setup) -> None:
        self._imports = Imports(setup)
        self._confinement = confinement.prepare(setup, self._imports)
        self._pid = os.getpid()
        self._workers: set[int] = set()
        warm_up()
        self._imports.enforce()
        gc.freeze()  # or a worker's first collection would copy every page

    def fork(self, pipes: list[int], folder: str, limits: dict[str, Any]) -> int:
        pid = os.fork()
        if pid == 0:
            self._become_worker(Path(folder), Limits(**limits), *pipes)
        for pipe in pipes:
            os.close(pipe)
        self._workers.add(pid)
        return pid

    def reap(self, pid: int) -> int:
        """Until this is asked for, a dead worker keeps its pid, so the grader may signal it."""
        os.kill(pid, signal.SIGKILL)
        with suppress(ProcessLookupError):
            os.killpg(pid, signal.SIGKILL)  # only an unconfined worker can have children
        _, status = os.waitpid(pid, 0)
        self._workers.remove(pid)
        return os.waitstatus_to_exitcode(status)

    def reap_all(self) -> None:
        for pid in list(self._workers):
            self.reap(pid)

    def _become_worker(self, folder: Path, limits: Limits, requests: int, replies: int) -> NoReturn:
        try:
            os.setpgid(0, 0)
            _close_all_but(requests, replies, *self._confinement.descriptors)
            trace = manners.redirect(folder)
            _limit(limits)
            home = self._confinement.enter(folder, self._pid)
            serve(requests, replies, home, trace, self._imports)
        except BaseException:
            if folder.exists():  # or else the grader was interrupted, and has cleaned up
                traceback.print_exc()
        finally:
            _exit(1)


def run(setup: Setup, channel: BinaryIO) -> None:
    root, grader = Path(setup.root), os.getppid()
    control = socket.socket(fileno=0)
    fcntl.flock(os.open(root, os.O_RDONLY), fcntl.LOCK_SH)  # tells others that it is in use
    cleanup = ExitStack()
    cleanup.callback(scratch.remove, root)
    try:
        template = Template(setup)
        cleanup.callback(template.reap_all)
        _sweep(root.parent)
        control.sendall(b"null\n")
        # A fork of the grader may hold the socket open after the grader has died.
        while os.getppid() == grader:
            if select.select([control], [], [], 0.5)[0]:
                request, pipes, _, _ = socket.recv_fds(control, 1 << 16, 2)
                if not request:
                    break
                arguments = json.loads(request)
                answer = template.fork(pipes, *arguments) if pipes else template.reap(*arguments)
                control.sendall(json.dumps(answer).encode() + b"\n")
    except Exception:
        with suppress(OSError):
            control.sendall(json.dumps({"error": traceback.format_exc()}).encode() + b"\n")
    finally:
        cleanup.close()
        _exit(0)


def _sweep(temporary: Path) -> None:
    """Remove what is left when a template is killed together with its grader."""
    for folder in temporary.glob(f"{scratch.PREFIX}*"):
        with suppress(OSError):
            lock = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
            try:
                status = os.fstat(lock)
                if status.st_uid == os.getuid() and time.time() - status.st_mtime > STALE_SECONDS:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    scratch.remove(folder)
            finally:
                os.close(lock)


def _close_all_but(*kept: int) -> None:
    # The template holds a handful, and `kept` are among its newest. To go on to the system's limit
    # would take half a second in builds of Python that try each number, such as conda's.
    for low, high in pairwise([2, *sorted(kept), max(kept) + MAX_OPEN_FILES]):
        if low + 1 < high:
            os.closerange(low + 1, high)


def _limit(limits: Limits) -> None:
    loaded = int(Path("/proc/self/statm").read_bytes().split()[0]) * resource.getpagesize()
    for kind, limit in {
        resource.RLIMIT_AS: loaded + RESERVE + (limits.memory_mb << 20),
        resource.RLIMIT_CPU: math.ceil(min(limits.cpu_seconds, 1e9)) + 2,  # the watchdog acts first
        resource.RLIMIT_FSIZE: limits.disk_mb << 20,
        resource.RLIMIT_NOFILE: MAX_OPEN_FILES,
        resource.RLIMIT_CORE: 0,
    }.items():
        ceiling = resource.getrlimit(kind)[1]
        lowest = limit if ceiling == resource.RLIM_INFINITY else min(limit, ceiling)
        resource.setrlimit(kind, (lowest, lowest))
