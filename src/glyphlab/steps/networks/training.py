"""The one training loop. A subclass says what its batches are, and what their loss is."""

import math
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor

from glyphlab import cores, progress
from glyphlab.errors import GlyphlabError
from glyphlab.steps.networks import devices
from glyphlab.steps.networks.layers import Architecture, Weights
from glyphlab.steps.networks.optimizers import OPTIMIZERS
from glyphlab.steps.networks.plan import Plan
from glyphlab.steps.networks.trainable import Trainable

TICKS = 1000  # The progress bar's units for one run.
_DIVERGED = 1000  # A loss this many times the untrained network's does not come back.
_SETTLING_BATCHES = 16

Batch = tuple[Tensor, ...]  # The input, its dropout factors, and then its targets.
Scores = dict[str, float]
T = TypeVar("T")


@dataclass(frozen=True)
class Trained:
    """`kept` is the entry of `history` at which `weights` were taken.

    `before_rejoining` are the last weights that had not seen the held-out rows.
    """

    weights: Weights
    history: list[Scores]
    kept: Scores
    before_rejoining: Weights | None = None


class Loop:
    """One training, of `per_epoch` steps an epoch."""

    replayable = False  # Whether a step has fixed shapes, and never reads a tensor's value.

    def __init__(
        self,
        architecture: Architecture,
        plan: Plan,
        per_epoch: int,
        device: torch.device,
        rng: np.random.Generator,
    ) -> None:
        self._began, self._free = time.monotonic(), cores.FreeCores()
        self._plan, self._per_epoch, self._device = plan, per_epoch, device
        # Rprop+ follows the signs of tiny gradients, which bfloat16 would round at random.
        rprop = plan.optimizer == "rprop"
        dtype = torch.float32 if rprop else devices.fast_dtype(device)
        self._net = Trainable(architecture, rng, device, dtype, unit_normal=rprop)
        self._optimizer = OPTIMIZERS[plan.optimizer](self._net, plan)
        self._rate = torch.zeros((), dtype=torch.float32, device=device)
        self._totals = self._rate.new_zeros(3)  # The epoch's loss, right answers and weight.
        self._loss_limit = math.inf
        self._last_step = max(1, np.rint(plan.epochs * per_epoch))
        self._steps = round(plan.begun * self._last_step) if plan.begun else 0
        self._ticks = 0

    def _chunks(self) -> Iterator[Iterable[Batch]]:
        """An epoch's batches. A GPU is waited for only once a chunk."""
        raise NotImplementedError

    def _typical(self) -> Iterable[Tensor]:
        """Input on which to measure the statistics of batch normalisation."""
        raise NotImplementedError

    def _measure(self, logits: Tensor, *targets: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """A batch's summed loss, its right answers and its weight."""
        raise NotImplementedError

    def _validate(self) -> Scores:
        """The scores on held-out examples, if there are any."""
        return {}

    def resume(self, weights: Weights) -> None:
        """Start from these weights, and not from random ones."""
        devices.use_threads(1)  # It is too early to know which cores are free.
        self._net.resume(weights, torch.cat(list(islice(self._typical(), 2))))

    def weights(self) -> Weights:
        self._net.settle(self._on_free_cores(self._typical()))
        return self._net.export()

    def finish(
        self, task: progress.Task, after_epoch: Callable[[float], None] = lambda done: None
    ) -> Trained:
        """Train to the end. `after_epoch` is given the share of training that is done."""
        step = devices.repeated(self._step, self._device) if self.replayable else self._step
        history: list[Scores] = []
        best, waited, converged = None, 0, False
        while not history or (self._share_done() < 1 and not converged):
            entry = self._epoch(step, task)
            converged = self._optimizer.end_epoch(self._per_epoch)
            history.append(entry)
            entry |= {f"validation_{name}": value for name, value in self._validate().items()}
            if self._plan.patience and "validation_loss" in entry:
                waited += 1
                if best is None or entry["validation_loss"] < best.kept["validation_loss"]:
                    best, waited = Trained(self._net.export(), history, entry), 0
                converged |= waited == self._plan.patience
            after_epoch(self._share_done())
        task.advance(TICKS - self._ticks)
        return best or Trained(self.weights(), history, history[-1])

    def _epoch(self, step: Callable[..., None], task: progress.Task) -> Scores:
        self._totals.zero_()
        for chunk in self._chunks():
            for batch in self._on_free_cores(chunk):
                self._rate.fill_(self._plan.rate(self._share_done(ahead=0.5)))
                step(*batch)
                self._steps += 1
                if self._loss_limit == math.inf:
                    self._loss_limit = _DIVERGED * max(self._scores()["loss"], 1)
                if self._share_done() >= 1:
                    return self._report(task)
            entry = self._report(task)
        return entry

    def _on_free_cores(self, batches: Iterable[T]) -> Iterator[T]:
        """PyTorch's threads crawl when they share a core, so each batch gets only the free ones."""
        for batch in batches:
            devices.use_threads(self._free.count())
            yield batch

    def _step(self, x: Tensor, keep: Tensor, *targets: Tensor) -> None:
        loss = self._tally(self._net.logits(x, keep), *targets)
        gradients = torch.autograd.grad(loss / len(x), self._net.parameters)
        with torch.no_grad():
            self._optimizer.step(gradients, self._rate)

    def _tally(self, logits: Tensor, *targets: Tensor) -> Tensor:
        """Add a batch to the totals, and return its summed loss."""
        loss, right, weight = self._measure(logits, *targets)
        self._totals += torch.stack([loss.detach(), right, weight]).to(self._device)
        return loss

    def _share_done(self, ahead: float = 0.0) -> float:
        by_time = (time.monotonic() - self._began) / self._plan.seconds
        return max((self._steps + ahead) / self._last_step, by_time)

    def _epochs_done(self) -> float:
        return self._steps / self._per_epoch

    def _scores(self) -> Scores:
        loss, right, weight = self._totals.tolist()
        weight = weight or math.inf  # Next to a huge sample weight, others can round to 0.
        return {"loss": loss / weight, "accuracy": min(right / weight, 1.0)}

    def _report(self, task: progress.Task) -> Scores:
        scores = self._scores()
        self._check(scores["loss"], self._loss_limit)
        ticks = int(TICKS * min(self._share_done(), 1))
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


class Streaming(Loop):
    """A training on endless `examples`, which a subclass makes into batches."""

    def __init__(
        self,
        architecture: Architecture,
        plan: Plan,
        examples: Iterator[Any],
        per_epoch: int,
        device: torch.device,
        seed: int = 0,
    ) -> None:
        super().__init__(architecture, plan, per_epoch, device, np.random.default_rng(seed))
        self._stream = iter(self._batches(examples))

    def _batches(self, examples: Iterator[Any]) -> Iterable[Batch]:
        raise NotImplementedError

    def _chunks(self) -> Iterator[Iterable[Batch]]:
        return ([batch] for batch in islice(self._stream, self._per_epoch))

    def _typical(self) -> Iterable[Tensor]:
        return (batch[0] for batch in islice(self._stream, _SETTLING_BATCHES))

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self._device)
