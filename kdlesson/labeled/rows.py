"""Separates the data rows of a CSV file from comments, units and footers."""

import re
from itertools import takewhile

import numpy as np

from kdlesson.formatting.numbers import truncate_items
from kdlesson.labeled.layout import Layout, is_example
from kdlesson.labeled.records import Records


def find_data_rows(records: Records, layout: Layout) -> tuple[np.ndarray, list[int]]:
    """Return a mask of the data records, and the line numbers of the text below the header.

    Raise ValueError if a data record does not have `layout.width` cells.
    """
    _, width, header_index, header, label_index, _, labels = layout

    def is_text(index: int | np.integer) -> bool:
        """Return False for a damaged data row too, so that it is reported and not dropped."""
        cells = records.get_cells(index)
        words = filter(None, cells + re.split(r"\s*[,;\t|]\s*", ",".join(cells)))
        is_damaged = abs(len(cells) - width) <= 1 and any(
            re.fullmatch(r"[-+]?[\d.,]*\d([eE][-+]?\d+)?", cell) for cell in cells
        )
        # Below the header 0,1,2, an equal row is data.
        return (cells == header and not header[label_index].isdecimal()) or not (
            is_example(cells, width, label_index) or is_damaged or labels.intersection(words)
        )

    is_data = records.lengths > 1
    is_data[: header_index + 1] = False
    # Between data rows, only a comment or a repeated header is skipped.
    pattern = rb"\n(?=#|%b)" % re.escape(records.get_bytes(header_index) or b"#")
    offsets = [match.start() for match in re.finditer(pattern, records.data)]
    text_indices = {
        *takewhile(is_text, np.flatnonzero(is_data)),
        *takewhile(is_text, np.flatnonzero(is_data)[::-1]),
        *filter(is_text, np.flatnonzero(is_data & np.isin(records.offsets[:-1], offsets))),
    }
    is_data[list(text_indices)] = False
    for index in np.flatnonzero(is_data & ((records.cell_counts != width) | (width > len(header)))):
        if not any(cells := records.get_cells(index)):
            is_data[index] = False
        elif len(cells) != width or any(cells[len(header) :]):
            raise ValueError(
                f"Line {index + 1} does not match the {len(header)} columns "
                f"{truncate_items(header, 20)}. Quote cells that contain the delimiter, and keep "
                "the delimiter of an empty cell."
            )
    return is_data, [int(i) + 1 for i in sorted(text_indices) if any(records.get_cells(i))]
