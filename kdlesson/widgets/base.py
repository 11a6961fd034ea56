"""Base classes of the explorers: controls, a picture and a caption."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from html import escape
from pathlib import Path
from typing import Any, override

import ipywidgets as widgets
import numpy as np
from ipyevents import Event
from matplotlib.axes import Axes
from traitlets import Unicode

from kdlesson.figures.picture import MimeBundle, Picture, append_caption, encode_image
from kdlesson.figures.style import PIXEL_RATIO
from kdlesson.files import write_file_atomically
from kdlesson.formatting.html import NO_MATH, render_sentence
from kdlesson.geometry import Point
from kdlesson.validation import check_choice
from kdlesson.widgets import export, lifetime
from kdlesson.widgets.controls import COMPACT_LABEL, NumberControl, create_query_control, create_row

MAX_GIF_FRAMES, MAX_SLIDES = 200, 500
# JupyterLab binds the arrow keys to cell selection, so a dropdown's must not bubble up to it.
DROPDOWN_KEY_SCRIPT = """this.closest('.kd-explorer').onkeydown = (event) => {
    if (event.target.matches('select') && event.key.startsWith('Arrow')) event.stopPropagation();
}"""
STYLESHEET = f'<style onload="{DROPDOWN_KEY_SCRIPT}">{export.read_asset("explorer.css")}</style>'
STATIC_NOTICE = "This is a still picture. Run the cell in Jupyter to use its controls."


class DescribedImage(widgets.Image):
    """An image whose tooltip is its alt text. The front end's tooltip requires `description`."""

    description = Unicode().tag(sync=True)


class Explorer[P: Picture](widgets.VBox):
    """A subclass passes or sets `picture`, implements `draw_state`, and then calls `lay_out`."""

    formats: tuple[str, ...] = (".html", ".png", ".svg", ".pdf")
    caption_width = 240  # minimum, in CSS pixels

    def __init__(self, picture: Any = None) -> None:
        super().__init__(_view_count=0)  # makes the front end count its views
        self.picture: P = picture
        self.add_class("kd-explorer")
        self.image = DescribedImage()
        self.caption, self.error, self.outline = widgets.HTML(), widgets.HTML(), widgets.HTML()
        self._is_updating = False

    @abstractmethod
    def draw_state(self) -> tuple[str, str]:
        """Update the picture from the controls. Return a plain-text sentence and HTML details."""

    def format_summary(self) -> str:
        """Return the result as one deterministic sentence, for the repr that nbval compares."""
        return self.sentence.rstrip(".")

    def lay_out(self, *rows: Sequence[widgets.Widget]) -> None:
        """Arrange `rows` of controls above the picture and its caption, and draw."""
        # In a short window the picture shrinks, so that the controls stay visible.
        width, height = np.divide(self.picture.figure.bbox.size, PIXEL_RATIO)
        fitted_width = f"(100vh - {135 + 34 * len(rows)}px) * {width / height:.3f}"
        min_width = min(480, 0.75 * width)  # keeps the labels legible
        self.image.layout.max_width = f"clamp({min_width}px, {fitted_width}, {1.15 * width:.0f}px)"
        self.image.tooltip = self.picture.alt
        self.refresh_display()
        sidebar = widgets.VBox(
            [self.error, self.caption, self.outline], layout={"flex": f"1 1 {self.caption_width}px"}
        )
        stage = widgets.HBox([self.image, sidebar]).add_class("kd-stage")
        self.children = [
            widgets.HTML(STYLESHEET, layout={"display": "none"}),
            *map(create_row, rows),
            stage,
        ]
        for widget in lifetime.list_widgets(self):
            if isinstance(widget, NumberControl):
                widget.on_error = self.show_error
        lifetime.close_widgets(self)  # until it is displayed, so that it can be garbage-collected

    def refresh_display(self) -> None:
        self.sentence, self.details = self.draw_state()
        self.png = self.picture.render()
        self.image.value = self.png
        self.outline.value = self.picture.outline
        status = f'<div role="status">{render_sentence(self.sentence)}</div>'
        self.caption.value = f"<div {NO_MATH}>{status}{self.details}</div>"

    def show_error(self, message: str) -> None:
        """Show `message` above the caption, until the next change."""
        self.error.value = f'<div role="alert" {NO_MATH}>{escape(message)}</div>'

    def apply_change(self, action: Callable[[], object] = lambda: None) -> None:
        """Run `action`, then refresh once, however many controls it sets."""
        if self._is_updating:
            action()
            return
        self._is_updating = True
        try:
            self.error.value = ""
            action()
            self.refresh_display()
        except Exception as error:  # JupyterLab does not display exceptions from callbacks
            self.show_error(f"{type(error).__name__}: {error}")
        finally:
            self._is_updating = False

    def bind_controls(
        self, *controls: widgets.Widget, action: Callable[[], object] = lambda: None
    ) -> list[widgets.Widget]:
        """Run `action` and refresh whenever one of `controls` changes its value. Return them."""
        for control in controls:
            control.observe(lambda _: self.apply_change(action), "value")
        return list(controls)

    def create_button(self, label: str, action: Callable[[], object]) -> widgets.Button:
        """Create a button that runs `action` and refreshes."""
        button = widgets.Button(description=label)
        button.on_click(lambda _: self.apply_change(action))
        return button

    def bind_clicks(self, action: Callable[[float, float], object], *planes: Axes | None) -> None:
        """Call `action(x, y)`, in data coordinates, for each click inside one of `planes`."""

        def handle_click(event: dict[str, float]) -> None:
            pixel = event["dataX"], self.picture.figure.bbox.height - event["dataY"]
            if axes := next((a for a in planes if a and a.bbox.contains(*pixel)), None):
                x, y = axes.transData.inverted().transform(pixel).tolist()
                self.apply_change(lambda: action(x, y))

        self.clicks = Event(source=self.image, watched_events=["click"])
        self.clicks.on_dom_event(handle_click)

    def add_query_control(self, query: Point, *planes: Axes) -> None:
        """Set `self.query` to a control whose sliders span `planes`, and which a click moves."""
        self.query = create_query_control(query, [planes[0].get_xlim(), planes[0].get_ylim()])
        self.bind_clicks(self.query.snap_to, *planes)

    def page(self) -> str:
        """Return a self-contained web page."""
        frame = export.capture_frame(self.picture, self.sentence, self.details)
        return export.render_slideshow(
            self.picture, self.caption_width, [{"step": 0, "frame": frame}]
        )

    def save(self, path: str | Path) -> None:
        """Write the current picture with its sentence, or the `page` if `path` ends in .html."""
        suffix = Path(path).suffix.lower()
        check_choice("The suffix of path", suffix, self.formats)
        if suffix == ".html":
            write_file_atomically(Path(path), self.page())
        else:
            self.picture.save(path, self.sentence)

    @property
    def model_id(self) -> str:
        """The comm's id. Every display of a widget reads it, so a closed explorer reopens here."""
        if self.comm is None:
            lifetime.reopen_explorer(self)
        return super().model_id

    def __repr__(self) -> str:
        return f"<{self.format_summary()}>"

    def _repr_mimebundle_(self, **_: object) -> MimeBundle:
        lifetime.register_explorer(self)
        view = {"version_major": 2, "version_minor": 0, "model_id": self.model_id}
        # GitHub shows the other formats, as does JupyterLab before the cell is run.
        html = f"<p>{escape(self.sentence)}</p>{self.details}<p><i>{STATIC_NOTICE}</i></p>"
        data, metadata = self.picture.create_mime_bundle(self.png, html)
        lines = self.picture.wrap_caption(self.sentence, STATIC_NOTICE)
        return data | {
            "image/png": encode_image(append_caption(self.picture.render_image(), lines)),
            "text/plain": repr(self),
            "application/vnd.jupyter.widget-view+json": view,
        }, metadata


class StepExplorer[P: Picture](Explorer[P]):
    """An explorer with a step slider. A subclass implements `draw_step` and calls `set_steps`."""

    formats = (*Explorer.formats, ".gif")

    def __init__(self, picture: Any = None) -> None:
        super().__init__(picture)
        self.step = widgets.IntSlider(description="step", readout=False, style=COMPACT_LABEL)
        text_box = widgets.BoundedIntText(description="step")
        self.previous = self.create_step_button("◀ previous", lambda: self.step.value - 1)
        self.next = self.create_step_button("next ▶", lambda: self.step.value + 1)
        # The buttons of Play have no accessible names, so it is hidden and driven by a toggle.
        self.play = widgets.ToggleButton(description="play")
        timer = widgets.Play(interval=1500, show_repeat=False, layout={"display": "none"})
        for target in text_box, timer:
            widgets.dlink((self.step, "max"), (target, "max"))
        # Unlike one two-way link, these update the text box if `draw_state` clamps a typed step.
        widgets.dlink((self.step, "value"), (text_box, "value"))
        widgets.dlink((text_box, "value"), (self.step, "value"))
        self.step_link = widgets.jslink((self.step, "value"), (timer, "value"))
        self.play_link = widgets.jslink((self.play, "value"), (timer, "playing"))
        slider = widgets.HBox([self.step, text_box]).add_class("kd-number").add_class("kd-wide")
        self.stepper = [slider, timer, self.play, self.previous, self.next]
        self.jumps: dict[widgets.Button, Callable[[], int | None]] = {}
        self.step.observe(lambda _: self.apply_change() if self.children else None, "value")

    def create_step_button(self, label: str, get_step: Callable[[], int | None]) -> widgets.Button:
        return self.create_button(label, lambda: setattr(self.step, "value", get_step() or 0))

    def add_jump(self, label: str, get_step: Callable[[], int | None]) -> widgets.Button:
        """Add a button that goes to `get_step()`, and is hidden while that is None."""
        button = self.create_step_button(label, get_step)
        self.jumps[button] = get_step
        self.stepper.append(button)
        return button

    def set_steps(self, count: int, start: int | None = None) -> None:
        """Set the step count and go to `start` (-1 is the last).

        If `start` is None, keep the current step, or the last step if that is the current one.
        """
        if start is None:
            start = -1 if self.step.value == self.step.max else self.step.value
        self.step.max = count - 1
        self.step.value = start if start >= 0 else count + start

    @abstractmethod
    def draw_step(self, index: int, /) -> tuple[str, str]:
        """Like `draw_state`, for the step at `index`."""

    @override
    def draw_state(self) -> tuple[str, str]:
        for button, get_step in self.jumps.items():
            button.layout.display = "none" if get_step() is None else None
        return self.draw_step(self.step.value)

    def create_slide(self, index: int) -> export.Slide:
        return {"step": index, "frame": export.capture_frame(self.picture, *self.draw_step(index))}

    def sample_steps(self, max_count: int) -> Iterator[int]:
        """Yield up to `max_count` evenly spaced step indices, then restore the picture."""
        try:
            yield from map(int, np.unique(np.linspace(0, self.step.max, max_count).round()))
        finally:
            self.draw_state()

    @override
    def page(self) -> str:
        """Return a self-contained web page with all steps, which opens at the current one."""
        return export.render_slideshow(
            self.picture,
            self.caption_width,
            [self.create_slide(index) for index in self.sample_steps(MAX_SLIDES)],
            start=self.step.value,
            jumps=[(b.description, i) for b, get in self.jumps.items() if (i := get()) is not None],
        )

    @override
    def save(self, path: str | Path) -> None:
        """Write all steps if `path` ends in .html or .gif, and otherwise the current one."""
        if Path(path).suffix.lower() != ".gif":
            return super().save(path)
        steps = self.sample_steps(MAX_GIF_FRAMES)
        sentences, images = zip(
            *((self.draw_step(i)[0], self.picture.render_image()) for i in steps)
        )
        captions = [self.picture.wrap_caption(sentence) for sentence in sentences]
        line_count = max(4, *map(len, captions))  # all frames of a GIF have the same size
        frames = [
            append_caption(image, lines, line_count) for image, lines in zip(images, captions)
        ]
        export.write_gif(path, frames, sentences)
