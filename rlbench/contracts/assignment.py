"""An assignment, as an instructor writes it in TOML."""

from collections import Counter
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, model_validator

from rlbench.contracts.deadline import Deadline

Count = Annotated[int, Field(gt=0)]


class Task(BaseModel):
    """One algorithm on one environment. Loading an assignment fills in what is left unset."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    name: str = ""
    algorithm: str
    environment: str
    points: float = Field(default=10, ge=0)
    params: dict[str, Any] = {}
    settings: dict[str, Any] = {}
    gamma: float | None = Field(default=None, ge=0, le=1)
    seeds: Count | None = Field(default=None, le=1024)
    episodes: Count | None = Field(default=None, le=10**6)
    steps: Count | None = Field(default=None, le=10**7)
    horizon: Count | None = Field(default=None, le=10**6)
    weights: dict[str, Annotated[float, Field(gt=0)]] = {}
    """Each check's share of the points, relative to the others."""
    iterates: bool = False
    """Whether a planner must yield its result after each iteration."""
    target: float = Field(default=0.8, gt=0, le=1)
    """By what share an open task's regret must undercut not learning, to earn all the points.
    Where no exact answer exists: how far it must come from not learning towards the baseline."""
    baseline: str | None = None
    """Where no exact answer exists, the algorithm that scores 1. By default, the world's own."""
    baseline_params: dict[str, Any] = {}
    hidden: bool = False
    """Graded, but kept from students until the instructor releases it."""
    cpu_seconds: float | None = Field(default=None, gt=0)
    memory_mb: Count = 1024

    @model_validator(mode="after")
    def _has_one_budget(self) -> Task:
        if self.episodes and self.steps:
            raise ValueError("set episodes or steps, not both")
        return self


class Assignment(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    name: str = Field(min_length=1)
    title: str = ""
    tasks: tuple[Task, ...] = Field(min_length=1, max_length=200)
    packages: tuple[str, ...] = ()
    """What submissions may import besides the standard library, NumPy and rlbench's contracts."""
    hidden_points: float = Field(default=0, ge=0)
    """In a student's copy: the worth of the hidden tasks that were left out of it."""
    deadline: Deadline = Deadline()

    @property
    def id(self) -> str:
        return self.name

    @property
    def unseen_points(self) -> float:
        """The worth of the tasks that students cannot see."""
        return self.hidden_points + sum(task.points for task in self.tasks if task.hidden)

    @model_validator(mode="after")
    def _names_differ(self) -> Assignment:
        for name, count in Counter(task.name for task in self.tasks if task.name).items():
            if count > 1:
                raise ValueError(f"{count} tasks are named {name!r}")
        return self
