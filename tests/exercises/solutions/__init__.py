"""Right and mistaken solutions for testing the checker. All are model-written."""

import heapq
import itertools
import linecache
import math
import random

import numpy as np

from kdlesson import Node
from kdlesson.build import walk

CELLS = itertools.count()


def define(source, *edits, name="f"):
    """The function that `source` defines, as in new cells, after (old, new, ...) edits."""
    for old, new in zip(edits[::2], edits[1::2]):
        assert old in source, old
        source = source.replace(old, new)
    modules = {module.__name__: module for module in (heapq, itertools, math, random)}
    namespace = modules | {"np": np, "Node": Node, "walk": walk}
    for cell in source.split("----\n"):
        filename = f"cell-{next(CELLS)}"
        linecache.cache[filename] = (len(cell), None, cell.splitlines(True), filename)
        exec(compile(cell, filename, "exec"), namespace)
    return namespace[name]


def as_nearest(k_nearest):
    def f(root, query):
        return k_nearest(root, query, 1)[0]

    return f


def get_marked_line(report):
    """The one line of the report's trace that starts with `>`."""
    (line,) = (line for line in report.trace.splitlines() if line.lstrip(" |").startswith(">"))
    return line
