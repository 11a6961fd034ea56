"""Locates the course's notebooks, and copies and updates a learner's directory."""

import hashlib
import json
from datetime import date
from enum import Enum, auto
from itertools import count
from pathlib import Path
from typing import Any

from kdlesson import __version__
from kdlesson.files import write_files

PACKAGE_DIRECTORY = Path(__file__).parents[1]
# The notebooks are inside the package in a wheel, and beside it in a checkout.
COURSE_DIRECTORY = (
    PACKAGE_DIRECTORY if (PACKAGE_DIRECTORY / "notebooks").is_dir() else PACKAGE_DIRECTORY.parent
) / "notebooks"
FIRST_LESSON = "00_start.ipynb"
VERSION_NUMBERS = list(map(int, __version__.split(".")))


class CopyStatus(Enum):
    CURRENT = auto()
    OUTDATED = auto()
    NEWER = auto()  # than the installed package, as a download from the website may be
    DAMAGED = auto()
    CUSTOM_HOMEWORK = auto()  # another release of it, possibly the instructor's


def list_notebooks() -> list[str]:
    """Return the relative paths of the lessons and homework, without the masters in solutions/."""
    paths = [*COURSE_DIRECTORY.glob("*.ipynb"), *COURSE_DIRECTORY.glob("homework/*.ipynb")]
    return sorted(path.relative_to(COURSE_DIRECTORY).as_posix() for path in paths)


def is_homework(name: str) -> bool:
    return name.startswith("homework/")


def create_handout(name: str) -> bytes:
    """Return the learner's copy of `name`. A lesson's outputs would answer its predictions."""
    content = (COURSE_DIRECTORY / name).read_bytes()
    if is_homework(name):
        return content
    notebook = json.loads(content)
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            cell.update(outputs=[], execution_count=None)
    # This hash identifies the copy's version after the learner has edited it.
    sources = json.dumps([cell["source"] for cell in notebook["cells"]]).encode()
    notebook["metadata"]["kdlesson"] = {
        "released": hashlib.sha256(sources).hexdigest()[:16],
        "package_version": VERSION_NUMBERS,
    }
    return (json.dumps(notebook, indent=1, ensure_ascii=False) + "\n").encode()


def copy_course(directory: Path) -> list[str]:
    """Copy the notebooks that `directory` lacks, and return their names."""
    missing = [name for name in list_notebooks() if not (directory / name).exists()]
    write_files(directory, {name: create_handout(name) for name in missing})
    return missing


def get_markdown_sources(notebook: dict[str, Any]) -> set[str]:
    return {"".join(c["source"]) for c in notebook["cells"] if c["cell_type"] == "markdown"}


def get_copy_status(directory: Path, name: str) -> CopyStatus:
    current = json.loads(create_handout(name))
    try:
        # Read as text, as Jupyter does: given bytes, json would accept a byte-order mark.
        copy = json.loads((directory / name).read_text(encoding="utf-8"))
        markdown_sources = get_markdown_sources(copy)
        metadata = copy["metadata"].get("kdlesson", {})
        version = metadata.get("released")
        is_newer = metadata.get("package_version", []) > VERSION_NUMBERS
    except ValueError, LookupError, TypeError, AttributeError:
        return CopyStatus.DAMAGED
    is_current = (
        version == current["metadata"]["kdlesson"]["released"]
        if version
        else get_markdown_sources(current) <= markdown_sources  # format 1 has no version hash
    )
    if is_current:
        return CopyStatus.CURRENT
    if is_newer:
        return CopyStatus.NEWER
    return CopyStatus.CUSTOM_HOMEWORK if is_homework(name) else CopyStatus.OUTDATED


def back_up_copies(directory: Path, names: list[str]) -> Path:
    """Copy the notebooks `names` to a new subdirectory of `directory`, and return it.

    A damaged notebook's checkpoint is copied too: it may be the only intact copy of the work, and
    JupyterLab overwrites it at the next save.
    """
    candidates = (directory / f"before-update-{date.today()}-{n}" for n in count(1))
    backup_directory = next(path for path in candidates if not path.exists())
    files = {name: (directory / name).read_bytes() for name in names}
    for name in names:
        checkpoint_name = name.replace(".ipynb", "-checkpoint.ipynb")
        path = (directory / name).parent / ".ipynb_checkpoints" / Path(checkpoint_name).name
        if path.exists() and get_copy_status(directory, name) == CopyStatus.DAMAGED:
            files[checkpoint_name] = path.read_bytes()
    write_files(backup_directory, files)
    return backup_directory
