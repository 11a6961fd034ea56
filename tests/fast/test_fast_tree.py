"""FastKDTree against brute force. tests/validation covers input validation."""

import math
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

numba = pytest.importorskip("numba")

from kdlesson import KDTree  # noqa: E402
from kdlesson.datasets import EXAMPLE_A, circle  # noqa: E402
from kdlesson.fast import (  # noqa: E402
    FastKDTree,
    block_build,
    block_search,
    candidates,
    layout,
    search,
    selection,
)
from kdlesson.threads import run_batches  # noqa: E402

DISTRIBUTIONS = {
    "uniform": lambda rng, size: rng.random(size),
    "grid": lambda rng, size: rng.integers(-2, 3, size) / 2,
    "signed zeros": lambda rng, size: rng.choice([0.0, -0.0, 1.0], size),
    "all equal": lambda rng, size: np.full(size, 7.0),
    "sorted": lambda rng, size: np.sort(rng.normal(size=size), axis=0),
    "skewed": lambda rng, size: np.sort(2 ** rng.uniform(-400, 400, size), axis=0),
    "long tails": lambda rng, size: rng.standard_cauchy(size),
    "adjacent floats": lambda rng, size: 1 + rng.integers(50, size=size) * math.ulp(1),
    "near ties": lambda rng, size: rng.integers(3, size=size) + rng.random(size) * 1e-12,
}


def assert_matches_brute_force(points, queries, *ks, workers=1):
    tree = FastKDTree(points, workers)
    expected_distances = np.array(
        [np.hypot.reduce(np.subtract(points, q), axis=1, initial=0) for q in queries]
    )
    for k in ks:
        distances, indices = tree.query(queries, k)
        assert distances.shape == indices.shape == (len(queries), k)
        np.testing.assert_allclose(distances, np.sort(expected_distances)[:, :k], rtol=1e-14)
        np.testing.assert_allclose(
            distances, np.take_along_axis(expected_distances, indices, 1), rtol=1e-14
        )
        assert (np.diff(np.sort(indices)) > 0).all() and (np.diff(distances) >= 0).all()


def generate_distant_clusters(rng, size):
    centers = 1e7 * np.random.default_rng(0).normal(size=(9, size[1]))
    return centers[rng.integers(9, size=size[0])] + rng.normal(0, 1e-3, size)


def generate_thin_shell(rng, size):
    """Return points of which half are near the origin, and half at radius 1 once rounded."""
    points = rng.normal(size=size)
    radii = np.resize([1, 1e-9], size[0]) * (1 + 1e-9 * rng.random(size[0]))
    return points * (radii / np.linalg.norm(points, axis=1))[:, None]


# These stress the rounding of the int16 matrix product.
HIGH_DIMENSIONAL_DISTRIBUTIONS = DISTRIBUTIONS | {
    "large offset": lambda rng, size: 1e12 + rng.random(size),
    "distant clusters": generate_distant_clusters,
    "thin shell": generate_thin_shell,
    "duplicates": lambda rng, size: np.resize(np.random.default_rng(0).random((7, size[1])), size),
    "binary": lambda rng, size: rng.integers(2, size=size) / 10,
    "mixed column scales": lambda rng, size: rng.random(size) * np.logspace(-9, 9, size[1]),
    "outliers": lambda rng, size: rng.random(size) + 1e25 * np.eye(*size, dtype=bool),
    "planar": lambda rng, size: rng.random((size[0], 2)) @ np.vander([0.9, -1], size[1]),
}


@pytest.mark.parametrize("distribution", HIGH_DIMENSIONAL_DISTRIBUTIONS)
@pytest.mark.parametrize(("n", "d"), [(5200, 9), (2100, 70)])
def test_high_dimensions_match_brute_force(distribution, n, d):
    points, queries = np.split(
        HIGH_DIMENSIONAL_DISTRIBUTIONS[distribution](np.random.default_rng(d), (n + 13, d)), [n]
    )
    assert_matches_brute_force(
        points, [*queries, points[0], -queries[0], 1e40 * queries[1]], 1, 6, 600, n
    )


@pytest.mark.parametrize("scale", [1e-305, 1e-200, 1e-140, 1e-90, 1e-25, 1e25, 1e153, 1e200, 1e297])
def test_high_dimensions_at_extreme_scales(scale):
    points = np.random.default_rng(0).integers(-99, 99, (604, 12)) * scale
    assert_matches_brute_force(points[4:], [*points[:5], np.ones(12)], 1, 5)


def test_partial_blocks_panels_and_tiles():
    rng = np.random.default_rng(0)
    for m, n in enumerate(
        [*range(1, 35), *range(block_build.BLOCK_SIZE - 1, block_build.BLOCK_SIZE + 18)]
    ):
        assert_matches_brute_force(rng.random((n, 9)), rng.normal(size=(1 + m % 13, 9)), 1, n)


@pytest.mark.parametrize("distribution", ["uniform", "large offset"])
def test_matrix_product_rejects_distant_points(distribution):
    """Distant points move onto the query in float64 only, so computing one would return 0."""
    points = HIGH_DIMENSIONAL_DISTRIBUTIONS[distribution](np.random.default_rng(0), (2001, 30))
    tree = FastKDTree(points[1:])
    rows = tree.arrays.row_indices[:2000]
    distant_slots = np.linalg.norm(points[1:][rows] - points[0], axis=1).argsort()[500:]
    # A block's first points are never rejected.
    distant_slots = distant_slots[distant_slots % block_build.BLOCK_SIZE >= 100]
    tree.blocks.points[rows[distant_slots]] = points[0]
    assert tree.query(points[:1])[0] > 0


@pytest.mark.parametrize("distribution", HIGH_DIMENSIONAL_DISTRIBUTIONS)
@pytest.mark.parametrize("n", [16, 31, 32])
def test_first_radius_contains_k_points(distribution, n):
    """With so few points, the point that sets the first radius is often the K-th nearest."""
    table = HIGH_DIMENSIONAL_DISTRIBUTIONS[distribution](np.random.default_rng(n), (n + 40, 11))
    queries = np.vstack([table, 1e4 * table[n:], 1e-4 * table[n:]])
    assert_matches_brute_force(table[:n], queries, 1, 2, 15, 16)


def test_first_radius_rejects_the_first_points_of_a_block():
    """The first panel moves onto the query in float64 only, so verifying it would return 0."""
    points = np.random.default_rng(0).random((501, 30))
    tree = FastKDTree(points[1:])
    expected = tree.query(points[:1])
    assert expected[1] > 16
    tree.blocks.points[1:16] = points[0]
    np.testing.assert_array_equal(tree.query(points[:1]), expected)


def test_block_outside_radius_is_pruned():
    points = HIGH_DIMENSIONAL_DISTRIBUTIONS["planar"](np.random.default_rng(0), (18_001, 30))
    tree = FastKDTree(points[1:])
    farthest_row = np.linalg.norm(tree.blocks.points - points[0], axis=1).argmax()
    tree.blocks.points[farthest_row] = points[0]
    tree.blocks.panels[:] = np.nan  # the product rejects nothing
    assert tree.query(points[:1])[0] > 0


@pytest.mark.parametrize("copy", [True, False])
def test_points_are_shared_only_without_copy(copy):
    points = np.eye(9)
    tree = FastKDTree(points, copy=copy)
    assert np.shares_memory(tree.blocks.points, points) != copy
    assert tree.query(points)[1].ravel().tolist() == list(range(9))


@pytest.mark.parametrize("k", [1, 5])
@pytest.mark.parametrize("query", [(0.1, 0.1), (0.7, -3.0)])
def test_query_prunes_subtrees_that_can_only_tie(query, k):
    """A search that visits every tie exceeds the work limit, and so does not complete its batch."""
    tree, query_count = FastKDTree(np.full((100_000, 2), 0.1)), 1000
    inputs = (
        np.tile(query, (query_count, 1)),
        np.ones(query_count, np.uint32),
        np.arange(query_count),
    )
    outputs = np.empty((query_count, k)), np.empty((query_count, k), np.intp)
    remaining_if_pruned, remaining_if_visited = (
        search.search_batch(tree.arrays, *inputs, *outputs, margin, search.allocate_buffers(k))
        for margin in (candidates.PRUNE_TIES, candidates.VISIT_TIES)
    )
    assert remaining_if_visited > remaining_if_pruned == 0


def test_example_a_matches_kdtree():
    actual, expected = (tree(EXAMPLE_A).query([(8.9, 4)], k=3) for tree in (FastKDTree, KDTree))
    np.testing.assert_allclose(actual[0], expected[0], rtol=1e-15)
    np.testing.assert_array_equal(actual[1], expected[1], strict=True)


@pytest.mark.parametrize("distribution", DISTRIBUTIONS)
@pytest.mark.parametrize("d", [1, 2, 3, 8])
def test_each_candidate_structure_matches_brute_force(distribution, d):
    rng = np.random.default_rng(d)
    points, queries = (
        DISTRIBUTIONS[distribution](rng, (700, d)),
        DISTRIBUTIONS[distribution](rng, (4, d)),
    )
    ks = (
        1,
        2,
        3,
        5,
        layout.LEAF_SIZE,
        layout.LEAF_SIZE + 1,
        candidates.MAX_SORTED_K,
        candidates.MAX_SORTED_K + 1,
        64,
        200,
        699,
        700,
    )
    assert_matches_brute_force(points, [*queries, points[0], -queries[0]], *ks)


def test_partial_last_leaf():
    rng = np.random.default_rng(0)
    for n in range(1, 200):
        assert_matches_brute_force(rng.random((n, 2)), rng.normal(size=(2, 2)), 1, min(n, 5), n)


@pytest.mark.parametrize("distribution", DISTRIBUTIONS)
@pytest.mark.parametrize("n", [33, 96, 1024, 1025, 5000])
def test_arrays_satisfy_tree_invariants(distribution, n):
    points = DISTRIBUTIONS[distribution](np.random.default_rng(n), (n, 3))
    tree = FastKDTree(points).arrays
    assert sorted(tree.row_indices[:n]) == list(range(n))
    assert (tree.columns.T[:n] == points[tree.row_indices[:n]]).all()
    for node in range(1, len(tree.spans)):
        start, stop = tree.spans[node]
        node_points = tree.columns[:, start:stop]
        assert ([node_points.min(axis=1), node_points.max(axis=1)] == tree.boxes[node]).all()
        if node < len(tree.split_axes):
            left, right = tree.boxes[2 * node : 2 * node + 2, :, tree.split_axes[node]]
            assert left[1] <= tree.split_values[node] <= right[0]
        else:
            assert stop == min(n, start + layout.LEAF_SIZE)


SORTED_VALUES = {
    "evenly spaced": np.arange(4096.0),
    "descending": -np.arange(4096.0),
    "grid": np.arange(4096.0) // 64,
    "squares": np.arange(4096.0) ** 2,
    "skewed": 2 ** np.linspace(-900, 900, 4096),
    "skewed, negative": -(2 ** np.linspace(-900, 900, 4096)),
}


@pytest.mark.parametrize("distribution", SORTED_VALUES)
def test_selection_pass_count_is_bounded_on_sorted_input(monkeypatch, distribution):
    """Count the passes of the uncompiled `find_threshold`. The rest of a split is linear."""
    values, pivots = SORTED_VALUES[distribution], []

    def count_below(values, pivot, low, high):
        pivots.append(pivot)
        is_below = values < pivot
        return (
            is_below.sum(),
            values[is_below].max(initial=low),
            values[~is_below].min(initial=high),
        )

    monkeypatch.setattr(selection, "count_below", count_below)
    monkeypatch.setattr(
        selection, "compute_geometric_midpoint", selection.compute_geometric_midpoint.py_func
    )
    for size in 32, 2048, 4064:
        pivots.clear()
        threshold = selection.find_threshold.py_func(values, size, values.min(), values.max())
        assert np.sort(values)[size - 1] <= threshold <= np.sort(values)[size]
        assert len(pivots) <= (35 if "skewed" in distribution else 8)


@pytest.mark.parametrize("scale", [5e-324, 1e-200, 1e-160, 1e-145, 1e154, 1e200, 1e298])
@pytest.mark.parametrize("k", [1, 3, 150])
def test_squared_distance_overflow_and_underflow(scale, k):
    points = np.random.default_rng(0).integers(-99, 99, (200, 1)) * scale
    assert_matches_brute_force(points, [(0,), (scale,), (1,), points[5]], k)


@given(st.data())
def test_mixed_scales(data):
    scales = [0, 1e-300, 1e-170, 1e-160, 1, 1e153, 1e160, 1e299]
    coordinate = st.builds(lambda a, b: a * b, st.integers(-3, 3), st.sampled_from(scales))
    point = st.tuples(coordinate, coordinate)
    points = data.draw(st.lists(point, min_size=1, max_size=80))
    queries = data.draw(st.lists(point, min_size=1, max_size=3))
    assert_matches_brute_force(points, queries, data.draw(st.integers(1, len(points))))


def test_distances_in_range_do_not_use_fallback_tree(monkeypatch):
    monkeypatch.setattr("kdlesson.fast.tree.KDTree", None)
    points = [(0, 0), (-0.0, 0), (1e-250, 1), (1, 1), (1e299, 0)]
    assert_matches_brute_force(points, points[:4], 4)


def test_k_equal_to_large_n():
    rng = np.random.default_rng(0)
    assert_matches_brute_force(rng.random((300_000, 2)), [(0.5, 0.5)], 300_000)


@pytest.mark.parametrize("distribution", ["uniform", "grid"])
@pytest.mark.parametrize(("n", "m", "d"), [(70_000, 90_000, 3), (8000, 2000, 10)])
def test_result_is_independent_of_workers_and_other_queries(distribution, n, m, d):
    rng = np.random.default_rng(0)
    points, queries = (
        DISTRIBUTIONS[distribution](rng, (n, d)),
        DISTRIBUTIONS[distribution](rng, (m, d)),
    )
    initial_counts = numba.get_num_threads(), threading.active_count()
    sequential_tree = FastKDTree(points, 1)
    expected = sequential_tree.query(queries, 3)
    for workers in 2, 3, 64, -1:
        np.testing.assert_array_equal(FastKDTree(points, workers).query(queries, 3), expected)
    np.testing.assert_array_equal(sequential_tree.query(queries[::-999], 3)[1], expected[1][::-999])
    np.testing.assert_array_equal(sequential_tree.query(queries[7:8], 3)[1], expected[1][7:8])
    assert (numba.get_num_threads(), threading.active_count()) == initial_counts
    assert_matches_brute_force(points, queries[:5], 3, workers=3)


def test_more_workers_than_leaves():
    rng = np.random.default_rng(0)
    points = rng.random((40, 3000))
    np.testing.assert_array_equal(FastKDTree(points, 8).query(points)[1].ravel(), range(40))


@pytest.mark.parametrize("d", [2, 9])
def test_unpickled_tree_supports_concurrent_queries(d):
    points = np.random.default_rng(0).random((5000, d))
    tree = pickle.loads(pickle.dumps(FastKDTree(points)))
    with ThreadPoolExecutor(4) as pool:
        for _, indices in pool.map(tree.query, [points] * 4):
            assert (indices.ravel() == np.arange(5000)).all()


@pytest.mark.parametrize("d", [2, 9])
def test_read_only_memory_map_does_not_recompile(tmp_path, d):
    kernels = search.search_batch, block_search.search_group
    FastKDTree(np.eye(d)).query(np.eye(d))
    initial_counts = [len(function.signatures) for function in kernels]
    joblib.dump(FastKDTree(np.eye(d)), tmp_path / "tree")
    tree = joblib.load(tmp_path / "tree", mmap_mode="r")
    assert tree.query(np.eye(d))[1].ravel().tolist() == list(range(d))
    assert [len(function.signatures) for function in kernels] == initial_counts


def test_large_k_result_is_independent_of_batch_size(monkeypatch):
    rng = np.random.default_rng(0)
    points, queries = DISTRIBUTIONS["grid"](rng, (3000, 4)), DISTRIBUTIONS["grid"](rng, (50, 4))
    expected = FastKDTree(points, 1).query(queries, 100)
    monkeypatch.setattr("kdlesson.fast.tree.MAX_BATCH_QUERIES", 7)
    np.testing.assert_array_equal(FastKDTree(points, 1).query(queries, 100), expected)


@pytest.mark.parametrize("k", [1, 40])
def test_batch_resumes_after_work_limit(monkeypatch, k):
    points, queries = circle(100_000), np.random.default_rng(0).normal(0, 1e-7, (1000, 2))
    tree, completed_counts = FastKDTree(points, workers=1), []
    expected = np.vstack([tree.query(batch, k)[0] for batch in np.split(queries, 25)])

    def record_call(arrays, batch, *arguments):
        remaining_count = search.search_batch(arrays, batch, *arguments)
        completed_counts.append(len(batch) - remaining_count)
        return remaining_count

    monkeypatch.setattr("kdlesson.fast.tree.search_batch", record_call)
    np.testing.assert_array_equal(tree.query(queries, k)[0], expected)
    assert len(completed_counts) > 1 and sum(completed_counts) == 1000


def test_group_size_respects_work_limit(monkeypatch):
    points, sizes = np.random.default_rng(0).random((100, 10)), []

    def record_call(arrays, blocks, group, *arguments):
        sizes.append(len(group.queries))
        return block_search.search_group(arrays, blocks, group, *arguments)

    monkeypatch.setattr("kdlesson.fast.tree.MAX_GROUP_WORK", 9000)
    monkeypatch.setattr("kdlesson.fast.tree.search_group", record_call)
    assert FastKDTree(points, 1).query(points)[1].ravel().tolist() == list(range(100))
    assert sizes == [10] * 10


@pytest.mark.parametrize("d", [4, 20])
def test_array_layout_and_dtype_do_not_recompile(d):
    points = np.random.default_rng(0).random((50, d))
    FastKDTree(points).query(points, 2)
    kernels = search.search_batch, block_build.build_block_subtree, block_search.search_group
    initial_counts = [len(function.signatures) for function in kernels]
    read_only = points.copy()
    read_only.flags.writeable = False
    unaligned = np.frombuffer(bytearray(b"0" + points.tobytes()), offset=1).reshape(50, d)
    converted = [points.astype(dtype) for dtype in (">f8", np.float32, np.float16, object)]
    for array in read_only, unaligned, np.asfortranarray(points), points[::-1, ::2], *converted:
        tree = FastKDTree(array)
        distances, indices = tree.query(array, 2)
        clean = np.array(array, float)
        np.testing.assert_allclose(distances, KDTree(clean).query(clean, 2)[0], rtol=1e-14)
        assert (indices[:, 0] == np.arange(50)).all() and tree.query(array[7:8])[1] == [[7]]
    assert [len(function.signatures) for function in kernels] == initial_counts


@pytest.mark.parametrize("k", [1, 5, candidates.MAX_SORTED_K, candidates.MAX_SORTED_K + 1])
@pytest.mark.parametrize("scale", [1, 1e-200, 1e200])
def test_single_query_matches_brute_force(k, scale):
    points = np.random.default_rng(0).random((303, 3)) * scale
    for i in range(3):
        assert_matches_brute_force(points[3:], points[i : i + 1], k)


def test_single_query_skips_batching(monkeypatch):
    tree = FastKDTree(EXAMPLE_A)
    monkeypatch.setattr("kdlesson.fast.tree.run_batches", None)
    for query in [(8.9, 4)], [[10, 4]], np.array([(8.9, 4)]), np.array([(10, 4)], np.uint8):
        assert tree.query(query)[1] == [[5]]


@pytest.mark.parametrize(
    ("query", "pattern"),
    [([math.nan, 0], "NaN"), ([0, -math.inf], "finite"), ([2e300, 0], "1e300"), ([1.0], r"\b1\b")],
)
def test_invalid_single_query_raises(query, pattern):
    with pytest.raises(ValueError, match=pattern):
        FastKDTree(EXAMPLE_A).query(np.array([query]))


@pytest.mark.parametrize("workers", [0, -2, 1.5, "2", None, True])
def test_invalid_workers_raises(workers):
    with pytest.raises(ValueError, match=f"workers.*{workers!r}"):
        FastKDTree(EXAMPLE_A, workers)


def test_point_count_above_limit_raises(monkeypatch):
    monkeypatch.setattr(layout, "MAX_POINTS", 8)
    with pytest.raises(ValueError, match=r"points.*\b8\b.*\b9\b"):
        FastKDTree(EXAMPLE_A)


@pytest.mark.parametrize("workers", [1, 2])
def test_keyboard_interrupt_stops_query_and_leaves_tree_usable(monkeypatch, workers):
    points, queries = circle(200_000), np.zeros((8000, 2))  # no subtree can be pruned
    tree, initial_counts, completed_counts = (
        FastKDTree(points, workers),
        threading.active_count(),
        [],
    )

    def raise_interrupt(arrays, batch, *arguments):
        remaining_count = search.search_batch(arrays, batch, *arguments)
        completed_counts.append(count := len(batch) - remaining_count)
        if count and threading.current_thread() is threading.main_thread():
            raise KeyboardInterrupt  # as Python does when a compiled call returns after Ctrl-C
        return remaining_count

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("kdlesson.fast.tree.search_batch", raise_interrupt)
        tree.query(queries)
    assert sum(completed_counts) < 4000 and threading.active_count() == initial_counts
    assert tree.query(points[:3])[1].tolist() == [[0], [1], [2]]


def test_interrupt_during_compilation_starts_no_worker_thread(monkeypatch):
    callers, points = [], np.random.default_rng(0).random((20_000, 3))

    def search_batch(*arguments):
        callers.append(threading.current_thread())
        raise KeyboardInterrupt

    monkeypatch.setattr("kdlesson.fast.tree.search_batch", search_batch)
    with pytest.raises(KeyboardInterrupt):
        FastKDTree(points, workers=4).query(points)
    assert callers == [threading.current_thread()]


def test_worker_thread_exception_propagates():
    caller, barrier = threading.current_thread(), threading.Barrier(2)

    def process_batch(batch):
        barrier.wait()
        if threading.current_thread() is not caller:
            raise MemoryError

    with pytest.raises(MemoryError):
        run_batches(process_batch, 2, max_batch_size=1, workers=2)
