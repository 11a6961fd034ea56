"""Manual grades are never lost, and apply only to the student that they were entered for."""

import json
import os
import shutil
from codecs import BOM_UTF8
from pathlib import Path
from random import Random

import nbformat
import pytest
from nbformat import v4
from tiny_course import (
    RESCORE_ACTION,
    make_tiny_master,
    read_csv,
    read_page,
    run_grade,
    write_csv,
    write_submission,
)

from kdlesson.cli import main
from kdlesson.grading.hashing import compute_digest
lazy from kdlesson.grading.manual_grades.entries import hash_slot

pytest.importorskip("nbgrader")
pytestmark = pytest.mark.usefixtures("stub_execution")
MARKS_PATH = Path("grades/marks.csv")


@pytest.fixture
def rows(master, tmp_path):
    """The rows of a new marks.csv. The first two are the essays of b and 学生甲."""
    write_submission(master, tmp_path / "in/b.ipynb", essay="Mine.")
    write_submission(master, tmp_path / "in/学生甲.ipynb", essay='One, "two";\nthree')
    run_grade(tmp_path)
    return read_csv(MARKS_PATH)


def edit_row(index, path=MARKS_PATH, **cells):
    rows = read_csv(path if Path(path).exists() else MARKS_PATH)
    rows[index] |= cells
    write_csv(path, rows)


def set_essay_points(points):
    notebook = make_tiny_master()
    notebook.cells[-1].metadata.nbgrader.points = points
    nbformat.write(notebook, "tiny.ipynb")


def read_history():
    return [(row["event"], row["mark"], row["comment"]) for row in read_csv("grades/history.csv")]


@pytest.mark.parametrize(("delimiter", "score"), [(",", "３．５"), (";", " 3,5"), ("\t", "3.50")])
def test_scores_survive_sorting_a_title_new_columns_and_rewritten_names(
    master, rows, tmp_path, delimiter, score
):
    rows = [{"grader": "TA", **dict(reversed(row.items()))} for row in rows]
    rows[1] |= {"student": "???", "mark": score, "comment": "- Good"}
    write_csv(MARKS_PATH, rows[::-1], "utf-8", delimiter=delimiter)
    MARKS_PATH.write_bytes(
        b"Homework 1\n\n" + MARKS_PATH.read_bytes().rstrip().replace(b"mark,", b"Mark ,")
    )
    write_submission(master, tmp_path / "in/c.ipynb")
    for _ in range(2):
        assert run_grade(tmp_path)["学生甲"]["essay"] == "3.5"
        assert ">- Good<" in read_page(tmp_path, "feedback/学生甲")
    text = MARKS_PATH.read_text(encoding="utf-8-sig")
    assert text.startswith("Homework 1") and (text.count("TA"), text.count("essay")) == (6, 3)
    assert len(read_history()) == 1


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ({"mark": "3/4"}, "row 2 has `mark` '3/4'"),
        ({"mark": "-1"}, "`mark` '-1'"),
        ({"mark": "nan"}, "`mark` 'nan'"),
        ({"mark": "5"}, "out of 4"),
        ({"mark": "1", "key": ""}, "no valid `key`"),
        ({"mark": "1", "student": "学生甲"}, "`key` of another row"),
    ],
)
def test_invalid_entry_stops_the_run(rows, capsys, edit, message):
    edit_row(0, **edit)
    assert main(["grade", "tiny.ipynb", "in"]) == 1
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{header}\nb,essay,4,,,Mine.,{key};3\n", "all in column A"),
        ("{header};\nb,essay,4,,,Mine.,{key};3\n", "all in column A"),
        ('{header}\nb,essay,4,3,"Good,Mine.,{key}\nb,half,3,1,,,{key}\n', "unclosed quote"),
    ],
)
def test_score_in_an_unsplit_row_stops_the_run(rows, capsys, text, message):
    MARKS_PATH.write_text(
        text.format(header=",".join(rows[0]), key=rows[0]["key"]), encoding="utf-8"
    )
    assert main(["grade", "tiny.ipynb", "in"]) == 1
    assert message in capsys.readouterr().err


@pytest.mark.parametrize("encoding", ["gbk", "utf-16"])
def test_non_utf8_file_stops_the_run(rows, capsys, encoding):
    write_csv(MARKS_PATH, rows, encoding)
    assert main(["grade", "tiny.ipynb", "in"]) == 1
    assert "CSV UTF-8" in capsys.readouterr().err


def test_truncated_history_stops_the_run(rows, capsys):
    Path("grades/history.csv").touch()
    assert main(["grade", "tiny.ipynb", "in"]) == 1
    assert "history.csv" in capsys.readouterr().err


def test_cleared_entry_is_reported_and_kept_in_the_history(rows, tmp_path, capsys):
    edit_row(0, mark="3", comment="Fine")
    run_grade(tmp_path)
    write_csv(MARKS_PATH, rows)
    shutil.rmtree("grades/.kdlesson")
    assert run_grade(tmp_path)["b"]["essay"] == ""
    assert (
        "b, essay: the score 3 with a comment in marks.csv was emptied" in capsys.readouterr().out
    )
    assert read_history() == [("entered", "3", "Fine"), ("was emptied", "3", "Fine")]


def test_all_marks_files_are_read_and_a_conflict_is_pending(rows, tmp_path, capsys):
    edit_row(0, "grades/marks-ta0.csv", mark="3", comment="Fine")
    edit_row(1, "grades/Marks (1).CSV", mark="2")
    assert [(row["essay"], row["status"]) for row in run_grade(tmp_path).values()] == [
        ("3", "ok"),
        ("2", "ok"),
    ]
    edit_row(0, "grades/marks-ta2.csv", mark="1")
    row, conflict = (
        run_grade(tmp_path)["b"],
        "pending (scores conflict, 3 in marks-ta0.csv, 1 in marks-ta2.csv; change or clear one)",
    )
    assert (row["essay"], row["status"]) == ("", f"{conflict}: essay")
    assert conflict in capsys.readouterr().out
    Path("grades/marks-ta2.csv").unlink()
    assert run_grade(tmp_path)["b"]["essay"] == "3"
    Path("grades/marks-ta0.csv").unlink()
    assert run_grade(tmp_path)["b"]["essay"] == read_csv(MARKS_PATH)[-1]["mark"] == "3"
    assert "Fine" in read_page(tmp_path, "feedback/b")


def test_conflict_suppresses_the_tests_score(rows, tmp_path):
    edit_row(2, "grades/marks-1.csv", mark="1")
    edit_row(2, "grades/marks-2.csv", mark="2")
    assert run_grade(tmp_path)["b"]["double"] == ""


@pytest.mark.parametrize("is_format1", [False, True])
def test_entries_are_withheld_when_another_student_reuses_a_file_name(
    master, rows, tmp_path, is_format1
):
    key = "k772c5b4fe920-262ded69" if is_format1 else rows[0]["key"]
    edit_row(0, mark="3", comment="Private", key=key)
    write_submission(master, tmp_path / "in/b.ipynb", "someone else", essay="Mine.")
    for _ in range(2):
        row = run_grade(tmp_path)["b"]
        assert row["essay"] == "" and "withheld" in row["status"]
        assert "Private" not in read_page(tmp_path, "feedback/b")
    edit_row(-3, mark="1")
    assert (run_grade(tmp_path)["b"]["essay"], run_grade(tmp_path)["b"]["status"]) == ("1", "ok")


@pytest.mark.parametrize("is_format1", [False, True])
def test_score_follows_a_resubmission(master, tmp_path, is_format1):
    first = write_submission(master, tmp_path / "in/ann_41_7_hw.ipynb", "ann", essay="Short.")
    run_grade(tmp_path)
    slot, answer = hash_slot("ann_41_7_hw", "essay"), compute_digest("Short.")[:8]
    old = {"key": f"{slot}-{answer}"} if is_format1 else {}
    edit_row(0, mark="2", comment="Say more.", **old)
    (tmp_path / "in/ann_41_7_hw.ipynb").unlink()
    nbformat.write(first, "in/ann_LATE_41_8_hw-1.ipynb")
    assert [(row["essay"], row["status"]) for row in run_grade(tmp_path).values()] == [("2", "ok")]

    write_submission(master, tmp_path / "in/ann_LATE_41_10_hw-2.ipynb", "ann", essay="Longer.")
    (row,) = run_grade(tmp_path).values()
    assert (row["essay"], row["status"]) == (
        "2",
        f"pending (answer changed; {RESCORE_ACTION}): essay",
    )
    assert not Path("grades/feedback/ann_LATE_41_8_hw-1.html").exists()
    edit_row(-1, mark="4")
    assert [(row["essay"], row["status"]) for row in run_grade(tmp_path).values()] == [("4", "ok")]
    assert "Say more" not in read_page(tmp_path, "feedback/ann_LATE_41_10_hw-2")


def test_score_entered_before_a_points_change_is_flagged(rows, tmp_path):
    edit_row(0, mark="3")
    set_essay_points(10)
    status = run_grade(tmp_path)["b"]["status"]
    assert status == f"pending (points changed from 4 to 10; {RESCORE_ACTION}): essay"
    essays = [(r["student"], r["out_of"]) for r in read_csv(MARKS_PATH) if r["question"] == "essay"]
    assert essays == [("b", "4"), ("学生甲", "10"), ("b", "10")]
    edit_row(-1, mark="7.5")
    assert (run_grade(tmp_path)["b"]["essay"], run_grade(tmp_path)["b"]["status"]) == ("7.5", "ok")


def test_unreadable_file_is_distinguished_from_a_blank_essay(master, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.pdf").write_bytes(b"%PDF")
    run_grade(tmp_path)
    assert "could not be read: the file is not a notebook" in read_csv(MARKS_PATH)[0]["answer"]


ACTIONS = 4 * ["enter"] + ["clear", "restore copy"] + 2 * ["remove file"]
ACTIONS += ["drop row", "resubmit", "delete cache"]


@pytest.mark.parametrize("seed", range(6))
def test_no_sequence_of_edits_copies_and_reruns_loses_an_entry(
    master, rows, tmp_path, capsys, seed
):
    rng, files = Random(seed), [MARKS_PATH, Path("grades/marks-1.csv"), Path("grades/marks-2.csv")]
    copies, all_entries, before = [MARKS_PATH.read_bytes()], set(), set()

    def read_entries():
        rows = [row for path in files if path.exists() for row in read_csv(path)]
        return {(row["key"], row["mark"], row["comment"]) for row in rows if row["mark"]}

    for iteration in range(14):
        actions = rng.choices(ACTIONS, k=rng.randint(1, 3))
        for action in actions:
            path = rng.choice(files)
            if action in ("enter", "clear") and (path.exists() or MARKS_PATH.exists()):
                score = str(rng.randint(0, 3)) if action == "enter" else ""
                edit_row(
                    rng.choice([0, 1, -1]), path, mark=score, comment=score and f"Note {iteration}"
                )
                copies.append(path.read_bytes())
            elif action == "restore copy":
                path.write_bytes(rng.choice(copies))
            elif action == "remove file":
                path.unlink(missing_ok=True)
            elif action == "drop row" and path.exists() and len(kept := read_csv(path)) > 3:
                write_csv(path, rng.sample(kept, len(kept) - 1))
            elif action == "resubmit":
                write_submission(master, tmp_path / "in/b.ipynb", essay=f"Draft {iteration}")
            elif action == "delete cache":
                shutil.rmtree("grades/.kdlesson", ignore_errors=True)
        all_entries |= read_entries()
        run_grade(tmp_path)
        output, after = capsys.readouterr().out, read_entries()
        logged = read_csv("grades/history.csv") if all_entries else []
        assert all_entries <= {(row["key"], row["mark"], row["comment"]) for row in logged}
        assert all(f"the score {score} with" in output for _, score, _ in before - after)
        if not set(actions) & {"enter", "clear", "restore copy"}:  # every score must be kept
            assert {key for key, *_ in before} == {key for key, *_ in after}
        before = after


def test_rows_that_a_sort_moved_above_the_header_are_read(rows, tmp_path):
    edit_row(0, mark="3")
    header, first, *others = MARKS_PATH.read_bytes().splitlines(True)
    MARKS_PATH.write_bytes(b"".join([b"Week 1\n", first, header.removeprefix(BOM_UTF8), *others]))
    assert run_grade(tmp_path)["b"]["essay"] == "3"
    assert MARKS_PATH.read_bytes().count(b"essay") == 2
    set_essay_points(8)
    for _ in range(2):  # the first run appends a row with the same key
        assert "points changed" in run_grade(tmp_path)["b"]["status"]


def test_points_change_is_pending_without_the_out_of_column(rows, tmp_path):
    rows[0]["mark"] = "4"
    write_csv(MARKS_PATH, [{k: v for k, v in row.items() if k != "out_of"} for row in rows])
    assert run_grade(tmp_path)["b"]["status"] == "ok"
    set_essay_points(8)
    assert "points changed from 4 to 8" in run_grade(tmp_path)["b"]["status"]
    edit_row(-1, mark="4")
    row = run_grade(tmp_path)["b"]
    assert (row["essay"], row["status"]) == ("4", "ok")


def write_essay_output(master, text, execution_count=1):
    """Submit b's essay, with a cell below it whose stored output is `text`."""
    notebook = write_submission(master, Path("in/b.ipynb"), essay="Mine.")
    output = v4.new_output("execute_result", {"text/plain": text}, execution_count=execution_count)
    notebook.cells.append(v4.new_code_cell("half(3)", outputs=[output]))
    nbformat.write(notebook, "in/b.ipynb")


@pytest.mark.parametrize("key_part_count", [3, 4, 5])  # of format 2, of 0.3.8, and current
def test_changed_stored_output_makes_a_written_score_pending(master, tmp_path, key_part_count):
    write_essay_output(master, "1")
    run_grade(tmp_path)
    key = "-".join(read_csv(MARKS_PATH)[0]["key"].split("-")[:key_part_count])
    edit_row(0, mark="3", key=key)
    assert run_grade(tmp_path)["b"]["status"] == "ok"
    write_essay_output(master, "1.5")
    assert "answer changed" in run_grade(tmp_path)["b"]["status"]
    write_essay_output(master, "1", execution_count=9)
    row = run_grade(tmp_path)["b"]
    assert (row["essay"], row["status"]) == ("3", "ok")


def test_comment_on_replaced_code_is_not_in_the_feedback(master, rows, tmp_path):
    edit_row(2, comment="Use TWO.")
    run_grade(tmp_path)
    assert "Use TWO." in read_page(tmp_path, "feedback/b")
    write_submission(master, Path("in/b.ipynb"), double="def double(x): return TWO * x")
    assert run_grade(tmp_path)["b"]["double"] == "3"
    assert "Use TWO." not in read_page(tmp_path, "feedback/b")


def test_copy_with_another_prefix_is_reported_and_not_read(rows, tmp_path, capsys):
    edit_row(0, "grades/Copy of marks.csv", mark="3")
    assert run_grade(tmp_path)["b"]["essay"] == ""
    assert "Copy of marks.csv is not read" in capsys.readouterr().out


def test_final_feedback_for_an_unreadable_file_does_not_deny_its_score(master, tmp_path):
    Path("in").mkdir()
    Path("in/b.pdf").write_bytes(b"%PDF")
    run_grade(tmp_path)
    assert "not a score of zero" in read_page(tmp_path, "feedback/b.pdf")
    write_csv(MARKS_PATH, [row | {"mark": "0"} for row in read_csv(MARKS_PATH)])
    assert run_grade(tmp_path)["b.pdf"]["total"] == "0"
    assert "not a score of zero" not in read_page(tmp_path, "feedback/b.pdf")


def test_earlier_output_directory_among_the_submissions_is_ignored(rows, tmp_path):
    shutil.copytree("grades", "in/old-grades")
    assert list(run_grade(tmp_path)) == ["b", "学生甲"]


def test_on_time_attempt_does_not_replace_a_late_one(master, tmp_path):
    write_submission(master, Path("in/ann_LATE_41_902_hw.ipynb"), "ann", essay="Second.")
    run_grade(tmp_path)
    write_submission(master, Path("in/ann_41_901_hw.ipynb"), "ann", essay="First.")
    (row,) = run_grade(tmp_path).values()
    assert "ambiguous files" in row["status"]


@pytest.mark.parametrize(("seconds_later", "is_ambiguous"), [(5, False), (3600, True)])
def test_withdrawn_file_is_ambiguous_once_a_download_rewrites_the_earlier_one(
    master, tmp_path, seconds_later, is_ambiguous
):
    paths = [Path(f"in/Ann_52_assignsubmission_file/{stem}.ipynb") for stem in ("hw", "hw_v2")]
    for path in paths:
        write_submission(master, path, "ann", essay=path.stem)
        run_grade(tmp_path)
    os.utime(paths[0], (0, paths[1].stat().st_mtime + seconds_later))
    (row,) = run_grade(tmp_path).values()
    assert ("ambiguous files" in row["status"]) == is_ambiguous


def test_row_above_the_header_does_not_revive_its_cleared_copy(rows, tmp_path):
    stale_row = ",".join((rows[2] | {"mark": "1"}).values())
    MARKS_PATH.write_text(f"{stale_row}\n{MARKS_PATH.read_text('utf-8-sig')}", "utf-8")
    assert run_grade(tmp_path)["b"]["double"] == "3"


def test_timings_and_kernel_paths_do_not_change_a_written_answer(master, tmp_path):
    text = "ipykernel_{0}/7.py\nCPU times: user {0} μs, total: {0} μs\nWall time: {0} ms\n0.9"
    write_essay_output(master, text.format(1))
    run_grade(tmp_path)
    edit_row(0, mark="3")
    write_essay_output(master, text.format(22))
    notebook = json.loads(
        Path("in/b.ipynb").read_bytes(), object_pairs_hook=lambda x: dict(x[::-1])
    )
    Path("in/b.ipynb").write_text(json.dumps(notebook))
    assert run_grade(tmp_path)["b"]["status"] == "ok"


def test_score_with_an_older_key_is_overruled_by_another_file(rows, tmp_path):
    write_csv("grades/marks-ta1.csv", [rows[0] | {"mark": "1", "key": rows[0]["key"][:-10]}])
    edit_row(0, mark="3")
    assert "scores conflict" in run_grade(tmp_path)["b"]["status"]
    Path("grades/marks-ta1.csv").unlink()
    assert run_grade(tmp_path)["b"]["essay"] == "3"


@pytest.mark.parametrize("suffix", [".py", ".pdf"])
def test_later_attempt_that_is_not_a_notebook_is_pending(master, tmp_path, suffix):
    write_submission(master, Path("in/ann_41_901_hw.ipynb"), "ann", essay="First.")
    Path(f"in/ann_41_902_notes{suffix}").write_text("# Part of the first attempt")
    (row,) = run_grade(tmp_path).values()
    assert "ambiguous files" not in row["status"]
    Path(f"in/ann_LATE_41_903_hw{suffix}").write_text("# The second attempt")
    (row,) = run_grade(tmp_path).values()
    assert "ambiguous files" in row["status"]


@pytest.mark.parametrize(
    ("essay", "comment", "expected"),
    [("Mine.", "", ["Vague."]), ("Mine.", "Good.", ["Good."]), ("Revised.", "", [])],
)
def test_comment_survives_a_points_change(master, rows, tmp_path, essay, comment, expected):
    edit_row(0, mark="3", comment="Vague.")
    set_essay_points(10)
    write_submission(master, Path("in/b.ipynb"), essay=essay)
    run_grade(tmp_path)
    edit_row(-1, mark="7", comment=comment)
    assert run_grade(tmp_path)["b"]["status"] == "ok"
    page = read_page(tmp_path, "feedback/b")
    assert [text for text in ("Vague.", "Good.") if text in page] == expected


def test_only_the_latest_comment_survives_points_changes(rows, tmp_path):
    for row_index, comment, points in (0, "Vague.", 6), (-1, "Clear after all.", 5):
        edit_row(row_index, mark="3", comment=comment)
        set_essay_points(points)
        run_grade(tmp_path)
    edit_row(-1, mark="5")
    assert run_grade(tmp_path)["b"]["status"] == "ok"
    page = read_page(tmp_path, "feedback/b")
    assert "Clear after all." in page and "Vague." not in page


@pytest.mark.parametrize(
    ("notebook_name", "other_name"),
    [
        ("HW_ann_attempt_2027-01-02-09-26-53_hw.ipynb", "HW_ann_attempt_2027-01-02-09-26-53.txt"),
        ("Ann_52_assignsubmission_file_hw.ipynb", "Ann_52_assignsubmission_file_data.csv"),
        ("Ann_52_assignsubmission_file_hw.ipynb", "Ann_52_assignsubmission_onlinetext.html"),
    ],
)
def test_changed_auxiliary_file_is_not_a_later_attempt(master, tmp_path, notebook_name, other_name):
    write_submission(master, Path("in", notebook_name), "ann")
    for text in "Current Grade: Needs Grading", "Current Grade: 9":
        Path("in", other_name).write_text(text)
        (row,) = run_grade(tmp_path).values()
        assert "ambiguous files" not in row["status"]


def test_changed_entry_is_reported_with_its_new_score(rows, tmp_path, capsys):
    for mark in "4", "2.5":
        edit_row(0, mark=mark)
        run_grade(tmp_path)
    assert "the score 4 in marks.csv was changed to the score 2.5." in capsys.readouterr().out
