"""An exact answer, as `rlbench solve` reports it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from rlbench import exact
from rlbench.contracts.arrays import Bools, Floats, Ints
from rlbench.contracts.environment import NamedState
from rlbench.contracts.errors import InputError
from rlbench.contracts.mdp import MDP
from rlbench.exact.shaping import Effect, ShapedMDP

MOST_HORIZON, MOST_HORIZON_VALUES = 10**6, 10**8
SHADES = np.array([(244, 165, 130), (250, 245, 225), (146, 197, 222)])
TERMINAL_SHADE = 215
SAMPLE = 20

DIRECTIONS = {
    "left": ("←", 0, -1),
    "up-left": ("↖", -1, -1),
    "down-left": ("↙", 1, -1),
    "up": ("↑", -1, 0),
    "stay": ("·", 0, 0),
    "down": ("↓", 1, 0),
    "up-right": ("↗", -1, 1),
    "down-right": ("↘", 1, 1),
    "right": ("→", 0, 1),
}
"""The action names that are drawn as arrows: (arrow, rows down, columns right)."""


@dataclass(frozen=True)
class Answer:
    name: str
    mdp: MDP
    values: Floats
    action_values: Floats
    optimal: Bools
    """S×A: the optimal actions. Terminal states have none."""
    start_value: float
    """Under average reward, the reward per step."""
    error_bound: float
    horizon: int | None = None
    forgone: float = 0.0
    """See `Environment.forgone`."""
    shaping: Effect | None = None
    with_own_features: float | None = None
    """The best start value that the world's own features allow, where that is not the optimum."""

    @classmethod
    def of(cls, name: str, mdp: MDP, horizon: int | None = None, forgone: float = 0.0) -> Answer:
        """With a `horizon`: the values and first actions when that many steps are left."""
        live = ~mdp.terminal[:, None]
        if horizon is None:
            best = exact.solve(mdp)
            start_value = best.start_value if best.gain is None else best.gain
            tables = best.values, best.action_values, best.optimal & live
            shaping = mdp.effect(best) if isinstance(mdp, ShapedMDP) else None
            return cls(name, mdp, *tables, start_value, best.error_bound, None, forgone, shaping)
        if horizon > (most := min(MOST_HORIZON, MOST_HORIZON_VALUES // mdp.n_states)):
            raise InputError(f"with {mdp.n_states:,} states, the horizon is {most:,} at most")
        mdp = mdp.replace(average_reward=False)
        finite = exact.solve_horizon(mdp, horizon)
        values, bound = finite.values[-1], finite.error_bound
        q = replace(finite, values=finite.values[-2:]).action_values[-1]
        optimal = (q >= values[:, None] - 2 * bound) & live
        return cls(name, mdp, values, q, optimal, finite.start_value, bound, horizon, forgone)

    @property
    def criterion(self) -> str:
        if self.horizon is not None:
            return f"γ = {self.mdp.gamma:g}, horizon {self.horizon}"
        return "average reward" if self.mdp.average_reward else f"γ = {self.mdp.gamma:g}"

    @property
    def is_bandit(self) -> bool:
        return self.mdp.n_states == 1 and self.mdp.average_reward

    @property
    def has_arrows(self) -> bool:
        return all(name in DIRECTIONS for name in self.mdp.action_names)

    @cached_property
    def grid(self) -> Ints | None:
        """The state in each cell, or −1; None if the world is no grid."""
        cells = self.mdp.cells or ()
        placed = [(*cell, state) for state, cell in enumerate(cells) if cell is not None]
        if not placed:
            return None
        row, column, state = np.array(placed).T
        grid = np.full((np.ptp(row) + 1, np.ptp(column) + 1), -1)
        grid[row - row.min(), column - column.min()] = state
        return grid

    @cached_property
    def decimals(self) -> int:
        """Enough to show about four digits of the largest value, and none for whole numbers."""
        if np.allclose(self.values, self.values.round(), rtol=0, atol=1e-7):
            return 0
        return int(np.clip(3 - np.floor(np.log10(abs(self.values).max())), 0, 3))

    @cached_property
    def shades(self) -> Ints:
        """S×3: red, green and blue for each state, from the worst value to the best."""
        live = ~self.mdp.terminal
        low, high = (self.values[live].min(), self.values[live].max()) if live.any() else (0, 0)
        marks = np.linspace(low - self.error_bound, high + self.error_bound, len(SHADES))
        shades = np.stack([np.interp(self.values, marks, channel) for channel in SHADES.T], axis=1)
        return np.where(live[:, None], shades, TERMINAL_SHADE).astype(np.int64)

    @cached_property
    def marked_starts(self) -> list[int]:
        """The start states, unless they are too many to be worth pointing out."""
        starts = np.flatnonzero(self.mdp.start)
        return starts.tolist() if len(starts) <= 4 else []

    def prize(self, state: int) -> str:
        """What entering a terminal state pays, if that is one number: it tells goals from holes."""
        mdp = self.mdp
        entries = mdp.next_state == state
        entries[slice(*mdp.indptr[[state * mdp.n_actions, (state + 1) * mdp.n_actions]])] = False
        paid = np.unique(mdp.reward[entries])
        return f"{paid[0]:+.3g}" if len(paid) == 1 and paid[0] else ""

    def short_value(self, state: int) -> str:
        if self.mdp.terminal[state]:
            return "end"
        return f"{round(self.values[state], self.decimals) + 0:.{self.decimals}f}"  # + 0: no −0

    def optimal_names(self, state: int) -> list[str]:
        chosen = np.flatnonzero(self.optimal[state]).tolist()
        return [self.mdp.action_names[action] for action in chosen]

    def labels(self, lines: Ints) -> list[str]:
        """For each row or column of the grid, the part that its states' names have in common."""
        names = [[self.mdp.state_names[s].split(",") for s in line if s >= 0] for line in lines]
        shared = [
            place
            for place in range(min(len(name) for line in names for name in line))
            if all(len({name[place] for name in line}) <= 1 for line in names)
        ]
        # A part that every line shares, such as the row of a one-row grid, tells none apart.
        shared = [p for p in shared if len({line[0][p] for line in names if line}) > 1] or shared
        if not shared:
            return [str(number) for number in range(len(lines))]
        return [",".join(line[0][place] for place in shared) if line else "" for line in names]

    def spread(self, states: Ints) -> Ints:
        """A few of `states`, evenly spaced, to stand for too many to show."""
        places: Ints = np.linspace(0, len(states) - 1, SAMPLE).round().astype(np.int64)
        return states[places]

    def ranked(self, state: int) -> list[int]:
        """The legal actions, from best to worst."""
        actions = () if self.mdp.terminal[state] else self.mdp.actions(state)
        return sorted(actions, key=lambda action: -self.action_values[state, action])

    def document(self, most_states: int) -> dict[str, Any]:
        listed = np.arange(self.mdp.n_states)
        listed = listed if len(listed) <= most_states else self.spread(listed)
        states = [self.mdp.state_names[state] for state in listed.tolist()]
        actions = list(self.mdp.action_names)
        chosen: list[list[str]] = [[] for _ in states]
        for state, action in np.argwhere(self.optimal[listed]).tolist():
            chosen[state].append(actions[action])
        return self._summary(len(states)) | {
            "values": dict(zip(states, (self.values[listed] + 0).tolist(), strict=True)),
            "optimal_actions": dict(zip(states, chosen, strict=True)),
        }

    def state_document(self, asked: NamedState) -> dict[str, Any]:
        state, name, actions = asked
        q = {actions[a]: float(self.action_values[state, a]) for a in self.ranked(state)}
        best = [actions[a] for a in self.ranked(state) if self.optimal[state, a]]
        return self._summary(1) | {
            "values": {name: float(self.values[state] + 0)},
            "optimal_actions": {name: best},
            "action_values": {name: q},
        }

    def _summary(self, listed: int) -> dict[str, Any]:
        further = {
            "shaping": self.shaping.document() if self.shaping else None,
            "start_value_with_own_features": self.with_own_features,
        }
        return {
            "environment": self.name,
            "gamma": self.mdp.gamma,
            "horizon": self.horizon,
            "average_reward": self.mdp.average_reward,
            "start_value": self.start_value,
            "error_bound": self.error_bound,
            "states_left_out": self.mdp.n_states - listed,
        } | {name: value for name, value in further.items() if value is not None}
