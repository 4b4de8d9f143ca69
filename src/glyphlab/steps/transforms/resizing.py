"""Resizing images inside a graph."""

import numpy as np

from glyphlab.graph.builder import Value


def scaled_shape(shape: tuple[int, ...], longest: int) -> tuple[int, int]:
    """`shape` with its longer side brought to `longest`."""
    h, w = (max(1, round(side * longest / max(shape))) for side in shape)
    return h, w


def resize(x: Value, old: tuple[int, ...], new: tuple[int, ...]) -> Value:
    """(n, h, w) images of shape `new`, from rows or images of shape `old`."""
    x = x.reshape(*old)
    if old == new:
        return x
    return resampling(old[0], new[0]) @ (x @ resampling(old[1], new[1]).T)


def resampling(old: int, new: int) -> np.ndarray:
    """(new, old) linear interpolation, widened when shrinking so that no pixel is skipped."""
    centres = (np.arange(new) + 0.5) * old / new - 0.5
    weights = np.maximum(0, 1 - abs(centres[:, None] - np.arange(old)) / max(1, old / new))
    return averaging(weights)


def averaging(weights: np.ndarray) -> np.ndarray:
    """`weights` with each row scaled to a sum of 1. A row of zeros stays so."""
    return weights / weights.sum(axis=1, keepdims=True).clip(1e-30)


def pooling(length: int, count: int, blur: float) -> np.ndarray:
    """(count, length) Gaussian weights, whose deviation is `blur` times their distance apart."""
    places = (np.arange(length) + 0.5) * count / length - 0.5
    weights = np.exp(-0.5 * ((places - np.arange(count)[:, None]) / blur) ** 2)
    return np.where(weights > 1e-6, weights, 0)  # Tiny floats are slow to multiply.
