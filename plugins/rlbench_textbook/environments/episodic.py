"""Sutton and Barto's small episodic examples."""

from typing import Any

import numpy as np
from pydantic import Field, model_validator

from rlbench.contracts.arrays import Floats
from rlbench.contracts.environment import Environment
from rlbench.contracts.mdp import MDP, Outcome
from rlbench_textbook.environments.building import (
    Discount,
    Probability,
    Reward,
    Spread,
    check_size,
    dense_model,
)


class Gambler(Environment):
    """Stake money on coin flips until the goal is reached or all is lost.

    Source: Sutton & Barto, 2nd ed., Example 4.3.
    States: the capital, from 0 to `goal`. An episode starts with any in between.
    Actions: the stake, from 1 to min(capital, `goal` − capital). The book's stake of 0 is left out:
        it ties with the best stake and never ends.
    Rewards: 1 on reaching the goal, else 0.
    Endings: at 0 or `goal`.
    """

    id = "gambler"
    p_heads: Probability = Field(0.4, description="The chance of winning the stake.")
    goal: int = Field(100, ge=2, le=5000, description="The capital that wins the game.")
    gamma: Discount = 1.0

    def model(self, rng: np.random.Generator) -> MDP:
        capital, stakes = np.arange(self.goal + 1), np.arange(1, self.goal // 2 + 1)
        allowed = stakes <= np.minimum(capital, self.goal - capital)[:, None]
        after = capital[:, None, None] + stakes[:, None] * [1, -1]
        return dense_model(
            after,
            allowed[:, :, None] * [self.p_heads, 1 - self.p_heads],
            after == self.goal,
            gamma=self.gamma,
            terminal=capital % self.goal == 0,
            action_names=stakes,
        )


class InfiniteVariance(Environment):
    """One looping state, on which ordinary importance sampling has infinite variance.

    Source: Sutton & Barto, 2nd ed., Example 5.5.
    States: `s`, and `end`.
    Actions: left, right. The target policy goes left; the behaviour policy tosses a coin.
    Rewards: 1 when left ends the episode, else 0.
    Endings: right always ends the episode, and left does with probability 0.1.
    """

    id = "infinite-variance"
    gamma: Discount = 1.0

    def model(self, rng: np.random.Generator) -> MDP:
        actions = {
            "left": [Outcome(0.9, "s"), Outcome(0.1, "end", 1, True)],
            "right": [Outcome(1, "end", 0, True)],
        }
        return MDP.from_table({"s": actions}, self.gamma, "s")

    def target_policy(self, mdp: MDP) -> Floats:
        return np.tile([1.0, 0.0], (mdp.n_states, 1))


class RandomWalk(Environment):
    """A walk along a line, left or right alike. 5, 19 and 1000 states give the book's three.

    Source: Sutton & Barto, 2nd ed., Examples 6.2, 7.1 and 9.1.
    States: `1` to `n_states`, starting in the middle; then the exits, `left` and `right`.
    Actions: only `walk`, which jumps from 1 to `max_jump` states, each alike.
    Rewards: 1 for the right exit, `left_reward` for the left one, else 0.
    Endings: on passing either end.
    """

    id = "random-walk"
    n_states: int = Field(5, ge=1, le=1_000_000, description="States between the exits.")
    left_reward: Reward | None = Field(None, description="If unset: 0 with 5 states, else −1.")
    max_jump: int | None = Field(
        None, ge=1, le=10_000, description="If unset: 100 with 1000 states, else 1."
    )
    gamma: Discount = 1.0

    @model_validator(mode="after")
    def _fits(self) -> RandomWalk:
        check_size(2 * self.n_states * (self.max_jump or 1))
        return self

    def model(self, rng: np.random.Generator) -> MDP:
        n = self.n_states
        left_reward = (0 if n == 5 else -1) if self.left_reward is None else self.left_reward
        jumps = np.arange(1, (self.max_jump or (100 if n == 1000 else 1)) + 1)
        states = np.arange(n + 2)
        aimed = states[:, None, None] + np.concatenate([-jumps, jumps])
        exits = [aimed < 0, aimed >= n]
        return dense_model(
            np.select(exits, [n, n + 1], aimed),
            0.5 / len(jumps),
            np.select(exits, [left_reward, 1.0]),
            gamma=self.gamma,
            terminal=states >= n,
            start=states == (n - 1) // 2,
            state_names=[*map(str, range(1, n + 1)), "left", "right"],
            action_names=["walk"],
        )

    def default_features(self) -> dict[str, Any]:
        """A long walk has Example 9.1's ten groups."""
        return {"features": "aggregation", "groups": 10} if self.n_states >= 100 else {}


class BatchAB(Environment):
    """The model that best explains the eight episodes of "You are the predictor".

    Source: Sutton & Barto, 2nd ed., Example 6.4.
    States: `A`, which leads to `B`; and `end`. One episode in eight starts in `A`.
    Actions: only `walk`.
    Rewards: leaving `B` pays 1 with probability 3/4, else 0.
    Endings: on leaving `B`.
    """

    id = "batch-ab"
    gamma: Discount = 1.0

    def model(self, rng: np.random.Generator) -> MDP:
        table = {
            "A": {"walk": [Outcome(1, "B")]},
            "B": {"walk": [Outcome(0.75, "end", 1, True), Outcome(0.25, "end", 0, True)]},
        }
        return MDP.from_table(table, self.gamma, {"A": 1, "B": 7})


class MaximizationBias(Environment):
    """Many noisy losing actions, whose best estimate looks like a win.

    Source: Sutton & Barto, 2nd ed., Example 6.7.
    States: `A`, the start; `B`; and `end`.
    Actions: in `A`, left (to `B`) and right; in `B`, `b1`, `b2` and so on.
    Rewards: Gaussian for the actions of `B`, else 0.
    Endings: after right, or any action in `B`.
    """

    id = "maximization-bias"
    b_actions: int = Field(10, ge=1, le=10_000, description="How many actions `B` has.")
    mean: Reward = Field(-0.1, description="The mean of their rewards.")
    reward_sd: Spread = Field(1.0, description="The standard deviation of their rewards.")
    gamma: Discount = 1.0

    def model(self, rng: np.random.Generator) -> MDP:
        gamble = [Outcome(1, "end", self.mean, True, self.reward_sd)]
        table = {
            "A": {"left": [Outcome(1, "B")], "right": [Outcome(1, "end", 0, True)]},
            "B": {f"b{number + 1}": gamble for number in range(self.b_actions)},
        }
        return MDP.from_table(table, self.gamma, "A")
