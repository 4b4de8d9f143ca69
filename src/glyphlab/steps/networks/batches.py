"""The examples, held on the training device and dealt out as batches ready for a network."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np
import torch
from torch import Tensor

from glyphlab.steps.base import Examples
from glyphlab.steps.networks.plan import Scaling

# How many numbers to prepare at once: few enough for a CPU's cache, enough to keep a GPU busy.
_CPU_CHUNK = 2**18
_GPU_CHUNK = 2**24
_SETTLING_IMAGES = 4096


class Batches:
    """Bytes stay bytes until their turn comes, so a CPU needs no copy of the data.

    Attributes
    ----------
    rows : the rows to train on
    size : the rows in every batch, since a CUDA graph has fixed shapes
    per_epoch : the batches in an epoch
    """

    def __init__(
        self,
        examples: Examples,
        training_rows: np.ndarray,
        scaling: Scaling,
        largest: int,
        device: torch.device,
    ) -> None:
        self.device = device
        self.rows, self._new = training_rows, training_rows[:0]
        self._x = torch.from_numpy(np.require(examples.x, requirements="W")).to(device)
        self._y = torch.tensor(examples.y, device=device)
        weights = examples.weights / examples.weights[training_rows].mean()
        self._weights = torch.tensor(weights.astype(np.float32), device=device)
        self._offset, self._scaling = torch.tensor(scaling.offset, device=device), scaling
        self.per_epoch = math.ceil(len(training_rows) / largest)
        self.size = math.ceil(len(training_rows) / self.per_epoch)
        numbers = _CPU_CHUNK if device.type == "cpu" else _GPU_CHUNK
        self._chunk = self.size * max(1, numbers // (self.size * examples.x.shape[1]))

    def add(self, rows: np.ndarray) -> None:
        """Train on these rows too, from the next epoch."""
        self._new = rows

    def epoch(self, rng: np.random.Generator) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
        """Shuffled (x, y, weights), several batches at a time. Repeats of weight 0 fill the end."""
        order, new = rng.permutation(self.rows), self._new
        if len(new):  # They come early, since training may end within this epoch.
            self.rows, self._new = np.append(self.rows, new), new[:0]
            order = np.append(rng.permutation(np.append(order[: len(new)], new)), order[len(new) :])
        full = self._on_device(np.resize(order, self.size * math.ceil(len(order) / self.size)))
        weights = self._weights[full]
        weights[len(self.rows) :] = 0
        for rows, part in zip(full.split(self._chunk), weights.split(self._chunk), strict=True):
            yield self._scaled(rows), self._y[rows], part

    def plain(self, rows: np.ndarray) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
        """(x, y, weights) for these rows, in order."""
        for part in self._on_device(rows).split(self._chunk):
            yield self._scaled(part), self._y[part], self._weights[part]

    def typical(self) -> Iterator[Tensor]:
        """Batches of training images, the same ones every time."""
        count = min(self.per_epoch, math.ceil(_SETTLING_IMAGES / self.size))
        rows = np.resize(np.random.default_rng(0).permutation(self.rows), (count, self.size))
        yield from map(self._scaled, self._on_device(rows))

    def _on_device(self, rows: np.ndarray) -> Tensor:
        return torch.tensor(rows, device=self.device)

    def _scaled(self, rows: Tensor) -> Tensor:
        x = self._x.index_select(0, rows).float()
        return self._scaling.apply(
            x, self._offset, partial(torch.mean, dim=1, keepdim=True), torch.sqrt
        )
