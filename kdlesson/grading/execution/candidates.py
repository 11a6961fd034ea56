"""Selects the versions of an answer that may be graded, by the cells that define them."""

from collections.abc import Iterable

from kdlesson.grading.master import Question
from kdlesson.grading.submissions.steps import Role, Step


def select_candidates(
    question: Question,
    questions: Iterable[Question],
    steps: dict[int, Step],
    later_steps: list[Step],
) -> list[int]:
    """Return the indices of the versions to test now. `steps` has each version's defining step."""
    # The section of another question that tests the same names holds that question's answer.
    names = question.tested_names
    others = {q.name for q in questions if q is not question and names and names <= q.tested_names}
    indices = [index for index, step in steps.items() if step.question_id not in others]
    if not question.is_value:
        return indices
    # A test may change the value in place, so wait for the last cell above it.
    if any(step.question_id == question.name and step.is_above_test for step in later_steps):
        return []
    return sorted(indices, key=lambda index: rank_value(question, steps[index], index))[-1:]


def rank_value(question: Question, step: Step, index: int) -> tuple[bool, bool, bool, int]:
    """Rank the version `index`, from `step`: the last above its test, or else the last added."""
    is_own = step.question_id == question.name
    is_stub = step.role == Role.ANSWER and not step.is_student_written
    is_added = step.role != Role.ANSWER and step.is_student_written  # answers may share a name
    return is_own and step.is_above_test and not is_stub, is_added, is_own, index
