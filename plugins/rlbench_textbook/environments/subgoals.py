"""Options that head for subgoals (Sutton, Precup & Singh 1999).

Taking the subgoals out of a world leaves rooms. A room has an option for each subgoal that it
leads to, which starts in the room or in another of its subgoals, and stops outside the room.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field
lazy from scipy import sparse
lazy from scipy.sparse.csgraph import breadth_first_order, connected_components

from rlbench.contracts.arrays import Bools, Ints
from rlbench.contracts.environment import Environment
from rlbench.contracts.errors import InputError
from rlbench.contracts.mdp import MDP
from rlbench.contracts.options import Option
lazy from rlbench import exact
lazy from rlbench.engine.experiment import run
lazy from rlbench.engine.measuring.meters import FinalTable
lazy from rlbench.exact.options import check_count

PRACTICE = {"alpha": 0.05, "epsilon": 1.0}  # off-policy, from random moves


class WithSubgoals(Environment):
    """The settings of a world whose options head for subgoals."""

    primitives: bool = Field(True, description="False leaves only options, where any can start.")
    practice: Annotated[int, Field(ge=0, le=10**6)] = Field(
        0, description="Episodes of Q-learning for each option's policy; 0 solves for it exactly."
    )

    def options_for(self, errands: Iterable[Errand]) -> list[Option]:
        return [
            errand.option(
                errand.learned(self.practice) if self.practice else errand.solved()
            )._replace(exclusive=not self.primitives)
            for errand in errands
        ]


class OwnSubgoals(WithSubgoals):
    """A world whose subgoals an instructor lists."""

    subgoals: tuple[str, ...] = Field(
        (), max_length=100, description="The states that options head for, by name."
    )

    def options(self, mdp: MDP) -> list[Option]:
        return self.options_for(errands_of(mdp, self.subgoals)) if self.subgoals else []


class Errand(NamedTuple):
    """The task of reaching one subgoal from one room."""

    name: str
    starts: Bools
    room: Bools
    task: MDP
    """Its states are those of `starts`, then the end. Reaching the subgoal pays 1; nothing else."""

    def solved(self) -> Ints:
        return exact.solve(self.task).policy

    def learned(self, episodes: int, seed: int = 0) -> Ints:
        """The greedy policy after so many episodes of Q-learning."""
        runs = run(
            "q-learning",
            self.task,
            params=PRACTICE,
            seeds=1,
            seed=seed,
            episodes=episodes,
            meter=lambda instance, points: FinalTable("action_values"),
        )
        policy: Ints = runs.measured[0].argmax(axis=1)
        return policy

    def option(self, policy: Ints) -> Option:
        """`policy` is one for `task`."""
        everywhere = np.zeros(len(self.starts), np.int64)
        everywhere[self.starts] = policy[:-1]
        return Option(self.name, self.starts, everywhere, ~self.room)


def errands_of(mdp: MDP, subgoals: Sequence[str]) -> Iterator[Errand]:
    """One for each room and named subgoal. A room is called after its first state."""
    names = {name: state for state, name in enumerate(mdp.state_names)}
    is_subgoal = np.zeros(mdp.n_states, np.bool_)
    for name in subgoals:
        if name not in names:
            raise InputError(f"subgoals: no state is named {name!r:.80}")
        is_subgoal[names[name]] = True

    by_state = mdp.indptr[:: mdp.n_actions]
    leads = sparse.csr_matrix((mdp.probability, mdp.next_state, by_state), (mdp.n_states,) * 2)
    inner = ~is_subgoal & ~mdp.terminal
    rooms = np.full(mdp.n_states, -1)
    rooms[inner] = connected_components(leads[inner][:, inner], directed=False)[1]
    thresholds, doors = leads[inner][:, is_subgoal].nonzero()
    pairs = sorted({*zip(rooms[inner][thresholds], np.flatnonzero(is_subgoal)[doors], strict=True)})
    check_count(mdp, len(pairs))
    for label, target in pairs:
        # Where a one-way step has put the target out of reach, the option gives up.
        moves = sparse.diags(1.0 * (rooms == label)) @ leads
        room = np.zeros(mdp.n_states, np.bool_)
        room[breadth_first_order(moves.T, target, return_predecessors=False)[1:]] = True
        starts = room | (is_subgoal & ~mdp.terminal & (leads @ room > 0))
        starts[target] = False
        first = int((rooms == label).argmax())
        name = f"to {mdp.state_names[target]} in room {mdp.state_names[first]}"
        yield Errand(name, starts, room, _task(mdp, starts, room, target))


def _task(mdp: MDP, starts: Bools, room: Bools, target: int) -> MDP:
    rows = np.arange(mdp.legal.size).reshape(mdp.legal.shape)[starts].ravel()
    indptr, outcomes = mdp.outcomes_of(rows)
    reached, end, width = mdp.next_state[outcomes], int(starts.sum()), mdp.n_actions
    return MDP(
        n_states=end + 1,
        n_actions=width,
        gamma=max(0.9, 1 - 5 / room.sum()),  # so that the far side of a large room feels the pull
        indptr=np.append(indptr, indptr[-1] + 1 + np.arange(width)),
        next_state=np.append(np.where(room, starts.cumsum() - 1, end)[reached], [end] * width),
        probability=np.append(mdp.probability[outcomes], np.ones(width)),
        reward=np.append(reached == target, np.zeros(width)),
        terminal=np.arange(end + 1) == end,
    )
