import json
import traceback

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rlbench.contracts.formats import Entry
from rlbench.contracts.submission import Refused
from rlbench.intake.submission import read_entries


def notebook(*cells):
    listed = [{"cell_type": "markdown", "source": ["# Homework"]}]
    listed += [{"cell_type": "code", "source": cell.splitlines(keepends=True)} for cell in cells]
    return json.dumps({"nbformat": 4, "cells": listed}).encode()


def read(files):
    return read_entries(Entry(n, len(c), lambda c=c: c) for n, c in files.items())


def run(*cells):
    names = {}
    exec(compile(read({"hw.ipynb": notebook(*cells)})["hw_ipynb.py"], "hw", "exec"), names)
    return names


def agent(expression):
    return f"class Q:\n    algorithm = 'q'\n    def value(self):\n        return {expression}\n"


def value(*cells):
    return run(*cells)["Q"]().value()


def test_a_typical_notebook():
    names = run(
        "!pip install rlbench\n%matplotlib inline\nimport math, absent as plt\nmath.pi?",
        "from absent import *\nimport absent_gym\nfrom rlbench import *",
        "%%bash\nrm -r nothing",
        "RATE = 0.5; EPISODES = 10**9\ndef scaled(x):\n    return math.floor(x * RATE)",
        "%%time\n" + agent("scaled(8), Agent.__name__").replace("Q:", "Q():") + "demo = Q()",
        "def train(agent):\n    return plt.plot(agent)\nfor x in range(EPISODES):\n    train(demo)",
        "class Maze(absent_gym.Env): pass\nplt.show(",
    )
    assert names["Q"]().value() == (4, "Agent")
    assert not {"plt", "EPISODES", "demo", "train", "Maze", "x"} & names.keys()


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ([agent("1"), agent("2")], 2),
        (["import absent", agent("absent.x"), agent("2")], 2),
        ([agent("1") + "  oops(", agent("2")], 2),
        ([agent("1"), "class Q(Q):\n  def value(self): return super().value() + 5"], 6),
        (["A = 1", agent("A"), "A = 2"], 2),
        (["A = 1", "B = A", "A = 2", agent("B")], 1),
        (["A = 1", "A += 1", agent("A")], 2),
        (["A = 1", "if False:\n  A = 2", "A: int", agent("A")], 1),
        (["T = {}", "for i in range(2):\n  T[i] = i", "T.update(x=0)", agent("len(T)")], 3),
        (["T = []", "def fill():\n  T.append(1)", "fill()", agent("T")], [1]),
        (["T = []", "def fill(t):\n  t.append(1)", "fill(T)", agent("T")], [1]),
        (["T = []", "U = T", "U.append(1)", agent("T")], [1]),
        (["def setup():\n  global A\n  A = 7", "setup()", agent("A")], 7),
        ([agent("1"), "def better(self): return 3", "Q.value = better"], 3),
        ([agent("1"), "setattr(Q, 'value', lambda self: 4)"], 4),
        ([agent("1"), "%%add_to Q\ndef value(self):\n  return 5"], 5),
        ([agent("1"), "def patch(c):\n  c.value = lambda self: 6", "patch(Q)"], 6),
        ([agent("1"), "def train(c, log):\n  log.append(absent)", "train(Q, [])", "Q.demo()"], 1),
        (["A = 1", agent("A"), "for A in [2, 3]:\n  Q().value()"], 1),
        (["LOG = []", agent("LOG"), "a = Q()", "for _ in 'x':\n  LOG.append(a)"], []),
        ([agent("[state for state in 'a']"), "state = absent.reset()"], ["a"]),
        ([agent("(7\n% 4\n!= 3)")], False),
        ([agent("'''a\n%b\n!c'''")], "a\n%b\n!c"),
        ([agent("1 + \\\n 2")], 3),
        (
            [
                "try:\n  import math\nexcept ImportError:\n  !pip install \\\n x",
                agent("math.e > 2"),
            ],
            True,
        ),
        (["%time A = 9", "files = !ls", agent("A")], 9),
        (["s = 'é'; A = 'ü'; print(absent)", agent("A")], "ü"),
        (["from math import *", agent("floor(2.5)")], 2),
        (["X = 1", "from __future__ import annotations", agent("X")], 1),
        (
            [
                "lazy from math import floor",
                "def f[T](x: T) -> T: return floor(x)",
                agent("f(2.5)"),
            ],
            2,
        ),
        (["A = 4", "type V = A", agent("t'{V.__value__}'.values")], (4,)),
        (["lazy import math, absent", agent("math.floor(2.5) or absent.x")], 2),
        (["lazy from absent import x", agent("2 or x")], 2),
        (["import functools", "@functools.cache\ndef f(): return 8", agent("f()")], 8),
        ([agent("1").replace("\n", "\r\n")], 1),
    ],
)
def test_an_agent_means_what_it_did_in_the_notebook(cells, expected):
    assert value(*cells) == expected


def test_a_broken_last_version_is_an_error_not_the_earlier_version():
    with pytest.raises(SyntaxError) as error:
        run(agent("1"), agent("2 +* 2"))
    assert (
        "# cell 3, line 4"
        in read({"a.ipynb": notebook(agent("1"), agent("2 +* 2"))})["a_ipynb.py"]
        .decode()
        .splitlines()[error.value.lineno - 1]
    )


def test_an_error_can_be_traced_to_its_cell():
    cells = "%pwd\nZERO = 0", "!ls\n\n" + agent("1 / ZERO")
    with pytest.raises(ZeroDivisionError) as error:
        value(*cells)
    line = traceback.extract_tb(error.tb)[-1].lineno
    script = read({"hw.ipynb": notebook(*cells)})["hw_ipynb.py"].decode()
    assert script.splitlines()[line - 1].strip() == "return 1 / ZERO  # cell 3, line 6"


def test_a_class_that_forgot_its_algorithm_is_kept_for_the_message():
    assert "Mine" in run("import rlbench", "class Mine(rlbench.Agent): pass")


def test_a_notebook_that_only_uses_the_agent_is_dropped():
    source = agent("1").encode()
    files = {"agent.py": source, "agent.ipynb": notebook("from agent import Q", "Q().value()")}
    assert read(files) == {"agent.py": source}


def test_a_copy_of_the_notebook_and_an_empty_one_change_nothing():
    content = notebook(agent("1"))
    files = {"hw.ipynb": content, "hw (1).ipynb": content, "Untitled.ipynb": b""}
    assert list(read(files)) == ["hw_ipynb.py"]


def test_writefile_makes_a_module():
    files = read({"hw.ipynb": notebook("%%writefile agent.py\n" + agent("1"), "import agent")})
    assert list(files) == ["agent.py"]
    assert files["agent.py"].decode().strip() == agent("1").strip()


def test_writefile_and_the_file_that_it_wrote_are_one_candidate():
    files = {
        "hw.ipynb": notebook("%%writefile agent.py\n" + agent("1").strip()),
        "agent.py": agent("1").encode(),
    }
    assert list(read(files)) == ["agent.py"]


@pytest.mark.parametrize("content", [b"<html>", b"[]", b'{"cells": [3]}', b"[" * 10**5, b"\xff"])
def test_what_is_no_notebook_is_refused(content):
    with pytest.raises(Refused, match=r"hw\.ipynb is not a notebook"):
        read({"hw.ipynb": content})


STATEMENTS = st.builds(
    str.format,
    st.sampled_from(
        [
            "{0} = [1]",
            "{0} = [len({1})]",
            "{0} = {1}",
            "{0} += [2]",
            "{0}.append(3)",
            "{0}[0] = len({1})",
            "for n in range(2):\n  {0}.append(n)",
            "if len({1}) > 1:\n  {0} = [4]",
            "def f():\n  return list({1})",
            "def f():\n  {0}.append(5)\n  return [6]",
            "{0} = f()",
            "f()",
            "class Q:\n  algorithm = 'q'\n  seen = list({1})\n  def value(s): return s.seen, {0}",
            "class Q:\n  algorithm = 'q'\n  def value(s): return f()",
        ]
    ),
    st.sampled_from("abc"),
    st.sampled_from("abc"),
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(STATEMENTS, min_size=3, max_size=12))
def test_the_module_agrees_with_running_every_cell(statements):
    cells = ["a = [0]; b = [0]; c = [0]\ndef f(): return [7]", agent("a, b"), *statements]
    names = {}
    exec("\n".join(cells), names)
    assert value(*cells) == names["Q"]().value()
