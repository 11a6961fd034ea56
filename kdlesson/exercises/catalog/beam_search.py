"""Lesson 09: beam search on a neighbor graph."""

import math
import operator
from collections.abc import Iterator
from itertools import product
from random import Random
from typing import Any, override

from kdlesson.exercises.catalog._base import LessonExercise
from kdlesson.exercises.diagnosis.beam_mistakes import MISTAKES
from kdlesson.exercises.exercise import Case, Fault, Trial, random_points
from kdlesson.exercises.values import SEQUENCE_TYPES, format_value, require_type
from kdlesson.geometry import Point
from kdlesson.graph import rank_candidates, search_graph
lazy from kdlesson.figures.graph import draw_answer
lazy from kdlesson.figures.picture import Picture


def beam_search(
    points: list[Point], links: list[list[int]], start: int, query: Point, beam: int
) -> list[int]:
    """Return the vertices that are in the beam when the search ends, nearest first."""
    candidates = [(math.dist(query, points[start]), start)]  # the beam: (distance, vertex)
    visited, expanded = {start}, set()
    while unexpanded := [vertex for _, vertex in candidates if vertex not in expanded]:
        expanded.add(unexpanded[0])
        for vertex in links[unexpanded[0]]:
            if vertex not in visited:
                visited.add(vertex)
                candidates.append((math.dist(query, points[vertex]), vertex))
        candidates.sort()
        candidates = candidates[:beam]
    return [vertex for _, vertex in candidates]


def generate_case(rng: Random, n: int, d: int, beam: int) -> Case:
    """Return a sparse random graph of `n` vertices, on which a search often misses a neighbor."""
    query, *points = random_points(rng, n + 1, d, side=9 + n, grid=n < 10)
    edges = {(a, rng.randrange(a)) for a in range(1, n) for _ in range(rng.randint(1, 3))}
    links = [[b for b in range(n) if (a, b) in edges or (b, a) in edges] for a in range(n)]
    return {
        "points": points,
        "links": links,
        "start": rng.randrange(n),
        "query": query,
        "beam": beam,
    }


def remove_from_graph(case: Case, removed: set[int]) -> Case:
    """Return `case` without `removed`, a vertex {a} or an edge {a, b}. Renumber the vertices."""
    vertices = [vertex for vertex in range(len(case["points"])) if {vertex} != removed]
    return case | {
        "points": [case["points"][vertex] for vertex in vertices],
        "links": [
            [vertices.index(b) for b in case["links"][a] if not removed <= {a, b}] for a in vertices
        ],
        "start": vertices.index(case["start"]),
    }


class BeamSearch(LessonExercise):
    returns = "a list of the vertices in the beam, nearest first, such as [4, 0, 7]"
    mistakes = MISTAKES

    @override
    def cases(self, rng: Random) -> Iterator[Case]:
        for n, beam in product((4, 1, 2, 3, 5, 6, 7, 8, 9, 14, 20, 30), (2, 1, 3, 5)):
            yield from filter(self.valid, (generate_case(rng, n, d, beam) for d in (2, 2, 2, 3)))
        yield from filter(self.valid, (generate_case(rng, 12, 4, beam) for beam in (1, 2, 3)))

    @override
    def valid(self, case: Case) -> bool:
        """Require a connected graph with distinct distances, so that the answer is unique."""
        n = len(case["points"])
        reachable = rank_candidates(
            search_graph(case["points"], case["links"], case["start"], case["query"], n)
        )
        return len({round(distance, 9) for distance, _ in reachable}) == n

    @override
    def get_complexity_key(self, case: Case) -> Any:
        return len(case["query"]), len(case["points"])  # 2-D first, since it can be drawn

    @override
    def simpler(self, case: Case) -> Iterator[Case]:
        links = list(enumerate(case["links"]))
        yield from (remove_from_graph(case, {a}) for a, _ in links if a != case["start"])
        yield from (case | {"beam": beam} for beam in range(1, case["beam"]))
        yield from (remove_from_graph(case, {a, b}) for a, ends in links for b in ends if a < b)
        query, *points = [tuple(map(round, p)) for p in [case["query"], *case["points"]]]
        yield case | {"points": points, "query": query}

    @override
    def judge(self, case: Case, result: Any) -> Fault | None:
        actual = list(map(operator.index, require_type(result, SEQUENCE_TYPES)))
        expected = self.expected(case)
        if actual == expected:
            return None
        text = (
            f"It returned {format_value(actual)}, but the search ends with "
            f"{format_value(expected)}."
        )
        if not actual:
            return Fault("empty", f"{text} An expanded vertex stays in the list.")
        if len(set(actual)) < len(actual):
            return Fault("double-insert", f"{text} A vertex is there twice.")
        if len(actual) > case["beam"]:
            return Fault(
                "long",
                f"{text} The beam holds at most {case['beam']} of them. One step may have "
                "to drop several.",
            )
        return Fault("unsorted" if sorted(actual) == sorted(expected) else "wrong", text)

    @override
    def remark(self, trial: Trial) -> str:
        if trial.outcome.stop_reason:
            return "Edges go both ways, so each vertex must be expanded at most once."
        if trial.outcome.error or not trial.fault or trial.fault.kind != "wrong":
            return ""
        _, *steps = search_graph(*self.create_arguments(trial.case))
        order = ", then ".join(f"vertex {step.opened}" for step in steps)
        return f"With a beam width of {trial.case['beam']} it should expand {order}."

    @override
    def picture(self, trial: Trial) -> Picture | None:
        points, links, start, query, _ = self.create_arguments(trial.case)
        if len(query) != 2:
            return None
        return draw_answer(points, links, start, query, self.expected(trial.case))


EXERCISE = BeamSearch(beam_search)
