"""Tree construction: compute a node's bounding box, select its split value, and partition it."""

from math import inf

import numpy as np
from numba import uint64

from kdlesson.fast.compiler import compile_inline, compile_kernel
from kdlesson.fast.intrinsics import get_bit_length
from kdlesson.fast.layout import TreeArrays, UInt32Array
from kdlesson.fast.selection import compute_bounds, find_threshold
from kdlesson.validation import FloatArray


@compile_kernel
def build_subtree(tree: TreeArrays, scratch: UInt32Array, root: int, recursive: bool) -> None:
    """Build the node `root` and, if `recursive`, its descendants, in preorder."""
    node = root
    while node:
        fit_box(tree, node)
        if node < len(tree.split_axes):
            split_node(tree, node, find_widest_axis(tree.boxes[node]), scratch)
        node = 2 * node if recursive and node < len(tree.split_axes) else skip_subtree(node, root)


@compile_inline
def skip_subtree(node: int, root: int) -> int:
    """Return the node after the subtree of `node` in a preorder traversal of `root`, or 0."""
    while node % 2 and node != root:  # a right child completes its parent's subtree
        node //= 2
    return 0 if node == root else node + 1


@compile_inline
def fit_box(tree: TreeArrays, node: int) -> None:
    """Store the bounding box of the points of `node`."""
    for axis in range(len(tree.columns)):
        values = tree.columns[axis, tree.spans[node, 0] : tree.spans[node, 1]]
        tree.boxes[node, 0, axis], tree.boxes[node, 1, axis] = compute_bounds(values)


@compile_inline
def find_widest_axis(box: FloatArray) -> int:
    widest = 0
    for axis in range(box.shape[1]):
        if box[1, axis] - box[0, axis] > box[1, widest] - box[0, widest]:
            widest = axis
    return widest


@compile_inline
def split_node(tree: TreeArrays, node: int, axis: int, scratch: UInt32Array) -> None:
    """Partition the points of `node` on `axis`, at a slot that lies between two leaves."""
    start, stop = tree.spans[node, 0], tree.spans[node, 1]
    leaf_size = len(tree.row_indices) // len(tree.split_axes)
    left_size = leaf_size * count_left_leaves((stop - start + leaf_size - 1) // leaf_size)
    values = tree.columns[axis, start:stop]
    split_value = find_threshold(
        values, left_size, tree.boxes[node, 0, axis], tree.boxes[node, 1, axis]
    )
    left_buffer, right_buffer = scratch[start:], scratch[start + left_size :]
    # The first pass moves the larger values right. Only with ties can smaller ones remain there.
    for pivot in np.nextafter(split_value, inf), split_value:
        left = left_buffer[: list_indices(values[:left_size], pivot, False, left_buffer)]
        right = right_buffer[: list_indices(values[left_size:], pivot, True, right_buffer)]
        for column in range(len(tree.columns)):
            swap_pairs(tree.columns[column, start:], left_size, left, right)
        swap_pairs(tree.row_indices[start:], left_size, left, right)
        if len(left) == len(right):
            break
    tree.split_axes[node], tree.split_values[node] = axis, split_value
    tree.spans[2 * node, 0], tree.spans[2 * node, 1] = start, start + left_size
    tree.spans[2 * node + 1, 0], tree.spans[2 * node + 1, 1] = start + left_size, stop


@compile_inline
def count_left_leaves(leaf_count: int) -> int:
    """Return the left subtree's leaf count, in a complete binary tree of `leaf_count` leaves."""
    capacity = 1 << (get_bit_length(leaf_count - 1) - 1)  # of each subtree's last level
    return min(capacity, leaf_count - capacity // 2)


@compile_inline
def list_indices(values: FloatArray, pivot: float, is_below: bool, out: UInt32Array) -> int:
    """List in `out` the indices at which `(values < pivot) == is_below`. Return their count."""
    count = 0
    for i in range(len(values)):
        out[uint64(count)] = i
        count += (values[i] < pivot) == is_below
    return count


@compile_inline
def swap_pairs(
    values: FloatArray | UInt32Array, offset: int, left: UInt32Array, right: UInt32Array
) -> None:
    """Swap `values[left[i]]` and `values[offset + right[i]]`, until the shorter list ends."""
    for i in range(min(len(left), len(right))):
        a, b = left[i], uint64(offset + right[i])
        values[a], values[b] = values[b], values[a]
