"""The processors that this process may use."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def paces() -> Iterator[int]:
    """Steps for each call of compiled code, which cannot be interrupted: as many as are quick."""
    steps = 2**12
    while True:
        start = time.perf_counter()
        yield steps
        quick = time.perf_counter() - start < 0.05
        steps = min(2 * steps, 2**20) if quick else max(steps // 2, 2**6)


def share_out[Job](
    work: Callable[[Iterator[Job]], Iterator[None]], jobs: Sequence[Job], threads: int
) -> None:
    """Run `work` on each thread, all taking from the same `jobs`.

    It yields wherever it can be stopped, as it is if another thread fails or is interrupted.
    """
    left, abandoned = iter(jobs), False

    def drain() -> None:
        nonlocal abandoned
        try:
            for _ in work(left):
                if abandoned:
                    return
        except BaseException:
            abandoned = True
            raise

    with ThreadPoolExecutor(threads) as pool:
        try:
            others = [pool.submit(drain) for _ in range(min(threads, len(jobs)) - 1)]
            drain()
            for other in others:
                other.result()
        finally:
            abandoned = True
