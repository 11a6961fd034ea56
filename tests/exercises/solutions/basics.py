"""Right distances, builds and votes in several styles, and the edits that spoil them."""

BY_SUM = """
def f(a, b, p):
    return sum(abs(x - y) ** p for x, y in zip(a, b)) ** (1 / p)
"""

BY_LOOP = """
def f(a, b, p):
    total = 0
    for i in range(len(a)):
        total += abs(b[i] - a[i]) ** p
    return math.pow(total, 1 / p)
"""

BY_NUMPY = """
def f(a, b, p):
    return np.power(np.abs(np.subtract(a, b)), p).sum() ** (1 / p)
"""

BY_POSITION = """
def f(points, depth=0):
    if not points:
        return None
    axis = depth % len(points[0])
    points = sorted(points, key=lambda p: p[axis])
    m = len(points) // 2
    return Node(points[m], axis, f(points[:m], depth + 1), f(points[m + 1:], depth + 1))
"""

BY_VALUE = """
def f(points):
    def grow(rows, axis):
        if rows:
            pivot = sorted(rows, key=lambda p: p[axis])[(len(rows) - 1) // 2]
            rest = list(rows)
            rest.remove(pivot)
            node, turn = Node(pivot, axis), (axis + 1) % len(pivot)
            node.left = grow([p for p in rest if p[axis] < pivot[axis]], turn)
            node.right = grow([p for p in rest if p[axis] >= pivot[axis]], turn)
            return node
    return grow(points, 0)
"""

BY_PARTITION = """
def f(points, depth=0):
    if len(points) == 0:
        return None
    rows = np.array(points)
    axis, m = depth % rows.shape[1], len(rows) // 2
    rows = rows[np.argpartition(rows[:, axis], m)]
    return Node(rows[m], axis, f(rows[:m], depth + 1), f(rows[m + 1:], depth + 1))
"""

BY_COUNT = """
def f(labels, distances):
    return max(labels, key=labels.count)
"""

BY_DICTIONARY = """
def f(labels, distances):
    counts = {}
    for label in labels:
        counts[label] = counts.get(label, 0) + 1
    return max(counts, key=counts.get)
"""

BY_UNIQUE = """
def f(labels, distances):
    names, first, counts = np.unique(labels, return_index=True, return_counts=True)
    return names[np.lexsort((first, -counts))[0]]
"""

RIGHT = {
    "minkowski": [BY_SUM, BY_LOOP, BY_NUMPY],
    "build": [
        BY_POSITION,
        BY_VALUE,
        BY_PARTITION,
        BY_POSITION.replace("len(points) // 2", "(len(points) - 1) // 2"),
        BY_POSITION.replace("Node(points[m]", "Node(list(points[m])"),
        BY_VALUE.replace("< pivot", "<= pivot").replace(">= pivot", "> pivot"),
    ],
    "vote": [BY_COUNT, BY_DICTIONARY, BY_UNIQUE],
}

SORT = "points = sorted(points, key=lambda p: p[axis])"

# For each mistake: (the style, then pairs of old and new text).
MISTAKEN = {
    "minkowski": {
        "no-abs": [(BY_SUM, "abs", ""), (BY_LOOP, "abs", ""), (BY_NUMPY, "np.abs", "")],
        "no-root": [
            (BY_SUM, " ** (1 / p)", ""),
            (BY_LOOP, "math.pow(total, 1 / p)", "total"),
            (BY_NUMPY, "(1 / p)", "1"),
        ],
        "drops-coordinate": [
            (BY_SUM, "zip(a, b)", "zip(a[:-1], b)"),
            (BY_LOOP, "len(a)", "len(a) - 1"),
            (BY_LOOP, "len(a)", "2"),
            (BY_NUMPY, "(a, b))", "(a, b)[:2])"),
        ],
    },
    "build": {
        "loses-point": [
            (BY_VALUE, ">= pivot", "> pivot"),
            (BY_POSITION, "m + 1:", "m + 2:"),
            (BY_PARTITION, "rows[:m]", "rows[:max(m - 1, 0)]"),
        ],
        "extra-point": [
            (BY_VALUE, "< pivot", "<= pivot"),
            (BY_POSITION, "[:m]", "[:m] * 2 if m == 1 and depth == 0 else points[:m]"),
        ],
        "wrong-side": [
            (BY_POSITION, "p[axis])", "p[axis], reverse=True)"),
            (BY_POSITION, ", key=lambda p: p[axis]", ""),
            (BY_VALUE, "node.left", "node.RIGHT", "node.right", "node.left", "RIGHT", "right"),
            (BY_PARTITION, "rows[:, axis]", "rows[:, 0]"),
        ],
        "one-axis": [
            (BY_POSITION, "depth + 1", "depth"),
            (BY_VALUE, "(axis + 1)", "axis"),
            (BY_PARTITION, ", depth + 1", ""),
        ],
        "unbalanced": [
            (BY_POSITION, "len(points) // 2", "0"),
            (BY_VALUE, "sorted(rows, key=lambda p: p[axis])", "rows"),
            (BY_PARTITION, "len(rows) // 2", "random.randrange(len(rows))"),
        ],
        "changes-input": [
            (BY_POSITION, SORT, "points.sort(key=lambda p: p[axis])"),
            (BY_VALUE, "list(rows)", "rows"),
        ],
    },
    "vote": {
        "largest-label": [
            (BY_COUNT, ", key=labels.count", ""),
            (BY_DICTIONARY, "counts, key=counts.get)", "counts.items())[0]"),
        ],
        "arbitrary-tie": [
            (BY_COUNT, "max(labels", "max(set(labels)"),
            (BY_DICTIONARY, "counts.get)", "lambda label: (counts[label], label))"),
            (BY_UNIQUE, "np.lexsort((first, -counts))[0]", "counts.argmax()"),
        ],
    },
}

# Wrong in ways that have no name, and must not be given one.
UNNAMED = {
    "minkowski": [
        (BY_SUM, "(1 / p)", "1 / p"),
        (BY_SUM, "(1 / p)", "0.5"),
        (BY_LOOP, "+=", "="),
        (BY_LOOP, "range(", "range(1, "),
    ],
    "build": [
        (BY_POSITION, "len(points[0])", "2"),
        (BY_POSITION, "depth % len(points[0])", "depth"),
        (BY_POSITION, "m + 1:", "m:"),
        (BY_POSITION, "depth=0", "depth=1"),
        (BY_POSITION, "return Node", "return "),
    ],
    "vote": [
        (BY_COUNT, "max(labels, key=labels.count)", "labels[0]"),
        (BY_COUNT, "max(labels", "max(reversed(labels)"),
        (BY_COUNT, "max(", "min("),
        (BY_DICTIONARY, "max(counts, key=counts.get)", "max(counts.values())"),
    ],
}
