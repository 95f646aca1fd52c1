"""Stops a worker that goes over a limit. A thread does this, so the step loop need only block."""

import threading
from contextlib import suppress
from itertools import count
from pathlib import Path

from rlbench.sandbox import scratch
from rlbench.sandbox.faults import Fault
from rlbench.sandbox.host.launchers import Process
from rlbench.sandbox.host.vitals import Vitals, deleted_bytes, is_runnable, vitals, waits_on
from rlbench.sandbox.interface import Limits
from rlbench.sandbox.wire import SCRATCH

TICK = 0.05
LAST_WORDS = 0.5  # seconds for an interrupted worker to say where it was
BLIND_PATIENCE = 5  # times the stall limit, where sleeping and starving look alike

Call = tuple[int, int]  # its serial number, and the thread that made it


class Watchdog:
    def __init__(self, process: Process, folder: Path, limits: Limits, given_bytes: int) -> None:
        self.waiting: Call | None = None
        """Set while a call is out."""
        self.verdict: Fault | None = None
        self._process, self._folder, self.limits = process, folder, limits
        self._disk_bytes = given_bytes + (limits.disk_mb << 20)
        self._at_start = self._latest = vitals(process.pid) or Vitals(0, 0, None)
        self._call: Call | None = None
        self._slept_in_call = self._slept = 0.0
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._watch, name="rlbench-watchdog", daemon=True)
        self._thread.start()

    @property
    def cpu_seconds(self) -> float:
        now = None if self._stopped.is_set() else vitals(self._process.pid)
        return (now or self._latest).cpu_seconds - self._at_start.cpu_seconds

    def stop(self) -> None:
        self._latest = vitals(self._process.pid) or self._latest
        self._stopped.set()
        self._thread.join()

    def _watch(self) -> None:
        for tick in count(1):
            if self._stopped.wait(TICK):
                return
            if verdict := self._time_and_memory() or self._disk(thorough=tick % 5 == 0):
                self.verdict = verdict
                with suppress(OSError):
                    self._process.interrupt()
                    self._stopped.wait(TICK if verdict.cause == "disk" else LAST_WORDS)
                    self._process.kill()
                return

    def _time_and_memory(self) -> Fault | None:
        call, limits, before = self.waiting, self.limits, self._latest
        self._latest = now = vitals(self._process.pid) or before
        slept = self._sleep(call, now, now.cpu_seconds - before.cpu_seconds) if call else 0
        self._slept_in_call = slept + (self._slept_in_call if call == self._call else 0)
        self._slept += slept
        self._call = call
        if now.cpu_seconds - self._at_start.cpu_seconds > limits.cpu_seconds:
            return Fault("cpu", f"the limit is {limits.cpu_seconds:.3g} s")
        if now.resident_bytes - self._at_start.resident_bytes > (limits.memory_mb + 64) << 20:
            return Fault("memory")
        if self._slept_in_call > limits.stall_seconds:
            return Fault("stalled", f"it did nothing for {limits.stall_seconds:.3g} s")
        if self._slept > (allowed := 5 * limits.stall_seconds + limits.cpu_seconds):
            return Fault("stalled", f"it did nothing for {allowed:.3g} s in all")
        return None

    def _sleep(self, call: Call, now: Vitals, worked: float) -> float:
        """How much of the last tick to count as sleep. Waiting for a CPU or the grader is none."""
        if now.runnable is None:
            return TICK / BLIND_PATIENCE if call == self._call and worked < TICK / 100 else 0
        caller, pipes = call[1], (self._process.requests, self._process.replies)
        asleep = not now.runnable and waits_on(caller, pipes)
        if asleep and call != self._call:  # in a new call, it may have been woken since
            asleep = not is_runnable(self._process.pid) and waits_on(caller, pipes)
        return max(0, TICK - worked) if asleep and call == self.waiting else 0

    def _disk(self, thorough: bool) -> Fault | None:
        room = self._disk_bytes
        if thorough:
            room -= deleted_bytes(self._process.pid, self._folder, self.limits.disk_mb << 20)
        return Fault("disk") if scratch.outgrows(self._folder / SCRATCH, room) else None
