"""Finds the quoted cells of a CSV file, and rejects stray quotes."""

import re


def mask_quoted_cells(data: bytes, delimiter: str, width: int) -> bytes:
    """Return `data`, with zeros for each quoted cell that has a delimiter or a line break.

    A quote inside an unquoted cell, as in 5" pipe, is literal.
    """

    def mask_cell(match: re.Match[bytes]) -> bytes:
        # Two stray quotes form one valid cell, which has the delimiters of the rows between them.
        row_delimiter_count = len(re.findall(rb"\n+", match["cell"])) * (width - 1)
        delimiter_count = sum(map(match["cell"].count, delimiter.encode()))
        if not match["end"] or 0 < row_delimiter_count <= delimiter_count:
            line = data.count(b"\n", 0, match.start("cell"))
            raise ValueError(
                f"Line {line} opens a quote that does not end with its cell. Close or remove it."
            )
        return match["start"].ljust(len(match[0]), b"\0")

    pattern = f"""(?x)
        (?P<start> [{delimiter}\n] [ ]*+ ) "
        (?P<cell> (?:[^"{delimiter}\n]++|"")*+ [{delimiter}\n] (?:[^"]++|"")*+ )
        (?P<end> " (?=[ ]*[{delimiter}\n]) )?"""
    return re.sub(pattern.encode(), mask_cell, data) if b'"' in data else data
