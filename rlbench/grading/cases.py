"""Names one diagnostic run, so that a student can repeat it. It tells nothing of a graded seed."""

import re
import shlex
from typing import Any, NamedTuple

from rlbench.contracts.errors import InputError
from rlbench.contracts.results import SubmissionResult
from rlbench.engine.seeds import Seeds, derive

RUN = "run"  # in place of a probe's number: the task's own world
_ASSIGNMENT = "--assignment ASSIGNMENT"


def diagnostic_seed(secret: bytes, purpose: object) -> int:
    return int.from_bytes(derive(secret, "diagnostic", purpose)[:5], "big")


def diagnostic_seeds(seed: int) -> Seeds:
    return Seeds.of(str(seed).encode(), 0)


class Case(NamedTuple):
    subject: str
    """The algorithm of a probe, or the name of a task."""
    probe: str
    """RUN, or the probe's number followed by its flags: r for illegal actions, s for states and
    b for binary features."""
    seed: int
    step: int = 0

    @classmethod
    def parse(cls, text: str) -> Case:
        try:
            subject, probe, seed, step = text.rsplit("/", 3)
            case = cls(subject, probe, int(seed, 16), int(step))
            if case.seed >= 0 and (probe == RUN or -1 <= case.number < 100):
                return case
        except ValueError:
            pass
        raise InputError(f"{text!r} is not a case; copy one from the feedback")

    @property
    def number(self) -> int:
        return int(self.probe.rstrip("rsb"))

    def command(self, file: str, params: dict[str, Any]) -> str:
        """The arguments of `rlbench debug`."""
        words = [file, f"{self.subject}/{self.probe}/{self.seed:x}/{self.step}"]
        for name, value in params.items():
            words += ["--param", f"{name}={str(value).lower()}"]
        return shlex.join(words) + (f" {_ASSIGNMENT}" if self.probe == RUN else "")


def runnable(result: SubmissionResult, path: str, assignment: str) -> SubmissionResult:
    """`result`, with what the student gave to `check` filled into the commands in its feedback."""

    def filled(record: Any) -> Any:
        message = re.sub(
            r"(?<=rlbench debug )('.*?'|\S+)", lambda _: shlex.quote(path), record.message
        )
        message = message.replace(_ASSIGNMENT, shlex.join(["--assignment", assignment]))
        return record.model_copy(update={"message": message})

    tasks = tuple(
        filled(task).model_copy(update={"checks": tuple(map(filled, task.checks))})
        for task in result.tasks
    )
    return result.model_copy(update={"tasks": tasks})
