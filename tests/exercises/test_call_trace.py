"""A report lists the lines that ran around the fault, and nothing in that listing is false."""

import pytest
from solutions import define, searches, trees

from kdlesson.exercises import check
from kdlesson.exercises.diagnosis.call_trace import MAX_TRACE_LINES
from kdlesson.exercises.values import format_value

BUILD_FROM_SET = """def iter_distinct(points):
    yield from set(points)
def split(points, axis):
    if not points:
        return None
    rows, m = sorted(points, key=lambda p: p[axis]), len(points) // 2
    following = (axis + 1) % len(rows[0])
    return Node(rows[m], axis, split(rows[:m], following), split(rows[m + 1:], following))
def f(points):
    rows = list(iter_distinct(points))
    return split(rows, 0)
"""
BUILD_BY_INSERTION = f"""{trees.INSERT_RECURSIVE.replace("f(", "insert(")}
def f(points):
    root = None
    for point in points:
        root = insert(root, point)
    return root
"""
LONG_LOOP = """def f(root, axis):
    for i in range(30):
        total = i
    total = root.point[axis + 9]
"""
MIN_ON_X = """def f(root, axis):
    points = [f(child, axis) for child in (root.left, root.right) if child]
    return min([root.point, *points], key=lambda p: p[0])
"""


def test_trace_has_the_arguments_the_path_and_the_new_values():
    report = check("insert", define(*trees.BUGS["drops a tie"][1:]))
    assert report.trace.splitlines() == [
        "f(root=Node((0, 0), axis=0), point=(0, 1), depth=0)",
        "   2  axis = depth % len(point)  # axis = 0",
        "   3  if root is None:",
        "   5  if point[axis] < root.point[axis]:",
        ">  7  elif point[axis] > root.point[axis]:",
        "   9  return root",
        "returned Node((0, 0), axis=0)",
    ]


def test_trace_includes_the_caller_and_gives_a_generator_no_result():
    trace = check("build", define(BUILD_FROM_SET)).trace
    assert trace.startswith("f(points=[(0, 0), (0, 0)])") and "# rows = [(0, 0)]" in trace
    assert "returned None\n  11" not in trace and "is a generator" in trace


def test_long_trace_keeps_the_arguments_and_the_marked_line():
    first, gap, *_, last = lines = check("find_min", define(LONG_LOOP)).trace.splitlines()
    assert first.startswith("f(root=") and gap == "..." and last.startswith(">  4")
    assert len(lines) == MAX_TRACE_LINES + 1


def test_search_trace_marks_the_quoted_test():
    report = check("k_nearest", define(searches.TOP_DOWN, "< best[-1][0]:\n", "> best[-1][0]:\n"))
    assert any(line.lstrip("| ").startswith(">") for line in report.trace.splitlines())


@pytest.mark.parametrize(
    ("bug", "is_open"), [("drops a tie", True), ("inverted guards", False)], ids=str
)
def test_trace_is_escaped_and_is_collapsed_if_a_mistake_is_explained(bug, is_open):
    name, *style = trees.BUGS[bug]
    html = check(name, define(*style)).render_html()
    assert ("<details open><summary>The lines that ran" in html) == is_open
    assert 'font-weight:bold">&gt;  ' in html


def test_dictionary_keeps_its_order():
    assert format_value({2: "b", 1: "a"}) == "{2: 'b', 1: 'a'}"


def test_build_by_insertion_is_explained():
    report = check("build", define(BUILD_BY_INSERTION))
    assert report.mistake == "unbalanced" and "always the first point" in report.explanation
    edit = "len(ordered) // 2", "len(ordered) - 1"
    report = check("build", define(trees.BUILD_BY_GUARDS, *edit))
    assert report.mistake == "unbalanced" and "first point" not in report.explanation


def test_copy_that_is_dropped_before_the_recursion_is_located():
    explanation = check("build", define(BUILD_FROM_SET)).explanation
    assert "A copy is already missing in the call on line 11" in explanation


def test_call_that_leaves_the_replacement_is_quoted():
    name, *style = trees.BUGS["deletes old point again"]
    assert "Its last call, on line" in check(name, define(*style)).explanation


def test_axis_line_of_find_min_is_quoted():
    edit = "    if depth % len(node.point) == dim", "    split = depth % 2\n    if split == dim"
    report = check("find_min", define(trees.FIND_MIN_BY_HELPER, *edit))
    assert report.explanation.startswith("At a node on axis 2, line 4, `split = depth % 2`")


def test_inner_call_without_a_return_is_named():
    source = """def find_leaf(node):
    if not node.left:
        return node
    leaf = find_leaf(node.left)
def f(root, query):
    leaf = find_leaf(root)
    return leaf and leaf.point
"""
    message = check("nearest", define(source)).message
    assert "A call of `find_leaf` ended with no `return`, after line 4" in message


def test_insertion_that_fails_only_on_an_empty_tree_is_explained():
    source = f"""{trees.INSERT_RECURSIVE.replace("f(", "add(")}
def f(root, point):
    return add(root, point, root.axis)
"""
    assert "no result for an empty tree" in check("insert", define(source)).explanation
    assert "empty tree" not in check("insert", define("def f(root, point):\n    1 / 0")).explanation


def test_minimum_on_another_axis_is_explained():
    assert "indexed the points only with 0" in check("find_min", define(MIN_ON_X)).explanation


def test_lost_point_is_reported_with_the_point_in_its_place():
    report = check(
        "insert", define(trees.INSERT_RECURSIVE, "Node(point,", "Node((9,) * len(point),")
    )
    assert report.fault.points[1:] == ((9, 9),) and "(9, 9) was line 4" in report.explanation


def test_root_that_is_a_leaf_is_named():
    report = check("delete", define("def f(root, point):\n    return root"))
    assert "a root that is a leaf" in report.explanation


def test_unassigned_local_is_not_said_to_need_nonlocal():
    source = "def f(root, axis):\n    if root.left:\n        best = root.point\n    return best"
    finding = check("find_min", define(source)).finding
    assert "had not yet assigned" in finding and "If you mean a variable of an outer" in finding


@pytest.mark.parametrize("name", ["KDTree", "Node"])
def test_example_code_keeps_the_learners_own_class(name):
    function = define(f"class {name}:\n    pass\ndef f(root, axis):\n    return root.point")
    namespace, own_class = function.__globals__, function.__globals__[name]
    exec(check("find_min", function).example.code, namespace)
    assert namespace[name] is own_class and namespace["root"].point
