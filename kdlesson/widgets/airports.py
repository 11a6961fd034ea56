"""The explorer of the airports nearest to a location."""

import math

import numpy as np

from kdlesson.datasets import airports
from kdlesson.figures.globe import GlobePicture, compute_planar_circle, compute_spherical_circle
from kdlesson.formatting.html import render_table
from kdlesson.formatting.numbers import format_number_pair, format_point
from kdlesson.geometry import Point
from kdlesson.globe import check_location, chord_to_km, convert_to_cartesian, unit_vector
from kdlesson.tree import KDTree
from kdlesson.validation import check_choice, check_k
from kdlesson.widgets.base import Explorer
from kdlesson.widgets.controls import (
    PointControl,
    create_count_slider,
    create_dropdown,
    create_float_slider,
)

DEGREES, UNIT_VECTORS = REPRESENTATIONS = "degrees", "unit vectors"
MAX_K = 100


class AirportExplorer(Explorer[GlobePicture]):
    """The `k` airports nearest to a (latitude, longitude), in a tree of degrees or unit vectors."""

    def __init__(self, place: Point, k: int = 1, points: str = UNIT_VECTORS) -> None:
        lat, lon = check_location(place)
        check_choice("points", points, REPRESENTATIONS)
        self.table = airports()
        if check_k(k, len(self.table)) > MAX_K:
            raise ValueError(f"k must be at most {MAX_K} for this explorer, not {k}.")
        self.degree_tree = KDTree(self.table[["lat", "lon"]])
        self.vector_tree = KDTree([convert_to_cartesian(*p) for p in self.degree_tree.points])
        super().__init__(GlobePicture(self.degree_tree.points))
        self.lat = create_float_slider("latitude", lat, -90, 90, compass="NS")
        self.lon = create_float_slider("longitude", lon, -180, 180, compass="EW")
        self.query = PointControl((lat, lon), [self.lat, self.lon])
        self.k = create_count_slider("K", k, max(k, 8))
        self.points = create_dropdown("tree of", points, REPRESENTATIONS)
        self.bind_clicks(lambda lon, lat: self.query.snap_to(lat, lon), self.picture.map)
        self.lay_out(self.bind_controls(self.query, self.k, self.points))

    def draw_state(self) -> tuple[str, str]:
        query, k, codes = self.query.value, self.k.value, self.table["iata"]
        _, (nearest,) = self.vector_tree.query([unit_vector(*query)], k)
        if self.points.value == DEGREES:
            distances, (rows,) = self.degree_tree.query([query], k)
            ball = compute_planar_circle(query, distances.max())
        else:
            rows, ball = nearest, compute_spherical_circle(query, self.compute_km(nearest[-1]))
        threshold = max(map(self.compute_km, rows)) - 1e-6  # so that a rounding tie is not a miss
        missed = [i for i in nearest if i not in rows and self.compute_km(i) < threshold]
        self.picture.update_artists(
            query, ball, {i: codes[i] for i in rows}, {i: codes[i] for i in missed}
        )
        table_rows = [
            [
                rank if rank <= k else "missed",
                ", ".join(self.table.loc[i, ["iata", "name", "country"]]),
                format_km(self.compute_km(i)),
            ]
            for rank, i in enumerate([*rows, *missed], 1)
        ]
        result = self.describe_result(rows, missed)
        sentence = f"For {format_point(query)} the tree of {self.points.value} finds {result}"
        return sentence, render_table(["Rank", "Airport", "km"], table_rows)

    def compute_km(self, row: int) -> float:
        """Return the great-circle distance from the query to the airport at `row`."""
        return chord_to_km(math.dist(unit_vector(*self.query.value), self.vector_tree.points[row]))

    def describe_result(self, rows: np.ndarray, missed: list[int]) -> str:
        codes = self.table["iata"]
        if missed:
            found = max(rows, key=self.compute_km)
            far, near = format_number_pair(
                self.compute_km(found), self.compute_km(missed[0]), 0, format_km
            )
            return f"{codes[found]}, {far} km away, and misses {codes[missed[0]]}, {near} km away."
        nearest = min(rows, key=self.compute_km)
        infix = f" {len(rows)}. The nearest of all is" if len(rows) > 1 else ":"
        return f"the nearest{infix} {codes[nearest]}, {self.compute_km(nearest):,.0f} km away."


def format_km(km: float, decimals: int = 0) -> str:
    return f"{km:,.{decimals}f}"
