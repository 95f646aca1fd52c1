"""A world that an instructor lists, transition by transition, in a TOML file."""

from collections import defaultdict
from fractions import Fraction
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from rlbench.contracts.errors import unknown
from rlbench.contracts.mdp import MDP, Outcome
from rlbench_textbook.environments.building import (
    Discount,
    Probability,
    Reward,
    Spread,
    check_size,
)
from rlbench_textbook.environments.subgoals import OwnSubgoals

MAX_TRANSITIONS = 1_000_000


def _number_as_name(name: Any) -> Any:
    return str(name) if type(name) is int else name


def _fraction(chance: Any) -> Any:
    """Reads "1/3", which no decimal can say."""
    if not (isinstance(chance, str) and "/" in chance):
        return chance
    try:
        return float(Fraction(chance.replace(" ", "")))
    except ValueError, ArithmeticError:
        raise ValueError(f"{chance!r} is not a fraction such as '1/3'") from None


Name = Annotated[str, Field(min_length=1, max_length=200), BeforeValidator(_number_as_name)]
Chance = Annotated[Probability, BeforeValidator(_fraction)]


class Row(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, str_strip_whitespace=True
    )

    state: Name
    action: Name = "go"
    next_state: Name
    probability: Chance = 1.0
    reward: Reward = 0.0
    reward_sd: Spread = 0.0


class Table(OwnSubgoals):
    """Your own world, listed as transitions in a TOML file.

    Source: your file.
    States: those that the transitions name.
    Actions: in each state, those listed for it.
    Rewards: each transition's `reward`, Gaussian if it has a `reward_sd`.
    Endings: on entering a state listed in `terminal`.
    """

    id = "table"
    transitions: tuple[Row, ...] = Field(
        min_length=1,
        max_length=MAX_TRANSITIONS,
        description="Each has `state`, `action`, `next_state`, `probability` and `reward`.",
    )
    terminal: tuple[Name, ...] = Field((), description="The states that end an episode.")
    start: dict[Name, Chance] | None = Field(
        None, description="A state, or a probability per state. If unset, the first one listed."
    )
    gamma: Discount = 0.95

    @model_validator(mode="before")
    @classmethod
    def _single_names(cls, settings: dict[str, Any]) -> dict[str, Any]:
        settings = dict(settings)
        if isinstance(start := settings.get("start"), str | int):
            settings["start"] = {start: 1}
        if isinstance(terminal := settings.get("terminal"), str | int):
            settings["terminal"] = [terminal]
        return settings

    @model_validator(mode="after")
    def _states_fit(self) -> Table:
        acting, terminal = {row.state for row in self.transitions}, set(self.terminal)
        check_size(len(acting | terminal) * len({row.action for row in self.transitions}))
        for number, row in enumerate(self.transitions, 1):
            if row.state in terminal:
                raise ValueError(f"transitions #{number}: {row.state!r} is terminal, so has none")
            if row.next_state not in acting and row.next_state not in terminal:
                raise ValueError(
                    f"transitions #{number}: {unknown('state', row.next_state, acting | terminal)} "
                    "If it ends the episode, list it in `terminal`."
                )
        if unreached := terminal - {row.next_state for row in self.transitions}:
            raise ValueError(f"no transition leads to the terminal state {min(unreached)!r}")
        if self.start is not None and abs((total := sum(self.start.values())) - 1) > 1e-6:
            raise ValueError(f"the start probabilities sum to {total:.9g}, not 1")
        return self

    def model(self, rng: np.random.Generator) -> MDP:
        terminal = set(self.terminal)
        table: dict[str, dict[str, list[Outcome]]] = defaultdict(lambda: defaultdict(list))
        for row in self.transitions:
            ends = row.next_state in terminal
            table[row.state][row.action].append(
                Outcome(row.probability, row.next_state, row.reward, ends, row.reward_sd)
            )
        return MDP.from_table(table, self.gamma, self.start or self.transitions[0].state)
