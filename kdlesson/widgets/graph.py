"""The explorers of a beam search in a neighbor graph, and in the layers of HNSW."""

import math
from collections.abc import Sequence

from kdlesson.figures.graph import BeamSearchPicture
from kdlesson.formatting.html import render_facts
from kdlesson.formatting.numbers import (
    format_count,
    format_number,
    format_number_pair,
    format_point,
    is_close,
    truncate_items,
)
from kdlesson.formatting.outline import render_outline
from kdlesson.geometry import Point
from kdlesson.graph import (
    Candidate,
    GraphTrace,
    NeighborGraph,
    build_layers,
    rank_candidates,
    trace_layers,
)
from kdlesson.widgets.base import StepExplorer
from kdlesson.widgets.controls import create_count_slider

MAX_OUTLINE_VERTICES = 200


def format_vertices(vertices: Sequence[int]) -> str:
    numbers = ", ".join(truncate_items(list(map(str, vertices)), 12))
    return f"{'vertex' if len(vertices) == 1 else 'vertices'} {numbers}" if vertices else "none"


def format_candidates(candidates: Sequence[Candidate]) -> str:
    items = [f"vertex {vertex} at {format_number(distance)}" for distance, vertex in candidates]
    return ", ".join(truncate_items(items, 10))


def render_graph_outline(graph: NeighborGraph) -> str:
    """Render the adjacency lists as text, for screen readers."""
    lines = [
        f"Vertex {vertex}, at {format_point(point)}, has edges to {format_vertices(sorted(links))}."
        for vertex, (point, links) in enumerate(zip(graph.points, graph.links))
    ]
    return render_outline(f"{graph.n:,}-point graph", truncate_items(lines, MAX_OUTLINE_VERTICES))


def get_beam(trace: GraphTrace, index: int) -> list[Candidate]:
    """Return the beam after the step at `index`."""
    return rank_candidates(trace.steps[: index + 1])[: trace.beam]


def describe_step(trace: GraphTrace, index: int) -> str:
    expanded, new = trace.steps[index]
    if expanded is None:
        return f"Visit the entry point, {format_candidates(new)}, and put it in the beam."
    if not new:
        return f"Expand vertex {expanded}. All its adjacent vertices are already visited."
    before, after = ([vertex for _, vertex in get_beam(trace, i)] for i in (index - 1, index))
    added = [vertex for vertex in after if vertex not in before]
    change = f"The beam gains {format_vertices(added)}" if added else "The beam is unchanged"
    if removed := [vertex for vertex in before if vertex not in after]:
        change += f" and drops {format_vertices(removed)}"
    return f"Expand vertex {expanded}, and visit {format_candidates(sorted(new))}. {change}."


class GraphExplorer(StepExplorer[BeamSearchPicture]):
    """Step through a nearest-neighbor search in a 2-D `graph`. `step=-1` opens at the result."""

    layer_count = 1

    def __init__(self, graph: NeighborGraph, query: Point, beam: int = 1, step: int = 0) -> None:
        if not isinstance(graph, NeighborGraph) or graph.d != 2:
            raise ValueError(f"graph must be a NeighborGraph of 2-D points, not {graph!r}.")
        self.graph, self.trace = graph, graph.trace(query, beam=beam)  # validates the arguments
        query, beam = self.trace.query, self.trace.beam
        self.layers = build_layers(graph, self.layer_count)
        super().__init__(BeamSearchPicture(self.layers, query))
        self.picture.outline = "".join(map(render_graph_outline, self.layers))
        self.add_query_control(query, *self.picture.panels)
        self.beam = create_count_slider("beam", beam, max(beam, min(graph.n, 40)))
        self.update_traces(step)
        settings = self.bind_controls(self.query, self.beam, action=self.update_traces)
        self.lay_out(settings, self.stepper)

    def update_traces(self, step: int | None = None) -> None:
        self.traces = trace_layers(self.layers, self.query.value, beam=self.beam.value)
        self.trace = self.traces[-1]
        # (layer index, step index). An extra step for each layer shows its result.
        self.positions = [
            (layer_index, index)
            for layer_index, trace in enumerate(self.traces)
            for index in range(len(trace.steps) + 1)
        ]
        # The nearest point, by brute force, if the search returns a farther one.
        nearest = min((math.dist(self.trace.query, p), i) for i, p in enumerate(self.graph.points))
        self.missed = None if is_close(nearest[0], self.trace.neighbors[0].distance) else nearest
        self.set_steps(len(self.positions), step)

    def draw_step(self, index: int) -> tuple[str, str]:
        missed = self.missed if index == self.step.max else None
        last_steps = dict(self.positions[: index + 1])
        indices = [last_steps.get(i, -1) for i in range(self.layer_count)]
        self.picture.update_artists(self.traces, indices, [missed[1]] if missed else [])
        # A lower layer's entry point already has its distance, so steps[0] is not counted.
        distance_count = 1 + sum(
            len(step.new)
            for trace, i in zip(self.traces, indices)
            for step in trace.steps[1 : i + 1]
        )
        layer_index, step_index = self.positions[index]
        trace = self.traces[layer_index]
        expanded = [
            step.opened for step in trace.steps[: step_index + 1] if step.opened is not None
        ]
        facts = {
            "Beam": format_candidates(get_beam(trace, step_index)),
            "Expanded": format_vertices(expanded),
            "Distances computed": f"{distance_count:,}, for {format_count(self.graph.n, 'point')}",
        }
        prefix = f"Layer {self.layer_count - 1 - layer_index}. " if self.layer_count > 1 else ""
        return prefix + self.describe_position(trace, step_index), render_facts(facts)

    def describe_position(self, trace: GraphTrace, index: int) -> str:
        if index < len(trace.steps):
            return describe_step(trace, index)
        if trace is not self.trace:
            return f"Vertex {trace.neighbors[0].index} is a local minimum, so descend from it."
        return f"The whole beam is expanded, so the search stops. {self.format_summary()}."

    def format_summary(self) -> str:
        (found,) = self.trace.neighbors
        result = f"{format_number(found.distance)}, and no point is nearer"
        if self.missed:
            farther, nearer = format_number_pair(found.distance, self.missed[0])
            result = f"{farther}, and misses vertex {self.missed[1]} at {nearer}"
        search = f"From {format_point(self.trace.query)}, a beam width of {self.trace.beam}"
        return f"{search} finds vertex {found.index} at {result}"


class LayersExplorer(GraphExplorer):
    """Step through a search as in HNSW: greedy in two upper layers, then with `beam` in `graph`."""

    layer_count = 3
