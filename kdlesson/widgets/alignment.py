"""The explorer of the iterations of ICP (iterative closest point)."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from kdlesson.figures.practice import AlignmentPicture
from kdlesson.formatting.numbers import format_number
from kdlesson.validation import as_points, as_queries
from kdlesson.widgets.base import StepExplorer


class AlignmentExplorer(StepExplorer[AlignmentPicture]):
    """Step through `history`: for each iteration, the moving points and their `fixed` matches."""

    def __init__(
        self, fixed: ArrayLike, history: Sequence[tuple[ArrayLike, ArrayLike]], step: int = 0
    ) -> None:
        if len(history) == 0:
            raise ValueError(
                "history is empty. Give a (moving points, matches) pair per iteration."
            )
        fixed = as_points(fixed)
        self.history = [[as_queries(rows, fixed.shape[1]) for rows in pair] for pair in history]
        super().__init__(
            AlignmentPicture(fixed, np.vstack([self.history[0][0], self.history[-1][0]]))
        )
        self.set_steps(len(history), step)
        self.lay_out(self.stepper)

    def draw_step(self, index: int) -> tuple[str, str]:
        moving, matches = self.history[index]
        self.picture.update_artists(moving, matches)
        distance = np.linalg.norm(moving - matches, axis=1).mean()
        return (
            f"Iteration {index}: the mean distance to a match is {format_number(distance, 3)}.",
            "",
        )
