"""Backgammon, as a game of afterstates."""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import islice, product
from typing import Any

import numpy as np

from rlbench.contracts.afterstates import AfterstateAgent, GameSpec, Turn
from rlbench.contracts.arrays import Ints
from rlbench.contracts.game import Endgame, Game
from rlbench_textbook.games.backgammon import board
from rlbench_textbook.games.backgammon.board import CHECKERS, HOME, OFF
lazy from rlbench_textbook.games.backgammon.bearoff import solved
lazy from rlbench_textbook.games.backgammon.moves import afterstates
lazy from rlbench_textbook.games.backgammon.players import RulesOfThumb, ShotCounter

_THROWS = [(max(dice), min(dice)) for dice in product(range(1, 7), repeat=2)]
_WAYS_TO_ROLL = Counter(_THROWS)
_OPENING_THROWS = [(high, low) for high, low in _THROWS if high != low]
_LAYOUT = (
    "Row 0 counts the checkers of the side that moves, and row 1 its opponent's. Column 0 is those "
    "borne off, columns 1 to 24 are the points, and column 25 is the bar. Each side numbers the "
    "points from its own home and moves towards 0, so one's point p is the other's 25 − p."
)


class Backgammon(Game):
    """Backgammon without the doubling cube, for agents that choose among afterstates.

    Source: Tesauro 1995; Sutton & Barto, 2nd edition, §16.1.
    States: 2 × 26 counts of checkers, the mover's and the opponent's: borne off, points 1 to 24
    numbered from that side's own home, and the bar.
    Actions: one of the distinct positions that the roll allows. `td-gammon` plays it, and so does
    any subclass of `rlbench.AfterstateAgent`; tabular agents do not.
    Rewards: 1 for the move that wins. Matches also count 2 points for a gammon and 3 for a
    backgammon. No exact answer is known, so an agent is measured by its wins against
    `rules-of-thumb`, a fixed player, and by its exact loss in the 54,264 one-sided bear-offs.
    Endings: a side bears off its last checker. A game is cut off after 2,000 moves.
    """

    id = "backgammon"
    endgame_unit = "rolls"
    full_training = 600_000

    def spec(self) -> GameSpec:
        return GameSpec(
            horizon=2_000,
            afterstate_shape=board.SHAPE,
            afterstate_range=(0, CHECKERS),
            afterstate_layout=_LAYOUT,
        )

    def opening(self, rng: np.random.Generator) -> Turn:
        """Each side throws one die, again if they tie, and the higher plays both."""
        dice = _OPENING_THROWS[int(30 * rng.random())]
        return _turn(board.board_of(board.START, board.START), dice)

    def reply(self, afterstate: Ints, rng: np.random.Generator) -> Turn:
        return _turn(afterstate[::-1].copy(), _THROWS[int(36 * rng.random())])

    def points(self, afterstate: Ints) -> int | None:
        return board.points_won(afterstate) if afterstate.item(OFF) == CHECKERS else None

    def opponents(self) -> tuple[type[AfterstateAgent], ...]:
        return RulesOfThumb, ShotCounter

    def endgames(self, rng: np.random.Generator, count: int | None) -> Iterator[Endgame]:
        """Bear-offs against the same position, so that the race is close and each roll counts."""
        homes = solved().positions[1:]
        if count is None:
            for home in homes:
                yield from _bear_offs(home, _WAYS_TO_ROLL)
        else:
            throws = rng.integers(len(_THROWS), size=count)
            for home, throw in zip(rng.choice(homes, count), throws, strict=True):
                yield from _bear_offs(home, {_THROWS[throw]: 1})


def _bear_offs(home: Ints, weights: Mapping[tuple[int, int], int]) -> Iterator[Endgame]:
    position = np.zeros(board.SHAPE, np.int64)
    position[:, 1 : HOME + 1], position[:, OFF] = home, CHECKERS - home.sum()
    turns = [_turn(position, dice) for dice in weights]
    homes = np.concatenate([turn.afterstates[:, 0, 1 : HOME + 1] for turn in turns])
    rolls = iter(solved().expected_rolls(homes).tolist())
    for turn, weight in zip(turns, weights.values(), strict=True):
        yield Endgame(turn, list(islice(rolls, len(turn.afterstates))), weight)


def _turn(position: Ints, dice: tuple[int, int]) -> Turn:
    return Turn(position, dice, _generator()(position, *dice))


@cache
def _generator() -> Any:
    return afterstates
