"""The classifier's neighbor search. Every backend ranks by distance, and then by row index."""

from collections.abc import Callable
from functools import cached_property, partial
from importlib.util import find_spec
from math import inf, isqrt, nan

import numpy as np
from scipy import spatial

from kdlesson.brute_force import BruteForce
from kdlesson.ranking import is_in_range, rank_candidates
from kdlesson.tree import KDTree
from kdlesson.validation import FloatArray, IndexArray
lazy from kdlesson.fast import FastKDTree

MIN_COMPILED_ROWS = 2000  # a smaller table does not amortize loading Numba
MAX_TREE_FEATURES = 15  # for SciPy's tree
SPARE_CANDIDATES = 2  # beyond K, so that a single tie does not repeat a query
RETRY_FACTOR = 6  # a repeated query gets this many times as many candidates
MAX_BATCH_CANDIDATES = 2**20
ROWS_PER_CANDIDATE = 8  # brute force scores this many rows × d while a tree finds one candidate
type Search = Callable[[FloatArray, int], tuple[FloatArray, IndexArray]]  # of (queries, k)


class NeighborIndex:
    """Finds up to `max_k` nearest `points`, by L_p distance and then by row index."""

    def __init__(self, points: FloatArray, p: float, max_k: int, compiled: bool | None) -> None:
        self.points, self.p, self.compiled = points, p, compiled
        n, d = points.shape
        if compiled is None and p == 2 and n >= MIN_COMPILED_ROWS and find_spec("numba"):
            compiled = True
        self.rows, self.search_points, self.max_k = np.arange(n), points, n
        # A constant step would miss the copies in a sorted or a periodic table.
        sample = points.take(np.arange(1, 2 * isqrt(n)) ** 2 // 4, axis=0)
        distinct_rows = set(sample.view(f"V{8 * d}").ravel().tolist())  # as bytes
        # Only the first K copies of a point can be neighbors. With c copies of each, the sample has
        # c to 2c duplicates. Grouping costs more in a wide table, and saves FastKDTree less.
        if len(sample) - len(distinct_rows) > 2 * max_k + d + (50 if compiled else 0):
            order = np.lexsort(points.T)  # a stable sort, which makes copies adjacent
            is_surplus = (points.take(order[max_k:], 0) == points.take(order[:-max_k], 0)).all(
                axis=1
            )
            self.rows, self.max_k = np.delete(self.rows, order[max_k:][is_surplus]), max_k
            self.search_points = points[self.rows]
        self.tree_search = build_tree_search(self.search_points, p, compiled)

    @cached_property
    def brute_force(self) -> BruteForce:
        return BruteForce(self.search_points, self.p)

    @cached_property
    def tree(self) -> KDTree | FastKDTree:
        """A tree of all the points, for the user to draw or query."""
        return FastKDTree(self.points) if self.compiled else KDTree(self.points, split="variance")

    def query(self, queries: FloatArray, k: int) -> tuple[FloatArray, IndexArray]:
        """Return the distances and row indices of each query's `k` neighbors."""
        distances, indices = (self.tree_search or self.brute_force.query)(queries, k)
        if (is_pending := np.isnan(distances[:, -1])).any():
            distances[is_pending], indices[is_pending] = self.brute_force.query(
                queries[is_pending], k
            )
        return distances, self.rows[indices]


def build_tree_search(points: FloatArray, p: float, compiled: bool | None) -> Search | None:
    """Return the search of the best tree, or None if brute force is faster.

    For a query that the search cannot resolve, its last distance is NaN.
    """
    n, d = points.shape
    if compiled is not None and not compiled:
        # Splitting by variance keeps the search fast when features have very different scales.
        return partial(
            rank_proposals, partial(KDTree(points, split="variance").query, p=p), points, p
        )
    if p == 2 and compiled:
        return FastKDTree(points, copy=False, _is_valid=True).search_queries
    # The measured break-even for uniform points. The cap is for real tables, which prune better.
    min_rows = (300 * (d - 1) if p == 2 else 150) + 2 ** (
        min(d, MAX_TREE_FEATURES) * (1.3 + 0.35 / p)
    )
    if d <= MAX_TREE_FEATURES and (p not in (1, 2, inf) or n >= min(min_rows, 20_000)):
        tree = spatial.KDTree(points, leafsize=8 + 3 * d, balanced_tree=False)
        # With an `eps`, it also prunes the subtrees that could only tie.
        return partial(rank_proposals, partial(tree.query, p=p, eps=1e-12, workers=-1), points, p)
    return None


def rank_proposals(
    propose: Search, points: FloatArray, p: float, queries: FloatArray, k: int, count: int = 0
) -> tuple[FloatArray, IndexArray]:
    """Rank `count` candidates from a tree that has its own rounding, and its own rule for ties.

    It repeats with more while another point could be a neighbor, until brute force is faster.
    """
    n, count = len(points), count or min(k + SPARE_CANDIDATES, len(points))
    if len(queries) > 1 and len(queries) * count > MAX_BATCH_CANDIDATES:
        first, second = (
            rank_proposals(propose, points, p, half, k, count)
            for half in np.array_split(queries, 2)
        )
        return np.vstack([first[0], second[0]]), np.vstack([first[1], second[1]])
    proposed_distances, rows = propose(queries, count)
    # SciPy returns the row n where a distance overflows.
    candidates = (
        np.sort(rows.reshape(-1, count).clip(max=n - 1)) + n * np.arange(len(queries))[:, None]
    )
    distances, indices = rank_candidates(points, queries, candidates.ravel(), k, p)
    farthest = proposed_distances.reshape(-1, count)[:, -1]
    is_pending = (distances[:, -1] >= farthest * (1 - 1e-9)) | ~is_in_range(farthest, p)
    distances[is_pending, -1] = nan
    if is_pending.any() and RETRY_FACTOR * count * ROWS_PER_CANDIDATE * points.shape[1] <= n:
        distances[is_pending], indices[is_pending] = rank_proposals(
            propose, points, p, queries[is_pending], k, RETRY_FACTOR * count
        )
    return distances, indices
