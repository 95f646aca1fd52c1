"""Options: actions that last several steps (Sutton, Precup & Singh 1999).

Their policies and endings are deterministic, and depend on the state alone.
"""

from typing import NamedTuple

import numpy as np
from pydantic import BaseModel, ConfigDict

from rlbench.contracts.arrays import Bools, Ints


class Option(NamedTuple):
    """One option, as an environment states it. Each array has an entry for each state."""

    name: str
    starts: Bools
    """Where it can be chosen. That includes every state where it goes on."""
    policy: Ints
    """The action that it takes, wherever it can start."""
    stops: Bools
    """Where it ends on arrival. It always takes one step, and ends with the episode."""
    exclusive: bool = False
    """Where it can start, the world's own actions cannot be chosen."""


class Options(BaseModel):
    """`spec.options`. Every action counts as an option: a primitive one lasts a single step."""

    model_config = ConfigDict(frozen=True, arbitrary_types_allowed=True)

    policy: Ints
    """S×A: the primitive action that each option takes in each state; −1 if it has none."""
    stops: Bools
    """S×A: whether each option ends on arriving in each state."""

    def renumbered(self, states: Ints, actions: Ints) -> Options:
        """Given the new index of each state and action."""
        old = np.ix_(states.argsort(), actions.argsort())
        return Options(policy=np.append(actions, -1)[self.policy[old]], stops=self.stops[old])
