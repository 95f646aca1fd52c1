"""Repeats a case from the feedback in this process, and stops just before the step at fault."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from rlbench.contracts.agent import Solver
from rlbench.contracts.algorithm import Learning, Planning
from rlbench.contracts.assignment import Task
from rlbench.contracts.errors import InputError
from rlbench.engine.experiment import params_of
from rlbench.engine.games.pairing import plays_afterstates
from rlbench.engine.games.runs import WorkerPlayer
from rlbench.engine.running.batch import Batch
from rlbench.engine.seeds import PUBLIC
from rlbench.grading.cases import RUN, Case, diagnostic_seeds
from rlbench.grading.exercise import Exercise
from rlbench.grading.learners.recorder import probe_of
from rlbench.grading.open_tasks.games import GameJudge
from rlbench.grading.planners.puzzles import probe_puzzle, solve_puzzle, task_puzzle
from rlbench.grading.selfcheck import SelfCheck
from rlbench.registry import installed
from rlbench.sandbox import InProcess


def debug(
    classes: type[Solver] | Sequence[type[Solver]],
    case: str,
    params: Mapping[str, Any] | None = None,
    assignment: str | Path | None = None,
) -> None:
    """Calls `breakpoint()`, so it stops in whichever debugger is set up: step into the next call.

    An exception in the agent passes through untouched.
    """
    parsed, exercise = Case.parse(case), None
    if parsed.probe == RUN:
        check = SelfCheck(assignment, [parsed.subject])
        task: Task = check.tasks[0]
        exercise = Exercise(task, installed(), check.folder)
        name, algorithm, settings = task.algorithm, exercise.algorithm, exercise.params
    else:
        name, algorithm = parsed.subject, installed().algorithms[parsed.subject]
        settings = params_of(algorithm, params or {})

    offered = [classes] if isinstance(classes, type) else classes
    answering = [cls for cls in offered if getattr(cls, "algorithm", None) == name]
    game = exercise.game if exercise else None
    answering = [cls for cls in answering if plays_afterstates(cls) == bool(game)]
    if len(answering) != 1:
        raise InputError(f'one class must have `algorithm = "{name}"`, but {len(answering)} do')
    with InProcess([_stopping(answering[0], parsed.step)], raw=True) as worker:
        entry = worker.discover().entries[0]
        if exercise and game:
            make = partial(WorkerPlayer, worker, entry, {})
            GameJudge(exercise, game, PUBLIC).rehearse(make, parsed.seed)
            return
        if isinstance(algorithm, Planning):
            if exercise:
                puzzle = task_puzzle(exercise, algorithm, parsed)
            else:
                puzzle = probe_puzzle(algorithm, settings, parsed)
            solve_puzzle(worker, entry, puzzle)
            return
        if exercise:
            seat, _ = exercise.seat(diagnostic_seeds(parsed.seed))
        else:
            assert isinstance(algorithm, Learning)
            probe = probe_of(parsed, algorithm, settings)
            seat, settings = probe.seat(), probe.params
        watch = algorithm.report if isinstance(algorithm, Learning) else None
        Batch(worker, entry, settings, [seat], watch=watch).run()


def _stopping(cls: Any, step: int) -> type:
    # With the call on the breakpoint's own line, one step leads into the student's code.
    class Stopping(cls):  # type: ignore[misc]
        __steps = 0

        def learn(self, t: Any) -> None:
            self.__steps += 1
            if self.__steps == step:
                breakpoint(); super().learn(t)  # noqa: E702  # fmt: skip
            else:
                super().learn(t)

        def solve(self, mdp: Any) -> Any:
            breakpoint(); return super().solve(mdp)  # noqa: E702  # fmt: skip

    return Stopping
