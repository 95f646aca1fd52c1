"""Agents that learn nothing, for a world with no exact answer to be measured from."""

from collections.abc import Sequence
from typing import Any

from rlbench.contracts.agent import Agent, Params
from rlbench.engine.compiler import compiled
from rlbench.engine.problems.problem import Problem
from rlbench.engine.running.loop import Runs, play
from rlbench.engine.seeds import Seeds

AT_RANDOM = -1


class Habit(Params):
    action: int = AT_RANDOM


@compiled
class Blind(Agent):
    """Always takes one action or, where that is not legal, any at random."""

    def act(self, state: Any) -> int:
        action: int = self.params.action
        while action == AT_RANDOM or not self.spec.legal[state, action]:
            action = int(self.rng.integers(self.spec.n_actions))
        return action


@compiled
class Unhindered(Blind):
    """The same, where every action is legal."""

    def act(self, state: Any) -> int:
        held: int = self.params.action
        return int(self.rng.integers(self.spec.n_actions)) if held == AT_RANDOM else held


def blind_runs(problem: Problem, seeds: Sequence[Seeds], action: int = AT_RANDOM) -> Runs:
    kind = Unhindered if problem.spec.legal.all() else Blind
    return play(kind, Habit(action=action), problem, seeds, jobs=1)
