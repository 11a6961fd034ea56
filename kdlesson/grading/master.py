"""Loads a homework master, derives its student version, and lists its questions."""

import builtins
import copy
import glob
import re
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

import nbformat
from nbformat import NotebookNode
from nbgrader import preprocessors
from nbgrader.nbgraderformat import MetadataValidator, ValidationError
from nbgrader.nbgraderformat.common import SchemaMismatchError
from nbgrader.utils import is_grade, is_locked, is_solution, is_task

from kdlesson.course import COURSE_DIRECTORY
from kdlesson.exercises.cell_analysis import find_assigned_names, find_referenced_globals
from kdlesson.grading.execution.versions import BUILTINS_CELL
from kdlesson.grading.source_analysis import CHECK_CALL, find_function_names, find_mutated_names

BUNDLED_MASTERS = {path.stem: path for path in sorted(COURSE_DIRECTORY.glob("solutions/*.ipynb"))}
KERNELSPEC = {"name": "python3", "display_name": "Python 3 (ipykernel)", "language": "python"}
REGION_DELIMITER = re.compile(
    r"^\W*(BEGIN|END)[ _]*(SOLUTION|HIDDEN|MARK SCHEME)\w*( TESTS?)?\W*$", re.I | re.M
)
RESERVED_COLUMNS = ("student", "id", "total", "max", "status")


class GradedTest(NamedTuple):
    """One test cell of the master."""

    name: str
    title: str
    points: float
    cell: NotebookNode
    fixtures: dict[str, str]  # each non-student global that it reads -> the defining cell's id
    visible_names: list[str]  # those that its student version assigns


@dataclass(eq=False)
class Question:
    """An answer cell and the test cells below it. Without tests, it is graded manually."""

    name: str
    points: float = 0
    tests: list[GradedTest] = field(default_factory=list)
    has_check: bool = False
    answer_names: list[str] = field(default_factory=list)  # defined by the model answer
    stub: str = ""  # the answer cell's source in the student version
    is_value: bool = False  # the model answer defines no function or class, and has no check
    tested_names: set[str] = field(default_factory=set)  # set by the model answer, read by a test


class Master(NamedTuple):
    name: str
    notebook: NotebookNode
    released_notebook: NotebookNode  # the same cells, without solutions, hidden tests or outputs
    questions: list[Question]
    points: float
    data_files: frozendict[str, bytes] = frozendict()  # by path in a kernel's working directory


def get_grade_id(cell: NotebookNode) -> str:
    return cell.metadata.get("nbgrader", {}).get("grade_id", "")


def is_graded(cell: NotebookNode) -> bool:
    return is_grade(cell) or is_solution(cell)


def is_value_answer(cell: NotebookNode) -> bool:
    return is_solution(cell) and not find_function_names(cell.source)


def load_master(name_or_path: str | Path) -> Master:
    path = BUNDLED_MASTERS.get(str(name_or_path), Path(name_or_path))
    if not path.is_file():
        raise ValueError(
            f"Master {name_or_path} not found. Expected a notebook's path, or one of "
            f"{', '.join(BUNDLED_MASTERS)}."
        )
    try:
        notebook = nbformat.read(path, as_version=4)
        MetadataValidator().validate_nb(notebook)
        released = copy.deepcopy(notebook)
        for number, cell in enumerate(released.cells, 1):
            strip_solutions(cell, number, notebook.metadata)
    except (ValueError, AttributeError, ValidationError, SchemaMismatchError) as error:
        reason = getattr(error, "message", error)
        raise ValueError(f"{path} is not a valid master: {reason}") from error
    has_checksums = any("checksum" in cell.metadata.get("nbgrader", {}) for cell in notebook.cells)
    if has_checksums and not any(REGION_DELIMITER.search(cell.source) for cell in notebook.cells):
        raise ValueError(f"{path} is a student version, with no hidden tests. Pass its master.")
    questions = parse_questions(notebook, released)
    points = sum(question.points for question in questions)
    return Master(path.stem, notebook, released, questions, points, read_data_files(path))


def read_data_files(master_path: Path) -> frozendict[str, bytes]:
    """Return the files in NAME-data/ beside the master, except hidden ones such as checkpoints."""
    pattern, directory = f"{glob.escape(master_path.stem)}-data/**", master_path.parent
    return frozendict(
        (Path(name).as_posix(), (directory / name).read_bytes())
        for name in sorted(glob.glob(pattern, root_dir=directory, recursive=True))
        if (directory / name).is_file()
    )


# The steps of `nbgrader generate_assignment`, with a stub that does not halt Run All.
RELEASE_PREPROCESSORS = (
    preprocessors.LockCells(),
    preprocessors.ClearSolutions(code_stub={"python": "..."}),
    preprocessors.ClearOutput(),
    preprocessors.ClearHiddenTests(),
    preprocessors.ClearMarkScheme(),
    preprocessors.ComputeChecksums(),
)


def strip_solutions(cell: NotebookNode, number: int, notebook_metadata: NotebookNode) -> None:
    """Convert `cell` to its student version, in place. Errors name the cell by `number`."""
    source = cell.source
    location = f"cell {number}, which starts {source.strip().partition('\n')[0][:60]!r}"
    try:
        for preprocessor in RELEASE_PREPROCESSORS:
            preprocessor.preprocess(NotebookNode(cells=[cell], metadata=notebook_metadata), {})
    except RuntimeError as error:
        raise ValueError(f"in {location}: {error}") from error
    # nbgrader ignores a misspelled delimiter, which would leak the region.
    keywords = [match[1].upper() for match in REGION_DELIMITER.finditer(source)]
    if REGION_DELIMITER.search(cell.source) or keywords != ["BEGIN", "END"] * (len(keywords) // 2):
        raise ValueError(f"{location}, has a misspelled or unpaired BEGIN or END delimiter.")
    if re.search(r"^\s*### *(HASHED +)?AUTOTEST", source, re.M):
        raise ValueError(f"{location}, uses AUTOTEST, which is not supported. Use `assert`.")
    if not get_grade_id(cell):  # the instructor may have run the master with an id
        cell.source = re.sub(r"""(?m)^(STUDENT_ID\s*=\s*)(".+?"|'.+?'|\d+)""", r'\1""', cell.source)
    for attachment in list(cell.get("attachments", {})):
        if is_solution(cell) and f"attachment:{attachment}" not in cell.source:
            del cell.attachments[attachment]


def parse_questions(notebook: NotebookNode, released: NotebookNode) -> list[Question]:
    questions: list[Question] = []
    current, changed_names = None, set()
    for cell, released_cell in zip(notebook.cells, released.cells):
        name, points = get_grade_id(cell), cell.metadata.get("nbgrader", {}).get("points", 0)
        if is_task(cell) or (is_solution(cell) and is_grade(cell)):
            questions.append(Question(name, points))
        elif is_solution(cell):
            names = find_assigned_names(cell.source, include_imports=False)
            current = Question(
                name, answer_names=names, stub=released_cell.source, is_value=is_value_answer(cell)
            )
            questions.append(current)
            changed_names = find_changed_names(cell)
        elif is_grade(cell):
            if current is None:
                raise ValueError(f"Test cell {name} has no answer cell above it.")
            comment = re.match(r"#+ *(.+)", released_cell.source)
            title = comment[1] if comment else name
            fixtures = find_fixtures(cell, notebook)
            visible_names = find_assigned_names(released_cell.source)
            current.tests.append(GradedTest(name, title, points, cell, fixtures, visible_names))
            current.tested_names |= changed_names.intersection(find_referenced_globals(cell.source))
            current.points += points
        elif current and cell.cell_type == "code" and CHECK_CALL.search(cell.source):
            current.has_check, current.is_value = True, False
    questions = [question for question in questions if question.points]
    if not questions:
        raise ValueError("The master has no nbgrader cell with points.")
    if reserved := [question.name for question in questions if question.name in RESERVED_COLUMNS]:
        raise ValueError(f"Rename cell {reserved[0]}: grades.csv reserves that column name.")
    return questions


def find_changed_names(cell: NotebookNode) -> set[str]:
    """Return the globals that `cell` assigns or, if it is an answer that is a value, mutates."""
    names = set(find_assigned_names(cell.source, include_imports=False))
    return names | find_mutated_names(cell.source) if is_value_answer(cell) else names


def find_fixtures(test_cell: NotebookNode, notebook: NotebookNode) -> dict[str, str]:
    """Map each non-student global that `test_cell` reads to the id of the cell that defines it."""
    defining_cells, student_names = dict.fromkeys(vars(builtins), BUILTINS_CELL), set()
    for cell in takewhile(lambda cell: cell is not test_cell, notebook.cells):
        if cell.cell_type == "code" and is_locked(cell):
            defining_cells |= dict.fromkeys(find_assigned_names(cell.source), get_grade_id(cell))
        elif cell.cell_type == "code":
            student_names |= find_changed_names(cell)
    return {
        name: defining_cells[name]
        for name in find_referenced_globals(test_cell.source)
        if name in defining_cells and name not in student_names
    }
