"""Answers that differ from a lesson's solution only on an edge case, or only by rounding."""

import pytest
from solutions import define

from kdlesson.exercises import check
from kdlesson.exercises.catalog import find_exercise
from kdlesson.exercises.solutions import extract_source

VOTE_BY_SCORE = "max(labels, key=lambda x: 1000 * labels.count(x) - distances[labels.index(x)])"
VOTE_BY_DISTANCE = "labels[distances.index(distances[labels.index(max(labels, key=labels.count))])]"


def check_edited_solution(name, *edits):
    return check(name, define(extract_source(find_exercise(name).solution), *edits, name=name))


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("vote", "max(labels, key=labels.count)", VOTE_BY_SCORE),
        ("vote", "max(labels, key=labels.count)", VOTE_BY_DISTANCE),
        ("k_nearest", "if gap < get_radius()", "if gap < (get_radius() if best[k - 1 :] else 1e9)"),
        ("standardize", "np.ptp(train, axis=0) == 0", "deviations < 1e-3"),
        ("break_even", "    saving =", "    if not build:\n        return 0\n    saving ="),
        ("break_even", "saving <= 0", "brute / tree <= 1"),
        ("best_angle", "math.atan2(cross, dot)", "math.atan2(cross, dot) if cross else 0.0"),
        ("best_angle", "math.atan2(cross, dot)", "math.atan2(cross, dot) if dot else 0.0"),
        ("box_gap", "low[axis]), high", "low[axis] or query[axis]), high"),
        ("recall_at_k", "total / len(truth)", "total / (found.max(axis=1) >= 0).sum()"),
        ("standardize", "np.ptp(train, axis=0) == 0", "np.equal(train[0], train[-1])"),
        ("unit_vector", "sin(lat)", "sin(lat) if radius > 1e-9 else 1"),
    ],
)
def test_answer_that_is_wrong_only_on_an_edge_case_fails(name, old, new):
    assert check_edited_solution(name, old, new).status == "failed"


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("one_hot", "value == category", "value is category"),
        ("vote", "labels.count)", "lambda a: len([b for b in labels if a is b]))"),
    ],
)
def test_comparison_by_identity_is_explained(name, old, new):
    assert "as `is` does" in check_edited_solution(name, old, new).explanation


def test_equivalent_angle_passes():
    assert check_edited_solution("best_angle", "(cross, dot)", "(cross, dot) % math.tau").passed


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("standardize", "1, deviations)", "1, deviations + 1e-8)"),
        ("unit_vector", "sin(lat)", "sin(lat) * (1 + 1e-8)"),
    ],
)
def test_array_that_is_nearly_right_is_reported_in_full_precision(name, old, new):
    report = check_edited_solution(name, old, new)
    assert report.fault.kind == "rounded"
    actual, expected = report.finding.removeprefix("It returned ").split(", but the answer is ")
    assert not expected.startswith(actual)


def test_recorded_value_is_reported_as_a_number():
    edit = "    pivot =", "    if len(values) > 99:\n        return max(values)\n    pivot ="
    assert check_edited_solution("quickselect", *edit).finding.startswith("It returned 149, but")
