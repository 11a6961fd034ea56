"""k-NN as a scikit-learn estimator: a neighbor search, followed by a vote."""

import os
from typing import Any, Self, TypeGuard

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import accuracy_score
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from kdlesson.labeled.labels import check_labels
from kdlesson.neighbor_index import NeighborIndex
from kdlesson.threads import copy_array
from kdlesson.validation import FloatArray, IndexArray, as_points, check_choice, check_k, check_p
from kdlesson.voting import WEIGHTS, compute_vote_shares, count_votes


class KNNClassifier(ClassifierMixin, BaseEstimator):
    """Predicts the most frequent label among a query's `n_neighbors` nearest points.

    `p` is the order of the Minkowski distance. `weights="distance"` weights each neighbor by
    1 / distance. Neighbors are ranked by distance, and then by row index. A tied vote goes to the
    tied label whose neighbor ranks first.

    `compiled` affects only the speed: None selects a search by the table's shape and p, True
    uses FastKDTree, and False uses KDTree.
    """

    def __init__(
        self,
        n_neighbors: int = 5,
        p: float = 2,
        weights: str = "uniform",
        compiled: bool | None = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.p = p
        self.weights = weights
        self.compiled = compiled

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Index the points X, and store their labels y."""
        check_p(self.p)
        if self.compiled and self.p != 2:
            raise ValueError(f"compiled=True requires p=2. For p={self.p}, set compiled=False.")
        check_choice("weights", self.weights, WEIGHTS)
        check_labels(y)
        classes, codes = encode_labels(y if is_label_array(y) else validate_data(self, y=y))
        points = self._validate_table(X, "points", reset=True)
        if len(points) != len(codes):
            raise ValueError(
                f"X and y have different numbers of rows: {[len(points), len(codes)]}."
            )
        try:
            check_k(self.n_neighbors, len(points))
        except ValueError as error:
            raise ValueError(f"{error} Check n_neighbors for n_samples={len(points)}.") from None
        self.__dict__.pop("_index", None)  # a refit would otherwise hold two tables at once
        points = copy_array(points, os.process_cpu_count() or 1)  # the caller may modify X
        self._index = NeighborIndex(points, float(self.p), self.n_neighbors, self.compiled)
        self.classes_, self.codes_ = classes, codes
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_index")

    @property
    def tree_(self) -> Any:
        """A KDTree of the training points (a FastKDTree if `compiled`), built on first use."""
        check_is_fitted(self)
        self._index.tree.columns = tuple(getattr(self, "feature_names_in_", ()))
        return self._index.tree

    def __dir__(self) -> list[str]:
        """Omit `tree_`: scikit-learn evaluates every listed attribute to display a model."""
        return [name for name in object.__dir__(self) if name != "tree_"]

    def kneighbors(
        self, X: ArrayLike, n_neighbors: int | None = None
    ) -> tuple[FloatArray, IndexArray]:
        """Return the distances and training row indices of each query's neighbors, ascending."""
        check_is_fitted(self)
        queries = self._validate_table(X, "queries", reset=False)
        k = check_k(self.n_neighbors if n_neighbors is None else n_neighbors, len(self.codes_))
        index = self._index
        if self.p != index.p or k > index.max_k:  # the fit had other parameters
            index = NeighborIndex(index.points, check_p(self.p), k, self.compiled)
        return index.query(queries, k)

    def predict_proba(self, X: ArrayLike) -> FloatArray:
        """Return each label's vote share for each query, in the order of `classes_`."""
        distances, indices = self.kneighbors(X)
        return compute_vote_shares(
            self.codes_[indices], distances, len(self.classes_), self.weights
        )

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Return the predicted label for each query."""
        distances, indices = self.kneighbors(X)
        return self.classes_[count_votes(self.codes_[indices], distances, self.weights)[1]]

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Return the accuracy of `predict(X)` for the true labels y."""
        predicted = self.predict(X)
        # `accuracy_score` takes half a millisecond to validate its arguments.
        if (
            sample_weight is None
            and is_label_array(y)
            and (y.shape, y.dtype) == (predicted.shape, predicted.dtype)
        ):
            return float(np.mean(predicted == y))
        return accuracy_score(y, predicted, sample_weight=sample_weight)

    def _validate_table(self, X: Any, name: str, reset: bool) -> FloatArray:
        """Return X as floats. Store its width and column names if `reset`, or else compare them."""
        # `as_points` is faster than scikit-learn's conversion, and its errors name the row. Other
        # inputs, such as a sparse matrix, get the errors that the estimator checks expect.
        is_matrix = isinstance(X, np.ndarray) and X.ndim == 2 and X.size and X.dtype.kind in "biuf"
        if is_matrix or isinstance(X, pd.DataFrame | list | tuple):
            points = as_points(X, name)
        else:
            points = as_points(check_array(X, ensure_all_finite=False, estimator=self), name)
        validate_data(self, X, reset=reset, skip_check_array=True)
        return points


def is_label_array(y: object) -> TypeGuard[np.ndarray]:
    """Return whether `y` is a vector whose dtype allows only valid labels."""
    return type(y) is np.ndarray and y.ndim == 1 and y.dtype.kind in "biuU"


def encode_labels(y: np.ndarray) -> tuple[np.ndarray, IndexArray]:
    """Return the sorted distinct labels of `y`, and each row's index into them."""
    # np.unique would sort every row. pandas requires the native byte order.
    codes, classes = pd.factorize(y.astype(y.dtype.newbyteorder("="), copy=False), sort=True)
    # This slow check rejects continuous labels, and warns if most are distinct. Two rows per class
    # give the same result as all of y.
    is_discrete = y.dtype.kind in "biu" or all(isinstance(label, str) for label in classes)
    if not is_discrete or 2 * len(classes) > len(y):
        check_classification_targets(np.resize(classes, min(len(y), 2 * len(classes))))
    return classes, codes
