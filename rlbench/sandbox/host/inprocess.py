"""A `Worker` with no process and no limits, for notebooks, tests and debuggers."""

import importlib
import linecache
import sys
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np

from rlbench.contracts.agent import Solver, Spec
from rlbench.contracts.arrays import Floats, Ints
from rlbench.contracts.errors import InputError
from rlbench.sandbox.faults import Breach, describe
from rlbench.sandbox.interface import Discovery, Entry, Plan, Shape, Steps, Table
from rlbench.sandbox.loading import Offer, Submission, combine, entry_for, modules, source_file
from rlbench.sandbox.runner import Runner


class InProcess:
    """Runs `classes` in the calling process. With `raw`, their exceptions pass untouched."""

    output = ""  # what they print goes where it always does

    def __init__(self, classes: Iterable[type], raw: bool = False) -> None:
        classes = list(classes)
        bases = {base for cls in classes for base in cls.__mro__}
        paths = {source_file(base) for base in bases} - {source_file(Solver), ""}
        self._names = {path: Path(path).name for path in paths}
        self._classes = {entry_for(cls, self._names.get): cls for cls in classes}
        self._raw = raw
        self._runner = Runner()
        self._began = time.process_time()

    def __enter__(self) -> InProcess:
        return self

    def __exit__(self, *_: object) -> None:
        self._runner = Runner()

    @property
    def cpu_seconds(self) -> float:
        return time.process_time() - self._began

    def discover(self, only: str | None = None) -> Discovery:
        entries = [entry for entry in self._classes if only in (None, entry.file)]
        return combine([Offer(entries, bases=[], hooked=False)])

    def start(
        self, entry: Entry, specs: Sequence[Spec], params: Mapping[str, Any], seeds: Iterable[int]
    ) -> None:
        self._call(self._runner.start, self._classes[entry], specs, params, list(seeds))

    def exchange(self, steps: Steps) -> Ints:
        return np.frombuffer(self._call(self._runner.exchange, steps.tobytes()), np.int64).copy()

    def watch(self, steps: Steps, method: str, shape: Shape) -> tuple[Ints, Floats]:
        actions, tables = self._call(self._runner.watch, steps.tobytes(), method, shape)
        return np.frombuffer(actions, np.int64).copy(), tables

    def query(
        self, lane: int, method: str, arguments: Sequence[Any], shape: Shape | None
    ) -> Floats:
        return self._call(self._runner.query, lane, method, deepcopy(arguments), shape)

    def plan(
        self,
        entry: Entry,
        spec: Spec,
        params: Mapping[str, Any],
        seed: int,
        table: Table,
        wants_policy: bool,
    ) -> Plan:
        cls = self._classes[entry]
        return self._call(self._runner.plan, cls, spec, params, seed, table, wants_policy)

    def _call[Result](self, function: Callable[..., Result], *arguments: Any) -> Result:
        try:
            return function(*arguments)
        except (Exception, SystemExit) as error:
            if self._raw and not isinstance(error, Breach):
                raise
            paths = {name: path for path, name in self._names.items()}
            fault = describe(error, self._names.get)
            raise fault.explain(lambda name: linecache.getlines(paths[name])) from error


_unload = ExitStack()


def load_classes(path: str | Path) -> list[type]:
    """Import a student's file or folder into this process, unconfined, and give its classes.

    The modules of the previous call are forgotten, since these may have the same names.
    """
    path = Path(path).resolve()
    if not path.is_dir() and not (path.is_file() and path.suffix == ".py"):
        raise InputError(f"{path}: this is not a Python file or a folder")
    _unload.close()
    importlib.invalidate_caches()
    linecache.checkcache()
    submission = Submission(path if path.is_dir() else path.parent)
    files = path.rglob("*.py") if path.is_dir() else [path]
    names = modules(file.relative_to(submission.root).as_posix() for file in files)
    search_path, loaded, no_cache = sys.path.copy(), set(sys.modules), sys.dont_write_bytecode
    sys.dont_write_bytecode = True  # a cache can miss an edit made in the same second
    try:
        offers = [submission.offer(name) for name in names if "/." not in f"/{name}"]
    finally:
        sys.dont_write_bytecode = no_cache
        added = [folder for folder in sys.path if folder not in search_path]
        sys.path[:] = search_path + added  # last, so that they hide nothing from our own imports
        _unload.callback(_forget, submission, loaded, added)
    return [submission.find(entry) for entry in combine(offers).entries]


def _forget(submission: Submission, loaded_before: set[str], folders: list[str]) -> None:
    for name in list(filter(submission.owns, sys.modules.keys() - loaded_before)):
        del sys.modules[name]
    sys.path[:] = [folder for folder in sys.path if folder not in folders]
