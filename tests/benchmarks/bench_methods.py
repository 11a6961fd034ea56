"""The measurements behind lesson 10's guide to choosing an index. All run on one thread."""

import faiss
import numpy as np
import shapely
from scipy import spatial
from threadpoolctl import threadpool_limits
from timing import format_duration, measure_best_times, print_table

from kdlesson.datasets import airports, load_embeddings, uniform
from kdlesson.exercises.catalog.recall_at_k import recall_at_k


def count_grid_cell_points(points):
    """Return the mean size of a point's own cell, in a grid of about one cell per point."""
    counts, *_ = np.histogram2d(*points.T, bins=round(len(points) ** 0.5))
    return (counts**2).sum() / len(points)


def get_quadtree_height(points, center, half_width):
    """Return the height of a quadtree that subdivides until each cell has one point."""
    if len(points) < 2:
        return 0
    signs = np.where(points < center, -1, 1)
    return 1 + max(
        get_quadtree_height(
            points[(signs == sign).all(axis=1)], center + sign * half_width / 2, half_width / 2
        )
        for sign in np.unique(signs, axis=0)
    )


def measure_partition(name, points):
    points = np.unique(points, axis=0)
    center, half_width = (points.min(0) + points.max(0)) / 2, np.ptp(points, axis=0).max() / 2
    quadtree_height = get_quadtree_height(points, center, half_width)
    return name, f"{count_grid_cell_points(points):.1f}", quadtree_height, int(np.log2(len(points)))


def measure_rtree():
    low, queries = uniform(100_000, 2), uniform(1000, 2, seed=1)
    (left, bottom), (right, top) = low.T.copy(), (low + 0.01).T.copy()
    tree, points = shapely.STRtree(shapely.box(left, bottom, right, top)), shapely.points(queries)

    def scan_rectangles():
        return sum(
            ((left <= x) & (x <= right) & (bottom <= y) & (y <= top)).sum() for x, y in queries
        )

    assert tree.query(points).shape[1] == scan_rectangles()
    times = measure_best_times({"STRtree": lambda: tree.query(points), "NumPy": scan_rectangles})
    return [(name, format_duration(seconds / len(queries))) for name, seconds in times.items()]


def measure_indexes(points, queries, descriptions):
    """Return each index's recall@10 and time per query, without the build."""
    kd_tree = spatial.KDTree(points)
    searches = {"SciPy's kd-tree": lambda: kd_tree.query(queries, 10)[1]}
    for description, parameters in descriptions.items():
        index = faiss.index_factory(points.shape[1], description)
        if hasattr(index, "pq"):  # or FAISS warns once per group that it has few training points
            index.pq.cp.min_points_per_centroid = 1
        index.train(points)
        index.add(points)
        faiss.ParameterSpace().set_index_parameters(index, parameters)
        searches[f"{description} {parameters}"] = lambda index=index: index.search(queries, 10)[1]
    truth = kd_tree.query(queries, 10)[1]
    return [
        (name, f"{recall_at_k(searches[name](), truth):.1%}", format_duration(time / len(queries)))
        for name, time in measure_best_times(searches).items()
    ]


if __name__ == "__main__":
    threadpool_limits(1)
    header = "Points", "In a point's grid cell", "Quadtree height", "kd-tree height"
    point_sets = {"uniform": uniform(7884, 2), "airports": airports()[["lon", "lat"]].to_numpy()}
    print_table("7,884 points in 2-D", header, (measure_partition(*x) for x in point_sets.items()))
    print_table(
        "The rectangles, of 100,000, that hold a point", ("Index", "Query"), measure_rtree()
    )
    header = "Index", "Recall@10", "Query"
    points, queries = (uniform(n, 3, seed=n).astype("float32") for n in (100_000, 200))
    print_table("100,000 points in 3-D", header, measure_indexes(points, queries, {"Flat": ""}))
    _, points, _, queries = load_embeddings()
    indexes = dict.fromkeys(["Flat", "LSHr", "PQ48np"], "")
    indexes |= {"IVF64,Flat": "nprobe=16", "HNSW16": "efSearch=32"}
    print_table("4,000 embeddings in 384-D", header, measure_indexes(points, queries, indexes))
