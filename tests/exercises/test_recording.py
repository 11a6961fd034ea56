"""A recording holds a call's nested calls, lines and variables."""

from solutions import define

from kdlesson import KDTree
from kdlesson.datasets import EXAMPLE_B
from kdlesson.exercises.runtime.instrumented_tree import InstrumentedTree
from kdlesson.exercises.runtime.limits import isolate_side_effects, run_with_limits
from kdlesson.exercises.runtime.recording import (
    LINE_EVENTS,
    Recording,
    capture_value,
    take_display_snapshot,
)

ROOT = KDTree(EXAMPLE_B).root
LEFT_SPINE = """def f(node, points):
    if node is None:
        return 0
    points.append(node.point)
    return 1 + f(node.left, points)
"""


def record_call():
    with isolate_side_effects():
        return Recording(define(LEFT_SPINE), (ROOT, []), 1000, LINE_EVENTS)


def test_records_arguments_caller_and_result_of_each_call():
    calls = list(record_call().calls.values())
    assert [call.result.reference for call in calls] == [3, 2, 1, 0]
    assert [call.caller for call in calls] == [None, *calls[:-1]]
    arguments = [call.arguments["node"].points for call in calls]
    assert arguments == [{(7, 2)}, {(5, 4)}, {(2, 3)}, set()]
    assert [call.site.number for call in calls[1:]] == [5, 5, 5]
    assert [call.site_index for call in calls[1:]] == [3, 7, 11]


def test_records_mutable_value_as_it_was_at_each_line():
    frames = [step.frame for step in record_call().steps if not step.result]
    assert [frame.line.number for frame in frames] == [1, 2, 4, 5] * 3 + [1, 2, 3]
    assert [frame.variables["points"].text for frame in frames[2:4]] == ["[]", "[(7, 2)]"]


def test_snapshot_adds_no_reads():
    snapshots = []
    tree = InstrumentedTree(ROOT, lambda _: snapshots.append(take_display_snapshot(tree)))
    with isolate_side_effects():
        result = run_with_limits(define(LEFT_SPINE), (tree.root, []), 1000)
    assert tree.reads == [ROOT, ROOT.left, ROOT.left.left]
    assert (result.value, len(snapshots)) == (3, 3)


def test_candidates_are_shown_with_their_points():
    class Candidate:
        def __init__(self, node):
            self.node = node

    assert capture_value([(1.5, ROOT)]).text == "[(1.5, Node((7, 2), axis=0))]"
    assert capture_value([Candidate(ROOT)]).text == "[Candidate(node=Node((7, 2), axis=0))]"
