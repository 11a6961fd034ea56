"""Matches a submission's cells to the released cells, and extracts what the student added."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from nbformat import NotebookNode
from nbgrader.utils import compute_checksum, is_locked, is_solution

from kdlesson.grading.master import Master, get_grade_id

ID_ASSIGNMENT = re.compile(r"^STUDENT_ID\s*=(?!=)\s*(.+)", re.M)


class SubmittedCell(NamedTuple):
    node: NotebookNode
    original: NotebookNode | None  # the released cell that it is a copy of
    is_student_written: bool  # its source is that of no released cell
    released_lines: list[str]  # of `original`, in every release

    @property
    def grade_id(self) -> str:
        return get_grade_id(self.original) if self.original else ""


def list_released_sources(master: Master, cell: NotebookNode) -> list[str]:
    """Return the source of a released `cell`, then the earlier ones that the master records."""
    previous_sources = master.notebook.metadata.get("kdlesson", {}).get("previous_sources", {})
    return [cell.source, *previous_sources.get(get_grade_id(cell), [])]


def iter_matched_cells(
    master: Master, nodes: list[NotebookNode], matches_source: bool = False
) -> Iterator[SubmittedCell]:
    """Match by grade id, or else by cell id, since some tools strip cell metadata.

    With `matches_source`, for a notebook that has neither, match the unedited cells by source.
    """
    released = master.released_notebook.cells
    by_grade_id = {get_grade_id(cell): cell for cell in released}
    by_cell_id = {cell.id: cell for cell in released if "id" in cell}
    by_source = {text.strip(): c for c in released for text in list_released_sources(master, c)}
    provided_sources = {"", *by_source}
    provided_sources |= {cell.source.strip() for cell in filter(is_locked, master.notebook.cells)}
    for node in nodes:
        grade_id, source = get_grade_id(node), node.source.strip()
        original = by_grade_id.get(grade_id) if grade_id else by_cell_id.get(node.get("id"))
        original = by_source.get(source) if matches_source else original
        lines = "\n".join(list_released_sources(master, original)).splitlines() if original else []
        yield SubmittedCell(node, original, source not in provided_sources, lines)


def get_added_text(cell: SubmittedCell) -> str:
    """Return what the student wrote in `cell`. Some editors let them edit locked cells."""
    if not cell.is_student_written:
        return ""
    if not cell.original or is_solution(cell.original):
        return cell.node.source.strip()
    lines = [line for line in cell.node.source.splitlines() if line not in cell.released_lines]
    return "\n".join(lines).strip() if is_edited(cell) else ""


def is_edited(cell: SubmittedCell) -> bool:
    """Compare with the cell's own checksum, if any: the master may have changed since release."""
    try:
        return cell.node.metadata.nbgrader.checksum != compute_checksum(cell.node)
    except AttributeError, KeyError, TypeError, ValueError:
        return cell.is_student_written
