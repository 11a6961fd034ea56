"""Lesson 06: from latitude and longitude to a point in 3-D."""

from collections.abc import Iterator
from itertools import permutations
from math import cos, degrees, radians, sin
from random import Random
from typing import override

from kdlesson.exercises.catalog._base import FixedCaseExercise, LessonExercise
from kdlesson.exercises.exercise import Case, Fault, Mistake
from kdlesson.exercises.values import format_value, is_equivalent, to_point
from kdlesson.geometry import Point

SECTION = 'lesson 06, "Change the points, not the search"'


def unit_vector(lat: float, lon: float) -> Point:
    lat, lon = radians(lat), radians(lon)
    radius = cos(lat)  # of the circle of latitude
    return radius * cos(lon), radius * sin(lon), sin(lat)


class UnitVector(FixedCaseExercise, LessonExercise):
    returns = "the point (x, y, z) of the unit sphere at that latitude and longitude"
    mistakes = [
        Mistake(
            "degrees",
            "The angles come in degrees, but `sin` and `cos` take radians. Both angles need "
            "converting.",
            "`math.radians` converts one.",
            SECTION,
            like=[
                lambda lat, lon: unit_vector(degrees(lat), degrees(lon)),
                lambda lat, lon: unit_vector(lat, degrees(lon)),
                lambda lat, lon: unit_vector(degrees(lat), lon),
            ],
        ),
        Mistake(
            "cylinder",
            "Your points lie on a cylinder: every circle of latitude is as wide as the equator. "
            "On a sphere the circles shrink towards the poles, which is what brings places there "
            "close together.",
            "What is the radius of the circle at latitude 60°? And at 90°?",
            SECTION,
            like=[lambda lat, lon: (cos(radians(lon)), sin(radians(lon)), sin(radians(lat)))],
        ),
        Mistake(
            "angle-from-pole",
            "That is the physicists' formula, whose angle is measured down from the pole. "
            "Latitude is measured up from the equator.",
            "At latitude 0 the height z must be 0. Is that a sine or a cosine?",
            SECTION,
            like=[lambda lat, lon: unit_vector(90 - lat, lon)],
        ),
        Mistake(
            "swapped-angles",
            "Latitude and longitude have changed places. Latitude, the first argument, sets the "
            "height; longitude turns the point around the z axis.",
            "z must not depend on `lon`.",
            SECTION,
            like=[lambda lat, lon: unit_vector(lon, lat)],
        ),
        Mistake(
            "other-axes",
            "Your three numbers are right, in another order. The distances would be right too, "
            "but your queries could not be used with a tree of our points.",
            "(0, 0) is on the x axis, (0, 90) on the y axis, and the North Pole on the z axis.",
            SECTION,
            like=[
                lambda lat, lon, order=order: [unit_vector(lat, lon)[axis] for axis in order]
                for order in list(permutations(range(3)))[1:]
            ],
        ),
    ]

    @override
    def cases(self, rng: Random) -> Iterator[Case]:
        examples = (0, 0), (0, 90), (90, 0), (60, 0), (-30, 45), (0, 180), (0, -90), (65, -179.5)
        yield from ({"lat": float(lat), "lon": float(lon)} for lat, lon in [*examples, (-90, 0)])
        yield from ({"lat": rng.uniform(-90, 90), "lon": rng.uniform(-180, 180)} for _ in range(30))

    @override
    def judge(self, case: Case, result: object) -> Fault | None:
        actual, expected = to_point(result), self.expected(case)
        if is_equivalent(actual, expected):
            return None
        # Round for display, since cos(90°) evaluates to 6e-17.
        actual_text, expected_text = (
            format_value(tuple(round(x, 12) + 0.0 for x in point)) for point in (actual, expected)
        )
        text = f"It returned {actual_text}, but the answer is {expected_text}."
        return super().judge(case, actual) if actual_text == expected_text else Fault("wrong", text)


EXERCISE = UnitVector(unit_vector)
