"""Installation: the Python version, platform-specific requirements, and the Makefile."""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement

PROJECT = Path(__file__).parents[2]
SETTINGS = tomllib.loads((PROJECT / "pyproject.toml").read_text(encoding="utf-8"))["project"]


def resolve_requirements(system, machine, python="3.15"):
    environment = {"python_version": python, "sys_platform": system, "platform_machine": machine}
    requirements = map(Requirement, SETTINGS["dependencies"])
    return {
        requirement.name: requirement.specifier
        for requirement in requirements
        if not requirement.marker or requirement.marker.evaluate(environment)
    }


def test_install_methods_require_the_same_python_version():
    version = (PROJECT / ".python-version").read_text(encoding="utf-8").strip()
    python, _, pip = yaml.safe_load((PROJECT / "environment.yml").read_bytes())["dependencies"]
    assert (python, SETTINGS["requires-python"]) == (f"python={version}", f">={version}")
    assert set(pip["pip"]) == {".", "ipywidgets", "jupyterlab", "matplotlib", "nbval"}


@pytest.mark.parametrize(
    ("system", "machine", "expected"),
    [
        ("linux", "x86_64", {"numba"}),
        ("linux", "aarch64", {"numba"}),
        ("win32", "AMD64", {"numba"}),
        ("darwin", "arm64", {"numba"}),
        ("darwin", "x86_64", {"argon2-cffi-bindings", "nbconvert"}),
        ("win32", "ARM64", {"nbconvert"}),
    ],
)
def test_platform_requirements_match_the_available_wheels(system, machine, expected):
    required = resolve_requirements(system, machine).keys()
    assert required & {"numba", "argon2-cffi-bindings", "nbconvert"} == expected
    assert "numba" not in resolve_requirements(system, machine, python="3.16")


@pytest.mark.skipif(os.name == "nt" or not shutil.which("make"), reason="needs make and a shell")
def test_make_explains_an_old_python_and_the_retry_works(tmp_path):
    def run_make(python):
        command = ["make", "-f", PROJECT / "Makefile", ".venv/.pip", f"PYTHON={python}"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")

    # A .venv created by an older Python.
    old = tmp_path / ".venv" / "bin" / "python"
    old.parent.mkdir(parents=True)
    override = "import sys; sys.version_info = (3, 14); exec(sys.argv[2])"
    old.write_text(f'#!/bin/sh\nexec "{sys.executable}" -c "{override}" "$@"\n', encoding="utf-8")
    old.chmod(0o755)
    (stamp := tmp_path / ".venv" / ".pip").touch()
    os.utime(stamp, (0, 0))
    (tmp_path / "pyproject.toml").touch()  # as after `git pull`

    result = run_make(old)
    assert result.returncode and "3.15" in result.stderr
    assert run_make(sys.executable).returncode == 0
    subprocess.run([old, "-c", "import pip, tomllib"], check=True)
