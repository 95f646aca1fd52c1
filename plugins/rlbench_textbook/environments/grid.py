"""Builds every grid world, ours or an instructor's, from a map and what its symbols mean."""

from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict

from rlbench.contracts.arrays import Bools, Floats
from rlbench.contracts.errors import InputError
from rlbench.contracts.mdp import MDP
from rlbench_textbook.environments.building import Reward, dense_model

Step = tuple[int, int]  # (rows down, columns right)
Indices = NDArray[np.int32]
Symbols = NDArray[np.str_]
Moves = Mapping[str, Sequence[tuple[float, Step]]]
"""Per action, the steps that it can take and their probabilities; equally many for each."""

COMPASS = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}
DIAGONALS = {"up-left": (-1, -1), "up-right": (-1, 1), "down-left": (1, -1), "down-right": (1, 1)}


class Tile(BaseModel):
    """What a symbol on the map means."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    wall: bool = False
    start: bool = False
    reward: Reward | None = None
    """Paid instead of the step reward."""
    terminal: bool = False
    to: str | None = None
    """The symbol of the cell that the agent is sent to."""
    on: Literal["enter", "leave"] = "enter"
    """When `reward`, `terminal` and `to` apply: on stepping in, or on any action taken here."""

    def holds_agent(self) -> bool:
        return not self.wall and (self.to is None or self.on == "leave")


TILES = {
    ".": Tile(),
    "F": Tile(),
    "#": Tile(wall=True),
    "S": Tile(start=True),
    "G": Tile(reward=1, terminal=True),
    "H": Tile(reward=0, terminal=True),
    "C": Tile(reward=-100, to="S"),
}


def symbols_of(rows: Sequence[str]) -> Symbols:
    return np.array(rows).view("U1").reshape(len(rows), -1)


def moves(steps: Mapping[str, Step] = COMPASS, slip: float = 0.0) -> Moves:
    """Each action goes its own way, or with probability `slip` to one side or the other."""
    if not slip:
        return {name: [(1.0, step)] for name, step in steps.items()}
    return {
        name: [(1 - slip, (down, right)), (slip / 2, (-right, down)), (slip / 2, (right, -down))]
        for name, (down, right) in steps.items()
    }


def grid_model(
    symbols: Symbols,
    gamma: float,
    *,
    tiles: Mapping[str, Tile] = TILES,
    actions: Moves | None = None,
    step_reward: float = 0.0,
    bump_reward: float | None = None,
    never_bump: bool = False,
    wind: Sequence[int] | None = None,
    gusty: bool = False,
    name: Callable[[int, int], str] = "{},{}".format,
    also_states: Bools | None = None,
) -> MDP:
    """A move and the upward `wind` of its column are added, then clipped to the map.

    A move into a wall stays put. With `never_bump`, only moves that go somewhere are drawn.
    `gusty` wind is one weaker or stronger a third of the time each, where it blows at all.
    `also_states` marks walls that get a state, so that a map can change during a run.
    """
    actions = actions or moves()
    layout = _Layout(symbols, tiles, also_states)
    row, column = layout.row, layout.column

    lift = np.zeros(len(row), np.int32) if wind is None else np.array(wind, np.int32)[column]
    lifts = [lift + gust * (lift != 0) for gust in ((-1, 0, 1) if gusty else (0,))]
    # Actions share their steps, so each step is worked out once.
    steps = list({step: None for choices in actions.values() for _, step in choices})
    bump = step_reward if bump_reward is None else bump_reward
    landings = [
        layout.land(row + down - up, column + right, step_reward, bump)
        for down, right in steps
        for up in lifts
    ]
    picks = [
        [steps.index(step) * len(lifts) + gust for _, step in choices for gust in range(len(lifts))]
        for choices in actions.values()
    ]
    next_state, reward, bumped = (
        np.stack(part, axis=1).take(picks, axis=1) for part in zip(*landings, strict=True)
    )
    probability = np.array(
        [[p / len(lifts) for p, _ in c for _ in lifts] for c in actions.values()]
    )
    if never_bump:
        probability = probability * ~bumped
        probability /= probability.sum(axis=2, keepdims=True)

    return dense_model(
        next_state,
        probability,
        reward,
        gamma=gamma,
        terminal=layout.terminal,
        start=layout.start / layout.start.sum() if layout.start.any() else None,
        state_names=_PerState(layout.places, name, "end"),
        action_names=list(actions),
        cells=_PerState(np.where(layout.walled_in[:, None], -1, layout.places), _cell, None),
    )


class _Landing(NamedTuple):
    next_state: Indices
    reward: Floats
    bumped: Bools


class _Layout:
    """Numbers the states in reading order, and says where a step from each one lands.

    If some tile ends the episode on leaving, a last state stands for the end, at (-1, -1).
    """

    def __init__(
        self, symbols: Symbols, tiles: Mapping[str, Tile], also_states: Bools | None
    ) -> None:
        found = {symbol: cells for symbol in tiles if (cells := symbols == symbol).any()}

        def where(test: Callable[[Tile], bool]) -> Bools:
            marked = (cells for symbol, cells in found.items() if test(tiles[symbol]))
            return reduce(np.logical_or, marked, np.zeros(symbols.shape, bool))

        self.wall = where(lambda tile: tile.wall)
        is_state = where(Tile.holds_agent) | (False if also_states is None else also_states)
        ends = where(lambda tile: tile.terminal and tile.on == "enter")
        if not (is_state & ~ends).any():
            raise InputError("the map has no cell to stand on")
        self.places = np.argwhere(is_state).astype(np.int32)
        end = len(self.places)
        if where(lambda tile: tile.terminal and tile.on == "leave").any():
            self.places = np.vstack([self.places, np.full((1, 2), -1, np.int32)])
        self.row, self.column = self.places.T.copy()
        on_map = self.row >= 0
        here = self.row, self.column
        self.start = where(lambda tile: tile.start)[here] & on_map
        self.terminal = ends[here] | ~on_map
        self.walled_in = self.wall[here]

        state = np.cumsum(is_state, dtype=np.int32).reshape(symbols.shape) - 1
        # Per cell: the state that entering or leaving it leads to, and its reward; or -1 and NaN.
        self.leads_to = {"enter": state.copy(), "leave": np.full_like(state, -1)}
        self.pays = {when: np.full(symbols.shape, np.nan) for when in self.leads_to}
        for symbol, cells in found.items():
            tile = tiles[symbol]
            if tile.reward is not None:
                self.pays[tile.on][cells] = tile.reward
            if tile.to is not None:
                targets = state[symbols == tile.to]
                if len(targets) != 1 or not tiles[tile.to].holds_agent():
                    raise InputError(
                        f"{symbol!r} sends the agent to {tile.to!r}, which must be exactly one "
                        "cell of the map, and one that it can stand on"
                    )
                self.leads_to[tile.on][cells] = targets[0]
            elif tile.terminal and tile.on == "leave":
                self.leads_to["leave"][cells] = end
        self.sent_to, self.leaving_pays = self.leads_to["leave"][here], self.pays["leave"][here]

    def land(
        self, row: Indices, column: Indices, step_reward: float, bump_reward: float
    ) -> _Landing:
        """The result, per state, of aiming at (row, column)."""
        height, width = self.wall.shape
        aimed_away = (row != self.row) | (column != self.column)
        row, column = row.clip(0, height - 1), column.clip(0, width - 1)
        cell = row * width + column
        stays = self.wall.take(cell) | ((row == self.row) & (column == self.column))
        reached = np.where(
            stays, np.arange(len(row), dtype=np.int32), self.leads_to["enter"].take(cell)
        )
        bumped = stays & aimed_away
        reward = np.where(bumped, float(bump_reward), step_reward)
        for paid in np.where(stays, np.nan, self.pays["enter"].take(cell)), self.leaving_pays:
            np.copyto(reward, paid, where=~np.isnan(paid))
        sent = self.sent_to >= 0
        reached[sent] = self.sent_to[sent]
        reward[sent & np.isnan(self.leaving_pays)] = step_reward
        return _Landing(reached, reward, bumped)


class _PerState(Sequence[Any]):
    """Names or cells, made when asked for: listing a million takes longer than the model."""

    def __init__(self, places: Indices, describe: Callable[[int, int], Any], off_map: Any) -> None:
        self._places, self._describe, self._off_map = places, describe, off_map

    def __len__(self) -> int:
        return len(self._places)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self._of(*place) for place in self._places[index].tolist()]
        return self._of(*self._places[index].tolist())

    def __iter__(self) -> Any:
        return map(self._of, *self._places.T.tolist(), strict=True)

    def _of(self, row: int, column: int) -> Any:
        return self._off_map if row < 0 else self._describe(row, column)


def _cell(row: int, column: int) -> tuple[int, int]:
    return row, column
