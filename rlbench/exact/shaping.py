"""Adds a bonus to a model's rewards, and says what that does to the optimal policy."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rlbench.contracts.arrays import Bools, Floats, Ints
from rlbench.contracts.environment import Environment
from rlbench.contracts.errors import InputError
from rlbench.contracts.mdp import MDP
from rlbench.exact.evaluation import evaluate
from rlbench.exact.graph import end_components
from rlbench.exact.problem import Problem
from rlbench.exact.solution import Solution, model_of, solve

Bonus = Callable[[MDP, Ints, Ints], ArrayLike]
"""Given the model, and each outcome's state and next state: what to add to its reward.

Several rows are terms to add up.
"""


class Effect(NamedTuple):
    """What a bonus does, judged by the original rewards."""

    changed: Bools
    """S: where the bonus makes an action optimal that was not."""
    earned: float
    """By the policy that is optimal with the bonus: its value at the start, or its gain."""
    best: float
    """The same, by the one that is optimal without."""

    def verdict(self) -> str:
        if not self.changed.any():
            return "The bonus keeps the optimal policy: it makes no other action optimal."
        return (
            f"The bonus changes the optimal policy in {self.changed.sum():,} of the states. By the "
            f"original rewards, that policy is worth {self.earned:.6g}; the best, {self.best:.6g}."
        )

    def document(self) -> dict[str, float | None]:
        """For JSON, which has no infinity: a policy that never ends may have no value."""
        earned = self.earned if np.isfinite(self.earned) else None
        return {"changed_states": int(self.changed.sum()), "earned": earned, "best": self.best}


class ShapedMDP(MDP):
    """A model with a bonus, which may depend on γ, and so follows a change of it."""

    original: MDP
    bonus: Bonus
    magnitude: Floats
    """S×A: the expected size of the terms that a reward is the sum of."""

    __hash__ = object.__hash__  # pydantic would give a frozen subclass one by value

    def expected_magnitude(self) -> Floats:
        """Terms that cancel leave their rounding behind, which must not break a tie."""
        return self.magnitude.copy()

    def with_gamma(self, gamma: float) -> ShapedMDP:
        return with_bonus(self.original.with_gamma(gamma), self.bonus)

    def effect(self, solution: Solution | None = None) -> Effect:
        """`solution` is this model's, if it is at hand."""
        after, before = solution or solve(self), solve(self.original)
        # What one solution cannot tell from a tie is no change in the other.
        margin = 2 * after.action_tolerance + before.action_tolerance
        q = before.action_values
        worse = q < q.max(axis=1, keepdims=True) - margin
        followed = evaluate(self.original, after.policy)
        earned, best = (v.start_value if v.gain is None else v.gain for v in (followed, before))
        return Effect((after.optimal & worse).any(axis=1), earned, best)


def with_bonus(mdp: MDP, bonus: Bonus) -> ShapedMDP:
    """Every step pays `bonus` more, in the models that take over later too."""

    def terms(model: MDP) -> Floats:
        state = model.states_left()
        added = np.asarray(bonus(mdp, state, model.next_state.astype(np.int64)), np.float64)
        return np.vstack([model.reward, np.where(model.terminal[state], 0.0, added)])

    changes = tuple((at, later.replace(reward=terms(later).sum(0))) for at, later in mdp.changes)
    parts = terms(mdp)
    paying = mdp.replace(reward=parts.sum(0), changes=changes)
    fields = {name.removeprefix("given_"): getattr(paying, name) for name in MDP.model_fields}
    magnitude = mdp.replace(reward=abs(parts).sum(0)).expected_reward
    return ShapedMDP(**fields, original=mdp, bonus=bonus, magnitude=magnitude)


def shaped(
    mdp: MDP | Environment | str, potential: ArrayLike | Callable[[MDP], ArrayLike]
) -> ShapedMDP:
    """Potential-based shaping (Ng, Harada & Russell 1999): each step pays γ Φ(s') − Φ(s) more.

    Φ is a number for each state, or a function of the model that gives those. A terminal state's
    counts as zero. Every action's value then falls by Φ(s), so the optimal actions stay.
    """
    return with_bonus(model_of(mdp), partial(_difference, potential))


def _difference(
    potential: ArrayLike | Callable[[MDP], ArrayLike], mdp: MDP, state: Ints, next_state: Ints
) -> Floats:
    phi = np.asarray(potential(mdp) if callable(potential) else potential)
    if phi.shape != (mdp.n_states,) or phi.dtype.kind not in "biuf" or not np.isfinite(phi).all():
        raise InputError(f"a potential is a finite number for each of the {mdp.n_states} states")
    phi = np.where(mdp.terminal, 0.0, phi)
    if mdp.gamma == 1 and mdp.episodic and (idle := _idle(mdp) & (phi != 0)).any():
        raise InputError(
            f"at gamma = 1 a policy can stay for ever around state "
            f"{mdp.state_names[int(idle.argmax())]!r} at no cost. It would never give back that "
            "state's potential, so shaping could change what is optimal. Use a lower gamma"
        )
    return np.stack([mdp.gamma * phi[next_state], -phi[state]])


def _idle(mdp: MDP) -> Bools:
    """The states among which a policy can roam for ever on rewards that average zero each."""
    problem = Problem.of(mdp)
    idle: Bools = end_components(problem, abs(problem.reward) <= problem.reward_error)[0] >= 0
    return idle
