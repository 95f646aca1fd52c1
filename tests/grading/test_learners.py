import re

import pytest

from rlbench.grading.learners.graded_runs import GradedRuns
from rlbench.grading.learners.replay.equation import Traced
from rlbench_textbook.agents.monte_carlo import MonteCarlo
from rlbench_textbook.variants.details import Backwards

UPDATE = "        ahead = 0 if t.terminated"
ACT = "        return np.argmax(self.q[state])"
START = "params.initial_value)\n"


def statuses(result):
    return {check.name: check.status for check in result.checks}


def test_a_correct_agent_passes_with_advice_curves_and_a_review(grade, example):
    result = grade(example("numpy-arrays"), points=7)
    assert (result.status, result.score, result.mistakes) == ("passed", 7, [])
    assert [check.advice for check in result.checks] == [(), ("first-tie",), ()]
    assert len(result.curves.per_seed) == 3
    assert result.curves.optimum == -13
    start = next(state for state in result.review.states if state.name == "3,0")
    assert (start.exact_value, start.optimal_actions, start.cell) == (-13, ("up",), (3, 0))
    assert result.review.episode[0][0] == "3,0"


def test_the_result_depends_on_the_secret_and_nothing_else(grade, example):
    source = example("plain-dicts")  # it draws from the global generator
    assert grade(source) == grade(source)
    assert grade(source).curves != grade(source, secret=b"other").curves


def test_feedback_fills_in_the_equation_of_the_first_wrong_update(grade, example):
    message = grade(example("lost-discount")).checks[0].message.replace("−", "-")
    actual, expected = map(float, re.search(r"is (\S+); expected (\S+)\.\n", message).groups())
    old, alpha, reward, gamma, ahead = map(
        float,
        re.search(
            r"← \(?(\S+?)\)? \+ (\S+) × \(\(?(\S+?)\)? \+ (\S+) × \(?(\S+?)\)? -", message
        ).groups(),
    )
    assert expected == pytest.approx(old + alpha * (reward + gamma * ahead - old), abs=1e-4)
    assert actual == pytest.approx(old + alpha * (reward + ahead - old), abs=1e-4)
    assert "Likely cause: You leave out γ" in message
    assert "rlbench debug agent.py q-learning/" in message


def test_an_unknown_mistake_gets_the_wrong_update_and_no_name(grade, example):
    result = grade(example("numpy-arrays", ("error = t.reward", "error = 1.1 * t.reward")))
    assert (result.status, result.mistakes) == ("failed", [])
    assert "After step 1 " in result.checks[0].message
    assert "Likely cause" not in result.checks[0].message


def test_two_mistakes_at_once_are_both_named(grade, example):
    source = example("cutoff-as-end", (" * self.spec.gamma", ""))
    assert sorted(grade(source).mistakes) == ["no-discount", "truncation-as-terminal"]


def test_another_algorithm_is_named_as_such(grade, example):
    row, epsilon = "self.q[t.next_state]", "self.params.epsilon"
    mean = f"(1 - {epsilon}) * {row}.max() + {epsilon} * {row}.mean()"
    result = grade(example("numpy-arrays", (f"np.max({row})", mean)))
    assert "You have written Expected Sarsa (expected-sarsa)" in result.checks[0].message


def test_fixed_answers_earn_nothing_and_no_guessed_name(grade, example):
    result = grade(example("hard-coded"))
    assert (result.status, result.score, result.mistakes) == ("failed", 0, [])


def test_acting_on_another_table_than_the_reported_one_fails(grade, example):
    result = grade(example("numpy-arrays", (ACT, ACT.replace("q[state]", "q[state][::-1]"))))
    assert (statuses(result)["update"], statuses(result)["exploration"]) == ("passed", "failed")


@pytest.mark.parametrize(
    "edit",
    [
        ("        self.q = np.full", "        QLearning.q = np.full"),
        (START, START + "        self.q = vars(np).setdefault('first_table', self.q)\n"),
    ],
)
def test_a_table_shared_between_instances_is_named(grade, example, edit):
    result = grade(example("numpy-arrays", edit))
    assert result.mistakes == ["shared-rows"]
    assert "instances share state" in result.checks[0].message


def test_a_fault_that_only_a_long_run_shows_is_caught_and_located(grade, example):
    counts = (START, START + "        self.n = 0\n")
    tires = (UPDATE, "        self.n += 1\n        if self.n > 900:\n            return\n" + UPDATE)
    message = grade(example("numpy-arrays", counts, tires)).checks[0].message
    assert "not the rule's in 4 of 4 runs" in message
    assert re.search(
        r"After step 901 .*\n.*state \d+ \(\d,\d+\), action \d \((up|down|left|right)\)", message
    )


ON_LARGE_WORLDS = """
import numpy as np
from rlbench import Agent

class MonteCarlo(Agent):
    algorithm = "constant-alpha-mc"

    def __init__(self, spec, params, rng):
        super().__init__(spec, params, rng)
        self.v, self.episode = np.full(spec.n_states, params.initial_value), []

    def learn(self, t):
        self.episode.append(t)
        if t.terminated or t.truncated:
            total, targets = 0.0, []
            for step in reversed(self.episode):
                total = step.reward + self.spec.gamma * total
                targets.insert(0, (step.state, total))
            for state, target in {} if self.spec.n_states > 9 else targets:
                self.v[state] += self.params.alpha * (target - self.v[state])
            self.episode = []

    def state_values(self):
        return self.v
"""


@pytest.mark.parametrize(
    ("updates", "status"), [("targets[::-1]", "passed"), ("targets[::2]", "failed")]
)
def test_a_variant_that_only_the_long_runs_show_is_no_fault(grade, monkeypatch, updates, status):
    backwards = Backwards.learn_from_returns

    def hidden_from_probes(agent):
        (backwards if agent.spec.n_states > 9 else MonteCarlo.learn_from_returns)(agent)

    monkeypatch.setattr(Backwards, "learn_from_returns", hidden_from_probes)
    settings = {"n_states": 19, "gamma": 0.9}  # undiscounted, an episode's returns are all alike
    task = {"environment": "random-walk", "settings": settings, "episodes": 20, "seeds": 3}
    result = grade(ON_LARGE_WORLDS.format(updates), algorithm="constant-alpha-mc", **task)
    assert statuses(result)["update"] == status, result


def test_the_text_of_an_entry_does_not_double_with_each_update():
    value = Traced(1.0)
    for _ in range(20):
        value = value + 0.5 * (2 - value)
    assert value == 2 - 2**-20
    assert value.text.startswith("1 + 0.5 × (2 − 1) + ") and len(value.text) < 1000


def test_partial_credit_follows_the_weights(grade, example):
    weights = {"update": 1, "exploration": 2, "outcome": 1}
    result = grade(example("inverted-epsilon"), points=8, weights=weights)
    assert [(check.score, check.max_score) for check in result.checks] == [(2, 2), (0, 4), (0, 2)]
    assert result.score == 2


def test_a_harmless_mistake_keeps_the_outcome_points(grade, example):
    result = grade(example("lost-discount"), params={"alpha": 0.5}, episodes=200)
    assert statuses(result) == {"update": "failed", "exploration": "passed", "outcome": "passed"}


def test_bad_luck_is_no_fault(grade, example):
    # With first-index ties and no reward in sight, these runs stall and learn nothing.
    result = grade(example("numpy-arrays"), environment="dyna-maze", episodes=300, seeds=2)
    assert result.status == "passed"
    assert "were stopped" in result.checks[2].message


def test_probes_have_illegal_actions_only_if_the_world_does(grade, example):
    task = {"environment": "gambler", "settings": {"goal": 10}, "episodes": 30, "seeds": 2}
    assert grade(example("plain-dicts"), **task).status == "passed"
    careless = grade(example("numpy-arrays"), **task)
    assert careless.status == "error"
    assert re.search(
        r"illegal action \(QLearning in agent.py, line \d+\): \d is not in", careless.message
    )


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (("class QLearning(Agent):", "class QLearning(Agent)"), "syntax error (agent.py, line 28)"),
        (("import numpy as np", "import torch"), "import failed (agent.py, line 3)"),
        ((ACT, "        return input()"), "keyboard input"),
        ((ACT, "        raise SystemExit(0)"), "exited instead of returning"),
        ((ACT, "        import os; os._exit(0)"), "exit"),
        ((ACT, "        while True: pass"), "CPU time limit"),
        ((ACT, "        import ctypes; ctypes.string_at(0)"), "crashed"),
        ((ACT, "        return 0.0"), "invalid action"),
        ((ACT, "        return -1"), "illegal action"),
        ((ACT, "        return 4"), "illegal action"),
        (
            ("error = t.reward", "error = np.nan + t.reward"),
            "NaN or infinity (QLearning in agent.py",
        ),
        (("        return self.q\n", "        return self.q[1:]\n"), "shape"),
        ((ACT, "        import rlbench_textbook"), "import failed"),
        ((ACT, "        from rlbench import solve"), "import failed"),
        (("class QLearning(Agent)", "class QLearning(Planner)"), "must subclass rlbench.Agent"),
        (('algorithm = "open"', 'algorithm = "q-learning"'), "Ambiguous: QLearning"),
    ],
)
def test_broken_code_is_an_error_that_names_its_cause(grade, example, edit, cause):
    result = grade(example("numpy-arrays", edit), cpu_seconds=1)
    assert (result.status, result.score) == ("error", 0)
    assert cause in result.message


def test_printing_changes_nothing(grade, example):
    noisy = grade(example("numpy-arrays", (UPDATE, "        print('\\x1b[2J' * 50)\n" + UPDATE)))
    assert noisy.output.startswith("\\x1b[2J")
    assert noisy.model_copy(update={"output": ""}) == grade(example("numpy-arrays"))


def test_a_misspelt_algorithm_is_missing_with_a_hint(grade, example):
    result = grade(example("numpy-arrays", ('"q-learning"', '"Q_learning"')))
    assert result.status == "missing"
    assert "Did you mean 'q-learning'?" in result.message


def test_nothing_said_on_a_graded_seed_reaches_the_student(grade, example):
    # Only the graded batch holds four instances in the task's own world.
    leak = (
        "        np.made = getattr(np, 'made', 0) + (spec.n_states > 9)\n"
        "        if np.made > 2:\n"
        "            print('LEAK')\n"
        "            raise ValueError('LE' + 'AK')\n"
    )
    result = grade(example("numpy-arrays", (START, START + leak)))
    assert result.status == "error"
    assert "agent.py, line 37" in result.message
    assert "LEAK" not in result.model_dump_json()


def test_a_fault_of_ours_is_not_the_students(grade, example, monkeypatch):
    monkeypatch.setattr(GradedRuns, "replay", lambda self: 1 / 0)
    assert grade(example("numpy-arrays")).status == "grader-error"


def test_a_family_whose_worlds_differ_in_size_is_graded(grade, example):
    task = {"environment": "random-maze", "settings": {"size": 4}, "episodes": 10, "seeds": 4}
    assert grade(example("plain-dicts"), **task).status == "passed"
    assert grade(example("lost-discount"), **task).mistakes == ["no-discount"]


def test_the_tasks_own_world_is_checked_even_where_no_long_run_can_be_replayed(grade, example):
    sarsa = example("sarsa-by-accident", ('"q-learning"', '"sarsa"'))
    idle = sarsa.replace(
        "+= self.params.alpha *", "+= (self.spec.n_states < 9) * self.params.alpha *"
    )
    broken = sarsa.replace(
        "return self.values\n", "return self.values / (self.spec.n_states < 9)\n"
    )
    results = [grade(source, algorithm="sarsa") for source in (sarsa, idle, broken)]
    assert [result.status for result in results] == ["passed", "failed", "error"]
    assert results[0].checks[0].advice == ("sarsa-resample",)
    assert "cliff-walking with its states and actions renumbered" in results[1].checks[0].message


def test_a_base_that_carries_the_algorithm_is_no_second_candidate(grade, example):
    split = (
        "    def learn(self, t):\n        bootstrap",
        "class Done(Explorer):\n    def learn(self, t):\n        bootstrap",
    )
    assert grade(example("inverted-epsilon", split, (" < ", " > "))).status == "passed"


@pytest.mark.parametrize("seed", [0, 42, 123])
def test_a_fixed_seed_of_ones_own_is_no_fault_and_hides_none(grade, example, seed):
    own = (START, START + f"        self.rng = np.random.default_rng({seed})\n")
    task = {"environment": "frozen-lake", "episodes": 100, "params": {"initial_value": 1}}
    assert grade(example("numpy-arrays", own), **task).status == "passed"
    inverted = example("numpy-arrays", own, ("random() <", "random() >"))
    assert grade(inverted, **task).mistakes == ["epsilon-inverted"]


def test_a_right_agent_is_not_blamed_where_the_rule_itself_diverges(grade):
    source = """
from math import exp
import numpy as np
from rlbench import Agent

class Traces(Agent):
    algorithm = "td-lambda"

    def __init__(self, spec, params, rng):
        super().__init__(spec, params, rng)
        self.v, self.z = np.full(spec.n_states, params.initial_value), np.zeros(spec.n_states)

    def learn(self, t):
        ahead = 0 if t.terminated else self.spec.gamma * self.v[t.next_state]
        self.z[t.state] += 1
        self.v += self.params.alpha * (t.reward + ahead - self.v[t.state]) * self.z
        self.z *= self.spec.gamma * self.params.lam * (not (t.terminated or t.truncated))
        exp(abs(self.v).max())  # overflows once the values do

    def state_values(self):
        return self.v
"""
    task = {"environment": "random-walk", "settings": {"n_states": 19}, "episodes": 20, "seeds": 2}
    result = grade(source, algorithm="td-lambda", params={"alpha": 1, "lam": 1}, **task)
    assert result.status == "passed"
    assert "itself can diverge" in result.checks[-1].message
    leaves = source.replace(
        "exp(abs(self.v).max())", "len(self.v) > 9 and __import__('os')._exit(0)"
    )
    result = grade(leaves, algorithm="td-lambda", params={"alpha": 1, "lam": 1}, **task)
    assert result.status == "error"


EVERY_VISIT = """
import numpy as np
from rlbench import Agent

class EveryVisit(Agent):
    algorithm = "every-visit-mc"

    def __init__(self, spec, params, rng):
        super().__init__(spec, params, rng)
        self.v, self.n = np.full(spec.n_states, params.initial_value), np.zeros(spec.n_states)
        self.steps = []

    def learn(self, t):
        self.steps.append(t)
        g = 0
        if t.truncated:
            CUTOFF
        if t.terminated or t.truncated:
            for step in reversed(self.steps):
                g = step.reward + self.spec.gamma * g
                self.n[step.state] += 1
                self.v[step.state] += (g - self.v[step.state]) / self.n[step.state]
            self.steps = []

    def state_values(self):
        return self.v
"""


@pytest.mark.parametrize(
    ("cutoff", "mistakes"),
    [
        ("pass", []),
        ("g = self.v[t.next_state]", []),
        ("self.steps = []", []),
        ("return", ["episode-leak"]),
    ],
)
def test_monte_carlo_may_end_a_cut_off_episode_in_any_way_but_must_end_it(grade, cutoff, mistakes):
    task = {"environment": "random-walk", "horizon": 4, "episodes": 30, "seeds": 2}
    result = grade(EVERY_VISIT.replace("CUTOFF", cutoff), algorithm="every-visit-mc", **task)
    assert (result.status == "passed", result.mistakes) == (not mistakes, mistakes)


def test_a_self_check_left_in_the_file_is_harmless(grade, example):
    source = example("numpy-arrays", ("Agent, Planner", "Agent, Planner, check"))
    assert grade(source + "check(QLearning).assert_passed()").status == "passed"
