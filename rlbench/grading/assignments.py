"""Loads an assignment, and refuses one that cannot be graded fairly."""

import json
from hashlib import blake2b
from itertools import chain, count
from pathlib import Path

from rlbench.contracts.assignment import Assignment, Task
from rlbench.contracts.errors import InputError, read_toml, validated
from rlbench.grading.exercise import Exercise
from rlbench.registry import Registry, installed

GRADER_VERSION = 2  # raise it whenever a change to the checks could alter a score


def read_assignment(name: str | Path, registry: Registry | None = None) -> tuple[Assignment, Path]:
    """An assignment as written, with its tasks named, and the folder that its paths start from."""
    registry, path = registry or installed(), Path(name)
    if str(name) not in registry.assignments and (path.suffix.lower() == ".toml" or path.is_file()):
        return _named(validated(Assignment, read_toml(path), str(path))), path.parent
    return _named(registry.assignments[str(name)]), Path()


def load_assignment(name: str | Path, registry: Registry | None = None) -> Assignment:
    """A built-in assignment or a TOML file, checked, and needing no file to be graded later."""
    assignment, folder = read_assignment(name, registry)
    tasks = [resolve(task, folder, registry, str(name)) for task in assignment.tasks]
    return assignment.model_copy(update={"tasks": tuple(tasks)})


def resolve(task: Task, folder: Path, registry: Registry | None, where: str) -> Task:
    try:
        exercise = Exercise(task, registry or installed(), folder)
        if stated := exercise.baseline:
            stated.require_learning()
            baseline = {"baseline": stated.algorithm.id, "baseline_params": stated.given}
            task = task.model_copy(update=baseline)
        elif exercise.game:
            task = task.model_copy(update={"baseline": exercise.game.opponent().algorithm})
    except InputError as error:
        raise InputError(f"{where}: task {task.name!r}: {error}") from None
    environment = exercise.problem.environment
    filled = {"environment": environment.id, "settings": environment.written()}
    return task.model_copy(update=filled | exercise.problem.budget._asdict())


def fingerprint(task: Task, registry: Registry | None = None) -> str:
    """A digest of everything that a task's score depends on, but for the code and the secret."""
    registry = registry or installed()
    algorithm = registry.algorithms.get(task.baseline or task.algorithm)
    worlds = registry.layers(task.environment, task.settings)
    versions = [GRADER_VERSION, algorithm and algorithm.version, *(w.version for w in worlds)]
    definition = task.model_dump(mode="json", exclude={"hidden", "params"}, exclude_defaults=True)
    text = json.dumps([versions, definition, sorted(task.params.items())])
    return blake2b(text.encode(), digest_size=16).hexdigest()


def _named(assignment: Assignment) -> Assignment:
    """An unnamed task takes its algorithm's name, and a number if that is taken.

    Hidden tasks choose last, or a number would give one away.
    """
    tasks = list(assignment.tasks)
    for index, task in sorted(enumerate(tasks), key=lambda item: item[1].hidden):
        if not task.name:
            taken = {other.name for other in tasks}
            names = chain([task.algorithm], (f"{task.algorithm}-{n}" for n in count(2)))
            name = next(name for name in names if name not in taken)
            tasks[index] = task.model_copy(update={"name": name})
    return assignment.model_copy(update={"tasks": tuple(tasks)})
