"""Groups the submitted files by student, and selects the one to grade.

A download holds one attempt for each student. So a file that is first seen in a later run is a
resubmission, and files with different answers that are first seen together are ambiguous.
"""

import hashlib
import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from more_itertools import map_reduce

from kdlesson.grading.execution.results import ExecutionResult
from kdlesson.grading.master import Master
from kdlesson.grading.status import Flag, Status
from kdlesson.grading.submissions.arrivals import record_arrivals
from kdlesson.grading.submissions.files import find_files, parse_cells, read_notebooks
from kdlesson.grading.submissions.platforms import Origin, Platform, parse_origin
from kdlesson.grading.submissions.submission import Submission, parse_submission
from kdlesson.homework.by_hand import normalize_student_id

MAX_COPY_SECONDS = 60  # copying a directory gives its files times this close, in any order
# A notebook saved in another format, unlike a data file, a receipt or Moodle's online text.
EXPORT_NAME_PATTERN = re.compile(r"(?i)(?<!onlinetext)\.(py|pdf|html|docx)$")
AMBIGUOUS_FILES = (
    "ambiguous files; remove all but the one to grade, or pass --platform none if they are from "
    "different students"
)


@dataclass(eq=False)
class Student:
    """A student, represented by the file selected for grading."""

    label: str  # the file's relative path, without ".ipynb"
    path: Path
    submission: Submission
    origin: Origin = Origin()
    arrival_run: int = 0  # see arrivals.py
    other_files: list[Student] = field(default_factory=list)  # not graded
    flags: list[Flag] = field(default_factory=list)
    result: ExecutionResult = field(default_factory=ExecutionResult)

    @property
    def id(self) -> str:
        """The STUDENT_ID under which an answer scored points, or else the first one declared."""
        return self.result.student_id or self.submission.id

    @property
    def labels(self) -> list[str]:
        return [file.label for file in (self, *self.other_files)]

    @property
    def upload_order(self) -> tuple[object, ...]:
        """A key for the likely order of uploads. It never settles an ambiguous attempt."""
        return self.origin.time, self.origin.attachment_id, self.path.lstat().st_mtime


def find_students(
    master: Master, input_path: Path, output_path: Path, platform: str | None = None
) -> list[Student]:
    """Return the students in `input_path`, and log their files' arrival in `output_path`."""
    all_files = [
        Student(label, path, read_submission(master, path), parse_origin(label, platform))
        for label, path in find_files(input_path, output_path).items()
    ]
    record_arrivals(all_files, output_path)
    students = []
    for files in map_reduce(all_files, lambda file: file.origin.identity).values():
        if not platform and is_false_canvas_match(files):
            students += [replace(file, origin=Origin(id=file.label)) for file in files]
        else:
            students.append(select_latest_file(files))
    return sorted(students, key=lambda student: student.label.casefold())


def is_false_canvas_match(files: list[Student]) -> bool:
    """Detect different students' names that match Canvas's pattern, such as ann_2027_1_hw."""
    ids = {normalize_student_id(file.submission.id) for file in files if file.submission.id}
    names = {f.origin.name for f in files if f.origin.platform == Platform.CANVAS}
    return bool(names) and (len(ids) > 2 or (len(names) > 1 and len(ids) != 1))


def read_submission(master: Master, path: Path) -> Submission:
    """Parse the file at `path`. A file that cannot be graded gives a Submission with `error`."""
    try:
        notebooks = {name: parse_notebook(master, x) for name, x in read_notebooks(path).items()}
    except OSError as error:
        return create_invalid_submission(f"the file cannot be read ({error.strerror})")
    except ValueError as error:
        return create_invalid_submission(str(error))
    ranks = {name: rank_notebook(master, name, each) for name, each in notebooks.items()}
    best = max(ranks, key=ranks.__getitem__)
    for name in notebooks:
        if ranks[name] == ranks[best] and notebooks[name] != notebooks[best]:
            return create_invalid_submission(f"it has two different notebooks, {best} and {name}")
    return notebooks[best]


def rank_notebook(master: Master, name: str, submission: Submission) -> tuple[bool, ...]:
    """Rank an archive's member `name`: first the assignment's own file, unless that is blank."""
    is_named = master.name in name.rpartition("/")[2]
    is_blank = not (submission.has_answers or submission.error)
    return is_named and not is_blank, submission.has_answers, is_blank


def parse_notebook(master: Master, content: bytes) -> Submission:
    try:
        return parse_submission(master, parse_cells(content))
    except ValueError as error:
        return create_invalid_submission(str(error), content)


def create_invalid_submission(error: str, content: bytes = b"") -> Submission:
    return Submission(error=error, content_hash=hashlib.sha256(content).hexdigest())


def get_attempt_order(file: Student) -> tuple[tuple[int, ...], int]:
    """Return a key that is greater for a later attempt, and equal within one attempt."""
    return file.origin.time, file.arrival_run


def is_notebook(file: Student) -> bool:
    return file.path.suffix.lower() in (".ipynb", ".zip")


def select_latest_file(files: list[Student]) -> Student:
    """Return the latest gradable one of a student's `files`, flagged if the choice is in doubt."""
    *others, selected = sorted(
        files,
        key=lambda file: (
            file.submission.has_answers,
            not file.submission.error,
            is_notebook(file),
            get_attempt_order(file),
            file.upload_order,
        ),
    )
    selected.other_files = others
    for file in others:
        is_export = EXPORT_NAME_PATTERN.search(file.path.name)
        is_later_export = is_export and get_attempt_order(file) > get_attempt_order(selected)
        is_relevant = is_notebook(file) or file.submission.has_answers or is_later_export
        if is_relevant and file.submission != selected.submission:
            selected.flags += list_selection_flags(selected, file)
    return selected


def may_be_later(file: Student, selected: Student) -> bool:
    """Return whether `file` looks like a later attempt than `selected`, despite its arrival.

    A file that the student submitted again has its first arrival, but a later download rewrote it.
    """
    seconds_later = file.path.lstat().st_mtime - selected.path.lstat().st_mtime
    is_rewritten = seconds_later > MAX_COPY_SECONDS and not file.origin.time
    return file.origin.is_late > selected.origin.is_late or is_rewritten


def list_selection_flags(selected: Student, other: Student) -> list[Flag]:
    """Return the flags for grading `selected` instead of `other`, which has different work."""
    order, other_order = get_attempt_order(selected), get_attempt_order(other)
    is_order_unknown = other_order == order or may_be_later(other, selected)
    if other_order > order or (is_order_unknown and other.submission.has_answers):
        return [Flag(Status.PENDING, file.label, AMBIGUOUS_FILES) for file in (other, selected)]
    if other_order == order:
        reason = other.submission.error or "it has no answers"
        return [Flag(Status.OTHER_FILE_IGNORED, other.label, reason)]
    if normalize_student_id(other.submission.id) not in ("", normalize_student_id(selected.id)):
        return [Flag(Status.OTHER_FILE_IGNORED, other.label, "it has another id")]
    return []
