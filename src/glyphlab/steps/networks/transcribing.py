"""Training a network to read rows, by connectionist temporal classification (CTC)."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from glyphlab.model.row_input import FRAME, HEIGHT, standardised
from glyphlab.steps.networks.training import Batch, Streaming

# (HEIGHT, w, 3) bytes, and the column of each of its symbols. Column 0 is the blank.
Example = tuple[np.ndarray, Sequence[int]]

_GAP = 3 * FRAME
_LOOKAHEAD = 12  # Examples among which one is sought to fill the end of a strip.


class Transcribing(Streaming):
    """Its batches are `plan.batch` strips, each as wide as the architecture's input.

    Several rows share a strip. So all batches have one shape, and short and long rows mix in each,
    as batch normalisation needs.
    """

    def _batches(self, examples: Iterator[Example]) -> Iterable[Batch]:
        width = self._net.architecture.shape[1]
        packed = strips(examples, width)
        while True:
            x = np.zeros((self._plan.batch, HEIGHT, width, 3), np.float32)
            starts, frames, labels = [], [], []
            for number, strip in enumerate(islice(packed, len(x))):
                for left, (picture, label) in strip:
                    x[number, :, left : left + picture.shape[1]] = standardised(picture)
                    starts.append((number * width + left) // FRAME)
                    frames.append(picture.shape[1] // FRAME)
                    labels.append(label)
            targets = starts, frames, list(chain(*labels)), list(map(len, labels))
            counts = (torch.tensor(values, dtype=torch.int64) for values in targets)
            yield self._tensor(x), torch.empty(0), *counts

    def _measure(self, logits: Tensor, *targets: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        starts, frames, labels, lengths = targets
        # CTC is not repeatable on CUDA, and is a small part of the work.
        scores = logits.flatten(0, 2).log_softmax(1).cpu()
        places = (starts + torch.arange(int(frames.max()))[:, None]).clamp_(max=len(scores) - 1)
        rows = scores.index_select(0, places.flatten()).view(*places.shape, -1)
        losses = functional.ctc_loss(
            rows, labels, frames, lengths, reduction="none", zero_infinity=True
        )
        if noise := self._plan.label_noise:
            losses = -torch.logaddexp(-losses, losses.new_tensor(noise).log())
        return losses.sum(), (losses < np.log(2)).sum().float(), torch.tensor(float(len(losses)))


def strips(examples: Iterator[Example], width: int) -> Iterator[list[tuple[int, Example]]]:
    """Each strip's examples, with their left edges. The outer two touch the strip's ends."""
    waiting: list[Example] = []
    while True:
        strip, left = [], 0
        while True:
            waiting += islice(examples, _LOOKAHEAD - len(waiting))
            fitting = (at for at, (x, _) in enumerate(waiting) if left + x.shape[1] <= width)
            if (at := next(fitting, None)) is None:
                break
            strip.append((left, waiting.pop(at)))
            left += strip[-1][1][0].shape[1] + _GAP
        strip[-1] = strip[-1][0] + width - left + _GAP, strip[-1][1]
        yield strip
