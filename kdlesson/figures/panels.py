"""The plane and the tree diagram side by side."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import islice

import numpy as np

from kdlesson.build import Node, walk
from kdlesson.figures import style
from kdlesson.figures.artists import (
    add_axes,
    add_boxes,
    add_line,
    add_plane,
    add_segments,
)
from kdlesson.figures.labels import NodeLabel, add_node_label, add_point_labels, can_fit_labels
from kdlesson.figures.layout import NodeLayout, TreeLayout, compute_square_frame
from kdlesson.figures.picture import Picture
from kdlesson.figures.style import Style
from kdlesson.formatting.numbers import (
    count_distinguishing_digits,
    format_count,
    format_point,
    get_axis_name,
    is_short_decimal,
)
from kdlesson.formatting.outline import render_outline, tree_text
from kdlesson.geometry import Point

MAX_LARGE_LABELS, MAX_LABELS = 12, 31
MAX_POINTS = 50_000
PLANE_STYLES = (style.QUERY, style.BALL, style.EXPECTED_BALL, style.GAP, style.SPLIT)
TREE_LEGEND = {"point": style.POINT, "split": style.SPLIT, "empty child": style.EMPTY}


def check_two_dimensions(d: int) -> None:
    if d != 2:
        raise ValueError(f"This picture requires 2-D points, but the points are {d}-D.")


def check_point_count(point_count: int) -> None:
    if point_count > MAX_POINTS:
        raise ValueError(f"A picture supports at most {MAX_POINTS:,} points. Pass a sample.")


def list_drawable_nodes(root: Node) -> list[Node]:
    """List the nodes in preorder. Raise unless `root` is a tree of at most MAX_POINTS nodes."""
    if not isinstance(root, Node):
        raise TypeError(f"Expected the root Node of a tree, not {type(root).__name__}.")
    nodes: dict[Node, None] = {}
    for node in walk(root):
        if node in nodes:
            raise ValueError(f"root is not a tree: {node} is reachable by two paths.")
        nodes[node] = None
        check_point_count(len(nodes))
    return list(nodes)


class TreePicture(Picture):
    """The `tree` diagram, and for 2-D points a `plane` that also covers `extra_points`.

    `legend` entries whose style cannot occur in this picture are omitted.
    """

    def __init__(
        self,
        root: Node,
        extra_points: Sequence[Point] = (),
        alt: str = "",
        legend: Mapping[str, Style] = frozendict(),
    ) -> None:
        self.nodes, self.d = list_drawable_nodes(root), len(root.point)
        self.has_labels = len(self.nodes) <= MAX_LABELS
        legend = {
            name: entry
            for name, entry in legend.items()
            if (self.d == 2 or entry not in PLANE_STYLES)
            and (self.has_labels or entry != style.EMPTY)
        }
        width, height = style.TREE_FIGURE_SIZE
        if self.d == 1 and len(self.nodes) <= MAX_LARGE_LABELS and len(legend) <= len(TREE_LEGEND):
            width /= 2  # as wide as a tree beside a plane, which fits on a phone
        super().__init__((width, height), alt, legend)
        self.outline = render_outline("tree", tree_text(root).splitlines())
        self.points = np.array([node.point for node in self.nodes], float)
        frame = (
            compute_square_frame(np.vstack([self.points, *extra_points]))
            if self.d == 2
            else (0, 0, 1, 1)
        )
        self.layout = TreeLayout(root, frame)
        self.edges = np.array([layout.edge for layout in self.layout.nodes.values()])
        self.splits = np.array(self.layout.list_splits() if self.d == 2 else [])
        self.plane = add_plane(self.figure, frame, 0.56, 3.18, 0.85) if self.d == 2 else None
        left = width / 2 if self.plane else 0.05
        column_count, row_count = self.layout.column_count, max(self.layout.height + 1, 3)
        margin = max(0.05 * column_count, (13 - column_count) / 2)
        self.tree = add_axes(
            self.figure,
            (left, 0.55, width - left - 0.03, 3.65),
            xlim=(-0.5 - margin, column_count - 0.5 + margin),
            ylim=(-row_count - 0.3, 0.3 + 0.05 * row_count),
        )
        self.tree.set_axis_off()
        self.node_labels = self.choose_node_labels() if self.has_labels else {}
        self.label_plane(extra_points)
        self.draw_background()

    def draw_background(self) -> None:
        """Draw the whole tree, and if it is small its empty children."""
        empty_edges = [
            child.edge
            for node in (self.nodes if self.has_labels else [])
            for side, child in self.layout.children[node].items()
            if getattr(node, side) is None
        ]
        add_segments(self.tree, style.SPLIT | {"ls": ":"}, empty_edges)
        add_line(self.tree, style.EMPTY, [end for _, end in empty_edges])
        self.add_nodes(style.POINT, len(self.nodes))

    def add_nodes(self, marker: Style, count: int) -> None:
        """Add the first `count` nodes in preorder, with their edges, splits and labels."""
        add_segments(self.tree, self.scale_style(style.SPLIT), self.edges[:count])
        add_segments(self.plane, self.scale_style(style.SPLIT), self.splits[:count])
        add_line(self.tree, self.scale_style(marker), self.edges[:count, 1])
        add_line(self.plane, self.scale_style(marker), self.points[:count])
        for node, label in self.node_labels.items():
            if node in self.nodes[:count]:
                add_node_label(self.tree, label)

    def add_markers(self, marker: Style, nodes: Sequence[Node], min_scale: float = 0.6) -> None:
        """Mark `nodes` in both panels. The default `min_scale` keeps markers larger than points."""
        marker = self.scale_style(marker, min_scale)
        add_line(self.tree, marker, [self.layout.nodes[node].position for node in nodes])
        add_line(self.plane, marker, [node.point for node in nodes])

    def add_shading(self, fill: Style, subtrees: Sequence[NodeLayout]) -> None:
        """Shade `subtrees` in both panels."""
        add_boxes(self.tree, fill, [subtree.subtree_box for subtree in subtrees])
        add_boxes(self.plane, fill, [subtree.cell for subtree in subtrees])

    def scale_style(self, base: Style, min_scale: float = 0.25) -> Style:
        """Scale down the marker size and line widths of `base` as the node count grows."""
        scale = min(1.0, max(min_scale, (MAX_LABELS / len(self.nodes)) ** 0.4))
        return base | {key: base[key] * scale for key in ("ms", "mew", "lw") if key in base}

    @cached_property
    def label_digits(self) -> int | None:
        """The significant digits that keep labels distinct, or None to write points in full."""
        points = {tuple(node.point) for node in self.nodes}
        if all(is_short_decimal(x) for point in points for x in point):
            return None
        size, extent = abs(self.points).max(), np.ptp(self.points, axis=0).max()
        shared_digits = int(np.log10(size / extent)) if size > extent > 0 else 0  # 116 in 116.397
        return count_distinguishing_digits(points, 3 + shared_digits, format_point)

    def label_plane(self, extra_points: Sequence[Point]) -> None:
        if self.plane and self.has_labels:
            counts = Counter(tuple(node.point) for node in self.nodes)
            texts = [
                format_point(point, self.label_digits) + f" ×{count}" * (count > 1)
                for point, count in counts.items()
            ]
            font_size = 9.5 if len(counts) <= MAX_LARGE_LABELS else 7.5
            if len(counts) > MAX_LARGE_LABELS:  # a long label would be nearer to other points
                texts = [text.replace(", ", ",\n") if len(text) > 11 else text for text in texts]
            add_point_labels(self.plane, [*counts, *extra_points], texts, self.splits, font_size)

    def list_label_variants(self, node: Node) -> list[NodeLabel]:
        """List labels for `node`, from the most readable to the narrowest."""
        position, axis = self.layout.nodes[node].position, get_axis_name(node.axis, self.d)
        point = format_point(node.point, self.label_digits)
        coordinate = format_point([node.point[node.axis]], self.label_digits).strip("()")
        return [
            NodeLabel(position, f"{point} {axis}", 9.5),
            NodeLabel(position, f"{point} {axis}", 8.5),
            NodeLabel(position, f"{point}\n{axis}", 8.5),
            NodeLabel(position, point.replace(" ", "\n") + f" {axis}", 8),
            NodeLabel(position, f"{axis} =\n{coordinate}", 7.5),
            NodeLabel(position, f"{axis} = {coordinate}", 7.5, is_vertical=True),
        ]

    def choose_node_labels(self) -> dict[Node, NodeLabel]:
        """Choose a wide variant that fits all nodes, or else for each level the first that fits."""
        variants = {node: self.list_label_variants(node) for node in self.nodes}
        for labels in islice(zip(*variants.values()), 3):
            if can_fit_labels(self.tree, labels):
                return dict(zip(self.nodes, labels))
        chosen: dict[Node, NodeLabel] = {}
        for depth in range(self.layout.height + 1):
            level = [node for node in self.nodes if self.layout.nodes[node].depth == depth]
            options = zip(*(variants[node] for node in level))
            fitting = (x for x in options if can_fit_labels(self.tree, [*chosen.values(), *x]))
            chosen.update(zip(level, next(fitting, ())))
        return chosen


def draw_tree(root: Node) -> Picture:
    """Draw any tree of Nodes, and in 2-D its splits."""
    picture = TreePicture(root, legend=TREE_LEGEND)
    size = f"{format_count(len(picture.nodes), 'point')} in {picture.d}-D"
    picture.alt = (
        f"A kd-tree of {size}: root {format_point(root.point)}, height {picture.layout.height}"
    )
    return picture
