"""Take in, grade, store. Each step may be cut short and run again."""

from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from importlib import metadata

from rlbench.contracts.assignment import Assignment, Task
from rlbench.contracts.errors import InputError
from rlbench.contracts.results import TaskResult
from rlbench.contracts.submission import Ambiguous, Files, HandIn, Intake, Refused
from rlbench.course.baselines import run_baselines
from rlbench.course.executor import Executor, Failure
from rlbench.course.jobs import GradingJob, grade_job
from rlbench.engine.seeds import derive
from rlbench.gradebook import Gradebook
from rlbench.gradebook.grades import Attempt
from rlbench.gradebook.policy import unjudged
from rlbench.gradebook.versions import Version, score_changes
lazy from rlbench.grading.assignments import fingerprint

Progress = Callable[[str, int, int], None]
"""Called with a step's name, how much of it is done, and its total."""


def version_of(assignment: Assignment, confined: bool) -> Version:
    """A loaded assignment, as this installation would grade it."""
    fingerprints = {task.name: fingerprint(task) for task in assignment.tasks}
    return Version(assignment, fingerprints, confined, metadata.version("rlbench"))


def version_in_force(book: Gradebook, name: str, confined: bool) -> Version:
    """The stored version, unless grading it here would give results that belong to another."""
    stored = book.versions(name)[-1]
    if differences := version_of(stored.assignment, confined).differences(stored):
        raise InputError(
            f"{name} was graded otherwise before ({'; '.join(differences)}). "
            f"`rlbench regrade {name}` shows what that changes"
        )
    return stored


@dataclass(frozen=True)
class Course:
    book: Gradebook
    executor: Executor
    progress: Progress = lambda step, done, total: None

    def take_in(self, name: str, intake: Intake) -> set[str]:
        """Stores a download, and returns the gradebook's ids of the students in it."""
        ids = self.book.enrol(name, intake.students, intake.unmatched)
        for done, hand_in in enumerate(intake.hand_ins, start=1):
            self.book.hand_in(name, [ids[author] for author in hand_in.students], *_read(hand_in))
            self.progress("Reading", done, len(intake.hand_ins))
        return set(ids.values())

    def grade(self, version: Version, only: Container[str | None] | None = None) -> int:
        """Grades whatever has no result under `version`. Returns how many submissions that was."""
        sources = [s for s in self.book.ungraded(version) if only is None or s in only]
        secret = self._secret(version)
        graded = skipped = 0

        def jobs() -> Iterator[GradingJob]:
            nonlocal skipped
            for source in sources:
                self.progress("Grading", graded + skipped, len(sources))
                # Another command may have graded it since.
                if tasks := self.book.ungraded(version, source).get(source):
                    yield self._job(version, source, tasks, secret)
                else:
                    skipped += 1

        with closing(self.executor.run(grade_job, jobs())) as outcomes:
            for job, outcome in outcomes:
                self.book.store(version, job.source, *_results(job, outcome))
                graded += 1
                self.progress("Grading", graded + skipped, len(sources))
        run_baselines(self.book, self.executor, version, secret)
        return graded

    def preview(self, version: Version) -> Version:
        """Grades the stored attempts under a new version, and adds to it whose score would change.

        No grade changes until the gradebook adopts it, and then all change at once.
        """
        self.grade(version)
        name = version.assignment.name
        before, after = self.book.sheet(name), self.book.sheet(name, version=version)
        return replace(version, changes=score_changes(before, after))

    def reproduce(self, version: Version, source: str) -> list[TaskResult]:
        """Grades stored code again, on the same seeds, and stores nothing."""
        job = self._job(version, source, version.assignment.tasks, self._secret(version))
        [(_, outcome)] = self.executor.run(grade_job, [job])
        return _results(job, outcome)

    def _secret(self, version: Version) -> bytes:
        secret = self.book.secret
        return derive(secret, "seed-set", version.seed_set) if version.seed_set else secret

    def _job(
        self, version: Version, source: str, tasks: Sequence[Task], secret: bytes
    ) -> GradingJob:
        files, packages = self.book.files(source), version.assignment.packages
        return GradingJob(source, files, tuple(tasks), packages, version.confined, secret)


def _read(hand_in: HandIn) -> tuple[Attempt, Files | None]:
    attempt = Attempt(
        origin=hand_in.source,
        submitted_at=hand_in.submitted_at,
        late=hand_in.late,
        extended_to=hand_in.extended_to,
        draft=hand_in.draft,
        notes=hand_in.notes,
    )
    try:
        return attempt, hand_in.load()
    except Refused as error:
        return replace(attempt, problem="student-error", reason=str(error)), None
    except Ambiguous as error:
        return replace(attempt, problem="ambiguous", reason=str(error)), None
    except Exception as error:
        reason = f"rlbench failed to read this: {type(error).__name__}: {error}"
        return replace(attempt, problem="grader-error", reason=reason), None


def _results(job: GradingJob, outcome: list[TaskResult] | Failure) -> list[TaskResult]:
    if isinstance(outcome, Failure):
        message = f"rlbench failed to grade this: {outcome.reason}"
        return [unjudged(task, "grader-error", message) for task in job.tasks]
    return outcome
