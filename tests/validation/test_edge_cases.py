"""Inputs that have caused bugs in public kd-tree libraries."""

import io
import math
import re
import subprocess
import sys
from decimal import Decimal
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest

from kdlesson import KDTree, validation
from kdlesson.build import SPLITS, build, find_widest_axis
from kdlesson.classifier import KNNClassifier
from kdlesson.figures import draw_tree
from kdlesson.globe import chord_to_km

PAIR = [(0, 0), (1, 1)]


@pytest.fixture(params=["KDTree", "FastKDTree"])
def tree_class(request):
    """Each class that offers `query`."""
    if request.param == "FastKDTree":
        pytest.importorskip("numba")
        from kdlesson.fast import FastKDTree

        return FastKDTree
    return KDTree


def parse_csv(text, **options):
    return pd.read_csv(io.StringIO(text), **options)


def test_many_equal_points(tree_class):
    distances, _ = tree_class([(1,)] * 1500 + [(2,)] * 1500).query([(1.9,)], k=2)
    assert distances[0] == pytest.approx([0.1, 0.1])


def test_many_equal_points_make_a_shallow_tree():
    assert "height 11" in draw_tree(KDTree([(1,)] * 1500 + [(2,)] * 1500).root).alt


def test_points_on_a_line(tree_class):
    assert tree_class([(3, i) for i in range(40)]).query([(3, 7.2)])[1] == [[7]]


def test_sorted_grid(tree_class):
    grid = [(x, y) for x in range(100) for y in range(100)]
    assert tree_class(grid).query([(41.2, 7.9)])[1] == [[4108]]


def test_sorted_points_cost_the_build_no_more_than_shuffled_ones():
    def count_comparisons(values):
        comparisons = []

        class CountingFloat(float):
            def __lt__(self, other):
                comparisons.append(1)
                return float(self) < other

        build([(CountingFloat(value // 32), CountingFloat(value % 32)) for value in values])
        return len(comparisons)

    in_order, shuffled = (
        count_comparisons(range(1024)),
        count_comparisons(i * 389 % 1024 for i in range(1024)),
    )
    assert 1024 < in_order <= shuffled < 1024 * 10**2  # n log² n


def test_unsigned_integers_do_not_wrap(tree_class):
    tree = tree_class(np.array([[0], [26]], np.uint8))
    assert tree.query(np.array([[10]], np.uint8))[1] == [[0]]


def test_later_edits_do_not_change_answers(tree_class):
    points = np.array(PAIR, float)
    tree = tree_class(points)
    points[:] = 9
    assert tree.query([(1, 1)], k=2)[0].tolist() == [[0, math.sqrt(2)]]


@pytest.mark.parametrize(
    "points",
    [
        [[0, 5], [3, 1]],
        np.float32([[0, 5], [3, 1]]),
        [(Decimal(0), 5), (3, Decimal(1))],
        pd.DataFrame({"x": [0, 3], "y": [5, 1]}, index=[70, 80]),
        pd.DataFrame({"x": [0, 3], "y": [5, 1]}).convert_dtypes(),
        pd.DataFrame({"x": [0, 3], "y": [5, 1]}, dtype=object),
        parse_csv("0,1\n0,5\n3,1\n"),
    ],
)
def test_every_container_gives_the_same_answer(tree_class, points):
    distances, indices = tree_class(points).query([(0, 1)], k=2)
    assert (distances.tolist(), indices.tolist()) == ([[3, 4]], [[1, 0]])


@pytest.mark.parametrize(
    ("points", "pattern"),
    [
        ([(0, 0), (math.nan, 1), (2, 2)], "Row 1 .* NaN"),
        (np.ma.masked_equal([(0, 0), (7, 1)], 7), "Row 1 .* NaN"),
        ([(0, 0), (1, math.inf)], "Row 1 .* finite"),
        ([(0, 0), (1, -2e300)], "Row 1 .* ±1e300"),
        ([(0, 0), (1, 10**400)], "Row 1 .* ±1e300"),
        ([(0, 0), (1, None)], "Row 1 .* None"),
        ([(0, 0), (1, "2")], "Row 1 .* '2'"),
        ([(0, 1j)], "Row 0 .* real number"),
        ([], "no points"),
        ([(0, 0), (1, 2, 3)], "unequal .* row 1 has 3"),
        ([1, 2, 3], r"\(8.9,\) in one dimension"),
        ("points.csv", "list of points"),
    ],
)
def test_bad_points(tree_class, points, pattern):
    with pytest.raises((ValueError, TypeError), match=pattern):
        tree_class(points)


@pytest.mark.parametrize(
    ("text", "pattern"),
    [
        ("x,kind\n1,cat\n2,dog\n", ["'kind'", "'cat'", "row 0"]),
        ('x,y\n"6,0914",1\n"2,5",2\n', ["'x'", "'6,0914'", "read_examples"]),
        ("x,y\n1,2\n3,inf\n", ["'y'", "row 1", "finite"]),
        ("x,y\n1,2\n3,\n", ["'y'", "row 1", "dropna"]),
        ("x,y,z\n1,,\n3,4,\n", ["'z'", "every row"]),
        ("x;y\n6,09;3,5\n", ["'x;y'", "several columns"]),
        ("x\ty\n6\t3\n", ["x\\ty", "several columns"]),
        ("1.5,2\n3,4\n", ["'1.5'", "header=None"]),
        ("x,y\n", ["no rows"]),
    ],
)
def test_bad_frames(tree_class, text, pattern):
    with pytest.raises(ValueError, match=".*".join(map(re.escape, pattern))):
        tree_class(parse_csv(text))


@pytest.mark.parametrize("k", [3, 0, 2.5, -1, "1", None, True])
def test_bad_k(tree_class, k):
    with pytest.raises(ValueError, match="K.* 1 to 2"):
        tree_class(PAIR).query([(0, 0)], k=k)


@pytest.mark.parametrize(
    ("query", "pattern"),
    [((math.nan, 0), "quer.* NaN"), ((math.inf, 0), "quer.* finite"), ((1, 2, 3), "query has 3")],
)
def test_bad_query(tree_class, query, pattern):
    tree = KDTree(PAIR)
    for run_query in (
        tree.nearest,
        tree.trace,
        lambda query: tree.within(query, 1),
        lambda query: tree_class(PAIR).query([query]),
    ):
        with pytest.raises(ValueError, match=pattern):
            run_query(query)


@pytest.mark.parametrize("names", [["lon", "lat"], ["Lon", "Lat"], ["age", "income"]])
def test_a_query_with_other_columns(tree_class, names):
    frame, queries = (pd.DataFrame(PAIR, columns=columns) for columns in (["lat", "lon"], names))
    with pytest.raises(ValueError, match=rf"{names[0]}.*'lat', 'lon'"):
        tree_class(frame).query(queries)
    with pytest.raises(ValueError, match=rf"{names[0]}.*'lat', 'lon'"):
        KDTree(frame).nearest(queries.iloc[0])


@pytest.mark.parametrize("names", [["lat", "lon"], ["Lat", "LON"], [0, 1]])
def test_a_query_with_the_same_columns_or_unnamed_ones(tree_class, names):
    tree = tree_class(pd.DataFrame(PAIR, columns=["lat", "lon"]))
    assert tree.query(pd.DataFrame(PAIR, columns=names))[1].tolist() == [[0], [1]]


@pytest.mark.parametrize(
    "container", [list, np.array, pd.DataFrame, lambda rows: [(*r, 0.5) for r in rows]]
)
def test_integers_that_float64_would_merge(tree_class, container):
    timestamp = 17 * 10**17
    with pytest.raises(ValueError, match="1700000000000000100.* float64"):
        tree_class(container([[timestamp], [timestamp + 100]]))
    assert KDTree(container([[timestamp], [timestamp + 256]])).n == 2


def test_a_query_that_a_float_would_round():
    with pytest.raises(ValueError, match="float64"):
        KDTree([[0]]).nearest(np.array([2**53 + 1]))


@pytest.mark.parametrize(
    ("call", "pattern"),
    [
        (lambda tree: tree.nearest((0, 0), p=0.5), "at least 1"),
        (lambda tree: tree.nearest((0, 0), p=math.nan), "at least 1"),
        (lambda tree: tree.within((0, 0), -1), "at least 0"),
        (lambda tree: tree.within((0, 0), math.nan), "at least 0"),
        (lambda tree: tree.in_box((0, 1), (1, 0)), "axis 1"),
        (lambda tree: tree.in_box((0, math.nan), (1, 1)), "low corner"),
        (lambda tree: tree.in_box((0, 0), (1,)), "high corner"),
        (lambda tree: tree.trace((0, 0), order="up"), "'top-down' or 'leaf-first'"),
        (lambda tree: KDTree(PAIR, split="median"), "'cycle' or 'variance'"),
    ],
)
def test_bad_options(call, pattern):
    with pytest.raises(ValueError, match=pattern):
        call(KDTree(PAIR))


@pytest.mark.parametrize("split", SPLITS)
@pytest.mark.parametrize("p", [1, 2, 3, math.inf])
@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_extreme_scales(scale, p, split):
    found = KDTree([(3 * scale, 0), (scale, 0)], split).nearest((0, 0), p=p)
    assert found == [(scale, 1, (scale, 0))]


def test_large_p():
    assert KDTree([(300, 0), (200, 0)]).nearest((0, 0), p=200) == [(200, 1, (200, 0))]


@pytest.mark.parametrize(("point", "p", "radius"), [((4, 11), 1, 15), ((2, 3), 2, math.sqrt(13))])
def test_the_boundary_is_included(point, p, radius):
    assert KDTree([point]).within((0, 0), radius, p) == [(radius, 0, point)]


def test_variances_tied_but_for_rounding_go_to_the_lowest_axis():
    assert [find_widest_axis([(0, y), (0, y), (1, y + 1)]) for y in range(30)] == [0] * 30


def test_import_loads_no_heavy_dependency():
    code = "import sys, kdlesson; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"matplotlib", "ipywidgets", "sklearn", "numba", "pandas"} & set(loaded)


@pytest.mark.parametrize("container", [np.array, np.ndarray.tolist])
def test_nan_in_last_row_is_located_without_checking_each_row(monkeypatch, container):
    points = np.zeros((50_000, 2))
    points[-1, 1] = np.nan
    spy = Mock(wraps=validation.points.as_point)
    monkeypatch.setattr(validation.points, "as_point", spy)
    with pytest.raises(ValueError, match="Row 49999 .*NaN"):
        KDTree(container(points))
    assert spy.call_count == 1


def test_one_row_frame_is_not_a_query():
    frame = pd.DataFrame([[0, 1], [50, 50]])  # iterating over it gives the labels 0 and 1
    with pytest.raises(TypeError, match="a point is a list of coordinates"):
        KDTree(frame).nearest(frame.iloc[[1]])


def test_derived_trees_and_lists_of_rows_check_the_column_order(tree_class):
    frame = pd.DataFrame({"x": [0, 10], "y": [10, 0]})
    tree = tree_class(frame)
    for each in tree, getattr(tree, "plain", tree), KNNClassifier(1).fit(frame, ["a", "b"]).tree_:
        assert each.query([frame.iloc[1]])[1].tolist() == [[1]]
        with pytest.raises(ValueError, match="same order"):
            each.query([frame[["y", "x"]].iloc[1]])


@pytest.mark.parametrize("chord", [-1, 2.1, 500])
def test_chord_outside_the_unit_sphere_is_rejected(chord):
    with pytest.raises(ValueError, match="from 0 to 2"):
        chord_to_km(chord)
