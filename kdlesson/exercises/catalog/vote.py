"""Lesson 01: the majority vote."""

from collections.abc import Iterator, Sequence
from itertools import product
from random import Random
from typing import Any, override

from kdlesson.exercises.attempt import Attempt
from kdlesson.exercises.catalog._base import LessonExercise, create_identity_mistake
from kdlesson.exercises.exercise import Case, Fault, Mistake, Trial
from kdlesson.exercises.values import format_value, is_sequence
from kdlesson.formatting.numbers import format_count

SECTION = 'lesson 01, "The vote"'
# Labels and their distances: zero, equal, and too large for a number that stands for infinity.
EDGE_VOTES: list[tuple[list[Any], list[float]]] = [
    ([1, 0, 0], [0.0, 1.0, 2.0]),
    ([1, 0, 0, 1], [0.0, 1.0, 1.0, 3.0]),
    ([0, 1, 1], [1.0, 1.0, 2.0]),
    ([0, 1, 1], [1.0, 2.0, 2.0]),
    ([0, 1, 1], [1.0, 1.2e9, 1.5e9]),
    ([label.lower() for label in ("RED", "BLUE", "BLUE")], [1.0, 2.0, 3.0]),  # separate objects
]


def vote(labels: list[Any], distances: list[float]) -> Any:
    """Return the most common label. A tie goes to the tied label with the nearest member."""
    # The labels are sorted nearest first, and `max` returns the first of several maxima.
    return max(labels, key=labels.count)


def is_tie_break_by_label(attempt: Attempt, failure: Trial) -> bool:
    """Return whether only ties fail, and the winner of a tie is independent of distance."""

    def get_winner(*labels: int) -> object:
        return attempt.run({"labels": list(labels), "distances": [1.0, 2.0]}).outcome.value

    return all(probe.fault.kind == "tie" for probe in attempt.probes if probe.fault) and all(
        get_winner(a, b) == get_winner(b, a) for a, b in [(0, 1), (1, 2), (0, 3)]
    )


def create_case(rng: Random, labels: Sequence[object]) -> Case:
    distances = sorted(rng.sample(range(1, 40), len(labels)))
    return {"labels": list(labels), "distances": [distance / 4 for distance in distances]}


class Vote(LessonExercise):
    returns = "the winning label"
    mistakes = [
        Mistake(
            "largest-label",
            "The label that sorts last wins, however few votes it has. The labels are being "
            "compared with each other, where their counts should be.",
            "`max` of a dictionary, or of (label, count) pairs, looks at the labels. Tell it what "
            "to compare.",
            SECTION,
            like=[lambda labels, distances: max(labels)],
        ),
        Mistake(
            "arbitrary-tie",
            "The counting is right, but a tie is settled by what the labels are called, so "
            "renaming the classes would change the prediction. Let the data settle it: of the "
            "tied labels, the one with the nearest member wins.",
            "A set forgets the order of the labels, and sorting replaces it. They came nearest "
            "first.",
            SECTION,
            fits=is_tie_break_by_label,
        ),
        create_identity_mistake(
            lambda labels, distances: max(labels, key=lambda a: sum(a is b for b in labels)),
            SECTION,
        ),
    ]

    @override
    def cases(self, rng: Random) -> Iterator[Case]:
        yield create_case(rng, ["red", "blue", "red"])
        yield create_case(rng, ["red", "blue", "red", "blue", "blue"])
        # Integer labels come first, since the order of a set of strings varies between runs.
        for k in range(1, 6):
            yield from (create_case(rng, labels) for labels in product((0, 1, 2), repeat=k))
        label_sets: list[list[object]] = [
            [0, 1],
            [0, 1, 2, 3],
            ["a", "b"],
            ["red", "blue", "green"],
        ]
        for labels, k, _ in product(label_sets, (1, 2, 3, 4, 5, 6, 7, 9), range(6)):
            yield create_case(rng, rng.choices(labels, k=k))
        yield from ({"labels": labels, "distances": each} for labels, each in EDGE_VOTES)

    @override
    def simpler(self, case: Case) -> Iterator[Case]:
        yield from super().simpler(case)
        yield case | {"distances": [i + 1.0 for i in range(len(case["labels"]))]}

    @override
    def judge(self, case: Case, result: object) -> Fault | None:
        labels, expected = case["labels"], self.expected(case)
        if is_sequence(result) or result not in labels:
            raise TypeError("result must be one of labels")
        if result == expected:
            return None
        votes = format_count(labels.count(result), "vote")
        if labels.count(result) == labels.count(expected):
            return Fault(
                "tie",
                f"It returned {format_value(result)}, which ties with {format_value(expected)} at "
                f"{votes}. The answer is {format_value(expected)}, which has the nearest member.",
            )
        return Fault(
            "wrong",
            f"It returned {format_value(result)}, which has {votes}. The answer is "
            f"{format_value(expected)}, which has {labels.count(expected)}.",
        )


EXERCISE = Vote(vote)
