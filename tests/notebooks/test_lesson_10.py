"""Lesson 10's claims about cells that nbval does not compare, its data, and its exercises."""

import math
import sys
from pathlib import Path

import nbformat
import numpy as np
import pytest
from artist_lookup import list_vertices
from scipy.spatial.transform import Rotation

from kdlesson.datasets import EMBEDDINGS_NPZ, load_embeddings, simulate_room_scan
from kdlesson.exercises import check
from kdlesson.exercises.catalog.best_angle import best_angle
from kdlesson.exercises.catalog.recall_at_k import recall_at_k
from kdlesson.figures.practice import LEGEND
from kdlesson.widgets.alignment import AlignmentExplorer

LESSON = Path(__file__).parents[2] / "notebooks" / "10_in_practice.ipynb"


def run_job(number):
    """Execute the first code cell and the code cells of one job. Return their namespace."""
    namespace, is_selected = {}, True
    for cell in nbformat.read(LESSON, as_version=4).cells:
        if "## Job " in cell.source:
            is_selected = f"## Job {number}" in cell.source
        elif cell.cell_type == "code" and is_selected:
            exec(cell.source, namespace)
    return namespace


def test_faiss_recall_and_cost_match_the_prose():
    pytest.importorskip("faiss")
    results = run_job(3)["results"]
    assert results["IVF", "nprobe = 1"][1] == pytest.approx(0.5, abs=0.08)
    cost, recall = results["IVF", "nprobe = 16"]
    assert (cost, recall) == (pytest.approx(1200, rel=0.15), pytest.approx(0.95, abs=0.03))
    cost, recall = results["HNSW", "efSearch = 32"]
    assert cost < 400 and recall > 0.95


def test_job_3_runs_on_neighbor_graph_without_faiss(monkeypatch):
    monkeypatch.setitem(sys.modules, "faiss", None)
    names, vectors, questions, queries = load_embeddings()
    subset = names[:400], vectors[:400], questions, queries
    monkeypatch.setattr("kdlesson.datasets.load_embeddings", lambda: subset)
    results = run_job(3)["results"]
    assert {name for name, _ in results} == {"NeighborGraph"}
    assert results["NeighborGraph", "beam = 128"][1] > 0.95


def test_categorical_columns_lower_the_error_for_every_k():
    with_columns, without_columns = run_job(2)["errors"].T
    assert (with_columns < without_columns).all()


def test_embeddings_are_small_normalized_and_hold_the_missed_answers():
    names, vectors, questions, queries = load_embeddings()
    assert EMBEDDINGS_NPZ.stat().st_size <= 2_000_000
    assert (vectors.shape, queries.shape) == ((len(names), 384), (len(questions), 384))
    assert np.linalg.norm(np.vstack([vectors, queries]), axis=1) == pytest.approx(1, abs=1e-5)
    assert {"shutil.rmtree", "time.sleep"} <= set(names)


def test_best_angle_agrees_with_scipy():
    source = simulate_room_scan(50) * (1, 1, 0)
    target = Rotation.from_euler("z", 2.5).apply(source) + (3, -1, 0)
    assert best_angle(source[:, :2], target[:, :2]) == pytest.approx(2.5)
    assert best_angle([(0, 0), (2, 0)], [(5, 1), (7, 3)]) == pytest.approx(math.pi / 4)


def test_recall_ignores_order_and_padding():
    assert recall_at_k(np.array([[2, 1], [3, -1]]), np.array([[1, 2], [0, 3]])) == 0.75


def test_alignment_explorer_draws_the_selected_iteration():
    fixed = np.array([(0.0, 0, 0), (4, 0, 1)])
    view = AlignmentExplorer(fixed, [(fixed + (0, 3, 0), fixed), (fixed + (0, 1, 0), fixed)])
    assert list_vertices(view.picture.plane, LEGEND["moving scan"]) == [[0, 3], [4, 3]]
    view.step.value = 1
    assert list_vertices(view.picture.plane, LEGEND["moving scan"]) == [[0, 1], [4, 1]]
    assert view.sentence.endswith("match is 1.")


def test_alignment_explorer_rejects_an_empty_history():
    with pytest.raises(ValueError, match="history is empty"):
        AlignmentExplorer([(0, 0, 0)], [])


def compute_complex_angle(source, target, center=True):
    a, b = (np.array(points) @ (1, 1j) for points in (source, target))
    return np.angle(np.vdot(a - center * a.mean(), b - center * b.mean()))


def encode_by_lookup(values, categories):
    columns = {category: j for j, category in enumerate(categories)}
    return np.eye(len(categories))[[columns[value] for value in values]]


@pytest.mark.parametrize(
    ("name", "function"),
    [
        ("best_angle", compute_complex_angle),
        ("one_hot", lambda values, categories: np.equal.outer(values, categories)),
        ("recall_at_k", lambda a, b: (a[:, :, None] == b[:, None]).any(axis=1).mean()),
    ],
)
def test_other_correct_solutions_pass(name, function):
    assert check(name, function).passed


@pytest.mark.parametrize(
    ("name", "function", "mistake"),
    [
        ("best_angle", lambda a, b: compute_complex_angle(a, b, center=False), "not-centered"),
        ("best_angle", lambda a, b: -compute_complex_angle(a, b), "reversed-angle"),
        ("best_angle", lambda a, b: np.arctan(np.tan(best_angle(a, b))), "wrong-quadrant"),
        ("best_angle", lambda a, b: np.degrees(compute_complex_angle(a, b)), "in-degrees"),
        ("one_hot", lambda values, _: np.equal.outer(values, np.unique(values)), "own-columns"),
        ("one_hot", encode_by_lookup, "unknown-category"),
        ("recall_at_k", lambda a, b: (a == b).sum() / a.size, "compares-positions"),
        ("recall_at_k", lambda a, b: sum(x in b for x in a.flat) / a.size, "mixes-queries"),
        ("recall_at_k", lambda a, b: (a[:, :, None] == b[:, None]).sum(), "not-a-fraction"),
    ],
)
def test_mistakes_are_named(name, function, mistake):
    assert check(name, function).mistake == mistake
