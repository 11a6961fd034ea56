"""Lesson 07: standardizing queries with the statistics of the training points."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from random import Random
from typing import Any, Literal, override

import numpy as np

from kdlesson.exercises.catalog._base import FixedCaseExercise, LessonExercise
from kdlesson.exercises.exercise import Case, Fault, Function, Mistake
from kdlesson.exercises.values import is_equivalent
from kdlesson.geometry import Point

SECTION = 'lesson 07, "Scaling the features"'


def standardize(train: list[Point], queries: list[Point]) -> np.ndarray:
    means, deviations = np.mean(train, axis=0), np.std(train, axis=0)
    is_constant = np.ptp(train, axis=0) == 0  # rounding can leave its deviation just above 0
    return (np.array(queries) - means) / np.where(is_constant, 1, deviations)


def scale_queries(
    train: list[Point],
    queries: list[Point],
    ddof: int,
    select_rows: Callable[[list[Point], list[Point]], list[Point]] = lambda train, queries: train,
    mean_axis: int | None = 0,
    spread_axis: int | None = 0,
    keepdims: Literal[True, False] = False,
    spread: Function = np.std,
    is_centered: bool = True,
    select_mean_rows: Function | None = None,
) -> Any:
    """Standardize `queries`. The defaults are correct, and each mutant overrides some."""
    rows = select_rows(train, queries)
    mean = np.mean(
        select_mean_rows(train, queries) if select_mean_rows else rows, mean_axis, keepdims=keepdims
    )
    scale = spread(rows, spread_axis, ddof=ddof, keepdims=keepdims)
    if spread_axis == 1 and not np.all(scale > 0):
        return NotImplemented  # implementations differ here: some divide by 0, and some by 1
    return (np.array(queries) - is_centered * mean) / np.where(scale > 1e-12, scale, 1)


def create_variants(function: Function = scale_queries, **overrides: object) -> list[Function]:
    """Return `function` with `overrides`, for the population and for the sample deviation."""
    return [partial(function, ddof=ddof, **overrides) for ddof in (0, 1)]


class Standardize(FixedCaseExercise, LessonExercise):
    returns = "the queries, one a row, on the scale of the training points"
    mistakes = [
        Mistake(
            "own-scale",
            "You scaled the queries by their own means and deviations. Then a penguin's "
            "coordinates depend on which others are asked about with it, and no longer compare "
            "with those of the training points.",
            "Only one of the two arguments should go into the means and deviations.",
            SECTION,
            like=create_variants(select_rows=lambda train, queries: queries),
        ),
        Mistake(
            "",
            "The deviations are those of the training points, but the means are the queries' own. "
            "Both must come from the training points.",
            section=SECTION,
            like=create_variants(select_mean_rows=lambda train, queries: queries),
        ),
        Mistake(
            "",
            "The means are those of the training points, but the deviations are the queries' own. "
            "Both must come from the training points.",
            section=SECTION,
            like=create_variants(
                select_rows=lambda train, queries: queries,
                select_mean_rows=lambda train, queries: train,
            ),
        ),
        Mistake(
            "leaks-queries",
            "The queries went into the means and deviations along with the training points. The "
            "scale is part of the model, and must be fixed before any query is seen.",
            "Only one of the two arguments should go into the means and deviations.",
            SECTION,
            like=create_variants(select_rows=lambda train, queries: train + queries),
        ),
        Mistake(
            "one-scale",
            "You took one mean and one deviation for the whole table. That shrinks every column "
            "alike, so the widest still decides who is nearest.",
            "NumPy's `mean` and `std` take an `axis`.",
            SECTION,
            like=create_variants(mean_axis=None, spread_axis=None),
        ),
        Mistake(
            "by-rows",
            "You took a mean or a deviation along each row, which mixes one penguin's millimeters "
            "with its grams. A feature is a column.",
            "`axis=0` gives one number for each column, and `axis=1` one for each row.",
            SECTION,
            like=[
                partial(
                    scale_queries,
                    ddof=ddof,
                    mean_axis=mean_axis,
                    spread_axis=spread_axis,
                    keepdims=keepdims,
                )
                for (mean_axis, spread_axis), ddof, keepdims in product(
                    [(1, 1), (0, 1), (1, 0)], (0, 1), (False, True)
                )
            ],
        ),
        Mistake(
            "divides-first",
            "Only the mean was divided by the deviation. Python divides before it subtracts.",
            "Put the subtraction in parentheses.",
            SECTION,
            like=create_variants(
                lambda train, queries, ddof: (
                    queries - np.mean(train, 0) / np.std(train, 0, ddof=ddof)
                )
            ),
        ),
        Mistake(
            "if-on-array",
            "You ask for one yes or no about a whole array. There is a deviation for each column, "
            "and only those of constant columns should become 1.",
            "`np.where(is_constant, 1, s)` chooses for each number of the array `s` separately.",
            SECTION,
            # NumPy and pandas raise a plain ValueError, so only its message identifies this.
            fits=lambda attempt, trial: "truth value of a" in str(trial.outcome.error),
        ),
        Mistake(
            "divides-by-variance",
            "You divided by the variance, which is in squared units. That turns the widest column "
            "into the narrowest, where all should be equally wide.",
            "The standard deviation is the square root of the variance.",
            SECTION,
            like=create_variants(spread=np.var),
        ),
        Mistake(
            "not-centered",
            "The spread is right, but the mean was not subtracted. Distances would not mind, yet "
            "your queries would not line up with training points that were centered.",
            "Subtract first, then divide.",
            SECTION,
            like=create_variants(is_centered=False),
        ),
        Mistake(
            "constant-column",
            "One column is the same in every training point. Divide that column by 1: its "
            "deviation is 0, or a rounding error such as 1.4e-17, which `== 0` does not detect.",
            "A column is constant if its largest value equals its smallest.",
            SECTION,
            fits=lambda attempt, trial: (
                not np.ptp(trial.case["train"], axis=0).all()
                and not any(probe.fault for probe in attempt.probes)
            ),
        ),
    ]

    @override
    def probes(self, rng: Random) -> Iterator[Case]:
        yield {"train": [(40, 3000), (44, 5000)], "queries": [(42, 6000), (48, 3000), (40, 4000)]}
        for d, n, m in product((1, 2, 4), (2, 3, 10), (2, 5)):
            rows = list(zip(*[rng.sample(range(-20, 20 * 5**axis), n + m) for axis in range(d)]))
            yield {"train": rows[:n], "queries": rows[n:]}

    @override
    def cases(self, rng: Random) -> Iterator[Case]:
        yield from self.probes(rng)
        yield {"train": [(0.5, 10), (1.5, 30), (4.0, 20)], "queries": [(2.5, 25)]}
        yield {"train": [(1, -2, 2000), (3, -2, 2000), (1, -2, 2000)], "queries": [(2, -1, 2001)]}
        yield {"train": [(1, 0.0001), (3, 0.0003)], "queries": [(2, 0.0004)]}
        yield {"train": [(1, 7), (3, 7)], "queries": [(2, 7), (4, 9)]}
        yield {"train": [(1, 0.1), (2, 0.1), (3, 0.1)], "queries": [(2, 0.1), (4, 0.2)]}

    @override
    def judge(self, case: Case, result: object) -> Fault | None:
        actual = np.array(result, float)
        if is_equivalent(actual, scale_queries(case["train"], case["queries"], ddof=1)):
            return None  # the sample deviation is accepted too
        return super().judge(case, actual)


EXERCISE = Standardize(standardize)
