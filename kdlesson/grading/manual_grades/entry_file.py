"""Reads and updates a CSV file of entries, preserving the graders' own rows and columns."""

from collections.abc import Callable
from pathlib import Path

from kdlesson.files import write_file_atomically
from kdlesson.grading.csv_tables import BOM, format_cell, format_csv, load_table
from kdlesson.grading.manual_grades.entries import KEY_PATTERN, Entry, parse_entry


class EntryFile:
    """A marks*.csv file, which need not exist yet."""

    columns = ["student", "question", "out_of", "mark", "comment", "answer", "key"]
    optional_columns = ["out_of", "answer"]

    def __init__(
        self, path: Path, validate_entry: Callable[[Entry], Entry] = lambda entry: entry
    ) -> None:
        """Read `path`. A ValueError from `validate_entry` is raised again with the row's number."""
        self.path, self.is_modified = path, False
        self.table = load_table(path, self.columns, self.optional_columns, KEY_PATTERN.fullmatch)
        self.entries: dict[int, Entry] = {}  # by row number
        for number, record in self.table.records.items():
            try:
                if record["mark"] or record["comment"] or record["key"]:
                    file_name = record["file"] if "file" in self.columns else path.name
                    self.entries[number] = validate_entry(parse_entry(file_name, record))
            except ValueError as error:
                raise ValueError(
                    f"{path}: row {number} {error}. The file was not modified."
                ) from None
        self.discard_stale_rows()

    def discard_stale_rows(self) -> None:
        """Ignore a row above the header that 0.3.8 or earlier skipped, and so appended again."""
        header_number = self.table.rows.index(self.table.titles) + 1
        below = {(e.key, e.out_of) for number, e in self.entries.items() if number > header_number}
        self.entries = {
            number: entry
            for number, entry in self.entries.items()
            if number > header_number or (entry.key, entry.out_of) not in below
        }

    def append_entry(self, entry: Entry, **extra_cells: str) -> None:
        if "out_of" not in self.table.header:  # only this tells a new row from an outdated one
            self.table.header.append("out_of")
            self.table.titles.append("out_of")
        cells = entry._asdict() | extra_cells
        self.table.rows.append(
            [format_cell(cells[name]) if name in self.columns else "" for name in self.table.header]
        )
        self.entries[len(self.table.rows)], self.is_modified = entry, True

    def set_points(self, number: int, points: float) -> None:
        self.table.rows[number - 1][self.table.header.index("out_of")] = f"{points:g}"
        self.entries[number], self.is_modified = self.entries[number]._replace(out_of=points), True

    def save_changes(self) -> None:
        if self.is_modified:
            write_file_atomically(
                self.path, BOM + format_csv(self.table.rows, self.table.delimiter)
            )
