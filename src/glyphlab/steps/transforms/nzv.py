"""Dropping pixels of near-zero variance."""

from typing import Annotated

import numpy as np

from glyphlab.data.analysis.variance import near_zero_variance
from glyphlab.errors import GlyphlabError
from glyphlab.graph.builder import Graph, Value
from glyphlab.steps.base import Transform
from glyphlab.steps.rules import number, with_parameters


@with_parameters
class NearZeroVariance(Transform):
    """Drop the pixels that are constant or nearly so, by the rule of R's caret.

    Parameters
    ----------
    ratio : a pixel may go if its commonest value is over this many times as frequent as the next
    distinct : and if its distinct values number at most this share of the images

    Attributes
    ----------
    kept_ : the columns that stay
    """

    gives = "vectors"

    ratio: Annotated[float, number(1)] = 19
    distinct: Annotated[float, number(0, 1)] = 0.1

    def _fit(self, x: np.ndarray) -> tuple[int, ...]:
        self.kept_ = np.flatnonzero(~near_zero_variance(x, self.ratio, self.distinct))
        if not len(self.kept_):
            raise GlyphlabError(
                f"nzv would drop every pixel of these {len(x)} sample(s). Leave it out, or raise "
                "its ratio."
            )
        return (len(self.kept_),)

    def emit(self, g: Graph, x: Value) -> Value:
        return x.take(self.kept_)
