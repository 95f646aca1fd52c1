"""Follows a recording step by step, keeping every course of draws that explains its tables."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from rlbench.contracts.agent import Transition
from rlbench.contracts.algorithm import Learning
from rlbench.contracts.arrays import Floats
from rlbench.grading.learners.recording import DIVERGED, Recording
from rlbench.grading.learners.replay.draws import Draws, Script, clone, outcomes, state_of

TOLERANCE = 1e-4  # relative to the table's largest entry; float32 needs about 1e-6
MOST_BRANCHES = 64


class Branch(NamedTuple):
    """One state that the student's agent may be in."""

    agent: Any
    entries: Floats
    weight: float
    distance: float
    lagging: bool = False
    """The student's table is the one before this update."""
    script: Script = ()
    parent: Branch | None = None


@dataclass
class Match:
    fits: bool = True
    steps: int = 0
    """How many transitions were explained."""
    closest: Branch | None = None
    """If it does not fit: the outcome of the next transition that came nearest."""
    log_likelihood: list[float] = field(default_factory=lambda: [0.0])
    """Of the tables so far given the actions, after each step."""
    log_even: float = 0.0
    """The same in all, had every table that the rule permits been equally likely."""
    surprise: float = 0.0
    """By how much the log-likelihood falls short of what the rule's own draws give on average."""
    variance: float = 0.0
    """Of that."""


def follow(
    cls: type,
    algorithm: Learning,
    recording: Recording,
    most_steps: int,
    most_updates: int,
    floor: Sequence[float] = (),
) -> Match:
    """A match that runs out of `most_updates` fits as far as it got.

    One whose log-likelihood drops below `floor`, given step by step, does not.
    """

    def entries_of(agent: Any) -> Floats:
        table: Floats = np.asarray(getattr(agent, algorithm.report)(), dtype=np.float64)
        return table[recording.judged]

    first = cls(recording.spec, recording.params, Draws())
    start = Branch(first, entries_of(first), 1.0, _distance(entries_of(first), recording, 0))
    if start.distance > TOLERANCE:
        return Match(False, -1, start)

    if not (floor or algorithm.looks_ahead or algorithm.linear) and (
        steps := _fit_without_draws(clone(first), algorithm, recording, most_steps, most_updates)
    ):
        return Match(True, steps, log_likelihood=[0.0] * (steps + 1))

    match, frontier, transitions = Match(), [start], recording.transitions
    for step, t in enumerate(transitions[:most_steps], 1):
        following = transitions[step] if step < len(transitions) else None
        compared = t.terminated or not algorithm.by_episode
        if t.truncated and algorithm.by_episode:
            break
        branches = []
        for parent in frontier:
            lag = _distance(parent.entries, recording, step) if algorithm.looks_ahead else math.inf
            for agent, probability, script in outcomes(parent.agent, t):
                if (most_updates := most_updates - 1) < 0:
                    return match
                if algorithm.looks_ahead and not _may_take(agent, t, following):
                    continue
                entries = entries_of(agent)
                now = _distance(entries, recording, step) if compared else 0.0
                weight, lagging = parent.weight * probability, lag <= TOLERANCE < now
                distance = lag if lagging else now
                branches.append(Branch(agent, entries, weight, distance, lagging, script, parent))

        frontier = _plausible(branches, recording.scales[step])
        if not frontier:
            match.closest = min(branches, key=lambda branch: branch.distance, default=None)
            match.fits = False
            break
        likelihood = sum(branch.weight for branch in frontier) / sum(b.weight for b in branches)
        match.log_likelihood.append(match.log_likelihood[-1] + math.log(likelihood))
        if len(branches) > 1:
            chances = _chances(branches)
            entropy = -float(chances @ np.log(chances))
            match.log_even += math.log(len(_chances(frontier)) / len(chances))
            match.surprise += -math.log(likelihood) - entropy
            match.variance += float(chances @ np.log(chances) ** 2) - entropy**2
        match.steps = step
        if step < len(floor) and match.log_likelihood[-1] < floor[step]:
            match.fits = False
            break
        if len(frontier) > MOST_BRANCHES or not np.isfinite(recording.entries[step]).all():
            break
        if compared and step >= recording.diverges_at:
            break
        if compared and magnifies_rounding(algorithm):
            for branch in frontier:
                branch.agent.weights()[:] = recording.tables[step]
                branch.entries[:] = recording.entries[step]
        total = sum(branch.weight for branch in frontier)
        frontier = [branch._replace(weight=branch.weight / total) for branch in frontier]
    return match


def magnifies_rounding(algorithm: Learning) -> bool:
    """Replayed on fixed actions, a policy gradient is unstable wherever they earn a negative δ.

    Each of its updates is therefore replayed from the student's own last weights.
    """
    return algorithm.linear is not None and algorithm.linear.represents == "policy"


def _fit_without_draws(
    agent: Any, algorithm: Learning, recording: Recording, most_steps: int, most_updates: int
) -> int:
    """The usual case, which needs no branches: how many steps fit, or 0 unless all of them do."""
    records = recording.records[: min(most_steps, most_updates)]
    if algorithm.by_episode and records["truncated"].any():
        records = records[: records["truncated"].argmax()]
    compared = records["terminated"] | (not algorithm.by_episode)
    report, done = getattr(agent, algorithm.report), 0
    while done < len(records):
        end, tables = min(4 * done + 4, len(records)), []  # a wrong rule is soon given up
        for t in recording.transitions[done:end]:
            agent.learn(t)
            if agent.rng.taken:
                return 0
            tables.append(np.array(report(), dtype=np.float64))
        after = slice(done + 1, end + 1)
        gaps = abs(np.array(tables)[:, recording.judged] - recording.entries[after]).max(axis=1)
        distances = gaps / recording.scales[after]
        if not np.isfinite(gaps).all() or (distances[compared[done:end]] > TOLERANCE).any():
            return 0
        done = end
    return done


def _distance(entries: Floats, recording: Recording, step: int) -> float:
    theirs = recording.entries[step]
    distance = float(abs(entries - theirs).max())
    if step >= recording.diverges_at and not abs(entries).max() < DIVERGED / 10:
        return 0.0  # both have blown up, and how depends on the width of a float
    if math.isnan(distance):  # how far NaN spreads depends on how a maximum is written
        return 0.0 if np.isnan(entries).any() and np.isnan(theirs).any() else math.inf
    return distance / recording.scales[step]


def _may_take(agent: Any, t: Transition, following: Transition | None) -> bool:
    """Whether the agent, if it has already settled on its next action, settled on the real one."""
    if following is None or t.terminated or t.truncated:
        return True
    agent.rng.rewind(())
    return bool(agent.act(following.state) == following.action or agent.rng.taken)


def _plausible(branches: list[Branch], scale: float) -> list[Branch]:
    """Those that match about as well as the best, with equal ones merged."""
    close = sorted((b for b in branches if b.distance <= TOLERANCE), key=lambda b: b.distance)
    if len(close) < 2:
        return close
    merged: dict[Any, Branch] = {}
    for branch in close:
        if branch.distance <= 100 * close[0].distance + 1e-9:
            first = merged.setdefault(key := state_of(branch.agent, 1e-7 * scale), branch)
            if first is not branch:
                merged[key] = first._replace(weight=first.weight + branch.weight)
    return list(merged.values())


def _chances(branches: list[Branch]) -> Floats:
    """Of each distinct table that the branches show."""
    weights: defaultdict[bytes, float] = defaultdict(float)
    for branch in branches:
        shown = branch.parent if branch.lagging and branch.parent else branch
        weights[shown.entries.round(9).tobytes()] += branch.weight
    total = sum(weights.values())
    return np.array([weight / total for weight in weights.values()])
