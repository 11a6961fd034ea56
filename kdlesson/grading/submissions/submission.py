"""Parses a submitted notebook into the code to run, the answers, and structural flags."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise

from nbformat import NotebookNode
from nbgrader.utils import is_grade, is_locked, is_solution

from kdlesson.exercises.cell_analysis import has_definition
from kdlesson.grading.hashing import compute_digest
from kdlesson.grading.master import Master, get_grade_id, is_graded
from kdlesson.grading.status import Flag, Status
from kdlesson.grading.submissions.cells import (
    ID_ASSIGNMENT,
    SubmittedCell,
    get_added_text,
    is_edited,
    iter_matched_cells,
)
from kdlesson.grading.submissions.sections import group_added_cells
from kdlesson.grading.submissions.steps import Role, Step, build_steps


@dataclass
class Submission:
    steps: list[Step] = field(default_factory=list)
    answers: dict[str, str] = field(default_factory=dict)  # by question; "" if not attempted
    ids: list[str] = field(default_factory=list)  # the values of STUDENT_ID, in cell order
    flags: list[Flag] = field(default_factory=list)
    missing_cells: set[str] = field(default_factory=set)  # grade ids
    error: str = ""  # why it cannot be run
    added_text: dict[str, str] = field(default_factory=dict)  # by question: all that graders read
    added_cells: dict[str, list[NotebookNode]] = field(default_factory=dict, compare=False)
    # Of the sources, which opening a notebook in Jupyter does not change, or else of the bytes.
    content_hash: str = field(default="", compare=False)

    @property
    def id(self) -> str:
        return self.ids[0] if self.ids else ""

    @property
    def has_answers(self) -> bool:
        return any(self.answers.values())


def parse_submission(master: Master, nodes: list[NotebookNode]) -> Submission:
    content_hash = compute_digest([node.source for node in nodes])
    cells = list(iter_matched_cells(master, nodes))
    matched_count = sum(is_graded(cell.original) for cell in cells if cell.original)
    unmatched_count = sum(is_graded(cell.node) for cell in cells if not cell.original)
    if matched_count > unmatched_count:
        flags = list(iter_cell_flags(master, cells))
    elif not unmatched_count and any(defines_answer_function(master, node) for node in nodes):
        cells = list(iter_matched_cells(master, nodes, matches_source=True))
        flags = [Flag(Status.MODIFIED_CELL, detail="no id on any answer")]
    else:
        return Submission(
            error=f"wrong assignment: few or no answer cells or functions of {master.name}",
            content_hash=content_hash,
        )

    steps = build_steps(master, cells)
    ids = list(filter(None, map(parse_student_id, nodes)))
    if len(set(ids)) > 1:  # the by-hand answers may be for the first id, so restore it
        steps.append(Step(Role.OTHER, f"STUDENT_ID = {ids[0]!r}", ""))
    missing = set(map(get_grade_id, master.notebook.cells)) - {cell.grade_id for cell in cells}
    answers, added_cells = extract_answers(master, cells), group_added_cells(master, cells)
    text = {name: "\n\n".join(c.source for c in added) for name, added in added_cells.items()}
    return Submission(
        steps,
        answers,
        ids,
        flags,
        missing,
        added_text=text,
        added_cells=added_cells,
        content_hash=content_hash,
    )


def defines_answer_function(master: Master, node: NotebookNode) -> bool:
    names = re.findall(r"^def +(\w+)", node.source, re.M) if node.cell_type == "code" else []
    return any(name in question.answer_names for question in master.questions for name in names)


def extract_answers(master: Master, cells: list[SubmittedCell]) -> dict[str, str]:
    """Return, by question, the text added in or below its answer cell or its rubric.

    The keys of manual grades hash this text, so its extent must never change.
    """
    questions = {question.name: question for question in master.questions}
    question_by_rubric = {
        id(previous): name
        for previous, cell in pairwise(master.released_notebook.cells)
        if (name := get_grade_id(cell)) in questions and not questions[name].tests
        if previous.cell_type == "markdown" and is_solution(cell) and not is_graded(previous)
    }
    texts, current = defaultdict(list), ""
    for cell in cells:
        current = (
            cell.grade_id
            if cell.grade_id in questions
            else question_by_rubric.get(id(cell.original), current)
        )
        if text := get_added_text(cell):
            defined = [q.name for q in master.questions if has_definition(text, q.answer_names)]
            for name in defined or [current]:
                texts[name].append(text)
    edited = {cell.grade_id for cell in cells if cell.is_student_written}
    return {
        name: "\n\n".join(texts[name])
        if not question.answer_names
        or name in edited
        or any(has_definition(text, question.answer_names) for text in texts[name])
        else ""  # a helper or an experiment below an unedited stub is not an attempt
        for name, question in questions.items()
    }


def iter_cell_flags(master: Master, cells: list[SubmittedCell]) -> Iterator[Flag]:
    """Flag each answer, test or given cell that is missing, duplicated or wrongly edited."""
    for original in master.released_notebook.cells:
        if is_solution(original) or (original.cell_type == "code" and is_locked(original)):
            kind = "answer" if is_solution(original) else "test" if is_grade(original) else "given"
            copies = [cell for cell in cells if cell.original is original]
            problem = "missing" if not copies else "duplicated" if copies[1:] else "edited"
            if len(copies) != 1 or (not is_solution(original) and is_edited(copies[0])):
                yield Flag(Status.MODIFIED_CELL, get_grade_id(original), f"{problem} {kind}")


def parse_student_id(node: NotebookNode) -> str:
    """Return the last literal that `node` assigns to STUDENT_ID, or "", without running it."""
    student_id = ""
    for literal in ID_ASSIGNMENT.findall(node.source) if node.cell_type == "code" else []:
        with suppress(ValueError, TypeError, SyntaxError):
            student_id = str(ast.literal_eval(literal[:500]))
    return student_id.encode(errors="replace").decode().strip()
