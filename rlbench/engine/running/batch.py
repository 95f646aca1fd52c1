"""Runs untrusted agents. The worlds stay here, and one round trip carries a step of each."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from rlbench.contracts.agent import Spec, Transition
from rlbench.contracts.algorithm import Report
from rlbench.contracts.arrays import Floats, Ints
from rlbench.engine.compiler import Flock, compiled, specialize
from rlbench.engine.measuring.meters import Meter
from rlbench.engine.worlds.labels import Labels
from rlbench.engine.worlds.world import World
from rlbench.sandbox import Entry, StudentError, Worker
from rlbench.sandbox.interface import Steps, step_type

_BURST = 64  # steps of a lane in one round, where the agent is not asked to choose
_CHUNK = 1 << 14
_MOST_LOGGED = 2_000_000  # steps; past that, the log keeps fewer lanes
_NO_ANSWERS = np.empty(0, np.int64)


@compiled
class Lane:
    """One seed's world, as its agent sees it."""

    def __init__(self, world: World, labels: Labels, meter: Meter | None = None) -> None:
        self.world = world
        self.meter = meter or Meter()
        self.state_label, self.action_label = labels
        self.action_of = labels.actions.argsort()
        self.begun = False
        self.question = -1  # which record of the last round asked this lane to act

    def accepts(self, label: int) -> bool:
        return 0 <= label < len(self.action_of) and self.world.allows(self.action_of[label])

    def show(self, record: Any, t: Transition, asks: bool) -> None:
        """Fill in a record's states."""
        label = self.state_label
        record["state"], record["next_state"] = label[t.state], label[t.next_state]
        record["ask"] = label[self.world.state] if asks else -1

    def write(self, lane: int, until: int, answers: Ints, out: Any, count: int) -> int:
        """Add this round's records to `out`, and return how many it then holds.

        The lane rests between points of the curve, once it has reached `until`.
        """
        world = self.world
        for _ in range(_BURST):
            question, self.question = self.question, -1
            if world.point >= until and world.between_points():
                break
            if not self.begun:
                world.begin()
                t = Transition(world.state, 0, 0.0, world.state, False, False)
            else:
                action = (
                    world.guided_action() if question < 0 else self.action_of[answers[question]]
                )
                self.meter.choice(world, action)
                t = world.step(action)
            asks = world.running() and world.agent_chooses()
            record = out[count]
            record["lane"], record["learn"], self.begun = lane, self.begun, True
            record["action"], record["reward"] = self.action_label[t.action], t.reward
            record["terminated"], record["truncated"] = t.terminated, t.truncated
            self.show(record, t, asks)
            count += 1
            if asks:
                self.question = count - 1
                break
        return count


@compiled
class ContinuousLane(Lane):
    def show(self, record: Any, t: Any, asks: bool) -> None:
        for axis in range(len(t.state)):
            record["state"][axis], record["next_state"][axis] = t.state[axis], t.next_state[axis]
            record["asked"][axis] = self.world.state[axis]  # type: ignore[index]
        record["ask"] = 0 if asks else -1


def _advance(lanes: Any, n_lanes: int, until: int, answers: Ints, out: Any) -> int:
    """Write a round's records and count them; or give −1 − the record whose answer is illegal."""
    count = 0
    for index in range(n_lanes):
        lane = lanes[index]
        if lane.question >= 0 and not lane.accepts(answers[lane.question]):
            return int(-1 - lane.question)
        count = lane.write(index, until, answers, out, count)
    return count


class Seat(NamedTuple):
    """What one lane is made from. `spec` is in the world's own indices."""

    world: World
    spec: Spec
    labels: Labels
    agent_seed: int
    meter: Meter | None = None


class Batch:
    def __init__(
        self,
        worker: Worker,
        entry: Entry,
        params: Any,
        seats: Sequence[Seat],
        *,
        watch: Report | None = None,
    ) -> None:
        """`watch` reads that table after every step; it needs worlds of one size."""
        self.worker, self.entry, self.seats, self.watch = worker, entry, seats, watch
        self.specs = [seat.labels.spec(seat.spec) for seat in seats]
        self.logged_lanes = len(seats)
        lane = ContinuousLane if self.specs[0].bounds else Lane
        self._lanes = Flock(lane(seat.world, seat.labels, seat.meter) for seat in seats)
        self._log: list[tuple[Steps, Ints]] = []  # records, and their lanes packed together
        self._tables: list[Floats] = []
        worker.start(entry, self.specs, dict(params), [seat.agent_seed for seat in seats])
        self._chunk = np.zeros(_CHUNK + len(seats) * _BURST, step_type(self.specs[0]))
        self._advance = specialize(_advance, self._lanes, 0, 0, _NO_ANSWERS, self._chunk)

    def run(self, until: int | None = None, most_steps: float = math.inf) -> bool:
        """Play every lane to its end, or say that `most_steps` in all were not enough.

        In that case each lane stops when its episode ends. Agents that are never asked to act may
        pause at a point of the curve, `until`.
        """
        lanes, n_lanes, watch = self._lanes, len(self.seats), self.watch
        until = until or len(self.seats[0].world.returns)
        answers, chunk, used, advance = _NO_ANSWERS, self._chunk, 0, self._advance
        steps, shape = chunk[:0], self.shape(0, watch) if watch else ()
        while count := advance(lanes, n_lanes, until, answers, chunk[used:]):
            if count < 0:
                raise self._illegal(steps[-1 - count], int(answers[-1 - count]))
            steps = chunk[used : used + count]
            if watch:
                answers, tables = self.worker.watch(steps, watch, shape)
                self._tables.append(tables)
            else:
                answers = self.worker.exchange(steps)
            used, most_steps = used + count, most_steps - count
            if most_steps < 0:
                until = 0
            if used >= _CHUNK:
                self._keep(chunk[:used])
                chunk = self._chunk = np.zeros(len(chunk), chunk.dtype)
                used = 0
        self._keep(chunk[:used].copy())
        return most_steps >= 0

    def shape(self, lane: int, report: Report) -> tuple[int, ...]:
        if report == "weights":
            return np.shape(self.specs[lane].initial_weights)  # type: ignore[arg-type]
        return self.specs[lane].legal.shape[: 1 if report == "state_values" else 2]

    def report(self, lane: int, report: Report) -> Floats:
        """In the agent's indices."""
        return self.worker.query(lane, report, (), self.shape(lane, report))

    def records(self, lane: int) -> Steps:
        """A logged lane's transitions, in the agent's indices."""
        parts = [part.take((lanes == lane).nonzero()[0]) for part, lanes in self._log]
        # NumPy joins records field by field, but their bytes at once.
        mine: Steps = np.concatenate([part.view(np.uint8) for part in parts]).view(parts[0].dtype)
        return mine[1:]  # the first record only opens the run

    def tables(self, lane: int) -> Floats:
        """A watched lane's table at the start and after each transition."""
        lanes = np.concatenate([lanes for _, lanes in self._log])
        tables: Floats = np.concatenate(self._tables)[lanes == lane]
        return tables

    def _keep(self, records: Steps) -> None:
        self._log.append((records, records["lane"].copy()))
        if self.logged_lanes < len(self.seats):
            self._log[-1] = self._logged(*self._log[-1])
        while sum(len(lanes) for _, lanes in self._log) > _MOST_LOGGED:
            self.logged_lanes //= 2
            self._log = [self._logged(*part) for part in self._log]

    def _logged(self, records: Steps, lanes: Ints) -> tuple[Steps, Ints]:
        return records.compress(lanes < self.logged_lanes), lanes[lanes < self.logged_lanes]

    def _illegal(self, record: np.void, action: int) -> StudentError:
        entry, state = self.entry, int(record["ask"])
        brief = f"act returned an illegal action ({entry.name} in {entry.file}, line {entry.line})"
        spec = self.specs[record["lane"]]
        where = "state" if spec.bounds else state
        detail = f"{action} is not in spec.actions({where}), which is {spec.actions(state)}."
        return StudentError("action", f"{brief}: {detail}", f"{brief}.")
