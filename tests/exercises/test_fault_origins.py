"""A report leads from the line where a fault appears to the call, test or assignment behind it."""

import re

import pytest
from solutions import define, get_marked_line, searches, trees

from kdlesson.exercises import check
from kdlesson.exercises.diagnosis.call_trace import MAX_TRACE_LINES
from kdlesson.exercises.values import format_value

BUILD_FROM_TWO_LISTS = """def split(by_x, by_y, axis):
    rows = [by_x, by_y][axis]
    if not rows:
        return None
    median = rows[len(rows) // 2]
    if len(rows) == 1:
        return Node(median, axis)
    lower = [[p for p in each if p[axis] < median[axis]] for each in (by_x, by_y)]
    upper = [[p for p in each if p[axis] > median[axis]] for each in (by_x, by_y)]
    return Node(median, axis, split(*lower, 1 - axis), split(*upper, 1 - axis))
def f(points):
    return split(sorted(points), sorted(points, key=lambda p: p[1]), 0)
"""
MIN_BY_DESCENT = """def f(root, axis):
    node = root
    while node.left or node.right:
        node = node.left or node.right
    return node.point
"""
DELETE_BELOW_ROOT = """def unlink_below(parent, point):
    for side in "left", "right":
        child = getattr(parent, side)
        if child and child.point == point:
            setattr(parent, side, None)
            return True
    return False
def f(root, point):
    unlink_below(root, point)
    return root
"""
BUILD_THROUGH_LAMBDA = """def f(points, axis=0):
    if not points:
        return None
    rows, middle = list(points), len(points) // 2
    sort_rows(rows, axis)
    recurse = lambda part: f(part, (axis + 1) % len(points[0]))
    return Node(rows[middle], 0, recurse(rows[:middle]), recurse(rows[middle + 1:]))
def sort_rows(rows, axis):
    rows[:] = sorted(rows[:], key=lambda p: p[axis])
"""
MIN_OF_CHILDREN = """def f(root, axis):
    if root is None:
        return None
    left = f(root.left, axis)
    return left if left[axis] < root.point[axis] else root.point
"""
UNUSED_HELPER = """def f(root, point):
    def add_leaf(node):
        return node or Node(point, 0)
        root = add_leaf(root)
    return root
"""
SELECT_LARGER = """def select(a, b, dim):
    return a if a.point[dim] > b.point[dim] else b
"""
DISCARD_ROOT = """def f(root, point):
    remove(root, point)
    return root
"""

# By bug: the exercise, its solution with the edits, and the texts that the report must have.
BUGS = {
    "median index": (
        "build",
        (trees.BUILD_BY_GUARDS, "len(ordered) // 2", "round(len(ordered) / 2)"),
        ["round(len(ordered) / 2)  # middle = 2"],
    ),
    "axis of a range of indices": (
        "build",
        (trees.BUILD_BY_INDICES, "depth % len(rows[0])", "min(depth, len(rows[0]) - 1)"),
        ["stop=1, depth=2)", "min(depth, len(rows[0]) - 1)  # axis = 1"],
    ),
    "axis passed by the caller": (
        "build",
        (BUILD_FROM_TWO_LISTS, "split(*lower, 1 - axis)", "split(*lower, axis)"),
        ["that axis on line 7", "split(*lower, axis)", "by_y=[(0, 0)], axis=0)"],
    ),
    "two axes in a deletion": (
        "delete",
        (trees.DELETE_BY_DEPTH, "axis = depth % len(point)", "axis = depth % min(2, len(point))"),
        ["At a node on axis 2", "gave 0, with `depth = 2`"],
    ),
    "depth of a search stays": (
        "k_nearest",
        (searches.TOP_DOWN, "axis = node.axis", "axis = depth % len(query)", "depth + 1", "depth"),
        ["At a node on axis 1", "gave 0, with `depth = 0`"],
    ),
    "helper is never called": ("insert", (UNUSED_HELPER,), ["In no test did it call `add_leaf`"]),
    "string as a child": (
        "build",
        (BUILD_FROM_TWO_LISTS, "return None", "return 'None'"),
        ["is the str 'None'"],
    ),
    "error on an absent point": (
        "delete",
        (trees.DELETE_BY_DEPTH, "if root is None:\n        return None", "assert root"),
        ["is not in the tree, so nothing may change"],
    ),
    "recursion through a lambda": (
        "build",
        (BUILD_THROUGH_LAMBDA,),
        ["that axis on line 7"],
    ),
    "helper sorts too few points": (
        "build",
        (BUILD_THROUGH_LAMBDA, "[middle], 0", "[middle], axis", "rows[:]", "rows[:-1]"),
        ["9  rows[:-1] = sorted(rows[:-1],"],
    ),
    "None from a recursive call": (
        "find_min",
        (MIN_OF_CHILDREN,),
        ["left = f(root.left, axis)  # left = None"],
    ),
    "node parameter named self": (
        "in_box",
        (
            trees.BOX_RECURSIVE,
            "return found",
            "return found + f(root.left, low, high)",
            "root",
            "self",
        ),
        ["twice, the second time from line 11"],
    ),
    "leftmost node": (
        "find_min",
        (MIN_BY_DESCENT, "node.left or node.right", "node.left"),
        ["returns the leftmost node"],
    ),
    "helper of a helper selects the replacement": (
        "delete",
        (
            f"{SELECT_LARGER}{trees.DELETE_BY_DEPTH}",
            " and other.point[dim] < best.point[dim]:\n            best = other",
            ":\n            best = select(best, other, dim)",
        ),
        ["The test on line 2, `return a if a.point[dim] >"],
    ),
    "new root is discarded": (
        "delete",
        (f"{trees.DELETE_BY_DEPTH.replace('f(', 'remove(')}{DISCARD_ROOT}",),
        ["It discards the result of the call on line 37"],
    ),
    "axis out of range": (
        "build",
        (trees.BUILD_BY_INDICES, "depth % len(rows[0])", "depth"),
        ["axis = depth  # axis = 2", ">  7"],
    ),
    "helper drops a tie": (
        "build",
        (BUILD_FROM_TWO_LISTS,),
        ["split(by_x=[(0, 0), (0, 1)],", "> median[axis]"],
    ),
    "no comparison": (
        "find_min",
        (MIN_BY_DESCENT,),
        ["never read the point", "node = node.left or node.right  # node = Node((1, 0), axis=1)"],
    ),
    "prunes at one depth": (
        "find_min",
        (trees.FIND_MIN_BY_HELPER, "depth % len(node.point) == dim", "depth == dim"),
        ["no need to visit the right subtree", "`if depth == dim:`, was false, with `depth = 2`"],
    ),
    "subtree searched twice": (
        "in_box",
        (trees.BOX_RECURSIVE, "return found", "return found + f(root.left, low, high)"),
        ["twice, the second time from line 11"],
    ),
    "smallest point of the left subtree": (
        "delete",
        trees.BUGS["stays on the left"][1:],
        ["deleted point's left subtree, where it had the smallest x"],
    ),
    "replacement is no minimum": (
        "delete",
        trees.BUGS["helper misses right"][1:],
        ["right subtree, where (1, 1) has a smaller x"],
    ),
    "tie on the other side": ("delete", trees.BUGS["one side on ties"][1:], ["on either side"]),
    "discarded result": (
        "in_box",
        (trees.BOX_RECURSIVE, "found += f(root.right", "f(root.right"),
        ["It discards the result of the call on line 10"],
    ),
    "containment on one axis": (
        "in_box",
        (trees.BOX_RECURSIVE, "in range(len(low))", "in [0]"),
        ["Its y is outside the box"],
    ),
    "one point too many": (
        "k_nearest",
        (
            searches.TOP_DOWN,
            "    return [p",
            "    result = (best + best)[:k + 1]\n    return [p",
            "in best]",
            "in result]",
        ),
        ["20  result = (best + best)[:k + 1]  # result = [(1.414, (1, 1)), (1.414, (1, 1))]"],
    ),
    "global that a recursive call overwrites": (
        "in_box",
        (trees.BOX_RECURSIVE, "    if root is None", "    global split\n    if root is None"),
        ["found += f(root.left, low, high)  # split = 4"],
    ),
    "duplicate inside the side test": (
        "insert",
        (trees.INSERT_RECURSIVE, "    else:", "    elif point != root.point:"),
        ["`elif point != root.point:`, was false"],
    ),
    "absent point": (
        "delete",
        (trees.DELETE_BY_DEPTH, "if root.point == point", "if root.point[axis] == point[axis]"),
        ["is not in the tree, so nothing may change", "shares a coordinate"],
    ),
    "sorts in place": (
        "build",
        (trees.BUILD_BY_GUARDS, "ordered = sorted(points,", "ordered = points; points.sort("),
        ["That was on line 2", "belongs to the caller"],
    ),
    "sorts on one axis": (
        "build",
        (trees.BUILD_BY_GUARDS, "p: p[axis]", "p: p[0]"),
        ["p: p[0])  # ordered = [(0, 3), (1, 1)]"],
    ),
    "search never starts": (
        "k_nearest",
        (searches.TOP_DOWN, "    visit(root, 0)\n    return", "        return"),
        ["no `return`", "def visit(node, depth):\nreturned None"],
    ),
    "comparison in a helper": (
        "insert",
        (
            f"def is_equal(a, b):\n    return a == b\n{trees.INSERT_RECURSIVE}",
            "    else:",
            "    elif not is_equal(point, root.point):",
        ),
        ["9  elif not is_equal(point, root.point):", ">  2  return a == b"],
    ),
    "helper removes nothing": (
        "delete",
        (
            f"def remove_copy(node):\n    return\n{trees.DELETE_BY_DEPTH}",
            "root.right = f(root.left, root.point, depth + 1)",
            "root.right = root.left; remove_copy(root.right)",
            "root.right = f(root.right, root.point, depth + 1)",
            "remove_copy(root.right)",
        ),
        ["remove_copy(node=Node((0, 1), axis=1))"],
    ),
    "helper ignores the root": (
        "delete",
        (DELETE_BELOW_ROOT,),
        ["unlink_below(parent=Node((0, 0), axis=0),", "returned False"],
    ),
    "copy removed from the empty side": (
        "delete",
        (
            trees.DELETE_BY_DEPTH,
            "f(root.left, root.point, depth + 1)\n            root.left = None",
            "f(root.right, root.point, depth + 1)",
        ),
        ["f(root=None, point=(0, 1), depth=1) returned None"],
    ),
    "point added by two tests": (
        "k_nearest",
        (
            searches.TOP_DOWN,
            "        best.sort()",
            "        if k > len(best): best.append((d, node.point))\n        best.sort()",
        ),
        ["`best` gets a second (1, 1) on line 12, `if k > len(best)", "after the first on line 9"],
    ),
    "error in a search": (
        "k_nearest",
        (searches.TOP_DOWN, "axis = node.axis", "axis = depth"),
        ["axis = depth  # axis = 2"],
    ),
}


@pytest.mark.parametrize("bug", BUGS)
def test_report_reaches_the_origin(bug):
    name, style, expected_texts = BUGS[bug]
    report = check(name, define(*style))
    text = f"{report.explanation} {report.unstated_finding} {report.evidence}"
    assert [each for each in expected_texts if each not in text + report.trace] == [], report
    assert len(f"{text} {report.traceback}".split()) <= 130
    assert len(report.trace.splitlines()) <= MAX_TRACE_LINES + 1


def test_unbounded_recursion_is_shown_in_the_function_that_repeats():
    edit = "return min_node(root, axis, 0).point", "min_node(root, axis, 0); return f(root, axis)"
    trace = check("find_min", define(trees.FIND_MIN_BY_HELPER, *edit)).trace
    assert (
        trace.startswith("called from line 14")
        and "> 14  min_node(root, axis, 0); return f(" in trace
    )


def test_pruning_that_assumes_positive_coordinates_fails():
    edit = "low[root.axis] <= split:", "low[root.axis] <= split and low[root.axis] > -2:"
    assert check("in_box", define(trees.BOX_RECURSIVE, *edit)).fault.kind == "loses-point"


def test_axis_of_a_new_leaf_is_not_compared_with_its_parent():
    edits = "depth=0):", "depth=0, parent=None):", "depth + 1)", "depth + 1, root)", " < ", " > "
    report = check("insert", define(trees.INSERT_RECURSIVE, *edits))
    assert report.fault.kind == "wrong-side" and "At a node on axis" not in report.explanation


def test_query_is_not_said_to_change_the_tree():
    edit = "        return None", "        return Node((-1,) * 3, 0)"
    report = check("find_min", define(trees.FIND_MIN_BY_HELPER, *edit))
    assert report.fault.kind == "foreign" and "changed" not in report.explanation


def test_loop_over_coordinates_is_not_a_second_visit():
    edits = (
        "math.dist(query, node.point)",
        "sum((node.point[i] - query[i]) ** 2 for i in range(len(query))) ** 0.5",
        "        best.sort()",
        "        if k > len(best): best.append((d, node.point))\n        best.sort()",
    )
    report = check("k_nearest", define(searches.TOP_DOWN, *edits))
    assert "if k > len(best)" in report.evidence and "more than once" not in report.evidence


def test_repeated_point_is_traced_to_the_line_that_repeats_it():
    edit = "    return found", "    found += found\n    return found"
    report = check("in_box", define(trees.BOX_RECURSIVE, *edit))
    assert report.line is None and "gets a second (1, 1) on line 11" in report.explanation


MIN_OF_CHILDREN = """def f(root, axis):
    children = [root.left] if root.axis == axis else [root.left, root.right]
    best = None
    for child in filter(None, children):
        found = f(child, axis)
        best = min(best or found, found, key=lambda p: p[axis])
    return best or root.point
"""
WRAPPER_WITH_SET = """def g(root, low, high):
    return list(set(f(root, low, high)))
"""
INSERT_WITHOUT_BREAK = """def f(root, point):
    node = root
    while node:
        side = "left" if point[node.axis] < node.point[node.axis] else "right"
        if getattr(node, side) is None:
            setattr(node, side, Node(point, (node.axis + 1) % len(point)))
        node = getattr(node, side)
    return root or Node(point, 0)
"""
DELETE_WITH_DEPTH_RESET = f"""{trees.MIN_NODE}def f(root, point):
    if root is None:
        return None
    if root.point == point and (child := root.right or root.left):
        root.left = root.left if root.right else None
        root.point = min_node(child, root.axis, 0).point
        root.right = f(child, root.point)
    elif root.point == point:
        return None
    elif any(node.point == point for node in walk(root.left)):
        root.left = f(root.left, point)
    else:
        root.right = f(root.right, point)
    return root
"""


def get_marked_line_number(report):
    return int(re.match(r"[ |]*> *(\d+)", get_marked_line(report))[1])


def test_omitted_point_is_traced_to_the_call_on_its_node():
    report = check("find_min", define(MIN_OF_CHILDREN))
    assert get_marked_line_number(report) == 7
    assert "omits that node's own point" in report.explanation


def test_endless_loop_is_shown_on_one_node_at_the_line_that_links_the_leaf():
    report = check("insert", define(INSERT_WITHOUT_BREAK))
    assert report.fault.kind == "loop" and len(report.example.points) == 1
    assert get_marked_line_number(report) == 6 and "goes on after line 6" in report.evidence


def test_endless_loop_that_changes_no_node_is_traced_from_its_start():
    report = check("find_min", define(MIN_BY_DESCENT, "node = node.left", "child = node.left"))
    assert report.fault.kind == "loop" and get_marked_line_number(report) == 3
    assert report.trace.splitlines()[1].endswith(
        "node = root  # node = " + format_value(report.example.args[0])
    )
    assert report.evidence == ""


def test_depth_that_restarts_in_a_helper_is_traced_to_its_call():
    edit = "    if depth % len(node.point) ==", "    cut = depth % len(node.point)\n    if cut =="
    report = check("delete", define(DELETE_WITH_DEPTH_RESET, *edit))
    assert "`depth = 0`, in the call from line 19, `root.point = min_node(" in report.explanation


def test_missing_copies_are_counted():
    report = check("in_box", define(trees.BOX_RECURSIVE + WRAPPER_WITH_SET, name="g"))
    assert len(report.example.points) == 4 and "lacks 2 of the 3 copies" in report.finding


def test_promoted_child_is_blamed_on_its_return_and_not_on_the_test():
    promotion = "    if root.point == point and not root.right:\n        return root.left\n"
    edit = "    if root.point == point and (", f"{promotion}    if root.point == point and ("
    report = check("delete", define(DELETE_WITH_DEPTH_RESET, *edit))
    assert report.fault.kind == "axis" and report.line is None
    assert "line 17, `return root.left`" in report.explanation


def test_node_that_only_an_attribute_holds_is_recorded_from_its_creation():
    edit = "self.root = Node(point, 0)", "self.root = Node(point, 1)"
    report = check("insert", define(trees.INSERT_BY_CLASS, *edit))
    assert report.fault.kind == "axis" and get_marked_line_number(report) == 6


def test_replay_code_does_not_call_the_learners_own_tree_class():
    function = define(trees.INSERT_BY_CLASS.replace("Tree", "KDTree"), " < ", " > ")
    example, namespace = check("insert", function).example, function.__globals__
    exec(example.code, namespace)
    *imports, call = example.replay_code.splitlines()
    exec("\n".join(imports), namespace)
    assert eval(call, namespace).steps.trial.fault.kind == "wrong-side"


def test_example_code_keeps_a_function_name_that_ends_in_a_shadowed_class():
    source = trees.INSERT_RECURSIVE.replace("f(", "insertNode(") + "class Node(Node): pass\n"
    function = define(source, " < ", " > ", name="insertNode")
    assert "print(outline(insertNode(root, " in check("insert", function).example.code
