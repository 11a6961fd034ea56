"""The guide's steps for setting a problem, and the masters that `release` and `grade` refuse."""

import re
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import nbformat
import pytest
from nbformat import v4
from tiny_course import make_nbgrader_cell, make_tiny_master, read_csv, run_grade, write_submission

from kdlesson.cli import main

pytest.importorskip("nbgrader")
from kdlesson.grading.execution.limits import Limits  # noqa: E402
from kdlesson.grading.gradescope.archive import build_autograder_zip  # noqa: E402
from kdlesson.grading.master import load_master  # noqa: E402

GUIDE = (Path(__file__).parents[2] / "docs/masters.md").read_text(encoding="utf-8")
STEP_PATTERN = r"\*\*\d\. (.+?), with the id `(\w+)`(?: and (\d+) points)?.*?```python\n(.*?)\n```"


def test_guide_example_can_be_released_and_graded(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cells = [
        make_nbgrader_cell(
            v4.new_code_cell, name, code, int(points or 0), kind == "Autograded answer"
        )
        for kind, name, points, code in re.findall(STEP_PATTERN, GUIDE, re.S)
    ]
    Path("private").mkdir()
    nbformat.write(v4.new_notebook(cells=cells), "private/height.ipynb")
    release_command, grade_command = re.findall(r"^kdlesson (\w+ private/height.*)", GUIDE, re.M)

    assert main(release_command.split()) == 0
    released = Path("homework/height.ipynb").read_text(encoding="utf-8")
    assert "not attempted yet" in released
    assert "max(" not in released and "bit_length" not in released
    Path("submissions-height").mkdir()
    for name, subtree in ("right", "root.right"), ("wrong", "None"):
        notebook = nbformat.reads(released, as_version=4)
        body = f"root and 1 + max(height({subtree}), height(root.left if {subtree} else None)) or 0"
        body = body.replace("if root.right else None", "")
        notebook.cells[1].source = notebook.cells[1].source.replace("...", f"return {body}")
        nbformat.write(notebook, f"submissions-height/{name}.ipynb")
        namespace = {}
        exec("\n".join(cell.source for cell in notebook.cells[:2]), namespace)
        assert eval(notebook.cells[2].source, namespace).passed == (name == "right")
    assert main(grade_command.split()) == 0
    assert [row["total"] for row in read_csv("grades-height/grades.csv")] == ["3", "0"]


@pytest.mark.parametrize(
    ("command", "old", "new", "message"),
    [
        ("grade tiny.ipynb in", "TWO = 2", "import not_installed_here", "fails its own tests"),
        (
            "release tiny.ipynb",
            "assert half(4242) ==",
            "half(4242) ==",
            "scores points in half_test",
        ),
        ("release tiny.ipynb", "TWO = 2", r"class E:\n    solution = abs", "leak a model"),
        ("release tiny.ipynb", "TWO = 2", r"def mine(x):\n    return x / TWO", "leak a model"),
    ],
)
def test_invalid_master_is_rejected(master, tmp_path, capsys, command, old, new, message):
    write_submission(master, tmp_path / "in/a.ipynb")
    Path("tiny.ipynb").write_text(
        nbformat.writes(make_tiny_master()).replace(old, new), encoding="utf-8"
    )
    assert main(command.split()) == 1
    assert message in capsys.readouterr().err
    assert not Path("homework").exists() and not Path("grades/grades.csv").exists()


@pytest.mark.parametrize(
    ("source", "is_refused"),
    [
        ("def half(x):\n    return x * 0.5", True),
        ("half = lambda x: x * 0.5", True),
        ("def second_try(x):\n    return x * 0.5\nsecond_try(4)", True),
        ("def halve(x):  # the text mentions it\n    print(x)", False),
        ("import math\nnumbers = [1, 2]", False),
    ],
)
def test_scratch_cell_that_may_be_a_solution_is_refused(
    master, capsys, monkeypatch, source, is_refused
):
    monkeypatch.setattr("kdlesson.grading.release.validate_master", lambda *_: None)
    monkeypatch.setattr("kdlesson.grading.release.store_outputs", lambda *_: None)
    notebook = make_tiny_master()
    notebook.cells.insert(2, v4.new_code_cell(source))
    nbformat.write(notebook, "tiny.ipynb")
    assert main(["release", "tiny.ipynb"]) == is_refused
    assert ("Cell 3 " in capsys.readouterr().err) == is_refused
    assert Path("homework").exists() != is_refused


def test_data_files_reach_students_and_tests(master, tmp_path, capsys):
    notebook = make_tiny_master()
    notebook.cells[1].source = "TWO = int(open('tiny-data/numbers/two.txt').read())"
    nbformat.write(notebook, "tiny.ipynb")
    assert main(["release", "tiny.ipynb"]) == 1
    assert "tiny-data/" in capsys.readouterr().err

    Path("tiny-data/numbers").mkdir(parents=True)
    for name in "tiny-data/numbers/two.txt", "tiny-data/.hidden", "answers.txt":
        Path(name).write_text("2", encoding="utf-8")
    assert main(["release", "tiny.ipynb"]) == 0
    released = {path.as_posix() for path in Path("homework").rglob("*") if path.is_file()}
    assert released == {"homework/tiny.ipynb", "homework/tiny-data/numbers/two.txt"}
    master = load_master("tiny.ipynb")
    write_submission(master, tmp_path / "in/a.ipynb", half="def half(x): return x / TWO")
    assert run_grade(tmp_path)["a"]["total"] == "6"


def test_autograder_zip_has_the_masters_requirements(master):
    Path("tiny-data").mkdir()
    Path("tiny-data/requirements.txt").write_text("seaborn\n", encoding="utf-8")
    content = build_autograder_zip(load_master("tiny.ipynb"), Limits(10, 2000))
    assert ZipFile(BytesIO(content)).read("requirements.txt").splitlines()[-1] == b"seaborn"


def test_master_with_a_visible_assert_is_released(master):
    notebook = make_tiny_master()
    notebook.cells[3].source = f"assert double(1) == 2\n{notebook.cells[3].source}"
    nbformat.write(notebook, "tiny.ipynb")
    assert main(["release", "tiny.ipynb"]) == 0
    test = nbformat.read("homework/tiny.ipynb", as_version=4).cells[3]
    assert test.source.startswith("assert double(1) == 2")
    assert test.outputs == [] and "tags" not in test.metadata
