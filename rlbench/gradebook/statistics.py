"""What a few noisy runs can tell about agents that all met the same seeds.

The interquartile mean and the stratified bootstrap follow Agarwal et al., "Deep Reinforcement
Learning at the Edge of the Statistical Precipice" (2021). docs/leaderboards.md gives the method.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtr, stdtrit

from rlbench.contracts.arrays import Floats, Ints
from rlbench.engine.measuring.intervals import TAIL, margin, wilson

RESAMPLES = 1000
FEWEST_SEEDS = 8  # with four, intervals miss the truth up to a quarter of the time
_SAME = 1e-9  # scores that differ by less differ by rounding alone
_CACHED = 64_000  # numbers to work on at a time, so that they stay in the processor's cache
_RANKED = 256  # agents to compare with all others at a time, which bounds the memory


@dataclass(frozen=True)
class Scores:
    tasks: Sequence[Floats]
    """For each task, agents × seeds. Tasks count equally, however many seeds they have."""

    def __getitem__(self, agents: slice | list[int]) -> Scores:
        return Scores([task[agents] for task in self.tasks])

    @cached_property
    def iqm(self) -> Floats:
        """Each agent's mean score, without the lowest and the highest quarter."""
        once = [np.ones((seeds, 1)) for seeds in self._seeds]
        return self._trimmed_means(once)[:, 0]

    @property
    def has_spread(self) -> bool:
        """Whether there are seeds enough to say how far others might differ."""
        return min(self._seeds) > 1 and sum(self._seeds) >= FEWEST_SEEDS

    def intervals(self) -> Floats:
        """agents × (low, high), for the interquartile mean."""
        return self._percentiles(self._resampled)

    def difference(self) -> Floats:
        """(low, high), for the first agent's interquartile mean less the second's."""
        return self._percentiles(self._resampled[0] - self._resampled[1])

    def rank_ranges(self) -> Ints:
        """agents × (best, worst): from the clearly better agents to the clearly worse.

        Each agent is tested against every other, so Bonferroni's bound shares out the error.
        """
        count = len(self.iqm)
        ranges = np.tile([1, count], (count, 1))
        if count < 2 or not self.has_spread:
            return ranges
        errors = self._margin(TAIL / (count - 1))
        noise = self._resampled - self._resampled.mean(axis=1, keepdims=True)
        variances = (noise**2).mean(axis=1)
        for start in range(0, count, _RANKED):
            rows = slice(start, start + _RANKED)
            paired = variances[rows, None] + variances - 2 * noise[rows] @ noise.T / RESAMPLES
            clear = errors * np.sqrt(paired.clip(0)) + _SAME
            lead = self.iqm[rows, None] - self.iqm
            ranges[rows, 0] += (lead < -clear).sum(axis=1)
            ranges[rows, 1] -= (lead > clear).sum(axis=1)
        return ranges

    def chance_to_win(self) -> tuple[float, float, float]:
        """That the first agent beats the second on a new seed, a tie counting half.

        With it comes Wilson's interval, which does not shrink to nothing after a clean sweep.
        """
        leads = [task[0] - task[1] for task in self.tasks]
        p = float(np.mean([np.where(abs(lead) < _SAME, 0.5, lead > 0).mean() for lead in leads]))
        trials = len(self._seeds) ** 2 / sum(1 / seeds for seeds in self._seeds)
        return p, *wilson(p, trials)

    @cached_property
    def _seeds(self) -> list[int]:
        return [task.shape[1] for task in self.tasks]

    @cached_property
    def _resampled(self) -> Floats:
        """agents × RESAMPLES. Seeds are redrawn within each task, the same ones for everybody."""
        rng = np.random.default_rng(0)
        draws = [rng.multinomial(n, [1 / n] * n, RESAMPLES).T for n in self._seeds]
        return self._trimmed_means([counts.astype(np.float32) for counts in draws])

    def _trimmed_means(self, counts: Sequence[np.ndarray]) -> Floats:
        """agents × samples, given for each task how often each sample holds each seed.

        A resample only reweights the scores, so they are sorted once. From the lowest upwards,
        each step to the next score counts for the share of the middle half that lies above it.
        """
        scores = np.concatenate(self.tasks, axis=1)
        size = scores.shape[1]
        weights = np.concatenate([c * (size / len(counts) / len(c)) for c in counts])
        kept, top = size - size // 4 * 2, size - size // 4
        order = scores.argsort(axis=1)
        ascending = np.take_along_axis(scores, order, axis=1)
        steps = (np.diff(ascending) / kept).astype(weights.dtype)
        rise = np.zeros((len(scores), weights.shape[1]), weights.dtype)
        block = _CACHED // weights.shape[1]
        for start in range(0, len(scores), block):
            rows = slice(start, start + block)
            above = np.full_like(rise[rows], top)
            for place in range(size - 1):
                above -= weights[order[rows, place]]
                share = above.clip(0, kept)
                share *= steps[rows, place, None]
                rise[rows] += share
        means: Floats = ascending[:, :1] + rise
        return means

    def _percentiles(self, resampled: Floats) -> Floats:
        tail = ndtr(-self._margin(TAIL))
        return np.quantile(resampled, [tail, 1 - tail], axis=-1).T

    def _margin(self, tail: float) -> float:
        """How many of the bootstrap's standard errors leave `tail` beyond them.

        With few seeds those are too small and are themselves noisy, which Student's t corrects.
        """
        seeds, tasks = sum(self._seeds), len(self._seeds)
        untrimmed = seeds - seeds // 4 * 2
        freedom = min(untrimmed - 1, seeds - tasks)
        return float(stdtrit(freedom, 1 - tail) * np.sqrt(seeds / (seeds - tasks)))


def mean_band(per_seed: Floats) -> Floats:
    """A curve's mean over the seeds, and the half-width of its t interval: 2 × points."""
    reach = margin(per_seed) if len(per_seed) > 1 else 0 * per_seed[0]
    return np.array([per_seed.mean(axis=0), reach])
