"""The visible checks of homework 2: variants of the search, and counterexamples to buggy ones."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product
from random import Random
from typing import Any, override

from kdlesson.build import Node
from kdlesson.exercises.attempt import Attempt
from kdlesson.exercises.cases import EXAMPLE_A
from kdlesson.exercises.catalog._base import NoArgumentExercise
from kdlesson.exercises.exercise import (
    Case,
    Exercise,
    Fault,
    Function,
    Mistake,
    random_points,
)
from kdlesson.exercises.search_exercise import SearchExercise, format_neighbors
from kdlesson.exercises.trees import check_known_points
from kdlesson.exercises.values import format_value, to_point
from kdlesson.geometry import Point, get_distance_function
from kdlesson.homework.breakable_searches import hasty_search, round_search
from kdlesson.homework.fixtures import clouds, queries_for, rings
from kdlesson.homework.read_limits import NODE_LIMIT_TEXT, describe_reads, nodes_read
from kdlesson.homework.worked import WorkedProblem
from kdlesson.tree import KDTree
from kdlesson.validation import as_query


class CountWithin(Exercise):
    name = "count_within"
    parameters = ("root", "query", "radius")
    returns = "the number of points at a distance of at most the radius"
    allowance = 4
    saving = (
        f"{NODE_LIMIT_TEXT} A far subtree needs a visit only if the gap, without its sign, is "
        "within the radius."
    )

    @override
    def cases(self, rng: Random) -> Iterator[Case]:
        yield {"points": EXAMPLE_A, "query": (8.9, 4), "radius": 4.0}
        layouts = (4, True), (4, True), (0.5, False), (100, False)
        for d, n, (side, grid) in product((2, 3, 1, 4), (1, 2, 3, 5, 8, 15, 30), layouts):
            query, *points = random_points(rng, n + 1, d, side, grid)
            radius = float(rng.randint(0, 3)) if grid else side / 2
            yield {"points": points, "query": query, "radius": radius}

    @override
    def expected(self, case: Case) -> int:
        return sum(math.dist(case["query"], point) <= case["radius"] for point in case["points"])

    @override
    def judge(self, case: Case, result: Any) -> Fault | None:
        fault = super().judge(case, result)
        boundary = [p for p in case["points"] if math.dist(case["query"], p) == case["radius"]]
        if fault and boundary and result < self.expected(case):
            return Fault(
                "boundary",
                f"{fault.text} {format_value(boundary[0])} is on the boundary, and counts.",
            )
        return fault

    @override
    def valid(self, case: Case) -> bool:
        """Allow a point on the boundary only with integer coordinates, which cannot round."""
        query, radius = case["query"], case["radius"]
        boundary = [p for p in case["points"] if math.isclose(math.dist(query, p), radius)]
        is_exact = all(x % 1 == 0 for point in boundary for x in (*point, *query, radius))
        return bool(case["points"]) and radius >= 0 and is_exact

    @override
    def work_cases(self, rng: Random) -> Iterator[Case]:
        points = random_points(rng, 1000, 2, 100)
        return (
            {"points": points, "query": query, "radius": 4.0}
            for query in random_points(rng, 6, 2, 100)
        )

    @override
    def needed(self, case: Case) -> int:
        return len(KDTree(case["points"]).trace(case["query"], radius=case["radius"]).measured)

    @override
    def afterword(self, attempt: Attempt) -> str:
        return NODE_LIMIT_TEXT


def describe_relative_reads(
    function: Function,
    points: list[Point],
    queries: list[Point],
    *args: object,
    limit: float,
    context: str,
) -> str:
    """Compare the reads of `function`, as a fraction of the standard search's, with `limit`."""
    tree = KDTree(points)
    baseline = sum(len(tree.trace(query).measured) for query in queries)
    return describe_reads(
        function,
        lambda search: (
            sum(nodes_read(search, tree.root, query, *args) for query in queries) / baseline
        ),
        limit=limit,
        context=context,
        unit="{:.0%} as many nodes as the plain search",
    )


class NearestByCell(SearchExercise):
    name = "nearest_by_cell"
    parameters = ("root", "query")
    returns = "the nearest point, such as (10, 4)"

    @override
    def cases(self, rng: Random) -> Iterator[Case]:
        yield from super().cases(rng)
        yield from ({"points": points, "query": query} for points, query in rings(20, closer=1.01))

    @override
    def work_cases(self, rng: Random) -> Iterator[Case]:
        return iter(())  # `afterword` reports the reads, and they do not affect the verdict

    @override
    def afterword(self, attempt: Attempt) -> str:
        (points,) = clouds(dimensions=(4,), sizes=(1000,))
        return describe_relative_reads(
            attempt.function,
            points,
            queries_for(points, 15, reach=3),
            limit=0.7,
            context="On 1,000 points in 4-D",
        )


class Approximate(Exercise):
    name = "approximate"
    parameters = ("root", "query", "eps")
    returns = "a point at most (1 + eps) times as far away as the nearest"

    @override
    def cases(self, rng: Random) -> Iterator[Case]:
        # The distant query exposes a finite number in place of an infinite radius.
        yield from ({"points": EXAMPLE_A, "query": q, "eps": 0.1} for q in [(8.9, 4), (-9e8, 12e8)])
        yield from ({"points": EXAMPLE_A, "query": point, "eps": 0.0} for point in EXAMPLE_A)
        for d, n, side in product((2, 1, 3, 4), (1, 3, 4, 5, 7, 10, 15), (0.5, 20)):
            query, *points = random_points(rng, n + 1, d, side)
            yield from ({"points": points, "query": query, "eps": eps} for eps in (0.0, 0.5, 2.0))
        for eps in 0.1, 0.5, 2.0:
            for points, query in rings(9, closer=1.01 + eps):
                yield {"points": points, "query": query, "eps": eps}

    @override
    def judge(self, case: Case, result: object) -> Fault | None:
        points, query, actual = case["points"], case["query"], to_point(result)
        nearest = min(points, key=lambda point: math.dist(query, point))
        minimum = math.dist(query, nearest)
        bound = (1 + case["eps"]) * minimum
        if actual in points and math.dist(query, actual) <= bound * (1 + 1e-9):
            return None
        return check_known_points(
            [actual], points, "was returned, but is not in the tree."
        ) or Fault(
            "wrong",
            f"It returned {format_neighbors([actual], query, 4)}. But {format_value(nearest)} is "
            f"at {minimum:.4g}, so the guarantee allows no more than {bound:.4g}.",
        )

    @override
    def afterword(self, attempt: Attempt) -> str:
        (points,) = clouds(dimensions=(8,), sizes=(500,))
        return describe_relative_reads(
            attempt.function,
            points,
            queries_for(points, 10),
            2,
            limit=0.4,
            context="With ε = 2, on 500 points in 8-D,",
        )


# A report prints the failing call, so the repr of these two arguments is code that creates them.
class RootOnlySearch:
    def __call__(self, root: Node, query: Point) -> Point:
        return root.point

    def __repr__(self) -> str:
        return "lambda root, query: root.point"


class ExampleTree(KDTree):
    def __repr__(self) -> str:
        return f"KDTree({EXAMPLE_A})"


@dataclass(eq=False)
class CounterexampleExercise(NoArgumentExercise):
    """An exercise whose answer is an input on which a given search returns a wrong point."""

    name: str
    returns: str
    check_input: Callable[..., Fault | None]  # takes the items of the answer
    mistakes = [
        Mistake("bad-input", "The input is outside what the problem allows."),
        Mistake(
            "not-broken",
            "The search is right on this input. The nearest point has to lie in a subtree that "
            "it leaves out, and no other point may be as near.",
        ),
    ]

    @override
    def lines(self, case: Case) -> int:
        return 20_000_000  # enough to find a counterexample by random search

    @override
    def judge(self, case: Case, result: Any) -> Fault | None:
        return self.check_input(*result)


def check_counterexample(
    search: Function, points: Any, query: Any, *p: float, max_points: int
) -> Fault | None:
    """Return a fault unless the input is valid and `search` returns a wrong point on it."""
    try:
        tree, distance = KDTree(points), get_distance_function(*p or [2])
        query = as_query(query, tree.d)
    except (TypeError, ValueError) as error:
        return Fault("bad-input", str(error))
    if tree.d != 2 or tree.n > max_points:
        return Fault(
            "bad-input",
            f"It returned {tree.n} points in {tree.d}-D. Use at most {max_points} points, in the "
            "plane.",
        )
    actual = search(tree.root, query, *p)
    minimum = min(distance(query, point) for point in tree.points)
    if distance(query, actual) > minimum * (1 + 1e-12):
        return None
    return Fault(
        "not-broken", f"The search returns {format_value(actual)}, and no point is nearer."
    )


EXERCISES = (
    CountWithin(),
    NearestByCell(),
    WorkedProblem(
        name="saving",
        parameters=("search", "tree", "queries"),
        returns="the fraction of the plain search's total work that is avoided, from 0 to 1",
        # The standard search visits 7 nodes for (8.9, 4), and 3 for (3, 8).
        examples=[
            ((RootOnlySearch(), ExampleTree(EXAMPLE_A), [(8.9, 4)]), 6 / 7, ""),
            ((RootOnlySearch(), ExampleTree(EXAMPLE_A), [(8.9, 4), (3, 8)]), 8 / 10, ""),
        ],
    ),
    CounterexampleExercise(
        "break_round",
        "a list of points, a query and p",
        lambda points, query, p: check_counterexample(
            round_search, points, query, p, max_points=10
        ),
    ),
    CounterexampleExercise(
        "break_hasty",
        "a list of points and a query",
        lambda points, query: check_counterexample(hasty_search, points, query, max_points=500),
    ),
    Approximate(),
)
