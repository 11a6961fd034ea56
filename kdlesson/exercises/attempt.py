"""Runs a learner's function on an exercise's cases, and classifies the fault of each call."""

import annotationlib
import dis
import gc
import inspect
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from random import Random
from typing import Any

import numpy as np

from kdlesson.build import Node, walk
from kdlesson.exercises.cases import get_case_size
from kdlesson.exercises.exercise import Case, Exercise, Fault, Function, Trial, get_cached_tree
from kdlesson.exercises.runtime.instrumented_tree import InstrumentedTree
from kdlesson.exercises.runtime.limits import CallResult, StopReason, run_with_limits
from kdlesson.exercises.values import format_value, is_oversized, is_sequence, strip_addresses

MAX_LINES_PER_BATCH = 1_500_000
MAX_CASES_WITH_FIGURES = 9  # with more cases, a function that opens a figure is stopped

STOP_MESSAGES = {
    StopReason.RECURSION: "It kept calling itself, and was stopped. Each call must get a smaller "
    "problem than its caller had, and the smallest problem must return without another call.",
    StopReason.LOOP: "It kept running, and was stopped.",
    StopReason.MEMORY: "It kept using more memory, and was stopped.",
    StopReason.NUMBER: "It kept making a number larger, and was stopped.",
    StopReason.INPUT: "It called `input()`, but `check` calls it many times with nobody at the "
    "keyboard: take what it needs from its parameters.",
    StopReason.FIGURE: "It opened a figure, but `check` calls it hundreds of times: move the "
    "drawing out of the function.",
}


class Attempt:
    """A learner's `function` paired with an `exercise`. Each batch of trials runs at most once."""

    def __init__(self, exercise: Exercise, function: Function) -> None:
        self.exercise, self.function = exercise, function
        self.line_count = 0  # executed in all calls so far

    @cached_property
    def case_trials(self) -> list[Trial]:
        return list(self.run_batch(self.exercise.all_cases))

    @cached_property
    def probes(self) -> list[Trial]:
        """The trials on the probes. Small failures come first, to reject a mutant cheaply."""
        cases = self.exercise.all_probes
        has_own_probes = type(self.exercise).probes is not Exercise.probes
        trials = self.run_batch(cases) if has_own_probes else self.case_trials
        return sorted(trials, key=lambda trial: (trial.fault is None, get_case_size(trial.case)))

    @cached_property
    def work_trials(self) -> list[Trial]:
        return list(self.run_batch(self.exercise.work_cases(Random(3))))

    def run_batch(self, cases: Iterable[Case]) -> Iterator[Trial]:
        """Yield instrumented trials, until one call or the whole batch exceeds its limit."""
        line_limit = self.line_count + MAX_LINES_PER_BATCH
        for case in cases:
            yield (trial := self.run(case, watch=True))
            if exceeds_limit(trial) or self.line_count > line_limit:
                break

    def run(self, case: Case, watch: bool = False, tree: InstrumentedTree | None = None) -> Trial:
        """Call the function on `case` and judge the result.

        With `watch`, record its visits. With `tree`, record them on that copy of the case's tree.
        """
        exercise, line_limit = self.exercise, self.exercise.lines(case)
        if watch and "root" in exercise.parameters:
            tree = InstrumentedTree(get_cached_tree(case))
        args = exercise.create_arguments(case, tree.root if tree else None)
        plain_nodes = (node for arg in args if isinstance(arg, Node) for node in walk(arg))
        nodes = list(tree.originals if tree else plain_nodes)  # `walk` would be recorded on `tree`
        before = copy_state(args, nodes)
        may_draw = len(exercise.all_cases) <= MAX_CASES_WITH_FIGURES
        outcome = run_with_limits(self.function, args, line_limit, may_draw)
        self.line_count += line_limit if is_oversized(outcome.value) else outcome.line_count
        trial = Trial(case, outcome, classify_error(outcome))
        if tree:
            trial.reads, trial.entered = tree.list_visited_nodes(), tree.entered
            trial.root, trial.accesses = get_cached_tree(case), tree.accesses[:]
        if not trial.fault and not exercise.may_edit:
            trial.fault = detect_mutation(before, copy_state(args, nodes), exercise.parameters)
        if not trial.fault or trial.fault.kind == "changes-input":  # a wrong result has priority
            trial.fault = evaluate_result(exercise, case, outcome.value) or trial.fault
        return trial


def exceeds_limit(trial: Trial) -> bool:
    """Return whether `trial` was stopped or has an oversized result, and so is slow to repeat."""
    return bool(trial.outcome.stop_reason) or is_oversized(trial.outcome.value)


def evaluate_result(exercise: Exercise, case: Case, result: Any) -> Fault | None:
    """Apply `exercise.judge`, and classify a `result` that is too malformed for it."""
    # An example of the format would be read as the expected result of this case.
    expected = f"It should return {exercise.returns.partition(', such as')[0]}."
    if result is None and not exercise.may_return_none:
        return Fault("none", f"It returned None. {expected}")
    if is_oversized(result):
        return Fault("huge", f"It returned {len(result):,} items. {expected}")
    try:
        return exercise.judge(case, result)
    except Exception:
        text = f"It returned {format_value(result)}. {expected}"
    if any(isinstance(item, Node) for item in (result if is_sequence(result) else [result])):
        return Fault("nodes", f"{text} A node is not a point: it holds one, as `node.point`.")
    return Fault("form", text)


def is_correct(exercise: Exercise, case: Case, outcome: CallResult) -> bool:
    """Return whether the call on `case` returned a result that `exercise` accepts."""
    return not (outcome.error or evaluate_result(exercise, case, outcome.value))


def copy_state(args: tuple[Any, ...], nodes: list[Node]) -> list[Any]:
    """Return the fields of `nodes`, then a deep copy of each list or array in `args`."""
    # Unlike `getattr`, `get_referents` records no access, and does not raise for a deleted field.
    return [gc.get_referents(*nodes), *map(copy_nested_lists, args)]


def copy_nested_lists(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.tolist()
    return list(map(copy_nested_lists, value)) if isinstance(value, list) else value


def detect_mutation(before: list[Any], after: list[Any], names: Iterable[str]) -> Fault | None:
    """Compare two results of `copy_state`, for the parameters `names`."""
    for name, old, new in zip([None, *names], before, after):
        with suppress(ValueError):  # raised if a tuple was replaced by an array
            if old is new or old == new:
                continue
        if name:
            return Fault(
                "changes-input", f"It changed the caller's `{name}` to {format_value(new)}."
            )
        return Fault(
            "edits-tree",
            "It changed the tree: it assigned to a field of a node. The next search would get a "
            "different tree, so read the nodes and keep your own notes in variables.",
        )
    return None


def classify_error(outcome: CallResult) -> Fault | None:
    """Return the fault of a call that raised an exception or was stopped."""
    if outcome.stop_reason:
        return Fault(outcome.stop_reason, STOP_MESSAGES[outcome.stop_reason])
    if (error := outcome.error) is None:
        return None
    kind, detail = type(error).__name__, strip_addresses(str(error))[:300]
    text = f"It raised {kind}: {detail}" if detail else f"It raised {kind}."
    if isinstance(error, AttributeError) and isinstance(error.obj, Node):
        text += (
            ". A node has only `point`, `axis`, `left`, `right` and `index`. Keep any other "
            "data in your own variables."
        )
    if isinstance(error, UnboundLocalError):
        text += (
            ". This call had not yet assigned to that name. If you mean a variable of an outer "
            "function, declare it `nonlocal`: otherwise an assignment creates a new variable."
        )
    return Fault(kind, text)


def get_signature(function: Function) -> inspect.Signature:
    """Return the signature without evaluating annotations, which may have undefined names."""
    return inspect.signature(function, annotation_format=annotationlib.Format.FORWARDREF)


def accepts_argument_count(function: Function, count: int) -> bool:
    try:
        get_signature(function).bind(*range(count))
    except (TypeError, ValueError) as error:
        return isinstance(error, ValueError)  # a built-in function without a signature
    return True


def is_stub(function: Function) -> bool:
    """Return whether the body of `function` is only a docstring, `...` or `pass`."""
    # Such a body only returns None, so no instruction has any other operand.
    return hasattr(function, "__code__") and all(
        instruction.argval is None or instruction.opname == "RESUME"
        for instruction in dis.get_instructions(function.__code__)
    )
