"""The experiment that inverts one branch decision of a call, and observes what changes.

Earlier decisions can have an effect indirectly, as through a radius, so the last one is reported.
"""

from collections.abc import Callable
from functools import cache, partial
from numbers import Real
from typing import Any

from kdlesson.build import Node
from kdlesson.exercises.attempt import Attempt, is_correct
from kdlesson.exercises.exercise import Case, Trial, get_cached_tree
from kdlesson.exercises.runtime.branch_inversion import (
    BranchRun,
    Decision,
    InstrumentedFunction,
    InvertedBranch,
)
from kdlesson.geometry import Point

MAX_DECISIONS = 300  # per call: each may need a run of its own


def list_numeric_operands(decision: Decision) -> list[Any]:
    values = decision.operands.values()
    return [value for value in values if isinstance(value, Real) and type(value) is not bool]


def holds_point(branch: InvertedBranch, point: Point) -> bool:
    """Return whether the frame of `branch` has `point`, or its node, in a variable."""
    return any(
        isinstance(value.reference, Node | tuple) and value.points == {point}
        for value in branch.snapshot[0].variables.values()
    )


class InversionExperiment:
    """Repeats the call of `trial`, with one decision inverted in each run."""

    def __init__(self, attempt: Attempt, trial: Trial) -> None:
        self.attempt, self.trial = attempt, trial
        self.function = InstrumentedFunction(attempt.function, trial.outcome.code_objects)
        self.run_inverted = cache(partial(self.run_case, trial.case))
        run = self.run_inverted(None)
        # A function that keeps state, or whose source has changed, does not repeat its reads.
        is_repeatable = run.tree.list_visited_nodes() == trial.reads and (
            bool(run.result.error) == bool(trial.outcome.error)
        )
        is_short = len(run.decisions) <= MAX_DECISIONS
        self.decisions = run.decisions if is_repeatable and is_short else []

    def run_case(self, case: Case, inverted_index: int | None = None) -> BranchRun:
        return self.function.run_call(
            get_cached_tree(case),
            partial(self.attempt.exercise.create_arguments, case),
            3000 + 5 * self.trial.outcome.line_count,
            inverted_index,
        )

    def find_last_cause(
        self, has_effect: Callable[[InvertedBranch, BranchRun], bool]
    ) -> InvertedBranch | None:
        """Find the last decision for which `has_effect(inverted branch, its run)` is true."""
        for run in map(self.run_inverted, reversed(range(len(self.decisions)))):
            # An inversion that only provokes an exception takes effect through the handler.
            is_direct = run.has_caught_exception <= self.run_inverted(None).has_caught_exception
            if run.inverted_branch and is_direct and has_effect(run.inverted_branch, run):
                return run.inverted_branch
        return None

    def find_failure_cause(
        self, is_relevant: Callable[[InvertedBranch], bool]
    ) -> InvertedBranch | None:
        """Find a relevant decision whose inversion passes the case. Prefer a comparison."""
        # Skipping a subtree can hide a query's wrong comparison, without being its cause.
        required = set() if self.attempt.exercise.may_edit else set(self.trial.reads)

        def is_correction(must_compare: bool, branch: InvertedBranch, run: BranchRun) -> bool:
            visits, operands = set(run.tree.reads), branch.decision.operands.values()
            point_count = sum(isinstance(operand, tuple) for operand in operands)
            is_comparison = list_numeric_operands(branch.decision) or point_count > 1
            # Another test, such as `if candidate:`, may only discard a query's wrong answer.
            is_credible = (
                is_comparison and required <= visits
                if must_compare
                else not required or required < visits
            )
            return (
                bool(is_credible)
                and is_correct(self.attempt.exercise, self.trial.case, run.result)
                and is_relevant(branch)
            )

        comparison = self.find_last_cause(partial(is_correction, True))
        return comparison or self.find_last_cause(partial(is_correction, False))

    def find_waste_cause(self, node: Node) -> InvertedBranch | None:
        """Find a comparison whose inversion skips `node`, and still passes the case."""
        return self.find_last_cause(
            lambda branch, run: (
                bool(list_numeric_operands(branch.decision))
                and node not in {*run.tree.reads, *run.tree.entered}
                and is_correct(self.attempt.exercise, self.trial.case, run.result)
            )
        )
