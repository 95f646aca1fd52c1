"""TD-Gammon: a network that learns backgammon from its own games."""

import numpy as np
from pydantic import Field

from rlbench.contracts.afterstates import AfterstateAgent, GameSpec, Move, Turn, Weights
from rlbench.contracts.agent import Params
from rlbench.contracts.errors import InputError
from rlbench_textbook.games.backgammon.board import SHAPE
lazy from rlbench_textbook.games.backgammon import network


class TDGammonParams(Params):
    alpha: float = Field(0.2, gt=0, le=1, description="The first step size.")
    halving: int = Field(
        30_000, gt=0, description="After n games the step size is alpha / (1 + n / halving)."
    )
    lam: float = Field(0.7, ge=0, le=1, description="The decay of the traces.")
    hidden: int = Field(96, gt=0, le=4096, description="How many hidden units.")


class TDGammon(AfterstateAgent):
    """Semi-gradient TD(λ) on afterstates (Tesauro 1995; Sutton & Barto, 2nd ed., §16.1).

        δ = (1 − v(S')) − v(S),   w ← w + αδz,   z ← −λz + ∇v(S')

    v is the chance that the side that just moved wins, and is the result itself at the end. The
    book's v is White's chance. Ours changes sides at each move, hence 1 − v and −λ, and so what one
    side learns serves both. It always plays greedily: the dice do the exploring.
    """

    algorithm = "td-gammon"

    def __init__(self, spec: GameSpec, params: TDGammonParams, rng: np.random.Generator) -> None:
        if spec.afterstate_shape != SHAPE:
            raise InputError("td-gammon's inputs describe a backgammon board, and no other")
        super().__init__(spec, params, rng)
        self.network = network
        self.w = network.first_weights(params.hidden, rng)
        self.z = np.zeros_like(self.w)
        self.v = 0.0  # of the last afterstate; it counts for nothing while z is 0
        self.games = 0

    def act(self, turn: Turn) -> int:  # type: ignore[override]
        return self.network.best(self.w, turn.afterstates)

    def learn(self, move: Move) -> None:  # type: ignore[override]
        network, params = self.network, self.params
        alpha = params.alpha / (1 + self.games / params.halving)
        next_v = (
            float(move.reward > 0) if move.terminated else network.value(self.w, move.afterstate)
        )
        delta = (1 - next_v) - self.v
        network.follow(self.w, self.z, alpha * delta, -params.lam)
        self.v = network.add_gradient(self.z, self.w, move.afterstate)
        if move.terminated or move.truncated:
            self.z.fill(0)
            self.games += 1

    def snapshot(self) -> Weights:
        return {"w": self.w, "games": np.array(self.games)}

    def restore(self, weights: Weights) -> None:
        self.w[:], self.games = weights["w"], int(weights["games"])
