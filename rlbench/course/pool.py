"""An executor on this machine's cores.

The standard library's pools do not serve: one dead process breaks them, and their processes
outlive a parent that is killed. Here each has its own pipe, and ends when that pipe closes.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing, suppress
from itertools import islice
from queue import Empty, SimpleQueue
from typing import Any

from rlbench.course.executor import Failure
from rlbench.course.start_up import prepare_process
from rlbench.engine.cores import usable_cores

TRIES = 3
SECONDS_TO_CLEAN_UP = 3
IDLE_SECONDS = 600  # after which a process ends: on a cluster, its command may have been killed
# Unlike `-m`, this keeps the current folder, which may hold students' files, off the path.
START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


class LocalPool:
    def __init__(self, size: int | None = None) -> None:
        self.size = size or usable_cores()

    def run[Job, Result](
        self, function: Callable[[Job], Result], jobs: Iterable[Job]
    ) -> Generator[tuple[Job, Result | Failure]]:
        waiting = iter(jobs)
        running: dict[Future[Result | Failure], Job] = {}
        with ThreadPoolExecutor(self.size) as threads, closing(Processes()) as processes:
            while True:
                # One job to spare, so that no process waits while results are stored.
                for job in islice(waiting, self.size + 1 - len(running)):
                    running[threads.submit(processes.call, function, job)] = job
                if not running:
                    return
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    yield running.pop(future), future.result()


class Processes:
    """As many as there are calls at once."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._closed = False
        self._all: list[_Process] = []
        self._idle: list[_Process] = []

    def call[Job, Result](self, function: Callable[[Job], Result], job: Job) -> Result | Failure:
        with self._lock:
            if self._closed:
                return Failure("it was abandoned")
            if not self._idle:
                self._all.append(_Process())
                self._idle.append(self._all[-1])
            process = self._idle.pop()
        try:
            return process.call(function, job)
        finally:
            self._idle.append(process)

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for process in self._all:
            process.stop()
        for process in self._all:
            process.reap()


class _Process:
    """Started on first use, and again if it dies."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._stopped = False
        self._child: subprocess.Popen[bytes] | None = None

    def call[Job, Result](self, function: Callable[[Job], Result], job: Job) -> Result | Failure:
        for _ in range(TRIES):
            try:
                with self._lock:
                    if self._stopped:
                        break
                    child = self._child = self._child or _start()
                assert child.stdin and child.stdout
                child.stdin.write(pickle.dumps((function, job)))
                child.stdin.flush()
                outcome: Result | Failure = pickle.load(child.stdout)
                return outcome
            except OSError, ValueError, EOFError, pickle.UnpicklingError:
                self.reap()
        return Failure(f"the process that grades it ended {TRIES} times")

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
            if self._child:
                self._child.terminate()

    def reap(self) -> None:
        with self._lock:
            child, self._child = self._child, None
            if child:
                with suppress(subprocess.TimeoutExpired):
                    child.wait(SECONDS_TO_CLEAN_UP)
                child.kill()
                with suppress(BrokenPipeError), child:  # closes the pipes, and waits
                    pass


def _start() -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-c", START, *sys.path],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        # Out of Ctrl-C's reach: a student's process that it killed would look like their fault.
        start_new_session=True,
    )


def serve() -> None:
    """A pool process's main loop."""
    prepare_process()
    requests, replies = os.fdopen(os.dup(0), "rb"), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # what a plugin prints must not enter the pipe
    signal.signal(signal.SIGTERM, _exit_in_good_order)
    sys.unraisablehook = _exit_again
    calls = SimpleQueue[Any]()

    def listen() -> None:
        try:
            with suppress(EOFError, pickle.UnpicklingError):
                while True:
                    calls.put(pickle.load(requests))
        finally:
            os.kill(os.getpid(), signal.SIGTERM)
            time.sleep(SECONDS_TO_CLEAN_UP)
            os._exit(1)

    threading.Thread(target=listen, daemon=True).start()
    with suppress(BrokenPipeError, Empty), os.fdopen(replies, "wb") as pipe:
        while True:
            function, job = calls.get(timeout=IDLE_SECONDS)
            try:
                reply = pickle.dumps(function(job))
            except Exception as error:
                traceback.print_exc()
                reply = pickle.dumps(Failure(f"{type(error).__name__}: {error}"))
            pipe.write(reply)
            pipe.flush()


def _exit_in_good_order(*_: object) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    sys.exit()


def _exit_again(ignored: Any) -> None:
    """Python drops an exit that lands in a finaliser or a weak reference's callback."""
    if ignored.exc_type is SystemExit:
        signal.signal(signal.SIGALRM, _exit_in_good_order)
        signal.setitimer(signal.ITIMER_REAL, 0.01)
    else:
        sys.__unraisablehook__(ignored)
