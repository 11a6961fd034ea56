"""Lesson 10: one-hot encoding of a categorical column."""

from collections.abc import Iterator
from random import Random
from typing import override

from kdlesson.exercises.catalog._base import (
    FixedCaseExercise,
    LessonExercise,
    create_identity_mistake,
)
from kdlesson.exercises.exercise import Case, Mistake

SECTION = 'lesson 10, "A categorical column"'


def one_hot(values: list[str], categories: list[str]) -> list[list[int]]:
    return [[1 if value == category else 0 for category in categories] for value in values]


class OneHot(FixedCaseExercise, LessonExercise):
    returns = "one row for each value, with a 0 or a 1 for each category"
    mistakes = [
        Mistake(
            "own-columns",
            "The columns are not `categories` in the given order. A query must have the same "
            "columns as the training rows, whichever values it contains.",
            "Column j is 1 where the value equals `categories[j]`.",
            SECTION,
            like=[
                lambda values, categories: one_hot(values, sorted(categories)),
                lambda values, categories: one_hot(values, sorted(set(values))),
                lambda values, categories: one_hot(values, list(dict.fromkeys(values))),
            ],
        ),
        Mistake(
            "",
            "The result is transposed: it has one row for each category. It needs one row for "
            "each value, and one column for each category.",
            "The outer loop produces the rows.",
            SECTION,
            like=[lambda values, categories: one_hot(categories, values)],
        ),
        create_identity_mistake(
            lambda values, categories: [[int(a is b) for b in categories] for a in values], SECTION
        ),
        Mistake(
            "unknown-category",
            "It raises an error on a value that is not in `categories`. "
            "That value needs a row of zeros.",
            "Compare the value with each category, instead of looking up its index.",
            SECTION,
            fits=lambda _, trial: (
                trial.outcome.error is not None
                and not set(trial.case["values"]) <= set(trial.case["categories"])
            ),
        ),
    ]

    @override
    def cases(self, rng: Random) -> Iterator[Case]:
        yield {"values": ["Gentoo", "Adelie"], "categories": ["Adelie", "Chinstrap", "Gentoo"]}
        yield {"values": ["male", "female", "male"], "categories": ["male", "female"]}
        yield {"values": ["Emperor", "Adelie"], "categories": ["Adelie", "Gentoo"]}
        for n in range(1, 20):
            yield {
                "values": rng.choices("abcde", k=n),
                "categories": rng.sample("abcde", n % 5 + 1),
            }
        values = [name.title() for name in ("gentoo", "adelie")]  # equal, but separate objects
        yield {"values": values, "categories": ["Adelie", "Gentoo"]}


EXERCISE = OneHot(one_hot)
