"""Converts, prints and validates a tree that a learner's function returned."""

from collections import Counter
from collections.abc import Iterable
from itertools import product
from numbers import Integral
from typing import Any

from kdlesson.build import Node, walk
from kdlesson.exercises.exercise import Fault
from kdlesson.exercises.runtime.recording import find_points
from kdlesson.exercises.values import format_distinct_value, format_value, is_sequence, to_point
from kdlesson.formatting.numbers import get_axis_name
from kdlesson.geometry import Point


def convert_to_tree(node: Any, ancestors: tuple[Any, ...] = ()) -> Node | None:
    """Copy the tree at `node` as Nodes of tuples. Raise if it is not a tree of points."""
    if node is None:
        return None
    if any(node is ancestor for ancestor in ancestors):
        raise TypeError("The tree has a cycle: a node is its own descendant.")
    left, right = (convert_to_tree(child, (*ancestors, node)) for child in (node.left, node.right))
    return Node(to_point(node.point), node.axis, left, right)


def check_node_fields(root: Any) -> Fault | None:
    """Return a fault if a Node under `root` is linked twice, or has a field of the wrong type."""
    stack, links = [root] if isinstance(root, Node) else [], {id(root): "the root"}
    while stack:
        node = stack.pop()
        if not is_sequence(node.point):
            return Fault(
                "not-a-point",
                f"A node's `point` is the {type(node.point).__name__} {format_value(node.point)}. "
                "It must be a whole point, as in `Node(point, axis, left, right)`.",
            )
        if node.axis is None or isinstance(node.axis, Node):
            return Fault(
                "no-axis",
                f"The axis of the node {format_value(node.point)} is {format_value(node.axis)}: "
                "the axis is missing. The fields come in the order "
                "`Node(point, axis, left, right)`.",
            )
        for side, child in ("left", node.left), ("right", node.right):
            if isinstance(child, tuple | list | str | int | float):
                return Fault(
                    "not-a-node",
                    f"The {side} child of {format_value(node.point)} is the "
                    f"{type(child).__name__} {format_value(child)}. A child is a Node, even for a "
                    "single point, or else None.",
                )
            if isinstance(child, Node):
                link = f"the {side} child of {format_value(node.point)}"
                if id(child) in links:
                    return Fault(
                        "extra-point",
                        f"The subtree at {format_value(child.point)} is linked twice: as "
                        f"{links[id(child)]}, and as {link}.",
                        tuple(find_points(child)),
                    )
                links[id(child)] = link
                stack.append(child)
    return None


def outline(tree: Any, indent: str = "", levels: int = 12) -> str:
    """Format `tree` with one node per line, even if it is malformed."""
    lines = [format_value(tree)]
    for side in ("left", "right") if levels else ():
        if (child := getattr(tree, side, None)) is not None:
            lines.append(f"{indent}  {side}: {outline(child, indent + '  ', levels - 1)}")
    return "\n".join(lines)


def levels(root: Node | None) -> list[list[Point]]:
    """Return the points at each depth below `root`, from left to right."""
    rows, nodes = [], [root] if root else []
    while nodes:
        rows.append([node.point for node in nodes])
        nodes = [child for node in nodes for child in (node.left, node.right) if child]
    return rows


def check_tree(root: Node | None, expected: Counter[Point], d: int, axis: int = 0) -> Fault | None:
    """Return a fault unless `root` is a `d`-dimensional kd-tree of `expected`, from `axis` on."""
    actual = Counter(node.point for node in walk(root))
    return (
        check_point_counts("The tree that it returns", actual, expected)
        or check_axes(root, d, axis)
        or check_invariant(root, d)
    )


def check_known_points(actual: Iterable[Point], known: list[Point], reason: str) -> Fault | None:
    """Return a fault for the first of `actual` that is not in `known`. `reason` ends its text."""
    for point in actual:
        if point not in known:
            return Fault("foreign", f"{format_distinct_value(point, known)} {reason}")
    return None


def check_point_counts(
    subject: str, actual: Counter[Point], expected: Counter[Point]
) -> Fault | None:
    """Return a fault, whose text starts with `subject`, unless `actual` equals `expected`."""
    for point in expected - actual:
        copies = f"{expected[point] - actual[point]} of the {expected[point]} copies of"
        qualifier = copies if point in actual else "the point"
        extras = list(actual - expected)[:1]
        suffix = "".join(f", and has an extra {format_value(extra)}" for extra in extras)
        text = f"{subject} lacks {qualifier} {format_value(point)}{suffix}."
        return Fault("loses-point", text, (point, *extras))
    for point in actual - expected:
        times = "twice" if actual[point] == 2 else f"{actual[point]} times"
        reason = (
            f" {times}, which is too often" if point in expected else ", which should not be there"
        )
        return Fault("extra-point", f"{subject} holds {format_value(point)}{reason}.", (point,))
    return None


def check_axes(
    node: Node | None, d: int, axis: int = 0, parent: Node | None = None
) -> Fault | None:
    """Return a fault unless `node` splits on `axis`, and the axes below it cycle in range(`d`)."""
    if node is None:
        return None
    if isinstance(node.axis, Integral) and node.axis == axis:
        next_axis = (axis + 1) % d
        return check_axes(node.left, d, next_axis, node) or check_axes(
            node.right, d, next_axis, node
        )
    role = (
        f"a child of {format_value(parent.point)} (axis {parent.axis})"
        if parent
        else "the returned root"
    )
    return Fault(
        "axis",
        f"The node {format_value(node.point)} is {role}, so it should split on "
        f"{get_axis_name(axis, d)}. Its axis is {format_value(node.axis)}, and not {axis}: "
        "only its depth may decide that.",
        (node.point, parent.point) if parent else (node.point,),
    )


def check_invariant(root: Node | None, d: int) -> Fault | None:
    """Return a fault if a point is on the wrong side of an ancestor's splitting plane."""
    sides = [("left", 1, "larger"), ("right", -1, "smaller")]
    for node, (side, sign, comparison) in product(walk(root), sides):
        split, axis = node.point[node.axis], get_axis_name(node.axis, d)
        for descendant in walk(getattr(node, side)):
            if sign * (descendant.point[node.axis] - split) > 0:
                return Fault(
                    "wrong-side",
                    f"{format_value(descendant.point)} is in the {side} subtree of "
                    f"{format_value(node.point)}, which splits at {axis} = {format_value(split)}. "
                    f"A point with a {comparison} {axis} belongs on the other side.",
                    (descendant.point, node.point),
                )
    return None
