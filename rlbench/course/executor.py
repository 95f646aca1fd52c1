"""Where jobs run. Only the process that hands them out touches the database."""

from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True)
class Failure:
    """A job that raised, or whose process kept dying."""

    reason: str


class Executor(Protocol):
    @property
    def size(self) -> int:
        """How many jobs it can run at once."""

    def run[Job, Result](
        self, function: Callable[[Job], Result], jobs: Iterable[Job]
    ) -> Generator[tuple[Job, Result | Failure]]:
        """Yields each job with its outcome, as they finish.

        The function, jobs and results can be pickled. Jobs are drawn only as they are needed,
        and may be run more than once. Closing the generator abandons those in progress.
        """
