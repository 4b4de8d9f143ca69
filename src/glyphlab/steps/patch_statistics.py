"""The statistics of little patches of images."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def random_patches(
    images: np.ndarray, side: int, count: int, rng: np.random.Generator
) -> np.ndarray:
    """(count, channels * side * side), in a convolution's order, from (n, h, w, channels)."""
    windows = sliding_window_view(images, (side, side), axis=(1, 2))
    return windows[tuple(rng.integers(windows.shape[:3], size=(count, 3)).T)].reshape(count, -1)


def whitening_filters(patches: np.ndarray, noise: float) -> np.ndarray:
    """(d, d) rows whose responses are uncorrelated, by falling variance before whitening.

    A component with under `noise` times a pixel's variance is not raised to full strength.
    """
    variances, axes = np.linalg.eigh((patches.T @ patches).astype(float) / len(patches))
    filters = axes / np.sqrt(variances.clip(0) + (noise * variances.mean() or 1))
    return filters.T[::-1].astype(np.float32)
