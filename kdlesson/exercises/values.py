"""Comparison and formatting of the values that a learner's function returns, of any type."""

import math
import re
import reprlib
from collections.abc import Iterable
from itertools import islice
from numbers import Real
from types import UnionType
from typing import Any

import numpy as np

from kdlesson.build import Node
from kdlesson.geometry import Point

MAX_RESULT_LENGTH = 20_000  # above any case's size; judging millions of items is slow
SEQUENCE_TYPES, NUMBER_TYPES = list | tuple | np.ndarray, float | int | Real  # built once: hot path


def is_sequence(value: Any) -> bool:
    return isinstance(value, SEQUENCE_TYPES) and getattr(value, "ndim", 1) > 0


def is_point(value: Any) -> bool:
    return type(value) is tuple and all(type(x) in (int, float) for x in value)


def is_oversized(result: Any) -> bool:
    return is_sequence(result) and len(result) > MAX_RESULT_LENGTH


def require_type[T](result: T, expected_type: type | UnionType) -> T:
    """Return `result`, or raise TypeError, which `check` reports as a malformed result."""
    if not isinstance(result, expected_type):
        raise TypeError(f"result must be {expected_type}, not {type(result)}")
    return result


def to_point(value: Any) -> Point:
    """Convert a tuple, list or array of numbers to a point, or raise TypeError."""
    if not is_sequence(value) or not all(isinstance(x, NUMBER_TYPES) for x in value):
        raise TypeError(f"Expected a sequence of numbers, got {type(value).__name__}.")
    return tuple(map(float, value))


def remove_placeholders(values: Any) -> list[Any]:
    """Drop each None or empty sequence, as left in a list that was preallocated to length K."""
    return [v for v in values if v is not None and not (is_sequence(v) and len(v) == 0)]


def is_equivalent(a: Any, b: Any) -> bool:
    """Compare within rounding error, treating tuples, lists and arrays alike."""
    if isinstance(a, NUMBER_TYPES) and isinstance(b, NUMBER_TYPES):
        return math.isclose(a, b, rel_tol=1e-9, abs_tol=1e-12)
    if is_sequence(a) and is_sequence(b):
        return len(a) == len(b) and all(map(is_equivalent, a, b))
    return not is_sequence(a) and not is_sequence(b) and bool(a == b)


class TruncatedRepr(reprlib.Repr):
    def __init__(self, digits: int) -> None:
        super().__init__(maxlevel=4, maxlist=12, maxtuple=12, maxstring=80, maxother=80)
        self.digits = digits

    def repr1(self, value: Any, level: int) -> str:
        if isinstance(value, np.ndarray | np.generic):
            value = value.tolist()
        if isinstance(value, float):
            return f"{value:.{self.digits}g}"
        if isinstance(value, Node):
            return f"Node({self.repr1(value.point, level - 1)}, axis={self.repr1(value.axis, 1)})"
        if type(value).__repr__ is object.__repr__ and hasattr(value, "__dict__") and level > 0:
            fields = (f"{name}={self.repr1(x, level - 1)}" for name, x in vars(value).items())
            return f"{type(value).__name__}({', '.join(fields)})"
        return super().repr1(value, level)

    def repr_dict(self, value: dict[Any, Any], level: int) -> str:
        """Keep the order of the items, which may be the bug. reprlib would sort them."""
        pairs = list(islice(value.items(), self.maxdict if level > 0 else 0))
        items = [": ".join(self.repr1(each, level - 1) for each in pair) for pair in pairs]
        return "{" + ", ".join(items + ["..."] * (len(value) > len(pairs))) + "}"


def format_value(value: Any, digits: int = 7) -> str:
    """Return a truncated repr without memory addresses, with `digits` significant digits."""
    return strip_addresses(TruncatedRepr(digits).repr(value))


def format_distinct_value(value: Any, others: list[Any]) -> str:
    """Format `value`, in full precision if it would otherwise equal the text of any of `others`."""
    return (
        format_literal(value)
        if format_value(value) in map(format_value, others)
        else format_value(value)
    )


def count_display_digits(numbers: Iterable[float]) -> int:
    """Return the fewest significant digits, from 4, that keep distinct `numbers` distinct."""
    distinct = {f"{x:.12g}": x for x in numbers}.values()
    return next(n for n in range(4, 13) if len({f"{x:.{n}g}" for x in distinct}) == len(distinct))


def strip_addresses(text: str) -> str:
    return re.sub(r" at 0x[0-9a-fA-F]+", "", text)


def format_literal(value: Any) -> str:
    """Return Python source that evaluates to `value`."""
    if isinstance(value, Node):
        children = [(side, getattr(value, side)) for side in ("left", "right")]
        keywords = "".join(f", {side}={format_literal(child)}" for side, child in children if child)
        return f"Node({value.point!r}, {value.axis}{keywords})"
    if isinstance(value, np.ndarray):
        return f"np.array({format_literal(value.tolist())})"
    if isinstance(value, list | tuple):
        items = ", ".join(map(format_literal, value))
        return f"[{items}]" if isinstance(value, list) else f"({items}{',' * (len(value) == 1)})"
    if isinstance(value, float) and not math.isfinite(value):
        return f'float("{value}")'
    return repr(value.item() if isinstance(value, np.generic) else value)
