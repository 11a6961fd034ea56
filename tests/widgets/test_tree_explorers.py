"""The tree explorers and figures: every control at every value, clicks and labels."""

import itertools
import math
import operator
import random
import re

import numpy as np
import pytest
from artist_lookup import find_artists, list_vertices
from interaction import click_at, decode_png, get_caption_text, sweep_control
from matplotlib.text import Text

from kdlesson import KDTree, Node
from kdlesson.datasets import C_LABELS, C_POINTS, EXAMPLE_A, EXAMPLE_B
from kdlesson.figures import draw_gap, draw_search, draw_tree, style, tree_text
from kdlesson.figures.cost import draw_needless_crossing
from kdlesson.figures.crops import find_gutters
from kdlesson.formatting.sentences import describe_search_step
from kdlesson.widgets import BallExplorer, BuildExplorer, SearchExplorer, VoteExplorer

Q = (8.9, 4)


def generate_points(n, d=2, scale=1.0):
    rng = random.Random(n)
    return [tuple(scale * rng.random() for _ in range(d)) for _ in range(n)]


@pytest.fixture
def view():
    return SearchExplorer(KDTree(EXAMPLE_A), Q)


@pytest.mark.parametrize(("k", "order"), [(1, "leaf-first"), (3, "top-down")])
def test_each_step_of_a_search_has_its_own_picture_and_sentence(k, order):
    view = SearchExplorer(KDTree(EXAMPLE_A), Q, k=k, order=order)
    observed = [(view.png, view.sentence) for _ in sweep_control(view, view.step)]
    assert len({sentence for _, sentence in observed}) == len(view.trace.steps)
    assert all(a[0] != b[0] for a, b in itertools.pairwise(observed))


def test_prune_step_shows_its_numbers(view):
    while "Prune (3, 8)" not in view.sentence:
        assert view.step.value < view.step.max
        view.next.click()
    assert "gap 3 ≥ radius 1.345: nothing above y = 7 can be closer" in view.sentence
    assert "1: (9, 10) → 2: (5, 7)" in get_caption_text(view)
    picture = view.picture
    assert list_vertices(picture.plane, style.GAP) == [[8.9, 4], [8.9, 7]]
    (ball,), (shading,) = (find_artists(picture.plane, s) for s in (style.BALL, style.PRUNED))
    assert np.hypot(*(ball.get_xy() - Q).T) == pytest.approx(math.dist(Q, (8, 5)))
    shaded = shading.get_path()
    assert [point for point in EXAMPLE_A if shaded.contains_point(point, radius=-0.1)] == [(3, 8)]


def test_trace_shows_as_a_table_with_a_row_for_each_call():
    html = KDTree(EXAMPLE_A).trace(Q, k=3)._repr_html_().replace("\N{NO-BREAK SPACE}", " ")
    rows = [re.findall(r"<td.*?>(.*?)</td>", row) for row in html.split("<tr>")[2:]]
    assert [row[0] for row in rows] == [str(call) for call in range(1, 15)]
    assert rows[11][1:4] == ["(10, 4)", "1.1", "(10, 4) (8, 5) (6, 3)"]
    assert rows[13][4].endswith("gap 9 ≥ radius 3.068: prune (11, 14)")


def test_stepping_back_restores_the_picture(view):
    first = decode_png(view.png)
    view.next.click()
    view.previous.click()
    view.previous.click()
    assert (decode_png(view.png) == first).all()


def test_candidates_match_trace_for_every_setting():
    tree = KDTree(EXAMPLE_A)
    view = SearchExplorer(tree, Q, step=-1)
    for control in view.k, view.p, view.order, *view.query.coordinates:
        start = control.value
        for _ in sweep_control(view, control, render_count=1):
            query = view.query.value
            expected = tree.trace(query, view.k.value, view.p.value, view.order.value).neighbors
            assert list_vertices(view.picture.plane, style.CANDIDATE) == [
                list(neighbor.point) for neighbor in expected
            ]
        control.value = start


@pytest.mark.parametrize("p", [1, 2, math.inf])
def test_ball_has_the_shape_of_p(p):
    view = SearchExplorer(KDTree(EXAMPLE_A), Q, p=p, step=-1)
    (ball,) = find_artists(view.picture.plane, style.BALL)
    distances = np.linalg.norm(ball.get_xy() - Q, p, axis=1)
    assert distances == pytest.approx(view.trace.neighbors[0].distance)


def test_candidates_match_within_for_every_radius():
    tree = KDTree(EXAMPLE_A)
    view = SearchExplorer(tree, Q, radius=3, step=-1)
    for radius in sweep_control(view, view.radius, render_count=1):
        assert len(list_vertices(view.picture.plane, style.CANDIDATE)) == len(
            tree.within(Q, radius)
        )


def test_infinite_radius_finds_every_point():
    view = SearchExplorer(KDTree(EXAMPLE_A), Q, radius=math.inf, step=-1)
    assert len(view.trace.neighbors) == 9 and view.radius.slider.value == view.radius.slider.max
    view.radius.value = 0
    assert view.trace.neighbors == []


def test_click_moves_query_only_inside_plane(view):
    click_at(view, view.picture.plane, 3, 8, pixel=round)
    assert view.trace.query == (3, 8)
    assert len(view.trace.measured) == 3  # as lesson 03 says
    click_at(view, view.picture.tree, 9, -1, pixel=round)
    assert view.trace.query == (3, 8)


def count_shaded_vertices(view):
    return sum(len(patch.get_path()) for patch in find_artists(view.picture.tree, style.PRUNED))


def test_predict_stops_at_each_decision_and_keeps_score():
    view = SearchExplorer(KDTree(EXAMPLE_A), Q, predict=True)
    results = []
    for _ in range(7):
        view.step.value = view.step.max
        assert view.sentence.endswith("Cross or prune?")
        shaded = count_shaded_vertices(view)
        view.cross.click()
        results.append(view.sentence.startswith("Correct."))
        # The question must not include the shading that reveals its answer.
        assert (count_shaded_vertices(view) == shaded) == results[-1]
    assert results == [True, True, False, True, True, False, False]
    view.step.value = view.step.max
    assert view.sentence.endswith("You got 4 of 7 decisions right.")


def test_next_at_an_open_question_prompts_and_a_double_click_answers_once():
    view = SearchExplorer(KDTree(EXAMPLE_A), Q, predict=True, step=5)
    assert view.error.value == ""
    view.next.click()
    assert view.step.value == 5 and "Choose cross or prune" in view.error.value
    view.cross.click()
    view.cross.click()
    assert (view.answers, view.error.value) == ({5: "cross"}, "")
    view.next.click()
    view.cross.click()
    assert view.answers == {5: "cross"} and "nothing to decide" in view.error.value


@pytest.mark.parametrize(
    ("points", "query", "numbers"),
    [
        (EXAMPLE_A, Q, False),
        (generate_points(9, 3), (0.5, 0.5, 0.5), True),
        (EXAMPLE_A, (6.01, 3.1), True),
    ],
    ids=["the plane", "no plane", "a ball too small to see"],
)
def test_question_has_numbers_only_if_the_picture_cannot_answer_it(points, query, numbers):
    view = SearchExplorer(KDTree(points), query, predict=True, step=-1)
    radius = f"{view.trace.steps[view.step.value].radius:.4g}"
    assert view.sentence.endswith("?") and (radius in get_caption_text(view)) == numbers
    view.cross.click()
    assert f"radius {radius}" in view.sentence


@pytest.mark.parametrize("answer", ["cross", "prune"])
def test_either_answer_to_a_tie_counts(answer):
    view = SearchExplorer(KDTree(EXAMPLE_A), (9.6, 3.6), p=math.inf, predict=True)
    sentences = []
    for index in view.questions:
        view.step.value = index
        getattr(view, answer).click()
        sentences.append(view.sentence)
    view.step.value = view.step.max
    (tie,) = [sentence for sentence in sentences if "gap 0.4 ≈ radius 0.4" in sentence]
    assert tie.startswith("The ball just touches the splitting plane, so either answer counts.")
    right = sum(sentence.startswith("Correct") for sentence in sentences) + 1
    assert f"You got {right} of" in view.sentence


def test_radius_search_must_cross_a_tangent_split():
    view = SearchExplorer(KDTree(EXAMPLE_A), (8.9, 4), radius=3, predict=True)
    (index,) = (i for i in view.questions if view.trace.steps[i].value == 3)
    assert view.questions[index] == ("cross",)


def test_answer_stops_the_playback():
    view = SearchExplorer(KDTree(EXAMPLE_A), (8.9, 4), predict=True)
    view.step.value = min(view.questions)
    view.play.value = True
    view.cross.click()
    assert view.answers and not view.play.value


@pytest.mark.parametrize(("p", "radius"), [(1, None), (2, None), (math.inf, None), (1, 2.3)])
def test_no_sentence_contradicts_its_numbers(p, radius):
    tree, signs = KDTree(EXAMPLE_A), set()
    operators = {
        "<": operator.lt,
        "≤": operator.le,
        "≥": operator.ge,
        ">": operator.gt,
        "≈": operator.eq,
    }
    grid = itertools.product(np.arange(3, 13, 0.3).round(1), repeat=2)
    for query in [*grid, (8.00001, 2), (9.50001, 7)]:
        trace = tree.trace(query, p=p, radius=radius)
        for index in range(len(trace.steps)):
            sentence = describe_search_step(trace, index).replace("∞", "inf")
            if match := re.search(r"(\S+) ([<≤≥>≈]) radius ([^:,]+)", sentence):
                assert operators[match[2]](float(match[1]), float(match[3])), sentence
                assert f"shrinks to {match[3]}. " not in sentence
                signs.add(match[2])
    assert len(signs) >= (2 if p == 2 else 3)


def test_error_in_a_callback_is_shown_as_text_and_then_cleared(view, monkeypatch):
    def raise_error(*_):
        raise ValueError("<b>")

    with monkeypatch.context() as patch:
        patch.setattr(view.picture, "render", raise_error)
        view.next.click()
    assert "ValueError: &lt;b&gt;" in view.error.value
    view.next.click()
    assert view.error.value == ""


@pytest.mark.parametrize("points", [EXAMPLE_A, EXAMPLE_B])
def test_every_step_of_a_build(points):
    view = BuildExplorer(points)
    for split in sweep_control(view, view.split):
        assert view.tree.root.point == KDTree(points, split).root.point
        for step in sweep_control(view, view.step, render_count=1):
            inserted = set(map(tuple, list_vertices(view.picture.plane, style.VISITED)))
            assert len(inserted) == min(step, len(points))


def test_build_rejects_too_many_points_before_building(monkeypatch):
    monkeypatch.setattr("kdlesson.tree.build", lambda *_: pytest.fail("the tree was built"))
    with pytest.raises(ValueError, match="at most 50,000 points"):
        BuildExplorer(np.zeros((50_001, 2)))


def test_build_shows_the_order_and_the_variances():
    caption = BuildExplorer(EXAMPLE_B, split="variance").caption.value
    assert "(2, 3) (4, 7) (5, 4) <b>[(7, 2)]</b> (8, 1) (9, 6)" in caption
    assert "x 5.81, y 4.47" in caption


def test_nearest_point_changes_between_p_4_and_5():
    view = BallExplorer()
    for p in sweep_control(view, view.p, render_count=2):
        assert f"nearest is {(10, 4) if p <= 4 else (8, 5)}" in view.sentence


def test_vote_depends_on_k_and_query():
    view = VoteExplorer()
    sentences = ["", *(view.sentence for _ in sweep_control(view, view.k, render_count=2))]  # by K
    assert "red wins with 2 of 3" in sentences[3]
    assert "red wins with 2 of 4. That is a tie" in sentences[4]
    assert "blue wins with 3 of 5" in sentences[5]
    view.k.value = 1
    for slider in view.query.coordinates:
        winners = set()
        for _ in sweep_control(view, slider, render_count=1):
            query = view.query.value
            winner = C_LABELS[KDTree(C_POINTS).nearest(query)[0].index]
            assert f"{winner} wins" in view.sentence
            winners.add(winner)
        assert winners == {"red", "blue"}
        slider.value = 5
    click_at(view, view.picture.plane, 5, 5, pixel=round)
    assert view.query.value == pytest.approx((5, 5), abs=0.05)


EDGE_CASES = {
    "one": [(2, 3)],
    "origin": [(0, 0)],
    "equal": [(3, 3)] * 20,
    "line": [(3, i) for i in range(12)],
    "thousands": generate_points(3000),
    "1-D": generate_points(9, 1),
    "3-D": generate_points(9, 3),
    "8-D": generate_points(9, 8),
    "tiny": generate_points(9, scale=1e-200),
    "huge": generate_points(9, scale=1e300),
    "far from the origin": [(1e9 + x, 1e9 + y) for x, y in generate_points(9)],
}


@pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")
@pytest.mark.parametrize("points", EDGE_CASES.values(), ids=EDGE_CASES)
def test_edge_case_points_render_without_errors(points):
    search = SearchExplorer(KDTree(points), points[-1])
    for view in search, BuildExplorer(points):
        observed = set()
        for step in view.step.max // 2, view.step.max, 0:
            view.step.value = step
            assert view.error.value == ""
            observed.add(view.png)
        assert len(observed) > 1
    search.order.value = "leaf-first"
    assert search.error.value == ""
    assert search.trace.neighbors[0].distance == 0


def test_user_built_nodes_are_accepted_and_cycles_rejected():
    chain = None
    for i in reversed(range(40)):
        chain = Node((i, i), i % 2, right=chain)
    assert "finds (30, 30) at 0" in repr(SearchExplorer(chain, (30, 30)))
    chain.left = chain
    with pytest.raises(ValueError, match="not a tree"):
        draw_tree(chain)


def test_long_chain_can_be_pruned():
    chain = None
    for i in reversed(range(1500)):
        chain = Node((i, i), i % 2, right=chain)
    view = SearchExplorer(chain, (-1, 0), step=-2)
    assert view.sentence.endswith("Prune (1, 1) and the 1,498 points under it.")


BEIJING = [(116.397, 39.909), (116.404, 39.915), (116.391, 39.907), (116.417, 39.928)]
PICTURES = {
    "gap": draw_gap,
    "ball": lambda: BallExplorer().picture,
    "vote": lambda: VoteExplorer().picture,
    "build": lambda: BuildExplorer(BEIJING, "variance", step=-1).picture,
    "search": lambda: SearchExplorer(KDTree(EXAMPLE_B), (2, 4.5)).picture,
    "numbered": lambda: draw_search(KDTree(EXAMPLE_A).trace(Q, k=3)),
    "needless": lambda: draw_needless_crossing(KDTree(EXAMPLE_A).trace((12.5, 9.5))),
    "crowded": lambda: draw_tree(KDTree(generate_points(31)).root),
}


@pytest.mark.parametrize("create_picture", PICTURES.values(), ids=PICTURES)
def test_no_label_overlaps_another_or_is_cut_off(create_picture):
    picture = create_picture()
    picture.render()
    figure = picture.figure
    texts = [text for axes in figure.axes for text in axes.texts] + [
        t for legend in figure.legends for t in legend.findobj(Text)
    ]
    boxes = [t.get_window_extent() for t in texts if t.get_visible() and t.get_text()]
    assert not any(a.padded(-1).overlaps(b) for a, b in itertools.combinations(boxes, 2))
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())
    # A phone stacks the panels.
    (gutter,) = find_gutters(figure)
    panel_boxes = [text.get_window_extent() for axes in figure.axes for text in axes.texts]
    assert not any(box.x0 < gutter < box.x1 for box in panel_boxes)


def list_labels(points):
    """Return the visible labels of the plane and of the tree."""
    panels = draw_tree(KDTree(points).root).figure.axes
    return [[t.get_text() for t in axes.texts if t.get_visible()] for axes in panels]


@pytest.mark.parametrize("points", [EXAMPLE_A, EXAMPLE_B, BEIJING])
def test_short_decimals_are_labeled_in_full_in_both_panels(points):
    in_plane, in_tree = list_labels(points)
    assert set(in_plane) == {"x", "y", *map(str, points)}
    assert {label[:-2] for label in in_tree} == set(map(str, points))


def test_long_decimals_are_rounded_to_distinct_labels():
    _, in_tree = list_labels([(116.4 + x, 39.9 + y) for x, y in generate_points(3, scale=0.001)])
    assert len({label[:-2] for label in in_tree}) == 3 and max(map(len, in_tree)) < 28


@pytest.mark.parametrize("n", [20, 31])
def test_every_node_of_a_crowded_tree_has_a_label(n):
    assert len(list_labels(generate_points(n))[1]) == n


def test_duplicate_points_are_counted():
    assert {"(3, 3) ×4", "(1, 2)"} <= set(list_labels([(3, 3)] * 4 + [(1, 2)])[0])


def test_tree_is_accepted_as_a_root_but_not_as_points():
    tree = KDTree([(2, 3), (5, 4)])
    assert tree_text(tree) == tree_text(tree.root)
    with pytest.raises(TypeError, match="list of points.*not <KDTree"):
        BuildExplorer(tree)


def test_tree_text_lists_nodes_by_level():
    assert tree_text(KDTree([(2, 3), (5, 4), (9, 6), (4, 7)]).root).splitlines() == [
        "Root: (5, 4) splits at x = 5. Left: (4, 7). Right: (9, 6).",
        "Depth 1: (4, 7) splits at y = 7. Left: (2, 3). Right: empty.",
        "Depth 1: (9, 6) splits at y = 6. A leaf.",
        "Depth 2: (2, 3) splits at x = 2. A leaf.",
    ]
    assert tree_text(KDTree(generate_points(200)).root).splitlines()[127:] == [
        "The list stops at 127 nodes."
    ]


def test_outline_follows_split_rule():
    view = BuildExplorer([(0, 0), (1, 5), (2, 10)])
    assert "Root: (1, 5) splits at x" in view.outline.value
    view.split.value = "variance"
    assert "Root: (1, 5) splits at y" in view.outline.value


def test_question_gives_numbers_only_if_the_ball_looks_tangent():
    view = SearchExplorer(KDTree(EXAMPLE_A), (7, 5.1), predict=True)
    questions = [view.draw_question(index)[0] for index in view.questions]
    assert any("The gap is 1, and the radius is 1.005." in question for question in questions)
    assert any("Look at the ball." in question for question in questions)


def test_sentence_distinguishes_timestamps():
    tree = KDTree([(1_700_000_000_010, 0), (1_700_000_000_030, 0)])
    view = SearchExplorer(tree, (1_700_000_000_025, 0), step=-1)
    assert "From (1700000000025, 0), the search finds (1700000000030, 0)" in view.sentence


def test_radius_range_covers_the_widest_axis():
    view = SearchExplorer(KDTree([(0, 0, 0), (0.1, 50, 100)]), (0, 0, 0), radius=20)
    assert view.radius.is_valid(100)
