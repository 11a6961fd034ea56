"""Lesson 06: the orthogonal range search."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import compress, product
from operator import le, lt
from random import Random
from typing import Any, override

from kdlesson.build import Node, walk
from kdlesson.exercises.attempt import Attempt
from kdlesson.exercises.cases import EXAMPLE_A
from kdlesson.exercises.catalog._base import LessonExercise
from kdlesson.exercises.diagnosis.narrowing import NO_TIES, OFF_THE_CUT, PLANE
from kdlesson.exercises.exercise import (
    Case,
    Fault,
    Function,
    Mistake,
    Trial,
    random_points,
)
from kdlesson.exercises.tree_exercise import TreeExercise
from kdlesson.exercises.trees import check_point_counts
from kdlesson.exercises.values import SEQUENCE_TYPES, format_value, require_type, to_point
from kdlesson.formatting.numbers import get_axis_name
from kdlesson.geometry import Point
lazy from kdlesson.figures.box import BoxPicture, draw_box_answer
lazy from kdlesson.figures.picture import Picture

SECTION = 'lesson 06, "Boxes"'


def in_box(root: Node | None, low: Point, high: Point) -> list[Point]:
    if root is None:
        return []
    point, axis = root.point, root.axis
    found = [point] if all(a <= x <= b for a, x, b in zip(low, point, high)) else []
    if low[axis] <= point[axis]:  # the box reaches the left subtree, including the split
        found += in_box(root.left, low, high)
    if point[axis] <= high[axis]:
        found += in_box(root.right, low, high)
    return found


def create_mutant(
    contains: Callable[[Node, Point, Point], bool] = lambda node, low, high: (
        all(map(le, low, node.point)) and all(map(le, node.point, high))
    ),
    visits: Callable[[float, float, float], tuple[bool, bool]] = lambda low, split, high: (
        low <= split,
        split <= high,
    ),
    stops_outside: bool = False,
) -> Function:
    """Return `in_box` with one decision replaced. The defaults are correct."""

    def search_box(node: Node | None, low: Point, high: Point) -> list[Point]:
        if node is None:
            return []
        found = [node.point] if contains(node, low, high) else []
        if found or not stops_outside:
            selected = visits(low[node.axis], node.point[node.axis], high[node.axis])
            for child in compress((node.left, node.right), selected):
                found += search_box(child, low, high)
        return found

    return search_box


def count_points(points: Any) -> Counter[Point]:
    return Counter(map(to_point, require_type(points, SEQUENCE_TYPES)))


def is_none_used_as_list(attempt: Attempt, failure: Trial) -> bool:
    """Return whether the function returns None for an empty tree, and then fails on that None."""
    error = failure.outcome.error
    if not (isinstance(error, TypeError) and "NoneType" in str(error)):
        return False
    outcome = attempt.run(failure.case | {"points": []}).outcome
    return outcome.value is None and not outcome.error


class InBox(TreeExercise, LessonExercise):
    returns = "a list of the points with low ≤ point ≤ high on every axis, in any order"
    allowance = 3  # every search that prunes visits the same nodes, in whatever order
    narrowings = (
        PLANE,
        NO_TIES,
        OFF_THE_CUT._replace(description="when no edge of the box is on a splitting plane"),
    )
    mistakes = [
        Mistake(
            "open-box",
            "A point on the edge of the box is in the box.",
            "Look at the comparisons that decide whether to keep a point.",
            SECTION,
            like=[
                create_mutant(
                    lambda node, low, high: all(a < x < b for a, x, b in zip(low, node.point, high))
                ),
                create_mutant(
                    lambda node, low, high: all(
                        a <= x < b for a, x, b in zip(low, node.point, high)
                    )
                ),
                create_mutant(
                    lambda node, low, high: all(
                        a < x <= b for a, x, b in zip(low, node.point, high)
                    )
                ),
            ],
        ),
        Mistake(
            "misses-ties",
            "It misses a subtree whose splitting plane the box only touches. Either subtree "
            "may hold ties.",
            "Look at the comparisons that decide whether to visit a child.",
            SECTION,
            like=[
                create_mutant(visits=lambda low, split, high: (low < split, split < high)),
                create_mutant(visits=lambda low, split, high: (low <= split, split < high)),
                create_mutant(visits=lambda low, split, high: (low < split, split <= high)),
            ],
        ),
        Mistake(
            "tests-one-axis",
            "It keeps a point that is in range on its node's axis. A point is in the box only if "
            "it is in range on every axis.",
            "`all(...)` over `zip(low, point, high)` looks at each axis.",
            SECTION,
            like=[
                create_mutant(
                    lambda node, low, high: (
                        low[node.axis] <= node.point[node.axis] <= high[node.axis]
                    )
                )
            ],
        ),
        Mistake(
            "compares-tuples",
            "It compares whole tuples, where the second coordinate only breaks a tie in the "
            "first: `(0, 0) <= (1, 99) <= (2, 2)` is true.",
            "Compare one axis at a time.",
            SECTION,
            like=[create_mutant(lambda node, low, high: low <= node.point <= high)],
        ),
        Mistake(
            "one-side",
            "It never returns points from both subtrees of a node. A box can straddle a splitting "
            "plane, and then both may hold answers.",
            "Are your two tests an `if` and an `elif`?",
            SECTION,
            like=[
                create_mutant(visits=lambda low, split, high: (low <= split, low > split)),
                create_mutant(visits=lambda low, split, high: (low < split, low >= split)),
                create_mutant(visits=lambda low, split, high: (high < split, high >= split)),
                create_mutant(visits=lambda low, split, high: (high <= split, high > split)),
            ],
        ),
        Mistake(
            "stops-outside",
            "It returns nothing from below a node whose point is outside the box. That node's "
            "subtrees can still hold answers.",
            "Whether to visit a child depends on the splitting plane alone.",
            SECTION,
            like=[
                create_mutant(stops_outside=True),
                create_mutant(visits=lambda *_: (True, True), stops_outside=True),
            ],
        ),
        Mistake(
            "drops-results",
            "Only the root's point ever comes back. What is found below it must reach the list "
            "that you return.",
            "Each recursive call returns a list. What happens to it?",
            SECTION,
            like=[create_mutant(visits=lambda *_: (False, False))],
        ),
        Mistake(
            "none-for-empty",
            "For an empty child you return None, and the caller then uses that as a list. Every "
            "call must return a list, even when it finds nothing.",
            "A bare `return` returns None. Which list holds the points of an empty tree?",
            SECTION,
            fits=is_none_used_as_list,
        ),
        Mistake(
            "no-pruning",
            "It visits every node. If the whole box lies on one side of a splitting plane, the "
            "subtree on the other side can be pruned.",
            "Compare the split with `low` and `high` on the node's axis before each call.",
            SECTION,
            wastes=lambda trials: all(len(t.reads) == len(list(walk(t.root))) for t in trials),
        ),
    ]

    @override
    def cases(self, rng: Random) -> Iterator[Case]:
        yield {"points": EXAMPLE_A, "low": (4, 2), "high": (11, 6)}
        yield {"points": EXAMPLE_A, "low": (20, 20), "high": (30, 30)}
        for d in (2, 1, 3, 4):
            # A report shows unnecessary visits on a medium-sized case, and can draw only 2-D ones.
            for n in (1, 2, 3, 4, 5, 7, 10, 15, 30) * 5 if d == 2 else (1, 2, 3, 5, 30) * 3:
                points = list(dict.fromkeys(random_points(rng, n, d, 5, grid=True)))
                low, high = zip(*[sorted(rng.sample(range(6), 2)) for _ in range(d)])
                yield {"points": points, "low": low, "high": high}
        yield {"points": [(1, 1), (1, 1), (1, 1), (3, 2)], "low": (0, 0), "high": (2, 2)}
        yield {"points": [(1, 0), (1, 1), (1, 2), (3, 1)], "low": (1, 1), "high": (1, 1)}
        yield {"points": [(-0.5, 0.25), (-1.5, 0.1), (0.2, -3)], "low": (-1, -4), "high": (0.1, 1)}
        for d, n, is_unbalanced in product((2, 2, 2, 3), (1, 2, 3, 4, 5, 7), (False, True)):
            a, b, *points = zip(*(rng.sample(range(n + 2), n + 2) for _ in range(d)))  # no ties
            low, high = tuple(map(min, a, b)), tuple(map(max, a, b))
            yield {"points": points, "low": low, "high": high, "is_unbalanced": is_unbalanced}
        for n in (2, 3, 4, 5) * 4:  # boxes that end near the origin
            yield {"points": random_points(rng, n, 2, side=-4), "low": (-3, -3), "high": (0, 0.5)}

    @override
    def work_cases(self, rng: Random) -> Iterator[Case]:
        points = random_points(rng, 1000, 2)
        for x, y in random_points(rng, 8, 2, side=9):
            yield {"points": points, "low": (x, y), "high": (x + 0.5, y + 0.5)}

    @override
    def valid(self, case: Case) -> bool:
        """Require distinct points and a box of positive width, which are easier to read."""
        points = case["points"]
        return 0 < len(points) == len(set(points)) and all(map(lt, case["low"], case["high"]))

    @override
    def agree(self, a: object, b: object) -> bool:
        return count_points(a) == count_points(b)

    @override
    def judge(self, case: Case, result: object) -> Fault | None:
        actual, expected = count_points(result), count_points(self.expected(case))
        fault = check_point_counts(f"Its result {format_value(result)}", actual, expected)
        point = fault.points[0] if fault else ()
        for axis, (low, x, high) in enumerate(zip(case["low"], point, case["high"])):
            if fault and not low <= x <= high:
                name = get_axis_name(axis, len(point))
                return fault._replace(text=f"{fault.text} Its {name} is outside the box.")
        return fault

    @override
    def picture(self, trial: Trial) -> Picture | None:
        root, low, high = self.create_arguments(trial.case)
        kind = trial.fault and trial.fault.kind
        if kind in ("loses-point", "extra-point"):
            return draw_box_answer(root, low, high, count_points(trial.outcome.value))
        if kind == "waste" and len(low) == 2:
            picture, expected = BoxPicture(root, low, high), self.expected(trial.case)
            picture.update_artists(
                low, high, [node for node in walk(root) if node.point in expected]
            )
            picture.alt = "What a search that prunes would visit"
            return picture
        return None


EXERCISE = InBox(in_box)
