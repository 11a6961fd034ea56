"""Analysis of a recorded search: the line that loses a point, and repeated recursive calls."""

from collections.abc import Iterator, Sequence
from sys import monitoring
from typing import Any, NamedTuple

from kdlesson.build import Node
from kdlesson.exercises.attempt import Attempt
from kdlesson.exercises.diagnosis.search_analysis import SearchAnalysis
from kdlesson.exercises.exercise import Trial
from kdlesson.exercises.runtime.recording import (
    CALL_EVENTS,
    LINE_EVENTS,
    Call,
    Recording,
    Snapshot,
    Value,
)
from kdlesson.geometry import Point


class PointReference(NamedTuple):
    """A variable, or the result of a call, that contains a point at the line of `frames[0]`."""

    frames: Snapshot
    name: str  # "f()" for the result that the line has just received from a call of `f`
    value: Value
    is_returning: bool  # the function returns at that line


def record_search(
    attempt: Attempt, trial: Trial, events: tuple[int, ...] = LINE_EVENTS
) -> Recording:
    """Repeat the search of `trial`, with a step at each of `events` and at each `yield`."""
    args = attempt.exercise.create_arguments(trial.case)
    max_lines = 10_000 + trial.outcome.line_count
    return Recording(attempt.function, args, max_lines, (*events, monitoring.events.PY_YIELD))


def iter_states(recording: Recording) -> Iterator[tuple[Snapshot, dict[str, Value], bool]]:
    """Yield (frames, call result, is_returning) for each step, and for the caller after a return.

    The call result maps "f()" to the value that `f` has just returned, or is empty.
    """
    for snapshot, result, _ in recording.steps:
        yield snapshot, {}, bool(result)
        if result:
            call_result = {f"{snapshot[0].line.code.co_name}()": result}
            yield snapshot[1:] or snapshot, call_result, len(snapshot) == 1  # 1: the outermost call


def find_result_variables(attempt: Attempt, analysis: SearchAnalysis) -> set[str]:
    """Find the names whose last value contains the search's result.

    A name that ever holds more than K + 1 of the read points, such as a visited set, is excluded.
    """
    returned_points = {node.point for node in analysis.returned}
    read_points = {node.point for node in analysis.reads}
    last_values: dict[str, Value] = {}
    recording = record_search(attempt, analysis.trial, CALL_EVENTS)
    # The parameter that traverses the tree may hold the result by chance.
    recursive = [call for call in recording.calls.values() if call.is_recursive]
    excluded = {name for name, node in map(find_node_argument, recursive) if node}
    for frames, call_result, _ in iter_states(recording):
        last_values |= (values := frames[0].variables | call_result)
        if call_result:
            excluded |= {
                name for name in values if len(values[name].points & read_points) > analysis.k + 1
            }
    return {name for name in last_values if returned_points <= last_values[name].points} - excluded


def find_non_node_variables(recording: Recording) -> set[str]:
    """Find the names that hold a value other than a node or None at some step of `recording`."""
    return {
        name
        for step in recording.steps
        for name, value in step.frame.variables.items()
        if not isinstance(value.reference, Node | None)
    }


def find_last_reference(
    recording: Recording, point: Point, result_variables: Sequence[set[str]]
) -> PointReference | None:
    """Find the last step at which `point` is in a name that all `result_variables` share."""
    names = set.intersection(*result_variables) if result_variables else set()
    last_reference = reference = None
    for frames, call_result, is_returning in iter_states(recording):
        candidates = [
            *(
                item
                for frame in frames[::-1]
                for item in frame.variables.items()
                if item[0] in names
            ),
            # A return value passes the point on if the callee had a reference to it.
            *(item for item in call_result.items() if item[0] in names or reference),
        ]
        references = (
            PointReference(frames, name, value, is_returning)
            for name, value in candidates
            if point in value.points
        )
        reference = next(references, None)
        last_reference = reference or last_reference
    return last_reference if last_reference and last_reference.frames[0].line.text else None


def find_node_argument(call: Call) -> tuple[str, Any]:
    """Find the name and the value of the first argument that is a node or None."""
    arguments = ((name, value.reference) for name, value in call.arguments.items())
    return next((each for each in arguments if isinstance(each[1], Node | None)), ("", None))


def find_repeated_call(recording: Recording) -> Call | None:
    """Find the second of two recursive calls that one call makes on the same child."""
    searched: set[tuple[Call, Node]] = set()
    for call in recording.calls.values():
        if call.caller and call.is_recursive:
            node, parent = find_node_argument(call)[1], find_node_argument(call.caller)[1]
            if node and parent and node in (parent.left, parent.right):
                if (call.caller, node) in searched and call.site.text:
                    return call
                searched.add((call.caller, node))
    return None
