"""Lesson 02: building a kd-tree."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import product
from random import Random
from statistics import median_high, median_low
from typing import override

from kdlesson.build import Node, walk
from kdlesson.exercises.attempt import Attempt
from kdlesson.exercises.cases import EXAMPLE_A, EXAMPLE_B, count_repeats
from kdlesson.exercises.catalog._base import LessonExercise
from kdlesson.exercises.exercise import (
    Case,
    Fault,
    Mistake,
    Trial,
    random_points,
)
from kdlesson.exercises.tree_exercise import TreeExercise
from kdlesson.exercises.trees import (
    check_known_points,
    check_node_fields,
    check_tree,
    convert_to_tree,
    levels,
)
from kdlesson.exercises.values import format_value, is_equivalent
from kdlesson.formatting.numbers import get_axis_name
from kdlesson.geometry import Point
lazy from kdlesson.figures.mistakes import draw_invalid_tree
lazy from kdlesson.figures.picture import Picture

DUPLICATE_COUNT = 100


def build(points: list[Point], depth: int = 0) -> Node | None:
    """Return the root of a balanced kd-tree of the points, with the axis cycling by depth."""
    if not points:
        return None
    axis = depth % len(points[0])
    ordered = sorted(points, key=lambda point: point[axis])
    middle = len(ordered) // 2
    left = build(ordered[:middle], depth + 1)
    right = build(ordered[middle + 1 :], depth + 1)
    return Node(ordered[middle], axis, left, right)


def check_medians(root: Node | None, d: int) -> Fault | None:
    """Return a fault unless each node splits at a median value, under any rule for ties."""
    for node in walk(root):
        values = sorted(descendant.point[node.axis] for descendant in walk(node))
        if node.point[node.axis] not in (median_low(values), median_high(values)):
            return Fault(
                "unbalanced",
                f"The node {format_value(node.point)} splits at {get_axis_name(node.axis, d)} = "
                f"{format_value(node.point[node.axis])}, which is not a median of "
                f"{format_value(values)}.",
                (node.point,),
            )
    return None


def has_constant_axis(attempt: Attempt, failure: Trial) -> bool:
    """Return whether the function splits every node on the same axis."""
    trial = attempt.run({"points": EXAMPLE_A})
    if not all(each.fault and each.fault.kind == "axis" for each in (trial, failure)):
        return False
    axes = {format_value(node.axis) for node in walk(convert_to_tree(trial.outcome.value))}
    return axes in ({"0"}, {"1"})


def is_base_case_missing(attempt: Attempt, failure: Trial) -> bool:
    """Return whether the function indexes an empty list, even when given one point."""
    trials = (failure, attempt.run({"points": [(1, 2)]}), attempt.run({"points": []}))
    # Only the interpreter's message distinguishes indexing a list from indexing a point.
    return all(str(trial.outcome.error) == "list index out of range" for trial in trials)


def has_wrong_point_count(attempt: Attempt, failure: Trial, kind: str, has_ties: bool) -> bool:
    """Return whether `failure` has a fault of `kind`, on a case with or without ties."""
    ties = count_repeats(zip(*failure.case["points"]))
    return bool(failure.fault and failure.fault.kind == kind) and bool(ties) == has_ties


def is_unbalanced(attempt: Attempt, failure: Trial, has_first_as_root: bool) -> bool:
    """Return whether `failure` has a wrong median, and whether every root is the first point."""
    if not failure.fault or failure.fault.kind != "unbalanced":
        return False
    pairs = [(t.case["points"][0], t.outcome.value) for t in attempt.probes if not t.outcome.error]
    is_first = all(is_equivalent(point, getattr(root, "point", None)) for point, root in pairs)
    return is_first == has_first_as_root


class Build(TreeExercise, LessonExercise):
    returns = "the root: a Node whose `left` and `right` are each a Node or None"
    mistakes = [
        Mistake(
            "",
            "It fails even on one point. Both halves are empty then, so a recursive call gets no "
            "points: it must return None before it looks at any.",
            section='lesson 02, "Write the build"',
            fits=is_base_case_missing,
        ),
        *(
            Mistake(
                kind,
                f"Every point must end up in exactly one node{clause}.",
                "The sizes of your two halves must add up to one less than you started with, and "
                "each half must become a child. Check the ends of your slices, and what happens to "
                "a point that is neither smaller nor larger.",
                f'lesson 02, "{heading}"',
                fits=partial(has_wrong_point_count, kind=kind, has_ties=has_ties),
            )
            for kind in ("loses-point", "extra-point")
            for has_ties, clause, heading in [
                (False, "", "Write the build"),
                (True, ", even if its coordinate equals the split's", "Ties"),
            ]
        ),
        Mistake(
            "wrong-side",
            "A search relies on the invariant when it prunes a subtree.",
            "At every level, are the points in order along that level's own axis when you halve "
            "them, and does the smaller half go left?",
            'lesson 02, "The invariant"',
        ),
        Mistake(
            "one-axis",
            "Every node splits on the same axis, so a search cannot prune along the others. Each "
            "level takes the next axis.",
            "What tells a recursive call how deep it is, and does that change on the way down?",
            'lesson 02, "Split at the median"',
            fits=has_constant_axis,
        ),
        *(
            Mistake(
                "unbalanced",
                explanation,
                "Once the points are in order along the axis, which position has as many before "
                "it as after it?",
                'lesson 02, "Split at the median"',
                fits=partial(is_unbalanced, has_first_as_root=has_first_as_root),
            )
            for has_first_as_root, explanation in [
                (True, "Its root is always the first point of the list: it selects no median."),
                (
                    False,
                    "A split away from the median does not halve the points, so the tree can "
                    "grow into a chain, which is no faster to search than a list.",
                ),
            ]
        ),
        Mistake(
            "changes-input",
            "The list belongs to the caller. If they keep labels in a second list, row for row, "
            "the two lists no longer match.",
            "`points.sort()` and `points.pop()` change the list itself. `sorted` makes a new one.",
            'lesson 02, "Split at the median"',
            fits=lambda _, trial: bool(trial.fault and trial.fault.kind == "changes-input"),
        ),
    ]

    @override
    def cases(self, rng: Random) -> Iterator[Case]:
        yield {"points": EXAMPLE_A}
        yield {"points": EXAMPLE_B}
        yield {"points": [(i, 3 * i % 7) for i in range(7)]}
        for d, n, (side, grid) in product(
            (2, 3, 4, 1), (1, 2, 3, 4, 5, 6, 8, 13, 30), [(9, True), (2, True), (1, False)]
        ):
            yield {"points": random_points(rng, n, d, side, grid)}
        yield {"points": [(x, y) for x in range(-2, 2) for y in range(-2, 2)]}
        yield {"points": [(1, 1)] * 6}

    @override
    def judge(self, case: Case, result: object) -> Fault | None:
        if fault := check_node_fields(result):
            return fault
        root, points, d = convert_to_tree(result), case["points"], len(case["points"][0])
        actual = (node.point for node in walk(root))
        return (
            check_known_points(actual, points, "is in its tree, but is not one of the points.")
            or check_tree(root, Counter(points), d, case.get("root_axis", 0))
            or check_medians(root, d)
        )

    @override
    def afterword(self, attempt: Attempt) -> str:
        """Warn if all ties go to one side, which is valid but unbalanced on duplicates."""
        trial = attempt.run({"points": [(1, 1)] * DUPLICATE_COUNT})
        balanced_height = DUPLICATE_COUNT.bit_length() - 1
        if trial.fault or (height := len(levels(trial.outcome.value)) - 1) <= balanced_height:
            return ""
        return (
            f"Either rule for ties will do, but see what ties do to yours: {DUPLICATE_COUNT} "
            f"copies of one point make a tree of height {height}. Splitting at the middle index "
            f'keeps it to {balanced_height}. See lesson 02, "Ties".'
        )

    @override
    def picture(self, trial: Trial) -> Picture | None:
        if not trial.fault or not trial.fault.points or check_node_fields(trial.outcome.value):
            return None
        root = convert_to_tree(trial.outcome.value)
        points = trial.fault.points[: 1 if trial.fault.kind == "loses-point" else 2]
        has_valid_axes = all(node.axis in range(len(node.point)) for node in walk(root))
        return draw_invalid_tree(root, *points) if root and has_valid_axes else None


EXERCISE = Build(build)
