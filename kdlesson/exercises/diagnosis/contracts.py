"""Finds the innermost recursive call that got valid input and returned a wrong result.

A call on a subtree has the same contract as the exercise has on the whole tree. A helper may have
another contract, so a call is blamed only for the example's own fault, and only if the outermost
call of its function has that fault too.
"""

import re
from collections import Counter
from contextlib import suppress
from functools import cache, partial
from typing import Any

from kdlesson.build import walk
from kdlesson.exercises.attempt import evaluate_result
from kdlesson.exercises.exercise import Case, Exercise, Fault
from kdlesson.exercises.runtime.recording import Call
from kdlesson.exercises.runtime.tree_recording import TreeRecording, is_node
from kdlesson.exercises.trees import check_tree, convert_to_tree
from kdlesson.exercises.values import is_equivalent, is_point


def get_returned_value(call: Call) -> Any:
    """Return the result of `call`, or the node in a result such as `(node, was_found)`."""
    value = call.result and call.result.reference
    items = value if type(value) is tuple or (type(value) is list and len(value) == 2) else ()
    return next((item for item in items if item is None or is_node(item)), value)


def get_result(recording: TreeRecording, call: Call) -> Any:
    """Return the result of `call` as it was on return. Its caller may have modified it since."""
    return recording.get_value_at(call.step_indices[-1], get_returned_value(call))


def is_statement(call: Call) -> bool:
    """Return whether `call` is a statement of its own, so that its result is discarded."""
    return bool(re.fullmatch(rf"(\w+\.)?{call.code.co_name}\(.*\)", call.site.text))


def has_unused_result(call: Call) -> bool:
    return bool(call.caller) and (is_statement(call) or call.code.co_name == "__init__")


def list_node_arguments(call: Call) -> list[Any]:
    return [value.reference for value in call.arguments.values() if is_node(value.reference)]


def has_argument(call: Call, value: Any) -> bool:
    with suppress(Exception):  # a learner's class may have an `__eq__` that raises
        return any(is_equivalent(value, each.reference) for each in call.arguments.values())
    return False


def create_list_case(case: Case, recording: TreeRecording, call: Call) -> Case | None:
    """Return `case` with the points that `call` gets, or None if it gets a tree to extend.

    A call with no list of its own, as with a range of indices, gets the points that it returns.
    """
    tree, size = get_result(recording, call), len(case["points"])
    values = (value.reference for value in call.arguments.values())
    lists = (value for value in values if type(value) is list and all(map(is_point, value)))
    points = next((rows for rows in lists if len(rows) < size or not call.is_recursive), None)
    points = points or [node.point for node in walk(convert_to_tree(tree))]
    subcase = case | {"points": points, "root_axis": getattr(tree, "axis", 0)}
    return subcase if points and not list_node_arguments(call) else None


def create_subtree_case(case: Case, recording: TreeRecording, call: Call) -> Case | None:
    """Return `case` with the subtree that `call` gets, or None if that is invalid or ambiguous."""
    node, *other_nodes = list_node_arguments(call)
    root = convert_to_tree(recording.get_value_at(call.step_indices[0], node))
    points = [each.point for each in walk(root)]
    is_ambiguous = call.is_recursive and (other_nodes or len(points) == len(case["points"]))
    if not root or is_ambiguous or check_tree(root, Counter(points), len(root.point), root.axis):
        return None
    return case | {"root": root, "points": points, "root_axis": root.axis}


def find_same_fault(
    exercise: Exercise, case: Case, recording: TreeRecording, fault: Fault, call: Call
) -> Fault | None:
    """Judge the result of `call` on its own input. Return its fault if that matches `fault`."""
    result = get_result(recording, call)
    result = result.point if is_node(result) and exercise.name == "find_min" else result
    create_subcase = create_subtree_case if "root" in exercise.parameters else create_list_case
    with suppress(TypeError, ValueError, AttributeError, LookupError):
        subcase = create_subcase(case, recording, call)
        # An accumulator also returns points from outside its subtree.
        if subcase and set(fault.points) & set(case["points"]) <= set(subcase["points"]):
            own = evaluate_result(exercise, subcase, result)
            return own if own and (own.kind, own.points) == (fault.kind, fault.points) else None
    return None


def find_wrong_call(
    exercise: Exercise, case: Case, recording: TreeRecording, fault: Fault
) -> tuple[Call, Fault]:
    """Return the first call to return with `fault`, or else the outermost call, and its fault."""
    judge_call = cache(partial(find_same_fault, exercise, case, recording, fault))
    subject, *others = recording.args
    first_calls = {call.code: call for call in reversed(recording.calls.values())}
    for call in (step.call for step in recording.steps if step.result):
        if has_unused_result(call) and get_returned_value(call) is None:  # that is not a tree
            continue
        first = first_calls[call.code]
        is_delegate = judge_call(first) and (not is_node(subject) or has_argument(first, subject))
        has_same_arguments = all(has_argument(call, x) for x in others if has_argument(first, x))
        if is_delegate and has_same_arguments and (own_fault := judge_call(call)):
            return call, own_fault
    return recording.steps[0].call, fault
