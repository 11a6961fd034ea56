"""Runs a submission's steps in order, and tests each version of an answer as it is defined.

The version that passes its check is graded, or else the one with the highest score. After a
version scores full points, no later one is tested. An answer that is a value is graded as it stands
at its test, or else a student could list every choice.
"""

import json
from contextlib import suppress
from functools import partial
from typing import Any

from nbclient.exceptions import DeadKernelError

from kdlesson.exercises.cell_analysis import find_referenced_globals
from kdlesson.grading.execution.candidates import rank_value, select_candidates
from kdlesson.grading.execution.extension import RPC_PREFIX, SETTINGS_PATH
from kdlesson.grading.execution.failures import (
    ANSWER_NOT_FOUND,
    CellReport,
    Failure,
    describe_failure,
)
from kdlesson.grading.execution.kernel import LimitedKernel, start_kernel
from kdlesson.grading.execution.limits import Limits
from kdlesson.grading.execution.results import CellError, ExecutionResult, Outcome
from kdlesson.grading.master import GradedTest, Master, Question
from kdlesson.grading.status import Flag, Status
from kdlesson.grading.submissions.steps import Role, Step

MAX_ABORTS = 8  # counted in the student's cells and extra versions, whose number is unbounded


async def grade_submission(master: Master, steps: list[Step], limits: Limits) -> ExecutionResult:
    """Grade `steps`. If a cell kills the kernel, restart and skip only that cell."""
    saved_reports: dict[object, CellReport] = {}
    files = {**master.data_files, SETTINGS_PATH.name: serialize_tracker_settings(master, steps)}
    while True:
        async with start_kernel(limits, files) as kernel:
            with suppress(DeadKernelError):
                return await Grader(master, steps, kernel, saved_reports).run_submission()


def serialize_tracker_settings(master: Master, steps: list[Step]) -> bytes:
    """Return the arguments of the kernel's VersionTracker, as JSON."""
    questions = [question for question in master.questions if question.tests]
    return json.dumps(
        {
            "answer_names": {q.name: sorted({*q.answer_names, *q.tested_names}) for q in questions},
            "test_globals": {
                question.name: [
                    name
                    for test in question.tests
                    for name in find_referenced_globals(test.cell.source)
                    if name not in test.fixtures
                ]
                for question in questions
            },
            "given_ids": {step.source: step.grade_id for step in steps if step.role == Role.GIVEN},
            "fixtures": sorted(
                {pair for q in questions for test in q.tests for pair in test.fixtures.items()}
            ),
            "has_checks": any(question.has_check for question in questions),
        }
    ).encode()


class Grader:
    """Grades in one kernel. `saved_reports` has the cells that a restart must not run again."""

    def __init__(
        self,
        master: Master,
        steps: list[Step],
        kernel: LimitedKernel,
        saved_reports: dict[object, CellReport],
    ) -> None:
        self.steps, self.kernel, self.saved_reports = steps, kernel, saved_reports
        self.questions = {q.name: q for q in master.questions if q.tests}
        self.describe_failure = partial(
            describe_failure,
            student_sources={step.source for step in steps if step.role != Role.GIVEN},
            limits=kernel.monitor.limits,
        )
        self.result, self.abort_count = ExecutionResult(), 0
        self.versions: list[dict[str, Any]] = []  # as the kernel last reported them
        self.defining_steps: list[Step] = []  # by index in `versions`
        # The results of the tested versions: by question, then by index in `versions`.
        self.tested: dict[str, dict[int, ExecutionResult]] = {name: {} for name in self.questions}

    async def run_submission(self) -> ExecutionResult:
        for index, step in enumerate(self.steps):
            if self.abort_count >= MAX_ABORTS:
                break
            await self.run_step(index, step)
            await self.test_ready_versions(self.steps[index + 1 :])
        for question in self.questions.values():
            best = await self.select_result(question)
            self.result.outcomes |= best.outcomes
            self.result.flags += best.flags
            self.result.student_id = self.result.student_id or best.student_id
        return self.result

    async def run_cell(self, source: str, key: object, count_abort: bool = True) -> CellReport:
        """Run `source`, unless `saved_reports` has `key`. A cell that kills the kernel is saved."""
        report = self.saved_reports.get(key) or await self.kernel.run_with_limits(source)
        if not self.kernel.is_usable:
            self.saved_reports[key] = report | {"versions": []}  # they are lost with the kernel
            raise DeadKernelError("Grading must restart in a new kernel.")
        self.abort_count += bool(report["abort_reason"]) and count_abort
        return report

    async def call_tracker(
        self, method: str, count_abort: bool = False, **arguments: object
    ) -> CellReport:
        """Call a method of the kernel's VersionTracker. A restart reuses the report."""
        source = f"{RPC_PREFIX}{method}(**{arguments!r})"
        self.saved_reports[source] = await self.run_cell(source, source, count_abort)
        return self.saved_reports[source]

    async def run_step(self, index: int, step: Step) -> None:
        report = await self.run_cell(step.source, key=index)
        self.versions = report.get("versions") or self.versions
        self.defining_steps += [step] * (len(self.versions) - len(self.defining_steps))
        if step.role != Role.CHECK and (failure := self.describe_failure(report)):
            error = CellError(step.role, step.question_id, failure)
            self.result.errors = list(dict.fromkeys([*self.result.errors, error]))
        self.result.flags += flag_outside_code(report, step.question_id or "near the top")

    async def test_ready_versions(self, later_steps: list[Step]) -> None:
        """Test each untested version, unless `later_steps` defines one of its fixtures."""
        later_ids = {step.grade_id for step in later_steps}
        for name, question in self.questions.items():
            tested = self.tested[name]
            if all(later_ids.isdisjoint(test.fixtures.values()) for test in question.tests):
                for index in self.list_candidates(question, later_steps):
                    is_needed = question.is_value or all(each.failures for each in tested.values())
                    if is_needed and index not in tested and self.abort_count < MAX_ABORTS:
                        tested[index] = await self.test_version(question, index)

    def list_candidates(self, question: Question, later_steps: list[Step]) -> list[int]:
        steps = {
            index: step
            for index, (version, step) in enumerate(zip(self.versions, self.defining_steps))
            if version["question"] == question.name
        }
        return select_candidates(question, self.questions.values(), steps, later_steps)

    async def test_version(self, question: Question, index: int | None) -> ExecutionResult:
        """Test the version at `index`. None is for an answer that was never defined."""
        result, is_extra = ExecutionResult(), len(self.tested[question.name]) > 1
        for test in question.tests:
            report = await self.run_test(test, index, count_abort=is_extra)
            score, failure = self.compute_score(test, report)
            result.outcomes[test.name] = Outcome(
                score,
                self.find_cause(question) if failure == ANSWER_NOT_FOUND else failure,
                report.get("traceback", ""),
                report.get("test_variables", ""),
            )
            result.flags += flag_outside_code(report, question.name)
            if test.visible_names and not self.tested[question.name]:  # later cells may use them
                await self.call_tracker(
                    "export_names", grade_id=test.name, names=test.visible_names
                )
        # A test that awarded points must still fail for the stub, whatever the notebook changed.
        passed = next((test for test in question.tests if result.outcomes[test.name].score), None)
        if (
            passed
            and self.compute_score(passed, await self.run_test(passed, index, question.stub))[0]
        ):
            result.flags.append(Flag(Status.TESTS_DISABLED, question.name))
        return result

    def compute_score(self, test: GradedTest, report: CellReport) -> tuple[float, Failure | None]:
        """Return the number that the test cell ends in, if any, or else all or no points."""
        if failure := self.describe_failure(report):
            return 0.0, failure
        # `value` is empty if the cell ends in no number, and absent if the extension failed.
        score = max(0.0, float(report.get("value", "0") or test.points))
        if score > test.points:
            return 0.0, Failure(
                None, "The test cell ended in a number that is more than its points."
            )
        failure = Failure(None, "The test gave part of its points.")
        return score, failure if score < test.points else None

    def find_cause(self, question: Question) -> Failure:
        """Return why a test did not find the answer. Usually the answer cell itself failed."""
        errors = {(error.role, error.question_id): error.failure for error in self.result.errors}
        return errors.get((Role.ANSWER, question.name), ANSWER_NOT_FOUND)

    async def run_test(
        self,
        test: GradedTest,
        index: int | None,
        stub: str | None = None,
        count_abort: bool = False,
    ) -> CellReport:
        return await self.call_tracker(
            "run_test",
            count_abort,
            index=index,
            grade_id=test.name,
            source=test.cell.source,
            fixtures=test.fixtures,
            stub=stub,
        )

    async def select_result(self, question: Question) -> ExecutionResult:
        """Return the result of the version to grade."""
        tested = self.tested[question.name]
        if self.abort_count >= MAX_ABORTS and not any(result.total for result in tested.values()):
            return ExecutionResult(  # the answer may be in a cell that never ran
                flags=[Flag(Status.NOT_RUN, question.name, "too many cells exceeded a limit")]
            )
        if not tested and any(version["question"] == question.name for version in self.versions):
            # The name holds another question's answer.
            return ExecutionResult({t.name: Outcome(0, ANSWER_NOT_FOUND) for t in question.tests})
        if not tested:
            return await self.test_version(question, None)
        is_tied = len({result.total for result in tested.values()}) == 1
        ranks = {
            index: (
                question.is_value and rank_value(question, self.defining_steps[index], index),
                not is_tied and result.total > 0 and await self.has_passing_check(index),
                result.total,
                self.defining_steps[index].is_student_written,
                self.versions[index]["is_checked"],
                index,
            )
            for index, result in tested.items()
        }
        index = max(ranks, key=ranks.__getitem__)
        if (best := tested[index]).total:
            best.flags += flag_outside_code(self.versions[index], question.name)
            best.student_id = self.versions[index]["student_id"]
        return best

    async def has_passing_check(self, index: int) -> bool:
        return (await self.call_tracker("run_checks", index=index)).get("value") == "True"


def flag_outside_code(report: dict[str, Any], location: str) -> list[Flag]:
    """Flag what the kernel's `report` on a cell or a version says that it uses."""
    return [Flag(Status.USES_OUTSIDE_CODE, location, name) for name in report.get("uses", [])]
