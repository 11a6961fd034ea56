"""Model-written answers to the homework: correct ones in other styles, and incorrect ones."""

CORRECT_ANSWERS = {
    ("build_by_hand", "lists and gaps"): """
def build_by_hand():
    rows = homework.levels(KDTree(homework.points_to_build(STUDENT_ID)).root)
    return tuple([[int(x), int(y)] for x, y in row] + [None] for row in rows)
""",
    ("is_kdtree", "boxes from below, in NumPy"): """
from numpy import *
def get_bounds(node):
    low = high = array(node.point)
    is_valid = True
    for child, is_left in (node.left, True), (node.right, False):
        if child is not None:
            a, b, is_child_valid = get_bounds(child)
            split = node.point[node.axis]
            is_valid = is_valid and is_child_valid and (
                b[node.axis] <= split if is_left else a[node.axis] >= split)
            low, high = minimum(low, a), maximum(high, b)
    return low, high, is_valid
def is_kdtree(root):
    return root is None or get_bounds(root)[2]
""",
    ("insert", "copies, with ties to the left"): """
def insert(root, point, depth=0):
    if root is None:
        return Node(list(point), depth % len(point))
    if point[root.axis] <= root.point[root.axis]:
        return Node(root.point, root.axis, insert(root.left, point, depth + 1), root.right)
    return Node(root.point, root.axis, root.left, insert(root.right, point, depth + 1))
""",
    ("find_min", "a stack"): """
def find_min(root, axis):
    best, stack = root.point, [root]
    while stack:
        if node := stack.pop():
            best = node.point if node.point[axis] <= best[axis] else best
            stack += [node.left] + [node.right] * (node.axis != axis)
    return list(best)
""",
    ("delete", "the maximum on the left"): """
def find_extreme(node, axis, sign):
    sides = [node.left, node.right]
    sides = [sides[sign > 0]] if node.axis == axis else sides
    found = [node.point] + [find_extreme(side, axis, sign) for side in sides if side]
    return max(found, key=lambda point: sign * point[axis])
def contains_point(node, point):
    return node is not None and (
        node.point == point
        or point[node.axis] <= node.point[node.axis] and contains_point(node.left, point)
        or point[node.axis] >= node.point[node.axis] and contains_point(node.right, point))
def delete(root, point):
    if not contains_point(root, point):
        return root
    if root.point == point:
        if not (root.left or root.right):
            return None
        side, sign = (root.left, 1) if root.left else (root.right, -1)
        root.point = point = find_extreme(side, root.axis, sign)
    if contains_point(root.left, point):
        root.left = delete(root.left, point)
    else:
        root.right = delete(root.right, point)
    return root
""",
    ("count_within", "squares"): """
import numpy as np
def count_within(root, query, radius):
    if root is None:
        return 0
    offsets = np.subtract(query, root.point)
    count = np.int64(offsets @ offsets <= radius**2)
    if offsets[root.axis] <= radius:
        count += count_within(root.left, query, radius)
    if offsets[root.axis] >= -radius:
        count += count_within(root.right, query, radius)
    return count
""",
    ("nearest_by_cell", "a queue of boxes"): """
import heapq, itertools
def nearest_by_cell(root, query):
    order, best, radius = itertools.count(), None, math.inf
    queue = [(0, -1, root, [-math.inf] * len(query), [math.inf] * len(query))]
    while queue and queue[0][0] <= radius:
        _, _, node, low, high = heapq.heappop(queue)
        if math.dist(query, node.point) <= radius:
            best, radius = node.point, math.dist(query, node.point)
        below, above = high[:], low[:]
        below[node.axis] = above[node.axis] = node.point[node.axis]
        for child, a, b in (node.left, low, below), (node.right, above, high):
            if child:
                bound = math.hypot(*(max(x - q, 0, q - y) for x, q, y in zip(a, query, b)))
                heapq.heappush(queue, (bound, next(order), child, a, b))
    return best
""",
    ("nearest_by_cell", "leaf-first, with squared offsets"): """
def nearest_by_cell(root, query):
    best = [math.inf, None]
    def visit(node, offsets):
        if node is None:
            return
        offset = query[node.axis] - node.point[node.axis]
        visit(node.left if offset <= 0 else node.right, offsets)
        best[:] = min(best, [sum((a - b) ** 2 for a, b in zip(query, node.point)), node.point])
        offsets = offsets | {node.axis: offset**2}
        if sum(offsets.values()) <= best[0]:
            visit(node.right if offset <= 0 else node.left, offsets)
    visit(root, {})
    return best[1]
""",
    ("break_round", "p between 1 and 2"): """
def break_round():
    return [[-30, -30], [-45, 90], [-46, 0]], [0, 0], 1.2
""",
    ("break_hasty", "an arc, by trial"): """
def break_hasty():
    for i in range(0, 300, 11):
        radii = [100 - (j == i) / 1000 for j in range(300)]
        points = [[r * math.cos(j / 50), r * math.sin(j / 50)] for j, r in enumerate(radii)]
        if list(homework.hasty_search(KDTree(points).root, (0, 0))) != points[i]:
            return points, [0, 0]
""",
    ("approximate", "leaf-first, dividing the radius"): """
def approximate(root, query, eps):
    best = [math.inf, None]
    def visit(node):
        if node:
            offset = query[node.axis] - node.point[node.axis]
            visit(node.left if offset <= 0 else node.right)
            best[:] = min(best, [math.dist(query, node.point), node.point])
            if abs(offset) <= best[0] / (1 + eps):
                visit(node.right if offset <= 0 else node.left)
    visit(root)
    return best[1]
""",
    ("weighted_vote", "a Counter"): """
from collections import Counter
def weighted_vote(labels, distances):
    if 0 in distances:
        return Counter(labels[: distances.count(0)]).most_common(1)[0][0]
    total = lambda label: math.fsum(1 / x for m, x in zip(labels, distances) if m == label)
    return max(labels, key=total)
""",
    ("regress", "NumPy"): """
import numpy as np
def regress(points, values, query, k, weighted):
    distances = np.linalg.norm(np.array(points) - query, axis=1)
    rows = np.argsort(distances)[:k]
    near = distances[rows]
    weights = None if not weighted else 1 / near if near.all() else near == 0
    return np.average(np.array(values)[rows], weights=weights)
""",
    ("loo_accuracy", "a tree for each row"): """
from collections import Counter
def loo_accuracy(points, labels, k):
    right = 0
    for i, point in enumerate(points):
        others = labels[:i] + labels[i + 1 :]
        found = KDTree(points[:i] + points[i + 1 :]).nearest(point, k)
        right += Counter(others[n.index] for n in found).most_common(1)[0][0] == labels[i]
    return right / len(points)
""",
}

BEST_K_WITH_EARLY_STOP = """
def best_k(points, labels, ks):
    scores = {}
    for k in sorted(ks):
        scores[k] = loo_accuracy(points, labels, k)
        if scores[k] < max(scores.values()):
            break
    return max(scores, key=scores.get)
"""

DELETE_BY_REBUILDING = """
def delete(root, point):
    points = sum(homework.levels(root), [])
    if point in points:
        points.remove(point)
    return KDTree(points).root if points else None
"""
STANDARD_SEARCH = "from kdlesson.exercises.catalog.nearest import nearest as nearest_by_cell"
# An edit to the master's answer as (old, new), or (None, source); then the expected score
# of each part, and whether the visible check fails.
INCORRECT_ANSWERS = {
    ("build_by_hand", "another id's points"): ("STUDENT_ID", "'other'", [0, 0], True),
    ("build_by_hand", "no last level"): (".root)", ".root)[:3]", [1, 0], True),
    ("is_kdtree", "always true"): (None, "def is_kdtree(root): return True", [0] * 4, True),
    ("is_kdtree", "ties go right"): ("a <= x <= b", "a <= x < b", [1, 2, 0, 1], True),
    ("is_kdtree", "only two axes"): ("zip(low,", "zip(low[:2],", [1, 2, 0, 1], True),
    ("is_kdtree", "999 for infinity"): ("math.inf", "999", [0, 2, 1, 1], True),
    ("insert", "two axes"): ("% len(point)", "% 2", [2, 1, 0], True),
    ("insert", "drops duplicates"): (
        "while True:",
        "while node.point != point or not root:",
        [2, 0, 1],
        True,
    ),
    ("insert", "always x"): (
        "point[node.axis] < node.point[node.axis]",
        "point < node.point",
        [0] * 3,
        True,
    ),
    ("find_min", "always left"): ("root.axis == axis", "True", [0, 0, 0], True),
    ("find_min", "reads all"): ("root.axis == axis", "False", [2, 1, 0], True),
    ("find_min", "999 for infinity"): ("point[axis])", "min(point[axis], 999))", [2, 0, 2], True),
    ("delete", "rebuilds"): (None, DELETE_BY_REBUILDING, [1, 3, 3, 0], False),
    ("delete", "both copies"): ("not found and ", "", [1, 3, 0, 2], True),
    ("delete", "lifts the left child"): (
        "node.left, node.right = None, node.left",
        "return node.left, True",
        [1, 0, 0, 2],
        True,
    ),
    ("trace_by_hand", "sorted"): ("trace.measured", "sorted(trace.measured)", [0, 1], True),
    ("trace_by_hand", "nothing pruned"): ("trace.pruned", "[]", [1, 0], True),
    ("count_within", "prunes on equal"): ("abs(offset) <=", "abs(offset) <", [2, 0, 2], True),
    ("count_within", "signed gap"): ("abs(offset)", "offset", [2, 1, 0], True),
    ("count_within", "three axes"): (
        "(query, root.point)",
        "(query[:3], root.point[:3])",
        [0, 1, 2],
        True,
    ),
    ("nearest_by_cell", "the standard search"): (None, STANDARD_SEARCH, [2, 0], False),
    ("nearest_by_cell", "an array of integers"): (
        "far_corner = list(corner)",
        "import numpy; far_corner = numpy.array(corner)",
        [0, 3],
        True,
    ),
    ("nearest_by_cell", "gaps add up"): (
        "far_corner[axis] = point[axis]",
        "far_corner[axis] += point[axis] - query[axis]",
        [0, 0],
        True,
    ),
    ("saving", "the remaining fraction"): ("1 - work", "work", [0], True),
    ("break_round", "p = 2"): ("(0, 0), 1", "(0, 0), 2", [0], True),
    ("break_round", "p below 1"): ("(0, 0), 1", "(0, 0), 0.5", [0], True),
    ("break_hasty", "only ties"): ("0.99999", "1", [0], True),
    ("break_hasty", "too many"): ("400", "600", [0], True),
    ("approximate", "exact"): (" * (1 + eps)", "", [2, 0], False),
    ("approximate", "a tighter bound, but no eps"): (
        None,
        "def approximate(root, query, eps): return nearest_by_cell(root, query)",
        [2, 0],
        False,
    ),
    ("approximate", "squares the factor"): ("* (1 + eps)", "* (1 + eps) ** 2", [0, 0], True),
    ("approximate", "adds eps"): ("* (1 + eps)", "+ eps", [0, 0], True),
    ("approximate", "skips distance 0"): ("if math.dist(", "if 0 < math.dist(", [0, 3], True),
    ("weighted_vote", "squares"): ("1 / distance\n", "1 / distance**2\n", [0, 1, 1], True),
    ("weighted_vote", "tie by name"): ("max(totals,", "max(sorted(totals),", [3, 1, 0], True),
    ("weighted_vote", "tie at 0 by name"): (
        "max(totals,",
        "max(totals if distances[0] else sorted(totals),",
        [3, 1, 0],
        True,
    ),
    ("regress", "divides by K"): ("sum(weights)", "k", [2, 0, 0], True),
    ("regress", "drops equal values"): (
        "weights = [1] * k",
        "return sum(distinct := {values[n.index] for n in neighbors}) / len(distinct)",
        [0, 2, 1],
        True,
    ),
    ("regress", "takes the value 0 for none"): (
        "neighbors[0].distance == 0",
        "any(values[n.index] for n in neighbors if n.distance == 0)",
        [2, 2, 0],
        True,
    ),
    ("loo_accuracy", "leaks"): (" if n.index != i", "", [0, 0, 0], True),
    ("loo_accuracy", "drops the first"): (" if n.index != i][:k]", "][1:]", [3, 1, 0], True),
    ("loo_accuracy", "tie by name"): ("max(votes,", "max(sorted(votes),", [3, 0, 2], True),
    ("loo_accuracy", "999 for its own distance"): (
        "tree.nearest(point, k + 1) if n.index != i]",
        "sorted(tree.nearest(point, k + 1), key=lambda n: 999 if n.index == i else n.distance)]",
        [3, 1, 0],
        True,
    ),
    ("best_k", "the first listed"): ("sorted(ks)", "ks", [0], True),
    ("best_k", "every K in the range"): ("sorted(ks)", "range(min(ks), max(ks) + 1)", [0], True),
    ("best_k", "stops at the first fall"): (None, BEST_K_WITH_EARLY_STOP, [0], True),
}
