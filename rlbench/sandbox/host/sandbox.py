"""Opens workers for submissions."""

import os
import tempfile
import weakref
from collections.abc import Mapping, Sequence
from pathlib import Path

from rlbench.contracts.errors import InputError
from rlbench.sandbox import scratch
from rlbench.sandbox.host import system
from rlbench.sandbox.host.launchers import Forker, Spawner
from rlbench.sandbox.host.remote import RemoteWorker
from rlbench.sandbox.host.sources import Sources
from rlbench.sandbox.interface import Limits
from rlbench.sandbox.wire import SCRATCH, UNCONFINED, Setup
lazy from rlbench.sandbox.host.packages import compile_bytecode, locate


class Sandbox:
    """`confine` is True to insist on confinement, None to use it if there is any, or False.

    `packages` are the top-level names that submissions may import, besides the usual ones.
    Threads may share a sandbox; processes need one each.
    """

    def __init__(self, confine: bool | None = True, packages: Sequence[str] = ()) -> None:
        self.packages = tuple(packages)
        self.crashes = 0
        """How many workers have died of a signal that the sandbox did not send."""
        self.confinement = UNCONFINED if confine is False else system.best_confinement()
        if confine and self.confinement == UNCONFINED:
            raise InputError(
                "this system cannot confine students' code, which could then read or change your "
                "files and the grades. Grade on Linux 5.13 or later (WSL 2 will do) with Landlock "
                "enabled and libseccomp installed, or as root in a Linux container. "
                "If you trust every submission, pass --no-sandbox."
            )
        homes: dict[str, str] = {}
        companions: list[str] = []
        if packages:
            homes, companions = locate(packages)
            compile_bytecode(homes)
        self._root = Path(tempfile.mkdtemp(prefix=scratch.PREFIX)).resolve()
        setup = Setup(str(self._root), self.confinement, homes, companions)
        self._launcher = Forker(setup) if system.can_fork() else Spawner(setup)
        self._finalizer = weakref.finalize(self, _close, self._launcher, self._root, os.getpid())

    def __enter__(self) -> Sandbox:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def is_broken(self) -> bool:
        """Its template has been found dead, so it can open no more workers."""
        return self._launcher.is_broken

    def close(self) -> None:
        self._finalizer()

    def open(self, files: Mapping[str, bytes], limits: Limits, seed: int = 0) -> RemoteWorker:
        """A new worker with `files`, none imported yet. `seed` seeds the global generators."""
        folder, sources = Path(tempfile.mkdtemp(dir=self._root)), Sources(files)
        try:
            sources.write(folder / SCRATCH)
            process = self._launcher.launch(folder, limits)
            worker = RemoteWorker(process, folder, sources, limits, seed)
        except BaseException:
            scratch.remove(folder)
            raise
        worker.on_crash = self._count_crash
        return worker

    def _count_crash(self) -> None:
        self.crashes += 1


def _close(launcher: Forker | Spawner, root: Path, owner: int) -> None:
    if os.getpid() == owner:  # and not a fork of it, on its way out
        launcher.close()
        scratch.remove(root)
