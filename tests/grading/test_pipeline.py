"""`kdlesson grade` from end to end, with real kernels."""

import html
import os
import re
import signal
import subprocess
import sys
import time
from subprocess import PIPE

import nbformat
import pytest
import synthetic_class
from tiny_course import (
    CORRECT_ANSWERS,
    RESCORE_ACTION,
    make_tiny_master,
    read_csv,
    read_page,
    run_grade,
    write_csv,
    write_submission,
)

from kdlesson.cli import main

pytest.importorskip("nbgrader")
from nbgrader.api import Gradebook  # noqa: E402

from kdlesson.grading.execution.limits import WALL_TIMEOUT_FACTOR, Limits, ResourceMonitor  # noqa: E402


def test_each_scenario_gets_its_expected_scores(tmp_path):
    # Other tests cover these, on a master that is quicker to run.
    excluded = ("loop", "shadows", "no-id", "duplicated")
    scenarios = {
        scenario: scenario for scenario in synthetic_class.SCENARIOS if scenario not in excluded
    }
    for scenario in scenarios:
        synthetic_class.write_scenario(tmp_path / "in" / f"{scenario}.ipynb", scenario, scenario)
    before = {path: path.read_bytes() for path in (tmp_path / "in").iterdir()}
    arguments = [tmp_path / "in", "--out", tmp_path / "grades", "--seconds=2", "--megabytes=400"]
    assert main(["grade", "hw1_build", *map(str, arguments)]) == 0

    assert (
        synthetic_class.find_mismatches(read_csv(tmp_path / "grades/grades.csv"), scenarios) == []
    )
    assert before == {path: path.read_bytes() for path in (tmp_path / "in").iterdir()}
    assert "an ancestor further up" in read_page(tmp_path, "feedback/wrong")
    assert "point[9]" in read_page(tmp_path, "feedback/crash")
    assert "if root</pre>" in read_page(tmp_path, "feedback/syntax")
    assert "SyntaxError. Python says: expected ':'" in html.unescape(
        read_page(tmp_path, "feedback/syntax")
    )
    check_hint_counts = [
        read_page(tmp_path, f"feedback/{scenario}").count("<code>check</code>")
        for scenario in ("wrong", "right", "blank")
    ]
    assert check_hint_counts == [2, 0, 0]
    assert "while root: pass" in read_page(tmp_path, "feedback/loop-in-helper")
    assert "not a score of zero" in read_page(tmp_path, "feedback/cut-off")
    failure_table = read_page(tmp_path, "summary").partition("most common mistakes")[2]
    assert ">2</td><td><strong>delete</strong></td><td>A point that should be gone" in failure_table
    master = synthetic_class.read_notebook("solutions", "hw1_build")
    regions = re.findall(r"### BEGIN(.*?)### END", "\n".join(c.source for c in master.cells), re.S)
    lines = {line.strip() for region in regions for line in region.splitlines()}
    secrets = {line for line in lines if len(line) > 20 and not line.startswith('"')}
    assert len(secrets) > 50
    for name in ["summary", *(f"feedback/{scenario}" for scenario in scenarios)]:
        text = html.unescape(read_page(tmp_path, name))
        assert not [secret for secret in secrets if secret in text], name


def test_plain_nbgrader_gives_the_same_score(tmp_path):
    notebook = synthetic_class.make_answered_notebook("hw1_build", "a")
    for scenario in "noisy", "wrong":
        synthetic_class.SCENARIOS[scenario].edit_notebook(notebook)
    nbformat.write(notebook, tmp_path / "a.ipynb")
    course = tmp_path / "course"
    synthetic_class.create_nbgrader_course(course, "hw1_build", tmp_path.glob("*.ipynb"))
    command = synthetic_class.build_nbgrader_command(
        "autograde", "hw1_build", "--Execute.timeout=300"
    )
    synthetic_class.run_in_directory(course, command)
    with Gradebook(f"sqlite:///{course / 'gradebook.db'}") as book:
        score = book.find_submission("hw1_build", "a").score
    assert score == sum(synthetic_class.SCENARIOS["wrong"].scores)


def test_manual_scores_apply_and_only_changed_submissions_rerun(master, tmp_path, capsys):
    write_submission(master, tmp_path / "in/张三 (1).ipynb", essay="=HYPERLINK(1)")
    write_submission(master, tmp_path / "in/007.ipynb", half="def half(x): return 0")
    rows = run_grade(tmp_path)
    assert (
        (tmp_path / "grades/grades.csv").read_bytes().startswith(b"\xef\xbb\xbfstudent,id,double")
    )
    assert [rows["007"][name] for name in ("half", "essay", "total", "max")] == ["0", "", "3", "10"]
    assert rows["007"]["status"] == "pending (enter a score): essay"

    marks_path = tmp_path / "grades/marks.csv"
    entered = read_csv(marks_path)
    assert [row["answer"] for row in entered[:2]] == [
        "(nothing in or near the answer cell)",
        "'=HYPERLINK(1)",
    ]
    entered[0] |= {"student": "7", "mark": "0"}  # as Excel saves it
    entered[1] |= {"mark": "2,5", "comment": "<i>好</i>; but short"}
    entered[4] |= {"mark": "1"}
    write_csv(marks_path, entered, delimiter=";")
    saved = marks_path.read_bytes()
    capsys.readouterr()
    rows = run_grade(tmp_path)
    assert "0 to grade, 2 cached" in capsys.readouterr().out
    assert [(row["total"], row["status"]) for row in rows.values()] == [("4", "ok"), ("8.5", "ok")]
    assert "&lt;i&gt;好&lt;/i&gt;; but short" in read_page(tmp_path, "feedback/张三 (1)")
    assert marks_path.read_bytes() == saved

    write_submission(
        master, tmp_path / "in/张三 (1).ipynb", essay="Longer.", half="def half(x): return 1"
    )
    (tmp_path / "in/007.ipynb").rename(tmp_path / "in/007-late.ipynb")
    with open(tmp_path / "grades/grades.csv", "a", encoding="utf-8") as file:
        file.write("typed in the wrong file")
    rows, output = run_grade(tmp_path), capsys.readouterr().out
    assert "1 to grade, 1 cached" in output
    assert "7, essay: the score 0 in marks.csv is kept but not counted" in output
    assert rows["张三 (1)"]["essay"] == "2.5"
    assert rows["张三 (1)"]["status"] == f"pending (answer changed; {RESCORE_ACTION}): essay"
    assert marks_path.read_bytes().startswith(saved)
    assert ";Longer.;" in marks_path.read_text(encoding="utf-8")
    assert b"wrong file" in (tmp_path / "grades/grades-earlier-1.csv").read_bytes()
    assert not (tmp_path / "grades/feedback/007.html").exists()

    revised = make_tiny_master()
    revised.cells[7].source = revised.cells[7].source.replace("== 2121", "in (1, 2121)")
    revised.cells[7].source = revised.cells[7].source.replace("Halves", "Halves, roughly")
    nbformat.write(revised, "tiny.ipynb")
    rows = run_grade(tmp_path)
    assert "2 to grade" in capsys.readouterr().out
    assert rows["张三 (1)"]["half"] == "3" and "edited" not in rows["张三 (1)"]["status"]

    assert main(["grade", "hw2_search", "in"]) == 1
    assert "another assignment" in capsys.readouterr().err


@pytest.mark.usefixtures("stub_execution")
def test_grades_csv_is_backed_up_when_a_student_is_removed(master, tmp_path, capsys):
    write_submission(master, tmp_path / "in/a.ipynb")
    run_grade(tmp_path)
    first = (tmp_path / "grades/grades.csv").read_bytes()
    (tmp_path / "in/a.ipynb").rename(tmp_path / "in/b.ipynb")
    (tmp_path / "grades/marks.xlsx").touch()
    assert list(run_grade(tmp_path)) == list(run_grade(tmp_path)) == ["b"]
    assert [path.read_bytes() for path in tmp_path.glob("grades/grades-earlier*")] == [first]
    assert "marks.xlsx is not read" in capsys.readouterr().out


@pytest.mark.usefixtures("skip_validation")
def test_unclosed_bracket_is_reported_as_a_syntax_error(master, tmp_path):
    source = "def double(x): return 2 * x\nprint(double(2)"
    write_submission(master, tmp_path / "in/unclosed.ipynb", "<script>", double=source)
    assert "crashed (SyntaxError)" in run_grade(tmp_path)["unclosed"]["status"]
    assert "never closed" in read_page(tmp_path, "feedback/unclosed")


@pytest.mark.usefixtures("skip_validation")
def test_misbehaving_answers_are_isolated_and_leak_no_hidden_test(master, tmp_path, monkeypatch):
    monkeypatch.setenv("INSTRUCTORS_PASSWORD", "x")
    correct = "\ndef double(x): return 2 * x"
    doubles = {
        "=private": "import os\nassert 'INSTRUCTORS_PASSWORD' not in os.environ\n"
        "open('mine', 'x').close()\nassert os.path.expanduser('~') == os.environ['TMP']" + correct,
        "exits": correct + "\nopen('mine', 'x').close()\nexit()",
        "loops-after": correct + "\nwhile True: pass",
        "swallows": "def double(x):\n while x > 9:\n  try:\n   while True: pass\n  except: pass\n"
        " return 4",
        "quotes": "import sys\ndef double(x):\n test = str(sys._getframe(1).f_code.co_consts)\n"
        " if x > 9: raise type(test, (KeyError,), {})(test, x)\n assert '<b>' == 1, test",
        "compiles": "import sys\ndef double(x):\n"
        " raise SyntaxError(str(sys._getframe(1).f_code.co_consts))",
        "asks": "name = input()" + correct,
    }
    for name, source in doubles.items():
        write_submission(master, tmp_path / f"in/{name}.ipynb", "<script>", double=source)
    rows = run_grade(tmp_path, "--seconds=1")
    assert {name: (row["double"], row["half"]) for name, row in rows.items()} == {
        "'=private": ("3", "3"),
        "exits": ("3", "3"),
        "loops-after": ("3", "3"),
        "swallows": ("1", "3"),
        "quotes": ("0", "3"),
        "compiles": ("0", "3"),
        "asks": ("0", "3"),
    }
    assert "stopped (timeout): the answer cell double" in rows["loops-after"]["status"]
    assert "stopped (timeout): double" in rows["swallows"]["status"]
    assert "no keyboard during grading" in read_page(tmp_path, "feedback/asks")
    assert "id shared with" in rows["exits"]["status"]
    assert "Your code raised KeyError" in read_page(tmp_path, "feedback/quotes")
    assert "<code>check" not in read_page(tmp_path, "feedback/quotes")  # this master has none
    assert "loops-after" not in read_page(tmp_path, "feedback/exits")
    for name in ["summary", *(f"feedback/{name}" for name in doubles)]:
        assert not any(
            text in read_page(tmp_path, name) for text in ("secret", "31337", "<script", "<b>")
        )


@pytest.mark.usefixtures("skip_validation")
def test_submissions_are_graded_concurrently(master, tmp_path, monkeypatch):
    monkeypatch.setattr("kdlesson.grading.pipeline.cpu_count", lambda: 2)
    for name, other in "ab", "ba":  # neither can finish until the other has begun
        barrier = f"import os, time\nopen({str(tmp_path / name)!r}, 'w').close()\n"
        barrier += f"while not os.path.exists({str(tmp_path / other)!r}): time.sleep(0.1)\n"
        write_submission(
            master, tmp_path / f"in/{name}.ipynb", half=barrier + CORRECT_ANSWERS["half"]
        )
    rows = run_grade(tmp_path, "--no-sandbox")  # the barrier is outside their directories
    assert [row["total"] for row in rows.values()] == ["6", "6"]


@pytest.mark.usefixtures("skip_validation")
def test_too_many_aborts_leave_the_remaining_questions_pending(master, tmp_path, monkeypatch):
    monkeypatch.setattr("kdlesson.grading.execution.grader.MAX_ABORTS", 1)
    write_submission(master, tmp_path / "in/a.ipynb", half="import os; os._exit(1)")
    row = run_grade(tmp_path)["a"]
    assert (row["double"], row["half"]) == ("3", "")
    assert "too many cells exceeded a limit): half" in row["status"]
    assert row["status"].endswith("pending (enter a score): half, essay")


def test_wall_clock_timeout_excludes_system_suspend(monkeypatch):
    clock = [0.0]
    with subprocess.Popen(
        [sys.executable, "-c", "print(flush=True); input()"], stdin=PIPE, stdout=PIPE
    ) as idle:
        idle.stdout.readline()
        monkeypatch.setattr(time, "monotonic", lambda: clock[0])
        monitor = ResourceMonitor(idle.pid, Limits(cpu_seconds=10, megabytes=1000))
        clock[0] += 8 * 3600  # the machine is suspended
        statuses = []
        for _ in range(10 * 10 * WALL_TIMEOUT_FACTOR):
            statuses.append(monitor.find_exceeded_limit())
            clock[0] += 0.1
        monkeypatch.undo()
        assert not any(statuses[:-10]) and statuses[-1] == "timeout"
        idle.communicate(b"\n")


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such limit")
def test_low_file_descriptor_limit_reduces_the_job_count(master, tmp_path):
    for i in range(4):
        write_submission(master, tmp_path / f"in/{i}.ipynb")
    script = "import resource, runpy, zmq; resource.setrlimit(resource.RLIMIT_NOFILE, (80, 80))\n"
    script += "zmq.has = lambda feature: False\n"  # and a libzmq that was built without CURVE
    script += "runpy.run_module('kdlesson', run_name='__main__')"
    subprocess.run(
        [sys.executable, "-c", script, "grade", "tiny.ipynb", "in", "--jobs=12"], check=True
    )
    assert [row["total"] for row in read_csv("grades/grades.csv")] == ["6"] * 4


@pytest.mark.skipif(os.name == "nt", reason="Ctrl+C cannot be sent to one process on Windows")
def test_interrupted_run_caches_its_finished_results(master, tmp_path, capsys):
    write_submission(master, tmp_path / "in/a.ipynb")
    gate = f"import os, time\nwhile not os.path.exists({str(tmp_path / 'go')!r}): time.sleep(0.1)"
    write_submission(master, tmp_path / "in/b.ipynb", half=f"{gate}\ndef half(x): return x / 2")
    # A shell leaves Ctrl+C ignored in what it starts in the background.
    script = "import signal, runpy; signal.signal(2, signal.default_int_handler)\n"
    script += "runpy.run_module('kdlesson', run_name='__main__')"
    command = [sys.executable, "-c", script, "grade", "tiny.ipynb", "in"]
    with subprocess.Popen(command, stdout=PIPE, stderr=PIPE) as process:
        next(line for line in process.stdout if line.startswith(b"[1/2]"))
        process.send_signal(signal.SIGINT)
        _, errors = process.communicate()
    assert process.returncode == 130
    assert errors == b"\nInterrupted. Run the same command to resume.\n"
    (tmp_path / "go").touch()
    assert [row["total"] for row in run_grade(tmp_path).values()] == ["6", "6"]
    assert "1 to grade, 1 cached" in capsys.readouterr().out


def test_release_never_overwrites_a_master_or_an_edited_copy(master, tmp_path, capsys, monkeypatch):
    assert main(["release", "tiny.ipynb"]) == 0
    monkeypatch.setattr("kdlesson.grading.release.validate_master", lambda *_: None)
    assert main(["release", "tiny.ipynb"]) == 0
    assert "   3  double\n   3  half\n   4  essay\n  10  points in total" in capsys.readouterr().out
    assert "secret" not in (tmp_path / "homework/tiny.ipynb").read_text(encoding="utf-8")
    assert main(["grade", "homework/tiny.ipynb", "homework"]) == 1
    assert "is a student version" in capsys.readouterr().err

    edited = nbformat.read("homework/tiny.ipynb", as_version=4)
    edited.cells[0].source = 'STUDENT_ID = "me"'
    nbformat.write(edited, "homework/tiny.ipynb")
    for directory in "homework", ".":
        before = (tmp_path / directory / "tiny.ipynb").read_bytes()
        assert main(["release", "tiny.ipynb", "--out", directory]) == 1
        assert (tmp_path / directory / "tiny.ipynb").read_bytes() == before
