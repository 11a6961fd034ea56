"""Black-box analysis of one search: the nodes that it read, against the true neighbors."""

import math
from collections import Counter
from collections.abc import Iterator
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple

from kdlesson.build import Node, walk
from kdlesson.exercises.attempt import Attempt
from kdlesson.exercises.exercise import Case, Trial
from kdlesson.exercises.values import (
    SEQUENCE_TYPES,
    is_oversized,
    remove_placeholders,
    require_type,
    to_point,
)
from kdlesson.geometry import Point


def get_near_and_far(node: Node, query: Point) -> tuple[Node | None, Node | None]:
    """Return the near child and the far child of `node`."""
    is_left = query[node.axis] < node.point[node.axis]
    return (node.left, node.right) if is_left else (node.right, node.left)


def require_points(case: Case, result: Any) -> list[Point]:
    """Return the points in the `result` of a search on `case`, or raise TypeError."""
    if "k" not in case:
        return [to_point(result)]
    return list(map(to_point, remove_placeholders(require_type(result, SEQUENCE_TYPES))))


def parse_points(case: Case, result: Any) -> list[Point] | None:
    """Return the points in the `result` of a search on `case`, or None if it is malformed."""
    try:
        return None if is_oversized(result) else require_points(case, result)
    except TypeError:
        return None


class StageKind(StrEnum):
    """The values of `Report.lost_at`."""

    NEAR_SIDE = "near-side"  # descending to a near child
    FAR_SIDE = "far-side"  # descending to a far child
    KEEPING = "keeping"  # keeping the neighbor's point until the search returns


class SearchStage(NamedTuple):
    """A stage, at `node`, that a search must pass to return a neighbor."""

    kind: StageKind
    node: Node
    is_passed: bool


class UnnecessaryVisit(NamedTuple):
    """A far child that was entered, though its sibling's subtree has K points within the gap."""

    node: Node
    radius: float  # the K-th distance among those points
    is_radius_known: bool  # those points were read before `node`


class SearchAnalysis:
    """The analysis of an instrumented `trial`.

    A malformed result has no missing neighbors, unless `allow_malformed` treats it as empty.
    """

    def __init__(self, trial: Trial, allow_malformed: bool = False) -> None:
        assert trial.root
        self.trial, self.root, self.reads = trial, trial.root, trial.reads
        self.query, self.k = trial.case["query"], trial.case.get("k", 1)
        self.read_order = {node: index for index, node in enumerate(self.reads)}

        # Among nodes with equal points, match a returned point to a node that was read.
        nodes = sorted(walk(self.root), key=lambda node: node not in self.read_order)
        self.parents = {child: node for node in nodes for child in (node.left, node.right) if child}
        points = parse_points(trial.case, trial.outcome.value)
        unmatched = Counter(points or [])
        self.returned: list[Node] = []
        for node in nodes:
            if unmatched[node.point] > 0:
                unmatched[node.point] -= 1
                self.returned.append(node)

        # Any of several equidistant points is correct, so returned nodes sort first.
        returned = set(self.returned)
        nodes.sort(key=lambda n: (float(f"{self.compute_distance(n):.12g}"), n not in returned))
        self.neighbors = nodes[: self.k]
        has_answer = (points is not None or allow_malformed) and bool(self.reads)
        self.missing = [node for node in self.neighbors if has_answer and node not in returned]

    def compute_distance(self, node: Node) -> float:
        return math.dist(self.query, node.point)

    def compute_radius(self, nodes: list[Node]) -> float:
        """Return the K-th smallest distance among `nodes`, or infinity if there are fewer."""
        distances = sorted(map(self.compute_distance, nodes))
        return distances[self.k - 1] if len(nodes) >= self.k else math.inf

    def compute_gap(self, child: Node) -> float | None:
        """Return the distance to the parent's splitting plane, or None unless `child` is far."""
        if child is self.root:
            return None
        parent = self.parents[child]
        offset = self.query[parent.axis] - parent.point[parent.axis]
        return None if offset and (offset < 0) == (child is parent.left) else abs(offset)

    def get_side(self, child: Node) -> str:
        return "left" if child is self.parents[child].left else "right"

    def get_sibling(self, child: Node) -> Node | None:
        parent = self.parents[child]
        return parent.right if child is parent.left else parent.left

    def get_path(self, node: Node) -> list[Node]:
        """Return the nodes from a child of the root down to `node`."""
        path: list[Node] = []
        while node is not self.root:
            path.insert(0, node)
            node = self.parents[node]
        return path

    def count_returned_copies(self, node: Node) -> int:
        return sum(node.point == other.point for other in self.returned)

    def iter_stages(self, neighbor: Node) -> Iterator[SearchStage]:
        """Yield the stages from the root to `neighbor`."""
        is_returned = neighbor in self.returned
        for node in self.get_path(neighbor):
            is_near = self.compute_gap(node) is None
            # Reading a far child's point, to decide whether to prune, does not search it.
            is_passed = (
                is_returned or node in self.trial.entered or (is_near and node in self.read_order)
            )
            kind = StageKind.NEAR_SIDE if is_near else StageKind.FAR_SIDE
            yield SearchStage(kind, node, is_passed)
        yield SearchStage(StageKind.KEEPING, neighbor, is_returned)

    @cached_property
    def loss(self) -> SearchStage | None:
        """The stage at which the nearest missing neighbor was lost."""
        stages = self.iter_stages(self.missing[0]) if self.missing else ()
        return next((stage for stage in stages if not stage.is_passed), None)

    @property
    def is_rejection(self) -> bool:
        """Whether the nearest missing neighbor was visited, and then not kept."""
        loss = self.loss
        return bool(loss and loss.kind is StageKind.KEEPING and loss.node in self.read_order)

    @cached_property
    def unnecessary_visit(self) -> UnnecessaryVisit | None:
        """The first unnecessary visit. A correct search with a looser bound may make some."""
        for index, node in enumerate(self.reads):
            if node in self.trial.entered and (gap := self.compute_gap(node)):
                near_nodes = list(walk(self.get_sibling(node)))
                read_nodes = [n for n in near_nodes if self.read_order.get(n, math.inf) < index]
                if gap > (radius := self.compute_radius(read_nodes or near_nodes)) * (1 + 1e-9):
                    return UnnecessaryVisit(node, radius, bool(read_nodes))
        return None

    @cached_property
    def events(self) -> list[Node]:
        """The nodes that were read, and the root of each subtree in which none was.

        Such a skipped subtree follows the last read in its parent's subtree.
        """
        last_reads = {  # the highest read index in each subtree
            ancestor: index
            for index, node in enumerate(self.reads)
            for ancestor in [self.root, *self.get_path(node)]
        }
        skips = {
            child: last_reads[node]
            for node in reversed(last_reads)  # children before their parent
            for child in (node.left, node.right)
            if child and child not in last_reads and not self.trial.outcome.error
        }
        sort_keys = self.read_order | skips  # the sort is stable, so a read precedes its skips
        return sorted(sort_keys, key=sort_keys.__getitem__)

    def list_wrong_axes(self, node: Node) -> list[int]:
        """List the coordinates that were indexed in `node.point`, unless one is `node.axis`."""
        accesses = (access for access in self.trial.accesses if access.node is node)
        axes = {axis % len(node.point) for access in accesses for axis in access.axes}
        return [] if node.axis in axes else sorted(axes)

    def list_neighbors_in(self, subtree: Node) -> list[Node]:
        return [node for node in self.neighbors if subtree in self.get_path(node)]

    def is_loss_event(self, node: Node) -> bool:
        """Return whether the event `node` reads a missing neighbor, or skips a neighbor."""
        return (
            node in self.missing if node in self.read_order else bool(self.list_neighbors_in(node))
        )


def list_searches(attempt: Attempt) -> list[SearchAnalysis]:
    """Analyze the search of `attempt` on each case on which it returns."""
    return [SearchAnalysis(trial) for trial in attempt.case_trials if not trial.outcome.error]
