"""A report quotes the line that computed a wrong axis, or repeated, dropped or chose a point."""

import pytest
from solutions import define, get_marked_line, trees

from kdlesson.exercises import check

INSERT_INTO_PARAMETER = """def add(node, point, axis):
    if node is None:
        node = Node(point, axis)
    elif point[axis] < node.point[axis]:
        add(node.left, point, (axis + 1) % len(point))
    else:
        add(node.right, point, (axis + 1) % len(point))
def f(root, point):
    add(root, point, 0)
    return root
"""
INSERT_WITH_PLACEHOLDER_AXIS = """def f(root, point):
    leaf, parent = Node(point, 0), root
    while parent:
        side = "left" if point[parent.axis] < parent.point[parent.axis] else "right"
        if getattr(parent, side) is None:
            leaf.axis = parent.axis
            setattr(parent, side, leaf)
            return root
        parent = getattr(parent, side)
    return leaf
"""
DELETE_AFTER_A_PROCEDURE = """def collect(node, nodes):
    if node:
        nodes.append(node)
        collect(node.left, nodes)
        collect(node.right, nodes)
def f(root, point):
    nodes = []
    collect(root, nodes)
    return None if point in [node.point for node in nodes] else root
"""
FIND_MIN_IGNORING_RESULTS = """def f(root, axis):
    def visit(node):
        results = [visit(child) for child in (node.left, node.right) if child]
        return node
    return min(root.point, visit(root).point)
"""
BOX_INTO_PARAMETER = """def collect(node, low, high, found):
    if node:
        if all(a <= x <= b for a, x, b in zip(low, node.point, high)):
            found = found + [node.point]
        collect(node.left, low, high, found)
        collect(node.right, low, high, found)
def f(root, low, high):
    found = []
    collect(root, low, high, found)
    return found
"""
BOX_MERGED_TWICE = """def f(root, low, high):
    found = []
    if root:
        if all(a <= x <= b for a, x, b in zip(low, root.point, high)):
            found.append(root.point)
        for point in f(root.left, low, high) + f(root.right, low, high):
            for _ in range(2):
                found.append(point)
    return found
"""
# The replacement is relinked to itself, and then only its axis changes.
DELETE_BY_RELINKING = """def f(root, point):
    if root and root.point == point and (child := root.right):
        child.right = root.right
        child.axis = root.axis
        return child
    return root
"""
DELETE_BY_CLASS = """class Tree:
    def __init__(self, root):
        self.root = root
def f(root, point):
    tree = Tree(root)
    if any(node.point == point for node in walk(root)):
        tree.root = None
    return tree.root
"""
INSERT_WITHOUT_LINK = """def f(root, point):
    if root is None:
        return Node(point, 0)
    node = root
    while node:
        axis = (node.axis + 1) % len(point)
        node = node.left if point[node.axis] < node.point[node.axis] else node.right
    node = Node(point, axis)
    return root
"""
BUILD_WITH_MEDIAN_TWICE = """def f(points, depth=0):
    if not points:
        return None
    axis, middle = depth % len(points[0]), len(points) // 2
    rows = sorted(points, key=lambda point: point[axis])
    node = Node(rows[middle], axis)
    if len(rows) > 1:
        node.left = f(rows[:middle], depth + 1)
        node.right = f(rows[middle:], depth + 1)
    return node
"""


@pytest.mark.parametrize(
    ("name", "source", "line_number", "parameter"),
    [("insert", INSERT_INTO_PARAMETER, 3, "node"), ("in_box", BOX_INTO_PARAMETER, 4, "found")],
    ids=["node", "list"],
)
def test_assignment_to_a_parameter_is_quoted(name, source, line_number, parameter):
    report = check(name, define(source))
    assert f"The assignment on line {line_number}," in report.explanation
    assert f"only this call's `{parameter}`" in report.explanation


def test_parameter_that_descends_the_tree_is_not_blamed():
    edits = "    if node:", "    while node:", "found = found + [node.point]", "pass"
    edits += "        collect(node.left, low, high, found)\n", ""
    edits += "collect(node.right, low, high, found)", "node = node.right or node.left"
    report = check("in_box", define(BOX_INTO_PARAMETER, *edits))
    assert report.fault.kind == "loses-point" and "The assignment" not in report.explanation


def test_list_of_an_inner_call_is_not_confused_with_that_of_its_caller():
    explanation = check("in_box", define(BOX_MERGED_TWICE)).explanation
    assert "gets a second" in explanation and "on line 8" in explanation
    assert "line 5" not in explanation


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (("depth % len(rows[0])", "depth % (stop - start)"), "`stop = 1` and `start = 0`"),
        (("depth % len(rows[0])", "depth%(stop-start)"), "`stop = 1` and `start = 0`"),
        (("len(rows), 0)", "len(rows), 1)"), "`depth = 1`, in the call from line 13"),
    ],
)
def test_wrong_axis_is_traced_to_the_inputs_of_its_remainder(edit, expected):
    report = check("build", define(trees.BUILD_BY_INDICES, *edit))
    assert report.fault.kind == "axis" and expected in report.explanation
    assert "axis = depth" in get_marked_line(report)


def test_depth_of_a_wrong_axis_is_stated():
    edit = "Node(point, axis)", "Node(point, axis or min(depth, 1))"
    assert "It is at depth 2," in check("insert", define(trees.INSERT_RECURSIVE, *edit)).explanation


@pytest.mark.parametrize("key", ["p[0]", "-p[axis]"])
def test_sort_that_leaves_the_points_out_of_order_is_quoted(key):
    report = check("build", define(trees.BUILD_BY_GUARDS, "p: p[axis]", f"p: {key}"))
    assert "The sort on line 2," in report.explanation and "sorted(" in get_marked_line(report)


def test_correct_sort_is_not_blamed_for_swapped_halves():
    report = check("build", define(trees.BUILD_BY_GUARDS, "lower, upper =", "upper, lower ="))
    assert report.fault.kind == "wrong-side" and "The sort" not in report.explanation


def test_replacement_that_is_no_minimum_is_traced_to_its_helper():
    name, *style = trees.BUGS["helper misses right"]
    assert "`min_node` returned (" in check(name, define(*style)).explanation


def test_helper_that_finds_the_minimum_is_not_blamed():
    name, *style = trees.BUGS["stays on the left"]
    assert "`min_node` returned" not in check(name, define(*style)).explanation


def test_line_that_sets_an_axis_is_not_said_to_move_a_point():
    explanation = check("delete", define(DELETE_BY_RELINKING)).explanation
    assert "was line 3, `child.right = root.right`" in explanation


def test_constructor_is_not_blamed_for_returning_none():
    report = check("delete", define(DELETE_BY_CLASS))
    assert report.fault.kind == "loses-point" and "__init__" not in report.explanation


def test_line_that_creates_an_unlinked_node_is_quoted():
    report = check("insert", define(INSERT_WITHOUT_LINK))
    assert "node = Node(point, axis)" in get_marked_line(report)


def test_base_case_is_not_blamed_for_a_repeated_median():
    report = check("build", define(BUILD_WITH_MEDIAN_TWICE))
    assert report.line is None and "rows[middle:]" in get_marked_line(report)


def test_wrong_axis_is_traced_past_a_placeholder_of_equal_value():
    report = check("insert", define(INSERT_WITH_PLACEHOLDER_AXIS))
    assert "leaf.axis = parent.axis" in get_marked_line(report)


def test_procedure_is_not_blamed_for_returning_none():
    report = check("delete", define(DELETE_AFTER_A_PROCEDURE))
    assert report.fault.kind == "loses-point" and "collect" not in report.explanation


def test_subtree_that_is_entered_but_not_read_is_not_called_unvisited():
    explanation = check("find_min", define(FIND_MIN_IGNORING_RESULTS)).explanation
    assert "never read the point" in explanation and "never visited" not in explanation
