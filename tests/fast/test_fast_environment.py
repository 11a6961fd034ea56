"""FastKDTree in a fresh process: its cache, a read-only install, forks, other CPUs, no Numba."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import kdlesson

# This small kernel uses the same decorator, cache and notice as the large ones.
COUNT_COMPILATIONS = """
import contextlib, io, numpy
from kdlesson.fast.block_build import merge_boxes
boxes = numpy.arange(8.0).reshape(4, 2, 1)
with contextlib.redirect_stderr(io.StringIO()) as stderr:
    merge_boxes(boxes)
assert boxes[1].tolist() == [[4], [7]]
print(len(merge_boxes.stats.cache_misses), stderr.getvalue().count("Compiling"))
"""
PRINT_CACHE_KEY = """
from kdlesson.fast.search import search_batch
print(search_batch.py_func.__qualname__)
"""


@pytest.fixture
def install_directory(tmp_path):
    """A copy of the package, with a regular file at the path of each Numba cache directory."""
    pytest.importorskip("numba")
    package = tmp_path / "kdlesson"
    ignore = shutil.ignore_patterns("__pycache__", "data")
    shutil.copytree(Path(kdlesson.__file__).parent, package, ignore=ignore)
    (package / "fast" / "__pycache__").touch()
    (tmp_path / "home").touch()
    return tmp_path


def run_python(code, directory, home="home", **variables):
    env = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    env |= dict.fromkeys(["HOME", "XDG_CACHE_HOME"], str(directory / home)) | variables
    command = [sys.executable, "-W", "error", "-c", code]
    return subprocess.check_output(command, cwd=directory, env=env, encoding="utf-8").strip()


def test_read_only_install_compiles_once_and_prints_notice(install_directory):
    assert [run_python(COUNT_COMPILATIONS, install_directory, "writable") for _ in range(2)] == [
        "1 1",
        "0 0",
    ]


def test_runs_without_writable_cache_directory(install_directory):
    assert run_python(COUNT_COMPILATIONS, install_directory) == "1 1"


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
def test_empty_cache_file_is_replaced(install_directory, pattern):
    run_python(COUNT_COMPILATIONS, install_directory, "writable")
    [cache_file] = (install_directory / "writable").rglob(pattern)
    cache_file.write_bytes(b"")
    outputs = [run_python(COUNT_COMPILATIONS, install_directory, "writable") for _ in range(2)]
    assert outputs == ["1 1", "0 0"]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no file size limit")
def test_runs_when_cache_writes_fail(install_directory):
    """A file size limit of 0 makes each write raise OSError, as a full disk does."""
    code = "import numba, resource; resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))"
    assert run_python(code + COUNT_COMPILATIONS, install_directory, "writable") == "1 1"


def test_editing_inlined_module_invalidates_cache(install_directory):
    original_key = run_python(PRINT_CACHE_KEY, install_directory)
    with (install_directory / "kdlesson" / "fast" / "candidates.py").open(
        "a", encoding="utf-8"
    ) as file:
        file.write("MAX_SORTED_K = 5\n")
    assert run_python(PRINT_CACHE_KEY, install_directory) != original_key


def test_intrinsics_match_numpy_on_generic_cpu(tmp_path):
    """Only the intrinsics are compiled, because the whole search would take much longer."""
    pytest.importorskip("numba")
    code = """
import numba, numpy as np
from kdlesson.fast.intrinsics import (
    compare_products, compute_leaf_distances, insert_sorted, mask_less, update_minima
)
@numba.njit
def call_intrinsics(columns, query, distances, tile, panel, best, keys, minima):
    update_minima(tile, 0, panel, minima)
    compute_leaf_distances(columns, 32, query, distances)
    insert_sorted(best, keys, 2.0, np.uint64(5))
    return mask_less(distances, 60.0), compare_products(tile, 0, panel)
def pack_bits(booleans):
    return sum(1 << int(j) for j in np.flatnonzero(booleans))
def generate_matrix(*shape):
    return np.random.default_rng(0).integers(-5, 5, shape).astype(np.float32)
columns, query, distances = generate_matrix(3, 64).astype(float), np.arange(3.0), np.empty(32)
best, keys = np.array([0.0, 1, 2, 2, 2, 3, 4, 5]), np.uint64([9, 8, 1, 6, 7, 2, 3, 4])
left, right = generate_matrix(4, 10).astype(np.int16), generate_matrix(16, 10).astype(np.int16)
tile = np.hstack([left.view(np.float32), generate_matrix(4, 3)])
panel = np.hstack([right.view(np.float32), generate_matrix(16, 2)]).T.copy()
minima = np.zeros((4, 16), np.float32)
leaf_mask, tile_mask = call_intrinsics(columns, query, distances, tile, panel, best, keys, minima)
assert (distances == ((columns[:, 32:].T - query) ** 2).sum(axis=1)).all()
assert best.tolist() == [0, 1, 2, 2, 2, 2, 3, 4] and keys.tolist() == [9, 8, 1, 5, 6, 7, 2, 3]
scores = panel[-1] - tile[:, -3:-2] * panel[-2] * (left @ right.T)
assert (minima == scores.clip(max=0)).all()
expected_mask = pack_bits(scores <= tile[:, -1:])
print(leaf_mask == pack_bits(distances < 60), tile_mask % 2**64 == expected_mask)
"""
    assert run_python(code, tmp_path, NUMBA_CPU_NAME="generic") == "True True"


def test_second_process_loads_every_kernel_from_cache():
    pytest.importorskip("numba")
    code = """
import numpy
from kdlesson.fast import FastKDTree
for d in 2, 9:
    assert FastKDTree(numpy.eye(d)).query(numpy.eye(d))[1].ravel().tolist() == list(range(d))
"""
    exec(code)
    output = subprocess.check_output([sys.executable, "-c", code], stderr=subprocess.STDOUT)
    assert output == b""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks safely")
def test_forked_process_can_query_with_threads(tmp_path):
    pytest.importorskip("numba")
    code = """
import multiprocessing
from kdlesson.datasets import uniform
from kdlesson.fast import FastKDTree
points = uniform(100_000, 2)
inherited_tree = FastKDTree(points, workers=2)
def query_trees(_):
    trees = inherited_tree, FastKDTree(points, workers=2)
    return [tree.query(points)[1].ravel().tolist() for tree in trees]
expected = query_trees(None)
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.apply_async(query_trees, [None]).get(60) == expected)
"""
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path).strip() == b"True"


def test_missing_numba_error_gives_install_command(tmp_path):
    code = """
import sys
sys.modules["numba"] = None
try:
    import kdlesson.fast
except ImportError as error:
    print(error)
"""
    assert "pip install numba" in run_python(code, tmp_path)
