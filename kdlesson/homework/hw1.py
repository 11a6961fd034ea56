"""The visible checks of homework 1: validating, querying and modifying a kd-tree."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import product
from random import Random
from typing import override

import numpy as np

from kdlesson.build import Node, build, walk
from kdlesson.exercises.attempt import Attempt
from kdlesson.exercises.cases import EXAMPLE_A
from kdlesson.exercises.diagnosis.narrowing import NO_TIES, PLANE, perturb_tied_points
from kdlesson.exercises.exercise import (
    Case,
    Exercise,
    Fault,
    Mistake,
    Trial,
    build_cached_tree,
    get_cached_tree,
    random_points,
)
from kdlesson.exercises.tree_exercise import TreeExercise
from kdlesson.exercises.trees import (
    check_invariant,
    check_known_points,
    check_node_fields,
    check_tree,
    convert_to_tree,
)
from kdlesson.exercises.values import format_value, require_type, to_point
from kdlesson.formatting.numbers import get_axis_name
from kdlesson.geometry import Point
from kdlesson.homework.fixtures import clouds, tree_of
from kdlesson.homework.read_limits import NODE_LIMIT_TEXT, describe_reads, nodes_read, reads


def has_ordered_children(root: Node | None) -> bool:
    """Mutant of `is_kdtree` that compares each node only with its children."""
    return not any(
        (node.left and node.left.point[node.axis] > node.point[node.axis])
        or (node.right and node.right.point[node.axis] < node.point[node.axis])
        for node in walk(root)
    )


class IsKdtree(Exercise):
    name = "is_kdtree"
    parameters = ("root",)
    returns = "True or False"
    mistakes = [
        Mistake(
            "children-only",
            "It compares each node with its children alone. Every point in a subtree must be on "
            "the proper side of the split, however far down it is.",
            section='lesson 02, "The invariant"',
            like=[has_ordered_children],
        )
    ]

    @override
    def cases(self, rng: Random) -> Iterator[Case]:
        yield from ({"root": root} for root in (build(EXAMPLE_A), None))
        for d, n, side in product((2, 3, 1), (1, 2, 3, 5, 7, 7, 9, 12, 15, 15), (20, 20, 2)):
            replacement, *points = random_points(rng, n + 1, d, side, grid=True)
            yield {"root": build(points)}
            root = build(points)
            rng.choice(list(walk(root))).point = replacement
            yield {"root": root}
        for axis in range(4):  # invalid on exactly one axis
            above, below = (tuple(x if i == axis else 0 for i in range(4)) for x in (1, -1))
            yield {"root": Node((0, 0, 0, 0), axis, left=Node(above, (axis + 1) % 4))}
            yield {"root": Node((0, 0, 0, 0), axis, right=Node(below, (axis + 1) % 4))}
        for scale in -1, 0.1, 1e8, -1e8:  # valid, whatever the range of the coordinates
            yield {"root": build([(scale * x, scale * y) for x, y in EXAMPLE_A])}

    @override
    def judge(self, case: Case, result: object) -> Fault | None:
        require_type(result, int | np.bool_)
        violation = case["root"] and check_invariant(case["root"], len(case["root"].point))
        if result and violation:
            return Fault("accepts", f"It returned True, but {violation.text}")
        if not result and not violation:
            return Fault("rejects", "It returned False, but left ≤ node ≤ right holds throughout.")
        return None

    @override
    def afterword(self, attempt: Attempt) -> str:
        root = build_cached_tree(tuple((i, i) for i in reversed(range(200))), is_unbalanced=True)
        return describe_reads(
            attempt.function,
            lambda function: len(reads(function, root)),
            limit=6000,
            context="In a chain of 200 nodes",
            unit="{:,} nodes, counting repeats",
        )


def find_leftmost(root: Node, axis: int) -> Point:
    """Mutant of `find_min` that treats the tree as a binary search tree."""
    return find_leftmost(root.left, axis) if root.left else root.point


class FindMin(TreeExercise):
    name = "find_min"
    parameters = ("root", "axis")
    returns = "a point with the smallest coordinate on that axis"
    mistakes = [
        Mistake(
            "",
            "It returns the leftmost node, whatever the axis. But a node orders its subtrees only "
            "along its own axis.",
            section='lesson 02, "The invariant"',
            like=[find_leftmost],
        )
    ]
    allowance = 3
    saving = (
        f"{NODE_LIMIT_TEXT} Some nodes split on the axis in question. Which of their subtrees "
        "can you skip?"
    )

    @override
    def cases(self, rng: Random) -> Iterator[Case]:
        yield from ({"points": EXAMPLE_A, "axis": axis} for axis in (0, 1))
        for d, n, side in [
            *product((2, 3, 1), (1, 2, 3, 4, 5, 7, 10, 15, 30), (2, 9, 99)),
            (4, 30, 99),
        ]:
            points = random_points(rng, n, d, side, grid=True)
            for axis, is_unbalanced in product(range(d), (False, True)):
                yield {"points": points, "axis": axis, "is_unbalanced": is_unbalanced}

    @override
    def valid(self, case: Case) -> bool:
        return bool(case["points"]) and case["axis"] < len(case["points"][0])

    @override
    def judge(self, case: Case, result: object) -> Fault | None:
        points, axis, actual = case["points"], case["axis"], to_point(result)
        minimum = min(points, key=lambda point: point[axis])
        if actual in points and actual[axis] == minimum[axis]:
            return None
        return check_known_points(
            [actual], points, "was returned, but is not in the tree."
        ) or Fault(
            "wrong",
            f"It returned {format_value(actual)}, but {format_value(minimum)} is smaller on "
            f"axis {axis}.",
            (minimum,),
        )

    @override
    def remark(self, trial: Trial) -> str:
        axes = sorted({axis for access in trial.accesses for axis in access.axes})
        text = f"It indexed the points only with {' and '.join(map(str, axes))}."
        return text if axes and trial.case["axis"] not in axes and not trial.outcome.error else ""

    @override
    def work_cases(self, rng: Random) -> Iterator[Case]:
        points = random_points(rng, 1023, 2, 100)
        return ({"points": points, "axis": axis} for axis in (0, 1))

    @override
    def list_needed_nodes(self, case: Case) -> list[Node]:
        nodes = list(walk(get_cached_tree(case)))
        pruned = {each for node in nodes if node.axis == case["axis"] for each in walk(node.right)}
        return [node for node in nodes if node not in pruned]

    @override
    def afterword(self, attempt: Attempt) -> str:
        return NODE_LIMIT_TEXT


def generate_point_lists(rng: Random) -> Iterator[list[Point]]:
    """Yield the point lists of the `insert` and `delete` cases, with and without ties."""
    yield list(EXAMPLE_A)
    yield [(0, 1), (1, 0)]  # a small one, because a case that never ends is not shrunk
    for d, n in product((2, 3, 1), (1, 2, 3, 4, 5, 6, 8, 12, 20)):
        yield random_points(rng, n, d)
        yield random_points(rng, n, d, side=2, grid=True)
    yield random_points(rng, 20, 4)


def has_same_positions(old: Node | None, new: Node | None) -> bool:
    """Return whether each point of the tree `old` is at the same position in the tree `new`."""
    return old is None or (
        new is not None
        and old.point == new.point
        and has_same_positions(old.left, new.left)
        and has_same_positions(old.right, new.right)
    )


WRONG_SIDE = Mistake(
    "wrong-side",
    "A point is on the wrong side of an ancestor's split.",
    section='lesson 02, "The invariant"',
)


def is_empty_tree_unhandled(attempt: Attempt, failure: Trial) -> bool:
    """Return whether `failure` has no result, which in the plane occurs only on an empty tree."""
    trials = [t for t in attempt.probes if t.outcome.value is None and len(t.case["point"]) == 2]
    return failure.outcome.value is None and not any(t.case["points"] for t in [failure, *trials])


class TreeUpdateExercise(TreeExercise):
    parameters = ("root", "point")
    may_edit = True


class Insert(TreeUpdateExercise):
    name = "insert"
    returns = "the root of the tree, with the new leaf in it"
    mistakes = [
        Mistake("loses-point", "A point is lost: the tree must hold the old ones and the new one."),
        Mistake("extra-point", "The tree has a point too many: it must grow by one leaf."),
        Mistake("axis", "A node has the wrong axis: the axes must cycle by depth."),
        WRONG_SIDE,
        Mistake("moves-nodes", "An old node has moved. Only a new leaf should be added."),
        Mistake(
            "",
            "It gives no result for an empty tree, where the new leaf must become the root.",
            fits=is_empty_tree_unhandled,
        ),
    ]

    @override
    def cases(self, rng: Random) -> Iterator[Case]:
        for points in generate_point_lists(rng):
            yield {"points": points[1:], "point": points[0]}
            yield {"points": points, "point": points[-1]}
            yield {"points": points[:-1], "point": points[-1], "is_unbalanced": True}

    @override
    def judge(self, case: Case, result: object) -> Fault | None:
        if fault := check_node_fields(result):
            return fault
        old, new, point = get_cached_tree(case), convert_to_tree(result), case["point"]
        expected = Counter([point, *(node.point for node in walk(old))])
        fault = check_tree(new, expected, len(point), case.get("root_axis", 0))
        if fault or has_same_positions(old, new):
            return fault
        return Fault("moves-nodes", "Its tree is valid, but old nodes have moved in it.")


class Delete(TreeUpdateExercise):
    name = "delete"
    returns = "the root of the tree without the point"
    may_return_none = True
    narrowings = (PLANE, NO_TIES._replace(narrow=partial(perturb_tied_points, keeps_target=True)))
    mistakes = [
        Mistake("loses-point", "Too much is gone: at most one copy of one point may go."),
        Mistake("extra-point", "A point that should be gone is still there."),
        Mistake(
            "axis",
            "The axes no longer cycle by depth.",
            "A subtree that moves up a level keeps its axes, so all of them are then wrong.",
        ),
        WRONG_SIDE,
    ]

    @override
    def cases(self, rng: Random) -> Iterator[Case]:
        for points in generate_point_lists(rng):
            for point in dict.fromkeys([*points[:9], tuple(x + 0.5 for x in points[0])]):
                yield {"points": points, "point": point}
            for point in points[:3]:
                yield {"points": points, "point": point, "is_unbalanced": True}

    @override
    def count_ties(self, case: Case) -> int:
        """The point to delete does not tie with itself."""
        return super().count_ties(
            case | {"point": None} if case["point"] in case["points"] else case
        )

    @override
    def judge(self, case: Case, result: object) -> Fault | None:
        expected: Counter[Point] = Counter(case["points"]) - Counter([case["point"]])
        return check_node_fields(result) or check_tree(
            convert_to_tree(result), expected, len(case["point"]), case.get("root_axis", 0)
        )

    @override
    def remark(self, trial: Trial) -> str:
        """Describe an absent point, a leaf that remains, or a replacement that splits wrongly."""
        if trial.case["point"] not in trial.case["points"]:
            tie = ", not even a point that shares a coordinate" * bool(self.count_ties(trial.case))
            target = format_value(trial.case["point"])
            return f"{target} is not in the tree, so nothing may change{tie}."
        if trial.fault and trial.fault.kind == "extra-point" and len(trial.case["points"]) == 1:
            return "It does not remove a root that is a leaf, which leaves the empty tree, None."
        if not trial.fault or trial.fault.kind != "wrong-side":
            return ""
        point, pairs = trial.fault.points[1], zip(walk(trial.root), walk(trial.outcome.value))
        replaced = [old for old, new in pairs if old.point != to_point(new.point) == point]
        for node, side in product(replaced[:1], ("left", "right")):
            points = [each.point for each in walk(getattr(node, side))]
            if node.point == trial.case["point"] and point in points:
                axis = get_axis_name(node.axis, len(point))
                smallest = min(point, *points, key=lambda each: each[node.axis])
                return f"{format_value(point)} came from the deleted point's {side} subtree, " + (
                    f"where it had the smallest {axis}: the other points belong on its right."
                    if smallest == point
                    else f"where {format_value(smallest)} has a smaller {axis}."
                )
        return ""

    @override
    def afterword(self, attempt: Attempt) -> str:
        (points,) = clouds(sizes=(1023,))
        root = tree_of(points)
        targets = [node.point for node in (root, root.left) if node] + points[:3]
        return describe_reads(
            attempt.function,
            lambda function: max(nodes_read(function, root, point) for point in targets),
            limit=511,
            context="In the hardest of five deletions from 1,023 points",
            unit="{:,} nodes",
        )


EXERCISES = (IsKdtree(), FindMin(), Insert(), Delete())
