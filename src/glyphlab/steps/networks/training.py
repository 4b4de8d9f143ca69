"""The one training loop."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from glyphlab import progress
from glyphlab.errors import GlyphlabError
from glyphlab.steps.base import Examples
from glyphlab.steps.networks import devices
from glyphlab.steps.networks.augment import Augmenter
from glyphlab.steps.networks.batches import Batches
from glyphlab.steps.networks.layers import Architecture, Weights
from glyphlab.steps.networks.optimizers import OPTIMIZERS
from glyphlab.steps.networks.plan import Plan, Scaling
from glyphlab.steps.networks.trainable import Trainable

_TICKS = 1000  # The progress bar's units for one run.
_DIVERGED = 1000  # A loss this many times the untrained network's does not come back.


@dataclass(frozen=True)
class Trained:
    """`kept` is the entry of `history` at which `weights` were taken."""

    weights: Weights
    history: list[dict[str, float]]
    kept: dict[str, float]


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
    with devices.training_on(device), progress.task("Training", _TICKS * plan.restarts) as task:
        batches = Batches(examples, split[0], scaling, plan.batch, device)
        plan = replace(plan, batch=batches.size)
        runs = (_Run(architecture, plan, batches, rng) for _ in range(plan.restarts))
        return min(
            (run.finish(split[1], task) for run in runs),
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


class _Run:
    """One training, from fresh weights."""

    def __init__(
        self, architecture: Architecture, plan: Plan, batches: Batches, rng: np.random.Generator
    ) -> None:
        self._began = time.monotonic()
        self._plan, self._batches, self._rng = plan, batches, rng
        device = batches.device
        # Rprop+ follows the signs of tiny gradients, which bfloat16 would round at random.
        rprop = plan.optimizer == "rprop"
        dtype = torch.float32 if rprop else devices.fast_dtype(device)
        self._net = Trainable(architecture, rng, device, dtype, unit_normal=rprop)
        self._optimizer = OPTIMIZERS[plan.optimizer](self._net, plan)
        self._generator = torch.Generator(device).manual_seed(int(rng.integers(2**32)))
        if plan.augmentation:
            shape = architecture.shape[:2]
            self._augment = Augmenter(shape, plan.augmentation.plain, self._generator)
        self._rate = torch.zeros((), dtype=torch.float32, device=device)
        self._totals = self._rate.new_zeros(3)  # The epoch's loss, right answers and weight.
        self._loss_limit = math.inf
        self._steps = 0
        self._last_step = max(1, np.rint(plan.epochs * batches.per_epoch))
        self._ticks = 0

    def finish(self, held: np.ndarray, task: progress.Task) -> Trained:
        step = devices.repeated(self._step, self._batches.device)
        history: list[dict[str, float]] = []
        best, waited, converged = None, 0, False
        while not history or (self._share_done() < 1 and not converged):
            entry = self._epoch(step, task)
            converged = self._optimizer.end_epoch(self._batches.per_epoch)
            history.append(entry)
            if len(held):
                scores = self._evaluate(held)
                entry |= {f"validation_{name}": value for name, value in scores.items()}
            if len(held) and self._plan.patience:
                waited += 1
                if best is None or entry["validation_loss"] < best.kept["validation_loss"]:
                    best, waited = Trained(self._net.export(), history, entry), 0
                converged |= waited == self._plan.patience
        task.advance(_TICKS - self._ticks)
        if best is None:  # No loss has yet shown what the last step did.
            self._check(self._evaluate(self._batches.rows[:256])["loss"], self._loss_limit)
        return best or Trained(self._net.export(), history, history[-1])

    def _epoch(self, step: Callable[..., None], task: progress.Task) -> dict[str, float]:
        self._totals.zero_()
        for x, y, weights in self._batches.epoch(self._rng):
            chunk = (self._changed(x), y, weights, self._dropout_factors(len(x)))
            for batch in zip(*(part.split(self._plan.batch) for part in chunk), strict=True):
                self._rate.fill_(self._plan.rate(self._share_done(ahead=0.5)))
                step(*batch)
                self._steps += 1
                if self._steps == 1:
                    self._loss_limit = _DIVERGED * max(self._scores()["loss"], 1)
                if self._share_done() >= 1:
                    return self._report(task)
            entry = self._report(task)  # A GPU is waited for here, once a chunk.
        return entry

    def _step(self, x: Tensor, y: Tensor, weights: Tensor, keep: Tensor) -> None:
        loss = self._tally(self._net.logits(x, keep), y, weights)
        gradients = torch.autograd.grad(loss / len(x), self._net.parameters)
        with torch.no_grad():
            self._optimizer.step(gradients, self._rate)

    def _tally(self, logits: Tensor, y: Tensor, weights: Tensor) -> Tensor:
        """Add a batch to the totals, and return its summed loss."""
        loss = losses(logits, y, self._plan) @ weights
        right = (logits.argmax(1) == y).float() @ weights
        self._totals += torch.stack([loss.detach(), right, weights.sum()])
        return loss

    def _share_done(self, ahead: float = 0.0) -> float:
        by_time = (time.monotonic() - self._began) / self._plan.seconds
        return max((self._steps + ahead) / self._last_step, by_time)

    def _epochs_done(self) -> float:
        return self._steps / self._batches.per_epoch

    def _changed(self, x: Tensor) -> Tensor:
        if not self._plan.augmentation:
            return x
        epochs = self._plan.epochs
        if self._plan.seconds < math.inf:  # The pace so far tells how long the run will be.
            epochs = self._epochs_done() / self._share_done(ahead=0.5)
        strength = self._plan.augmentation.strength_for(epochs)
        return self._augment(x, strength) if strength else x

    def _dropout_factors(self, rows: int) -> Tensor:
        shares = self._net.dropout_shares
        draws = shares.new_empty(rows, len(shares)).uniform_(generator=self._generator)
        return draws.ge_(shares).div_(1 - shares)

    def _scores(self) -> dict[str, float]:
        loss, right, weight = self._totals.tolist()
        weight = weight or math.inf  # Next to a huge sample weight, others can round to 0.
        return {"loss": loss / weight, "accuracy": min(right / weight, 1.0)}

    def _report(self, task: progress.Task) -> dict[str, float]:
        scores = self._scores()
        self._check(scores["loss"], self._loss_limit)
        ticks = int(_TICKS * min(self._share_done(), 1))
        detail = "epoch {}, loss {loss:.3f}, accuracy {accuracy:.1%}"
        task.advance(ticks - self._ticks, detail.format(math.ceil(self._epochs_done()), **scores))
        self._ticks = ticks
        return {"epoch": round(self._epochs_done(), 3), **scores}

    def _check(self, loss: float, limit: float = math.inf) -> None:
        if not loss < limit:
            raise GlyphlabError(
                f"Training diverged in epoch {math.ceil(self._epochs_done())}: the loss reached "
                f"{loss:.3g}. Try a learning_rate well below {self._plan.learning_rate:g}, and "
                "look for extreme values in the data."
            )

    @torch.no_grad()
    def _evaluate(self, rows: np.ndarray) -> dict[str, float]:
        """Make the network ready to predict, and score it on these rows."""
        self._net.settle(self._batches.typical())
        self._totals.zero_()
        for x, y, weights in self._batches.plain(rows):
            self._tally(self._net.logits(x), y, weights)
        scores = self._scores()
        self._check(scores["loss"])
        return scores
