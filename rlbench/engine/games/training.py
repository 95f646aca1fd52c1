"""Long training by self-play. A run that is stopped and resumed ends just as an unbroken one."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from rlbench.contracts.afterstates import AfterstateAgent, Weights
from rlbench.contracts.errors import InputError
from rlbench.engine.experiment import params_of
from rlbench.engine.games import checkpoint
from rlbench.engine.games.assessment import Assessment, assess
from rlbench.engine.games.checkpoint import Recipe, State
from rlbench.engine.games.pairing import game_for, plays_afterstates
from rlbench.engine.games.play import fixed_player, match, self_play
from rlbench.engine.seeds import PUBLIC, Seeds, derive
from rlbench.registry import installed

STRETCH = 2_000  # games between checkpoints
STRETCH_TEST = 100  # games against the opponent after each


class Training:
    def __init__(
        self,
        agent: str,
        game: str,
        path: str | Path | None = None,
        *,
        params: Mapping[str, Any] | None = None,
        settings: Mapping[str, Any] | None = None,
        seed: int | None = None,
    ) -> None:
        """Carries on from the checkpoint at `path`, if there is one, which fills what is unset."""
        self.path = None if path is None else Path(path)
        saved, weights = None, None
        if self.path and self.path.exists():
            saved, weights = checkpoint.read(self.path)
            if (saved.recipe.agent, saved.recipe.game) == (agent, game):
                params = saved.recipe.params | dict(params or {})
                settings = saved.recipe.settings | dict(settings or {})
                seed = saved.recipe.seed if seed is None else seed

        cls: Any = installed().agents[agent]
        world = installed().environment(game, settings)
        if (found := game_for(plays_afterstates(cls), world)) is None:
            raise InputError(f"train is for two-player games, and {game} is not one: use run")
        if cls.snapshot is AfterstateAgent.snapshot or cls.restore is AfterstateAgent.restore:
            raise InputError(f"{agent} must define snapshot and restore, to have its work saved")
        checked = params_of(installed().algorithms.get(agent), params or {})
        recipe = Recipe(
            agent=agent,
            game=game,
            params=checked.model_dump(mode="json"),
            settings=world.model_dump(mode="json"),
            seed=seed or 0,
        )
        self.game, self.state = found, State(recipe=recipe)
        self._seeds = Seeds.of(derive(PUBLIC, "train", recipe.seed), 0)
        self._dice = np.random.default_rng(self._seeds.environment)
        self._agent_rng = np.random.default_rng(self._seeds.agent)
        self.agent: AfterstateAgent = cls(found.spec(), checked, self._agent_rng)
        if saved and weights is not None:
            self._resume(saved, weights)

    def stretches(self, games: int) -> Iterator[State]:
        """Train until `games` have been played in all. Saves, and then yields, now and then."""
        game, state = self.game, self.state
        horizon = game.spec().horizon or 0
        opponent = fixed_player(game.opponent(), game, self._seeds.labels)
        while state.games < games:
            end = min((state.games // STRETCH + 1) * STRETCH, games)
            for _ in range(end - state.games):
                self_play(game, self.agent, horizon, self._dice)
            state.games = end
            state.generators = [dict(rng.bit_generator.state) for rng in self._generators]
            numbers = range(end, end + STRETCH_TEST)
            points = match(game, self.agent, opponent, numbers, self._seeds.guide)
            self._agent_rng.bit_generator.state = state.generators[1]  # a test leaves no trace
            state.curve.append((end, float((points > 0).mean())))
            if self.path:
                checkpoint.write(self.path, state, self.agent.snapshot())
            yield state

    def until(self, games: int) -> Training:
        for _ in self.stretches(games):
            pass
        return self

    def assess(self, games: int = 10_000, endgames: int | None = None) -> Assessment:
        """On dice that training never met."""
        return assess(self.game, self.agent, games, endgames, self._seeds.instance)

    @property
    def _generators(self) -> tuple[np.random.Generator, ...]:
        return self._dice, self._agent_rng

    def _resume(self, saved: State, weights: Weights) -> None:
        assert self.path is not None
        was, now = (_flat(state.recipe) for state in (saved, self.state))
        for name in now:
            if was.get(name) != now[name]:
                raise InputError(
                    f"{self.path} was trained with {name} = {was.get(name)}, not {now[name]}. "
                    "Leave that out to carry on, or name another checkpoint to start afresh."
                )
        fresh = self.agent.snapshot()
        try:
            if _layout(weights) != _layout(fresh):
                raise ValueError("other arrays")
            for rng, state in zip(self._generators, saved.generators, strict=True):
                rng.bit_generator.state = state
        except ValueError, TypeError, KeyError, OverflowError:
            raise checkpoint.damaged(self.path) from None
        self.agent.restore(weights)
        self.state = saved


def _flat(recipe: Recipe) -> dict[str, Any]:
    names = {"agent": recipe.agent, "game": recipe.game, "seed": recipe.seed}
    return names | recipe.params | recipe.settings


def _layout(weights: Weights) -> dict[str, Any]:
    return {name: (array.shape, array.dtype) for name, array in weights.items()}
