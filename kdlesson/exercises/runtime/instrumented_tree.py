"""Copies of a tree for learner code: a plain copy, and one that records accesses to its nodes."""

import sys
from collections.abc import Callable
from types import MemberDescriptorType
from typing import Any

from kdlesson.build import Node, walk
from kdlesson.exercises.runtime.limits import (
    CodeOrigin,
    classify_file,
)
from kdlesson.geometry import Point

# The slot descriptors read a node's fields without recording an access.
SLOTS = {name: vars(Node)[name] for name in ("point", "axis", "left", "right", "index")}
# The modules of `outline` and `tree_text`. Printing a whole tree with them visits no node.
FORMATTING_MODULES = "kdlesson.exercises.values", "kdlesson.formatting"


def copy_tree(root: Node | None, node_type: type[Node] = Node) -> dict[Any, Any]:
    """Map each node to its copy, and None to None."""
    copies: dict[Any, Any] = {None: None}
    for node in reversed(list(walk(root))):  # children before their parent
        copies[node] = node_type(
            node.point, node.axis, copies[node.left], copies[node.right], node.index
        )
    return copies


def copy_root(root: Node | None) -> Any:
    """Return the root of a copy of the tree."""
    return copy_tree(root)[root]


class PointAccess:
    """One evaluation of `node.point`. It is a read unless the point was only converted to text.

    `math.dist` reads a tuple without calling any of its methods, so uses cannot be observed. But a
    point that is freed by the instruction that formats it was in no variable, and so had no use.
    """

    is_read = True
    format_site: tuple[int, int] | None = None
    axes: frozenset[int] = frozenset()  # the coordinates that were selected by index

    def __init__(self, node: Node) -> None:
        self.node = node


def get_current_site() -> tuple[int, int]:
    """Return the id and the instruction offset of the innermost frame outside any library."""
    frame = sys._getframe()
    while frame.f_back and classify_file(frame.f_code.co_filename) is CodeOrigin.LIBRARY:
        frame = frame.f_back
    return id(frame), frame.f_lasti


def format_instrumented_point(point: Any) -> str:
    point.access.format_site = get_current_site()
    return tuple.__repr__(point)


def finalize_point(point: Any) -> None:
    if point.access.format_site:
        point.access.is_read = point.access.format_site != get_current_site()


def get_coordinate(point: Any, index: int | slice) -> Any:
    if type(index) is int:
        point.access.axes |= {index}
    return tuple.__getitem__(point, index)


# The instrumented types are named "tuple" and "Node", so that error messages do not change.
InstrumentedPoint = type(
    "tuple",
    (tuple,),
    {
        "__module__": "builtins",  # or reprlib would not truncate it as it does a tuple
        "__repr__": format_instrumented_point,  # also `str` and f-strings
        "__del__": finalize_point,
        "__reduce__": lambda point: (tuple, (tuple(point),)),  # a copy is a plain tuple
        "__getitem__": get_coordinate,
        "access": PointAccess(Node((), 0)),  # for `type(point)(...)`
    },
)


class InstrumentedTree:
    """A copy of a tree, at `root`. Accesses to it are recorded against the original nodes."""

    def __init__(
        self, root: Node | None, on_access: Callable[[PointAccess], None] | None = None
    ) -> None:
        self.on_access = on_access
        self.is_paused = False  # while true, reading a point is not recorded
        self.accesses: list[PointAccess] = []
        self.expanded_nodes: set[Node | None] = set()  # those whose `left` or `right` was read
        self.has_initial_traversal = False  # every node was expanded before the first access
        members = {
            "__slots__": (),
            "point": property(self.read_point, SLOTS["point"].__set__),
            "left": self.instrument_child(SLOTS["left"]),
            "right": self.instrument_child(SLOTS["right"]),
        }
        copies = copy_tree(root, type("Node", (Node,), members))
        self.originals: dict[Node, Node] = dict(zip(copies.values(), copies))
        self.root = copies[root]

    def instrument_child(self, slot: MemberDescriptorType) -> property:
        def get_child(copy: Node) -> Node | None:
            self.expanded_nodes.add(self.originals.get(copy))
            return slot.__get__(copy)

        return property(get_child, slot.__set__)

    def read_point(self, copy: Node) -> Point:
        point = SLOTS["point"].__get__(copy)
        module_name = sys._getframemodulename(1) or ""
        if (
            self.is_paused
            or copy not in self.originals
            or module_name.startswith(FORMATTING_MODULES)
        ):
            return point
        if not self.accesses and len(self.expanded_nodes) == len(self.originals) - 1:
            self.has_initial_traversal, self.expanded_nodes = True, set()
        access = PointAccess(self.originals[copy])
        self.accesses.append(access)
        if isinstance(point, tuple):
            point = InstrumentedPoint(point)
            point.access = access
        if self.on_access:
            self.on_access(access)
        return point

    @property
    def reads(self) -> list[Node]:
        """The node of every read, in order, with repeats."""
        return [access.node for access in self.accesses if access.is_read]

    @property
    def entered(self) -> set[Node | None]:
        """The nodes that were searched. An initial traversal, as for a parent table, is ignored."""
        return self.expanded_nodes.union(self.reads if self.has_initial_traversal else ())

    def list_visited_nodes(self) -> list[Node]:
        """List the distinct nodes that were read, in order of first read."""
        return list(dict.fromkeys(self.reads))
