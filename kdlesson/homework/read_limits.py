"""Counts the nodes that an answer reads, for hidden tests and visible checks alike."""

from collections.abc import Callable

from kdlesson.build import Node
from kdlesson.exercises.exercise import Function
from kdlesson.exercises.runtime.instrumented_tree import InstrumentedTree
from kdlesson.exercises.runtime.limits import run_with_limits

MAX_LINES_PER_CALL = 300_000  # on about 1,000 points
NODE_LIMIT_TEXT = "Full credit requires at most 200 visited nodes per call."


def reads(function: Function, root: Node | None, *args: object) -> list[Node]:
    """Call `function(copy of root, *args)`, and return one node for each read of `node.point`."""
    instrumented_tree = InstrumentedTree(root)
    function(instrumented_tree.root, *args)
    return instrumented_tree.reads


def nodes_read(function: Function, root: Node | None, *args: object) -> int:
    """Return the number of distinct nodes whose point `function(root, *args)` reads."""
    return len(set(reads(function, root, *args)))


class CallFailedError(Exception):
    """The student's function raised an exception or exceeded a runtime limit."""


def describe_reads(
    function: Function,
    measure: Callable[[Function], float],
    *,
    limit: float,
    context: str,
    unit: str,
) -> str:
    """Return a sentence that compares `measure(function)` with the `limit` of a hidden test.

    Each call of `function` runs under the runtime limits. `context` describes the input, and `unit`
    is a format such as "{:,} nodes".
    """

    def call_with_limits(*args: object) -> None:
        if run_with_limits(function, args, MAX_LINES_PER_CALL).error:
            raise CallFailedError

    limit_text = f"the limit of {unit.split()[0].format(limit)}"
    try:
        measurement = measure(call_with_limits)
    except CallFailedError:
        return f"{context} it crashed or ran too long, so it will not get full credit."
    verdict = (
        f"within {limit_text} for full credit"
        if measurement <= limit
        else f"over {limit_text}, so it will not get full credit"
    )
    return f"{context} it visits {unit.format(measurement)}. That is {verdict}."
