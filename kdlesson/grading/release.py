"""`kdlesson release`: writes a master's student version."""

import copy
import re
import tempfile
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

import nbformat
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbgrader.utils import is_grade, is_solution

from kdlesson.course.outputs import store_outputs
from kdlesson.exercises.cell_analysis import find_assigned_names
from kdlesson.files import write_files
from kdlesson.grading.execution.limits import Limits
from kdlesson.grading.hashing import compute_digest
from kdlesson.grading.master import KERNELSPEC, Master, get_grade_id
from kdlesson.grading.source_analysis import dump_function_bodies, find_function_names
from kdlesson.grading.validation import validate_master


def release_master(master: Master, output_directory: Path, limits: Limits) -> Path:
    """Write the student version, with outputs, into `output_directory`, and return its path."""
    path = output_directory / f"{master.name}.ipynb"
    if path.exists() and not is_unmodified_release(path):
        raise ValueError(
            f"{path} is a master or has been edited, so it was not overwritten. "
            "Move it, or pass another directory as --out."
        )
    reject_leaked_solutions(master)
    reject_scratch_cells(master)
    validate_master(master, limits)
    notebook = copy.deepcopy(master.released_notebook)
    notebook.metadata = {"kernelspec": KERNELSPEC, "kdlesson": {"released": hash_sources(notebook)}}
    with tempfile.TemporaryDirectory() as working_directory:
        write_files(Path(working_directory), master.data_files)
        try:
            store_student_outputs(notebook, Path(working_directory))
        except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
            raise ValueError(
                f"The student version must run without errors before it is answered. {error}"
            ) from error
    write_files(
        output_directory, {**master.data_files, path.name: nbformat.writes(notebook) + "\n"}
    )
    return path


def store_student_outputs(notebook: nbformat.NotebookNode, directory: Path) -> None:
    """Run the unanswered `notebook`. Its visible tests may fail, and keep no output."""
    tests = [cell for cell in notebook.cells if cell.cell_type == "code" and is_grade(cell)]
    with ExitStack() as stack:
        for cell in tests:
            stack.enter_context(patch.dict(cell.metadata, tags=["raises-exception"]))
        store_outputs(notebook, directory)
    for cell in tests:
        cell.outputs = []


def reject_leaked_solutions(master: Master) -> None:
    """Raise ValueError if a released cell has a model answer or an exercise's `solution`."""
    solution_bodies = {
        body
        for cell, released_cell in zip(master.notebook.cells, master.released_notebook.cells)
        if is_solution(cell)
        for body in dump_function_bodies(cell.source) - dump_function_bodies(released_cell.source)
    }
    for number, cell in enumerate(master.released_notebook.cells, 1):
        has_solution = re.search(r"^\s+(solution *=|def solution\()", cell.source, re.M)
        is_exercise = has_solution and re.search(r"^class ", cell.source, re.M)
        if cell.cell_type == "code" and (
            is_exercise or solution_bodies & dump_function_bodies(cell.source)
        ):
            raise ValueError(
                f"Cell {get_grade_id(cell) or number} would leak a model answer. For a check that "
                'contains none, see "Setting your own problem" in docs/masters.md.'
            )


def reject_scratch_cells(master: Master) -> None:
    """Raise ValueError if a code cell with no nbgrader type may define a solution.

    It may if it assigns a tested answer, or defines a function that the assignment never mentions.
    """
    cells = master.released_notebook.cells
    text = " ".join(c.source for c in cells if get_grade_id(c) or c.cell_type != "code")
    tested_names = {n for q in master.questions for n in q.tested_names if n in q.answer_names}
    for number, cell in enumerate(cells, 1):
        names = tested_names & {*find_assigned_names(cell.source, include_imports=False)}
        names |= {*find_function_names(cell.source)} - {*re.findall(r"\w+", text)}
        if names and cell.cell_type == "code" and not get_grade_id(cell):
            raise ValueError(
                f"Cell {number} has no nbgrader type and defines `{min(names)}`, which may be a "
                "solution. Delete the cell, or make it Read-only to give it to students."
            )


def hash_sources(notebook: nbformat.NotebookNode) -> str:
    return compute_digest([cell.source for cell in notebook.cells])[:16]


def is_unmodified_release(path: Path) -> bool:
    try:
        notebook = nbformat.read(path, as_version=4)
        return notebook.metadata.kdlesson.released == hash_sources(notebook)
    except ValueError, AttributeError, nbformat.ValidationError:
        return False
