"""The construction of a tree, one node per step, in preorder."""

from typing import override

import numpy as np

from kdlesson.build import Node, walk
from kdlesson.figures import style
from kdlesson.figures.artists import add_line
from kdlesson.figures.panels import TreePicture

TICK = style.create_marker("|", 9, style.INK, style.INK)
LEGEND = {
    "point": style.POINT,
    "added to the tree": style.VISITED,
    "split": style.SPLIT,
    "cell being split": style.CELL,
    "its median": style.CURRENT | {"ms": 11},
    "its points along the axis": TICK,
}


class BuildPicture(TreePicture):
    def __init__(self, root: Node) -> None:
        names = LEGEND if len(root.point) == 2 else ("added to the tree", "its median")
        super().__init__(root, [], "A kd-tree being built", {name: LEGEND[name] for name in names})

    @override
    def draw_background(self) -> None:
        add_line(self.plane, self.scale_style(style.POINT), self.points)

    def update_artists(self, step: int) -> None:
        """Show the first `step` nodes, and highlight the last unless `step` exceeds their count."""
        self.clear_foreground()
        current = self.nodes[step - 1 : step]
        self.add_shading(style.CELL, [self.layout.nodes[node] for node in current])
        self.add_nodes(style.VISITED, step)
        if self.plane and current:
            add_line(self.plane, style.CURRENT_SPLIT, self.splits[step - 1])
            add_line(self.plane, self.scale_style(style.VISITED), [current[0].point])
            # Projecting the subtree's points onto the split axis shows their order along it.
            axis = current[0].axis
            projections = np.array([node.point for node in walk(current[0])])
            projections[:, 1 - axis] = self.layout.frame[1 - axis]
            tick = TICK | self.scale_style({"mew": 1, "marker": "|_"[axis], "clip_on": False})
            add_line(self.plane, tick, projections)
        self.add_markers(style.CURRENT, current, min_scale=1)
