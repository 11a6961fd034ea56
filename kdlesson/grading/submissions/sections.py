"""Assigns each cell to the questions whose graders must see it."""

from nbformat import NotebookNode

from kdlesson.exercises.cell_analysis import has_definition
from kdlesson.grading.master import Master, get_grade_id
from kdlesson.grading.submissions.cells import ID_ASSIGNMENT, SubmittedCell, get_added_text


def list_master_sections(master: Master) -> list[int]:
    """Return a question's index for each cell of `master`. A section ends with its last test."""
    indices = {
        name: index
        for index, question in enumerate(master.questions)
        for name in (question.name, *(test.name for test in question.tests))
    }
    section, sections = len(master.questions) - 1, []
    for cell in reversed(master.notebook.cells):
        sections.append(section := indices.get(get_grade_id(cell), section))
    return sections[::-1]


def group_added_cells(master: Master, cells: list[SubmittedCell]) -> dict[str, list[NotebookNode]]:
    """Return, by question, the cells that the student wrote in, with only the added source.

    A new cell is in every section from the previous released cell's to the next one's, unless it
    is code that defines an answer. STUDENT_ID is omitted, so that graders can hide names.
    """
    by_original = dict(zip(map(id, master.released_notebook.cells), list_master_sections(master)))
    sections = {i: by_original[id(cell.original)] for i, cell in enumerate(cells) if cell.original}
    added_cells: dict[str, list[NotebookNode]] = {q.name: [] for q in master.questions}
    for index, cell in enumerate(cells):
        if not (text := ID_ASSIGNMENT.sub("", get_added_text(cell)).strip()):
            continue
        first, last = sorted(
            (
                next((sections[i] for i in reversed(sections) if i <= index), 0),
                next((sections[i] for i in sections if i >= index), len(master.questions) - 1),
            )
        )
        questions = {q for q in master.questions if has_definition(text, q.answer_names)}
        if cell.original or cell.node.cell_type != "code" or not questions:
            questions.update(master.questions[first : last + 1])
        for question in questions:
            added_cells[question.name].append(NotebookNode(cell.node | {"source": text}))
    return added_cells
