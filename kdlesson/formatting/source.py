"""Syntax-highlighted source listings."""

import inspect
from collections.abc import Callable
from html import escape
from types import ModuleType

lazy from pygments import highlight
lazy from pygments.formatters import HtmlFormatter
lazy from pygments.lexers import PythonLexer

from kdlesson.formatting.html import HtmlOutput


def show_source(*objects: Callable[..., object] | ModuleType, folded: str = "") -> HtmlOutput:
    """Display the source of `objects`. With `folded`, collapse it under that summary text."""
    return render_listing("\n\n".join(inspect.getsource(item) for item in objects), folded)


def render_listing(source: str, folded: str = "") -> HtmlOutput:
    # Pygments' default colors need a light background, also in a dark theme.
    formatter = HtmlFormatter(noclasses=True, nowrap=True)
    style = (
        "background-color:#f7f7f7;color:#222;padding:10px;margin:6px 0;line-height:1.35;"
        "white-space:pre;overflow-x:auto"  # wrapping would hide the indentation
    )
    html = f'<pre tabindex="0" style="{style}">{highlight(source, PythonLexer(), formatter)}</pre>'
    if folded:
        html = f"<details><summary>{escape(folded)}</summary>{html}</details>"
    return HtmlOutput(html, f"<{folded}>" if folded else source)
