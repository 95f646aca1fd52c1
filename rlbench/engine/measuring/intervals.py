"""How far a mean, or a share of wins, may be from the truth."""

from typing import Any

import numpy as np
lazy from scipy.special import stdtrit

from rlbench.contracts.arrays import Floats

TAIL = 0.025  # on each side of a 95% interval
Z = 1.959963984540054  # the standard errors of a normal mean that leave that much beyond them


def margin(values: Floats, tail: float = TAIL) -> Any:
    """Half the width of the t interval of the mean over the first axis; infinite for one value."""
    count = len(values)
    if count < 2:
        return np.inf
    return stdtrit(count - 1, 1 - tail) * values.std(axis=0, ddof=1) / count**0.5


def wilson(share: float, trials: float) -> tuple[float, float]:
    """Wilson's 95% interval, which does not shrink to nothing at a share of 0 or 1."""
    k = Z**2 / trials
    middle, reach = share + k / 2, (k * share * (1 - share) + k * k / 4) ** 0.5
    return max(0.0, (middle - reach) / (1 + k)), min(1.0, (middle + reach) / (1 + k))
