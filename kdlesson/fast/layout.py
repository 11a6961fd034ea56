"""The tree's memory layout. Node 1 is the root, and node i has the children 2i and 2i + 1.

A *slot* is a point's index in the tree's storage order, in which each subtree is contiguous.
"""

from math import prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kdlesson.validation import FloatArray

LEAF_SIZE = 32
MAX_POINTS = 4_000_000_000  # slots are 32-bit

# Compiled code indexes with unsigned integers, which skip Numba's test for a negative index.
type UInt32Array = NDArray[np.uint32]
type UInt64Array = NDArray[np.uint64]


class TreeArrays(NamedTuple):
    columns: FloatArray  # [axis, slot]: the coordinates
    row_indices: UInt32Array  # [slot]: the point's row in the input
    spans: UInt32Array  # [node]: the start and stop of its slots
    boxes: FloatArray  # [node, corner, axis]: the low and high corners of its bounding box
    split_axes: UInt32Array  # [node]: the nodes from len(split_axes) on are the leaves
    split_values: FloatArray  # [node]: on the split axis, left ≤ split value ≤ right


def allocate_aligned[T: np.generic](shape: tuple[int, ...], dtype: type[T]) -> NDArray[T]:
    """Return zeros that start on a 64-byte cache line, so that no vector spans two lines."""
    buffer = np.zeros(prod(shape) + 16, dtype)
    return np.ndarray(shape, dtype, buffer, offset=-buffer.ctypes.data % 64)


def allocate_tree(points: FloatArray, leaf_size: int, column_count: int) -> TreeArrays:
    """Return a tree whose unsplit root holds the first `column_count` columns of `points`.

    Once built, each leaf but the last holds exactly `leaf_size` points.
    """
    n, d = points.shape
    if n > MAX_POINTS:
        raise ValueError(f"points must have at most {MAX_POINTS:,} rows, but has {n:,}.")
    leaf_count = -(-n // leaf_size)
    tree = TreeArrays(
        columns=allocate_aligned((column_count, leaf_count * leaf_size), np.float64),
        row_indices=np.arange(leaf_count * leaf_size, dtype=np.uint32),
        spans=np.zeros((2 * leaf_count, 2), np.uint32),
        boxes=np.zeros((2 * leaf_count, 2, d)),
        split_axes=np.zeros(leaf_count, np.uint32),
        split_values=np.zeros(leaf_count),
    )
    tree.columns[:, :n] = points.T[:column_count]
    tree.columns[:, n:] = np.inf  # the last leaf's padding is outside every search radius
    tree.spans[1] = 0, n
    return tree
