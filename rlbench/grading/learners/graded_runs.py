"""A learning agent's runs on the task's own world."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rlbench.contracts.algorithm import Choices, Learning
from rlbench.contracts.arrays import Bools, Floats
from rlbench.contracts.results import Curves, Review
from rlbench.engine.measuring import measures
from rlbench.engine.problems.approximation import table_of
from rlbench.engine.problems.instance import Instance
from rlbench.engine.running.batch import Batch
from rlbench.engine.seeds import Seeds
from rlbench.grading.exercise import Exercise
from rlbench.grading.learners.outcome import Calibration, greedy_policy, late_returns, loss
from rlbench.grading.learners.recorder import judged_entries
from rlbench.grading.learners.replay.long_runs import replay_run
from rlbench.grading.review import last_episode, review
from rlbench.sandbox import Entry, Worker

_MOST_CHOICES = 40_000


@dataclass(frozen=True)
class GradedRuns:
    """Lane 0 is on a diagnostic seed, and only it may be shown. The others are graded."""

    exercise: Exercise
    algorithm: Learning
    batch: Batch
    instances: list[Instance | None]
    tables: list[Floats]
    """Each lane's last report, in the agent's indices."""
    errors: Floats | None
    """For prediction: lanes × checkpoints."""
    finished: bool
    """False if they were stopped for needing too many steps."""

    @classmethod
    def play(
        cls,
        exercise: Exercise,
        algorithm: Learning,
        worker: Worker,
        entry: Entry,
        seeds: Sequence[Seeds],
        most_steps: float,
    ) -> GradedRuns:
        seats, instances = zip(*(exercise.seat(run) for run in seeds), strict=True)
        batch, errors, finished = Batch(worker, entry, exercise.params, seats), None, True
        if algorithm.kind == "prediction":
            ends = measures.checkpoints(exercise.problem.budget)
            errors = measures.errors_during(batch, algorithm, instances, ends)
        else:
            finished = batch.run(most_steps=most_steps)
        tables = [batch.report(lane, algorithm.report) for lane in range(len(seats))]
        return cls(exercise, algorithm, batch, list(instances), tables, errors, finished)

    def replay(self) -> tuple[list[bool], list[Choices]]:
        """Whether each run that can be replayed agrees with the rule, and some of the choices."""
        verdicts, choices, room = [], [], _MOST_CHOICES
        for lane in range(self.batch.logged_lanes):
            replayed = replay_run(
                self.algorithm,
                self.batch.specs[lane],
                self.exercise.params,
                self.batch.records(lane),
                self.tables[lane],
                self._judged(lane),
                room,
            )
            if replayed:
                verdicts.append(replayed.agrees)
                if replayed.choices:
                    choices.append(replayed.choices)
                    room -= len(replayed.choices.states)
        return verdicts, choices

    def finite(self) -> bool:
        return all(
            np.isfinite(table[self._judged(lane)]).all() for lane, table in enumerate(self.tables)
        )

    def moved(self, worker: Worker, entry: Entry) -> bool:
        """Whether any run's last report differs from that of a new agent in the same seat."""
        fresh = Batch(worker, entry, self.exercise.params, self.batch.seats)
        return any(
            (fresh.report(lane, self.algorithm.report) != table)[self._judged(lane)].any()
            for lane, table in enumerate(self.tables)
        )

    def _judged(self, lane: int) -> Bools:
        return judged_entries(self.algorithm, self.instances[lane], self.batch.seats[lane])

    def late_returns(self) -> Floats:
        return late_returns(np.array([seat.world.returns for seat in self.batch.seats[1:]]))

    def median_loss(self) -> float:
        if self.instances[0] is None:
            return float(np.quantile(-self.late_returns(), 0.5, method="lower"))
        losses = []
        for seat, instance, table in list(
            zip(self.batch.seats, self.instances, self.tables, strict=True)
        )[1:]:
            assert instance is not None
            table = seat.labels.reported(self.algorithm.report, table)
            steps = int(seat.world.steps.sum())
            usable = np.isfinite(table[instance.judged(self.algorithm.report)]).all()
            losses.append(loss(self.algorithm, instance, table, steps) if usable else np.inf)
        return float(np.quantile(losses, 0.5, method="lower"))

    def curves(self, calibration: Calibration) -> Curves | None:
        if not self.finished:
            return None
        budget, survey = self.exercise.problem.budget, calibration.survey
        if self.errors is not None:
            assert survey.measured is not None
            reference = survey.measured[:, measures.checkpoints(budget) - 1].mean(axis=0)
            errors, instances = self.errors[1:], self.instances[1:]
            return measures.error_curves(budget, self.algorithm, errors, instances, reference)
        returns = np.array([seat.world.returns for seat in self.batch.seats[1:]])
        return measures.reward_curves(budget, returns, self.instances[1:], survey.returns)

    def review(self) -> Review | None:
        algorithm, instance, seat = self.algorithm, self.instances[0], self.batch.seats[0]
        if instance is None or instance.mdp.changes or algorithm.report == "policy":
            return None
        if algorithm.linear and algorithm.linear.represents == "policy":
            return None
        reported = seat.labels.reported(algorithm.report, self.tables[0])
        mdp, table = instance.mdp, np.nan_to_num(table_of(algorithm, instance.spec, reported))
        if algorithm.kind == "prediction":
            if table.ndim == 2:
                table = (np.where(mdp.legal, table, 0) * instance.spec.policy).sum(axis=1)
            made = review(mdp, table, instance.evaluation.values, None, None)
        else:
            solution, policy = instance.solution, greedy_policy(instance, table)
            exact = solution.values
            if algorithm.kind == "bandit":
                exact = np.where(mdp.legal, mdp.expected_reward, -np.inf).max(axis=1)
            values = np.where(mdp.legal, table, -np.inf).max(axis=1)
            made = review(mdp, values, exact, policy, solution.optimal)
        if made is None or not self.batch.logged_lanes:
            return made
        episode = last_episode(mdp, seat.labels, self.batch.records(0))
        return made.model_copy(update={"episode": episode})
