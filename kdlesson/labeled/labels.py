"""Converts a column of strings to class labels, and validates the classes."""

import re
from collections.abc import Collection
from numbers import Real
from unicodedata import normalize

import numpy as np
import pandas as pd

from kdlesson.formatting.numbers import truncate_items

NUMBER_PATTERN = re.compile(r"[-+]?(0|[1-9]\d*)([.,]\d+)?([eE][-+]\d+)?")


def are_numbers(texts: Collection[str]) -> bool:
    """Return whether `texts` are all numbers. One with a leading zero is a code."""
    return len(texts) > 0 and all(map(NUMBER_PATTERN.fullmatch, texts))


def parse_labels(counts: dict[str, int]) -> dict[str, object]:
    """Map the texts in `counts` to numbers if all are, else to their most frequent spelling."""
    if are_numbers(counts):
        labels = pd.to_numeric([re.sub(r"[.,]00?$", "", text).replace(",", ".") for text in counts])
    else:
        spellings = {fold_case(text): text for text in sorted(counts, key=lambda t: (counts[t], t))}
        labels = [spellings[fold_case(text)] for text in counts]
    return dict(zip(counts, labels))


def fold_case(text: str) -> str:
    """Case-fold a word. The case of a code may matter, as in the genotype Aa or the chord Cm7."""
    has_usual_case = text in (text.lower(), text.upper(), text.title(), text.capitalize())
    return text.casefold() if has_usual_case and re.search(r"[^\W\d_]{3}", text) else text


def check_labels(y: object, rows: np.ndarray | slice = slice(None)) -> None:
    """Raise ValueError if a label in `rows` is missing, or if text and numbers are mixed."""
    if (
        not isinstance(y, pd.Series | list | tuple | np.ndarray)  # scikit-learn validates these
        or np.ndim(y) != 1
        # These dtypes cannot be mixed or missing, and the checks below are slow.
        or (isinstance(dtype := getattr(y, "dtype", None), np.dtype) and dtype.kind in "biuU")
    ):
        return
    labels = pd.Series(y, dtype=object).reset_index(drop=True)[rows]
    # A bare .dropna() would also drop rows with a missing value in an unused column.
    column, subset = (
        ("y", "") if labels.name is None else (f"Column {labels.name!r}", f"subset={labels.name!r}")
    )
    if labels.hasnans:
        raise ValueError(
            f"{column} has a missing label (NaN) in row {labels.isna().idxmax()}, counting from 0. "
            f'Drop such rows with .dropna({subset}). If "None" or "NA" is a class name, '
            "read the file with read_examples."
        )
    if len(examples := {isinstance(label, str): label for label in labels.unique()}) > 1:
        raise ValueError(
            f"{column} mixes text ({examples[True]!r}) and numbers ({examples[False]}). "
            "Convert the labels with .astype(str)."
        )


def check_classes(counts: pd.Series, folds: int) -> None:
    """Raise ValueError unless the row `counts` describe two or more classes of `folds` rows."""
    name, labels = counts.index.name, counts.index.tolist()
    if isinstance(labels[0], Real) and (
        any(label % 1 for label in labels) or (len(labels) > 20 and counts.min() == 1)
    ):
        raise ValueError(
            f"Column {name!r} contains measurements, such as {max(labels, key=lambda x: x % 1)}, "
            "and not classes. To predict a number, use regression: scikit-learn's "
            "KNeighborsRegressor, as in lesson 10. If these are class codes, write them as text."
        )
    if blanks := {"?", ""}.intersection(labels):
        raise ValueError(f"Column {name!r} has the missing label {min(blanks)!r}. Drop those rows.")
    keys = pd.Series({t: normalize("NFKC", t).casefold().rstrip('."') for t in map(str, labels)})
    variants = sorted(keys.index[keys.duplicated(keep=False)])
    if any(len(text) > 1 for text in variants):  # single letters, a and A, may be distinct classes
        raise ValueError(
            f"Column {name!r} contains {truncate_items(variants, 10)}, which differ only in "
            "spelling. Use one spelling for each class, and rename distinct classes."
        )
    if len(labels) == 1 or (counts.max() == 1 and len(labels) > 2):
        raise ValueError(
            f"Column {name!r} must contain two or more classes, but is "
            + (
                f"{labels[0]!r} in every row."
                if len(labels) == 1
                else "unique in every row, like an ID."
            )
        )
    if (min_count := counts.min()) < folds:
        raise ValueError(
            f"folds={folds} needs {folds} complete rows per label, but {str(counts.idxmin())!r} "
            f"has {min_count}. Add rows, {f'pass folds={min_count}, ' if min_count > 1 else ''}"
            "or drop that label's rows."
        )
