"""A fixed sample of the benchmark's examples, which were written apart from the catalogue."""

import corpus
import pytest

from rlbench.grading.grader import Grader
from rlbench.registry import installed

FAULTY = corpus.faulty("faults")
# Reversed, so that the first of each kind is kept.
ONE_PER_ALGORITHM = {example.algorithm: example for example in reversed(corpus.correct().values())}
ONE_PER_NAME = {
    name: example
    for example in reversed(FAULTY)
    if [len(names) for names in example.faults] == [1] and example.catalogued
    for name in example.faults[0]
    if not name.startswith("is ")
}
ONCE_MISJUDGED = (
    "bandit_others/epsilon-inverted",
    "bandit_numpy/unlisted: never explores",
    "constant_step_dict/unlisted: the weights are swapped",
    "double_q_mean/double-q-lookup: picks in the old state",
    "double_q_mean/unlisted: always updates the first table",
    "expected_others/is expected-sarsa",
    "n_step_sarsa_held/sarsa-uses-max",
    "policy_iteration_linear/discount-lost | unlisted: only when improving",
    "q_lambda_cut_in_act/trace-decay",
    "value_iteration_book/reward-unweighted + terminal-value",
)
SAMPLE = [*ONE_PER_NAME.values(), *(e for e in FAULTY if e.name in ONCE_MISJUDGED)]


@pytest.fixture(scope="module")
def result_of(sandbox):
    grader = Grader(sandbox, b"corpus")
    return lambda example: next(grader.grade(example.files, example.tasks(quick=True)[:1]))


@pytest.mark.parametrize("example", ONE_PER_ALGORITHM.values(), ids=lambda example: example.name)
def test_a_correct_agent_passes(result_of, example):
    result = result_of(example)
    assert result.status == "passed", result


@pytest.mark.parametrize(
    ("name", "secret", "task"),
    [
        # Probes end in loops, whose pairs have tied priorities.
        ("sweeping_dict", b"corpus 3", "prioritized-sweeping"),
        ("sweeping_heap", b"corpus 52", "prioritized-sweeping, gambler"),
        # One of its two variants shows only in the probe with two instances.
        ("q_lambda_cut_in_act", b"corpus 10", "q-lambda, cutoffs on ice"),
    ],
)
def test_a_correct_agent_passes_under_an_unlucky_secret(sandbox, name, secret, task):
    example = corpus.correct()[name]
    tasks = [each for each in example.tasks(quick=True) if each.name == task]
    assert next(Grader(sandbox, secret).grade(example.files, tasks)).status == "passed"


@pytest.mark.parametrize("example", SAMPLE, ids=lambda example: example.name)
def test_a_faulty_agent_fails_under_the_right_name(result_of, example):
    result = result_of(example)
    names = corpus.names_in(result)
    assert result.status in ("failed", "error")
    assert example.named_rightly(names) if example.catalogued else not names, result


def test_the_sample_covers_the_catalogue():
    algorithms = [a for a in installed().algorithms.values() if not a.ungradable(a.params())]
    ids = {known.id for a in algorithms for known in (*a.mistakes, *a.symptoms)}
    for algorithm in algorithms:
        if selections := getattr(algorithm, "selections", None):
            ids |= {selection.mistake for selection in selections(algorithm.params())}
    assert set(ONE_PER_ALGORITHM) == {algorithm.id for algorithm in algorithms}
    assert ids - {None} <= set(ONE_PER_NAME)
    assert set(ONCE_MISJUDGED) <= {example.name for example in SAMPLE}


@pytest.mark.parametrize("manifest", ["faults", "held_out"])
def test_every_edit_gives_python_that_differs(manifest):
    for example in corpus.faulty(manifest):
        compile(example.source, example.name, "exec")
        assert example.source != corpus.correct()[example.name.split("/")[0]].source
