"""The website, built once as by `make site`, in browsers that can reach no other host."""

import contextlib
import functools
import http.server
import linecache
import re
import runpy
import subprocess
import sys
import threading
import zipfile
from html import unescape
from pathlib import Path

import nbformat
import pytest
from firefox import open_firefox_tab
from lab import TIMEOUT_MILLISECONDS
from playwright.sync_api import expect

from kdlesson import KDTree
from kdlesson.course import CopyStatus, get_copy_status
from kdlesson.course.outputs import store_outputs
from kdlesson.datasets import EXAMPLE_A
from kdlesson.exercises import check, load_saved_functions, show_solution
from kdlesson.exercises.catalog import find_exercise, list_lesson_exercise_names
from kdlesson.figures import draw_tree
from kdlesson.formatting.sentences import describe_search_step
from kdlesson.widgets import BallExplorer
from kdlesson.widgets.export import read_asset, render_picture

BUILD_SCRIPT = Path(__file__).parents[2] / "docs" / "website" / "build.py"
EXECUTED_LESSONS = "0[13]_*"  # the others keep their stored outputs, and still get their editors
NEAREST_PAGE = "notebooks/03_nearest.html"
PHONE = {"width": 390, "height": 800}
MUTATIONS = (" <= ", " > "), (" < ", " > "), (" - ", " + "), (" * ", " + "), ("return ", "_ = ")
# So that a slow machine does not reach the page's timeout.
EXTEND_LONG_TIMERS = """{
    const setTimer = setTimeout;
    window.setTimeout = (f, ms, ...rest) => setTimer(f, ms > 9999 ? 10 * ms : ms, ...rest);
}"""
CHECK_IN_FIREFOX = """async (source) => {
    const exercise = document.querySelector('[data-exercise="nearest"]');
    const editor = exercise.querySelector('[role="textbox"]');
    editor.focus();
    editor.dispatchEvent(new KeyboardEvent("keydown", { key: "a", ctrlKey: true }));
    const paste = new ClipboardEvent("paste", { dataType: "text/plain", data: source });
    editor.dispatchEvent(paste);
    exercise.querySelector(".check").click();
    while (exercise.ariaBusy === "true") await new Promise((resolve) => setTimeout(resolve, 50));
    return exercise.querySelector('[role="status"]').textContent;
}"""


class QuietHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="module")
def site_directory(tmp_path_factory):
    output_directory = tmp_path_factory.mktemp("server") / "kdlesson"
    command = [sys.executable, BUILD_SCRIPT, output_directory, "--execute", EXECUTED_LESSONS]
    subprocess.run(command, check=True)
    return output_directory


@pytest.fixture(scope="module")
def site_url(site_directory):
    """Serve the site below a path, as GitHub Pages does."""
    handler = functools.partial(QuietHandler, directory=site_directory.parent)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/{site_directory.name}/"
        server.shutdown()


@contextlib.contextmanager
def open_page(browser, site_url):
    """Yield a phone's page. Block any request to another host, and fail on one or on an error."""
    errors = []

    def block_request(route):
        errors.append(route.request.url)
        route.abort()

    with browser.new_context(viewport=PHONE, base_url=site_url) as context:
        context.set_default_timeout(TIMEOUT_MILLISECONDS)
        context.route(re.compile(f"^(?!{re.escape(site_url)})http"), block_request)
        context.add_init_script(EXTEND_LONG_TIMERS)
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        yield page
    assert errors == []


@pytest.fixture
def page(browser, site_url):
    with open_page(browser, site_url) as page:
        yield page


@pytest.fixture(scope="module")
def shared_page(browser, site_url):
    """A page that stays open between tests, so that its Python is loaded once."""
    with open_page(browser, site_url) as page:
        yield page


@pytest.fixture
def nearest(shared_page):
    return open_exercise(shared_page, NEAREST_PAGE, "nearest")


def open_exercise(page, path, name):
    if not page.url.endswith(path):
        page.goto(path)
    return page.locator(f'[data-exercise="{name}"]').first


def strip_tags(html):
    return unescape(re.sub(r"<[^>]*>", "", html))


def get_solution(name):
    return strip_tags(show_solution(name).html.partition("</summary>")[2])


def check_in_python(name, source):
    filename, namespace = f"<answer {hash(source)}>", {}
    linecache.cache[filename] = len(source), None, source.splitlines(True), filename
    exec(compile(source, filename, "exec"), namespace)
    return check(name, namespace[name])


def create_wrong_answer(name):
    """Return the first mutation of the solution that fails in Python, and its report."""
    sources = (get_solution(name).replace(old, new) for old, new in MUTATIONS)
    reports = ((source, check_in_python(name, source)) for source in sources)
    return next((source, report) for source, report in reports if report.fault)


def list_answers(name):
    """List a wrong answer and then the right one, each with the report that Python gives."""
    right_report = check_in_python(name, get_solution(name))
    assert right_report.passed
    return [create_wrong_answer(name), (get_solution(name), right_report)]


def start_check(exercise, source):
    exercise.get_by_role("textbox").fill(source)
    exercise.get_by_role("button", name="Check").click()


def check_in_page(exercise, source):
    start_check(exercise, source)
    expect(exercise).to_have_attribute("aria-busy", "false")
    return exercise.get_by_role("status").text_content()


def assert_same_report(report_text, expected):
    fields = expected.title, expected.explanation, expected.finding, expected.traceback
    for field in *fields, expected.evidence, expected.hint, *expected.trees.values():
        assert field.replace("`", "") in report_text.replace("`", "")


def test_every_exercise_reports_as_python_does_and_can_be_downloaded(page, tmp_path):
    page.goto("index.html")
    links = page.locator(".progress a").evaluate_all("links => links.map(link => link.href)")
    names = []
    for link in links:
        page.goto(link)
        exercise = page.locator("#" + link.partition("#")[2])
        if (name := exercise.get_attribute("data-exercise")) not in names:
            for source, expected in list_answers(name):
                assert_same_report(check_in_page(exercise, source), expected)
                assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
            names.append(name)
    assert sorted(names) == sorted(list_lesson_exercise_names())

    page.goto("index.html")
    expect(page.locator(".progress .passed a")).to_have_text(names)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    zipfile.ZipFile(download.value.path()).extractall(tmp_path)
    downloaded_code = ""
    for path in tmp_path.glob("*/*.ipynb"):
        assert get_copy_status(path.parent, path.name) is CopyStatus.CURRENT
        downloaded_code += "\n".join(cell.source for cell in nbformat.read(path, 4).cells)
    for name in names:
        after_answer = downloaded_code.partition(get_solution(name))[2]
        assert after_answer.lstrip().startswith(f'check("{name}", {name})')
    [function] = load_saved_functions("k_nearest", directory=tmp_path / "kdlesson-answers")
    assert function is not find_exercise("k_nearest").solution


def test_lesson_in_firefox(site_url, tmp_path):
    with open_firefox_tab(tmp_path) as tab:
        tab.send_command(
            "script.addPreloadScript", functionDeclaration=f"() => {EXTEND_LONG_TIMERS}"
        )
        tab.open_url(site_url + NEAREST_PAGE)
        for source, expected in list_answers("nearest"):
            assert_same_report(tab.call_function(CHECK_IN_FIREFOX, source), expected)


def test_debugging_exercise_checks_the_lessons_own_function(page):
    page.goto("notebooks/04_k_nearest.html")
    exercise = page.locator('[data-exercise="k_nearest"]').last
    assert exercise.get_attribute("data-function") != "k_nearest"
    exercise.get_by_role("button", name="Check").click()
    expect(exercise.get_by_role("status")).to_contain_text("k_nearest: failed")


def test_replay_has_the_steps_that_python_gives(nearest):
    source, report = create_wrong_answer("nearest")
    steps = report.create_steps()
    check_in_page(nearest, source)
    for index in range(steps.last_step + 1):
        expect(nearest.locator(".sentence")).to_have_text(steps.format_step(index))
        assert nearest.locator(".snapshot").text_content() == strip_tags(steps.render_step(index))
        nearest.get_by_role("button", name="next").click()
    nearest.get_by_role("button", name="Go to the bug").click()
    expect(nearest.get_by_role("slider")).to_have_value(str(steps.fault_step))


@pytest.mark.parametrize(
    "source",
    [
        "def nearest(root, query):\n    return MARKUP",
        "def nearest(root, query):\n    text = MARKUP\n    root.point\n    raise ValueError(text)",
        "def nearest(root, query): ...\nprint(MARKUP)",
        "def nearest(root, query): ...\nMARKUP",
        "raise SystemExit(MARKUP)",
        "def nearest(MARKUP",
    ],
)
def test_learner_text_stays_text(nearest, source):
    assert "<u>x</u>" in check_in_page(nearest, source.replace("MARKUP", "'<u>x</u>'"))
    expect(nearest.locator("u")).to_have_count(0)


@pytest.mark.parametrize(
    "body", ["while True:\n        root.point", "return nearest(root, query)", "return input()"]
)
def test_checker_limits_stop_a_call_as_in_python(nearest, body):
    source = f"def nearest(root, query):\n    {body}\n"
    assert_same_report(check_in_page(nearest, source), check_in_python("nearest", source))


def test_missing_function_is_named(nearest):
    assert "function named nearest" in check_in_page(nearest, "def closest(): ...")


def test_endless_builtin_call_is_stopped_and_the_code_is_kept(page):
    source = "def nearest(root, query): return sum(range(10**15))"
    page.clock.install()
    exercise = open_exercise(page, NEAREST_PAGE, "nearest")
    start_check(exercise, source)
    expect(exercise.get_by_role("button", name="Stop")).to_be_visible()
    page.clock.fast_forward("10:00")
    expect(exercise.get_by_role("status")).to_contain_text("stopped after")
    exercise.get_by_role("button", name="Check").click()  # on a new worker
    exercise.get_by_role("button", name="Stop").click()
    expect(exercise.get_by_role("status")).to_contain_text("You stopped")
    page.reload()
    expect(exercise.get_by_role("textbox")).to_have_text(source)


def test_runtime_is_requested_only_by_an_exercise_and_a_failure_is_reported(page):
    requests = []
    page.context.route("**/runtime/*", lambda route: (requests.append(route), route.abort()))
    for path in "index.html", NEAREST_PAGE:
        page.goto(path, wait_until="networkidle")
    assert requests == []
    page.get_by_role("button", name="Check").click()
    expect(page.locator(".report")).to_contain_text("could not be loaded")
    assert requests


def test_editor_indents_and_does_not_trap_tab(page):
    exercise = open_exercise(page, NEAREST_PAGE, "nearest")
    exercise.get_by_role("textbox").fill("")
    page.keyboard.type("if a:\nb\nc")
    exercise.get_by_role("button", name="Dedent").click()
    page.keyboard.press("Tab")
    expect(exercise.get_by_role("button", name="Check")).to_be_focused()
    assert exercise.locator(".cm-line").all_text_contents() == ["if a:", "    b", "c"]
    page.once("dialog", lambda dialog: dialog.accept())
    exercise.get_by_role("button", name="Reset").click()
    expect(exercise.get_by_role("textbox")).to_contain_text("def nearest(root, query):")


def test_typed_answer_keeps_every_character_and_its_result_after_a_reload(page):
    exercise = open_exercise(page, "notebooks/01_neighbors.html", "minkowski")
    body = "return sum(abs(x - y) ** p for x, y in zip(a, b)) ** (1 / p)"
    editor = exercise.get_by_role("textbox")
    editor.fill("")
    page.keyboard.type(f"def minkowski(a, b, p):\n{body}")  # "/" is Sphinx's search shortcut
    assert exercise.locator(".cm-line").last.text_content() == f"    {body}"
    assert editor.bounding_box()["width"] < PHONE["width"]
    page.keyboard.press("Shift+Enter")
    expect(exercise.get_by_role("status")).to_contain_text("minkowski: passed")
    page.reload()
    expect(exercise.get_by_role("status")).to_contain_text("passed")


def test_second_tab_shows_an_edit_and_does_not_save_it_again(page):
    # A write from the idle tab would overwrite what was typed in the meantime.
    editor = open_exercise(page, NEAREST_PAGE, "nearest").get_by_role("textbox")
    idle_page = page.context.new_page()
    idle_editor = open_exercise(idle_page, NEAREST_PAGE, "nearest").get_by_role("textbox")
    idle_page.evaluate("() => { window.writes = 0; Storage.prototype.setItem = () => writes++; }")
    editor.fill("# an edit")
    expect(idle_editor).to_have_text("# an edit")
    assert idle_page.evaluate("writes") == 0
    idle_editor.fill("# its own edit")
    assert idle_page.evaluate("writes") > 0


def test_answer_can_use_example_a_but_no_other_cell(nearest):
    source = get_solution("nearest") + "\nprint(nearest(tree.root, q))\n"
    report_text = check_in_page(nearest, source)
    assert "nearest: passed" in report_text and "(10.0, 4.0)" in report_text
    assert "other cells do not run" in check_in_page(nearest, source + "descend(tree.root, q)")


@pytest.mark.parametrize(("body", "terminates"), [("return query", True), ("while 1: ...", False)])
def test_report_suggests_pasting_only_a_call_that_terminates(nearest, body, terminates):
    report_text = check_in_page(nearest, f"def nearest(root, query):\n    {body}")
    assert "nearest(root, " in report_text
    assert ("paste this" in report_text) == terminates


def test_home_page_omits_the_readme_link_to_the_website(page):
    page.goto("index.html")
    section = page.locator("#install-the-course")
    expect(section).to_contain_text("uv run kdlesson start")
    expect(section.locator('a[href$="#the-website"]')).to_have_count(0)


def test_timing_cell_with_an_explorer_keeps_its_stored_output(monkeypatch):
    monkeypatch.syspath_prepend(BUILD_SCRIPT.parent)
    execute_lesson = runpy.run_path(BUILD_SCRIPT.with_name("lessons.py"))["execute_lesson"]
    stored_output = nbformat.v4.new_output("stream", text="65 µs")
    cell = nbformat.v4.new_code_cell(
        "from kdlesson.widgets import BallExplorer\nBallExplorer()",
        metadata={"tags": ["nbval-ignore-output"]},
        outputs=[stored_output],
    )
    notebook = nbformat.v4.new_notebook(cells=[cell])
    execute_lesson(notebook)
    assert notebook.cells[0].outputs == [stored_output]


def test_leaf_explorer_gets_a_slider_over_its_stored_timings(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(BUILD_SCRIPT.parent)
    execute_lesson = runpy.run_path(BUILD_SCRIPT.with_name("lessons.py"))["execute_lesson"]
    source = """from kdlesson import KDTree
from kdlesson.widgets.leaves import LeafExplorer
times = {1: 80.5, 2048: 33}
LeafExplorer(KDTree([(0, 0), (1, 1)]), [(0, 0)], times)"""
    cell = nbformat.v4.new_code_cell(source, metadata={"tags": ["nbval-ignore-output"]})
    notebook = nbformat.v4.new_notebook(cells=[cell])
    store_outputs(notebook, tmp_path)
    source = notebook.cells[0].source = source.replace("33", "999")  # a busy build machine
    execute_lesson(notebook)
    (output,) = notebook.cells[0].outputs
    page = output.data["text/html"]
    assert "leaf size = 2048" in page and "33 µs per query" in page and "999 µs" not in page
    assert notebook.cells[0].source == source


def test_lesson_from_a_file_reads_and_says_why_it_cannot_check(page, site_directory):
    page.goto((site_directory / "index.html").as_uri())
    page.locator(".progress").get_by_role("link", name="nearest", exact=True).click()
    expect(page.locator(".report")).to_contain_text("file://")
    image = page.frame_locator("iframe").first.get_by_role("img")
    expect(image).not_to_have_js_property("naturalWidth", 0)


def test_lesson_03_explorer_steps_in_predict_mode(page):
    page.goto(NEAREST_PAGE)
    trace = KDTree(EXAMPLE_A).trace((8.9, 4))
    frame = page.locator(".cell", has_text="predict=True").locator("iframe")
    explorer, image_urls = frame.content_frame, set()
    sentence = explorer.locator("#sentence")
    for step_index, step in enumerate(trace.steps):
        if step.kind in ("cross", "prune"):
            explorer.locator("#choices button", has_text=step.kind).press("Enter")
            expect(sentence).to_contain_text("Correct")
        expect(sentence).to_contain_text(describe_search_step(trace, step_index))
        image_urls.add(explorer.get_by_role("img").get_attribute("src"))
        explorer.locator("#next").press("Enter")
    assert len(image_urls) > len(trace.steps) / 2

    content_height = explorer.locator("body").bounding_box()["height"]
    assert content_height <= frame.bounding_box()["height"] < content_height + 5
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_explorer_without_steps_keeps_its_slider(page):
    page.goto("notebooks/01_neighbors.html")
    expect(page.locator(".cell", has_text="VoteExplorer(").locator("iframe")).to_be_visible()
    explorer = page.locator(".cell", has_text="BallExplorer(").frame_locator("iframe")
    view = BallExplorer()
    expect(explorer.get_by_role("status")).to_have_text(view.sentence)
    for index, p in enumerate(view.p.stops.values()):
        view.p.value = p
        explorer.get_by_role("slider").fill(str(index))
        expect(explorer.get_by_role("status")).to_have_text(view.sentence)


def test_prediction_output_is_collapsed_until_clicked(page):
    page.goto(NEAREST_PAGE)
    cell = page.locator(".cell", has_text="def descend")
    expect(cell.locator(".cell_output")).to_be_hidden()
    cell.get_by_text("Predict first").click()
    expect(cell.locator(".cell_output")).to_contain_text("at 1.345")


def test_source_listing_follows_the_dark_theme(page):
    page.emulate_media(color_scheme="dark")
    page.goto(NEAREST_PAGE)
    page.get_by_text("A solution to nearest").click()
    listing = page.locator(".cell_output details .highlight").first
    background = listing.evaluate("element => getComputedStyle(element).backgroundColor")
    assert all(int(channel) < 64 for channel in re.findall(r"\d+", background))


def test_lessons_omit_what_needs_a_kernel(site_directory):
    pages = [path.read_text() for path in site_directory.glob("notebooks/*.html")]
    assert pages and not any("notebook-only" in page for page in pages)
    text = strip_tags((site_directory / NEAREST_PAGE).read_text())
    assert "replay(nearest," not in text and "not attempted" not in text
    text = strip_tags((site_directory / "notebooks/07_classify.html").read_text())
    assert "load_saved_functions(" in text and "no answer is saved" not in text


def test_small_1d_tree_fits_a_phone(page):
    picture = draw_tree(KDTree([(x,) for x in (8, 3, 15, 5, 12, 6, 10)]).root)
    picture.render()
    style = read_asset("page_picture.css")
    page.set_content(f"<style>{style}</style>{render_picture(picture, '')}")
    assert page.locator(".column").bounding_box()["width"] <= PHONE["width"]


def test_search_result_has_an_excerpt_and_opens_at_its_section(page):
    page.goto("search.html?q=NONLOCAL+visit")
    result = page.locator("#search-results li", has_text="03 ·").first
    expect(result.locator("mark").first).to_have_text(re.compile("nonlocal|visit"))
    result.get_by_role("link").click()
    expect(page.locator("section:target")).to_contain_text("nonlocal")
    expect(page.locator("section:target > h2")).to_be_in_viewport()
    # A smooth scroll misses its target only on a slow machine.
    expect(page.locator("html")).to_have_css("scroll-behavior", "auto")


def test_site_contains_no_homework(site_directory):
    paths = list(site_directory.rglob("*"))
    assert [path for path in paths if "hw" in path.name or path.suffix == ".ipynb"] == []
    packaged_names = zipfile.ZipFile(site_directory / "runtime" / "packages.zip").namelist()
    assert [name for name in packaged_names if re.search(r"/hw\d|\.ipynb", name)] == []
