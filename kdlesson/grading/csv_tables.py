"""Reads and formats CSV files as spreadsheet programs save them."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Container, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

BOM = "\ufeff"  # Excel detects UTF-8 by this byte-order mark
NUMBER_PATTERN = r"(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d\d?)?"
FORMULA_PATTERN = r"\s*[=+\-@＝＋－＠]\s*\S"
EXCEL_IMPORT_HINT = "If Excel shows it all in column A, open it with Data > From Text/CSV"

type Record = dict[str, str]


class Table(NamedTuple):
    rows: list[list[str]]  # the whole file, including any title above the header
    header: list[str]  # normalized column names
    titles: list[str]  # the same, as written: an item of `rows`
    records: dict[int, Record]  # by 1-based row number, without empty rows and repeated headers
    delimiter: str = ","


def normalize_names(row: list[str]) -> list[str]:
    return [" ".join(name.split()).casefold() for name in row]


def read_table(
    path: Path,
    is_header: Callable[[list[str]], bool],
    error_message: str,
    is_key: Callable[[str], object] = lambda cell: False,
) -> Table:
    """Return the table whose header is the first row to satisfy `is_header`, or raise ValueError.

    A row above the header is a title, unless a cell satisfies `is_key`: a sort moved the header.
    """
    try:
        text = path.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError(f'{path} is not UTF-8. Open it, and save it as "CSV UTF-8".') from None
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    for delimiter in ",;\t|":  # in decimal-comma locales, Excel uses semicolons
        lines = io.StringIO(text, newline="")
        rows = list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
        for index, header in enumerate(map(normalize_names, rows)):
            if is_header(header):
                records = {
                    number: dict(zip(header, [*map(unescape_cell, row), *[""] * len(header)]))
                    for number, row in enumerate(rows, 1)
                    if any(map(str.strip if number > index else is_key, row))
                    and normalize_names(row) != header
                }
                return Table(rows, header, rows[index], records, delimiter)
    raise ValueError(error_message)


def load_table(
    path: Path,
    columns: list[str],
    optional_columns: Container[str] = (),
    is_key: Callable[[str], object] = lambda cell: False,
) -> Table:
    """Return the table with `columns`, in any order. A missing or empty file has no records."""
    if not (path.exists() and path.stat().st_size):
        return Table([columns], columns, columns, {})
    required = [name for name in columns if name not in optional_columns]
    return read_table(
        path,
        lambda names: all(names.count(name) == 1 for name in required),
        f"{path} must have one column each of {', '.join(required)}. {EXCEL_IMPORT_HINT}.",
        is_key,
    )


def parse_number(text: str) -> float | None:
    """Return the non-negative number in `text`, or None. Accepts a decimal comma."""
    text = unicodedata.normalize("NFKC", text)  # full-width digits, such as ２．５
    return float(text.replace(",", ".")) if re.fullmatch(NUMBER_PATTERN, text) else None


def format_csv(rows: Iterable[Sequence[object]], delimiter: str = ",") -> str:
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter).writerows(map(format_cell, row) for row in rows)
    return buffer.getvalue()


def format_cell(value: object) -> str:
    """Return `value` as text, escaped so that a spreadsheet does not evaluate it as a formula."""
    text = "" if value is None else format(value, "g" if isinstance(value, float) else "")
    return f"'{text}" if re.match(FORMULA_PATTERN, text) else text


def unescape_cell(text: str) -> str:
    return re.sub(f"^'(?={FORMULA_PATTERN})", "", text.strip()).strip()
