"""A report on a tree exercise shows the call that went wrong, and `replay` steps through it."""

import html
import re
from functools import cache

import pytest
from solutions import define, trees

from kdlesson import KDTree
from kdlesson.datasets import EXAMPLE_A
from kdlesson.exercises import check, replay
from kdlesson.exercises.catalog import find_exercise

# By bug: text that the report has up to the end of its trace, and `right_when`.
EXPECTED = {
    "inverted guards": (["f(points=[(1, 1), (0, 0)],", "`if not lower:`", "Write the build"], ""),
    "coordinate as point": (["`point` is the int 0", "`node = Node(ordered[middle][axis],"], ""),
    "sorts on x": (["inner call `f(points=[(0, 3), (1, 1)], axis=1)`", "# ordered = "], ""),
    "median in upper half": (
        ["f(points=[(0, 0)], axis=1)", "upper = [(0, 0)]", "> 10"],
        "",
    ),
    "inclusive stop": (["`start = 0` and `stop = 0`"], ""),
    "stack keeps its axis": (["rows[middle + 1:], axis))", "Its axis is 0, and not 1"], ""),
    "drops a tie": (["lacks the point", "point=(0, 1)", "`elif point[axis] >"], "no-ties"),
    "skips a duplicate": (["`if point == root.point:`, was true"], "no-ties"),
    "does not link": (["discards the result of the call on line 8", "returned Node((1, 0),"], ""),
    "does not return": (["It returned None", "no `return`, after line 6"], ""),
    "depth stays": (["f(root.right, point, depth)", "f(root=None, point=(1, 0), depth=0)"], ""),
    "loop compares x": (["# node = Node((1, 0), axis=1)", "`is_left = point[0] <"], ""),
    "leaf copies axis": (["that axis on line 9, `leaf = Node(point, (parent.axis)"], ""),
    "method overwrites": (["was line 12, `setattr(", "`node.right = None`"], ""),
    "ranks on split axis": (["(1, 0) is smaller on axis 1", "key=lambda p: p[root.axis])`"], ""),
    "omits own point": (["`return min(candidates or [root.point],"], ""),
    "passes split axis": (["on axis 0", "f(root=Node((0, 1), axis=1), axis=1)"], ""),
    "helper descends right": (["min_node(node=", "never visited the left subtree"], ""),
    "stack prunes always": (["never visited the right subtree", "on another axis"], ""),
    "does not unlink": (["is linked twice", "line 27, `root.right = f(root.left,"], ""),
    "one side on ties": (["`elif point[axis] < root.point[axis]:`, was false"], "no-ties"),
    "promotes a child": (["moved to another depth", "on line 26, `return root.left`"], ""),
    "stays on the left": (["is in the left subtree", "`root.point = min_node(root.left,"], ""),
    "helper misses right": (["min_node(node=Node((2, 0), axis=1), dim=0, depth=1)"], ""),
    "helper restarts depth": (["min_node(node=Node((0, 2), axis=1), dim=0, depth=0)"], ""),
    "deletes old point again": (["holds (1, 0) twice", "point=(0, 1)"], ""),
    "no left case": (["min_node(node=None, dim=0, depth=1)", "returned None"], ""),
    "rebuilds from axis 0": (["return rebuild(rest, 0), True", "[(1, 0)], axis=0)"], ""),
    "removes every copy": (["if each.point != point]`, was false"], "no-ties"),
    "strict and planar": (["`high[root.axis] = 2` and `split = 2`"], "plane+off-the-cut"),
    "discards right": (["discards the result of the call on line 10", "returned [(2, 1)]"], ""),
    "swapped bounds": (["`if high[root.axis] <= split:`, was false"], ""),
    "accumulator's depth": (["At a node on axis 1, line 3", "gave 0, with `depth = 0`"], ""),
}


@cache
def check_bug(bug):
    name, *style = trees.BUGS[bug]
    return check(name, define(*style))


@pytest.mark.parametrize(
    ("name", "source"),
    [
        pytest.param(name, source, id=f"{name}-{index}")
        for name, sources in trees.CORRECT.items()
        for index, source in enumerate(sources)
    ],
)
def test_correct_style_passes(name, source):
    assert check(name, define(source)).passed


@pytest.mark.parametrize("bug", trees.BUGS)
def test_report_shows_the_wrong_call(bug):
    report, (expected_texts, right_when) = check_bug(bug), EXPECTED[bug]
    text = f"{report.explanation} {report.unstated_finding} {report.evidence}"
    assert [each for each in expected_texts if each not in text + report.trace] == [], report
    assert report.right_when == set(right_when.split())
    assert len(text.split()) <= 130 and "ikely" not in text


@pytest.mark.parametrize("bug", trees.BUGS)
def test_example_has_a_tie_only_if_the_bug_needs_one(bug):
    report = check_bug(bug)
    exercise = find_exercise(report.exercise)
    case = dict(zip(exercise.parameters, report.example.args), points=report.example.points)
    assert bool(exercise.count_ties(case)) == bool(EXPECTED[bug][1])


def test_tie_is_not_shrunk_to_a_duplicate():
    report = check_bug("drops a tie")
    assert report.example.args[1] not in report.example.points


def test_report_has_the_tree_before_and_after():
    report = check_bug("promotes a child")
    assert report.trees == {
        "The tree before": "Node((1, 0), axis=0)\n  left: Node((0, 1), axis=1)",
        "The tree after": "Node((0, 1), axis=1)",
    }
    assert "left: Node((0, 1), axis=1)" in report.render_html()
    titles = [axes.get_title("left") for axes in report.picture().figure.axes]
    assert titles == list(report.trees)


def test_cycle_is_reported_and_drawn_without_recursing():
    report = check("insert", define("def f(root, point):\n    root.left = root\n    return root"))
    assert "as the root, and as the left child" in report.explanation
    assert report.picture().render().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("bug", "line", "variable"),
    [
        ("inverted guards", "if not lower:", "lower = [(0, 0)]"),
        ("drops a tie", "elif point[axis] > root.point[axis]:", "axis = 0"),
        ("ranks on split axis", "return min([root.point,", "candidates = [(0, 1)]"),
        ("does not unlink", "root.right = f(root.left,", "depth = 0"),
        ("swapped bounds", "if high[root.axis] <= split:", "split = "),
    ],
)
def test_replay_goes_to_the_quoted_line(bug, line, variable):
    report = check_bug(bug)
    namespace = {"f": define(*trees.BUGS[bug][1:])}
    *lines, last = report.example.replay_code.splitlines()
    exec("\n".join(lines), namespace)
    view = eval(last, namespace)
    view.jump.click()
    highlighted = html.unescape(re.search("<mark[^>]*>(.*?)</mark>", view.details)[1]).strip()
    assert highlighted.startswith(line) and highlighted in report.explanation
    assert variable in re.sub("<[^>]*>", "", view.details)
    steps = report.create_steps()
    assert steps.fault_step == view.step.value
    assert steps.format_step(steps.last_step) in report.explanation.replace("`", "")


def test_replay_goes_to_the_first_unnecessary_visit():
    def visit_all(root, low, high):
        if root is None:
            return []
        found = [root.point] * all(a <= x <= b for a, x, b in zip(low, root.point, high))
        return found + visit_all(root.left, low, high) + visit_all(root.right, low, high)

    arguments = KDTree(EXAMPLE_A), (14, 5), (16, 7)
    steps = replay(visit_all, *arguments, exercise="in_box").steps
    assert steps.get_current_tree(steps.fault_step + 1).point == (5, 7)
    assert "left subtree of (9, 10)" in steps.format_step(steps.fault_step)
    assert replay(find_exercise("in_box").solution, *arguments).steps.fault_step is None


def test_replay_states_the_fault_at_its_step():
    steps = check_bug("median in upper half").create_steps()
    assert "kept calling itself" in steps.format_step(steps.fault_step)


def test_replay_selects_the_exercise_by_name_and_leaves_the_tree_unchanged():
    tree, function = KDTree(EXAMPLE_A), define(trees.DELETE_BY_DEPTH)
    function.__name__ = "delete"
    steps = replay(function, tree, (9, 10)).steps
    assert steps.fault_step is None and "is right" in steps.format_summary()
    assert all("<mark" in steps.render_step(step) for step in range(steps.last_step))
    assert tree.root.point == (9, 10)


@pytest.mark.parametrize(
    ("args", "exercise", "expected"),
    [
        ((KDTree(EXAMPLE_A), 2), "find_min", "axis must be from 0 to 1"),
        ((KDTree(EXAMPLE_A), (1, 2, 3)), "insert", "coordinates"),
        (([(i, i) for i in range(40)],), "build", "at most 31 points"),
        ((KDTree(EXAMPLE_A), (1, 2)), "remove", "name must be"),
        ((KDTree(EXAMPLE_A), (1, 2), 3), "count_within", "has no replay"),
    ],
)
def test_replay_rejects_invalid_arguments(args, exercise, expected):
    with pytest.raises(ValueError, match=expected):
        replay(define(trees.FIND_MIN_RECURSIVE), *args, exercise=exercise)


OWN_CLASSES = """class Location:
    def __init__(self, values: Undefined):
        self.values = values
    def __eq__(self, other):
        return self.values == other.values
def add(node: Undefined, location, axis=0):
    if node is None:
        return Node(location.values, axis)
    following = (node.axis + 1) % len(node.point)
    if location.values[node.axis] < node.point[node.axis]:
        node.left = add(node.left, location, following)
    else:
        node.right = add(node.right, location, following)
    return node
def f(root: Undefined, point):
    return add(root, Location(point))
"""


def test_own_classes_and_undefined_annotations_are_supported():
    assert check("insert", define(OWN_CLASSES)).passed
    report = check("insert", define(OWN_CLASSES, "add(node.right", "add(node.left"))
    assert "line 13, `node.right = add(node.left, location, following)`" in report.explanation


def test_filter_that_discards_the_wrong_minimum_is_not_quoted():
    edit = (
        "[root.point, *candidates], key=lambda p: p[axis]",
        "p for p in [root.point, *candidates] if p",
    )
    report = check("find_min", define(trees.FIND_MIN_RECURSIVE, *edit))
    assert (
        report.line is None and "The call on the node (1, 0) ended on line 4" in report.explanation
    )


def test_replay_accepts_a_subtree_that_splits_on_another_axis():
    subtree = KDTree(EXAMPLE_A).root.left
    assert subtree.axis == 1
    explorer = replay(define(OWN_CLASSES), subtree, (1.5, 2.5), exercise="insert")
    assert explorer.steps.trial.fault is None


def test_inner_call_is_not_blamed_for_a_point_in_its_accumulator():
    edit = "if all(a <= x <= b for", "if node.left or all(a <= x <= b for"
    report = check("in_box", define(trees.BOX_BY_ACCUMULATOR, *edit))
    assert report.fault.kind == "extra-point" and "inner call" not in report.explanation


def test_inner_call_is_not_blamed_for_a_wrong_argument():
    assert "inner call" not in check_bug("passes split axis").explanation
