"""The K best candidates of one query, ranked by distance and then by row index.

Up to MAX_SORTED_K they are a sorted list, which leading zeros pad to a multiple of LIST_LANES.
Above that they are an unsorted pool of up to 2K, with one more entry: a bound on the K-th distance,
and the pool's size as its key. So in both, the last distance bounds the K-th best.

A candidate's *key* has its row index in the high 32 bits, and in the low ones its index in the
stored points.
"""

from math import inf, nan, sqrt

from numba import int64, uint32, uint64

from kdlesson.fast.compiler import compile_inline
from kdlesson.fast.intrinsics import LIST_LANES, insert_sorted
from kdlesson.fast.layout import UInt64Array
from kdlesson.validation import FloatArray, IndexArray

MAX_SORTED_K = 128  # up to this K, a pass over the whole list costs less than a pool's selection
# Outside this range, a sum of squares may have lost precision to underflow, or overflowed.
MIN_DISTANCE, MAX_DISTANCE = 1e-145, 1e154
# Relative margins of the squared radius, beyond its rounding error. With the first, a search visits
# every point that ties with the K-th best. With the second, it prunes a subtree that can only tie.
VISIT_TIES, PRUNE_TIES = 1e-9, -(2.0**-50)


@compile_inline
def compute_capacity(k: int) -> int:
    """Return the length of the arrays that hold `k` candidates."""
    return k + -k % LIST_LANES if k <= MAX_SORTED_K else 2 * k + 1


@compile_inline
def widen(squared_distance: float, margin: float) -> float:
    """Return `squared_distance` with a relative `margin`, which also changes 0."""
    return squared_distance * (1 + margin) + margin * MIN_DISTANCE**2


@compile_inline
def add_candidate(
    distances: FloatArray, keys: UInt64Array, squared_distance: float, row: int, index: int
) -> None:
    """Replace the K-th best with the given point, if the point precedes it."""
    distance, key = sqrt(squared_distance), uint64(row) << uint64(32) | uint64(index)
    if len(distances) <= MAX_SORTED_K:
        insert_sorted(distances, keys, distance, key)
    elif distance <= distances[-1]:
        size = int64(keys[-1]) + 1
        distances[size - 1], keys[size - 1], keys[-1] = distance, key, size
        if size == len(keys) - 1 or (size == len(keys) // 2 and distances[-1] == inf):
            trim_pool(distances, keys)


@compile_inline
def trim_pool(distances: FloatArray, keys: UInt64Array) -> None:
    """Reduce a pool of at least K to its K best, by quickselect, and update its bound."""
    k, start, stop = len(keys) // 2, int64(0), int64(keys[-1])
    while start < k <= stop:  # until the K-th best has been a pivot
        pivot = (start + stop) // 2
        pivot_distance, pivot_key, split = distances[pivot], keys[pivot], uint64(start)
        distances[pivot], keys[pivot] = distances[stop - 1], keys[stop - 1]
        for i in range(uint64(start), uint64(stop - 1)):  # Lomuto's partition, without a branch
            distance, key = distances[i], keys[i]
            distances[i], keys[i] = distances[split], keys[split]
            distances[split], keys[split] = distance, key
            split += uint64((distance, key) < (pivot_distance, pivot_key))
        distances[stop - 1], keys[stop - 1] = distances[split], keys[split]
        distances[split], keys[split] = pivot_distance, pivot_key
        if split >= k:
            stop = int64(split)
        else:
            start = int64(split) + 1
    if int64(keys[-1]) >= k:
        distances[-1], keys[-1] = distances[k - 1], k


@compile_inline
def store_neighbors(
    points: FloatArray,  # [low bits of a key, axis]
    query: FloatArray,
    best_distances: FloatArray,
    keys: UInt64Array,
    distances: FloatArray,
    indices: IndexArray,
) -> None:
    """Copy one query's candidates to `distances` and row `indices`.

    The last distance is NaN if any is outside the range in which squares are accurate.
    """
    if len(keys) > MAX_SORTED_K:
        trim_pool(best_distances, keys)
    padding = uint64(0 if len(keys) > MAX_SORTED_K else len(keys) - len(indices))
    is_accurate = best_distances[-1] < MAX_DISTANCE
    for rank in range(uint64(len(indices))):
        distances[rank], key = best_distances[padding + rank], keys[padding + rank]
        indices[rank] = key >> uint64(32)
        if distances[rank] < MIN_DISTANCE:  # accurate only if the point is the query
            for axis in range(len(query)):
                is_accurate &= points[uint32(key), axis] == query[axis]
    if not is_accurate:
        distances[-1] = nan
