"""`kdlesson start`: copying the course, and updating a directory that holds work."""

import errno
import json
import shutil
from pathlib import Path
from unittest.mock import Mock

import nbformat
import pytest
from nbformat import v4
from nbformat.sign import NotebookNotary

from kdlesson import __version__, course
from kdlesson.cli import main
from kdlesson.course import COURSE_DIRECTORY, FIRST_LESSON
from kdlesson.course.lab import trust_handouts

LESSON, HOMEWORK = "03_nearest.ipynb", "homework/hw1_build.ipynb"


@pytest.fixture
def course_directory(tmp_path):
    return tmp_path / "我的 course"


@pytest.fixture
def start(course_directory, capsys):
    def run_start(*options, status=0):
        assert main(["start", str(course_directory), "--no-launch", *options]) == status
        return "".join(capsys.readouterr())

    return run_start


@pytest.fixture
def release_directory(tmp_path, monkeypatch):
    """A small course of its own, which a test can edit to make a new release."""
    directory = tmp_path / "shipped"
    (directory / "homework").mkdir(parents=True)
    for name in FIRST_LESSON, LESSON, HOMEWORK:
        shutil.copy(COURSE_DIRECTORY / name, directory / name)
    monkeypatch.setattr(course, "COURSE_DIRECTORY", directory)
    return directory


def add_cell(path, cell, **metadata):
    notebook = nbformat.read(path, as_version=4)
    notebook.cells.append(cell)
    notebook.metadata.update(metadata)
    nbformat.write(notebook, path)


def read_files(course_directory):
    paths = filter(Path.is_file, course_directory.rglob("*"))
    return {path.relative_to(course_directory).as_posix(): path.read_bytes() for path in paths}


def simulate_full_disk(monkeypatch, write_count):
    """After `write_count` successful writes, each write fails halfway."""
    write, remaining_writes = Path.write_bytes, iter(range(write_count))

    def write_bytes(path, content):
        if next(remaining_writes, None) is None:
            write(path, content[: len(content) // 2])
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(path, content)

    monkeypatch.setattr(Path, "write_bytes", write_bytes)


def test_start_copies_lessons_without_outputs_or_masters(course_directory, start):
    start()
    lessons = {path.name for path in COURSE_DIRECTORY.glob("*.ipynb")}
    homework = {f"homework/{path.name}" for path in COURSE_DIRECTORY.glob("homework/*.ipynb")}
    assert set(read_files(course_directory)) == lessons | homework
    for name in lessons:
        copied, stored = (
            nbformat.read(directory / name, as_version=4)
            for directory in (course_directory, COURSE_DIRECTORY)
        )
        nbformat.validate(copied)
        assert [cell.source for cell in copied.cells] == [cell.source for cell in stored.cells]
        assert not any(cell.get("outputs") or cell.get("execution_count") for cell in copied.cells)
    assert (course_directory / HOMEWORK).read_bytes() == (COURSE_DIRECTORY / HOMEWORK).read_bytes()


def test_start_preserves_edits_and_restores_missing_files(
    release_directory, course_directory, start
):
    start()
    for name in LESSON, HOMEWORK:
        add_cell(course_directory / name, v4.new_code_cell("mine = 1"))
    before = read_files(course_directory)
    (course_directory / FIRST_LESSON).unlink()
    assert start().endswith(f"2 kept.\nNew in the directory:\n  {FIRST_LESSON}\n")
    assert start("--update").endswith("3 kept.\nEvery lesson is up to date.\n")
    assert read_files(course_directory) == before


def test_outdated_lesson_is_listed_and_replaced_only_with_update(
    release_directory, course_directory, start
):
    start()
    add_cell(course_directory / LESSON, v4.new_code_cell("mine = 1"))
    add_cell(release_directory / LESSON, v4.new_code_cell("added = 2"))
    before = read_files(course_directory)
    assert f"newer version of:\n  {LESSON}\nTo replace these, add --update" in start()
    assert read_files(course_directory) == before

    output = start("--update")
    (backup_directory,) = course_directory.glob("before-update-*")
    assert f"{backup_directory}. Updated:\n  {LESSON}\n" in output
    assert read_files(backup_directory) == {LESSON: before[LESSON]}
    assert nbformat.read(course_directory / LESSON, as_version=4).cells[-1].source == "added = 2"
    assert "newer version" not in start()


def test_each_update_has_its_own_backup_directory(release_directory, course_directory, start):
    start()
    expected_backups = []
    for release in "two", "three":
        add_cell(course_directory / LESSON, v4.new_markdown_cell(f"My notes before {release}"))
        expected_backups.append({LESSON: (course_directory / LESSON).read_bytes()})
        add_cell(release_directory / LESSON, v4.new_markdown_cell(release))
        start("--update")
    assert [
        read_files(backup_directory)
        for backup_directory in sorted(course_directory.glob("before-update-*"))
    ] == expected_backups


def test_format_1_lessons_are_compared_by_markdown(release_directory, course_directory, start):
    shutil.copytree(
        release_directory, course_directory
    )  # that release copied the files as they were
    for name in FIRST_LESSON, LESSON:
        add_cell(course_directory / name, v4.new_markdown_cell("My notes"))
    add_cell(release_directory / LESSON, v4.new_markdown_cell("A new section"))
    before = read_files(course_directory)
    assert f"newer version of:\n  {LESSON}\nTo replace" in start()
    start("--update")
    assert all(content in read_files(course_directory).values() for content in before.values())
    assert "A new section" in (course_directory / LESSON).read_text(encoding="utf-8")


def test_an_instructors_homework_is_never_replaced(release_directory, course_directory, start):
    start()
    add_cell(
        course_directory / HOMEWORK, v4.new_code_cell("mine = 1"), kdlesson={"released": "private"}
    )
    before = read_files(course_directory)
    assert HOMEWORK not in start()
    assert f"rename it:\n  {HOMEWORK}\n" in start("--update")
    assert read_files(course_directory) == before


@pytest.mark.parametrize("name", [LESSON, HOMEWORK])
@pytest.mark.parametrize("content", [b"", b'{"cells": [{"cell_ty', b"\xff\xfe\xfd", b"[]", b"{}"])
def test_a_damaged_notebook_is_listed_and_backed_up(
    name, content, release_directory, course_directory, start
):
    start()
    (course_directory / name).write_bytes(content)
    assert f"cannot open it:\n  {name}\n" in start()
    assert (course_directory / name).read_bytes() == content
    start("--update")
    assert json.loads((course_directory / name).read_bytes())["cells"]
    assert read_files(next(course_directory.glob("before-update-*"))) == {name: content}


def test_a_full_disk_leaves_no_partial_file(
    release_directory, course_directory, start, monkeypatch
):
    with monkeypatch.context() as patch:
        simulate_full_disk(patch, write_count=1)
        output = start(status=1)
    assert "No space left" in output and LESSON in output
    assert read_files(course_directory) == {FIRST_LESSON: course.create_handout(FIRST_LESSON)}
    assert "2 copied" in start()


@pytest.mark.parametrize("write_count", range(4))
def test_a_full_disk_during_an_update_loses_nothing(
    write_count, release_directory, course_directory, start, monkeypatch
):
    start()
    for name in FIRST_LESSON, LESSON:
        add_cell(release_directory / name, v4.new_markdown_cell("A new section"))
    before = read_files(course_directory)
    simulate_full_disk(monkeypatch, write_count)
    start("--update", status=1)
    assert all(content in read_files(course_directory).values() for content in before.values())
    assert all(json.loads(content) for content in read_files(course_directory).values())


def test_a_file_at_the_directory_path_is_an_error(course_directory, start):
    course_directory.write_bytes(b"mine")
    assert course_directory.name in start(status=1)
    assert course_directory.read_bytes() == b"mine"


def test_jupyter_trusts_only_unmodified_handouts(
    release_directory, course_directory, start, monkeypatch
):
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(course_directory.parent / "jupyter"))
    start()
    add_cell(course_directory / FIRST_LESSON, v4.new_code_cell("untrusted = 1"))
    trust_handouts()
    notebooks = [
        nbformat.read(course_directory / name, 4) for name in (FIRST_LESSON, LESSON, HOMEWORK)
    ]
    with NotebookNotary() as notary:
        assert list(map(notary.check_signature, notebooks)) == [False, True, True]


def test_version(capsys):
    assert main(["--version"]) == 0
    assert capsys.readouterr().out == f"kdlesson {__version__}\n"


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"\xef\xbb\xbf" + content,
        lambda content: content.replace(b'"cells"', b'"x"'),
    ],
    ids=["byte-order mark", "no cells"],
)
def test_a_current_lesson_that_jupyter_cannot_open_is_replaced(
    damage, release_directory, course_directory, start
):
    start()
    original = (course_directory / LESSON).read_bytes()
    (course_directory / LESSON).write_bytes(damage(original))
    start("--update")
    assert (course_directory / LESSON).read_bytes() == original
    assert read_files(next(course_directory.glob("before-update-*"))) == {LESSON: damage(original)}


@pytest.mark.parametrize(("error", "status"), [(OSError("full"), 1), (KeyboardInterrupt(), 130)])
def test_an_interrupted_update_lists_what_was_replaced(
    error, status, release_directory, course_directory, start, monkeypatch
):
    start()
    for name in FIRST_LESSON, LESSON:
        add_cell(release_directory / name, v4.new_markdown_cell("A new section"))
    monkeypatch.setattr("kdlesson.cli.write_file_atomically", Mock(side_effect=[None, error]))
    output = start("--update", status=status)
    assert FIRST_LESSON in output and LESSON not in output and "before-update-" in output


@pytest.mark.parametrize("name", [LESSON, HOMEWORK])
def test_checkpoint_of_a_damaged_notebook_is_backed_up(name, course_directory, start):
    start()
    path = course_directory / name
    checkpoint = path.parent / ".ipynb_checkpoints" / f"{path.stem}-checkpoint.ipynb"
    checkpoint.parent.mkdir()
    add_cell(path, v4.new_code_cell("mine = 1"))
    path.rename(checkpoint)
    path.touch()
    output = start("--update")
    (backup,) = course_directory.glob(f"before-update-*/**/{checkpoint.name}")
    assert backup.read_bytes() == checkpoint.read_bytes() and str(backup) in output


def test_lesson_of_a_newer_release_is_not_downgraded(
    release_directory, course_directory, start, monkeypatch
):
    start()
    add_cell(release_directory / LESSON, v4.new_code_cell("removed_later = 1"))
    monkeypatch.setattr(course, "VERSION_NUMBERS", [0, 3, 0])
    before = read_files(course_directory)
    assert f"`git pull`, and start again:\n  {LESSON}\n" in start("--update")
    assert read_files(course_directory) == before
