"""Search in high dimensions, where a query may need its distance to most of the points.

Since |x - q|² = |x|² - 2 x·q + |q|², one matrix product gives the distances between many points
and many queries. So a group of queries traverses the tree together, and those that visit a block
are multiplied with it. The product is in int16, which is faster but imprecise. It only
rejects points that are outside the radius under any rounding. The rest are computed in float64.
"""

from math import inf, sqrt
from typing import NamedTuple

import numpy as np
from numba import uint32
from numpy.typing import NDArray

from kdlesson.fast.block_build import (
    QUANTIZED_NORM,
    Blocks,
    compute_squared_distance,
    get_unit,
    quantize,
)
from kdlesson.fast.build import skip_subtree
from kdlesson.fast.candidates import add_candidate, compute_capacity, store_neighbors, widen
from kdlesson.fast.compiler import compile_inline, compile_kernel, compile_reassociated
from kdlesson.fast.intrinsics import (
    PANEL_POINTS,
    TILE_QUERIES,
    compare_products,
    count_trailing_zeros,
    get_bit_length,
    update_minima,
)
from kdlesson.fast.layout import TreeArrays, UInt32Array, UInt64Array
from kdlesson.fast.search import compute_squared_mindist, find_kth_smallest
from kdlesson.validation import FloatArray, IndexArray

MAX_LEVELS = 32  # of any tree
compute_vectorized_mindist = compile_reassociated(compute_squared_mindist.py_func)


class QueryGroup(NamedTuple):
    """The state of queries that are searched together."""

    queries: FloatArray
    leaves: UInt32Array  # [query]: the block that contains it
    distances: FloatArray  # [query, rank]: of its K best candidates
    keys: UInt64Array  # [query, rank]: see candidates.py
    k: int
    margin: float  # VISIT_TIES or PRUNE_TIES
    active_queries: UInt32Array  # [level]: the indices of those that visit the level's current node
    active_counts: UInt32Array  # [level]: their number
    # [active query]: as `quantize` writes it for the current block, and then its threshold.
    tiles: NDArray[np.float32]
    minima: NDArray[np.float32]  # [query of a tile, column of a panel]: see `bound_radii`
    matches: NDArray[np.int64]  # [match]: a tile's first active query, and its bit mask


def create_group(
    blocks: Blocks, queries: FloatArray, leaves: UInt32Array, k: int, margin: float
) -> QueryGroup:
    distances = np.zeros((len(queries), compute_capacity.py_func(k)))
    distances[:, -k:] = inf
    return QueryGroup(
        queries=queries,
        leaves=leaves,
        distances=distances,
        keys=np.zeros(distances.shape, np.uint64),
        k=k,
        margin=margin,
        active_queries=np.arange(len(queries), dtype=np.uint32)[None].repeat(MAX_LEVELS, axis=0),
        active_counts=np.full(MAX_LEVELS, len(queries), np.uint32),
        tiles=np.zeros((len(queries) + TILE_QUERIES, blocks.panels.shape[1] + 1), np.float32),
        minima=np.empty((TILE_QUERIES, PANEL_POINTS), np.float32),
        matches=np.empty((len(queries), 2), np.int64),
    )


@compile_kernel
def search_group(
    tree: TreeArrays,
    blocks: Blocks,
    group: QueryGroup,
    output_rows: IndexArray,
    distances: FloatArray,
    indices: IndexArray,
) -> None:
    """Do as `search_batch`, but complete every query."""
    for is_first_pass in True, False:  # each query's own block comes first, for a small radius
        node = 1
        while node:
            query_indices = group.active_queries[get_bit_length(node)]
            count = filter_queries(tree, group, node, is_first_pass)
            if count and node >= len(tree.split_axes):
                scan_block(tree, blocks, group, node, query_indices[:count])
            node = 2 * node if count and node < len(tree.split_axes) else skip_subtree(node, 1)
    for i, row in enumerate(output_rows):
        store_neighbors(
            blocks.points,
            group.queries[i],
            group.distances[i],
            group.keys[i],
            distances[row],
            indices[row],
        )


@compile_inline
def filter_queries(tree: TreeArrays, group: QueryGroup, node: int, is_first_pass: bool) -> int:
    """Activate those of its parent's queries that must visit `node`, and return their number."""
    level, count = get_bit_length(node), 0
    for index in group.active_queries[level - 1, : group.active_counts[level - 1]]:
        group.active_queries[level, count], leaf = index, group.leaves[index]
        if is_first_pass:
            count += leaf >> (get_bit_length(leaf) - level) == node
        elif leaf != node:
            squared_radius = widen(group.distances[index, -1] ** 2, group.margin)
            count += compute_vectorized_mindist(tree, node, group.queries[index]) < squared_radius
    group.active_counts[level] = count
    return count


@compile_inline
def scan_block(
    tree: TreeArrays, blocks: Blocks, group: QueryGroup, node: int, query_indices: UInt32Array
) -> None:
    """Add the points of the block `node` to the candidates of each of `query_indices`."""
    start, stop = tree.spans[node, 0], tree.spans[node, 1]
    origin, unit = blocks.points[tree.row_indices[start]], get_unit(tree.boxes[node])
    for i in range(len(query_indices)):
        quantize(group.queries[query_indices[i]], origin, unit, group.tiles[i, :-1])
        update_threshold(group, i, query_indices[i], unit)
    if group.leaves[query_indices[0]] == node and group.k <= PANEL_POINTS:  # the first pass
        bound_radii(
            group, query_indices, blocks.panels[start // PANEL_POINTS : stop // PANEL_POINTS], unit
        )
    for panel_start in range(start, stop, PANEL_POINTS):
        match_count = match_tiles(
            group, len(query_indices), blocks.panels[panel_start // PANEL_POINTS]
        )
        for match in range(match_count):
            tile_start, mask = group.matches[match, 0], group.matches[match, 1]
            while mask:
                bit, mask = count_trailing_zeros(mask), mask & (mask - 1)
                i, slot = (
                    uint32(tile_start + bit // PANEL_POINTS),
                    uint32(panel_start + bit % PANEL_POINTS),
                )
                if i < len(query_indices) and slot < stop:  # otherwise it is padding
                    verify_candidate(blocks, group, query_indices[i], tree.row_indices[slot])
                    update_threshold(group, i, query_indices[i], unit)


@compile_inline
def match_tiles(group: QueryGroup, query_count: int, panel: NDArray[np.float32]) -> int:
    """List in `group.matches` the tiles that may have a candidate in `panel`. Return their count.

    A branch on each tile's mask would often be mispredicted, and discard the next tile's product.
    """
    count = 0
    for tile_start in range(0, query_count, TILE_QUERIES):
        mask = compare_products(group.tiles, tile_start, panel)
        group.matches[uint32(count), 0], group.matches[uint32(count), 1] = tile_start, mask
        count += mask != 0
    return count


@compile_inline
def bound_radii(
    group: QueryGroup, query_indices: UInt32Array, panels: NDArray[np.float32], unit: float
) -> None:
    """Start each query with a radius that exceeds its distance to K points of the full `panels`.

    The radius comes from the lowest score in each column of the panels. From an infinite radius,
    about K ln(BLOCK_SIZE / K) points would be verified only to be replaced.
    """
    for i, index in enumerate(query_indices):
        if i % TILE_QUERIES == 0:
            group.minima[:] = inf
            for panel in panels:
                update_minima(group.tiles, i, panel, group.minima)
        score = find_kth_smallest(group.minima[i % TILE_QUERIES], PANEL_POINTS, group.k)
        scale, half_squared_norm = group.tiles[i, -3], group.tiles[i, -2]
        # The margins cover float32's rounding and then quantizing, given that |x| ≤ 1.
        radius = sqrt(2 * (score + half_squared_norm + 2.0**-18 * (1 + half_squared_norm)))
        radius += sqrt(group.queries.shape[1]) * (scale + 1 / QUANTIZED_NORM)
        # An overflow makes the radius NaN.
        group.distances[index, -group.k :] = radius * unit if radius * unit < inf else inf
        update_threshold(group, i, index, unit)


@compile_inline
def update_threshold(group: QueryGroup, active_index: int, query_index: int, unit: float) -> None:
    """Store the value of |x|² / 2 - x·q above which a point x is outside the query's radius."""
    radius, tile = group.distances[query_index, -1] * (1 / unit), group.tiles[active_index]
    # Quantizing moves q, and an x within the radius, by less than √d × their scales in total.
    radius += sqrt(group.queries.shape[1]) * (tile[-3] + radius * (1 / QUANTIZED_NORM))
    # 1e-30 covers underflow. If x·q could overflow float32, no point is rejected.
    tile[-1] = radius**2 / 2 - tile[-2] + 1e-30 if tile[-2] < 1e30 else inf


@compile_inline
def verify_candidate(blocks: Blocks, group: QueryGroup, query_index: int, row: int) -> None:
    """Compute the distance from a query to a point in float64, and add it to the candidates."""
    squared_distance = compute_squared_distance(group.queries[query_index], blocks.points[row])
    add_candidate(group.distances[query_index], group.keys[query_index], squared_distance, row, row)
