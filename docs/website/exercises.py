"""Finds the exercises in a lesson, and renders the markup that scripts/ makes interactive."""

import ast
import json
import re
import sys
from dataclasses import dataclass
from html import escape
from pathlib import Path

from nbformat import NotebookNode

from kdlesson.course import create_handout

CHECK_PATTERN = re.compile(r'^check\("(\w+)", (\w+)\)', re.MULTILINE)
CHECKER_IMPORT_PATTERN = re.compile(r"^from kdlesson\.exercises import .*\n", re.MULTILINE)
BROWSER_MODULES = {*sys.stdlib_module_names, "numpy", "kdlesson", "kdlesson.datasets"}
EXAMPLE_STATEMENTS = "tree = KDTree(EXAMPLE_A)", "q = (8.9, 4)"

EDITOR_TEMPLATE = """
<div class="exercise" id="{id}" data-exercise="{name}" data-function="{function}"
  data-imports="{imports}">
<div class="editor"><pre>{code}</pre></div>
<div class="toolbar">
  <button class="check">Check</button>
  <button class="stop" hidden>Stop</button>
  <button class="indent">Indent</button>
  <button class="dedent">Dedent</button>
  <button class="reset">Reset</button>
  <small><kbd>Shift+Enter</kbd> checks. <kbd>Ctrl+]</kbd> and <kbd>Ctrl+[</kbd> indent.</small>
</div>
<noscript><p>The editor needs JavaScript.</p></noscript>
<div class="report" role="status"></div>
<details class="replay" open hidden>
  <summary></summary>
  <div class="toolbar">
    <button class="previous">◀ previous</button>
    <button class="next">next ▶</button>
    <button class="bug">Go to the bug</button>
    <label><input type="range" min="0"> <span></span></label>
  </div>
  <p class="sentence" aria-live="polite"></p>
  <div class="snapshot"></div>
</details>
</div>
"""
PROGRESS_TEMPLATE = """
<table class="docutils progress">
<thead><tr><th>Lesson</th><th>Exercise</th><th>Status</th></tr></thead>
<tbody>{rows}</tbody>
</table>
<p class="toolbar"><button id="download">Download my answers</button></p>
<p id="download-status" role="status"></p>
<script defer src="_static/progress.js"></script>
"""


@dataclass
class LessonExercise:
    """A call `check(name, function)`. The cell that defines `function` is the answer cell."""

    lesson: Path
    name: str
    function: str
    check_index: int
    answer_index: int
    imports: str  # those of the earlier cells, with any of EXAMPLE_STATEMENTS
    # The answer cell is header + code + footer. Only `code` is in the editor.
    header: str
    code: str
    footer: str

    @property
    def id(self) -> str:
        """The element's id, which also identifies the answer in the learner's local storage."""
        return f"exercise-{self.lesson.name[:2]}-{self.function}"


def parse_cell(cell: NotebookNode) -> list[ast.stmt]:
    """Return the top-level statements of `cell`, without IPython's magics."""
    source = re.sub(r"(?m)^[%!]", "#", cell.source) if cell.cell_type == "code" else ""
    return ast.parse(source).body


def is_stub(function: ast.FunctionDef) -> bool:
    return ast.unparse(function.body[-1]) == "..."


def is_setup_statement(statement: ast.stmt) -> bool:
    """Return whether `statement` is an import that the browser has, or sets up example A."""
    match statement:
        case ast.Assign():
            return ast.unparse(statement) in EXAMPLE_STATEMENTS
        case ast.Import(names=[ast.alias(name=module)]) | ast.ImportFrom(module=module):
            return module in BROWSER_MODULES
    return False


def split_answer_cell(cell: NotebookNode) -> tuple[str, str, str]:
    """Return the checker's import, the code up to the end of the last function, and the rest."""
    end = max(s.end_lineno for s in parse_cell(cell) if isinstance(s, ast.FunctionDef))
    lines = cell.source.splitlines(keepends=True)
    code, footer = "".join(lines[:end]), "".join(lines[end:])
    header = "".join(CHECKER_IMPORT_PATTERN.findall(code))
    code = re.sub(r"\n{4,}", "\n\n\n", CHECKER_IMPORT_PATTERN.sub("", code))
    return header, code.strip(), "\n" + footer


def find_exercises(lesson: Path, notebook: NotebookNode) -> list[LessonExercise]:
    """Find the first check of each stub, and of each function that an **Exercise** is about."""
    exercises, definitions, imports, last_markdown = [], {}, [], ""
    for index, cell in enumerate(notebook.cells):
        if cell.cell_type == "markdown":
            last_markdown = cell.source
            continue
        statements = parse_cell(cell)
        imports += [ast.unparse(s) for s in statements if is_setup_statement(s)]
        definitions |= {s.name: (index, s) for s in statements if isinstance(s, ast.FunctionDef)}
        for name, function in CHECK_PATTERN.findall(cell.source):
            answer_index, definition = definitions.pop(function, (0, None))
            if definition and (is_stub(definition) or "**Exercise" in last_markdown):
                parts = split_answer_cell(notebook.cells[answer_index])
                exercises.append(
                    LessonExercise(
                        lesson, name, function, index, answer_index, "\n".join(imports), *parts
                    )
                )
    return exercises


def render_editor(exercise: LessonExercise) -> str:
    return EDITOR_TEMPLATE.format(
        id=exercise.id,
        name=exercise.name,
        function=exercise.function,
        imports=escape(exercise.imports),
        code=escape(exercise.code),
    )


def render_progress(exercises: list[LessonExercise]) -> str:
    rows = "".join(
        f'<tr data-answer="{each.id}"><td>{each.lesson.name[:2]}</td>'
        f'<td><a href="notebooks/{each.lesson.stem}.html#{each.id}">{each.function}</a></td>'
        "<td></td></tr>"
        for each in exercises
    )
    return PROGRESS_TEMPLATE.format(rows=rows)


def format_handouts(exercises: list[LessonExercise]) -> str:
    """Return the JSON for progress.js: the learner's notebooks, and each answer's cell in them."""
    names = {exercise.lesson.name for exercise in exercises}
    notebooks = {name: json.loads(create_handout(name)) for name in sorted(names)}
    answer_cells = {
        each.id: {
            "name": each.lesson.name,
            "index": each.answer_index,
            "header": each.header,
            "footer": each.footer,
        }
        for each in exercises
    }
    return json.dumps({"notebooks": notebooks, "answerCells": answer_cells})
