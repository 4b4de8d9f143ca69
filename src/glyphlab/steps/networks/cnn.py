"""glyphlab's own convolutional network."""

import math
from copy import copy
from dataclasses import KW_ONLY, replace
from functools import partial
from typing import Annotated, Any, Self

import numpy as np

from glyphlab import cores
from glyphlab.graph.builder import Graph, Value
from glyphlab.steps.base import Examples
from glyphlab.steps.networks.base import STRENGTH, Device, Network, Validation, enough_epochs
from glyphlab.steps.networks.layers import Architecture, Layer
from glyphlab.steps.networks.layouts import grey_layers, photo_layers
from glyphlab.steps.networks.mirroring import mirrored_classes
from glyphlab.steps.networks.plan import Augmentation, Plan, Scaling
from glyphlab.steps.networks.whitening import Whitening
from glyphlab.steps.rules import FLAG, NONE, POSITIVE, Seed, one_of, whole, with_parameters

_REJOIN = 0.9  # The share of training that is done when held-out rows join it.
_REFRAMED_AFTER = 50.0  # Epochs from which photos get their changes at full strength.
_SHIFTS = [(0, 0), (1, 1), (-1, -1), (1, -1), (-1, 1)]  # (down, right) for each view.
_BATCH_VALUES = 2**26  # Large images get smaller batches, to bound memory.


@with_parameters
class CNN(Network):
    """A fast, accurate convolutional network for any image size, scaled by width and epochs.

    Parameters
    ----------
    width : the filters in the first stage; the next two have two and four times as many
    depth : the convolutions, from 4 to 12; large images get more, to bring them down to size
    epochs : passes over the data; None is 20 for 60,000 images (12 in colour) and more for fewer,
        or fills `seconds`
    seconds : lay training out over this much wall time, unless `epochs` is given and ends sooner;
        the model then depends on the machine's pace as well as on the seed
    augment : the strength of random changes to the training images: 0 is none, and 1 is usual; None
        suits it to the kind of images and the length of training
    mirror : whether those changes include mirroring; 'auto' mirrors the classes that a trial knows
        as well in a mirror
    views : average predictions over the image and its one-pixel shifts, 1 to 5 views in all; None
        is 3, or 1 after less than three epochs. If all classes are mirrored, so is every second
        view, and None is 2
    learning_rate : the peak of a rate that rises for a twentieth of training, then falls to 0;
        None is 0.05, or 0.07 in colour
    batch : the most images in one step; None is 128, or fewer for few or large images
    validation : the share of images to hold out and score after each epoch
    seed : decides the first weights, the order of images, their changes and the held-out images
    device : where to train; 'auto' is CUDA if usable, else the CPU
    """

    takes = "images"

    width: Annotated[int, whole(1)] = 32
    _: KW_ONLY
    depth: Annotated[int, whole(4, 12)] = 5
    epochs: Annotated[float | None, NONE | POSITIVE] = None
    seconds: Annotated[float | None, NONE | POSITIVE] = None
    augment: Annotated[float | None, NONE | STRENGTH] = None
    mirror: Annotated[bool | str, FLAG | one_of("auto")] = "auto"
    views: Annotated[int | None, NONE | whole(1, len(_SHIFTS))] = None
    learning_rate: Annotated[float | None, NONE | POSITIVE] = None
    batch: Annotated[int | None, NONE | whole(4)] = None
    validation: Validation = None
    seed: Seed = 0
    device: Device = "auto"

    def fit_with_late_rows(self, X: Any, y: Any, weights: Any, late: np.ndarray) -> Self:
        """Fit on all rows, of which the `late` ones join in only near the end.

        Returns a copy from just before that: nearly the same network, and one that they can score.
        """
        with cores.limit(None):
            examples = self._examples(X, y, weights, None)
            rows = np.delete(np.arange(len(examples.y)), late)
            plan = replace(self._set_up(examples, rows), rejoin=_REJOIN)
            earlier = self._train(examples, (rows, late), plan).before_rejoining
        assert earlier is not None
        unseeing, self.held_out_ = copy(self), late[:0]
        unseeing.weights_ = earlier
        return unseeing

    def _hidden_layers(self) -> list[Layer]:
        return grey_layers(self._image_shape(), self.width, self.depth)

    def _scaling(self, sample: np.ndarray) -> Scaling:
        if not is_photo_shape(self.shape_in_):
            return super()._scaling(sample)
        return replace(Scaling.around(sample.mean(dtype=float), sample), levelled=True)

    def _architecture(self, sample: np.ndarray) -> Architecture:
        if not is_photo_shape(shape := self.shape_in_):
            return super()._architecture(sample)
        mean: Any = partial(np.mean, axis=1, keepdims=True)
        rows = self.scaling_.apply(sample.astype(np.float32), self.scaling_.offset, mean, np.sqrt)
        whitening = Whitening.fit(rows.reshape(-1, *shape))
        layers = photo_layers(whitening.output(shape), self.width, self.depth)
        return Architecture(shape, [*layers, Layer(len(self.classes_))], whitening)

    def _set_up(self, examples: Examples, rows: np.ndarray) -> Plan:
        plan = super()._set_up(examples, rows)
        self.mirrored_ = np.full(len(self.classes_), self.mirror is True)
        if not plan.augmentation:
            self.mirrored_[:] = False
            return plan
        # In a short run a mirrored image is no newer than any other, and the check takes time.
        if self.mirror == "auto" and plan.epochs > 3 and plan.seconds > 10:
            images = examples.x.reshape(-1, *self.shape_in_)
            self.mirrored_[mirrored_classes(images, examples.y, rows)] = True
        mirrored = tuple(np.flatnonzero(self.mirrored_).tolist())
        return replace(plan, augmentation=replace(plan.augmentation, mirrored=mirrored))

    def _augmentation(self, sample: np.ndarray, strength: float | None) -> Augmentation | None:
        if strength is None and is_photo_shape(self.shape_in_):
            return Augmentation(1.0, False, _REFRAMED_AFTER)
        return super()._augmentation(sample, strength)

    def _plan(self, n: int, sample: np.ndarray) -> Plan:
        epochs = self.epochs or (math.inf if self.seconds else usual_epochs(n, self.shape_in_))
        fitting = _BATCH_VALUES // self.architecture_.values_per_image()
        for_enough_steps = max(16, min(n * epochs / 200, n / 8))
        return Plan(
            optimizer="muon",
            learning_rate=self.learning_rate or (0.07 if is_photo_shape(self.shape_in_) else 0.05),
            batch=self.batch or max(4, int(min(128, fitting, for_enough_steps))),
            epochs=epochs,
            seconds=self.seconds or math.inf,
            schedule="linear",
            momentum=0.8,
            weight_decay=0.01,
            smoothing=0.05,
            augmentation=self._augmentation(sample, self.augment),
        )

    def emit(self, g: Graph, x: Value) -> Value:
        height, width, _ = shape = self.architecture_.shape
        shifted = self.kept_epoch_ >= 3 and min(height, width) >= 16
        views = self.views or (2 if self.mirrored_.all() else 3 if shifted else 1)
        if views == 1:
            return super().emit(g, x)
        places = np.arange(math.prod(shape)).reshape(shape)
        padded = np.pad(places, [(1, 1), (1, 1), (0, 0)], "edge")
        pixels = [padded[1 - down :, 1 - right :][:height, :width] for down, right in _SHIFTS]
        if self.mirrored_.all():
            pixels[1::2] = [view[:, ::-1] for view in pixels[1::2]]
        scores = super().emit(g, x.take(pixels[:views]).reshape(places.size))
        return scores.reshape(views, len(self.classes_)).reduce("Mean", 1, keep=False)

    def details(self) -> dict[str, Any]:
        return super().details() | {"mirrored_classes": self.classes_[self.mirrored_].tolist()}


def is_photo_shape(shape: tuple[int, ...]) -> bool:
    """Whether images of this shape get the layers and the changes that suit colour photos."""
    return len(shape) == 3 and min(shape[:2]) >= 12


def usual_epochs(n: int, shape: tuple[int, ...]) -> int:
    return enough_epochs(n, 12 if is_photo_shape(shape) else 20)
