"""Selects the feature columns of a parsed CSV file."""

import re

import pandas as pd

from kdlesson.labeled.frames import print_dropped
from kdlesson.labeled.numbers import is_numeric_column

# id, sample_id, PassengerId, and the names that pandas gives to a saved index
ID_NAME_PATTERN = re.compile(r"(?i:(.*[\W_])?id)|.*[a-z]I[dD]|index|Unnamed: 0(\.\d+)?")


def list_numeric_columns(numbers: pd.DataFrame, strings: pd.DataFrame) -> list[int]:
    return [
        *numbers.columns[numbers.notna().any()],
        *(i for i in strings if is_numeric_column(strings[i])),
    ]


def select_default_features(
    numbers: pd.DataFrame, strings: pd.DataFrame, names: dict[int, str]
) -> dict[int, str]:
    """Return those of the columns `names` that are numeric and are not IDs."""
    numeric = names.keys() & list_numeric_columns(numbers, strings)
    print_dropped("columns of text:", [names[i] for i in names if i not in numeric])
    # Row numbers start at 0 or 1. Fewer than 10 consecutive integers may be a feature by chance.
    candidates = numbers.loc[:, numbers.iloc[-1].isin([len(numbers) - 1, len(numbers)])]
    is_row_number = (candidates.diff().iloc[1:] == 1).all() & (len(numbers) >= 10)
    ids = {i for i in numeric if ID_NAME_PATTERN.fullmatch(names[i]) or is_row_number.get(i)}
    print_dropped("columns of IDs or row numbers:", [names[i] for i in names if i in ids])
    return {i: name for i, name in names.items() if i in numeric and i not in ids}
