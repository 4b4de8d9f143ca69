"""Measurements of ink, which is 0 on paper and 1 on a stroke. Each takes one image or a stack."""

import numpy as np


def border(images: np.ndarray) -> np.ndarray:
    """The outermost pixels, along the last axis."""
    sides = images[..., 0, :], images[..., -1, :], images[..., 1:-1, 0], images[..., 1:-1, -1]
    return np.concatenate(sides, axis=-1)


def quantile(values: np.ndarray, share: float = 0.5) -> float:
    """A quantile, without interpolation. NumPy's own takes ten times as long on a small image."""
    at = round(share * (values.size - 1))
    return float(np.partition(values, at, axis=None)[at])


def stroke_width(ink: np.ndarray) -> np.ndarray:
    """Twice the area over the length of the outline. Blur changes neither of them."""
    corner = ink[..., :-1, :-1]
    down, across = ink[..., 1:, :-1] - corner, ink[..., :-1, 1:] - corner
    outline = np.sqrt(down * down + across * across).sum(axis=(-2, -1))
    return 2 * ink.sum(axis=(-2, -1)) / np.maximum(outline, 1e-3)


def bounds(marked: np.ndarray) -> tuple[np.ndarray, ...]:
    """The top, bottom, left and right of what is marked; the whole image if nothing is."""
    down, across = np.asarray(marked.any(axis=-1)), np.asarray(marked.any(axis=-2))
    return (
        down.argmax(axis=-1),
        down.shape[-1] - down[..., ::-1].argmax(axis=-1),
        across.argmax(axis=-1),
        across.shape[-1] - across[..., ::-1].argmax(axis=-1),
    )


def trimmed(ink: np.ndarray, above: float = 0.0) -> np.ndarray:
    """One image without its empty margins."""
    top, bottom, left, right = bounds(ink > above)
    return ink[top:bottom, left:right]


def centre_of_mass(ink: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(y, x), where the first pixel's centre is at 0.5."""
    down, across = ink.sum(axis=-1), ink.sum(axis=-2)
    mass = np.maximum(down.sum(axis=-1), 1e-6)
    y, x = (sums @ np.arange(0.5, sums.shape[-1]) / mass for sums in (down, across))
    return y, x


def runs(marked: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The column, first row and length of each unbroken vertical run in one image."""
    padded = np.zeros((marked.shape[1], marked.shape[0] + 2), bool)
    padded[:, 1:-1] = marked.T
    columns, rows = np.divmod(np.flatnonzero(padded[:, 1:] != padded[:, :-1]), len(marked) + 1)
    return columns[::2], rows[::2], rows[1::2] - rows[::2]
