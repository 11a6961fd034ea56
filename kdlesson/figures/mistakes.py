"""Pictures of the errors in a tree that a learner's function returned."""

from collections.abc import Collection

from kdlesson.build import Node, walk
from kdlesson.figures import style
from kdlesson.figures.artists import (
    add_axes,
    add_line,
    add_segments,
)
from kdlesson.figures.labels import NodeLabel, add_node_label
from kdlesson.figures.layout import TreeLayout
from kdlesson.figures.panels import TreePicture
from kdlesson.figures.picture import Picture
from kdlesson.formatting.numbers import format_point, get_axis_name
from kdlesson.geometry import Point


def draw_invalid_tree(root: Node, point: Point, ancestor: Point | None = None) -> Picture:
    """Mark `point`, even if the tree lacks it, and the split of `ancestor` that it violates."""
    nodes = [node for node in walk(root) if node.point == point]
    lost_points = [] if nodes else [point]
    ancestors = [node for node in walk(root) if node.point == ancestor][:1]
    alt = f"The tree that it built, with {format_point(point)} marked"
    legend = {
        "point": style.POINT,
        "wrong" if nodes else "lost": style.EXPECTED | {"ms": 8},
        **({"the ancestor": style.CURRENT | {"ms": 11}} if ancestors else {}),
    }
    picture = TreePicture(root, lost_points, alt, legend)
    picture.add_markers(style.EXPECTED, nodes)
    add_line(picture.plane, style.EXPECTED, lost_points)
    picture.add_markers(style.CURRENT, ancestors)
    add_segments(picture.plane, style.CURRENT_SPLIT, list(map(picture.layout.get_split, ancestors)))
    return picture


def format_node_label(node: Node) -> str:
    d = len(node.point)
    is_valid = isinstance(node.axis, int) and 0 <= node.axis < d
    axis = get_axis_name(node.axis, d) if is_valid else "invalid axis"
    return f"{format_point(node.point, 4)}\n{axis}"


class TreesPicture(Picture):
    """`trees` side by side under their captions, with the nodes that hold `points` marked."""

    def __init__(
        self, trees: dict[str, Node | None], points: Collection[Point], stepping: bool
    ) -> None:
        legend = {
            "node, with its axis": style.POINT,
            **({"named in the report": style.EXPECTED | {"ms": 8}} if points else {}),
            **({"current point": style.CURRENT | {"ms": 11}} if stepping else {}),
        }
        alt = ", and ".join(trees).capitalize() or "No tree"
        super().__init__((6.4, 3.6 if trees else 1), alt, legend)
        if not trees:
            self.figure.text(0.5, 0.55, "The call returned no tree to draw.", ha="center")
        self.layouts = list(map(TreeLayout, trees.values()))
        for index, (caption, layout) in enumerate(zip(trees, self.layouts)):
            nodes, width = layout.nodes, 6.4 / len(trees)
            axes = add_axes(
                self.figure,
                (index * width + 0.1, 0.4, width - 0.2, 2.85),
                title=caption if nodes else f"{caption}: empty",
                xlim=(-1, layout.column_count),
                ylim=(-max(2, layout.height) - 0.8, 0.3),
            )
            axes.set_axis_off()
            add_segments(axes, style.SPLIT, [nodes[node].edge for node in nodes])
            add_line(axes, style.POINT, [nodes[node].position for node in nodes])
            add_line(axes, style.EXPECTED, [nodes[n].position for n in nodes if n.point in points])
            for node in nodes:
                size = 10.5 if len(nodes) <= 7 else 9 if len(nodes) <= 10 else 7.5
                add_node_label(axes, NodeLabel(nodes[node].position, format_node_label(node), size))

    def show_current(self, points: Collection[Point]) -> None:
        self.clear_foreground()
        for axes, layout in zip(self.figure.axes, self.layouts):
            current = [layout.nodes[n].position for n in layout.nodes if n.point in points]
            add_line(axes, style.CURRENT | {"ms": 21}, current)
