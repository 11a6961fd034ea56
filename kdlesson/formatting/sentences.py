"""Sentences that describe one step of a search or a build."""

import math

from kdlesson.build import Node, walk
from kdlesson.formatting.numbers import (
    format_coordinate,
    format_count,
    format_number,
    format_number_pair,
    format_point,
    get_axis_name,
    is_close,
)
from kdlesson.trace import Step, Trace


def count_nodes(node: Node | None) -> int:
    return sum(1 for _ in walk(node))


def format_split(node: Node) -> str:
    return (
        f"{get_axis_name(node.axis, len(node.point))} = {format_coordinate(node.point[node.axis])}"
    )


def describe_side(node: Node, side: str) -> str:
    """Describe the half-plane of the child on `side`, such as "above y = 7"."""
    low, high = ("left of", "right of") if node.axis == 0 else ("below", "above")
    return f"{low if side == 'left' else high} {format_split(node)}"


def format_comparison(trace: Trace, step: Step, previous: Step) -> str:
    """Format the comparison of `step` with the previous radius, such as "gap 3 ≥ radius 1.345"."""
    inside, outside = "<≥" if trace.radius is None else "≤>"
    name = "gap" if step.kind in ("cross", "prune") else "distance"
    sign = inside if step.kind in ("keep", "cross") else outside
    value, radius = format_number_pair(step.value, previous.radius)
    return f"{name} {value} {'≈' if is_rounding_tie(step, previous) else sign} radius {radius}"


def is_rounding_tie(step: Step, previous: Step) -> bool:
    """Return whether only floating-point rounding error decided `step`."""
    return step.value != previous.radius and is_close(step.value, previous.radius)


def describe_result(trace: Trace) -> str:
    found = [f"{format_point(n.point)} at {format_number(n.distance)}" for n in trace.neighbors]
    listing = ", ".join(found) if 0 < len(found) <= 3 else format_count(len(found), "point")
    calls = format_count(trace.calls, "call")
    distances = format_count(len(trace.measured), "distance computation")
    return f"From {format_point(trace.query)}, the search finds {listing}: {calls}, {distances}"


def format_question(step: Step, with_numbers: bool) -> str:
    gap, radius = format_number_pair(step.value, step.radius)
    hint = f"The gap is {gap}, and the radius is {radius}." if with_numbers else "Look at the ball."
    if step.radius == math.inf and not with_numbers:
        hint = "There is no ball yet."
    return (
        f"Call {step.call}, at {format_point(step.node.point)}, has searched its near subtree. "
        f"The far subtree is {describe_side(step.node, step.side)}. {hint} Cross or prune?"
    )


def format_score(score: int, question_count: int) -> str:
    return f" You got {score} of {format_count(question_count, 'decision')} right."


def describe_search_step(trace: Trace, step_index: int) -> str:
    step, previous = trace.steps[step_index], trace.steps[step_index - 1]
    if step.kind == "start":
        return describe_start(trace)
    if step.kind == "done":
        return f"Done. {describe_result(trace)}."
    call, point, side = f"Call {step.call}", format_point(step.node.point), step.side
    if step.kind == "empty":
        return (
            f"{call} is on the {side} child of {point}. It is empty, so the call returns at once."
        )
    is_on_split = trace.query[step.node.axis] == step.node.point[step.node.axis]
    where = f"on {format_split(step.node)}" if is_on_split else describe_side(step.node, side)
    near_clause = f"The query is {where}, so the near subtree is the {side} one."
    if step.kind == "descend":
        return f"{call} is at {point}, and computes its distance later. {near_clause}"
    comparison = format_comparison(trace, step, previous)
    if is_rounding_tie(step, previous):
        comparison += ", a tie that floating-point rounding decides"
    if step.kind in ("cross", "prune"):
        decision = describe_decision(trace, step)
        return f"Back in call {step.call}, at {point}, {comparison}: {decision}"
    result = "keep it" if step.kind == "keep" else "reject it"
    if step.radius < previous.radius and not is_close(step.radius, previous.radius):
        result += (
            f", and the radius shrinks to {format_number_pair(step.radius, previous.radius)[0]}"
        )
    elif step.radius == math.inf and trace.k:
        result += f"; with fewer than {trace.k} candidates, the radius stays ∞"
    suffix = f" {near_clause}" if trace.order == "top-down" else ""
    return f"{call} visits {point}, {comparison}: {result}.{suffix}"


def describe_start(trace: Trace) -> str:
    q = f"q = {format_point(trace.query)}"
    if trace.radius is not None:
        radius = format_coordinate(trace.radius)
        return f"Find all points within {radius} of {q}. The radius is fixed."
    target = "point" if trace.k == 1 else f"{trace.k} points"
    return f"Find the {target} nearest to {q}. There is no candidate yet, so the radius is ∞."


def describe_decision(trace: Trace, step: Step) -> str:
    far_region = describe_side(step.node, step.side)
    criterion = "closer" if trace.radius is None else "in range"
    if step.kind == "cross":
        if step.radius == math.inf and trace.k:
            return (
                f"with fewer than {trace.k} candidates, any point {far_region} could be one. Cross."
            )
        return f"a point {far_region} could be {criterion}. Cross."
    child = getattr(step.node, step.side)
    skipped = "the far subtree, which is empty anyway"
    if child:
        descendant_count = count_nodes(child) - 1
        skipped = format_point(child.point) + (
            f" and the {format_count(descendant_count, 'point')} under it" * bool(descendant_count)
        )
    return f"nothing {far_region} can be {criterion}. Prune {skipped}."


def describe_build_step(node: Node, split: str) -> str:
    left, right = count_nodes(node.left), count_nodes(node.right)
    point, axis = format_point(node.point), get_axis_name(node.axis, len(node.point))
    if left + right == 0:
        return (
            f"{point} is alone in its cell. It becomes a leaf, and splits at {format_split(node)}."
        )
    reason = (
        f"the axis at this depth is {axis}"
        if split == "cycle"
        else f"no axis has a larger variance than {axis}"
    )
    return (
        f"This cell holds {left + right + 1:,} points, and {reason}. The median along {axis} is "
        f"{point}: split at {format_split(node)}. The left subtree gets {left:,}, and the right "
        f"{right:,}."
    )
