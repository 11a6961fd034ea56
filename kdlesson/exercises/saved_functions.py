"""`load_saved_functions`: a learner's answers to earlier exercises, from their saved lessons."""

import ast
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from kdlesson.exercises.catalog import find_exercise
from kdlesson.exercises.cell_analysis import (
    find_assigned_names,
    find_referenced_globals,
    has_definition,
    parse_cell,
)
from kdlesson.exercises.checker import check
from kdlesson.exercises.exercise import Function
from kdlesson.exercises.report import Status
from kdlesson.exercises.runtime.limits import isolate_side_effects, run_with_limits
from kdlesson.validation import check_choice

LESSON_BY_EXERCISE = {"vote": "01_neighbors", "build": "02_build", "k_nearest": "04_k_nearest"}
CELL_MAGIC_PATTERN = re.compile(r"\A\s*%%(time|capture)\b.*")  # the body of these defines globals
MAX_LINES_PER_STATEMENT = 1_000_000


def load_saved_functions(*names: str, directory: str | Path = ".") -> list[Function]:
    """Return the learner's function for each exercise in `names`, and print where it is from.

    The course's solution replaces a function that is not in `directory`, or that fails its check.
    """
    return [load_saved_function(name, Path(directory).expanduser()) for name in names]


def load_saved_function(name: str, directory: Path) -> Function:
    check_choice("The exercise's name", name, list(LESSON_BY_EXERCISE))
    lesson, failed_paths = LESSON_BY_EXERCISE[name], []
    for path, function in load_candidates(name, directory):
        status = check(name, function).status
        if status is Status.PASSED:
            print(f"{name}: using yours, from {path}. It passes its check.")
            return function
        if status is Status.FAILED:
            failed_paths.append(path)
    reason = (
        f"yours in {failed_paths[0]} fails its check. Run that lesson from the top to see why"
        if failed_paths
        else f"no answer is saved in {lesson}.ipynb in this directory"
    )
    print(f"{name}: using the course's solution, because {reason}.")
    return find_exercise(name).solution


def load_candidates(name: str, directory: Path) -> Iterator[tuple[Path, Any]]:
    """Yield `name` as at each cell that defines or checks it, with its notebook's relative path.

    The order is last cell first, the lesson itself before a renamed copy, and backups last.
    """
    lesson, check_call = LESSON_BY_EXERCISE[name], f'check("{name}", {name})'
    for prefix in "", "before-update-*/":
        paths = directory.glob(f"{prefix}*{lesson}*.ipynb")
        for path in sorted(paths, key=lambda p: (p.parent, p.stem == lesson, p), reverse=True):
            cells = read_code_cells(path)
            for end in range(len(cells), 0, -1):
                if has_definition(cells[end - 1], [name]) or check_call in cells[end - 1]:
                    namespace = run_statements(select_statements(name, cells[:end], cells[end:]))
                    yield path.relative_to(directory), namespace.get(name)


def read_code_cells(path: Path) -> list[str]:
    try:
        cells = json.loads(path.read_bytes())["cells"]
        sources = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
        return [CELL_MAGIC_PATTERN.sub("", source) for source in sources]
    except (OSError, ValueError, LookupError, TypeError) as error:
        print(f"Skipped {path}, which is not a readable notebook: {error}")
        return []


def select_statements(name: str, earlier_cells: list[str], later_cells: list[str]) -> list[str]:
    """Return the top-level statements that define `name` and, transitively, the globals it reads.

    `later_cells` supply only the names that `earlier_cells` lack, because a lesson may later
    reuse the name of a learner's helper: lesson 04 imports `search`.
    """
    earlier, later = (
        [ast.unparse(statement) for cell in cells for statement in parse_cell(cell)[0].body]
        for cells in (earlier_cells, later_cells)
    )
    selected = {statement for statement in earlier if statement.endswith("import *")}
    names = [name]
    for required in names:  # the list grows during the loop
        definitions = find_definitions(required, earlier) or find_definitions(required, later)
        selected.update(definitions)
        names += set(find_referenced_globals("\n".join(definitions))) - set(names)
    return [statement for statement in earlier + later if statement in selected]


def find_definitions(name: str, statements: list[str]) -> list[str]:
    return [statement for statement in statements if name in find_assigned_names(statement)]


def run_statements(statements: list[str]) -> dict[str, Any]:
    """Return the globals after `statements`. One that raises is skipped, and the rest still run."""
    namespace: dict[str, Any] = {"__name__": "__main__"}
    with isolate_side_effects():
        for statement in statements:
            run_with_limits(exec, (statement, namespace), MAX_LINES_PER_STATEMENT)
    return namespace
