"""The classifier's one ranking of neighbors: by distance, and then by row index."""

from math import inf, ulp

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from kdlesson.threads import split_range
from kdlesson.validation import FloatArray, IndexArray

CHUNK_COORDINATES = 2**17  # with fewer, threads would mostly wait for the GIL
MIN_POWER_SUM = 1e-290  # a smaller sum of p-th powers may have lost precision to underflow


def rank_candidates(
    points: FloatArray, queries: FloatArray, candidates: IndexArray, k: int, p: float
) -> tuple[FloatArray, IndexArray]:
    """Return the distances and row indices of the `k` first of each query's `candidates`.

    A candidate is `query index × len(points) + row index`. They are in ascending order.
    """
    query_indices, rows = np.divmod(candidates, len(points))
    distances = np.empty(len(rows))
    for chunk in split_range(len(rows), 1 + CHUNK_COORDINATES // points.shape[1]):
        differences = points.take(rows[chunk], axis=0)
        differences -= queries.take(query_indices[chunk], axis=0)
        distances[chunk] = compute_norms(differences, p)
    # Complex numbers sort by their real part first, several times as fast as with `lexsort`.
    order = (query_indices + 1j * distances).argsort(kind="stable")
    first = order[query_indices.searchsorted(np.arange(len(queries)))[:, None] + np.arange(k)]
    return distances[first], rows[first]


def compute_norms(vectors: FloatArray, p: float) -> FloatArray:
    """Return the L_p norm of each row of `vectors`. Its rounding depends on that row alone."""
    norms = compute_unscaled_norms(vectors, p)
    # Only these rows are rescaled, because the division would round exact ties apart.
    if len(rows := np.flatnonzero(~is_in_range(norms, p))):
        scales = abs(vectors[rows]).max(axis=1, initial=ulp(0))
        norms[rows] = scales * compute_unscaled_norms(vectors[rows] / scales[:, None], p)
    return norms


@np.errstate(over="ignore")
def compute_unscaled_norms(vectors: FloatArray, p: float) -> FloatArray:
    """For p = 2, round each square and then add from left to right, exactly as FastKDTree does."""
    origin = np.zeros((1, vectors.shape[1]))
    if p == 2:  # cdist's own Euclidean distance may fuse a multiplication with an addition
        return np.sqrt(cdist(origin, vectors**2, "cityblock")[0])
    return cdist(origin, vectors, "minkowski", p=p)[0]


def is_in_range(distances: FloatArray, p: float) -> NDArray[np.bool_]:
    """Return a mask of the `distances` whose p-th power neither overflowed nor underflowed."""
    return (distances >= (0 if p in (1, inf) else MIN_POWER_SUM ** (1 / p))) & (distances < inf)
