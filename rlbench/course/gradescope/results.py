"""Gradescope's results.json, from what has been graded so far."""

from collections.abc import Mapping
from datetime import datetime
from statistics import fmean
from typing import Any

from rlbench.contracts.assignment import Assignment, Task
from rlbench.contracts.results import TaskResult
from rlbench.contracts.submission import Student
from rlbench.gradebook.grades import Attempt
from rlbench.gradebook.policy import StudentRecord
from rlbench.reports.student.feedback import feedback_text
from rlbench.reports.terminal import plain


def attempt_in(metadata: Mapping[str, Any]) -> Attempt:
    """When it came and when it was due, by submission_metadata.json and never by the clock."""
    # A user's own dates hold their extension.
    holders = [metadata, *metadata.get("users", [])]
    dues = [due for holder in holders if (due := (holder.get("assignment") or {}).get("due_date"))]
    return Attempt(
        source="submission",
        submitted_at=_time(metadata["created_at"]),
        extended_to=max(map(_time, dues), default=None),
    )


def results_document(
    assignment: Assignment, attempt: Attempt, results: Mapping[str, TaskResult]
) -> dict[str, Any]:
    grade = StudentRecord(
        assignment,
        Student(""),
        attempts=[attempt],
        adjustments=[],
        result=lambda source, task: results[task.name],
        last_share=lambda source, task: None,
    ).grade_of(attempt)
    shown = [results[task.name] for task in assignment.tasks if not task.hidden]
    # The other notes depend on hidden tasks too.
    notes = list(grade.notes[-1:]) if grade.late else []
    if any(result.status == "grader-error" for result in shown):
        notes.append(
            "Some tasks were not graded, so the score is not final. Tell the course staff."
        )
    return {
        "score": grade.score,
        "output": "\n".join(notes),
        # Gradescope would otherwise read students' text as HTML.
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "stdout_visibility": "hidden",
        "tests": [_test(task, results[task.name]) for task in assignment.tasks],
        "leaderboard": [
            {"name": result.name, "value": round(fmean(result.performance.normalized), 4)}
            for result in shown
            if result.performance
        ],
    }


def _test(task: Task, result: TaskResult) -> dict[str, Any]:
    return {
        "name": task.name,
        "score": result.score,
        "max_score": result.max_score,
        "status": "passed" if result.status == "passed" else "failed",
        "output": plain(feedback_text(result)).plain,
        "visibility": "after_published" if task.hidden else "visible",
        "extra_data": {"status": result.status, "mistakes": result.mistakes},
    }


def _time(text: str) -> datetime:
    return datetime.fromisoformat(text)
