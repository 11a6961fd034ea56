"""The replay steps through what a function read, and marks where it lost a true neighbor."""

import html
import json
import math
import re
import subprocess
import sys
from importlib.metadata import packages_distributions
from pathlib import Path
from random import Random

import pytest
from artist_lookup import find_artists, list_vertices
from solutions import as_nearest, define, styles
from solutions.searches import (
    EITHER,
    LEAF_FIRST_HEAP,
    MERGING,
    PRIORITY_QUEUE,
    RIGHT,
    STACK_NUMPY,
    TOP_DOWN,
)

from kdlesson import KDTree, Node
from kdlesson.datasets import EXAMPLE_A
from kdlesson.exercises import check, replay
from kdlesson.exercises.catalog.k_nearest import k_nearest
from kdlesson.exercises.catalog.nearest import nearest
from kdlesson.exercises.exercise import random_points
from kdlesson.exercises.search_picture import WRONGLY_SKIPPED
from kdlesson.figures import style

TREE, Q = KDTree(EXAMPLE_A), (8.9, 4)
NO_BACKTRACKING = EITHER["no-backtracking"][0]


def collect_sentences(view):
    """Return each step's sentence. Each step must draw without error and change the picture."""
    sentences, pictures = [], []
    for step in range(view.step.max + 1):
        view.step.value = step
        assert not view.error.value
        sentences.append(view.sentence)
        pictures.append(view.png)
    assert not view.steps.analysis.events or all(
        a != b for a, b in zip(pictures[:-2], pictures[1:-1])
    )
    return sentences


def list_event_points(view, is_read):
    analysis = view.steps.analysis
    return [node.point for node in analysis.events if (node in analysis.reads) == is_read]


def get_marked_points(view, marker):
    """Return the points that have `marker` in the plane."""
    return set(map(tuple, list_vertices(view.picture.plane, marker)))


@pytest.mark.parametrize("k", [1, 3, 9])
def test_replay_of_reference_solution_matches_trace(k):
    view, trace = replay(k_nearest, TREE.root, Q, k), TREE.trace(Q, k)
    assert (list_event_points(view, is_read=True), list_event_points(view, is_read=False)) == (
        trace.measured,
        trace.pruned,
    )
    sentences = collect_sentences(view)
    assert (
        not view.steps.fault_step
        and not view.steps.trial.fault
        and "(10, 4) at 1.1" in sentences[-1]
    )
    expected = {neighbor.point for neighbor in trace.neighbors}
    assert (
        get_marked_points(view, style.CANDIDATE)
        == get_marked_points(view, style.EXPECTED)
        == expected
    )
    assert get_marked_points(view, style.VISITED) == set(trace.measured)


@pytest.mark.parametrize("source", RIGHT[:9])
def test_correct_search_has_no_fault_step_with_ties(source):
    view = replay(define(source), KDTree(random_points(Random(1), 14, 2, 2, grid=True)), (1, 1), 2)
    for k in (1, 3, 4, 8):
        view.k.value = k
        assert (
            not view.steps.analysis.loss
            and not view.steps.fault_step
            and not view.steps.trial.fault
        )


def test_marks_wrong_skip_at_its_step():
    view = replay(as_nearest(define(*NO_BACKTRACKING)), TREE.root, Q)
    sentences = collect_sentences(view)
    view.jump.click()
    assert "goes wrong" in view.sentence
    (step,) = [i for i, sentence in enumerate(sentences) if "goes wrong" in sentence]
    assert f"Watch step {step}." in sentences[0]
    assert (
        "right subtree of (9, 10)" in sentences[step] and "holds (10, 4) at 1.1" in sentences[step]
    )
    for position in (step - 1, step):
        view.step.value = position
        shades = [find_artists(axes, WRONGLY_SKIPPED) for axes in view.picture.figure.axes]
        assert [len(shade) > 0 for shade in shades] == [position == step] * 2
    assert "It returned (8, 5)" in sentences[-1] and sentences[-1].endswith("The gap is only 0.1.")


def test_lost_neighbor_is_attributed_to_its_read():
    sentences = collect_sentences(
        replay(define(TOP_DOWN, "elif d <", "elif 0 >= d <"), TREE.root, Q, 2)
    )
    assert "goes wrong" not in "".join(sentences)
    assert "(10, 4) at 1.1. This is a true neighbor, but it will be missing" in "".join(sentences)


def test_each_slider_reruns_function():
    view = replay(define(MERGING), TREE, Q, 2)
    view.step.value = view.step.max
    for slider in [view.k, *view.query.coordinates]:
        stops = list(slider.stops.values())
        for slider.value in stops[:: len(stops) // 3]:
            expected = TREE.nearest(view.query.value, view.k.value)
            distances = sorted(
                map(view.steps.analysis.compute_distance, view.steps.analysis.returned)
            )
            assert distances == pytest.approx([neighbor.distance for neighbor in expected])
            assert not view.steps.trial.fault and not view.error.value


def test_query_keeps_precision_until_clicked():
    view = replay(k_nearest, TREE.root, (8.96123, 4.04), 1)
    view.k.value = 2
    assert view.steps.analysis.query == (8.96123, 4.04) and "(8.96123, 4.04)" in view.sentence
    view.query.snap_to(3, 8)
    assert "(3, 8) at 0" in repr(view)


def get_code_view(view, step):
    """Return the highlighted line at `step`, and all the text beside the picture."""
    view.step.value = step
    highlighted = re.search("<mark[^>]*>(.*?)</mark>", view.details)
    return highlighted and html.unescape(highlighted[1]).strip(), html.unescape(
        re.sub("<[^>]*>", "", view.details)
    )


@pytest.mark.parametrize(
    ("source", "read", "skip", "variable"),
    [
        (styles.CLOSURE, "d = math.dist(", "if gap < best_d:", "best_d = 1.345"),
        (styles.PASSES_BEST, "d = squared(", "if dx * dx < best[0]:", "dx = -3"),
        (styles.CLASS, "split = node.point", "if self.reaches(", "distance=1.345"),
        (styles.PATH, "if query[node.axis] <=", "if abs(query[axis] -", "radius = 1.345"),
        (STACK_NUMPY, "d = np.linalg.norm(", "if node is None or (", "gap = 3"),
        (PRIORITY_QUEUE, "best = sorted(", "if len(best) == k and bound >", "bound = 3"),
    ],
)
def test_highlights_line_and_variables_of_each_event(source, read, skip, variable):
    view = replay(define(source), TREE.root, Q)
    steps = {node.point: step for step, node in enumerate(view.steps.analysis.events, 1)}
    highlighted, text = get_code_view(view, steps[8, 5])
    assert highlighted.startswith(read) and "node = Node((8, 5), axis=0)" in text
    highlighted, text = get_code_view(view, steps[3, 8])
    assert highlighted.startswith(skip) and variable in text


def test_replays_function_without_source():
    namespace = {"math": math}
    exec(styles.CLOSURE, namespace)
    view = replay(namespace["f"], TREE.root, Q)
    assert "Its answer is right" in collect_sentences(view)[-1]
    assert get_code_view(view, 2) == (
        None,
        "True neighbor: (10, 4) at 1.1Visited so far: (9, 10) → (5, 7)",
    )


def test_shows_first_unnecessary_visit():
    view = replay(define(styles.CLOSURE, "abs(diff)", "diff"), TREE.root, Q)
    assert "is right" not in repr(view) and "first unnecessary visit is at step 5" in repr(view)
    view.jump.click()
    assert "(3, 8) at 7.128. This visit is unnecessary" in view.sentence
    highlighted, text = get_code_view(view, view.step.value)
    assert (
        highlighted == "if gap < best_d:" and "was true, with gap = -3 and best_d = 1.345" in text
    )


def test_escapes_learner_source():
    view = replay(define(styles.CLOSURE, "node.point)", "node.point)  # <script>"), TREE.root, Q)
    view.step.value = 1
    assert "&lt;script&gt;" in view.caption.value and "<script>" not in view.caption.value


@pytest.mark.parametrize(("n", "d"), [(1, 2), (6, 1), (12, 3), (12, 5), (400, 2)])
def test_replays_any_size_and_dimension(n, d):
    query, *points = random_points(Random(n), n + 1, d)
    assert "Its answer is right" in collect_sentences(replay(nearest, KDTree(points), query))[-1]


def test_does_not_modify_custom_tree():
    root = Node([1, 1], 1, right=Node([2, 2], 1, right=Node([3, 3], 0)))
    view = replay(define(TOP_DOWN, "visit(root, 0)", "visit(root, 0); root.right = None"), root, Q)
    assert list_event_points(view, is_read=True) == [
        (1, 1),
        (2, 2),
        (3, 3),
    ] and "changed the tree" in repr(view)
    assert root.point == [1, 1] and root.right


@pytest.mark.parametrize(
    "function",
    [lambda root, query, k=2: nearest(root, query), lambda root, q, n=3: k_nearest(root, q, n)],
)
def test_optional_third_parameter_is_k_only_for_list_result(function):
    assert "Its answer is right: (10, 4) at 1.1." in repr(replay(function, TREE.root, Q))


@pytest.mark.parametrize(
    ("line", "expected_text"),
    [
        ("...", "Not attempted yet"),
        ("raise NotImplementedError", "Not attempted yet"),
        ("while root.point: print(query)", "It kept running"),
        ("return root.point and f(root, query)", "It kept calling itself"),
        ("return root.point['<script>']", "It raised TypeError"),
        ("return root.point and '<script>'", "It returned '<script>'"),
        ("return root", "A node is not a point"),
    ],
)
def test_replays_failing_function_up_to_its_error(line, expected_text, capsys):
    view = replay(define(f"def f(root, query):\n    {line}"), TREE.root, Q)
    assert expected_text in collect_sentences(view)[-1]
    assert "<script>" not in view.caption.value and not capsys.readouterr().out


@pytest.mark.parametrize(
    ("args", "expected_text"),
    [
        (((10, 4), TREE.root, Q), "function must be callable"),
        ((nearest, EXAMPLE_A, Q), "Node"),
        ((nearest, TREE.root, (1, 2, 3)), "coordinates"),
        ((k_nearest, TREE.root, Q, 10), "9"),
        ((nearest, TREE.root, Q, 3), r"function .* \(root, query, k\)"),
    ],
)
def test_rejects_invalid_arguments(args, expected_text):
    with pytest.raises((TypeError, ValueError), match=expected_text):
        replay(*args)


def run_replay_code(report, function):
    namespace = {function.__name__: function}
    *lines, last = report.example.replay_code.splitlines()
    exec("\n".join(lines), namespace)
    return eval(last, namespace)


def test_report_replays_shrunk_case():
    function = define(LEAF_FIRST_HEAP, "diff * diff", "abs(diff)")
    report = check("k_nearest", function)
    for view in (report.replay(), run_replay_code(report, function)):
        assert collect_sentences(view)[-1].endswith(report.finding) and view.steps.fault_step


FIXES = [
    (
        "count < k:\n            insert(node.point)",
        "count < k:\n            insert(node.point); count += 1",
    ),
    ("if count == k and", "elif count == k and"),
    ("math.dist(node.point, best[-1])", "math.dist(query, best[-1])"),
]


def define_buggy_search(fix_count):
    """Define the buggy search of lesson 04, with its first `fix_count` bugs fixed."""
    lesson = Path(__file__).parents[2] / "notebooks" / "04_k_nearest.ipynb"
    cells = ("".join(cell["source"]) for cell in json.loads(lesson.read_bytes())["cells"])
    (cell,) = (cell for cell in cells if "def buggy_search" in cell)
    return define(cell.split("\n\n\n")[1], *sum(FIXES[:fix_count], ()), name="buggy_search")


@pytest.mark.parametrize(
    ("fix_count", "mistake", "expected_finding", "expected_summary"),
    [
        (0, None, "That is 2 points, but K is 1", "visited 9 of 9 points"),
        (1, "double-insert", "It repeats", "It repeats (8, 5)"),
        (2, "distance-from-node", "but did not return it", "Its answer is right"),
    ],
)
def test_reports_each_bug_of_lesson_search(fix_count, mistake, expected_finding, expected_summary):
    function = define_buggy_search(fix_count)
    report = check("k_nearest", function)
    assert report.mistake == mistake and expected_finding in report.finding
    assert len(report.example.points) <= 3 and report.picture()
    assert expected_finding in collect_sentences(run_replay_code(report, function))[-1]
    assert expected_summary in collect_sentences(replay(function, TREE.root, Q, k=3))[-1]


def test_code_from_a_later_visit_says_so():
    steps = check("k_nearest", define_buggy_search(1)).create_steps()
    assert steps.format_step(steps.fault_step).startswith("Visit 1:")
    assert "Later, after visit 2, the highlighted test" in steps.render_step(steps.fault_step)


def test_lesson_search_passes_after_all_fixes():
    assert check("k_nearest", define_buggy_search(3)).passed


def test_oversized_result_shows_last_variables():
    view = replay(define_buggy_search(0), TREE.root, Q, k=3)
    view.jump.click()
    highlighted, text = get_code_view(view, view.step.value)
    assert (
        "K is 3" in view.sentence and highlighted.startswith("distance =") and "count = 0" in text
    )
    assert "node = Node((11, 14)" in text


def test_shows_only_referenced_globals():
    function = define(styles.CLOSURE, "abs(diff)", "abs(diff) * SCALE")
    function.__globals__.update(point="left by a loop", SCALE=1)
    _, text = get_code_view(replay(function, TREE.root, Q), 1)
    assert "SCALE = 1" in text and "left by a loop" not in text


def test_truncates_long_function():
    """In JupyterLab at 1366 x 625, nine lines fit with the sentence and the variables."""
    _, text = get_code_view(replay(define_buggy_search(0), TREE.root, Q, k=3), 2)
    assert "def visit" in text and "best.pop()" in text and text.count("insert(node.point)") == 1


def test_check_and_replay_steps_import_only_numpy():
    program = """
import sys
preloaded = set(sys.modules)
from solutions import define, styles
from kdlesson.exercises import check

function = define(styles.CLOSURE, "abs(diff)", "diff ** 2")
report = check("nearest", function)
assert report.line in report.message and report.render_html()
steps = report.create_steps()
assert steps.format_step(steps.fault_step) and "<mark" in steps.render_step(steps.fault_step)
assert check("nearest", define("def f(root, query):\\n    while True: pass")).fault.kind == "loop"
print(*{name.partition(".")[0] for name in set(sys.modules) - preloaded})
"""
    output = subprocess.check_output(
        [sys.executable, "-c", program], cwd=Path(__file__).parent, text=True
    )
    assert set(output.split()) & packages_distributions().keys() <= {"kdlesson", "numpy"}


def test_bug_step_highlights_the_line_that_the_report_quotes():
    report = check("k_nearest", define_buggy_search(2))
    view = report.replay()
    highlighted, _ = get_code_view(view, view.steps.fault_step)
    assert view.jump.description == "Go to the bug"
    assert "math.dist(node.point, best[-1])" in highlighted and highlighted in report.evidence


def test_replay_shows_the_frame_that_raised():
    def descend(node, query):
        split = node.point[node.axis]
        return descend(node.left if query[node.axis] < split else node.right, query)

    view = replay(descend, KDTree(EXAMPLE_A), (8.9, 4))
    view.jump.click()
    assert re.search("<mark[^>]*> *split = ", view.details) and "<b>node</b> = None" in view.details
