import subprocess
import sys
from textwrap import dedent

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numba.core.errors import TypingError
from scipy import stats

from rlbench.engine.compiler import Flock, call, compiled, plain_maximum, specialize
from rlbench.engine.stream import Stream

MODULE = """
    from rlbench.engine.compiler import compiled

    @compiled
    class Part:
        def __init__(self):
            self.total = 0
        def add(self):
            self.total += {}
"""
PROGRAM = """
    from part import Part
    from rlbench.engine.compiler import call, compiled

    @compiled
    class Whole:
        def __init__(self):
            self.part = Part()
        def work(self):
            self.part.add()
            return self.part.total

    print(call(Whole().work))
"""


@pytest.fixture(scope="module")
def Sampler():
    @compiled
    class Sampler:
        def __init__(self, seed, size):
            self.rng = Stream(seed)
            self.draws = np.zeros((4, size))
            self.calls = 0

        def fill(self, shape: float) -> int:
            for i in range(self.draws.shape[1]):
                self.draws[0, i] = self.rng.random()
                self.draws[1, i] = self.rng.integers(7)
                self.draws[2, i] = self.rng.normal()
                self.draws[3, i] = self.rng.gamma(shape)
            self.calls += 1
            return self.calls

        def tell(self) -> None:
            print("calls:", self.calls)

        def spoil(self) -> None:
            self.calls = 0.5

    Sampler.__module__ = Stream.__module__  # test modules cannot be imported by name
    return Sampler


@settings(max_examples=25, derandomize=True, deadline=None)
@given(seed=st.integers(0, 2**64 - 1), shape=st.floats(0.1, 20))
def test_both_speeds_give_the_same_bits_and_leave_the_same_state(Sampler, seed, shape):
    fast, slow = Sampler(seed, 20), Sampler(seed, 20)
    assert specialize(Sampler.fill, fast, shape) is not Sampler.fill
    assert call(fast.fill, shape) == slow.fill(shape) == fast.calls == 1
    assert fast.draws.tobytes() == slow.draws.tobytes()
    assert fast.rng.random() == slow.rng.random()


def test_the_stream_is_romu_duo_jr_seeded_by_splitmix64():
    # From the two published recurrences, run in C.
    expected = {0: 0xE220A8397B1DCDAF, 1: 0x55FCF1B3F366CA7C, 999: 0xF262D76F53FB0EAD}
    stream = Stream(0)
    draws = [stream.bits() for _ in range(1000)]
    assert {index: draws[index] for index in expected} == {i: x >> 11 for i, x in expected.items()}


@pytest.mark.parametrize("across", ["draws", "seeds"])
def test_neighbouring_draws_are_independent(across):
    streams = map(Stream, range(6000))
    dice = np.array([[stream.integers(8) for _ in range(6)] for stream in streams])
    triples = (dice if across == "draws" else dice.T).reshape(-1, 3) @ [64, 8, 1]
    assert stats.chisquare(np.bincount(triples, minlength=512)).pvalue > 1e-3


@pytest.mark.parametrize("shape", [0.3, 4.0])
def test_draws_have_their_distributions(Sampler, shape):
    sampler = Sampler(1, 50_000)
    call(sampler.fill, shape)
    uniform, dice, normal, gamma = sampler.draws
    assert stats.kstest(uniform, "uniform").pvalue > 1e-3
    assert stats.chisquare(np.bincount(dice.astype(int), minlength=7)).pvalue > 1e-3
    assert stats.kstest(normal, "norm").pvalue > 1e-3
    assert stats.kstest(gamma, stats.gamma(shape).cdf).pvalue > 1e-3


def test_the_normal_has_its_tails(Sampler):
    sampler = Sampler(2, 1_000_000)
    call(sampler.fill, 1.0)
    edges = np.array([-np.inf, -4, -3.65, -3, -2, -0.2, 0, 0.2, 2, 3, 3.65, 4, np.inf])
    expected = np.diff(stats.norm.cdf(edges)) * 1_000_000
    assert stats.chisquare(np.histogram(sampler.draws[2], edges)[0], expected).pvalue > 1e-3


def test_an_unmarked_subclass_runs_as_python(Sampler):
    class Changed(Sampler):
        pass

    assert specialize(Changed.fill, Changed(0, 1), 1.0) is Changed.fill


def test_a_float_is_not_silently_truncated_into_an_integer_field(Sampler):
    with pytest.raises(TypingError, match="calls is given a float"):
        call(Sampler(0, 1).spoil)


def test_a_method_can_print(Sampler, capsys):
    call(Sampler(0, 1).tell)
    assert capsys.readouterr().out == "calls: 0\n"


def _fill_second(flock):
    return flock[1].fill(1.0)


def test_a_flock_keeps_each_members_state_between_calls(Sampler):
    flock, alone = Flock([Sampler(1, 3), Sampler(2, 3)]), Sampler(2, 3)
    fill = specialize(_fill_second, flock)
    assert [fill(flock), fill(flock)] == [alone.fill(1.0), alone.fill(1.0)]
    assert np.array_equal(flock[1].draws, alone.draws)
    assert not flock[0].draws.any()


@compiled
class Rows:
    __module__ = Stream.__module__

    def __init__(self, table):
        self.table = table
        self.found = np.zeros(len(table), np.int64)


def _find_maxima(flock):
    rows = flock[0]
    for row in range(len(rows.found)):
        rows.found[row] = plain_maximum(rows.table, row)


def test_tailored_code_sees_a_maximum_just_where_there_is_no_tie_and_no_nan():
    rng = np.random.default_rng(0)
    for width in 2, 3, 4, 7, 10, 32:  # in one process, so each must get code of its own
        table = rng.integers(-width, width, (3000, width)).astype(float)
        odd = rng.random(table.shape) < 0.5 / width
        table[odd] = rng.choice([np.nan, np.inf, -np.inf, -0.0], odd.sum())
        flock = Flock([Rows(table)])
        flock.width = width
        specialize(_find_maxima, flock)(flock)
        alone = (table == table.max(axis=1, keepdims=True)).sum(axis=1) == 1
        assert np.array_equal(flock[0].found, np.where(alone, table.argmax(axis=1), -1))


def test_a_table_of_integers_is_left_to_the_caller():
    flock = Flock([Rows(np.array([[1, 5, 2]]))])
    flock.width = 3
    specialize(_find_maxima, flock)(flock)
    assert flock[0].found.tolist() == [-1]


def test_the_cache_is_reused_until_any_part_changes(tmp_path):
    def run():
        command = [sys.executable, "-B", "program.py"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout.strip()

    def cached():
        return {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*.nbc")}

    (tmp_path / "program.py").write_text(dedent(PROGRAM))
    (tmp_path / "part.py").write_text(dedent(MODULE.format(1)))
    assert run() == "1"
    first = cached()
    assert run() == "1"
    assert first and cached() == first
    (tmp_path / "part.py").write_text(dedent(MODULE.format(2)))
    assert run() == "2"
