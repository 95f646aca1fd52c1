"""Blackjack from an infinite deck, with its exact model."""

from collections import defaultdict
from collections.abc import Hashable
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
from pydantic import Field

from rlbench.contracts.arrays import Floats
from rlbench.contracts.environment import Environment
from rlbench.contracts.mdp import MDP, Outcome
from rlbench_textbook.environments.building import Discount

CARDS = {card: (4 if card == 10 else 1) / 13 for card in range(1, 11)}
P_NATURAL = 2 * CARDS[1] * CARDS[10]


class Hand(NamedTuple):
    total: int = 0
    usable_ace: int = 0

    def plus(self, card: int) -> Hand:
        hard = self.total - 10 * self.usable_ace + card
        if (self.usable_ace or card == 1) and hard <= 11:
            return Hand(hard + 10, 1)
        return Hand(hard, 0)


class Blackjack(Environment):
    """Get nearer to 21 than the dealer, who draws to 17 and sticks on a soft 17.

    Source: Sutton & Barto, 2nd ed., Example 5.1.
    States: `sum,dealer's card,usable ace`, with sums from 12 to 21, 1 for the dealer's ace, and
        0 or 1 for the player's. Below 12 the player draws without being asked. A two-card 21 is
        the state `natural`, since it is worth more than a drawn one.
    Actions: hit, stick; either settles a natural. The target policy sticks on 20 and 21.
    Rewards: +1, 0 or −1 at the end. A natural wins unless the dealer has one too, which draws.
        A dealer's natural only ties a drawn 21.
    Endings: on sticking, or going over 21.
    """

    id = "blackjack"
    naturals: bool = Field(True, description="If false, a two-card 21 is like any other.")
    gamma: Discount = 1.0

    def model(self, rng: np.random.Generator) -> MDP:
        table: dict[Hashable, dict[str, list[Outcome]]] = {}
        cells = {}
        for ace, total, shown in product((0, 1), range(12, 22), CARDS):
            state = total, shown, ace
            table[state] = {"hit": _hit(Hand(total, ace), shown), "stick": _stick(total, shown)}
            cells[state] = 21 - total, shown - 1 + 11 * ace

        hands = dict(_draw_to(12, Hand()))
        start: dict[Hashable, float] = {}
        if self.naturals:
            hands[Hand(21, 1)] -= P_NATURAL
            start["natural"] = P_NATURAL
            table["natural"] = dict.fromkeys(
                ("hit", "stick"), _endings({1: 1 - P_NATURAL, 0: P_NATURAL})
            )
        for (hand, chance), shown in product(hands.items(), CARDS):
            start[hand.total, shown, hand.usable_ace] = max(chance, 0) * CARDS[shown]
        return MDP.from_table(table, self.gamma, start, cells=cells)

    def target_policy(self, mdp: MDP) -> Floats:
        hits = [name.partition(",")[0] in map(str, range(20)) for name in mdp.state_names]
        return np.array([hits, np.logical_not(hits)], float).T.copy()


@cache
def _draw_to(limit: int, hand: Hand) -> dict[Hand, float]:
    """The chance of each hand that drawing until `limit` ends with."""
    if hand.total >= limit:
        return {hand: 1.0}
    finals: dict[Hand, float] = defaultdict(float)
    for card, p in CARDS.items():
        for final, chance in _draw_to(limit, hand.plus(card)).items():
            finals[final] += p * chance
    return finals


def _hit(hand: Hand, shown: int) -> list[Outcome]:
    drawn = [(p, hand.plus(card)) for card, p in CARDS.items()]
    safe = [Outcome(p, (new.total, shown, new.usable_ace)) for p, new in drawn if new.total <= 21]
    return safe + _endings({-1: sum(p for p, new in drawn if new.total > 21)})


def _stick(total: int, shown: int) -> list[Outcome]:
    results: dict[int, float] = defaultdict(float)
    for dealer, chance in _draw_to(17, Hand().plus(shown)).items():
        results[1 if dealer.total > 21 else int(np.sign(total - dealer.total))] += chance
    return _endings(results)


def _endings(chance_of_reward: dict[int, float]) -> list[Outcome]:
    return [Outcome(chance, "end", reward, True) for reward, chance in chance_of_reward.items()]
