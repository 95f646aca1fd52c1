"""Every learner reaches the oracle's answer, and gives the same bits compiled and as Python."""

from typing import NamedTuple

import numpy as np
import pytest

import rlbench
from rlbench import MDP, Agent, Environment, exact
from rlbench.contracts.mdp import Outcome
from rlbench.engine.measuring.meters import FinalTable
from rlbench.registry import installed

EPSILON = 0.4
SEEDS, STEPS = 24, 60_000
# On the mean table of the seeds. It must be at least 4 standard errors, which a test checks, so
# that passing is not luck; and the limits that could be confused lie over 5 times as far apart.
TOLERANCE = 0.02


# state: {action: (reward, where it leads, where it may slip to)}. State 3 is the end.
MOVES = {
    0: {"on": (0.2, 1, 0), "quit": (-0.5, 3, 1)},
    1: {"on": (-0.1, 2, 0), "quit": (-1, 3, 2), "back": (-0.6, 0, 3)},
    2: {"on": (1, 3, 1), "back": (-0.8, 1, 3)},
}


class Ledge(Environment):
    """Three states in a row, with noisy rewards and some illegal actions."""

    id = "ledge"
    slip: float = 0.2
    noise: float = 0.3
    loops: bool = True
    endless: bool = False

    def model(self, rng):
        def outcomes(state, reward, *targets):
            for chance, target in zip((1 - self.slip, self.slip), targets, strict=True):
                target = target if self.loops or target > state else 3
                target = target % 3 if self.endless else target
                yield Outcome(chance, target, reward, target == 3, self.noise)

        table = {
            state: {action: list(outcomes(state, *move)) for action, move in moves.items()}
            for state, moves in MOVES.items()
        }
        start = dict.fromkeys(table, 1)
        return MDP.from_table(table, 1 if self.endless else 0.8, start, average_reward=self.endless)

    def target_policy(self, mdp):
        weights = mdp.legal * [2, 1, 1]
        return weights / weights.sum(axis=1, keepdims=True)


def q_star(mdp, q):
    return exact.solve(mdp).action_values


def q_epsilon(mdp, q):
    return exact.best_epsilon_greedy(mdp, EPSILON).action_values


def q_pi(mdp, q):
    return exact.evaluate(mdp, Ledge().target_policy(mdp)).action_values


def v_pi(mdp, v):
    return exact.evaluate(mdp, Ledge().target_policy(mdp)).values


def q_soft(epsilon):
    """The values of the policy that softmax, at a temperature of 1, makes of the table itself."""

    def limit(mdp, q):
        softmax = np.exp(q) / np.exp(q).sum(axis=1, keepdims=True)
        policy = (1 - epsilon) * softmax + epsilon * mdp.uniform_policy()
        return exact.evaluate(mdp, policy).action_values

    return limit


def means(mdp, q):
    return mdp.expected_reward


def best_arm(mdp, policy):
    return 1.0 * exact.solve(mdp).optimal


def every_entry(table, mdp):
    live = ~mdp.terminal
    return table[live if table.ndim == 1 else live[:, None] & mdp.legal]


def best_entries(table, mdp):
    """For an agent that rightly stops trying the other actions."""
    return table.max(axis=1)[~mdp.terminal]


def differences(table, mdp):
    """Differential values are defined up to a constant."""
    return every_entry(table, mdp) - every_entry(table, mdp).mean()


class Case(NamedTuple):
    name: str
    limit: object
    params: dict
    world: Environment = Ledge()
    entries: object = every_entry


def cases(names, *rest):
    return [Case(name, *rest) for name in names.split()]


FALLING = {"alpha": 0.5, "alpha_schedule": "1/n", "alpha_patience": 8}
EXPLORING = {"epsilon": EPSILON}
CONTROL = FALLING | EXPLORING
GLIE = {"epsilon": 1, "epsilon_schedule": "1/n", "epsilon_patience": 100}
OPTIMISTIC = {"selection": "greedy", "initial_value": 2, "alpha": 0.001}
ARMS = installed().environment("k-armed-bandit", {"means": [0.2, 1, 0.5], "reward_sd": 0.5})
CERTAIN = Ledge(slip=0, noise=0)
CASES = [
    Case("epsilon-greedy-bandit", means, EXPLORING, ARMS),
    Case("constant-step-bandit", means, EXPLORING | {"alpha": 0.002}, ARMS),
    Case("softmax-bandit", means, {"temperature": 1}, ARMS),
    *cases("ucb thompson-sampling", means, {}, ARMS, best_entries),
    Case("gradient-bandit", best_arm, {}, ARMS),
    *cases("first-visit-mc every-visit-mc lms batch-mc batch-td passive-adp", v_pi, {}),
    *cases("ordinary-importance-sampling weighted-importance-sampling", v_pi, {}),
    *cases("constant-alpha-mc td0 n-step-td td-lambda", v_pi, FALLING),
    Case("td-lambda", v_pi, FALLING | {"offline": True, "replacing": True}),
    *cases("first-visit-mc-q every-visit-mc-q off-policy-mc-prediction", q_pi, {}),
    Case("off-policy-mc-prediction", q_pi, {"weighted": False}),
    Case("on-policy-mc", q_epsilon, EXPLORING),
    Case("afterstate-mc", q_epsilon, EXPLORING | {"epsilon_schedule": "constant"}),
    *cases("sarsa expected-sarsa n-step-sarsa sarsa-lambda", q_epsilon, CONTROL),
    Case("differential-sarsa", q_epsilon, CONTROL, Ledge(endless=True), differences),
    Case("mc-exploring-starts", q_star, {}),
    # Around a loop its weights grow without bound, and one lucky episode can outweigh all others.
    Case("off-policy-mc", q_star, {}, Ledge(loops=False)),
    *cases("q-learning double-q-learning q-lambda", q_star, CONTROL),
    *cases("dyna-q dyna-q-plus prioritized-sweeping", q_star, EXPLORING, CERTAIN),
    *cases("active-adp r-max", q_star, {"min_visits": 3000}),
    Case("posterior-sampling", q_star, {}, Ledge(), best_entries),
    # Each other way of choosing, in the one agent that also takes its expectation.
    Case("expected-sarsa", q_soft(0), FALLING | {"selection": "softmax"}),
    Case("expected-sarsa", q_soft(EPSILON), CONTROL | {"selection": "epsilon-soft"}),
    Case("expected-sarsa", q_star, FALLING | {"selection": "ucb"}, Ledge(), best_entries),
    Case("expected-sarsa", q_star, FALLING | GLIE, Ledge(), best_entries),
    Case("expected-sarsa", q_star, OPTIMISTIC, Ledge(), best_entries),
]
TESTED_ELSEWHERE = {  # by folder of tests: the learners that need another kind of world or limit
    "control": {"adaptive-lqr", "boxes-actor-critic"},
    "games": {"td-gammon"},
    "linear": {
        "actor-critic",
        "gradient-mc",
        "lstd",
        "reinforce",
        "semi-gradient-sarsa",
        "semi-gradient-sarsa-lambda",
        "semi-gradient-td",
        "tdc",
    },
    "options": {"intra-option-q-learning", "smdp-q-learning"},
}
every_case = pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)


def run(case, **options):
    report = installed().algorithms[case.name].report
    options["meter"] = lambda instance, points: FinalTable(report)
    return rlbench.run(case.name, case.world, **{"params": case.params} | options)


def test_no_learner_is_left_out():
    agents = installed().agents
    learners = {name for name, agent in agents.items() if issubclass(agent, Agent)}
    built_in = {name for name in learners if agents.plugins[name] == "textbook-algorithms"}
    assert {case.name for case in CASES} == built_in - set().union(*TESTED_ELSEWHERE.values())


def test_the_tolerance_tells_the_limits_apart():
    mdp = Ledge().model(None)
    optimal, exploring, target = (
        every_entry(limit(mdp, None), mdp) for limit in (q_star, q_epsilon, q_pi)
    )
    assert abs(optimal - exploring).max() > 5 * TOLERANCE
    assert abs(exploring - target).max() > 5 * TOLERANCE


@every_case
def test_it_reaches_the_oracles_answer(case):
    runs = run(case, seeds=SEEDS, steps=STEPS)
    mdp = runs.problem.sample.mdp
    learned = np.array([case.entries(table, mdp) for table in runs.measured])
    limit = case.entries(case.limit(mdp, runs.measured.mean(axis=0)), mdp)
    assert learned.mean(axis=0) == pytest.approx(limit, abs=TOLERANCE)
    assert 4 * learned.std(axis=0, ddof=1).max() / np.sqrt(SEEDS) < TOLERANCE


@every_case
def test_machine_code_and_python_give_the_same_bits(case, monkeypatch):
    horizon = 4 if case.world.model(None).episodic else None  # so that both endings occur
    params = case.params | ({"min_visits": 5} if "min_visits" in case.params else {})
    options = {"seeds": 2, "steps": 300, "horizon": horizon, "params": params}
    python, machine = run(case, compile=False, **options), run(case, **options)
    assert python.returns.tobytes() == machine.returns.tobytes()
    assert python.measured.tobytes() == machine.measured.tobytes()

    # An agent that cannot be compiled would have run as Python both times.
    monkeypatch.setattr(FinalTable, "choice", lambda *_: pytest.fail("it runs as Python"))
    run(case, **options)
