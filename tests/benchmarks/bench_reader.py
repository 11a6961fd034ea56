"""`read_examples` against `read_csv`, on clean files of about 10 MB: time and peak memory."""

import argparse
import contextlib
import csv
import io
import tempfile
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
from timing import format_duration, measure_best_times, print_table

from kdlesson.labeled import read_examples

FILE_BYTES = 10_000_000
ANIMALS = ["cat", "dog", "heron"]
EXCEL = {"encoding": "utf-8-sig", "lineterminator": "\r\n"}
# The features' number of decimals, the labels, and the options of `to_csv`.
FILE_TYPES = {
    "floats": (3, ANIMALS, {}),
    "full-precision floats": (17, ANIMALS, {}),
    "integers, with integer labels": (0, [0, 1, 2], {}),
    "floats, with boolean labels": (3, [False, True], {}),
    "quoted labels": (3, ANIMALS, {"quoting": csv.QUOTE_NONNUMERIC}),
    "decimal commas": (2, ANIMALS, {"sep": ";", "decimal": ","}),
    "Excel's CSV UTF-8": (3, ANIMALS, EXCEL),
    "Excel's CSV UTF-8, with Chinese labels": (3, ["猫", "狗", "鹭"], EXCEL),
}


def generate_table(row_count, feature_count, decimals, labels):
    rng = np.random.default_rng(0)
    values = rng.normal(50, 9, (row_count, feature_count)).round(decimals)
    table = pd.DataFrame(values if decimals else values.astype(int)).add_prefix("x")
    return table.assign(kind=rng.choice(labels, row_count))


def measure_file(path, feature_count, decimals, labels, options):
    generate_table(1000, feature_count, decimals, labels).to_csv(path, index=False, **options)
    row_count = 1000 * FILE_BYTES // path.stat().st_size
    generate_table(row_count, feature_count, decimals, labels).to_csv(path, index=False, **options)
    dialect = {key: options[key] for key in options.keys() & {"sep", "decimal"}}
    with contextlib.redirect_stdout(io.StringIO()):
        times = measure_best_times(
            {
                "ours": lambda: read_examples(path, "kind"),
                "pandas": lambda: pd.read_csv(path, **dialect),
            },
            repeats=15,
        )
        tracemalloc.start()
        read_examples(path, "kind")
        peak_bytes = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    return (
        f"{row_count:,} × {feature_count}",
        format_duration(times["ours"]),
        f"{times['ours'] / times['pandas']:.2f}",
        f"{peak_bytes / path.stat().st_size:.1f}",
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--features", type=int, nargs="+", default=[2, 9, 50, 785])
    feature_counts = parser.parse_args().features
    with tempfile.TemporaryDirectory() as directory:
        print_table(
            "read_examples",
            ("File", "Shape", "Time", "Time / `read_csv`'s", "Memory / file size"),
            (
                (name, *measure_file(Path(directory, "table.csv"), feature_count, *file_type))
                for name, file_type in FILE_TYPES.items()
                for feature_count in feature_counts
            ),
        )
