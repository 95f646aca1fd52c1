"""Builds the features that a task asks for."""

import math
from collections.abc import Mapping
from itertools import combinations, product
from typing import Any

import numpy as np

from rlbench.contracts.agent import Spec
from rlbench.contracts.arrays import Floats
from rlbench.contracts.environment import Environment
from rlbench.contracts.errors import InputError, validated
from rlbench.contracts.features import Features, Fourier, Listed, Polynomial, Tiles
from rlbench.contracts.mdp import MDP
from rlbench.contracts.representation import Representation

MOST_FEATURES, MOST_DENSE, MOST_LISTED = 2_000_000, 10_000, 5_000_000
_SETTINGS: dict[str, dict[str, Any]] = {
    "one-hot": {},
    "own": {},
    "aggregation": {"groups": 10},
    "tiles": {"tilings": 8, "tiles": 8},
    "polynomial": {"order": 3, "coupling": None},
    "fourier": {"order": 5, "coupling": None},
}


def choice_of(environment: Environment, spec: Spec, params: Mapping[str, Any]) -> dict[str, Any]:
    """The kind of features and its settings: from `params`, or else the world's, or else ours."""
    asked = {k: v for k, v in params.items() if k in Representation.model_fields}
    given = validated(Representation, asked, "params").model_dump(exclude_none=True)
    usual = environment.default_features() or _fallback(spec)
    kind = given.get("features", usual["features"])
    for name in sorted(given.keys() - _SETTINGS[kind].keys() - {"features"}):
        users = " or ".join(other for other, known in _SETTINGS.items() if name in known)
        raise InputError(f"{name} is a setting of features={users}, but here features={kind}")
    return (
        {"features": kind} | _SETTINGS[kind] | (usual if kind == usual["features"] else {}) | given
    )


def _fallback(spec: Spec) -> dict[str, Any]:
    if not spec.bounds:
        return {"features": "one-hot"}
    if len(spec.bounds) <= 4:
        return {"features": "tiles"}
    return {"features": "fourier", "order": 3, "coupling": 2 if len(spec.bounds) <= 16 else 1}


def features_of(
    choice: Mapping[str, Any], environment: Environment, spec: Spec, mdp: MDP | None
) -> Features:
    kind = choice["features"]
    if kind == "own":
        if own := mdp and environment.own_features(mdp):
            return Listed.dense(own.table)
        raise InputError(f"{environment.id} has no features of its own")
    if spec.bounds:
        if kind == "one-hot":
            raise InputError(f"{environment.id} is continuous: use features=aggregation or tiles")
        return of_points(choice, spec.bounds)
    if kind == "one-hot":
        return Listed.one_hot(spec.n_states)
    live = np.ones(spec.n_states, np.bool_) if mdp is None else ~mdp.terminal
    points = _points(mdp, live)
    features = of_points(choice, [(0.0, 1.0)] * points.shape[1])
    _limit(spec.n_states * features.width, MOST_LISTED, "states × active features")
    indices = np.tile(np.arange(features.width), (spec.n_states, 1))
    values = np.zeros(indices.shape)
    for state, point in zip(np.flatnonzero(live).tolist(), points.tolist(), strict=True):
        features.write(point, indices[state], values[state])
    return Listed.of(features.size, indices, values)


def _points(mdp: MDP | None, live: Any) -> Floats:
    """Where each live state lies in the unit cube: by its cell on a grid, or else by its rank."""
    places = np.arange(live.sum())[:, None]
    if mdp is not None and mdp.cells is not None:
        cells = [mdp.cells[state] for state in np.flatnonzero(live).tolist()]
        if None not in cells and len(set(cells)) == len(cells):
            places = np.array(cells)
    points: Floats = (places + 0.5) / (places.max(axis=0) + 1)
    return points


def of_points(choice: Mapping[str, Any], bounds: Any) -> Features:
    """Features of a point within `bounds`; one outside counts as on the edge."""
    low, high = np.array(bounds, dtype=np.float64).T.copy()
    if not np.isfinite(high - low).all():
        raise InputError("features need a finite range for every coordinate of the state")
    box, kind = {"low": low, "span": np.where(high > low, high - low, 1.0)}, choice["features"]
    if kind == "aggregation":
        return _tiles(choice["groups"], 1, box)
    if kind == "tiles":
        return _tiles(choice["tiles"], choice["tilings"], box)
    orders = _orders(len(low), choice["order"], choice.get("coupling") or len(low))
    basis = Polynomial if kind == "polynomial" else Fourier
    return basis(size=len(orders), width=len(orders), binary=False, orders=orders, **box)


def _tiles(per_axis: Any, tilings: int, box: dict[str, Any]) -> Tiles:
    axes = len(box["low"])
    if np.ndim(per_axis) and len(per_axis) != axes:
        raise InputError(f"give one number of groups or tiles, or one for each of the {axes} axes")
    tiles = np.broadcast_to(per_axis, axes).astype(np.int64)
    # Shifts of 1, 3, 5, … units keep the grids off one diagonal (§9.5.4).
    offsets = np.outer(np.arange(tilings), 2 * np.arange(axes) + 1) % tilings / tilings
    counts = np.where(tiles > 0, tiles + (tilings > 1), 1)
    size = tilings * math.prod(counts.tolist())
    _limit(size, MOST_FEATURES, "features")
    return Tiles(
        size=size, width=tilings, binary=True, tiles=tiles, offsets=offsets, counts=counts, **box
    )


def _orders(axes: int, order: int, coupling: int) -> Any:
    sizes = range(min(coupling, axes) + 1 if order else 1)
    _limit(sum(math.comb(axes, size) * order**size for size in sizes), MOST_DENSE, "features")
    rows = []
    for size in sizes:
        for used in combinations(range(axes), size):
            for powers in product(range(1, order + 1), repeat=size):
                rows.append(np.zeros(axes, np.int64))
                rows[-1][list(used)] = powers
    return np.array(rows)


def _limit(count: int, most: int, what: str) -> None:
    if count > most:
        raise InputError(f"that makes {count:,} {what}; the limit is {most:,}")


def mean_square(features: Features, spec: Spec) -> float:
    """About E[x·x], which a sound step size is inversely proportional to (§9.6)."""
    if isinstance(features, Listed):
        squares = (features.values**2).sum(axis=1)
        return float(squares.sum() / max(int(np.count_nonzero(squares)), 1)) or 1.0
    if features.binary:
        return features.width
    low, high = np.transpose(spec.bounds or ())
    points = np.random.default_rng(0).uniform(low, high, (32, len(low)))
    return float(np.mean([features(point) @ features(point) for point in points]))
