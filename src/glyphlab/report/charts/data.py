"""Charts of a set of images."""

from typing import Any

import numpy as np

from glyphlab.cores import slices
from glyphlab.data.analysis.variance import near_zero_variance
from glyphlab.data.dataset import Dataset
from glyphlab.imaging.colour import grey_of
from glyphlab.report.charts.kinds import Axis, Bar, Bars, PixelMap
from glyphlab.report.galleries import members


def class_shares(data: Dataset) -> Bars:
    bars = [Bar(name, len(rows) / len(data), f"{len(rows):,}") for name, rows in members(data)]
    return Bars(Axis("Share of the images", "share"), bars)


def pixel_variance(data: Dataset, kept: Any = None) -> PixelMap:
    """In grey. (h, w) `kept` says which pixels a fitted step keeps."""
    rows = grey_of(data.images).reshape(len(data), -1)
    dropped = near_zero_variance(rows) if kept is None else ~np.asarray(kept, bool).ravel()
    mean = rows.mean(axis=0).astype(np.float32)
    parts = slices(len(rows), max(1, 2**18 // rows.shape[1]))
    squares = sum(np.square(rows[part] - mean).sum(axis=0, dtype=float) for part in parts)
    return PixelMap(
        np.sqrt(squares / len(rows)).reshape(data.size),
        "Standard deviation",
        dropped.reshape(data.size),
        f"near-zero variance: {dropped.sum():,} of {len(dropped):,}",
    )
