"""LeNet, as most tutorials teach it."""

import math
from dataclasses import KW_ONLY
from typing import Annotated

import numpy as np

from glyphlab.steps.networks.base import STRENGTH, Device, Network, Validation
from glyphlab.steps.networks.layers import Layer
from glyphlab.steps.networks.plan import Plan
from glyphlab.steps.rules import NONE, POSITIVE, Seed, number, tuple_of, whole, with_parameters


@with_parameters
class LeNet(Network):
    """The classic small convolutional network: 5x5 convolutions with pooling, trained by SGD.

    Parameters
    ----------
    filters : the filters in each 5x5 convolution; ReLU and 2x2 max pooling follow each
    hidden : the ReLU units in the dense layer
    learning_rate : SGD's rate, which stays constant
    momentum : SGD's momentum
    weight_decay : an L2 penalty on the mean loss
    batch : the most images in one step
    epochs : passes over the data; None is 20, or as many as make 500 steps
    augment : the strength of random changes to the training images: 0 is none, and 1 is usual
    validation : the share of images to hold out and score after each epoch
    seed : decides the first weights, the order of images, their changes and the held-out images
    device : where to train; 'auto' is CUDA if usable, else the CPU
    """

    takes = "images"

    filters: Annotated[tuple[int, ...], tuple_of(whole(1))] = (20, 50)
    _: KW_ONLY
    hidden: Annotated[int, whole(1)] = 500
    learning_rate: Annotated[float, POSITIVE] = 0.05
    momentum: Annotated[float, number(0, 0.999)] = 0.9
    weight_decay: Annotated[float, number(0)] = 1e-5
    batch: Annotated[int, whole(1)] = 100
    epochs: Annotated[float | None, NONE | POSITIVE] = None
    augment: Annotated[float, STRENGTH] = 0.0
    validation: Validation = None
    seed: Seed = 0
    device: Device = "auto"

    def _hidden_layers(self) -> list[Layer]:
        layers, shape = [], self._image_shape()
        for units in self.filters:
            height, width = shape[:2]
            # A side too short for the kernel and the pool is padded; a single pixel is not pooled.
            padding = (2 * (height < 6), 2 * (width < 6))
            pool = (min(height, 2), min(width, 2))
            layers.append(Layer(units, (5, 5), padding=padding, activation="relu", pool=pool))
            shape = layers[-1].output(shape)
        return [*layers, Layer(self.hidden, activation="relu")]

    def _plan(self, n: int, sample: np.ndarray) -> Plan:
        return Plan(
            optimizer="sgd",
            learning_rate=self.learning_rate,
            batch=self.batch,
            epochs=self.epochs or max(20, math.ceil(500 / math.ceil(n / self.batch))),
            momentum=self.momentum,
            weight_decay=self.weight_decay,
            augmentation=self._augmentation(sample, self.augment),
        )
