"""Sorting queries by the leaf that contains them, so that consecutive searches share the cache."""

import numpy as np

from kdlesson.fast.compiler import compile_kernel
from kdlesson.fast.intrinsics import get_bit_length
from kdlesson.fast.layout import TreeArrays, UInt32Array
from kdlesson.fast.search import get_near_child
from kdlesson.validation import FloatArray, IndexArray


@compile_kernel
def find_leaves(tree: TreeArrays, queries: FloatArray, leaves: UInt32Array) -> None:
    """Descend from the root nodes in `leaves` to each query's leaf."""
    for _ in range(get_bit_length(len(tree.split_axes) - 1)):  # the tree's height
        for i in range(len(queries)):  # they descend together, so that their cache misses overlap
            if leaves[i] < len(tree.split_axes):
                leaves[i] = get_near_child(tree, leaves[i], queries[i])


def sort_by_leaf(tree: TreeArrays, leaves: UInt32Array) -> IndexArray:
    """Return the indices that sort `leaves` by their 16 leading bits, with NumPy's radix sort."""
    shift = max(0, len(tree.spans).bit_length() - 16)
    return (leaves >> shift).astype(np.uint16).argsort(kind="stable")
