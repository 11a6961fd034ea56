"""The gradebook and feedback uploads for Canvas and Moodle, with a synthetic class."""

import csv
from pathlib import Path
from zipfile import ZipFile

import nbformat
import pytest
from tiny_course import read_csv, read_page, run_grade, write_csv, write_submission

from kdlesson.cli import main

pytest.importorskip("nbgrader")
pytestmark = pytest.mark.usefixtures("stub_execution")

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Notes,Quiz (7),Homework 1 (8),Current Score (2027)
,,,,,,,Manual Posting,
    Points Possible,,,,,,5.00,10.00,(read only)
"Lee, Ann",41,s041,alee,A,,4.00,,80.00
"Wu, Bo",42,s042,bwu,A,,3.00,9.00,60.00
"Ng, Cy",43,s043,cng,B,,2.00,,40.00
"Oh, Di",44,s044,doh,B,,1.00,EX,20.00
"Ek, Ed",45,s045,eek,B,,1.00,,20.00
"""
MOODLE = """\
\ufeffIdentifier,"Full name",Grade,"Maximum Grade","Last modified (grade)","Feedback comments"
"Participant 41","Ann Lee",,10.00,-,"An old comment"
"Participant 42","Bo Wu",9.00,10.00,"Monday, 4 January 2027, 9:00 AM",
"""


def prepare_class(master, tmp_path, names, export):
    """Submit `names`, score every essay but the second, and write `export`."""
    for name in names:
        write_submission(
            master, tmp_path / "in" / f"{name}.ipynb", "s045" if "nobody" in name else None
        )
    run_grade(tmp_path)
    rows = read_csv("grades/marks.csv")
    for row in rows:
        if row["question"] == "essay" and row["student"] != names[1]:
            row |= {"mark": "2.5", "comment": f"For {row['student']}."}
    write_csv("grades/marks.csv", rows)
    Path("export.csv").write_text(export, encoding="utf-8")


def read_upload():
    return Path("grades/gradebook.csv").read_text(encoding="utf-8").splitlines()


@pytest.mark.parametrize("semicolons", [False, True])
def test_canvas_upload_has_only_the_final_totals_of_one_column(
    master, tmp_path, capsys, semicolons
):
    names = ["leeann_LATE_41_901_hw", "wubo_42_902_hw", "CNG", "ohdi_44_904_hw", "nobody"]
    export = CANVAS
    if semicolons:
        export = "\n".join(";".join(row) for row in csv.reader(CANVAS.splitlines()))
        export = export.replace(".00", ",00").replace(";43;", ";43,0;")
    prepare_class(master, tmp_path, names, export)
    run_grade(tmp_path, "--gradebook", "export.csv", "--column", "homework 1")
    assert read_upload() == [
        "Student,ID,SIS User ID,SIS Login ID,Section,Homework 1 (8)",
        "Points Possible,,,,," + ('"10,00"' if semicolons else "10.00"),
        '"Lee, Ann",41,s041,alee,A,8.5',
        '"Ng, Cy",43,s043,cng,B,8.5',
    ]
    output = capsys.readouterr().out
    for reason, student in [
        ("No submission", "Ek, Ed (45)"),
        ("Total is pending", "Wu, Bo (42)"),
        ("Excused", "Oh, Di (44)"),
        ("File matches no student in the gradebook", "nobody"),
    ]:
        assert f"{reason} (1): {student}" in output
        assert f"{reason} (1)</summary><ul><li>{student}" in read_page(tmp_path, "summary")

    with ZipFile("grades/feedback.zip") as archive:
        # Canvas takes the first two numbers between underscores for the student and their file.
        ids = [[n for n in name.split("_") if n.isdigit()][:2] for name in archive.namelist()]
        notebook = nbformat.reads(archive.read(archive.namelist()[0]), as_version=4)
    assert ids == [["41", "901"], ["44", "904"]]
    assert "For leeann_LATE" in notebook.cells[0].outputs[0].data["text/html"]
    assert notebook.metadata.kernelspec.name == "python3"
    assert notebook.cells[0].source == "%%html\n" + notebook.cells[0].outputs[0].data["text/html"]
    run_grade(tmp_path)
    assert "gradebook.csv is stale" in capsys.readouterr().out
    assert [path.name for path in tmp_path.glob("grades/gradebook*")] == [
        "gradebook-out-of-date.csv"
    ]


def test_moodle_upload_omits_the_comments(master, tmp_path):
    names = ["Ann Lee_41_assignsubmission_file/hw", "Bo Wu_42_assignsubmission_file/hw"]
    prepare_class(master, tmp_path, [*names, "canvas_41_901_hw"], MOODLE)
    run_grade(tmp_path, "--gradebook", "export.csv")
    assert read_upload() == [
        "Identifier,Full name,Grade,Maximum Grade,Last modified (grade)",
        "Participant 41,Ann Lee,8.5,10.00,-",
    ]
    with ZipFile("grades/feedback.zip") as archive:
        name = archive.namelist()[0]
        assert name.split("_")[1:] == ["41", "assignsubmission", "file", "tiny-feedback.html"]
        assert "For Ann Lee_41" in archive.read(name).decode()


def test_two_files_for_one_student_export_no_total(master, tmp_path, capsys):
    prepare_class(master, tmp_path, ["leeann_41_901_hw", "bwu", "s041"], CANVAS)
    run_grade(tmp_path, "--gradebook", "export.csv", "--column", "Homework 1 (8)")
    assert len(read_upload()) == 2 and "leeann_41_901_hw and s041" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("export", "column", "message"),
    [
        (CANVAS, "", 'It has: "Quiz (7)", "Homework 1 (8)".'),
        (CANVAS, "Homework", "--column"),
        (CANVAS, "Quiz", "is out of 5.00, but the master is out of 10"),
        (MOODLE.replace("10.00", "100.00"), "", "is out of 100.00"),
        ("name,grade\nAnn,3\n", "", "is neither"),
    ],
)
def test_mismatched_export_is_rejected_before_grading(master, capsys, export, column, message):
    Path("export.csv").write_text(export, encoding="utf-8")
    assert main(["grade", "tiny.ipynb", "in", "--gradebook=export.csv", f"--column={column}"]) == 1
    assert message in capsys.readouterr().err


def test_class_of_150_with_three_graders_and_ten_resubmissions(master, tmp_path):
    ids = range(100, 250)
    for i in ids:
        write_submission(master, tmp_path / f"in/madeup_{i}_{i}_hw.ipynb", i, essay=f"Essay {i}.")
    run_grade(tmp_path)
    rows = read_csv("grades/marks.csv")
    for grader in range(3):
        scores = {index: {"mark": ids[index] % 5} for index in range(grader, 150, 3)}
        filled = [row | scores.get(index, {}) for index, row in enumerate(rows)]
        write_csv(f"grades/marks-ta{grader}.csv", filled)
    for i in ids[::15]:
        write_submission(
            master, tmp_path / f"in/madeup_LATE_{i}_{i + 900}_hw.ipynb", i, essay="Again."
        )
    export = ["Student,ID,SIS Login ID,Section,Homework (8)", *(f"Made up,{i},,A," for i in ids)]
    Path("export.csv").write_text("\n".join(export), encoding="utf-8")
    graded = run_grade(tmp_path, "--gradebook", "export.csv")
    assert read_upload()[1:] == [f"Made up,{i},,A,{6 + i % 5}" for i in ids if i not in ids[::15]]
    assert sum("answer changed" in row["status"] for row in graded.values()) == 10

    rows = read_csv("grades/marks.csv")
    write_csv("grades/marks.csv", rows[:-10] + [row | {"mark": 4} for row in rows[-10:]])
    run_grade(tmp_path, "--gradebook", "export.csv")
    totals = {i: 10 if i in ids[::15] else 6 + i % 5 for i in ids}
    assert read_upload()[1:] == [f"Made up,{i},,A,{total}" for i, total in totals.items()]


def submit_scored_files(master, tmp_path, names, export):
    """Submit `names`, give the essays the scores 0, 1, 2 and so on, and grade with `export`."""
    for name in names:
        write_submission(master, tmp_path / f"in/{name}.ipynb", essay=name)
    run_grade(tmp_path)
    rows = [row for row in read_csv("grades/marks.csv") if row["question"] == "essay"]
    write_csv("grades/marks-ta.csv", [row | {"mark": names.index(row["student"])} for row in rows])
    Path("export.csv").write_text(export, encoding="utf-8")
    run_grade(tmp_path, "--gradebook", "export.csv", "--column", "Homework 1")


def test_each_member_of_a_moodle_group_gets_its_total(master, tmp_path, capsys):
    groups = ["Team Red", "Team Red", "Blue_2: Q&A", "Absent", "Default group", "A/B", "A:B"]
    export = "Identifier,Full name,Group,Grade,Maximum Grade,Last modified (grade)\n" + "".join(
        f"Participant {i},Made up,{group},,10.00,-\n" for i, group in enumerate(groups, 1)
    )
    prefixes = ["Team Red_3", "Blue 2 Qamp;A_4", "Default group", "AB_6"]
    names = [f"{prefix}_assignsubmission_file/hw" for prefix in prefixes]
    submit_scored_files(master, tmp_path, names, export)
    totals = {row["Identifier"][-1]: row["Grade"] for row in read_csv("grades/gradebook.csv")}
    assert totals == {"1": "6", "2": "6", "3": "7", "5": "8"}
    assert "matches no student in the gradebook (1): AB_6" in capsys.readouterr().out


MOODLE_GROUPS = """\
Identifier,Full name,Group,Grade,Maximum Grade,Last modified (grade)
Participant 1,Ann Lee,Red,,10.00,-
Participant 2,Bo Wu,Red,,10.00,-
Participant 3,Cy Ng,Blue,,10.00,-
Participant 4,Di Oh,Green,,10.00,-
Participant 5,Ed Ek,Default group,,10.00,-
"""


def read_moodle_feedback_ids():
    with ZipFile("grades/feedback.zip") as archive:
        return sorted(name.split("_")[1] for name in archive.namelist())


def test_feedback_zip_omits_a_group_whose_id_is_a_non_members(master, tmp_path, capsys):
    prefixes = ["Red_2", "Blue_1", "Green_70", "Default group", "Renamed_4"]
    names = [f"{prefix}_assignsubmission_file/hw" for prefix in prefixes]
    submit_scored_files(master, tmp_path, names, MOODLE_GROUPS)
    assert read_moodle_feedback_ids() == ["2", "70"]
    assert f"feedback/: {names[1]}; {names[3]}; {names[4]}\n" in capsys.readouterr().out
    assert len(read_csv("grades/gradebook.csv")) == 5

    run_grade(tmp_path)  # without the worksheet, no id can be verified
    assert not Path("grades/feedback.zip").exists()
    assert "pass the grading worksheet" in capsys.readouterr().out


def test_older_moodle_group_download_has_a_directory_for_each_member(master, tmp_path):
    prefixes = ["Red-Ann Lee_1", "Blue-Cy Ng_3"]
    names = [f"{prefix}_assignsubmission_file_/hw" for prefix in prefixes]
    submit_scored_files(master, tmp_path, names, MOODLE_GROUPS)
    totals = {row["Full name"]: row["Grade"] for row in read_csv("grades/gradebook.csv")}
    assert totals == {"Ann Lee": "6", "Cy Ng": "7"}
    assert read_moodle_feedback_ids() == ["1", "3"]


def test_canvas_group_total_goes_to_the_user_in_its_file_name(master, tmp_path):
    names = ["12_41_901_hw", "team_3_42_902_hw", "team_4_LATE_43_903_hw"]
    submit_scored_files(master, tmp_path, names, CANVAS + '"Other, One",12,,,A,,,,\n')
    totals = {row["ID"]: row["Homework 1 (8)"] for row in read_csv("grades/gradebook.csv")[1:]}
    assert totals == {"41": "6", "42": "7", "43": "8"}
    with ZipFile("grades/feedback.zip") as archive:
        ids = [[n for n in name.split("_") if n.isdigit()] for name in archive.namelist()]
    assert ids == [["41", "901"], ["42", "902"], ["43", "903"]]


def test_anonymous_canvas_resubmission_keeps_its_scores_and_gets_feedback(master, tmp_path):
    name = "anon_Qx3bT_9900170_hw"
    submit_scored_files(master, tmp_path, [name], CANVAS)
    write_submission(master, tmp_path / "in/LATE_anon_Qx3bT_9900177_hw-1.ipynb", name, essay=name)
    [row] = run_grade(tmp_path).values()
    assert (row["total"], row["status"]) == ("6", "ok")
    with ZipFile("grades/feedback.zip") as archive:
        assert archive.namelist() == ["anon_Qx3bT_9900177_feedback.ipynb"]


def test_guide_gives_moodles_upload_order_and_both_remedies():
    guide = (Path(__file__).parents[2] / "docs/instructors.md").read_text(encoding="utf-8")
    guide = " ".join(guide.split())
    assert guide.index("Upload grading worksheet") < guide.index("Upload multiple feedback files")
    assert "download a fresh worksheet" in guide
    assert "Allow updating records that have been modified more recently in Moodle" in guide
