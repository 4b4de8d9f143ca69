"""glyphlab's own convolutional network."""

import math
from dataclasses import KW_ONLY
from typing import Annotated

import numpy as np

from glyphlab.graph.builder import Graph, Value
from glyphlab.steps.networks.base import STRENGTH, Device, Network, Validation, enough_epochs
from glyphlab.steps.networks.layers import Layer, Shape
from glyphlab.steps.networks.plan import Plan
from glyphlab.steps.rules import NONE, POSITIVE, Seed, whole, with_parameters

_SHIFTS = [(0, 0), (1, 1), (-1, -1), (1, -1), (-1, 1)]  # (down, right) for each view.
_BATCH_VALUES = 2**26  # Large images get smaller batches, to bound memory.


@with_parameters
class CNN(Network):
    """A fast, accurate convolutional network for any image size, scaled by width and epochs.

    Parameters
    ----------
    width : the filters in the first stage; the next two have two and four times as many
    depth : the convolutions, from 4 to 12; large images get more, to bring them down to size
    epochs : passes over the data; None is 20 for 60,000 images and more for fewer, or fills
        `seconds`
    seconds : lay training out over this much wall time, unless `epochs` is given and ends sooner;
        the model then depends on the machine's pace as well as on the seed
    augment : the strength of random changes to the training images: 0 is none, and 1 is usual; None
        suits it to the kind of images and the length of training
    views : average predictions over the image and its one-pixel shifts, 1 to 5 views in all; None
        is 3, or 1 after less than three epochs
    learning_rate : the peak of a rate that rises for a twentieth of training, then falls to 0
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
    views: Annotated[int | None, NONE | whole(1, len(_SHIFTS))] = None
    learning_rate: Annotated[float, POSITIVE] = 0.05
    batch: Annotated[int | None, NONE | whole(4)] = None
    validation: Validation = None
    seed: Seed = 0
    device: Device = "auto"

    def _hidden_layers(self) -> list[Layer]:
        layers: list[Layer] = []
        shape: Shape = self._image_shape()

        def convolve(units: int, size: int, halve_above: float = math.inf) -> Shape:
            height, width, _ = shape
            kernel = (size if height > 1 else 1, size if width > 1 else 1)
            stride = (1 + (height > halve_above), 1 + (width > halve_above))
            padding = (kernel[0] // 2, kernel[1] // 2)
            layers.append(Layer(units, kernel, stride, padding, True, "relu"))
            return layers[-1].output(shape)

        # Strides, not pooling: the time goes into small maps with many channels, where it pays.
        if self.depth == 4:
            shape = convolve(self.width, 5, halve_above=18)
        else:
            shape = convolve(math.ceil(self.width / 2), 3, halve_above=40)
            shape = convolve(self.width, 3, halve_above=18)
        while max(shape[:2]) > 20:
            shape = convolve(self.width, 3, halve_above=20)
        # Convolutions past the fifth go to the three stages in turn.
        middle, first, last = (len(range(turn, self.depth - 5, 3)) for turn in range(3))
        for _ in range(first):
            shape = convolve(self.width, 3)
        shape = convolve(2 * self.width, 3, halve_above=9)
        for _ in range(1 + middle):
            shape = convolve(2 * self.width, 3)
        shape = convolve(4 * self.width, 3, halve_above=4)
        for _ in range(last):
            shape = convolve(4 * self.width, 3)
        return [*layers, Layer(4 * self.width, normalized=True, activation="relu")]

    def _plan(self, n: int, sample: np.ndarray) -> Plan:
        epochs = self.epochs or (math.inf if self.seconds else enough_epochs(n, 20))
        fitting = _BATCH_VALUES // self.architecture_.values_per_image()
        for_enough_steps = max(16, min(n * epochs / 200, n / 8))
        return Plan(
            optimizer="muon",
            learning_rate=self.learning_rate,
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
        height, width, channels = shape = self.architecture_.shape
        shifted = self.kept_epoch_ >= 3 and min(height, width) >= 16
        views = self.views or (3 if shifted else 1)
        if views == 1:
            return super().emit(g, x)
        padded = np.pad(
            np.arange(math.prod(shape)).reshape(shape), [(1, 1), (1, 1), (0, 0)], "edge"
        )
        pixels = [padded[1 - down :, 1 - right :][:height, :width] for down, right in _SHIFTS]
        scores = super().emit(g, x.take(pixels[:views]).reshape(height * width * channels))
        return scores.reshape(views, len(self.classes_)).reduce("Mean", 1, keep=False)
