"""Reads every marks*.csv, keeps marks.csv and history.csv current, and resolves the entries."""

import re
from pathlib import Path

from more_itertools import map_reduce

from kdlesson.grading.manual_grades import format1
from kdlesson.grading.manual_grades.entries import (
    Entry,
    Key,
    compute_key,
    describe_content,
    describe_entry,
    hash_owner,
    hash_slot,
)
from kdlesson.grading.manual_grades.entry_file import EntryFile
from kdlesson.grading.manual_grades.history import Event, History
from kdlesson.grading.manual_grades.resolution import (
    ANSWER_CHANGED,
    ID_CHANGED,
    ManualGrade,
    resolve_entries,
)
from kdlesson.grading.master import Master, Question
from kdlesson.grading.submissions.students import Student

MAIN_FILE_NAME = "marks.csv"  # the only one of marks*.csv that is written
MARKS_NAME_PATTERN = re.compile(r"(?i)(?<![a-z])marks")  # also "Copy of marks.csv", to report it
MAX_ANSWER_CHARACTERS = 30_000  # below Excel's limit for a cell

type Target = tuple[Student, Question]


class ManualGradeStore:
    def __init__(self, directory: Path, master: Master, students: list[Student]) -> None:
        """Read and validate the entries in `directory`, and log the new ones."""
        self.master, self.students = master, students
        self.targets_by_slot = {
            hash_slot(identity, question.name): (student, question)
            for student in students
            for identity in (student.origin.identity, *student.labels)
            for question in master.questions
        }
        self.history = History(directory / "history.csv")
        paths = sorted(
            p for p in directory.glob("[!.~]*") if MARKS_NAME_PATTERN.search(p.name) and p.is_file()
        )
        self.unread_paths = [p for p in paths if not p.match("marks*.csv", case_sensitive=False)]
        self.main_file = EntryFile(directory / MAIN_FILE_NAME, self.validate_entry)
        self.files = [self.main_file] + [
            EntryFile(path, self.validate_entry)
            for path in paths
            if path not in self.unread_paths and path.name.lower() != MAIN_FILE_NAME
        ]
        self.previous_ids = format1.read_student_ids(directory / "grades.csv")
        self.log_new_entries()

    @property
    def entries(self) -> list[Entry]:
        return [entry for file in self.files for entry in file.entries.values()]

    def find_target(self, entry: Entry) -> Target | None:
        slots = format1.list_equivalent_slots(entry)
        return next(filter(None, map(self.targets_by_slot.get, slots)), None)

    def validate_entry(self, entry: Entry) -> Entry:
        """Return `entry`, with the points that its score is for if the row does not state them."""
        target = self.find_target(entry)
        named_target = self.targets_by_slot.get(hash_slot(entry.student, entry.question))
        if entry.is_filled and named_target not in (None, target):
            raise ValueError(
                "has the `key` of another row: it was copied, or one column was sorted"
            )
        if target and entry.mark is not None and entry.out_of is None:
            entry = entry._replace(out_of=self.history.find_points(entry) or target[1].points)
        if target and (entry.mark or 0) > (maximum := max(target[1].points, entry.out_of or 0)):
            raise ValueError(f"has `mark` {entry.mark:g}, but the question is out of {maximum:g}")
        return entry

    def log_new_entries(self) -> None:
        for entry in self.entries:
            if entry.is_filled and entry.content not in self.history.active_entries:
                target = self.find_target(entry)
                owner = format1.infer_owner(entry, target[0] if target else None, self.previous_ids)
                self.history.record_event(Event.ENTERED, entry, owner)
        self.history.save_changes()

    def sync_files(self) -> list[str]:
        """Update marks.csv and history.csv. Return a message for each changed or removed entry."""
        self.adopt_results()
        present = {entry.content for entry in self.entries}
        events = [
            (self.handle_missing_entry(entry), entry)
            for entry in self.history.active_entries.values()
            if entry.content not in present
        ]
        self.add_blank_rows()
        self.main_file.save_changes()  # first, so that an interruption leaves the entry active
        for event, entry in events:
            self.history.record_event(event, entry)
        self.log_new_entries()
        return [self.describe_event(*each) for each in events if each[0] != Event.SUPERSEDED]

    def describe_event(self, event: Event, entry: Entry) -> str:
        same_key = self.list_entries_with_key(entry.key) if event == Event.CHANGED else []
        replacements = (e for e in same_key if e.file == entry.file and e.is_filled)
        suffix = " and".join(f" to {describe_content(other)}" for other in replacements)
        return f"{describe_entry(entry)} {event}{suffix}."

    def list_entries_with_key(self, key: Key) -> list[Entry]:
        """List the entries with `key`, including those in which an earlier release shortened it."""
        key = self.history.complete_key(key)
        same_slot = (entry for entry in self.entries if entry.key.slot_hash == key.slot_hash)
        return [entry for entry in same_slot if self.history.complete_key(entry.key) == key]

    def adopt_results(self) -> None:
        """Bind each older key, even in a blank row, to the first test result and media seen."""
        for entry in [*self.entries, *self.history.active_entries.values()]:
            known = self.history.complete_key(entry.key)
            if not known.media_hash and (target := self.find_target(entry)):
                key = compute_key(*target)
                adopted = key._replace(slot_hash=known.slot_hash, owner_hash=entry.key.owner_hash)
                is_incomplete = not known.result_hash or (
                    known.result_hash == key.result_hash and key.media_hash
                )
                if is_incomplete and key.answer_hash == known.answer_hash:
                    self.history.record_event(Event.ADOPTED, entry._replace(key=adopted))

    def handle_missing_entry(self, entry: Entry) -> Event:
        """Classify why `entry` is in no file. An edit is intentional; a deleted row is restored."""
        same_key = self.list_entries_with_key(entry.key)
        same_file = [other for other in same_key if other.file == entry.file]
        if any(
            entry.mark in (None, other.mark) and entry.comment in ("", other.comment)
            for other in same_file or same_key
        ):
            return Event.SUPERSEDED
        if same_file:
            return Event.CHANGED if any(other.is_filled for other in same_file) else Event.CLEARED
        if entry.mark is not None and any(e.mark not in (None, entry.mark) for e in same_key):
            return Event.OVERRULED
        self.main_file.append_entry(entry._replace(file=MAIN_FILE_NAME), answer="")
        return Event.RESTORED

    def add_blank_rows(self) -> None:
        """Add a row to marks.csv for each current answer that has none, written answers first."""
        file, covered = self.main_file, set()
        for number, entry in file.entries.items():
            if target := self.find_target(entry):
                if not entry.is_filled and not entry.matches_points(target[1]):
                    file.set_points(number, target[1].points)
                if not self.describe_change(file.entries[number], *target):
                    covered.add(target)
        for question in sorted(self.master.questions, key=lambda question: bool(question.tests)):
            for student in self.students:
                if (student, question) not in covered:
                    file.append_entry(
                        Entry(
                            MAIN_FILE_NAME,
                            student.label,
                            question.name,
                            question.points,
                            None,
                            "",
                            compute_key(student, question),
                        ),
                        answer="" if question.tests else format_answer(student, question),
                    )

    def describe_change(self, entry: Entry, student: Student, question: Question) -> str:
        """Return what has changed since the row of `entry` was written, or "" if it is current."""
        key, entry_key = compute_key(student, question), self.history.complete_key(entry.key)
        # A platform's file name identifies its student. A plain name can be reused by another.
        if not student.origin.platform and entry_key.owner_hash not in (
            key.owner_hash,
            hash_owner(""),
        ):
            return ID_CHANGED
        is_same_result = (entry_key.result_hash, entry_key.media_hash) == (
            key.result_hash,
            key.media_hash,
        )
        if entry_key.answer_hash != key.answer_hash or not (question.tests or is_same_result):
            return ANSWER_CHANGED
        if not entry.matches_points(question):
            return f"points changed from {entry.out_of:g} to {question.points:g}"
        return "" if is_same_result else "test result changed"

    def resolve_grades(self) -> dict[Target, ManualGrade]:
        entries_by_target = map_reduce(self.history.active_entries.values(), self.find_target)
        return {
            target: resolve_entries(
                {entry: self.describe_change(entry, *target) for entry in entries}
            )
            for target, entries in entries_by_target.items()
            if target
        }

    def list_warnings(self) -> list[str]:
        """Return a message for each entry and file that does not count toward any grade."""
        return [
            f"{describe_entry(entry)} is kept but not counted: that file or question is gone."
            for entry in self.entries
            if entry.is_filled and not self.find_target(entry)
        ] + [
            f'{path.name} is not read. To count its scores, save it as "CSV UTF-8", with a name '
            'that starts with "marks".'
            for path in self.unread_paths
        ]


def format_answer(student: Student, question: Question) -> str:
    """Return the `answer` cell of marks.csv for a written question."""
    if error := student.submission.error:
        return f"(It could not be read: {error}. Open {student.path.name} yourself.)"
    answer = student.submission.added_text[question.name]
    if len(answer) > MAX_ANSWER_CHARACTERS:
        return answer[:MAX_ANSWER_CHARACTERS] + "\n(The rest is in the notebook.)"
    return answer or "(nothing in or near the answer cell)"
