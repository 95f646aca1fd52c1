"""The mountain car."""

import math
from typing import Any

import numpy as np

from rlbench.contracts.agent import Spec
from rlbench.contracts.environment import Environment
from rlbench.engine.compiler import compiled
from rlbench.engine.stream import Stream
from rlbench_textbook.environments.building import Discount

WALL, GOAL, TOP_SPEED = -1.2, 0.5, 0.07
BOUNDS = (WALL, GOAL), (-TOP_SPEED, TOP_SPEED)
CUTS = [np.linspace(low, high, 13)[1:-1].round(9).tolist() for low, high in BOUNDS]


class MountainCar(Environment):
    """A weak car must back up one hill to get over the other. No exact answer is known.

    Source: Sutton & Barto, 2nd ed., Example 10.1.
    States: (position, velocity), within [−1.2, 0.5] and ±0.07. An episode starts at rest, between
        −0.6 and −0.4. The usual features are 8 tilings of 8 × 8 tiles. A tabular agent gets 12 × 12
        boxes.
    Actions: reverse, coast, forward.
    Rewards: −1 for every step.
    Endings: on reaching 0.5. Unlike Gymnasium's, it has no time limit of its own.
    """

    id = "mountain-car"
    gamma: Discount = 1.0

    def simulator(self, rng: np.random.Generator) -> Car:
        return Car(self.gamma, int(rng.integers(2**63)))

    def default_features(self) -> dict[str, Any]:
        return {"features": "tiles", "tilings": 8, "tiles": 8}

    def baseline(self) -> tuple[str, dict[str, Any]]:
        return "semi-gradient-sarsa", {}


@compiled
class Car:
    within_bounds = True

    def __init__(self, gamma: float, seed: int) -> None:
        self.gamma = gamma
        self.rng = Stream(seed)
        self.position, self.velocity = 0.0, 0.0

    @property
    def spec(self) -> Spec:
        spec = Spec.continuous(BOUNDS, 3, self.gamma, CUTS)
        return spec.model_copy(update={"reward_range": (-1.0, -1.0)})

    def reset(self) -> tuple[float, float]:
        self.position, self.velocity = -0.6 + 0.2 * self.rng.random(), 0.0
        return self.position, self.velocity

    def step(self, action: int) -> tuple[tuple[float, float], float, bool]:
        velocity = self.velocity + 0.001 * (int(action) - 1) - 0.0025 * math.cos(3 * self.position)
        self.velocity = min(max(velocity, -TOP_SPEED), TOP_SPEED)
        self.position = min(max(self.position + self.velocity, WALL), GOAL)
        if self.position == WALL:
            self.velocity = 0.0
        return (self.position, self.velocity), -1.0, self.position == GOAL
