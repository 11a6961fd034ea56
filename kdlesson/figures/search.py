"""One step of a search, or a whole search with numbered calls."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.markers import MarkerStyle

from kdlesson.build import Node
from kdlesson.figures import style
from kdlesson.figures.artists import add_ball, add_line
from kdlesson.figures.panels import (
    MAX_LABELS,
    TreePicture,
    list_drawable_nodes,
)
from kdlesson.figures.picture import Picture
from kdlesson.formatting.sentences import describe_result
from kdlesson.geometry import Point
from kdlesson.trace import Step, Trace

LEGEND = {
    "query": style.QUERY,
    "point": style.POINT,
    "distance computed": style.VISITED,
    "candidate": style.CANDIDATE,
    "ball": style.BALL,
    "pruned": style.PRUNED,
    "current call": style.CURRENT | {"ms": 11},
    "gap": style.GAP,
}


class SearchPicture(TreePicture):
    """A tree with the state of a search at one step."""

    def __init__(self, root: Node, query: Point, legend: dict[str, style.Style] = LEGEND) -> None:
        super().__init__(root, [query], "A search, in the plane and in the tree", legend)

    def update_artists(
        self,
        trace: Trace,
        index: int,
        hide_decision: bool = False,
        show_current: bool = True,
        candidate_marker: style.Style = style.CANDIDATE,
    ) -> None:
        """Show `trace.steps[index]`. With `hide_decision`, omit the shading that it would add.

        `show_current` highlights the node and the split of the current call.
        """
        self.clear_foreground()
        layout, step = self.layout, trace.steps[index]
        steps = trace.steps[: index + (not hide_decision)]
        self.add_shading(
            style.PRUNED, [layout.children[s.node][s.side] for s in steps if s.kind == "prune"]
        )
        # In the call stack, None stands for the empty child of `step.node`.
        path = [
            (layout.nodes[n] if n else layout.children[step.node][step.side]).position
            for _, n in step.stack
        ]
        add_line(self.tree, style.CURRENT_SPLIT, path)
        add_ball(self.plane, trace.query, step.radius, trace.p)
        if show_current and step.stack:
            add_line(self.plane, style.CURRENT_SPLIT, layout.get_split(step.node))
            add_line(self.plane, style.CURRENT, [] if step.kind == "empty" else [step.node.point])
            add_line(self.tree, style.CURRENT, path[-1:])
        if step.kind in ("cross", "prune"):
            add_gap(self.plane, trace.query, step)
        self.add_markers(style.VISITED, [s.node for s in steps if s.kind in ("keep", "reject")])
        self.add_markers(
            candidate_marker, [candidate.node for candidate in trace.candidates(index)]
        )
        add_line(self.plane, style.QUERY, [trace.query])

    def can_compare(self, gap: float, radius: float) -> bool:
        """Return whether there is a plane on which the eye can tell `gap` from `radius`.

        One must extend past the query's marker, and they must differ by more than a line's width.
        """
        width = self.layout.frame[2] - self.layout.frame[0]
        return (
            bool(self.plane) and max(gap, radius) > width / 25 and abs(gap - radius) > width / 150
        )


def add_gap(plane: Axes | None, query: Point, step: Step) -> None:
    """Add the gap to the whole splitting line, and dots that extend the split past the ball."""
    projection = np.where(np.arange(len(query)) == step.node.axis, step.node.point, query)
    direction = np.sign(projection - step.node.point)
    end = projection + direction * (step.radius if step.radius < math.inf else 0)
    add_line(plane, style.CURRENT_SPLIT | {"ls": ":", "lw": 2, "alpha": 1}, [step.node.point, end])
    add_line(plane, style.GAP, [query, projection])


def draw_search(trace: Trace, calls: int | None = None) -> Picture:
    """Draw a whole search, or its first `calls` calls, with the calls numbered, for print."""
    if calls is not None and calls not in range(1, trace.calls + 1):
        raise ValueError(f"calls must be an integer from 1 to {trace.calls}, not {calls!r}.")
    # In reverse, so that the earliest step of each call overwrites the later ones.
    first_step_by_call = {trace.steps[i].call: i for i in range(len(trace.steps) - 2, 0, -1)}
    is_numbered = len(list_drawable_nodes(trace.root)) <= MAX_LABELS
    legend = {name: LEGEND[name] for name in ("query", "point", "candidate", "ball", "pruned")}
    number_entry = {
        "call number": style.create_marker(MarkerStyle("$1$"), 8, style.INK, style.INK, 0)
    }
    legend |= number_entry if is_numbered else {"distance computed": style.VISITED}
    picture = SearchPicture(trace.root, trace.query, legend)
    picture.update_artists(
        trace,
        first_step_by_call[calls] if calls else len(trace.steps) - 1,
        show_current=False,
        candidate_marker=style.CANDIDATE | {"ms": 16} if is_numbered else style.CANDIDATE,
    )
    if is_numbered:
        for call in range(1, int(calls or trace.calls) + 1):
            add_call_number(picture, trace.steps[first_step_by_call[call]])
    picture.alt = f"The first {calls} calls of a search" if calls else describe_result(trace)
    return picture


def add_call_number(picture: TreePicture, step: Step) -> None:
    layout, is_empty = picture.layout, step.kind == "empty"
    target = layout.children[step.node][step.side] if is_empty else layout.nodes[step.node]
    anchors = [(picture.tree, target.position)]
    if picture.plane and not is_empty:
        anchors.append((picture.plane, step.node.point))
    face, color = ("white", style.INK) if is_empty else (style.INK, "white")
    for axes, (x, y) in anchors:
        add_line(axes, style.create_marker("o", 12, style.INK, face, 0.8), [(x, y)])
        axes.text(
            x,
            y,
            str(step.call),
            ha="center",
            va="center_baseline",
            c=color,
            size=7.5,
            weight="bold",
        )
