"""An earlier release's homework is recognized without its checksums, though the text has changed.

Some editors strip cell metadata. Such a copy is compared with the master's `previous_sources`.
"""

import zipfile
from pathlib import Path

import nbformat
import pytest

from kdlesson.grading.master import BUNDLED_MASTERS, load_master
from kdlesson.grading.submissions.submission import parse_submission

RELEASES_DIRECTORY = Path(__file__).with_name("releases")
ARCHIVES = sorted(
    [*RELEASES_DIRECTORY.glob("*/notebooks.zip"), *RELEASES_DIRECTORY.glob("*/homework.zip")]
)


@pytest.mark.parametrize("assignment", BUNDLED_MASTERS)
@pytest.mark.parametrize("archive", ARCHIVES, ids=lambda path: path.parent.name)
def test_blank_homework_without_metadata_has_no_flags_or_answers(archive, assignment):
    text = zipfile.Path(archive, f"homework/{assignment}.ipynb").read_text()
    cells = nbformat.reads(text, as_version=4).cells
    for cell in cells:
        cell.metadata = {}
    submission = parse_submission(load_master(assignment), cells)
    assert submission.flags == []
    assert set(submission.answers.values()) == {""}
