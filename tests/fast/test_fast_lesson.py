"""Lesson 08's explorer, exercise and library benchmark."""

import math
from pathlib import Path

import nbformat
import numpy as np
import pytest
from artist_lookup import list_vertices

from kdlesson import KDTree
from kdlesson.datasets import EXAMPLE_A, uniform
from kdlesson.exercises import check
from kdlesson.figures import style
from kdlesson.figures.fast import draw_race
from kdlesson.widgets.leaves import LeafExplorer
lazy from kdlesson.fast.race import LIBRARIES, list_libraries, race

LESSON = Path(__file__).parents[2] / "notebooks" / "08_fast.ipynb"
TIMES = {1: 80.0, 2: 70.0, 7: 60.0, 32: 40.0, 500: 55.0, 4096: 90.0}


@pytest.mark.parametrize("leaf_size", TIMES)
def test_explorer_matches_lesson_search(leaf_size):
    namespace = {"np": np, "math": math}
    for cell in nbformat.read(LESSON, as_version=4).cells:
        if cell.source.startswith(("def arrange", "def scan")):
            exec(cell.source.rpartition("\n\n\n")[0], namespace)  # only the definitions
    points, queries, scans = uniform(3000, 2), uniform(1, 2, seed=1), []
    rows, scan = namespace["arrange_rows"](points.copy()), namespace["scan_rows"]
    namespace["scan_rows"] = lambda *args: scans.append(rows[args[1] : args[2]]) or scan(*args)
    namespace["search_rows"](queries, rows, leaf_size)
    measured = np.vstack(scans)

    explorer = LeafExplorer(KDTree(points), queries, TIMES)
    initial_png = explorer.png
    explorer.leaf_size.value = leaf_size
    assert not explorer.error.value and (explorer.png == initial_png) == (leaf_size == 7)
    assert sorted(list_vertices(explorer.picture.plane, style.VISITED)) == sorted(measured.tolist())
    assert f"computes {len(measured):,} distances" in repr(explorer)
    assert f"visits {sum(len(scanned) > 0 for scanned in scans)} node" in repr(explorer)


@pytest.mark.parametrize("points", [EXAMPLE_A, [(1, 1)], [(1, 1)] * 9])
def test_explorer_accepts_small_trees(points):
    explorer = LeafExplorer(KDTree(points), [(1, 1)], TIMES)
    explorer.leaf_size.value = 32
    assert f"visits 1 node and computes {len(points)} distance" in explorer.sentence


def test_explorer_rejects_invalid_input():
    with pytest.raises(ValueError, match="3-D"):
        LeafExplorer(KDTree(uniform(9, 3)), uniform(1, 3), TIMES)
    with pytest.raises(ValueError, match="leaf size"):
        LeafExplorer(KDTree(EXAMPLE_A), [(1, 1)], {0: 5})
    with pytest.raises(ValueError, match="one of 1, 2, 7, 32, 500, 4096, not 3"):
        LeafExplorer(KDTree(EXAMPLE_A), [(1, 1)], TIMES).leaf_size.value = 3


def compute_axis_gaps(query, low, high):
    return np.maximum(0, np.maximum(np.subtract(low, query), np.subtract(query, high)))


BOX_GAP_VARIANTS = {
    None: lambda q, low, high: math.dist(q, np.clip(q, low, high)),
    "nearest-corner": lambda q, low, high: min(
        math.dist(q, np.where(is_low, low, high)) for is_low in np.ndindex(*[2] * len(q))
    ),
    "to-center": lambda q, low, high: math.dist(q, np.add(low, high) / 2),
    "one-wall": lambda q, low, high: math.dist(q, np.maximum(q, low)),
    "one-axis": lambda *box: compute_axis_gaps(*box).max(),
    "adds-gaps": lambda *box: compute_axis_gaps(*box).sum(),
    "no-root": lambda *box: (compute_axis_gaps(*box) ** 2).sum(),
}


@pytest.mark.parametrize("mistake", BOX_GAP_VARIANTS)
def test_box_gap_check_identifies_each_mistake(mistake):
    report = check("box_gap", BOX_GAP_VARIANTS[mistake])
    assert (report.passed, report.mistake) == (mistake is None, mistake)


def test_box_gap_check_covers_more_than_two_dimensions():
    assert not check("box_gap", lambda *box: math.hypot(*compute_axis_gaps(*box)[:2])).passed


def test_race_chart_compares_first_library_with_fastest_other():
    times = {"build": {"us": 1, "a": 9, "b": 3}, "K = 1": {"us": 4, "a": 2, "b": 8}}
    picture = draw_race(times)
    assert "build: 3.0× faster; K = 1: 2.0× slower" in repr(picture)
    assert [bar.get_width() for bar in picture.figure.axes[1].patches] == [4000, 2000, 8000]


def test_race_libraries_return_same_neighbors():
    pytest.importorskip("numba")
    points, queries = uniform(300, 3), uniform(20, 3, seed=1)
    expected_indices = KDTree(points).query(queries, 5)[1]
    for name in list_libraries(3):
        assert (LIBRARIES[name](points, 1)(queries, 5)[1] == expected_indices).all()
    times = race(np.asfortranarray(points, np.float32), queries.tolist(), ks=(2,))
    assert {task: list(library_times) for task, library_times in times.items()} == dict.fromkeys(
        ["build", "K = 2"], list_libraries(3)
    )


def test_race_accepts_a_single_k():
    pytest.importorskip("numba")
    assert list(race(uniform(9, 2), uniform(1, 2), ks=5)) == ["build", "K = 5"]


def test_race_skips_library_that_does_not_support_dimension():
    pytest.importorskip("numba")
    times = race(uniform(9, 128), uniform(1, 128), ks=(1,))["K = 1"]
    assert {"FastKDTree", "SciPy", "scikit-learn"} <= times.keys() and "pykdtree" not in times
