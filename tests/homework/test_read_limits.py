"""The read counts that hidden tests and visible checks share."""

import pytest

from kdlesson.datasets import EXAMPLE_A
from kdlesson.homework import nodes_read, reads, tree_of
from kdlesson.homework.read_limits import describe_reads

ROOT = tree_of(EXAMPLE_A)


def read_root_twice(root):
    return root.point, root.left.point, root.point


def loop_forever(root):
    while root:
        pass


def test_reads_counts_repeats_and_nodes_read_does_not():
    assert reads(read_root_twice, ROOT) == [ROOT, ROOT.left, ROOT]
    assert nodes_read(read_root_twice, ROOT) == 2


@pytest.mark.parametrize(
    ("function", "limit", "expected"),
    [
        (read_root_twice, 2, "visits 2 nodes. That is within"),
        (read_root_twice, 1, "visits 2 nodes. That is over"),
        (lambda root: 1 / 0, 2, "crashed or ran too long"),
        (loop_forever, 2, "crashed or ran too long"),
    ],
)
def test_description_compares_the_count_with_the_limit(function, limit, expected):
    description = describe_reads(
        function,
        lambda limited_function: nodes_read(limited_function, ROOT),
        limit=limit,
        context="On example A",
        unit="{} nodes",
    )
    assert expected in description
