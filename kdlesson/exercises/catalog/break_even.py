"""Lesson 05: the number of queries that amortizes the build."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from random import Random
from typing import override

from kdlesson.exercises.catalog._base import FixedCaseExercise, LessonExercise
from kdlesson.exercises.exercise import Case, Mistake
from kdlesson.exercises.values import is_equivalent

SECTION = 'lesson 05, "When the build pays off"'
SMALL_SAVING_CASE = {"build": 120_000, "tree": 9999, "brute": 10_000}


def break_even(build: int, tree: int, brute: int) -> float:
    saving = brute - tree  # on each query
    if saving <= 0:
        return math.inf
    return build // saving + 1


def compute_mutant(
    build: int,
    tree: int,
    brute: int,
    rounding: Callable[[float], float],
    free_queries: bool = False,
) -> float:
    """Apply `rounding` to the break-even point. Skip cases where the tree saves nothing."""
    saving = brute if free_queries else brute - tree
    return rounding(build / saving) if brute > tree else NotImplemented


class BreakEven(FixedCaseExercise, LessonExercise):
    returns = "the fewest queries that make the tree cheaper in total, or math.inf if none do"
    mistakes = [
        Mistake(
            "free-queries",
            "A query to the tree is not free. What repays the build is the difference between "
            "the two ways to answer it.",
            "Write down the total cost of m queries each way, and ask when one is smaller.",
            SECTION,
            like=[
                partial(compute_mutant, rounding=rounding, free_queries=True)
                for rounding in (float, math.floor, math.ceil, lambda x: math.floor(x) + 1)
            ],
        ),
        Mistake(
            "rounds-down",
            "After that many queries part of the build is still unpaid, or it is only just paid. "
            "The answer is the first whole number at which the tree is ahead.",
            "Put your answer back into both totals and compare them.",
            SECTION,
            like=[partial(compute_mutant, rounding=math.floor)],
        ),
        Mistake(
            "not-whole",
            "That is where the two totals cross, but queries come in whole numbers. The answer is "
            "the first whole number past the crossing.",
            "`//` divides and rounds down.",
            SECTION,
            like=[partial(compute_mutant, rounding=float)],
        ),
        Mistake(
            "counts-a-draw",
            "With that many queries the two totals are equal, so the tree is not yet cheaper.",
            "Rounding up changes nothing when the division is exact.",
            SECTION,
            like=[partial(compute_mutant, rounding=math.ceil)],
        ),
        Mistake(
            "never-repays",
            "When a query to the tree costs as much as brute force, or more, no number of queries "
            "repays the build. That happens in high dimensions.",
            "Look at the sign of what one query saves before you divide by it.",
            SECTION,
            fits=lambda attempt, trial: (
                trial.case["tree"] >= trial.case["brute"]
                and not any(probe.fault for probe in attempt.probes)
            ),
        ),
        Mistake(
            "gives-up",
            "You stop looking too soon. If each query saves anything at all, the build is repaid "
            "in the end, however many queries that takes.",
            "Decide on `math.inf` from what one query saves, before you count.",
            SECTION,
            fits=lambda attempt, trial: (
                trial.case == SMALL_SAVING_CASE and is_equivalent(trial.outcome.value, math.inf)
            ),
        ),
    ]

    @override
    def probes(self, rng: Random) -> Iterator[Case]:
        for build, tree, brute in [(100, 2, 10), (100, 5, 10), (9000, 16, 1000), (1, 1, 50)]:
            yield {"build": build, "tree": tree, "brute": brute}
        for _ in range(40):
            tree = rng.randint(1, 30)
            yield {"build": rng.randint(1, 300), "tree": tree, "brute": tree + rng.randint(1, 12)}

    @override
    def cases(self, rng: Random) -> Iterator[Case]:
        yield from self.probes(rng)
        yield from [
            {"build": 100, "tree": 12, "brute": 10},
            {"build": 100, "tree": 10, "brute": 10},
            SMALL_SAVING_CASE,
            {"build": 0, "tree": 3, "brute": 5},
            {"build": 0, "tree": 5, "brute": 3},
            {"build": 1, "tree": 0, "brute": 9},
        ]

    @override
    def lines(self, case: Case) -> int:
        return super().lines(case) + 20 * case["build"]  # enough to count up to the answer


EXERCISE = BreakEven(break_even)
