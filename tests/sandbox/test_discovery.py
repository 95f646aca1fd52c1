"""Finding the classes in a submission, however it is laid out."""

import random
import time
from importlib.util import cache_from_source
from pathlib import Path

import numpy as np
import pytest

from rlbench import InputError
from rlbench.sandbox import Entry, Limits, Sandbox, StudentError, Survey, survey
from rlbench.sandbox.host.survey import SPARE_WAIT


def agent(name, algorithm, head="", action="0"):
    return (
        f"from rlbench import *; {head or 'pass'}\n"
        f"class {name}(Agent):\n    algorithm = {algorithm!r}\n"
        f"    def act(self, s): return {action}\n"
    )


def surveyed(sandbox, files, cpu_seconds=20):
    return survey(
        sandbox, {name: text.encode() for name, text in files.items()}, Limits(cpu_seconds)
    )


def test_each_class_counts_once(bench):
    files = {
        "base.py": "from rlbench import *\nclass Base(Agent): pass\nclass Stray(Planner): pass",
        "q.py": "from base import Base\nclass Q(Base): algorithm = 'q'\nalias = Q",
        "more.py": "from q import *\nclass Heir(Q): pass\nif __name__ == '__main__': 1 / 0",
    }
    found = surveyed(bench.sandbox, files)
    assert found.entries == [
        Entry("q", "Heir", "more.py", 2, False),
        Entry("q", "Q", "q.py", 2, False),
    ]
    assert found.unnamed == [Entry("", "Stray", "base.py", 3, True)]
    assert found.faults == []
    assert bench.open(files).discover() == found


def test_a_hook_chooses_for_the_whole_submission(bench):
    files = {
        "b.py": agent("Old", "q") + agent("New", "q", action="1"),
        "plugin.py": "import rlbench, b\n@rlbench.hookimpl\ndef rlbench_agents(): yield b.New",
    }
    (entry,) = surveyed(bench.sandbox, files).entries
    assert (entry.name, entry.file) == ("New", "b.py")
    worker = bench.open(files)
    worker.start(entry, [bench.spec], {}, [0])
    assert worker.exchange(bench.asks(0)).tolist() == [1]


@pytest.mark.parametrize("hook", ["(): return [3]", "(extra): return []"])
def test_a_bad_hook_is_a_fault(bench, hook):
    source = f"import rlbench\n@rlbench.hookimpl\ndef rlbench_agents{hook}"
    (fault,) = surveyed(bench.sandbox, {"plugin.py": source}).faults
    assert fault.cause == "plugin"
    assert "plugin.py, line 2" in str(fault)


@pytest.mark.parametrize(
    ("file", "head", "others"),
    [
        ("agent (1).py", "from util import N", {"util.py": "N = 1"}),
        ("agent.v2.py", "N = 1", {}),
        ("agent.py", "lazy from util import N", {"util.py": "N = 1"}),
        ("übung.py", "N = int(open('data/n.txt').read())", {"data/n.txt": "1"}),
        ("random.py", "N = 1", {}),
        ("numpy.py", "import numpy; N = numpy.int8(1)", {}),
        ("__init__.py", "N = 1", {}),
        ("__main__.py", "N = int(__name__ != '__main__')", {}),
        ("src/agent.py", "from util import N", {"src/util.py": "N = 1", "util.py": "N = 0"}),
        ("src/agent.py", "from .util import N", {"src/util.py": "N = 1"}),
        ("src/agent.py", "from src.util import N", {"src/util.py": "N = 1"}),
        ("agent/agent.py", "from util import N", {"util.py": "N = 1"}),
        ("pkg/__init__.py", "from .pkg import N", {"pkg/pkg.py": "N = 1"}),
    ],
)
def test_layouts(bench, file, head, others):
    files = {file: agent("Q", "q", head, action="N"), **others}
    found = surveyed(bench.sandbox, files)
    assert (found.entries, found.faults) == ([Entry("q", "Q", file, 2, False)], [])
    worker = bench.open(files)
    worker.start(found.entries[0], [bench.spec], {}, [0])
    assert worker.exchange(bench.asks(0)).tolist() == [1]


def test_a_bad_module_costs_only_its_own_tasks(bench):
    files = {
        "a.py": agent("A", "a") + "def broken(:\n# algorithm = 'commented'",
        "b.py": agent("B", "b", "import os; os._exit(0)"),
        "bücher.py": agent("C", "c") + "while True: pass",
        "d.py": agent("D", "d", "import matplotlib.pyplot as plt"),
        "e.py": "\0",
        "good.py": agent("Good", "good"),
    }
    found = surveyed(bench.sandbox, files, cpu_seconds=0.3)
    assert [entry.name for entry in found.entries] == ["Good"]
    assert [(f.file, f.cause, f.algorithms) for f in found.faults[:4]] == [
        ("a.py", "syntax", ("a",)),
        ("b.py", "exit", ("b",)),
        ("bücher.py", "cpu", ("c",)),
        ("d.py", "import", ("d",)),
    ]
    for fault, line in zip(found.faults, [5, 1, 5, 1], strict=False):
        assert f"{fault.file}, line {line}" in fault.brief
    assert "may import only the standard library, numpy" in str(found.faults[3])
    assert found.faults[4].file == "e.py"
    bench.open(files).start(found.entries[0], [bench.spec], {}, [0])  # imports good.py alone


def test_a_heap_of_modules_is_not_all_tried(bench, monkeypatch):
    monkeypatch.setattr("rlbench.sandbox.host.survey.MAX_COPIED", 10**7)
    files = {f"m{i}.py": "" for i in range(20)} | {"z.py": agent("Q", "q"), "data": "x" * 900_000}
    found = surveyed(bench.sandbox, files)
    assert [entry.name for entry in found.entries] == ["Q"]
    assert len(found.faults) == 11
    assert "was not imported: a submission of this size may have 10 modules" in str(found.faults[0])


def test_the_seed_comes_before_the_import(bench):
    source = "import random, numpy; print(random.random(), numpy.random.random(), hash('a'))"
    worker = bench.open({"a.py": source}, seed=2**63 + 5)
    worker.discover()
    drawn = worker.output.split()
    assert float(drawn[0]) == random.Random(2**63 + 5).random()
    assert float(drawn[1]) == np.random.RandomState(5).random_sample()
    assert bench.act("return sys.flags.hash_randomization") == 0


@pytest.mark.parametrize("names", [["../a.py"], ["/a.py"], ["a", "a/b.py"], ["x" * 300], ["a\0"]])
def test_impossible_file_names(bench, names):
    with pytest.raises(StudentError) as caught:
        bench.open(dict.fromkeys(names, ""))
    assert caught.value.cause == "files"


@pytest.mark.parametrize("bench", ["best", "unprivileged", "spawned"], indirect=True)
def test_the_same_imports_are_refused_everywhere(bench):
    refused = "rlbench_textbook rlbench_db rlbench.exact rlbench.registry"
    refused += " rlbench.sandbox.host scipy numba pytest landlock"
    allowed = (
        "numpy.ma numpy.fft sqlite3 statistics fractions bz2 unittest.mock rlbench.contracts.agent"
    )
    worker = bench.start(f"""
        for name in {f"{refused} {allowed}".split()}:
            try:
                __import__(name)
                print(name)
            except ImportError:
                pass
    """)
    worker.exchange(bench.asks(0))
    assert worker.output.split() == allowed.split()


def test_granted_packages_bring_their_dependencies():
    source = "import matplotlib.pyplot, importlib.metadata as m; m.version('pillow')"
    with Sandbox(confine=None, packages=["matplotlib"]) as sandbox:
        found = surveyed(sandbox, {"a.py": agent("Q", "q", source), "b.py": "import rich"})
    assert len(found.entries) == 1
    (fault,) = found.faults
    assert "No module named 'rich'" in str(fault)
    assert "numpy, matplotlib" in str(fault)


@pytest.mark.parametrize("name", ["not_installed", "scipy.sparse", "rlbench_textbook"])
def test_packages_that_cannot_be_granted(name):
    with pytest.raises(InputError, match=name):
        Sandbox(confine=None, packages=[name])


@pytest.mark.parametrize(
    ("others", "limits", "kept"),
    [
        ({}, Limits(60), True),
        ({"util.py": b""}, Limits(60), False),
        ({}, Limits(60, memory_mb=500), False),
        ({}, Limits(1000), False),
    ],
)
def test_the_worker_that_surveyed_serves_once_where_a_new_one_would_be_the_same(
    bench, others, limits, kept
):
    files = {"a.py": agent("Q", "q", "print('imported')").encode(), **others}
    with Survey(bench.sandbox, files, Limits(20)) as surveyed:
        for expected in ["imported\n" * kept, ""]:
            with surveyed.open(limits) as worker:
                assert worker.output == expected
                worker.start(surveyed.found.entries[0], [bench.spec], {}, [0])
                assert worker.output == "imported\n"


def test_a_worker_that_has_waited_is_not_kept(bench):
    files = {"a.py": agent("Q", "q", "print('imported')").encode()}
    surveyed = Survey(bench.sandbox, files, Limits(20))
    time.sleep(SPARE_WAIT)
    with surveyed.open(Limits(20)) as worker:
        assert worker.output == ""


def test_an_import_that_outlasts_a_tasks_limit_is_blamed_at_its_line(bench):
    slow = "import time\nwhile time.process_time() < 0.6: pass\n"
    surveyed = Survey(bench.sandbox, {"a.py": (slow + agent("Q", "q")).encode()}, Limits(20))
    with surveyed.open(Limits(0.2)) as worker, pytest.raises(StudentError, match="line 2"):
        worker.start(surveyed.found.entries[0], [bench.spec], {}, [0])


def test_a_granted_package_is_compiled_before_any_student_pays_for_that(tmp_path, monkeypatch):
    (tmp_path / "granted").mkdir()
    for module in "__init__", "part":
        (tmp_path / "granted" / f"{module}.py").write_text("N = 1")
    monkeypatch.syspath_prepend(tmp_path)
    with Sandbox(confine=None, packages=["granted"]):
        assert Path(cache_from_source(tmp_path / "granted" / "part.py")).exists()


def test_a_kept_worker_has_the_time_of_its_new_job(bench):
    spin = "import time\ndef spin():\n  while time.process_time() < 0.6: pass\n  return 0\n"
    files = {"a.py": (spin + agent("Q", "q", action="spin()")).encode()}

    def act(surveyed_within, allowed):
        surveyed = Survey(bench.sandbox, files, Limits(surveyed_within))
        with surveyed.open(Limits(allowed)) as worker:
            worker.start(surveyed.found.entries[0], [bench.spec], {}, [0])
            return worker.exchange(bench.asks(0)).tolist()

    assert act(0.3, 20) == [0]
    with pytest.raises(StudentError, match=r"the limit is 0\.3 s"):
        act(20, 0.3)
