"""Builds a submission's execution order from the student's cells and the master's given cells.

nbgrader's preprocessor for this needs its database, and silently scores zero for a duplicated or
deleted cell.
"""

import re
from collections.abc import Iterator
from enum import StrEnum, auto
from operator import itemgetter
from typing import NamedTuple

from nbformat import NotebookNode
from nbgrader.utils import is_grade, is_locked, is_solution

from kdlesson.exercises.cell_analysis import find_assigned_names, has_definition
from kdlesson.grading.master import Master, get_grade_id, is_graded
from kdlesson.grading.source_analysis import CHECK_CALL
from kdlesson.grading.submissions.cells import SubmittedCell, get_added_text

SKIP_TAG = "skip-when-marking"  # for locked cells that no test needs


class Role(StrEnum):
    ANSWER = auto()  # the student's answer cell
    CHECK = auto()  # an unedited cell that calls `check`
    OTHER = auto()  # any other cell of the student's
    GIVEN = auto()  # a locked cell, taken from the master


class Step(NamedTuple):
    role: Role
    source: str
    question_id: str  # the grade id of this answer cell, or of the preceding one
    is_student_written: bool = False
    grade_id: str = ""  # set only for Role.GIVEN
    is_above_test: bool = False  # precedes that answer's first test, or its last if GIVEN


def build_steps(master: Master, cells: list[SubmittedCell]) -> list[Step]:
    """Return the code to run, in the student's order, up to the last cell that may be an answer."""
    steps = sorted(
        [*iter_given_steps(master, cells), *iter_student_steps(cells)], key=itemgetter(0)
    )
    answer_names = [name for question in master.questions for name in question.answer_names]
    test_ids = [test.name for question in master.questions for test in question.tests]
    grade_ids = [get_grade_id(cell) for cell in master.notebook.cells]
    trailing_ids = set(grade_ids[grade_ids.index(test_ids[-1]) + 1 if test_ids else 0 :]) - {""}
    end = next(
        (index for index, cell in enumerate(cells) if cell.grade_id in trailing_ids), len(cells)
    )
    answer_ends = [
        int(position) + 1
        for position, step in steps
        if position >= end
        if has_definition(step.source, answer_names) or CHECK_CALL.search(step.source)
    ]
    end = max(answer_ends, default=end)
    return [step for position, step in steps if position < end]


def iter_student_steps(cells: list[SubmittedCell]) -> Iterator[tuple[float, Step]]:
    """Yield the student's steps, each with its index in `cells`."""
    question_id, is_above_test = "", False
    for index, cell in enumerate(cells):
        node, original, is_student_written, _ = cell
        if original and is_graded(original):
            is_above_test = is_solution(original)
        should_run, role = node.cell_type == "code", Role.OTHER
        if original and is_solution(original):
            question_id, role = cell.grade_id, Role.ANSWER
            copies = [other for other in cells if other.original is original]
            if not is_student_written and any(copy.is_student_written for copy in copies):
                continue  # a duplicate of the stub must not redefine the answer
            # One keystroke can change a cell's type by accident.
            has_no_code_copy = all(copy.node.cell_type != "code" for copy in copies)
            should_run = original.cell_type == "code" and (should_run or has_no_code_copy)
        elif original and is_locked(original) and not get_added_text(cell):
            is_check = is_skippable(original) and CHECK_CALL.search(original.source)
            should_run, role = should_run and is_check, Role.CHECK
        if should_run and node.source.strip():
            yield index, Step(role, node.source, question_id, is_student_written, "", is_above_test)


def is_skippable(cell: NotebookNode) -> bool:
    return SKIP_TAG in cell.metadata.get("tags", []) and not is_grade(cell)


def iter_given_steps(master: Master, cells: list[SubmittedCell]) -> Iterator[tuple[float, Step]]:
    """Yield the master's locked code, each at its copy's index, or after its predecessor's."""
    indices = {
        cell.grade_id: index for index, cell in reversed(list(enumerate(cells))) if cell.grade_id
    }
    question_id, index, used_names = "", -1, collect_identifiers(master, cells)
    for position, cell in enumerate(master.notebook.cells):
        grade_id = get_grade_id(cell)
        question_id = grade_id if is_solution(cell) else question_id
        index = indices.get(grade_id, index)
        is_given = cell.cell_type == "code" and is_locked(cell) and not is_grade(cell)
        # A skippable cell still runs if other code uses a name that it assigns.
        if is_given and (
            not is_skippable(cell) or used_names & {*find_assigned_names(cell.source)}
        ):
            next_graded = next(filter(is_graded, master.notebook.cells[position:]), None)
            is_above_test = next_graded is not None and not is_solution(next_graded)
            step = Step(Role.GIVEN, cell.source, question_id, False, grade_id, is_above_test)
            yield index if grade_id in indices else index + 0.5, step


def collect_identifiers(master: Master, cells: list[SubmittedCell]) -> set[str]:
    """Return every word in the code that may run."""
    nodes = [node for node in master.notebook.cells if not is_skippable(node)]
    nodes += [cell.node for cell in cells if cell.is_student_written]
    code = "\n".join(node.source for node in nodes if node.cell_type == "code")
    return set(re.findall(r"\w+", code))
