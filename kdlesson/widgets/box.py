"""The explorer of a box search."""

from collections.abc import Callable

from kdlesson.figures.box import BoxPicture
from kdlesson.formatting.html import render_facts, render_sentence
from kdlesson.formatting.numbers import format_count, format_point, truncate_items
from kdlesson.geometry import Point
from kdlesson.search import search_box
from kdlesson.tree import KDTree
from kdlesson.validation import as_box
from kdlesson.widgets.base import Explorer
from kdlesson.widgets.controls import (
    PointControl,
    compute_axis_ranges,
    create_query_control,
)


class BoxExplorer(Explorer[BoxPicture]):
    """`tree.in_box(low, high)` in 2-D. Sliders set the sides of the box, and a click moves it."""

    def __init__(self, tree: KDTree, low: Point, high: Point) -> None:
        if not isinstance(tree, KDTree) or tree.d != 2:
            raise ValueError(f"tree must be a KDTree of 2-D points, not {tree!r}.")
        low, high = as_box(low, high, tree.d, tree.columns)
        super().__init__(BoxPicture(tree.root, low, high))
        self.tree = tree
        ranges = compute_axis_ranges([*tree.points, low, high])
        self.low = create_query_control(low, ranges, "low")
        self.high = create_query_control(high, ranges, "high")
        self.bind_controls(self.low, action=lambda: self.clamp_corner(self.high, max))
        self.bind_controls(self.high, action=lambda: self.clamp_corner(self.low, min))
        self.bind_clicks(self.center_box, self.picture.plane)
        self.lay_out([self.low, self.high])

    def clamp_corner(self, corner: PointControl, select: Callable[[float, float], float]) -> None:
        """Move `corner` so that low ≤ high. `select` is max for `high` and min for `low`."""
        corner.value = tuple(map(select, self.low.value, self.high.value))

    def center_box(self, *point: float) -> None:
        intervals = []
        for control, center, low, high in zip(
            self.low.coordinates, point, self.low.value, self.high.value
        ):
            size = high - low
            start = control.get_nearest_stop(min(center - size / 2, control.max - size))
            # Rounded, because 4.1 + 0.2 would exclude a point at 4.3.
            intervals.append((start, min(float(f"{start + size:.14g}"), control.max)))
        self.low.value, self.high.value = zip(*intervals)

    def draw_state(self) -> tuple[str, str]:
        low, high = self.low.value, self.high.value
        found = search_box(self.tree.root, low, high)
        self.visited = self.picture.update_artists(low, high, found)
        sentence = (
            f"The box from {format_point(low)} to {format_point(high)} holds "
            f"{format_count(len(found), 'point')}. The search visits {len(self.visited):,} of "
            f"{format_count(self.tree.n, 'node')}."
        )
        points = ", ".join(truncate_items([format_point(node.point) for node in found], 10))
        return sentence, render_facts({"In the box": render_sentence(points or "nothing")})
