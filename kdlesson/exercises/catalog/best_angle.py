"""Lesson 10: the rotation step of ICP, in the plane."""

import math
from collections.abc import Iterator
from functools import partial
from random import Random
from typing import Any, override

import numpy as np

from kdlesson.exercises.catalog._base import FixedCaseExercise, LessonExercise
from kdlesson.exercises.exercise import Case, Fault, Function, Mistake, random_points
from kdlesson.geometry import Point

SECTION = 'lesson 10, "Finding the rotation"'


def best_angle(source: list[Point], target: list[Point]) -> float:
    centered_source = np.array(source) - np.mean(source, axis=0)
    centered_target = np.array(target) - np.mean(target, axis=0)
    cross = dot = 0.0
    for (x, y), (u, v) in zip(centered_source, centered_target):
        cross += x * v - y * u
        dot += x * u + y * v
    return math.atan2(cross, dot)


def compute_mutant(source: list[Point], target: list[Point], get_center: Function) -> float:
    """Mutant of `best_angle` that centers each list on `get_center(points)`."""
    a, b = (np.array(points) - get_center(points) for points in (source, target))
    return float(np.angle(np.vdot(a @ (1, 1j), b @ (1, 1j))))  # the points as complex numbers


class BestAngle(FixedCaseExercise, LessonExercise):
    returns = "the counterclockwise angle from source to target, in radians"
    mistakes = [
        Mistake(
            "not-centered",
            "This is the best rotation about the origin, so a translation between the two lists "
            "changes it. Each list must be centered on its own mean first.",
            "Subtract the mean of `source` from its points, and that of `target` from its points.",
            SECTION,
            like=[partial(compute_mutant, get_center=np.zeros_like)],
        ),
        Mistake(
            "",
            "Each list is centered on one number, the mean of all its x and y values together. "
            "Each axis needs its own mean.",
            "Without `axis=0`, `np.mean` averages every element of the array.",
            SECTION,
            like=[partial(compute_mutant, get_center=np.mean)],
        ),
        Mistake(
            "reversed-angle",
            "The sign is reversed: this angle rotates `target` onto `source`.",
            "From (1, 0) to (0, 1) is counterclockwise, so its cross product must be positive.",
            SECTION,
            like=[lambda source, target: best_angle(target, source)],
        ),
        Mistake(
            "wrong-quadrant",
            "Rotations of more than 90° are off by 180°. The ratio of the two sums is the same "
            "for opposite directions.",
            "`math.atan2` takes the two sums separately, and so keeps their signs.",
            SECTION,
            like=[lambda source, target: math.atan(math.tan(best_angle(source, target)))],
        ),
        Mistake(
            "in-degrees",
            "This is the right angle in degrees, and the result must be in radians.",
            section=SECTION,
            like=[lambda source, target: math.degrees(best_angle(source, target))],
        ),
    ]

    @override
    def cases(self, rng: Random) -> Iterator[Case]:
        yield {"source": [(-1, 0), (1, 0)], "target": [(-1, -1), (1, 1)]}
        yield {"source": [(0, 0), (2, 0)], "target": [(5, 1), (7, 3)]}
        yield {"source": [(0, 0), (2, 0)], "target": [(3, 0), (1, 2)]}
        for n in range(3, 30):
            yield {"source": random_points(rng, n, 2), "target": random_points(rng, n, 2)}
        # One of the two sums is 0 for the first two, and the mean is no integer for the last.
        for target in [(0, 0), (0, 2)], [(2, 0), (0, 0)], [(3, 0), (2, 3)]:
            yield {"source": [(0, 0), (2, 0)], "target": target}

    @override
    def agree(self, a: float, b: Any) -> bool:
        """Return whether the angles give the same rotation."""
        is_angle = isinstance(b, float | int) and math.isfinite(b)
        return is_angle and abs(math.remainder(a - b, math.tau)) < 1e-9

    @override
    def judge(self, case: Case, result: object) -> Fault | None:
        return None if self.agree(self.expected(case), result) else super().judge(case, result)


EXERCISE = BestAngle(best_angle)
