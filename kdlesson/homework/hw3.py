"""The visible checks of homework 3: classification, regression and leave-one-out validation."""

from kdlesson.homework.worked import WorkedProblem

POINTS, VALUES = [(9, 0), (0, 0), (4, 0)], [90, 10, 30]
LINE = [(0,), (1,), (3,), (7,)]
POWERS = [(1,), (2,), (4,), (8,), (16,), (32,)]
DUPLICATES = [(0, 0), (0, 0), (5, 5), (5, 5)]
# The mislabeled point (3,) decides its two neighbors' votes at K = 1, and is outvoted at K = 3.
NOISY = [(0,), (2,), (3,), (4.5,), (8,), (30,), (31,), (33,), (37,)]


EXERCISES = (
    WorkedProblem(
        name="weighted_vote",
        parameters=("labels", "distances"),
        returns="the label with the largest total of 1 / distance",
        examples=[
            (
                (["a", "b", "b"], [1.0, 3.0, 4.0]),
                "a",
                "The total of a is 1, and that of b 1/3 + 1/4.",
            ),
            ((["a", "b", "b"], [2.0, 3.0, 4.0]), "b", "The total of a is 1/2, and that of b 7/12."),
            (([7, 0, 0], [0.2, 0.3, 0.4]), 0, "The total of 7 is 5, and that of 0 is 3.33 + 2.5."),
            ((["a"], [5.0]), "a", "There is only one voter."),
            ((["b", "a", "a"], [0.0, 1e-20, 1e-20]), "b", "Only the neighbor at distance 0 votes."),
            ((["a", "b", "b"], [0.0, 0.0, 0.0]), "b", "Those at distance 0 have one vote each."),
            ((["b", "a", "a"], [2.0, 4.0, 4.0]), "b", "Both totals are 1/2, and b comes first."),
            ((["a", "b", "b"], [2.0, 4.0, 4.0]), "a", "Both totals are 1/2, and a comes first."),
            ((["b", "a"], [2.0, 2.0]), "b", "Both totals are 1/2, and b comes first."),
            ((["b", "a"], [0.0, 0.0]), "b", "Each has one vote, and b comes first."),
        ],
    ),
    WorkedProblem(
        name="regress",
        parameters=("points", "values", "query", "k", "weighted"),
        returns="the mean of the values of the k nearest points",
        examples=[
            ((POINTS, VALUES, (1, 0), 1, False), 10, "The nearest point is (0, 0)."),
            ((POINTS, VALUES, (1, 0), 2, False), 20, "The nearest two have the values 10 and 30."),
            ((POINTS, VALUES, (50, 7), 3, False), 130 / 3, "It is the mean of all three values."),
            ((POINTS, VALUES, (1, 0), 2, True), 15, "It is (10/1 + 30/3) / (1/1 + 1/3)."),
            ((POINTS, VALUES, (0, 3), 2, True), 17.5, "It is (10/3 + 30/5) / (1/3 + 1/5)."),
            ((POINTS, VALUES, (4, 0), 2, True), 30, "Only the point at distance 0 counts."),
            ((POINTS, [90, 10, 0], (4, 0), 2, True), 0, "Only the point at distance 0 counts."),
            ((POINTS, [90, 90, 30], (1, 0), 3, False), 70, "Equal values each count."),
            ((POINTS, VALUES, (4, 0), 2, False), 20, "In a plain mean, all K count."),
            (
                ([(1, 1), (2, 1), (1, 1)], VALUES, (1, 1), 3, True),
                60,
                "Both points at distance 0 count, equally.",
            ),
        ],
    ),
    WorkedProblem(
        name="loo_accuracy",
        parameters=("points", "labels", "k"),
        returns="the fraction of the points that their k nearest other points label correctly",
        examples=[
            ((LINE[:2], list("ab"), 1), 0, "Each point's only voter is the other point."),
            ((LINE, list("aabb"), 1), 0.75, "Only (3,) is wrong: its nearest other point is (1,)."),
            (
                (LINE, list("aabb"), 3),
                0,
                "Without its own vote, each point's label loses by 2 to 1.",
            ),
            ((LINE, list("aabb"), 2), 0.75, "Three votes tie, and each goes to the nearer voter."),
            ((LINE, list("bbaa"), 2), 0.75, "Three votes tie, and each goes to the nearer voter."),
            (
                (DUPLICATES, list("abab"), 1),
                0,
                "Each row's voter is its twin, and never the row itself.",
            ),
            ((DUPLICATES, list("aabb"), 1), 1, "A twin at distance 0 does vote."),
            (([(0,)] * 3, list("aaa"), 1), 1, "Each row has two duplicates, with its own label."),
            (([(0,), (15e8,)], list("ab"), 1), 0, "The other point votes, however far away."),
            ((LINE, list("bcca"), 3), 0.25, "Only (3,) is right: its three voters tie."),
        ],
    ),
    WorkedProblem(
        name="best_k",
        parameters=("points", "labels", "ks"),
        returns="the smallest of the ks that have the highest leave-one-out accuracy",
        examples=[
            ((LINE, list("aabb"), [3, 1]), 1, "K = 1 gets 3 of the 4 right, and K = 3 gets none."),
            (
                (NOISY, list("aabaabbbb"), [1, 3]),
                3,
                "K = 1 gets 6 of the 9 right, and K = 3 gets 8.",
            ),
            (
                (LINE, list("aaaa"), [3, 1, 2]),
                1,
                "Every K gets them all right, so the smallest wins.",
            ),
            ((LINE, list("aaaa"), [3, 2]), 2, "Both get them all right, so the smaller wins."),
            ((LINE[:2], list("ab"), [1]), 1, "K = 1 gets none right, but is the only choice."),
            (
                (POWERS[:5], list("cbbbc"), [2, 4]),
                2,
                "Both get 2 of the 5 right. 3 is not in `ks`.",
            ),
            ((POWERS, list("abbaaa"), [1, 4, 5]), 5, "They get 3, 2 and 4 of the 6 right."),
        ],
    ),
)
