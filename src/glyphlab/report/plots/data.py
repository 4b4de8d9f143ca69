"""Plots of images. `data` is a Dataset, or anything that `load_data` reads."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from glyphlab.cores import slices
from glyphlab.data.analysis.variance import near_zero_variance
from glyphlab.data.load import load_data
from glyphlab.inference import Model
from glyphlab.report import galleries
from glyphlab.report.plots import canvas
from glyphlab.validation.schemes import some_rows

_DROPPED = "#f3d9c6"


def samples(data: Any, count: int = 36, *, ax: Axes | None = None) -> Axes:
    """Random images with their labels."""
    return canvas.draw_tiles(galleries.samples(load_data(data), count), ax)


def class_means(data: Any, *, ax: Axes | None = None) -> Axes:
    """The mean image of each class."""
    return canvas.draw_tiles(galleries.class_means(load_data(data)), ax)


def class_shares(data: Any, *, ax: Axes | None = None) -> Axes:
    """Each class's share of the images."""
    data, ax = load_data(data), canvas.axes(ax)
    names, rows = zip(*galleries.members(data), strict=True)
    shares = [len(own) / len(data) for own in rows]
    if len(names) > 40:
        ax.stairs(shares, np.arange(len(names) + 1) - 0.5, fill=True, color=canvas.BLUE)
    else:
        ax.bar(range(len(names)), shares, color=canvas.BLUE)
    canvas.name_ticks(ax.xaxis, names, most=26)
    canvas.percent(ax.yaxis)
    ax.xaxis.grid(False)
    ax.set(xlabel="Class", ylabel="Share of the images")
    return ax


def pixel_variance(data: Any, kept: Any = None, *, ax: Axes | None = None) -> Axes:
    """How much each pixel varies, with the pixels that `nzv` drops, or that (h, w) `kept` lacks."""
    images, ax = load_data(data).images, canvas.axes(ax)
    rows = images.reshape(len(images), -1)
    dropped = near_zero_variance(rows) if kept is None else ~np.asarray(kept, bool).ravel()
    mean = rows.mean(axis=0).astype(np.float32)
    parts = slices(len(rows), max(1, 2**18 // rows.shape[1]))
    squares = sum(np.square(rows[part] - mean).sum(axis=0, dtype=float) for part in parts)
    deviation = np.ma.masked_where(dropped, np.sqrt(squares / len(rows)))
    ax.set_facecolor(_DROPPED)  # It shows through the masked pixels.
    pixel_map(ax, deviation.reshape(images.shape[1:]), "Standard deviation")
    entry = Patch(color=_DROPPED), f"near-zero variance: {dropped.sum():,} of {len(dropped):,}"
    canvas.legend(ax, [entry], loc="upper center", bbox_to_anchor=(0.5, 0), frameon=False)
    return ax


def pixel_map(ax: Axes, values: np.ndarray, meaning: str) -> None:
    # With "none", a vector file holds every pixel, however many there are.
    resampling = "none" if values.size <= 256**2 else "auto"
    shown = ax.imshow(values, cmap="Blues", vmin=0, interpolation=resampling)
    ax.figure.colorbar(shown, ax=ax, label=meaning, shrink=0.9)
    ax.set(xticks=[], yticks=[])
    ax.spines[:].set_visible(False)


def transforms(estimator: Any, data: Any, count: int = 8, *, ax: Axes | None = None) -> Axes:
    """Random images, before and after each image transform of a fitted estimator."""
    images = load_data(data).images
    some = images[some_rows(len(images), count)]
    return canvas.draw_strips(galleries.transforms(estimator, some), ax)


def predictions(model: Model, data: Any, count: int = 36, *, ax: Axes | None = None) -> Axes:
    """The first images, with the model's answers."""
    first = load_data(data, like=model.template).take(slice(count))
    probabilities, rows = model.predict_proba(first), range(len(first))
    return canvas.draw_tiles(
        galleries.predictions(first, probabilities, model.class_names, rows), ax
    )
