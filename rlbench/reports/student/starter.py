"""What `rlbench new` hands out: starter files, a handout, and the assignment's public part."""

import re

import tomli_w
from jinja2 import Environment, PackageLoader, StrictUndefined

from rlbench.contracts.agent import OPEN
from rlbench.contracts.algorithm import Learning, Planning
from rlbench.contracts.assignment import Assignment
from rlbench.contracts.game import Game
from rlbench.registry import installed
lazy from rlbench.grading.exercise import Exercise
lazy from rlbench.grading.learners.recorder import has_binary_probes, stated

GAME_FILE = "game_agent.py"
_TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.tests |= {
    "learning": lambda algorithm: isinstance(algorithm, Learning),
    "planning": lambda algorithm: isinstance(algorithm, Planning),
}


def _words(algorithm: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", algorithm.lower())


def file_for(algorithm: str) -> str:
    return "open_agent.py" if algorithm == OPEN else "_".join(_words(algorithm)) + ".py"


def starter_files(assignment: Assignment) -> dict[str, str]:
    """A Python file for each algorithm of a task that is not hidden."""
    tasks, worlds = [task for task in assignment.tasks if not task.hidden], installed().environments
    games = [task for task in tasks if issubclass(worlds.get(task.environment, object), Game)]
    names = dict.fromkeys(task.algorithm for task in tasks if task not in games)
    player = {GAME_FILE: _TEMPLATES.get_template("game_agent.py.jinja").render()} if games else {}
    return player | {
        file_for(name): _TEMPLATES.get_template("agent.py.jinja").render(
            id=name,
            name="My" + "".join(map(str.capitalize, _words(name))),
            algorithm=installed().algorithms.get(name),
            anchored=any(task.baseline for task in tasks if task not in games),
        )
        for name in names
    }


def handout(assignment: Assignment) -> str:
    exercises = [Exercise(task, installed()) for task in assignment.tasks if not task.hidden]
    return _TEMPLATES.get_template("handout.md.jinja").render(
        assignment=assignment,
        exercises=exercises,
        file_for=file_for,
        GAME_FILE=GAME_FILE,
        has_binary_probes=has_binary_probes,
        stated=stated,
    )


def as_toml(assignment: Assignment) -> str:
    written = assignment.model_dump(mode="json", exclude_defaults=True, exclude_none=True)
    tasks = written.pop("tasks")
    # One [[tasks]] table each, which the writer would otherwise fold into an array if short.
    blocks = (
        tomli_w.dumps({"tasks": task}).replace("[tasks]\n", "[[tasks]]\n", 1) for task in tasks
    )
    return "\n".join([tomli_w.dumps(written), *blocks])


def for_students(assignment: Assignment) -> Assignment:
    """With the hidden tasks left out, and only their worth kept."""

    shown = tuple(task for task in assignment.tasks if not task.hidden)
    return assignment.model_copy(update={"tasks": shown, "hidden_points": assignment.unseen_points})
