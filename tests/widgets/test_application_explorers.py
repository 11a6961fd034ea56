"""The explorers and figures of lessons 05 to 07, and their computations."""

import itertools
import math
from functools import partial

import interaction
import numpy as np
import pandas as pd
import pytest
from artist_lookup import find_artists, list_vertices
from hypothesis import given
from hypothesis import strategies as st
from interaction import click_at, list_values
from matplotlib.colors import to_hex, to_rgba
from matplotlib.text import Text
from sklearn.metrics.pairwise import haversine_distances
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from kdlesson import KDTree, datasets
from kdlesson.classifier import KNNClassifier
from kdlesson.cost import average_measured
from kdlesson.figures import style
from kdlesson.figures.charts import CURVE_STYLES, draw_curves
from kdlesson.figures.cost import draw_measured, draw_needless_crossing
from kdlesson.figures.fonts import choose_label
from kdlesson.figures.globe import compute_spherical_circle, convert_to_vectors, project_azimuthal
from kdlesson.figures.regions import CLASS_COLORS, MARKERS, compute_tint
from kdlesson.formatting.numbers import format_number_pair
from kdlesson.globe import EARTH_RADIUS, chord_to_km, km_to_chord, unit_vector
from kdlesson.homework.read_limits import reads
from kdlesson.search import search_box
from kdlesson.widgets.airports import REPRESENTATIONS, AirportExplorer, format_km
from kdlesson.widgets.box import BoxExplorer
from kdlesson.widgets.dimension import DimensionExplorer, create_experiment
from kdlesson.widgets.regions import RegionsExplorer

TREE_A = KDTree(datasets.EXAMPLE_A)
PENGUINS = datasets.penguins()
X, Y = PENGUINS[["bill_length_mm", "body_mass_g"]], PENGUINS["species"]
sweep_control = partial(interaction.sweep_control, render_count=1)


def compute_haversine_km(locations, others):
    return EARTH_RADIUS * haversine_distances(np.radians(locations), np.radians(others))


@pytest.mark.parametrize(("d", "k"), [(1, 1), (2, 3), (6, 10)])
def test_average_measured_matches_traces(d, k):
    tree, queries = KDTree(datasets.uniform(200, d)), datasets.uniform(5, d, seed=1)
    counts = [len(tree.trace(query, k).measured) for query in queries]
    assert average_measured(tree, queries, k) == sum(counts) / 5


def test_dimension_sliders():
    view = DimensionExplorer()
    costs = [
        list_vertices(view.picture.chart, CURVE_STYLES[0])[-1][1]
        for _ in sweep_control(view, view.d)
    ]
    assert costs[1] < 20 and costs[-1] > 990 and costs[:14] == sorted(costs[:14])
    view.d.value = 3
    costs = [
        list_vertices(view.picture.chart, CURVE_STYLES[0])[-1][1]
        for _ in sweep_control(view, view.k)
    ]
    assert costs == sorted(set(costs))
    assert f"In 3-D with K=10, a query computes {costs[-1]:.0f} of" in repr(view)
    tree, queries = create_experiment(3)
    radius = tree.query(queries, 10)[0][:, -1].mean()
    assert [x for x, _ in list_vertices(view.picture.histogram, style.RADIUS)] == pytest.approx(
        [radius, radius]
    )


def test_cost_figures_report_counts_and_distances():
    tree = KDTree(datasets.circle(100))
    assert draw_measured({"center": tree.trace((0, 0))}).alt == "center: 100 of 100 distances"
    picture = draw_needless_crossing(TREE_A.trace((12.5, 9.5)))
    assert picture.alt == "At (5, 7): gap 2.5, radius 3.536, distance to the cell 4.301"


def test_chart_plots_what_it_is_given():
    picture = draw_curves({"cost": {100: 7, 10: 4}}, "n", "points")
    assert picture.figure.axes[0].lines[0].get_xydata().tolist() == [[10, 4], [100, 7]]


def test_box_explorer_shows_visited_nodes():
    tree = KDTree([*datasets.EXAMPLE_A, (8, 7), (5, 5), (9, 4)])
    view = BoxExplorer(tree, (4, 2), (9, 7))
    for slider in *view.low.coordinates, *view.high.coordinates:
        for _ in sweep_control(view, slider, [*range(2, 16), slider.value]):
            low, high = view.low.value, view.high.value
            visited = reads(search_box, tree.root, low, high)
            assert set(view.visited) == set(visited)
            assert len(list_vertices(view.picture.tree, style.CANDIDATE)) == len(
                tree.in_box(low, high)
            )


def test_box_keeps_the_corners_that_it_is_given():
    assert "from (4, 1.5) to (8.5, 6.5)" in repr(BoxExplorer(TREE_A, (4, 1.5), (8.5, 6.5)))


def test_box_corner_is_clamped_to_opposite_corner():
    view = BoxExplorer(TREE_A, (4, 2), (8, 6))
    view.low.coordinates[0].value, view.high.coordinates[1].value = 9, 1.5
    assert "from (9, 1.5) to (9, 1.5)" in view.sentence


def test_click_moves_the_box_and_keeps_its_size():
    view = BoxExplorer(TREE_A, (4, 2), (8, 6))
    click_at(view, view.picture.plane, 12, 12)
    assert repr(view).startswith("<The box from (10, 10) to (14, 14) holds 2 points")


LOCATIONS = st.tuples(st.floats(-90, 90), st.floats(-180, 180))


@given(LOCATIONS, LOCATIONS)
def test_chord_length_converts_to_great_circle_distance(a, b):
    chord, km = math.dist(unit_vector(*a), unit_vector(*b)), compute_haversine_km([a], [b]).item()
    assert chord_to_km(chord) == pytest.approx(km, abs=1e-3)
    assert km_to_chord(km + 1e-3) >= chord - 1e-12
    assert km_to_chord(min(km, 20_000)) <= chord + 1e-9


@given(LOCATIONS)
def test_spherical_circle_projects_to_circle(center):
    outline = project_azimuthal(center, convert_to_vectors(*compute_spherical_circle(center, 500)))
    assert np.hypot(*outline) == pytest.approx(500)


@pytest.fixture(scope="module")
def airports():
    return AirportExplorer((0, 0))


@pytest.mark.parametrize(
    ("lat", "lon", "incorrect", "expected"),
    [(65, -179.5, "PVS, 305 km", "DYR, 134 km"), (80, -40, "KUS, 1,606 km", "YLT, 464 km")],
)
def test_degrees_miss_neighbor_that_unit_vectors_find(airports, lat, lon, incorrect, expected):
    airports.k.value, airports.points.value = 1, "degrees"
    click_at(airports, airports.picture.map, lon, lat)
    assert f"finds {incorrect} away, and misses {expected}" in airports.sentence
    airports.points.value = "unit vectors"
    assert f"finds the nearest: {expected}" in airports.sentence


def test_close_distances_get_distinguishing_decimals():
    assert format_number_pair(305.31, 305.28, 0, format_km) == ("305.31", "305.28")


@pytest.mark.parametrize("points", REPRESENTATIONS)
def test_airport_sliders(airports, points):
    airports.points.value = points
    for slider in airports.k, airports.lat, airports.lon:
        for _ in sweep_control(airports, slider, list_values(slider, 4)):
            km = compute_haversine_km(
                [(airports.lat.value, airports.lon.value)], airports.degree_tree.points
            )[0]
            for row in np.argsort(km)[: airports.k.value]:
                assert f">{km[row]:,.0f}<" in airports.caption.value


def test_extreme_coordinates_render_without_errors(airports):
    for lat, lon in itertools.product([-90, 0, 90], [-180, 180]):
        airports.lat.value, airports.lon.value = lat, lon
        assert airports.error.value == ""


def read_region_labels(view):
    """Return the unobscured interior grid points, and the label drawn at each."""
    inner = view.grid[1:-1, 1:-1].reshape(-1, 2)
    view.picture.render()
    pixels = np.asarray(view.picture.canvas.buffer_rgba())
    pixel_x, pixel_y = view.picture.plane.transData.transform(inner).astype(int).T
    colors = np.array([to_rgba(compute_tint(c)) for c in CLASS_COLORS[: len(view.labels)]]) * 255
    found = abs(pixels[len(pixels) - 1 - pixel_y, pixel_x][:, None] - colors).sum(axis=2) < 4
    is_visible = found.any(axis=1)  # not hidden by a point or the ball
    return inner[is_visible], np.array(view.labels)[found.argmax(axis=1)][is_visible]


def fit_classifier(view):
    scaling = [StandardScaler()] * view.standardize.value
    model = KNNClassifier(view.k.value, view.p.value, view.weights.value)
    return make_pipeline(*scaling, model).fit(X.to_numpy(), Y)


def test_regions_match_classifier_for_every_setting():
    view = RegionsExplorer(X, Y, resolution=14)
    for control in view.k, view.weights, view.standardize, view.p:
        for _ in sweep_control(view, control):
            (points, labels), model = read_region_labels(view), fit_classifier(view)
            assert len(points) > 80 and (labels == model.predict(points)).all()
            (winner,) = model.predict([view.query.value])
            assert f"{winner} wins" in view.sentence or f"goes to {winner}" in view.sentence


def test_only_a_new_p_or_scaling_searches_the_grid():
    view = RegionsExplorer(X, Y, resolution=5)
    first = view.get_regions(2, True)
    view.k.value, view.weights.value, view.p.value, view.p.value = 25, "distance", 1, 2
    assert view.get_regions(2, True) is first and view.get_regions.cache_info().misses == 2


def test_moving_the_query_reuses_the_regions_and_splits(monkeypatch):
    view = RegionsExplorer(X, Y, (50, 4250), resolution=20)
    view.show_splits.value = True
    expected = view.png
    for target in (view.regions, "predict_codes"), (view.picture, "create_region"):
        monkeypatch.setattr(*target, lambda *_: pytest.fail("the regions were recomputed"))
    monkeypatch.setattr(
        view, "compute_splits", lambda *_: pytest.fail("the splits were recomputed")
    )
    view.query.value = 40, 3500
    assert view.png != expected and view.error.value == ""
    view.query.value = 50, 4250
    assert view.png == expected


def test_query_sliders_clicks_and_splits():
    view = RegionsExplorer(X.drop(128), Y.drop(128), resolution=5)
    for axis, slider in enumerate(view.query.coordinates):
        for value in sweep_control(view, slider):
            assert list_vertices(view.picture.plane, style.QUERY)[0][axis] == pytest.approx(value)
    click_at(view, view.picture.plane, 44.1, 4000)
    assert "2 for Gentoo, 2 for Adelie, 1 for Chinstrap. The tie goes to Gentoo" in view.sentence
    cuts = [
        len(list_vertices(view.picture.plane, style.SPLIT))
        for _ in sweep_control(view, view.show_splits)
    ]
    assert cuts == [2 * 341, 0]


def test_close_vote_shares_get_distinguishing_digits():
    view = RegionsExplorer(
        [(0, 0), (1, 0)], ["a", "b"], (0.499, 0), 2, weights="distance", resolution=5
    )
    assert "50.1% for a, 49.9% for b, so a wins" in view.sentence


def test_voter_under_the_query_shows_in_the_close_up():
    view = RegionsExplorer(X, Y, (45.6, 4600), k=25, weights="distance", resolution=5)
    assert "100% for Adelie" in view.sentence
    view.picture.render()
    pixels, adelies = (
        np.asarray(view.picture.canvas.buffer_rgba()),
        *find_artists(view.picture.close_up, MARKERS[0]),
    )
    pixel_x, pixel_y = adelies.axes.transData.transform((0, 0)).astype(int)
    assert to_hex(pixels[len(pixels) - 1 - pixel_y, pixel_x] / 255) == to_hex(adelies.get_mfc())


@pytest.mark.filterwarnings("error")
def test_user_text_is_escaped(tmp_path):
    labels = ["$5 or $6", "<b>", r"$\oops$", "_x", "猫\U000f0000", "long " * 20]
    table = pd.DataFrame(datasets.uniform(6, 2), columns=["$a$", "<i>"])
    view = RegionsExplorer(table, labels, k=6, resolution=5)
    rendered = {t.get_text() for t in view.picture.figure.findobj(Text) if not t.get_parse_math()}
    assert {*labels[:4], "$a$", "<i>"} <= rendered
    assert {fragment for fragment, _ in view.picture.placeholders.values()} == set(labels[4:])
    assert "&lt;b&gt; at" in view.caption.value and "<b> at" not in view.caption.value
    view = RegionsExplorer(table[:4], labels[:4], k=4, resolution=5)
    view.save(tmp_path / "regions.svg")
    assert "$5 or $6" in (tmp_path / "regions.svg").read_text(encoding="utf-8")


@pytest.mark.skipif(choose_label("猫", "", 1) == "", reason="no font with Chinese is installed")
@pytest.mark.filterwarnings("error")  # matplotlib warns of each missing glyph
def test_chinese_labels_are_drawn_and_saved(tmp_path):
    view = RegionsExplorer([(0, 0), (1, 1)], ["猫", "狗"], k=2, resolution=5)
    view.save(tmp_path / "regions.png")
    assert {"猫", "狗"} <= {text.get_text() for text in view.picture.figure.findobj(Text)}


@pytest.mark.parametrize("points", [[(1, 1)], [(1, 5), (2, 5)], [(1e-9, 1e9), (3e-9, 2e9)]])
def test_regions_of_degenerate_points(points):
    view = RegionsExplorer(points, range(len(points)), points[0], k=1, resolution=5)
    assert view.sentence.endswith("1 for class 0, so class 0 wins.")


@pytest.mark.parametrize(
    ("create_picture", "fragment"),
    [
        (lambda: DimensionExplorer(21), "d must be .* 1 to 20"),
        (lambda: BoxExplorer(KDTree([(1, 2, 3)]), (0, 0, 0), (1, 1, 1)), "2-D"),
        (lambda: BoxExplorer(TREE_A, (5, 5), (1, 9)), "axis 0"),
        (lambda: AirportExplorer((116.4, 39.9)), "swapped"),
        (lambda: unit_vector(116.4, 39.9), "swapped"),
        (lambda: unit_vector(-90.1, 0), "latitude from -90 to 90"),
        (lambda: AirportExplorer((0, 0), k=101), "at most 100"),
        (lambda: AirportExplorer((0, 0), points="km"), "'degrees' or 'unit vectors'"),
        (lambda: RegionsExplorer(PENGUINS[datasets.MEASUREMENTS], Y), "2 features, not 4"),
        (lambda: RegionsExplorer(PENGUINS[["species", "body_mass_g"]], Y), "'Adelie'"),
        (lambda: RegionsExplorer(X, np.arange(342) % 8), "7 labels, not 8"),
        (lambda: RegionsExplorer(X, Y, k=300, resolution=500), "at most 10,000,000"),
        (lambda: RegionsExplorer(X * 1e200, Y), r"within ±1e\+150"),
        (lambda: RegionsExplorer(X, Y, resolution=10**6), "2 to 500"),
        (lambda: draw_needless_crossing(TREE_A.trace((8.9, 4))), "another query"),
        (lambda: draw_measured({"": KDTree([(1,)]).trace((0,))}), "1-D"),
    ],
)
def test_invalid_arguments_raise(create_picture, fragment):
    with pytest.raises(ValueError, match=fragment):
        create_picture()


@pytest.mark.parametrize(
    ("x", "winner", "reason"),
    [(0, "b", "the earlier of the equally near rows"), (-0.5, "a", "the nearer member")],
)
def test_tied_vote_gives_the_rule_that_decides(x, winner, reason):
    view = RegionsExplorer([(1, 0), (-1, 0)], ["b", "a"], (x, 0), k=2, resolution=5)
    assert f"The tie goes to {winner}, which has {reason}." in view.sentence
