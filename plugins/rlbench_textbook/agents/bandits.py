"""Bandit agents (chapter 2). With several states, each is a bandit of its own (§2.9)."""

import math
from typing import Any

import numpy as np

from rlbench.contracts.agent import Agent, Spec, Transition
from rlbench.contracts.arrays import Floats
from rlbench.engine.compiler import compiled
from rlbench_textbook.agents.parts.base import Control
from rlbench_textbook.agents.parts.schedules import Constant
from rlbench_textbook.agents.parts.selection import ILLEGAL, Softmax


@compiled
class EpsilonGreedyBandit(Control):
    """Sample averages (§2.4, eq. 2.3).

    Q(A) ← Q(A) + [R − Q(A)] / N(A)
    """

    algorithm = "epsilon-greedy-bandit"

    def update(self, t: Transition) -> None:
        self.move(self.key(t.state, t.action), t.reward)


@compiled
class ConstantStepBandit(EpsilonGreedyBandit):
    """A recency-weighted average, for arms that drift (§2.5, eq. 2.5).

    Q(A) ← Q(A) + α [R − Q(A)]
    """

    algorithm = "constant-step-bandit"


@compiled
class SoftmaxBandit(EpsilonGreedyBandit):
    """Sample averages, with Boltzmann exploration (1st edition, §2.3).

    Q(A) ← Q(A) + [R − Q(A)] / N(A);  π(a) ∝ exp(Q(a) / temperature)
    """

    algorithm = "softmax-bandit"


@compiled
class UpperConfidenceBound(EpsilonGreedyBandit):
    """Sample averages, with a bonus for uncertainty (§2.7, eq. 2.10).

    Q(A) ← Q(A) + [R − Q(A)] / N(A);  A = argmax Q(a) + c √(ln t / N(a))
    """

    algorithm = "ucb"


@compiled
class GradientBandit(Agent):
    """Gradient ascent on preferences (§2.8, eq. 2.12).

    H(a) ← H(a) + α (R − R̄) (1[a = A] − π(a)) for every a;  π = softmax(H)

    The baseline R̄ is the mean reward so far, this one included.
    """

    algorithm = "gradient-bandit"

    def __init__(self, spec: Spec, params: Any, rng: Any) -> None:
        super().__init__(spec, params, rng)
        self.preferences = np.where(spec.legal, 0.0, ILLEGAL)
        self.pi = spec.legal / spec.legal.sum(axis=1, keepdims=True)
        self.softmax = Softmax(spec, Constant(0.0), 1.0)
        self.mean_reward = np.zeros(spec.n_states)
        self.steps = np.zeros(spec.n_states, np.int64)

    def act(self, state: int) -> int:
        return self.softmax.sample(self.pi[state], self.rng)

    def learn(self, t: Transition) -> None:
        advantage = t.reward - self.baseline(t) if self.params.baseline else t.reward
        for action in range(self.pi.shape[1]):
            change = self.params.alpha * advantage * self.slope(t, action)
            self.preferences[t.state, action] += change
        self.softmax.weigh(self.preferences, t.state)
        for action in range(self.pi.shape[1]):
            self.pi[t.state, action] = self.softmax.shares[action]

    def slope(self, t: Transition, action: int) -> float:
        return (1.0 if action == t.action else 0.0) - float(self.pi[t.state, action])

    def baseline(self, t: Transition) -> float:
        self.steps[t.state] += 1
        self.mean_reward[t.state] += (t.reward - self.mean_reward[t.state]) / self.steps[t.state]
        return float(self.mean_reward[t.state])

    def policy(self) -> Floats:
        pi: Floats = self.pi
        return pi


@compiled
class ThompsonSampling(Control):
    """Posterior sampling with Gaussian rewards (§2.10).

    Q(A) ← Q(A) + [R − Q(A)] / (N(A) + 1);  A = argmax of draws from N(Q(a), σ² / (N(a) + 1))

    The prior N(initial_value, σ²) counts as one pull, so Q is the posterior mean.
    """

    algorithm = "thompson-sampling"

    def __init__(self, spec: Spec, params: Any, rng: Any) -> None:
        super().__init__(spec, params, rng)
        self.pulls = np.zeros((spec.n_states, spec.n_actions), np.int64)
        self.spread = np.full((spec.n_states, spec.n_actions), float(params.sigma))
        self.draws = np.zeros((1, spec.n_actions))

    def act(self, state: int) -> int:
        for action in range(self.n_actions):
            noise = self.spread[state, action] * self.rng.normal()
            self.draws[0, action] = self.q[state, action] + noise
        return self.selector.search(self.draws, 0, self.rng)

    def update(self, t: Transition) -> None:
        self.pulls[t.state, t.action] += 1
        weight = self.pulls[t.state, t.action] + 1
        self.q[t.state, t.action] += (t.reward - self.q[t.state, t.action]) / weight
        self.spread[t.state, t.action] = self.params.sigma / math.sqrt(weight)
