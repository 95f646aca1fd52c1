"""Hands jobs to a Dask cluster. A fault of the cluster stops it, and judges nobody."""

import asyncio
import logging
import pickle
import sys
import time
import uuid
import warnings
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from importlib.util import find_spec
from itertools import islice
from typing import Any
from urllib.parse import urlsplit

lazy from distributed import Client, KilledWorker

from rlbench.contracts.errors import InputError
from rlbench.course.cluster import node
from rlbench.course.cluster.build import this_build
from rlbench.course.executor import Failure

SECONDS_TO_CONNECT = 10
SECONDS_WITHOUT_WORKERS = 30
SECONDS_BETWEEN_COUNTS = 1
DEFAULT_PORT = 8786
LOOPBACK = ("localhost", "127.0.0.1", "::1")
SILENCE = (OSError, asyncio.TimeoutError)


class Cluster:
    """`most_jobs` caps how many are out at once. `packages` are what submissions may import."""

    def __init__(
        self,
        address: str,
        most_jobs: int | None = None,
        packages: tuple[str, ...] = (),
        notify: Callable[[str], object] = logging.warning,
    ) -> None:
        if not find_spec("distributed"):
            raise InputError("--cluster needs Dask: pip install distributed")
        self.address, self._most_jobs = scheduler_address(address), most_jobs
        self._packages, self._build, self._notify = packages, this_build(packages), notify
        self._command = uuid.uuid4().hex
        self._client: Any = None
        self._threads, self._counted_at = 0, -float("inf")

    def __enter__(self) -> Cluster:
        if is_exposed(self.address):
            self._notify("Code, seeds and grades will travel unencrypted. Prefer a tls:// address.")
        self._connect()
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(InputError):
            self._on_every_worker(node.dismiss, self._command)
        self._disconnect()

    @property
    def size(self) -> int:
        """How many jobs the workers can run at once. It waits a while if there are none."""
        if time.monotonic() - self._counted_at > SECONDS_BETWEEN_COUNTS:
            give_up, told = time.monotonic() + SECONDS_WITHOUT_WORKERS, False
            while not (threads := sum(self._ask("nthreads").values())):
                if time.monotonic() > give_up:
                    raise InputError(
                        f"the cluster at {self.address} has no workers. Start one on each machine: "
                        f"dask worker {self.address}"
                    )
                if not told:
                    self._notify(f"Waiting up to {SECONDS_WITHOUT_WORKERS} s for a worker to join.")
                    told = True
                time.sleep(0.2)
            self._threads, self._counted_at = threads, time.monotonic()
        return min(self._threads, self._most_jobs or self._threads)

    def run[Job, Result](
        self, function: Callable[[Job], Result], jobs: Iterable[Job]
    ) -> Generator[tuple[Job, Result | Failure]]:
        if self._client is None or self._client.status != "running":
            self._connect()  # a server outlives its scheduler
        submit = self._client.get_executor(pure=False).submit
        waiting = iter(jobs)
        running: dict[Future[Any], Job] = {}
        room = 1  # with nothing to do, no worker is needed
        try:
            while True:
                for job in islice(waiting, max(0, room - len(running))):
                    request = node.Request(
                        self._build, self._packages, pickle.dumps((function, job))
                    )
                    call = _deferred(node.work, self._command, request)
                    running[self._guarded(submit, pickle.loads, call)] = job
                if not running:
                    return
                # A job to spare for each thread, so that none waits for a round trip.
                before, room = room, min(2 * self.size, self._most_jobs or sys.maxsize)
                seconds = 0 if room > before else SECONDS_BETWEEN_COUNTS
                for future in wait(running, seconds, FIRST_COMPLETED).done:
                    yield running.pop(future), self._outcome(future)
        finally:
            if self._client and self._client.status == "running":
                for future in running:
                    future.cancel()

    def _outcome(self, future: Future[Any]) -> Any:
        if future.cancelled():
            raise self._lost()
        if isinstance(error := future.exception(), KilledWorker):
            return Failure(f"{error.allowed_failures + 1} workers died while they had it")
        if error:
            answers = self._on_every_worker(node.dismiss, "")
            unfit = [worker for worker, answer in answers.items() if answer is not None]
            raise InputError(
                f"the worker {', '.join(unfit) or 'that had a job'} cannot run this rlbench "
                f"({type(error).__name__}: {error}). Install the same as here"
            )
        if isinstance(outcome := future.result(), node.Refusal):
            raise InputError(f"the worker {outcome.worker} cannot do this job: {outcome.reason}")
        return outcome if isinstance(outcome, Failure) else pickle.loads(outcome)

    def _connect(self) -> None:
        self._disconnect()
        logging.getLogger("distributed").setLevel(logging.CRITICAL)  # we report what matters
        warnings.filterwarnings("ignore", "Sending large graph")
        try:
            self._client = Client(self.address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
        except (*SILENCE, ImportError, RuntimeError, TypeError) as error:  # the last two: TLS
            raise InputError(
                f"cannot reach a Dask scheduler at {self.address}: {error.__cause__ or error}"
            ) from None

    def _disconnect(self) -> None:
        client, self._client = self._client, None
        if client:
            with suppress(*SILENCE):
                client.close(timeout=1)

    def _on_every_worker(self, function: Callable[..., None], *arguments: Any) -> dict[str, Any]:
        call = _deferred(function, *arguments)
        return self._ask("run", pickle.loads, call, on_error="return")

    def _ask(self, method: str, *arguments: Any, **options: Any) -> dict[str, Any]:
        options["callback_timeout"] = SECONDS_WITHOUT_WORKERS
        return dict(self._guarded(getattr(self._client, method, None), *arguments, **options))

    def _guarded(self, function: Any, *arguments: Any, **options: Any) -> Any:
        try:
            if self._client and self._client.status == "running":
                return function(*arguments, **options)
        except SILENCE:
            pass
        raise self._lost()

    def _lost(self) -> InputError:
        self._disconnect()
        return InputError(f"lost the Dask scheduler at {self.address}")


def scheduler_address(given: str) -> str:
    """HOST, HOST:PORT or a URL, in full."""
    with suppress(ValueError):
        url = urlsplit(given if "://" in given else f"tcp://{given}")
        if url.scheme in ("tcp", "tls") and url.hostname and not url.path.strip("/"):
            return f"{url.scheme}://{url.netloc}" + f":{DEFAULT_PORT}" * (url.port is None)
    raise InputError(
        f"{given!r} is not a Dask scheduler's address, such as tcp://HOST:8786 or tls://HOST:8786"
    )


def is_exposed(address: str) -> bool:
    url = urlsplit(address)
    return url.scheme == "tcp" and url.hostname not in LOOPBACK


def _deferred(function: Callable[..., Any], *arguments: Any) -> bytes:
    """A pickle whose loading makes the call.

    To Dask it is only bytes, so the scheduler needs no rlbench, and on a worker that has none
    the task fails like any other.
    """

    class Call:
        def __reduce__(self) -> tuple[Any, ...]:
            return function, arguments

    return pickle.dumps(Call())
