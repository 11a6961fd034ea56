"""The k-NN vote: converts each query's neighbors to a vote share for each class."""

import numpy as np
from numpy.typing import NDArray

from kdlesson.validation import FloatArray, IndexArray, check_choice

WEIGHTS = ("uniform", "distance")


def compute_vote_weights(distances: FloatArray, weights: str) -> FloatArray:
    """Return each neighbor's normalized weight. A row of `distances` is one query's, ascending."""
    check_choice("weights", weights, WEIGHTS)
    raw_weights = np.ones(distances.shape)
    if weights == "distance":
        # nearest / distance is proportional to 1 / distance, and cannot overflow. If the nearest
        # distance is 0, only the neighbors at distance 0 keep a nonzero weight.
        np.divide(distances[:, :1], distances, out=raw_weights, where=distances > 0)
    return raw_weights / raw_weights.sum(axis=1, keepdims=True)


def find_leading_classes(shares: FloatArray) -> NDArray[np.bool_]:
    """Return a mask of the `shares` that equal their row's maximum, within rounding error."""
    # NumPy reduces short rows several times as fast in column-major order.
    return shares >= np.asfortranarray(shares).max(axis=-1, keepdims=True) - 1e-12


def count_votes(
    codes: IndexArray, distances: FloatArray, weights: str
) -> tuple[FloatArray, IndexArray]:
    """Return the vote share of each neighbor's class, and each query's winning class.

    `codes[query, rank]` is a neighbor's class, numbered from 0. A tie goes to the lowest rank.
    """
    votes, rows = compute_vote_weights(distances, weights), np.arange(len(codes))
    groups = codes + (codes.max() + 1) * rows[:, None]  # one for each query and class
    if groups.max() > 2 * groups.size:  # renumber them, so that memory stays O(queries × K)
        _, groups = np.unique(groups, return_inverse=True)
    shares = np.bincount(groups.ravel(), votes.ravel()).take(groups)
    return shares, codes[rows, find_leading_classes(shares).argmax(axis=1)]


def compute_vote_shares(
    codes: IndexArray, distances: FloatArray, class_count: int, weights: str
) -> FloatArray:
    """Return shares[query, class], in which the winner of `count_votes` has the strict maximum."""
    neighbor_shares, winners = count_votes(codes, distances, weights)
    shares = np.zeros((len(codes), class_count))
    np.put_along_axis(shares, codes, neighbor_shares, axis=1)
    is_tied = find_leading_classes(shares).sum(axis=1) > 1
    shares /= shares.sum(axis=1, keepdims=True)  # rounding may have made a share exceed 1
    shares[is_tied, winners[is_tied]] = np.nextafter(shares[is_tied].max(axis=1), 1)
    return shares
