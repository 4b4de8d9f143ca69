"""Several kinds of features as one vector."""

import numpy as np

from glyphlab.graph.builder import Graph, Value
from glyphlab.steps.base import Transform


class Beside(Transform):
    """The vectors of its `members`, end to end."""

    takes = "images"
    gives = "vectors"

    def __init__(self, members: tuple[Transform, ...]) -> None:
        self.members = members

    def rows_needed(self) -> int | None:
        counts = [member.rows_needed() for member in self.members]
        return None if None in counts else max(count or 0 for count in counts)

    def _fit(self, x: np.ndarray) -> tuple[int, ...]:
        images = x.reshape(-1, *self.shape_in_)
        self.members_ = [member.unfitted().fit(images) for member in self.members]
        return (sum(member.shape_out_[0] for member in self.members_),)

    def emit(self, g: Graph, x: Value) -> Value:
        return g.op("Concat", *(member.emit(g, x) for member in self.members_), axis=1)
