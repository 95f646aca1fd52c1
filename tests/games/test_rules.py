"""Backgammon's rules: known counts, positions worked out below, and two other generators."""

from collections import Counter
from itertools import permutations

import numpy as np
import pytest
from pytest import approx

from rlbench.engine.games.play import RandomPlayer, fixed_player
from rlbench_textbook.environments.backgammon import Backgammon
from rlbench_textbook.games.backgammon.bearoff import solved
from rlbench_textbook.games.backgammon.board import BAR, OFF, START, board_of
from rlbench_textbook.games.backgammon.moves import afterstates

GAME = Backgammon()
FAR = {1: 15}  # an opponent who is in nobody's way but on the 24-point


def plays(mover, opponent, *dice):
    """The mover's checkers after each play."""
    found = afterstates(board_of(mover, opponent), *dice)
    return [{p: n for p, n in enumerate(board[0].tolist()) if n and p} for board in found]


def turns(games, cls=RandomPlayer):
    rng, player = np.random.default_rng(games), fixed_player(cls, GAME, 0)
    for _ in range(games):
        turn = GAME.opening(rng)
        while True:
            yield turn
            if GAME.points(after := turn.afterstates[player.act(turn)]):
                break
            turn = GAME.reply(after, rng)


def test_the_counts_of_plays_from_the_start():
    known = {21: 15, 31: 16, 41: 14, 51: 8, 61: 10, 32: 17, 42: 18, 52: 8, 62: 14, 43: 17, 53: 9}
    known |= {63: 14, 54: 9, 64: 14, 65: 7, 11: 42, 22: 75, 33: 73, 44: 52, 55: 4, 66: 11}
    assert {roll: len(plays(START, START, *divmod(roll, 10))) for roll in known} == known


@pytest.mark.parametrize(
    ("mover", "opponent", "dice", "expected"),
    [
        # Either die alone can be played, since the 13-point is held: so it must be the six.
        ({24: 1}, {12: 2}, (6, 5), [{18: 1}]),
        # Only by the five first can both be played.
        ({24: 1}, {7: 2}, (6, 5), [{13: 1}]),
        # The bar comes first, and a checker that cannot enter stops all the others.
        ({BAR: 1, 13: 1}, {6: 2, 5: 2}, (6, 5), [{BAR: 1, 13: 1}]),
        ({BAR: 2, 13: 1}, {6: 2}, (6, 5), [{BAR: 1, 20: 1, 13: 1}]),
        # An oversized die bears off from the highest point only.
        ({4: 1, 2: 2}, FAR, (6, 5), [{2: 1}]),
        # The three cannot bear off from the 2-point while the blocked six stays behind it.
        ({6: 1, 2: 1}, {22: 2}, (3, 3), [{6: 1, 2: 1}]),
        # Nothing comes off until all are home, which may be within the turn.
        ({8: 1, 1: 1}, FAR, (2, 1), [{5: 1, 1: 1}, {6: 1}]),
        ({12: 1, 6: 4}, FAR, (6, 6), [{6: 2}]),
    ],
)
def test_the_awkward_rules(mover, opponent, dice, expected):
    assert sorted(plays(mover, opponent, *dice), key=len) == sorted(expected, key=len)


def test_a_hit_on_the_way_is_a_play_of_its_own():
    found = afterstates(board_of({24: 1}, {7: 1}), 6, 5)
    assert sorted(found[:, 1, BAR]) == [0, 1] and (found[:, 0, 13] == 1).all()


def test_a_roll_with_very_many_plays():
    spread = dict.fromkeys(range(10, 25), 1)
    found = afterstates(board_of(spread, {}), 1, 1)
    assert {board.tobytes() for board in found} == by_the_book(board_of(spread, {}), (1, 1))
    assert len(found) > 1_000


def by_the_book(board, dice):
    """Every order of every move, with no short cut."""

    def moves(cells, die):
        mine = cells[:26]
        for source in [BAR] if mine[BAR] else [p for p in range(1, BAR) if mine[p]]:
            target, after = source - die, list(cells)
            if target > 0:
                if cells[51 - target] > 1:
                    continue
                after[51 - target], after[51] = 0, cells[51] + cells[51 - target]
            elif any(mine[7:]) or (target < 0 and any(mine[source + 1 :])):
                continue
            after[source] -= 1
            after[max(target, OFF)] += 1
            yield tuple(after)

    by_dice_used = {}
    for order in set(permutations(dice * (1 + (dice[0] == dice[1])))):
        reached = {tuple(board.ravel().tolist())}
        by_dice_used[0, 0] = reached
        for used, die in enumerate(order, 1):
            if reached := {after for cells in reached for after in moves(cells, die)}:
                by_dice_used.setdefault((used, sum(order[:used])), set()).update(reached)
    return {np.array(cells).tobytes() for cells in by_dice_used[max(by_dice_used)]}


def test_the_generator_agrees_with_a_plain_one():
    for turn in [*turns(6), *turns(12, GAME.opponent())]:
        found = [board.tobytes() for board in turn.afterstates]
        assert sorted(found) == sorted(by_the_book(turn.position, turn.dice))


def test_the_generator_agrees_with_openspiel():
    pytest.importorskip(
        "pyspiel", reason="OpenSpiel is not installed: it is in the openspiel extra"
    )
    from openspiel_moves import compare

    assert compare(games=3) > 200


def test_gammons_and_backgammons():
    assert GAME.points(board_of({1: 1}, {6: 15})) is None
    losers = [{24: 14}, {18: 15}, {19: 1, 6: 14}, {BAR: 1, 6: 14}]
    assert [GAME.points(board_of({}, loser)) for loser in losers] == [1, 2, 3, 3]


def test_the_dice_are_fair_and_no_game_opens_with_doubles():
    rng, start = np.random.default_rng(0), board_of(START, START)
    opening = Counter(GAME.opening(rng).dice for _ in range(1_000))
    assert len(opening) == 15 and all(high > low for high, low in opening)
    rolls = Counter(GAME.reply(start, rng).dice for _ in range(7_200))
    assert len(rolls) == 21
    for (high, low), count in rolls.items():  # 80 is over four standard deviations
        assert abs(count - (200 if high == low else 400)) < 80


def test_known_bear_off_values():
    known = {
        (0, 0, 0, 0, 0, 1): 1.25,  # 27 of the 36 rolls take it off, and the next roll surely does
        (0, 0, 0, 0, 0, 2): 2.109610768,
        (15, 0, 0, 0, 0, 0): 6.979591764,
        (2, 2, 2, 2, 2, 2): 6.36031694,
        (0, 0, 0, 5, 5, 5): 10.073758957,
        (0, 0, 0, 0, 0, 15): 12.266187172,
    }
    assert len(np.unique(solved().positions, axis=0)) == 54_264
    assert solved().expected_rolls(np.array(list(known))) == approx(list(known.values()), abs=1e-8)


def test_bear_off_values_satisfy_bellmans_equation_under_the_full_generator():
    from rlbench_textbook.environments.backgammon import _WAYS_TO_ROLL, _bear_offs

    for home in solved().positions[1::271]:
        best = sum(min(end.costs) * end.weight for end in _bear_offs(home, _WAYS_TO_ROLL))
        assert solved().expected_rolls(home) == approx(1 + best / 36, abs=1e-12)
