"""Runs in the kernel: describes a cell's exception, for failures.py and for graders."""

import reprlib
import traceback
from pathlib import Path
from types import ModuleType

from IPython.core.interactiveshell import ExecutionResult

from kdlesson.grading.execution.versions import TEST_FILE_PREFIX

MAX_DETAIL_CHARACTERS = 5000
HOMEWORK_DIRECTORY = str(Path(__file__).parents[2] / "homework")
INCOMPLETE_INPUT_MESSAGE = "incomplete input, as when a bracket is never closed"
VALUE_FORMATTER = reprlib.Repr(maxlist=30, maxtuple=30, maxstring=200, maxother=400)


class OutputLimitExceeded(BaseException):
    """Not an Exception, which the student's loop might catch. failures.py matches this name."""


def format_test_variables(error: BaseException) -> str:
    """Return the data that the test's own frames held at `error`, one `name = value` per line."""
    variables = {
        name: value
        for frame, _ in traceback.walk_tb(error.__traceback__)
        if (code := frame.f_code).co_filename.startswith(TEST_FILE_PREFIX)
        for name, value in frame.f_locals.items()
        if code.co_name != "<module>" or name in code.co_names
        if not (name == "_" or callable(value) or isinstance(value, ModuleType))
    }
    return "\n".join(f"{name} = {VALUE_FORMATTER.repr(value)}" for name, value in variables.items())


def format_traceback(error: BaseException, frames: list[traceback.FrameSummary]) -> str:
    lines = [f"{frame.name}, line {frame.lineno}: {frame.line}\n" for frame in frames[-8:]]
    return "".join(lines + traceback.format_exception_only(error)).strip()


def truncate_text(text: str) -> str:
    """Bound the length of `text`, and replace any lone surrogate, which UTF-8 cannot encode."""
    return text[:MAX_DETAIL_CHARACTERS].encode(errors="replace").decode()


def build_error_report(result: ExecutionResult, sources: dict[str, str]) -> dict[str, object]:
    """Describe the cell's exception, if any. `sources` maps a frame's file name to its cell."""
    if (error := result.error_before_exec or result.error_in_exec) is None:
        return {}
    stack = traceback.extract_tb(error.__traceback__)
    frames = [(sources[f.filename], f.line) for f in stack if f.filename in sources]
    notebook_frames = [
        f for f in stack if f.filename in sources or f.filename.startswith(TEST_FILE_PREFIX)
    ]
    # A library's assertion, such as NumPy's assert_allclose, quotes the expected value.
    has_authored_message = type(error) is AssertionError and (
        stack[-1] in notebook_frames or stack[-1].filename.startswith(HOMEWORK_DIRECTORY)
    )
    syntax_message = ""
    if isinstance(error, SyntaxError) and result.error_before_exec and result.info:
        # Raised by compiling this cell, so the message can quote no other.
        frames, syntax_message = [(str(result.info.raw_cell), error.text)], error.msg
        syntax_message = syntax_message.replace("incomplete input", INCOMPLETE_INPUT_MESSAGE)
    # The name of a student's exception class could leak data, so report a standard base class.
    trusted_modules = "builtins", "IPython.core.error", __name__
    public_types = (base for base in type(error).__mro__ if not base.__name__.startswith("_"))
    error_type = next(base for base in public_types if base.__module__ in trusted_modules)
    return {
        "error_type": error_type.__name__,
        "message": truncate_text(str(error)) if has_authored_message else "",
        "frames": frames[-20:],
        "syntax": syntax_message,
        # For graders only. The first frame is the call from grader.py.
        "traceback": truncate_text(format_traceback(error, notebook_frames[1:])),
        "test_variables": truncate_text(format_test_variables(error)),
    }
