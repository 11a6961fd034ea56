"""Runs an editor's code as a notebook would run its cell, and checks it. The worker calls this."""

import ast
import io
import linecache
import traceback
from collections.abc import Iterator
from contextlib import redirect_stderr, redirect_stdout
from html import escape
from itertools import count
from typing import Any, override

from kdlesson.exercises import Report, check
from kdlesson.exercises.cases import EXAMPLE_A
from kdlesson.exercises.catalog import find_exercise
from kdlesson.exercises.replay_steps import ReplaySteps, create_replay_steps
from kdlesson.exercises.search_exercise import SearchExercise

MAX_OUTPUT_LENGTH = 10_000  # characters
EXAMPLE_QUERY, EXAMPLE_K = (8.9, 4), 3  # the lessons' worked example
# Only a call that terminates is worth pasting: any other would block each later check.
PAGE_CAPTIONS = {"To see it, run:": "To see it, paste this below your function, and press Check:"}
run_numbers = count(1)


class TruncatedOutput(io.StringIO):
    """Discards what exceeds MAX_OUTPUT_LENGTH, so that a printing loop cannot fill the memory."""

    @override
    def write(self, text: str) -> int:
        super().write(text[: MAX_OUTPUT_LENGTH - self.tell()])
        return len(text)


def execute_cell(source: str, filename: str, namespace: dict[str, Any]) -> None:
    """Execute `source`, and print the value of a final expression."""
    # Reports and tracebacks quote the learner's lines from linecache.
    linecache.cache[filename] = len(source), None, (source + "\n").splitlines(True), filename
    module = ast.parse(source, filename)
    has_value = module.body and isinstance(module.body[-1], ast.Expr)
    expression = ast.Expression(module.body.pop().value) if has_value else "None"
    exec(compile(module, filename, "exec"), namespace)
    value = eval(compile(expression, filename, "eval"), namespace)
    if value is not None and not isinstance(value, Report):
        print(repr(value))


def format_error(error: BaseException, filename: str) -> str:
    """Format the traceback of `error`, with only the frames in `filename`."""
    summary = traceback.TracebackException.from_exception(error)
    summary.stack[:] = [frame for frame in summary.stack if frame.filename == filename]
    return "".join(summary.format(chain=False)).replace(f'File "{filename}", line', "Line")


def render_text(caption: str, text: str) -> str:
    return text and f"<p>{caption}</p><pre>{escape(text)}</pre>"


def serialize_steps(title: str, steps: ReplaySteps) -> dict[str, Any]:
    frames = [
        {"sentence": steps.format_step(index), "html": steps.render_step(index)}
        for index in range(steps.last_step + 1)
    ]
    return {"title": title, "frames": frames, "bugIndex": steps.fault_step}


def run_check(name: str, function_name: str, imports: str, source: str) -> Iterator[dict[str, Any]]:
    """Yield {"html", "passed"}, and then {"replay"} if there is one: it takes longer to compute."""
    filename = f"answer_{next(run_numbers)}.py"  # the checker caches by file name
    namespace, output = {"__name__": "__main__", "check": check}, TruncatedOutput()
    exec(imports, namespace)
    try:
        with redirect_stdout(output), redirect_stderr(output):
            execute_cell(source, filename, namespace)
        if function_name not in namespace:
            raise NameError(f"Define a function named {function_name}: that is what is checked.")
    except BaseException as error:
        html = render_text("<b>Your code raised an error:</b>", format_error(error, filename))
        if isinstance(error, NameError) and error.name:
            html += "<p>On this site, the lesson's other cells do not run with your code.</p>"
        yield {"html": html + render_text("It printed:", output.getvalue()), "passed": False}
        return

    function, exercise = namespace[function_name], find_exercise(name)
    report = check(name, function)
    if report.example:  # the page has its own replay
        report.listings = {
            PAGE_CAPTIONS.get(caption, caption): code
            for caption, code in report.listings.items()
            if code != report.example.replay_code
        }
    html = report.render_html() + render_text("Your code printed:", output.getvalue())
    yield {"html": html, "passed": report.passed}

    if report.create_steps:
        yield {"replay": serialize_steps("Replay your code on this case", report.create_steps())}
    elif report.passed and isinstance(exercise, SearchExercise):
        case = exercise.create_case(EXAMPLE_A, EXAMPLE_QUERY, EXAMPLE_K)
        steps = create_replay_steps(exercise, function, case)
        yield {"replay": serialize_steps("Replay your code on example A", steps)}
