"""The two ways to start a worker: forked from a template, or as an interpreter of its own."""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import rlbench
from rlbench.sandbox.interface import Limits
from rlbench.sandbox.wire import Setup, send

ENVIRONMENT = {
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    "NUMBA_NUM_THREADS": "1",
    "MPLBACKEND": "agg",
    "PYDANTIC_DISABLE_PLUGINS": "__all__",
}
NEEDED_TO_START = ("SYSTEMROOT", "LD_LIBRARY_PATH", "PYTHONHOME")
# The arguments after the first are the grader's search path, which replaces the usual one.
BOOT = "import sys; sys.path[:] = sys.argv[2:]; from rlbench.sandbox.child.boot import main; main()"


class Process(NamedTuple):
    pid: int
    requests: int
    replies: int
    interrupt: Callable[[], object]
    """Have it write where it is to its trace file, and die."""
    kill: Callable[[], object]
    reap: Callable[[], int]
    """End it, once, and give its exit status."""


class Forker:
    is_broken = False

    def __init__(self, setup: Setup) -> None:
        self._control, theirs = socket.socketpair()
        with theirs:
            self._template = _python("template", setup, stdin=theirs, stdout=subprocess.DEVNULL)
        self._answers = self._control.makefile("rb")
        self._lock = threading.Lock()
        self._owed = 1  # answers not yet read: the first says that the template is ready
        self._control.sendall(_line(setup))

    def launch(self, folder: Path, limits: Limits) -> Process:
        (their_requests, requests), (replies, their_replies) = os.pipe(), os.pipe()
        try:
            pid = self._ask([str(folder), asdict(limits)], [their_requests, their_replies])
        except BaseException:
            os.close(requests)
            os.close(replies)
            raise
        finally:
            os.close(their_requests)
            os.close(their_replies)
        return Process(
            pid,
            requests,
            replies,
            interrupt=lambda: os.kill(pid, signal.SIGTERM),
            kill=lambda: os.kill(pid, signal.SIGKILL),
            reap=lambda: self._ask([pid], []),
        )

    def close(self) -> None:
        if self._owed:
            self._template.kill()  # there is no point in letting it finish loading
        with suppress(OSError):
            self._control.shutdown(socket.SHUT_RDWR)
        self._answers.close()
        self._control.close()
        self._template.wait()

    def _ask(self, request: list[Any], pipes: list[int]) -> Any:
        with self._lock:
            try:
                while self._owed:  # also after Ctrl-C in the middle of an earlier request
                    self._answer()
                socket.send_fds(self._control, [_line(request)], pipes)
                self._owed += 1
                return self._answer()
            except OSError, RuntimeError:
                self.is_broken = True
                raise

    def _answer(self) -> Any:
        answer = json.loads(self._answers.readline() or '{"error": "it has exited"}')
        self._owed -= 1
        if isinstance(answer, dict):
            raise RuntimeError(f"the sandbox's template process failed: {answer['error']}")
        return answer


class Spawner:
    """Always has one interpreter warming up, since each takes a while to import NumPy."""

    is_broken = False

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._lock = threading.Lock()
        self._spare = self._spawn()

    def launch(self, folder: Path, limits: Limits) -> Process:
        with self._lock:
            process, self._spare = self._spare, self._spawn()
        send(process.requests, _line(str(folder)))
        return process

    def close(self) -> None:
        self._spare.reap()
        os.close(self._spare.requests)
        os.close(self._spare.replies)

    def _spawn(self) -> Process:
        (stdin, requests), (replies, stdout), (stderr, held) = os.pipe(), os.pipe(), os.pipe()
        child = _python("spawned", self._setup, stdin=stdin, stdout=stdout, stderr=stderr)
        for theirs in (stdin, stdout, stderr):
            os.close(theirs)
        lifeline = os.fdopen(held, "wb")
        send(requests, _line(self._setup))

        def reap() -> int:
            with suppress(subprocess.TimeoutExpired):
                child.wait(0.01)  # one that is exiting closes its pipes before it has a status
            child.kill()
            lifeline.close()
            return child.wait()

        interrupt = lifeline.close if sys.platform == "win32" else child.terminate
        return Process(child.pid, requests, replies, interrupt, child.kill, reap)


def _python(role: str, setup: Setup, **streams: Any) -> subprocess.Popen[bytes]:
    # In a virtual environment on Windows, sys.executable only starts another process.
    python = vars(sys)["_base_executable"] if sys.platform == "win32" else sys.executable
    search_path = [*filter(os.path.isabs, sys.path), str(Path(rlbench.__file__).parent.parent)]
    inherited = {name: os.environ[name] for name in NEEDED_TO_START if name in os.environ}
    return subprocess.Popen(
        [python, "-S", "-c", BOOT, role, *search_path],
        env=ENVIRONMENT | inherited,
        cwd=Path(setup.root).anchor,
        start_new_session=True,  # Ctrl-C is for the grader, which then cleans up
        **streams,
    )


def _line(message: object) -> bytes:
    return json.dumps(message).encode() + b"\n"
