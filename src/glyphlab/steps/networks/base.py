"""What the networks share as estimators. PyTorch is imported only to train."""

from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np

from glyphlab.errors import GlyphlabError, require
from glyphlab.graph.builder import Graph, Value
from glyphlab.steps.base import Classifier, Examples, sample_rows
from glyphlab.steps.networks.layers import Architecture, Layer
from glyphlab.steps.networks.plan import Augmentation, Plan, Scaling
from glyphlab.steps.rules import NONE, number, one_of

if TYPE_CHECKING:
    from glyphlab.steps.networks.training import Trained

DEVICE = one_of("auto", "cpu", "cuda", "mps")
STRENGTH = number(0, 3)
Device = Annotated[str, DEVICE]
Validation = Annotated[float | None, NONE | number(0.01, 0.5)]

MAX_PARAMETERS = 100_000_000  # Training holds about 30 bytes for each.
_PREDICTING_VALUES = 2**19  # A batch's layers, as float32, should stay in the cache.
_SAMPLE_VALUES = 2**20


def check_device(name: str) -> None:
    """Refuse a device that is unknown or not there. "auto" and "cpu" do not import PyTorch."""
    if not DEVICE.allows(name):
        raise GlyphlabError(f"device must be {DEVICE.text}, not {name!r}.")
    if name not in ("auto", "cpu"):
        require("torch", "torch", f"The device {name}")
        from glyphlab.steps.networks import devices

        devices.choose(name)


class Network(Classifier):
    """Subclasses say what their layers are, and how to train them.

    Attributes
    ----------
    architecture_ : the layers
    weights_ : each layer's (units, inputs) matrix and (units,) bias
    scaling_ : how input is brought to the network's units
    history_ : for each epoch, the loss and accuracy during it, and on held-out rows after it
    held_out_ : the rows that `validation` kept out of training
    kept_epoch_ : the epoch whose weights were kept
    """

    validation: float | None
    seed: int
    device: str

    def _hidden_layers(self) -> list[Layer]:
        raise NotImplementedError

    def _plan(self, n: int, sample: np.ndarray) -> Plan:
        """How to train on `n` rows, of which `sample` holds some."""
        raise NotImplementedError

    def _offset(self, sample: np.ndarray) -> np.ndarray | float:
        """The input that the network sees as 0: the background, so that padding continues it."""
        return np.median(self._borders(sample))

    def _image_shape(self) -> tuple[int, ...]:
        """(h, w, channels)."""
        return (*self.shape_in_, 1)[:3]

    def _held_share(self) -> float | None:
        return self.validation

    def _scaling(self, sample: np.ndarray) -> Scaling:
        return Scaling.around(self._offset(sample), sample)

    def _architecture(self, sample: np.ndarray) -> Architecture:
        shape = self._image_shape() if self.takes == "images" else (self.n_features_in_,)
        return Architecture(shape, [*self._hidden_layers(), Layer(len(self.classes_))])

    def _fit(self, examples: Examples) -> None:
        split = self._split(examples)
        self._train(examples, split, self._set_up(examples, split[0]))

    def _set_up(self, examples: Examples, rows: np.ndarray) -> Plan:
        """Settle the scaling and the layers, and plan how to train on these rows."""
        sample = examples.x[sample_rows(rows, max(16, _SAMPLE_VALUES // self.n_features_in_))]
        self.scaling_ = self._scaling(sample)
        self.architecture_ = self._architecture(sample)
        if (count := self.architecture_.parameters()) > MAX_PARAMETERS:
            raise GlyphlabError(
                f"This {type(self).__name__} would have {count:,} parameters, and the limit "
                f"is {MAX_PARAMETERS:,}. Use smaller images or a smaller network."
            )
        return self._plan(len(rows), sample)

    def _train(
        self, examples: Examples, split: tuple[np.ndarray, np.ndarray], plan: Plan
    ) -> "Trained":
        require("torch", "torch", f"Training {type(self).__name__}")
        from glyphlab.steps.networks.classifying import train

        trained = train(
            self.architecture_, plan, examples, self.scaling_, split, self.device, self.seed
        )
        self.weights_, self.history_ = trained.weights, trained.history
        self.held_out_, self.kept_epoch_ = split[1], trained.kept["epoch"]
        return trained

    def _split(self, examples: Examples) -> tuple[np.ndarray, np.ndarray]:
        share, groups = self._held_share(), examples.groups
        if share is None:
            return np.arange(len(examples.y)), np.arange(0)
        from glyphlab.data.analysis.duplicates import near_duplicate_groups
        from glyphlab.validation.splits import holdout

        if groups is None and len(self.shape_in_) > 1:
            groups = near_duplicate_groups(examples.x.reshape(-1, *self.shape_in_), examples.y)
        return holdout(examples.y, groups, share, self.seed)

    def _borders(self, sample: np.ndarray) -> np.ndarray:
        images = sample.reshape(-1, *self.shape_in_)
        return np.hstack([images[:, 0], images[:, -1], images[:, :, 0], images[:, :, -1]])

    def _augmentation(self, sample: np.ndarray, strength: float | None) -> Augmentation | None:
        """Changes of this strength, or for None, of one that suits the images."""
        if strength == 0 or min(self.shape_in_[:2]) < 8:  # In a tinier image, a pixel is a feature.
            return None
        ink = np.abs(sample - self.scaling_.offset) > 0.1 * self.scaling_.scale
        plain = bool(self._borders(ink).mean() < 0.25)
        if strength is not None:
            return Augmentation(strength, plain)
        # Photographs vary most in pose and light, then strokes. Solid figures that fill a plain
        # frame vary little, and warping blurs the texture that tells them apart.
        full_after = np.interp(ink.mean(), [0.3, 0.45], [30, 100]) if plain else 10
        return Augmentation(1.0, plain, float(full_after))

    def emit(self, g: Graph, x: Value) -> Value:
        g.limit_batch(max(_PREDICTING_VALUES // self.architecture_.values_per_image(), 1))
        scaled = self.scaling_.apply(
            x.cast(), self.scaling_.offset, lambda v: v.reduce("Mean", 1), partial(g.op, "Sqrt")
        )
        return self.architecture_.emit(g, scaled, self.weights_)

    def summary(self) -> str:
        """A table of the fitted network's layers, output shapes and parameter counts."""
        self.check_fitted()
        return self.architecture_.summary()

    def details(self) -> dict[str, Any]:
        return {
            "history": self.history_,
            "kept_epoch": self.kept_epoch_,
            "layers": self.architecture_.table(),
            "parameters": self.architecture_.parameters(),
        }


def enough_epochs(n: int, at_60000: float) -> int:
    """Epochs for `n` rows. A small set needs more passes, and yet takes less time."""
    return max(1, round(at_60000 * (60_000 / n) ** 0.4))
