"""The autograder zip's scripts, in a directory laid out as Gradescope's /autograder is."""

import json
import os
import shutil
import site
import subprocess
import sys
import tempfile
from pathlib import Path
from zipfile import ZipFile

import nbformat
import pytest
from packaging.requirements import Requirement
from tiny_course import make_tiny_master, write_submission

from kdlesson.cli import main

pytest.importorskip("nbgrader")
from kdlesson.grading.master import load_master  # noqa: E402

pytestmark = [
    pytest.mark.skipif(
        sys.platform != "linux" or os.geteuid() != 0, reason="the scripts run as root on Linux"
    ),
]

# Replaces the commands that download: the new environment uses this one's libraries.
FAKE_UV = f"""#!/bin/sh
[ "$1" = venv ] || exit 0
{Path(sys.executable).resolve()} -m venv --without-pip "$4"
echo {site.getsitepackages()[0]} > "$(echo "$4"/lib/python*/site-packages)/libraries.pth"
"""


@pytest.fixture(scope="module")
def image():
    """Yield the root of a file system after setup.sh. Unlike tmp_path, `nobody` can enter it."""
    with tempfile.TemporaryDirectory() as name, pytest.MonkeyPatch.context() as patch:
        root = Path(name)
        root.chmod(0o755)
        patch.chdir(root)
        notebook = make_tiny_master()
        notebook.cells[1].source = "TWO = int(open('tiny-data/two.txt').read())"
        nbformat.write(notebook, "tiny.ipynb")
        Path("tiny-data").mkdir()
        Path("tiny-data/two.txt").write_text("2", encoding="utf-8")
        assert main(["release", "tiny.ipynb", "--gradescope"]) == 0
        shutil.unpack_archive("tiny-autograder.zip", "autograder/source")
        Path("autograder/results").mkdir()
        shutil.copy("autograder/source/run_autograder", "autograder")

        Path("bin").mkdir()
        for command, script in {"uv": FAKE_UV, "apt-get": "", "pip3": ""}.items():
            Path("bin", command).write_text(script, encoding="utf-8")
            Path("bin", command).chmod(0o755)
        patch.setenv("PATH", f"{root / 'bin'}:{os.environ['PATH']}")
        patch.setenv("KDLESSON_PREFIX", str(root / "opt"))
        subprocess.run(["bash", "autograder/source/setup.sh"], check=True)
        yield root


def run_autograder(image, file_names=("my work.ipynb",), **sources):
    """Return results.json, with its entries by name, and the script's output."""
    submission_directory = image / "autograder/submission"
    shutil.rmtree(submission_directory, ignore_errors=True)
    (image / "autograder").chmod(0o755)
    for name in file_names:
        write_submission(load_master(image / "tiny.ipynb"), submission_directory / name, **sources)
    output = subprocess.check_output(["bash", image / "autograder/run_autograder"], text=True)
    results = json.loads((image / "autograder/results/results.json").read_bytes())
    return results | {"tests": {test["name"]: test for test in results["tests"]}}, output


def test_zip_has_executable_scripts_and_the_teach_requirements(image):
    with ZipFile(image / "tiny-autograder.zip") as archive:
        assert archive.getinfo("run_autograder").external_attr >> 16 & 0o111
        assert [name for name in archive.namelist() if name.endswith(".ipynb")] == [
            "master/tiny.ipynb"
        ]
        lines = archive.read("requirements.txt").decode().splitlines()
    names = {r.name for r in map(Requirement, lines) if not r.marker or r.marker.evaluate()}
    assert {"numpy", "nbgrader"} <= names and "pytest" not in names
    assert not list((image / "homework").glob("*.zip"))


def test_results_have_the_scores_and_show_hidden_inputs_only_to_graders(image):
    results, output = run_autograder(image, double="def double(x): return 4 if x < 9 else [][x]")
    tests = results["tests"]
    assert "No sandbox" not in output
    assert {name: (t["score"], t["max_score"]) for name, t in tests.items() if "score" in t} == {
        "double: Small": (1, 1),
        "double: Large": (0, 2),
        "half: Halves": (3, 3),
    }
    assert (results["score"], results["visibility"]) == (4, "after_published")
    assert "Your code raised IndexError" in tests["double: Large"]["output"]
    graders_entry = tests.pop("For graders")
    assert graders_entry["visibility"] == "hidden" and "31337" in graders_entry["output"]
    assert "31337" not in str(tests) and "secret" not in str(tests)


def test_without_landlock_the_master_and_the_results_are_still_denied(image):
    (stub_path,) = [path / "py_landlock.py" for path in image.glob("opt/venv/lib/*/site-packages")]
    stub_path.write_text("raise OSError('Landlock is unavailable')", encoding="utf-8")
    attempts = [
        (str(image / "autograder/source/master/tiny.ipynb"), "r"),
        (str(image / "autograder/results/results.json"), "w"),
        (str(stub_path.with_name("kdlesson") / "files.py"), "a"),
    ]
    answer = f"""
import os
assert os.getuid() and os.getgid() and not os.getgroups()
for path, mode in {attempts}:
    try:
        open(path, mode)
    except PermissionError:
        continue
    raise ValueError(path)
def half(x): return x / 2
"""
    try:
        results, output = run_autograder(image, ["draft.ipynb", "tiny.ipynb"], half=answer)
    finally:
        stub_path.unlink()
    assert "Landlock is unavailable" in output and results["score"] == 6


def test_student_is_told_at_once_about_a_submission_that_cannot_be_run(image):
    results, _ = run_autograder(image, ["a.ipynb", "b.ipynb"])
    entry = results["tests"]["Your notebook"]
    assert results["score"] == 0
    assert entry["visibility"] == "visible" and "two different notebooks" in entry["output"]
