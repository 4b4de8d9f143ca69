"""Which classes look the same in a mirror: a horse does, and a turn-left sign does not."""

import numpy as np

from glyphlab.steps.base import sample_rows
from glyphlab.steps.ridge import gaussian_kernel, penalised
from glyphlab.steps.transforms.gradients import Gradients

_IMAGES = 1200
_FEWEST = 12  # Images of a class, to say anything about it.
_TOLERANCE = 0.15  # Of the class's mean score.


def mirrored_classes(images: np.ndarray, y: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The classes whose unseen images, among `rows`, a model knows as well when they are mirrored.

    Each image is scored by kernel ridge regression on all the others.
    """
    classes, rows = np.arange(y.max() + 1), sample_rows(rows, _IMAGES)
    images, y = images[rows], y[rows]
    features = Gradients(grid=5).fit(images)
    plain, mirrored = features.transform(images), features.transform(images[:, :, ::-1])
    kernel, across = np.split(gaussian_kernel(np.vstack([plain, mirrored]), plain), 2)
    inverse, members = np.linalg.inv(penalised(kernel)), y[:, None] == classes
    weights = inverse @ (members - members.mean(axis=0))
    own = weights[np.arange(len(y)), y] / inverse.diagonal()

    def scores(values: np.ndarray) -> np.ndarray:
        """For its own class, with what the image itself taught the model taken out."""
        return (values * weights.T[y]).sum(axis=1) - (values * inverse).sum(axis=1) * own

    usual, counts = scores(kernel), members.sum(axis=0).clip(1)
    loss = usual - scores(across)
    mean = loss @ members / counts
    error = np.sqrt((loss - mean[y]) ** 2 @ members) / counts
    level = usual @ members / counts
    known = (counts >= _FEWEST) & (5 * error < level)
    return classes[known & (mean < _TOLERANCE * level + 2 * error)]
