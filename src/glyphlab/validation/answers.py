"""How a model answered labelled images that it had not seen."""

from dataclasses import dataclass

import numpy as np

from glyphlab.data.dataset import Dataset


@dataclass(frozen=True, eq=False)
class Answers:
    """Calibrated probabilities for the images `data.images[rows]`.

    Attributes
    ----------
    rows : (n,) places in `data`, each at most once
    classes : (k,) the labels of the columns
    probabilities : (n, k)
    truth : (n,) the right column, or -1 for a label that the model does not know
    groups : (n,) equal for related images
    """

    data: Dataset
    rows: np.ndarray
    classes: np.ndarray
    probabilities: np.ndarray
    truth: np.ndarray
    groups: np.ndarray

    @property
    def class_names(self) -> list[str]:
        return [self.data.name_of(label) for label in self.classes.tolist()]
