"""How to choose an action from a table of values, in which illegal actions are worth −inf."""

import math
from typing import Any, Final

import numpy as np

from rlbench.contracts.agent import Spec, Transition
from rlbench.contracts.arrays import Floats
from rlbench.engine.compiler import compiled, either, plain_maximum, rarely
from rlbench_textbook.agents.parts.schedules import Constant, schedule

ILLEGAL = -math.inf


@compiled
class Greedy:
    """The best action, with ties broken at random (§2.2)."""

    def choose(self, q: Floats, state: int, rng: Any) -> int:
        return self.best(q, state, rng)

    def expectation(self, q: Floats, state: int) -> float:
        """The mean of the row under this way of choosing."""
        return self.maximum(q, state)

    def observe(self, t: Transition) -> None:
        """A step has been taken."""

    def maximum(self, q: Floats, state: int) -> float:
        most: float = q[state, 0]
        for action in range(1, q.shape[1]):
            most = max(most, q[state, action])
        return most

    def best(self, q: Floats, state: int, rng: Any) -> int:
        chosen = plain_maximum(q, state)
        return self.search(q, state, rng) if rarely(chosen < 0) else chosen

    def search(self, q: Floats, state: int, rng: Any) -> int:
        """`best`, entry by entry, which is the quicker way for a row that was just written."""
        # Written without branches on the values, which the processor would often guess wrongly.
        most, second, chosen = q[state, 0], ILLEGAL, 0
        for action in range(1, q.shape[1]):
            value = q[state, action]
            chosen = action if value > most else chosen
            most, second = max(most, value), max(second, min(most, value))
        return self.any_worth(most, q, state, rng) if rarely(second == most) else chosen

    def any_worth(self, value: float, q: Floats, state: int, rng: Any) -> int:
        ties = 0
        for action in range(q.shape[1]):
            ties += 1 if q[state, action] == value else 0
        skip, chosen = rng.integers(ties), 0
        for action in range(q.shape[1]):
            skip -= 1 if q[state, action] == value else 0
            chosen += 1 if skip >= 0 else 0
        return chosen

    def sample(self, shares: Floats, rng: Any) -> int:
        """An action with the given probabilities."""
        draw, total, chosen = rng.random(), 0.0, 0
        for action in range(len(shares)):
            chosen = action if shares[action] > 0 and draw >= total else chosen
            total += shares[action]
        return chosen


@compiled
class EpsilonGreedy(Greedy):
    """With probability ε any legal action, the greedy one included (§2.2)."""

    all_legal: Final[bool]

    def __init__(self, spec: Spec, epsilon: Constant) -> None:
        self.legal, self.all_legal = spec.legal, bool(spec.legal.all())
        self.epsilon = epsilon

    def choose(self, q: Floats, state: int, rng: Any) -> int:
        explores, best = rng.random() < self.epsilon.value(state), self.plain_best(q, state)
        if not rarely(best < 0):
            # Drawing an action in vain takes less time than a branch that cannot be foreseen.
            return either(explores, self.any_action(state, rng), best)
        if rarely(explores):
            return self.any_action(state, rng)
        rng.random()  # so that both ways use up the same draws
        return self.exploit(q, state, rng)

    def plain_best(self, q: Floats, state: int) -> int:
        """What `exploit` would give, where the short cut applies, or else −1."""
        return plain_maximum(q, state) if self.all_legal else -1

    def exploit(self, q: Floats, state: int, rng: Any) -> int:
        return self.best(q, state, rng)

    def exploited_value(self, q: Floats, state: int) -> float:
        return self.maximum(q, state)

    def expectation(self, q: Floats, state: int) -> float:
        total = 0.0
        for action in range(q.shape[1]):
            if self.all_legal or self.legal[state, action]:
                total += q[state, action]
        epsilon = self.epsilon.value(state)
        return (1 - epsilon) * self.exploited_value(q, state) + epsilon * total / self.count(state)

    def observe(self, t: Transition) -> None:
        self.epsilon.visit(t.state)
        self.epsilon.observe(t)

    def count(self, state: int) -> int:
        if self.all_legal:
            return int(self.legal.shape[1])
        count = 0
        for action in range(self.legal.shape[1]):
            count += 1 if self.legal[state, action] else 0
        return count

    def any_action(self, state: int, rng: Any) -> int:
        skip, chosen = rng.integers(self.count(state)), 0
        if self.all_legal:
            return int(skip)
        for action in range(self.legal.shape[1]):
            skip -= 1 if self.legal[state, action] else 0
            chosen += 1 if skip >= 0 else 0
        return chosen


@compiled
class Softmax(EpsilonGreedy):
    """π(a) ∝ exp(Q(a) / temperature) (§2.8), mixed with a share ε of uniform choices (ε-soft).

    Exponents are taken from the row's maximum, so no temperature overflows them.
    """

    def __init__(self, spec: Spec, epsilon: Constant, temperature: float) -> None:
        super().__init__(spec, epsilon)
        self.temperature = temperature
        self.shares = np.zeros(spec.n_actions)

    def weigh(self, q: Floats, state: int) -> None:
        """Set `shares` to the probabilities of the state's actions."""
        most, total = self.maximum(q, state), 0.0
        for action in range(q.shape[1]):
            self.shares[action] = math.exp((q[state, action] - most) / self.temperature)
            total += self.shares[action]
        scale = 1 / total
        for action in range(q.shape[1]):
            self.shares[action] *= scale

    def plain_best(self, q: Floats, state: int) -> int:
        return -1

    def exploit(self, q: Floats, state: int, rng: Any) -> int:
        self.weigh(q, state)
        return self.sample(self.shares, rng)

    def exploited_value(self, q: Floats, state: int) -> float:
        self.weigh(q, state)
        mean = 0.0
        for action in range(q.shape[1]):
            if self.legal[state, action]:
                mean += self.shares[action] * q[state, action]
        return mean


@compiled
class UpperBound(Greedy):
    """The highest Q(a) + c √(ln t / N(a)), untried actions first (§2.7, eq. 2.10).

    Each state keeps its own t, which is 1 at its first choice.
    """

    def __init__(self, spec: Spec, c: float) -> None:
        self.c = c
        self.pulls = np.zeros((spec.n_states, spec.n_actions), np.int64)
        self.spread = np.where(spec.legal, math.inf, 0.0)  # c / √N
        self.choices = np.zeros(spec.n_states, np.int64)
        self.bounds = np.zeros((1, spec.n_actions))

    def bound(self, q: Floats, state: int) -> None:
        # At a state's first choice every spread is infinite, and any positive root will do.
        root = math.sqrt(math.log(max(self.choices[state] + 1, 2)))
        for action in range(q.shape[1]):
            self.bounds[0, action] = q[state, action] + self.spread[state, action] * root

    def choose(self, q: Floats, state: int, rng: Any) -> int:
        self.bound(q, state)
        return self.search(self.bounds, 0, rng)

    def expectation(self, q: Floats, state: int) -> float:
        self.bound(q, state)
        highest, total, ties = self.maximum(self.bounds, 0), 0.0, 0
        for action in range(q.shape[1]):
            if self.bounds[0, action] == highest:
                total += q[state, action]
                ties += 1
        return total / ties

    def observe(self, t: Transition) -> None:
        self.pulls[t.state, t.action] += 1
        self.spread[t.state, t.action] = self.c / math.sqrt(self.pulls[t.state, t.action])
        self.choices[t.state] += 1


def selector(spec: Spec, params: Any) -> Greedy:
    """The way of choosing that `params.selection` names."""
    match getattr(params, "selection", "greedy"):
        case "epsilon-greedy":
            return EpsilonGreedy(spec, schedule(params, "epsilon", spec.n_states))
        case "epsilon-soft":
            return Softmax(spec, schedule(params, "epsilon", spec.n_states), params.temperature)
        case "softmax":
            return Softmax(spec, Constant(0.0), params.temperature)
        case "ucb":
            return UpperBound(spec, params.c)
    return Greedy()
