import math
import subprocess
import sys
import tracemalloc
from importlib.util import find_spec
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from kdlesson import KDTree, datasets
from kdlesson.classifier import KNNClassifier
from kdlesson.voting import WEIGHTS, compute_vote_shares

PAIR = [(0, 0), (1, 1)]
requires_numba = pytest.mark.skipif(not find_spec("numba"), reason="Numba is not installed")


@parametrize_with_checks([KNNClassifier(), KNNClassifier(3, p=1, weights="distance")])
def test_passes_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("weights", WEIGHTS)
@pytest.mark.parametrize("p", [1, 2, 3, math.inf])
@pytest.mark.parametrize("k", [1, 4, 9])
def test_probabilities_match_scikit_learn(k, p, weights):
    X, y = datasets.uniform(80, 3), np.arange(80) % 4
    queries = np.vstack([datasets.uniform(40, 3, seed=1), X[:5]])
    model = KNNClassifier(k, p, weights).fit(X, y)
    reference = KNeighborsClassifier(k, p=p, weights=weights).fit(X, y)
    shares = model.predict_proba(queries)
    assert shares == pytest.approx(reference.predict_proba(queries), abs=1e-12)
    assert shares.max() <= 1
    assert (model.predict(queries) == shares.argmax(axis=1)).all()


@requires_numba
@parametrize_with_checks([KNNClassifier(compiled=True)])
def test_compiled_tree_passes_estimator_checks(estimator, check):
    check(estimator)


@requires_numba
@pytest.mark.parametrize("weights", WEIGHTS)
def test_compiled_and_python_trees_give_equal_probabilities(weights):
    X, y, queries = datasets.uniform(500, 3), np.arange(500) % 4, datasets.uniform(90, 3, seed=1)
    plain, compiled = (KNNClassifier(6, 2, weights, c).fit(X, y) for c in (False, True))
    assert type(compiled.tree_).__name__ == "FastKDTree"
    assert (compiled.predict_proba(queries) == plain.predict_proba(queries)).all()


def fit_uniform_model(n, d, **options):
    return KNNClassifier(**options).fit(datasets.uniform(n, d), np.arange(n) % 3)


@pytest.mark.parametrize(
    ("n", "d", "options"),
    [(342, 4, {}), (99, 64, {}), (5000, 3, {}), (2000, 7, {"p": 1}), (99, 2, {"compiled": False})],
)
def test_tree_is_a_kdtree_of_every_row(n, d, options):
    X = datasets.uniform(n, d).round()
    model = KNNClassifier(**options).fit(X, np.arange(n) % 3)
    assert model.tree_ is model.tree_
    assert model.tree_.points == list(map(tuple, X))
    assert model.fit(X[:9], np.arange(9) % 3).tree_.trace(X[0]).measured


def test_tree_is_not_built_until_it_is_used(monkeypatch):
    monkeypatch.delattr(KDTree, "__init__")
    model = fit_uniform_model(99, 2)
    assert model.score(datasets.uniform(99, 2), np.arange(99) % 3) > 1 / 3
    assert "KNNClassifier" in model._repr_html_()


TIED_TABLE_PROGRAM = """
import sys, numpy, pytest
{setup}
from kdlesson.classifier import KNNClassifier
X = numpy.random.default_rng(0).integers(3, size=({n} + 300, 7))
X, queries, y = X[300:], X[:300], numpy.arange({n}) % 3
print(*KNNClassifier().fit(X, y).predict(queries))
{check}
"""


def run_tied_table_program(n, setup="", check=""):
    program = TIED_TABLE_PROGRAM.format(n=n, setup=setup, check=check)
    return subprocess.check_output([sys.executable, "-c", program], text=True).split()


@pytest.mark.parametrize("n", [2000, 5000])
def test_predictions_do_not_depend_on_numba(n):
    # A subprocess, because a lazy import that has succeeded once cannot fail again.
    predictions = run_tied_table_program(
        n,
        setup='sys.modules["numba"] = None',
        check="pytest.raises(ImportError, KNNClassifier(compiled=True).fit, X, y)",
    )
    X = np.random.default_rng(0).integers(3, size=(n + 300, 7))
    model = KNNClassifier().fit(X[300:], np.arange(n) % 3)
    assert predictions == model.predict(X[:300]).astype(str).tolist()


def test_small_table_does_not_import_numba():
    assert run_tied_table_program(1999, check='print("numba" in sys.modules)')[-1] == "False"


def test_repeated_fits_give_identical_probabilities():
    first, second = (fit_uniform_model(10_000, 2, weights="distance") for _ in range(2))
    queries = datasets.uniform(300, 2, seed=1)
    np.testing.assert_array_equal(first.predict_proba(queries), second.predict_proba(queries))


def test_predict_allocates_no_array_of_queries_by_classes():
    X, y = datasets.uniform(20_000, 4), np.arange(20_000) % 2000
    model = KNNClassifier().fit(X, y)
    expected = model.predict_proba(X[:50]).argmax(axis=1)
    tracemalloc.start()
    predictions = model.predict(X)
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (predictions[:50] == expected).all()
    assert peak_bytes < 20_000 * 2000 / 2  # half of even a boolean array


def test_refit_releases_the_old_table_before_it_copies_the_new_one():
    X, y = datasets.uniform(1500, 400), np.arange(1500) % 2
    tracemalloc.start()
    KNNClassifier().fit(X, y).fit(X, y)
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert X.nbytes < peak_bytes < 1.5 * X.nbytes


def test_refit_on_invalid_input_keeps_the_model():
    model = KNNClassifier(1).fit(PAIR, ["a", "b"])
    with pytest.raises(ValueError):
        model.fit([(0, math.nan), (1, 1)], ["c", "d"])
    assert model.predict(PAIR).tolist() == ["a", "b"]


def test_interrupted_refit_leaves_the_model_unfitted(monkeypatch):
    model = KNNClassifier(1).fit(PAIR, ["a", "b"])
    monkeypatch.setattr("kdlesson.classifier.copy_array", Mock(side_effect=MemoryError))
    with pytest.raises(MemoryError):
        model.fit(PAIR, ["c", "d"])
    with pytest.raises(NotFittedError):
        model.predict(PAIR)


def test_equidistant_neighbors_are_ranked_by_row_index():
    model = KNNClassifier(3).fit([(5, 0), (9, 9), (-3, 4), (0, -5), (1, 0), (4, 3)], list("abcdef"))
    distances, indices = model.kneighbors([(0, 0)])
    assert (distances.tolist(), indices.tolist()) == ([[1, 5, 5]], [[4, 0, 2]])


@pytest.mark.parametrize(("p", "k", "d"), [(2, 1, 7), (2, 40, 30), (1, 5, 7), (math.inf, 2000, 9)])
def test_set_params_after_fit_changes_p_and_k(p, k, d):
    model, queries = (
        fit_uniform_model(2000, d).set_params(p=p, n_neighbors=k),
        datasets.uniform(5, d, seed=1),
    )
    reference = KNeighborsClassifier(k, p=p).fit(datasets.uniform(2000, d), model.codes_)
    assert model.predict_proba(queries) == pytest.approx(reference.predict_proba(queries))


@pytest.mark.parametrize("dtype", [str, object])
def test_string_labels_are_sorted_and_keep_dtype(dtype):
    y = np.array(["b", "é", "B", "a", "b"], dtype)
    model = KNNClassifier(1).fit(np.eye(5), y)
    np.testing.assert_array_equal(model.classes_, np.unique(y), strict=True)
    np.testing.assert_array_equal(model.predict(np.eye(5)), y, strict=True)


@pytest.mark.parametrize("dtype", [bool, "u1", "i8", ">i4", "f4", ">f8"])
def test_numeric_labels_are_sorted_and_keep_their_type(dtype):
    y = np.array([1, 0, 1, 1], dtype)
    model = KNNClassifier(1).fit(np.eye(4), y)
    assert (model.classes_.tolist(), model.classes_.dtype.type) == ([0, 1], y.dtype.type)
    assert model.predict(np.eye(4)).tolist() == y.tolist()


@pytest.mark.parametrize(
    "convert", [np.array, list, pd.Series, np.float64, np.int8, lambda y: np.array(y)[:, None]]
)
def test_score_is_the_accuracy(convert):
    model, y = KNNClassifier(1).fit(np.eye(4), np.array([0, 1, 1, 0])), convert([0, 1, 7, 0])
    assert model.score(np.eye(4), y) == 0.75
    assert model.score(np.eye(4), y, sample_weight=[1, 1, 7, 1]) == 0.3


@pytest.mark.parametrize(
    ("y", "pattern"),
    [([0], "inconsistent numbers"), (["0", "1"], "string and number"), ([0.5, 1], "continuous")],
)
def test_score_rejects_labels_that_do_not_match(y, pattern):
    with pytest.raises(ValueError, match=pattern):
        KNNClassifier(1).fit(PAIR, np.array([0, 1])).score(PAIR, np.array(y))


def test_refit_on_an_array_removes_feature_names():
    model = KNNClassifier(1).fit(pd.DataFrame(PAIR, columns=["x", "y"]), [0, 1])
    assert not hasattr(model.fit(np.array(PAIR), np.array([0, 1])), "feature_names_in_")


def test_example_c():
    for k, label, share in [(3, "red", 2 / 3), (5, "blue", 3 / 5)]:
        model = KNNClassifier(k).fit(datasets.C_POINTS, datasets.C_LABELS)
        assert model.predict([datasets.C_QUERY]) == [label]
        assert model.predict_proba([datasets.C_QUERY]).max() == pytest.approx(share)


@pytest.mark.parametrize("labels", [["b", "a"], ["a", "b"], [7, 2], [False, True]])
def test_tied_vote_goes_to_nearest_neighbor(labels):
    model = KNNClassifier(2).fit([(0,), (3,)], labels)
    assert model.predict([(1,), (2,)]).tolist() == labels
    assert sorted(model.predict_proba([(1,)])[0]) == [0.5, math.nextafter(0.5, 1)]


def test_tied_vote_ignores_nearer_class_with_fewer_votes():
    model = KNNClassifier(5).fit([(1,), (2,), (3,), (4,), (5,)], list("acbbc"))
    assert model.predict([(0,)]) == ["c"]


@pytest.mark.parametrize("far_count", range(2, 30))
def test_rounding_does_not_break_weighted_tie(far_count):
    model = KNNClassifier(far_count + 1, weights="distance")
    assert model.fit([(1,)] + [(far_count,)] * far_count, ["b"] + ["a"] * far_count).predict(
        [(0,)]
    ) == ["b"]


def test_neighbor_at_distance_zero_has_all_weight():
    model = KNNClassifier(3, weights="distance").fit([(0,), (0.1,), (0.2,)], list("abb"))
    assert model.predict_proba([(0,)]).tolist() == [[1, 0]]


@pytest.mark.parametrize("scale", [1e-320, 1e-200, 1e200])
def test_extreme_scales(scale):
    model = KNNClassifier(2, weights="distance").fit([(3 * scale, 0), (scale, 0)], ["a", "b"])
    assert model.predict_proba([(0, 0)])[0] == pytest.approx([0.25, 0.75])


@pytest.mark.parametrize(
    ("X", "query", "p"),
    [
        (np.array([[26], [0]], np.uint8), np.array([[10]], np.uint8), 2),
        ([(300, 0), (200, 0)], [(0, 0)], 200),
    ],
)
def test_distances_do_not_overflow(X, query, p):
    assert KNNClassifier(1, p).fit(X, ["far", "near"]).predict(query) == ["near"]


def test_many_duplicate_points():
    model = KNNClassifier(2).fit([(1,)] * 1500 + [(2,)] * 1500, [1] * 1500 + [2] * 1500)
    assert model.predict([(1.9,)]) == [2]


def test_fit_copies_wide_table():
    X = datasets.uniform(2000, 9)
    model, queries = KNNClassifier(1).fit(X, np.arange(2000) % 3), X[:4].copy()
    X[:] = 9
    assert model.kneighbors(queries)[0].tolist() == [[0]] * 4


def test_fit_copies_its_input():
    X, y = np.array(PAIR, float), np.array([0, 1])
    model = KNNClassifier(1).fit(X, y)
    X[:], y[:] = 9, 5
    assert model.predict(PAIR).tolist() == [0, 1]


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1, max_size=25))
def test_neighbors_for_small_k_are_prefix_of_large_k(points):
    """Regions relies on this to search once for all k, including on ties."""
    model = KNNClassifier(1).fit(points, [0] * len(points))
    _, all_indices = model.kneighbors([(1, 2), (1.5, 1.5)], len(points))
    for k in range(1, len(points)):
        assert (model.kneighbors([(1, 2), (1.5, 1.5)], k)[1] == all_indices[:, :k]).all()


@given(st.lists(st.integers(0, 3), min_size=1, max_size=12))
def test_uniform_vote_selects_most_frequent_class(codes):
    shares = compute_vote_shares(np.array([codes]), np.ones((1, len(codes))), 4, "uniform")
    assert shares.argmax() == max(codes, key=codes.count)


@pytest.mark.parametrize(
    ("options", "X", "y", "error_type", "pattern"),
    [
        ({"n_neighbors": 3}, PAIR, [0, 1], ValueError, "1 to 2.* 3.*n_neighbors"),
        ({"n_neighbors": 0}, PAIR, [0, 1], ValueError, "1 to 2.* 0.*n_neighbors"),
        ({"n_neighbors": 2.5}, PAIR, [0, 1], ValueError, "1 to 2.* 2.5.*n_neighbors"),
        ({"p": 0.5}, PAIR, [0, 1], ValueError, "^p .* 0.5"),
        ({"p": 1, "compiled": True}, PAIR, [0, 1], ValueError, "compiled.*p=1"),
        ({"weights": "near"}, PAIR, [0, 1], ValueError, "weights.*'uniform'.*'distance'.*'near'"),
        ({}, np.array([(0, 0), (math.nan, 1)]), [0, 1], ValueError, "Row 1 .* NaN"),
        ({}, np.ma.masked_equal([(0, 0), (7, 1)], 7), [0, 1], ValueError, "Row 1 .* NaN"),
        ({}, np.array([(0, 0), (2e300, 1)]), [0, 1], ValueError, "Row 1 .* ±1e300"),
        ({}, [], [], ValueError, "points"),
        ({}, [(0, 0), (1, 2, 3)], [0, 1], ValueError, "row 0 .*2.* row 1 .*3"),
        ({}, csr_array(np.eye(2)), [0, 1], TypeError, "(?i)sparse"),
        ({}, PAIR, [0], ValueError, r"\[2, 1\]"),
        ({}, PAIR, ["a", None], ValueError, "^y .*NaN.* row 1"),
        ({}, PAIR, ["a", math.nan], ValueError, "^y .*NaN.* row 1"),
        ({}, PAIR, pd.Series(["a", None], name="kind"), ValueError, "'kind'.*NaN.* row 1"),
        ({}, PAIR, pd.Series([1, None], dtype="Int64"), ValueError, "^y .*NaN.* row 1"),
        ({}, PAIR, ["7", 8], ValueError, "^y .*'7'.*8"),
    ],
)
def test_fit_rejects_invalid_input(options, X, y, error_type, pattern):
    with pytest.raises(error_type, match=pattern):
        KNNClassifier(**{"n_neighbors": 1} | options).fit(X, y)


@pytest.mark.parametrize(
    ("queries", "error_type", "pattern"),
    [
        (np.array([(math.nan, 0)]), ValueError, "Row 0 .*queries .*NaN"),
        ([(0, 0), (math.inf, 0)], ValueError, "Row 1 .*queries .*inf"),
        ([(1, 2, 3)], ValueError, "3 features.* 2"),
        ((1, 2), TypeError, "Row 0 .*queries"),
    ],
)
def test_predict_rejects_invalid_queries(queries, error_type, pattern):
    with pytest.raises(error_type, match=pattern):
        KNNClassifier(1).fit(PAIR, [0, 1]).predict(queries)


def test_predict_rejects_reordered_columns():
    frame = pd.DataFrame(PAIR, columns=["x", "y"])
    with pytest.raises(ValueError, match="(?i)feature names"):
        KNNClassifier(1).fit(frame, [0, 1]).predict(frame[["y", "x"]])


def test_penguins_in_a_pipeline_and_a_grid_search():
    table = datasets.penguins()
    X, y = table[datasets.MEASUREMENTS], table["species"]
    folds = StratifiedKFold(10, shuffle=True, random_state=0)
    unscaled_score = cross_val_score(KNNClassifier(), X, y, cv=folds).mean()
    assert unscaled_score == pytest.approx(0.80, abs=0.015)
    model = make_pipeline(StandardScaler(), KNNClassifier())
    search = GridSearchCV(model, {"knnclassifier__n_neighbors": [200, 5]}, cv=folds).fit(X, y)
    assert search.best_params_ == {"knnclassifier__n_neighbors": 5}
    assert search.best_score_ == pytest.approx(0.98, abs=0.01)


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("min_copy_bytes", [100, 2**24], ids=["three threads", "one thread"])
def test_modifying_points_after_fit_does_not_change_neighbors(monkeypatch, min_copy_bytes, order):
    monkeypatch.setattr("kdlesson.threads.MIN_COPY_BYTES", min_copy_bytes)
    monkeypatch.setattr("os.process_cpu_count", lambda: 3)
    queries = np.random.default_rng(0).random((101, 20))
    points = queries.copy(order)
    model = KNNClassifier(1).fit(points, np.arange(101) % 2)
    points[:] = 0
    distances, indices = model.kneighbors(queries)
    assert indices.ravel().tolist() == list(range(101))
    assert not distances.any()
