"""Parses a clean file directly: one in which every line from the first data row on is a data row.

pandas rejects a row with too many cells. Any other irregular line shows in the table, or in the
counts of the file's lines and delimiters. `rows.py` then skips that line, or names it in an error.
"""

from codecs import BOM_UTF8
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from kdlesson.labeled.layout import Layout, is_example
from kdlesson.labeled.records import WHITESPACE, split_cells
from kdlesson.labeled.table import Table, parse_table


def count_character(data: bytes, character: str) -> int:
    """Count an ASCII `character`, ten times as fast as `bytes.count`."""
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord(character)))


def list_successors(data: bytes, character: str) -> bytes:
    """Return the byte after each `character` in `data`. The last byte succeeds itself."""
    characters = np.frombuffer(data if ord(character) in data else b"", np.uint8)
    return characters.take(np.flatnonzero(characters == ord(character)) + 1, mode="clip").tobytes()


def has_irregular_bytes(data: bytes, delimiter: str) -> bool:
    """Return whether pandas may misread a NUL, a byte order mark, a lone CR or a stray quote."""
    return bool(
        b"\0" in data
        or data.find(BOM_UTF8, data.find(BOM_UTF8[0], 1)) > 0  # one byte is found much faster
        or list_successors(data, "\r").strip(b"\n")
        or list_successors(data, '"')[1::2].strip(f'{delimiter}"\r\n'.encode())
    )


def has_only_examples(table: Table, layout: Layout) -> bool:
    """Return whether each row has a number or a known label, and none repeats the header."""
    is_known = np.isin(table.texts, list(layout.labels - {""}))
    return layout.header[layout.label_index] not in table.texts and bool(
        is_known.all() or (is_known[table.codes] | table.numbers.notna().any(axis=1)).all()
    )


def has_short_row(table: Table, layout: Layout, delimiter_count: int) -> bool:
    """Return whether pandas may have padded a row. The rows had `delimiter_count` delimiters."""
    delimiter, last = layout.delimiter, layout.width - 1
    ends_empty = (
        table.numbers[last].hasnans
        if last in table.numbers
        else not {"", np.nan}.isdisjoint(np.asarray(table.strings.get(last, table.texts), object))
    )
    if not ends_empty or delimiter == WHITESPACE:
        return ends_empty
    # The empty cells are in the file if each has its delimiter. Those in quotes do not count.
    return delimiter_count != (
        len(table.codes) * (layout.width - 1)
        + "".join(table.strings.fillna("").to_numpy().flat).count(delimiter)
        + np.strings.count(table.texts, delimiter)[table.codes].sum()
    )


def parse_clean_file(
    path: Path, encoding: str, skipped: bytes, layout: Layout, decimal: str | None
) -> Table | None:
    """Parse the lines after `skipped`, or return None if the file may not be clean."""
    data, skipped_count = path.read_bytes().rstrip(b"\r\n"), skipped.count(b"\n")
    if has_irregular_bytes(data, layout.delimiter) or layout.width > len(layout.header):
        return None
    # pandas is slow to parse a footer, which turns columns of numbers into text.
    last_line = data[data.rfind(b"\n") + 1 :].decode(encoding, "replace").encode()
    if not is_example(split_cells(last_line, layout.delimiter), layout.width, layout.label_index):
        return None
    line_numbers = pd.RangeIndex(skipped_count, count_character(data, "\n") + 1) + 1
    delimiter = layout.delimiter[0]
    delimiter_count = count_character(data, delimiter) - count_character(skipped, delimiter)
    has_quote_and_space = b'"' in data and b" " in data
    del data  # pandas needs up to ten times as much memory
    with suppress(ValueError):
        table = parse_table(
            path,
            line_numbers,
            layout,
            decimal,
            encoding=encoding,
            skiprows=skipped_count,
            # This slows pandas down, and is only required to recognize a quote after a space.
            skipinitialspace=has_quote_and_space,
        )
        if has_only_examples(table, layout) and not has_short_row(table, layout, delimiter_count):
            return table
    return None
