"""Random worlds of any size. Each seed of a run gets its own, unless `seed` fixes one."""

from typing import Annotated

import numpy as np
from pydantic import Field, model_validator
lazy from scipy.ndimage import label

from rlbench.contracts.environment import Environment
from rlbench.contracts.mdp import MDP
from rlbench_textbook.environments.building import Discount, Probability, check_size
from rlbench_textbook.environments.grid import grid_model, moves
from rlbench_textbook.environments.gridworlds import UNPAID_GOAL

Seed = Annotated[
    int | None, Field(ge=0, description="Fixes the instance; otherwise each run draws its own.")
]


class RandomMDP(Environment):
    """A sparse model with random successors, probabilities and rewards.

    Source: our own, of the kind known as Garnet problems.
    States: numbered from 0. A run starts anywhere.
    Actions: numbered from 0. Each has `branching` outcomes, whose next states are drawn with
        replacement and whose probabilities are uniform on the simplex.
    Rewards: each outcome's is drawn once, uniformly from −1 to 1.
    Endings: none.
    """

    id = "random-mdp"
    n_states: int = Field(20, ge=1, le=10_000_000, description="How many states.")
    n_actions: int = Field(4, ge=1, le=1000, description="How many actions.")
    branching: int = Field(3, ge=1, le=10_000, description="Outcomes per action.")
    seed: Seed = None
    gamma: Discount = 0.95

    @model_validator(mode="after")
    def _fits(self) -> RandomMDP:
        check_size(self.n_states * self.n_actions * self.branching)
        return self

    def model(self, rng: np.random.Generator) -> MDP:
        rng = rng if self.seed is None else np.random.default_rng(self.seed)
        rows = self.n_states * self.n_actions
        size = rows * self.branching
        return MDP(
            n_states=self.n_states,
            n_actions=self.n_actions,
            gamma=self.gamma,
            indptr=np.arange(0, size + 1, self.branching),
            next_state=rng.integers(self.n_states, size=size, dtype=np.int32),
            probability=rng.dirichlet(np.ones(self.branching), rows).ravel(),
            reward=rng.uniform(-1, 1, size),
        )


class RandomMaze(Environment):
    """A slippery square maze with scattered walls, which can always be crossed.

    Source: our own.
    States: `row,column`, starting at the top left. Cells cut off from the start are walls.
    Actions: up, down, left, right; the agent may slip to either side.
    Rewards: −1 a step.
    Endings: on entering the bottom right cell.
    """

    id = "random-maze"
    size: int = Field(10, ge=2, le=1500, description="The side of the maze, in cells.")
    wall_density: Probability = Field(0.2, description="The chance that a cell is a wall.")
    slip: Probability = Field(0.2, description="The chance of going sideways, half to each side.")
    seed: Seed = None
    gamma: Discount = 0.99

    def model(self, rng: np.random.Generator) -> MDP:
        rng = rng if self.seed is None else np.random.default_rng(self.seed)
        free = rng.random((self.size, self.size)) >= self.wall_density
        # A random staircase from corner to corner is cleared, so that there is a way through.
        down = rng.permutation(np.arange(2 * self.size - 2) % 2)
        free[0, 0] = free[down.cumsum(), (1 - down).cumsum()] = True
        regions, _ = label(free)
        symbols = np.where(regions == regions[0, 0], ".", "#")
        symbols[0, 0], symbols[-1, -1] = "S", "G"
        return grid_model(
            symbols, self.gamma, tiles=UNPAID_GOAL, actions=moves(slip=self.slip), step_reward=-1
        )
