"""Bottom-up search: scan the query's leaf, then each subtree that the search radius intersects."""

from math import inf
from typing import NamedTuple

import numpy as np
from numba import float64, uint32, uint64
from numpy.typing import NDArray

from kdlesson.fast.candidates import (
    VISIT_TIES,
    add_candidate,
    compute_capacity,
    store_neighbors,
    widen,
)
from kdlesson.fast.compiler import compile_inline, compile_kernel
from kdlesson.fast.intrinsics import (
    compute_leaf_distances,
    count_trailing_zeros,
    fast_max,
    fast_min,
    get_bit_length,
    mask_less,
    prefetch_array,
    select_value,
)
from kdlesson.fast.layout import LEAF_SIZE, TreeArrays, UInt32Array, UInt64Array
from kdlesson.fast.selection import compute_bounds
from kdlesson.validation import FloatArray, IndexArray

# In explored subtrees × dimensions. Python handles Ctrl-C only between compiled calls.
MAX_WORK_PER_CALL = 5_000_000


class SearchState(NamedTuple):
    distances: FloatArray  # these two hold the candidates: see candidates.py
    keys: UInt64Array
    leaf_distances: FloatArray  # squared, to each point of the current leaf
    k: int
    margin: float  # VISIT_TIES or PRUNE_TIES


@compile_kernel
def search_batch(
    tree: TreeArrays,
    queries: FloatArray,
    leaves: UInt32Array,  # [query]: the leaf that contains it, or any ancestor of that leaf
    output_rows: IndexArray,  # [query]: its row in `distances` and `indices`
    distances: FloatArray,
    indices: IndexArray,
    margin: float,
    buffers: FloatArray,  # three rows of zeros, from `allocate_buffers`
) -> int:
    """Search for `queries` until MAX_WORK_PER_CALL is exceeded, and return the number remaining."""
    k, subtree_count = distances.shape[1], 0
    size = compute_capacity(k)
    state = SearchState(
        buffers[0, :size], buffers[1, :size].view(np.uint64), buffers[2, :LEAF_SIZE], k, margin
    )
    for i in range(len(output_rows)):
        query, row, leaf = queries[i], uint64(output_rows[i]), uint32(leaves[i])
        for column in 0, -1:  # sorted queries write their rows in random order
            prefetch_array(distances[row, column:])
            prefetch_array(indices[row, column:])
        while leaf < len(tree.split_axes):
            leaf = get_near_child(tree, leaf, query)
        subtree_count += search(tree, query, leaf, state)
        store_neighbors(
            tree.columns.T, query, state.distances, state.keys, distances[row], indices[row]
        )
        if subtree_count * len(query) > MAX_WORK_PER_CALL:
            return len(output_rows) - (i + 1)
    return 0


def allocate_buffers(k: int) -> FloatArray:
    """Return one thread's working memory, because compiled code cannot allocate."""
    return np.zeros((3, 2 * k + LEAF_SIZE))


@compile_inline
def search(tree: TreeArrays, query: FloatArray, node: int, state: SearchState) -> int:
    """Scan the leaf `node`, then ascend, crossing each splitting plane within the radius.

    Return the number of far subtrees that it explored. A bit mask replaces the stack: bit h of
    `pending` is set if the ancestor h levels above `node` has a sibling that remains to be tested.
    """
    state.distances[-state.k :], state.keys[-1] = inf, 0
    squared_radius = scan_leaf(tree, node, query, state)
    pending, subtree_count = (1 << get_bit_length(node // 2)) - 1, 0
    while pending:
        height = count_trailing_zeros(pending)
        node, pending = uint32(node >> height ^ 1), pending >> height ^ 1
        if compute_gap(tree, uint32(node // 2), query) ** 2 < squared_radius:
            node, pending, squared_radius = explore(
                tree, query, node, pending, squared_radius, state
            )
            subtree_count += 1
    return subtree_count


@compile_inline
def explore(
    tree: TreeArrays,
    query: FloatArray,
    node: int,
    pending: int,
    squared_radius: float,
    state: SearchState,
) -> tuple[int, int, float]:
    """Descend by near children until a node is pruned, or is a leaf, which it scans.

    Return the new `node`, `pending` and `squared_radius`.
    """
    while compute_squared_mindist(tree, node, query) < squared_radius:
        if node >= len(tree.split_axes):
            return node, pending, scan_leaf(tree, node, query, state)
        pending = 2 * pending + (compute_gap(tree, node, query) ** 2 < squared_radius)
        node = get_near_child(tree, node, query)
    return node, pending, squared_radius


@compile_inline
def compute_gap(tree: TreeArrays, node: int, query: FloatArray) -> float:
    """Return the signed distance from the splitting plane of `node` to `query`."""
    return query[tree.split_axes[node]] - tree.split_values[node]


@compile_inline
def get_near_child(tree: TreeArrays, node: int, query: FloatArray) -> int:
    return uint32(2 * node + (compute_gap(tree, node, query) >= 0))


@compile_inline
def compute_squared_mindist(tree: TreeArrays, node: int, query: FloatArray) -> float:
    """Return the squared minimum distance from `query` to the bounding box of `node`."""
    total = 0.0
    for axis in range(len(query)):
        low, high = tree.boxes[node, 0, axis], tree.boxes[node, 1, axis]
        total += (query[axis] - fast_min(fast_max(query[axis], low), high)) ** 2
    return total


@compile_inline
def scan_leaf(tree: TreeArrays, node: int, query: FloatArray, state: SearchState) -> float:
    """Add the points of the leaf `node` to the candidates, and return the new squared radius."""
    start, bound = tree.spans[node, 0], state.distances[-1] ** 2
    compute_leaf_distances(tree.columns, start, query, state.leaf_distances)
    if state.k == 1:
        bound = fast_min(bound, compute_bounds(state.leaf_distances)[0])
    elif bound == inf and state.k <= LEAF_SIZE:  # the first leaf
        bound = find_kth_smallest(state.leaf_distances, LEAF_SIZE, state.k)
    mask = mask_less(state.leaf_distances, widen(bound, VISIT_TIES))
    while mask:
        j, mask = uint64(count_trailing_zeros(mask)), mask & (mask - 1)
        row = tree.row_indices[start + j]
        add_candidate(state.distances, state.keys, state.leaf_distances[j], row, start + j)
    return widen(bound if state.k == 1 else state.distances[-1] ** 2, state.margin)


@compile_inline
def find_kth_smallest(values: NDArray[np.floating], count: int, k: int) -> float:
    """Return the `k`-th smallest of `values`, without a branch. `count` is their length.

    It must be a constant, so that LLVM unrolls the inner loop.
    """
    result = lowest = -1e300  # with -inf, LLVM would turn the selection into a branch
    for j in range(len(values)):
        rank = 0
        for i in range(count):
            rank += values[i] < values[j]
        result = fast_max(result, select_value(rank < k, float64(values[j]), lowest))
    return result
