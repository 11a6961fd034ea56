"""Decodes a CSV file, and locates its records without parsing their cells.

pandas pads a short row and reports no line numbers, so both are determined here.
"""

import csv
from itertools import islice
from pathlib import Path
from unicodedata import normalize

import numpy as np

from kdlesson.labeled.quotes import mask_quoted_cells

MAX_FILE_BYTES = 100_000_000
WHITESPACE = " \t"  # as a delimiter: any run of these characters


def read_utf8_bytes(path: Path, encoding: str, line_count: int = 0) -> bytes:
    """Return `path`, or its first `line_count` lines, as UTF-8 between two line breaks.

    Byte order marks are removed, and so are NUL characters, at which pandas would truncate a cell.
    """
    if path.stat().st_size > MAX_FILE_BYTES or not path.is_file():  # a pipe can be read only once
        raise ValueError(
            f"{path.name} must be a regular file within the size limit of "
            f"{MAX_FILE_BYTES // 10**6} MB."
        )
    try:
        with path.open(encoding=encoding) as file:
            text = "".join(islice(file, line_count)) if line_count else file.read()
    except UnicodeError:
        raise ValueError(
            f'{path.name} cannot be decoded with encoding={encoding!r}. Save it as "CSV UTF-8", '
            'or pass encoding="cp1252" (Western), "gb18030" (Chinese) or "utf-16" '
            '(Excel\'s "Unicode Text").'
        ) from None
    return b"\n%b\n" % text.replace("\ufeff", "").encode().replace(b"\0", b"")


def split_cells(record: bytes, delimiter: str) -> list[str]:
    text = normalize("NFC", record.decode()).replace("\n", " ")
    text = text.replace("\t", " ").strip(" ") if delimiter == WHITESPACE else text
    csv.field_size_limit(MAX_FILE_BYTES)  # with a wrong delimiter, a whole line is one cell
    cells = next(csv.reader([text], delimiter=delimiter[0], skipinitialspace=True))
    return [cell.strip() for cell in cells]


class Records:
    """The offsets, lengths and cell counts of the records in `data`, with one item per line.

    A record's offset is that of the line break before it. If a quoted cell has several lines, the
    record belongs to the first, and the others have length zero.
    """

    def __init__(self, data: bytes, delimiter: str, width: int) -> None:
        self.data, self.delimiter = data, delimiter
        characters = np.frombuffer(mask_quoted_cells(data, delimiter, width), np.uint8)
        line_breaks = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n"))
        self.offsets = np.minimum.accumulate(
            np.where(characters[line_breaks], line_breaks, len(data))[::-1]
        )[::-1]
        is_separator = characters == ord(delimiter[0])
        is_separator[self.offsets] = True
        if delimiter == WHITESPACE:
            is_separator |= characters == ord("\t")
            is_separator &= ~np.roll(is_separator, -1)
        self.lengths = np.diff(self.offsets)
        dtype = np.min_scalar_type(self.lengths.max())  # a small dtype is much faster
        self.cell_counts = np.add.reduceat(is_separator.view(np.uint8), self.offsets, 0, dtype)[:-1]

    def join_records(self, mask: np.ndarray) -> bytes:
        runs = self.offsets[np.diff(mask, prepend=False, append=False)].reshape(-1, 2) + 1
        return b"".join(self.data[start:end] for start, end in runs)

    def get_bytes(self, index: int | np.integer) -> bytes:
        return self.data[self.offsets[index] + 1 : self.offsets[index + 1]]

    def get_cells(self, index: int | np.integer) -> list[str]:
        return split_cells(self.get_bytes(index), self.delimiter)
