"""Formats numbers, points and counts for display."""

import math
from collections.abc import Callable, Collection, Sequence

MAX_LITERAL_DIGITS = 10  # a number with more digits is treated as computed, not as a literal


def format_number(x: float, digits: int = 4) -> str:
    """Format x to `digits` significant digits, but 12345.6 is "12346" and not "1.235e+04"."""
    return f"{x:.0f}" if 10**digits <= abs(x) < 1e10 else f"{x:.{digits}g}".replace("inf", "∞")


def format_coordinate(x: float) -> str:
    """Format a literal in full, and a computed value to six digits or four decimal places."""
    if is_short_decimal(x):
        return format_number(x, MAX_LITERAL_DIGITS)
    integer_digits = len(f"{abs(x):.0f}")
    return format_number(x, min(max(6, integer_digits + 4), 15) if integer_digits <= 15 else 6)


def is_short_decimal(x: float) -> bool:
    return math.isclose(float(f"{x:.{MAX_LITERAL_DIGITS}g}"), x, rel_tol=1e-15)


def format_point(point: Sequence[float], digits: int | None = None) -> str:
    coordinates = (format_number(x, digits) if digits else format_coordinate(x) for x in point)
    return f"({', '.join(coordinates)})"


def is_close(a: float, b: float) -> bool:
    """Return whether a and b are equal within rounding error, as 10 - 9.6 and 4 - 3.6 are."""
    return math.isclose(a, b, rel_tol=1e-9)


def count_distinguishing_digits[T](
    values: Collection[T], min_digits: int, format_value: Callable[[T, int], str]
) -> int:
    """Return the smallest precision at which `format_value` keeps distinct `values` distinct."""
    sufficient = (
        digits
        for digits in range(min_digits, 17)
        if len({format_value(value, digits) for value in values}) == len(set(values))
    )
    return next(sufficient, 17)


def format_number_pair(
    a: float,
    b: float,
    min_digits: int = 4,
    format_value: Callable[[float, int], str] = format_number,
) -> tuple[str, str]:
    """Format a and b so that the strings are equal only if `is_close(a, b)`."""
    b = a if is_close(a, b) else b
    digits = count_distinguishing_digits([a, b], min_digits, format_value)
    return format_value(a, digits), format_value(b, digits)


def format_count(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def get_axis_name(axis: int, d: int) -> str:
    return "xyz"[axis] if d <= 3 else f"x{axis}"


def truncate_items(items: Sequence[str], max_count: int) -> list[str]:
    return (
        [*items[:max_count], f"… {len(items) - max_count:,} more"]
        if len(items) > max_count
        else list(items)
    )
