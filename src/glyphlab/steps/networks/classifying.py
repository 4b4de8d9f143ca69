"""Training a network to classify."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from glyphlab import progress
from glyphlab.steps.base import Examples
from glyphlab.steps.networks import devices
from glyphlab.steps.networks.augment import Augmenter, PhotoAugmenter
from glyphlab.steps.networks.batches import Batches
from glyphlab.steps.networks.layers import Architecture, Weights
from glyphlab.steps.networks.plan import Plan, Scaling
from glyphlab.steps.networks.training import TICKS, Batch, Loop, Scores, Trained


def train(
    architecture: Architecture,
    plan: Plan,
    examples: Examples,
    scaling: Scaling,
    split: tuple[np.ndarray, np.ndarray],
    device_name: str,
    seed: int,
) -> Trained:
    """Train on the first rows of `split`, and score the second, if any, after each epoch."""
    device = devices.choose(device_name)
    rng = np.random.default_rng(seed)
    with devices.training_on(device), progress.task("Training", TICKS * plan.restarts) as task:
        batches = Batches(examples, split[0], scaling, plan.batch, device)
        plan = replace(plan, batch=batches.size)
        runs = (
            _Classifying(architecture, plan, batches, split[1], rng) for _ in range(plan.restarts)
        )
        return min(
            (run.finish(task) for run in runs),
            key=lambda trained: trained.kept.get("validation_loss", trained.kept["loss"]),
        )


def losses(logits: Tensor, y: Tensor, plan: Plan) -> Tensor:
    """Each row's loss."""
    classes = logits.shape[1]
    targets = (y[:, None] == torch.arange(classes, device=y.device)).float()
    if plan.smoothing:
        targets = targets * (1 - plan.smoothing) + plan.smoothing / classes
    if plan.loss == "squared_error":
        outputs = logits.softmax(1) if plan.output == "softmax" else logits.sigmoid()
        return (outputs - targets).square().sum(1) / 2
    if plan.output == "softmax":
        return -(logits.log_softmax(1) * targets).sum(1)
    return functional.binary_cross_entropy_with_logits(logits, targets, reduction="none").sum(1)


class _Classifying(Loop):
    replayable = True

    def __init__(
        self,
        architecture: Architecture,
        plan: Plan,
        batches: Batches,
        held: np.ndarray,
        rng: np.random.Generator,
    ) -> None:
        super().__init__(architecture, plan, batches.per_epoch, batches.device, rng)
        self._batches, self._held, self._rng = batches, held, rng
        self._generator = torch.Generator(batches.device).manual_seed(int(rng.integers(2**32)))
        if plan.augmentation:
            kind = PhotoAugmenter if architecture.whitening else Augmenter
            self._augment = kind(architecture.shape, plan.augmentation.plain, self._generator)
            classes = np.arange(architecture.layers[-1].units)
            mirrored = np.isin(classes, plan.augmentation.mirrored)
            self._mirrored = torch.tensor(mirrored, device=batches.device)
        self._before_rejoining: Weights | None = None

    def finish(self, *arguments: Any) -> Trained:
        trained = super().finish(*arguments)
        return replace(trained, before_rejoining=self._before_rejoining)

    def _chunks(self) -> Iterator[Iterable[Batch]]:
        for x, y, weights in self._batches.epoch(self._rng):
            chunk = (self._changed(x, y), self._dropout_factors(len(x)), y, weights)
            yield zip(*(part.split(self._plan.batch) for part in chunk), strict=True)
            if self._is_time_to_rejoin():
                return

    def _is_time_to_rejoin(self) -> bool:
        return self._before_rejoining is None and self._share_done() >= self._plan.rejoin

    def _typical(self) -> Iterable[Tensor]:
        return self._batches.typical()

    def _measure(self, logits: Tensor, *targets: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        y, weights = targets
        # Not dot products, whose rounding depends on where in memory the batch lies.
        right = ((logits.argmax(1) == y) * weights).sum()
        return (losses(logits, y, self._plan) * weights).sum(), right, weights.sum()

    def _validate(self) -> Scores:
        if self._plan.rejoin == math.inf:
            return self._evaluate(self._held) if len(self._held) else {}
        if self._is_time_to_rejoin():
            self._before_rejoining = self.weights()
            self._batches.add(self._held)
        return {}

    def weights(self) -> Weights:
        # No loss has yet shown what the last step did.
        self._check(self._evaluate(self._batches.rows[:256])["loss"], self._loss_limit)
        return self._net.export()

    def _changed(self, x: Tensor, y: Tensor) -> Tensor:
        if not self._plan.augmentation:
            return x
        epochs = self._plan.epochs
        if self._plan.seconds < math.inf:  # The pace so far tells how long the run will be.
            epochs = self._epochs_done() / self._share_done(ahead=0.5)
        strength = self._plan.augmentation.strength_for(epochs)
        if not strength:
            return x
        if self._plan.augmentation.mirrored:
            x = self._augment.mirror(x, self._mirrored[y])
        return self._augment(x, strength)

    def _dropout_factors(self, rows: int) -> Tensor:
        shares = self._net.dropout_shares
        draws = shares.new_empty(rows, len(shares)).uniform_(generator=self._generator)
        return draws.ge_(shares).div_(1 - shares)

    @torch.no_grad()
    def _evaluate(self, rows: np.ndarray) -> Scores:
        """Make the network ready to predict, and score it on these rows."""
        self._net.settle(self._on_free_cores(self._typical()))
        self._totals.zero_()
        for x, y, weights in self._on_free_cores(self._batches.plain(rows)):
            self._tally(self._net.logits(x), y, weights)
        scores = self._scores()
        self._check(scores["loss"])
        return scores
