"""A master with two small problems and a written one, for the grading tests."""

import copy
import csv

import nbformat
from nbformat import v4

from kdlesson.cli import main

RESCORE_ACTION = "score it in review.html or in its blank row of marks.csv"


def make_nbgrader_cell(new_cell, name, source, points=None, solution=False):
    metadata = {"grade_id": name, "solution": solution, "locked": not solution}
    metadata |= {"grade": bool(points), "schema_version": 3, "task": False}
    metadata |= {"points": points} if points else {}
    return new_cell(source, id=name, metadata={"nbgrader": metadata})


def make_answer_cell(name, body):
    source = f"def {name}(x):\n    ### BEGIN SOLUTION\n    {body}\n    ### END SOLUTION"
    return make_nbgrader_cell(v4.new_code_cell, name, source, solution=True)


def make_test_cell(name, title, code, points):
    source = f"# {title}\n### BEGIN HIDDEN TESTS\n{code}\n### END HIDDEN TESTS"
    return make_nbgrader_cell(v4.new_code_cell, name, source, points)


def make_tiny_master():
    return v4.new_notebook(
        cells=[
            v4.new_code_cell('STUDENT_ID = ""', id="student_id"),
            make_nbgrader_cell(v4.new_code_cell, "setup", "TWO = 2"),
            make_answer_cell("double", "return TWO * x  # secret solution"),
            make_test_cell(
                "double_small", "Small", 'assert double(2) == 4, "Too far off."  # secret', 1
            ),
            make_test_cell("double_large", "Large", "assert double(31337) == 62674  # secret", 2),
            make_nbgrader_cell(v4.new_markdown_cell, "second", "Now halve it."),
            make_answer_cell("half", "return x / TWO  # secret solution"),
            make_test_cell("half_test", "Halves", "assert half(4242) == 2121  # secret", 3),
            make_nbgrader_cell(
                v4.new_markdown_cell, "essay", "A secret model answer.", 4, solution=True
            ),
        ]
    )


CORRECT_ANSWERS = {"double": "def double(x): return x + x", "half": "def half(x): return x / 2"}


def write_submission(master, path, student_id=None, **sources):
    notebook = copy.deepcopy(master.released_notebook)
    sources = (
        CORRECT_ANSWERS | {"student_id": f"STUDENT_ID = {student_id or path.stem!r}"} | sources
    )
    for cell in notebook.cells:
        cell.source = sources.get(cell.id, cell.source)
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, path)
    return notebook


def run_grade(tmp_path, *options):
    assert main(["grade", "tiny.ipynb", "in", *options]) == 0
    return {row["student"]: row for row in read_csv(tmp_path / "grades" / "grades.csv")}


def read_page(tmp_path, name):
    return (tmp_path / "grades" / f"{name}.html").read_text(encoding="utf-8")


def read_csv(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write_csv(path, rows, encoding="utf-8-sig", **options):
    with open(path, "w", encoding=encoding, newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), **options)
        writer.writeheader()
        writer.writerows(rows)
