"""Describes a cell's failure in a message that is safe to show to the student.

A traceback or an exception's message can quote a hidden test. So a Failure contains only fixed
text, the message of the test's own `assert`, a line of the student's code, and the SyntaxError
message for a student's cell.
"""

from typing import Any, NamedTuple

from kdlesson.grading.execution.limits import AbortReason, Limits
from kdlesson.grading.status import Flag, Status

type CellReport = dict[str, Any]  # see LimitedKernel.run_with_limits


class Failure(NamedTuple):
    status: Status | None  # None for a wrong answer
    message: str
    line: str = ""  # the innermost line of the student's code in the traceback
    detail: str = ""  # the exception type, or the AbortReason

    def to_flag(self, location: str) -> Flag:
        # Without a status it is flagged only in a given cell, where an `assert` must hold.
        return Flag(self.status or Status.CRASHED, location, self.detail)


NOT_ATTEMPTED = Failure(Status.NOT_ATTEMPTED, "Not attempted.")
ANSWER_NOT_FOUND = Failure(
    Status.ANSWER_NOT_FOUND,
    "The test did not find your answer, or another variable that it needs. Its cell may have been "
    "deleted or have failed, or its name was changed.",
)
ABORT_REASON_BY_ERROR_TYPE: dict[str, AbortReason] = {
    "MemoryError": "memory limit",
    "OutputLimitExceeded": "output limit",
}
MESSAGE_BY_ABORT_REASON: dict[AbortReason, str] = {
    "timeout": "It was stopped after its {cpu_seconds:g} seconds: is there an endless loop?",
    "memory limit": "It needed over {megabytes:g} MB of memory.",
    "kernel died": "Python itself crashed or quit, and the kernel died.",
    "output limit": "It kept printing, and was stopped.",
}
HINT_BY_ERROR_TYPE = {
    "AttributeError": "Often this is a child that is None.",
    "NameError": "Often a name is misspelled, or is defined only further down or nowhere.",
    "RecursionError": "Often the recursion does not reach its base case.",
    "StdinNotImplementedError": "Remove `input()`: there is no keyboard during grading.",
    "PermissionError": "During grading, code cannot use files outside its directory.",
    "ModuleNotFoundError": "It imports a module that is not part of the course.",
}


def describe_failure(
    report: CellReport, student_sources: set[str], limits: Limits
) -> Failure | None:
    """Describe the failure of the cell in `report`, or return None if it succeeded."""
    if report["status"] == "ok" and not report["abort_reason"]:
        return None
    error_type = report.get("error_type", "error")
    frames = [frame for frame in report.get("frames", []) if frame[0] in student_sources]
    lines = [line.strip() for source, line in frames if line and line.strip() in source]
    line = lines[-1][:200] if lines else ""
    if reason := report["abort_reason"] or ABORT_REASON_BY_ERROR_TYPE.get(error_type):
        message = MESSAGE_BY_ABORT_REASON[reason].format_map(limits._asdict())
        return Failure(Status.ABORTED, message, line, reason)
    if frames:
        hint = HINT_BY_ERROR_TYPE.get(error_type, "")
        hint = f"Python says: {report['syntax'][:200].rstrip('.')}." if report["syntax"] else hint
        message = f"Your code raised {error_type}. {hint}".strip()
        return Failure(Status.CRASHED, message, line, error_type)
    if error_type == "AssertionError":
        return Failure(
            None,
            report["message"][:500] or "The result is not what this part asks for.",
            detail=error_type,
        )
    if error_type == "NameError":
        return ANSWER_NOT_FOUND
    return Failure(
        Status.CRASHED,
        f"The test could not call your function, or use what it returned ({error_type}). Compare "
        "its arguments and its result with the problem's.",
        detail=error_type,
    )
