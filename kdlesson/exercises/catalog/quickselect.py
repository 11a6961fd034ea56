"""Lesson 05: selection of the value of a given rank, without sorting."""

import operator
import random
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partialmethod
from itertools import permutations, product
from typing import Any, override

from kdlesson.exercises.catalog._base import FixedCaseExercise, LessonExercise
from kdlesson.exercises.exercise import Case, Fault, Mistake, Trial

SECTION = 'lesson 05, "Quickselect"'
LARGE_SIZE = 150  # the cases of this size hold the values 0 to 149, and record comparisons
MAX_PAIR_COUNT = 20 * LARGE_SIZE  # quickselect compares about 3 n pairs
# A sort must compare every two values that are adjacent in sorted order. Quickselect compares
# O(log n) such pairs, so this count separates the two even where their totals are similar.
MAX_ADJACENT_PAIR_COUNT = LARGE_SIZE // 3

compared_pairs: set[frozenset[float]] = set()  # of the latest call


def quickselect(values: list[float], rank: int) -> float:
    pivot = random.choice(values)
    smaller = [value for value in values if value < pivot]
    larger = [value for value in values if value > pivot]
    first_larger_rank = len(values) - len(larger)
    if rank < len(smaller):
        return quickselect(smaller, rank)
    if rank >= first_larger_rank:
        return quickselect(larger, rank - first_larger_rank)
    return pivot


def record_comparison(a: Any, compare: Callable[[float, float], bool], b: Any) -> bool:
    compared_pairs.add(frozenset((float(a), float(b))))
    return compare(float(a), float(b))


class RecordedNumber(Fraction):
    """A number that records its comparisons. NumPy would convert a subclass of int or float."""

    __repr__ = Fraction.__str__  # a report shows it as the integer that it stands for
    __lt__, __le__, __gt__, __ge__ = (
        partialmethod(record_comparison, compare)
        for compare in (operator.lt, operator.le, operator.gt, operator.ge)
    )


def has_duplicates(case: Case) -> bool:
    return len(set(case["values"])) < len(case["values"])


class Quickselect(FixedCaseExercise, LessonExercise):
    returns = "the value that would be at index `rank` if the values were sorted"
    may_edit = True  # the textbook version partitions in place
    mistakes = [
        Mistake(
            "counts-from-one",
            "It returns the value one rank too low. Ranks count from 0, as list indices do.",
            "With 3 values smaller than the pivot, which ranks are theirs? Which is the pivot's?",
            SECTION,
            like=[lambda values, rank: sorted(values)[rank - 1] if rank else NotImplemented],
        ),
        Mistake(
            "from-largest",
            "It counts ranks from the largest value. Rank 0 is the smallest.",
            "Check the direction of the comparisons in your partition.",
            SECTION,
            like=[lambda values, rank: sorted(values, reverse=True)[rank]],
        ),
        Mistake(
            "rank-in-larger",
            "It always finds the smallest value, but can fail when the answer is larger than the "
            "pivot. The larger part begins after the smaller values and all those equal to the "
            "pivot, and the ranks inside it start again from 0.",
            "Count the values that you discard before the larger part. That count decides whether "
            "the answer is in that part, and is what to subtract from `rank`.",
            SECTION,
            fits=lambda attempt, trial: (
                len(trial.case["values"]) < LARGE_SIZE
                and not has_duplicates(trial.case)
                and all(probe.case["rank"] > 0 for probe in attempt.probes if probe.fault)
            ),
        ),
        Mistake(
            "loses-duplicates",
            "It is right when all values differ, but not when a value repeats. Each copy of the "
            "pivot has a rank of its own.",
            "How many values are neither smaller nor larger than the pivot? It can be more than 1.",
            SECTION,
            fits=lambda attempt, trial: has_duplicates(trial.case),
        ),
        Mistake(
            "sorts",
            "It sorts the values, or a large part of them, which takes O(n log n) time or more. "
            "Quickselect leaves the part that cannot hold the answer unsorted.",
            "Partition once, and use the lengths of the parts to choose only one of them.",
            SECTION,
        ),
        Mistake(
            "quadratic",
            "Each pass over the values discards only a few of them, so it takes O(n²) time. That "
            "happens on sorted input if the pivot is always the first or the last value.",
            "`random.choice(values)` is a good pivot on average, whatever the order of the input.",
            SECTION,
        ),
        Mistake(
            "no-comparisons",
            "`check` counts the comparisons between the values that it passes in, and saw too few "
            "to find the answer. Compare those values themselves, with `<` and `>`.",
            "Do not convert the values to `int` or `float`, or pass them to a library to select.",
            SECTION,
        ),
    ]

    @override
    def cases(self, rng: random.Random) -> Iterator[Case]:
        # Distinct values come first, so that a case with duplicates fails only because of them.
        lists = [(70, 20, 90, 40, 10, 80, 50)] + [
            values
            for size in range(1, 5)
            for values in (*permutations((10, 20, 30, 40), size), *product((10, 20), repeat=size))
        ]
        for values in sorted(lists, key=lambda values: len(values) - len(set(values))):
            yield from ({"values": list(values), "rank": rank} for rank in range(len(values)))
        ascending = list(range(LARGE_SIZE))
        for ordering in rng.sample(ascending, LARGE_SIZE), ascending, ascending[::-1]:
            yield {"values": ordering, "rank": LARGE_SIZE // 2}

    @override
    def create_arguments(self, case: Case, root: object = None) -> tuple[Any, ...]:
        compared_pairs.clear()
        number_type = RecordedNumber if len(case["values"]) == LARGE_SIZE else int
        return list(map(number_type, case["values"])), case["rank"]

    @override
    def judge(self, case: Case, result: Any) -> Fault | None:
        # In a large case, each value equals its rank.
        if len(case["values"]) < LARGE_SIZE or result != case["rank"]:
            return super().judge(case, result)
        adjacent_count = sum(max(pair) - min(pair) == 1 for pair in compared_pairs)
        is_shuffled = abs(case["values"][0] - case["values"][1]) > 1
        text = f"Among {LARGE_SIZE} values it compared {len(compared_pairs):,} different pairs."
        if is_shuffled and adjacent_count > MAX_ADJACENT_PAIR_COUNT:
            return Fault(
                "sorts",
                f"{text} They include {adjacent_count} of the {LARGE_SIZE - 1} pairs of "
                "consecutive values, which a sort must compare and quickselect mostly skips.",
            )
        if len(compared_pairs) > MAX_PAIR_COUNT:
            return Fault("quadratic", f"{text} About {3 * LARGE_SIZE} are enough.")
        return Fault("no-comparisons", text) if len(compared_pairs) < LARGE_SIZE - 1 else None

    @override
    def lines(self, case: Case) -> int:
        return 5000 + 30 * len(case["values"]) ** 2  # enough for a quadratic selection to finish

    @override
    def remark(self, trial: Trial) -> str:
        return (
            "The part searched next must exclude the pivot, and every value equal to it."
            if trial.outcome.stop_reason
            else ""
        )


EXERCISE = Quickselect(quickselect)
