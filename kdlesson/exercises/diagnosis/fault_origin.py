"""Finds the step of a recorded call at which its wrong result arises."""

import re
from itertools import pairwise
from typing import Any

from kdlesson.exercises.diagnosis.contracts import (
    get_returned_value,
    has_unused_result,
    is_statement,
)
from kdlesson.exercises.diagnosis.data_flow import find_node_argument
from kdlesson.exercises.diagnosis.messages import format_inputs, format_line
from kdlesson.exercises.diagnosis.point_flow import (
    Origin,
    find_failed_sort,
    find_selection,
)
from kdlesson.exercises.exercise import Fault
from kdlesson.exercises.runtime.recording import Call, Step, find_points
from kdlesson.exercises.runtime.tree_recording import TreeRecording
from kdlesson.exercises.trees import check_node_fields
from kdlesson.exercises.values import format_value
from kdlesson.geometry import Point

MAX_PATH_LENGTH = 8  # a returned tree may have a cycle


def list_positions(node: Any, points: tuple[Point, ...], path: str = "") -> list[tuple[str, str]]:
    """List the path and the point of each node with one of `points`, or else every node's text."""
    if node is None or len(path) > MAX_PATH_LENGTH:
        return []
    is_listed = not points or not find_points(node).isdisjoint(points)
    return [
        *[(path, format_value(find_points(node) if points else node))] * is_listed,
        *list_positions(getattr(node, "left", None), points, path + "L"),
        *list_positions(getattr(node, "right", None), points, path + "R"),
    ]


def list_sides(root: Any, point: Point, ancestor: Point) -> set[str]:
    """List the paths of the subtrees of `ancestor` that hold `point`."""
    return {
        path[: len(prefix) + 1]
        for prefix, _ in list_positions(root, (ancestor,))
        for path, _ in list_positions(root, (point,))
        if path.startswith(prefix)
    }


def is_on_right(root: Any, point: Point, ancestor: Point) -> bool:
    return any(path.endswith("R") for path in list_sides(root, point, ancestor))


def find_last_change(recording: TreeRecording, call: Call, fault: Fault) -> int | None:
    """Find the step of `call` from which the returned tree has `fault` for good."""
    indices = range(call.step_indices[0], call.step_indices[-1] + 1)
    trees = {i: recording.get_value_at(i, get_returned_value(call)) for i in indices}
    final = trees[indices[-1]]

    def has_fault(tree: Any) -> bool:
        if fault.kind == "wrong-side":  # the point may move on within the wrong subtree
            return list_sides(final, *fault.points) <= list_sides(tree, *fault.points)
        return list_positions(final, fault.points) == list_positions(tree, fault.points)

    return max((index for index in indices if not has_fault(trees[index])), default=None)


def find_change_origin(
    recording: TreeRecording, index: int, fault: Fault, exercise_name: str
) -> Origin:
    """Describe the step `index` from `find_last_change`, or the sort or the call behind it."""
    steps, call = recording.steps, recording.steps[index].running_call
    line, tree = format_line(steps[index].frame.line), recording.result.value
    if fault.kind == "wrong-side":
        origin, is_right = None, is_on_right(tree, *fault.points)
        if exercise_name == "build":
            origin = find_failed_sort(steps, index, *fault.points[:: 1 if is_right else -1])
        elif exercise_name == "delete" and is_right:  # the replacement is not a minimum
            origin = find_selection(call, index, fault.points[1])
        return origin or (index, f"The last line to introduce this fault was {line}.")
    is_copy = fault.kind == "extra-point" and not check_node_fields(tree)
    # `delete` copies a point on purpose, and its last call must remove the original.
    if exercise_name == "delete" and is_copy and call.subcalls:
        site = format_line(call.subcalls[-1].site)
        text = f"A node with that point must be removed. Its last call, on {site}, leaves it there."
        return call.subcalls[-1].site_index, text
    points = " or ".join(map(format_value, fault.points)) or "a node"
    return index, f"The last line to add, move or remove {points} was {line}."


def assigns_axis(step: Step, node: Any) -> bool:
    """Return whether the line of `step` assigns `node.axis`, even to the value that it has."""
    names = (name for name, value in step.frame.variables.items() if value.reference is node)
    return any(step.frame.line.text.startswith(f"{name}.axis = ") for name in names)


def find_axis_origin(steps: list[Step], quotes_remainder: bool) -> Origin:
    """Quote the last of `steps`, which sets an axis, and the last `%`, with its inputs."""
    line = steps[-1].frame.line
    indices = [i for i, step in enumerate(steps) if "%" in step.frame.line.text]
    if not (indices and quotes_remainder):
        return len(steps) - 1, format_line(line)
    step = steps[indices[-1]]
    remainder = f". Its last `%` was on {format_line(step.frame.line)}" * (step.frame.line != line)
    return indices[-1], f"{format_line(line)}{remainder}{format_inputs(step)}"


def find_endless_loop(recording: TreeRecording) -> Origin | None:
    """Find the first change to the tree within a `while` loop, or else its third iteration."""
    lines = [step.frame.line for step in recording.steps]
    if not (headers := [line for line in lines if line.text.startswith("while ")]):
        return None
    indices = [index for index, line in enumerate(lines) if line == headers[-1]]
    # A tree with a cycle is slow to list, so the steps after the first change are never listed.
    trees = (
        list_positions(recording.get_value_at(index, recording.args[0]), ())
        for index in range(indices[0], indices[-1] + 1)
    )
    for index, (before, after) in enumerate(pairwise(trees), indices[0]):
        if before != after:
            return index, f"The loop goes on after {format_line(lines[index])}, changes the tree."
    return indices[:3][-1], ""


def format_subject(call: Call) -> str:
    return f"A call of `{call.code.co_name}`" if call.caller else "The call"


def find_missing_return(steps: list[Step], call: Call) -> Origin | None:
    """Find the source of the None that `call` returns, if that is a call without a `return`."""
    index = call.step_indices[-1]
    line = steps[index].snapshot[0].line
    if "return" not in line.text:
        text = f"{format_subject(call)} ended with no `return`, after {format_line(line)}."
        return index - 1, text
    for subcall in reversed([] if line.text in ("return", "return None") else call.subcalls):
        if get_returned_value(subcall) is None and not has_unused_result(subcall):
            return find_missing_return(steps, subcall)
    return None


def find_discarded_result(
    steps: list[Step], call: Call, fault: Fault, may_edit: bool
) -> Origin | None:
    """Find a call within `call` whose result is needed, but unused."""
    for subcall in call.subcalls if get_returned_value(call) is not None else ():
        has_point = subcall.result and subcall.result.points.intersection(fault.points)
        is_needed = may_edit or has_point and fault.kind != "extra-point"
        last_text = steps[subcall.step_indices[-1]].snapshot[0].line.text
        if is_needed and is_statement(subcall) and re.match("return (?!True|False)", last_text):
            site = format_line(subcall.site)
            return subcall.site_index, f"It discards the result of the call on {site}."
    return None


def find_omission(recording: TreeRecording, fault: Fault) -> Origin | None:
    """Find the innermost call of a recursion whose subtree has a point that its result lacks."""
    recursive_calls = [call for call in recording.calls.values() if call.is_recursive]
    if fault.kind not in ("loses-point", "wrong") or not fault.points or not recursive_calls:
        return None
    # An earlier recursion may only prepare the query, as by computing a bounding box.
    point, code = fault.points[0], recursive_calls[-1].code
    for snapshot, result, call in recording.steps:
        node: Any = find_node_argument(call)[1] if call.code == code else None
        if result and point not in result.points and list_positions(node, (point,)):
            is_own = point in find_points(node) and result.reference is not None
            suffix = ", with a result that omits that node's own point" * is_own
            subject, line = format_value(node.point), format_line(snapshot[0].line)
            return call.step_indices[-2], f"The call on the node {subject} ended on {line}{suffix}."
    return None


def find_unlinked_node(recording: TreeRecording, fault: Fault) -> Origin | None:
    """Find the line that creates a node for a point that the returned tree lacks."""
    if fault.kind != "loses-point" or list_positions(recording.result.value, fault.points):
        return None  # with a duplicate in the tree, the new node may be the linked one
    for index, (before, after) in enumerate(pairwise(recording.copies)):
        new_points = (find_points(after[key]) for key in after.keys() - before.keys())
        if {*fault.points} in new_points:
            line = format_line(recording.steps[index].frame.line)
            return index, f"The node created on {line}, is not linked into that tree."
    return None


def find_result_origin(steps: list[Step], call: Call, fault: Fault) -> Origin:
    """Find the line that gave `call` the value that it returns, or else its last line."""
    start, end = call.step_indices[0], call.step_indices[-1] - 1
    name = steps[end].frame.line.text.removeprefix("return ")
    values = (step.frame.variables.get(name) for step in steps[start : end + 1])
    texts = [value and value.text for value in values]
    # A result that lacks a point has no line that made it wrong.
    if texts[-1] not in (None, texts[0]) and fault.kind != "loses-point":
        index = start + texts.index(texts[-1]) - 1
        return index, f"`{name}` gets the returned value on {format_line(steps[index].frame.line)}."
    return end, f"{format_subject(call)} ended on {format_line(steps[end].frame.line)}."
