"""A neighbor graph in the plane, its layers, the choice of its edges, and a beam search in it."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from kdlesson.figures import style
from kdlesson.figures.artists import (
    add_ball,
    add_line,
    add_segments,
)
from kdlesson.figures.grid import GridPicture
from kdlesson.figures.labels import add_point_labels
from kdlesson.figures.panels import MAX_LABELS
from kdlesson.figures.picture import Picture
from kdlesson.formatting.numbers import format_count
from kdlesson.geometry import Point
from kdlesson.graph import GraphTrace, NeighborGraph, rank_candidates

EDGE: style.Style = {"color": style.GRAY, "lw": 0.8}
ACTIVE_EDGE: style.Style = {"color": style.ORANGE, "lw": 2.5}
ENTRY_POINT = style.create_marker("D", 15, style.GRAY, "none", 1.2)
PANEL_SIZES = {1: (4.4, 3.6), 2: (3.3, 3.3), 3: (2.6, 2.6)}  # inches, by the count in a row
SEARCH_LEGEND: dict[str, style.Style] = {
    "vertex": style.POINT,
    "edge": EDGE,
    "edge followed": ACTIVE_EDGE,
    "entry point": ENTRY_POINT,
    "expanded": style.create_marker("o", 15, style.GRAY, style.LIGHT_GRAY, 0.6),
    "visited": style.VISITED,
    "in the beam": style.CANDIDATE,
    "just expanded": style.CURRENT,
    "missed": style.create_marker("x", 13, style.VERMILION, "none", 2.5),
    "query": style.QUERY,
    "radius": style.RADIUS,
}


def add_graph(
    plane: Axes, points: Sequence[Point], links: Sequence[Sequence[int]], query: Point
) -> None:
    """Add the edges and vertices, with their indices if there are few. Labels avoid `query`."""
    edges = [(points[a], points[b]) for a, others in enumerate(links) for b in others if a < b]
    add_segments(plane, EDGE, edges)
    add_line(plane, style.POINT, points)
    if len(points) <= MAX_LABELS:
        add_point_labels(plane, [*points, query], [str(i) for i in range(len(points))], edges)


class GraphPicture(GridPicture):
    """A plane around `points` for each of `titles`. They are stacked if the data is wide."""

    def __init__(
        self,
        points: Sequence[Point],
        titles: Sequence[str],
        alt: str,
        legend: dict[str, style.Style],
    ) -> None:
        width, height = np.ptp(points, axis=0)
        is_stacked = len(titles) > 1 and width > 2 * height
        margin = (0.06 if is_stacked else 0.1) * (max(width, height) or 1)
        xlim, ylim = zip(np.min(points, axis=0) - margin, np.max(points, axis=0) + margin)
        super().__init__(
            titles,
            legend,
            size=(4.4, 1.22) if is_stacked else PANEL_SIZES[len(titles)],
            margins=(0.55, 0.02 if is_stacked else 0.28, 0.08, 0.28),
            is_stacked=is_stacked,
            alt=alt,
            xlim=xlim,
            ylim=ylim,
            aspect="equal",
            **({"xticks": []} if is_stacked else {}),
        )


def draw_answer(
    points: list[Point], links: list[list[int]], start: int, query: Point, expected: list[int]
) -> Picture:
    """Draw a graph, and mark the `expected` vertices for `query`."""
    legend = {"entry point": ENTRY_POINT, "query": style.QUERY, "expected": style.CANDIDATE}
    picture = GraphPicture(
        [*points, query], [""], f"A graph of {format_count(len(points), 'point')}", legend
    )
    (plane,) = picture.panels
    add_graph(plane, points, links, query)
    add_line(plane, ENTRY_POINT, [points[start]])
    add_line(plane, style.QUERY, [query])
    add_line(plane, style.CANDIDATE, [points[vertex] for vertex in expected])
    return picture


def draw_edge_selection(
    points: Sequence[Point], new_point: Point, nearest: Sequence[int], selected: Sequence[int]
) -> Picture:
    """Draw edges from `new_point` to the `nearest` vertices, and then to the `selected` ones."""
    picture = GraphPicture(
        [*points, new_point],
        titles=[f"Edges to the {len(nearest)} nearest vertices", "Edges that HNSW's rule selects"],
        alt=f"The nearest vertices are {list(nearest)}, and HNSW's rule selects {list(selected)}",
        legend={
            "new point": style.QUERY,
            "new edge": ACTIVE_EDGE,
            "reason to skip": style.DOTTED_LINE,
        },
    )
    targets = [points[vertex] for vertex in selected]
    pairs = [(point, min(targets, key=partial(math.dist, point))) for point in points]
    reasons = [(a, b) for a, b in pairs if math.dist(a, b) < math.dist(a, new_point)]
    add_segments(picture.panels[1], style.DOTTED_LINE, reasons)
    for plane, vertices in zip(picture.panels, [nearest, selected]):
        add_segments(plane, ACTIVE_EDGE, [(new_point, points[i]) for i in vertices])
        add_graph(plane, points, [], new_point)
        add_line(plane, style.QUERY, [new_point])
    return picture


def add_search(plane: Axes, points: np.ndarray, trace: GraphTrace, index: int) -> None:
    """Add `trace.steps[index]`, the result if `index` is past the end, or no step at -1."""
    steps = trace.steps[: index + 1]
    candidates = rank_candidates(steps)
    current = [step.opened for step in steps[index:] if step.opened is not None]
    if len(candidates) >= trace.beam:
        add_ball(plane, trace.query, candidates[trace.beam - 1][0])
    add_segments(plane, ACTIVE_EDGE, [points[[a, b]] for a in current for _, b in steps[-1].new])
    vertices_by_name = {
        "entry point": [vertex for _, vertex in rank_candidates(steps[:1])],
        "expanded": [step.opened for step in steps if step.opened is not None],
        "visited": [vertex for _, vertex in candidates],
        "in the beam": [vertex for _, vertex in candidates[: trace.beam]],
        "just expanded": current,
    }
    for name, vertices in vertices_by_name.items():
        add_line(plane, SEARCH_LEGEND[name], points[vertices])
    add_line(plane, style.QUERY, [trace.query])


class BeamSearchPicture(GraphPicture):
    """A beam search in `layers`. There is one of `panels` for each, top layer first."""

    def __init__(self, layers: Sequence[NeighborGraph], query: Point) -> None:
        sizes = ", above a graph of ".join(format_count(layer.n, "point") for layer in layers)
        titles = (
            [f"Layer {level}" for level in reversed(range(len(layers)))]
            if len(layers) > 1
            else [""]
        )
        # At full size, the diamond would extend into the legend's next row.
        legend = SEARCH_LEGEND | {"entry point": ENTRY_POINT | {"ms": 9}}
        super().__init__([*layers[-1].points, query], titles, f"A graph of {sizes}", legend)
        self.points = np.array(layers[-1].points)
        for plane, layer in zip(self.panels, layers):
            add_graph(plane, layer.points, layer.links, query)

    def update_artists(
        self, traces: Sequence[GraphTrace], indices: Sequence[int], missed: list[int]
    ) -> None:
        """Show each layer's trace at its step in `indices`, and mark the `missed` vertices."""
        self.clear_foreground()
        for plane, trace, index in zip(self.panels, traces, indices):
            add_search(plane, self.points, trace, index)
        add_line(self.panels[-1], SEARCH_LEGEND["missed"], self.points[missed])
