"""Selection of the value that partitions an array at a given rank, by counting passes."""

from math import copysign, inf, sqrt, ulp

from kdlesson.fast.compiler import compile_inline
from kdlesson.fast.intrinsics import fast_max, fast_min, select_value
from kdlesson.validation import FloatArray

MIN_POSITIVE_FLOAT = ulp(0)


@compile_inline
def compute_bounds(values: FloatArray) -> tuple[float, float]:
    """Return the minimum and the maximum of `values`."""
    low, high = inf, -inf
    for i in range(len(values)):
        low, high = fast_min(low, values[i]), fast_max(high, values[i])
    return low, high


@compile_inline
def find_threshold(values: FloatArray, rank: int, low: float, high: float) -> float:
    """Return a number with the `rank` smallest `values` at or below it, and the rest at or above.

    `low` and `high` are the bounds of `values`. The method is regula falsi on the rank.
    """
    low_error, high_error = float(rank), float(len(values) - rank)  # in rank, at each bound
    iteration = 0
    while low < high:
        iteration += 1
        pivot = low + (high - low) * (low_error / (low_error + high_error))
        if iteration > 8 and iteration % 2:  # interpolation converges slowly on skewed data
            pivot = compute_geometric_midpoint(low, high)
        count, below, above = count_below(values, pivot if low < pivot < high else high, low, high)
        if count == rank:
            return below + (above - below) / 2
        # One bound moves. The less its error falls, the nearer the next pivot is to the other.
        error = float(abs(count - rank))
        if count < rank:
            low, low_error, high_error = above, error, high_error * low_error / (low_error + error)
        else:
            high, high_error, low_error = (
                below,
                error,
                low_error * high_error / (high_error + error),
            )
    return low


@compile_inline
def count_below(
    values: FloatArray, pivot: float, low: float, high: float
) -> tuple[int, float, float]:
    """Return the number of `values` below `pivot`, and the nearest value on each side of it."""
    count, below, above = 0, low, high
    for i in range(len(values)):
        value = values[i]
        count += value < pivot
        below = fast_max(below, select_value(value < pivot, value, low))
        above = fast_min(above, select_value(value < pivot, high, value))
    return count, below, above


@compile_inline
def compute_geometric_midpoint(low: float, high: float) -> float:
    """Bisect on a logarithmic scale, which reduces any interval to one float in about 64 steps."""
    if low < 0 < high:
        return 0.0
    return copysign(
        sqrt(max(abs(low), MIN_POSITIVE_FLOAT)) * sqrt(max(abs(high), MIN_POSITIVE_FLOAT)),
        low + high,
    )
