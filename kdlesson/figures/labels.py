"""Label placement without overlaps. Sizes and offsets are in typographic points."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from matplotlib.transforms import offset_copy
from numpy.typing import ArrayLike

from kdlesson.figures.style import INK, TOP_ZORDER, Style
from kdlesson.geometry import Point

DIRECTIONS = np.array([(1, 1), (-1, 1), (1, -1), (-1, -1), (1, 0), (-1, 0), (0, 1), (0, -1)])
LABEL_BACKGROUND = {"fc": "white", "lw": 0, "pad": 0.5}
CLEARANCE = 7  # around a marker, for the rings that highlight it


@lru_cache(1000)
def measure_half_size(text: str, font_size: float) -> np.ndarray:
    """Return half the width and height of `text`, with a margin."""
    font, lines = FontProperties(size=font_size), text.split("\n")
    width = max(text_to_path.get_text_width_height_descent(s, font, False)[0] for s in lines)
    return np.array([width / 2 + 1, len(lines) * font_size * 0.6])


class NodeLabel(NamedTuple):
    """A label below a node of the tree diagram."""

    position: Point
    text: str
    font_size: float
    is_vertical: bool = False


def can_fit_labels(axes: Axes, labels: Sequence[NodeLabel]) -> bool:
    """Return whether `labels` avoid each other, each other's nodes and the edges of `axes`."""
    scale = 72 / axes.figure.dpi
    anchors = axes.transData.transform([label.position for label in labels]) * scale
    half = np.array(
        [measure_half_size(x.text, x.font_size)[:: -1 if x.is_vertical else 1] for x in labels]
    )
    low, high = anchors - half * (1, 2) - (0, CLEARANCE + 2), anchors + half * (1, 0) + (0, 4)
    overlaps = ((low[:, None] < high) & (low < high[:, None])).all(axis=2).sum() - len(labels)
    left, bottom, right, _ = np.multiply(axes.bbox.extents, scale)
    return not overlaps and bool((low >= (left, bottom)).all() and (high[:, 0] <= right).all())


def add_node_label(axes: Axes, label: NodeLabel) -> None:
    """Add `label` on a white background, which hides the edges behind it."""
    axes.text(
        label.position[0],
        label.position[1],
        label.text,
        transform=offset_copy(
            axes.transData, axes.get_figure(root=True), 0, -CLEARANCE - 3, "points"
        ),
        size=label.font_size,
        rotation=90 * label.is_vertical,
        color=INK,
        ha="center",
        va="top",
        zorder=TOP_ZORDER,
        bbox=LABEL_BACKGROUND,
    )


def add_point_labels(
    axes: Axes,
    points: Sequence[Point],
    texts: Sequence[str],
    segments: ArrayLike = (),
    font_size: float = 9.5,
    background: Style | None = None,
) -> None:
    """Label the first `len(texts)` points, each on the side that crosses the fewest `segments`.

    A label is omitted if on every side it would overlap something, or read as another point's.
    """
    axes.apply_aspect()  # the placement needs the final scale
    scale = 72 / axes.figure.dpi
    centers = axes.transData.transform(points) * scale
    occupied = np.hstack([centers - CLEARANCE + 1, centers + CLEARANCE - 1])
    ends = axes.transData.transform(np.reshape(segments, (-1, 2))) * scale
    samples = np.linspace(ends[::2], ends[1::2], 60).reshape(-1, 2)
    frame = np.multiply(axes.bbox.extents, scale)
    for (x, y), center, text in zip(points, centers, texts):
        half = measure_half_size(text, font_size)
        offsets = DIRECTIONS * (half + CLEARANCE / np.hypot(*DIRECTIONS.T)[:, None] + 1.5)
        low, high = (center + offsets - half)[:, None], (center + offsets + half)[:, None]
        blocked = ((low < occupied[:, 2:]) & (high > occupied[:, :2])).all(axis=2).any(axis=1)
        blocked |= ((low < frame[:2]) | (high > frame[2:])).any(axis=(1, 2))
        crossings = ((low < samples) & (samples < high)).all(axis=2).sum(axis=1)
        distances = np.linalg.norm((low + high) / 2 - centers, axis=2)
        nearest_distances = distances[:, : len(texts)].min(axis=1)
        is_ambiguous = nearest_distances < np.hypot(*offsets.T) - 0.01  # another point is nearer
        blocked |= is_ambiguous & (nearest_distances < 3 * CLEARANCE)
        # An unlabeled point is a query: prefer sides far from it, and so from its ball.
        query_distances = distances[:, len(texts) :].sum(axis=1)
        best = np.lexsort([-query_distances, is_ambiguous, crossings, blocked])[0]
        if not blocked[best]:
            dx, dy = offsets[best]
            occupied = np.vstack([occupied, np.hstack([low[best], high[best]])])
            axes.text(
                x,
                y,
                text,
                transform=offset_copy(axes.transData, axes.get_figure(root=True), dx, dy, "points"),
                size=font_size,
                color=INK,
                ha="center",
                va="center",
                parse_math=False,
                bbox=background,
            )
