"""A report starts with the fault, and states only causes that apply to the exercise."""

import math

import numpy as np
from solutions import define, trees

from kdlesson import Node
from kdlesson.exercises import check


def test_mean_without_axis_is_explained():
    def compute_angle(source, target):
        (xu, xv), (yu, yv) = (source - np.mean(source)).T @ (target - np.mean(target))
        return math.atan2(xv - yu, xu + yv)

    report = check("best_angle", compute_angle)
    assert report.mistake is None and "`axis=0`" in report.hint


def test_transposed_encoding_is_explained():
    def encode_values(values, categories):
        return [[int(value == category) for value in values] for category in categories]

    report = check("one_hot", encode_values)
    assert report.mistake is None and report.explanation.startswith("The result is transposed")


def test_accumulator_of_build_is_not_reported_as_recursion_on_the_same_node():
    def append_points(root, points):
        if points:
            node = root
            while node.right:
                node = node.right
            node.right = Node(points[0], 0)
            append_points(root, points[1:])
        return root

    def build_chain(points):
        return append_points(Node(points[0], 0), points[1:])

    report = check("build", build_chain)
    assert report.fault.kind == "axis" and "same node" not in report.explanation


def test_tree_report_starts_with_the_fault_and_does_not_restate_it():
    name, *style = trees.BUGS["stays on the left"]
    report = check(name, define(*style))
    assert report.explanation.startswith(report.fault.text)
    assert report.matched_mistake.explanation not in report.explanation
    assert report.matched_mistake.section in report.explanation


def test_unbounded_recursion_in_a_search_shows_the_reassigned_argument():
    def find_nearest(root, query, node=None):
        node = node or root
        return find_nearest(root, query, node.left)

    report = check("nearest", find_nearest)
    assert "node=None)" in report.trace and "node = node or root  # node = Node(" in report.trace
