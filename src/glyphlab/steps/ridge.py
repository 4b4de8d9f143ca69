"""Kernel ridge regression, for trials on a sample. It ranks features as an SVM does."""

import numpy as np

_PENALTY = 0.01


def gaussian_kernel(rows: np.ndarray, known: np.ndarray) -> np.ndarray:
    """(rows, known) values, with a width that suits the spread of `known`."""
    mean = known.mean(axis=0)
    rows, known = rows - mean, known - mean
    norms = np.einsum("ij,ij->i", known, known)
    distances = np.einsum("ij,ij->i", rows, rows)[:, None] + norms - 2 * rows @ known.T
    return np.exp(distances / (-2 * norms.mean() or 1))


def penalised(kernel: np.ndarray) -> np.ndarray:
    return kernel + _PENALTY * np.eye(len(kernel))


def left_out_errors(features: np.ndarray, y: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """(n,) each row's squared error, from a fit to the rows of all other groups.

    It takes one solve, and unlike a count of mistakes it is steady on a few hundred images.
    """
    inverse = np.linalg.inv(penalised(gaussian_kernel(features, features)))
    weights = inverse @ (y[:, None] == np.unique(y))
    errors = weights / inverse.diagonal()[:, None]
    names, counts = np.unique(groups, return_counts=True)
    for name in names[counts > 1]:
        rows = np.flatnonzero(groups == name)
        errors[rows] = np.linalg.solve(inverse[np.ix_(rows, rows)], weights[rows])
    return (errors**2).sum(axis=1)


def mistakes(known: np.ndarray, y: np.ndarray, unseen: np.ndarray, truth: np.ndarray) -> int:
    """How many of the `unseen` rows a fit to the `known` ones gets wrong."""
    classes = np.unique(y)
    own, across = np.split(gaussian_kernel(np.vstack([known, unseen]), known), [len(known)])
    scores = across @ np.linalg.solve(penalised(own), y[:, None] == classes)
    return int(np.count_nonzero(classes[scores.argmax(axis=1)] != truth))
