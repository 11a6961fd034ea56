"""Decision regions, and the vote at one query."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from contourpy import contour_generator
from matplotlib import rc_context
from matplotlib.colors import to_rgb
from matplotlib.patches import PathPatch, Polygon
from matplotlib.path import Path
from numpy.typing import ArrayLike

from kdlesson.figures import style
from kdlesson.figures.artists import (
    add_axes,
    add_boxes,
    add_line,
    add_segments,
)
from kdlesson.figures.fonts import choose_label
from kdlesson.figures.picture import Picture

# The first two colors and shapes are those of style.CLASS_MARKERS.
CLASS_COLORS = [
    style.VERMILION,
    style.SKY,
    style.YELLOW,
    style.GREEN,
    style.ORANGE,
    style.BLUE,
    style.GRAY,
]
MARKERS = [style.create_marker(s, 8, style.INK, c, 0.4) for s, c in zip("^soDvPX", CLASS_COLORS)]
NEIGHBOR_LINE = {"color": style.INK, "lw": 0.9}
LEGEND = {
    "query": style.QUERY,
    "to a neighbor": NEIGHBOR_LINE,
    "ball": style.BALL,
    "split, if shown": style.SPLIT,
}


def compute_tint(color: str) -> tuple[float, ...]:
    return tuple(1 - 0.28 * (1 - np.array(to_rgb(color))))


class RegionsPicture(Picture):
    """2-D `points` over the regions on `grid`. `codes` are their indices into `labels`."""

    @rc_context(style.RC_PARAMS)
    def __init__(
        self,
        points: np.ndarray,
        codes: np.ndarray,
        labels: Sequence[str],
        feature_names: Sequence[str],
        grid: np.ndarray,
    ) -> None:
        self.points, self.codes, self.grid = points, codes, grid
        names = [choose_label(label, f"label {i}", 28) for i, label in enumerate(labels, 1)]
        x, y = (choose_label(name, f"feature {i}", 40) for i, name in enumerate(feature_names, 1))
        tally_height = max(1.5, 0.4 * len(names))  # inches
        alt = "Decision regions, and the vote at the query"
        super().__init__((7.8, tally_height + 3.45), alt, LEGEND)
        self.plane = add_axes(
            self.figure,
            (0.8, tally_height - 0.1, 3.1, 3.1),
            title="The decision regions",
            xlabel=x,
            ylabel=y,
            xlim=grid[0, [0, -1], 0],
            ylim=grid[[0, -1], 0, 1],
            tick_size=9,
            max_tick_intervals=6,
        )
        self.close_up = add_axes(
            self.figure,
            (4.25, tally_height + 1, 3.4, 2),
            title="The K nearest neighbors, close up",
            xlim=(-3.4 / 2, 3.4 / 2),
            ylim=(-1, 1),
            xticks=[],
            yticks=[],
        )
        self.tally = add_axes(
            self.figure,
            (4.25, 0.6, 3.4, tally_height),
            title="The vote, one block for each neighbor",
            xlim=(0, 1),
            ylim=(max(3, len(names)), 0),
            xticks=[0, 0.5, 1],
            xticklabels=["none", "half", "all"],
            yticks=[],
        )
        for code, name in enumerate(names):  # the rows of the tally are the legend of the points
            add_line(self.tally, MARKERS[code], [(0.045, code + 0.29)])
            self.tally.text(0.09, code + 0.29, name, va="center_baseline", size=9.5)
        hints = [f"as in row {np.argmax(codes == code)}" for code in range(len(labels))]
        sources = zip([*labels, *feature_names], [*hints, "the first column", "the second column"])
        self.placeholders = {
            name: source for name, source in zip([*names, x, y], sources) if name != source[0]
        }

    def create_region(self, code: int, predictions: np.ndarray) -> PathPatch:
        """Create the patch that covers the grid points whose entry of `predictions` is `code`."""
        x, y = self.grid.transpose(2, 0, 1)
        generator = contour_generator(x, y, predictions == code, fill_type="OuterCode")
        contours: Any = generator.filled(0.5, 2)  # its type depends on fill_type
        path = Path.make_compound_path(*map(Path, *contours))
        return PathPatch(path, fc=compute_tint(CLASS_COLORS[code]), ec=style.INK, lw=0.5)

    def show_regions(self, patches: Sequence[PathPatch], splits: ArrayLike) -> None:
        """Replace the foreground with `patches`, from `create_region`, and `splits`."""
        self.clear_foreground()
        for patch in patches:
            self.plane.add_artist(patch)
        add_segments(self.plane, style.SPLIT | {"lw": 0.6}, splits)

    def add_vote(
        self, query: np.ndarray, rows: np.ndarray, weights: np.ndarray, ball: np.ndarray
    ) -> None:
        """Add the neighbors at `rows`, nearest first, whose `weights` sum to 1."""
        extent = self.grid[-1, -1] - self.grid[0, 0]
        scale = extent * max(0.02, 1.5 * abs((self.points[rows] - query) / extent).max())
        neighbors = (self.points[rows] - query) / scale
        for axes, center, ends, outline in (
            (self.plane, query, self.points[rows], ball),
            (self.close_up, np.zeros(2), neighbors, (ball - query) / scale),
        ):
            axes.add_artist(Polygon(outline, **style.BALL))
            add_segments(axes, NEIGHBOR_LINE, [(center, end) for end in ends])
        add_line(self.close_up, style.QUERY, [(0, 0)])  # first, so that it hides no neighbor
        # Larger markers would cover the region of a single point.
        size = {"ms": min(6, max(2, 60 / len(self.points) ** 0.5)), "mew": 0.25}
        for code, (marker, color) in enumerate(zip(MARKERS, CLASS_COLORS)):
            is_voter = self.codes[rows] == code
            add_line(self.plane, marker | size, self.points[self.codes == code])
            add_line(self.close_up, marker, neighbors[is_voter])
            intervals = pairwise(np.cumsum([0, *weights[is_voter]]))
            blocks = [(left, code + 0.54, right, code + 0.9) for left, right in intervals]
            add_boxes(self.tally, {"fc": color, "ec": style.INK, "lw": 0.6}, blocks)
        add_line(self.plane, style.QUERY, [query])
