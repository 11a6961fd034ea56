"""Converts a lesson's notebook into the notebook that Sphinx renders as its page."""

import ast
import base64
import hashlib
import re
import tempfile
from html import unescape
from pathlib import Path

from exercises import LessonExercise, is_stub, parse_cell, render_editor
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from kdlesson.course.outputs import store_outputs

DISPLAYS_SCRIPT = Path(__file__).resolve().with_name("displays.py")
NOTEBOOK_ONLY_PATTERN = re.compile(r' ?<span class="notebook-only">.*?</span>', re.DOTALL)
REPLAY_PATTERN = re.compile(r"^replay\((\w+)", re.MULTILINE)
DATA_URL_PATTERN = re.compile(r"data:image/(\w+);base64,([\w+/=]+)")
STYLED_LISTING_PATTERN = re.compile(r"<pre [^>]*>(<span style=.*?)</pre>", re.DOTALL)
LEAF_TIMES_ARGUMENT_PATTERN = re.compile(r"(?m)^(LeafExplorer\(.*, )\w+\)")
LEAF_TIMING_PATTERN = re.compile(r"([\d.]+) µs at (\d+)")  # in the picture's alt text
EDITOR_SCRIPT = '<script defer src="../_static/exercises.js"></script>'
REPLAY_NOTE = """*On this site the replay appears under the report, after you press Check. It has
no picture. If the check fails, it runs on the report's failing case.*"""
SAVED_FUNCTIONS_NOTE = """*On this site the cells below were run with the course's solutions.
To run them with yours, download your answers from the home page.*"""
LESSON_NOTE = """```{note}
On this site the cells have been run for you. Explorers keep their steps or their main slider, and
exercises are checked in your browser. To edit every cell, [install the course](/docs/start.md).
```"""


def pin_leaf_times(cell: NotebookNode) -> None:
    """Make a LeafExplorer cell run with its stored timings, so that it gets a slider."""
    for output in cell.get("outputs", []):
        alt = output.get("metadata", {}).get("image/png", {}).get("alt", "")
        if times := {int(size): float(time) for time, size in LEAF_TIMING_PATTERN.findall(alt)}:
            cell.source = LEAF_TIMES_ARGUMENT_PATTERN.sub(rf"\g<1>{times})", cell.source)
            cell.outputs = []


def execute_lesson(notebook: NotebookNode) -> None:
    """Replace the outputs. Stored timings are kept, since the build machine may be busy."""
    setup_code = f"import runpy; runpy.run_path({str(DISPLAYS_SCRIPT)!r});"
    sources = [cell.source for cell in notebook.cells]
    for cell in notebook.cells:
        pin_leaf_times(cell)
    notebook.cells.insert(0, new_code_cell(setup_code))
    with tempfile.TemporaryDirectory() as temporary_directory:
        store_outputs(notebook, Path(temporary_directory))
    del notebook.cells[0]
    for cell, source in zip(notebook.cells, sources):
        cell.source = source


def extract_images(html: str, output_directory: Path) -> str:
    """Move the data URLs in `html` to files, so that a frame is downloaded only when shown."""

    def write_image(match: re.Match[str]) -> str:
        content = base64.b64decode(match[2])
        path = f"_images/{hashlib.sha256(content).hexdigest()[:16]}.{match[1]}"
        (output_directory / "_images").mkdir(parents=True, exist_ok=True)
        (output_directory / path).write_bytes(content)
        return f"../{path}"

    return DATA_URL_PATTERN.sub(write_image, html)


def restyle_listings(html: str) -> str:
    """Replace the inline colors of source listings with the theme's classes."""

    def highlight_listing(match: re.Match[str]) -> str:
        source = unescape(re.sub(r"<[^>]*>", "", match[1]))
        return highlight(source, PythonLexer(), HtmlFormatter())

    return STYLED_LISTING_PATTERN.sub(highlight_listing, html)


def is_question_explorer(cell: NotebookNode) -> bool:
    """Return whether `cell` displays an explorer whose initial frame reveals no answer."""
    return any(output.get("metadata", {}).get("shows_question") for output in cell.outputs)


def create_html_cell(html: str) -> NotebookNode:
    return new_markdown_cell(f"```{{raw}} html\n{html}\n```")


def clear_stub_outputs(notebook: NotebookNode) -> None:
    """Clear the outputs of the cells that use a function that the learner has yet to write."""
    stub_names: set[str] = set()
    for cell in notebook.cells:
        for node in (node for statement in parse_cell(cell) for node in ast.walk(statement)):
            match node:
                case ast.FunctionDef(name=name) if is_stub(node):
                    stub_names.add(name)
                case ast.FunctionDef(name=name) | ast.alias(name=name):
                    stub_names.discard(name)
                case ast.Name(id=name) if name in stub_names:
                    cell.outputs = []


def convert_markdown(text: str) -> str:
    text = NOTEBOOK_ONLY_PATTERN.sub("", text)
    return text.replace("(open after running)", "(open after you have seen the result)")


def convert_outputs(cell: NotebookNode, output_directory: Path) -> None:
    for data in (output.data for output in cell.outputs if "data" in output):
        if html := data.get("text/html"):
            data["text/html"] = restyle_listings(extract_images(html, output_directory))


def convert_lesson(
    notebook: NotebookNode, exercises: list[LessonExercise], output_directory: Path
) -> None:
    """Insert the editors, collapse the answers to predictions, and drop what needs a kernel."""
    clear_stub_outputs(notebook)
    functions = {exercise.function for exercise in exercises}
    cells, last_markdown = [], ""
    for index, cell in enumerate(notebook.cells):
        if editors := [render_editor(each) for each in exercises if each.check_index == index]:
            cells += map(create_html_cell, editors)
        elif "notebook-only" in cell.metadata.get("tags", []):
            continue
        elif cell.cell_type == "markdown":
            last_markdown = cell.source = convert_markdown(cell.source)
            cells.append(cell)
        elif functions.intersection(REPLAY_PATTERN.findall(cell.source)):
            cells.append(new_markdown_cell(REPLAY_NOTE))
        elif "load_saved_functions(" in cell.source:
            cell.outputs = []  # they describe the machine that built the site
            cells += [cell, new_markdown_cell(SAVED_FUNCTIONS_NOTE)]
        else:
            if "**Predict" in last_markdown and not is_question_explorer(cell):
                cell.metadata.tags = ["hide-output"]
            convert_outputs(cell, output_directory)
            cells.append(cell)
    if any(cell.cell_type == "code" for cell in cells):
        cells.insert(1, new_markdown_cell(LESSON_NOTE))
    notebook.cells = cells + [create_html_cell(EDITOR_SCRIPT)] * bool(exercises)
