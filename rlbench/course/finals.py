"""Final standings. A board that students could watch rewards luck on its seeds; these are new."""

from dataclasses import replace
from datetime import UTC, datetime

from rlbench.contracts.errors import InputError
from rlbench.course.grading import Course
from rlbench.gradebook.standings import freeze, frozen_since, load_standings, open_tasks
from rlbench.gradebook.versions import Version


def run_finals(course: Course, version: Version) -> int:
    """Freezes the board and reruns it. Returns how many submissions rlbench failed on.

    The seeds follow from the time of the freeze, so running it again resumes and never redraws.
    """
    book, name = course.book, version.assignment.name
    if not (tasks := open_tasks(version.assignment)):
        raise InputError(f"{name} has no open task, and only those are ranked by performance")
    if not (moment := frozen_since(book, name)):
        freeze(book, name, moment := datetime.now(UTC))
    course.grade(version)  # which attempt counts may depend on work that still waits
    assignment = version.assignment.model_copy(update={"tasks": tasks})
    fresh = replace(version, assignment=assignment, seed_set=moment.isoformat())
    counted = {
        entrant.source
        for with_hidden in (False, True)
        for entrant in load_standings(book, name, with_hidden).entrants
    }
    course.grade(fresh, only=counted)
    if not (failed := counted & book.ungraded(fresh).keys()):
        freeze(book, name, moment, {task.name: fresh.keys[task.name] for task in tasks})
    return len(failed)
