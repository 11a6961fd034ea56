"""Follows the point of a fault through a recording: where it is repeated, dropped or chosen."""

import re
from itertools import pairwise

from kdlesson.exercises.diagnosis.messages import format_line
from kdlesson.exercises.exercise import Case
from kdlesson.exercises.runtime.recording import Call, Step, Value, find_points
from kdlesson.exercises.values import format_value, is_point
from kdlesson.geometry import Point

type Origin = tuple[int, str]  # the index of a step, and a sentence that quotes its line


def count_copies(value: Value | None, point: Point) -> int:
    """Count the items that hold `point`, if `value` is a list."""
    items = value.reference if value and type(value.reference) is list else ()
    return sum(point in find_points(item) for item in items)


def find_second_addition(steps: list[Step], case: Case, point: Point) -> Origin | None:
    """Find the line at which a list gets a second copy of `point`, if `case` has only one."""
    if case["points"].count(point) != 1:
        return None
    first_lines: dict[tuple[Call, str], str] = {}  # by the call, and the list's name there
    for index, (step, following) in enumerate(pairwise(steps)):
        call, (line, before) = step.running_call, step.frame
        after = following.snapshot[0].variables if following.call is call else {}
        for name, value in after.items():
            if (count := count_copies(value, point)) > count_copies(before.get(name), point):
                first = first_lines.setdefault((call, name), text := format_line(line))
                if count > 1:
                    suffix = f", after the first on {first}" * (first != text)
                    return index, f"`{name}` gets a second {format_value(point)} on {text}{suffix}."
    return None


def find_rebound_parameter(steps: list[Step], points: tuple[Point, ...]) -> Origin | None:
    """Find a helper that assigns a new list or node with `points` to a parameter, and drops it."""
    for index, (snapshot, _, call) in enumerate(steps):
        line = snapshot[0].line
        name = line.text.partition("=")[0].strip()
        value = steps[call.step_indices[-1]].snapshot[0].variables.get(name)
        is_void = call.caller and call.result and call.result.reference is None
        if is_void and value and name in call.arguments:
            is_new = type(value.reference) is list or "Node(" in line.text
            added = value.points - call.arguments[name].points
            if is_new and added and added.issuperset(points):
                return index, (
                    f"The assignment on {format_line(line)}, changes only this call's `{name}`, "
                    "and not the caller's variable."
                )
    return None


def find_failed_sort(steps: list[Step], index: int, first: Point, second: Point) -> Origin | None:
    """Find a sort before step `index` after which no list has `first` before `second`."""
    for start, end in reversed(list(pairwise(steps[index].running_call.step_indices[1:]))):
        line = steps[start].frame.line
        if start < index and re.match(r"(?!def ).*sort\w*\(", line.text.lower()):
            is_ordered = [
                rows.index(first) < rows.index(second)
                for rows, _, points in steps[end].snapshot[0].variables.values()
                if type(rows) is list and all(map(is_point, rows)) and {first, second} <= points
            ]
            if is_ordered and not any(is_ordered):
                return start, (
                    f"The sort on {format_line(line)}, leaves {format_value(second)} before "
                    f"{format_value(first)}, which is not ascending order on that axis."
                )
    return None


def find_selection(call: Call, index: int, point: Point) -> Origin | None:
    """Find the first helper of `call` to return `point` or its node, up to step `index`."""
    for each in call.subcalls:
        is_source = each.result and each.result.points == {point} and each.site_index <= index
        if is_source and not each.is_recursive:
            name, site = each.code.co_name, format_line(each.site)
            return each.site_index, f"`{name}` returned {format_value(point)}, on {site}."
    return None
