"""Keeps compiled code on disk, wherever rlbench is installed, and loads it quickly."""

import os
import stat
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from numba import njit
from numba.core import config
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys


class _Cache(FunctionCache):  # type: ignore[misc]
    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """numba would first load all that it needs to compile, SciPy included."""
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):  # a full disk costs only the next run's time
            super().save_overload(sig, data)


def kernel[Function: Callable[..., Any]](**options: Any) -> Callable[[Function], Function]:
    """Compiles with numba's `options`, and caches. It misses changes to callees in other files."""
    compile = njit(error_model="numpy", no_cfunc_wrapper=True, **options)
    return lambda function: cached(compile(function))


def cached(dispatcher: Any) -> Any:
    """Unlike `njit(cache=True)`, it copes if neither the code's folder nor home is writable."""
    if not config.DISABLE_JIT:
        with suppress(RuntimeError, OSError):
            dispatcher._cache = _cache_for(dispatcher.py_func)
    return dispatcher


def _cache_for(function: Any) -> _Cache:
    try:
        return _Cache(function)
    except RuntimeError:
        usual, config.CACHE_DIR = config.CACHE_DIR, str(_private_folder())
        try:
            return _Cache(function)
        finally:
            config.CACHE_DIR = usual


def _private_folder() -> Path:
    """Whoever can write to a cache can run code as its reader."""
    if not hasattr(os, "getuid"):
        raise PermissionError
    folder = Path(tempfile.gettempdir(), f"rlbench-cache-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    status = folder.lstat()
    if status.st_uid != os.getuid() or status.st_mode != stat.S_IFDIR | 0o700:
        raise PermissionError(folder)
    return folder
