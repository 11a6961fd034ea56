"""Detects the delimiter and the header of a CSV file from a sample of its lines."""

import io
import re
from collections import Counter
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from kdlesson.formatting.numbers import truncate_items
from kdlesson.labeled.numbers import MISSING_VALUES, is_quantity
from kdlesson.labeled.records import WHITESPACE, Records, read_utf8_bytes, split_cells

MIN_SAMPLE_LINES, MAX_SAMPLE_LINES, SAMPLE_BYTES = 20, 200, 50_000


class Layout(NamedTuple):
    delimiter: str
    width: int  # the cell count of a data row
    header_index: int  # -1 without a header
    header: list[str]
    label_index: int
    label_name: str
    labels: set[str]  # of the sample's data rows


def normalize_name(name: str) -> str:
    """Return `name` case-folded, with whitespace replaced by underscores, and no comment sign."""
    return "_".join(normalize("NFC", name).casefold().split()).removeprefix("#_")


def has_name(row: list[str], label: str | int) -> bool:
    """Return whether `label` is the text of one of several non-empty cells in `row`."""
    return (
        sum(map(bool, row)) > 1
        and isinstance(label, str)
        and normalize_name(label) in normalize_name("\0".join(row)).split("\0")
    )


def has_value(row: list[str]) -> bool:
    """Return whether a cell is a number or marks a missing one. A quote shows a wrong split."""
    return any(c in MISSING_VALUES or is_quantity(c) for c in row if c and '"' not in c[:-1])


def is_example(cells: list[str], width: int, label_index: int) -> bool:
    return len(cells) == width > label_index and has_value(
        cells[:label_index] + cells[label_index + 1 :]
    )


def find_common_width(rows: list[list[str]]) -> tuple[int, int]:
    """Return the most frequent cell count of the data rows among `rows`, and its frequency."""
    widths = Counter(len(row) for row in rows if len(row) > 1 and has_value(row))
    # A tie goes to the later rows, which are not a title.
    return max(reversed(widths.items()), key=itemgetter(1), default=(0, 0))


def detect_delimiter(lines: list[bytes], label: str | int) -> tuple[str, int]:
    """Return the delimiter that gives the most data rows of equal width, and that width."""
    samples = {
        delimiter: [split_cells(line, delimiter) for line in lines]
        for delimiter in ("\t", "|", ";", ",", WHITESPACE)  # in a tie, later ones are cell content
        if delimiter == WHITESPACE or any(delimiter.encode() in line for line in lines)
    }
    delimiter, rows = max(
        samples.items(),
        key=lambda item: (
            any(has_name(row, label) for row in item[1]),
            find_common_width(item[1])[1],
        ),
    )
    return delimiter, find_common_width(rows)[0]


def find_header(
    records: Records, rows: list[list[str]], label: str | int, width: int
) -> tuple[int, list[str]]:
    """Return the header's record index, or -1 if there is none, and the column names."""
    if not isinstance(label, str):
        indices = list(map(str, range(width)))
        # This is pandas' default header. A shorter row of these numbers may well be data.
        if width > 3 and rows[0] in (indices, ["", *indices[:-1]]):
            return 0, rows[0]
        return -1, [f"column {i}" for i in range(width)]
    if not (candidates := [i for i, row in enumerate(rows) if has_name(row, label)]):
        raise ValueError(
            f"No column is named {label!r}: the header is "
            f"{next((row for row in rows if len(row) >= width and any(row)), 'empty')}. If the "
            "file has no header, pass zero-based column indices, such as label=-1 for the last."
        )
    data_start = next(
        (i for i in range(candidates[0] + 1, len(rows)) if has_value(rows[i])), len(rows)
    )
    # A title or a class may have the label's name too. The header is the last text row above data.
    index = min(
        candidates,
        key=lambda i: (has_value(rows[i]), abs(len(rows[i]) - width), i >= data_start, -i),
    )
    header = rows[index]
    if header[0] == "#" and len(header) == width + 1:  # np.savetxt's comment sign
        header = header[1:]
    body = [i for i, row in enumerate(rows) if i > index and row != header and len(row) == width]
    numbers = [name for name in header if re.fullmatch(r"[-+]?\d*[.,]?\d+", name)]
    is_numbered = len(numbers) > 1 and numbers == list(map(str, range(len(numbers))))
    if (
        numbers
        and not is_numbered
        and (set(body) & set(candidates) or not "".join(numbers).isdigit())
    ):
        raise ValueError(
            f"Line {index + 1}, {header}, is a data row, not a header. If the "
            "file has no header, pass zero-based column indices: "
            f"label={find_column(label, header)[0]}."
        )
    # R's write.table omits the header cell of its row names. An unquoted comma could be a decimal.
    row_names = {
        rows[i][0]
        for i in body
        if any(rows[i][-1:]) and (records.delimiter != "," or records.get_bytes(i).startswith(b'"'))
    }
    has_row_names = width == len(header) + 1 and len(row_names) == len(body)
    return index, ["", *header] if has_row_names else header


def find_column(key: str | int, header: list[str]) -> tuple[int, str]:
    """Return the index and the name of a column. `key` is a name, or a possibly negative index."""
    matches = [i for i, name in enumerate(header) if key in (name, i, i - len(header))] or [
        i
        for i, name in enumerate(header)
        if isinstance(key, str) and normalize_name(name) == normalize_name(key)
    ]
    if len(matches) != 1:
        raise ValueError(
            f"Exactly one column must have the name or zero-based index {key!r}, but the table has "
            f"{len(header)} columns: {truncate_items(header, 100)}."
        )
    return matches[0], key if isinstance(key, str) else header[matches[0]]


def read_sample(path: Path, encoding: str, label: str | int) -> tuple[Records, list[list[str]]]:
    """Return the records of at least the first lines of `path`, and the cells of those lines."""
    head = read_utf8_bytes(path, encoding, MAX_SAMPLE_LINES)
    line_count = max(head.count(b"\n", 0, SAMPLE_BYTES), MIN_SAMPLE_LINES)
    lines = io.BytesIO(head).readlines()[: line_count + 1]
    delimiter, width = detect_delimiter(lines, label)
    try:
        records = Records(b"".join(lines), delimiter, width)
    except ValueError:  # the last line may end inside a quoted cell
        records = Records(read_utf8_bytes(path, encoding), delimiter, width)
    return records, [records.get_cells(i) for i in range(len(records.lengths))[:line_count]]


def detect_layout(records: Records, sample: list[list[str]], label: str | int) -> Layout:
    width, _ = find_common_width(sample)  # now that multi-line cells are joined
    header_index, header = find_header(records, sample, label, width)
    label_index, label_name = find_column(label, header)
    rows = sample[header_index + 1 :]
    labels = {row[label_index] for row in rows if is_example(row, width, label_index)}
    if not any(labels):
        raise ValueError(
            f"The rows below the header {header} are missing, or have no label or no number."
        )
    return Layout(records.delimiter, width, header_index, header, label_index, label_name, labels)
