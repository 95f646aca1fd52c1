"""Grades a planner by the exact values, and by the exact value of its policy."""

import numpy as np

from rlbench import exact
from rlbench.contracts.algorithm import Planning
from rlbench.contracts.arrays import Floats
from rlbench.contracts.results import Check, Review
from rlbench.engine.measuring.measures import planning_curves
from rlbench.grading.candidate import Candidate, Judgement, happening
from rlbench.grading.cases import RUN, Case, diagnostic_seed
from rlbench.grading.exercise import Exercise
from rlbench.grading.planners.probes import NAMES
from rlbench.grading.planners.puzzles import (
    Puzzle,
    diagnose,
    probe_puzzle,
    solve_puzzle,
    task_puzzle,
)
from rlbench.grading.review import review
from rlbench.grading.wording import number, one_line
from rlbench.sandbox import Entry, Plan, StudentError


class PlannerJudge:
    def __init__(self, exercise: Exercise, algorithm: Planning, secret: bytes) -> None:
        self.exercise, self.algorithm = exercise, algorithm
        flags = "r" * exercise.restricts_actions
        self.probes, self.own = [], []
        for probe in range(len(NAMES)):
            case = Case(algorithm.id, f"{probe}{flags}", diagnostic_seed(secret, probe))
            self.probes.append(probe_puzzle(algorithm, exercise.params, case))
        for run in range(exercise.task.seeds or (3 if exercise.problem.is_family else 1)):
            case = Case(exercise.task.name, RUN, diagnostic_seed(secret, (RUN, run)))
            self.own.append(task_puzzle(exercise, algorithm, case))

    def judge(self, candidate: Candidate) -> Judgement:
        """A planner is shown the whole model anyway, so every run is diagnostic."""
        entry = candidate.entry
        solved: list[tuple[Puzzle, Plan]] = []
        try:
            self._solve(candidate, self.probes, solved)
            # On a larger model, the fault behind wrong values may lead to an endless loop.
            if all(puzzle.accepts(plan) for puzzle, plan in solved):
                self._solve(candidate, self.own, solved)
        except StudentError:
            if all(puzzle.accepts(plan) for puzzle, plan in solved):
                raise
            return Judgement([self._values(entry, solved), *self._unjudged()])

        checks = [self._values(entry, solved)]
        if "policy" in self.exercise.weights:
            checks.append(self._policy(entry, solved))
        if "iterates" in self.exercise.weights:
            checks.append(self._iterates(solved))
        if len(solved) == len(self.probes):
            return Judgement(checks)
        shown = _review(*solved[-1])
        own = solved[len(self.probes) :]
        errors = [
            [float(p.errors(v, p.answer.values).max()) for v in plan.values] for p, plan in own
        ]
        return Judgement(checks, planning_curves(errors, max(p.yielded for _, p in own)), shown)

    def _command(self, entry: Entry, puzzle: Puzzle) -> str:
        return puzzle.case.command(
            entry.file, {} if puzzle.case.probe == RUN else self.exercise.task.params
        )

    def _solve(
        self, candidate: Candidate, puzzles: list[Puzzle], solved: list[tuple[Puzzle, Plan]]
    ) -> None:
        entry = candidate.entry
        with candidate.worker(sum(p.seconds for p in puzzles), diagnostic=True) as worker:
            for puzzle in puzzles:
                with happening(puzzle.place, self._command(entry, puzzle)):
                    solved.append((puzzle, solve_puzzle(worker, entry, puzzle)))

    def _unjudged(self) -> list[Check]:
        message = "Not judged: your planner broke, or did not finish, on a later model."
        return [
            self.exercise.check(name, None, message) for name in list(self.exercise.weights)[1:]
        ]

    def _values(self, entry: Entry, solved: list[tuple[Puzzle, Plan]]) -> Check:
        for puzzle, plan in solved:
            if not puzzle.accepts(plan):
                state = int(puzzle.errors(plan.values[-1], puzzle.answer.values).argmax())
                wrong = diagnose(self.algorithm, solved[: len(self.probes)])
                lines = [
                    f"V[{puzzle.named(state)}] is {number(plan.values[-1][state])}; expected "
                    f"{number(puzzle.answer.values[state])}, to within {puzzle.tolerance:.1g}.",
                    f"  rule:     {one_line(self.algorithm.rule)}",
                    *self._backup(puzzle, state),
                    f"  where:    {puzzle.place}",
                    *([f"Likely cause: {wrong.cause}"] if wrong else []),
                    f"To step through it: rlbench debug {self._command(entry, puzzle)}",
                ]
                ids = wrong.ids if wrong else ()
                return self.exercise.check("values", False, "\n".join(lines), ids)
        return self.exercise.check(
            "values", True, f"Your values are right on {len(solved)} models."
        )

    def _backup(self, puzzle: Puzzle, state: int) -> list[str]:
        """The best action's backup with the exact values filled in, where that is short."""
        mdp, (values, q, _) = puzzle.mdp, puzzle.answer
        if self.algorithm.answer != "optimal" or q is None or self.algorithm.uses_options:
            return []
        terms = [
            f"{p:.3g} × ({number(r)} + {mdp.gamma} × {number(values[next_state])})"
            for p, next_state, r, _ in mdp.transitions(state, int(q[state].argmax()))
        ]
        return [f"  here:     {' + '.join(terms)} = {number(values[state])}"] * (len(terms) <= 4)

    def _policy(self, entry: Entry, solved: list[tuple[Puzzle, Plan]]) -> Check:
        for puzzle, plan in solved:
            assert plan.policies is not None
            if problem := self._fault_in_policy(puzzle, plan.policies[-1]):
                message = (
                    f"{problem}\n  where:    {puzzle.place}\n"
                    f"To step through it: rlbench debug {self._command(entry, puzzle)}"
                )
                return self.exercise.check("policy", False, message)
        return self.exercise.check("policy", True, f"Your policy is right on {len(solved)} models.")

    def _fault_in_policy(self, puzzle: Puzzle, policy: Floats) -> str | None:
        mdp, gaps = puzzle.mdp, puzzle.gaps
        policy = np.where(
            mdp.terminal[:, None], mdp.uniform_policy(), np.where(mdp.legal, policy, 0)
        )
        broken = ~(abs(policy.sum(axis=1) - 1) < 1e-4) | (policy < 0).any(axis=1)
        if broken.any():
            state = int(broken.argmax())
            return (
                f"In state {puzzle.named(state)} your policy is neither one of the legal actions "
                f"{mdp.actions(state)} nor probabilities over them that add up to 1."
            )
        losses = (policy * np.where(mdp.legal, gaps, 0)).sum(axis=1)
        state = int(losses.argmax())
        # Greedy on values that are within the tolerance is all that can be asked.
        if losses[state] <= 2 * puzzle.tolerance:
            return None
        action = int(np.where(policy[state] > 0, gaps[state], -1).argmax())
        message = (
            f"In state {puzzle.named(state)} you take action {action}, which is "
            f"{gaps[state, action]:.3g} worse than action {gaps[state].argmin()}."
        )
        if self.algorithm.answer != "optimal":
            return message
        mdp = puzzle.instance.solution.mdp
        worth = exact.evaluate(mdp, policy / policy.sum(axis=1, keepdims=True)).values[state]
        best = puzzle.answer.values[state]
        return f"{message} From there your policy is worth {number(worth)}, not {number(best)}."

    def _iterates(self, solved: list[tuple[Puzzle, Plan]]) -> Check:
        judge = self.algorithm.judge_iterates
        if all(len(np.unique(plan.values, axis=0)) == 1 for _, plan in solved):
            message = "This task wants the iterates: `yield` after each iteration."
            return self.exercise.check("iterates", False, message)
        for puzzle, plan in solved[:2]:
            if judge and (reason := judge(puzzle.mdp, plan.values, puzzle.tolerance)):
                return self.exercise.check("iterates", False, reason)
        return self.exercise.check("iterates", True, "Your iterates are this algorithm's.")


def _review(puzzle: Puzzle, plan: Plan) -> Review | None:
    assert puzzle.origin is not None
    mdp, labels = puzzle.origin
    policy = optimal = None
    if plan.policies is not None:
        policy = labels.to_world(np.nan_to_num(plan.policies[-1]))
        optimal = labels.to_world(puzzle.gaps <= 2 * puzzle.tolerance)
    values, expected = map(labels.to_world, (plan.values[-1], puzzle.answer.values))
    return review(mdp, values, expected, policy, optimal)
