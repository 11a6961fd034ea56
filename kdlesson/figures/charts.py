"""Line charts of values that a lesson has computed."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from kdlesson.figures.artists import shorten_tick_labels
from kdlesson.figures.grid import GridPicture
from kdlesson.figures.picture import Picture
from kdlesson.figures.style import (
    GRAY,
    INK,
    LIGHT_GRAY,
    VERMILION,
    Style,
    create_marker,
)

CURVE_STYLES: list[Style] = [
    create_marker("o", 5.5, INK, INK) | {"ls": "-", "color": INK},
    create_marker("D", 7.5, VERMILION, "none", 1.5) | {"ls": "--", "color": VERMILION},
    create_marker("^", 6, GRAY, GRAY) | {"ls": ":", "color": GRAY},
]


class Chart(GridPicture):
    """Named `curves`, each of (x, y) pairs in any order, over a grid. `x` and `y` name the axes."""

    def __init__(
        self,
        curves: Mapping[str, ArrayLike],
        x: str,
        y: str,
        styles: Sequence[Style] = CURVE_STYLES,
    ) -> None:
        if not 1 <= len(curves) <= len(styles):
            raise ValueError(f"curves must hold 1 to {len(styles)} curves, not {len(curves)}.")
        super().__init__(
            [""],
            dict(zip(curves, styles)),
            size=(3.7, 2.8),
            margins=(0.85, 0.52, 0.25, 0.22),  # at the top, for a multiplier such as 1e7
            alt=f"A chart of {y} against {x}: {'; '.join(curves)}",
            xlabel=x,
            ylabel=y,
        )
        (self.axes,) = self.panels
        self.axes.grid(color=LIGHT_GRAY, lw=0.6)
        for curve, curve_style in zip(curves.values(), styles):
            self.axes.plot(*zip(*sorted(np.asarray(curve).tolist())), **curve_style)
        shorten_tick_labels(self.axes)


def set_log_x_axis(axes: Axes, ticks: Sequence[float]) -> None:
    """Label the sorted `ticks`, or every n-th of them if adjacent labels would overlap."""
    if min(ticks, default=1) <= 0:
        raise ValueError(f"The x axis is logarithmic, so every x must be positive, not {ticks[0]}.")
    axes.set_xscale("log")
    axes.minorticks_off()
    for stride in range(1, len(ticks) + 1):
        axes.set_xticks(ticks[::stride], [f"{tick:,}" for tick in ticks[::stride]])
        boxes = [label.get_window_extent() for label in axes.get_xticklabels()]
        if all(left.padded(8).x1 < right.x0 for left, right in pairwise(boxes)):
            break


def draw_curves(
    curves: Mapping[str, Mapping[float, float]],
    x: str,
    y: str,
    from_zero: bool = True,
    errors: Mapping[str, Mapping[float, float]] = frozendict(),
) -> Picture:
    """Draw up to three `curves`, given as {name: {x: y}}, over a logarithmic x axis.

    `errors`, given as {name: {x: error}}, adds a bar from y - error to y + error.
    """
    chart = Chart({name: list(curve.items()) for name, curve in curves.items()}, x, y)
    for name, bars in errors.items():
        centers = [curves[name][tick] for tick in bars]
        chart.axes.errorbar(
            list(bars), centers, list(bars.values()), fmt="none", ecolor=INK, capsize=3
        )
    set_log_x_axis(chart.axes, sorted({tick for curve in curves.values() for tick in curve}))
    if from_zero:
        chart.axes.set_ylim(0, 1.05 * chart.axes.get_ylim()[1])
    return chart
