"""`read_examples`: reads labeled examples from a CSV file in any common dialect."""

from collections.abc import Sequence
from itertools import compress, islice
from pathlib import Path

import numpy as np
import pandas as pd

from kdlesson.labeled.clean_file import parse_clean_file
from kdlesson.labeled.columns import list_numeric_columns, select_default_features
from kdlesson.labeled.frames import drop_incomplete_rows, normalize_text, print_dropped
from kdlesson.labeled.labels import are_numbers, parse_labels
from kdlesson.labeled.layout import detect_layout, find_column, read_sample
from kdlesson.labeled.numbers import MISSING_VALUES, detect_decimal, parse_column
from kdlesson.labeled.records import Records, read_utf8_bytes
from kdlesson.labeled.rows import find_data_rows
from kdlesson.labeled.table import parse_table
from kdlesson.validation import check_choice

SAMPLE_CELLS = 300  # for the decimal separator
ALWAYS_MISSING = {"", "?", "NaN", "nan", "#N/A"}  # as a label


def read_examples(
    path: str | Path,
    label: str | int,
    features: Sequence[str | int] | None = None,
    folds: int = 1,
    encoding: str = "utf-8",
    decimal: str | None = None,
) -> tuple[pd.DataFrame, pd.Series]:
    """Return the features X and labels y of a CSV file, and print what was kept and dropped.

    `label` and `features` are column names, or zero-based indices if the file has no header.
    `features` defaults to every other numeric column that is not an ID. `folds` is as in
    `features_and_labels`.
    """
    check_choice("decimal", decimal or ".", (".", ","))
    path = Path(path).expanduser()

    # 1. Decide the layout from a sample.
    records, sample = read_sample(path, encoding, label)
    layout = detect_layout(records, sample, label)
    delimiter, width, _, header, label_index, label_name, _ = layout
    if features is None:
        names = {i: name for i, name in enumerate(header[:width]) if name and i != label_index}
    else:
        names = dict(
            find_column(key, header[:width])
            for key in ([features] if isinstance(features, str | int) else features)
        )
    is_data, text_lines = find_data_rows(records, layout)
    # An unused column is no evidence for the decimal separator.
    cells = (row[i] for row in compress(sample, is_data) for i in names if not row[i].isdecimal())
    decimal = decimal or detect_decimal(set(islice(cells, SAMPLE_CELLS)), delimiter)

    # 2. Let pandas parse the data rows, and convert the feature columns that it left as strings.
    skipped = records.data[1 : records.offsets[is_data.argmax()] + 1]
    if not (table := parse_clean_file(path, encoding, skipped, layout, decimal)):
        records = Records(read_utf8_bytes(path, encoding), delimiter, width)
        is_data, text_lines = find_data_rows(records, layout)
        table = parse_table(
            records.join_records(is_data),
            np.flatnonzero(is_data) + 1,
            layout,
            decimal,
            skipinitialspace=True,
        )
    print_dropped("lines of text:", text_lines)
    numbers, strings, codes, texts, parse_rows = table
    if features is None:
        names = select_default_features(numbers, strings, names)
    if label_index in names or not names:
        raise ValueError(f"features must be one or more numeric columns other than {label_name!r}.")
    unparsed = strings.filter(names).fillna("").map(str.strip)
    decimal = decimal or detect_decimal(set(unparsed.to_numpy().flat), delimiter)
    X = pd.concat(
        [numbers, *(parse_column(unparsed[i], names[i], decimal) for i in unparsed)], axis=1
    )[list(names)].rename(columns=names)

    # 3. Drop the rows that have no label.
    counts = pd.Series(np.bincount(codes), texts).groupby(level=0).sum()
    markers = MISSING_VALUES.intersection(texts)
    if markers - ALWAYS_MISSING and not are_numbers(set(texts) - markers):
        # "NA" or "None" is a class, unless the file also uses it for a missing number.
        # Of these markers, pandas has converted only "NA", so that requires parsing again.
        raw = parse_rows(dtype=object) if "NA" in markers else strings
        raw_numbers = raw.filter(list_numeric_columns(numbers, strings)).to_numpy()
        markers &= ALWAYS_MISSING.union(map(normalize_text, raw_numbers.flat))
    if counts[last_text := texts[codes[-1]]] == 1 and has_total_row(X):
        markers.add(last_text)
    labels = parse_labels({text: n for text, n in counts.items() if text not in markers})
    y = pd.Categorical(list(map(labels.get, texts)))[codes]
    print_dropped("lines with no label, or a total:", X[y.isna()].dropna(how="all").index)
    X, y = drop_incomplete_rows(
        X[y.notna()].reset_index(drop=True), pd.Series(y.dropna(), name=label_name), folds
    )
    return X, y.astype(y.cat.categories.dtype)


def has_total_row(X: pd.DataFrame) -> bool:
    """Return whether the last row of `X` is the sum or the mean of the others."""
    return len(X) > 3 and any(
        np.allclose(X.iloc[-1], X.iloc[:-1].agg(name), rtol=1e-3) for name in ("sum", "mean")
    )
