"""The base class of the nearest-neighbor exercises: their cases, judging and diagnosis."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import starmap
from random import Random
from typing import Any

from kdlesson.build import Node, build
from kdlesson.exercises.attempt import Attempt
from kdlesson.exercises.cases import (
    EXAMPLE_A,
    EXAMPLE_B,
    count_repeats,
    get_max_digit_count,
    map_points,
)
from kdlesson.exercises.diagnosis.narrowing import NO_TIES, OFF_THE_CUT, PLANE
from kdlesson.exercises.diagnosis.search_analysis import (
    SearchAnalysis,
    StageKind,
    get_near_and_far,
    require_points,
)
from kdlesson.exercises.diagnosis.search_diagnosis import diagnose_loss, diagnose_unnecessary_visit
from kdlesson.exercises.diagnosis.tree_analysis import TreeAnalysis
from kdlesson.exercises.exercise import (
    Case,
    Diagnosis,
    Exercise,
    Fault,
    Narrowing,
    Trial,
    random_points,
)
from kdlesson.exercises.values import (
    count_display_digits,
    format_distinct_value,
    format_value,
    is_equivalent,
    remove_placeholders,
)
from kdlesson.formatting.numbers import format_count
from kdlesson.geometry import Point
lazy from kdlesson.exercises.search_picture import VisitsPicture
lazy from kdlesson.figures.picture import Picture

# The points, the query and K.
WORKED_SEARCHES = [(EXAMPLE_A, (8.9, 4), 3), (EXAMPLE_B, (2.1, 3.1), 1), (EXAMPLE_B, (2, 4.5), 2)]
EDGE_SEARCHES = [
    ([(0, 0), (1, 0)], (2, 0), 2),
    ([(1, 1)] * 5, (1, 1), 3),
    ([(-x, -y) for x, y in EXAMPLE_A], (-8.9, -4), 9),
    (EXAMPLE_A, (-9e8, 12e8), 2),
    ([(-15e8, 9e8), (0, 4e8), (15e8, 0)], (15e8, 0), 3),  # a gap over 1e9, with under K candidates
    ([(0.7, 1.2), (0.7, 1.5), (1.4, 1.2)], (1, 1), 2),  # an array of this query holds only integers
]


def get_descent_path(node: Node | None, query: Point) -> set[Node]:
    return {node} | get_descent_path(get_near_and_far(node, query)[0], query) if node else set()


def count_ties(case: Case) -> int:
    """Count the repeated coordinates and distances among the points and the query."""
    points = [case["query"], *case["points"]]
    return count_repeats([[math.dist(case["query"], point) for point in points], *zip(*points)])


def format_neighbors(points: list[Point], query: Point, digits: int) -> str:
    items = [f"{format_value(p)} at {math.dist(query, p):.{digits}g}" for p in points[:9]]
    return ", ".join(items) + ", ..." * (len(points) > 9) or "no points"


def classify_neighbors(case: Case, found: list[Point], length: int) -> Fault | None:
    """Return a fault with a remark, unless `found` has the right size and only tree points.

    `length` is that of the result, including placeholders.
    """
    points, k = case["points"], case.get("k", 1)
    excess = list(Counter(found) - Counter(points))
    if foreign := [point for point in excess if point not in points]:
        return Fault("foreign", f" {format_distinct_value(foreign[0], points)} is not in the tree.")
    if excess:
        return Fault("double-insert", f" It repeats {format_value(excess[0])}.", (excess[0],))
    if unfilled := length - len(found):
        return Fault("wrong", f" It left {format_count(unfilled, 'slot')} of its list unfilled.")
    if length > k:
        return Fault("too-many", f" That is {format_count(length, 'point')}, but K is {k}.")
    return Fault("wrong", f" That is too few: K is {k}.") if length < k else None


class SearchExercise(Exercise):
    narrowings: Sequence[Narrowing] = (
        PLANE,
        NO_TIES._replace(description="when no two points tie, in distance or in a coordinate"),
        OFF_THE_CUT,
    )

    def create_case(self, points: list[Any], query: Point, k: int) -> Case:
        return {"points": points, "query": query} | ({"k": k} if "k" in self.parameters else {})

    def create_random_case(self, rng: Random, n: int, d: int, side: float, grid: bool) -> Case:
        query, *points = random_points(rng, n + 1, d, side, grid)
        return self.create_case(points, query, min(n, rng.choice([1, 2, 2, 3, 3, 4, 5, n])))

    def create_hard_case(self, rng: Random, n: int, values: Sequence[float], d: int = 2) -> Case:
        """Sample distinct coordinates from `values`, preferring a query that needs backtracking.

        Most random queries have their neighbors on the descent path, where any search finds them.
        """
        for _ in range(5):
            samples = list(zip(*(rng.sample(values, min(n + 6, len(values))) for _ in range(d))))
            k = min(n, rng.choice([1, 2, 2, 3, 4])) if "k" in self.parameters else 1
            points, root = samples[:n], build(samples[:n])
            for query in samples[n:]:
                path = {node.point for node in get_descent_path(root, query)}
                if not path.issuperset(sorted(points, key=partial(math.dist, query))[:k]):
                    return self.create_case(points, query, k)
        return self.create_case(points, query, k)

    def cases(self, rng: Random) -> Iterator[Case]:
        yield from starmap(self.create_case, WORKED_SEARCHES)
        for n in (1, 2, 3, 4, 5, 6, 7, 8, 12):
            integers, tenths = range(max(10, 2 * n)), [x / 10 for x in range(max(10, n + 2))]
            for _ in range(min(2 * n, 8)):
                for values in integers, integers, tenths, [x * x for x in range(n + 4)]:
                    yield self.create_hard_case(rng, n, values)
                yield self.create_random_case(rng, n, 2, rng.choice([3, 9]), grid=True)
        for _ in range(20):
            yield self.create_hard_case(rng, 15, range(30))
            yield self.create_hard_case(rng, 20, [x / 100 for x in range(50)])
        for _ in range(5):
            yield self.create_hard_case(rng, 8, [x / 100_000 for x in range(50)])
        for d in (2, 3, 4, 1):
            for n in (2, 3, 5, 8, 20, 40):
                for side, grid in [(2, True), (9, True), (0.1, False), (100, False)]:
                    yield self.create_random_case(rng, n, d, side, grid)
                yield self.create_hard_case(rng, n, range(2 * n + 4), d)
        yield from starmap(self.create_case, EDGE_SEARCHES)

    def probes(self, rng: Random) -> Iterator[Case]:
        # Binary fractions subtract exactly, so rounding cannot separate equivalent formulas.
        pools = [
            [round(rng.random() ** exponent * 2**20) * side / 2**20 for _ in range(2000)]
            for side in (1, 8, 128)
            for exponent in (1, 1, 3)
        ]
        # The last probes expose a distance that ignores the third axis, or is rounded.
        shapes = [(2, 1), (2, 1), (2, 1), (2, 1), (1, 1)] * 40 + [(3, 1), (2, 2**-14)] * 8
        for d, scale in shapes:
            n = rng.choice([2, 4, 5, 6, 9, 12, 20])
            case = self.create_hard_case(rng, n, rng.choice(pools), d)
            if not count_ties(case):
                yield map_points(
                    case, lambda point, factor: tuple(x * factor for x in point), scale
                )

    def work_cases(self, rng: Random) -> Iterator[Case]:
        points = random_points(rng, 1000, 2, 100)
        return (self.create_case(points, query, 2) for query in random_points(rng, 12, 2, 100))

    def get_complexity_key(self, case: Case) -> Any:
        n = len(case["points"])
        return n > 8, len(case["query"]) != 2, count_ties(case), get_max_digit_count(case), n

    def simpler(self, case: Case) -> Iterator[Case]:
        max_ties = count_ties(case)
        return (each for each in super().simpler(case) if count_ties(each) <= max_ties)

    def agree(self, a: Any, b: Any) -> bool:
        return is_equivalent(a, remove_placeholders(b) if isinstance(b, list) else b)

    def judge(self, case: Case, result: Any) -> Fault | None:
        query, k, found = case["query"], case.get("k", 1), require_points(case, result)
        nearest = sorted(case["points"], key=partial(math.dist, query))[:k]
        actual, expected = ([math.dist(query, p) for p in points] for points in (found, nearest))
        error = classify_neighbors(case, found, len(result) if "k" in case else 1)
        if not error and is_equivalent(actual, expected):
            return None
        if not error and is_equivalent(sorted(actual), expected):
            error = Fault("unsorted", " Those are the right points, in the wrong order.")
        kind, remark, points = error or Fault("wrong", "")
        digits = count_display_digits([*actual[:9], *expected[:9]])
        subject, verb = (f"The {k} nearest", "are") if k > 1 else ("The nearest", "is")
        return Fault(
            kind,
            f"It returned {format_neighbors(found, query, digits)}.{remark} {subject} to "
            f"{format_value(query)} {verb} {format_neighbors(nearest, query, digits)}.",
            points,
        )

    def get_failure_signature(self, trial: Trial) -> tuple[StageKind | None, bool]:
        """Return the stage at which a neighbor is lost, and whether the sibling subtree is visited.

        Shrinking preserves both: a visited sibling makes the causal branch easier to identify.
        """
        if not (trial.fault and trial.root and (search := SearchAnalysis(trial)).loss):
            return None, False
        kind, node, _ = search.loss
        return kind, kind != StageKind.KEEPING and search.get_sibling(node) in search.read_order

    def select_typical_failure(self, failures: list[Trial]) -> Trial:
        """Prefer the earliest frequent stage: a bug there also causes losses at later stages."""
        signatures = [
            (*self.get_failure_signature(trial), trial.fault and trial.fault.kind)
            for trial in failures
        ]
        for kind in StageKind.NEAR_SIDE, StageKind.KEEPING, StageKind.FAR_SIDE:
            counts = Counter(signature for signature in signatures if signature[0] == kind)
            if counts.total() > len(failures) / 8:
                typical = max(counts, key=lambda signature: (signature[1], counts[signature]))
                return failures[signatures.index(typical)]
        return failures[0]

    def diagnose_trial(self, attempt: Attempt, trial: Trial) -> Diagnosis:
        if trial.fault and trial.fault.kind == "waste":
            return diagnose_unnecessary_visit(attempt, SearchAnalysis(trial))
        has_visits = trial.reads and not trial.outcome.error
        is_none = trial.outcome.value is None
        analysis = SearchAnalysis(trial, allow_malformed=is_none) if has_visits else None
        if not (trial.fault and analysis and analysis.loss):
            return TreeAnalysis(attempt, trial, judges_calls=False).diagnosis
        diagnosis = diagnose_loss(attempt, analysis, analysis.loss)
        if diagnosis.evidence or diagnosis.line:
            return diagnosis
        fallback = TreeAnalysis(attempt, trial, judges_calls=False).diagnosis
        evidence = fallback.call.removeprefix(trial.fault.text) if is_none else ""
        return diagnosis._replace(evidence=evidence, trace=fallback.trace)

    def picture(self, trial: Trial) -> Picture | None:
        is_drawable = trial.root and trial.reads and not trial.outcome.error
        return VisitsPicture(SearchAnalysis(trial)) if is_drawable else None
