"""Turns a state into a feature vector, x(s).

Each kind lists the entries that may be non-zero in `write`, which keeps to the rules of compiled
classes. Calling it gives the whole vector.
"""

import math
from functools import cached_property
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict

from rlbench.contracts.arrays import Floats, Ints

_REMEMBERED = 4  # an agent asks for the same few states again and again


class Features(BaseModel):
    model_config = ConfigDict(frozen=True, arbitrary_types_allowed=True)

    size: int
    """The length of a vector."""
    width: int
    """How many entries `write` lists."""
    binary: bool
    """Whether every feature is 0 or 1."""

    def write(self, state: Any, indices: Ints, values: Floats) -> None:
        """Fill in `width` entries of x(state), no index twice. All others are zero."""
        raise NotImplementedError

    def row(self, state: Any) -> int:
        """The state's index; in a continuous world, where all have the same actions, 0."""
        return 0

    def __call__(self, state: Any) -> Floats:
        key, recent = tuple(state), self._recent
        if key not in recent:
            if len(recent) == _REMEMBERED:
                del recent[next(iter(recent))]
            recent[key] = np.empty(self.width, np.int64), np.empty(self.width)
            self.write(key, *recent[key])
        return self._dense(*recent[key])

    @cached_property
    def _recent(self) -> dict[Any, tuple[Ints, Floats]]:
        return {}

    def _dense(self, indices: Ints, values: Floats) -> Floats:
        vector = np.zeros(self.size)
        vector[indices] = values
        return vector


class Listed(Features):
    """The features of a finite world, state by state."""

    indices: Ints
    values: Floats
    """Both S×width."""

    @classmethod
    def of(cls, size: int, indices: Ints, values: Floats) -> Listed:
        binary = bool(((values == 0) | (values == 1)).all())
        return cls(size=size, width=values.shape[1], binary=binary, indices=indices, values=values)

    @classmethod
    def dense(cls, table: Floats) -> Listed:
        """From S×d."""
        values = np.array(table, dtype=np.float64, order="C")
        return cls.of(values.shape[1], np.indices(values.shape)[1].copy(), values)

    @classmethod
    def one_hot(cls, n_states: int) -> Listed:
        return cls.of(n_states, np.arange(n_states)[:, None].copy(), np.ones((n_states, 1)))

    def write(self, state: Any, indices: Ints, values: Floats) -> None:
        for entry in range(self.width):
            indices[entry], values[entry] = self.indices[state, entry], self.values[state, entry]

    def row(self, state: Any) -> int:
        return int(state)

    def __call__(self, state: Any) -> Floats:
        return self._dense(self.indices[state], self.values[state])

    def times(self, weights: Floats) -> Floats:
        """x(s) · w for every state: S from d weights, or S×A from A×d."""
        with np.errstate(all="ignore"):
            products: Floats = (weights[..., self.indices] * self.values).sum(axis=-1).T
        return products


class Scaled(Features):
    """Features of a point, each of whose coordinates is first brought into [0, 1]."""

    low: Floats
    span: Floats

    def share(self, state: Any, axis: int) -> float:
        share: float = min(max((state[axis] - self.low[axis]) / self.span[axis], 0.0), 1.0)
        return share


class Tiles(Scaled):
    """Several grids, each shifted a little; the tile of each that holds the state is 1 (§9.5.4).

    State aggregation is the case of one grid.
    """

    tiles: Ints
    """By axis: how many tiles span its range."""
    offsets: Floats
    """Tilings × axes, in tiles."""
    counts: Ints
    """By axis: how many a grid has, which is one more if it is shifted."""

    def write(self, state: Any, indices: Ints, values: Floats) -> None:
        for tiling in range(self.width):
            indices[tiling], values[tiling] = tiling, 1.0
        for axis in range(len(self.tiles)):
            place, count = self.share(state, axis) * self.tiles[axis], self.counts[axis]
            for tiling in range(self.width):
                tile = min(int(place + self.offsets[tiling, axis]), count - 1)
                indices[tiling] = indices[tiling] * count + tile


class Polynomial(Scaled):
    """x_i(s) = Π_j s_j ^ c_ij (§9.5.1), with s in [−1, 1], where powers are least alike."""

    orders: Ints
    """Features × axes: c."""

    def write(self, state: Any, indices: Ints, values: Floats) -> None:
        for feature in range(self.width):
            indices[feature], values[feature] = feature, 1.0
        for axis in range(len(self.low)):
            share = 2 * self.share(state, axis) - 1
            for feature in range(self.width):
                for _ in range(self.orders[feature, axis]):
                    values[feature] *= share


class Fourier(Scaled):
    """x_i(s) = cos(π s · c_i) (§9.5.2)."""

    orders: Ints
    """Features × axes: c."""

    def write(self, state: Any, indices: Ints, values: Floats) -> None:
        for feature in range(self.width):
            indices[feature], values[feature] = feature, 0.0
        for axis in range(len(self.low)):
            angle = math.pi * self.share(state, axis)
            for feature in range(self.width):
                values[feature] += angle * self.orders[feature, axis]
        for feature in range(self.width):
            values[feature] = math.cos(values[feature])
