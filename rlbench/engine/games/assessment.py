"""How strong a player is: matches, with intervals, and its loss in the solved endgames."""

import numpy as np
from pydantic import BaseModel

from rlbench.contracts.arrays import Ints
from rlbench.contracts.game import Game
from rlbench.engine.games.play import Player, all_opponents, endgame_loss, fixed_player, match
from rlbench.engine.measuring.intervals import Z, wilson


class Score(BaseModel):
    """A match against one opponent. The intervals are at 95%."""

    opponent: str
    games: int
    win_rate: float
    win_interval: tuple[float, float]
    points_per_game: float
    points_interval: tuple[float, float]

    @classmethod
    def of(cls, opponent: str, points: Ints) -> Score:
        n, won = len(points), float((points > 0).mean())
        mean, margin = points.mean(), Z * points.std() / np.sqrt(max(n - 1, 1))
        return cls(
            opponent=opponent,
            games=n,
            win_rate=won,
            win_interval=wilson(won, n),
            points_per_game=mean,
            points_interval=(mean - margin, mean + margin),
        )


class EndgameScore(BaseModel):
    """Means over solved turns."""

    turns: int
    unit: str
    loss: float
    random_loss: float
    best_share: float
    """How often the move was a best one."""

    @classmethod
    def of(cls, game: Game, player: Player, count: int | None, seed: int) -> EndgameScore:
        """With no `count`, over all of them."""
        found = endgame_loss(player, game.endgames(np.random.default_rng(seed), count))
        measures = np.array([found.losses, found.random_losses, found.losses < 1e-9], np.float64)
        loss, random, best = np.average(measures, axis=1, weights=found.weights)
        turns, unit = len(found.losses), game.endgame_unit
        return cls(turns=turns, unit=unit, loss=loss, random_loss=random, best_share=best)


class Assessment(BaseModel):
    matches: list[Score]
    endgame: EndgameScore | None


def assess(game: Game, player: Player, games: int, endgames: int | None, seed: int) -> Assessment:
    """Against random play and the game's opponents. With no `endgames`, in all of them."""
    matches = [
        Score.of(
            cls.algorithm, match(game, player, fixed_player(cls, game, seed), range(games), seed)
        )
        for cls in all_opponents(game)
    ]
    endgame = EndgameScore.of(game, player, endgames, seed) if game.endgame_unit else None
    return Assessment(matches=matches, endgame=endgame)
