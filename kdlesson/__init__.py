"""A small kd-tree to learn from. Read geometry, build, search, trace and tree, in that order."""

from kdlesson.build import Node
from kdlesson.tree import KDTree

__all__ = ["KDTree", "Node"]
__version__ = "0.3.10"
