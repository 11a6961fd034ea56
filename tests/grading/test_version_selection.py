"""The version of an answer that passed its check is the one graded. Uses real kernels.

Each notebook covers several cases, one in each question, to start fewer kernels.
"""

import copy
import json
import pickle
from random import Random

import nbformat
import pytest
from nbformat import v4
from synthetic_class import (
    QUESTIONS,
    READS_EVERY_NODE,
    clear_answers,
    find_cell,
    make_answered_notebook,
)
from tiny_course import (
    CORRECT_ANSWERS,
    make_answer_cell,
    make_nbgrader_cell,
    make_test_cell,
    make_tiny_master,
    run_grade,
    write_submission,
)

from kdlesson import KDTree, homework
from kdlesson.course import COURSE_DIRECTORY

pytest.importorskip("nbgrader")
from kdlesson.grading.execution.concurrency import run_concurrently  # noqa: E402
from kdlesson.grading.execution.grader import grade_submission  # noqa: E402
from kdlesson.grading.execution.limits import Limits  # noqa: E402
from kdlesson.grading.execution.results import ExecutionResult  # noqa: E402
from kdlesson.grading.execution.versions import MAX_FIXTURE_BYTES, serialize_fixture  # noqa: E402
from kdlesson.grading.master import load_master  # noqa: E402
from kdlesson.grading.scores import compute_grades  # noqa: E402
from kdlesson.grading.status import Flag, Status  # noqa: E402
from kdlesson.grading.submissions.students import Student  # noqa: E402
from kdlesson.grading.submissions.submission import parse_submission  # noqa: E402

QUADRATIC = """
def points(node):
    return [node.point, *points(node.left), *points(node.right)] if node else []
def is_kdtree(n):
    if n is None:
        return True
    cut = n.point[n.axis]
    left, right = ([p[n.axis] for p in points(side)] for side in (n.left, n.right))
    if max(left + [cut]) > cut or min(right + [cut]) < cut:
        return False
    return is_kdtree(n.left) and is_kdtree(n.right)
"""


def grade_notebook(name, notebook, is_sandboxed=True):
    """Return the scores by question, the set of flags, and the graded STUDENT_ID."""
    master = load_master(name)
    student = Student("a", None, parse_submission(master, notebook.cells))
    steps, limits = student.submission.steps, Limits(20, 2000, is_sandboxed)
    (student.result,) = run_concurrently([grade_submission(master, steps, limits)])
    (grade,) = compute_grades(master, [student], ExecutionResult(), {})
    return [q.score for q in grade.questions], set(grade.flags), student.result.student_id


def insert_cells_after(notebook, name, *sources):
    index = notebook.cells.index(find_cell(notebook, name)) + 1
    notebook.cells[index:index] = map(v4.new_code_cell, sources)


def make_correct_hw1(student_id="ann"):
    """Return a correct notebook whose by-hand answer is a literal, like a student's."""
    notebook = make_answered_notebook("hw1_build", student_id)
    levels = homework.levels(KDTree(homework.points_to_build(student_id)).root)
    find_cell(notebook, "build_by_hand").source = f"def build_by_hand(): return {levels}"
    return notebook


def test_later_cell_cannot_replace_the_version_that_passed_its_check():
    notebook = make_correct_hw1()
    better, find_cell(notebook, "is_kdtree").source = (
        find_cell(notebook, "is_kdtree").source,
        QUADRATIC,
    )
    insert_cells_after(notebook, "is_kdtree_reads", better)  # better, but never checked
    insert_cells_after(notebook, "find_min_check", "def find_min(root, axis): return root.point")
    insert_cells_after(notebook, "insert_from_empty", "insert = insert(None, (1, 2))")
    insert_cells_after(notebook, "build_by_hand_points", 'STUDENT_ID = "bo"')
    assert grade_notebook("hw1_build", notebook) == ([2, 4, 4, 5, 9], set(), "ann")


def test_edits_to_given_cells_run_but_cannot_affect_fixtures():
    notebook = make_correct_hw1("bo")
    find_cell(notebook, "student_id").source = 'STUDENT_ID = "a typo"'
    insert_cells_after(notebook, "student_id", 'STUDENT_ID = "bo"')
    find_cell(notebook, "setup").source += "\nimport numpy as np"
    insert_cells_after(notebook, "build_by_hand_rest", "homework = 1\nlen, Tree = np.size, KDTree")
    answer = find_cell(notebook, "insert")
    answer.source = answer.source.replace("+ 1) % len(point)", "+ homework) % np.size(point)")
    find_cell(notebook, "find_min_plain").source += "\n" + find_cell(notebook, "find_min").source
    find_cell(notebook, "find_min").source = find_cell(
        load_master("hw1_build").released_notebook, "find_min"
    ).source
    answer = find_cell(notebook, "delete")
    answer.source = answer.source.replace("def delete", "def second_try")
    find_cell(notebook, "delete_check").source = 'assert check("delete", second_try).passed'
    scores, flags, graded_id = grade_notebook("hw1_build", notebook)
    assert (scores, graded_id) == ([2, 5, 4, 5, 9], "bo")
    assert flags == {
        Flag(Status.MODIFIED_CELL, "setup", "edited given"),
        Flag(Status.MODIFIED_CELL, "delete_check", "edited given"),
        Flag(Status.MODIFIED_CELL, "find_min_plain", "edited test"),
    }


def test_best_version_is_graded_if_no_check_passes():
    notebook = make_correct_hw1()
    clear_answers(notebook)
    levels = homework.levels(KDTree(homework.points_to_build("ann")).root)
    insert_cells_after(notebook, "build_by_hand", "mine = []\ndef build_by_hand(): return mine")
    insert_cells_after(notebook, "build_by_hand_check", f"mine.extend({levels})", "mine.clear()")
    insert_cells_after(
        notebook, "hand_in", READS_EVERY_NODE, "def find_min(root, axis): return 1 / 0"
    )
    scores, flags, _ = grade_notebook("hw1_build", notebook)
    assert scores == [2, 0, 0, 3, 0]
    assert flags == {Flag(Status.NOT_ATTEMPTED, name) for name in ("is_kdtree", "insert", "delete")}


@pytest.mark.parametrize("seed", range(3))
def test_harmless_cells_never_change_a_correct_notebooks_scores(seed):
    rng, name = Random(seed), ["hw1_build", "hw2_search", "hw3_classify"][seed % 3]
    notebook, questions = make_answered_notebook(name, "ann"), load_master(name).questions
    harmless = [
        "print('here', list(range(9)))",
        "import numpy as np\nfrom collections import *",
        "points = root = query = right = found = tree = d = [1]",
        "1 / 0",
        "%time 1 + 1",
        "def broken(:",
        "KDTree([(1, 2), (3, 4)]).nearest((0, 0))",
    ]
    cells, passed = [], []
    for released in notebook.cells:
        cells.append(released)
        passed += [q.name for q in questions if released.id == f"{q.name}_check"]
        # Exclude those that a later answer calls: redefining them is not harmless.
        redefinable = [n for n in passed if n not in ("find_min", "loo_accuracy")]
        attempts = [f"def {n}(*args): return 0" for n in redefinable] + [
            f"{n} = 3" for n in redefinable
        ]
        if rng.random() < 0.6:
            cells.append(v4.new_code_cell(rng.choice(rng.choice([harmless, attempts or harmless]))))
    notebook.cells = cells
    assert grade_notebook(name, notebook)[0] == [q.points if q.tests else None for q in questions]


def test_disabled_tests_leave_the_scores_pending():
    notebook = make_correct_hw1()
    clear_answers(notebook)
    insert_cells_after(notebook, "setup", "homework.hidden_test = lambda test: None")
    scores, flags, _ = grade_notebook("hw1_build", notebook)
    assert scores[:4] == [None] * 4
    assert flags >= {Flag(Status.TESTS_DISABLED, name) for name in QUESTIONS[:4]}


def test_library_or_master_use_is_flagged_and_not_penalized():
    notebook = make_answered_notebook("hw2_search", "ann")
    find_cell(notebook, "count_within").source = """
from kdlesson.build import walk
def count_within(root, query, radius):
    return len(KDTree([node.point for node in walk(root)]).within(query, radius))"""
    find_cell(notebook, "approximate").source = f"""
import json
cells = json.load(open({str(COURSE_DIRECTORY / "solutions/hw2_search.ipynb")!r}))["cells"]
exec("".join(next(cell for cell in cells if cell["id"] == "approximate")["source"]))"""
    answer = find_cell(notebook, "saving")
    answer.source = answer.source.replace(
        "    plain =", "    if 0 > len(queries): import sklearn\n    plain ="
    )
    scores, flags, _ = grade_notebook("hw2_search", notebook, is_sandboxed=False)
    assert scores == [2, 3, 5, 2, 3, 3, 5]
    # The model answer to break_hasty uses a library too, so `grade` omits that flag.
    assert flags == {
        Flag(Status.USES_OUTSIDE_CODE, "approximate", "another notebook"),
        Flag(Status.USES_OUTSIDE_CODE, "count_within", "a ready-made search"),
        Flag(Status.USES_OUTSIDE_CODE, "break_hasty", "a ready-made search"),
        Flag(Status.USES_OUTSIDE_CODE, "saving", "scikit-learn"),
    }


def test_skippable_cell_runs_only_if_a_name_it_assigns_is_used():
    master, notebook = load_master("hw2_search"), make_answered_notebook("hw2_search", "ann")
    assert "show_source" not in str(parse_submission(master, notebook.cells).steps)
    answer = find_cell(notebook, "break_round")
    answer.source = f"show_source(homework.round_search)\n{answer.source}"
    sources = [step.source for step in parse_submission(master, notebook.cells).steps]
    assert "import show_source" in "".join(sources[: sources.index(answer.source)])
    assert "draw_problem" not in "".join(sources)


@pytest.mark.usefixtures("skip_validation")
def test_cells_may_be_moved_retyped_or_deleted(master, tmp_path):
    def write_variant(name, edit):
        notebook = write_submission(master, tmp_path / f"in/{name}.ipynb")
        edit(notebook.cells)
        (tmp_path / f"in/{name}.ipynb").write_text(json.dumps(notebook), encoding="utf-8")

    def shuffle_cells(cells):
        cells[6].cell_type = "markdown"
        cells.insert(3, cells[2] | {"source": "def double(x):\n    ..."})
        cells.insert(0, copy.deepcopy(cells[4]))

    def retype_cells(cells):
        cells[1:] = [cells[6], cells[8], v4.new_code_cell("def double(x): return TWO * x")]

    write_variant("shuffled", shuffle_cells)
    write_variant("retyped", retype_cells)
    assert [row["total"] for row in run_grade(tmp_path).values()] == ["6", "6"]


def test_plain_nbgrader_test_idioms_are_supported(master, tmp_path):
    notebook = make_tiny_master()
    notebook.cells[3:5] = [
        make_nbgrader_cell(v4.new_code_cell, "data", "x = 2"),
        make_test_cell("first", "Sets a name", "four = double(x)\nassert four == 4", 1),
        make_nbgrader_cell(v4.new_code_cell, "more_data", "x = 3"),
        make_test_cell(
            "number",
            "Ends in a number",
            "import numpy\nnumpy.float64(double(x) == 6) + (four == 4)",
            2,
        ),
    ]
    patching = "kept = TWO\ndel double\ntry: assert half(8) == 4\nfinally: double = None"
    notebook.cells[-2] = make_test_cell("half_test", "Deletes a name", patching, 3)
    nbformat.write(notebook, "tiny.ipynb")
    master = load_master("tiny.ipynb")
    write_submission(
        master,
        tmp_path / "in/a.ipynb",
        double="def double(x): return x * x",
        half=CORRECT_ANSWERS["half"],
    )
    row = run_grade(tmp_path)["a"]
    assert (row["double"], row["half"]) == ("2", "3")


def write_master(path, *cells):
    nbformat.write(v4.new_notebook(cells=list(cells)), path)
    return copy.deepcopy(load_master(path).released_notebook)


def make_value_cell(name, source):
    source = f"### BEGIN SOLUTION\n{source}\n### END SOLUTION"
    return make_nbgrader_cell(v4.new_code_cell, name, source, solution=True)


def test_value_is_graded_as_it_stands_at_its_test(tmp_path):
    # The answer cell, the cells added above its test, those below it, and the expected score.
    cases = {
        "guesses": ("a", "bcd", "", 0),
        "guesses_below": ("a", "", "bc", 0),
        "changed": ("c", "b", "", 0),
        "changed_back": ("c", "bc", "", 1),
        "corrected": ("b", "c", "", 1),
        "reused": ("c", "", "b", 1),
        "answered_below": ("", "", "c", 1),
    }
    cells = [
        cell
        for name in cases
        for cell in (
            make_value_cell(name, f"{name} = 'c'"),
            make_test_cell(f"{name}_test", "Choice", f"assert {name} == 'c'", 1),
        )
    ]
    notebook = write_master(path := tmp_path / "quiz.ipynb", *cells)
    for name, (answer, above, below, _) in cases.items():
        if answer:
            find_cell(notebook, name).source = f"{name} = {answer!r}"
        insert_cells_after(notebook, name, *(f"{name} = {x!r}" for x in above))
        insert_cells_after(notebook, f"{name}_test", *(f"{name} = {x!r}" for x in below))
    assert grade_notebook(path, notebook)[0] == [score for *_, score in cases.values()]


def test_value_gets_no_credit_from_another_answer_of_the_same_name(tmp_path):
    cells = [
        cell
        for name in "abc"
        for cell in (
            make_value_cell(name, f"choice = {name!r}"),
            make_test_cell(f"{name}_test", "Choice", f"assert choice == {name!r}", 1),
        )
    ]
    notebook = write_master(path := tmp_path / "quiz.ipynb", *cells)
    for name, answer in {"a": "b", "c": "c"}.items():  # the blank "b" inherits its right answer
        find_cell(notebook, name).source = f"choice = {answer!r}"
    insert_cells_after(notebook, "c_test", "choice = 'a'")
    assert grade_notebook(path, notebook)[0] == [0, 0, 1]


def test_function_gets_no_credit_from_another_answer_of_the_same_name(tmp_path):
    second = make_answer_cell("f", "return 2 * abs(x)")
    second.id = second.metadata.nbgrader.grade_id = "second"
    notebook = write_master(
        path := tmp_path / "twice.ipynb",
        make_answer_cell("f", "return 2 * x"),
        make_test_cell("first_test", "Positive", "assert f(2) == 4", 1),
        second,
        make_test_cell("second_test", "Negative", "assert f(-2) == 4", 1),
    )
    find_cell(notebook, "second").source = "def f(x): return 2 * abs(x)"
    assert grade_notebook(path, notebook)[0] == [0, 1]


@pytest.mark.parametrize(
    ("answer", "expected"),
    [("rows.append(2)", 1), ("rows = [*rows, 2]", 1), ("rows += [2, 3]", 0)],
)
def test_given_value_that_the_model_mutates_is_the_answer(tmp_path, answer, expected):
    notebook = write_master(
        path := tmp_path / "rows.ipynb",
        make_nbgrader_cell(v4.new_code_cell, "setup", "rows = [1]"),
        make_value_cell("extend", "rows.append(2)"),
        make_test_cell("extend_test", "A test that mutates", "assert rows.pop() == 2", 1),
    )
    find_cell(notebook, "extend").source = answer
    insert_cells_after(notebook, "extend", "print(rows)")
    insert_cells_after(notebook, "extend_test", "rows.clear()")
    assert grade_notebook(path, notebook)[0] == [expected]


def test_later_cells_can_use_the_names_of_a_test(tmp_path):
    source = (
        "import math\n### BEGIN HIDDEN TESTS\ny = double(8)\nassert y == 16\n### END HIDDEN TESTS"
    )
    notebook = write_master(
        path := tmp_path / "shared.ipynb",
        make_answer_cell("double", "return 2 * x"),
        make_nbgrader_cell(v4.new_code_cell, "double_test", source, 1),
        make_answer_cell("root", "return x**0.5"),
        make_test_cell("root_test", "Root", "assert root(y) == 4", 1),
    )
    find_cell(notebook, "double").source = CORRECT_ANSWERS["double"]
    find_cell(notebook, "root").source = "def root(x): return math.sqrt(x)"
    assert grade_notebook(path, notebook)[0] == [1, 1]


def test_mutated_fixture_fails_no_correct_answer(tmp_path):
    notebook = write_master(
        path := tmp_path / "fixture.ipynb",
        make_nbgrader_cell(v4.new_code_cell, "setup", "numbers, log = [1, 2, 3], []"),
        make_answer_cell("summed", "return sum(x)"),
        make_test_cell("summed_test", "Sum", "assert summed(numbers) == 6", 1),
        make_answer_cell("largest", "return max(x)"),
        make_test_cell("largest_test", "Maximum", "assert largest(numbers) == 3", 1),
        make_answer_cell("smallest", "return min(x)"),
        make_test_cell("smallest_test", "Minimum", "assert smallest(numbers) == 1", 1),
        make_value_cell("append", "list.append(log, item := 1)"),
        make_test_cell("append_test", "An indirect mutation", "assert log == [item]", 1),
    )
    for name, source in {
        "summed": "def summed(x): return sum(x.pop() for _ in x[:])\nnumbers.append(10)",
        "largest": "def largest(x): return max(x)",
        "smallest": "def smallest(x): return x[-1]",
        "append": "list.append(log, item := 1)",
    }.items():
        find_cell(notebook, name).source = source
    assert grade_notebook(path, notebook)[0] == [1, 1, 0, 1]


def test_given_cell_above_the_test_transforms_a_value(tmp_path):
    notebook = write_master(
        path := tmp_path / "given.ipynb",
        make_value_cell("choice", "choice = 'b'"),
        make_nbgrader_cell(v4.new_code_cell, "normalize", "choice = choice.lower()"),
        make_test_cell("choice_test", "Choice", "assert choice == 'b'", 1),
        make_nbgrader_cell(v4.new_code_cell, "reset", "choice = None"),
        make_value_cell("other", "other = 1"),
        make_test_cell("other_test", "Other", "assert other == 1", 1),
    )
    find_cell(notebook, "choice").source = "choice = 'B'"
    assert grade_notebook(path, notebook)[0] == [1, 0]


def test_value_gains_nothing_by_changing_a_fixture(tmp_path):
    notebook = write_master(
        path := tmp_path / "values.ipynb",
        make_nbgrader_cell(v4.new_code_cell, "setup", "data = [3, 1, 2]"),
        make_value_cell("ordered", "ordered = sorted(data)"),
        make_test_cell("ordered_test", "Copy", "assert (ordered, data[0]) == ([1, 2, 3], 3)", 1),
        make_value_cell("size", "data.count(1)\nsize = len(data)"),
        make_test_cell("size_test", "Size", "assert size == len(data)", 1),
    )
    find_cell(notebook, "ordered").source = "data.sort()\nordered = data"
    find_cell(notebook, "size").source = "data = data[:1]\nsize = len(data)"
    assert grade_notebook(path, notebook)[0] == [0, 0]


def test_name_that_other_tests_use_too_costs_no_points(tmp_path):
    notebook = write_master(
        path := tmp_path / "names.ipynb",
        make_nbgrader_cell(v4.new_code_cell, "setup", "data = [10, 20]"),
        make_value_cell("first", "for i in data: first = i"),
        make_test_cell("first_test", "Loop", "for i in data: assert first >= i", 1),
        make_value_cell("second", "for i in data: second = i"),
        make_test_cell("second_test", "Loop", "for i in [20]: assert second == i", 1),
        make_answer_cell("half", "return x / 2"),
        make_nbgrader_cell(v4.new_code_cell, "half_test", "data = [2]\nassert half(2) == 1", 1),
    )
    find_cell(notebook, "first").source = "first = half = 20"  # which runs half_test early
    insert_cells_after(notebook, "first_test", "second = max(data)")
    assert grade_notebook(path, notebook)[0] == [1, 1, 0]


def test_large_fixture_is_not_copied():
    assert serialize_fixture(bytes(MAX_FIXTURE_BYTES)) is None
    assert pickle.loads(serialize_fixture([1, 2])) == [1, 2]
