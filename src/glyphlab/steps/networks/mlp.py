"""A network of dense layers."""

import math
from typing import ClassVar

import numpy as np

from glyphlab.steps.networks.base import Network, enough_epochs
from glyphlab.steps.networks.layers import ACTIVATIONS, Layer
from glyphlab.steps.networks.plan import Plan
from glyphlab.steps.rules import FLAG, NONE, POSITIVE, Rule, number, one_of, tuple_of, whole

_RATES = {"adam": 0.005, "sgd": 0.1, "rprop": 0.1}
_RPROP_EPOCHS = 300
_RPROP_ROWS = 4096  # Its gradient is summed over all rows, this many at a time.


class MLP(Network):
    """A neural network of dense layers, trained by Adam, SGD or Rprop+.

    Parameters
    ----------
    hidden : tuple of int, or int
        The units in each hidden layer.
    activation : "relu", "logistic" or "tanh"
        The hidden layers' function.
    output : "softmax" or "logistic"
        One softmax over the classes, or a logistic unit for each.
    loss : "cross_entropy" or "squared_error"
        What training lowers, summed over the outputs.
    optimizer : "adam", "sgd" or "rprop"
        Rprop+ starts from N(0, 1) weights and moves once an epoch, on the whole data's gradient.
    learning_rate : float or None
        For Rprop+, the first and largest step. None is 0.005 for Adam and 0.1 for the others.
    schedule : "linear" or "constant"
        For Adam and SGD. A linear rate rises for a twentieth of training, then falls to 0.
    momentum : float
        SGD's momentum, and Adam's first decay rate.
    batch : int
        The most rows in one step of Adam or SGD.
    epochs : float or None
        Passes over the data. None is 20 for 60,000 rows and more for fewer; 300 for Rprop+.
    dropout : float
        The share of hidden units that is dropped while training.
    weight_decay : float
        An L2 penalty on the mean loss; for Adam, decoupled as in AdamW.
    smoothing : float
        The share of each label that is spread over all classes.
    center : bool
        Subtract each column's mean. Input is always divided by a typical row's largest value.
    threshold : float
        Rprop+ stops when no summed gradient is this large.
    validation : float or None
        The share of rows to hold out and score after each epoch. None is 0.1 for early stopping.
    early_stopping : bool
        Stop when the validation loss stops falling, and keep the weights that had the lowest.
    patience : int
        How many epochs early stopping waits for a lower loss.
    restarts : int
        Train this many times from fresh weights, and keep the lowest (validation) loss.
    seed : int
        Decides the first weights, the order of rows and the held-out rows.
    device : "auto", "cpu", "cuda" or "mps"
        Where to train. "auto" is CUDA if present, else the CPU.
    """

    rules: ClassVar[dict[str, Rule]] = Network.rules | {
        "hidden": tuple_of(whole(1)) | whole(1),
        "activation": one_of(*ACTIVATIONS),
        "output": one_of("softmax", "logistic"),
        "loss": one_of("cross_entropy", "squared_error"),
        "optimizer": one_of(*_RATES),
        "learning_rate": NONE | POSITIVE,
        "schedule": one_of("linear", "constant"),
        "momentum": number(0, 0.999),
        "batch": whole(1),
        "epochs": NONE | POSITIVE,
        "dropout": number(0, 0.95),
        "weight_decay": number(0),
        "smoothing": number(0, 0.5),
        "center": FLAG,
        "threshold": number(0),
        "early_stopping": FLAG,
        "patience": whole(1),
        "restarts": whole(1),
    }

    def __init__(
        self,
        hidden: tuple[int, ...] | int = (256,),
        *,
        activation: str = "relu",
        output: str = "softmax",
        loss: str = "cross_entropy",
        optimizer: str = "adam",
        learning_rate: float | None = None,
        schedule: str = "linear",
        momentum: float = 0.9,
        batch: int = 256,
        epochs: float | None = None,
        dropout: float = 0.0,
        weight_decay: float = 0.0,
        smoothing: float = 0.0,
        center: bool = True,
        threshold: float = 0.01,
        validation: float | None = None,
        early_stopping: bool = False,
        patience: int = 10,
        restarts: int = 1,
        seed: int = 0,
        device: str = "auto",
    ) -> None:
        self.hidden = hidden
        self.activation = activation
        self.output = output
        self.loss = loss
        self.optimizer = optimizer
        self.learning_rate = learning_rate
        self.schedule = schedule
        self.momentum = momentum
        self.batch = batch
        self.epochs = epochs
        self.dropout = dropout
        self.weight_decay = weight_decay
        self.smoothing = smoothing
        self.center = center
        self.threshold = threshold
        self.validation = validation
        self.early_stopping = early_stopping
        self.patience = patience
        self.restarts = restarts
        self.seed = seed
        self.device = device

    def _hidden_layers(self) -> list[Layer]:
        sizes = self.hidden if isinstance(self.hidden, tuple) else (self.hidden,)
        return [Layer(units, activation=self.activation, dropout=self.dropout) for units in sizes]

    def _offset(self, sample: np.ndarray) -> np.ndarray | float:
        return sample.mean(axis=0, dtype=np.float64) if self.center else 0.0

    def _held_share(self) -> float | None:
        return self.validation or (0.1 if self.early_stopping else None)

    def _plan(self, n: int, sample: np.ndarray) -> Plan:
        rprop = self.optimizer == "rprop"
        epochs = self.epochs or (_RPROP_EPOCHS if rprop else enough_epochs(n, 20))
        return Plan(
            optimizer=self.optimizer,
            learning_rate=self.learning_rate or _RATES[self.optimizer],
            batch=_RPROP_ROWS if rprop else self.batch,
            epochs=math.ceil(epochs) if rprop else epochs,
            schedule=self.schedule,
            momentum=self.momentum,
            weight_decay=self.weight_decay,
            threshold=self.threshold,
            output=self.output,
            loss=self.loss,
            smoothing=self.smoothing,
            patience=self.patience if self.early_stopping else None,
            restarts=self.restarts,
        )
