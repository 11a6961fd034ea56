"""Formats a tree as text, for a screen reader or a terminal."""

from collections.abc import Iterable
from html import escape
from itertools import islice

from kdlesson.build import Node
from kdlesson.formatting.numbers import format_point
from kdlesson.formatting.sentences import format_split

MAX_OUTLINE_NODES = 127


def tree_text(root: Node) -> str:
    """Return one self-contained line per node, in breadth-first order."""
    lines, queue = [], [(0, getattr(root, "root", root))]  # a KDTree stands for its root
    for depth, node in islice(queue, MAX_OUTLINE_NODES):
        left, right = (format_point(n.point) if n else "empty" for n in (node.left, node.right))
        children = f"Left: {left}. Right: {right}." if node.left or node.right else "A leaf."
        level = f"Depth {depth}" if depth else "Root"
        lines.append(
            f"{level}: {format_point(node.point)} splits at {format_split(node)}. {children}"
        )
        queue += [(depth + 1, child) for child in (node.left, node.right) if child]
    if len(queue) > MAX_OUTLINE_NODES:
        lines.append(f"The list stops at {MAX_OUTLINE_NODES} nodes.")
    return "\n".join(lines)


def render_outline(subject: str, lines: Iterable[str]) -> str:
    """Render `lines`, the text alternative to `subject`, in a collapsed <details> element."""
    items = "".join(f"<li>{escape(line)}</li>" for line in lines)
    listing = f'<ul style="margin:2px 0;padding-left:1.2em">{items}</ul>'
    return f"<details><summary>The {subject} as text</summary>{listing}</details>"
