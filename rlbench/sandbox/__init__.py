"""Runs student code in a confined process. docs/sandbox.md says what that protects against.

`host` is the grader's side and `child` the worker's; the modules beside them serve both.
The names from `host` load on first use, so that a worker never imports them.
"""

from rlbench.sandbox.faults import StudentError
from rlbench.sandbox.interface import STEP, Discovery, Entry, Limits, Plan, Table, Worker
from rlbench.sandbox.loading import modules
lazy from rlbench.sandbox.host.inprocess import InProcess, load_classes
lazy from rlbench.sandbox.host.sandbox import Sandbox
lazy from rlbench.sandbox.host.survey import Survey, survey

__all__ = [
    "STEP",
    "Discovery",
    "Entry",
    "InProcess",
    "Limits",
    "Plan",
    "Sandbox",
    "StudentError",
    "Survey",
    "Table",
    "Worker",
    "load_classes",
    "modules",
    "survey",
]
