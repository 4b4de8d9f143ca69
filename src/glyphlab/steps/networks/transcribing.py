"""Training a network to read rows, by connectionist temporal classification (CTC)."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from glyphlab.model.row_input import FRAME, HEIGHT, standardised
from glyphlab.steps.networks.layers import Architecture
from glyphlab.steps.networks.plan import Plan
from glyphlab.steps.networks.training import Batch, Loop

# (HEIGHT, w, 3) bytes, and the column of each of its symbols. Column 0 is the blank.
Example = tuple[np.ndarray, Sequence[int]]

_GAP = 3 * FRAME
_LOOKAHEAD = 12  # Examples among which one is sought to fill the end of a strip.
_SETTLING_BATCHES = 24


class Transcribing(Loop):
    """Learns from endless `examples`, in batches of `plan.batch` strips that are `width` wide.

    Several rows share a strip. So all batches have one shape, and short and long rows mix in each,
    as batch normalisation needs.
    """

    def __init__(
        self,
        architecture: Architecture,
        plan: Plan,
        examples: Iterator[Example],
        width: int,
        per_epoch: int,
        device: torch.device,
        rng: np.random.Generator,
    ) -> None:
        super().__init__(architecture, plan, per_epoch, device, rng)
        self._strips = strips(examples, width)
        self._width = width

    def _chunks(self) -> Iterator[Iterable[Batch]]:
        return ([self._batch()] for _ in range(self._per_epoch))

    def _typical(self) -> Iterable[Tensor]:
        return (self._batch()[0] for _ in range(_SETTLING_BATCHES))

    def _batch(self) -> Batch:
        x = np.zeros((self._plan.batch, HEIGHT, self._width, 3), np.float32)
        starts, frames, labels = [], [], []
        for number, strip in enumerate(islice(self._strips, len(x))):
            for left, (picture, label) in strip:
                x[number, :, left : left + picture.shape[1]] = standardised(picture)
                starts.append((number * self._width + left) // FRAME)
                frames.append(picture.shape[1] // FRAME)
                labels.append(label)
        targets = starts, frames, list(chain(*labels)), list(map(len, labels))
        on_device = torch.from_numpy(x).to(self._device), torch.empty(0)
        return *on_device, *(torch.tensor(values, dtype=torch.int64) for values in targets)

    def _measure(self, logits: Tensor, *targets: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        starts, frames, labels, lengths = targets
        # CTC is not repeatable on CUDA, and is a small part of the work.
        scores = logits.flatten(0, 2).log_softmax(1).cpu()
        places = (starts + torch.arange(int(frames.max()))[:, None]).clamp_(max=len(scores) - 1)
        rows = scores.index_select(0, places.flatten()).view(*places.shape, -1)
        losses = functional.ctc_loss(
            rows, labels, frames, lengths, reduction="none", zero_infinity=True
        )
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
