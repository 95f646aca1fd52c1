"""A grid world that an instructor draws in a TOML file."""

import re
from typing import Annotated, Any

import numpy as np
from pydantic import Field, field_validator, model_validator

from rlbench.contracts.mdp import MDP
from rlbench_textbook.environments.building import Discount, Probability, Reward, check_size
from rlbench_textbook.environments.grid import (
    COMPASS,
    DIAGONALS,
    TILES,
    Tile,
    grid_model,
    moves,
    symbols_of,
)
from rlbench_textbook.environments.subgoals import OwnSubgoals

MAX_CELLS = 2_250_000
MAX_TILES = 100
SEPARATOR = re.compile(r" *[,;\t] *|\s+")


class Grid(OwnSubgoals):
    """Your own grid world, drawn as a map in a TOML file.

    Source: your file.
    States: `row,column` from 0, row 0 on top. Episodes start on any `S`; with none, anywhere.
    Actions: up, down, left, right.
    Rewards: `step_reward`, unless a tile has its own: 1 for the goal `G`, 0 for a hole `H`, and
        −100 for the cliff `C`, which returns the agent to `S`.
    Endings: on entering `G`, `H` or another terminal tile.
    """

    id = "grid"
    tiles: dict[str, Tile] = Field({}, description="New symbols, or changes to the standard ones.")
    map: tuple[str, ...] = Field(description="The rows: `.` floor, `#` wall, `S`, `G`, `H`, `C`.")
    step_reward: Reward = Field(0.0, description="The reward for an ordinary move.")
    bump_reward: Reward | None = Field(None, description="Paid instead for a blocked move.")
    slip: Probability = Field(0.0, description="The chance of going sideways, half to each side.")
    king_moves: bool = Field(False, description="Add the four diagonal moves.")
    wind: tuple[Annotated[int, Field(ge=-1000, le=1000)], ...] | None = Field(
        None, description="Per column, the cells by which a move from it is pushed up."
    )
    gamma: Discount = 0.95

    @field_validator("tiles")
    @classmethod
    def _over_standard_tiles(cls, tiles: dict[str, Tile]) -> dict[str, Tile]:
        """`G = { reward = 10 }` is still terminal: what is left unsaid stays as it was."""
        if len(tiles) > MAX_TILES:
            raise ValueError(f"there are {len(tiles)} tiles; the limit is {MAX_TILES}")
        merged = {}
        for symbol, tile in tiles.items():
            if len(symbol) != 1 or not symbol.isprintable() or SEPARATOR.match(symbol):
                raise ValueError(f"{symbol!r} must be one character, and no space, comma or ';'")
            said = tile.model_dump(exclude_unset=True)
            tile = merged[symbol] = TILES.get(symbol, Tile()).model_copy(update=said)
            if tile.terminal and tile.to is not None and "terminal" in said and "to" not in said:
                tile = merged[symbol] = tile.model_copy(update={"to": None})
            if conflict := _conflict(tile):
                raise ValueError(f"{symbol!r} {conflict}")
        return merged

    @field_validator("map", mode="before")
    @classmethod
    def _rows(cls, drawn: Any) -> Any:
        """One string a row, with no indentation, empty rows or separators between cells."""
        lines = drawn.splitlines() if isinstance(drawn, str) else drawn
        if not (isinstance(lines, list | tuple) and all(isinstance(row, str) for row in lines)):
            raise ValueError("write it as one string of several lines, or as a list of strings")
        rows = [SEPARATOR.split(line) for line in (text.strip().rstrip(",;") for text in lines)]
        rows = [row for row in rows if any(row)]
        if any(len(row) > 1 for row in rows):
            for number, row in enumerate(rows):
                if any(len(cell) != 1 for cell in row):
                    raise ValueError(
                        f"row {number} does not have one symbol between separators. Separate all "
                        "cells or none, and write '.' for an empty cell"
                    )
        return ["".join(row) for row in rows]

    @model_validator(mode="after")
    def _map_is_whole(self) -> Grid:
        if not self.map:
            raise ValueError("the map is empty")
        width, known = len(self.map[0]), self._legend()
        if (cells := width * len(self.map)) > MAX_CELLS:
            raise ValueError(f"the map has {cells:,} cells; the limit is {MAX_CELLS:,}")
        check_size(cells * (8 if self.king_moves else 4) * (3 if self.slip else 1))
        for number, row in enumerate(self.map):
            if len(row) != width:
                raise ValueError(f"map: row {number} has {len(row)} cells, but row 0 has {width}")
            if strange := set(row) - known.keys():
                column = min(map(row.index, strange))
                raise ValueError(
                    f"map: {row[column]!r} at row {number}, column {column} is none of "
                    f"{' '.join(TILES | self.tiles)}. Define it under [tiles]"
                )
        if self.wind is not None and len(self.wind) != width:
            raise ValueError(f"wind has {len(self.wind)} entries for {width} columns")
        return self

    def _legend(self) -> dict[str, str]:
        """The tile that each character stands for; letter case matters only if both are defined."""
        defined = TILES | self.tiles
        return {s.swapcase(): s for s in defined if len(s.swapcase()) == 1} | {
            s: s for s in defined
        }

    def model(self, rng: np.random.Generator) -> MDP:
        spelling = str.maketrans(self._legend())
        return grid_model(
            symbols_of([row.translate(spelling) for row in self.map]),
            self.gamma,
            tiles=TILES | self.tiles,
            actions=moves(COMPASS | (DIAGONALS if self.king_moves else {}), self.slip),
            step_reward=self.step_reward,
            bump_reward=self.bump_reward,
            wind=self.wind,
        )


def _conflict(tile: Tile) -> str | None:
    if tile.wall and tile != Tile(wall=True):
        return "is a wall, so it can be nothing else. For a blocked move's cost, set bump_reward"
    if tile.terminal and tile.to is not None:
        return "cannot both be terminal and send the agent elsewhere"
    if tile.start and tile.on == "enter" and (tile.terminal or tile.to is not None):
        return "cannot be a start, since the agent never acts there"
    return None
