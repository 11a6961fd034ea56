"""review.html: a self-contained page in which graders read answers and enter scores.

This module supplies the page's data. Its HTML strings are untrusted: templates/review.js
sanitizes each one before display, and a content security policy blocks scripts and requests.
"""

import re
import secrets

import mistune
from nbformat import NotebookNode
from nbgrader.utils import is_solution
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from kdlesson.grading.manual_grades.entries import Entry, compute_key
from kdlesson.grading.manual_grades.store import ManualGradeStore
from kdlesson.grading.master import Master
from kdlesson.grading.reports import render_template
from kdlesson.grading.scores import QuestionGrade, StudentGrade
from kdlesson.grading.status import Status, format_flags
from kdlesson.grading.submissions.files import serialize_media
from kdlesson.grading.submissions.sections import list_master_sections

MAX_CELL_CHARACTERS = 30_000
# A comment, a tag whose name is no likely variable, or a tag whose attributes all have values.
# In `a<b then acc > 0.9`, `<b then acc >` is prose.
TAG_PATTERN = re.compile(
    r"<(!--|(img|table|t[dhr]|details|div|span|font|[ou]l)\s).*"
    r"""|</?\w+(\s+[\w:-]+\s*=\s*("[^"]*"|'[^']*'|[^\s"'>]+))*\s*/?>""",
    re.DOTALL | re.IGNORECASE,
)


class ProseRenderer(mistune.HTMLRenderer):
    def inline_html(self, html: str) -> str:
        return html if TAG_PATTERN.fullmatch(html) else mistune.escape(html)


# The page filters URLs itself, and needs those of attachments, which mistune would remove.
MARKDOWN = mistune.create_markdown(
    renderer=ProseRenderer(escape=False, allow_harmful_protocols=True),
    plugins=["table", "strikethrough", "math"],
)
CODE_FORMATTER = HtmlFormatter(nowrap=True)


def render_review_page(master: Master, grades: list[StudentGrade], store: ManualGradeStore) -> str:
    questions = [
        {
            "name": question.name,
            "points": question.points,
            "isWritten": not question.tests,
            "masterCells": serialize_master_cells(master, index),
            "answers": [serialize_answer(grade, grade.questions[index]) for grade in grades],
        }
        for index, question in enumerate(master.questions)
    ]
    entries = [serialize_entry(entry, store) for entry in store.history.active_entries.values()]
    return render_template(
        "review.html",
        review={
            "assignment": master.name,
            "questions": questions,
            "entries": entries,
            "revisions": list(map(serialize_columns, store.history.revisions)),
        },
        nonce=secrets.token_hex(),
    )


def serialize_master_cells(master: Master, question_index: int) -> list[dict[str, object]]:
    """Return the question's statement, rubric and model answer."""
    return [
        serialize_cell(NotebookNode(cell | {"media": serialize_media(cell)}))
        | {"isModelAnswer": is_solution(cell)}
        for cell, section in zip(master.notebook.cells, list_master_sections(master))
        if section == question_index and (cell.cell_type == "markdown" or is_solution(cell))
    ]


def serialize_cell(cell: NotebookNode) -> dict[str, object]:
    source = cell.source[:MAX_CELL_CHARACTERS]
    return {
        "html": MARKDOWN(source)
        if cell.cell_type == "markdown"
        else f"<pre>{highlight(source, PythonLexer(), CODE_FORMATTER)}</pre>",
        "media": cell.media,
        "isTruncated": source != cell.source or not cell.media,
    }


def serialize_answer(grade: StudentGrade, question_grade: QuestionGrade) -> dict[str, object]:
    student, question = grade.student, question_grade.question
    return {
        "student": student.label,
        "key": str(compute_key(student, question)),
        "ambiguousFiles": sorted({f.location for f in student.flags if f.status == Status.PENDING}),
        "flags": format_flags(
            flag
            for flag in grade.flags
            if flag.location in ("", question.name)
            and flag.status not in (Status.SHARED_ID, Status.BLANK_ID)
        ),
        "cells": list(map(serialize_cell, student.submission.added_cells.get(question.name, []))),
        "tests": [
            {
                "title": test.title,
                "score": outcome.score,
                "points": test.points,
                "feedback": outcome.failure and outcome.failure.message,
                "error": outcome.traceback,
                "failingCase": outcome.failing_case,
            }
            for test, outcome in question_grade.outcomes
        ],
    }


def serialize_columns(entry: Entry) -> dict[str, object]:
    return entry._asdict() | {"key": str(entry.key)}


def serialize_entry(entry: Entry, store: ManualGradeStore) -> dict[str, object]:
    """Return the entry's columns, the key of the answer that it concerns, and what has changed."""
    target = store.find_target(entry)
    return serialize_columns(entry) | {
        "answerKey": target and str(compute_key(*target)),
        "change": target and store.describe_change(entry, *target),
    }
