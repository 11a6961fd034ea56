"""The explorer of leaf size."""

from collections.abc import Mapping
from statistics import fmean, median_low

from numpy.typing import ArrayLike

from kdlesson.build import Node, walk
from kdlesson.figures.fast import LeafPicture
from kdlesson.figures.layout import (
    Box,
    compute_split_segment,
    has_intersection,
    split_cell,
)
from kdlesson.figures.panels import check_two_dimensions
from kdlesson.formatting.html import render_facts
from kdlesson.formatting.numbers import format_count, format_number
from kdlesson.tree import KDTree
from kdlesson.validation import as_queries
from kdlesson.widgets.base import Explorer
from kdlesson.widgets.controls import NumberControl

VISIBLE_POINT_COUNT = 1000  # approximate, around the first query
MAX_QUERIES = 100

type Visit = tuple[Node, Box, int]  # a node, its cell, and the size of its subtree


class LeafExplorer(Explorer[LeafPicture]):
    """Searches of 2-D points, with a slider over the sizes in `times`, which is {leaf size: µs}.

    Scanning a subtree and searching it give the same radius. A search with larger leaves
    therefore visits a subset of the ordinary search's nodes, and one trace serves every size.
    """

    def __init__(self, tree: KDTree, queries: ArrayLike, times: Mapping[int, float]) -> None:
        check_two_dimensions(tree.d)
        if not times or min(times) < 1:
            raise ValueError("times must map leaf sizes of at least 1 to µs, as in {1: 80, 8: 40}.")
        queries = as_queries(queries, tree.d, tree.columns)[:MAX_QUERIES]
        self.tree, self.times = tree, dict(times)
        self.visited_sets = [{step.node for step in tree.trace(q).steps[1:-1]} for q in queries]
        x, y = queries[0].tolist()
        radius = 0.9 * tree.nearest((x, y), min(VISIBLE_POINT_COUNT, tree.n))[-1].distance or 1.0
        self.window = x - radius, y - radius, x + radius, y + radius
        visible = [tree.points[i] for i in tree.in_box(self.window[:2], self.window[2:])]
        super().__init__(LeafPicture(self.window, visible, (x, y), self.times))
        sizes = sorted(times)
        requirement = "one of " + ", ".join(map(str, sizes))
        self.leaf_size = NumberControl("leaf size", median_low(sizes), sizes, requirement)
        self.lay_out(self.bind_controls(self.leaf_size.add_class("kd-wide")))

    def list_visits(self, visited: set[Node] | None = None) -> list[Visit]:
        """Traverse the balanced tree to its leaves: only `visited`, or else the visible nodes."""
        visits = [(self.tree.root, self.window, self.tree.n)]
        for node, cell, size in visits:
            if size > self.leaf_size.value:
                sizes = size // 2, (size - 1) // 2
                children = zip((node.left, node.right), split_cell(cell, node), sizes)
                visits += [
                    (child, box, child_size)
                    for child, box, child_size in children
                    if child
                    and (child in visited if visited else has_intersection(box, self.window))
                ]
        return visits

    def draw_state(self) -> tuple[str, str]:
        size, searches = self.leaf_size.value, list(map(self.list_visits, self.visited_sets))
        visible = self.list_visits()
        # A visit to a leaf computes a distance per point, and any other visit computes one.
        self.picture.update_artists(
            [compute_split_segment(cell, node) for node, cell, n in visible if n > size],
            [cell for _, cell, n in searches[0] if n <= size],
            [x.point for node, _, n in searches[0] for x in (walk(node) if n <= size else [node])],
            (size, self.times[size]),
        )
        node_count = round(fmean(map(len, searches)))
        distance_count = round(fmean(sum(n if n <= size else 1 for *_, n in s) for s in searches))
        sentence = (
            f"At leaf size {size:,} the average query visits {format_count(node_count, 'node')} "
            f"and computes {format_count(distance_count, 'distance')}."
        )
        best_size = min(self.times, key=self.times.__getitem__)
        facts = {
            "Time": f"{format_number(self.times[size], 3)} µs per query",
            "Fastest": f"{format_number(self.times[best_size], 3)} µs, at leaf size {best_size:,}",
        }
        return sentence, render_facts(facts)
