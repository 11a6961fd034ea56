"""Explains a failure of a tree exercise: the wrong call, its line, and the branch that decided."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise, product
from statistics import mode

from kdlesson.build import Node, walk
from kdlesson.exercises.attempt import Attempt, exceeds_limit
from kdlesson.exercises.cases import count_repeats
from kdlesson.exercises.diagnosis.call_trace import find_steps, format_call, format_trace
from kdlesson.exercises.diagnosis.contracts import (
    find_wrong_call,
    get_returned_value,
    list_node_arguments,
)
from kdlesson.exercises.diagnosis.data_flow import find_repeated_call
from kdlesson.exercises.diagnosis.fault_origin import (
    assigns_axis,
    find_axis_origin,
    find_change_origin,
    find_discarded_result,
    find_endless_loop,
    find_last_change,
    find_missing_return,
    find_omission,
    find_result_origin,
    find_unlinked_node,
    is_on_right,
)
from kdlesson.exercises.diagnosis.inversion import (
    InversionExperiment,
    holds_point,
    list_numeric_operands,
)
from kdlesson.exercises.diagnosis.messages import (
    format_axis_mismatch,
    format_correction,
    format_decision,
    format_line,
    format_repeated_call,
    join_sentences,
)
from kdlesson.exercises.diagnosis.point_flow import (
    Origin,
    find_rebound_parameter,
    find_second_addition,
)
from kdlesson.exercises.exercise import Diagnosis, Fault, Trial
from kdlesson.exercises.runtime.branch_inversion import InvertedBranch, iter_nested_code
from kdlesson.exercises.runtime.limits import StopReason
from kdlesson.exercises.runtime.recording import Call, find_points
from kdlesson.exercises.runtime.tree_recording import TreeRecording, is_node
from kdlesson.exercises.trees import check_node_fields, convert_to_tree, levels
from kdlesson.exercises.values import format_value
from kdlesson.formatting.numbers import truncate_items
from kdlesson.formatting.sentences import format_split
from kdlesson.geometry import Point

MAX_RECORDED_LINES = 3000
MAX_STOPPED_LINES = 200  # recorded of a call that does not end
MUTATION_KINDS = "changes-input", "edits-tree"

type Finding = tuple[int, str, InvertedBranch | None]  # a step, its text, and the quoted branch


def format_missed_point(trial: Trial, point: Point) -> str:
    """Describe an unvisited subtree that holds `point`, or else its unvisited node."""
    visited = {*trial.reads, *trial.entered}
    for node, side in product(walk(trial.root), ("left", "right")):
        nodes = list(walk(getattr(node, side)))
        if any(each.point == point for each in nodes) and visited.isdisjoint(nodes):
            suffix = ""
            if trial.case.get("axis", node.axis) != node.axis:
                suffix = ", though a split on another axis rules out neither side"
            elif point[node.axis] == node.point[node.axis]:
                suffix = ", though a point that ties with a split can be on either side"
            return f"It never visited the {side} subtree of {format_value(node.point)}{suffix}."
    is_read = not trial.root or any(node.point == point for node in trial.reads)
    return "" if is_read else f"It never read the point {format_value(point)}."


def find_unneeded_child(trial: Trial, needed_nodes: list[Node]) -> tuple[Node, str] | None:
    """Find and describe the first visited child that is not among `needed_nodes`."""
    for node, side in product(needed_nodes, ("left", "right")):
        if (child := getattr(node, side)) in trial.reads and child not in needed_nodes:
            return child, (
                f"It had no need to visit the {side} subtree of {format_value(node.point)}, "
                f"which splits at {format_split(node)}."
            )
    return None


def diagnose_waste(attempt: Attempt, trial: Trial, needed_nodes: list[Node]) -> Diagnosis:
    """Explain the first visit of `trial` to a child that is not among `needed_nodes`."""
    if not (visit := find_unneeded_child(trial, needed_nodes)):
        return Diagnosis()
    child, remark = visit
    branch = InversionExperiment(attempt, trial).find_waste_cause(child)
    evidence = f"It went in because the {format_decision(branch)}" if branch else ""
    return Diagnosis(remark=remark, evidence=evidence)


def format_unused_helper(attempt: Attempt) -> str:
    """Name a nested function that no case runs, as when its only call is indented too far."""
    executed = {code for trial in attempt.case_trials for code in trial.outcome.code_objects}
    helpers = iter_nested_code(executed.pop()) if len(executed) == 1 else ()
    unused = [helper.co_name for helper in helpers if helper.co_name.isidentifier()]
    return f"In no test did it call `{unused[0]}`." if unused else ""


def has_tied_operands(branch: InvertedBranch) -> bool:
    coordinates = list_numeric_operands(branch.decision)
    return len(set(coordinates)) < len(coordinates)


def is_recursion_on_same_node(call: Call) -> bool:
    """Return whether `call` is recursive, and gets the nodes that its caller got.

    A caller with a None argument is excluded: it may recurse only to initialize that argument.
    """
    caller = call.caller.arguments if call.caller and call.is_recursive else {}
    names = [name for name in caller if is_node(caller[name].reference)]
    return (
        bool(names)
        and all(caller[name].reference is call.arguments[name].reference for name in names)
        and all(value.reference is not None for value in caller.values())
    )


class TreeAnalysis:
    """The recording of `trial`. `diagnosis` explains its fault, which shows at `fault_index`."""

    def __init__(self, attempt: Attempt, trial: Trial, judges_calls: bool = True) -> None:
        self.attempt, self.trial, self.judges_calls = attempt, trial, judges_calls
        max_lines = MAX_STOPPED_LINES if exceeds_limit(trial) else MAX_RECORDED_LINES
        self.recording = TreeRecording(
            attempt.function, attempt.exercise.create_arguments(trial.case), max_lines
        )
        self.steps = self.recording.steps
        self.is_query = "root" in attempt.exercise.parameters and not attempt.exercise.may_edit
        self.diagnosis, self.fault_index = Diagnosis(), None
        has_source = bool(self.steps) and all(step.frame.line.text for step in self.steps)
        # A lambda is not recorded, so the outermost call would be missing.
        has_source = has_source and getattr(attempt.function, "__name__", "") != "<lambda>"
        is_repeated = bool(self.recording.result.error) == bool(trial.outcome.error)
        if trial.fault and trial.fault.kind != "edits-tree" and has_source and is_repeated:
            self.fault_index, diagnosis = (
                self.diagnose_error()
                if trial.outcome.error
                else self.diagnose_mutation(trial.fault)
                or self.diagnose_traversal(trial.fault)
                or self.diagnose_axis(trial.fault)
                or self.diagnose_input(trial.fault)
                or self.diagnose_result(trial.fault)
            )
            self.diagnosis = diagnosis._replace(trace=format_trace(self.steps, self.fault_index))

    def find_branch(self, is_relevant: Callable[[InvertedBranch], bool]) -> InvertedBranch | None:
        return InversionExperiment(self.attempt, self.trial).find_failure_cause(is_relevant)

    def diagnose_error(self) -> tuple[int, Diagnosis]:
        """Find the line that raised or that repeats without end, and a tie that leads there."""
        index, stop_reason = len(self.steps) - 1, self.trial.outcome.stop_reason
        # The call was stopped at an arbitrary line, maybe in a helper.
        unfinished = [c for c in self.recording.calls.values() if c.is_recursive and not c.result]
        if stop_reason is StopReason.RECURSION and unfinished:
            code = mode(each.code for each in unfinished)
            index = max(each.site_index for each in unfinished if each.code == code)
        elif stop_reason is StopReason.LOOP and (loop := find_endless_loop(self.recording)):
            return loop[0], Diagnosis(evidence=loop[1])
        has_tie = count_repeats(zip(*self.trial.case["points"]))  # only if the error needs one
        branch = self.find_branch(has_tied_operands) if has_tie and not stop_reason else None
        remark = self.attempt.exercise.remark(self.trial)
        return index, Diagnosis(evidence=join_sentences(remark, format_correction(branch)))

    def diagnose_mutation(self, fault: Fault) -> tuple[int, Diagnosis] | None:
        """Quote the first line that changes an argument."""
        texts = self.recording.argument_texts if fault.kind == "changes-input" else []
        for index, (before, after) in enumerate(pairwise(texts)):
            if before != after:
                line = format_line(self.steps[index].frame.line)
                return index, Diagnosis(call=f"{fault.text} That was on {line}.")
        return None

    def diagnose_traversal(self, fault: Fault) -> tuple[int, Diagnosis] | None:
        """Describe a query that recurses on the same node or twice on a child, or a wrong axis."""
        # `delete` may retry a modified node, and `build` may pass a tree as an accumulator.
        calls = self.recording.calls.values() if self.is_query else ()
        if call := next(filter(is_recursion_on_same_node, calls), None):
            index = call.site_index
            cause = (
                f"On {format_line(call.site)}, it recurses on the same node, not on a child: "
                f"`{format_call(call)}`."
            )
        elif calls and fault.kind == "extra-point" and (call := find_repeated_call(self.recording)):
            index, cause = call.site_index, format_repeated_call(call)
        elif check_node_fields(self.recording.result.value):
            return None  # a wrong axis does not explain a malformed tree
        else:
            index, cause = format_axis_mismatch(self.recording, self.trial.case.get("axis"))
        if not (cause and self.trial.root):
            return None
        remark = self.attempt.exercise.remark(self.trial)
        return index, Diagnosis(call=join_sentences(cause, fault.text, remark))

    def diagnose_axis(self, fault: Fault) -> tuple[int, Diagnosis] | None:
        """Quote the line that gave a node its wrong axis."""
        tree = self.recording.result.value if fault.kind == "axis" else None
        nodes = [node for node in walk(tree) if find_points(node) == {fault.points[0]}]
        if len(nodes) != 1 or not isinstance(node := nodes[0], Node):
            return None
        axes = [getattr(copies.get(id(node)), "axis", None) for copies in self.recording.copies]
        index = max((i for i, axis in enumerate(axes) if axis is not node.axis), default=None)
        if index is None:
            # An inverted test could only avoid the move.
            index, diagnosis = self.diagnose_result(fault, quotes_test=False)
            return index, diagnosis._replace(
                call=f"The node {format_value(node.point)} has moved to another depth with its old "
                f"axis, and a node must stay at its depth. {diagnosis.call}"
            )
        branch = self.find_branch(lambda branch: bool(list_numeric_operands(branch.decision)))
        depth = [fault.points[0] in row for row in levels(convert_to_tree(tree))].index(True)
        index = max([index, *(i for i, step in enumerate(self.steps) if assigns_axis(step, node))])
        index, origin = find_axis_origin(self.steps[: index + 1], quotes_remainder=not branch)
        text = f"{fault.text} It is at depth {depth}, and gets that axis on {origin}."
        return index, Diagnosis(call=join_sentences(text, format_correction(branch)))

    def diagnose_input(self, fault: Fault) -> tuple[int, Diagnosis] | None:
        """Quote the call of a helper that builds the whole tree from too few copies of a point."""
        outermost, point = self.steps[0].call, format_value(next(iter(fault.points), None))
        copy_count = format_value(self.trial.case["points"]).count(point)
        for call in outermost.subcalls if fault.kind == "loses-point" else ():
            lists = [v.text for v in call.arguments.values() if type(v.reference) is list]
            count = max((text.count(point) for text in lists if "..." not in text), default=0)
            if 0 < count < copy_count and get_returned_value(call) is get_returned_value(outermost):
                text = f"A copy is already missing in the call on {format_line(call.site)}."
                return call.site_index, Diagnosis(call=f"{fault.text} {text}")
        return None

    def diagnose_result(self, fault: Fault, quotes_test: bool = True) -> tuple[int, Diagnosis]:
        """Describe the innermost wrong call, and the test or the line behind its result."""
        call = self.steps[0].call
        if self.judges_calls:
            call, fault = find_wrong_call(
                self.attempt.exercise, self.trial.case, self.recording, fault
            )
        is_relevant = partial(self.is_relevant_branch, call, fault)
        branch = self.find_branch(is_relevant) if quotes_test else None
        index = None if self.is_query else find_last_change(self.recording, call, fault)
        index, text, branch = (
            self.describe_end(call, fault, branch)
            if index is None
            else self.describe_change(index, fault, branch)
        )
        return branch and self.find_branch_step(branch, call) or index, Diagnosis(
            call=join_sentences(
                self.format_input(call) if call.is_recursive else "", fault.text, text
            ),
            line=branch.decision.condition.text if branch else None,
        )

    def describe_end(self, call: Call, fault: Fault, branch: InvertedBranch | None) -> Finding:
        """Describe a query, or a call in which no line moves the points of `fault`."""
        exercise, is_none = self.attempt.exercise, get_returned_value(call) is None
        index, origin = (
            find_discarded_result(self.steps, call, fault, exercise.may_edit)
            or (find_omission if self.is_query else find_unlinked_node)(self.recording, fault)
            or find_result_origin(self.steps, call, fault)
        )
        finding = self.find_addition(fault) or is_none and find_missing_return(self.steps, call)
        if finding:
            (index, origin), branch = finding, None
        # A point that should be found: one that a query lacks, or one that `delete` leaves.
        is_sought = (fault.kind == "extra-point") == exercise.may_edit
        sentences = (
            format_missed_point(self.trial, fault.points[0]) if is_sought and fault.points else "",
            exercise.remark(self.trial),
            format_correction(branch),
            origin if is_none or not branch else "",
            format_unused_helper(self.attempt),
        )
        return index, join_sentences(*sentences), branch

    def find_addition(self, fault: Fault) -> Origin | None:
        """Find the line that adds a point twice, or only to a helper's own variable."""
        if fault.kind == "double-insert" or self.is_repeated_answer(fault):
            return find_second_addition(self.steps, self.trial.case, *fault.points)
        is_loss = fault.kind in ("loses-point", "none")
        return find_rebound_parameter(self.steps, fault.points) if is_loss else None

    def is_repeated_answer(self, fault: Fault) -> bool:
        """Return whether `fault` is a second copy of a point that a query should return."""
        is_extra = fault.kind == "extra-point" and self.is_query
        return is_extra and fault.points[0] in self.attempt.exercise.expected(self.trial.case)

    def describe_change(self, index: int, fault: Fault, branch: InvertedBranch | None) -> Finding:
        """Describe the step `index`, from which the tree has `fault`, and the test behind it."""
        line, tree = self.steps[index].frame.line, self.recording.result.value
        is_right = fault.kind == "wrong-side" and is_on_right(tree, *fault.points)
        # A helper may be right, though another result of it would hide its caller's bug. That is
        # less likely if a smaller point is on the right of its result.
        is_in_helper = branch and branch.snapshot[0].line.code.co_name != line.code.co_name
        is_incidental = is_in_helper and fault.points and not is_right
        # A bare flag, such as `if is_left:`, says less than the line.
        if branch and (is_incidental or {*map(type, branch.decision.operands.values())} <= {bool}):
            branch = None
        exercise = self.attempt.exercise
        index, change = find_change_origin(self.recording, index, fault, exercise.name)
        # `build` links its nodes only after the tests that divide the points.
        change = change if exercise.may_edit or not branch else ""
        text = join_sentences(exercise.remark(self.trial), format_correction(branch), change)
        return index, text, branch

    def format_input(self, call: Call) -> str:
        """Introduce an inner `call` with its subtree, which no listing shows."""
        nodes = list_node_arguments(call)
        subtree = self.recording.get_value_at(call.step_indices[0], nodes[0]) if nodes else None
        points = ", ".join(truncate_items([format_value(each.point) for each in walk(subtree)], 4))
        suffix = points and f", on the subtree {points}"
        return f"The inner call `{format_call(call)}` is wrong{suffix}."

    def is_relevant_branch(self, call: Call, fault: Fault, branch: InvertedBranch) -> bool:
        """Exclude the decisions whose inversion can pass the case only by chance."""
        operands = branch.decision.operands.values()
        if operands and all(map(is_node, operands)):  # the inversion hides that node
            return False
        if fault.kind == "extra-point" and not self.attempt.exercise.may_edit:
            # Any test on the way to a second copy of a correct point would hide that copy.
            return not self.is_repeated_answer(fault) and holds_point(branch, fault.points[0])
        # An inner call got valid input, so an earlier decision is not the cause.
        return not call.is_recursive or self.find_branch_step(branch, call) is not None

    def find_branch_step(self, branch: InvertedBranch, call: Call) -> int | None:
        """Find the step at the line of `branch` whose variables agree with it, within `call`."""
        indices = find_steps(self.steps, branch.snapshot, branch.decision.condition.line_number)
        start, end = call.step_indices[0], call.step_indices[-1]
        return next((i for i in indices if start <= i <= end or not call.is_recursive), None)
