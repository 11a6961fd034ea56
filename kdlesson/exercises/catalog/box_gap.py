"""Lesson 08: the minimum distance from a query to a box (MINDIST)."""

import math
from collections.abc import Callable, Iterator
from operator import le
from random import Random
from typing import override

from kdlesson.exercises.catalog._base import LessonExercise
from kdlesson.exercises.exercise import Case, Function, Mistake, random_points
from kdlesson.geometry import Point

SECTION = 'lesson 08, "Boxes instead of planes"'


def box_gap(query: Point, low: Point, high: Point) -> float:
    total = 0.0
    for axis in range(len(query)):
        nearest = min(max(query[axis], low[axis]), high[axis])  # clamped to the box
        total += (query[axis] - nearest) ** 2
    return math.sqrt(total)


def create_mutant(
    axis_gap: Callable[[float, float, float], float] = lambda x, low, high: max(
        low - x, 0, x - high
    ),
    combine: Callable[[list[float]], float] = lambda gaps: math.hypot(*gaps),
) -> Function:
    """Return `box_gap` with a different `axis_gap`, or a different way to `combine` the gaps."""
    return lambda query, low, high: combine(list(map(axis_gap, query, low, high)))


class BoxGap(LessonExercise):
    returns = "the minimum distance from the query to the box, a number"
    mistakes = [
        Mistake(
            "nearest-corner",
            "This is the distance to the nearest corner: every axis adds the distance to a face, "
            "even where the query is between the two. A bound that is too large prunes answers.",
            "What should an axis add when the query lies between low and high on it?",
            SECTION,
            like=[create_mutant(lambda x, low, high: min(abs(x - low), abs(x - high)))],
        ),
        Mistake(
            "to-center",
            "This is the distance to the center of the box. A point in the box can be nearer than "
            "that, so the search would prune answers.",
            "Find the point of the box that is nearest to the query, one axis at a time.",
            SECTION,
            like=[create_mutant(lambda x, low, high: x - (low + high) / 2)],
        ),
        Mistake(
            "one-wall",
            "Only one of the two faces on each axis counts. The query may be below low, or above "
            "high.",
            "There are three cases on each axis.",
            SECTION,
            like=[
                create_mutant(lambda x, low, high: max(low - x, 0)),
                create_mutant(lambda x, low, high: max(x - high, 0)),
            ],
        ),
        Mistake(
            "one-axis",
            "This is the gap along one axis alone. It is safe to prune with, but a box does "
            "better because every axis adds to the distance.",
            "Join the gaps along the axes as Pythagoras would.",
            SECTION,
            like=[create_mutant(combine=max), create_mutant(combine=lambda gaps: gaps[-1])],
        ),
        Mistake(
            "adds-gaps",
            "This is the sum of the gaps, the Manhattan distance. It can exceed the Euclidean "
            "distance to the box, so the search would prune answers.",
            "Gaps of 3 and 4 make a distance of 5.",
            SECTION,
            like=[create_mutant(combine=sum)],
        ),
        Mistake(
            "no-root",
            "This is the square of the distance, and the search compares it with a plain radius.",
            "Gaps of 3 and 4 make a distance of 5.",
            SECTION,
            like=[create_mutant(combine=lambda gaps: math.hypot(*gaps) ** 2)],
        ),
    ]

    @override
    def cases(self, rng: Random) -> Iterator[Case]:
        for query in (1, 1), (5, 2), (10, 11), (5, 6), (4, 6), (9, 6):
            yield {"query": query, "low": (4, 5), "high": (7, 7)}
        yield {"query": (-1, 0.5), "low": (-3, -2), "high": (-3, -2)}
        for low in (0, 0), (0.5, 0.5):  # a bound that is falsy, and one that is no integer
            yield {"query": (-3, -3), "low": low, "high": (2, 2)}
        for d in (2, 3, 1, 5) * 20:
            query, *corners = random_points(rng, 3, d)
            low, high = zip(*map(sorted, zip(*corners)))
            yield {"query": query, "low": low, "high": high}

    @override
    def valid(self, case: Case) -> bool:
        return all(map(le, case["low"], case["high"]))

    @override
    def simpler(self, case: Case) -> Iterator[Case]:
        # Shrinking would collapse the box of the first cases, which are easy to draw, to a point.
        return iter(()) if case["low"] == (4, 5) else super().simpler(case)


EXERCISE = BoxGap(box_gap)
