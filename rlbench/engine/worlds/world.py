"""A simulator under a task's rules: time limits, the budget, and who chooses the actions."""

from typing import Any, Final, Literal, NamedTuple, cast

import numpy as np

from rlbench.contracts.agent import Spec, Transition
from rlbench.contracts.arrays import Ints
from rlbench.engine.compiler import Index, compiled, rarely
from rlbench.engine.stream import Stream

MOST_POINTS = 10_000  # in a curve, so that a long run's memory does not grow with its steps
_UNLIMITED = 2**62
_NO_POLICY = np.empty((0, 0))

Guidance = Literal["none", "first step", "every step"]


class Budget(NamedTuple):
    """How long a run lasts: `episodes` or `steps`. An episode is cut off at `horizon`."""

    episodes: int | None = None
    steps: int | None = None
    horizon: int | None = None

    @property
    def size(self) -> int:
        return self.episodes or self.steps or 0

    @property
    def stride(self) -> int:
        """Episodes, or steps, to a point of the learning curve."""
        return -(-self.steps // MOST_POINTS) if self.steps else 1

    @property
    def points(self) -> int:
        return -(-self.size // self.stride)

    @property
    def ends(self) -> Ints:
        """The episodes, or steps, that are over at each point."""
        return np.minimum(np.arange(1, self.points + 1) * self.stride, self.size)


@compiled
class World:
    """Owns the episodes of one run, and sums up its rewards and steps point by point."""

    state: Index
    point: Index
    by_episode: Final[bool]
    guided_steps: Final[int]
    all_legal: Final[bool]

    def __init__(
        self, simulator: Any, spec: Spec, budget: Budget, guidance: Guidance, seed: int
    ) -> None:
        self.simulator = simulator
        self.legal = spec.legal
        self.all_legal = bool(np.count_nonzero(spec.legal) == spec.legal.size)
        self.horizon = budget.horizon or _UNLIMITED
        self.steps_left = budget.steps or _UNLIMITED  # as of the start of this episode
        self.stride = budget.stride
        self.by_episode = budget.episodes is not None

        self.guided_steps = {"none": 0, "first step": 1, "every step": _UNLIMITED}[guidance]
        self.guide = _NO_POLICY
        if guidance == "first step":
            self.guide = spec.legal / spec.legal.sum(axis=1, keepdims=True)
        elif guidance == "every step":
            policy = spec.policy if spec.behavior_policy is None else spec.behavior_policy
            self.guide = np.array(policy, dtype=np.float64, order="C")
        self.rng = Stream(seed)

        self.returns = np.zeros(budget.points)
        self.steps = np.zeros(budget.points, np.int64)
        self.point = 0
        self.point_return = 0.0
        self.point_steps = 0  # counted only in a run by steps
        self.state = cast(int, (0.0,) * len(spec.bounds) if spec.bounds else 0)
        self.elapsed = 0  # steps of this episode
        self.cutoff = 0  # the most that it may take

    def begin(self) -> None:
        self.state = self.simulator.reset()
        self.elapsed = 0
        self.cutoff = min(self.horizon, self.steps_left)

    def running(self) -> bool:
        return self.point < len(self.returns)

    def agent_chooses(self) -> bool:
        return self.guided_steps == 0 or self.elapsed >= self.guided_steps

    def allows(self, action: int) -> bool:
        exists = 0 <= action < self.legal.shape[1]
        return exists and (self.all_legal or self.legal[self.state, action])

    def guided_action(self) -> int:
        left, chosen = self.rng.random(), 0
        for action in range(self.guide.shape[1]):
            share = self.guide[self.state, action]
            chosen = action if (left >= 0) & (share > 0) else chosen  # `and` would branch
            left -= share
        return chosen

    def step(self, action: int) -> Transition:
        next_state, reward, terminated = self.simulator.step(action)
        state, self.state = self.state, next_state
        self.elapsed += 1
        self.point_return += reward
        if not self.by_episode:
            self.point_steps += 1
            if self.point_steps == self.stride:
                self.close_point(self.stride)
        truncated = False
        if rarely(terminated) or rarely(self.elapsed == self.cutoff):
            truncated = not terminated
            self.end_episode()
        return Transition(state, action, reward, next_state, terminated, truncated)

    def end_episode(self) -> None:
        if self.by_episode:
            self.close_point(self.elapsed)
        else:
            self.steps_left -= self.elapsed
            if self.steps_left == 0 and self.point_steps > 0:
                self.close_point(self.point_steps)
        self.begin()

    def close_point(self, steps: int) -> None:
        self.returns[self.point] = self.point_return
        self.steps[self.point] = steps
        self.point += 1
        self.point_return = 0.0
        self.point_steps = 0

    def between_points(self) -> bool:
        return (self.elapsed if self.by_episode else self.point_steps) == 0


@compiled
class ContinuousWorld(World):
    """Its states are tuples of floats, and allow every action."""

    def allows(self, action: int) -> bool:
        return bool(0 <= action < self.legal.shape[1])

    def guided_action(self) -> int:
        return self.rng.integers(self.legal.shape[1])
