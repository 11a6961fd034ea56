"""A bug that matches no named mistake is diagnosed by experiment, down to the source line."""

import builtins
import inspect
import math
import re

import pytest
from solutions import basics, define, searches, styles

from kdlesson.exercises import check
from kdlesson.exercises.catalog import find_exercise


class Trait(str):
    """An expected member of `Report.traits`."""


CLOSURE, PATH, PASSES, RETURNS = (
    styles.CLOSURE,
    styles.PATH,
    styles.PASSES_BEST,
    styles.RETURNS_BEST,
)
LIST = searches.TOP_DOWN
DISTANCE, PLANAR_DISTANCE = "math.dist(query, node.point)", "math.dist(query[:2], node.point[:2])"
FAR_DESCENT = "walk_down(other, query, path)"
BY_DISTANCE = "best[:] = sorted(dict(best).items())"

# (style, *edits), (right_when, lost_at, prefix of `line`), and expectations: a `Trait` of the
# failures, or text that the message must contain.
FAULTS = {
    "does not descend into the far subtree": (
        (PATH, FAR_DESCENT, "if other: path.append(other)"),
        ("", "near-side", None),
        [Trait("parent-is-far")],
    ),
    "discards the near subtree's result": (
        (RETURNS, "f(second, query), best)", "f(second, query), node.point)"),
        ("", "keeping", None),
        ["in `best` and lost it at line 11, `best = closer(query, f(second, query), node.point)`"],
    ),
    "ignores a call's result": (
        (RETURNS, "best = closer(query, f(second", "closer(query, f(second"),
        ("", "keeping", None),
        ["to line 11, `closer(query, f(second, query), best)`, but it never reached"],
    ),
    "returns the wrong variable": (
        (styles.TRIPLE, "return nearest, dist\n    here", "return pivot, dist\n    here"),
        ("", "keeping", None),
        ["`travel` ended at line 10, `return pivot, dist`, but it never reached the result"],
    ),
    "never shrinks its radius": (
        (styles.CLASS, "            self.distance = distance\n", ""),
        ("", "keeping", None),
        ["lost it at line 11, `self.node = node`", "`self.distance = inf`"],
    ),
    "starts from a finite radius": (
        (CLOSURE, "None, math.inf", "None, 9999"),
        ("", "keeping", None),
        ["`if d < best_d:`, was false", "`best_d = 9999`"],
    ),
    "computes distances only at leaves": (
        (RETURNS, "closer(query, f(first, query), node.point)", "f(first, query) or node.point"),
        ("", "keeping", None),
        [Trait("internal-node")],
    ),
    "rejects distance 0": (
        (PASSES, "or d < best[0]", "or 0 < d < best[0]"),
        ("off-the-cut", "keeping", None),
        [Trait("zero-distance"), "`d = 0`"],
    ),
    "uses only x and y": (
        (LIST, DISTANCE, PLANAR_DISTANCE),
        ("plane", "keeping", None),
        ["right in the plane, but not in 3-D", "by x and y alone"],
    ),
    "uses the Manhattan distance": (
        (CLOSURE, DISTANCE, "sum(abs(a - b) for a, b in zip(query, node.point))"),
        ("", "keeping", None),
        ["the sum of the differences"],
    ),
    "rounds its distances": (
        (LIST, DISTANCE, f"round({DISTANCE}, 3)"),
        ("", "keeping", None),
        ["rounded to 3 decimal places"],
    ),
    "keeps a dictionary by distance": (
        (searches.ONE_RADIUS, "best.sort()", BY_DISTANCE),
        ("no-ties k=1", "keeping", None),
        [Trait("tied-distance")],
    ),
    "evicts the best candidate": (
        (LIST, "best[-1] = (d", "best[0] = (d"),
        ("k=1", "keeping", None),
        ["lost it at line 11, `best[0] = (d, node.point)`"],
    ),
    "computes the gap along x": (
        (RETURNS, "abs(query[axis] - node.point[axis])", "abs(query[0] - node.point[0])"),
        ("", "far-side", "if abs(query[0] - node.point[0]) <"),
        [Trait("y-split"), "line 10", "was false", "The nearest point visited by then was"],
    ),
    "does not increment the depth": (
        (PASSES, "node.left, query, best, depth + 1", "node.left, query, best, depth"),
        ("", "near-side", "if dx * dx < best[0]:"),
        [Trait("across-split"), "splits on y, but the function indexed only x"],
    ),
    "prunes in a helper": (
        (styles.CLASS, "gap < self.distance", "gap < self.distance / 2"),
        ("", "far-side", "if self.reaches("),
        ["| reaches(gap=3)", "return gap < self.distance / 2", "distance=5.831)"],
    ),
    "crosses one way only": (
        (CLOSURE, "abs(diff)", "diff", "gap < best_d", "0 < gap < best_d"),
        ("", "far-side", "if 0 < gap < best_d:"),
        [Trait("right-child"), "`gap = -"],
    ),
    "treats a far leaf as empty": (
        (
            CLOSURE,
            "def visit(node):",
            "def visit(node, top=False):",
            "        d = math",
            "        if top and not (node.left or node.right): return\n        d = math",
            "visit(far)",
            "visit(far, True)",
        ),
        ("", "keeping", None),
        ["never computes its distance", Trait("far-child")],
    ),
    "visits the near subtree twice": (
        (
            styles.BALL,
            "<= cut:\n            visit(node.left",
            "<= cut:\n            visit(node.right",
        ),
        ("", "far-side", None),
        [Trait("left-child"), "twice, the second time from line", "`visit(node.right"],
    ),
    "visits only the far subtree's root": (
        (CLOSURE, "visit(far)", "if far: visit(Node(far.point, far.axis))"),
        ("", "far-side", None),
        ["does not search that subtree", "a step that is missing"],
    ),
    "treats a node with one child as a leaf": (
        (
            CLOSURE,
            "        diff =",
            "        if not (node.left and node.right): return\n        diff =",
        ),
        ("", "near-side", "if not (node.left and node.right)"),
        [Trait("no-sibling"), "`node.right = None`"],
    ),
    "stops backtracking at the first pruned subtree": (
        (PATH, FAR_DESCENT, f"{FAR_DESCENT}\n        else:\n            break"),
        ("", "keeping", None),
        ["< radius:`, was false", "< radius:\n      16      break"],
    ),
    "prunes by the near child's distance": (
        (CLOSURE, "gap < best_d", "not near or gap < math.dist(near.point, query)"),
        ("", None, "if not near or gap <"),
        ["far subtrees whose gap exceeds the radius", "It entered the", "was true, with"],
    ),
    "visits the far subtree first": (
        (CLOSURE, "visit(near)", "", "visit(far)", "visit(far)\n        visit(near)"),
        ("", None, None),
        ["a far subtree before the near subtree"],
    ),
}
DISTANCE_BUGS = {"uses only x and y", "uses the Manhattan distance", "rounds its distances"}


def get_exercise_name(function):
    return "k_nearest" if function.__code__.co_argcount == 3 else "nearest"


@pytest.mark.parametrize("source", styles.RIGHT)
def test_unmodified_style_passes(source):
    report = check("nearest", define(source))
    assert (report.passed, report.right_when, report.lost_at, report.line) == (
        True,
        set(),
        None,
        None,
    )


@pytest.mark.parametrize("fault", FAULTS)
def test_unnamed_bug_is_diagnosed(fault):
    style, (right_when, lost_at, line), expectations = FAULTS[fault]
    function = define(*style)
    code, names = function.__code__, set(vars(builtins))
    report = check(get_exercise_name(function), function)
    assert (report.passed, report.mistake) == (False, None), report
    assert (report.right_when, report.lost_at) == (set(right_when.split()), lost_at), report
    assert (report.line or "").startswith(line) if line else report.line is None, report
    for expected in expectations:
        assert expected in (report.traits if isinstance(expected, Trait) else report.message), (
            report
        )
    # Only a wrong distance formula has a mutant. Any other match would be a false diagnosis.
    assert (report.matched_mistake is not None) == (fault in DISTANCE_BUGS), report
    assert function.__code__ is code and set(vars(builtins)) == names


def test_duplicate_result_is_attributed_to_repeated_visit():
    report = check("k_nearest", define(LIST, "visit(far,", "visit(far or near,"))
    assert report.mistake == "double-insert" and "lost it at" not in report.message, report
    assert "twice, the second time from line" in report.evidence and "or near" in report.evidence


def test_visited_set_is_not_a_result_variable():
    edits = "    best = []", "    best, seen = [], set()", "best.sort()", BY_DISTANCE
    edits += "        diff =", "        seen.add(node)\n        diff ="
    report = check("k_nearest", define(searches.ONE_RADIUS, *edits))
    assert "in `best`" in report.evidence and BY_DISTANCE in report.evidence, report


def test_initial_traversal_does_not_mask_skipped_subtree():
    edits = "    visit(root)", "    list(walk(root))\n    visit(root)"
    report = check("nearest", define(CLOSURE, *edits, "abs(diff)", "2 * abs(diff)"))
    assert (report.lost_at, report.line) == ("far-side", "if gap < best_d:"), report


def test_state_leak_example_reproduces_reported_result():
    style = LIST, "k):\n    best = []", "k, best=[]):", "elif d < best[-1][0]:", "else:"
    report, function = check("k_nearest", define(*style)), define(*style)
    results = [function(*args) for args in [*report.example.earlier, report.example.args]]
    reported_points = re.findall(r"\((\d+), (\d+)\) at", report.finding)[: len(results[-1])]
    assert [(float(x), float(y)) for x, y in reported_points] == results[-1], report


def test_named_mistake_quotes_line_and_values():
    report = check("nearest", define(CLOSURE, "abs(diff)", "diff ** 2"))
    assert (report.mistake, report.line) == ("squared-gap", "if gap < best_d:")
    assert report.message.index(report.explanation) < report.message.index(report.finding)
    root, query = report.example.args
    gap = abs(query[0] - root.point[0])
    assert f"line 15, `if gap < best_d:`, was false, with `gap = {gap**2:g}`" in report.message


@pytest.mark.parametrize("edit", [("visit(far)", "pass"), ("gap < best_d", "False")])
def test_child_ordering_branch_is_not_causal_for_skip(edit):
    report = check("nearest", define(CLOSURE, *edit))
    assert (report.mistake, report.lost_at, report.line) == ("no-backtracking", "far-side", None)


def test_child_ordering_branch_is_not_causal_for_unnecessary_visit():
    report = check("nearest", define(PASSES, "dx * dx < best[0]", "dx * dx < math.inf"))
    assert (report.mistake, report.line) == ("no-pruning", "if dx * dx < math.inf:")
    assert check("nearest", define(PASSES, "dx * dx < best[0]", "True")).line is None


def test_function_without_source_has_no_line():
    cell = {"math": math}
    exec(CLOSURE.replace("abs(diff)", "2 * abs(diff)"), cell)
    report = check("nearest", cell["f"])
    assert (report.lost_at, report.line, report.evidence) == ("far-side", None, "")


def test_rare_failure_is_not_reported_correct_for_k_1():
    report = check("k_nearest", define(LIST, "best = []", "best = [(1e6, None)] * k"))
    assert not report.passed and report.right_when == set()


@pytest.mark.parametrize(
    ("name", "style", "mistake"),
    [
        ("nearest", (CLOSURE, DISTANCE, PLANAR_DISTANCE, "abs(diff)", "diff"), "signed-gap"),
        ("nearest", (CLOSURE, DISTANCE, PLANAR_DISTANCE, "visit(far)", "pass"), "no-backtracking"),
        ("minkowski", (basics.BY_LOOP, "len(a)", "2", "abs", ""), "no-abs"),
    ],
)
def test_planar_distance_does_not_mask_second_mistake(name, style, mistake):
    assert check(name, define(*style)).mistake == mistake


def test_distinct_distances_are_formatted_distinctly():
    report = check("k_nearest", define(LIST, DISTANCE, f"round({DISTANCE}, 3)"))
    neighbors = set(re.findall(r"(\([^()]+\)) at (\d[\d.e-]*\d)", report.fault.text))
    assert len({distance for _, distance in neighbors}) == len(neighbors) > 1
    case = {"points": [(0, 0), (0, 1e-5)], "query": (1, 1), "k": 1}
    fault = find_exercise("k_nearest").judge(case, [(0, 0)])
    assert "at 1.414214" in fault.text and "at 1.414206" in fault.text


@pytest.mark.parametrize(
    ("edits", "right_when", "kind"),
    [
        (("len(points[0])", "min(2, len(points[0]))"), {"plane"}, "axis"),
        (
            ("f(points[:m],", "f([p for p in points if p[axis] < points[m][axis]],"),
            {"no-ties"},
            "loses-point",
        ),
        (
            ("    axis =", "    if len(points) == 1: return points[0]\n    axis ="),
            set(),
            "not-a-node",
        ),
        (("points[m], axis,", "points[m],"), set(), "no-axis"),
    ],
)
def test_incorrect_build_reports_fault_kind_and_restrictions(edits, right_when, kind):
    report = check("build", define(basics.BY_POSITION, *edits))
    assert (report.right_when, report.fault.kind) == (right_when, kind), report
    assert (report.mistake == "loses-point") == (kind == "loses-point")


def test_box_search_that_misses_ties_is_correct_without_ties():
    source = inspect.getsource(find_exercise("in_box").solution).replace("Node | None", "Node")
    function = define("Point = tuple\n" + source, "low[axis] <=", "low[axis] <", name="in_box")
    assert check("in_box", function).right_when == {"no-ties", "off-the-cut"}


def test_mutating_build_also_reports_wrong_results():
    in_place = basics.SORT, "points.sort(key=lambda p: p[axis])"
    strict = "f(points[:m],", "f([p for p in points if p[axis] < points[m][axis]],"
    report = check("build", define(basics.BY_POSITION, *in_place, *strict))
    assert "is right" not in report.message and report.right_when == set()
    assert report.mistake == "changes-input" and "it fails too" in report.message


def test_partition_by_value_passes_with_height_warning():
    by_value, by_position = (
        check("build", define(s)) for s in (basics.BY_VALUE, basics.BY_POSITION)
    )
    assert (
        by_value.passed and "100 copies of one point make a tree of height 99" in by_value.message
    )
    assert by_position.passed and "copies" not in by_position.message


@pytest.mark.parametrize(
    "edit", [("m + 1:", "m + 2:"), ("depth + 1", "depth"), (basics.SORT, "points.sort()")]
)
def test_build_example_code_prints_the_fault(edit, capsys):
    wrong, right = define(basics.BY_POSITION, *edit), define(basics.BY_POSITION)
    code, outputs = check("build", wrong).example.code, []
    for function in wrong, right:
        exec(code, {"f": function})
        outputs.append(capsys.readouterr().out)
    assert outputs[0] != outputs[1]


def test_always_false_pruning_test_leads_the_explanation():
    report = check("nearest", define(CLOSURE, "if gap < best_d:", "if d < best_d:"))
    assert report.mistake == "no-backtracking"
    assert report.explanation.startswith(
        "It does not backtrack into a far subtree to find a nearer point. Here the test "
        "`if d < best_d:` keeps it out."
    )
    assert "It skipped that subtree because" in report.evidence and "missing" not in report.message


def test_listing_is_expanded_unless_report_has_picture(monkeypatch):
    outputs = []
    monkeypatch.setattr("kdlesson.exercises.report.display", lambda data, **_: outputs.append(data))
    report = check("minkowski", lambda a, b, p: sum((x - y) ** p for x, y in zip(a, b)) ** (1 / p))
    report._ipython_display_()
    assert (
        report.example.code in re.search("<details open>.*?</details>", outputs[0]["text/html"])[0]
    )
    check("nearest", define(CLOSURE, "if gap < best_d:", "if d < best_d:"))._ipython_display_()
    assert len(outputs) == 3 and "<details open>" not in outputs[1]["text/html"]


def test_invariant_violation_sentence_has_one_contrast():
    finding = check("is_kdtree", lambda root: True).finding
    assert finding.count("but") == 1 and "belongs on the other side" in finding


BACKTRACKS_IN_HANDLER = """
def distance(a, b):
    if len(a) != len(b):
        raise ValueError("unequal lengths")
    return math.dist(a, b)
def f(node, query):
    if node is None:
        return (math.inf,) * len(query)
    is_left = query[node.axis] < node.point[node.axis]
    near, far = (node.left, node.right) if is_left else (node.right, node.left)
    try:
        return min(node.point, f(near, query), key=lambda point: distance(point, query))
    except ValueError:
        return min(node.point, f(far, query), key=lambda point: distance(point, query))
"""


def test_branch_that_only_provokes_a_caught_exception_is_not_quoted():
    report = check("nearest", define(BACKTRACKS_IN_HANDLER))
    assert (report.mistake, report.line) == ("no-backtracking", None)


SKIPS_DUPLICATES = """
def is_same(a, b):
    return all(x == y for x, y in zip(a, b))
def f(root, point, axis=0):
    if root is None:
        return Node(point, axis)
    if is_same(root.point, point):
        return root
    side = "left" if point[axis] < root.point[axis] else "right"
    setattr(root, side, f(getattr(root, side), point, (axis + 1) % len(point)))
    return root
"""


def test_branch_in_a_predicate_is_quoted_with_the_test_that_calls_it():
    message = check("insert", define(SKIPS_DUPLICATES)).message
    assert "It ran for the test on line 7, `if is_same(root.point, point):`." in message
