"""Every explorer in JupyterLab, in a small laptop's viewport, with one shared server and kernel."""

import importlib
import pkgutil
import re

import nbformat
import pytest
from lab import (
    evaluate_expression,
    execute_command,
    open_notebook,
    require_browser,
    run_cell,
    serve_jupyterlab,
)
from playwright.sync_api import expect

import kdlesson.widgets
from kdlesson.widgets.base import Explorer

SETUP_CODE = """
import math
from kdlesson import KDTree
from kdlesson.datasets import EXAMPLE_A, penguins, uniform
from kdlesson.exercises import replay
from kdlesson.exercises.catalog.build import build
from kdlesson.exercises.catalog.k_nearest import k_nearest
from kdlesson.graph import NeighborGraph
from kdlesson.widgets import BallExplorer, BuildExplorer, SearchExplorer, VoteExplorer
from kdlesson.widgets.airports import AirportExplorer
from kdlesson.widgets.alignment import AlignmentExplorer
from kdlesson.widgets.box import BoxExplorer
from kdlesson.widgets.dimension import DimensionExplorer
from kdlesson.widgets.graph import GraphExplorer, LayersExplorer
from kdlesson.widgets.leaves import LeafExplorer
from kdlesson.widgets.regions import RegionsExplorer
tree, table = KDTree(EXAMPLE_A), penguins()
X, y = table[["bill_length_mm", "body_mass_g"]], table["species"]
cloud = uniform(50, 3)
leaves = KDTree(uniform(300, 2)), uniform(5, 2, seed=1), {1: 80, 8: 50, 32: 40}
"""
BEIJING_POINTS = [(116.397, 39.909), (116.404, 39.915), (116.391, 39.907)]

# (source, (text box label, typed text, control name, parsed value), expected text on the page).
# The arguments in each source lie between the sliders' steps.
CASES = {
    "SearchExplorer": (
        "SearchExplorer(tree, (8.96, 4.04), k=2, step=-1)",
        ("K", "1", "k", 1),
        "From (8.96, 4.04), the search finds (10, 4) at 1.041: 12 calls",
    ),
    "BuildExplorer": (
        f"BuildExplorer({BEIJING_POINTS})",
        ("step", "2", "step", 2),
        "(116.391, 39.907)",
    ),
    "BallExplorer": ("BallExplorer(2.37)", ("p", "4,37", "p", 4.37), "With p = 4.37"),
    "VoteExplorer": ("VoteExplorer(4)", ("K", "5", "k", 5), "blue wins with 3 of 5"),
    "BoxExplorer": (
        "BoxExplorer(tree, (4.04, 1.55), (7.99, 6.55))",
        ("high y", "7.001", "high", (7.99, 7.001)),
        "from (4.04, 1.55) to (7.99, 7.001) holds 2 points",
    ),
    "AirportExplorer": (
        "AirportExplorer((34.0522, -118.2437), k=2)",
        ("K", "3", "k", 3),
        re.compile(r"\(34.0522, -118.2437\).*HHR.*CPM.*LAX", re.DOTALL),
    ),
    "DimensionExplorer": ("DimensionExplorer(2)", ("dimension d", "3", "d", 3), "In 3-D"),
    "LeafExplorer": ("LeafExplorer(*leaves)", ("leaf size", "32", "leaf_size", 32), "leaf size 32"),
    "RegionsExplorer": (
        "RegionsExplorer(X, y, (44.137, 4003.5), resolution=20)",
        ("K", "7", "k", 7),
        "At (44.137, 4003.5) the vote is",
    ),
    "GraphExplorer": (
        "GraphExplorer(NeighborGraph(uniform(40, 2)), (0.5123, 0.3337), step=-1)",
        ("beam", "4", "beam", 4),
        "From (0.5123, 0.3337), a beam width of 4",
    ),
    "LayersExplorer": (
        "LayersExplorer(NeighborGraph(uniform(40, 2)), (0.5123, 0.3337), step=-1)",
        ("beam", "4", "beam", 4),
        "From (0.5123, 0.3337), a beam width of 4",
    ),
    "AlignmentExplorer": (
        "AlignmentExplorer(cloud, [(cloud + (0.3, 0.4, 0), cloud), (cloud, cloud)])",
        ("step", "1", "step", 1),
        "Iteration 1",
    ),
    "ReplayExplorer": (
        "replay(k_nearest, tree.root, (8.96, 4.04), k=2)",
        ("K", "3", "k", 3),
        "(8.96, 4.04)",
    ),
    "ReplayExplorer-tree": (
        "replay(build, EXAMPLE_A)",
        ("step", "35", "step", 35),
        "axis",
    ),
}


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    require_browser()
    course_directory = tmp_path_factory.mktemp("course")
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    cells = [nbformat.v4.new_code_cell() for _ in range(2)]
    nbformat.write(
        nbformat.v4.new_notebook(cells=cells, metadata=kernel), course_directory / "a.ipynb"
    )
    with (
        serve_jupyterlab(course_directory, tmp_path_factory.mktemp("settings")) as url,
        open_notebook(url.format("a.ipynb")) as page,
    ):
        run_cell(page, SETUP_CODE)
        yield page


def open_explorer(page, source, index=0):
    run_cell(page, source, index)
    explorer = page.locator(".jp-CodeCell").nth(index).locator(".kd-explorer")
    expect(explorer.locator("img.widget-image")).to_have_js_property("complete", True)
    expect(explorer.get_by_role("status")).to_be_visible()
    return explorer


def enter_text(explorer, label, text):
    box = explorer.get_by_label(label, exact=True)
    box.fill(text)
    box.press("Enter")
    return box


def click_plane(explorer):
    """Click the plane near the point (3, 8)."""
    image = explorer.locator("img")
    size = image.bounding_box()
    image.click(position={"x": 0.122 * size["width"], "y": 0.455 * size["height"]})


def test_cases_cover_every_explorer_class():
    for module in pkgutil.iter_modules(kdlesson.widgets.__path__, "kdlesson.widgets."):
        importlib.import_module(module.name)
    importlib.import_module("kdlesson.exercises.replay_explorer")

    def find_class_names(base):
        return {base.__name__}.union(*map(find_class_names, base.__subclasses__()))

    assert find_class_names(Explorer) - {"Explorer", "StepExplorer"} == {
        name.partition("-")[0] for name in CASES
    }


@pytest.mark.parametrize("name", CASES)
def test_explorer_matches_python_state_and_fits_the_viewport(page, name):
    source, (label, text, control, value), expected_text = CASES[name]
    namespace = {}
    exec(f"{SETUP_CODE}\nview = {source}", namespace)
    reference = namespace["view"]  # not connected to a browser
    assert type(reference).__name__ == name.partition("-")[0]

    explorer = open_explorer(page, source)
    sentence, image = explorer.get_by_role("status"), explorer.locator("img")
    expect(sentence).to_have_text(reference.sentence)
    initial_image_url = image.get_attribute("src")
    # Comm messages are ordered, so the kernel handles any slider's echo before this input.
    enter_text(explorer, label, text)
    getattr(reference, control).value = value
    expect(image).not_to_have_attribute("src", initial_image_url)
    expect(sentence).to_have_text(reference.sentence)
    expect(explorer).to_contain_text(expected_text, use_inner_text=True)
    expect(image).to_have_js_property("complete", True)

    expect(page.locator("#filebrowser")).to_be_visible()
    window, explorer_box = (
        page.locator(".jp-WindowedPanel-outer").bounding_box(),
        explorer.bounding_box(),
    )
    image_box, sentence_box = image.bounding_box(), sentence.bounding_box()
    assert explorer_box["height"] <= window["height"]
    # Labels stay legible: a narrow figure shrinks less than a tree's does at 480 px.
    assert image_box["width"] >= min(480, 75 * reference.picture.figure.get_figwidth())
    assert image_box["x"] + image_box["width"] <= sentence_box["x"]
    for box in explorer, explorer.locator(".kd-stage > .widget-vbox"):
        assert box.evaluate("box => box.scrollWidth <= box.clientWidth")
    for slider in explorer.locator(".widget-slider > label").all_inner_texts():
        expect(explorer.get_by_label(slider, exact=True)).to_be_editable()


def test_slider_and_click_change_only_their_own_value(page):
    explorer = open_explorer(page, "SearchExplorer(tree, (8.96, 4.04))")
    sentence = explorer.get_by_role("status")
    step = explorer.locator(".widget-slider", has_text="step").locator(".noUi-handle")
    step.drag_to(explorer.get_by_role("button", name="play"))
    expect(sentence).to_contain_text("Done. From (8.96, 4.04)")
    explorer.locator(".noUi-handle").first.press("ArrowRight")
    expect(sentence).to_contain_text("Done. From (9.1, 4.04)")
    click_plane(explorer)
    expect(sentence).to_contain_text("finds (3, 8)")


def test_text_boxes_parse_latitude_and_longitude(page):
    explorer = open_explorer(page, "AirportExplorer((0, 0))")
    expect(enter_text(explorer, "latitude", "33.87 S")).to_have_value("-33.87")
    enter_text(explorer, "longitude", "151,21")
    expect(explorer.get_by_role("status")).to_contain_text(re.compile(r"\(-33.87, 151.21\).*SYD"))
    expect(enter_text(explorer, "latitude", "<b>")).to_have_value("-33.87")
    expect(explorer.get_by_role("alert")).to_contain_text(re.compile("latitude.*<b>", re.I))


def test_predict_mode_works_by_keyboard(page):
    explorer = open_explorer(page, "SearchExplorer(tree, (8.9, 4), predict=True, step=4)")
    sentence, cross = explorer.get_by_role("status"), explorer.get_by_role("button", name="cross")
    explorer.get_by_role("button", name="next").press("Enter")
    expect(sentence).to_contain_text("Cross or prune?")
    page.keyboard.press("Tab")
    page.keyboard.press("Space")
    expect(sentence).to_contain_text("Correct. Back in call 3")
    expect(cross).to_be_focused()
    expect(cross).to_have_css("outline-width", "2px")
    click_plane(explorer)
    expect(explorer.get_by_role("alert")).to_contain_text("click")
    expect(sentence).to_contain_text("Correct. Back in call 3")


def test_step_box_and_next_stop_at_an_open_question(page):
    explorer = open_explorer(page, "SearchExplorer(tree, (8.9, 4), predict=True)")
    sentence, alert = explorer.get_by_role("status"), explorer.get_by_role("alert")
    for _ in range(2):  # from an earlier step, and from the question itself
        expect(enter_text(explorer, "step", "20")).to_have_value("5")
        expect(sentence).to_contain_text("Cross or prune?")
    explorer.get_by_role("button", name="previous").click()
    expect(alert).to_have_count(0)
    explorer.get_by_role("button", name="next").dblclick()
    expect(alert).to_have_text("Choose cross or prune to continue.")
    explorer.get_by_role("button", name="cross").dblclick()
    expect(sentence).to_contain_text("Correct.")
    evaluate_expression(page, "None")  # the kernel has then handled both clicks
    expect(alert).to_have_count(0)


def test_arrow_keys_change_a_dropdown(page):
    explorer = open_explorer(page, "view = SearchExplorer(tree, (8.9, 4), step=1)\nview")
    explorer.get_by_label("p", exact=True).press("Tab")
    dropdown = explorer.get_by_role("combobox")
    expect(dropdown).to_be_focused()
    for key, order, text in ("ArrowDown", "leaf-first", "later"), ("ArrowUp", "top-down", "visits"):
        page.keyboard.press(key)
        expect(explorer.get_by_role("status")).to_contain_text(text)
        assert evaluate_expression(page, "view.order.value") == repr(order)
        expect(dropdown).to_be_focused()


def test_explorers_in_a_container_work_and_undisplayed_ones_are_freed(page):
    source = """import gc, weakref, ipywidgets
references = [weakref.ref(VoteExplorer()) for _ in range(3)]
gc.collect()
live_count = sum(reference() is not None for reference in references)
ipywidgets.VBox([VoteExplorer(4)])"""
    explorer = open_explorer(page, source)
    assert evaluate_expression(page, "live_count") == "0"
    enter_text(explorer, "K", "5")
    expect(explorer.get_by_role("status")).to_contain_text("blue wins with 3 of 5")


def test_playback_stops_at_a_question(page):
    explorer = open_explorer(page, "SearchExplorer(tree, (8.9, 4), predict=True, step=4)")
    play = explorer.get_by_role("button", name="play")
    play.click()
    expect(explorer.get_by_role("status")).to_contain_text("Cross or prune?")
    expect(play).not_to_have_class(re.compile("mod-active"))


def test_rerunning_a_cell_closes_its_explorer_unless_referenced(page):
    instance_count_expression = (
        "sum(type(x).__name__ == 'BallExplorer' for x in __import__('gc').get_objects())"
    )
    for _ in range(8):
        open_explorer(page, "BallExplorer()")
    assert (
        int(evaluate_expression(page, instance_count_expression)) <= 4
    )  # IPython's _, __ and ___ reference three

    open_explorer(page, "first = BallExplorer(1)\nfirst")
    open_explorer(page, "second = BallExplorer(2)\nsecond")
    second_explorer = open_explorer(page, "second", index=1)
    for _ in range(2):
        open_explorer(page, "BallExplorer(3)")
    assert evaluate_expression(page, "first.comm") == "None"
    enter_text(second_explorer, "p", "7")
    expect(second_explorer.get_by_role("status")).to_contain_text("With p = 7")
    first_explorer = open_explorer(page, "first", index=1)
    enter_text(first_explorer, "p", "5")
    expect(first_explorer.get_by_role("status")).to_contain_text("With p = 5")


def test_reloaded_notebook_renders_without_a_kernel(page):
    open_explorer(page, "SearchExplorer(tree, (8.9, 4), step=-1)")
    run_cell(page, "tree", index=1)
    execute_command(page, "docmanager:save")
    execute_command(page, "docmanager:reload")
    stored_outputs = page.locator(".jp-RenderedHTML")
    expect(stored_outputs.first).to_contain_text(
        re.compile(r"finds \(10, 4\).*Run the cell", re.DOTALL)
    )
    for name in "A search, in the plane", "A kd-tree of 9 points":
        expect(stored_outputs.get_by_role("img", name=name)).to_have_js_property(
            "naturalWidth", 1560
        )
    stored_outputs.first.get_by_text("The tree as text").click()
    expect(stored_outputs.first.get_by_text("Root: (9, 10) splits at x = 9.")).to_be_visible()
