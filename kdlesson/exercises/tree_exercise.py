"""The base class of the exercises that recurse on subtrees: shrinking, diagnosis and pictures."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain, product
from typing import Any, override

from kdlesson.build import walk
from kdlesson.exercises.attempt import Attempt, exceeds_limit
from kdlesson.exercises.cases import (
    MAX_DRAWN_POINTS,
    count_repeats,
    get_max_digit_count,
    list_case_points,
    map_points,
)
from kdlesson.exercises.diagnosis.narrowing import NO_TIES, PLANE
from kdlesson.exercises.diagnosis.tree_analysis import MUTATION_KINDS, TreeAnalysis, diagnose_waste
from kdlesson.exercises.exercise import Case, Diagnosis, Exercise, Narrowing, Trial, get_cached_tree
from kdlesson.exercises.runtime.tree_recording import is_node
from kdlesson.exercises.trees import check_node_fields, convert_to_tree
from kdlesson.geometry import Point
lazy from kdlesson.figures.mistakes import TreesPicture
lazy from kdlesson.figures.picture import Picture

DISTANT_OFFSETS = 1.2e9, -1.2e9  # expose a finite number, such as 999, in place of infinity


def map_to_distant_point(point: Point, offset: float) -> Point:
    return tuple(offset + 1e6 * x for x in point)  # scaled, so that they print as distinct


def move_point(point: Point, moved: Point, axis: int, offset: float) -> Point:
    return (*point[:axis], point[axis] + offset, *point[axis + 1 :]) if point == moved else point


def iter_moved_cases(case: Case) -> Iterator[Case]:
    """Move one coordinate of one point: in all copies, in all but the tree's, or in one row."""
    points, rows = list_case_points(case), case["points"]
    for point, axis, offset in product(points, range(len(points[0])), (0.5, -0.5)):
        yield (moved := map_points(case, move_point, point, axis, offset))
        yield moved | {"points": rows}
        for i in (i for i, row in enumerate(rows) if row == point):
            yield case | {"points": [*rows[:i], moved["points"][i], *rows[i + 1 :]]}


def iter_subtree_cases(case: Case) -> Iterator[Case]:
    """Yield `case` on each subtree of its root, with the axes rotated to start from 0."""
    root, d = get_cached_tree(case), len(list_case_points(case)[0])
    axis = {"axis": (case["axis"] - 1) % d} if "axis" in case else {}
    for child in filter(None, (root.left, root.right) if root else ()):
        nodes = {node.point for node in walk(child)}
        subcase = case | {"points": [point for point in case["points"] if point in nodes]}
        if len(subcase["points"]) < len(case["points"]):
            yield map_points(subcase, lambda point: point[1:] + point[:1]) | axis


class TreeExercise(Exercise):
    """An exercise whose contract holds for every subtree, so that each call can be judged."""

    narrowings: Sequence[Narrowing] = (PLANE, NO_TIES)

    @cached_property
    def all_cases(self) -> list[Case]:
        """The `cases`, then the first few of them again at each of `DISTANT_OFFSETS`."""
        cases = super().all_cases
        pairs = product(cases[:10], DISTANT_OFFSETS)
        return cases + [map_points(case, map_to_distant_point, offset) for case, offset in pairs]

    def count_ties(self, case: Case) -> int:
        """Count the coordinates that repeat on their axis, among all the points of `case`."""
        return count_repeats(zip(*list_case_points(case)))

    @override
    def get_complexity_key(self, case: Case) -> Any:
        n, d, ties = len(case["points"]), len(list_case_points(case)[0]), self.count_ties(case)
        return d != 2, d == 1, ties > 0, n > 8, ties, get_max_digit_count(case), n

    @override
    def simpler(self, case: Case) -> Iterator[Case]:
        """Never add a tie, and try to break each one, so that only a necessary tie remains."""
        ties, candidates = self.count_ties(case), [iter_subtree_cases(case), super().simpler(case)]
        yield from (each for each in chain(*candidates) if self.count_ties(each) <= ties)
        yield from (each for each in iter_moved_cases(case) if self.count_ties(each) < ties)

    @override
    def get_failure_signature(self, trial: Trial) -> bool:
        """Return whether the result has a malformed node, which shows a bug most directly."""
        return bool(check_node_fields(trial.outcome.value))

    @override
    def select_first_failure(self, attempt: Attempt, first: Trial) -> Trial:
        trials = (
            attempt.case_trials if first.fault and first.fault.kind not in MUTATION_KINDS else []
        )
        return min(
            (
                t
                for t in trials
                if t.fault and t.fault.kind not in MUTATION_KINDS and not exceeds_limit(t)
            ),
            key=lambda t: (not self.get_failure_signature(t), self.get_complexity_key(t.case)),
            default=first,
        )

    @override
    def diagnose_trial(self, attempt: Attempt, trial: Trial) -> Diagnosis:
        if trial.fault and trial.fault.kind == "waste":
            return diagnose_waste(attempt, trial, self.list_needed_nodes(trial.case))
        return TreeAnalysis(attempt, trial).diagnosis

    @override
    def get_trees(self, trial: Trial) -> dict[str, Any]:
        trees, result = super().get_trees(trial), trial.outcome.value
        if self.may_edit and not trial.outcome.error:
            return {"The tree before": get_cached_tree(trial.case), "The tree after": result}
        return trees or ({"The tree that it returned": result} if is_node(result) else {})

    @override
    def picture(self, trial: Trial) -> Picture | None:
        return self.draw_trees(trial) if len(trial.case["points"]) <= MAX_DRAWN_POINTS else None

    def draw_trees(self, trial: Trial, stepping: bool = False) -> TreesPicture:
        trees = {}
        for caption, tree in self.get_trees(trial).items():
            with suppress(TypeError, AttributeError):  # a malformed tree has only its outline
                trees[caption] = convert_to_tree(tree)
        return TreesPicture(trees, trial.fault.points if trial.fault else (), stepping)
