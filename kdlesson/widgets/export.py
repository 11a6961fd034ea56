"""Export of an explorer's steps as a self-contained web page or a GIF."""

import base64
import json
from collections.abc import Sequence
from html import escape
from pathlib import Path
from typing import Any

from PIL import Image

from kdlesson.figures.crops import list_crops
from kdlesson.figures.picture import Picture, encode_image
from kdlesson.figures.style import PIXEL_RATIO
from kdlesson.files import write_file_atomically
from kdlesson.formatting.html import render_page, render_sentence
from kdlesson.formatting.sentences import format_score

MAX_GIF_MILLISECONDS = 90_000


# The JSON for page.js: {"step": index, "frame": frame}. A step that the learner predicts also has
# "question": {"frame": frame, "feedback": {answer: prefix of the sentence}, "correct": [answer]}.
# An optional "label" replaces "step 3 of 12" beside the slider.
type Slide = dict[str, Any]


def read_asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def capture_frame(picture: Picture, sentence: str, details: str) -> dict[str, str]:
    """Return the current display: the image as a data URI, and the texts as HTML."""
    # Less than half the size of a PNG.
    webp = encode_image(picture.render_image(), "webp", lossless=True, method=1, quality=20)
    uri = "data:image/webp;base64," + base64.b64encode(webp).decode()
    return {"image": uri, "sentence": render_sentence(sentence), "details": details}


def render_picture(picture: Picture, image_url: str) -> str:
    """Render the image, and for page_picture.css its crops, whose `src` a script must set."""
    width, height = (value / PIXEL_RATIO for value in picture.figure.bbox.size)
    crops = ""
    for crop in list_crops(picture.figure):
        x, y, w, h = (value / PIXEL_RATIO for value in crop.bounds)
        style = f"--x:{x:.0f};--y:{height - y - h:.0f};--w:{w:.0f};--h:{h:.0f}"
        kind = "column" if crop.y1 == picture.figure.bbox.y1 else "legend-entry"
        alt = "" if crops else escape(picture.alt)
        crops += f'<span class="{kind}" style="{style}"><img alt="{alt}"></span>'
    return (
        f'<div class="picture" style="--width:{width:.0f};--height:{height:.0f}">'
        f'<img alt="{escape(picture.alt)}" src="{image_url}"><div class="crops">{crops}</div></div>'
    )


def render_slideshow(
    picture: Picture,
    sidebar_width: int,
    slides: Sequence[Slide],
    start: int = 0,
    jumps: Sequence[tuple[str, int]] = (),
) -> str:
    """Render a page that opens at step `start`, with a button for each (label, step) in `jumps`."""
    question_count = sum("question" in slide for slide in slides)  # a long search is sampled
    scores = [format_score(score, question_count) for score in range(question_count + 1)]
    data = {"slides": slides, "start": start, "jumps": jumps, "scores": scores}
    # The first frame is in the markup too, for viewers that block scripts.
    slide = next(slide for slide in slides if slide["step"] >= start or "question" in slide)
    frame = slide.get("question", slide)["frame"]
    body = read_asset("page.html").format(
        alt=escape(picture.alt),
        picture=render_picture(picture, frame["image"]),
        sentence=frame["sentence"],
        details=frame["details"],
        sidebar_width=sidebar_width,
        outline=picture.outline,
        # Escaping "<" prevents the data from closing its <script> element.
        data=json.dumps(data, ensure_ascii=False).replace("<", "\\u003c"),
        script=read_asset("page.js"),
    )
    return render_page(picture.alt, read_asset("page.css") + read_asset("page_picture.css"), body)


def write_gif(path: str | Path, frames: Sequence[Image.Image], sentences: Sequence[str]) -> None:
    """Time each frame by its sentence's length, scaled to at most MAX_GIF_MILLISECONDS in total."""
    reading_times = [800 + 15 * len(sentence) for sentence in sentences]
    scale = min(1.0, MAX_GIF_MILLISECONDS / sum(reading_times))
    durations = [int(time * scale) for time in reading_times]
    gif = encode_image(
        frames[0], "gif", save_all=True, append_images=frames[1:], duration=durations, loop=0
    )
    write_file_atomically(Path(path), gif)
