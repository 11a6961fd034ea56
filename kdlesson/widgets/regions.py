"""The explorer of a classifier's decision regions."""

import re
from functools import lru_cache
from html import escape

import numpy as np
from numpy.typing import ArrayLike

from kdlesson.classifier import KNNClassifier
from kdlesson.figures.layout import TreeLayout, compute_ball_outline
from kdlesson.figures.panels import check_point_count
from kdlesson.figures.regions import CLASS_COLORS, RegionsPicture
from kdlesson.formatting.html import render_facts
from kdlesson.formatting.numbers import (
    count_distinguishing_digits,
    format_number,
    format_point,
    truncate_items,
)
from kdlesson.geometry import Point
from kdlesson.regions import Regions, create_grid
from kdlesson.validation import (
    FloatArray,
    IndexArray,
    as_points,
    as_query,
    check_k,
    get_column_names,
)
from kdlesson.voting import (
    WEIGHTS,
    compute_vote_shares,
    compute_vote_weights,
    find_leading_classes,
)
from kdlesson.widgets.base import Explorer
from kdlesson.widgets.controls import (
    create_checkbox,
    create_count_slider,
    create_dropdown,
    create_p_slider,
)

DEFAULT_MAX_K = 25  # the search time of the grid grows with the range of the K slider
MAX_GRID_NEIGHBORS = 10_000_000
MAX_CACHED_REGIONS = 8  # each holds the neighbors of the whole grid, for one p and scaling
MAX_FEATURE_VALUE = 1e150  # the scaler squares its input


def format_label(label: object) -> str:
    """Prefix a numeric `label`, to distinguish it from the vote counts."""
    return f"class {label}" if re.fullmatch(r"[-+.\d]+", str(label)) else str(label)


def check_grid_inputs(points: FloatArray, k: int, resolution: int) -> None:
    if (d := points.shape[1]) != 2:
        raise ValueError(f"X must have 2 features, not {d}. Select two with X[[..., ...]].")
    check_point_count(len(points))
    if abs(points).max() > MAX_FEATURE_VALUE:
        raise ValueError(f"X must be within ±{MAX_FEATURE_VALUE:g} to be scaled. Change the unit.")
    if resolution not in range(2, 501):
        raise ValueError(f"resolution must be an integer from 2 to 500, not {resolution!r}.")
    if (count := check_k(k, len(points)) * resolution**2) > MAX_GRID_NEIGHBORS:
        raise ValueError(f"k × resolution² must be at most {MAX_GRID_NEIGHBORS:,}, not {count:,}.")


class RegionsExplorer(Explorer[RegionsPicture]):
    """The predictions of KNNClassifier over the plane of two features, and the vote at `query`.

    The regions are computed on a grid of `resolution` × `resolution` points.
    """

    def __init__(
        self,
        X: ArrayLike,
        y: ArrayLike,
        query: Point | None = None,
        k: int = 5,
        p: float = 2,
        weights: str = "uniform",
        standardize: bool = True,
        resolution: int = 100,
    ) -> None:
        self.points, columns = as_points(X).copy(), get_column_names(X)
        check_grid_inputs(self.points, k, resolution)
        model = KNNClassifier(k, p, weights, compiled=False).fit(self.points, y)
        self.labels, self.codes = list(map(format_label, model.classes_)), model.codes_
        if (count := len(self.labels)) > len(CLASS_COLORS):
            raise ValueError(f"y must have at most {len(CLASS_COLORS)} labels, not {count}.")
        query = as_query(np.median(self.points, axis=0) if query is None else query, 2, columns)
        self.grid = create_grid(self.points, int(resolution))
        feature_names = columns if len(columns) == 2 else "xy"
        super().__init__(
            RegionsPicture(self.points, self.codes, self.labels, feature_names, self.grid)
        )
        self.get_regions = lru_cache(MAX_CACHED_REGIONS)(self.compute_regions)

        self.max_k = min(len(self.points), max(k, DEFAULT_MAX_K))
        self.k = create_count_slider("K", k, self.max_k)
        self.p = create_p_slider(p)
        self.p.slider.continuous_update = False  # each new p searches the whole grid
        self.weights = create_dropdown("weights", weights, WEIGHTS)
        self.standardize = create_checkbox("standardize", standardize)
        self.show_splits = create_checkbox("the tree's splits", False)
        self.add_query_control(query, self.picture.plane)
        self.update_regions()
        settings = [self.k, self.p, self.weights, self.standardize]
        self.bind_controls(*settings, self.show_splits, action=self.update_regions)
        self.lay_out(settings, [*self.bind_controls(self.query), self.show_splits])

    def compute_regions(self, p: float, standardize: bool) -> Regions:
        self.caption.value = "Finding the neighbors of every point of the grid…"
        return Regions(self.points, self.codes, self.grid, self.max_k, p, standardize)

    def update_regions(self) -> None:
        """Compute the parts of the picture that do not depend on the query."""
        self.regions = self.get_regions(self.p.value, self.standardize.value)
        codes = self.regions.predict_codes(self.k.value, self.weights.value)
        self.patches = [self.picture.create_region(code, codes) for code in np.unique(codes)]
        self.splits = self.compute_splits(self.regions) if self.show_splits.value else ()

    def draw_state(self) -> tuple[str, str]:
        query, scaler = np.array(self.query.value), self.regions.scaler
        distances, rows = self.regions.find_neighbors([query], self.k.value)
        ball = compute_ball_outline(scaler.transform([query]), distances[0, -1], self.p.value)
        self.picture.show_regions(self.patches, self.splits)
        vote_weights = compute_vote_weights(distances, self.weights.value)[0]
        self.picture.add_vote(query, rows[0], vote_weights, scaler.inverse_transform(ball))

        neighbors = [
            f"{self.labels[self.codes[i]]} at {format_number(distance)}"
            for i, distance in zip(rows[0], distances[0])
        ]
        facts = {"Neighbors, nearest first": ", ".join(truncate_items(neighbors, DEFAULT_MAX_K))}
        facts |= {name: text for name, (text, _) in self.picture.placeholders.items()}
        result = self.describe_vote(self.codes[rows], distances)
        details = render_facts({name: escape(text) for name, text in facts.items()})
        return f"At {format_point(query.tolist())} {result}", details

    def compute_splits(self, regions: Regions) -> FloatArray:
        """Return the endpoints of the tree's splits, in the original units."""
        frame = regions.scaler.transform([self.grid[0, 0], self.grid[-1, -1]]).ravel()
        splits = TreeLayout(regions.model.tree_.root, tuple(frame)).list_splits()
        return regions.scaler.inverse_transform(np.reshape(splits, (-1, 2)))

    def describe_vote(self, codes: IndexArray, distances: FloatArray) -> str:
        weights = self.weights.value
        shares = compute_vote_shares(codes, distances, len(self.labels), weights)[0]
        # Enough digits to distinguish the two largest shares.
        digits = count_distinguishing_digits(
            100 * np.unique(shares.round(9))[-2:], 2, format_number
        )
        tally = ", ".join(
            f"{(codes == code).sum()} for {self.labels[code]}"
            if weights == "uniform"
            else f"{shares[code]:.{digits - 2}%} for {self.labels[code]}"
            for code in sorted(dict.fromkeys(codes[0]), key=lambda code: -shares[code])
        )
        winner = self.labels[shares.argmax()]
        tied_classes = np.flatnonzero(find_leading_classes(shares))
        if len(tied_classes) > 1:
            first, second, *_ = sorted(distances[codes == code][0] for code in tied_classes)
            reason = "nearer member" if first < second else "earlier of the equally near rows"
            return f"the vote is {tally}. The tie goes to {winner}, which has the {reason}."
        return f"the vote is {tally}, so {winner} wins."
