"""Which images of one set are also in another, or nearly."""

import numpy as np

from glyphlab.data.analysis.duplicates import image_hashes, near_duplicate_groups


def exact_twins(images: np.ndarray, known: np.ndarray) -> np.ndarray:
    """(m, 2): the place of each of `images` that is among `known`, and its place there."""
    return equal_keys(image_hashes(images), image_hashes(known))


def near_twins(
    images: np.ndarray, known: np.ndarray, labels: np.ndarray | None = None
) -> np.ndarray:
    """The same for near-duplicates, exact ones too. `labels` start with those of `known`."""
    groups = near_duplicate_groups(known, labels, images)
    return equal_keys(groups[len(known) :], groups[: len(known)])


def equal_keys(keys: np.ndarray, known: np.ndarray) -> np.ndarray:
    """The same for keys."""
    values, firsts = np.unique(known, return_index=True)
    found = np.flatnonzero(np.isin(keys, values))
    return np.column_stack([found, firsts[np.searchsorted(values, keys[found])]])
