"""Pictures of the number of distances that a search computes, and of its causes."""

from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np
from matplotlib.patches import Polygon

from kdlesson.figures import style
from kdlesson.figures.artists import (
    add_axes,
    add_ball,
    add_boxes,
    add_line,
    add_segments,
)
from kdlesson.figures.charts import CURVE_STYLES
from kdlesson.figures.grid import GridPicture
from kdlesson.figures.layout import TreeLayout, compute_ball_outline
from kdlesson.figures.panels import (
    TreePicture,
    check_two_dimensions,
    list_drawable_nodes,
)
from kdlesson.figures.picture import Picture
from kdlesson.figures.search import add_gap
from kdlesson.formatting.numbers import format_number, format_point
from kdlesson.trace import Trace

GAP_BINS = np.linspace(0, 1, 26)
DIMENSION_LEGEND: dict[str, style.Style] = {
    "kd-tree": CURVE_STYLES[0],
    "brute force": {"color": style.GRAY, "ls": "--", "lw": 1.5},
    "cross: gap < radius": {"fc": (style.GREEN, 0.45), "lw": 0},
    "prune: gap ≥ radius": style.PRUNED,
    "mean radius": style.RADIUS | {"lw": 2},
}
# By dimension, each face of a block of cells on the page: its corner and two edges of one cell.
VISIBLE_FACES = {
    1: [((-1.2, -0.1), (1, 0), (0, 0.2))],
    2: [((-1.2, -1.15), (1, 0), (0, 1))],
    3: [
        ((-1.25, -1.2), (1, 0), (0, 1)),
        ((-1.25, 0.8), (1, 0), (0.25, 0.2)),
        ((0.75, -1.2), (0.25, 0.2), (0, 1)),
    ],
}


def draw_measured(traces: Mapping[str, Trace]) -> Picture:
    """Draw completed 2-D searches, {title: trace}, side by side, or stacked if the data is wide."""
    for trace in traces.values():
        check_two_dimensions(len(trace.query))
    points = {
        name: [node.point for node in list_drawable_nodes(t.root)] for name, t in traces.items()
    }
    all_points = np.vstack([*points.values(), [trace.query for trace in traces.values()]])
    low, high = all_points.min(axis=0), all_points.max(axis=0)
    # A short side is padded, so that it stays visible and its panel is as wide as the title.
    extent = 1.08 * np.maximum(high - low, (max(high - low) or 1.0) * np.array([0.8, 0.125]))
    frame = (*(low + high - extent) / 2, *(low + high + extent) / 2)
    is_stacked = extent[0] > 2 * extent[1]
    legend = {
        "query": style.QUERY,
        "point": style.POINT,
        "distance computed": style.VISITED,
        "split": style.SPLIT,
        "ball": style.BALL,
        "pruned": style.PRUNED | {"hatch": None},
    }
    picture = GridPicture(
        [
            f"{name}: {len(t.measured):,} of {len(points[name]):,} distances"
            for name, t in traces.items()
        ],
        legend,
        size=extent / max(extent) * (4.5 if is_stacked else 3.1),
        margins=(0.68, 0.38, 0.3, 0.45),  # an axis may have an offset such as +1e9
        is_stacked=is_stacked,
        tick_size=11.5 if is_stacked else 10,  # a phone scales a wide panel down
        max_tick_intervals="auto" if is_stacked else 5,
        xlim=frame[::2],
        ylim=frame[1::2],
    )
    for plane, (name, trace) in zip(picture.panels, traces.items()):
        layout = TreeLayout(trace.root, frame)
        pruned = [layout.children[s.node][s.side].cell for s in trace.steps if s.kind == "prune"]
        add_boxes(plane, legend["pruned"], pruned)
        add_segments(plane, style.SPLIT | {"lw": 0.6}, layout.list_splits())
        add_ball(plane, trace.query, trace.steps[-1].radius, trace.p)
        add_line(plane, style.POINT | {"ms": 3, "mew": 0.6}, points[name])
        add_line(plane, style.VISITED | {"ms": 4}, trace.measured)
        add_line(plane, style.QUERY, [trace.query])
    return picture


def draw_needless_crossing(trace: Trace) -> Picture:
    """Draw the first step at which the ball crosses a splitting line but misses the far cell."""
    check_two_dimensions(len(trace.query))
    picture = TreePicture(trace.root, [trace.query])
    for step in trace.steps:
        if step.kind == "cross" and getattr(step.node, step.side):
            far = picture.layout.children[step.node][step.side]
            corner = np.clip(trace.query, far.cell[:2], far.cell[2:])
            if (distance := float(np.linalg.norm(corner - trace.query, trace.p))) > step.radius:
                break
    else:
        raise ValueError("In trace, the ball intersects every visited cell. Try another query.")
    picture.add_shading(style.CELL, [far])
    add_ball(picture.plane, trace.query, step.radius, trace.p)
    add_line(picture.plane, style.CURRENT_SPLIT, picture.layout.get_split(step.node))
    add_gap(picture.plane, trace.query, step)
    add_line(picture.plane, style.BOX_DISTANCE, [trace.query, corner])
    add_line(picture.plane, style.QUERY, [trace.query])
    lengths = {
        f"gap {format_number(step.value)}": style.GAP,
        f"radius {format_number(step.radius)}": style.BALL,
        f"distance to the cell {format_number(distance)}": style.BOX_DISTANCE,
    }
    legend = {"query": style.QUERY, "this split": style.CURRENT_SPLIT, "far cell": style.CELL}
    style.add_legend(picture.figure, legend | lengths)
    picture.alt = f"At {format_point(step.node.point)}: {', '.join(lengths)}"
    return picture


def draw_overlapped_cells() -> Picture:
    """Draw a ball as wide as one cell, which overlaps 2, 4 and 8 cells in 1, 2 and 3 dimensions."""
    picture = GridPicture(
        [f"d = {d}: {' × '.join('2' * d)} cells" for d in VISIBLE_FACES],
        {"query": style.QUERY, "ball": style.BALL, "overlapped cell": style.CELL},
        size=(2.4, 2.4),
        margins=(0.1, 0, 0.1, 0.35),
        alt="A ball as wide as one cell overlaps 2 cells on a line, 4 in the plane and 8 in space",
        xlim=(-1.5, 1.5),
        ylim=(-1.5, 1.5),
        xticks=[],
        yticks=[],
    )
    for axes, (d, faces) in zip(picture.panels, VISIBLE_FACES.items()):
        for (corner, u, v), i, j in product(np.array(faces), range(2), range(min(d, 2))):
            vertices = corner + [(i, j), (i + 1, j), (i + 1, j + 1), (i, j + 1)] @ np.array([u, v])
            axes.fill(*vertices.T, fc=style.CELL["fc"], ec=style.GRAY, lw=1)
        interval = [(-0.5, -0.1), (0.5, -0.1), (0.5, 0.1), (-0.5, 0.1)]  # the ball in 1-D
        axes.add_artist(
            Polygon(compute_ball_outline((0, 0), 0.5) if d > 1 else interval, **style.BALL)
        )
        add_line(axes, style.QUERY, [(0, 0)])
    return picture


class DimensionPicture(Picture):
    """Distance computations against dimension, beside a histogram of gaps with the radius."""

    def __init__(self, point_count: int, max_dimension: int) -> None:
        alt = "Distance computations against dimension, and a histogram of gaps with the radius"
        super().__init__((7.8, 3.9), alt, DIMENSION_LEGEND)
        self.chart = add_axes(
            self.figure,
            (0.8, 0.85, 3, 2.7),
            title="Work per query",
            xlabel="dimension d",
            ylabel="distance computations",
            xlim=(0, max_dimension + 1),
            ylim=(0, 1.05 * point_count),
            xticks=[1, *range(5, max_dimension + 1, 5)],
        )
        self.histogram = add_axes(
            self.figure,
            (4.7, 0.85, 2.9, 2.7),
            title="Gaps, and the radius",
            xlabel="gap from the query to a split",
            ylabel="fraction of all splits",
            xlim=(0, 1.5),
            ylim=(0, 0.1),
            yticks=[0, 0.05, 0.1],
            yticklabels=["0%", "5%", "10%"],
        )
        self.chart.axhline(point_count, **DIMENSION_LEGEND["brute force"])

    def update_artists(self, counts: Sequence[float], gaps: np.ndarray, radius: float) -> None:
        """Show `counts`, the distance computations for each dimension from 1 to the current one."""
        self.clear_foreground()
        add_line(self.chart, DIMENSION_LEGEND["kd-tree"], list(enumerate(counts, 1)))
        add_line(self.chart, style.CURRENT | {"clip_on": False}, [(len(counts), counts[-1])])
        fractions = np.histogram(gaps, GAP_BINS)[0] / len(gaps)
        for name, clip in ("cross: gap < radius", np.minimum), ("prune: gap ≥ radius", np.maximum):
            edges = clip(GAP_BINS, radius)
            add_boxes(
                self.histogram,
                DIMENSION_LEGEND[name],
                list(zip(edges, 0 * fractions, edges[1:], fractions)),
            )
        add_line(self.histogram, DIMENSION_LEGEND["mean radius"], [(radius, 0), (radius, 1)])
