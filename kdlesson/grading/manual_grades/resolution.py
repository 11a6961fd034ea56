"""Resolves all the entries for one student's question into one manual grade.

A score is final only for the answer, the test result and the points that it was entered for.
"""

from collections.abc import Iterable
from typing import NamedTuple

from kdlesson.grading.manual_grades.entries import Entry

ANSWER_CHANGED = "answer changed"
ID_CHANGED = "id changed, so its entries are withheld"


class ManualGrade(NamedTuple):
    score: float | None = None  # overrides the tests' score: see QuestionGrade.score
    comment: str = ""
    pending_reason: str = ""  # why the score is not final, and what to do


def join_comments(entries: Iterable[Entry]) -> str:
    return "\n".join(dict.fromkeys(entry.comment for entry in entries if entry.comment))


def resolve_entries(changes: dict[Entry, str]) -> ManualGrade:
    """`changes` maps each entry, oldest first, to what has changed since it was entered, or ""."""
    current = [entry for entry, change in changes.items() if not change]
    scored = [entry for entry in current if entry.mark is not None]
    if len({entry.mark for entry in scored}) > 1:
        scores = ", ".join(f"{entry.mark:g} in {entry.file}" for entry in scored)
        reason = f"scores conflict, {scores}; change or clear one"
        return ManualGrade(None, join_comments(current), reason)
    # A final score must not come with a comment on another answer.
    same_answer = [
        entry
        for entry, change in changes.items()
        if entry.comment and change not in (ID_CHANGED, ANSWER_CHANGED)
    ]
    if scored:
        comment = join_comments(current) or join_comments(same_answer[-1:])
        return ManualGrade(scored[0].mark, comment)
    if not (outdated := [entry for entry in changes if entry.mark is not None]):
        return ManualGrade(None, join_comments(same_answer))
    comment = join_comments(entry for entry, change in changes.items() if change != ID_CHANGED)
    change = changes[outdated[-1]]
    score = None if change == ID_CHANGED else outdated[-1].mark
    return ManualGrade(
        score, comment, f"{change}; score it in review.html or in its blank row of marks.csv"
    )
