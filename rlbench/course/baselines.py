"""Runs the built-in agents on each open task, once, for the boards to show beside the class."""

import logging
from contextlib import closing

from rlbench.contracts.assignment import Task
from rlbench.contracts.results import TaskResult
from rlbench.course.executor import Executor, Failure
from rlbench.gradebook import Gradebook, results
from rlbench.gradebook.standings import open_tasks
from rlbench.gradebook.versions import Version
lazy from rlbench.grading.open_tasks.baselines import baseline_results


def run_baselines(book: Gradebook, executor: Executor, version: Version, secret: bytes) -> None:
    with book.database.reading() as db:
        stored = results.load_verdicts(db, version.keys.values(), results.of_baselines)
    done = {key for _, key in stored}
    tasks = [t for t in open_tasks(version.assignment) if version.keys[t.name] not in done]
    with closing(executor.run(_run, [(task, secret) for task in tasks])) as outcomes:
        for (task, _), outcome in outcomes:
            if isinstance(outcome, Failure):  # no grade depends on them
                logging.warning("The baselines of %s failed: %s", task.name, outcome.reason)
                continue
            with book.database.writing() as db:
                for algorithm, result in outcome.items():
                    results.store_baseline(db, algorithm, version.keys[task.name], result)


def _run(job: tuple[Task, bytes]) -> dict[str, TaskResult]:
    return baseline_results(*job)
