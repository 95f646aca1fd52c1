"""Bandits. A run is one endless episode, and the exact answer is the best mean reward."""

from collections.abc import Iterable
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, model_validator

from rlbench.contracts.arrays import Floats
from rlbench.contracts.environment import Environment, Simulator
from rlbench.contracts.mdp import MDP
from rlbench_textbook.environments.building import Reward, Spread, check_size, dense_model
from rlbench_textbook.environments.drifting_arms import DriftingArms

Generators = Iterable[np.random.Generator]
Arms = Annotated[int, Field(ge=1, le=100_000, description="How many arms.")]
Noise = Annotated[Spread, Field(description="The standard deviation of a Gaussian reward.")]


class StationaryBandit(Environment):
    """Arms whose means are drawn once."""

    k: Arms = 10
    distribution: Literal["gaussian", "bernoulli"] = Field(
        "gaussian", description="Of the rewards. Bernoulli means are uniform from 0 to 1."
    )
    mean: Reward = Field(0.0, description="Gaussian means are drawn from N(`mean`, 1).")
    reward_sd: Noise = 1.0

    def model(self, rng: np.random.Generator) -> MDP:
        chance, pays = (table[0] for table in self._outcomes([rng]))
        contexts, _, width = chance.shape
        return dense_model(
            np.arange(contexts).repeat(width // contexts),
            chance,
            pays,
            reward_sd=self.reward_sd if self.distribution == "gaussian" else 0,
            gamma=1,
            average_reward=True,
        )

    def draw_outcomes(self, rngs: Generators) -> tuple[Floats, Floats] | None:
        if self.distribution == "gaussian" and self.reward_sd == 0:
            return None  # each has its own range of rewards
        chance, pays = self._outcomes(rngs)
        return chance.reshape(len(chance), -1), pays.reshape(len(pays), -1)

    def _means(self, rngs: Generators) -> Floats:
        """runs × contexts × arms"""
        raise NotImplementedError

    def _draw(self, contexts: int, rngs: Generators) -> Floats:
        shape = contexts, self.k
        if self.distribution == "bernoulli":
            return np.array([rng.random(shape) for rng in rngs])
        return self.mean + np.array([rng.standard_normal(shape) for rng in rngs])

    def _outcomes(self, rngs: Generators) -> tuple[Floats, ...]:
        """runs × contexts × arms × outcomes: probabilities and rewards.

        Each context is as likely to come next.
        """
        means = self._means(rngs)[..., None]
        contexts = means.shape[1]
        if self.distribution == "gaussian":
            return np.broadcast_arrays(np.full(contexts, 1 / contexts), means)
        pays = np.tile([0.0, 1.0], contexts)
        return np.broadcast_arrays(np.where(pays, means, 1 - means) / contexts, pays)


class KArmedBandit(StationaryBandit):
    """The 10-armed testbed: each run draws its own arms.

    Source: Sutton & Barto, 2nd ed., §2.3.
    States: one.
    Actions: the arms, numbered from 0.
    Rewards: Gaussian about the arm's mean; or 1 with that probability, else 0.
    Endings: none.
    """

    id = "k-armed-bandit"
    means: tuple[Reward, ...] | None = Field(
        None, min_length=1, description="Fixes the arms' means, and so their number."
    )

    @model_validator(mode="before")
    @classmethod
    def _count_arms(cls, settings: dict[str, object]) -> dict[str, object]:
        means = settings.get("means")
        return (
            {"k": len(means)} | settings if isinstance(means, list | tuple) and means else settings
        )

    @model_validator(mode="after")
    def _means_fit(self) -> KArmedBandit:
        if self.means and len(self.means) != self.k:
            raise ValueError(f"there are {len(self.means)} means for {self.k} arms")
        if self.distribution == "bernoulli" and not all(0 <= p <= 1 for p in self.means or ()):
            raise ValueError("the means of Bernoulli arms must be from 0 to 1")
        return self

    def _means(self, rngs: Generators) -> Floats:
        return np.array([[self.means] for _ in rngs]) if self.means else self._draw(1, rngs)


class ContextualBandit(StationaryBandit):
    """Associative search: several bandits, and a cue that says which one is being played.

    Source: Sutton & Barto, 2nd ed., §2.9.
    States: the contexts, numbered from 0. Each step draws one uniformly, whatever the action.
    Actions: the arms, numbered from 0. Each run draws a mean for every context and arm.
    Rewards: Gaussian about that mean; or 1 with that probability, else 0.
    Endings: none.
    """

    id = "contextual-bandit"
    n_contexts: int = Field(4, ge=1, le=1000, description="How many contexts.")

    @model_validator(mode="after")
    def _fits(self) -> ContextualBandit:
        check_size(2 * self.n_contexts**2 * self.k)
        return self

    def _means(self, rngs: Generators) -> Floats:
        return self._draw(self.n_contexts, rngs)


class NonstationaryBandit(Environment):
    """Arms whose means start at 0 and wander. It has no finite model.

    Source: Sutton & Barto, 2nd ed., Exercise 2.5.
    States: one.
    Actions: the arms, numbered from 0.
    Rewards: Gaussian about the arm's mean. After each step, every mean takes a Gaussian step.
    Endings: none.
    """

    id = "nonstationary-bandit"
    k: Arms = 10
    drift: Spread = Field(0.01, description="The standard deviation of a mean's step.")
    reward_sd: Noise = 1.0

    def simulator(self, rng: np.random.Generator) -> Simulator:
        return DriftingArms(self.k, self.drift, self.reward_sd, int(rng.integers(2**63)))
