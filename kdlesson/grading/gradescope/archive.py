"""`kdlesson release --gradescope`: builds the autograder zip."""

import io
import json
from importlib.metadata import requires
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import nbformat

from kdlesson.course import PACKAGE_DIRECTORY
from kdlesson.grading.execution.limits import Limits
from kdlesson.grading.master import Master

EXCLUDED_DIRECTORIES = {"__pycache__", "notebooks"}  # the shipped masters are in notebooks/


def build_autograder_zip(master: Master, limits: Limits) -> bytes:
    """Return a zip with the scripts, the master, and this package, which is on no index."""
    files: dict[str, str | bytes] = {
        **{  # as text, which converts a Windows checkout's line endings
            name: Path(__file__).with_name(name).read_text(encoding="utf-8")
            for name in ("setup.sh", "run_autograder")
        },
        # Only the requirements of the `teach` extra lose the marker that would skip them.
        "requirements.txt": "".join(
            requirement.replace("extra == 'teach'", "os_name == 'posix'") + "\n"
            for requirement in requires("kdlesson") or []
        ).encode()
        + master.data_files.get(f"{master.name}-data/requirements.txt", b""),
        "settings.json": json.dumps(
            {"master": master.name, "seconds": limits.cpu_seconds, "megabytes": limits.megabytes}
        ),
        f"master/{master.name}.ipynb": nbformat.writes(master.notebook),
        **{f"master/{name}": content for name, content in master.data_files.items()},
    }
    for path in sorted(PACKAGE_DIRECTORY.rglob("*")):
        relative_path = path.relative_to(PACKAGE_DIRECTORY.parent)
        if path.is_file() and EXCLUDED_DIRECTORIES.isdisjoint(relative_path.parts):
            files[relative_path.as_posix()] = path.read_bytes()
    with ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            entry = ZipInfo(name)
            entry.external_attr = 0o100755 << 16  # a regular file, and executable
            archive.writestr(entry, content, ZIP_DEFLATED)
    return buffer.getvalue()
