"""Lesson 10: recall@K of the indices that any library returns."""

from collections.abc import Iterator
from random import Random
from typing import override

import numpy as np

from kdlesson.exercises.catalog._base import FixedCaseExercise, LessonExercise
from kdlesson.exercises.exercise import Case, Mistake

SECTION = 'lesson 10, "Measuring recall"'


def recall_at_k(found: np.ndarray, truth: np.ndarray) -> float:
    total = 0.0
    for found_row, true_row in zip(found, truth):
        total += len(set(found_row) & set(true_row)) / len(true_row)
    return total / len(truth)


class RecallAtK(FixedCaseExercise, LessonExercise):
    returns = "the fraction of each query's true neighbors that were found, averaged over queries"
    mistakes = [
        Mistake(
            "compares-positions",
            "It compares the rows position by position. One missed neighbor shifts all the later "
            "ones, which then count as misses too.",
            "Order does not matter: intersect the two rows as sets.",
            SECTION,
            like=[lambda found, truth: np.mean(found == truth)],
        ),
        Mistake(
            "mixes-queries",
            "An index counts as found when it is in another query's row. Compare each row of "
            "`found` only with the same row of `truth`.",
            "`np.isin` and `np.intersect1d` flatten a 2-D array. Loop over the rows.",
            SECTION,
            like=[
                lambda found, truth: np.isin(found, truth).mean(),
                lambda found, truth: np.isin(truth, found).mean(),
            ],
        ),
        Mistake(
            "not-a-fraction",
            "This is a count of the neighbors found. Divide by K and by the number of queries.",
            section=SECTION,
            like=[
                lambda found, truth: recall_at_k(found, truth) * truth.size,
                lambda found, truth: recall_at_k(found, truth) * truth.shape[0],
                lambda found, truth: recall_at_k(found, truth) * truth.shape[1],
            ],
        ),
    ]

    @override
    def cases(self, rng: Random) -> Iterator[Case]:
        yield {"found": np.array([[7, 2, 9]]), "truth": np.array([[4, 7, 2]])}
        yield {"found": np.array([[1, 5], [2, 3]]), "truth": np.array([[1, 2], [3, 2]])}
        yield {"found": np.array([[6, -1, -1]]), "truth": np.array([[6, 0, 8]])}
        yield {"found": np.array([[1, 2], [-1, -1]]), "truth": np.array([[1, 2], [1, 4]])}
        for k in range(1, 11):
            rows = np.array([rng.sample(range(2 * k), k) for _ in range(8)])
            yield {"found": rows[:4], "truth": rows[4:]}


EXERCISE = RecallAtK(recall_at_k)
