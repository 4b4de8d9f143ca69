"""Fitting a row model to some of a problem's items."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache

import cv2
import numpy as np

from glyphlab import progress
from glyphlab.model.rows import BUNDLED
from glyphlab.steps.networks import devices
from glyphlab.steps.networks.layers import Weights
from glyphlab.steps.networks.plan import Plan
from glyphlab.steps.networks.row_network import STRIP
from glyphlab.steps.networks.training import TICKS
from glyphlab.steps.networks.transcribing import Example, Transcribing
from glyphlab.synthesis import scenes
from glyphlab.synthesis.dice import Dice
from glyphlab.training.rows.problems import RowProblem
from glyphlab.training.rows.start import Start

_BATCH = 6  # Strips of the usual width.
_EPOCH = 100  # Steps.
_RATES = {"random": 0.012, "new symbols": 0.008, "known symbols": 0.0045}  # By the start.
_GOING_ON = 0.65  # The share of that rate for weights that have been fitted once.
_REHEARSED = 0.15
_LABEL_NOISE = 3e-5
_CHECKPOINT_SECONDS = 60


@dataclass(frozen=True)
class Effort:
    """So many steps; or with `seconds`, as many as fit into those."""

    steps: float
    seconds: float = math.inf

    @classmethod
    def usual(cls, items: int) -> "Effort":
        """For all of a run's fits. More data is seen fewer times over."""
        return cls(600 * (max(items, 10) / 100) ** 0.38)

    def __mul__(self, share: float) -> "Effort":
        return Effort(self.steps * share, self.seconds * share)


@dataclass(frozen=True, eq=False)
class Fitter:
    """`keep` is given the weights now and then, if a fit is laid out in time."""

    problem: RowProblem
    start: Start
    seed: int
    device: str | None
    keep: Callable[[Weights], None]

    def fit(self, items: np.ndarray, effort: Effort, own: Weights | None = None) -> Weights:
        """From the start's weights, or on from `own` ones."""
        architecture, weights = self.start.architecture, own or self.start.weights
        rate = _RATES[self.start.kind] * (_GOING_ON if own else 1)
        batch = max(2, round(_BATCH * STRIP / architecture.shape[1]))
        plan = Plan("muon", rate, batch, effort.steps / _EPOCH, effort.seconds, "linear")
        if self.start.kind == "new symbols":  # Their output weights start from nothing.
            plan = replace(plan, adam_share=1.0)
        elif self.start.rehearses and self.start.change == 1:  # It can tell a label from a slip.
            plan = replace(plan, label_noise=_LABEL_NOISE)
        device, kept = devices.choose(self.device or "auto"), time.monotonic()

        def after_epoch(done: float) -> None:
            nonlocal kept
            if (
                effort.seconds < math.inf
                and done < 1
                and time.monotonic() - kept > _CHECKPOINT_SECONDS
            ):
                self.keep(loop.weights())
                kept = time.monotonic()

        threads = cv2.getNumThreads()
        cv2.setNumThreads(1)  # On pictures this small, its threads would only fight PyTorch's.
        try:
            with devices.training_on(device), progress.task("Training", TICKS) as task:
                examples = self._examples(items, Dice(self.seed + bool(own), portable=True))
                loop = Transcribing(architecture, plan, examples, _EPOCH, device, self.seed)
                if weights:
                    loop.resume(weights)
                return self._tempered(loop.finish(task, after_epoch).weights)
        finally:
            cv2.setNumThreads(threads)

    def _tempered(self, fitted: Weights) -> Weights:
        """Part of the way learns a few rows as well, and forgets far less."""
        share, first = self.start.change, self.start.weights
        if first is None or share == 1:
            return fitted
        return [
            (share * matrix + (1 - share) * old, share * bias + (1 - share) * old_bias)
            for (matrix, bias), (old, old_bias) in zip(fitted, first, strict=True)
        ]

    def _examples(self, items: np.ndarray, dice: Dice) -> Iterator[Example]:
        alphabet, width = self.start.alphabet, self.start.architecture.shape[1]
        own, made_up = self.problem.examples(items, dice), _made_up(dice)
        while True:
            rehearsed = self.start.rehearses and dice.chance(max(_REHEARSED, 1 - self.start.change))
            picture, text = next(made_up if rehearsed else own)
            if picture.shape[1] > width:
                picture = cv2.resize(picture, (width, len(picture)))
            columns = [alphabet.columns[s] for s in alphabet.split(text) if s in alphabet.columns]
            yield picture, columns[::-1] if alphabet.right_to_left else columns


def _made_up(dice: Dice) -> Iterator[tuple[np.ndarray, str]]:
    yield from scenes.made_up(dice, _handwritten_digits(), STRIP)


@cache
def _handwritten_digits() -> list[np.ndarray]:
    with np.load(BUNDLED / "mnist-sample.npz") as sample:
        images, labels = sample["x_train"], sample["y_train"]
    return [images[labels == digit] for digit in range(10)]
