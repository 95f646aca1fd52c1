"""Grades an agent that learns: its updates, its choices, and what it ends up with."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rlbench.contracts.algorithm import Choices, Learning
from rlbench.contracts.results import Check
from rlbench.engine.seeds import Seeds, derive
from rlbench.grading.candidate import Candidate, Judgement, happening
from rlbench.grading.cases import RUN, Case, diagnostic_seeds
from rlbench.grading.exercise import Exercise
from rlbench.grading.learners import exploration
from rlbench.grading.learners.graded_runs import GradedRuns
from rlbench.grading.learners.linear_outcome import linear_outcome
from rlbench.grading.learners.outcome import Calibration
from rlbench.grading.learners.recorder import Recorder
from rlbench.grading.learners.replay.follow import magnifies_rounding
from rlbench.grading.learners.updates import UpdateCheck
from rlbench.grading.wording import number
from rlbench.sandbox import StudentError

STEP_SECONDS = 200e-6  # for each of the reference's steps; the book's pseudocode needs about 10 µs
PROBE_STEPS = 6_000
USUAL_WORK = 600_000  # steps in all, by which the default number of seeds is chosen
PATIENCE = 5  # runs are stopped at this many times the reference's steps
FEW_SEEDS = 8  # enough for partial credit, once a check has failed
DIVERGES = "Your runs broke off, but under these params the algorithm itself can diverge."


class Probed(NamedTuple):
    update: UpdateCheck
    explored: Check | None
    choices: list[Choices]
    places: list[str]


class LearnerJudge:
    def __init__(self, exercise: Exercise, algorithm: Learning, secret: bytes) -> None:
        self.exercise, self.algorithm, self.secret = exercise, algorithm, secret
        self.recorder = Recorder(exercise, algorithm, secret)
        self.calibration = Calibration(exercise, algorithm)

    def probe(self, candidate: Candidate) -> Probed:
        algorithm, seconds = self.algorithm, self._probe_seconds()
        update = UpdateCheck(self.exercise, algorithm, self.recorder, candidate, seconds)
        recordings = update.on_probes(with_greedy=algorithm.selections is not None)
        choices = [recording.choices(algorithm) for recording in recordings if algorithm.selections]
        places = [recording.place for recording in recordings]
        return Probed(update, self._exploration(update, choices, places), choices, places)

    def judge(self, candidate: Candidate) -> Judgement:
        exercise = self.exercise
        update, explored, choices, places = self.probe(candidate)
        on_track = update.passed and (explored is None or explored.status == "passed")
        try:
            runs = self._play(candidate, on_track)
        except StudentError as error:
            from_overflow = error.cause in ("exception", "action")
            if on_track and (not from_overflow or self.calibration.stays_finite):
                raise
            # The diagnosis is worth more to the student than a crash that it probably causes.
            message = DIVERGES if on_track else str(error)
            crashed = exercise.check("outcome", on_track, message) if self._has_outcome else None
            return Judgement([check for check in (update.check, explored, crashed) if check])

        if update.passed:
            more = self._follow_up(update, runs)
            if explored and explored.status == "passed" and more:
                places += [exercise.task.environment] * len(more)
                explored = self._exploration(update, choices + more, places)
                on_track = explored is not None and explored.status == "passed"
        on_track = on_track and update.passed
        outcome = self._outcome(candidate, runs, on_track) if self._has_outcome else None
        checks = [check for check in (update.check, explored, outcome) if check]
        return Judgement(checks, runs.curves(self.calibration), runs.review())

    @property
    def _has_outcome(self) -> bool:
        return "outcome" in self.exercise.weights

    def _follow_up(self, update: UpdateCheck, runs: GradedRuns) -> list[Choices]:
        """Check the updates on the task's own world too, and give the choices made there."""
        algorithm, seconds = self.algorithm, self._run_seconds(1)
        if not runs.finite() and self.calibration.stays_finite:
            raise update.not_finite(f" This was on {self.exercise.task.environment}.")
        if not algorithm.replays_runs:
            return []
        by_steps = update.finding.right.variants or magnifies_rounding(algorithm)
        verdicts, choices = ([], []) if by_steps else runs.replay()
        if verdicts:
            update.on_long_runs(verdicts, seconds)
        elif (run := update.on_task_world(seconds)) and update.passed and algorithm.selections:
            choices = [run.choices(algorithm)]
        return choices

    def _probe_seconds(self) -> float:
        probe = self.recorder.probe_numbered(0)
        return PROBE_STEPS * STEP_SECONDS * self.algorithm.cost(probe.instance.spec, probe.params)

    def _run_seconds(self, lanes: int) -> float:
        return lanes * self.calibration.work * STEP_SECONDS

    def _play(self, candidate: Candidate, on_track: bool) -> GradedRuns:
        exercise, calibration, entry = self.exercise, self.calibration, candidate.entry
        count = exercise.task.seeds or int(np.clip(USUAL_WORK / calibration.work, 4, 32))
        graded, seed = derive(self.secret, "graded"), self.recorder.run_seed(0)
        seeds = [Seeds.of(graded, run) for run in range(count)][: None if on_track else FEW_SEEDS]

        def play(seeds: Sequence[Seeds], diagnostic: bool) -> GradedRuns:
            most_steps = len(seeds) * PATIENCE * calibration.steps
            with candidate.worker(self._run_seconds(len(seeds)), diagnostic=diagnostic) as worker:
                return GradedRuns.play(exercise, self.algorithm, worker, entry, seeds, most_steps)

        try:
            return play([diagnostic_seeds(seed), *seeds], diagnostic=False)
        except StudentError as error:
            # See whether it also happens on the seed of which everything can be told.
            if error.cause not in ("cpu", "stalled"):
                command = Case(exercise.task.name, RUN, seed).command(entry.file, {})
                with happening(exercise.task.environment, command):
                    play([diagnostic_seeds(seed)], diagnostic=True)
            raise

    def _exploration(
        self, update: UpdateCheck, choices: list[Choices], places: list[str]
    ) -> Check | None:
        if self.algorithm.selections is None:
            return None
        if update.hides_choices:
            message = "Your choices cannot be judged until your table is in order."
            return self.exercise.check("exploration", None, message)
        selections = self.algorithm.selections(self.exercise.params)
        verdict = exploration.judge(selections, choices, places, independent=True)
        if verdict[0] is False and update.repeats_itself:
            verdict = exploration.judge(selections, choices, places, independent=False)
        return self.exercise.check("exploration", *verdict)

    def _outcome(self, candidate: Candidate, runs: GradedRuns, on_track: bool) -> Check:
        """Bad luck is no fault: an agent that follows the algorithm keeps these points."""
        if not runs.finished:
            message = (
                f"Your runs were stopped: they took over {PATIENCE} times the reference's steps."
            )
            return self.exercise.check("outcome", on_track, message)
        median = runs.median_loss()
        if self.algorithm.linear:
            message = linear_outcome(self.algorithm, runs, median, self.calibration)
        elif self.algorithm.kind == "prediction":
            message = f"Your values' RMS error is {number(round(median, 4))} in the median run."
        elif median == np.inf:
            message = "In the median run, your greedy policy may never reach the end."
        elif median < 1e-6:
            message = "In the median run, your greedy policy is optimal."
        else:
            message = f"In the median run, your greedy policy is {median:.3g} short of the optimum."
        if on_track:
            if median == np.inf and self.algorithm.kind != "prediction":
                message += " A right agent may need more episodes; that costs nothing."
            return self.exercise.check("outcome", True, message)
        threshold = self.calibration.threshold
        if threshold is None:
            message += " Results alone do not show learning here: the other checks must pass."
            return self.exercise.check("outcome", None, message)
        if median > threshold and self.exercise.problem.sample is None:
            message += f" Nine in ten of its runs earn at least {number(round(-threshold, 2))}."
        elif median > threshold:
            message += f" The reference is within {round(threshold, 4):g} in nine runs of ten."
        elif not self._learned(candidate, runs):
            message += " But you end with what you started from, so none of that was learned."
            return self.exercise.check("outcome", False, message)
        return self.exercise.check("outcome", median <= threshold, message)

    def _learned(self, candidate: Candidate, runs: GradedRuns) -> bool:
        with candidate.worker(self._run_seconds(len(runs.tables)), diagnostic=False) as worker:
            return runs.moved(worker, candidate.entry)
