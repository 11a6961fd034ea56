"""KNNClassifier against scikit-learn's KNeighborsClassifier, both at their defaults except for p.

A cell is scikit-learn's time divided by ours, so above 1 we are faster. The two run interleaved and
warm, each after a short pause, and the minimum time counts. "Continuous" features are uniform on
[0, 1), and "tied" ones are integers from 0 to 2. The run ends with the range of all cells, and
those that miss their target.
"""

import argparse
import gc
import math
import os
import subprocess
import sys
import time
from functools import partial
from itertools import product

import numpy as np
from sklearn.datasets import load_breast_cancer, load_digits, load_iris, load_wine
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from timing import format_duration, print_table

from kdlesson import datasets
from kdlesson.classifier import KNNClassifier

P_VALUES = 1, 2, 3, math.inf
KINDS = "continuous", "tied"
ROW_COUNTS, FEATURE_COUNTS = (1000, 5000, 20_000, 100_000, 1_000_000), (2, 5, 11, 16, 50, 200)
QUICK_ROW_COUNTS, QUICK_FEATURE_COUNTS = (1000, 5000), (2, 11, 50)
MAX_QUERIES, MIN_QUERIES = 2000, 4
MAX_VALIDATED_ROWS = 20_000
# Limits on scikit-learn's estimated time for one run, which keep the whole benchmark short.
# A large table gets more, so that its `fit` is not most of the cell.
PREDICT_SECONDS, PREDICT_SECONDS_PER_VALUE, MAX_VALIDATION_SECONDS = 0.3, 4e-8, 0.6
# After a call, OpenMP's idle threads spin for some milliseconds, and would slow the next call.
SETTLE_SECONDS = 0.02
DECISIVE_RATIO = 1.5  # one round with this ratio shows parity, despite noise
FOLD_COUNT, K_GRID = 5, {"n_neighbors": [1, 15]}

FIRST_CALL_PROGRAM = """
import sys, time, numpy
from {module} import {estimator}
X = numpy.random.default_rng(0).random(({n} + 2000, {d}))
start_time = time.perf_counter()
{estimator}().fit(X[2000:], numpy.arange({n}) % 2).predict(X[:2000])
print(time.perf_counter() - start_time)
"""


def estimate_query_seconds(n, d, p):
    """Return a rough time for one scikit-learn query. It only sizes the cells."""
    visited_rows = n if d > 15 else min(n, 30 * 2**d)
    return visited_rows * 1e-9 * (2 + d * {2: 0.02 if d > 15 else 1, 3: 8}.get(p, 0.5))


def get_target(n, d, p):
    """Return the least acceptable ratio. 0.9 is parity, less a tenth for noise."""
    return 2 if p == 2 and (n >= 100_000 or n >= 5000 and d <= 16) else 0.9


def generate_table(kind, n, d):
    rng = np.random.default_rng([n, d])
    X = rng.random((n, d)) if kind == "continuous" else rng.integers(3, size=(n, d), dtype=np.int8)
    return X.astype(float, copy=False), rng.integers(3, size=n)


def fit_and_predict(model, X, y, queries):
    return model.fit(X, y).predict(queries)


def cross_validate(model, X, y, folds):
    return cross_val_score(model, X, y, cv=folds, error_score="raise")


def search_grid(model, X, y, folds):
    return GridSearchCV(model, K_GRID, cv=folds, error_score="raise").fit(X, y)


def split_folds(n, max_test_rows):
    """Return k-fold splits in which each test fold is cut to `max_test_rows`."""
    tests = np.array_split(np.arange(n), FOLD_COUNT)
    return [(np.delete(np.arange(n), test), test[:max_test_rows]) for test in tests]


def count_queries(seconds, n, d, p):
    return max(MIN_QUERIES, int(seconds / estimate_query_seconds(n, d, p)))


def needs_round(times, target):
    """Return whether to time a cell again. `times` holds (ours, theirs) for each round so far."""
    is_decided = times and target < 1 and times[0][1] > DECISIVE_RATIO * times[0][0]
    return len(times) < (1 if is_decided else 3) or len(times) < 5 and np.sum(times) < 0.25


class Benchmark:
    def __init__(self, clock, p_values):
        self.clock, self.p_values = clock, p_values
        self.cells = []  # (ratio, target, description)

    def measure_cell(self, name, task, X, y, p, argument):
        models = KNNClassifier(p=p), KNeighborsClassifier(p=p)
        times, target = [], get_target(*X.shape, p)
        while needs_round(times, target):
            times.append([self.time_call(partial(task, model, X, y, argument)) for model in models])
        our_time, their_time = np.min(times, axis=0)
        ratio = their_time / our_time
        self.cells.append((ratio, target, f"{task.__name__}, {name}, p = {p}"))
        return f"{ratio:.2f}×{' MISS' * int(ratio < target)} ({format_duration(our_time)})"

    def time_call(self, function):
        gc.collect()
        time.sleep(SETTLE_SECONDS)
        start_time = self.clock()
        function()
        return self.clock() - start_time

    def print_task(self, title, task, tables, create_argument):
        def measure_row(name, X, y):
            arguments = {p: create_argument(X, p) for p in self.p_values}
            return name, *(self.measure_cell(name, task, X, y, p, arguments[p]) for p in arguments)

        header = ["Table", *(f"p = {p}" for p in self.p_values)]
        print_table(title, header, (measure_row(*table) for table in tables))

    def print_summary(self):
        (low, _, slowest), (high, _, fastest) = min(self.cells), max(self.cells)
        print(f"\n{len(self.cells)} cells: from {low:.2f}× ({slowest}) to {high:.1f}× ({fastest}).")
        print(f"The median is {np.median([ratio for ratio, _, _ in self.cells]):.1f}×.")
        misses = [
            (description, f"{ratio:.2f}×", f"{target}×")
            for ratio, target, description in sorted(self.cells)
            if ratio < target
        ]
        print_table(f"{len(misses)} cells miss their target", ["Cell", "Ratio", "Target"], misses)


def load_tables(row_counts, feature_counts, include_bundled):
    """Yield each table's name, X and y, one at a time, because the largest takes 1.6 GB."""
    if include_bundled:
        penguins = datasets.penguins()
        yield "penguins", penguins[datasets.MEASUREMENTS], penguins["species"]
        for load in load_iris, load_wine, load_breast_cancer, load_digits:
            yield load.__name__.removeprefix("load_"), *load(return_X_y=True)
    for n, d, kind in product(row_counts, feature_counts, KINDS):
        yield f"{n:,} × {d}, {kind}", *generate_table(kind, n, d)


def create_queries(X, p):
    n, d = X.shape
    count = min(
        MAX_QUERIES, count_queries(PREDICT_SECONDS + PREDICT_SECONDS_PER_VALUE * n * d, n, d, p)
    )
    # Each coordinate comes from a random row, so a query is rarely a training point.
    rows = np.random.default_rng(0).integers(n, size=(count, d))
    queries = np.take_along_axis(np.asarray(X), rows, axis=0)
    return type(X)(queries, columns=X.columns) if hasattr(X, "columns") else queries


def create_folds(X, p):
    seconds = MAX_VALIDATION_SECONDS / (FOLD_COUNT * (1 + len(K_GRID["n_neighbors"])))
    test_rows = count_queries(seconds, *X.shape, p)
    return FOLD_COUNT if test_rows * FOLD_COUNT >= len(X) else split_folds(len(X), test_rows)


def print_first_calls():
    def time_first_call(estimator, n, d):
        program = FIRST_CALL_PROGRAM.format(
            module=estimator.__module__, estimator=estimator.__name__, n=n, d=d
        )
        return format_duration(float(subprocess.check_output([sys.executable, "-c", program])))

    sizes = (1999, 7), (1999, 64), (10_000, 2)
    rows = (
        (estimator.__name__, *(time_first_call(estimator, *size) for size in sizes))
        for estimator in (KNNClassifier, KNeighborsClassifier)
    )
    header = ["Estimator", *(f"{n:,} × {d}" for n, d in sizes)]
    print_table("A program's first fit and predict, with Numba's cache on disk", header, rows)


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="only some of the small tables")
    parser.add_argument("--rows", type=int, nargs="+", help="only these row counts")
    parser.add_argument("--features", type=int, nargs="+", help="only these feature counts")
    parser.add_argument("--p", type=float, nargs="+", default=P_VALUES, help="only these p")
    parser.add_argument("--predict-only", action="store_true", help="no cross-validation")
    parser.add_argument(
        "--cpu-time",
        action="store_true",
        help="compare CPU time on one thread, for a machine that is not idle",
    )
    return parser.parse_args()


def main():
    arguments = parse_arguments()
    one_thread = dict.fromkeys(["OMP_NUM_THREADS", "NUMBA_NUM_THREADS", "PYTHON_CPU_COUNT"], "1")
    if arguments.cpu_time and not one_thread.items() <= os.environ.items():
        # The libraries read these variables when they load.
        sys.exit(subprocess.call([sys.executable, *sys.argv], env=os.environ | one_thread))
    row_counts = arguments.rows or (QUICK_ROW_COUNTS if arguments.quick else ROW_COUNTS)
    widths = arguments.features or (QUICK_FEATURE_COUNTS if arguments.quick else FEATURE_COUNTS)
    load = partial(load_tables, feature_counts=widths, include_bundled=not arguments.rows)
    for d in 2, 9:
        KNNClassifier().fit(*generate_table("continuous", 5000, d)).predict(np.eye(d))
    gc.freeze()  # each collection would otherwise traverse the imported modules
    benchmark = Benchmark(
        time.process_time if arguments.cpu_time else time.perf_counter, arguments.p
    )
    title = f"`fit`, and `predict` of up to {MAX_QUERIES:,} queries"
    benchmark.print_task(title, fit_and_predict, load(row_counts), create_queries)
    if not arguments.predict_only:
        row_counts = [n for n in row_counts if n <= MAX_VALIDATED_ROWS]
        title = f"{FOLD_COUNT}-fold cross-validation"
        benchmark.print_task(title, cross_validate, load(row_counts), create_folds)
        benchmark.print_task(
            f"A grid search of {K_GRID}", search_grid, load(row_counts), create_folds
        )
        print_first_calls()
    benchmark.print_summary()


if __name__ == "__main__":
    main()
