"""Functions that a checker can judge wrongly, or explain with a false cause or with none."""

import html
import inspect
import re
import subprocess
import sys

import numpy as np
import pytest
from sklearn.preprocessing import StandardScaler
from solutions import basics, define, searches, trees

from kdlesson import KDTree, datasets
from kdlesson.exercises import cases, check, replay
from kdlesson.exercises.catalog.beam_search import beam_search
from kdlesson.exercises.catalog.standardize import standardize

LOCAL_BEST = """def f(root, query):
    def visit(node, best):
        if node is None:
            return
        offset = query[node.axis] - node.point[node.axis]
        near, far = (node.left, node.right) if offset < 0 else (node.right, node.left)
        visit(near, best)
        best = min(best, node.point, key=lambda p: math.dist(p, query))
        if abs(offset) < math.dist(best, query):
            visit(far, best)
    best = root.point
    visit(root, best)
    return best
"""
STACK = """def f(root, query, k):
    best, stack = [], [root]
    while stack:
        node = stack.pop()
        best = sorted([*best, (math.dist(query, node.point), node.point)])[:k]
        stack += [child for child in (node.left, node.right or node.left) if child]
    return [point for _, point in best]
"""


def test_cases_are_the_worked_examples():
    assert (cases.EXAMPLE_A, cases.EXAMPLE_B) == (datasets.EXAMPLE_A, datasets.EXAMPLE_B)


def test_mutating_a_dataset_does_not_change_a_verdict():
    program = """
from kdlesson.datasets import EXAMPLE_A
del EXAMPLE_A[:4]
from kdlesson import homework
from kdlesson.exercises import check

def saving(search, tree, queries):
    plain = sum(len(tree.trace(query).measured) for query in queries)
    return 1 - sum(homework.nodes_read(search, tree.root, query) for query in queries) / plain

assert check("saving", saving).passed
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_exact_test_for_zero_deviation_fails():
    def scale_queries(train, queries):
        deviations = np.std(train, axis=0)
        return (queries - np.mean(train, axis=0)) / np.where(deviations == 0, 1, deviations)

    assert check("standardize", scale_queries).mistake == "constant-column"


@pytest.mark.parametrize("constant", [0.1, 7, 1e6 + 0.1])
def test_standardize_agrees_with_scikit_learn(constant):
    train, queries = [(x, constant) for x in (1, 2, 4)], [(3, constant + 0.1)]
    expected = StandardScaler().fit(train).transform(queries)
    assert standardize(train, queries) == pytest.approx(expected)


def test_beam_search_that_empties_links_fails():
    edit = (
        "for vertex in links[unexpanded[0]]:",
        "while links[unexpanded[0]]:\n            vertex = links[unexpanded[0]].pop()",
    )
    function = define("Point = tuple\n" + inspect.getsource(beam_search), *edit, name="beam_search")
    report = check("beam_search", function)
    assert report.fault.kind == "changes-input" and "`links`" in report.finding


def test_unsorted_result_does_not_claim_the_right_points_in_general():
    edits = (
        "if len(best) < k:",
        "if len(best) < k or d == best[-1][0]:",
        "in best]",
        "in best[::-1]]",
    )
    report = check("k_nearest", define(searches.TOP_DOWN, *edits))
    assert report.mistake == "unsorted" and "right points" not in report.matched_mistake.explanation
    assert "it fails too, in another way" in report.evidence


def test_rebound_parameter_is_named_and_not_the_node():
    evidence = check("nearest", define(LOCAL_BEST)).evidence
    assert " in `best` when a call of `visit` ended" in evidence and "`node`" not in evidence


@pytest.mark.parametrize(
    ("style", "expected"),
    [
        ((searches.TOP_DOWN, "visit(far,", "visit(far or near,"), "twice, the second time from"),
        ((STACK,), "`stack` gets a second (0, 1) on line 6"),
    ],
)
def test_repeated_visit_does_not_blame_the_list_update(style, expected):
    report = check("k_nearest", define(*style))
    assert report.mistake == "double-insert" and expected in report.evidence
    assert not re.search("room|beats|lost it|left it out", report.message + report.hint)


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (("    return", "        return"), "Only the first coordinate counts"),
        (("+=", "="), "Only the last coordinate counts"),
        (("len(a)", "2"), "Only the first two coordinates count"),
        (("len(a)", "len(a) - 1"), "The last coordinate does not count"),
        (("math.pow(total, 1 / p)", "math.sqrt(total)"), "It takes the square root"),
    ],
)
def test_minkowski_report_states_the_cause(edit, expected):
    assert check("minkowski", define(basics.BY_LOOP, *edit)).explanation.startswith(expected)


def test_mean_of_the_queries_is_explained():
    report = check("standardize", lambda train, q: (q - np.mean(q, 0)) / np.std(train, 0))
    assert "the means are the queries' own" in report.explanation


def test_deviation_of_the_queries_is_explained():
    report = check("standardize", lambda train, q: (q - np.mean(train, 0)) / np.std(q, 0))
    assert "the deviations are the queries' own" in report.explanation


def test_index_error_is_not_blamed_on_a_base_case_that_exists():
    report = check("build", define(basics.BY_POSITION, "Node(points[m]", "Node(points[m + 1]"))
    assert report.fault.kind == "IndexError" and report.matched_mistake is None


def test_box_search_that_never_prunes_left_is_explained():
    report = check("in_box", define(trees.BOX_RECURSIVE, "low[root.axis] <= split", "True"))
    assert report.fault.kind == "waste" and "no need to visit the left subtree" in report.finding


def test_stale_radius_passes_with_advice():
    edits = "        visit(near)", "        limit = radius()\n        visit(near)"
    report = check("k_nearest", define(searches.ONE_RADIUS, *edits, ") < radius()", ") < limit"))
    assert report.passed and report.visits.actual > 2 * report.visits.needed
    assert "It could visit fewer" in report.message and "`limit = " in report.message


def test_replay_attributes_a_hidden_variable_to_the_outer_function():
    function = define(
        LOCAL_BEST, "(node, best)", "(node)", ", best)\n", ")\n", "= root.point", "= None"
    )
    view = replay(function, KDTree(datasets.EXAMPLE_A), (8.9, 4))
    names = re.findall("<b>(.*?)</b>", html.unescape(view.steps.render_step(1)))
    assert "best (of f)" in names and "best" not in names


MISSPELLED_RESULT = """def f(root, query):
    winner, radius, stack = None, math.inf, [root]
    while stack:
        node = stack.pop()
        if math.dist(query, node.point) < radius:
            winer, radius = node.point, math.dist(query, node.point)
        stack += filter(None, (node.left, node.right))
    return winner
"""
SAME_NODE_RECURSION = """def f(root, axis, depth=0):
    if depth % len(root.point) == axis and len(root.point) > 1:
        return f(root, axis, depth + 1) if root.left else root.point
    points = [f(child, axis, depth + 1) for child in (root.left, root.right) if child]
    return min([root.point, *points], key=lambda point: point[axis])
"""
INITIALIZING_RECURSION = """def f(root, axis, found=None):
    if found is None:
        return min(f(root, axis, []), key=lambda point: point[axis])
    found.append(root.point)
    return f(root.left, axis, found) if root.left else found
"""
MANHATTAN_WITH_EARLY_PRUNING = """def f(root, query, k):
    def measure_distance(point):
        return sum(abs(a - b) for a, b in zip(point, query))
    if root is None:
        return []
    offset = query[root.axis] - root.point[root.axis]
    near, far = (root.left, root.right) if offset < 0 else (root.right, root.left)
    best = sorted([*f(near, query, k), root.point], key=measure_distance)[:k]
    if abs(offset) < measure_distance(best[-1]):
        best += f(far, query, k)
    return sorted(best, key=measure_distance)[:k]
"""


def test_search_that_always_returns_none_names_the_variable_with_the_point():
    report = check("nearest", define(MISSPELLED_RESULT))
    assert report.fault.kind == "none" and " in `winer`" in report.evidence


def test_malformed_result_quotes_no_point_outside_the_example():
    assert "(10, 4)" not in check("nearest", define(MISSPELLED_RESULT)).message


def test_recursion_on_the_same_node_is_quoted_in_place_of_a_correct_branch():
    report = check("find_min", define(SAME_NODE_RECURSION))
    assert report.explanation.startswith("On line 3,") and "same node" in report.explanation
    assert report.line is None


def test_recursion_that_initializes_an_argument_is_not_blamed():
    report = check("find_min", define(INITIALIZING_RECURSION))
    assert not report.passed and "same node" not in report.message


def test_rare_second_bug_does_not_mask_a_known_mistake():
    report = check("k_nearest", define(MANHATTAN_WITH_EARLY_PRUNING))
    assert "by the sum of the differences" in report.explanation


def test_missing_return_is_reported_as_the_end_of_the_call():
    function = define(MISSPELLED_RESULT, "winer", "winner", "    return winner\n", "")
    assert " in `winner` when a call of `f` ended" in check("nearest", function).evidence
