"""Parses columns of strings as numbers, with one decimal separator for the whole file."""

import re
from collections.abc import Collection
from decimal import Decimal
from itertools import islice

import pandas as pd

from kdlesson.validation.frames import PRECISION_LOSS_MESSAGE
from kdlesson.validation.points import MAX_COORDINATE

MISSING_VALUES = {
    spelling
    for value in ("", "?", "-", "NA", "N/A", "#N/A", "NaN", "null", "None")
    for spelling in (value, value.lower(), value.upper(), value.title())
}
# Keyed by the decimal separator: converts to a decimal point, and to ASCII signs and spaces.
TRANSLATIONS = {
    ".": str.maketrans("−．’\xa0\u202f", "-.'  "),
    ",": str.maketrans(",.−．’\xa0\u202f", ".,-,'  "),
}
# A sign, a currency, a number and a unit, as in 6.09, -$5, $-5, 1,200.5 or 39 mm.
QUANTITY_PATTERN = re.compile(
    r"""(?P<sign>[-+])? (?P<currency>[$€£¥])? [ ]?
    (?P<number>
        (?(sign)|[-+]?)
        (?: (?: [1-9]\d{0,2} (?:[,' ]\d{2,3})* [,' ]\d{3} | \d+ ) (?:\.\d*)? | \.\d+ )
        (?: [eE][-+]?\d+ )?
    )
    [ ]* (?P<unit>[^\d.,]\D*)?""",
    re.VERBOSE,
)


def split_quantity(cell: str, decimal: str) -> tuple[str, str]:
    """Return the number in `cell` as a float literal ("nan" if there is none), and its unit."""
    text = {"true": "1", "false": "0"}.get(cell.casefold(), cell).translate(TRANSLATIONS[decimal])
    # Accounting notations: (5), $(5) and 5-
    text = re.sub(r"^([$€£¥]?) *\((.+)\)$|^(.+)-$", r"-\1\2\3", text)
    if not (match := QUANTITY_PATTERN.fullmatch(text)):
        return "nan", ""
    parts = match.groupdict("")
    return parts["sign"] + re.sub("[,' ]", "", parts["number"]), parts["currency"] + parts["unit"]


def is_quantity(cell: str) -> bool:
    return cell.removeprefix("-").replace(".", "", 1).isdecimal() or any(
        split_quantity(cell, decimal)[0] != "nan" for decimal in ".,"
    )


def is_numeric_column(cells: pd.Series, sample_size: int = 200) -> bool:
    """Return whether `cells` are numbers, except for as few as typing errors would explain."""
    values = (text for cell in cells if (text := str(cell).strip()) not in MISSING_VALUES)
    is_text = [not is_quantity(value) for value in islice(values, sample_size)]
    return sum(is_text) <= min(1 + len(is_text) / 20, len(is_text) / 2) > 0


def detect_decimal(cells: Collection[str], delimiter: str) -> str | None:
    """Return the decimal separator that parses more `cells`, or None if ambiguous ("3,750")."""
    with_point, with_comma = (
        {c for c in cells if split_quantity(c, decimal)[0] != "nan"} for decimal in ".,"
    )
    if with_point != with_comma:
        return "." if len(with_point) >= len(with_comma) else ","
    # Locales that group thousands with a point delimit columns with semicolons or tabs.
    return "." if delimiter not in ";\t" and any("." in cell for cell in with_point) else None


def parse_column(cells: pd.Series, name: str, decimal: str | None) -> pd.Series:
    """Parse `cells`, indexed by line number, as floats. Missing values become NaN."""
    distinct = cells[~cells.isin(MISSING_VALUES)].drop_duplicates()
    quantities = pd.DataFrame(
        [split_quantity(cell, decimal or ".") for cell in distinct],
        distinct.index,
        ["literal", "unit"],
    )
    numbers = quantities["literal"].astype(float)
    alternatives = numbers if decimal else distinct.map(lambda c: float(split_quantity(c, ",")[0]))
    unit = next(iter(quantities["unit"].mode()), "")
    is_invalid = pd.concat(  # indexed by the template of a problem's message, and the line number
        {
            "which is not a number with decimal={decimal!r}. Correct it, or empty the cell to "
            "drop the row": numbers.isna(),
            "but the column has {unit}": quantities["unit"] != unit,
            'which is ambiguous. Pass decimal="." for {point:g} or decimal="," for {comma:g}': (
                numbers != alternatives
            ),
            "but a coordinate must be within ±1e300": numbers.abs() > MAX_COORDINATE,
            PRECISION_LOSS_MESSAGE: quantities["literal"].map(
                lambda text: text.lstrip("+-").isdecimal() and Decimal(text) != float(text)
            ),
        }
    )
    if is_invalid.any():
        template, line = is_invalid.idxmax()
        raise ValueError(
            f"Line {line}, column {name!r}, contains {cells[line]!r}, "
            + template.format(
                decimal=decimal or ".",
                unit=f"the unit {unit!r}" if unit else "no unit",
                point=numbers[line],
                comma=alternatives[line],
            )
            + "."
        )
    return cells.map(numbers.set_axis(distinct)) / (100 if unit == "%" else 1)
