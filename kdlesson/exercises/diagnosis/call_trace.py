"""Lists the lines that ran around one recorded step, with the variables that each line changed."""

import linecache
from collections.abc import Collection, Iterator
from inspect import CO_GENERATOR
from itertools import groupby, pairwise
from numbers import Real
from textwrap import dedent

from kdlesson.exercises.runtime.recording import Call, Line, Snapshot, Step

MAX_TRACE_LINES = 24
MAX_CHANGE_LENGTH = 80  # characters


def format_call(call: Call) -> str:
    arguments = (f"{name}={value.text}" for name, value in call.arguments.items())
    return f"{call.code.co_name}({', '.join(arguments)})"


def format_source(line: Line) -> str:
    """Return `line` with its indentation in its function, which shows the outcome of a test."""
    header, text = (
        linecache.getline(line.code.co_filename, number)
        for number in (line.code.co_firstlineno, line.number)
    )
    return dedent(header + text).splitlines()[-1].replace("    ", "  ")


def format_changes(before: Step, after: Step) -> str:
    """Return a comment with the variables that differ between two steps of one call."""
    old, new = (
        [f"{name} = {value.text}" for name, value in step.snapshot[0].variables.items()]
        for step in (before, after)
    )
    obvious = [*old, before.snapshot[0].line.text]
    changes = [text for text in new if text not in obvious and len(text) <= MAX_CHANGE_LENGTH]
    return f"  # {', '.join(changes)}" if changes else ""


def iter_lines(
    steps: list[Step], call: Call, expanded: Collection[Call], marked_index: int
) -> Iterator[str]:
    """Yield the lines of `call` if it is `expanded`, and otherwise only its result."""
    _, *indices = call.step_indices
    result = f"returned {call.result.text}" if call.result else "did not return"
    result = "is a generator" if call.code.co_flags & CO_GENERATOR else result
    if call not in expanded:
        yield f"{format_call(call)} {result}"
        return
    yield format_call(call)
    # A comprehension has a step for each item.
    starts = [next(run) for _, run in groupby(indices, lambda i: steps[i].snapshot[0].line)]
    for start, end in pairwise([*starts, len(steps)]):
        line = steps[start].snapshot[0].line
        is_marked = start <= marked_index < end and steps[marked_index].running_call is call
        changes = format_changes(steps[start], steps[min(end, indices[-1])])
        yield f"{'>' if is_marked else ' '}{line.number:3}{format_source(line)}{changes}"
        for subcall in (each for each in call.subcalls if start < each.step_indices[0] < end):
            lines = iter_lines(steps, subcall, expanded, marked_index)
            yield from (f"      | {text}" for text in lines)
    if call.result:
        yield result


def select_subcalls(steps: list[Step], call: Call, marked_index: int) -> list[Call]:
    """Select each helper's call nearest to the mark, and a recursion that gave a helper's result.

    Away from the marked line, a number or a flag describes its helper well enough.
    """
    by_code, is_marked = {}, call is steps[marked_index].running_call
    for each in sorted(call.subcalls, key=lambda each: -abs(each.step_indices[0] - marked_index)):
        value = each.result and each.result.reference
        is_used = value is not None or each.site.text.startswith("return ")
        is_source = is_used and call.result and value is call.result.reference and not is_marked
        is_on_mark = each.site == steps[marked_index].frame.line
        if is_on_mark or not isinstance(value, Real) and (is_source or not each.is_recursive):
            by_code[each.code] = each
    return list(by_code.values())


def find_steps(steps: list[Step], snapshot: Snapshot, line_number: int) -> list[int]:
    """List the indices of the steps at `line_number` whose variables agree with `snapshot`."""
    states = [{(n, v.text) for n, v in frame.variables.items()} for frame in snapshot]
    return [
        index
        for index, step in enumerate(steps)
        if step.frame.line.number == line_number
        and any({(n, v.text) for n, v in step.frame.variables.items()} <= s for s in states)
    ]


def list_lines(steps: list[Step], expanded: list[Call], marked_index: int) -> list[str]:
    """List the site of the outermost call in `expanded`, unless it has no caller, and its lines."""
    call = min(expanded, key=lambda each: each.step_indices[0])
    site = f"called from line {call.site.number}: {call.site.text}" if call.caller else ""
    return [site, *iter_lines(steps, call, expanded, marked_index)]


def format_trace(steps: list[Step], marked_index: int) -> str:
    """List the lines of the call at `marked_index`, and of as many helpers and callers as fit."""
    expanded = [first := steps[marked_index].running_call]
    for call in expanded:  # the list grows during the loop
        # One level of a recursion shows where its arguments come from.
        callers = [call.caller] if call.caller and (call is first or not call.is_recursive) else []
        helpers = select_subcalls(steps, call, marked_index)
        for other in (each for each in [*helpers, *callers] if each not in expanded):
            _, *lines = list_lines(steps, [*expanded, other], marked_index)
            if len(lines) <= MAX_TRACE_LINES:
                expanded.append(other)
    site, *lines = list_lines(steps, expanded, marked_index)
    if len(lines) > MAX_TRACE_LINES:
        # Keep the arguments, what led to the marked line, and the next line: a test's outcome.
        end = max((i + 2 for i, line in enumerate(lines) if line[0] == ">"), default=len(lines))
        lines[max(end, MAX_TRACE_LINES) :] = ["..."] * (end < len(lines))
        if end > MAX_TRACE_LINES:
            lines[1 : 1 - MAX_TRACE_LINES] = ["..."]
    return "\n".join([site, *lines]).lstrip()
