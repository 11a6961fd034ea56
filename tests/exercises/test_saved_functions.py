"""`load_saved_functions`, on course directories as learners leave them."""

import json
from pathlib import Path

import pytest

from kdlesson.course import back_up_copies, copy_course
from kdlesson.exercises import load_saved_functions
from kdlesson.exercises.catalog import find_exercise

RELEASES_DIRECTORY = Path(__file__).parents[1] / "compatibility" / "releases"
LESSONS = {"vote": "01_neighbors", "build": "02_build", "k_nearest": "04_k_nearest"}
# These rely on their lessons' imports of `math` and `Node`. Lesson 04 later imports a `search`.
ANSWERS = {
    "vote": """
from collections import Counter
def vote(labels, distances):
    return Counter(labels).most_common(1)[0][0]
""",
    "build": """
def build(points, depth=0):
    if points:
        axis, middle = depth % len(points[0]), len(points) // 2
        points = sorted(points, key=lambda point: point[axis])
        left, right = build(points[:middle], depth + 1), build(points[middle + 1 :], depth + 1)
        return Node(points[middle], axis, left, right)
""",
    "k_nearest": """
def search(node, q, k, best):
    if node is None:
        return best
    best = sorted([*best, (math.dist(q, node.point), node.point)])[:k]
    offset = q[node.axis] - node.point[node.axis]
    near, far = (node.left, node.right) if offset < 0 else (node.right, node.left)
    best = search(near, q, k, best)
    return search(far, q, k, best) if len(best) < k or abs(offset) < best[-1][0] else best

def k_nearest(root, query, k):
    return [point for _, point in search(root, query, k, [])]
""",
}
CORRECT_VOTE = "def vote(labels, distances):\n    return max(labels, key=labels.count)"
INCORRECT_VOTE = "def vote(labels, distances):\n    return labels[0]"


def write_notebook(path, sources):
    cells = [{"cell_type": "code", "source": source} for source in sources]
    path.write_text(json.dumps({"cells": cells, "metadata": {}}))


def fill_in_answers(directory, release):
    """Write the three lessons of `release`, with each stub replaced by its answer."""
    copy_course(directory)
    for name, lesson in LESSONS.items():
        path = directory / f"{lesson}.ipynb"
        if release == "current":
            cells = [c for c in json.loads(path.read_bytes())["cells"] if c["cell_type"] == "code"]
        else:
            cells = json.loads((RELEASES_DIRECTORY / release / "cells.json").read_bytes())[lesson]
        sources = ["".join(cell["source"]) for cell in cells]
        if f"def {name}(" not in "".join(sources):  # a fixture omits cells that did not change
            sources.insert(1, f"def {name}(): ...")
        (index,) = [i for i, source in enumerate(sources) if f"def {name}(" in source]
        imports = sources[index].partition("def ")[0]
        sources[index] = f'{imports}{ANSWERS[name]}\ncheck("{name}", {name})'
        write_notebook(path, sources)


def is_course_solution(function):
    return any(function is find_exercise(name).solution for name in LESSONS)


def load_vote(directory, *sources):
    write_notebook(directory / "01_neighbors.ipynb", sources)
    return load_saved_functions("vote", directory=directory)[0]


@pytest.mark.parametrize("release", ["current", "0.1.0", "0.2.0"])
def test_loads_answers_from_the_lessons_of_a_release(release, tmp_path, monkeypatch, capsys):
    fill_in_answers(tmp_path, release)
    monkeypatch.chdir(tmp_path)
    build, k_nearest, vote = functions = load_saved_functions("build", "k_nearest", "vote")
    assert not any(map(is_course_solution, functions))
    assert k_nearest(build([(0, 0), (5, 5), (9, 9)]), (8, 8), 2) == [(9, 9), (5, 5)]
    assert vote(["a", "b", "b"], [1, 2, 3]) == "b"
    assert capsys.readouterr().out.count("using yours") == 3


def test_loads_an_answer_from_the_backup_of_an_update(tmp_path, capsys):
    fill_in_answers(tmp_path, "0.1.0")
    backup_directory = back_up_copies(tmp_path, ["02_build.ipynb"])
    (tmp_path / "02_build.ipynb").unlink()
    copy_course(tmp_path)
    back_up_copies(tmp_path, ["02_build.ipynb"])  # a second backup, with only the stub
    assert not is_course_solution(*load_saved_functions("build", directory=tmp_path))
    assert str(Path(backup_directory.name, "02_build.ipynb")) in capsys.readouterr().out


def test_current_notebook_has_priority_over_a_backup(tmp_path, capsys):
    write_notebook(tmp_path / "01_neighbors.ipynb", [CORRECT_VOTE])
    back_up_copies(tmp_path, ["01_neighbors.ipynb"])
    load_vote(tmp_path, CORRECT_VOTE)
    assert "from 01_neighbors.ipynb" in capsys.readouterr().out


@pytest.mark.parametrize("has_notebooks", [True, False])
def test_skipped_exercises_fall_back_to_the_solutions(has_notebooks, tmp_path, capsys):
    if has_notebooks:
        copy_course(tmp_path)
    assert all(map(is_course_solution, load_saved_functions(*LESSONS, directory=tmp_path)))
    assert capsys.readouterr().out.count("course's solution, because no answer is saved") == 3


@pytest.mark.parametrize(
    "source",
    [
        INCORRECT_VOTE,
        "def vote(labels, distances)\n    return labels[0]",
        "def vote(labels, distances):\n    return deleted_helper(labels)",
        "def vote(labels, distances):\n    while True: pass",
    ],
)
def test_failing_answer_falls_back_to_the_solution(source, tmp_path, capsys):
    assert is_course_solution(load_vote(tmp_path, source))
    assert "yours in 01_neighbors.ipynb fails its check" in capsys.readouterr().out


@pytest.mark.parametrize(
    "sources",
    [
        [CORRECT_VOTE, INCORRECT_VOTE],
        [INCORRECT_VOTE, CORRECT_VOTE],
        ["%time 1\n!echo\n" + CORRECT_VOTE, "an invalid cell"],
        ["from statistics import *", "def vote(labels, distances):\n    return mode(labels)"],
        ["def vote(a, b):\n    return pick(a)", "import statistics as s\npick = s.mode"],
        [
            "INDEX = typo",
            "INDEX = 0",
            "import statistics\nvote = lambda a, b: statistics.multimode(a)[INDEX]",
        ],
        [
            "from dataclasses import dataclass",
            "@dataclass\nclass Tally:\n    labels: list\n"
            "    def get_winner(self):\n        return max(self.labels, key=self.labels.count)",
            "def vote(labels, distances):\n    return Tally(labels).get_winner()",
        ],
    ],
)
def test_finds_the_working_definition_and_its_dependencies(sources, tmp_path):
    assert not is_course_solution(load_vote(tmp_path, *sources))


def test_unrelated_statements_do_not_run(tmp_path):
    marker = tmp_path / "marker"
    side_effect = f"labels = open({str(marker)!r}, 'w')"
    assert not is_course_solution(
        load_vote(tmp_path, side_effect, f"{CORRECT_VOTE}\n{side_effect}")
    )
    assert not marker.exists()


@pytest.mark.parametrize("content", [b"", b"[]", b"{}", b"\xff\xfe{"])
def test_damaged_notebook_is_reported_and_a_copy_is_used(content, tmp_path, capsys):
    (tmp_path / "01_neighbors.ipynb").write_bytes(content)
    write_notebook(tmp_path / "01_neighbors-Copy1.ipynb", [CORRECT_VOTE])
    assert not is_course_solution(*load_saved_functions("vote", directory=tmp_path))
    assert "not a readable notebook" in capsys.readouterr().out


def test_unknown_name_lists_the_valid_names():
    with pytest.raises(ValueError, match="k_nearest"):
        load_saved_functions("minkowski")


@pytest.mark.parametrize(
    "sources",
    [
        [f"%%time\n{CORRECT_VOTE}"],
        [
            "def select(labels): return labels[0]",
            "def vote(labels, distances): return select(labels)",
            "def select(labels): return max(labels, key=labels.count)",
            'check("vote", vote)',
        ],
    ],
    ids=["cell magic", "helper corrected before the check"],
)
def test_answer_that_passes_in_its_lesson_is_loaded(tmp_path, sources):
    write_notebook(tmp_path / "01_neighbors.ipynb", sources)
    assert not is_course_solution(*load_saved_functions("vote", directory=tmp_path))


def test_renamed_lesson_is_read_after_the_lesson_itself(tmp_path, capsys):
    for stem in "my_01_neighbors", "01_neighbors":
        write_notebook(tmp_path / f"{stem}.ipynb", [CORRECT_VOTE])
        load_saved_functions("vote", directory=tmp_path)
        assert f"from {stem}.ipynb" in capsys.readouterr().out
