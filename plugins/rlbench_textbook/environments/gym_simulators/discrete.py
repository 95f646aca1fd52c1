"""Runs a Gymnasium environment on our contract, and reads its model where it has one."""

import math
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from rlbench.contracts.agent import Spec
from rlbench.contracts.errors import InputError, unknown
from rlbench.contracts.mdp import MDP
from rlbench.engine.worlds.agreement import disagreement

MAX_PAIRS = 10_000_000  # of a state and an action


class GymSimulator:
    """States are numbered observations, and one more in which every episode ends.

    Gymnasium may end an episode on an observation that is also acted in, as Blackjack does.
    """

    def __init__(self, name: str, env: gymnasium.Env[Any, Any], gamma: float, seed: int) -> None:
        self.name, self.gamma, self.env = name, gamma, env
        self.table: Any = getattr(self.env.unwrapped, "P", None)
        self.lowest, self.sizes = self._digits(self.env.observation_space)
        self.first_action, self.n_actions = actions_of(name, env)
        self.end = math.prod(self.sizes)
        if self.end * self.n_actions > MAX_PAIRS:
            raise InputError(f"{self.name} has over {MAX_PAIRS:,} pairs of a state and an action")
        self.env.reset(seed=seed)

    @property
    def spec(self) -> Spec:
        legal = np.ones((self.end + 1, self.n_actions), bool)
        return Spec(n_states=self.end + 1, n_actions=self.n_actions, gamma=self.gamma, legal=legal)

    def reset(self) -> int:
        return self._number(self.env.reset()[0])

    def step(self, action: int) -> tuple[int, float, bool]:
        observation, reward, terminated = step_of(self.name, self.env, action + self.first_action)
        return self.end if terminated else self._number(observation), reward, terminated

    def model(self, witness: GymSimulator) -> MDP:
        """The model that `P` gives, unless the steps of `witness` contradict it."""
        inner: Any = self.env.unwrapped
        if getattr(inner, "fickle_passenger", False):  # at low rates, sampling would miss it
            raise InputError(f"{self.name}: its table P leaves out the fickle passenger")
        try:
            table = {
                state: {
                    action: [
                        (float(p), self._number(reached), float(reward), bool(terminated))
                        for p, reached, reward, terminated in self.table[state + self.lowest[0]][
                            action + self.first_action
                        ]
                    ]
                    for action in range(self.n_actions)
                }
                for state in range(self.end)
            }
        except LookupError, TypeError, ValueError:
            raise InputError(
                f"{self.name}: P[state][action] must list (probability, next state, reward, "
                "terminated) for every state and action"
            ) from None
        width = getattr(inner, "ncol", None) or getattr(inner, "shape", (0, 0))[-1]
        cells = {state: divmod(state, width) for state in table} if width else None
        mdp = MDP.from_table(table, self.gamma, self._start(), cells=cells)
        if problem := disagreement(mdp, witness):
            raise InputError(f"{self.name}: its steps contradict its table P: {problem}")
        return mdp

    def _start(self) -> dict[int, float]:
        stated = getattr(self.env.unwrapped, "initial_state_distrib", None)
        if stated is not None:
            return dict(enumerate(map(float, stated)))
        seen = {self.reset() for _ in range(1000)}
        if len(seen) > 1:
            raise InputError(f"{self.name} starts at random, but has no initial_state_distrib")
        return {seen.pop(): 1.0}

    def _number(self, observation: Any) -> int:
        if len(self.sizes) == 1 and np.isscalar(observation):
            return int(observation) - self.lowest[0]  # type: ignore[arg-type]
        digits = np.ravel(observation) - self.lowest
        return int(np.ravel_multi_index(tuple(digits), self.sizes))

    def _digits(self, space: Any) -> tuple[list[int], list[int]]:
        """The lowest value and the size of each part of a discrete space."""
        if isinstance(space, spaces.MultiDiscrete):
            return space.start.ravel().tolist(), space.nvec.ravel().tolist()
        parts: Any = space.spaces if isinstance(space, spaces.Tuple) else [space]
        if not all(isinstance(part, spaces.Discrete) for part in parts):
            raise InputError(f"{self.name}: its observations are neither discrete nor a Box")
        return [int(part.start) for part in parts], [int(part.n) for part in parts]


def actions_of(name: str, env: gymnasium.Env[Any, Any]) -> tuple[int, int]:
    """The first, and how many."""
    if not isinstance(env.action_space, spaces.Discrete):
        raise InputError(f"{name}: its actions are {env.action_space}, not Discrete")
    return int(env.action_space.start), int(env.action_space.n)


def step_of(name: str, env: gymnasium.Env[Any, Any], action: int) -> tuple[Any, float, bool]:
    observation, reward, terminated, truncated, _ = env.step(action)
    if truncated and not terminated:
        raise InputError(f"{name} has a time limit of its own, which cannot be taken off")
    return observation, float(reward), bool(terminated)


def make(name: str, options: dict[str, Any]) -> gymnasium.Env[Any, Any]:
    if "max_episode_steps" in options:
        raise InputError(f"gym:{name}: set a horizon instead of max_episode_steps")
    try:
        return gymnasium.make(name, max_episode_steps=-1, disable_env_checker=True, **options)
    except gymnasium.error.NameNotFound:
        raise unknown("Gymnasium environment", name, gymnasium.registry) from None
    except Exception as error:  # its constructor may raise anything at a setting that it dislikes
        raise InputError(f"gym:{name}: {type(error).__name__}: {error}") from None
