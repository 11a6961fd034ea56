"""FastKDTree, which validates its input and then calls the compiled build and search."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from math import isnan
from numbers import Integral
from typing import Any

import numba
import numpy as np
from numpy.typing import ArrayLike, NDArray

from kdlesson.fast.block_build import (
    BLOCK_SIZE,
    Blocks,
    allocate_blocks,
    build_block_subtree,
    merge_boxes,
)
from kdlesson.fast.block_search import create_group, search_group
from kdlesson.fast.build import build_subtree
from kdlesson.fast.candidates import MAX_SORTED_K, PRUNE_TIES, VISIT_TIES
from kdlesson.fast.layout import LEAF_SIZE, TreeArrays, allocate_tree
from kdlesson.fast.query_order import find_leaves, sort_by_leaf
from kdlesson.fast.search import allocate_buffers, search_batch
from kdlesson.threads import copy_array, run_batches
from kdlesson.tree import KDTree
from kdlesson.validation import (
    FloatArray,
    IndexArray,
    as_points,
    as_queries,
    check_k,
    get_column_names,
)
from kdlesson.validation.frames import MAX_EXACT_INTEGER

CPU_COUNT: int = numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
MAX_TREE_DIMENSIONS = 8  # above this, leaves are blocks, which are scanned by a matrix product
# The minimum work that justifies a thread: coordinates to build from, queries to find the leaves
# of, and coordinates to scan.
MIN_BUILD_WORK, MIN_DESCENT_WORK, MIN_SEARCH_WORK = 50_000, 40_000, 1_000_000
MAX_BATCH_QUERIES, MAX_BATCH_NEIGHBORS = 8192, 250_000
MAX_GROUP_QUERIES = 256  # this many stay in the cache during a block search
# In coordinates × queries. Python handles Ctrl-C only between compiled calls.
MAX_GROUP_WORK = 2 * 10**10
ROOT_NODE, FIRST_ROW = np.ones(1, np.uint32), np.zeros(1, np.intp)  # for a batch of one query


class FastKDTree:
    """Exact Euclidean K-nearest search, on up to `workers` threads: -1 is one for every core.

    With `copy=False` it may keep a reference to `points`, which must then not be modified.
    """

    blocks: Blocks | None = None  # only above MAX_TREE_DIMENSIONS

    def __init__(
        self, points: ArrayLike, workers: int = -1, *, copy: bool = True, _is_valid: bool = False
    ) -> None:
        self.workers = check_workers(workers)
        array = np.asarray(points) if _is_valid else as_points(points)  # saves a pass over them
        self.n, self.d = array.shape
        self.columns = get_column_names(points)
        workers = self._limit_workers(array.size // MIN_BUILD_WORK)
        scratch = np.empty(self.n, np.uint32)
        if self.d <= MAX_TREE_DIMENSIONS:
            self.arrays = allocate_tree(array, LEAF_SIZE, column_count=self.d)
            self._build_subtree(partial(build_subtree, self.arrays, scratch), 1, workers)
        else:
            self.arrays = allocate_tree(array, BLOCK_SIZE, column_count=1)
            array = as_kernel_array(copy_array(array, workers) if copy else array)
            self.blocks = blocks = allocate_blocks(array)
            self._build_subtree(
                lambda *arguments: build_block_subtree(
                    self.arrays,
                    blocks,
                    np.zeros(blocks.panels.shape[1], np.float32),
                    scratch,
                    *arguments,
                ),
                1,
                workers,
            )
            merge_boxes(self.arrays.boxes)

    def query(self, queries: ArrayLike, k: int = 1) -> tuple[FloatArray, IndexArray]:
        """Return the distances and row indices of the `k` nearest points to each of m `queries`.

        Both arrays have the shape (m, k), and each row is sorted by distance.
        """
        k = check_k(k, self.n)
        if self.blocks is None and k <= MAX_SORTED_K and is_single_query(queries, self.d):
            query, result = np.array(queries, float), (np.empty((1, k)), np.empty((1, k), np.intp))
            search_batch(
                self.arrays, query, ROOT_NODE, FIRST_ROW, *result, PRUNE_TIES, allocate_buffers(k)
            )
            if not isnan(result[0].item(-1)):
                return result
        array = as_queries(queries, self.d, self.columns)
        distances, indices = self.search_queries(array, k, PRUNE_TIES)
        if (out_of_range := np.isnan(distances[:, -1])).any():  # see `store_neighbors`
            distances[out_of_range], indices[out_of_range] = self.plain.query(
                array[out_of_range], k
            )
        return distances, indices

    @cached_property
    def plain(self) -> KDTree:
        """A KDTree of the same points: slow, but exact where a squared distance is out of range."""
        slots = self.arrays.row_indices[: self.n].argsort()
        points = self.arrays.columns.T[slots] if self.blocks is None else self.blocks.points
        tree = KDTree(points, split="variance")
        tree.columns = self.columns
        return tree

    def search_queries(
        self, queries: FloatArray, k: int, margin: float = VISIT_TIES
    ) -> tuple[FloatArray, IndexArray]:
        """Find the leaf that contains each query, and then search in the order of those leaves.

        It does not validate its arguments, and a row of distances that ends with NaN is invalid.
        With the `margin` VISIT_TIES, neighbors are ranked by distance and then by row index.
        """
        queries = as_kernel_array(queries)
        query_count, tree, blocks = len(queries), self.arrays, self.blocks
        leaves = np.ones(query_count, np.uint32)  # the root
        distances, indices = np.empty((query_count, k)), np.empty((query_count, k), np.intp)
        self._run_kernel(
            lambda batch: find_leaves(tree, queries[batch], leaves[batch]),
            query_count,
            MAX_BATCH_QUERIES,
            query_count // MIN_DESCENT_WORK,
        )
        order = sort_by_leaf(tree, leaves)

        def process_batch(batch: slice) -> int | None:
            rows = order[batch]
            inputs = queries.take(rows, axis=0), leaves.take(rows)
            if blocks is None:
                return search_batch(
                    tree, *inputs, rows, distances, indices, margin, allocate_buffers(k)
                )
            group = create_group(blocks, *inputs, k, margin)
            return search_group(tree, blocks, group, rows, distances, indices)

        estimated_work = query_count * self.d * min(self.n, (LEAF_SIZE + k) << self.d)
        max_queries = (
            MAX_BATCH_QUERIES
            if blocks is None
            else min(MAX_GROUP_QUERIES, 1 + MAX_GROUP_WORK // blocks.points.size)
        )
        self._run_kernel(
            process_batch,
            query_count,
            min(max_queries, 1 + MAX_BATCH_NEIGHBORS // k),
            min(query_count, estimated_work // MIN_SEARCH_WORK),
        )
        return sort_neighbors(distances, indices) if k > MAX_SORTED_K else (distances, indices)

    def _limit_workers(self, max_workers: int) -> int:
        return max(1, min(self.workers, max_workers))

    def _run_kernel(
        self,
        kernel: Callable[[slice], int | None],
        count: int,
        max_batch_size: int,
        max_workers: int,
    ) -> None:
        workers = self._limit_workers(max_workers)
        if workers > 1:
            kernel(slice(0, 0))  # compile on this thread, because no other receives Ctrl-C
        run_batches(kernel, count, max_batch_size, workers)

    def _build_subtree(self, kernel: Callable[[int, bool], None], node: int, workers: int) -> None:
        """Split `node` with `kernel`, and then build each child with half of the `workers`."""
        is_sequential = workers == 1 or node >= len(self.arrays.split_axes)
        kernel(node, is_sequential)
        if not is_sequential:
            with ThreadPoolExecutor(1) as executor:
                future = executor.submit(self._build_subtree, kernel, 2 * node + 1, workers // 2)
                self._build_subtree(kernel, 2 * node, workers - workers // 2)
            future.result()

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Restore `state`, whose arrays joblib may have loaded as read-only memory maps."""
        vars(self).update(state)
        self.arrays = TreeArrays(*map(as_kernel_array, self.arrays))
        self.blocks = self.blocks and Blocks(*map(as_kernel_array, self.blocks))

    def __repr__(self) -> str:
        return f"<FastKDTree of {self.n} points in {self.d}-D>"


def check_workers(workers: int) -> int:
    """Validate `workers`, and return the number of threads that it specifies."""
    if (
        isinstance(workers, bool)
        or not isinstance(workers, Integral)
        or (workers < 1 and workers != -1)
    ):
        raise ValueError(
            f"workers must be a positive integer, or -1 for every core, but is {workers!r}."
        )
    return CPU_COUNT if workers == -1 else int(workers)


def as_kernel_array(array: Any) -> NDArray[Any]:
    """Return `array` as contiguous, aligned and writable: Numba would recompile for any other."""
    return np.require(array, requirements=["C", "A", "W"])


def sort_neighbors(distances: FloatArray, indices: IndexArray) -> tuple[FloatArray, IndexArray]:
    """Sort each row by distance, with NaN last, and then by index."""
    order = distances.argsort()  # with SIMD, five times as fast as a sort of pairs
    distances = np.take_along_axis(distances, order, axis=1)
    indices = np.take_along_axis(indices, order, axis=1)
    has_tie = (distances[:, 1:] == distances[:, :-1]).any(axis=1)
    indices[has_tie] = np.sort(distances[has_tie] + 1j * indices[has_tie]).imag
    return distances, indices


def is_single_query(queries: object, d: int) -> bool:
    """Return whether `queries` is one row of `d` numbers that needs no further validation."""
    if type(queries) is np.ndarray and queries.shape == (1, d) and queries.dtype.kind in "fiu":
        queries = queries.tolist()
    if type(queries) is not list or len(queries) != 1 or type(queries[0]) not in (list, tuple):
        return False
    return len(queries[0]) == d and all(
        isinstance(x, (float, int)) and abs(x) < MAX_EXACT_INTEGER for x in queries[0]
    )
