"""Finds what a submission answers, without letting one bad module spoil the others."""

import time
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace

from rlbench.sandbox.faults import StudentError, printable
from rlbench.sandbox.host.remote import RemoteWorker
from rlbench.sandbox.host.sandbox import Sandbox
from rlbench.sandbox.host.sources import Sources
from rlbench.sandbox.interface import Discovery, Limits
from rlbench.sandbox.loading import Offer, combine, modules

MAX_TIMEOUTS = 8
MAX_MODULES = 200
MAX_COPIED = 1 << 30  # bytes, since each worker gets its own copy of the files
SPARE_WAIT = 0.2  # seconds
SPARE_CPU = 120.0  # seconds that a kept worker can be allowed, since the kernel's limit is for life


class Survey:
    """Imports each module in a worker of its own, as grading will. Never raises `StudentError`.

    A worker that has imported a submission's only module is just what a new one would become,
    so it is kept for the first call of `open`, if that comes soon.
    """

    def __init__(self, sandbox: Sandbox, files: Mapping[str, bytes], limits: Limits) -> None:
        self._sandbox, self._files = sandbox, files
        self._spare: RemoteWorker | None = None
        self._kept_at = 0.0
        self._spare_limits = replace(limits, cpu_seconds=max(limits.cpu_seconds, SPARE_CPU))
        sources = Sources(files)
        offers, faults, timeouts = [], [], 0
        room = min(MAX_MODULES, max(1, MAX_COPIED // max(1, sources.size)))
        ordered = sorted(modules(files), key=lambda file: not sources.declared(file))
        for tried, file in enumerate(ordered):
            try:
                if timeouts == MAX_TIMEOUTS:
                    raise _not_tried(file, f"{MAX_TIMEOUTS} other files went over a time limit")
                if tried >= room:
                    raise _not_tried(file, f"a submission of this size may have {room} modules")
                offers.append(self._offer(file, limits, keep=len(ordered) == 1))
            except StudentError as error:
                timeouts += error.cause in ("cpu", "stalled")
                faults.append(sources.blame(file, error))
        self.found = combine(offers, faults)

    def __enter__(self) -> Survey:
        return self

    def __exit__(self, *_: object) -> None:
        if self._spare:
            self._spare.close()

    def open(self, limits: Limits) -> RemoteWorker:
        spare, self._spare = self._spare, None
        if spare and self._is_as_new(spare, limits):
            spare.allow(limits.cpu_seconds)
            return spare
        if spare:
            spare.close()
        return self._sandbox.open(self._files, limits)

    def _is_as_new(self, spare: RemoteWorker, limits: Limits) -> bool:
        """Not if a clock set at import has run on, or the import has used up much of `limits`."""
        most = self._spare_limits
        return (
            replace(limits, cpu_seconds=max(limits.cpu_seconds, most.cpu_seconds)) == most
            and time.monotonic() - self._kept_at < SPARE_WAIT
            and spare.cpu_seconds < limits.cpu_seconds / 2
        )

    def _offer(self, file: str, limits: Limits, keep: bool) -> Offer:
        with ExitStack() as closing:
            worker = self._sandbox.open(self._files, self._spare_limits if keep else limits)
            closing.enter_context(worker)
            worker.allow(limits.cpu_seconds)
            offer = worker.offer(file)
            if keep:
                self._spare, self._kept_at = worker, time.monotonic()
                closing.pop_all()
        return offer


def survey(sandbox: Sandbox, files: Mapping[str, bytes], limits: Limits) -> Discovery:
    with Survey(sandbox, files, limits) as surveyed:
        return surveyed.found


def _not_tried(file: str, reason: str) -> StudentError:
    message = printable(f"{file} was not imported: {reason}.")
    return StudentError("import", message, message)
