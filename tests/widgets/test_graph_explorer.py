import re

import numpy as np
import pytest
from artist_lookup import find_artists, list_vertices
from interaction import click_at

from kdlesson import KDTree
from kdlesson.datasets import digits, uniform
from kdlesson.figures import style
from kdlesson.figures.charts import draw_curves
from kdlesson.figures.graph import ACTIVE_EDGE, SEARCH_LEGEND, draw_edge_selection
from kdlesson.figures.recall import draw_neighbors, draw_recall
from kdlesson.graph import NeighborGraph
from kdlesson.widgets.graph import GraphExplorer, LayersExplorer

XS = [17, 8, 2, 3, 9, 3, 3, 13, 20, 1, 13, 9, 4, 18, 14, 17, 1, 14, 12, 8]
YS = [0, 0, 20, 13, 14, 1, 5, 19, 3, 17, 12, 4, 9, 17, 1, 20, 10, 16, 4, 8]
PLANE, Q = NeighborGraph(zip(XS, YS)), (4, 12.5)  # as in lesson 09


def list_marked_vertices(view, name, layer_index=-1):
    points = list_vertices(view.picture.panels[layer_index], SEARCH_LEGEND[name])
    return [view.graph.points.index((x, y)) for x, y in points]


def test_greedy_search_of_the_lesson_step_by_step():
    view = GraphExplorer(PLANE, Q)
    assert [view.draw_step(index)[0] for index in range(view.step.max + 1)] == [
        "Visit the entry point, vertex 18 at 11.67, and put it in the beam.",
        "Expand vertex 18, and visit vertex 19 at 6.021, vertex 11 at 9.862, vertex 1 at 13.12, "
        "vertex 14 at 15.24, vertex 8 at 18.61. The beam gains vertex 19 and drops vertex 18.",
        "Expand vertex 19, and visit vertex 12 at 3.5, vertex 4 at 5.22, vertex 6 at 7.566, "
        "vertex 10 at 9.014. The beam gains vertex 12 and drops vertex 19.",
        "Expand vertex 12, and visit vertex 16 at 3.905. The beam is unchanged.",
        "The whole beam is expanded, so the search stops. From (4, 12.5), a beam width of 1 finds "
        "vertex 12 at 3.5, and misses vertex 3 at 1.118.",
    ]
    assert (list_marked_vertices(view, "missed"), list_marked_vertices(view, "just expanded")) == (
        [3],
        [],
    )


def test_wider_beam_escapes_local_minimum_and_picture_matches_caption():
    view = GraphExplorer(PLANE, Q, step=-1)
    view.beam.value = 2
    assert view.sentence.endswith("finds vertex 3 at 1.118, and no point is nearer.")
    assert list_marked_vertices(view, "missed") == []
    view.step.value = 4
    assert (
        list_marked_vertices(view, "in the beam") == [3, 12]
        and "vertex 3 at 1.118, vertex 12 at 3.5" in view.details
    )
    assert (
        list_marked_vertices(view, "expanded") == [18, 19, 12, 16]
        and "vertices 18, 19, 12, 16" in view.details
    )
    assert len(list_marked_vertices(view, "visited")) == 13 and "13, for 20 points" in view.details
    assert (
        list_marked_vertices(view, "just expanded"),
        list_marked_vertices(view, "edge followed"),
    ) == ([16], [16, 9, 16, 3])
    (ball,) = find_artists(view.picture.panels[0], style.BALL)
    assert np.hypot(*(ball.get_xy() - Q).T) == pytest.approx(3.5)
    view.step.value = 0
    assert not find_artists(view.picture.panels[0], style.BALL)  # the beam is not full


@pytest.mark.parametrize("query", [(16, 10), (12, 18)])
def test_greedy_search_misses_for_lesson_queries(query):
    assert PLANE.query([query], beam=1)[0] > KDTree(PLANE.points).query([query])[0]


def test_query_stays_exact_and_a_bad_beam_changes_nothing():
    view = GraphExplorer(PLANE, (4.0312345, 12.46), step=-1)
    view.beam.text_box.value = "3"
    view.beam.text_box.value = "0"
    assert "integer from 1" in view.error.value
    assert view.trace == PLANE.trace((4.0312345, 12.46), beam=3)
    view.query.coordinates[1].text_box.value = "7.777"
    assert "From (4.0312345, 7.777)" in view.sentence


def test_near_miss_gets_distinguishing_digits():
    graph = NeighborGraph([(0, 0), (10, 0), (5, 9)])
    graph.start, graph.links = 0, [[2], [2], [0, 1]]
    assert "at 5.00001, and misses vertex 1 at 4.99999" in repr(GraphExplorer(graph, (5.00001, 0)))


def test_outline_lists_every_edge():
    text = GraphExplorer(PLANE, Q).outline.value
    adjacency_lists = re.findall(r"edges to vert(?:ex|ices) ([\d, ]+)\.", text)
    assert [list(map(int, rows.split(","))) for rows in adjacency_lists] == list(
        map(sorted, PLANE.links)
    )


def test_saved_page_has_every_step(tmp_path):
    GraphExplorer(PLANE, Q).save(tmp_path / "walk.html")
    page = (tmp_path / "walk.html").read_text(encoding="utf-8")
    assert all(
        fragment in page for fragment in ["Expand vertex 19", "misses vertex 3", "graph as text"]
    )


@pytest.mark.parametrize("points", [[(1, 1)], [(1, 1)] * 3, uniform(300, 2)])
@pytest.mark.parametrize("explorer", [GraphExplorer, LayersExplorer])
def test_single_duplicate_and_many_points(explorer, points):
    view = explorer(NeighborGraph(points), (0.5, 0.5), beam=50, step=-1)
    assert view.sentence.endswith("no point is nearer.")


@pytest.mark.parametrize("graph", [KDTree(PLANE.points), NeighborGraph(uniform(5, 3))])
def test_explorer_requires_2d_graph(graph):
    with pytest.raises(ValueError, match="graph must be a NeighborGraph of 2-D points"):
        GraphExplorer(graph, Q)


def test_missed_digits_are_the_ones_marked():
    query, *others = digits()[:30]
    nearest = KDTree(others).nearest(query, k=4)
    picture = draw_neighbors(query, nearest[:3], [nearest[0], *nearest[2:]])
    assert picture.alt == "A digit and its 3 nearest: 2 found, 1 missed"
    (missed,) = [axes for axes in picture.figure.axes if axes.spines["top"].get_ls() == ":"]
    assert tuple(missed.images[0].get_array().flat) == nearest[1].point


def test_chart_draws_each_curve_in_order_of_cost():
    (line,) = draw_recall({"graph": [(30, 0.9), (10, 0.5)]}).figure.axes[0].lines
    assert line.get_xydata().tolist() == [[10, 0.5], [30, 0.9]]


def test_error_bars_span_each_value_plus_and_minus_its_error():
    curves = {"a": {1: 0.5, 3: 0.7}, "b": {1: 0.9, 3: 0.9}}
    picture = draw_curves(curves, "K", "accuracy", errors={"a": {1: 0.1, 3: 0.2}})
    (bars,) = picture.figure.axes[0].collections
    np.testing.assert_allclose(bars.get_segments(), [[(1, 0.4), (1, 0.6)], [(3, 0.5), (3, 0.9)]])


def list_segments(plane, line_style):
    (line,) = [
        line
        for line in plane.lines
        if line.get_lw() == line_style["lw"] and line.get_color() == line_style["color"]
    ]
    return line.get_xydata().reshape(-1, 3, 2)[:, :2].tolist()


def test_edge_selection_joins_a_skipped_vertex_to_the_nearer_selected_vertex():
    picture = draw_edge_selection([(1, 0), (2, 1), (-3, 0), (0, 9)], (0, 0), [0, 1], [0, 2])
    upper, lower = picture.figure.axes
    assert list_segments(upper, ACTIVE_EDGE) == [[[0, 0], [1, 0]], [[0, 0], [2, 1]]]
    assert list_segments(lower, ACTIVE_EDGE) == [[[0, 0], [1, 0]], [[0, 0], [-3, 0]]]
    assert [[a, b] for a, b in list_segments(lower, style.DOTTED_LINE) if a != b] == [
        [[2, 1], [1, 0]]
    ]


@pytest.fixture
def layers_view():
    xs = [29, 17, 39, 26, 9, 34, 21, 8, 0, 3, 14, 13, 35, 25, 21, 30]  # as in lesson 09
    ys = [8, 3, 4, 0, 7, 0, 8, 0, 2, 8, 8, 0, 8, 5, 0, 3]
    return LayersExplorer(NeighborGraph(zip(xs, ys)), (1, 6), step=-1)


def list_marked_vertices_by_layer(view, name):
    return [list_marked_vertices(view, name, layer_index) for layer_index in range(3)]


def test_layers_explorer_descends_at_each_local_minimum(layers_view):
    view = layers_view
    assert list_marked_vertices_by_layer(view, "entry point") == [[2], [1], [4]]
    assert list_marked_vertices_by_layer(view, "expanded") == [[2, 3, 1], [1, 4], [4, 9]]
    assert "12, for 16 points" in view.details
    view.step.value = 4
    assert view.sentence == "Layer 2. Vertex 1 is a local minimum, so descend from it."
    assert list_marked_vertices_by_layer(view, "visited") == [[1, 3, 0, 2], [], []]
    view.step.value = 6
    assert view.sentence.startswith("Layer 1. Expand vertex 1")
    assert list_marked_vertices_by_layer(view, "just expanded") == [[], [1], []]
    assert list_marked_vertices_by_layer(view, "in the beam") == [[1], [4], []]


def test_beam_width_applies_only_to_the_bottom_layer(layers_view):
    layers_view.beam.value = 3
    assert list_marked_vertices_by_layer(layers_view, "in the beam") == [[1], [4], [9, 8, 4]]


def test_click_on_any_layer_moves_the_query():
    view = LayersExplorer(PLANE, Q)
    for x, plane in enumerate(view.picture.panels, 5):
        click_at(view, plane, x, 10)
        assert view.query.value == (x, 10)
