"""Decides whether a student's updates follow the rule, and if not, what they follow instead."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from rlbench.contracts.algorithm import Algorithm, Learning
from rlbench.grading.hypotheses import Hypothesis, accepted, pairs
from rlbench.grading.learners.recording import Recording
from rlbench.grading.learners.replay.follow import Match, follow

STEPS = 150  # of each probe
UPDATES = 1_200  # tried on each probe; a rule that draws a lot is followed for fewer steps
LEAST_STEPS = 20  # in all probes together, or a fit would mean nothing
ODDS = math.log(1e9)  # by which a wrong rule must explain the draws better than a right one


@dataclass(frozen=True)
class Finding:
    right: Hypothesis
    """The accepted way that comes closest."""
    passed: bool
    failure: tuple[Recording, Match] | None = None
    """Where it first goes wrong. None if every update is possible, but not all of them together."""
    wrong: Hypothesis | None = None
    other: Algorithm | None = None
    """The other algorithm that the student wrote."""


class Diagnosis:
    def __init__(self, algorithm: Learning, others: Iterable[Algorithm] = ()) -> None:
        self.algorithm = algorithm
        self.others = others

    def find(self, runs: Sequence[Recording], more: Callable[[], list[Recording]]) -> Finding:
        """`more` records further probes.

        Values that nearly tie can rightly round either way and change a branch, so a failure
        counts only if it shows in two probes.
        """
        with np.errstate(all="ignore"):
            return self._find(runs, more)

    def _find(self, runs: Sequence[Recording], more: Callable[[], list[Recording]]) -> Finding:
        improbable, near_misses = None, []
        for right in accepted(self.algorithm):
            try:
                matches = self._until_failures(2, right, runs)
            except Exception:
                if right.variants:  # one may not suit these params, or another variant
                    continue
                raise
            if all(match.fits for match in matches):
                if sum(match.steps for match in matches) < LEAST_STEPS:
                    raise RuntimeError(f"{self.algorithm.id} draws too much to be followed")
                finding = self._weigh_draws(right, runs, matches)
                if finding.passed:
                    return finding
                improbable = improbable or finding
            else:
                near_misses.append((right, matches))
        if improbable:
            return improbable

        right, matches = max(near_misses, key=lambda miss: _progress(miss[1]))
        if sum(not match.fits for match in matches) == 1:
            runs = [*runs, *(further := more())]
            matches += self._until_failures(1, right, further)
        failures = [(run, m) for run, m in zip(runs, matches, strict=False) if not m.fits]
        if len(failures) == 1:
            return Finding(right, True)
        failure = min(failures, key=lambda found: (found[1].closest is None, found[1].steps))
        runs = sorted(runs, key=lambda run: run is not failure[0])
        wrong = self._mistaken(right, runs, failure[1].steps)
        other = None if wrong else self._other_algorithm(runs)
        return Finding(right, False, failure, wrong, other)

    def follow_on(
        self, right: Hypothesis, probes: list[Recording], run: Recording, steps: int, updates: int
    ) -> tuple[Hypothesis, Match]:
        """Follow a later run by `right`, or else by another accepted way that the probes allow.

        A variant may happen not to show in them.
        """
        with np.errstate(all="ignore"):
            match = follow(right.cls, self.algorithm, run, steps, updates)
            for way in () if match.fits else accepted(self.algorithm):
                if way != right and sum(not self._try(way, probe).fits for probe in probes) < 2:
                    other = self._try(way, run, steps, updates)
                    if other.fits and other.steps > match.steps:
                        return way, other
        return right, match

    def _until_failures(self, most: int, way: Hypothesis, runs: Sequence[Recording]) -> list[Match]:
        matches = []
        for run in runs:
            matches.append(follow(way.cls, self.algorithm, run, STEPS, UPDATES))
            if sum(not match.fits for match in matches) == most:
                break
        return matches

    def _weigh_draws(
        self, right: Hypothesis, runs: Sequence[Recording], matches: list[Match]
    ) -> Finding:
        """Where a rule draws, a wrong one may give only tables that it permits, but too often."""
        total = sum(match.log_likelihood[-1] for match in matches)
        if total > -ODDS or any(variant.free for variant in right.variants):
            return Finding(right, True)
        for mistake in self.algorithm.mistakes:
            rival, odds = right._replace(mistakes=(mistake,)), 0.0
            for run, match in zip(runs, matches, strict=True):
                floor = [value - 5 for value in match.log_likelihood]
                found = self._try(rival, run, match.steps, UPDATES, floor)
                if not found.fits:
                    break
                odds += found.log_likelihood[-1] - match.log_likelihood[found.steps]
            else:
                if odds > ODDS:
                    return Finding(right, False, wrong=rival)
        return Finding(right, sum(match.log_even for match in matches) - total < ODDS)

    def _mistaken(self, right: Hypothesis, runs: list[Recording], agreed: int) -> Hypothesis | None:
        """`agreed` is how many steps of the first run the right agent explains."""
        mistakes = self.algorithm.mistakes
        styles = dict.fromkeys(way.variants for way in (right, *accepted(self.algorithm)))
        for variants in styles:
            way = right._replace(variants=variants)
            singles = (way._replace(mistakes=(mistake,)) for mistake in mistakes)
            if found := self._likeliest(singles, runs, agreed):
                return found
        for variants in dict.fromkeys([right.variants, ()]):
            way = right._replace(variants=variants)
            # A mistake that would have shown sooner is not half of the answer.
            unseen = [
                mistake
                for mistake in mistakes
                if self._try(way._replace(mistakes=(mistake,)), runs[0], agreed).steps >= agreed
            ]
            doubles = (way._replace(mistakes=pair) for pair in pairs(unseen))
            if found := self._likeliest(doubles, runs, agreed):
                return found
        return None

    def _likeliest(
        self, ways: Iterator[Hypothesis], runs: list[Recording], agreed: int
    ) -> Hypothesis | None:
        best, best_score = None, -math.inf
        for way in ways:
            score = self._explains(partial(self._try, way), runs, agreed)
            if score > best_score:
                best, best_score = way, score
            if best_score > -1e-9:
                break
        return best

    def _explains(
        self, attempt: Callable[[Recording], Match], runs: list[Recording], agreed: int
    ) -> float:
        """The log-likelihood per step, or −inf unless every run is reproduced."""
        matches: list[Match] = []
        for run in runs[:4]:
            matches.append(attempt(run))
            if not matches[-1].fits or matches[0].steps <= agreed:
                return -math.inf
        total = sum(match.log_likelihood[-1] for match in matches)
        if sum(match.log_even for match in matches) - total > ODDS:
            return -math.inf
        # Tables that are always the likeliest ones were not drawn at all.
        spread = math.sqrt(sum(match.variance for match in matches) + 1)
        if sum(match.surprise for match in matches) < -7 * spread:
            return -math.inf
        return total / sum(match.steps + 1 for match in matches)

    def _try(
        self,
        way: Hypothesis,
        run: Recording,
        steps: int = STEPS,
        updates: int = 4 * UPDATES,
        floor: Sequence[float] = (),
    ) -> Match:
        try:
            return follow(way.cls, self.algorithm, run, max(steps, 0), updates, floor)
        except Exception:  # a guess that cannot run here explains nothing
            return Match(False, -1)

    def _other_algorithm(self, runs: list[Recording]) -> Algorithm | None:
        mine = self.algorithm
        for other in self.others:
            if (
                not isinstance(other, Learning)
                or other.id == mine.id
                or _kind(other) != _kind(mine)
                or (other.uses_options and not mine.uses_options)
            ):
                continue
            # On probes whose episodes are cut off, a method that is judged only after termination
            # would fit anything.
            strict = Diagnosis(other.model_copy(update={"by_episode": False}))
            shared = [
                {k: v for k, v in run.params if k in other.params.model_fields} for run in runs
            ]
            try:
                theirs = [
                    replace(r, params=other.params(**p)) for r, p in zip(runs, shared, strict=True)
                ]
                if strict._likeliest(accepted(other), theirs, 20):
                    return other
            except Exception:  # any plugin's agent may refuse these params or this world
                continue
        return None


def _kind(algorithm: Learning) -> tuple[str, str | None]:
    return algorithm.report, algorithm.linear.represents if algorithm.linear else None


def _progress(matches: list[Match]) -> tuple[int, int]:
    return sum(match.fits for match in matches), sum(match.steps for match in matches)
