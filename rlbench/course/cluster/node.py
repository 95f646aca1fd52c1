"""What a Dask worker does with a job: it hands it to a pool process, as on one machine.

So a worker's threads do not contend for the GIL, and no job can bring the worker down.
"""

import pickle
from threading import Thread
from typing import NamedTuple

lazy from distributed import get_worker

from rlbench.contracts.errors import InputError
from rlbench.course.cluster.build import Build, this_build
from rlbench.course.executor import Failure
from rlbench.course.pool import Processes

_commands: dict[str, Processes] = {}


class Request(NamedTuple):
    build: Build
    packages: tuple[str, ...]
    call: bytes
    """A pickled function and its job, which only the same build may open."""


class Refusal(NamedTuple):
    reason: str
    worker: str = ""


def work(command: str, request: Request) -> bytes | Failure | Refusal:
    """A command has processes of its own, so no secret or stale code passes to the next."""
    outcome = _commands.setdefault(command, Processes()).call(_checked, request)
    if isinstance(outcome, Refusal):
        return outcome._replace(worker=get_worker().address)
    return outcome


def dismiss(command: str) -> None:
    if processes := _commands.pop(command, None):
        Thread(target=processes.close).start()  # this runs on the worker's event loop


def _checked(request: Request) -> bytes | Refusal:
    try:
        if differences := this_build(request.packages).differences(request.build):
            return Refusal(f"{'; '.join(differences)}. Install the same as here")
        function, job = pickle.loads(request.call)
        return pickle.dumps(function(job))
    except InputError as error:  # the coordinator has checked the input, so this machine is unfit
        return Refusal(str(error))
