"""Every backend gives the neighbors of an exhaustive ranking, bit for bit."""

import math
import pickle
from functools import partial
from importlib.util import find_spec

import numpy as np
import pytest
from scipy import spatial

from kdlesson import brute_force, neighbor_index, ranking
from kdlesson.classifier import KNNClassifier
from kdlesson.geometry import get_distance_function
from kdlesson.ranking import compute_norms

P_VALUES = [1, 1.5, 2, 3, 200, math.inf]
SCALES = [1e-320, 1e-200, 1e-160, 1e-145, 1e-100, 1e-25, 1e25, 1e102, 1e154, 1e200, 1e290]
# Each takes a generator and a shape.
DISTRIBUTIONS = {
    "continuous": lambda rng, shape: rng.normal(size=shape),
    "integers": lambda rng, shape: rng.integers(3, size=shape) / 1,
    "tenths": lambda rng, shape: rng.integers(-4, 5, size=shape) / 10,
    "adjacent floats": lambda rng, shape: (
        rng.integers(1, 4, size=shape) * (1 + rng.integers(3, size=shape) * 2.0**-52)
    ),
    # Equally far from the origin, except that their sums are rounded in different orders.
    "permutations": lambda rng, shape: (
        rng.permuted(np.tile(rng.random(shape[1]), (shape[0], 1)), axis=1)
        * rng.choice([-1, 1], shape)
    ),
    "distant clusters": lambda rng, shape: (
        rng.integers(2, size=(shape[0], 1)) * 1e8 + rng.integers(9, size=shape) / 10
    ),
    "mixed scales": lambda rng, shape: (
        rng.integers(3, size=shape) * rng.choice([1e-200, 1e-22, 1], (shape[0], 1))
    ),
    "identical": lambda rng, shape: np.full(shape, 0.1),
}


def build_scipy_tree(points, p, compiled):
    query = partial(spatial.KDTree(points).query, p=p)
    return partial(neighbor_index.rank_proposals, query, points, p)


def build_perturbed_tree(points, p, compiled):
    """Return a search that rounds in favor of the last rows, as another platform's might."""

    def query(queries, k):
        distances = compute_all_distances(points, queries, p)
        distances *= 1 - 1e-13 * np.linspace(0, 1, len(points))
        return np.sort(distances)[:, :k], distances.argsort()[:, :k]

    return partial(neighbor_index.rank_proposals, query, points, p)


def fit_every_backend(X, y, **parameters):
    can_compile = parameters["p"] == 2 and find_spec("numba")
    for compiled in (None, False, True) if can_compile else (None, False):
        yield f"compiled={compiled}", KNNClassifier(compiled=compiled, **parameters).fit(X, y)
    builders = {"SciPy": build_scipy_tree, "perturbed": build_perturbed_tree}
    for name, builder in (builders | {"brute force": lambda *_: None}).items():
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(neighbor_index, "build_tree_search", builder)
            patch.setattr(neighbor_index, "ROWS_PER_CANDIDATE", 1)  # a tree resolves its own ties
            yield name, KNNClassifier(**parameters).fit(X, y)


def compute_all_distances(points, queries, p):
    return np.array([compute_norms(points - query, p) for query in queries])


def assert_backends_agree(rng, distribution, p, scale):
    n, d, k = rng.choice([60, 130]), rng.choice([1, 2, 5, 9, 20]), rng.choice([1, 2, 5, 13, 55])
    table = scale * DISTRIBUTIONS[distribution](rng, (n + 4, d))
    X, y = table[:n], rng.integers(3, size=n)
    queries = np.vstack(
        [table[n - 1 :], np.zeros(d), table[0] / 2, table[1] + 0.1, np.full(d, 1e30)]
    )
    all_distances = compute_all_distances(X, queries, p)
    expected_indices = all_distances.argsort(kind="stable")[:, :k]
    probabilities = set()
    for backend, model in fit_every_backend(X, y, n_neighbors=k, p=p, weights="distance"):
        distances, indices = model.kneighbors(queries)
        case = f"{backend}, {n=}, {d=}, {k=}, {scale=}"
        assert indices.tolist() == expected_indices.tolist(), case
        assert distances.tolist() == np.sort(all_distances)[:, :k].tolist(), case
        probabilities.add(model.predict_proba(queries).tobytes())
    assert len(probabilities) == 1


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("p", P_VALUES)
@pytest.mark.parametrize("distribution", DISTRIBUTIONS)
def test_every_backend_gives_identical_neighbors_and_probabilities(distribution, p):
    rng = np.random.default_rng([*distribution.encode(), P_VALUES.index(p)])
    for scale in 1, 1, *(SCALES if p == 2 else rng.choice(SCALES, 3)):
        assert_backends_agree(rng, distribution, p, scale)


@pytest.mark.parametrize("offset", [0, 350, -370, 380, 450, 700, 5000, 2**31, 2**40])
@pytest.mark.parametrize("moved_fraction", [0.2, 1])
def test_integer_ties_go_to_the_lowest_row_at_any_magnitude(offset, moved_fraction):
    """In 30-D, float32 holds the scores exactly up to about 370 from the median on each axis."""
    rng = np.random.default_rng(0)
    X, queries = (
        offset * (rng.random((n, 1)) < moved_fraction) + (rng.random((n, 30)) < 0.05) / 1
        for n in (300, 50)
    )
    distances, indices = KNNClassifier(7).fit(X, np.arange(300) % 2).kneighbors(queries)
    all_distances = compute_all_distances(X, queries, 2)
    assert indices.tolist() == all_distances.argsort(kind="stable")[:, :7].tolist()
    assert distances.tolist() == np.sort(all_distances)[:, :7].tolist()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("exponent", [*range(-24, -13), *range(16, 22), 38, 39])
@pytest.mark.parametrize("distribution", ["continuous", "tenths", "permutations"])
def test_brute_force_is_exact_at_the_limits_of_float32(distribution, exponent):
    rng = np.random.default_rng(0)
    table = DISTRIBUTIONS[distribution](rng, (240, 6)) * rng.choice([1, 3], (240, 1))
    X, queries = np.split(table * 10.0**exponent, [200])
    expected = compute_all_distances(X, queries, 2).argsort(kind="stable")[:, :3]
    assert brute_force.BruteForce(X, 2).query(queries, 3)[1].tolist() == expected.tolist()


@pytest.mark.parametrize("p", P_VALUES)
@pytest.mark.parametrize("scale", [1, *SCALES])
def test_distances_match_the_courses_formula(p, scale):
    vectors = scale * np.random.default_rng(0).integers(-3, 4, size=(30, 3))
    expected = [get_distance_function(p)(vector, (0, 0, 0)) for vector in vectors.tolist()]
    np.testing.assert_allclose(compute_norms(vectors / 1, p), expected, rtol=1e-13, atol=1e-323)


@pytest.mark.parametrize("distribution", DISTRIBUTIONS)
@pytest.mark.parametrize("d", [1, 3, 8, 9, 33, 150])
def test_compiled_tree_ranks_ties_across_leaves_and_blocks(distribution, d):
    """FastKDTree's result is final, so its rounding must be that of `compute_norms`."""
    fast = pytest.importorskip("kdlesson.fast")
    X, queries = np.split(DISTRIBUTIONS[distribution](np.random.default_rng(d), (2710, d)), [2700])
    queries = np.vstack([queries, X[-2:], np.zeros(d), X[0] / 3])
    all_distances, tree = compute_all_distances(X, queries, 2), fast.FastKDTree(X)
    max_sorted_k = fast.candidates.MAX_SORTED_K
    for k in 1, 2, 7, 16, 17, 32, 33, max_sorted_k, max_sorted_k + 1, 2700:
        distances, indices = tree.search_queries(queries, k)
        is_valid = ~np.isnan(distances[:, -1])
        assert is_valid.all() or distribution == "mixed scales"
        assert (indices == all_distances.argsort(kind="stable")[:, :k])[is_valid].all(), k
        assert (distances == np.sort(all_distances)[:, :k])[is_valid].all(), k


@pytest.mark.parametrize("row_count", [1, 2, 50])
def test_euclidean_norm_adds_squares_from_left_to_right(row_count):
    vectors = np.random.default_rng(0).normal(size=(row_count, 300))
    expected = np.sqrt((vectors**2).cumsum(axis=1)[:, -1])
    assert compute_norms(vectors, 2).tolist() == expected.tolist()


def record_candidate_counts(monkeypatch):
    counts = []

    def record_count(points, queries, candidates, k, p):
        counts.append(candidates.size)
        return ranking.rank_candidates(points, queries, candidates, k, p)

    for module in neighbor_index, brute_force:
        monkeypatch.setattr(module, "rank_candidates", record_count)
    return counts


@pytest.mark.parametrize("p", [1, 2, 3, math.inf])
@pytest.mark.parametrize(("n", "d"), [(20_000, 2), (6000, 4), (6000, 10), (1500, 64)])
def test_heavy_ties_need_few_candidates(monkeypatch, n, d, p):
    table = np.random.default_rng(0).integers(3, size=(n + 20, d))
    X, queries, counts = table[:n], table[n:], record_candidate_counts(monkeypatch)
    _, indices = KNNClassifier(5, p).fit(X, np.arange(n) % 3).kneighbors(queries)
    expected = np.linalg.norm(X - queries[:, None], p, axis=2).argsort(kind="stable")[:, :5]
    assert indices.tolist() == expected.tolist()
    assert sum(counts) < 100 * len(queries)


@pytest.mark.parametrize("scale", [1e-15, 1, 1e17])
def test_brute_force_ranks_few_candidates_within_the_range_of_float32(monkeypatch, scale):
    X, queries = np.split(scale * np.random.default_rng(0).random((1020, 30)), [1000])
    counts = record_candidate_counts(monkeypatch)
    brute_force.BruteForce(X, 2).query(queries, 5)
    assert 5 * len(queries) <= sum(counts) < 10 * len(queries)


def test_outliers_add_few_candidates_to_brute_force(monkeypatch):
    X, queries = np.split(np.random.default_rng(0).random((1020, 30)), [1000])
    X[::50, 3], counts = -99_999, record_candidate_counts(monkeypatch)
    KNNClassifier(5).fit(X, np.arange(1000) % 3).kneighbors(queries)
    assert 5 * len(queries) <= sum(counts) < 10 * len(queries)


@pytest.mark.parametrize(
    ("n", "d", "p", "expected_backend"),
    [
        (342, 2, 2, "scipy"),
        (6000, 4, 1, "scipy"),
        (1000, 5, 1, "scipy"),
        (1000, 5, 2, "brute force"),
        (99, 3000, 1, "brute force"),
        (1797, 64, 2, "brute force"),  # the digits
        (569, 30, 2, "brute force"),  # the breast cancer table
        (6000, 64, 1, "brute force"),
        (6000, 4, 2, "kdlesson.fast" if find_spec("numba") else "scipy"),
    ],
)
def test_default_backend_depends_on_shape_and_p(n, d, p, expected_backend):
    points = np.random.default_rng(0).random((n, d))
    search = neighbor_index.NeighborIndex(points, p, 5, None).tree_search
    if isinstance(search, partial):  # of `rank_proposals`
        search = search.args[0].func
    backend = search.__module__ if search else "brute force"
    assert backend.startswith(expected_backend)


@pytest.mark.parametrize("n", range(100, 3000, 100))
def test_distinct_points_are_not_grouped(n):
    assert neighbor_index.NeighborIndex(np.arange(n)[:, None] / 7, 1, 1, None).max_k == n


@pytest.mark.parametrize("order", ["sorted", "periodic", "shuffled"])
@pytest.mark.parametrize("distinct_count", [3, 64, 100, 199])
def test_copies_are_dropped_in_any_row_order(order, distinct_count):
    values = np.arange(10_000.0) % distinct_count
    reorder = {"sorted": np.sort, "shuffled": np.random.default_rng(0).permutation}
    points = reorder.get(order, np.copy)(values)[:, None]
    assert len(neighbor_index.NeighborIndex(points, 1, 2, None).rows) == 2 * distinct_count


def test_k_above_fitted_k_finds_dropped_duplicates():
    model = KNNClassifier(2).fit(np.arange(900)[:, None] % 3, np.arange(900) % 2)
    assert model.kneighbors([[1]], 7)[1].tolist() == [[1, 4, 7, 10, 13, 16, 19]]


@pytest.mark.parametrize(("d", "p"), [(2, 1), (2, 2), (20, 1), (20, 2), (20, 3)])
@pytest.mark.parametrize("n", [1999, 2000])
def test_result_is_independent_of_batches_and_pickling(monkeypatch, n, d, p):
    table = np.random.default_rng(0).integers(9, size=(200 + n, d)) / 10
    model = KNNClassifier(p=p).fit(table[200:], np.arange(n) % 3)
    expected = model.kneighbors(table[:200])
    monkeypatch.setattr(neighbor_index, "MAX_BATCH_CANDIDATES", 50)
    monkeypatch.setattr(brute_force, "MAX_BATCH_SCORES", 1)
    monkeypatch.setattr(brute_force, "MIN_THREAD_WORK", 1)
    monkeypatch.setattr(brute_force, "CHUNK_COORDINATES", 1)
    monkeypatch.setattr(ranking, "CHUNK_COORDINATES", 1)
    np.testing.assert_array_equal(
        pickle.loads(pickle.dumps(model)).kneighbors(table[:200]), expected
    )
