"""The `update` check: does the table change as the rule says?"""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np

from rlbench.contracts.algorithm import Learning
from rlbench.contracts.results import Check
from rlbench.grading.candidate import Candidate
from rlbench.grading.exercise import Exercise
from rlbench.grading.learners.probes import CUTOFFS, GREEDY
from rlbench.grading.learners.recorder import MOST_WATCHED, Recorder
from rlbench.grading.learners.recording import Recording
from rlbench.grading.learners.replay.diagnosis import STEPS, UPDATES, Diagnosis, Finding
from rlbench.grading.learners.replay.explain import first_wrong_update
from rlbench.grading.learners.replay.follow import TOLERANCE, Match, follow
from rlbench.grading.wording import one_line
from rlbench.sandbox import StudentError

PROBES, PAIRED, FURTHER = range(4), 4, range(5, 11)
KEPT_AFTER_CUTOFF = "You keep an episode that was cut off. Empty your buffer at `truncated` too."
TASK_STEPS, LINEAR_TASK_STEPS = 1_200, 40_000
NO_UPDATE = "Nothing is learned: `{}()` gives the same before and after every `learn`."
SHARED = (
    "Your agent is right alone but wrong beside another of its class, so instances share state. "
    "Make every table, list and dict in `__init__`, not on the class or in a default argument."
)


class UpdateCheck:
    """`check` holds the verdict so far."""

    check: Check
    finding: Finding
    _probes: list[Recording]

    def __init__(
        self,
        exercise: Exercise,
        algorithm: Learning,
        recorder: Recorder,
        candidate: Candidate,
        probe_seconds: float,
    ) -> None:
        self.exercise, self.algorithm, self.recorder = exercise, algorithm, recorder
        self.candidate, self.probe_seconds = candidate, probe_seconds
        self.hides_choices = False
        self.diagnosis = Diagnosis(algorithm, exercise.registry.algorithms.values())

    @property
    def passed(self) -> bool:
        return self.check.status == "passed"

    @cached_property
    def repeats_itself(self) -> bool:
        """Whether the agent acts the same under other seeds, as it does with one of its own."""
        with self.candidate.worker(self.probe_seconds, diagnostic=True) as worker:
            (again,) = self.recorder.probe(worker, self.candidate.entry, 0, reseeded=True)
        return np.array_equal(again.records["action"], self._probes[0].records["action"])

    def on_probes(self, with_greedy: bool) -> list[Recording]:
        """Judge the probes, and give their recordings."""
        runs = self._record(*PROBES, PAIRED, *[GREEDY] * with_greedy)
        self._probes, paired = runs[: len(PROBES)], runs[len(PROBES) :][:2]
        self.finding = self.diagnosis.find(self._probes, lambda: self._record(*FURTHER))
        finite = all(np.isfinite(run.entries).all() for run in runs)
        self.hides_choices = not finite
        if self._shares_state(paired):
            self.hides_choices = True
            self.check = self.exercise.check("update", False, SHARED, ("shared-rows",))
        elif self.finding.passed and self.algorithm.episodes_apart and (leak := self._leak()):
            self.check = self.exercise.check("update", False, leak, ("episode-leak",))
        elif self.finding.passed:
            remarks = [variant for variant in self.finding.right.variants if variant.advice]
            lines = [
                "Every update follows the rule.",
                *(f"Advice: {v.description}" for v in remarks),
            ]
            advice = tuple(variant.advice for variant in remarks if variant.advice)
            self.check = self.exercise.check("update", True, "\n".join(lines), advice=advice)
        else:
            self._fail(self.finding, self._probes)
        if not (finite or self.check.mistakes):
            raise self.not_finite("" if self.passed else f"\n{self.check.message}")
        return runs

    def not_finite(self, detail: str) -> StudentError:
        entry = self.candidate.entry
        place = f"{entry.name} in {entry.file}, line {entry.line}"
        message = f"{self.algorithm.report} holds NaN or infinity ({place}).{detail}"
        return StudentError("report", message)

    def on_long_runs(self, verdicts: list[bool], seconds: float) -> None:
        """Some faults need a long run, or a large world, to show."""
        wrong = verdicts.count(False)
        if wrong == 0 or (wrong == 1 and len(verdicts) > 1):
            return
        final = "your final weights are" if self.algorithm.linear else "your final table is"
        message = (
            f"Your updates are right on small test worlds, but on {self.exercise.task.environment} "
            f"{final} not the rule's in {wrong} of {len(verdicts)} runs."
        )
        if self._can_watch:
            run, match = self._watch(0, math.inf, seconds)
            if self.finding.right.variants:  # so the runs were replayed by the wrong way
                return
            if match.closest:
                message += "\n" + first_wrong_update(self.algorithm, run, match, "")
        self.check = self.exercise.check("update", False, message)

    def on_task_world(self, seconds: float) -> Recording | None:
        """In place of long runs that cannot be replayed: one, or its start, step by step."""
        sample = self.exercise.problem.sample
        one_outcome = sample and len(sample.mdp.reward) == sample.mdp.legal.sum()
        if self.algorithm.deterministic_model and not one_outcome:
            return None  # there a model may keep the last outcome, or count them
        if not self._can_watch:
            return None
        steps = LINEAR_TASK_STEPS if self.algorithm.linear else TASK_STEPS
        run, match = self._watch(0, steps, seconds)
        if match.closest and self._watch(1, steps, seconds)[1].closest:
            message = first_wrong_update(self.algorithm, run, match, "")
            self.check = self.exercise.check("update", False, message)
        return run.until(max(run.diverges_at - 1, 1))

    @property
    def _can_watch(self) -> bool:
        """A run stops only when an episode ends, and all weights are kept for every step."""
        problem = self.exercise.problem
        features = problem.approximation.features
        if not (self.algorithm.linear and features):
            return True
        return features.size * (problem.budget.horizon or 1) <= MOST_WATCHED / 2

    def _watch(self, number: int, steps: float, seconds: float) -> tuple[Recording, Match]:
        with self.candidate.worker(10 * seconds, diagnostic=True) as worker:
            run = self.recorder.task_run(worker, self.candidate.entry, number, steps)
        return run, self._follow(run, len(run.records), int(min(3 * steps, 300_000)))

    def _follow(self, run: Recording, steps: int, updates: int) -> Match:
        """It also keeps what the run shows of the student's way."""
        way, match = self.diagnosis.follow_on(self.finding.right, self._probes, run, steps, updates)
        self.finding = replace(self.finding, right=way)
        return match

    def _record(self, *numbers: int) -> list[Recording]:
        entry = self.candidate.entry
        with self.candidate.worker(self.probe_seconds, diagnostic=True) as worker:
            return [
                recording
                for number in numbers
                for recording in self.recorder.probe(worker, entry, number, 1 + (number == PAIRED))
            ]

    def _leak(self) -> str | None:
        """A cut-off episode may be used in several ways, but not as the start of the next."""
        (run,) = self._record(CUTOFFS)
        first, what = 0, "weights" if self.algorithm.linear else "value"
        for step, t in enumerate(run.transitions, 1):
            if t.terminated:
                before, after = (np.where(run.judged, run.tables[i], 0) for i in (first, step))
                moved = abs(after - before)
                moved = moved.T if self.algorithm.linear else moved  # its features are one-hot
                moved[run.records["state"][first:step]] = 0
                if moved.max() > TOLERANCE * run.scales[step]:
                    return (
                        f"The episode that ends at step {step} changes the {what} of state "
                        f"{np.unravel_index(moved.argmax(), moved.shape)[0]}, which it never "
                        f"visited.\n  where:    {run.place}\nLikely cause: {KEPT_AFTER_CUTOFF}\n"
                        f"To step through it: rlbench debug {run.command(step)}"
                    )
            if t.terminated or t.truncated:
                first = step
        return None

    def _shares_state(self, paired: list[Recording]) -> bool:
        def fits(run: Recording) -> bool:
            return follow(self.finding.right.cls, self.algorithm, run, STEPS, UPDATES).fits

        if self.finding.passed:
            return not any(self._follow(run, STEPS, UPDATES).fits for run in paired)
        # What the first instance in a process leaves behind spoils every later one.
        first, *later = self._probes
        if self.finding.wrong or not fits(first) or any(map(fits, later)):
            return False
        return all(fits(self._record(number)[0]) for number in PROBES[1:])

    def _never_updates(self, runs: list[Recording]) -> bool:
        """A mistake may come to no update on dense features, but then not on one-hot ones."""
        if any(run.moves for run in runs):
            return False
        return not (self.algorithm.linear and self._record(CUTOFFS)[0].moves)

    def _fail(self, finding: Finding, runs: list[Recording]) -> None:
        cause = ""
        ids: tuple[str, ...] = ()
        if self._never_updates(runs):
            cause, self.hides_choices = NO_UPDATE.format(self.algorithm.report), True
        elif finding.wrong:
            cause, ids = finding.wrong.cause, finding.wrong.ids
            self.hides_choices |= any(mistake.hides_choices for mistake in finding.wrong.mistakes)
        elif other := finding.other:
            cause = f"You have written {other.title} ({other.id}), not {self.algorithm.title}."
        if finding.failure and finding.failure[1].closest:
            message = first_wrong_update(self.algorithm, *finding.failure, cause)
        else:
            message = (
                "Each of your updates is one that the rule's random draws allow, but all together "
                "they are far too unlikely to be chance.\n"
                f"  rule:     {one_line(self.algorithm.rule)}"
                + (f"\nLikely cause: {cause}" if cause else "")
            )
        self.check = self.exercise.check("update", False, message, ids)
