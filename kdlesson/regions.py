"""Decision regions: the k-NN prediction on a grid, for every k, from one search with max_k."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.preprocessing import StandardScaler

from kdlesson.classifier import KNNClassifier
from kdlesson.validation import FloatArray, IndexArray
from kdlesson.voting import count_votes


class Regions:
    """A classifier of 2-D points for one p and scaling, with the neighbors of each grid point."""

    def __init__(
        self,
        points: FloatArray,
        labels: ArrayLike,
        grid: FloatArray,
        max_k: int,
        p: float,
        standardize: bool,
    ) -> None:
        self.scaler = StandardScaler(with_mean=standardize, with_std=standardize).fit(points)
        self.model = KNNClassifier(max_k, p).fit(self.scaler.transform(points), labels)
        self.distances, indices = self.find_neighbors(grid.reshape(-1, 2), max_k)
        self.codes, self.shape = self.model.codes_[indices], grid.shape[:2]

    def find_neighbors(self, queries: ArrayLike, k: int) -> tuple[FloatArray, IndexArray]:
        """Return the distances and indices of the `k` nearest neighbors of unscaled `queries`."""
        return self.model.kneighbors(self.scaler.transform(queries), k)

    def predict_codes(self, k: int, weights: str) -> IndexArray:
        """Return the predicted class code at each grid point, from its first `k` neighbors."""
        _, winners = count_votes(self.codes[:, :k], self.distances[:, :k], weights)
        return winners.reshape(self.shape)


def create_grid(points: FloatArray, resolution: int) -> FloatArray:
    """Return grid[row, column] = (x, y), covering `points`. It is square after standardization."""
    deviation = StandardScaler().fit(points).scale_
    low, high = points.min(axis=0), points.max(axis=0)
    half_width = 0.55 * (max((high - low) / deviation) or 1) * deviation
    axes = np.linspace((low + high) / 2 - half_width, (low + high) / 2 + half_width, resolution)
    return np.stack(np.meshgrid(*axes.T), axis=-1)
