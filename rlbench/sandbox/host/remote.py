"""A worker in another process. Nothing that it sends is trusted, sizes included."""

import math
import os
import pickle
import signal
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from threading import get_native_id
from typing import Any, NoReturn

import numpy as np
from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_jsonable_python

from rlbench.contracts.agent import Spec
from rlbench.contracts.arrays import Floats, Ints
from rlbench.sandbox import scratch
from rlbench.sandbox.faults import HEADLINES, Fault, StudentError, printable
from rlbench.sandbox.host.launchers import Process
from rlbench.sandbox.host.sources import Sources
from rlbench.sandbox.host.watchdog import Watchdog
from rlbench.sandbox.interface import Discovery, Entry, Limits, Plan, Shape, Steps, Table
from rlbench.sandbox.loading import MAX_NAME, Offer, combine, modules
from rlbench.sandbox.planning import iterates_kept
from rlbench.sandbox.wire import (
    ANSWER,
    CALL,
    CHUNK,
    COUNT,
    EXCHANGE,
    FAULT,
    HEADER,
    MAX_OUTPUT,
    OUTPUT,
    SCRATCH,
    TRACE,
    read_rest,
    send,
)

MAX_JSON = 1 << 18
MAX_WATCHED = 1 << 20  # numbers in one reply, since the worker holds them in the student's memory
GARBAGE = Fault("protocol")

_FAULT = TypeAdapter(Fault)
_OFFER = TypeAdapter(Offer)
_pack, _unpack = HEADER.pack, HEADER.unpack_from
_START, _ACTION = HEADER.size, np.dtype(np.int64)


class RemoteWorker:
    """A `Worker`, for one thread at a time."""

    def __init__(
        self, process: Process, folder: Path, sources: Sources, limits: Limits, seed: int
    ) -> None:
        self._process, self._folder, self._sources, self._limits = process, folder, sources, limits
        self._requests, self._replies = process.requests, process.replies
        self._serial = 0
        self._status: int | None = None
        self._error: StudentError | None = None
        self.on_crash: Callable[[], object] = lambda: None
        self._output: str | None = None
        self._greet(seed)
        self._watchdog = Watchdog(process, folder, limits, sources.size)

    def __enter__(self) -> RemoteWorker:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._output is None:
            try:
                self._end()
            finally:
                self._output = self.output
                scratch.remove(self._folder)

    @property
    def output(self) -> str:
        if self._output is not None:
            return self._output
        printed = self._read(OUTPUT, MAX_OUTPUT + 1)
        text = printable(printed[:MAX_OUTPUT].decode(errors="replace").replace("\r\n", "\n"))
        text = text.replace(f"{self._folder / SCRATCH}{os.sep}", "")  # as in warnings
        return f"{text}\n[the rest is not kept]" if len(printed) > MAX_OUTPUT else text

    @property
    def cpu_seconds(self) -> float:
        return self._watchdog.cpu_seconds

    def allow(self, cpu_seconds: float) -> None:
        """Set the limit for its whole life, to no more than it was opened with."""
        self._watchdog.limits = replace(self._limits, cpu_seconds=cpu_seconds)

    def discover(self, only: str | None = None) -> Discovery:
        offers, faults = [], []
        for file in modules(self._sources.files) if only is None else [only]:
            try:
                offers.append(self.offer(file))
            except StudentError as error:
                if self._error:
                    raise
                faults.append(self._sources.blame(file, error))
        return combine(offers, faults)

    def offer(self, file: str) -> Offer:
        offer = self._parse(_OFFER, self._call(MAX_JSON, "offer", file))
        for entry in offer.entries:
            names = entry.algorithm, entry.name
            plain = all(name.isprintable() and len(name) <= MAX_NAME for name in names)
            if not (plain and entry.module in ("", file) and self._sources.has(entry)):
                self._fail(GARBAGE)
        return offer

    def start(
        self, entry: Entry, specs: Sequence[Spec], params: Mapping[str, Any], seeds: Iterable[int]
    ) -> None:
        seeds = list(map(int, seeds))
        if not 0 < len(seeds) == len(specs):
            raise ValueError("each lane needs a spec and a seed")
        self._call(0, "start", entry, list(specs), to_jsonable_python(dict(params)), seeds)

    def exchange(self, steps: Steps) -> Ints:
        size = 8 * len(steps)
        reply = self._ask(EXCHANGE, steps.tobytes(), size)
        if len(reply) != size:
            self._fail(GARBAGE)
        return np.frombuffer(bytearray(reply), _ACTION)

    def watch(self, steps: Steps, method: str, shape: Shape) -> tuple[Ints, Floats]:
        cells, count = math.prod(shape), len(steps)
        if count > (batch := max(1, MAX_WATCHED // cells)):
            parts = [
                self.watch(steps[i : i + batch], method, shape) for i in range(0, count, batch)
            ]
            actions, tables = map(np.concatenate, zip(*parts, strict=True))
            return actions, tables
        numbers = self._numbers(count * (1 + cells), "watch", steps.tobytes(), method, shape)
        return numbers[:count].view(_ACTION), numbers[count:].reshape(count, *shape)

    def query(
        self, lane: int, method: str, arguments: Sequence[Any], shape: Shape | None
    ) -> Floats:
        read = (0,) if shape is None else shape
        return self._numbers(math.prod(read), "query", lane, method, arguments, shape).reshape(read)

    def plan(
        self,
        entry: Entry,
        spec: Spec,
        params: Mapping[str, Any],
        seed: int,
        table: Table,
        wants_policy: bool,
    ) -> Plan:
        states, actions = spec.n_states, spec.n_actions
        each = 8 * states * (1 + actions * wants_policy)
        arguments = entry, spec, to_jsonable_python(dict(params)), int(seed), table, wants_policy
        reply = self._call(COUNT.size + each * iterates_kept(spec), "plan", *arguments)
        kept, odd = divmod(len(reply) - COUNT.size, each)
        if odd or kept < 1 or not kept - 1 <= (yielded := COUNT.unpack_from(reply)[0]) < 2**32:
            self._fail(GARBAGE)
        numbers = np.frombuffer(reply, offset=COUNT.size).copy()
        values, policies = np.split(numbers, [kept * states])
        return Plan(
            values.reshape(kept, states),
            policies.reshape(kept, states, actions) if wants_policy else None,
            yielded,
        )

    def _greet(self, seed: int) -> None:
        """No student code has run yet, so a failure here is ours, and nothing needs watching."""
        greeting = pickle.dumps(("greet", [int(seed)]))
        answered = False
        try:
            with suppress(OSError):
                send(self._requests, _pack(CALL, 0, len(greeting)) + greeting)
                answered = os.read(self._replies, CHUNK) == _pack(ANSWER, 0, 0)
        finally:
            if not answered:
                self._release()
        if not answered:
            raise RuntimeError(f"a worker did not start (status {self._status}): {self.output}")

    def _numbers(self, count: int, name: str, *arguments: Any) -> Floats:
        reply = self._call(8 * count, name, *arguments)
        if len(reply) != 8 * count:
            self._fail(GARBAGE)
        return np.frombuffer(reply).copy()

    def _call(self, most: int, name: str, *arguments: Any) -> bytes:
        return self._ask(CALL, pickle.dumps((name, arguments)), most)

    def _ask(self, kind: int, body: bytes, most: int) -> bytes:
        """One round trip, for an answer of at `most` so many bytes."""
        if self._status is not None:
            raise self._error or RuntimeError("the worker is closed")
        watchdog = self._watchdog
        self._serial = serial = self._serial + 1
        watchdog.waiting = serial, get_native_id()
        try:
            send(self._requests, _pack(kind, serial, len(body)) + body)
            reply = os.read(self._replies, CHUNK)
        except OSError:
            reply = b""
        if len(reply) < _START:
            self._fail(GARBAGE if reply else None)
        kind, echo, size = _unpack(reply)
        if echo != serial or size > (most if kind == ANSWER else MAX_JSON if kind == FAULT else -1):
            self._fail(GARBAGE)
        reply = reply[_START:]
        if len(reply) != size and len(reply := read_rest(self._replies, reply, size)) != size:
            self._fail(GARBAGE if len(reply) > size else None)
        watchdog.waiting = None
        if watchdog.verdict:
            self._fail()
        if kind != ANSWER:
            raise self._explain(self._parse(_FAULT, reply))
        return reply

    def _parse[Parsed](self, adapter: TypeAdapter[Parsed], reply: bytes) -> Parsed:
        try:
            return adapter.validate_json(reply)
        except ValidationError:
            self._fail(GARBAGE)

    def _explain(self, fault: Fault) -> StudentError:
        if fault.cause not in HEADLINES:
            self._fail(GARBAGE)
        megabytes = {"memory": self._limits.memory_mb, "disk": self._limits.disk_mb}
        if fault.cause in megabytes:
            fault = fault._replace(detail=f"the limit is {megabytes[fault.cause]} MB")
        return fault.explain(self._sources.lines)

    def _fail(self, fault: Fault | None = None) -> NoReturn:
        """The worker has died, or must."""
        status = self._end()
        fault = self._watchdog.verdict or fault or _cause_of_death(status)
        if fault.cause == "crash":
            self.on_crash()
        places = self._sources.places_in(self._read(TRACE, 1 << 16))
        self._error = self._explain(fault._replace(places=places))
        raise self._error from None

    def _end(self) -> int:
        if self._status is None:
            self._watchdog.stop()
            self._release()
        return self._status or 0

    def _release(self) -> None:
        self._status = 0
        try:
            self._status = self._process.reap()
        finally:
            os.close(self._requests)
            os.close(self._replies)

    def _read(self, name: str, most: int) -> bytes:
        with suppress(OSError), (self._folder / name).open("rb") as file:
            return file.read(most)
        return b""


def _cause_of_death(status: int) -> Fault:
    if 0 <= status < 256:
        return Fault("exit", f"the process ended with status {status}")
    if status > 0 or sys.platform == "win32":
        return Fault("crash", f"status {status:#x}")
    if status == -signal.SIGKILL:  # as we do ourselves to one that hangs up
        return Fault("crash", "it was killed, or it closed the pipe that the grader uses")
    name = next((known.name for known in signal.Signals if known == -status), -status)
    return Fault("crash", f"{signal.strsignal(-status)} (signal {name})")
