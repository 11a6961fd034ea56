"""Converts points and queries from any supported container to validated floats."""

import reprlib
from collections.abc import Collection, Iterator
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kdlesson.validation.frames import (
    MAX_COORDINATE,
    MAX_EXACT_INTEGER,
    Columns,
    check_frame,
    check_same_columns,
    describe_invalid_value,
)

type FloatArray = NDArray[np.float64]
type IndexArray = NDArray[np.intp]


def as_points(points: Any, name: str = "points") -> FloatArray:
    """Return `points` as an (n, d) float64 array. A float64 array is not copied."""
    if hasattr(points, "columns") and hasattr(points, "dtypes"):  # a KDTree has `columns` too
        check_frame(points)
        points = points.to_numpy(dtype=float)
    if isinstance(points, Iterator | set):
        points = list(points)
    if not is_row(points):
        raise TypeError(
            f"The {name} must be a list of points, such as [(2, 3), (5, 4)], an array or a "
            f"DataFrame, not {reprlib.repr(points)}."
        )
    if len(points) == 0:
        raise ValueError(f"There are no {name}: the input has no rows. Give at least one.")
    try:
        array = np.asanyarray(points)
    except ValueError:  # rows of unequal length
        array = np.empty(0)
    if array.ndim == 2 and array.size and array.dtype.kind in "biuf":
        if hasattr(array, "filled"):  # a masked array
            points = array = array.astype(float).filled(np.nan)
        floats = np.asarray(array, float)
        is_float_input = array is points and array.dtype.kind == "f"
        bound = MAX_COORDINATE if is_float_input else MAX_EXACT_INTEGER - 1
        if not np.einsum("ij,ij", floats, floats) < bound * bound:  # one pass, which NaN fails
            for i in np.flatnonzero(~(abs(floats) <= bound).all(axis=1)).tolist():
                as_point(points[i], name=f"Row {i} of the {name}")
        return floats
    # The slow path identifies the invalid row.
    rows = [as_point(row, name=f"Row {i} of the {name}") for i, row in enumerate(points)]
    for i, row in enumerate(rows):
        if len(row) != len(rows[0]):
            raise ValueError(
                f"The rows of the {name} have unequal lengths: row 0 has {len(rows[0])} "
                f"coordinates and row {i} has {len(row)}."
            )
    return np.array(rows)


def as_point(point: Any, name: str) -> tuple[float, ...]:
    if not is_row(point) or len(point) == 0 or getattr(point, "ndim", 1) > 1:
        raise TypeError(
            f"{name} is {reprlib.repr(point)}, but a point is a list of coordinates, such as "
            "(8.9, 4), or (8.9,) in one dimension. Several points are a list of those."
        )
    for x in point:
        if type(x) not in (float, int) or not abs(x) < MAX_EXACT_INTEGER:  # else it is valid
            value = x.item() if isinstance(x, np.number | np.bool_) else x
            if problem := describe_invalid_value(value):
                error_type = ValueError if isinstance(value, Real | Decimal) else TypeError
                raise error_type(f"{name} holds {reprlib.repr(value)}, {problem}.")
    return tuple(map(float, point))


def is_row(value: Any) -> bool:
    if isinstance(value, (tuple, list)):
        return True
    is_excluded = isinstance(value, str | bytes | dict | set | frozenset)
    return isinstance(value, Collection) and not is_excluded and getattr(value, "ndim", 1) > 0


def as_query(
    query: Any, d: int, columns: Columns = (), name: str = "The query"
) -> tuple[float, ...]:
    """Return `query` as a point of dimension d. `columns` are the tree's column names, if any."""
    point = as_point(query, name)
    if len(point) != d:
        raise ValueError(f"{name} has {len(point)} coordinates, but the points have {d}.")
    if columns and hasattr(query, "keys"):
        check_same_columns(query.keys(), columns)
    return point


def as_queries(queries: Any, d: int, columns: Columns = ()) -> FloatArray:
    array = as_points(queries, "queries")
    if array.shape[1] != d:
        raise ValueError(f"Each query has {array.shape[1]} coordinates, but the points have {d}.")
    if columns and hasattr(queries, "columns"):
        check_same_columns(queries.columns, columns)
    elif columns and isinstance(queries, list | tuple):
        as_query(queries[0], d, columns)  # it may be a DataFrame's row
    return array


def as_box(low: Any, high: Any, d: int, columns: Columns = ()) -> list[tuple[float, ...]]:
    low = as_query(low, d, columns, "The low corner")
    high = as_query(high, d, columns, "The high corner")
    for axis in range(d):
        if low[axis] > high[axis]:
            raise ValueError(f"On axis {axis}, low ({low[axis]}) exceeds high ({high[axis]}).")
    return [low, high]
