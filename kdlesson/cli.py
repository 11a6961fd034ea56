"""The `kdlesson` command."""

import io
import sys
from pathlib import Path

import click

from kdlesson import __version__
from kdlesson.course import (
    CopyStatus,
    back_up_copies,
    copy_course,
    create_handout,
    get_copy_status,
    list_notebooks,
)
from kdlesson.files import expand_path, write_file_atomically
from kdlesson.grading.commands import run_grade, run_release, run_sheets
from kdlesson.grading.terminal import print_list
lazy from kdlesson.course.lab import open_lab


@click.command("start")
@click.argument("directory", type=expand_path, default="~/kdlesson-course", metavar="[DIR]")
@click.option(
    "--update",
    is_flag=True,
    help="Replace outdated lessons, and back up your copies in a subdirectory.",
)
@click.option("--no-launch", is_flag=True, help="Do not open JupyterLab.")
def start_course(directory: Path, update: bool, no_launch: bool) -> int:
    """Copy the course to a directory, and open it.

    DIR is the directory for your work. By default, it is ~/kdlesson-course.
    """
    directory = directory.resolve()
    copied = copy_course(directory)
    statuses = {
        name: get_copy_status(directory, name) for name in list_notebooks() if name not in copied
    }
    print(f"Your course is in {directory}. Notebooks: {len(copied)} copied, {len(statuses)} kept.")
    print_list("New in the directory:", copied if statuses else [])

    names = {status: [n for n in statuses if statuses[n] == status] for status in CopyStatus}
    outdated_names, damaged = names[CopyStatus.OUTDATED], names[CopyStatus.DAMAGED]
    print_list(
        f"These need a newer kdlesson than {__version__}. Run `git pull`, and start again:",
        names[CopyStatus.NEWER],
    )
    if update:
        update_course(directory, outdated_names + damaged)
        print_list(
            "Not replaced, as it may be your instructor's. For ours, rename it:",
            names[CopyStatus.CUSTOM_HOMEWORK],
        )
    elif outdated_names or damaged:
        print_list("There is a newer version of:", outdated_names)
        print_list("Damaged, so that JupyterLab cannot open it:", damaged)
        print(
            "To replace these, add --update to the same command (with make, change `start` to "
            "`update`). Your copies will be kept."
        )

    if no_launch:
        return 0
    print("Opening JupyterLab. To stop it, save your work, then press Ctrl+C here.", flush=True)
    return open_lab(directory)


def update_course(directory: Path, outdated: list[str]) -> None:
    if not outdated:
        print("Every lesson is up to date.")
        return
    backup_directory = back_up_copies(directory, outdated)
    print_list(
        "JupyterLab's last checkpoint of a damaged notebook may hold your work. It is now:",
        list(map(str, backup_directory.rglob("*-checkpoint.ipynb"))),
    )
    print(f"Your own copies are now in {backup_directory}. Updated:")
    for name in outdated:  # listed one by one, so that the list is right after an interruption
        write_file_atomically(directory / name, create_handout(name))
        print(f"  {name}", flush=True)


@click.group(
    commands=[start_course, run_release, run_grade, run_sheets],
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(__version__, message="kdlesson %(version)s")
def run_command() -> None:
    """A course on kd-trees and k-NN."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for non-encodable file names
    # jsonschema imports this if it can, which takes a second, for formats that notebooks lack.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]


def main(argv: list[str] | None = None) -> int:
    """Run the command in `argv`, and return its exit code."""
    try:
        return run_command(argv, "kdlesson", standalone_mode=False, windows_expand_args=False) or 0
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except click.Abort:
        print("Interrupted. Run the same command to resume.", file=sys.stderr)
        return 130  # the shell's convention for SIGINT
    except ModuleNotFoundError as error:
        print(
            f"kdlesson: {error}. `release` and `grade` require the `teach` extra. In the project's "
            'directory, run: python -m pip install ".[teach]", or with uv: uv tool install '
            '--reinstall ".[teach]"',
            file=sys.stderr,
        )
    except (OSError, ValueError) as error:
        print(f"kdlesson: {error}", file=sys.stderr)
    return 1
