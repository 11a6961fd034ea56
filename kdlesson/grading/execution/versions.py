"""Runs in the kernel: snapshots each version of an answer, and tests it in its own namespace.

An answer has a new version whenever it or any of its dependencies changes. grader.py calls
`run_test`, `export_names` and `run_checks` by name.
"""

import ast
import builtins
import linecache
import mmap
import pickle
import re
from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import cache, partial
from numbers import Real
from typing import NamedTuple
from unittest.mock import patch

from IPython.core.interactiveshell import InteractiveShell

from kdlesson.grading.execution.dependencies import Namespace, detect_libraries, find_dependencies
lazy from kdlesson import exercises
lazy from kdlesson.exercises.report import Report

BUILTINS_CELL = "(builtins)"  # the pseudo grade id of the cell that defines the builtins
TEST_FILE_PREFIX = "<test "  # starts the file name of a test's frames
MAX_FIXTURE_BYTES = 10_000_000  # a copy of a larger one could exceed the memory limit


class Version(NamedTuple):
    question: str
    namespace: Namespace  # a snapshot of the notebook's globals
    checked_answer: Namespace  # the function passed to `check`, under the answer's name
    dependencies: Namespace
    libraries: list[str]
    checks: list[Callable[[], Report]]


class LazyReport:
    """A proxy for the report of `check`, which is slow, and so runs only if the report is used."""

    def __init__(self, run_check: Callable[[], Report]) -> None:
        self._get_report = cache(run_check)

    def __getattr__(self, name: str) -> object:
        if name.startswith("_"):  # IPython is probing for display methods
            raise AttributeError(name)
        return getattr(self._get_report(), name)

    def __bool__(self) -> bool:
        return bool(self._get_report())


def serialize_fixture(value: object) -> bytes | None:
    """Pickle `value`, or return None if it is too large, or is a module or the like."""
    with suppress(Exception), mmap.mmap(-1, MAX_FIXTURE_BYTES) as buffer:
        pickle.dump(value, buffer)
        return buffer[: buffer.tell()]
    return None


class VersionTracker:
    def __init__(
        self,
        shell: InteractiveShell,
        answer_names: dict[str, list[str]],
        test_globals: dict[str, list[str]],
        given_ids: dict[str, str],
        fixtures: list[tuple[str, str]],
        has_checks: bool,
    ) -> None:
        """Track the given names, by question. `given_ids` maps a cell's source to its grade id."""
        self.shell, self.namespace = shell, shell.user_ns
        self.answer_names, self.test_globals, self.given_ids = answer_names, test_globals, given_ids
        self.cell_source = ""  # of the running notebook cell; empty during a call from grader.py
        self.versions: list[Version] = []
        self.versions_by_key: dict[Hashable, Version] = {}  # see `record_version`
        # The globals after each of the master's cells, by grade id: the source of fixtures.
        self.snapshots: dict[str, Namespace] = {BUILTINS_CELL: dict(vars(builtins))}
        # Each fixture's first content, by name and grade id: a snapshot shares mutable objects.
        self.pickles: dict[tuple[str, str], bytes | None] = {}
        self.fixtures = fixtures
        if has_checks:
            self.original_check, exercises.check = exercises.check, self.record_check  # type: ignore[assignment]

    def record_check(self, name: str, function: Callable[..., object]) -> LazyReport:
        """Replace `exercises.check`: record `function` as a version, and defer the check."""
        run_check = partial(self.original_check, name, function)
        matches = [
            (question, answer)
            for answer in (getattr(name, "name", name), getattr(function, "__name__", ""))
            for question, names in self.answer_names.items()
            if answer in names
        ]
        if matches and self.cell_source:
            question, answer = matches[0]
            self.record_version(question, {answer: function}).checks.append(run_check)
        return LazyReport(run_check)

    def finish_cell(self) -> list[dict[str, object]]:
        """Record what the cell defined, and return a JSON summary of every version."""
        if grade_id := self.given_ids.get(self.cell_source):
            self.snapshots[grade_id] = dict(self.namespace)
            self.pickles |= {
                (name, grade_id): serialize_fixture(self.namespace[name])
                for name, cell in self.fixtures
                if cell == grade_id and name in self.namespace
            }
        for question, names in self.answer_names.items():
            if self.cell_source and any(name in self.namespace for name in names):
                self.record_version(question, {})
        return [
            {
                "question": version.question,
                "is_checked": bool(version.checks),
                "uses": version.libraries,
                # A lone surrogate would prevent the kernel from sending its reply.
                "student_id": str(version.dependencies.get("STUDENT_ID", ""))
                .encode(errors="replace")
                .decode()
                .strip(),
            }
            for version in self.versions
        ]

    def record_version(self, question: str, checked_answer: Namespace) -> Version:
        """Return the current version of the answer, appending it to `versions` if it is new."""
        namespace, names = self.namespace | checked_answer, self.answer_names[question]
        dependencies = find_dependencies(namespace, names + self.test_globals[question])
        key = question, frozendict({name: id(value) for name, value in dependencies.items()})
        # The cell may have changed a mutable dependency in place, or reassigned an earlier value.
        identifiers = set(re.findall(r"\w+", self.cell_source))
        if key not in self.versions_by_key or any(
            not (callable(value) if name in names else isinstance(value, Hashable))
            for name, value in dependencies.items()
            if name in identifiers
        ):
            libraries = detect_libraries(find_dependencies(namespace, names))
            self.versions.append(
                Version(question, dict(self.namespace), checked_answer, dependencies, libraries, [])
            )
            self.versions_by_key[key] = self.versions[-1]
        return self.versions_by_key[key]

    def run_checks(self, index: int) -> bool:
        """Return whether any check that the notebook ran on version `index` passes."""
        with patch.dict(self.namespace, self.versions[index].namespace, clear=True):
            return any(run_check().passed for run_check in self.versions[index].checks)

    def run_test(
        self,
        index: int | None,
        grade_id: str,
        source: str,
        fixtures: dict[str, str],
        stub: str | None,
    ) -> float | None:
        """Test version `index`, or the current globals if None. A `stub` replaces the answer."""
        current = Version("", dict(self.namespace), {}, {}, [], [])
        version = current if index is None else self.versions[index]
        with patch.dict(self.namespace, version.namespace, clear=True):
            overrides = {
                name: self.snapshots[cell][name]
                for name, cell in fixtures.items()
                if name in self.snapshots.get(cell, {})
            }
            if stub is not None:
                for name in self.answer_names.get(version.question, []):
                    self.namespace.pop(name, None)
                self.execute_source(stub, self.namespace, "<stub>")
            else:
                overrides |= version.checked_answer
            # If the student rebound a fixture's name, the test and the answer each keep their own.
            overrides = {
                name: value
                for name, value in overrides.items()
                if self.namespace.setdefault(name, value) is not value
            }
            test_namespace = self.namespace | overrides if overrides else self.namespace
            filename = f"{TEST_FILE_PREFIX}{grade_id}>"
            try:
                return self.execute_source(source, test_namespace, filename)
            except Exception:
                # Not restored at first, since a problem may ask the student to mutate a fixture.
                if not (originals := self.load_mutated_fixtures(version, fixtures)):
                    raise
                test_namespace |= originals
                return self.execute_source(source, test_namespace, filename)
            finally:
                if stub is None:
                    self.snapshots[grade_id] = dict(test_namespace)

    def export_names(self, grade_id: str, names: list[str]) -> None:
        """Copy `names` from the test `grade_id`, unless bound: a test runs before its position."""
        snapshot = self.snapshots.get(grade_id, {})
        for name in snapshot.keys() & names:
            self.namespace.setdefault(name, snapshot[name])

    def load_mutated_fixtures(self, version: Version, fixtures: dict[str, str]) -> Namespace:
        """Return the original value of each of `fixtures` that has been changed in place.

        Return none unless `version` is a function: a value may result from that very change.
        """
        answers = [version.namespace.get(n) for n in self.answer_names.get(version.question, [])]
        if {callable(answer) for answer in answers if answer is not None} != {True}:
            return {}
        return {
            name: pickle.loads(original)
            for name, cell in fixtures.items()
            if (original := self.pickles.get((name, cell)))
            and original != serialize_fixture(self.snapshots[cell][name])
        }

    def execute_source(self, source: str, namespace: Namespace, filename: str) -> float | None:
        """Run `source` as a cell. Return its value if a number: nbgrader's partial credit."""
        linecache.cache[filename] = len(source), None, source.splitlines(True), filename
        module = ast.parse(self.shell.transform_cell(source))
        last = module.body.pop() if module.body and isinstance(module.body[-1], ast.Expr) else None
        exec(compile(module, filename, "exec"), namespace)
        if not isinstance(last, ast.Expr):
            return None
        value = eval(compile(ast.Expression(last.value), filename, "eval"), namespace)
        is_displayed = not self.shell.displayhook.semicolon_at_end_of_expression(source)
        is_number = isinstance(value, Real) and type(value) is not bool
        return float(value) if is_displayed and is_number else None
