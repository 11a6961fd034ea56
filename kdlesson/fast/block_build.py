"""Construction in high dimensions. A leaf is a large *block*, packed for a matrix product.

Moving every coordinate at every split would cost more than most searches. So a split moves only
row indices, and the points stay in the order of the input.
"""

from math import inf, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kdlesson.fast.build import find_widest_axis, fit_box, skip_subtree, split_node
from kdlesson.fast.compiler import compile_inline, compile_kernel, compile_reassociated
from kdlesson.fast.intrinsics import PANEL_POINTS, fast_max, fast_min
from kdlesson.fast.layout import TreeArrays, UInt32Array, allocate_aligned
from kdlesson.validation import FloatArray

BLOCK_SIZE = 1024
SAMPLE_SIZE = 32  # a split axis is chosen from this many points
QUANTIZED_NORM = 32_000  # so that a coordinate fits in int16, and a dot product in int32


class Blocks(NamedTuple):
    points: FloatArray  # [row, axis]
    panels: NDArray[np.float32]  # [panel, :, j]: point j of PANEL_POINTS, as `quantize` writes it


def allocate_blocks(points: FloatArray) -> Blocks:
    n, d = points.shape
    return Blocks(
        points,
        allocate_aligned((-(-n // PANEL_POINTS), (d + 1) // 2 + 2, PANEL_POINTS), np.float32),
    )


@compile_kernel
def build_block_subtree(
    tree: TreeArrays,
    blocks: Blocks,
    buffer: NDArray[np.float32],  # zeros, as wide as a quantized point
    scratch: UInt32Array,
    root: int,
    recursive: bool,
) -> None:
    """Do as `build_subtree`, for a `tree` with one column, which is refilled for each split.

    The boxes of internal nodes are valid only after `merge_boxes`.
    """
    node = root
    while node:
        start, stop = tree.spans[node, 0], tree.spans[node, 1]
        rows = tree.row_indices[start:stop]
        if node < len(tree.split_axes):
            fit_rows(blocks.points, rows[:: len(rows) // SAMPLE_SIZE], tree.boxes[node])
            axis, column = find_widest_axis(tree.boxes[node]), tree.columns[0, start:stop]
            for i in range(len(rows)):
                column[i] = blocks.points[rows[i], axis]
            fit_box(tree, node)
            split_node(tree, node, 0, scratch)
            tree.split_axes[node] = axis
        else:
            fit_rows(blocks.points, rows, tree.boxes[node])
            pack_panels(blocks, rows, get_unit(tree.boxes[node]), start // PANEL_POINTS, buffer)
        node = 2 * node if recursive and node < len(tree.split_axes) else skip_subtree(node, root)


@compile_inline
def fit_rows(points: FloatArray, rows: UInt32Array, box: FloatArray) -> None:
    """Store the bounding `box` of `points[rows]`."""
    low, high = box[0], box[1]
    low[:], high[:] = inf, -inf
    for row in rows:
        for axis in range(len(low)):
            low[axis] = fast_min(low[axis], points[row, axis])
            high[axis] = fast_max(high[axis], points[row, axis])


@compile_inline
def pack_panels(
    blocks: Blocks, rows: UInt32Array, unit: float, first_panel: int, buffer: NDArray[np.float32]
) -> None:
    """Quantize a block's points relative to its first, and write each to a column of a panel."""
    for i in range(len(rows)):
        quantize(blocks.points[rows[i]], blocks.points[rows[0]], unit, buffer)
        for entry in range(len(buffer)):
            blocks.panels[first_panel + i // PANEL_POINTS, entry, i % PANEL_POINTS] = buffer[entry]


@compile_inline
def get_unit(box: FloatArray) -> float:
    """Return a block's unit of length, which keeps its distances within float32. It is never 0."""
    return sqrt(estimate_squared_distance(box[0], box[1])) + 1e-100


@compile_inline
def quantize(point: FloatArray, origin: FloatArray, unit: float, out: NDArray[np.float32]) -> None:
    """Write x ≈ (point - origin) / unit to `out`: as int16 coordinates, their scale, and |x|² / 2.

    Rounding moves x by at most √d / 2 times the scale.
    """
    norm = sqrt(estimate_squared_distance(point, origin) + 1e-250)  # the term covers underflow
    multiplier, coordinates, total = QUANTIZED_NORM / norm, out.view(np.int16), 0
    for axis in range(len(point)):
        coordinates[axis] = np.int32(np.rint((point[axis] - origin[axis]) * multiplier))
        total += coordinates[axis] * coordinates[axis]
    scale = norm / (QUANTIZED_NORM * unit)
    # The factor covers float32's rounding of |x|² / 2 - x·q + |q|² / 2.
    out[-2], out[-1] = scale, (1 - 2.0**-20) * scale**2 * np.int32(total) / 2


@compile_inline
def compute_squared_distance(a: FloatArray, b: FloatArray) -> float:
    total = 0.0
    for axis in range(len(a)):
        total += (a[axis] - b[axis]) ** 2
    return total


estimate_squared_distance = compile_reassociated(compute_squared_distance.py_func)


@compile_kernel
def merge_boxes(boxes: FloatArray) -> None:
    """Set each internal node's box to the bounding box of its children's, bottom-up."""
    for node in range(len(boxes) // 2 - 1, 0, -1):
        for axis in range(boxes.shape[2]):
            boxes[node, 0, axis] = min(boxes[2 * node, 0, axis], boxes[2 * node + 1, 0, axis])
            boxes[node, 1, axis] = max(boxes[2 * node, 1, axis], boxes[2 * node + 1, 1, axis])
