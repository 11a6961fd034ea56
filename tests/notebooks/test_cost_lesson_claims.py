"""Claims of lessons 05, 06, 08 and homework 2 that no stored output verifies, and diagrams."""

import ast
import math
from pathlib import Path

import nbformat
import numpy as np
import pytest
import scipy.spatial
from sklearn.metrics.pairwise import haversine_distances

from kdlesson import KDTree, globe
from kdlesson.build import walk
from kdlesson.cost import average_measured
from kdlesson.datasets import EXAMPLE_A, airports, digits, uniform
from kdlesson.exercises.catalog.box_gap import box_gap
from kdlesson.figures.box import draw_crossed_cells
from kdlesson.figures.cost import draw_overlapped_cells
from kdlesson.homework import nodes_read
from kdlesson.search import search_box

NOTEBOOK_DIRECTORY = Path(__file__).parents[2] / "notebooks"


def load_function(lesson_name, function_name):
    """Return the function that a code cell of the lesson defines, without running the cell."""
    cells = nbformat.read(NOTEBOOK_DIRECTORY / f"{lesson_name}.ipynb", as_version=4).cells
    module = ast.parse("\n".join(cell.source for cell in cells if cell.cell_type == "code"))
    (definition,) = [node for node in module.body if getattr(node, "name", "") == function_name]
    namespace = {"np": np}
    exec(ast.unparse(definition), namespace)
    return namespace[function_name]


def test_05_scipy_splits_at_median_by_default_and_otherwise_by_sliding_midpoint():
    points = [(0, 0), (0.1, 0), (0.2, 0), (0.3, 0), (8, 0)]
    median_root, midpoint_root = (
        scipy.spatial.cKDTree(points, leafsize=1, compact_nodes=False, **options).tree
        for options in ({}, {"balanced_tree": False})
    )
    assert median_root.split == 0.2
    # The left cell's midpoint is 2, which slides to the nearest point.
    assert (midpoint_root.split, midpoint_root.lesser.split) == (4, 0.3)


def test_05_overlap_diagram_shows_each_visible_cell_face():
    face_counts = [len(axes.patches) - 1 for axes in draw_overlapped_cells().figure.axes]
    assert face_counts == [2, 4, 3 * 4]  # besides the ball; a cube has three visible sides


def test_06_line_crosses_square_root_of_cell_count():
    picture = draw_crossed_cells(KDTree(uniform(400, 2, seed=5)).root, x=0.7)
    assert picture.alt == "Depth 2: 2 of 4 cells; Depth 4: 4 of 16 cells; Depth 6: 8 of 64 cells"


@pytest.mark.parametrize(
    "points",
    [uniform(4095, 2), uniform(4095, 2) ** 8, uniform(4095, 1).repeat(2, axis=1)],
    ids=["uniform", "skewed", "diagonal"],
)
def test_06_box_search_bound_holds_for_any_distribution(points):
    tree = KDTree(points)
    for low, high in np.sort(uniform(40, 2, seed=1).reshape(-1, 2, 2), axis=1).tolist():
        overhead = nodes_read(search_box, tree.root, low, high) - len(tree.in_box(low, high))
        assert overhead <= 4 * 3 * math.sqrt(tree.n + 1)  # at most 3 √n for each edge


def test_06_square_root_of_haversine_is_half_the_chord():
    a, b = (65, -179.5), (31.23, 121.47)
    (lat1, lon1), (lat2, lon2) = angles = np.radians([a, b])
    h = math.sin((lat2 - lat1) / 2) ** 2
    h += math.cos(lat1) * math.cos(lat2) * math.sin((lon2 - lon1) / 2) ** 2
    assert 2 * math.asin(math.sqrt(h)) == pytest.approx(haversine_distances(angles)[0, 1])
    assert 2 * math.sqrt(h) == pytest.approx(math.dist(*(globe.unit_vector(*p) for p in (a, b))))


def test_06_nearest_other_airport_is_never_the_airport_itself():
    table = airports()
    others = load_function("06_ranges", "find_nearest_others")(KDTree(table[["lat", "lon"]]))
    assert (others != np.arange(len(table))).all()
    nearest_codes = dict(zip(table["iata"], table["iata"][others]))
    assert (nearest_codes["BSL"], nearest_codes["MLH"]) == ("MLH", "BSL")  # equal coordinates


def test_08_scipy_keeps_the_last_axis_for_a_list_of_k():
    assert scipy.spatial.KDTree(uniform(9, 2)).query(uniform(5, 2), k=[1])[1].shape == (5, 1)


def test_08_z_order_completes_each_quadrant_before_the_next():
    keys = load_function("08_fast", "compute_z_order")(*np.indices((64, 64), np.int16), 6)
    assert sorted(keys.ravel()) == list(range(64 * 64))
    for size in 2, 8, 32:
        blocks = keys.reshape(-1, size, 64 // size, size)
        assert (np.ptp(blocks, axis=(1, 3)) == size**2 - 1).all()


def test_08_centering_fixes_catastrophic_cancellation():
    search = load_function("08_fast", "search_by_product")
    points, queries = uniform(500, 64) + 1e8, uniform(50, 64, seed=1) + 1e8
    expected, mean = scipy.spatial.KDTree(points).query(queries)[1], points.mean(axis=0)
    assert (search(queries, points) == expected).mean() < 0.1
    assert (search(queries - mean, points - mean) == expected).all()


def count_work_with_boxes(tree, query):
    """Count the distances and the box tests of a search that prunes by MINDIST too."""
    radius, work_count = math.inf, 0

    def visit(node):
        nonlocal radius, work_count
        if node is None:
            return
        points = np.array([each.point for each in walk(node)])
        work_count += 1
        if box_gap(query, points.min(axis=0), points.max(axis=0)) < radius:
            radius, work_count = min(radius, math.dist(query, node.point)), work_count + 1
            offset = query[node.axis] - node.point[node.axis]
            near, far = (node.left, node.right) if offset < 0 else (node.right, node.left)
            visit(near)
            visit(far if abs(offset) < radius else None)

    visit(tree.root)
    return work_count


def test_05_boxes_save_work_on_digits_but_not_on_uniform_points():
    def compute_work_ratio(points):
        tree, queries = KDTree(points[50:], "variance"), points[:5]
        work_count = np.mean([count_work_with_boxes(tree, query) for query in queries])
        return work_count / average_measured(tree, queries)

    assert compute_work_ratio(digits()) < 0.5
    assert compute_work_ratio(uniform(1797, 64)) >= 1


def test_hw2_example_crosses_by_the_gap_and_prunes_by_the_cell():
    query = (7, 20)
    steps = KDTree(EXAMPLE_A).trace(query).steps
    (step,) = [s for s in steps if s.kind == "cross" and s.node.point == (12, 13)]
    assert (step.value, round(step.radius, 2)) == (7, 7.21)
    assert step.radius < math.dist(query, (9, 13)) == pytest.approx(7.28, abs=0.005)
