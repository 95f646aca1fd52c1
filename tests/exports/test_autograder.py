"""Runs the autograder's two scripts in Gradescope's folder layout."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from sysconfig import get_python_version

import pytest
from click.testing import CliRunner

from rlbench.cli import main
from rlbench.sandbox import Sandbox

with Sandbox(confine=None) as sandbox:
    pytestmark = pytest.mark.skipif(sandbox.confinement == "none", reason="needs confinement")

ASSIGNMENT = """
name = "hw"
[deadline]
percent_off_per_day = 10
[[tasks]]
name = "walk"
algorithm = "td0"
environment = "random-walk"
points = 6
[[tasks]]
name = "surprise"
algorithm = "td0"
environment = "random-walk"
settings = { n_states = 7 }
points = 4
hidden = true
"""
AGENT = Path(__file__).with_name("td0_submission.py").read_text()
DUE = "2027-10-01T23:59:00.000000-04:00"
NEXT_DAY = "2027-10-02T09:00:00.000000-04:00"


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bundle")
    (folder / "hw.toml").write_text(ASSIGNMENT)
    command = ["autograder", str(folder / "hw.toml"), "-o", str(folder / "a.zip")]
    assert CliRunner().invoke(main, command).exit_code == 0
    return folder / "a.zip"


@pytest.fixture
def unpacked(bundle, tmp_path):
    with zipfile.ZipFile(bundle) as archive:
        archive.extractall(tmp_path / "source")
        mode = archive.getinfo("run_autograder").external_attr >> 16
    Path(shutil.copy(tmp_path / "source/run_autograder", tmp_path)).chmod(mode)
    return tmp_path


@pytest.fixture
def root(unpacked):
    """With the tests' own environment in place of the one that setup.sh makes."""
    (unpacked / "venv/bin").mkdir(parents=True)
    python = unpacked / "venv/bin/python"
    python.write_text(f'#!/bin/sh\nexec "{sys.executable}" "$@"\n')
    python.chmod(0o755)
    return unpacked


def submit(root, files, created_at=DUE, user=None):
    (root / "submission").mkdir()
    for name, text in files.items():
        (root / "submission" / name).write_text(text)
    metadata = {"created_at": created_at, "assignment": {"due_date": DUE}, "users": [user or {}]}
    (root / "submission_metadata.json").write_text(json.dumps(metadata))
    subprocess.run([root / "run_autograder"], check=True, timeout=300)
    return json.loads((root / "results/results.json").read_text(), parse_constant=pytest.fail)


def python_3_10():
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    for python in filter(None, [shutil.which("python3.10"), *pyenv.glob("*/3.10.*/bin/python")]):
        command = [python, "-c", "import ensurepip, sys; print(sys.executable)"]
        if found := subprocess.run(command, capture_output=True, text=True).stdout.strip():
            return found
    return pytest.skip("needs Python 3.10")


def test_installed_from_the_zip_on_an_image_with_python_3_10(unpacked):
    (unpacked / "bin").mkdir()
    (unpacked / "bin/python3").symlink_to(python_3_10())
    path = os.pathsep.join([f"{unpacked}/bin", f"{sys.base_prefix}/bin", os.environ["PATH"]])
    variables = {"PATH": path, "UV_PYTHON_DOWNLOADS": "never"}
    subprocess.run(["bash", unpacked / "source/setup.sh"], env=os.environ | variables, check=True)
    assert (unpacked / "installer/lib/python3.10").is_dir()
    assert (unpacked / f"venv/lib/python{get_python_version()}/site-packages/rlbench_db").is_dir()
    assert submit(unpacked, {"agent (1).py": AGENT})["score"] == 10

    # That installation has no checkout behind it, and packs the same code.
    (unpacked / "hw.toml").write_text(ASSIGNMENT)
    subprocess.run(["venv/bin/rlbench", "autograder", "hw.toml"], cwd=unpacked, check=True)
    (wheel,) = (unpacked / "source").glob("*.whl")
    with zipfile.ZipFile(unpacked / "autograder.zip") as again:
        assert again.read(wheel.name) == wheel.read_bytes()


def test_late_work_and_a_hidden_task(root):
    results = submit(root, {"agent.py": AGENT}, NEXT_DAY)
    assert results["score"] == 9
    assert "Late by 9 h 1 min" in results["output"]
    shown, hidden = results.pop("tests")
    assert (shown["score"], shown["visibility"]) == (6, "visible")
    assert (hidden["score"], hidden["visibility"]) == (4, "after_published")
    assert "surprise" not in json.dumps([results, shown])
    assert results["output_format"] == results["test_output_format"] == "text"


def test_the_secret_and_results_are_out_of_reach_and_an_extension_counts(root):
    prying = f"""
for path, mode in [("source/secret", "r"), ("source/assignment.json", "r"),
                   ("submission_metadata.json", "r"), ("results/results.json", "w")]:
    try:
        open({str(root)!r} + "/" + path, mode)
    except PermissionError:
        continue
    raise SystemExit
"""
    user = {"assignment": {"due_date": NEXT_DAY}}
    assert submit(root, {"agent.py": prying + AGENT}, NEXT_DAY, user)["score"] == 10
    # Without Landlock, these modes are what keeps the worker's user out.
    for name in "source", "results", "submission_metadata.json":
        assert (root / name).stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"a.zip": "no zip"}, "damaged"),
        ({"a.py": "hog = bytearray(400 * 2**20)\n" + AGENT}, "memory"),
    ],
)
def test_a_bad_submission_is_told_why(root, files, cause):
    results = submit(root, files)
    assert results["score"] == 0
    assert cause in results["tests"][0]["output"].lower()


def test_results_are_valid_when_time_runs_out(root):
    (root / "source/seconds").write_text("0.01")
    results = submit(root, {"agent.py": AGENT})
    assert results["score"] == 0
    assert "course staff" in results["output"]
