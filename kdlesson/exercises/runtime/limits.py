"""Enforces the line limit, recursion limit, timeout and memory limit on a call of learner code.

The line and recursion limits are deterministic, so the verdict does not depend on system load.
The timeout and the memory limit catch what they miss: lines that take ever longer to execute.
"""

import linecache
import logging
import os
import random
import sys
import time
import traceback
import tracemalloc
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass, field, replace
from enum import Enum, StrEnum
from functools import cache
from itertools import takewhile
from pathlib import Path
from sys import monitoring
from types import CodeType, FrameType
from typing import Any, NoReturn
from unittest.mock import patch

import numpy as np
lazy from IPython.utils.capture import capture_output

MAX_CALL_DEPTH = 500
TIMEOUT_SECONDS = 5
TIMEOUT_SECONDS_PER_LINE = 5e-6  # added to TIMEOUT_SECONDS for each executed line
MAX_MEMORY_BYTES = 200_000_000
MAX_INTEGER_BITS = 1_000_000
SAMPLE_INTERVAL_SECONDS = 0.01  # between checks of the timeout and the memory limit
MEMORY_TRACING_DELAY_SECONDS = 0.05  # tracemalloc slows allocation, so short calls run without it

CHECKER_DIRECTORY = Path(__file__).parents[1]
# In Pyodide the standard library is a zip file, which `sysconfig` does not list.
LIBRARY_DIRECTORIES = Path(random.__file__).parent, Path(np.__file__).parents[1]
TOOL_IDS = 4, 3, 2, 1, 0  # for sys.monitoring; debuggers and coverage tools take the lowest

type Stack = Iterable[tuple[FrameType, int]]  # (frame, line number) pairs, innermost first


class StopReason(StrEnum):
    """Why a call was stopped. The value is also the kind of the resulting `Fault`."""

    LOOP = "loop"  # the line limit or the timeout
    RECURSION = "recursion"
    MEMORY = "memory"
    NUMBER = "number"  # an integer exceeded MAX_INTEGER_BITS
    INPUT = "input"
    FIGURE = "figure"


class CodeOrigin(Enum):
    LEARNER = "learner"  # counted against the limits, and quoted in reports
    COURSE = "course"  # counted, but not quoted
    LIBRARY = "library"  # not counted: a first `import scipy` executes millions of lines


class LimitExceeded(BaseException):
    """Raised inside learner code to stop it. `except Exception` does not catch it."""


@dataclass
class CallResult:
    value: Any = None
    error: BaseException | None = None
    stop_reason: StopReason | None = None
    traceback: str = ""  # the learner's lines at the error
    line_count: int = 0
    code_objects: list[CodeType] = field(default_factory=list)  # of the learner functions that ran

    @property
    def is_unimplemented(self) -> bool:
        return isinstance(self.error, NotImplementedError)


@cache
def classify_file(filename: str) -> CodeOrigin:
    """Classify by directory. The catalog's solutions are replayed, so they are learner code."""
    path = Path(filename)
    if path.is_relative_to(CHECKER_DIRECTORY.parent):
        return {
            CHECKER_DIRECTORY / "catalog": CodeOrigin.LEARNER,
            # The instrumentation, and the formatting of its snapshots, run inside the call.
            CHECKER_DIRECTORY / "runtime": CodeOrigin.LIBRARY,
            CHECKER_DIRECTORY: CodeOrigin.LIBRARY,
        }.get(path.parent, CodeOrigin.COURSE)
    installed = "site-packages" in path.parts or any(map(path.is_relative_to, LIBRARY_DIRECTORIES))
    return CodeOrigin.LIBRARY if installed or filename.startswith("<frozen") else CodeOrigin.LEARNER


def is_learner_code(code: CodeType) -> bool:
    return classify_file(code.co_filename) is CodeOrigin.LEARNER


def iter_monitored_frames(stack: Stack) -> Stack:
    """Yield the items of `stack` as far as `run_with_limits`."""
    return takewhile(lambda item: item[0].f_code is not run_with_limits.__code__, stack)


def list_learner_frames(stack: Stack) -> list[tuple[FrameType, int]]:
    return [item for item in iter_monitored_frames(stack) if is_learner_code(item[0].f_code)]


def list_current_frames() -> list[tuple[FrameType, int]]:
    return list_learner_frames(traceback.walk_stack(sys._getframe()))


def format_traceback(stack: Stack, reason: StopReason | None) -> str:
    """Format the three innermost distinct learner lines of `stack`, outermost first."""
    counts = Counter(
        f"line {number}, in {frame.f_code.co_name}: "
        f"{linecache.getline(frame.f_code.co_filename, number or 0).strip()}".rstrip(": ")
        for frame, number in list_learner_frames(stack)
    )
    # In an infinite recursion, the lines that repeat matter, not the line that was stopped.
    min_count = 3 if reason is StopReason.RECURSION else 1
    lines = [line for line, count in counts.items() if count >= min_count]
    return "\n".join(reversed(lines[:3]))


def reject_input_call(prompt: object = "") -> NoReturn:
    """Replace `input`. A monitored call is stopped on entering this function."""
    raise EOFError


# By qualified name. The last two are where matplotlib creates a figure or takes the current one.
RESTRICTED_CALLS = {
    reject_input_call.__qualname__: StopReason.INPUT,
    "Figure.__init__": StopReason.FIGURE,
    "gcf": StopReason.FIGURE,
}


@contextmanager
def isolate_side_effects() -> Iterator[None]:
    """Discard all output, disable `input`, and restore the global random states on exit."""
    with (
        open(os.devnull, "w", encoding="utf-8", errors="ignore") as sink,
        redirect_stdout(sink),
        redirect_stderr(sink),
        warnings.catch_warnings(action="ignore"),
        patch("builtins.input", reject_input_call),
        ExitStack() as stack,
    ):
        if "IPython" in sys.modules:  # otherwise there is no rich output
            stack.enter_context(capture_output(stdout=False, stderr=False))
        stack.callback(random.setstate, random.getstate())
        stack.callback(np.random.set_state, np.random.get_state())
        stack.callback(logging.disable, logging.root.manager.disable)
        logging.disable()
        yield


@contextmanager
def register_callbacks(callbacks: Mapping[int, Callable[..., object]]) -> Iterator[int]:
    """Register `callbacks`, by `sys.monitoring` event, under a free tool id. Yield that id."""
    tool_id = next(tool_id for tool_id in TOOL_IDS if not monitoring.get_tool(tool_id))
    monitoring.use_tool_id(tool_id, __name__)
    try:
        for event, callback in callbacks.items():
            monitoring.register_callback(tool_id, event, callback)
        yield tool_id
    finally:
        monitoring.free_tool_id(tool_id)  # also clears its events and callbacks


def is_call_monitored(depth: int = 0) -> bool:
    """Return whether the frame `depth` calls above this one runs inside `run_with_limits`."""
    try:
        stack = traceback.walk_stack(sys._getframe(depth))
    except ValueError:  # the stack has no frame at that depth
        return False
    return any(frame.f_code is run_with_limits.__code__ for frame, _ in stack)


def is_importing() -> bool:
    """Return whether the monitored call is in an import, whose generated code has line events."""
    stack = iter_monitored_frames(traceback.walk_stack(sys._getframe()))
    return any(frame.f_code.co_filename.startswith("<frozen importlib") for frame, _ in stack)


class Monitor(ExitStack):
    """The `sys.monitoring` callbacks that enforce the limits on one call.

    Once a limit is exceeded it raises at every line, so a bare `except:` cannot resume the call.
    """

    def __init__(self, max_lines: int, may_draw: bool) -> None:
        super().__init__()
        self.result, self.max_lines = CallResult(), max_lines
        self.allowed_call = StopReason.FIGURE if may_draw else None
        self.code_objects: dict[int, CodeType] = {}  # by id: equal code may be in two files
        self.line_count = self.line_count_at_jump = 0
        self.sample_time, self.elapsed_seconds = time.monotonic(), 0.0
        self.max_traced_bytes = tracemalloc.get_traced_memory()[0] + MAX_MEMORY_BYTES
        callbacks: dict[int, Callable[..., object]] = {
            monitoring.events.PY_START: self.on_start,
            monitoring.events.PY_RESUME: self.on_start,
            monitoring.events.LINE: self.on_line,
            monitoring.events.JUMP: self.on_jump,
        }
        self.tool_id = self.enter_context(register_callbacks(callbacks))

    def on_start(self, code: CodeType, offset: int) -> object:
        # Events come from all threads, but only the monitored call is limited.
        if classify_file(code.co_filename) is CodeOrigin.LIBRARY:
            if not (reason := RESTRICTED_CALLS.get(code.co_qualname)):
                return monitoring.DISABLE
            if reason is not self.allowed_call and is_call_monitored():
                self.stop_call(reason)
        elif id(code) not in self.code_objects and is_call_monitored():
            self.code_objects[id(code)] = code
            events = monitoring.events.LINE | monitoring.events.JUMP
            monitoring.set_local_events(self.tool_id, code, events)
        elif self.line_count > MAX_CALL_DEPTH and is_call_monitored(MAX_CALL_DEPTH):
            self.stop_call(StopReason.RECURSION)
        return None

    def on_jump(self, code: CodeType, source: int, destination: int) -> None:
        """Count an iteration of a one-line loop, which has no line event."""
        if self.line_count == self.line_count_at_jump:
            self.on_line(code, 0)
        self.line_count_at_jump = self.line_count

    def on_line(self, code: CodeType, line_number: int) -> None:
        self.line_count += 1
        if self.result.stop_reason or self.line_count > self.max_lines:
            self.stop_call(StopReason.LOOP)
        if (interval := time.monotonic() - self.sample_time) > SAMPLE_INTERVAL_SECONDS:
            self.enforce_timeout(interval)
            self.enforce_memory_limit()

    def enforce_timeout(self, interval: float) -> None:
        self.sample_time += interval
        if not is_importing():
            self.elapsed_seconds += min(interval, 0.5)  # one slow line may be a first import
        if self.elapsed_seconds > TIMEOUT_SECONDS + self.line_count * TIMEOUT_SECONDS_PER_LINE:
            self.stop_call(StopReason.LOOP)

    def enforce_memory_limit(self) -> None:
        # In a loop such as `x = x * x`, each line takes three times as long as the last. One line
        # would outlast the timeout long before the integer reached the memory limit.
        values = [
            value for frame, _ in list_current_frames()[:1] for value in frame.f_locals.values()
        ]
        if any(type(value) is int and value.bit_length() > MAX_INTEGER_BITS for value in values):
            self.stop_call(StopReason.NUMBER)
        if self.elapsed_seconds > MEMORY_TRACING_DELAY_SECONDS and not tracemalloc.is_tracing():
            tracemalloc.start()
            self.callback(tracemalloc.stop)
        if tracemalloc.get_traced_memory()[0] > self.max_traced_bytes:
            self.stop_call(StopReason.MEMORY)

    def record_error(
        self,
        error: BaseException,
        reason: StopReason | None,
        stack: Stack,
    ) -> None:
        """Set `result`, unless the call was already stopped. `stack` is innermost first."""
        if not self.result.stop_reason:
            # The traceback's frames may hold a lot of memory.
            self.result = CallResult(
                None, error.with_traceback(None), reason, format_traceback(stack, reason)
            )

    def stop_call(self, reason: StopReason) -> NoReturn:
        self.record_error(LimitExceeded(), reason, traceback.walk_stack(sys._getframe()))
        raise LimitExceeded


def run_with_limits(
    function: Callable[..., Any],
    args: Sequence[Any],
    max_lines: int,
    may_draw: bool = False,
) -> CallResult:
    """Call `function(*args)`, and capture any exception but KeyboardInterrupt.

    Call this inside `isolate_side_effects`, which restores the random states that it seeds.
    """
    random.seed(0)  # a randomized function gets the same report each time
    np.random.seed(0)
    with Monitor(max_lines, may_draw) as monitor:
        result = monitor.result  # a stop replaces it, even if the function catches LimitExceeded
        try:
            monitoring.set_events(
                monitor.tool_id, monitoring.events.PY_START | monitoring.events.PY_RESUME
            )
            result.value = function(*args)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            reason = StopReason.RECURSION if isinstance(error, RecursionError) else None
            monitor.record_error(error, reason, reversed([*traceback.walk_tb(error.__traceback__)]))
        finally:  # at once: any function that runs until then is instrumented, which takes time
            monitoring.set_events(monitor.tool_id, 0)
    # A stopped call is charged `max_lines`, so that the checker does not repeat it many times. An
    # infinite recursion is stopped quickly and is charged its own lines, so its case can be shrunk.
    is_counted = monitor.result.stop_reason in (None, StopReason.RECURSION)
    return replace(
        monitor.result,
        line_count=monitor.line_count if is_counted else max_lines,
        code_objects=list(filter(is_learner_code, monitor.code_objects.values())),
    )
