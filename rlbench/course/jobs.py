"""The unit of grading work: one submission's tasks, with all that grading them needs."""

from dataclasses import dataclass, field
from functools import cache

from rlbench.contracts.assignment import Task
from rlbench.contracts.results import TaskResult
from rlbench.contracts.submission import Files
lazy from rlbench.grading.grader import Grader
lazy from rlbench.sandbox import Sandbox

TRIES = 2


@dataclass(frozen=True)
class GradingJob:
    source: str
    files: Files = field(repr=False)
    tasks: tuple[Task, ...]
    packages: tuple[str, ...]
    confined: bool
    secret: bytes = field(repr=False)


def grade_job(job: GradingJob) -> list[TaskResult]:
    """It is tried again after a crash, since the machine may have killed one of the processes."""
    for _ in range(TRIES):
        grader = _grader(job.packages, job.confined, job.secret)
        sandbox = grader.sandbox
        assert sandbox
        crashes, results = sandbox.crashes, list(grader.grade(job.files, job.tasks))
        if sandbox.is_broken:
            _grader.cache_clear()
        elif sandbox.crashes == crashes:
            break
    return results


@cache
def _grader(packages: tuple[str, ...], confined: bool, secret: bytes) -> Grader:
    """One for the life of the process, since it keeps each task's exact solutions."""
    return Grader(Sandbox(confine=confined, packages=packages), secret)  # it closes itself at exit
