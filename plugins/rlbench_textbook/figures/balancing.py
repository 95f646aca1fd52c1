"""The pole, the bicycle and the helicopter. They have no exact answer, so random play is drawn."""

from typing import Any

import numpy as np

from rlbench.contracts.arrays import Floats
from rlbench.contracts.environment import Environment
from rlbench.contracts.figure import Curve, Effort, Panels, Plot
from rlbench.engine.compiler import compiled
from rlbench.engine.experiment import public_seeds, run, set_up
from rlbench.engine.measuring.meters import Meter
from rlbench.engine.running.blind import blind_runs
from rlbench.engine.worlds.world import Budget
from rlbench_textbook.environments.bicycle import GOAL_RADIUS, Bicycle, BicycleRiding
from rlbench_textbook.environments.helicopter import FLIGHT, Helicopter
from rlbench_textbook.environments.pole import PoleBalancing
from rlbench_textbook.figures.sampling import each, steps

LQR = "adaptive-lqr"
SUCCESS = 100_000


def pole_balancing(effort: Effort) -> Panels:
    world, episodes = PoleBalancing(), np.arange(1, 101)
    lengths = {
        label: _lengths(agent, world, effort)
        for label, agent in (
            ("boxes actor-critic", "boxes-actor-critic"),
            ("Q-learning", "q-learning"),
        )
    }
    balanced = [
        Curve(label, episodes, 100 * np.maximum.accumulate(runs >= SUCCESS, axis=1).mean(axis=0))
        for label, runs in lengths.items()
    ]
    title = f"Balanced for {SUCCESS:,} steps"
    return [
        [_survival(world, lengths)],
        [Plot(title, "episode", "% of runs", balanced, y_limits=(-2, 100))],
    ]


def bicycle(effort: Effort) -> Panels:
    agents = {"tile-coded Sarsa(λ)": "semi-gradient-sarsa-lambda", "adaptive LQR": LQR}
    lengths = {label: _lengths(agent, Bicycle(), effort) for label, agent in agents.items()}
    paths = [
        Curve(label, *_track(BicycleRiding(shaping=shaping), Path, 8)[:, :2].T)
        for label, shaping in (("with shaping", 0.01), ("without", 0.0))
    ]
    around = np.linspace(0, 2 * np.pi)
    paths.append(Curve("goal", GOAL_RADIUS * np.cos(around), GOAL_RADIUS * np.sin(around)))
    return [
        [_survival(Bicycle(), lengths)],
        [Plot("Adaptive LQR's eighth ride, in one run", "metres", "metres", paths)],
    ]


def helicopter(effort: Effort) -> Panels:
    world = Helicopter()
    flight = _track(world, Flight, 8)
    seconds = np.arange(len(flight)) * _EVERY * 600 / FLIGHT
    axes = [Curve(name, seconds, flight[:, i]) for i, name in enumerate(("north", "east", "down"))]
    return [
        [_survival(world, {"adaptive LQR": _lengths(LQR, world, effort)})],
        [Plot("The eighth flight, in one run", "seconds", "metres from the spot", axes)],
    ]


def _lengths(agent: str, world: Environment, effort: Effort) -> Floats:
    return each(steps, agent, world, effort, episodes=world.usual_run().episodes)


def _survival(world: Environment, lengths: dict[str, Floats]) -> Plot:
    episodes = np.arange(1, next(iter(lengths.values())).shape[1] + 1)
    problem = set_up(None, world, None, None, Budget(1000))
    random = np.median(blind_runs(problem, public_seeds(problem, 1, 0)).steps)
    curves = [Curve(label, episodes, np.median(runs, axis=0)) for label, runs in lengths.items()]
    curves.append(Curve("random play", episodes, random))
    return Plot("Survival, in the median run", "episode", "steps", curves, y_scale="log")


_EVERY = 10  # steps between the points of a track


def _track(world: Environment, kind: type[Track], episodes: int) -> Floats:
    """Points × 3: where the last episode went."""
    room = (world.usual_run().horizon or 0) // _EVERY + 1
    runs = run(LQR, world, seeds=1, episodes=episodes, meter=lambda *_: kind(room))
    track: Floats = runs.measured[0]
    return track


@compiled
class Track(Meter):
    def __init__(self, room: int) -> None:
        self.places = np.zeros((room, 3))
        self.count = 0

    def choice(self, world: Any, action: int) -> None:
        if world.elapsed % _EVERY == 0:
            self.count = world.elapsed // _EVERY + 1
            for axis, value in enumerate(self.place(world.simulator)):
                self.places[self.count - 1, axis] = value

    def place(self, simulator: Any) -> tuple[float, float, float]:
        raise NotImplementedError

    def result(self, agent: Any) -> Floats:
        return self.places[: self.count]


@compiled
class Path(Track):
    def place(self, simulator: Any) -> tuple[float, float, float]:
        return simulator.x, simulator.y, 0.0


@compiled
class Flight(Track):
    def place(self, simulator: Any) -> tuple[float, float, float]:
        position: tuple[float, float, float] = simulator.position
        return position
