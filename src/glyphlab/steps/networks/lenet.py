"""LeNet, as most tutorials teach it."""

import math
from typing import ClassVar

import numpy as np

from glyphlab.steps.networks.base import STRENGTH, Network
from glyphlab.steps.networks.layers import Layer
from glyphlab.steps.networks.plan import Plan
from glyphlab.steps.rules import NONE, POSITIVE, number, tuple_of, whole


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
    device : where to train; 'auto' is CUDA if present, else the CPU
    """

    takes = "images"
    rules: ClassVar = Network.rules | {
        "filters": tuple_of(whole(1)),
        "hidden": whole(1),
        "momentum": number(0, 0.999),
        "weight_decay": number(0),
        "batch": whole(1),
        "epochs": NONE | POSITIVE,
        "augment": STRENGTH,
    }

    def __init__(
        self,
        filters: tuple[int, ...] = (20, 50),
        *,
        hidden: int = 500,
        learning_rate: float = 0.05,
        momentum: float = 0.9,
        weight_decay: float = 1e-5,
        batch: int = 100,
        epochs: float | None = None,
        augment: float = 0.0,
        validation: float | None = None,
        seed: int = 0,
        device: str = "auto",
    ) -> None:
        self.filters = filters
        self.hidden = hidden
        self.learning_rate = learning_rate
        self.momentum = momentum
        self.weight_decay = weight_decay
        self.batch = batch
        self.epochs = epochs
        self.augment = augment
        self.validation = validation
        self.seed = seed
        self.device = device

    def _hidden_layers(self) -> list[Layer]:
        layers, shape = [], (*self.shape_in_, 1)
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
