"""Grades any method in a two-player game: by its wins after self-play, and its exact endgame loss.

The anchor is a fixed player, not a learner, so that a score depends on no machine's rounding.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from rlbench.contracts.arrays import Floats, Ints
from rlbench.contracts.errors import InputError
from rlbench.contracts.game import Game
from rlbench.contracts.results import Check
from rlbench.engine.games import runs
from rlbench.engine.games.assessment import Score
from rlbench.engine.games.pairing import plays_afterstates
from rlbench.engine.games.play import (
    EndgameLoss,
    Player,
    RandomPlayer,
    endgame_loss,
    fixed_player,
    match,
)
from rlbench.engine.seeds import Seeds, derive
from rlbench.grading.candidate import Candidate, Judgement, happening
from rlbench.grading.cases import RUN, Case, diagnostic_seed, diagnostic_seeds
from rlbench.grading.exercise import Exercise
from rlbench.grading.open_tasks.anchors import Anchors

TEST_GAMES, ENDGAMES = 500, 1_000  # for each seed
REHEARSAL = 20  # games, and endgames, on the diagnostic seed
GAME_SECONDS = 0.2  # about thirty times what a plain NumPy network needs
EVEN = 0.5  # what the opponent wins against itself


class Trial(NamedTuple):
    """One seed's."""

    returns: Floats
    """Of the tests during training."""
    points: Ints
    """Of the match after it."""
    endgames: EndgameLoss | None


class GameJudge:
    def __init__(self, exercise: Exercise, game: Game, secret: bytes) -> None:
        self.exercise, self.game = exercise, game
        self.diagnostic = diagnostic_seed(secret, RUN)
        graded, count = derive(secret, "graded"), exercise.game_seeds
        self.seeds = [Seeds.of(graded, run) for run in range(count)]

    def judge(self, candidate: Candidate) -> Judgement:
        task, entry = self.exercise.task, candidate.entry
        seconds = GAME_SECONDS * (self.exercise.problem.budget.size + TEST_GAMES)
        with (
            happening(
                task.environment, Case(task.name, RUN, self.diagnostic).command(entry.file, {})
            ),
            candidate.worker(GAME_SECONDS * 5 * REHEARSAL, diagnostic=True) as worker,
        ):
            self.rehearse(partial(runs.WorkerPlayer, worker, entry, {}), self.diagnostic)
        trials = []
        for seeds in self.seeds:  # a process each, or they could pool what they learn
            with candidate.worker(seconds, diagnostic=False) as worker:
                trials.append(self._trial(partial(runs.WorkerPlayer, worker, entry, {}), seeds))
        return self._score(trials)

    def rehearse(self, make: runs.Maker, seed: int) -> None:
        """A little of everything, on a seed whose errors the student may see in full."""
        self._trial(make, diagnostic_seeds(seed), REHEARSAL)

    def built_ins(self) -> Iterator[tuple[str, Judgement]]:
        """The game's opponents and the algorithms that can play it, judged as students are."""
        makers = {cls.algorithm: runs.trusted(cls, None) for cls in self.game.opponents()}
        for name, algorithm in self.exercise.registry.algorithms.items():
            if plays_afterstates(algorithm.reference):
                makers[name] = runs.trusted(algorithm.reference, algorithm.params())
        for name, make in makers.items():
            with suppress(InputError):  # it was written for another game
                yield name, self._score([self._trial(make, seeds) for seeds in self.seeds])

    def _trial(self, make: runs.Maker, seeds: Seeds, most: int | None = None) -> Trial:
        game, budget = self.game, self.exercise.problem.budget
        player, returns, _ = runs.learn(game, budget, make, seeds, most)
        points = self._match(player, seeds, most or TEST_GAMES)
        endgames = game.endgames(np.random.default_rng(seeds.instance), most or ENDGAMES)
        return Trial(returns, points, endgame_loss(player, endgames) if game.endgame_unit else None)

    def _match(self, player: Player, seeds: Seeds, games: int) -> Ints:
        opponent = fixed_player(self.game.opponent(), self.game, seeds.labels)
        return match(self.game, player, opponent, range(games), seeds.instance)

    @cached_property
    def _random_wins(self) -> Floats:
        """seeds × games, with the same dice."""
        players = [fixed_player(RandomPlayer, self.game, seeds.agent) for seeds in self.seeds]
        points = map(partial(self._match, games=TEST_GAMES), players, self.seeds, strict=True)
        return (np.array(list(points)) > 0).astype(np.float64)

    def _score(self, trials: list[Trial]) -> Judgement:
        points = np.array([trial.points for trial in trials])
        wins, random = (points > 0).astype(np.float64), self._random_wins
        # Whether the wins are luck is a question about games; ranks compare seeds.
        by_game, by_seed = (
            Anchors(each, np.full_like(each, EVEN))
            for each in (random.ravel(), random.mean(axis=1))
        )
        checks = [self._strength(points.ravel(), by_game)]
        if losses := [trial.endgames for trial in trials if trial.endgames]:
            checks.append(self._endgame(losses))
        returns = np.array([trial.returns for trial in trials])
        return Judgement(
            checks,
            runs.win_curves(self.game, self.exercise.problem.budget, returns),
            performance=by_seed.performance(wins.mean(axis=1)),
        )

    def _strength(self, points: Ints, anchors: Anchors) -> Check:
        target, name = self.exercise.task.target, self.game.opponent().algorithm
        wins, score = (points > 0).astype(np.float64), Score.of(name, points)
        share, (low, high) = anchors.share(wins, target), score.win_interval
        message = (
            f"After training, you won {score.win_rate:.1%} ({low:.1%} to {high:.1%} at 95%) of "
            f"{score.games:,} games against {name}. That scores "
            f"{anchors.normalized(wins).mean():.3f}, where 0 is random play "
            f"({anchors.random.mean():.1%}) and 1 is {name} itself ({EVEN:.0%}). No exact answer "
            "exists here, so 1 is not an optimum and can be beaten. Points are full at "
            f"{anchors.full_at(target):.1%}."
        ) + ("" if share else " Yours is not clearly above random play, and earns none.")
        return self.exercise.partial_check("strength", share, message)

    def _endgame(self, losses: list[EndgameLoss]) -> Check:
        target, unit = self.exercise.task.target, self.game.endgame_unit
        mine = np.concatenate([each.losses for each in losses])
        random = np.concatenate([each.random_losses for each in losses])
        anchors = Anchors(-random, np.zeros_like(random))
        share = anchors.share(-mine, target)
        message = (
            f"In {len(mine):,} endgames whose exact answers are known, your moves lose "
            f"{mine.mean():.4f} {unit} each. Points start below random play's {random.mean():.4f}, "
            f"and are full at {abs(anchors.full_at(target)):.4f}."
        ) + ("" if share else " Yours is not clearly below the first, and earns none.")
        return self.exercise.partial_check("endgame", share, message)
