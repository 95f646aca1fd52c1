"""What the kernel forbids a worker. Prepared once in the template, and entered after each fork."""

import ctypes
import os
import signal
import struct
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rlbench.sandbox.child.imports import Imports
from rlbench.sandbox.wire import LANDLOCK, SCRATCH, UNPRIVILEGED, Setup

if TYPE_CHECKING:
    from landlock import Ruleset

PR_SET_PDEATHSIG, PR_SET_SECCOMP, PR_SET_NO_NEW_PRIVS = 1, 22, 38
SECCOMP_MODE_FILTER = 2
CAPABILITY_VERSION_3, CAP_DAC_READ_SEARCH = 0x20080522, 2
SPARE_USERS = range(61184, 65520)  # systemd keeps these free of accounts, for passing use
SYSTEM_FILES = ("/dev/urandom", "/etc/ld.so.cache", "/etc/localtime")

_libc = ctypes.CDLL(None, use_errno=True)


class Unconfined:
    descriptors: tuple[int, ...] = ()
    """The open files that `enter` needs."""

    def enter(self, folder: Path, template: int) -> Path:
        """Confine this process, and give the path by which it reaches its scratch folder."""
        scratch = self._restrict(folder)
        _prctl(PR_SET_PDEATHSIG, signal.SIGKILL)  # only now, since a change of user clears it
        if os.getppid() != template:
            raise RuntimeError("the template has gone")
        self._seal()
        return scratch

    def _restrict(self, folder: Path) -> Path:
        return folder / SCRATCH

    def _seal(self) -> None:
        pass


class _Filtered(Unconfined):
    def __init__(self, may_write: bool) -> None:
        from rlbench.sandbox.child.syscalls import Filter

        self._filter = Filter(may_write)

    def _seal(self) -> None:
        program = ctypes.create_string_buffer(code := self._filter.program())
        header = ctypes.create_string_buffer(
            struct.pack("HP", len(code) // 8, ctypes.addressof(program))
        )
        _prctl(PR_SET_NO_NEW_PRIVS, 1)
        _prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, ctypes.addressof(header))


class Landlocked(_Filtered):
    """Two rulesets, both of which must allow an access.

    The first is built once: it lists the libraries piece by piece, since other packages are often
    installed inside their folders. The second is quick to build, and tells the workers apart.
    """

    def __init__(self, setup: Setup, imports: Imports) -> None:
        from landlock import FSAccess, Ruleset

        super().__init__(may_write=True)
        self._ruleset, self._access = Ruleset, FSAccess
        standard, libraries = list(map(Path, imports.standard)), _library_folders()
        packages = [*imports.package_paths(), *filter(Path.exists, map(Path, SYSTEM_FILES))]
        self._readable = self._grants([*standard, *libraries, *packages])
        pieces = [*_standard_modules(standard), *_shared_objects(libraries), *packages]
        self._shared = self._allowing(self._grants(pieces), setup.root)
        self._shared.allow(*standard, rules=FSAccess.READ_DIR)
        self.descriptors = (self._shared._fd,)

    def _grants(self, readable: Iterable[Path]) -> list[tuple[str, Any]]:
        access = self._access
        read_file, read_folder = access.READ_FILE, access.READ_FILE | access.READ_DIR
        grants = [(str(path), read_folder if path.is_dir() else read_file) for path in readable]
        return [*grants, (os.devnull, read_file | access.WRITE_FILE)]

    def _allowing(self, grants: Iterable[tuple[str, Any]], writable: Path | str) -> Ruleset:
        rules = self._ruleset()
        for path, access in grants:
            rules.allow(path, rules=access)
        rules.allow(writable)
        return rules

    def _restrict(self, folder: Path) -> Path:
        # The long one goes last, as each layer copies those before it.
        for rules in (self._allowing(self._readable, folder / SCRATCH), self._shared):
            rules.apply()
            os.close(rules._fd)
        # Root keeps one power, as Python may be in another user's home. Landlock still binds it.
        header = ctypes.create_string_buffer(struct.pack("Ii", CAPABILITY_VERSION_3, 0))
        held = (ctypes.c_uint32 * 6)()
        _check(_libc.capget(header, held))
        kept = held[0] & 1 << CAP_DAC_READ_SEARCH
        _check(_libc.capset(header, (ctypes.c_uint32 * 6)(kept, kept)))
        return folder / SCRATCH


class Unprivileged(_Filtered):
    """For root without Landlock: a user who owns nothing but the submission, and cannot write."""

    def __init__(self, setup: Setup, imports: Imports) -> None:
        super().__init__(may_write=False)
        Path(setup.root).chmod(0o711)
        self._handles: list[int] = []
        imports.relocate(self._reachable)
        self.descriptors = tuple(self._handles)

    def _reachable(self, folder: str) -> str:
        """A path to `folder` for a user who may not pass through its parents, such as /root."""
        real = Path(folder).resolve()  # a link on the way to it may lie in a closed folder
        if all(parent.stat().st_mode & 0o001 for parent in real.parents):
            return str(real)
        self._handles.append(os.open(folder, os.O_PATH))
        return f"/proc/self/fd/{self._handles[-1]}"

    def _restrict(self, folder: Path) -> Path:
        user = SPARE_USERS[os.getpid() % len(SPARE_USERS)]
        for path in [folder, *folder.rglob("*")]:
            os.chown(path, user, user)
        scratch = Path(self._reachable(str(folder)), SCRATCH)
        os.setgroups([])
        os.setresgid(user, user, user)
        os.setresuid(user, user, user)
        return scratch


def prepare(setup: Setup, imports: Imports) -> Unconfined:
    kind = {LANDLOCK: Landlocked, UNPRIVILEGED: Unprivileged}.get(setup.confinement)
    return kind(setup, imports) if kind else Unconfined()


def _library_folders() -> set[Path]:
    """Where the standard library's extension modules find the C libraries that they need."""
    lines = Path("/proc/self/maps").read_text(errors="replace").splitlines()
    mapped = [Path(line.split(maxsplit=5)[-1]) for line in lines]
    system = {path.parent for path in mapped if path.name.startswith(("libc.so", "libc-", "ld-"))}
    return {path.resolve() for path in [*system, Path(sys.base_prefix, "lib")] if path.is_dir()}


def _shared_objects(folders: Iterable[Path]) -> Iterator[Path]:
    for folder in folders:
        yield from filter(Path.is_file, folder.glob("lib*.so*"))


def _standard_modules(folders: Iterable[Path]) -> Iterator[Path]:
    for folder in folders:
        for path in folder.iterdir():
            if path.name not in ("site-packages", "dist-packages") and path.exists():
                yield path


def _prctl(option: int, *arguments: int) -> None:
    _check(_libc.prctl(option, *map(ctypes.c_ulong, [*arguments, 0, 0, 0, 0][:4])))


def _check(result: int) -> None:
    if result != 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
