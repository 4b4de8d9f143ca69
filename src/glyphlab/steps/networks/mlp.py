"""A network of dense layers."""

import math
from dataclasses import KW_ONLY
from typing import Annotated

import numpy as np

from glyphlab.steps.networks.base import Device, Network, Validation, enough_epochs
from glyphlab.steps.networks.layers import ACTIVATIONS, Layer
from glyphlab.steps.networks.plan import Plan
from glyphlab.steps.rules import (
    FLAG,
    NONE,
    POSITIVE,
    Seed,
    number,
    one_of,
    tuple_of,
    whole,
    with_parameters,
)

# What None means, for each optimizer.
_DEFAULTS = {
    "adam": {"learning_rate": 0.02, "weight_decay": 0.1, "smoothing": 0.1},
    "sgd": {"learning_rate": 0.1, "weight_decay": 0.0, "smoothing": 0.0},
    "rprop": {"learning_rate": 0.1, "weight_decay": 0.0, "smoothing": 0.0},
}
_RPROP_EPOCHS = 300
_RPROP_VALUES = 2**21  # Its gradient is summed over all rows, a part of this size at a time.


@with_parameters
class MLP(Network):
    """A neural network of dense layers, trained by Adam, SGD or Rprop+.

    Parameters
    ----------
    hidden : the units in each hidden layer
    activation : the hidden layers' function
    output : one softmax over the classes, or a logistic unit for each
    loss : what training lowers, summed over the outputs
    optimizer : 'adam', 'sgd', or 'rprop', which moves once an epoch, from N(0, 1) weights
    learning_rate : for Rprop+, the first and largest step; None is 0.02 for Adam and 0.1 for the
        others
    schedule : for Adam and SGD; a linear rate rises for a twentieth of training, then falls to 0
    momentum : SGD's momentum, and Adam's first decay rate
    batch : the most rows in one step of Adam or SGD; None is 512, or fewer for a small set
    epochs : passes over the data; None is 12 for 60,000 rows and more for fewer; 300 for Rprop+
    dropout : the share of hidden units that is dropped while training
    weight_decay : an L2 penalty on the mean loss; for Adam, as in AdamW; None is 0.1 for Adam,
        else 0
    smoothing : the share of each label spread over all classes; None is 0.1 for Adam, else 0
    center : subtract each column's mean; input is always divided by a typical row's largest value
    threshold : Rprop+ stops when no summed gradient is this large
    validation : the share of rows to hold out and score after each epoch; None is 0.1 for early
        stopping
    early_stopping : stop when the validation loss stops falling, and keep the weights that had the
        lowest
    patience : how many epochs early stopping waits for a lower loss
    restarts : train this many times from fresh weights, and keep the lowest (validation) loss
    seed : decides the first weights, the order of rows and the held-out rows
    device : where to train; 'auto' is CUDA if usable, else the CPU
    """

    hidden: Annotated[tuple[int, ...] | int, tuple_of(whole(1)) | whole(1)] = (256,)
    _: KW_ONLY
    activation: Annotated[str, one_of(*ACTIVATIONS)] = "relu"
    output: Annotated[str, one_of("softmax", "logistic")] = "softmax"
    loss: Annotated[str, one_of("cross_entropy", "squared_error")] = "cross_entropy"
    optimizer: Annotated[str, one_of(*_DEFAULTS)] = "adam"
    learning_rate: Annotated[float | None, NONE | POSITIVE] = None
    schedule: Annotated[str, one_of("linear", "constant")] = "linear"
    momentum: Annotated[float, number(0, 0.999)] = 0.9
    batch: Annotated[int | None, NONE | whole(1)] = None
    epochs: Annotated[float | None, NONE | POSITIVE] = None
    dropout: Annotated[float, number(0, 0.95)] = 0.0
    weight_decay: Annotated[float | None, NONE | number(0)] = None
    smoothing: Annotated[float | None, NONE | number(0, 0.5)] = None
    center: Annotated[bool, FLAG] = True
    threshold: Annotated[float, number(0)] = 0.01
    validation: Validation = None
    early_stopping: Annotated[bool, FLAG] = False
    patience: Annotated[int, whole(1)] = 10
    restarts: Annotated[int, whole(1)] = 1
    seed: Seed = 0
    device: Device = "auto"

    def _setting(self, name: str) -> float:
        value = getattr(self, name)
        return _DEFAULTS[self.optimizer][name] if value is None else value

    def _hidden_layers(self) -> list[Layer]:
        sizes = self.hidden if isinstance(self.hidden, tuple) else (self.hidden,)
        return [Layer(units, activation=self.activation, dropout=self.dropout) for units in sizes]

    def _offset(self, sample: np.ndarray) -> np.ndarray | float:
        return sample.mean(axis=0, dtype=np.float64) if self.center else 0.0

    def _held_share(self) -> float | None:
        return self.validation or (0.1 if self.early_stopping else None)

    def _plan(self, n: int, sample: np.ndarray) -> Plan:
        rprop = self.optimizer == "rprop"
        epochs = self.epochs or (_RPROP_EPOCHS if rprop else enough_epochs(n, 12))
        part = math.ceil(_RPROP_VALUES / self.architecture_.values_per_image())
        return Plan(
            optimizer=self.optimizer,
            learning_rate=self._setting("learning_rate"),
            batch=part if rprop else self.batch or min(512, max(64, n // 16)),
            epochs=math.ceil(epochs) if rprop else epochs,
            schedule=self.schedule,
            momentum=self.momentum,
            weight_decay=self._setting("weight_decay"),
            threshold=self.threshold,
            output=self.output,
            loss=self.loss,
            smoothing=self._setting("smoothing"),
            patience=self.patience if self.early_stopping else None,
            restarts=self.restarts,
        )
