"""The execution results of earlier runs, in OUT/.kdlesson/, which is safe to delete."""

import json
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

from kdlesson.files import write_file_atomically
from kdlesson.grading.execution.failures import Failure
from kdlesson.grading.execution.limits import Limits
from kdlesson.grading.execution.results import CellError, ExecutionResult, Outcome
from kdlesson.grading.hashing import compute_digest
from kdlesson.grading.master import Master
from kdlesson.grading.status import Flag
from kdlesson.grading.submissions.steps import Step

# Part of every cache key. Increment it when the grading rules, the fields of ExecutionResult or
# the values of Status change, so that older entries are never read.
CACHE_VERSION = 8


class ResultCache:
    """Results keyed by a submission's `steps`. The key None is the master's own result."""

    def __init__(self, output_path: Path, master: Master, limits: Limits) -> None:
        self.directory = output_path / ".kdlesson"
        cells = [(cell.source, cell.metadata.get("nbgrader")) for cell in master.notebook.cells]
        self.settings_digest = compute_digest(
            CACHE_VERSION,
            version("kdlesson"),
            cells,
            repr(master.data_files),
            limits._replace(protected_paths=()),  # moving a directory changes no result
        )

    def get_path(self, steps: list[Step] | None) -> Path:
        return self.directory / f"{compute_digest(self.settings_digest, steps)[:32]}.json"

    def load_result(self, steps: list[Step] | None) -> ExecutionResult | None:
        if not (saved := read_json(self.get_path(steps))):
            return None
        # A Status or Role is loaded as its string, which compares equal to the enum member.
        return ExecutionResult(
            {
                name: Outcome(score, failure and Failure(*failure), *details)
                for name, (score, failure, *details) in saved["outcomes"].items()
            },
            [
                CellError(role, question_id, Failure(*failure))
                for role, question_id, failure in saved["errors"]
            ],
            [Flag(*flag) for flag in saved["flags"]],
            saved["student_id"],
        )

    def save_result(self, steps: list[Step] | None, result: ExecutionResult) -> None:
        write_file_atomically(self.get_path(steps), json.dumps(asdict(result)))


def read_json(path: Path) -> dict[str, Any]:
    """Return the object in `path`, or an empty one if the file is missing or corrupt."""
    try:
        return json.loads(path.read_bytes())
    except FileNotFoundError, ValueError:
        return {}
