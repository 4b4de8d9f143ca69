"""Which grey is the paper, and whether the ink is lighter. Each takes one image or a stack."""

import numpy as np

from glyphlab.imaging.measures import border


def corners(images: np.ndarray) -> np.ndarray:
    """(..., 4)."""
    return images[..., [0, 0, -1, -1], [0, -1, 0, -1]]


def paper_of(images: np.ndarray) -> np.ndarray:
    """The median of the border. The corners count most: a tight crop has ink on every side."""
    edge = border(images)
    weighted = np.concatenate([edge, corners(images).repeat(edge.shape[-1] // 2, -1)], axis=-1)
    middle = weighted.shape[-1] // 2
    return np.partition(weighted, middle)[..., middle].astype(np.float32)


def plain_share(images: np.ndarray, tolerance: float | np.ndarray) -> np.ndarray:
    """The share of the border that lies within `tolerance` of the paper."""
    away = np.abs(border(images) - paper_of(images)[..., None])
    return (away <= np.asarray(tolerance)[..., None]).mean(axis=-1)


def has_light_ink(images: np.ndarray, paper: np.ndarray | None = None) -> np.ndarray:
    """Ink is what departs furthest from the paper."""
    residue = images - (paper_of(images) if paper is None else paper)[..., None, None]
    return (residue * residue * residue).sum(axis=(-2, -1)) > 0
