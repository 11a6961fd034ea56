"""Brute-force search, for tables on which a tree would prune too little."""

import os
from math import inf, nan

import numpy as np
from scipy.spatial.distance import cdist
from threadpoolctl import ThreadpoolController

from kdlesson.ranking import MIN_POWER_SUM, rank_candidates
from kdlesson.threads import run_batches, split_range
from kdlesson.validation import FloatArray, IndexArray

# In float32 multiplications: the work that justifies a further thread, the selection's for each
# score, and a coordinate's if p is not 2.
MIN_THREAD_WORK, SELECTION_COST, POWER_SUM_COST = 60_000_000, 50, 10
MAX_BATCH_SCORES = 2**20  # more exceed the cache
MIN_BATCH_QUERIES = 8  # a batch reads the points from memory once
CHUNK_COORDINATES = 2**15  # this many stay in the cache
MAX_ARGMIN_PASSES = 48  # more take longer than a threshold
thread_pools = ThreadpoolController()


class BruteForce:
    """Scores every point for each query, and ranks those within rounding of the K-th lowest score.

    A score is distance**p, or the distance for p = inf. For p = 2 it is halved, and in float32.
    """

    def __init__(self, points: FloatArray, p: float) -> None:
        self.points, self.p, self.is_exact = points, p, False
        if p == 2:
            # An outlier would move the mean, and so increase every norm and its error.
            self.center = np.quantile(points[:: 1 + len(points) // 16], 0.5, 0, method="higher")
            self.factors = compute_factors(points, self.center, norm_column=-1)
            self.is_exact = has_exact_products(points, self.factors)

    def query(self, queries: FloatArray, k: int) -> tuple[FloatArray, IndexArray]:
        """Return the distances and row indices of each query's `k` neighbors."""
        distances, indices = np.empty((len(queries), k)), np.empty((len(queries), k), np.intp)

        def search_batch(batch: slice) -> None:
            candidates = self._find_candidates(queries[batch], k)
            distances[batch], indices[batch] = rank_candidates(
                self.points, queries[batch], candidates, k, self.p
            )

        (n, d), count = self.points.shape, len(queries)
        work = count * n * (d * (1 if self.p == 2 else POWER_SUM_COST) + SELECTION_COST)
        workers = min(os.process_cpu_count() or 1, count, 1 + work // MIN_THREAD_WORK)
        # BLAS's own threads would speed up only the product, and stall on a busy machine.
        with thread_pools.limit(limits=1, user_api="blas"):
            run_batches(search_batch, count, max(MIN_BATCH_QUERIES, MAX_BATCH_SCORES // n), workers)
        return distances, indices

    @np.errstate(all="ignore")  # a threshold that overflows selects every point
    def _find_candidates(self, queries: FloatArray, k: int) -> IndexArray:
        """Return the possible neighbors, in the form that `rank_candidates` takes."""
        if self.p == 2:  # |x - q|² / 2 = (x, 1, |x|² / 2) · (-q, |q|² / 2, 1): a matrix product
            factors = compute_factors(-queries, -self.center, norm_column=-2)
            if self.is_exact and k <= MAX_ARGMIN_PASSES and has_exact_products(queries, factors):
                # Integers often tie by the hundred. Exact scores settle a tie without a distance.
                return select_smallest(factors @ self.factors.T, k)
            scores = self.factors @ factors.T
            # A score's error is below margin × (|x|² + |q|²) / 2, and |x| ≤ |q| + |x - q|.
            margin = 4 * (queries.shape[1] + 8) * 2.0**-24
            errors = 8 * margin * (factors[:, -2] + 1e-30)  # 1e-30 covers underflow
            thresholds = (bound_kth_smallest(scores, k) + errors) / max(0, 1 - 4 * margin)
        else:
            scores = compute_power_sums(queries, self.points, self.p).T
            if self.p in (1, inf) and k <= MAX_ARGMIN_PASSES:  # the scores are the distances
                return select_smallest(scores.T, k)
            tolerance = np.exp(1e-9 * self.p) if self.p < inf else 1
            thresholds = tolerance * bound_kth_smallest(scores, k).clip(MIN_POWER_SUM)
        rows, query_indices = np.divmod(np.flatnonzero(~(scores > thresholds)), len(queries))
        return np.sort(query_indices * len(scores) + rows)


@np.errstate(all="ignore")
def compute_factors(points: FloatArray, center: FloatArray, norm_column: int) -> np.ndarray:
    """Return `points - center`, then half their squared norms and 1s, as float32.

    The norm is NaN if a product could overflow. A NaN score is always a candidate.
    """
    factors = np.ones((len(points), points.shape[1] + 2), np.float32)
    vectors = np.subtract(points, center, out=factors[:, :-2])
    norms = np.vecdot(vectors, vectors) / 2
    factors[:, norm_column] = np.where(norms < 1e37, norms, nan)
    return factors


@np.errstate(invalid="ignore")
def has_exact_products(points: FloatArray, factors: np.ndarray) -> bool:
    """Return whether `points` are integers whose `factors` multiply exactly in float32."""
    return bool(factors[:, -2:].max() < 2**21 and (points.astype(np.int32) == points).all())


def compute_power_sums(queries: FloatArray, points: FloatArray, p: float) -> FloatArray:
    """Return scores[query, point], for a `p` other than 2."""
    chunks = split_range(len(points), 1 + CHUNK_COORDINATES // points.shape[1])
    if len(chunks) > 1:
        scores = np.empty((len(queries), len(points)))
        for chunk in chunks:
            scores[:, chunk] = compute_power_sums(queries, points[chunk], p)
        return scores
    if p in (1, inf):
        return cdist(queries, points, "minkowski", p=p)
    # With p = 3 or 1.5, this power is a square or a square root, far faster than cdist's `pow`.
    columns, batch_size = points.T.copy(), 1 + CHUNK_COORDINATES // points.size
    differences = (
        abs(columns - queries[batch, :, None]) for batch in split_range(len(queries), batch_size)
    )
    return np.vstack([np.einsum("qij,qij->qj", x ** (p - 1), x) for x in differences])


def bound_kth_smallest(scores: np.ndarray, k: int) -> np.ndarray:
    """Bound each column's `k`-th smallest score by the `k`-th smallest minimum of a row group."""
    n, group_count = len(scores), min(len(scores), 8 * k)
    groups = scores[: n - n % group_count].reshape(n // group_count, group_count, -1)
    return np.partition(groups.min(axis=0).T.copy(), k - 1)[:, k - 1]


def select_smallest(scores: np.ndarray, k: int) -> IndexArray:
    """Return the sorted flat indices of each row's `k` smallest `scores`, which it overwrites.

    Ties go to the lowest index.
    """
    rows, columns = np.arange(len(scores)), np.empty((k, len(scores)), np.intp)
    for rank in range(k):
        scores[rows, scores.argmin(axis=1, out=columns[rank])] = inf
    return np.sort(rows * scores.shape[1] + columns, axis=None)
