"""Argument validation: each function returns normalized values, or raises a specific error."""

from kdlesson.validation.frames import get_column_names
from kdlesson.validation.parameters import check_choice, check_k, check_p, check_radius
from kdlesson.validation.points import (
    FloatArray,
    IndexArray,
    as_box,
    as_points,
    as_queries,
    as_query,
)

__all__ = [
    "FloatArray",
    "IndexArray",
    "as_box",
    "as_points",
    "as_queries",
    "as_query",
    "check_choice",
    "check_k",
    "check_p",
    "check_radius",
    "get_column_names",
]
