"""What this system offers: fork, and a way to confine a worker."""

import ctypes
import errno
import os
import sys
from importlib import import_module
from pathlib import Path

lazy from landlock import landlock_abi_version

from rlbench.sandbox.wire import LANDLOCK, UNCONFINED, UNPRIVILEGED


def can_fork() -> bool:
    """macOS has fork, but its system libraries, which NumPy uses, do not survive one."""
    return sys.platform == "linux" and hasattr(os, "fork") and _imports("resource", "fcntl")


def best_confinement() -> str:
    if not (can_fork() and _has_seccomp()):
        return UNCONFINED
    if _has_landlock():
        return LANDLOCK
    return UNPRIVILEGED if _can_change_user() else UNCONFINED


def _imports(*names: str) -> bool:
    try:
        return all(map(import_module, names))
    except ImportError, RuntimeError, OSError:  # pyseccomp, without libseccomp
        return False


def _has_seccomp() -> bool:
    """A kernel that takes filters complains of a null one's address, and others of the request."""
    set_seccomp, mode_filter = 22, ctypes.c_ulong(2)
    ctypes.CDLL(None, use_errno=True).prctl(set_seccomp, mode_filter, None, None, None)
    complaint = ctypes.get_errno()
    ctypes.set_errno(0)  # the landlock package would take it for its own
    return complaint == errno.EFAULT and _imports("pyseccomp")


def _has_landlock() -> bool:
    try:
        return bool(landlock_abi_version() > 0)
    except ImportError, OSError, ValueError:  # the last, as it parses an odd kernel's version
        return False


def _can_change_user() -> bool:
    """Root of a user namespace may have no other user to become."""
    if os.geteuid() != 0:
        return False
    users = Path("/proc/self/uid_map")
    return not users.exists() or sum(map(int, users.read_text().split()[2::3])) >= 65536
