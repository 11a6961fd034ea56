"""review.html in Chromium, from keyboard entry to the gradebook. The kernels are stubbed out."""

import base64
import contextlib
import io
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nbformat
import pytest
import tiny_course
from nbformat import v4
from PIL import Image
from playwright.sync_api import expect
from tiny_course import (
    make_nbgrader_cell,
    make_tiny_master,
    read_csv,
    read_page,
    write_submission,
)

pytest.importorskip("nbgrader")
from kdlesson.grading.execution.failures import Failure  # noqa: E402
from kdlesson.grading.execution.results import ExecutionResult, Outcome  # noqa: E402
from kdlesson.grading.master import load_master  # noqa: E402

ANN, BO, CY = "ann_41_901_hw", "bo_42_902_hw", "cy_43_903_hw"
WRONG_HALF = "def half(x): return x // 3"


@pytest.fixture
def master(tmp_path, monkeypatch):
    """A master with a rubric, and three submissions, of which Bo's fails a test."""

    async def grade_submission(master, steps, limits):
        outcomes = {"double_small": Outcome(1), "double_large": Outcome(2), "half_test": Outcome(3)}
        if WRONG_HALF in [step.source for step in steps]:
            failure = Failure(None, "Too small.")
            outcomes["half_test"] = Outcome(0, failure, "AssertionError: <b>1414</b>", "x = 4242")
        return ExecutionResult(outcomes)

    monkeypatch.setattr("kdlesson.grading.commands.find_sandbox_error", lambda limits: "")
    monkeypatch.setattr("kdlesson.grading.pipeline.validate_master", lambda *_: ExecutionResult())
    monkeypatch.setattr("kdlesson.grading.pipeline.grade_submission", grade_submission)
    monkeypatch.chdir(tmp_path)
    notebook = make_tiny_master()
    notebook.cells.insert(-1, make_nbgrader_cell(v4.new_markdown_cell, "rubric", "Say *why*."))
    nbformat.write(notebook, "tiny.ipynb")
    master = load_master("tiny.ipynb")
    write_submission(master, Path(f"in/{ANN}.ipynb"), essay="It **scales**, as $a_1*b_2*c$.")
    write_submission(master, Path(f"in/{BO}.ipynb"), essay="Second.", half=WRONG_HALF)
    write_submission(master, Path(f"in/{CY}.ipynb"), essay="Third.")
    return master


@pytest.fixture
def open_review(browser, master, tmp_path):
    """Return a function that grades, and opens the page as `grader` in a new browser profile."""
    errors = []

    def open_page(grader=""):
        run_grade(tmp_path)
        page = stack.enter_context(browser.new_context(offline=True)).new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.goto((tmp_path / "grades/review.html").as_uri())
        if grader:
            set_grader(page, grader)
        return page

    with contextlib.ExitStack() as stack:
        yield open_page
    assert errors == []


def run_grade(tmp_path):
    """Grade in another thread, because Playwright runs an event loop in this one."""
    with ThreadPoolExecutor() as executor:
        return executor.submit(tiny_course.run_grade, tmp_path).result()


def set_grader(page, grader):
    page.get_by_label("Grader").fill(grader)
    page.keyboard.press("Enter")


def export_entries(page):
    with page.expect_download() as download:
        page.keyboard.press("Control+s")
    download.value.save_as(Path("grades", download.value.suggested_filename))
    return download.value.suggested_filename


def list_students(page):
    return [text.split("\n") for text in page.locator("nav button").all_inner_texts()]


def grade_essays(tmp_path):
    return [row["essay"] for row in run_grade(tmp_path).values()]


def test_keyboard_entries_survive_a_reload_and_reach_the_feedback(open_review, tmp_path):
    page, comment = open_review(), '- Say "why", 好; =1'
    assert page.locator("#rubric em").inner_text() == "why"
    assert page.locator("main strong").inner_text() == "scales"
    assert page.locator("main code").inner_text() == "$a_1*b_2*c$"
    page.keyboard.type("3,5")
    page.keyboard.press("Tab")
    page.keyboard.type(f"{comment}\nSecond line.")
    page.keyboard.press("Control+Enter")
    page.keyboard.press("Alt+1")
    page.keyboard.type("0\n2")
    page.reload()
    assert list_students(page) == [[ANN, "3.5"], [BO, "0"], [CY, "2"]]
    assert page.locator("main h2").inner_text() == CY

    page.keyboard.press("Control+s")
    assert "Enter your name" in page.locator("#message").inner_text()
    page.keyboard.type("ta 1/\n")
    assert export_entries(page) == "marks-ta-1-.csv"
    assert grade_essays(tmp_path) == ["3.5", "0", "2"]
    comments = [row["comment"] for row in read_csv("grades/history.csv")]
    assert sorted(comments) == ["", f"'{comment}", f"'{comment}\nSecond line."]
    assert ">- Say &#34;why&#34;, 好; =1<" in read_page(tmp_path, f"feedback/{BO}")


def test_invalid_score_blocks_the_next_student_and_the_export(open_review):
    page = open_review("ta")
    for score in "5", "-1", "x":
        page.locator("#score").fill(score)
        page.keyboard.press("Enter")
        assert page.locator("#score-hint").inner_text() == "Expected a number from 0 to 4."
    page.keyboard.press("Alt+ArrowDown")
    page.keyboard.press("Control+s")
    assert "Nothing was exported" in page.locator("#message").inner_text()
    assert page.locator("main h2").inner_text() == ANN


def test_two_graders_a_regrade_and_a_resubmission(open_review, master, tmp_path):
    first, second = open_review("ta1"), open_review("ta2")
    first.keyboard.type("1\n2\n")
    second.keyboard.type("\n\n3\n")
    assert [export_entries(page) for page in (first, second)] == ["marks-ta1.csv", "marks-ta2.csv"]
    assert grade_essays(tmp_path) == ["1", "2", "3"]

    write_submission(master, Path("in/ann_LATE_41_904_hw.ipynb"), ANN, essay="Better.")
    page = open_review("ta2")
    page.get_by_label("Pending only").check()
    assert list_students(page) == [["ann_LATE_41_904_hw", "pending"]]
    assert "marks-ta1.csv: 1. Outdated: answer changed" in page.locator("#entry").inner_text()
    page.locator("#score").fill("4")
    page.get_by_label("Pending only").uncheck()
    page.keyboard.press("Alt+ArrowDown")
    page.keyboard.type("3")
    assert "conflicts" in page.locator("#score-hint").inner_text()
    page.locator("#score").fill("")
    page.keyboard.press("Alt+PageUp")
    assert page.locator("main pre").all_inner_texts() == [
        WRONG_HALF + "\n",
        "x = 4242",
        "AssertionError: <b>1414</b>",
    ]
    page.keyboard.type("1.5")
    export_entries(page)  # it must also have ta2's score for Cy, from another browser
    rows = run_grade(tmp_path).values()
    assert [(row["total"], row["status"]) for row in rows] == [
        (t, "ok") for t in ("10", "6.5", "9")
    ]
    assert {row["event"] for row in read_csv("grades/history.csv")} == {"entered"}
    assert not any(text in read_page(tmp_path, f"feedback/{BO}") for text in ("4242", "1414"))

    page.reload()
    page.locator("#score").fill("")
    export_entries(page)
    assert run_grade(tmp_path)[BO]["half"] == "0"


def test_graders_in_one_browser_have_separate_entries(open_review, tmp_path):
    page = open_review("ta1")
    page.keyboard.type("1\n")
    set_grader(page, "ta2")
    page.keyboard.type("2")
    export_entries(page)
    assert grade_essays(tmp_path) == ["", "2", ""]
    set_grader(page, "ta1")
    export_entries(page)
    assert grade_essays(tmp_path) == ["1", "2", ""]


def test_hidden_names_appear_nowhere(open_review):
    page = open_review()
    page.get_by_label("Hide names").check()
    page.reload()
    assert [name for name, _ in list_students(page)] == ["Student 1", "Student 2", "Student 3"]
    for question in "double", "half", "essay":
        page.locator("#question").select_option(question)
        assert "_hw" not in page.locator("body").inner_text() + page.locator("nav").inner_html()


def test_stored_outputs_are_shown_and_student_content_is_inert(open_review, master, tmp_path):
    buffer = io.BytesIO()
    Image.new("RGB", (7, 7)).save(buffer, "png")
    png = base64.b64encode(buffer.getvalue()).decode()
    url, script = (tmp_path / "canary").as_uri(), "window.wasRun = true"
    markup = (
        f"</script><script>{script}</script><img src='{url}' onerror='{script}'>"
        f"<img src='data:image/png;base64,{png}' srcset='{url}' onload='{script}'>"
        f"<a href='javascript:{script}'>link</a><iframe src='{url}'></iframe>"
        f"<link rel=stylesheet href='{url}'><style>@import '{url}'; * {{ display: none }}</style>"
        f"<meta http-equiv=refresh content='0; {url}'><video poster='{url}'></video>"
        f"<form action='{url}'><input id=score name=childNodes autofocus></form>"
        f"<svg onload='{script}'><image href='{url}'/></svg><object data='{url}'></object>"
        f"<table background='{url}' style='position: fixed'><tr><td class=notice>0.91</td></table>"
    )
    svg = f"<svg xmlns='http://www.w3.org/2000/svg' width='7' height='7'><script>{script}</script>"
    outputs = [
        {"data": {"text/html": [markup]}},
        {"data": {"image/png": png + "\n", "text/plain": "<Figure>"}},
        {"data": {"image/svg+xml": f"{svg}<image href='{url}'/></svg>"}},
        {"data": {"application/javascript": script}},
        {"text": ["K = 3\n", "<i>"]},
        {"ename": "KeyError", "evalue": "7"},
    ]
    essay = f"![](attachment:a.png) ![]({url}) [see]({url}) list<int> of K\n\n{markup}"
    path = Path(f"in/{ANN}.ipynb")
    notebook = json.loads(json.dumps(write_submission(master, path, essay=essay)))
    notebook["cells"][-1]["attachments"] = {"a.png": {"image/png": png}}
    for stored in outputs, [None, float("nan")], [{"text": "x" * 2_000_000}]:
        notebook["cells"].append({"cell_type": "code", "source": "plot()", "outputs": stored})
    path.write_text(json.dumps(notebook), encoding="utf-8")

    page, requests, messages = open_review(), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: messages.append(message.text))
    page.reload()
    page.get_by_text("link (javascript:").first.click()
    assert page.locator("main img").count() == 5
    expect(page.locator("main")).to_contain_text("list<int> of K")
    for image in page.locator("main img").all():
        expect(image).to_have_js_property("naturalWidth", 7)
    assert page.locator("main td").all_inner_texts() == ["0.91", "0.91"]
    assert page.locator(".output pre").all_inner_texts() == ["K = 3\n<i>", "KeyError: 7"]
    assert page.locator("main .notice").count() == 2
    attributes = page.locator("main *").evaluate_all(
        "all => all.flatMap(e => e.getAttributeNames())"
    )
    assert set(attributes) == {"class", "src", "alt"}
    page.set_viewport_size({"width": 1000, "height": 400})
    page.locator("#score").press("PageDown")
    assert page.locator("main").evaluate("main => main.scrollTop") > 0
    assert page.evaluate("window.wasRun") is None
    assert [url for url in requests if not url.startswith("data:")] == [page.url]
    # Chromium logs inline code that it only parses. Any other message is a blocked request.
    assert [message for message in messages if " inline " not in message] == []


@pytest.mark.parametrize(("first", "second"), [("2", "4"), ("2", ""), ("", "4")])
def test_exported_draft_does_not_undo_a_later_regrade(open_review, tmp_path, first, second):
    def export_score(page, score):
        page.locator("#score").fill(score)
        export_entries(page)
        run_grade(tmp_path)

    grader = open_review("ta")
    export_score(grader, "1")
    export_score(grader, first)
    export_score(open_review("ta"), second)
    grader.reload()
    assert grader.locator("#score").input_value() == second
    export_entries(grader)
    assert grade_essays(tmp_path)[0] == second


@pytest.mark.parametrize("is_reloaded", [False, True])
def test_draft_that_repeats_an_earlier_score_is_kept(open_review, tmp_path, is_reloaded):
    page = open_review("ta")
    for score in "1", "2":
        page.locator("#score").fill(score)
        export_entries(page)
        run_grade(tmp_path)
        if is_reloaded:
            page.reload()
    page.locator("#score").fill("1")
    export_entries(page)
    page.reload()
    assert page.locator("#score").input_value() == "1"


def test_inequalities_in_prose_are_not_read_as_tags(open_review, master):
    prose = "Stable for K<n and worse for K>100. If a<b then acc > 0.9."
    write_submission(master, Path(f"in/{ANN}.ipynb"), essay=f"{prose} <b class='x'>Bold</b>")
    page = open_review()
    assert page.locator("main .cell").inner_text() == f"{prose} Bold"
    assert page.locator("main b").inner_text() == "Bold"


def test_exported_draft_does_not_undo_an_edit_before_the_first_run(open_review, tmp_path):
    page = open_review("ta")
    page.locator("#score").fill("1")
    path = Path("grades", export_entries(page))
    tiny_course.write_csv(path, [row | {"mark": "3"} for row in read_csv(path)])
    run_grade(tmp_path)
    page.reload()
    assert page.locator("#score").input_value() == "3"


def test_draft_with_a_key_of_release_0_3_8_is_shown_and_edited(open_review, tmp_path):
    page, row = open_review("ta"), read_csv("grades/marks.csv")[0]
    draft = row | {"out_of": 4, "mark": "2", "key": row["key"][:-10], "isExported": False}
    item = [f"kdlesson/tiny/drafts/ta/{draft['key']}/4", json.dumps(draft)]
    page.evaluate("item => localStorage.setItem(...item)", item)
    page.reload()
    assert page.locator("#score").input_value() == "2"
    page.locator("#score").fill("3")
    export_entries(page)
    assert grade_essays(tmp_path)[0] == "3"
