"""Right and wrong ways to choose actions, as probabilities to hold an agent's choices to."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
lazy from scipy.special import ndtr

from rlbench.contracts.algorithm import Choices, Selection
from rlbench.contracts.arrays import Bools, Floats
from rlbench_textbook.agents.params import Exploration
from rlbench_textbook.agents.parts.schedules import Falling

OPEN = np.nan
TIE = 1e-3  # relative; far above float32's rounding and any tolerance used to spot ties

Rule = Callable[[Choices], Floats]


def near_best(rows: Floats) -> Bools:
    best = rows.max(axis=1, keepdims=True)
    margin = TIE * np.maximum(1, np.abs(np.where(np.isfinite(best), best, 0)))
    near: Bools = rows >= best - margin
    return near


def legal(c: Choices) -> Bools:
    return c.spec.legal[c.states]


def greedy(c: Choices) -> Bools:
    return near_best(c.rows) | near_best(c.earlier_rows)


def pulls(c: Choices) -> Floats:
    """T×A: how often each action had been taken in the state before each choice."""
    taken = np.eye(c.spec.n_actions)[c.actions]
    order = np.argsort(c.states, kind="stable")
    before = taken[order].cumsum(axis=0) - taken[order]
    taken[order] = before - before[np.searchsorted(c.states[order], c.states[order])]
    return taken


def _completed(params: Any, **changes: Any) -> Exploration:
    """A plugin's params may have `epsilon` and none of the other settings of exploration."""
    return Exploration.model_construct(**dict(params) | changes)


def epsilon(c: Choices, **changes: Any) -> Floats:
    """T×1: ε at each choice, under the params with these `changes`."""
    params = _completed(c.params, **changes)
    if params.selection in ("greedy", "softmax"):
        return np.zeros((len(c.states), 1))
    if params.epsilon_schedule == "constant":
        return np.full((len(c.states), 1), params.epsilon)
    if params.epsilon_tick == "visit":
        ticks = pulls(c).sum(axis=1).astype(np.int64)
    else:
        ticks = c.episodes if params.epsilon_tick == "episode" else np.arange(len(c.states))
    falling = Falling(params, "epsilon", 0)
    return np.array([falling.after(tick) for tick in range(ticks.max() + 1)])[ticks, None]


def exploring(rate: Callable[[Choices], Any], best: Callable[[Choices], Bools] = greedy) -> Rule:
    """Any legal action with probability `rate`, and otherwise one of `best`."""
    return lambda c: np.where(best(c), OPEN, rate(c) * at_random(c))


def exploring_others(rate: Callable[[Choices], Any]) -> Rule:
    """One of the actions that are not greedy with probability `rate`."""

    def probabilities(c: Choices) -> Floats:
        best, others = greedy(c), legal(c).sum(axis=1, keepdims=True) - 1
        tied = (best.sum(axis=1, keepdims=True) > 1) & (rate(c) > 0)
        return np.where(best | tied, OPEN, rate(c) * legal(c) / np.maximum(others, 1))

    return probabilities


def at_rates(*rates: Callable[[Choices], Any]) -> list[Rule]:
    return [way(rate) for rate in rates for way in (exploring, exploring_others)]


def omitting(position: int) -> Rule:
    """The first (0) or the last (−1) legal action is never explored."""

    def probabilities(c: Choices) -> Floats:
        reachable = legal(c) & ~by_index(position)(c)
        shares = reachable / np.maximum(reachable.sum(axis=1, keepdims=True), 1)
        return np.where(greedy(c), OPEN, epsilon(c) * shares)

    return probabilities


def by_index(place: int) -> Callable[[Choices], Bools]:
    """The first (0) or the last (−1) legal action."""

    def chosen(c: Choices) -> Bools:
        rank = legal(c).cumsum(axis=1)
        found: Bools = legal(c) & (rank == (1 if place == 0 else rank[:, -1:]))
        return found

    return chosen


def instead(fails: Callable[[Choices, Floats], Bools]) -> list[Rule]:
    """Where `fails(the choices, a table's rows)`, the greedy choice gives way to a blind one."""

    def falling_back(blind: Rule) -> Rule:
        def probabilities(c: Choices) -> Floats:
            now, before = fails(c, c.rows)[:, None], fails(c, c.earlier_rows)[:, None]
            return np.where(now != before, OPEN, np.where(now, blind(c), exploring(epsilon)(c)))

        return probabilities

    ends = (exploring(epsilon, by_index(place)) for place in (0, -1))
    return [falling_back(blind) for blind in (*ends, at_random)]


def at_random(c: Choices) -> Floats:
    shares: Floats = legal(c) / legal(c).sum(axis=1, keepdims=True)
    return shares


def redrawing_zero(c: Choices) -> Floats:
    first = exploring(epsilon)(c)
    clear = (np.isnan(first).sum(axis=1) == 1) & (np.diff(c.episodes, prepend=-1) == 0)
    first = np.where(np.isnan(first), 1 - np.nansum(first, axis=1, keepdims=True), first)
    kept = first * (np.arange(c.spec.n_actions) > 0)
    return np.where(clear[:, None], kept + first[:, :1] * first, OPEN)


def stale_at_starts(c: Choices) -> Floats:
    return np.where(np.diff(c.episodes, prepend=0)[:, None] > 0, OPEN, exploring(epsilon)(c))


def wrong(mistake: str, cause: str, *rules: Rule) -> list[Selection]:
    return [Selection(description=cause, probabilities=rule, mistake=mistake) for rule in rules]


def _wrong_schedules(params: Any) -> list[Callable[[Choices], Floats]]:
    if params.epsilon_schedule == "constant":
        # Anything that falls faster cannot be told from never exploring.
        decays = {"step": (0.99, 0.995, 0.999), "episode": (0.9, 0.95, 0.99, 0.995, 0.999)}
        return [
            partial(epsilon, epsilon_schedule="decay", epsilon_tick=tick, epsilon_decay=decay)
            for tick in decays
            for decay in decays[tick]
        ]
    return [
        partial(epsilon, epsilon_schedule="constant"),
        *(partial(epsilon, epsilon_tick=tick) for tick in ("step", "visit", "episode")),
        lambda c: np.minimum(epsilon(c, epsilon_floor=0.0), c.params.epsilon_floor),
        partial(epsilon, epsilon_floor=0.0),
    ]


def epsilon_greedy(params: Any) -> tuple[Selection, ...]:
    params = _completed(params)
    name = "greedy" if params.selection == "greedy" else "ε-greedy"
    return (
        Selection(description=f"{name} choice", probabilities=exploring(epsilon)),
        Selection(
            description="ε-greedy among the other actions", probabilities=exploring_others(epsilon)
        ),
        *wrong(
            "never-greedy",
            "You always act at random. With probability 1 − ε, take the best action.",
            exploring(lambda c: 1.0),
        ),
        *wrong(
            "epsilon-inverted",
            "You explore with probability 1 − ε. Explore when `rng.random() < epsilon`.",
            *at_rates(lambda c: 1 - epsilon(c)),
        ),
        *wrong(
            "normal-coin",
            "You compare ε with a Gaussian draw. Use a uniform one: `rng.random()`.",
            *at_rates(lambda c: np.vectorize(math.erfc)(-epsilon(c) / math.sqrt(2)) / 2),
        ),
        *wrong(
            "action-unreachable",
            "Your random choice leaves out an action. `rng.integers(n)` gives 0 to n − 1.",
            omitting(0),
            omitting(-1),
        ),
        *wrong(
            "max-from-zero",
            "Your running maximum starts at 0, so a row of negative values has no best action.",
            *instead(lambda c, rows: rows.max(axis=1) <= 0),
        ),
        *wrong(
            "falsy-zero",
            "You take action 0 for 'no action' and choose again. Test `is None`.",
            redrawing_zero,
            *instead(lambda c, rows: rows[:, 0] == rows.max(axis=1))[1:],
        ),
        *wrong(
            "episode-leak",
            "An action chosen in one episode is taken as the next begins. Drop it at the end.",
            stale_at_starts,
        ),
        *wrong(
            "epsilon-schedule",
            "Your ε does not follow the task's schedule; where the task sets none, it is constant.",
            *at_rates(*_wrong_schedules(params)),
        ),
    )


def softmax_of(scale: Callable[[Choices, Floats], Floats]) -> Rule:
    def probabilities(c: Choices) -> Floats:
        exponents = np.where(legal(c), scale(c, np.where(legal(c), c.rows, 0)), -np.inf)
        weights = np.exp(exponents - exponents.max(axis=1, keepdims=True))
        shares = weights / weights.sum(axis=1, keepdims=True)
        shares = (1 - epsilon(c)) * shares + epsilon(c) * at_random(c)
        # An agent that chooses a step ahead may have seen either row, unless there is one state.
        moved = (c.rows != c.earlier_rows).any(axis=1, keepdims=True) & (c.spec.n_states > 1)
        return np.where(moved, OPEN, shares)

    return probabilities


def rescaled_by(size: Callable[[Floats], Any]) -> Rule:
    return softmax_of(lambda c, q: q / (size(q)[:, None] + 1e-9) / c.params.temperature)


SOFTMAX = (
    Selection(
        description="softmax choice",
        probabilities=softmax_of(lambda c, q: q / c.params.temperature),
    ),
    *wrong(
        "softmax-scale",
        "The exponent must be Q / temperature. You may subtract a constant, but not rescale.",
        softmax_of(lambda c, q: q),
        softmax_of(lambda c, q: q * c.params.temperature),
        *(
            rescaled_by(size)
            for size in (
                lambda q: q.max(axis=1),
                lambda q: np.abs(q).max(axis=1),
                lambda q: np.abs(q).sum(axis=1),
                lambda q: q.sum(axis=1),
                lambda q: np.ptp(q, axis=1),
            )
        ),
    ),
)


def bounded_by(bonus: Callable[[float, Floats, Floats], Floats], stale: bool = False) -> Rule:
    """Untried actions, or else the highest Q + bonus(c, t, N), with t counted from 0, 1 or 2."""

    def probabilities(c: Choices) -> Floats:
        n, allowed = pulls(c), np.zeros(c.rows.shape, np.bool_)
        time = n.sum(axis=1, keepdims=True) + np.zeros_like(n)
        if stale:
            time = np.maximum.accumulate(np.where(np.diff(n, axis=0, prepend=0) > 0, time, 0))
        for rows in (c.rows, c.earlier_rows) if c.spec.n_states > 1 else (c.rows,):
            for offset in (0, 1, 2):
                bounds = rows + bonus(c.params.c, np.maximum(time + offset, 1), np.maximum(n, 1))
                allowed |= near_best(np.where((n == 0) & legal(c), np.inf, bounds))
        return np.where(allowed, OPEN, 0.0)

    return probabilities


def _ucb_bonus(c: float, t: Floats, n: Floats) -> Floats:
    return c * np.sqrt(np.log(t) / n)


UCB = (
    Selection(description="the highest upper bound", probabilities=bounded_by(_ucb_bonus)),
    *wrong(
        "ucb-formula",
        "The bonus is c × √(ln t / N(a)), with c outside the root and t under the logarithm.",
        bounded_by(lambda c, t, n: _ucb_bonus(c, n, t)),
        bounded_by(lambda c, t, n: _ucb_bonus(math.sqrt(c), t, n)),
        bounded_by(lambda c, t, n: _ucb_bonus(c * math.sqrt(2), t, n)),
        bounded_by(lambda c, t, n: c * np.sqrt(n / np.log(t + 1e-9))),
        bounded_by(lambda c, t, n: c * np.sqrt(t / n)),
        bounded_by(lambda c, t, n: c * np.log(t) / n),
    ),
    *wrong(
        "ucb-stale",
        "You refresh only the pulled arm's bonus. Every arm's grows with t: compute all each step.",
        bounded_by(_ucb_bonus, stale=True),
    ),
)


def by_params(params: Any) -> tuple[Selection, ...]:
    """The ways to follow, or to miss, `params.selection`."""
    if params.selection in ("greedy", "epsilon-greedy"):
        return epsilon_greedy(params)
    return UCB if params.selection == "ucb" else SOFTMAX


def _chance_of_highest_draw(c: Choices) -> Floats:
    """Integrates over the value of the highest draw, on a grid made of every arm's quantiles."""
    mean = np.where(legal(c), c.rows, -1e9)[:, :, None]
    spread = c.params.sigma / np.sqrt(pulls(c) + 1)[:, :, None]
    grid = np.sort((mean + spread * np.linspace(-6, 6, 25)).reshape(len(mean), 1, -1))
    chances = np.zeros(c.rows.shape)
    for part in np.array_split(np.arange(len(mean)), 1 + grid.size * c.spec.n_actions // 10**6):
        log_below = np.log(np.maximum(ndtr((grid[part] - mean[part]) / spread[part]), 1e-300))
        # Within a cell, each arm's share of the maximum is its share of the rise in log-CDF.
        rise = np.diff(log_below) + 1e-300
        highest = np.diff(np.exp(log_below.sum(axis=1, keepdims=True)))
        chances[part] = (highest * rise / rise.sum(axis=1, keepdims=True)).sum(axis=2)
    return np.clip(chances, 1e-9, 1 - 1e-9)


def only(description: str, rule: Rule) -> Callable[[Any], tuple[Selection, ...]]:
    return lambda params: (Selection(description=description, probabilities=rule),)


THOMPSON = only("the highest draw from the posteriors", _chance_of_highest_draw)
REPORTED_POLICY = only("the policy that you report", lambda c: np.maximum(c.rows, 0))
BEHAVIOR_POLICY = only("spec.behavior_policy", lambda c: np.array(c.spec.behavior_policy)[c.states])
