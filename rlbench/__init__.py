"""A benchmark and grader for reinforcement learning.

Names load on first use, so `rlbench --help` and sandboxed workers import only what they need.
"""

lazy from rlbench.contracts.afterstates import AfterstateAgent, Move, Turn
lazy from rlbench.contracts.agent import Agent, Params, Planner, Spec, Transition
lazy from rlbench.contracts.algorithm import Learning as Learning
lazy from rlbench.contracts.algorithm import Mistake as Mistake
lazy from rlbench.contracts.algorithm import Planning as Planning
lazy from rlbench.contracts.algorithm import Variant as Variant
lazy from rlbench.contracts.assignment import Assignment as Assignment
lazy from rlbench.contracts.environment import Environment as Environment
lazy from rlbench.contracts.environment import UsualRun as UsualRun
lazy from rlbench.contracts.errors import InputError as InputError
lazy from rlbench.contracts.game import Game as Game
lazy from rlbench.contracts.mdp import MDP as MDP
lazy from rlbench.contracts.option_agent import OptionAgent, OptionTransition
lazy from rlbench.contracts.options import Option as Option
lazy from rlbench.engine.compiler import compiled as compiled
lazy from rlbench.engine.experiment import run as run
lazy from rlbench.engine.games.training import Training as Training
lazy from rlbench.exact import solve as solve
lazy from rlbench.exact.shaping import shaped as shaped
lazy from rlbench.hookspecs import hookimpl
lazy from rlbench.reports.student.notebook import check as check
lazy from rlbench.reports.student.notebook import debug as debug

# Only the student's contract, so that `from rlbench import *` works in the sandbox.
__all__ = [
    "AfterstateAgent",
    "Agent",
    "Move",
    "OptionAgent",
    "OptionTransition",
    "Params",
    "Planner",
    "Spec",
    "Transition",
    "Turn",
    "hookimpl",
]
