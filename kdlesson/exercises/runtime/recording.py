"""Records one call of learner code: its nested calls, lines and variables."""

import dis
import linecache
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from sys import monitoring
from types import CodeType, FrameType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from kdlesson.build import Node
from kdlesson.exercises.runtime.instrumented_tree import SLOTS, InstrumentedTree
from kdlesson.exercises.runtime.limits import (
    is_call_monitored,
    is_learner_code,
    list_current_frames,
    register_callbacks,
    run_with_limits,
)
from kdlesson.exercises.values import format_value, is_point
from kdlesson.geometry import Point

MAX_SCANNED_ITEMS = 50  # per container; this bounds the time that a recording takes

VARIABLE_DIGITS = 4  # significant digits
CALL_EVENTS = monitoring.events.PY_START, monitoring.events.PY_RETURN
LINE_EVENTS = *CALL_EVENTS, monitoring.events.LINE

NUMBER_TYPES = float, int, np.number  # not numbers.Real, which is slow to test


class Line(NamedTuple):
    code: CodeType
    number: int

    @property
    def text(self) -> str:
        """The source line, or "" if the source is unavailable."""
        return linecache.getline(self.code.co_filename, self.number).strip()


class Value(NamedTuple):
    """An object, with its `text` and the `points` that it contained when it was recorded."""

    reference: object
    text: str
    points: set[Point]


class FrameState(NamedTuple):
    line: Line
    variables: dict[str, Value]


type Snapshot = list[FrameState]  # the learner's frames, innermost first


@dataclass(eq=False)
class Call:
    """One call of a learner function."""

    code: CodeType
    arguments: dict[str, Value]
    caller: Call | None
    site: Line  # the caller's line, or without a caller the function's own first line
    site_index: int  # of the last step before the call
    result: Value | None = None  # None if the call raised
    step_indices: list[int] = field(default_factory=list)  # of this frame's own steps
    subcalls: list[Call] = field(default_factory=list)

    @property
    def is_recursive(self) -> bool:
        return bool(self.caller and self.caller.code is self.code)


class Step(NamedTuple):
    """The state at a call, before a line, or at a `return` or `yield`, which sets `result`."""

    snapshot: Snapshot  # the frame of `call`, then that of its caller, if any
    result: Value | None
    call: Call

    @property
    def frame(self) -> FrameState:
        """The frame that runs next: after a return, the caller's."""
        return self.snapshot[-1 if self.result else 0]

    @property
    def running_call(self) -> Call:
        """The call of `frame`."""
        return self.result and self.call.caller or self.call


@lru_cache
def list_global_names(code: CodeType) -> list[str]:
    """List the globals that `code` uses. `co_names` would also include attribute names."""
    return [
        instruction.argval
        for instruction in dis.get_instructions(code)
        if instruction.opname in ("LOAD_GLOBAL", "STORE_GLOBAL")
    ]


def get_variables(frame: FrameType) -> dict[str, object]:
    """Return the frame's locals and the globals that it uses, except functions and modules."""
    names = list_global_names(frame.f_code)
    used_globals = {name: frame.f_globals[name] for name in names if name in frame.f_globals}
    return {
        name: value
        for name, value in (dict(frame.f_locals.items()) | used_globals).items()
        if name.isidentifier()
        and not name.startswith("__")
        and not (callable(value) or isinstance(value, ModuleType))
    }


def find_points(value: Any, max_depth: int = 4) -> set[Point]:
    """Find the points in a node, a container, or an object's attributes."""
    if isinstance(value, Node):
        value = SLOTS["point"].__get__(value)
    if isinstance(value, dict):
        value = [*islice(value, MAX_SCANNED_ITEMS), *islice(value.values(), MAX_SCANNED_ITEMS)]
    elif hasattr(value, "__dict__") and not isinstance(value, (tuple, list)):
        value = list(vars(value).values())
    is_array = isinstance(value, np.ndarray) and value.ndim > 0
    if not max_depth or not (is_array or isinstance(value, (tuple, list, set, deque))):
        return set()
    items = tuple(islice(value, 2 * MAX_SCANNED_ITEMS))  # a dict has keys and values
    nested = [item for item in items if not isinstance(item, NUMBER_TYPES)]
    points = {point for item in nested for point in find_points(item, max_depth - 1)}
    return points if nested else {items}


def is_quotable(code: CodeType) -> bool:
    """A lambda has no line of its own to quote, and generated code has no source."""
    return not code.co_name.startswith("<") and code.co_filename != "<string>"


@lru_cache
def capture_points(*points: Point) -> Value:
    """Capture a list of `points`. Most steps leave a list unchanged, and formatting it is slow."""
    return Value(list(points), format_value(list(points), VARIABLE_DIGITS), set(points))


@lru_cache(maxsize=1024)
def capture_constant(value: object) -> Value:
    return Value(value, format_value(value, VARIABLE_DIGITS), find_points(value))


@lru_cache(maxsize=1024)
def capture_node(node: Node, point: Point, axis: int) -> Value:
    """Capture `node`. Its fields are parameters so that a change of one is a cache miss."""
    return Value(node, format_value(node, VARIABLE_DIGITS), {point})


def capture_value(value: object) -> Value:
    if type(value) is list and all(map(is_point, value)):
        return capture_points(*value)
    if type(value) is int or is_point(value):
        return capture_constant(value)
    if type(value) is Node and is_point(value.point) and type(value.axis) is int:
        return capture_node(value, value.point, value.axis)
    copy = value.copy() if isinstance(value, list | np.ndarray) else value
    return Value(copy, format_value(value, VARIABLE_DIGITS), find_points(value))


def take_snapshot(frames: list[tuple[FrameType, int]]) -> Snapshot:
    return [
        FrameState(
            Line(frame.f_code, line_number),
            {name: capture_value(value) for name, value in get_variables(frame).items()},
        )
        for frame, line_number in frames
    ]


def take_display_snapshot(tree: InstrumentedTree) -> Snapshot:
    """Capture the innermost learner frame and its callers, as far as a recursive call."""
    frames = list_current_frames()
    codes = [frame.f_code for frame, _ in frames]
    frame_count = next((i for i, code in enumerate(codes) if code in codes[:i]), None)
    tree.is_paused = True  # formatting a node reads its point, which is not the learner's access
    snapshot = take_snapshot(frames[:frame_count])
    tree.is_paused = False
    return snapshot


class Recording:
    """The calls within `function(*args)`, with a step at each of the monitoring `events`."""

    def __init__(
        self,
        function: Callable[..., Any],
        args: tuple[Any, ...],
        max_lines: int,
        events: tuple[int, ...],
    ) -> None:
        self.args = args
        self.calls: dict[FrameType, Call] = {}  # in call order
        self.steps: list[Step] = []
        with register_callbacks(dict.fromkeys(events, self.on_event)) as tool_id:
            monitoring.set_events(tool_id, sum(events))
            self.result = run_with_limits(function, args, max_lines)

    def on_event(self, code: CodeType, _: int, *values: object) -> None:
        """Handle a monitoring event. `values` is empty, or holds the returned or yielded value."""
        if not (is_quotable(code) and is_learner_code(code) and is_call_monitored()):
            return
        frames = [each for each in list_current_frames() if is_quotable(each[0].f_code)][:2]
        frame, snapshot = frames[0][0], take_snapshot(frames)
        if frame not in self.calls:
            arguments = {
                name: value
                for name, value in snapshot[0].variables.items()
                if name in code.co_varnames
                and (name != "self" or isinstance(value.reference, Node | None))
            }
            caller = self.calls.get(frames[-1][0])
            self.calls[frame] = Call(
                code, arguments, caller, snapshot[-1].line, len(self.steps) - 1
            )
            if caller:
                caller.subcalls.append(self.calls[frame])
        self.calls[frame].result = capture_value(*values) if values else None
        self.add_step(Step(snapshot, self.calls[frame].result, self.calls[frame]))

    def add_step(self, step: Step) -> None:
        step.call.step_indices.append(len(self.steps))
        self.steps.append(step)
