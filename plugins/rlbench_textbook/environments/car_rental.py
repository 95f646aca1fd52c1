"""Jack's car rental."""

from math import exp, factorial

import numpy as np
from pydantic import Field, model_validator

from rlbench.contracts.arrays import Floats
from rlbench.contracts.environment import Environment
from rlbench.contracts.mdp import MDP
from rlbench_textbook.environments.building import Discount, Reward, check_size

RENT, MOVE_COST, FREE_PARKING = 10, 2, 10


class CarRental(Environment):
    """Move cars between two rental sites overnight, to meet the next day's demand.

    Source: Sutton & Barto, 2nd ed., Example 4.2. Exercise 4.7 is `free_moves=1`, `parking_cost=4`.
    States: `cars at site 1,cars at site 2` at nightfall; a run starts anywhere. Requests are
        Poisson with means 3 and 4; returns, which come after, with means 3 and 2. No tail is cut
        off. Cars beyond `max_cars` vanish.
    Actions: the cars moved from site 1 to site 2, negative for the other way; at most as many as
        the site holds.
    Rewards: 10 a rental, less 2 a car moved. A step pays the mean of that, given its next state.
    Endings: none.
    """

    id = "car-rental"
    max_cars: int = Field(20, ge=1, le=60, description="The most cars that a site holds.")
    max_move: int = Field(5, ge=0, le=60, description="The most cars moved in a night.")
    free_moves: int = Field(0, ge=0, le=60, description="Cars taken from site 1 to 2 at no cost.")
    parking_cost: Reward = Field(
        0.0, description="Paid by a site left with over 10 cars overnight."
    )
    gamma: Discount = 0.9

    @model_validator(mode="after")
    def _fits(self) -> CarRental:
        check_size((self.max_cars + 1) ** 4 * (2 * self.max_move + 1))
        return self

    def model(self, rng: np.random.Generator) -> MDP:
        n = self.max_cars + 1
        moved = np.arange(-self.max_move, self.max_move + 1)
        first, second = np.divmod(np.arange(n * n), n)
        mornings = first[:, None] - moved, second[:, None] + moved  # each S×A
        allowed = (mornings[0] >= 0) & (mornings[1] >= 0)
        at_first, at_second = (cars.clip(0, self.max_cars) for cars in mornings)

        cost = MOVE_COST * np.where(moved > 0, (moved - self.free_moves).clip(0), -moved)
        cost = cost + self.parking_cost * sum(cars > FREE_PARKING for cars in (at_first, at_second))
        chance_1, rented_1 = _day(n, requests=3, returns=3)
        chance_2, rented_2 = _day(n, requests=4, returns=2)
        # The sites are independent: the last two axes are their cars at nightfall.
        at_first, at_second, cost = at_first[allowed], at_second[allowed], cost[allowed]
        chance = chance_1[at_first, :, None] * chance_2[at_second, None]
        reward = (RENT * rented_1[at_first] - cost[:, None])[..., None]
        reward = reward + RENT * rented_2[at_second, None]
        return MDP(
            n_states=n * n,
            n_actions=len(moved),
            indptr=np.append(0, allowed.cumsum()) * n * n,
            next_state=None,
            probability=chance.ravel(),
            reward=reward.ravel(),
            gamma=self.gamma,
            state_names=[f"{one},{two}" for one, two in zip(first, second, strict=True)],
            action_names=moved,
            cells=list(zip((self.max_cars - first).tolist(), second.tolist(), strict=True)),
        )


def _day(n: int, requests: float, returns: float) -> tuple[Floats, Floats]:
    """By cars in the morning and at nightfall: the probability, and the mean number rented."""
    after_renting, after_returns = np.zeros((n, n)), np.zeros((n, n))
    for cars in range(n):
        after_renting[cars, : cars + 1] = _capped_poisson(requests, cars)[::-1]
        after_returns[cars, cars:] = _capped_poisson(returns, n - 1 - cars)
    rented = np.arange(n)[:, None] - np.arange(n)
    chance = after_renting @ after_returns
    return chance, (after_renting * rented) @ after_returns / chance


def _capped_poisson(mean: float, cap: int) -> list[float]:
    """The distribution of min(Poisson, cap). The tail is summed, as 1 − the rest would round."""
    terms = [exp(-mean) * mean**count / factorial(count) for count in range(cap + 40)]
    return [*terms[:cap], sum(terms[cap:])]
