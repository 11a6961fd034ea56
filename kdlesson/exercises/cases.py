"""Simplifications of a case, largest reduction first. The type of a value decides its role.

A list has one row per point, so lists of equal length lose rows together. A tuple of numbers is
a point, an int is a count such as K, a float is a length, and a Node is a tree.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import product
from typing import Any

from kdlesson.build import Node, walk
from kdlesson.exercises.runtime.instrumented_tree import copy_tree
from kdlesson.exercises.values import is_point
from kdlesson.geometry import Point

type Case = dict[str, Any]  # arguments by name; the parameter `root` is built from "points"

MAX_DRAWN_POINTS = 15

# The lists in `kdlesson.datasets` may have been mutated by a learner's code, so cases use these.
EXAMPLE_A = [(5, 7), (3, 8), (6, 3), (8, 5), (15, 6), (10, 4), (12, 13), (9, 10), (11, 14)]
EXAMPLE_B = [(2, 3), (5, 4), (9, 6), (4, 7), (8, 1), (7, 2)]


def get_case_size(case: Case) -> int:
    return max((len(value) for value in case.values() if isinstance(value, list)), default=0)


def count_repeats(columns: Iterable[Sequence[float]]) -> int:
    """Count the values that repeat within their column. Irrelevant ties obscure an example."""
    return sum(len(column) - len(set(column)) for column in columns)


def list_case_points(case: Case) -> list[Point]:
    rows = [row for value in case.values() for row in (value if type(value) is list else [value])]
    return list(filter(is_point, rows))


def map_points(case: Case, transform: Callable[..., Point], *args: Any) -> Case:
    """Return `case` with each point replaced by `transform(point, *args)`."""

    def map_value(value: Any) -> Any:
        if type(value) is list:
            return list(map(map_value, value))
        return transform(value, *args) if is_point(value) else value

    return {name: map_value(value) for name, value in case.items()}


def simplify_case(case: Case) -> Iterator[Case]:
    yield from remove_rows(case)
    for name, value in case.items():
        if type(value) is int:
            yield from (case | {name: n} for n in sorted({1, 2, value - 1}) if 0 < n < value)
        elif isinstance(value, Node):
            yield from (case | {name: root} for root in remove_subtrees(value))
    # Moving the points of an explicit tree would break its invariant.
    if not any(isinstance(value, Node) for value in case.values()):
        yield from remove_axes(case)
        yield from simplify_numbers(case)


def remove_rows(case: Case) -> Iterator[Case]:
    """Remove each half of the rows, then each quarter, and so on down to single rows."""
    lists = {name: value for name, value in case.items() if isinstance(value, list)}
    for row_count in sorted({len(rows) for rows in lists.values()}, reverse=True):
        for chunk_size in (row_count >> shift for shift in range(1, row_count.bit_length())):
            for start in range(0, row_count, chunk_size):
                yield case | {
                    name: rows[:start] + rows[start + chunk_size :]
                    for name, rows in lists.items()
                    if len(rows) == row_count
                }


def remove_subtrees(root: Node) -> Iterator[Node]:
    for node, side in product(walk(root), ("left", "right")):
        if getattr(node, side):
            copies = copy_tree(root)
            setattr(copies[node], side, None)
            yield copies[root]


def remove_axes(case: Case) -> Iterator[Case]:
    """Remove one axis at a time, down to the two that can be drawn."""
    dimension = min(map(len, list_case_points(case)), default=0)
    for axis in reversed(range(dimension if dimension > 2 else 0)):
        yield map_points(case, lambda point, i: point[:i] + point[i + 1 :], axis)


def list_simpler_numbers(x: float) -> list[float]:
    """Return numbers near `x` with a shorter repr, or an equally short one and nearer to 0."""
    if not abs(x) < 1e15:
        return []
    integers = round(x), int(x), int(x) + 1, int(x / 2), int(x) - 1 if x > 1 else 0
    options = dict.fromkeys([*integers, *(round(x, digits) for digits in (1, 2, 3))])
    return [y for y in options if measure_complexity([y]) < measure_complexity([x])]


def measure_complexity(numbers: Sequence[float]) -> tuple[int, float]:
    """Return the total length and the total magnitude of `numbers`."""
    return sum(len(repr(x)) for x in numbers), sum(map(abs, numbers))


def list_coordinates(case: Case) -> list[float]:
    return [x for point in list_case_points(case) for x in point]


def get_max_digit_count(case: Case) -> int:
    return max((len(repr(x)) for x in list_coordinates(case)), default=0)


def scale_point(point: Point, factor: float, digits: int | None) -> Point:
    return tuple(round(x * factor, digits) if abs(x) < 1e15 else x for x in point)


def rank_coordinates(point: Point, columns: list[Sequence[float]]) -> Point:
    return tuple(len({y for y in column if y < x}) for x, column in zip(point, columns))


def translate_to_origin(point: Point, columns: list[Sequence[float]]) -> Point:
    return tuple(round(x - min(column), 9) for x, column in zip(point, columns))


def replace_coordinate(point: Point, axis: int, old: float, new: float) -> Point:
    return tuple(new if (i, x) == (axis, old) else x for i, x in enumerate(point))


def simplify_numbers(case: Case) -> Iterator[Case]:
    """Change all coordinates, then one value at a time. Equal coordinates stay equal."""
    points = list_case_points(case)
    columns, has_one_dimension = list(zip(*points)), len(set(map(len, points))) == 1
    transforms: list[Any] = [
        *[(rank_coordinates, columns), (translate_to_origin, columns)] * has_one_dimension,
        *[(scale_point, factor, None) for factor in (0.1, 0.2, 0.5, 1, 10, 30, 100)],
        *[(scale_point, 10, 1), (scale_point, 1, 1), (scale_point, 1, 2)],
    ]
    for changed in (map_points(case, *transform) for transform in transforms):
        if measure_complexity(list_coordinates(changed)) < measure_complexity(
            list_coordinates(case)
        ):
            yield changed
    for axis, old in dict.fromkeys(pair for point in points for pair in enumerate(point)):
        for new in list_simpler_numbers(old):
            yield map_points(case, replace_coordinate, axis, old, new)
    for name, value in case.items():
        if type(value) is float:
            yield from (case | {name: float(x)} for x in list_simpler_numbers(value) if x != value)
