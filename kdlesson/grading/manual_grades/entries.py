"""A row of marks*.csv or history.csv.

Spreadsheets rewrite names (007 becomes 7), so a row is identified by its key.
"""

import re
from typing import NamedTuple

from kdlesson.grading.csv_tables import EXCEL_IMPORT_HINT, Record, parse_number
from kdlesson.grading.execution.results import Outcome
from kdlesson.grading.hashing import compute_digest
from kdlesson.grading.master import Question
from kdlesson.grading.submissions.students import Student
from kdlesson.homework.by_hand import normalize_student_id

KEY_PATTERN = re.compile(
    r"(k[0-9a-f]{12})-([0-9a-f]{8})(?:-([0-9a-f]{8}))?(?:-(r[0-9a-f]{8}))?(?:-(m[0-9a-f]{8}))?"
)
# What differs between two runs of a cell that show the same output.
VOLATILE_MEDIA_PATTERN = re.compile(
    r'"(execution_count|model_id)": [^,}]*| at 0x[0-9a-fA-F]+|ipykernel_\d+'
    r'|(CPU times|Wall time): .*?(?=\\n|")'
)


class Key(NamedTuple):
    slot_hash: str  # of the student's identity and the question
    answer_hash: str  # of the answer that the grader saw
    owner_hash: str  # of the STUDENT_ID; empty in format 1: see format1.py
    result_hash: str  # see `hash_result`; empty in formats 1 and 2: see `adopt_results`
    media_hash: str  # see `hash_media`; empty for a coded answer, and before release 0.3.9

    def __str__(self) -> str:
        return "-".join(filter(None, self))


def hash_slot(identity: str, question_name: str) -> str:
    return "k" + compute_digest(identity, question_name)[:12]


def hash_owner(student_id: str) -> str:
    return compute_digest(normalize_student_id(student_id))[:8]


def hash_result(student: Student, question: Question) -> str:
    """Hash what the grader saw with the answer: the tests' scores, or else the whole section."""
    if student.submission.error:  # the grader opened the file instead
        return "r" + compute_digest(student.submission.content_hash)[:8]
    outcomes = [student.result.outcomes.get(test.name, Outcome(-1)) for test in question.tests]
    scores = [float(outcome.score) for outcome in outcomes]
    return "r" + compute_digest(scores or student.submission.added_text[question.name])[:8]


def hash_media(student: Student, question: Question) -> str:
    """Hash the stored outputs and attached images that the grader saw with a written answer."""
    media = [cell.media for cell in student.submission.added_cells.get(question.name, [])]
    return "m" + compute_digest(VOLATILE_MEDIA_PATTERN.sub("", "".join(media)))[:8]


def compute_key(student: Student, question: Question) -> Key:
    """Return the key for the student's current answer to `question`."""
    return Key(
        hash_slot(student.origin.identity, question.name),
        compute_digest(student.submission.answers.get(question.name, ""))[:8],
        hash_owner(student.id),
        hash_result(student, question),
        "" if question.tests else hash_media(student, question),
    )


class Entry(NamedTuple):
    """One row, possibly blank. The field names are the CSV column names."""

    file: str
    student: str
    question: str
    out_of: float | None
    mark: float | None
    comment: str
    key: Key

    @property
    def is_filled(self) -> bool:
        return self.mark is not None or bool(self.comment)

    @property
    def content(self) -> tuple[object, ...]:
        """All fields but the names, which a spreadsheet may rewrite."""
        return self.file, self.key, self.out_of, self.mark, self.comment

    def matches_points(self, question: Question) -> bool:
        return self.out_of in (None, question.points)


def parse_entry(file_name: str, record: Record) -> Entry:
    """Raise ValueError for an invalid `record`, with a message that follows "row N"."""
    if "\n" in record["comment"] and KEY_PATTERN.search(record["comment"]):
        raise ValueError("has an unclosed quote in `comment`")
    # An invalid key means that the columns have shifted, and so the score is unreliable too.
    if not (key := KEY_PATTERN.fullmatch(record["key"].lower())):
        raise ValueError(
            "has no valid `key`. Use the rows that `grade` wrote, which cover every student and "
            'question. In a text editor, put "quotes" around text that contains the delimiter. '
            + EXCEL_IMPORT_HINT
        )
    score = parse_number(record["mark"])
    if record["mark"] and score is None:
        raise ValueError(f"has `mark` {record['mark']!r}. Expected a number, such as 0, 3 or 2.5")
    return Entry(
        file_name,
        record["student"],
        record["question"],
        parse_number(record.get("out_of", "")),
        score,
        "\n".join(record["comment"].splitlines()),
        Key(*key.groups("")),
    )


def describe_content(entry: Entry) -> str:
    score = "no score" if entry.mark is None else f"the score {entry.mark:g}"
    return score + " with a comment" * bool(entry.comment)


def describe_entry(entry: Entry) -> str:
    return f"{entry.student}, {entry.question}: {describe_content(entry)} in {entry.file}"
