"""Grades one submission. The result depends on the secret, the files and the task alone."""

import re
import traceback
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Protocol

from rlbench.contracts.algorithm import Algorithm, Learning, Planning
from rlbench.contracts.assignment import Task
from rlbench.contracts.errors import unknown
from rlbench.contracts.results import AMBIGUOUS, Check, Status, TaskResult
from rlbench.engine.seeds import derive
from rlbench.grading.candidate import BASE_CPU, Candidate, Judgement, Opener
from rlbench.grading.exercise import Exercise
from rlbench.grading.learners.judge import LearnerJudge
from rlbench.grading.open_tasks.anchored import AnchoredJudge
from rlbench.grading.open_tasks.games import GameJudge
from rlbench.grading.open_tasks.regret import OpenJudge
from rlbench.grading.planners.judge import PlannerJudge
from rlbench.registry import Registry, installed
from rlbench.sandbox import Discovery, Limits, Sandbox, StudentError, Survey

PACKAGE_SECONDS = 5.0


class Judge(Protocol):
    exercise: Exercise

    def judge(self, candidate: Candidate) -> Judgement: ...


class Grader:
    """Keep one for many submissions: it remembers each task's exact answers."""

    def __init__(
        self, sandbox: Sandbox | None, secret: bytes, registry: Registry | None = None
    ) -> None:
        """Without a sandbox it can grade only what `grade_found` is given."""
        self.sandbox, self.secret = sandbox, secret
        self.registry = registry or installed()
        self._import_seconds = PACKAGE_SECONDS * bool(sandbox and sandbox.packages)
        self._judges: dict[str, Judge] = {}

    def grade(self, files: Mapping[str, bytes], tasks: Sequence[Task]) -> Iterator[TaskResult]:
        """Never raises for a task: a fault of ours gives the status `grader-error`."""
        try:
            survey = self.survey(files)
        except Exception:
            yield from [_our_fault(task) for task in tasks]
        else:
            with suppress(OSError, RuntimeError), survey:  # a broken sandbox cannot close it
                yield from self.grade_found(survey.found, survey.open, tasks)

    def survey(self, files: Mapping[str, bytes]) -> Survey:
        assert self.sandbox is not None
        return Survey(self.sandbox, files, Limits(BASE_CPU + self._import_seconds))

    def grade_found(
        self, found: Discovery, opener: Opener, tasks: Sequence[Task]
    ) -> Iterator[TaskResult]:
        for task in tasks:
            try:
                yield self._grade(found, opener, task)
            except Exception:
                yield _our_fault(task)

    def judge_for(self, task: Task) -> Judge:
        if (key := task.model_dump_json()) not in self._judges:
            exercise = Exercise(task, self.registry)
            secret, algorithm = derive(self.secret, "task", task.name), exercise.algorithm
            if isinstance(algorithm, Learning):
                self._judges[key] = LearnerJudge(exercise, algorithm, secret)
            elif isinstance(algorithm, Planning):
                self._judges[key] = PlannerJudge(exercise, algorithm, secret)
            elif exercise.game:
                self._judges[key] = GameJudge(exercise, exercise.game, secret)
            elif exercise.baseline:
                self._judges[key] = AnchoredJudge(exercise, exercise.baseline, secret)
            else:
                self._judges[key] = OpenJudge(exercise, secret)
        return self._judges[key]

    def _grade(self, found: Discovery, opener: Opener, task: Task) -> TaskResult:
        entries = [entry for entry in found.entries if entry.algorithm == task.algorithm]
        if not entries:
            return _result(task, *self._absence(found, task))
        judge = self.judge_for(task)
        base = _base(isinstance(judge.exercise.algorithm, Planning), bool(judge.exercise.game))
        # Games' open tasks and others may share an assignment, with a class for each.
        entries = [e for e in entries if e.afterstates == bool(judge.exercise.game)] or entries[:1]
        if len(entries) > 1:
            where = " and ".join(f"{e.name} ({e.file}, line {e.line})" for e in entries[:5])
            message = f"{AMBIGUOUS} {where} each answer {task.algorithm!r}. Keep one."
            return _result(task, "error", message)

        entry = entries[0]
        if _base(entry.planner, entry.afterstates) != base:
            message = (
                f"{entry.name} ({entry.file}, line {entry.line}) must subclass rlbench.{base}."
            )
            return _result(task, "error", message)
        candidate = Candidate(entry, task, opener, self._import_seconds)
        try:
            return result_of(task, judge.judge(candidate), candidate.output)
        except StudentError as error:
            signs = _symptoms(judge.exercise.algorithm, error)
            return _result(task, "error", _told(error), checks=signs, output=candidate.output)

    def _absence(self, found: Discovery, task: Task) -> tuple[Status, str]:
        """A file that did not import is to blame if it declares this algorithm, or else none."""
        blamed = [fault for fault in found.faults if task.algorithm in fault.algorithms]
        if blamed := blamed or [fault for fault in found.faults if not fault.algorithms]:
            return "error", str(blamed[0])
        message = f'No subclass of rlbench.Agent or Planner has `algorithm = "{task.algorithm}"`.'
        known = [*self.registry.algorithms, "open"]
        for entry in found.entries:
            if entry.algorithm not in known:
                problem = unknown("algorithm", entry.algorithm[:60], known)
                return "missing", f"{message} {entry.name} ({entry.file}) names an {problem}"
        for entry in found.unnamed[:1]:
            message += f" {entry.name} ({entry.file}, line {entry.line}) sets no `algorithm`."
        return "missing", message


def result_of(task: Task, judgement: Judgement, output: str = "") -> TaskResult:
    passed = all(check.status == "passed" for check in judgement.checks)
    score = task.points if passed else round(sum(check.score for check in judgement.checks), 4)
    status: Status = "passed" if passed else "failed"
    return _result(task, status, score=score, output=output, **judgement._asdict())


def _result(task: Task, status: Status, message: str = "", **fields: object) -> TaskResult:
    known = {"name": task.name, "algorithm": task.algorithm, "max_score": task.points}
    return TaskResult.model_validate(known | {"status": status, "message": message} | fields)


def _base(planner: bool, afterstates: bool) -> str:
    return "Planner" if planner else "AfterstateAgent" if afterstates else "Agent"


def _our_fault(task: Task) -> TaskResult:
    """Call while handling the exception."""
    traceback.print_exc()
    message = "The grader failed, through no fault of this submission. It has not been judged."
    return _result(task, "grader-error", message)


def _told(error: StudentError) -> str:
    """A method that is not written yet, as in a starter file, needs no more than a line."""
    headline = str(error).partition("\n")[0]
    return headline if ": NotImplementedError" in headline else str(error)


def _symptoms(algorithm: Algorithm | None, error: StudentError) -> list[Check]:
    return [
        Check(name="runs", status="failed", message=f"Likely cause: {s.cause}", mistakes=(s.id,))
        for s in (algorithm.symptoms if algorithm else ())
        if re.search(s.pattern, str(error))
    ][:1]
