"""Saved files, and the output that a notebook stores. tests/browser opens the web page."""

import errno
from pathlib import Path

import pytest
from interaction import decode_png
from PIL import Image, ImageSequence

from kdlesson import KDTree
from kdlesson.datasets import EXAMPLE_A, uniform
from kdlesson.figures.picture import append_caption
from kdlesson.widgets import BuildExplorer, SearchExplorer, base, export
from kdlesson.widgets.regions import RegionsExplorer


@pytest.fixture(scope="module")
def view():
    return SearchExplorer(KDTree(EXAMPLE_A), (8.9, 4), step=-1)


def read_frame_durations(path):
    with Image.open(path) as gif:
        return [frame.info["duration"] for frame in ImageSequence.Iterator(gif)]


@pytest.mark.parametrize(("name", "start"), [("a.svg", b"<?xml"), ("图.PDF", b"%PDF")])
def test_save_a_picture(view, tmp_path, name, start):
    view.save(tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(start)


def test_saved_picture_includes_foreground_and_caption(view, tmp_path):
    view.save(tmp_path / "done.png")
    shown, saved = (
        decode_png(view.png).astype(int),
        decode_png((tmp_path / "done.png").read_bytes()),
    )
    assert (abs(saved[: len(shown)] - shown).max(axis=2) > 60).mean() < 0.002
    assert saved[len(shown) :].min() < 100


def test_unsupported_suffix_error_lists_formats(view, tmp_path):
    with pytest.raises(ValueError, match=r"'\.html', '\.png', '\.svg', '\.pdf' or '\.gif'"):
        view.save(tmp_path / "slide.pptx")


def test_gif_has_every_step_and_preserves_explorer_state(tmp_path):
    view = BuildExplorer([(1, 2), (3, 4)], step=1)
    view.save(tmp_path / "build.gif")
    assert len(read_frame_durations(tmp_path / "build.gif")) == 4
    assert view.picture.render() == view.png


def test_gif_frames_fit_longest_caption(tmp_path, monkeypatch):
    view = BuildExplorer([(1, 2)])
    monkeypatch.setattr(view, "draw_step", lambda index: ("word " * 70 * index, ""))
    view.save(tmp_path / "long.gif")
    expected = append_caption(view.picture.render_image(), view.picture.wrap_caption("word " * 140))
    with Image.open(tmp_path / "long.gif") as gif:
        gif.seek(2)
        assert gif.convert("RGB").tobytes() == expected.convert("RGB").tobytes()


def test_gif_duration_is_limited(tmp_path):
    frames = [Image.new("L", (2, 2), shade) for shade in range(200)]
    export.write_gif(tmp_path / "long.gif", frames, ["a sentence " * 12] * 200)
    assert 80_000 < sum(read_frame_durations(tmp_path / "long.gif")) <= 90_000


def test_long_page_keeps_the_first_step_and_the_last(monkeypatch):
    monkeypatch.setattr(base, "MAX_SLIDES", 3)
    page = BuildExplorer(uniform(40, 2)).page()
    assert page.count('"image": "data:image/webp') == 3 and "no splits" in page and "Done." in page


@pytest.mark.filterwarnings("error")  # matplotlib warns of each missing glyph
def test_missing_glyph_is_saved_as_placeholder_and_code_point(tmp_path):
    view = RegionsExplorer([(0, 0), (1, 1)], ["a", "\U000f0000"], (1, 1), k=1, resolution=5)
    view.save(tmp_path / "regions.svg")
    saved = (tmp_path / "regions.svg").read_text(encoding="utf-8")
    assert "so label 2 wins" in saved and "label 2: [U+F0000], as in row 1" in saved


def test_mime_bundle_has_widget_and_static_fallback(view):
    data, _ = view._repr_mimebundle_()
    assert data["application/vnd.jupyter.widget-view+json"]["model_id"] == view.model_id
    assert "finds (10, 4) at 1.1" in data["text/plain"]
    for fragment in f'alt="{view.picture.alt}"', view.sentence, "Run the cell", "(9, 10) splits at":
        assert fragment in data["text/html"]
    shown, stored = decode_png(view.png), decode_png(data["image/png"])
    assert (stored[: len(shown)] == shown).all() and stored[len(shown) :].min() < 100


@pytest.mark.parametrize("suffix", BuildExplorer.formats)
def test_failed_save_leaves_the_earlier_file_unchanged(tmp_path, monkeypatch, suffix):
    def write_partial_file(path, content):
        with open(path, "wb") as file:
            file.write(content[:10])
        raise OSError(errno.ENOSPC, "No space left on device")

    path = tmp_path / f"steps{suffix}"
    path.write_bytes(b"earlier")
    monkeypatch.setattr(Path, "write_bytes", write_partial_file)
    with pytest.raises(OSError, match=path.name):
        BuildExplorer([(1, 2)]).save(path)
    assert list(tmp_path.iterdir()) == [path] and path.read_bytes() == b"earlier"


def test_long_page_scores_only_the_questions_that_it_holds(monkeypatch):
    monkeypatch.setattr(base, "MAX_SLIDES", 20)
    view = SearchExplorer(KDTree(uniform(40, 8)), uniform(1, 8, seed=1)[0], predict=True)
    page = view.page()
    count = page.count('"question": ')
    assert 1 < count < len(view.questions)
    assert f"You got {count} of {count} decisions right." in page
