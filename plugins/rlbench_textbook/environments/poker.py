"""Five-card draw. Its tables are computed on first use, in `rlbench_textbook.games.poker`."""

from typing import Any, Literal

import numpy as np
from pydantic import Field, model_validator

from rlbench.contracts.arrays import Ints
from rlbench.contracts.environment import Environment, NamedState, Simulator, UsualRun
from rlbench.contracts.errors import InputError, unknown
from rlbench.contracts.mdp import MDP
from rlbench_textbook.games.poker import cards, hands, models, views
lazy from rlbench.engine.compiler import call
lazy from rlbench.registry import installed
lazy from rlbench_textbook.games.poker import opponents
lazy from rlbench_textbook.games.poker.games import AgainstDealer, Duel, Solitaire
lazy from rlbench_textbook.games.poker.opponents import Fixed

BASELINES = {
    "random": "random holds",
    "pat": "a player who never draws",
    "expert": "the best play against a dealer",
}
MATCH_DEALS = 20_000


class DrawPoker(Environment):
    """Five-card draw: keep any of five cards, and replace the rest once from the other 47.

    Source: 9/6 Jacks or Better, whose optimal return is 0.99543904.
    States: a hand up to the names of its suits, as `Ac Ad Ah 6s 2s`, of which there are 134,459;
        or a group of hands. Regret is always measured from the best play by hands.
    Actions: by hands, the 32 holds, where `HHH--` keeps the first three cards of the state's name.
        By groups, kinds of hold, such as `low pair` or `four to a flush`.
    Rewards: royal flush 800, straight flush 50, four of a kind 25, full house 9, flush 6,
        straight 4, three of a kind 3, two pair 2, jacks or better 1. Against the dealer, who takes
        five cards from another deck and does not draw, +1, 0 or −1.
    Endings: after the draw.
    """

    id = "draw-poker"
    simulates_itself = True
    opponent: Literal["none", "dealer"] = Field(
        "none", description="For an opponent who draws too, see draw-poker-duel."
    )
    states: Literal["groups", "shuffled", "hands"] | None = Field(
        None,
        description='"groups"; "shuffled", which is groups with the holds of each in no order; or '
        '"hands". Unset, agents meet groups, open tasks shuffled ones, and `solve` hands.',
    )

    @model_validator(mode="before")
    @classmethod
    def _has_one_player(cls, values: Any) -> Any:
        if isinstance(values, dict) and values.get("opponent", "none") not in ("none", "dealer"):
            raise ValueError(
                'the opponent is "none" or "dealer". For one who draws too (random, self or an '
                "agent), use draw-poker-duel"
            )
        return values

    @property
    def _dealer(self) -> bool:
        return self.opponent == "dealer"

    @property
    def _grouping(self) -> tuple[bool, bool]:
        return self._dealer, self.states == "shuffled"

    def model(self, rng: np.random.Generator) -> MDP:
        if self.states == "hands":
            return models.of_hands(self._dealer)
        return models.of_groups(*self._grouping)

    def simulator(self, rng: np.random.Generator) -> Simulator:
        view = views.by_hand() if self.states == "hands" else models.groups(*self._grouping)
        return (AgainstDealer if self._dealer else Solitaire)(view, _seed(rng))

    def fully_observed(self) -> DrawPoker:
        return self if self.states else self.model_copy(update={"states": "hands"})

    def concealed(self) -> DrawPoker:
        """The rarest legal kind of hold is nearly always the best, and needs no learning."""
        return self if self.states else self.model_copy(update={"states": "shuffled"})

    def forgone(self) -> float:
        return 0.0 if self.states == "hands" else models.cost_of_groups(*self._grouping)

    def usual_run(self) -> UsualRun:
        return UsualRun(episodes=50_000, horizon=1)

    def state_named(self, mdp: MDP, text: str) -> NamedState:
        """Any five cards, in any order. A hold is named by the cards that it keeps."""
        if self.states != "hands" and text in mdp.state_names:
            return super().state_named(mdp, text)
        dealt = cards.parse_hand(text)
        hand, places = hands.locate(dealt)
        if self.states != "hands":
            state = int(models.groups(*self._grouping).state_of[hand])
            return NamedState(state, mdp.state_names[state], mdp.action_names)
        kept = (
            [card for card, place in zip(dealt, places, strict=True) if hold >> place & 1]
            for hold in range(cards.HOLDS)
        )
        holds = [f"hold {cards.hand_name(some) or 'nothing'}" for some in kept]
        return NamedState(hand, cards.hand_name(dealt), holds)


class DrawPokerDuel(Environment):
    """Five-card draw for two, from one deck. Both draw unseen, and there is no betting.

    Source: our own form of the game. No exact answer is known, so a run ends with matches against
        the opponents `random`, `pat` and `expert`.
    States: a hand's category, its leading rank, and its draws to a flush or an open straight.
    Actions: keep nothing, the best one to four cards, all five, or such a draw.
    Rewards: +1, 0 or −1, as the final hand is better than the opponent's, equal or worse.
    Endings: after the draw.
    """

    id = "draw-poker-duel"
    opponent: str = Field(
        "random",
        description="random; pat, who never draws; expert, who plays as is best against a dealer; "
        "self; or the id of an agent, which learns as it plays.",
    )
    opponent_params: dict[str, Any] = Field({}, description="That agent's params.")

    def simulator(self, rng: np.random.Generator) -> Simulator:
        name, view, deals, seed = self.opponent, views.for_showdown(), _seed(rng), _seed(rng)
        if name in (*BASELINES, "self"):
            if self.opponent_params:
                raise InputError(f"the opponent {name!r} is no agent, and takes no params")
            fixed = name in BASELINES
            return Duel(
                view, deals, opponents.Fixed(name, seed) if fixed else opponents.Mirror(view, seed)
            )
        if name not in installed().agents:
            raise unknown("opponent", name, [*BASELINES, "self", *installed().agents])
        agent = opponents.seated(name, self.opponent_params, DrawPokerDuel(), seed)
        return Duel(view, deals, opponents.Rival(view, agent))

    def matches(self, choices: Ints, rng: np.random.Generator) -> dict[str, float]:
        view = views.for_showdown()
        return {
            title: call(Duel(view, _seed(rng), Fixed(name, _seed(rng))).match, choices, MATCH_DEALS)
            for name, title in BASELINES.items()
        }

    def usual_run(self) -> UsualRun:
        return UsualRun(episodes=100_000, horizon=1)

    def baseline(self) -> tuple[str, dict[str, Any]] | None:
        """In self-play, returns do not tell a good player from a bad one."""
        # With ε = 0.1 it would earn less than always keeping the best two cards.
        return None if self.opponent == "self" else ("on-policy-mc", {"selection": "ucb", "c": 0.6})


def _seed(rng: np.random.Generator) -> int:
    return int(rng.integers(2**63))
