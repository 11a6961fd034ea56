"""Records a call that may build or modify a tree: the fields of every node, at every step."""

from typing import Any, override

from kdlesson.build import Node
from kdlesson.exercises.runtime.recording import LINE_EVENTS, Recording, Step, capture_value


def is_node(value: object) -> bool:
    """Return whether `value` has the fields of a Node. A learner may define their own class."""
    return hasattr(value, "point") and all(hasattr(value, n) for n in ("axis", "left", "right"))


class TreeRecording(Recording):
    """A recording that also copies the nodes, and formats `args`, at each step."""

    def __init__(self, function: Any, args: tuple[Any, ...], max_lines: int) -> None:
        self.nodes: dict[int, Any] = {}  # by id: every node that a variable has reached
        self.copies: list[dict[int, Node]] = []
        self.argument_texts: list[list[str]] = []
        super().__init__(function, args, max_lines, LINE_EVENTS)

    def add_nodes(self, *values: Any) -> None:
        for value in values:
            if id(value) not in self.nodes and is_node(value):
                self.nodes[id(value)] = value
                self.add_nodes(value.left, value.right)

    @override
    def add_step(self, step: Step) -> None:
        super().add_step(step)
        values = [value for frame in step.snapshot for value in frame.variables.values()]
        for value, _, _ in filter(None, [*values, step.result]):
            self.add_nodes(value, *value[:3] if type(value) is tuple or type(value) is list else ())
            self.add_nodes(*getattr(value, "__dict__", {}).values())  # as in `self.root`
        self.add_nodes(*(child for n in self.nodes.values() for child in (n.left, n.right)))
        copies = {key: Node(n.point, n.axis, n.left, n.right) for key, n in self.nodes.items()}
        for copy in copies.values():
            copy.left, copy.right = (copies.get(id(n), n) for n in (copy.left, copy.right))
        self.copies.append(copies)
        self.argument_texts.append([capture_value(arg).text for arg in self.args])

    def get_value_at(self, index: int, value: Any) -> Any:
        """Return `value` as it was at step `index`, or None for a node that did not exist yet."""
        return self.copies[index].get(id(value)) if is_node(value) else value
