"""Finds the submitted files, and reads each as untrusted input."""

import json
import os
import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from nbformat import NotebookNode, from_dict

MAX_FILE_MEGABYTES = 200
MAX_MEDIA_CHARACTERS = 2_000_000  # of one cell's outputs and attachments, in review.html
NOTEBOOK_SUFFIXES = ".ipynb", ".ipynb.json"  # a browser may append .json
IGNORED_NAMES = {
    *[".ipynb_checkpoints", "__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini", ".git"],
    *["index.html", "submission_metadata.yml"],  # Brightspace's and Gradescope's manifests
}


def is_ignored_path(path: str) -> bool:
    return any(name in IGNORED_NAMES or name.startswith("._") for name in path.split("/"))


def walk_files(directory: Path, excluded: Path) -> Iterator[Path]:
    """Yield the files under `directory`. Unlike os.walk, raise for an unreadable directory."""
    for path in directory.iterdir():
        is_output = all((path / name).exists() for name in ("grades.csv", "marks.csv"))
        if not is_ignored_path(path.name) and not is_output and path.resolve() != excluded:
            yield from walk_files(path, excluded) if path.is_dir() else [path]


def find_files(input_path: Path, output_path: Path) -> dict[str, Path]:
    """Return the files under `input_path` by label: the relative path, without ".ipynb"."""
    if not input_path.is_dir():
        raise ValueError(
            f"{input_path} is not a directory of submissions. If it is an archive, extract it."
        )
    if input_path.resolve().is_relative_to(output_path.resolve()):
        raise ValueError(f"The submissions are inside --out {output_path}. Pass another --out.")
    # An archive from another system can leave names that are not UTF-8.
    names = {
        path: os.fsencode(path.relative_to(input_path).as_posix())
        .decode("utf-8", "backslashreplace")
        .replace("\\x", "%")
        for path in walk_files(input_path, output_path.resolve())
    }
    if not names:
        raise ValueError(f"There are no files in {input_path}.")
    # macOS decomposes é into two code points, but a label must be the same on every machine.
    stems = {
        path: unicodedata.normalize("NFC", name).removesuffix(".ipynb")
        for path, name in names.items()
    }
    counts = Counter(stems.values())
    labels = {stems[path] if counts[stems[path]] == 1 else names[path]: path for path in names}
    return dict(sorted(labels.items(), key=lambda item: item[0].casefold()))


def read_notebooks(path: Path) -> dict[str, bytes]:
    """Return the file's content, or for a zip archive that of each notebook in it, by name."""
    if path.suffix.lower() != ".zip":
        check_size(path.stat().st_size)
        return {path.name: path.read_bytes()}
    try:
        with ZipFile(path) as archive:
            members = [
                member
                for member in archive.infolist()
                if member.filename.lower().endswith(NOTEBOOK_SUFFIXES)
                and not is_ignored_path(member.filename)
            ]
            if not members:
                raise ValueError("the upload has no .ipynb file")
            check_size(sum(member.file_size for member in members))
            return {member.filename: archive.read(member) for member in members}
    except BadZipFile, RuntimeError, EOFError, zlib.error:
        raise ValueError("the file is a corrupt or password-protected zip archive") from None


def check_size(byte_count: int) -> None:
    if byte_count > MAX_FILE_MEGABYTES * 1e6:
        raise ValueError(f"the file is larger than {MAX_FILE_MEGABYTES} MB")


def parse_cells(content: bytes) -> list[NotebookNode]:
    try:
        return [sanitize_cell(cell) for cell in json.loads(content)["cells"]]
    except ValueError, TypeError, KeyError, AttributeError, RecursionError:
        if not content.strip():
            raise ValueError("the file is empty") from None
        if re.search(rb'"(cells|nbformat)"', content[:2000]):
            raise ValueError("the file is truncated or corrupt") from None
        raise ValueError("the file is not a notebook") from None


def serialize_media(cell: dict[str, Any]) -> str:
    """Return the cell's outputs and attachments as JSON, or "" if they are too large to show."""
    media = json.dumps(
        {name: cell.get(name) or None for name in ("outputs", "attachments")}, sort_keys=True
    )
    return media if len(media) <= MAX_MEDIA_CHARACTERS else ""


def sanitize_cell(cell: dict[str, Any]) -> NotebookNode:
    """Return `cell` without its tags. Its outputs, which only graders see, become a JSON string."""
    nbgrader = cell.get("metadata", {}).get("nbgrader") or {}
    return from_dict(
        {
            "cell_type": str(cell["cell_type"]),
            "id": str(cell.get("id", "")),
            "source": "".join(cell.get("source", "")).encode(errors="replace").decode(),
            "media": serialize_media(cell),
            "metadata": {"nbgrader": nbgrader} if isinstance(nbgrader.get("grade_id"), str) else {},
        }
    )
