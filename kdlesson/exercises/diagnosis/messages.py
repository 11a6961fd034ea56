"""The sentences that state the findings of a diagnosis, and quote the learner's code."""

import re
from itertools import pairwise

from kdlesson.build import Node
from kdlesson.exercises.diagnosis import data_flow
from kdlesson.exercises.diagnosis.inversion import list_numeric_operands
from kdlesson.exercises.diagnosis.search_analysis import (
    SearchAnalysis,
    StageKind,
    UnnecessaryVisit,
)
from kdlesson.exercises.runtime.branch_inversion import Decision, InvertedBranch
from kdlesson.exercises.runtime.recording import Call, Line, Recording, Step, is_quotable
from kdlesson.exercises.values import count_display_digits, format_value
from kdlesson.formatting.numbers import format_count, format_number, format_point, get_axis_name

MAX_VALUE_LENGTH = 110  # characters


def join_sentences(*sentences: str | None) -> str:
    return " ".join(filter(None, sentences)).strip()


def quote_line(line: str) -> str:
    """Format a source line as inline code, without its comment."""
    return "`" + re.sub(r"\s+#[^'\"]*$", "", line) + "`"


def format_line(line: Line) -> str:
    return f"line {line.number}, {quote_line(line.text)}"


def format_subtree(analysis: SearchAnalysis, child: Node) -> str:
    parent = analysis.parents[child]
    return f"the {analysis.get_side(child)} subtree of {format_point(parent.point)}"


def format_loss(analysis: SearchAnalysis) -> str:
    """Describe where the nearest missing neighbor was lost, or return "" if none was."""
    if not analysis.loss:
        return ""
    kind, node, _ = analysis.loss
    point, is_read = format_point(analysis.missing[0].point), node in analysis.read_order
    if kind is not StageKind.KEEPING:
        partial_read = f"It visited {format_point(node.point)}, but went no further into"
        skip = f"{partial_read if is_read else 'It never visited'} {format_subtree(analysis, node)}"
        return f"{skip}, which holds {point}. {format_split(analysis, node)}"
    if not is_read:
        return f"It looked for children of {point}, but never computed its distance."
    if analysis.count_returned_copies(node):
        return f"The tree holds {point} more than once: each copy counts."
    return f"It visited {point}, but did not return it."


def format_split(analysis: SearchAnalysis, child: Node) -> str:
    """Describe the query's position relative to the splitting plane above `child`."""
    parent = analysis.parents[child]
    axis = get_axis_name(parent.axis, len(parent.point))
    if (gap := analysis.compute_gap(child)) is None:
        text = f"The query is on that side of {axis} = {format_value(parent.point[parent.axis])}."
    else:
        text = f"The gap is only {format_number(gap)}."
    if wrong_axes := analysis.list_wrong_axes(parent):
        names = " and ".join(get_axis_name(each, len(parent.point)) for each in wrong_axes)
        text += f" That node splits on {axis}, but the function indexed only {names} there."
    return text


def format_unnecessary_visit(analysis: SearchAnalysis, visit: UnnecessaryVisit) -> str:
    gap = analysis.compute_gap(visit.node) or 0
    digits = count_display_digits([gap, visit.radius])
    count = format_count(analysis.k, "point") if analysis.k > 1 else "a point"
    reason = (
        "though it had already visited"
        if visit.is_radius_known
        else "before the near subtree, where it would have found"
    )
    return (
        f"It entered {format_subtree(analysis, visit.node)}, across a gap of "
        f"{format_number(gap, digits)}, {reason} {count} within "
        f"{format_number(visit.radius, digits)}."
    )


def format_outcome(decision: Decision) -> str:
    """Format the truth value of `decision` and its last four operands."""
    digits = count_display_digits(map(float, list_numeric_operands(decision)))
    operands = [f"`{text} = {format_value(x, digits)}`" for text, x in decision.operands.items()]
    joined = " and ".join(filter(None, [", ".join(operands[-4:-1]), *operands[-1:]]))
    return f"was {str(decision.outcome).lower()}{f', with {joined}' if operands else ''}."


def format_decision(branch: InvertedBranch) -> str:
    """Quote the test of `branch`, and the caller's test if a predicate such as `is_same` ran it."""
    condition = branch.decision.condition
    text = (
        f"test on line {condition.line_number}, {quote_line(condition.text)}, "
        f"{format_outcome(branch.decision)}"
    )
    lines = [frame.line for frame in branch.snapshot if is_quotable(frame.line.code)]
    if len(lines) > 1 and re.match(r"(if|elif|while)\b", lines[1].text):
        return f"{text} It ran for the test on {format_line(lines[1])}."
    return text


def format_correction(branch: InvertedBranch | None) -> str:
    """Quote `branch`, whose inversion passes the case, or return "" if there is none."""
    advice = "The other outcome gives the right result: check the test, or add a missing step."
    return f"The {format_decision(branch)} {advice}" if branch else ""


def format_radius(analysis: SearchAnalysis, branch: InvertedBranch) -> str:
    """Describe the true radius at the time of `branch`."""
    if (read_count := len(branch.read_nodes)) < analysis.k:
        return f"By then it had visited {format_count(read_count, 'point')}, and K is {analysis.k}."
    radius = format_number(analysis.compute_radius(branch.read_nodes))
    if analysis.k == 1:
        return f"The nearest point visited by then was {radius} away."
    return f"The {analysis.k} nearest points visited by then reached out to {radius}."


def format_reference(reference: data_flow.PointReference, point: str) -> str:
    line, variable, value = (
        format_line(reference.frames[0].line),
        f"`{reference.name}`",
        reference.value.text,
    )
    if reference.name.endswith("()"):
        return f"A call returned {point} to {line}, but it never reached the result."
    if len(value) <= MAX_VALUE_LENGTH and value != point:
        variable += f", which was `{value}`,"
    if reference.is_returning:
        call = f"a call of `{reference.frames[0].line.code.co_name}` ended at {line}"
        return f"It had {point} in {variable} when {call}, but it never reached the result."
    return f"It had {point} in {variable} and lost it at {line}."


def format_inputs(step: Step) -> str:
    """Format the integers that the line of `step` reads, and the site of a helper's first call."""
    (line, variables), call = step.frame, step.running_call
    names = dict.fromkeys(re.findall(r"(?<![.\w])\w+", line.text.split(" = ")[-1]))
    values = [
        f"`{name} = {variables[name].text}`"
        for name in names
        if name in variables and variables[name].text.strip("[-]").isdigit()
    ]
    is_entry = call.caller and not call.is_recursive
    site = f", in the call from {format_line(call.site)}" if is_entry else ""
    return f", with {' and '.join(values)}{site}" if values else site


def format_axis_mismatch(recording: Recording, argument: int | None = None) -> tuple[int, str]:
    """Quote the first line like `axis = depth % d` that does not give its node's axis, if any.

    A line may compute something else, so it counts only once it has given a node's axis, or if some
    line has `depth + 1`. Where a variable is None, the axis may be that of an empty child. A
    remainder of `argument`, the axis that `find_min` is asked for, is no node's axis.
    """
    source = "\n".join(step.frame.line.text for step in recording.steps)
    axis_lines: set[Line] = set()
    for index, (step, following) in enumerate(pairwise(recording.steps)):
        line, before, after = *step.frame, following.frame.variables
        names = re.match(r"(\w+) ?= ?(\w+) ?%", line.text)
        if names and following.call is step.call and {names[1], names[2]} <= after.keys():
            values = [value.reference for value in after.values()]
            axes = [value.axis for value in values if isinstance(value, Node)]
            is_depth = line in axis_lines or re.search(rf"\b{names[2]} ?\+ ?1\b", source)
            if after[names[1]].reference in axes:
                axis_lines.add(line)
            elif (
                axes
                and is_depth
                and all(value is not None for value in values)
                and before[names[2]].reference != argument
            ):
                return index, (
                    f"At a node on axis {axes[0]}, {format_line(line)}, gave "
                    f"{after[names[1]].text}{format_inputs(step)}."
                )
    return 0, ""


def format_repeated_call(call: Call) -> str:
    return (
        f"It searched the subtree at {format_point(data_flow.find_node_argument(call)[1].point)} "
        f"twice, the second time from {format_line(call.site)}."
    )
