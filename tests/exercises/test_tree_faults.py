"""The judgment of a returned tree or point list, which several exercises share."""

import pytest
from solutions import define, trees

from kdlesson import Node
from kdlesson.exercises import check
from kdlesson.exercises.catalog import find_exercise

POINTS = [(1, 1), (2, 2)]
CASES = {
    "build": {"points": POINTS},
    "insert": {"points": [(2, 2)], "point": (1, 1)},
    "delete": {"points": [*POINTS, (3, 3)], "point": (3, 3)},
}


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize(
    ("root", "expected_kind"),
    [
        (Node((2, 2), 0, Node((1, 1), 1)), None),
        (Node((2, 2), 0), "loses-point"),
        (Node((2, 2), 0, Node((1, 1), 1), Node((2, 2), 1)), "extra-point"),
        (Node((2, 2), 1, Node((1, 1), 0)), "axis"),
        (Node((2, 2), 0, Node((1, 1), 2)), "axis"),
        (Node((2, 2), 0, Node((1, 1), 1.0)), "axis"),
        (Node((2, 2), 0, right=Node((1, 1), 1)), "wrong-side"),
    ],
)
def test_tree_exercises_report_the_same_fault_kind(name, root, expected_kind):
    fault = find_exercise(name).judge(CASES[name], root)
    assert (fault and fault.kind) == expected_kind


def test_in_box_rejects_an_empty_tuple_as_a_point():
    case = {"points": POINTS, "low": (5, 5), "high": (6, 6)}
    assert find_exercise("in_box").judge(case, [()]).kind == "extra-point"


MIN_FROM_INITIAL_VALUE = """def f(root, axis):
    best, smallest, stack = None, math.inf, [root]
    while stack:
        node = stack.pop()
        if node.point[axis] < smallest:
            best, smallest = node.point, node.point[axis]
        stack += filter(None, [node.left, node.axis != axis and node.right])
    return best
"""
BOX_BY_CLAMPING = "split = root.point[root.axis]", "split = max(root.point[root.axis], -999999)"


def test_minimum_that_starts_from_infinity_passes():
    assert check("find_min", define(MIN_FROM_INITIAL_VALUE)).passed


@pytest.mark.parametrize(
    ("name", "style"),
    [
        ("find_min", (MIN_FROM_INITIAL_VALUE, "math.inf", "999")),
        ("find_min", (MIN_FROM_INITIAL_VALUE, "math.inf", "1e9")),
        ("find_min", (MIN_FROM_INITIAL_VALUE, "node.point[axis]", "abs(node.point[axis])")),
        ("in_box", (trees.BOX_RECURSIVE, *BOX_BY_CLAMPING)),
        ("build", (trees.BUILD_BY_GUARDS, "p: p[axis]", "p: min(p[axis], 999999)")),
    ],
    ids=["999", "1e9", "positive", "lower bound", "upper bound"],
)
def test_assumption_about_the_range_of_coordinates_fails(name, style):
    assert check(name, define(*style)).status == "failed"
