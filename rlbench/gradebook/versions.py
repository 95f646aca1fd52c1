"""The forms that an assignment has had, and what changed between two of them."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

from rlbench.contracts.assignment import Assignment
from rlbench.contracts.results import TaskResult
from rlbench.gradebook.grades import Grade, Sheet


@dataclass(frozen=True)
class Change:
    """A student's grade before and after a new version."""

    student: str
    before: float
    after: float
    reasons: tuple[str, ...]


@dataclass(frozen=True)
class Version:
    assignment: Assignment
    fingerprints: Mapping[str, str]
    """By task name: a digest of the definition and of the code that grades it."""
    confined: bool
    release: str
    """Of rlbench."""
    number: int = 0
    """0 until it is stored."""
    created_at: datetime | None = None
    changes: tuple[Change, ...] = ()
    seed_set: str = ""
    """Names other seeds than the graded ones, for final standings. It is never stored."""

    @cached_property
    def keys(self) -> dict[str, str]:
        """By task name: what a result is stored under. It covers all that can alter a score."""
        setting = [sorted(self.assignment.packages), self.confined, self.seed_set]
        return {
            name: hashlib.sha256(json.dumps([fingerprint, *setting]).encode()).hexdigest()[:32]
            for name, fingerprint in self.fingerprints.items()
        }

    def differences(self, earlier: Version) -> list[str]:
        """In words. There are none if the two are the same."""
        old, new = (v.assignment.model_dump(mode="json") for v in (earlier, self))
        old_tasks, new_tasks = ({t["name"]: t for t in d.pop("tasks")} for d in (old, new))
        found = list(_edits(old | {"sandbox": earlier.confined}, new | {"sandbox": self.confined}))
        found += [f"{name}: removed" for name in old_tasks if name not in new_tasks]
        for name, task in new_tasks.items():
            if name not in old_tasks:
                found.append(f"{name}: added")
            elif edits := list(_edits(old_tasks[name], task)):
                found.append(f"{name}: {', '.join(edits)}")
            elif self.fingerprints[name] != earlier.fingerprints[name]:
                found.append(f"{name}: rlbench or a plugin now grades it differently")
        if not found and list(old_tasks) != list(new_tasks):
            found.append("the tasks are in another order")
        return found


def score_changes(before: Sheet, after: Sheet) -> tuple[Change, ...]:
    earlier = {grade.student.id: grade for grade in before.grades}
    return tuple(
        Change(new.student.id, old.score, new.score, tuple(_reasons(old, new)))
        for new in after.grades
        if (old := earlier.get(new.student.id)) and (old.score, old.final) != (new.score, new.final)
    )


def _edits(old: Mapping[str, Any], new: Mapping[str, Any], prefix: str = "") -> Iterator[str]:
    for key in {**old, **new}:
        was, now = old.get(key), new.get(key)
        if isinstance(was, dict) and isinstance(now, dict):
            yield from _edits(was, now, f"{prefix}{key}.")
        elif was != now:
            yield f"{prefix}{key} {_written(was)} → {_written(now)}"


def _written(value: Any) -> str:
    text = f"{value:g}" if isinstance(value, float) else json.dumps(value, ensure_ascii=False)
    return "unset" if value is None else text[:60]


def _reasons(old: Grade, new: Grade) -> Iterator[str]:
    if old.attempt and new.attempt and old.attempt.number != new.attempt.number:
        yield f"attempt {new.attempt.number} counts, not attempt {old.attempt.number}"
    earlier = {task.name: task for task in old.result.tasks}
    for task in new.result.tasks:
        was = earlier.pop(task.name, None)
        if was is None:
            yield f"{task.name}: added, {_verdict(task)}"
        elif (was.score, was.status) != (task.score, task.status):
            yield f"{task.name}: {_verdict(was)} → {_verdict(task)}"
    for task in earlier.values():
        yield f"{task.name}: removed, was {_verdict(task)}"
    if old.penalty != new.penalty:
        yield f"late penalty {old.penalty:g} → {new.penalty:g}"


def _verdict(task: TaskResult) -> str:
    causes = task.mistakes or [check.name for check in task.checks if check.status == "failed"]
    why = f" ({', '.join(causes)})" if causes else ""
    return f"{task.score:g}/{task.max_score:g} {task.status}{why}"
