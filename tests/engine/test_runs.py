from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rlbench
from rlbench import Agent, InputError
from rlbench.engine.measuring.meters import Meter
from rlbench.engine.seeds import Seeds, SeedTable, derive
from rlbench.engine.worlds.labels import Labels
from rlbench.registry import installed

CLIFF = {"params": {"alpha": 0.5, "epsilon": 0.1}, "episodes": 500}


class Diarist(Agent):
    def __init__(self, spec, params, rng):
        super().__init__(spec, params, rng)
        self.diary = []

    def act(self, state):
        return self.rng.choice(self.spec.actions(state))

    def learn(self, t):
        self.diary.append(t)


def diary_of(environment, **how):
    diaries = []

    class Reader(Meter):
        def result(self, agent):
            diaries.append(agent.diary)

    runs = rlbench.run(Diarist, environment, seeds=1, meter=lambda *_: Reader(), **how)
    return diaries[0], runs


@settings(max_examples=30, derandomize=True, deadline=None)
@given(
    size=st.integers(1, 60), horizon=st.integers(1, 12), unit=st.sampled_from(["episodes", "steps"])
)
def test_every_episode_ends_with_exactly_one_flag(size, horizon, unit):
    diary, runs = diary_of("frozen-lake", horizon=horizon, **{unit: size})
    ends = [i for i, t in enumerate(diary) if t.terminated or t.truncated]
    assert len(ends if unit == "episodes" else diary) == size
    assert ends[-1] == len(diary) - 1
    assert not any(t.terminated and t.truncated for t in diary)
    for first, last in pairwise([-1, *ends]):
        assert diary[first + 1].state == 0
        assert last - first <= horizon
        assert diary[last].terminated or last - first == horizon or last == len(diary) - 1
    assert all(
        a.next_state == b.state for a, b in pairwise(diary) if not (a.terminated or a.truncated)
    )
    assert (runs.steps.sum(), runs.returns.sum()) == (len(diary), sum(t.reward for t in diary))


def test_a_bandit_run_is_one_episode_that_is_cut_off():
    diary, _ = diary_of("k-armed-bandit", steps=5)
    assert [(t.terminated, t.truncated) for t in diary] == [(False, False)] * 4 + [(False, True)]


def test_a_model_changes_at_its_step():
    diary, _ = diary_of("shortcut-maze", settings={"change_at": 2000}, steps=20_000)
    mdp = installed().environment("shortcut-maze").model(None)
    gap = list(mdp.state_names).index("3,8")
    assert min(i for i, t in enumerate(diary) if t.next_state == gap) >= 2000


def test_q_learning_earns_what_the_oracle_says_epsilon_greedy_play_does():
    runs = rlbench.run("q-learning", "cliff-walking", seeds=200, **CLIFF)
    assert runs.returns.shape == runs.steps.shape == (200, 500)
    # Ties going right give −45.8 and ties going down −51.8; the standard error is 0.5.
    assert -53.5 < runs.returns[:, -100:].mean() < -44


def test_results_depend_on_the_seed_but_not_on_jobs_or_the_number_of_seeds():
    def returns(**how):
        return rlbench.run("q-learning", "cliff-walking", **CLIFF, **how).returns

    assert np.array_equal(returns(seeds=5, jobs=1), returns(seeds=9, jobs=3)[:5])
    assert not np.array_equal(returns(seeds=5), returns(seeds=5, seed=1))


def test_a_long_run_keeps_a_bounded_curve():
    runs = rlbench.run("q-learning", "cliff-walking", seeds=1, steps=3_000_001)
    assert runs.steps.shape[1] <= 10_000
    assert runs.steps.sum() == 3_000_001


def test_an_illegal_action_is_refused():
    class Reckless(Diarist):
        def act(self, state):
            return -1

    with pytest.raises(ValueError, match="an action that is not in"):
        rlbench.run(Reckless, "gambler", seeds=1)


@pytest.mark.parametrize(
    ("agent", "environment", "how", "cause"),
    [
        ("q-lerning", "taxi", {}, "Did you mean 'q-learning'"),
        ("sarsa", "taxi", {"params": {"alpah": 1}}, "Did you mean 'alpha'"),
        ("sarsa", "taxi", {"params": {"alpha": 2}}, "alpha: Input should be less than or equal"),
        ("sarsa", "taxi", {"episodes": 5, "steps": 5}, "not both"),
        ("sarsa", "taxi", {"seeds": 0}, "seeds: Input should be greater than 0"),
        ("sarsa", "taxi", {"seeds": 10**6, "episodes": 10**6}, "limited to"),
        ("sarsa", "river-swim", {"episodes": 5}, "never ends an episode"),
        ("first-visit-mc", "river-swim", {}, "whole episodes"),
        ("td0", "access-control", {}, "values are infinite"),
        ("value-iteration", "taxi", {}, "not a learning agent"),
    ],
)
def test_bad_requests_name_their_cause(agent, environment, how, cause):
    with pytest.raises(InputError, match=cause):
        rlbench.run(agent, environment, **how)


@settings(max_examples=15, derandomize=True, deadline=None)
@given(seed=st.integers(0, 2**64 - 1))
def test_relabelling_changes_no_value(seed):
    mdp = installed().environment("gambler", {"goal": 12}).model(None)
    labels = Labels.of(mdp.spec(), seed)
    renamed = labels.model(mdp)
    expected = rlbench.solve(mdp).action_values
    np.testing.assert_allclose(
        labels.to_world(rlbench.solve(renamed).action_values), expected, atol=1e-8
    )
    assert np.array_equal(labels.spec(mdp.spec()).legal, renamed.legal)
    assert renamed.state_names[labels.states[3]] == mdp.state_names[3]


def test_no_two_seeds_are_alike():
    secrets = [derive(b"one", "a"), derive(b"one", "b"), derive(b"two", "a")]
    seeds = [seed for secret in secrets for run in range(50) for seed in Seeds.of(secret, run)]
    assert len(set(seeds)) == len(seeds)


def test_a_world_may_be_given_as_an_id_a_class_an_instance_or_a_model():
    kind = installed().environments["cliff-walking"]
    worlds = ["cliff-walking", kind, kind(), kind().model(None)]
    first, *others = (rlbench.run("q-learning", world, seeds=2, episodes=1e1) for world in worlds)
    assert all(np.array_equal(first.returns, other.returns) for other in others)


def test_a_table_of_seeds_holds_those_of_each_run():
    table, each = SeedTable.of(b"secret", 150), [Seeds.of(b"secret", run) for run in range(150)]
    assert list(table) == each
    assert (table[149], list(table[60:70])) == (each[149], each[60:70])
    assert np.array(table, np.uint64).tolist() == list(map(list, each))
