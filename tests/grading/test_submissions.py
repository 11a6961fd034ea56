"""Parsing masters and submissions. No kernel is needed."""

import copy
import json
import os
import subprocess
import sys
from zipfile import ZipFile

import nbformat
import pytest
from nbformat import v4
from synthetic_class import find_cell
from tiny_course import CORRECT_ANSWERS, make_nbgrader_cell, make_tiny_master, write_submission

from kdlesson import cli

pytest.importorskip("nbgrader")
from kdlesson.grading.execution.failures import Failure  # noqa: E402
from kdlesson.grading.execution.results import CellError, Outcome  # noqa: E402
from kdlesson.grading.master import load_master  # noqa: E402
from kdlesson.grading.reports import render_feedback_page, render_summary_page  # noqa: E402
from kdlesson.grading.scores import QuestionGrade, StudentGrade  # noqa: E402
from kdlesson.grading.status import Flag, Status  # noqa: E402
from kdlesson.grading.submissions.files import find_files  # noqa: E402
from kdlesson.grading.submissions.steps import Role  # noqa: E402
from kdlesson.grading.submissions.students import Student, find_students, read_submission  # noqa: E402
from kdlesson.grading.submissions.submission import Submission, parse_student_id  # noqa: E402


def test_missing_nbgrader_error_names_the_extra():
    script = "import runpy, sys; sys.modules['nbgrader'] = None\n"
    script += "runpy.run_module('kdlesson', run_name='__main__')"
    command = [sys.executable, "-c", script, "release", "hw1_build"]
    process = subprocess.run(command, capture_output=True, text=True)
    assert process.returncode == 1
    assert ".[teach]" in process.stderr and "Traceback" not in process.stderr


@pytest.mark.parametrize(
    "option", ["--seconds=0", "--seconds=nan", "--megabytes=inf", "--jobs=0", "--platform=x"]
)
def test_invalid_option_value_is_a_usage_error(capsys, option):
    assert cli.main(["grade", "hw1_build", "in", option]) == 2
    assert option.partition("=")[0] in capsys.readouterr().err


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("BEGIN HIDDEN TESTS", "BEGIN HIDDEN TEST"),
        ("HIDDEN TESTS", "hidden tests"),
        ("### BEGIN HIDDEN TESTS", ""),
        ("### END SOLUTION", ""),
        ('"grade_id": "half"', '"grade_id": "double"'),
        ('"grade_id": "half"', '"grade_id": "total"'),
        ('"cells"', '"cells'),
        ("assert half(4242) == 2121", "### AUTOTEST half(4242)"),
    ],
)
def test_master_that_could_leak_or_misgrade_is_rejected(tmp_path, old, new):
    path = tmp_path / "tiny.ipynb"
    path.write_text(nbformat.writes(make_tiny_master()).replace(old, new), encoding="utf-8")
    with pytest.raises(ValueError, match="is not a valid master|Rename cell total"):
        load_master(path)


def test_hidden_test_in_a_non_test_cell_is_located(tmp_path):
    notebook = make_tiny_master()
    notebook.cells[4].metadata = {}
    nbformat.write(notebook, tmp_path / "tiny.ipynb")
    with pytest.raises(ValueError, match="cell 5, which starts '# Large': Hidden test region"):
        load_master(tmp_path / "tiny.ipynb")


def test_pages_render_inline_code_and_count_omitted_items(master):
    question = master.questions[0]
    failures = [Failure(None, f"Try `a <b> {i}`.") for i in range(23)]
    grades = [
        StudentGrade(
            Student("a", None, Submission()),
            [QuestionGrade(question, [(question.tests[0], Outcome(0, failure))])],
        )
        for failure in failures
    ]
    grades[0].student.result.errors = [CellError(Role.OTHER, "", failure) for failure in failures]
    summary = render_summary_page(master, grades, {})
    for page, omitted_count in (summary, 15), (render_feedback_page(master, grades[0]), 3):
        assert "Try <code>a &lt;b&gt; 0</code>." in page and "`" not in page
        assert f"And {omitted_count} more" in page
    assert "more" not in render_summary_page(master, grades[:8], {})


def test_model_answer_attachment_is_not_released(tmp_path):
    notebook = make_tiny_master()
    notebook.cells[-1].attachments = {"key.png": {"image/png": "AAAA"}}
    nbformat.write(notebook, tmp_path / "tiny.ipynb")
    assert "AAAA" not in nbformat.writes(load_master(tmp_path / "tiny.ipynb").released_notebook)


def test_labels_of_platform_file_names(tmp_path):
    labels = {
        "studenta_LATE_123_456_hw1_build-1.ipynb": "studenta_LATE_123_456_hw1_build-1",
        "学生甲_77_assignsubmission_file_/hw1.ipynb": "学生甲_77_assignsubmission_file_/hw1",
        "学生乙_78_assignsubmission_file_/hw1.ipynb": "学生乙_78_assignsubmission_file_/hw1",
        "HW 1_s1_attempt_2027-01-02_hw1 (1).ipynb": "HW 1_s1_attempt_2027-01-02_hw1 (1)",
        "cafe\u0301.v2.ipynb": "caf\xe9.v2",
        "twin": "twin",
        "twin.ipynb": "twin.ipynb",
    }
    if sys.platform == "linux":  # a name in GBK, out of a zip file
        labels["\udcd5\udcc5.ipynb"] = "%d5%c5"
    ignored = [".ipynb_checkpoints/a.ipynb", "__MACOSX/b.ipynb", "._c.ipynb", "grades/grades.csv"]
    for name in [*labels, *ignored, "index.html", "submission_metadata.yml"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert sorted(find_files(tmp_path, tmp_path / "grades")) == sorted(labels.values())


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "empty"),
        (b'{"cells": [{"cell_type": "co', "truncated"),
        (b'{"cells": [7]}', "corrupt"),
        (b"%PDF-1.4 \xff", "not a notebook"),
        (b"[]", "not a notebook"),
        (b'{"nbformat": 4, "metadata": {"colab', "truncated"),
        (b'{"cells": []}', "no answer cells"),
    ],
)
def test_unreadable_file_reports_the_reason(master, tmp_path, content, reason):
    (tmp_path / "a.ipynb").write_bytes(content)
    assert reason in read_submission(master, tmp_path / "a.ipynb").error


def test_zip_archive_with_one_notebook_is_read(master, tmp_path):
    write_submission(master, tmp_path / "a.ipynb")
    path = tmp_path / "a.zip"
    with ZipFile(path, "w") as archive:
        for name in "hw/a.ipynb", "hw/.ipynb_checkpoints/a.ipynb", "__MACOSX/hw/._a.ipynb":
            archive.write(tmp_path / "a.ipynb", name)
    assert read_submission(master, path) == read_submission(master, tmp_path / "a.ipynb")
    write_submission(master, tmp_path / "b.ipynb", half="half = None")
    with ZipFile(path, "a") as archive:
        archive.write(tmp_path / "b.ipynb", "b.ipynb")
    assert "notebooks, hw/a.ipynb and b.ipynb" in read_submission(master, path).error
    with ZipFile(path, "a") as archive:  # now it is like a whole course directory
        archive.write(tmp_path / "a.ipynb", "course/homework/tiny.ipynb")
    assert read_submission(master, path) == read_submission(master, tmp_path / "a.ipynb")
    path.write_bytes(path.read_bytes()[:500])
    assert "corrupt" in read_submission(master, path).error


@pytest.mark.parametrize(
    ("members", "expected"),
    [
        ({"tiny.ipynb": "blank", "ann_final.ipynb": "answered"}, "answered"),
        ({"tiny.ipynb": "answered", "tiny (1).ipynb": "answered"}, "answered"),
        ({"ann.ipynb": "answered", "tiny.ipynb.bak": "truncated"}, "answered"),
        ({"TINY.IPYNB": "answered"}, "answered"),
        ({"tiny.ipynb.json": "answered"}, "answered"),
        ({"copy.ipynb": "blank", "tiny.ipynb": "truncated"}, "truncated"),
        ({"lesson.ipynb": "truncated", "tiny.ipynb": "blank"}, "blank"),
    ],
)
def test_archive_member_with_the_work_is_selected(master, tmp_path, members, expected):
    write_submission(master, tmp_path / "answered")
    (tmp_path / "blank").write_text(json.dumps(master.released_notebook))
    (tmp_path / "truncated").write_bytes((tmp_path / "answered").read_bytes()[:500])
    with ZipFile(path := tmp_path / "a.zip", "w") as archive:
        for name, source in members.items():
            archive.write(tmp_path / source, name)
    assert read_submission(master, path) == read_submission(master, tmp_path / expected)


def test_archive_without_a_notebook_is_not_run(master, tmp_path):
    with ZipFile(path := tmp_path / "a.zip", "w") as archive:
        archive.writestr("tiny.py", "def half(x): return x / 2")
    assert "no .ipynb file" in read_submission(master, path).error


def test_file_over_the_size_limit_is_not_read(master, tmp_path):
    with open(tmp_path / "a.ipynb", "wb") as file:
        file.truncate(200_000_001)
    assert "larger than 200 MB" in read_submission(master, tmp_path / "a.ipynb").error


def read_edited_submission(master, tmp_path, edit_cells):
    path = tmp_path / "a.ipynb"
    notebook = write_submission(master, path)
    edit_cells(notebook.cells)
    path.write_text(json.dumps(notebook), encoding="utf-8-sig")  # as Notepad may save it
    return read_submission(master, path)


def test_cell_from_an_older_master_is_run(master, tmp_path):
    old = {"cell_type": "code", "source": "OLD = 1", "metadata": {"nbgrader": {"grade_id": "old"}}}
    submission = read_edited_submission(master, tmp_path, lambda cells: cells.insert(2, old))
    assert "OLD = 1" in [step.source for step in submission.steps] and not submission.flags


def test_missing_test_cell_is_flagged(master, tmp_path):
    assert read_edited_submission(master, tmp_path, lambda cells: cells.pop(4)).flags == [
        Flag(Status.MODIFIED_CELL, "double_large", "missing test")
    ]


def test_essay_continued_in_a_new_cell_is_extracted(master, tmp_path):
    more = {"cell_type": "markdown", "source": ["It is\n", "here."], "metadata": {}}
    assert (
        read_edited_submission(master, tmp_path, lambda c: c.append(more)).answers["essay"]
        == "It is\nhere."
    )


@pytest.mark.parametrize(
    ("source", "expected"),
    [('STUDENT_ID=" a#1 "  # mine', "a#1"), ("STUDENT_ID = 2027", "2027"), ("STUDENT_ID = me", "")],
)
def test_student_id_is_parsed_from_its_literal(source, expected):
    assert parse_student_id(nbformat.v4.new_code_cell(source)) == expected


def test_instructors_student_id_is_not_released(tmp_path):
    notebook = make_tiny_master()
    notebook.cells[0].source = 'STUDENT_ID = "prof"  # type yours'
    nbformat.write(notebook, tmp_path / "tiny.ipynb")
    first = load_master(tmp_path / "tiny.ipynb").released_notebook.cells[0]
    assert first.source == 'STUDENT_ID = ""  # type yours'


def test_cells_without_metadata_are_matched_by_id(master, tmp_path):
    stripped = read_edited_submission(
        master, tmp_path, lambda cells: [cell.metadata.clear() for cell in cells]
    )
    assert (
        stripped == read_edited_submission(master, tmp_path, lambda cells: None) and stripped.steps
    )


@pytest.mark.parametrize("location", ["under the rubric", "in the rubric", "under a task"])
def test_essay_outside_its_cell_is_extracted(tmp_path, location):
    notebook = make_tiny_master()
    notebook.cells.insert(-1, make_nbgrader_cell(v4.new_markdown_cell, "rubric", "Explain."))
    notebook.cells.append(make_nbgrader_cell(v4.new_markdown_cell, "task", "Discuss.", 2))
    notebook.cells[-1].metadata.nbgrader.update(task=True, grade=False)
    nbformat.write(notebook, tmp_path / "tiny.ipynb")

    def add_essay(cells):
        if location == "in the rubric":
            cells[-3].source += "\n\nBecause."
        else:
            cells.insert(len(cells) if "task" in location else -2, v4.new_code_cell("Because."))

    answers = read_edited_submission(
        load_master(tmp_path / "tiny.ipynb"), tmp_path, add_essay
    ).answers
    essay, task = ("", "Because.") if "task" in location else ("Because.", "")
    assert answers == CORRECT_ANSWERS | {"essay": essay, "task": task}


def test_code_below_an_unedited_stub_is_not_an_attempt(tmp_path):
    master = load_master("hw3_classify")
    notebook = copy.deepcopy(master.released_notebook)
    find_cell(notebook, "experiments").source = "print(best_k(raw, sexes, [1, 3]))"
    index = notebook.cells.index(find_cell(notebook, "regress_problem"))
    notebook.cells.insert(index + 1, v4.new_code_cell("def mean(xs): return sum(xs) / len(xs)"))
    nbformat.write(notebook, tmp_path / "a.ipynb")
    submission = read_submission(master, tmp_path / "a.ipynb")
    assert set(submission.answers.values()) == {""}
    assert "print(best_k" not in str(submission.steps)  # nor is it run, as no answer lies below it


@pytest.mark.parametrize(
    "names",
    [
        ("leeann_41_99_hw.ipynb", "leeann_LATE_41_100_hw-1.ipynb", "bo_42_101_hw.ipynb"),
        ("_41_99_hw.ipynb", "张三_41_100_hw_7_8_x.ipynb", "42_101_hw.ipynb"),
        ("शर्मा_41_99_hw.ipynb", "शर्मा_41_100_hw.ipynb", "bo_42_101_hw.ipynb"),
        ("m├╝ller_41_99_hw.ipynb", "m%fcller_41_100_hw.ipynb", "bo_42_101_hw.ipynb"),
        (
            "Ann Lee_41_assignsubmission_file_/hw.ipynb",
            "Ann Lee_41_assignsubmission_file_bo_1_2_hw.ipynb",
            "Ann Lee_42_assignsubmission_file/hw.ipynb",
        ),
        (
            "HW_1_a_lee_attempt_2027-01-02-09-26-53_z.ipynb",
            "HW_1_a_lee_attempt_2027-01-03-08-00-00_a.ipynb",
            "HW_1_b_lee_attempt_2027-01-02-09-26-53_z.ipynb",
        ),
        (
            "41-805 - Ann Lee - Jan 31, 2027 1205 PM - hw.ipynb",
            "41-805 - Ann Lee - Jan 31, 2027 126 PM/hw - final.ipynb",
            "42-805 - Ann Lee - Feb 1, 2027 926 AM - hw.ipynb",
        ),
    ],
)
def test_resubmission_replaces_the_earlier_file(master, tmp_path, names):
    for mtime, name in enumerate(names):
        write_submission(master, tmp_path / "in" / name, "x", essay=name)
        os.utime(tmp_path / "in" / name, (0, 9 - mtime))  # the files' times must not select one
        students = find_students(master, tmp_path / "in", tmp_path / "out")
    assert not any(student.flags for student in students)
    assert {student.submission.answers["essay"] for student in students} == set(names[1:])


def test_other_files_of_a_student_get_no_row_and_ambiguity_is_flagged(master, tmp_path):
    write_submission(master, tmp_path / "in/ann_41_1_hw.ipynb", "ann")
    for name in "ann_41_2_hw.pdf", "ann_41_3_hw.ipynb", "HW_bo_attempt_2027-01-02.txt":
        (tmp_path / "in" / name).touch()
    ann, bo = find_students(master, tmp_path / "in", tmp_path / "out")
    assert (ann.label, bo.submission.error) == ("ann_41_1_hw", "the file is empty")
    assert ann.flags == [Flag(Status.OTHER_FILE_IGNORED, "ann_41_3_hw", "the file is empty")]


@pytest.mark.parametrize(
    "names",
    [
        ["hw_2027_101_a", "hw_2027_102_b", "hw_2027_103_c"],
        ["ann_2027_1_hw", "bo_2027_1_hw"],
        ["hw_2027_1_spring/ann_41_7_hw", "hw_2027_1_spring/bo_42_8_hw"],
    ],
)
def test_names_that_resemble_canvas_names_are_not_merged(master, tmp_path, names):
    for name in names:
        write_submission(master, tmp_path / f"in/{name}.ipynb")
    assert [s.label for s in find_students(master, tmp_path / "in", tmp_path / "out")] == names
