"""The known mistakes of `nearest` and `k_nearest`, with the mutants or predicate of each."""

import math
from dataclasses import replace
from functools import partial
from itertools import permutations
from typing import Any

from kdlesson.build import Node, walk
from kdlesson.exercises.attempt import Attempt
from kdlesson.exercises.diagnosis.mutants import (
    Candidates,
    Mutation,
    compute_gap,
    create_mutants,
    get_worst_distance,
    insert_sorted,
)
from kdlesson.exercises.diagnosis.search_analysis import get_near_and_far
from kdlesson.exercises.exercise import KEEPS_STATE, Function, Mistake, Trial
from kdlesson.exercises.search_exercise import get_descent_path
from kdlesson.exercises.values import is_sequence
from kdlesson.formatting.numbers import format_count
from kdlesson.geometry import Point, manhattan

FINITE_INITIAL_RADIUS = Mutation(prunes_before_full=True, rejects_before_full=True)


def is_full_traversal(trial: Trial) -> bool:
    return len(trial.reads) == len(trial.case["points"])


def has_no_backtracking(attempt: Attempt, failure: Trial) -> bool:
    """Return whether a node's far child is visited only while there are under K candidates."""
    for trial in attempt.probes:
        visited, query = set(trial.reads), trial.case["query"]
        if trial.outcome.error or not get_descent_path(trial.root, query) <= visited:
            return False
        for node in visited:
            near, far = get_near_and_far(node, query)
            if (
                near
                and far in visited
                and 1 + len(visited & set(walk(near))) >= trial.case.get("k", 1)
            ):
                return False
    return failure.fault is not None and failure.fault.kind == "wrong"


def measure_from_node(best: Candidates, node: Node) -> float:
    return math.dist(node.point, best[-1][1])


def get_best_distance(best: Candidates, node: Node) -> float:
    return best[0][0]


def replace_worst(best: Candidates, entry: tuple[float, Point], k: int) -> Candidates:
    return sorted([*best[: k - 1], entry])


def round_distance(
    query: Point, point: Point, digits: int, power: int, to_integer: Function
) -> float:
    """Return the distance after `to_integer` cuts its `power`-th power to `digits` decimals."""
    return (to_integer(math.dist(query, point) ** power * 10**digits) / 10**digits) ** (1 / power)


def is_distance_pair(value: Any) -> bool:
    is_pair = is_sequence(value) and len(value) == 2
    return is_pair and any(isinstance(a, float) and is_sequence(b) for a, b in permutations(value))


def has_distance_pairs(attempt: Attempt, failure: Trial) -> bool:
    result = failure.outcome.value
    items = result if "k" in failure.case and isinstance(result, list) else [result]
    return bool(items) and all(map(is_distance_pair, items))


def is_only_unsorted(attempt: Attempt, failure: Trial) -> bool:
    kinds = {probe.fault.kind for probe in attempt.probes if probe.fault}
    return kinds == {"unsorted"} and failure.fault is not None and failure.fault.kind == "unsorted"


def is_node_comparison(trial: Trial) -> bool:
    # A TypeError has no attribute for the types of its operands.
    return "instances of 'Node' and 'Node'" in str(trial.outcome.error)


def is_node_comparison_on_tie(attempt: Attempt, failure: Trial) -> bool:
    larger = (probe for probe in attempt.probes if len(probe.case["points"]) > 3)
    return is_node_comparison(failure) and not all(map(is_node_comparison, larger))


def has_fixed_child_order(trials: list[Trial]) -> bool:
    """Return whether the same child is always searched first, regardless of the query."""
    orders = set()
    for trial in trials:
        # The visit indices in each subtree, collected bottom-up.
        times: dict[Node | None, list[int]] = {node: [i] for i, node in enumerate(trial.reads)}
        for node in reversed(list(walk(trial.root))):
            left, right = times.get(node.left, []), times.get(node.right, [])
            if left and right:
                orders.add((max(left) < min(right), max(right) < min(left)))
            times[node] = times.get(node, []) + left + right
    return orders in ({(True, False)}, {(False, True)}) and not all(map(is_full_traversal, trials))


def has_one_sided_pruning(trials: list[Trial]) -> bool:
    """Return whether it prunes with the query on one side of a split, but rarely the other."""
    pruned: dict[bool, list[bool]] = {True: [], False: []}
    for trial in trials:
        visited = set(trial.reads)
        for node in visited:
            if far := get_near_and_far(node, trial.case["query"])[1]:
                pruned[far is node.right].append(far not in visited)
    low_rate, high_rate = sorted(sum(each) / max(len(each), 1) for each in pruned.values())
    return low_rate < min(0.1, high_rate / 5) and not has_fixed_child_order(trials)


BACKTRACKING_SECTION = 'lesson 03, "Walking down is not enough"'
PRUNING_SECTION = 'lesson 03, "The pruning rule"'
NEAR_FIRST_SECTION = 'lesson 03, "Near subtree first"'
BEST_POINT_SECTION = 'lesson 03, "One best point"'
LIST_SECTION = 'lesson 04, "From one point to a list"'
RADIUS_SECTION = 'lesson 04, "The radius is the K-th distance"'

SEARCH_MISTAKES = [
    Mistake(
        "no-backtracking",
        "It descends along one path and never backtracks into a far subtree, which can hold a "
        "nearer point just across the splitting plane.",
        "No point of the far subtree is nearer than the splitting plane. Which of your lines "
        "would search the far subtree when the gap is less than the radius, and does it ever run?",
        BACKTRACKING_SECTION,
        fits=has_no_backtracking,
        of_a_test="It does not backtrack into a far subtree to find a nearer point. Here the test "
        "{test} keeps it out.",
    ),
    Mistake(
        "squared-gap",
        "The pruning test compares a squared gap with a radius that is not squared. Above 1, "
        "squaring makes the gap too large, so it prunes too much.",
        "Either square both the gap and the radius, or square neither. Does your distance take "
        "a square root?",
        PRUNING_SECTION,
        like=create_mutants(Mutation(gap=lambda *args: compute_gap(*args) ** 2)),
    ),
    Mistake(
        "squared-radius",
        "The pruning test compares a plain gap with a squared radius. Below 1, squaring makes the "
        "radius too small, so it prunes too much.",
        "Leaving out the square root is fine for comparing two points. What must then happen to "
        "the gap?",
        PRUNING_SECTION,
        like=create_mutants(Mutation(prune_radius=lambda best, node: best[-1][0] ** 2)),
    ),
    Mistake(
        "gap-to-child",
        "The pruning test uses the far child's point, not the splitting plane. Other points of "
        "that subtree may be much nearer than the child.",
        "The splitting plane passes through the current node. You can compute the gap without "
        "looking at either child.",
        PRUNING_SECTION,
        like=create_mutants(
            Mutation(gap=lambda query, node, far: abs(query[node.axis] - far.point[node.axis])),
            Mutation(gap=lambda query, node, far: abs(query[far.axis] - far.point[far.axis])),
            Mutation(gap=lambda query, node, far: math.dist(query, far.point)),
        ),
    ),
    Mistake(
        "distance-from-node",
        "It computes the radius from the current node to a point found earlier. The radius is "
        "always a distance from the query.",
        "Look at each distance that you compute. Is the query one of its two ends?",
        PRUNING_SECTION,
        like=create_mutants(
            Mutation(prune_radius=measure_from_node),
            Mutation(prune_radius=measure_from_node, prunes_before_full=True),
            *(
                Mutation(insert_radius=measure_from_node, prune_radius=prune_radius, insert=insert)
                for prune_radius in (get_worst_distance, measure_from_node)
                for insert in (insert_sorted, replace_worst)
            ),
        ),
    ),
    Mistake(
        "stops-at-empty-child",
        "When the near child is empty, it skips the far subtree. A node may have only a far "
        "child, so the pruning test is still needed.",
        "A node with no near child need not be a leaf. Let the call on the empty child be the "
        "one that returns at once.",
        BEST_POINT_SECTION,
        like=create_mutants(Mutation(reorder=lambda near, far: (near, far if near else None))),
    ),
    Mistake(
        "",
        "Near and far are swapped: it always searches the far subtree, and applies the pruning "
        "test to the near subtree.",
        "The left child holds the smaller coordinates. Which sign has your difference when the "
        "query is on the left?",
        NEAR_FIRST_SECTION,
        like=create_mutants(Mutation(reorder=lambda near, far: (far, near))),
    ),
    Mistake(
        "",
        "Each point comes back paired with its distance. The search needs the distances, but the "
        "caller does not: drop them as you return.",
        section=BEST_POINT_SECTION,
        fits=has_distance_pairs,
    ),
    Mistake(
        "",
        "Of the points that it visits, it keeps those nearest by x and y alone.",
        section=BEST_POINT_SECTION,
        like=create_mutants(Mutation(distance=lambda a, b: math.dist(a[:2], b[:2]))),
    ),
    Mistake(
        "",
        "Of the points that it visits, it keeps those nearest by the sum of the differences, not "
        "by Euclidean distance.",
        section=BEST_POINT_SECTION,
        like=create_mutants(
            Mutation(distance=manhattan),
            Mutation(distance=manhattan, gap=lambda *args: compute_gap(*args) ** 2),
        ),
    ),
    *(
        Mistake(
            "",
            f"It confuses two points only where their {quantity} are equal once rounded to "
            f"{format_count(digits, 'decimal place') if digits else 'a whole number'}. Rounding "
            "is for printing: it makes different distances tie.",
            section=BEST_POINT_SECTION,
            like=create_mutants(
                *(
                    Mutation(partial(round_distance, digits=digits, power=power, to_integer=each))
                    for each in ((round,) if digits else (round, int))
                )
            ),
        )
        for power, quantity in [(1, "distances"), (2, "squared distances")]
        for digits in range(7)
    ),
    replace(KEEPS_STATE, section=BEST_POINT_SECTION),
    Mistake(
        "compares-nodes",
        "Python compares tuples item by item. When two distances are equal it goes on to the "
        "next item, which here is a node, and nodes have no order. It works until the first tie.",
        "Put something that can be compared between the distance and the node, such as a "
        "counter, or keep the point in place of the node.",
        LIST_SECTION,
        fits=is_node_comparison_on_tie,
    ),
    Mistake(
        "no-pruning",
        "It visits every node, as brute force does. A kd-tree saves time only when the search "
        "prunes far subtrees.",
        "Before you enter the far subtree, compare the gap with the radius. If you do already, "
        "can that test ever be false?",
        PRUNING_SECTION,
        wastes=lambda trials: all(map(is_full_traversal, trials)),
    ),
    Mistake(
        "signed-gap",
        "It prunes when the query is on one side of a split, but rarely on the other, as when the "
        "gap keeps its sign.",
        "The sign of the difference tells you which child is near. Only its size belongs in the "
        "pruning test.",
        PRUNING_SECTION,
        wastes=has_one_sided_pruning,
    ),
    Mistake(
        "left-first",
        "It visits the two children in a fixed order, wherever the query is. The radius shrinks "
        "fastest if the near subtree goes first.",
        "Compare the query with the node on the node's axis, and call the children near and far "
        "in place of left and right.",
        NEAR_FIRST_SECTION,
        wastes=has_fixed_child_order,
    ),
]

K_NEAREST_MISTAKES = [
    Mistake(
        "prunes-on-best",
        "It uses the distance of the best point as its radius. The radius is the distance of the "
        "K-th best: the worst point that is kept.",
        "Which end of your list, or of your heap, holds the point that would be dropped next?",
        RADIUS_SECTION,
        like=create_mutants(
            Mutation(prune_radius=get_best_distance),
            Mutation(prune_radius=get_best_distance, prunes_before_full=True),
            Mutation(prune_radius=get_best_distance, insert_radius=get_best_distance),
            replace(
                FINITE_INITIAL_RADIUS,
                prune_radius=get_best_distance,
                insert_radius=get_best_distance,
            ),
        ),
    ),
    Mistake(
        "prunes-before-full",
        "It prunes a subtree or rejects a point while it has fewer than K points. Until there are "
        "K, the radius is infinite.",
        "The last distance in the list is the radius only when the list has K entries.",
        RADIUS_SECTION,
        like=create_mutants(
            Mutation(prunes_before_full=True, supports_1d=True), FINITE_INITIAL_RADIUS
        ),
    ),
    Mistake(
        "double-insert",
        "One node got into the list twice, and displaced a true neighbor.",
        "Find the two moments at which the repeated point enters the list. Are they in one visit "
        "to its node, or in two?",
        LIST_SECTION,
    ),
    Mistake(
        "k-as-dimension",
        "It uses K, the number of neighbors, as the number of axes. That is the k of kd-tree, "
        "which this course calls d.",
        "Each node knows its own axis, and each point its own length.",
        LIST_SECTION,
        like=create_mutants(Mutation(uses_k_as_dimension=True)),
    ),
    Mistake(
        "unsorted",
        "The list must be in order, nearest first. The caller relies on that, to settle a tied "
        "vote for example.",
        "A heap keeps only its first item in place, and negated distances sort farthest first.",
        LIST_SECTION,
        fits=is_only_unsorted,
    ),
]
