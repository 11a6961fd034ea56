"""The three assignments: their released notebooks, visible checks and hidden tests."""

import ast
import contextlib
import io
import re
import warnings

import pytest
from other_answers import CORRECT_ANSWERS, INCORRECT_ANSWERS
from synthetic_class import PARENTS_ONLY, find_cell, make_answered_notebook, read_notebook

from kdlesson import KDTree, Node, homework
from kdlesson.cli import main
from kdlesson.exercises import check
from kdlesson.exercises.catalog import find_exercise
from kdlesson.formatting.numbers import format_point

pytest.importorskip("nbgrader")
from kdlesson.grading.master import get_grade_id, load_master  # noqa: E402
from kdlesson.grading.submissions.steps import SKIP_TAG  # noqa: E402

ASSIGNMENTS = ["hw1_build", "hw2_search", "hw3_classify"]
MASTERS = {name: load_master(name) for name in ASSIGNMENTS}
QUESTIONS = {
    q.name: (master, q) for master in MASTERS.values() for q in master.questions if q.tests
}


def run_answers(question, source):
    """Return the namespace after running the master's answers, with `source` for `question`."""
    master, _ = QUESTIONS[question]
    namespace = {"STUDENT_ID": "made-up-1"}
    setup_cells = ["setup"] + ["trace_by_hand_points"] * (master.name == "hw2_search")
    for name in setup_cells + [q.name for q in master.questions if q.tests]:
        exec(source if name == question else find_cell(master.notebook, name).source, namespace)
    return namespace


def score_answer(question, source):
    """Return the score of each part. The tests run in this process, to avoid starting kernels."""
    master, spec = QUESTIONS[question]
    namespace, scores = run_answers(question, source), []
    for part in spec.tests:
        scores.append(0)
        with contextlib.suppress(Exception), contextlib.redirect_stdout(io.StringIO()):
            exec(find_cell(master.notebook, part.name).source, namespace)
            scores[-1] = part.points
    return scores


def run_visible_check(question, source):
    namespace = run_answers(question, source)
    return eval(find_cell(QUESTIONS[question][0].notebook, f"{question}_check").source, namespace)


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_released_notebook_matches_master(name):
    def summarize_cells(notebook):
        return [(c.cell_type, c.source, c.metadata) for c in notebook.cells]

    advice = f"Run: kdlesson release {name} --out notebooks/homework"
    assert summarize_cells(read_notebook("homework", name)) == summarize_cells(
        MASTERS[name].released_notebook
    ), advice


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_released_notebook_has_no_solution_or_hidden_test(name):
    released = read_notebook("homework", name)
    region_count = 0
    for original in MASTERS[name].notebook.cells:
        source = find_cell(released, original.id).source
        for region in re.findall(r"BEGIN [A-Z]+(.*?)END [A-Z]+", original.source, re.S):
            region_count += 1
            assert not any(line in source for line in region.splitlines() if len(line) > 15)
    assert region_count > 10
    for question in MASTERS[name].questions:
        for part in question.tests:
            assert not ast.parse(find_cell(released, part.name).source).body
        if question.tests:
            (output,) = find_cell(released, f"{question.name}_check").outputs
            assert "not attempted yet" in output.data["text/plain"]


def test_visible_checks_have_no_solution():
    assert all(
        find_exercise(name).solution is None for name in QUESTIONS if not name.endswith("by_hand")
    )


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_points_in_prose_match_metadata(name):
    master = MASTERS[name]
    prose = "\n".join(c.source for c in master.released_notebook.cells)
    assert not re.search(r"out of \d|\.ipynb", prose)  # an edited master would invalidate these
    headings = re.findall(r"^## \d.*\((.*)\)", prose, re.M)
    heading_points = [
        int(n) * (1 + ("each" in text)) for text in headings for n in re.findall(r"\d+", text)
    ]
    assert sum(heading_points) == master.points
    for test in master.released_notebook.cells:
        if test.cell_type == "code" and test.metadata.get("nbgrader", {}).get("grade"):
            assert f"worth {test.metadata.nbgrader.points} point" in test.source, get_grade_id(test)


@pytest.mark.parametrize("question", QUESTIONS)
def test_stub_scores_zero(question):
    assert not any(
        score_answer(question, find_cell(QUESTIONS[question][0].released_notebook, question).source)
    )


@pytest.mark.parametrize(("question", "style"), CORRECT_ANSWERS)
def test_alternative_correct_answer_gets_full_score(question, style):
    source = CORRECT_ANSWERS[question, style]
    assert score_answer(question, source) == [part.points for part in QUESTIONS[question][1].tests]
    assert run_visible_check(question, source).passed


@pytest.mark.parametrize(("question", "bug"), INCORRECT_ANSWERS)
def test_incorrect_answer_gets_expected_scores(question, bug):
    old, new, expected_scores, fails_visible_check = INCORRECT_ANSWERS[question, bug]
    solution = find_cell(make_answered_notebook(QUESTIONS[question][0].name, ""), question).source
    assert old is None or old in solution
    source = new if old is None else solution.replace(old, new)
    assert score_answer(question, source) == expected_scores
    assert run_visible_check(question, source).passed != fails_visible_check


@pytest.mark.parametrize(
    ("question", "old", "new", "part", "message"),
    [
        ("count_within", "point) <=", "point) <", 1, "Likely causes: .* in counting a point"),
        ("saving", "read(search", "read(nearest_by_cell", 0, "Likely causes: not measuring"),
    ],
)
def test_feedback_lists_the_actual_cause(question, old, new, part, message):
    master, spec = QUESTIONS[question]
    namespace = run_answers(question, find_cell(master.notebook, question).source.replace(old, new))
    with pytest.raises(AssertionError, match=message):
        exec(find_cell(master.notebook, spec.tests[part].name).source, namespace)


@pytest.mark.parametrize("question", ["build_by_hand", "trace_by_hand"])
@pytest.mark.parametrize(
    ("student_id", "message"), [("other", "points of the id"), (" ", "is blank")]
)
def test_by_hand_feedback_reports_an_id_mismatch(question, student_id, message):
    master, spec = QUESTIONS[question]
    namespace = run_answers(question, find_cell(master.notebook, question).source)
    answer = namespace[question]()
    namespace |= {question: lambda: answer, "STUDENT_ID": student_id}
    for part in spec.tests:
        with pytest.raises(AssertionError, match=message):
            exec(find_cell(master.notebook, part.name).source, namespace)


@pytest.mark.parametrize("question", QUESTIONS)
def test_output_and_warnings_do_not_affect_the_score(question):
    master, spec = QUESTIONS[question]
    answer = ast.parse(find_cell(master.notebook, question).source)
    output_statements = ast.parse("import warnings; print(locals()); warnings.warn('!')").body
    for function in [node for node in ast.walk(answer) if isinstance(node, ast.FunctionDef)]:
        function.body[:0] = output_statements
    with warnings.catch_warnings(action="ignore"):
        assert sum(score_answer(question, ast.unparse(answer))) == spec.points


@pytest.mark.parametrize(
    ("question", "helper"), [("delete", "find_min"), ("best_k", "loo_accuracy")]
)
@pytest.mark.parametrize("body", ["...", "1 / 0", "return args[0]"])
def test_bug_in_earlier_answer_does_not_affect_the_score(question, helper, body):
    master, spec = QUESTIONS[question]
    source = f"def {helper}(*args): {body}\n{find_cell(master.notebook, question).source}"
    assert sum(score_answer(question, source)) == spec.points


def test_answer_may_use_extra_parameters_of_its_helper():
    source = find_cell(MASTERS["hw1_build"].notebook, "delete").source.replace(
        "axis)\n", "axis, 0)\n"
    )
    assert "find_min(node.right, axis, 0)" in source
    source += "\nplain = find_min\ndef find_min(root, axis, depth=0): return plain(root, axis)"
    assert score_answer("delete", source) == [1, 3, 3, 2]


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_cells_skipped_in_grading_assign_no_variables(name):
    for released_cell in MASTERS[name].released_notebook.cells:
        if SKIP_TAG in released_cell.metadata.get("tags", []):
            kinds = {type(statement) for statement in ast.parse(released_cell.source).body}
            assert kinds <= {ast.Expr, ast.ImportFrom}, released_cell.id


def test_numbers_in_model_analysis_match_computed_accuracy():
    master = MASTERS["hw3_classify"]
    accuracy = run_answers("best_k", "")["loo_accuracy"]
    *versions, sexes = homework.penguins_by_sex()
    model = find_cell(master.notebook, "analysis").source
    for points, pattern in zip(versions, ["K is {}, with an accuracy of", "K = {}, with"]):
        scores = {k: accuracy(points, sexes, k) for k in (1, 3, 5, 9, 15, 31, 101, 332)}
        best = max(scores, key=scores.get)
        assert f"{pattern.format(best)} {scores[best]:.3f}" in model
        assert scores[332] == 168 / 333


def test_delete_may_call_its_own_find_min_on_an_empty_tree():
    source = find_cell(MASTERS["hw1_build"].notebook, "delete").source
    source = source.replace("if node.right is None:", "if find_min(node.right, axis) is None:")
    source += "\ndef find_min(root, axis): return root and root.point"
    assert score_answer("delete", source) == [1, 3, 3, 2]


def test_printing_points_does_not_count_as_reads():
    print_source = "def show(n):\n    if n:\n        print(n.point), show(n.left), show(n.right)\n"
    source = find_cell(MASTERS["hw1_build"].notebook, "delete").source
    assert score_answer(
        "delete", print_source + source.replace("return remove(", "show(root); return remove(")
    )[3]


@pytest.mark.parametrize(
    ("question", "old", "new", "pattern"),
    [
        (
            "delete",
            "return remove(",
            "assert is_kdtree(root); return remove(",
            "1,023 nodes.* over .* 511",
        ),
        (
            "is_kdtree",
            "d = len",
            "root and root.point[0] == 199 and [root.point for _ in range(6000)]; d = len",
            "over .* 6,000",
        ),
        ("nearest_by_cell", "list(corner)", "list(query)", "100% .* over .* 70%"),
        ("approximate", " * (1 + eps)", "", "100% .* over .* 40%"),
    ],
)
def test_check_compares_reads_with_the_limit(question, old, new, pattern):
    solution = find_cell(MASTERS[QUESTIONS[question][0].name].notebook, question).source
    wasteful = solution.replace(old, new)
    assert "within the limit" in run_visible_check(question, solution).message
    assert re.search(pattern, run_visible_check(question, wasteful).message)


@pytest.mark.parametrize(
    ("question", "old", "new"),
    [
        ("is_kdtree", "[-math.inf]", "[0]"),
        ("is_kdtree", "math.inf", "999999"),
        ("is_kdtree", "zip(low,", "zip(low[:3],"),
        ("count_within", "math.dist(query, root.point)", "math.dist(query[:3], root.point[:3])"),
        ("approximate", "if math.dist(query, node", "if 0 < math.dist(query, node"),
        (
            "weighted_vote",
            "in zip(labels, distances)",
            "in sorted(zip(labels, distances), key=lambda p: p[::-1])",
        ),
        (
            "loo_accuracy",
            "max(votes, key=votes.count)",
            "next((v for v in votes if 2 * votes.count(v) >= k), None)",
        ),
        ("best_k", "sorted(ks)", "range(min(ks), max(ks) + 1)"),
        ("best_k", "sorted(ks)", "sorted(ks, key=lambda k: (k % 2 == 0, k))"),
    ],
)
def test_check_fails_an_answer_that_is_wrong_only_on_an_edge_case(question, old, new):
    solution = find_cell(QUESTIONS[question][0].notebook, question).source
    assert old in solution
    assert run_visible_check(question, solution.replace(old, new)).status == "failed"


@pytest.mark.parametrize(
    ("answer", "limit"),
    [
        ("[(i, 0) for i in range(11)], (0, 0), 1", "at most 10 points"),
        ("[(1, 1)], (0, 0), 0.5", "p must"),
    ],
)
def test_invalid_counterexample_reports_the_violated_limit(answer, limit):
    namespace = run_answers("break_round", f"def break_round(): return {answer}")
    with pytest.raises(AssertionError, match=limit):
        exec(find_cell(MASTERS["hw2_search"].notebook, "break_round_fails").source, namespace)


def test_tree_to_trace_has_a_text_alternative():
    (output,) = find_cell(read_notebook("homework", "hw2_search"), "trace_by_hand_picture").outputs
    assert (
        f"Root: {format_point(homework.search_to_trace('')[0].root.point)}"
        in output.data["text/html"]
    )


def test_count_within_reports_a_missed_boundary_point():
    source = find_cell(MASTERS["hw2_search"].notebook, "count_within").source.replace("<=", "<")
    assert "is on the boundary" in run_visible_check("count_within", source).message


def test_is_kdtree_identifies_the_children_only_mistake():
    assert run_visible_check("is_kdtree", PARENTS_ONLY).mistake == "children-only"


@pytest.mark.parametrize("search", [homework.round_search, homework.hasty_search])
def test_breakable_search_passes_the_nearest_check(search):
    assert check("nearest", search).passed


def test_by_hand_problems_are_distinct_and_equal_in_size():
    ids = [f"2027{i:04}" for i in range(100)]
    assert len({tuple(homework.points_to_build(i)) for i in ids}) == 100
    traces = [tree.trace(query) for tree, query in map(homework.search_to_trace, ids)]
    assert len({tuple(trace.measured) for trace in traces}) == 100
    assert {(len(trace.measured), len(trace.pruned)) for trace in traces} == {(7, 2)}


@pytest.mark.parametrize("student_id", ["ab123", " AB 123\n", "ａｂ１２３"])
def test_by_hand_problems_are_stable_for_a_normalized_id(student_id):
    # Homework that was submitted before an upgrade must get the same score after it.
    assert homework.points_to_build(student_id)[:3] == [(1, 18), (8, 9), (20, 17)]
    tree, query = homework.search_to_trace(student_id)
    assert (tree.root.point, query) == ((13.0, 8.0), (9.5, 3.5))


def test_only_the_key_contains_the_answers(tmp_path):
    def read_page(name):
        return (tmp_path / name).read_text(encoding="utf-8").replace("&nbsp;", " ")

    for name in "hw1_build", "hw2_search":
        assert main(["sheets", name, "<b>学生", "--seed=", "--out", str(tmp_path)]) == 0
        assert "&lt;b&gt;学生" in read_page(f"{name}-problems.html")
        assert "Name: ___" in read_page(f"{name}-problems.html")
    root = KDTree(homework.points_to_build("<b>学生")).root
    tree, query = homework.search_to_trace("<b>学生")
    for name, answer in [
        ("hw1_build", f"Depth 0: {format_point(root.point)}"),
        ("hw2_search", " ".join(map(format_point, tree.trace(query).measured))),
    ]:
        assert answer in read_page(f"{name}-key.html")
        assert answer not in read_page(f"{name}-problems.html")


def test_wrong_axis_report_names_two_distinct_points():
    def insert(root, point):
        if root is None:
            return Node(point, 0)
        side = "left" if point[root.axis] < root.point[root.axis] else "right"
        setattr(root, side, insert(getattr(root, side), point))
        return root

    sentence = next(line for line in str(check("insert", insert)).splitlines() if "child" in line)
    assert len(set(re.findall(r"\([-\d., ]+\)", sentence))) == 2
