"""Judges a game with no exact answer: an agent's usual choices play the stated opponents."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from rlbench.contracts.agent import Spec
from rlbench.contracts.arrays import Floats, Ints
from rlbench.contracts.environment import Environment
from rlbench.contracts.results import Curves, Match
from rlbench.engine.compiler import compiled
from rlbench.engine.measuring.intervals import margin
from rlbench.engine.measuring.meters import Meter
from rlbench.engine.problems.problem import Problem
from rlbench.engine.seeds import Seeds
from rlbench.engine.worlds.world import World


@compiled
class UsualChoices(Meter):
    """By state: the action most often taken there, with late choices weighing far more.

    Any agent shows that, whatever it reports, and occasional exploration does not.
    """

    def __init__(self, spec: Spec) -> None:
        # Less than any vote, and enough to give a state that is never met an arbitrary action.
        self.votes = np.where(spec.legal, np.random.default_rng(0).random(spec.legal.shape), -1)

    def choice(self, world: World, action: int) -> None:
        self.votes[world.state, action] += (world.point + 1.0) ** 4

    def result(self, agent: Any) -> Ints:
        choices: Ints = self.votes.argmax(axis=1)
        return choices


def has_matches(problem: Problem) -> bool:
    return type(problem.environment).matches is not Environment.matches


def meter(problem: Problem, *_: object) -> UsualChoices:
    return UsualChoices(problem.spec)


def with_matches(
    curves: Curves, problem: Problem, choices: Iterable[Ints], seeds: Sequence[Seeds]
) -> Curves:
    results = [
        problem.environment.matches(each, np.random.default_rng(run.instance))
        for each, run in zip(choices, seeds, strict=True)
    ]
    matches = [_match(name, np.array([each[name] for each in results])) for name in results[0]]
    return curves.model_copy(update={"matches": matches})


def _match(opponent: str, returns: Floats) -> Match:
    mean, reach = float(returns.mean()), float(margin(returns))
    interval = (mean - reach, mean + reach) if len(returns) > 1 else None
    return Match(opponent=opponent, mean=mean, interval=interval)
