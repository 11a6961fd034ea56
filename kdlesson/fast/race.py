"""FastKDTree and other nearest-neighbor libraries behind one interface, and their benchmark."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from importlib.util import find_spec
from timeit import timeit

import scipy.spatial
from numpy.typing import ArrayLike
from sklearn.neighbors import NearestNeighbors
from threadpoolctl import threadpool_limits
lazy import napf
lazy import pykdtree.kdtree

from kdlesson.fast import FastKDTree
from kdlesson.validation import FloatArray, as_points, as_queries, check_k

REPEAT_COUNT = 3

# Each takes (points, workers), builds its index, and returns its function of (queries, k).
LIBRARIES: dict[str, Callable[[FloatArray, int], Callable[[FloatArray, int], tuple]]] = {
    "FastKDTree": lambda points, workers: FastKDTree(points, workers).query,
    "SciPy": lambda points, workers: partial(scipy.spatial.KDTree(points).query, workers=workers),
    # By default, scikit-learn uses its kd-tree up to 15 dimensions, and brute force above.
    "scikit-learn": lambda points, workers: NearestNeighbors(n_jobs=workers).fit(points).kneighbors,
    "pykdtree": lambda points, workers: pykdtree.kdtree.KDTree(points).query,
    "napf": lambda points, workers: napf.KDT(points, nthread=workers).knn_search,
}


def list_libraries(d: int) -> list[str]:
    """Return the names of the LIBRARIES that are installed and support `d` dimensions."""
    is_usable = {"pykdtree": d <= 127 and find_spec("pykdtree"), "napf": find_spec("napf")}
    return [name for name in LIBRARIES if is_usable.get(name, True)]


def race(
    points: ArrayLike, queries: ArrayLike, ks: Iterable[int] | int = (1, 10)
) -> dict[str, dict[str, float]]:
    """Return each library's best time in seconds on one thread, for the build and each of `ks`."""
    points = as_points(points).copy()  # a copy is C-contiguous, which some libraries require
    queries = as_queries(queries, points.shape[1]).copy()
    ks = tuple(check_k(k, len(points)) for k in (ks if isinstance(ks, Iterable) else [ks]))
    with threadpool_limits(1):  # for the libraries that use OpenMP
        builds = {
            name: partial(LIBRARIES[name], points, 1) for name in list_libraries(points.shape[1])
        }
        searches = {name: build() for name, build in builds.items()}
        times = {"build": measure_best_times(builds)}
        for k in ks:
            times[f"K = {k}"] = measure_best_times(
                {name: partial(search, queries, k) for name, search in searches.items()}
            )
    return times


def measure_best_times(functions: Mapping[str, Callable[[], object]]) -> dict[str, float]:
    """Return each function's minimum time. Runs are interleaved, so that load affects all alike."""
    rounds = [
        {name: timeit(function, number=1) for name, function in functions.items()}
        for _ in range(REPEAT_COUNT)
    ]
    return {name: min(times[name] for times in rounds) for name in functions}
