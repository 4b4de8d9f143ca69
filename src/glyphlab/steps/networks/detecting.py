"""Training a network to map the rows of a page."""

from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from glyphlab.model.row_input import USUAL_ROW, standardised
from glyphlab.steps.networks.training import Batch, Streaming


class Detecting(Streaming):
    """Its examples are pages of one size, each with a map of its rows' heights."""

    def _batches(self, examples: Iterator[tuple[np.ndarray, np.ndarray]]) -> Iterable[Batch]:
        while True:
            pages, maps = zip(*islice(examples, self._plan.batch), strict=True)
            x, heights = np.array(list(map(standardised, pages))), np.array(maps)
            yield self._tensor(x), torch.empty(0), self._tensor(heights)

    def _measure(self, logits: Tensor, *targets: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        (heights,), (inside, size) = targets, logits.unbind(3)
        stride = heights.shape[1] // inside.shape[1]
        share = functional.avg_pool2d((heights > 0).float(), stride)
        heights = functional.max_pool2d(heights, stride).clamp(min=1)
        # A small row covers few cells, and matters as much as a large one.
        weights = torch.where(share > 0, (USUAL_ROW / heights).clamp(0.5, 2), 1)
        misses = functional.binary_cross_entropy_with_logits(inside, share, reduction="none")
        errors = functional.smooth_l1_loss(
            size, (heights / USUAL_ROW).log(), reduction="none", beta=0.1
        )
        loss = ((misses + errors * share) * weights).sum() / 100
        found, wanted = inside > 0, share > 0.5
        overlap = (found & wanted).sum() / (found | wanted).sum().clamp(min=1)
        return loss, overlap * len(logits), loss.new_tensor(len(logits))
