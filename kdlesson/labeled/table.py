"""Parses the data rows of a CSV file with pandas."""

import io
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from kdlesson.labeled.frames import normalize_text
from kdlesson.labeled.layout import Layout
from kdlesson.labeled.numbers import is_quantity
from kdlesson.labeled.records import WHITESPACE
from kdlesson.validation.frames import MAX_EXACT_INTEGER

SHORT_TEXT = np.dtype("S8")  # as fast to parse and to compare as an int64, but it truncates
MAX_DTYPE_WIDTH = 100  # for the labels, a dtype takes time per column, and a converter per row


class Table(NamedTuple):
    """The data rows, indexed by line number. Row i has the label `texts[codes[i]]`."""

    numbers: pd.DataFrame  # the columns that pandas parses exactly, as floats
    strings: pd.DataFrame  # the others, except for the labels
    codes: np.ndarray
    texts: list[str]
    parse_rows: Callable[..., pd.DataFrame]  # parses them again, with options for `read_csv`


def parse_table(
    source: Path | bytes,
    line_numbers: np.ndarray | pd.Index,
    layout: Layout,
    decimal: str | None,
    **source_options: Any,
) -> Table:
    """Parse `source`. pandas parses a file on several threads, but not bytes.

    Raise ValueError unless there is one row for each of `line_numbers`.
    """

    def parse_rows(**options: Any) -> pd.DataFrame:
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            return pd.read_csv(
                io.BytesIO(source) if isinstance(source, bytes) else source,
                sep=r"\s+" if layout.delimiter == WHITESPACE else layout.delimiter,
                header=None,
                compression=None,
                keep_default_na=False,
                **source_options,
                **options,
            ).set_axis(line_numbers)

    label_index = layout.label_index
    label_dtype = SHORT_TEXT if all(map(is_quantity, filter(None, layout.labels))) else str
    table = parse_rows(
        # While `decimal` is ambiguous, one that matches nothing keeps 1.393 a string.
        decimal=decimal or ("\0" if layout.delimiter in ";\t" else "."),
        # pandas is slow to set up all of MISSING_VALUES for each column.
        na_values={i: ["", "NA", "NaN", "?"] for i in range(layout.width) if i != label_index},
        **{"dtype": {label_index: label_dtype}}
        if layout.width <= MAX_DTYPE_WIDTH
        else {"converters": {label_index: str}},
    )
    labels = np.asarray(table.pop(label_index))
    if labels.dtype == SHORT_TEXT and labels.view(np.uint8)[7::8].any():  # maybe truncated
        labels = np.asarray(parse_rows(usecols=[label_index], dtype=str)[label_index])

    numbers = table.select_dtypes([np.number, bool])
    values = numbers.to_numpy(float)
    # fmax and fmin ignore NaN, and need no temporary array.
    is_inexact = np.fmax(np.fmax.reduce(values), -np.fmin.reduce(values)) >= MAX_EXACT_INTEGER
    numbers = pd.DataFrame(values, table.index, numbers.columns, copy=False).loc[:, ~is_inexact]
    strings = table.drop(columns=numbers.columns)
    # pandas infers types chunk by chunk, so a column may also mix numbers and strings.
    if any(strings.dtypes != "str"):
        strings = parse_rows(usecols=strings.columns, dtype=str)
    return Table(numbers, strings, *factorize_labels(labels), parse_rows)


def factorize_labels(labels: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Return an index for each of `labels`, into a list of their distinct texts."""
    is_short = labels.dtype == SHORT_TEXT
    codes, distinct = pd.factorize(labels.view(np.int64) if is_short else labels, size_hint=100)
    texts = map(bytes.decode, distinct.view(SHORT_TEXT)) if is_short else distinct
    return codes, list(map(normalize_text, texts))
