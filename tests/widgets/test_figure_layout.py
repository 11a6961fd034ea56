"""Each kind of figure, at full size and in the crops that a phone stacks."""

from functools import reduce
from itertools import combinations, pairwise

import numpy as np
import pytest
from artist_lookup import find_artists
from matplotlib.transforms import Bbox

from kdlesson import KDTree, Node, datasets
from kdlesson.figures import draw_tree, style
from kdlesson.figures.box import draw_crossed_cells
from kdlesson.figures.charts import draw_curves
from kdlesson.figures.cost import draw_measured
from kdlesson.figures.crops import list_crops
from kdlesson.figures.practice import draw_regression
from kdlesson.figures.recall import draw_recall
from kdlesson.figures.style import PIXEL_RATIO
from kdlesson.figures.voronoi import draw_voronoi
from kdlesson.graph import NeighborGraph
from kdlesson.widgets import SearchExplorer, VoteExplorer
from kdlesson.widgets.airports import AirportExplorer
from kdlesson.widgets.dimension import DimensionExplorer
from kdlesson.widgets.graph import GraphExplorer, LayersExplorer
from kdlesson.widgets.leaves import LeafExplorer
from kdlesson.widgets.regions import RegionsExplorer

PHONE_WIDTH = 340  # CSS pixels: what the site leaves for a picture on a screen of 390
MIN_FONT_SIZE = 9.8  # CSS pixels
TREE, PENGUINS = KDTree(datasets.EXAMPLE_A), datasets.penguins()
UNIFORM = datasets.uniform(200, 2)
PICTURES = {
    "search": lambda: SearchExplorer(TREE, (8.9, 4)).picture,
    "vote": lambda: VoteExplorer().picture,
    "dimension": lambda: DimensionExplorer().picture,
    "airports": lambda: AirportExplorer((65, -179.5)).picture,
    "leaves": lambda: LeafExplorer(KDTree(UNIFORM), UNIFORM[:1], {1: 80, 4096: 150}).picture,
    "graph": lambda: GraphExplorer(NeighborGraph(UNIFORM), (0.5, 0.5)).picture,
    "layers": lambda: LayersExplorer(NeighborGraph(UNIFORM), (0.5, 0.5)).picture,
    "regions": lambda: (
        RegionsExplorer(
            PENGUINS[["bill_length_mm", "body_mass_g"]], PENGUINS["species"], resolution=5
        ).picture
    ),
    "long names": lambda: draw_curves({c * 25: {10: 1, 100_000: 20} for c in "abc"}, "n", "count"),
    "recall": lambda: draw_recall({"graph": [(30, 0.5), (1500, 1)]}),
    "wide data": lambda: draw_measured({"strip": KDTree(UNIFORM * (10, 1)).trace((3, 0.5))}),
    "tall data": lambda: draw_measured({"strip": KDTree(UNIFORM * (1, 10)).trace((0.5, 3))}),
    "voronoi": lambda: draw_voronoi(KDTree(datasets.C_POINTS), datasets.C_LABELS),
}


def list_tick_labels(figure):
    return [
        label
        for axes in figure.axes
        for axis in ((axes.xaxis, axes.yaxis) if axes.axison else ())
        for location, label in zip(axis.get_majorticklocs(), axis.get_ticklabels())
        if min(axis.get_view_interval()) <= location <= max(axis.get_view_interval())
    ]


@pytest.mark.parametrize("create_picture", PICTURES.values(), ids=PICTURES)
def test_tick_labels_are_whole_and_readable_on_a_phone(create_picture):
    picture = create_picture()
    picture.render()
    crops, labels = list_crops(picture.figure), list_tick_labels(picture.figure)
    assert labels
    for label in labels:
        box = label.get_window_extent()
        (crop,) = [crop for crop in crops if crop.overlaps(box)]
        assert Bbox.union([crop, box]).bounds == crop.bounds, label
        scale = min(1, PHONE_WIDTH * PIXEL_RATIO / crop.width)
        assert label.get_size() / 72 * 100 * scale >= MIN_FONT_SIZE, label


@pytest.mark.parametrize("create_picture", PICTURES.values(), ids=PICTURES)
def test_legend_fits_below_the_axes(create_picture):
    picture = create_picture()
    picture.render()
    figure = picture.figure
    box = figure.legends[0].get_window_extent()
    assert box.x0 >= 0 and box.x1 <= figure.bbox.width
    assert box.y1 <= min(axes.get_tightbbox().y0 for axes in figure.axes)


@pytest.mark.parametrize(
    ("ticks", "expected"),
    [
        ([10, 100, 1000, 10_000, 100_000], ["10", "100", "1,000", "10,000", "100,000"]),
        ([2**power for power in range(11)], ["1", "4", "16", "64", "256", "1,024"]),
        ([10**power for power in range(1, 7)], ["10", "1,000", "100,000"]),
    ],
)
def test_chart_omits_tick_labels_only_if_they_would_overlap(ticks, expected):
    chart = draw_curves({"curve": dict.fromkeys(ticks, 1)}, "n", "count")
    chart.render()
    labels = chart.axes.get_xticklabels()
    assert [label.get_text() for label in labels] == expected
    assert not any(
        a.get_window_extent().overlaps(b.get_window_extent()) for a, b in pairwise(labels)
    )


@pytest.mark.parametrize(
    "create_picture",
    [
        lambda: draw_curves({"curve": {1: 2e6, 10: 3e7}}, "n", "count"),
        lambda: draw_measured({"A query near the lower left corner": TREE.trace((3, 3))}),
        lambda: draw_measured({"a": KDTree([(-30000, 0), (-10750, 19000)]).trace((-30000, 0))}),
    ],
    ids=["axis multiplier", "long title", "tick at the edge"],
)
def test_text_is_within_the_figure(create_picture):
    picture = create_picture()
    picture.render()
    figure = picture.figure
    assert Bbox.union([figure.bbox, figure.axes[0].get_tightbbox()]).bounds == figure.bbox.bounds


def draw_two_searches(points):
    return draw_measured(dict.fromkeys("ab", KDTree(points).trace(points[0])))


@pytest.mark.parametrize(
    ("offset", "scale"),
    [
        (1e9, 1),
        (1e9, 1e5),
        (0, 5e6),
        (-5e5, 9e5),
        (4_412_345, 300),
        (123_456_789.123, 0.01),
        (0.123456, 1e-4),
        (-116.4, 0.01),
        (0, 3e-4),
    ],
)
@pytest.mark.parametrize(
    "draw_points",
    [
        lambda points: draw_tree(KDTree(points).root),
        draw_two_searches,
        lambda points: draw_two_searches(points * (8, 1)),
        lambda points: RegionsExplorer(points, list("abababa"), resolution=5).picture,
    ],
    ids=["tree", "measured", "stacked", "regions"],
)
def test_long_coordinates_clip_and_overlap_no_text(draw_points, offset, scale):
    picture = draw_points(offset + scale * UNIFORM[:7])
    picture.render()
    figure = picture.figure
    texts = list_tick_labels(figure) + figure.legends[0].get_texts()
    for axes in figure.axes:
        texts += [axes._left_title, axes.yaxis.label, axes.xaxis.offsetText, axes.yaxis.offsetText]
    boxes = [text.get_window_extent() for text in texts if text.get_text()]
    assert Bbox.union([figure.bbox, *boxes]).bounds == figure.bbox.bounds
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))


def test_tick_labels_that_fit_are_written_in_full():
    picture = draw_tree(KDTree([(-122.419, 37.775), (-122.391, 37.808)]).root)
    picture.render()
    assert {"−122.40", "37.80"} <= {label.get_text() for label in list_tick_labels(picture.figure)}


def test_chart_alt_text_lists_its_curves():
    chart = draw_curves({name: {1: 1, 10: 2} for name in ["graph", "tree", "scan"]}, "n", "count")
    assert chart.alt == "A chart of count against n: graph; tree; scan"


@pytest.mark.parametrize(("scale", "min_inches"), [((1, 1), 2.5), ((5, 1), 4)])
def test_layers_have_large_panels_for_square_and_wide_data(scale, min_inches):
    picture = LayersExplorer(NeighborGraph(UNIFORM[:40] * scale), (0.5, 0.5)).picture
    assert all(max(axes.bbox.size) / picture.figure.dpi > min_inches for axes in picture.panels)


@pytest.mark.parametrize("p", [1, 2, float("inf")])
def test_huge_ball_has_a_bounded_outline_that_covers_the_plane(p):
    plane = SearchExplorer(TREE, (8.9, 4), p=p, radius=1e5).picture.plane
    (ball,) = find_artists(plane, style.BALL)
    assert ball.get_path().contains_points(plane.viewLim.corners()).all()
    assert abs(ball.get_xy()).max() < 100  # the time to draw its dashes is linear in its size


def test_phone_stacks_a_tree_whose_tick_label_extends_past_the_plane():
    picture = draw_tree(KDTree([(116.3, 39.9), (116.387, 39.91)]).root)
    picture.render()
    assert sum(crop.y1 == picture.figure.bbox.y1 for crop in list_crops(picture.figure)) == 2


def test_crossed_cells_show_the_whole_unit_square():
    picture = draw_crossed_cells(KDTree(UNIFORM).root, 0.3)
    assert [axes.axis() for axes in picture.panels] == [(0, 1, 0, 1)] * 3


def test_regression_plots_the_rows_of_a_data_frame():
    examples = PENGUINS[["flipper_length_mm", "body_mass_g"]]
    line = draw_regression(examples, [(170, 3000), (230, 6000)], "x", "y").axes.lines[0]
    assert line.get_xydata().tolist() == sorted(examples.to_numpy().tolist())


def test_logarithmic_axis_rejects_zero():
    with pytest.raises(ValueError, match="positive, not 0"):
        draw_curves({"tree": {0: 1, 10: 2}}, "n", "count")


def get_label_centers(picture):
    """Return {text: center in data coordinates} for the labels of the points in the plane."""
    picture.render()
    to_data = picture.plane.transData.inverted().transform
    return {
        text.get_text(): to_data(text.get_window_extent().get_points().mean(axis=0))
        for text in picture.plane.texts
        if text.get_text().startswith("(")
    }


def test_point_label_is_nearest_to_its_own_point():
    points = [(i, i) for i in range(1, 8)]
    chain = reduce(lambda right, p: Node(p, (p[0] - 1) % 2, right=right), points[::-1], None)
    centers = get_label_centers(SearchExplorer(chain, (6.6, 7.5), step=-1).picture)
    distances = [np.linalg.norm(points - center, axis=1) for center in centers.values()]
    assert [str(points[row.argmin()]) for row in distances] == list(map(str, points))


def test_labels_of_crowded_points_are_omitted_rather_than_misplaced():
    centers = get_label_centers(draw_tree(KDTree([(x, 0) for x in range(-10, 11)]).root))
    assert len(centers) > 6
    assert [f"({round(x)}, 0)" for x, _ in centers.values()] == list(centers)
