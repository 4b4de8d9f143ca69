"""Whether images keep their colours, where the user has not said.

Photos do. Writing does not, since a pen's colour says nothing about the next writer's symbols,
unless its labels show two classes that differ in nothing else.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from glyphlab.data.analysis.neighbours import thumbnails
from glyphlab.data.dataset import Dataset
from glyphlab.imaging.hues import has_one_tint, is_grey, tint_of, with_channels

_LOOKED_AT, _LOOKED_AT_PIXELS = 64, 2**22
_TINTED = 400  # Images whose tints are held to their labels.
_PER_CLASS = 20  # With many more, the traces that an ink leaves in grey would count as a shape.
_OTHER_HUE = 24  # Levels between the tints of two classes.


@dataclass(frozen=True, eq=False)
class ColourChoice:
    """`tints` is as in `Dataset`, for all the images that were offered."""

    channels: int
    note: str = ""
    tints: np.ndarray | None = None

    def recorded_in(self, data: Dataset, rows: list[int] | slice = slice(None)) -> Dataset:
        tints = None if self.tints is None else self.tints[rows]
        return replace(data, tints=tints).noting(*filter(None, [self.note]))


def choose_colour(count: int, picture: Callable[[int], np.ndarray | None]) -> ColourChoice:
    """`picture` gives each of `count` images as (h, w, 3), or None if it cannot."""
    order = np.random.default_rng(0).permutation(count)[:_TINTED].tolist()
    sample: list[np.ndarray] = []
    for at in order[:_LOOKED_AT]:
        if len(sample) < 16 or sum(one.size for one in sample) < 3 * _LOOKED_AT_PIXELS:
            sample += [one for one in [picture(at)] if one is not None]
    if all(map(is_grey, sample)):
        return ColourChoice(1)
    if has_one_tint(sample):
        reason = "have only one tint"
    elif _show_writing(sample[:16]):
        reason = "show writing"
    else:
        return ColourChoice(3, "kept the colours (--colour no makes them grey)")
    tints = np.full((count, 6), np.nan, np.float32)
    for at in order:
        if (one := picture(at)) is not None:
            tints[at] = tint_of(one)
    note = f"made the images grey, since they {reason} (--colour yes keeps the colours)"
    return ColourChoice(1, note, tints)


def _show_writing(sample: list[np.ndarray]) -> bool:
    from glyphlab.imaging.prepare import is_writing

    return is_writing([with_channels(one[None], 1)[0] for one in sample])


def differing_only_in_hue(data: Dataset) -> tuple[str, str] | None:
    """Two classes of images that were made grey, which have other tints and the same shape."""
    if data.tints is None or data.labels is None:
        return None
    known = np.flatnonzero(np.isfinite(data.tints[:, 0]))
    classes, counts = np.unique(data.labels[known], return_counts=True)
    if len(classes := classes[counts > 1]) < 2:
        return None
    members = [known[data.labels[known] == label][:_PER_CLASS] for label in classes]
    apart, spread = _between([data.tints[rows] for rows in members])
    # The few images of a small class may share a pen by chance, if pens vary within classes.
    few = 2.0 ** np.array(list(map(len, members))) < 8 * len(classes)
    spread = np.maximum(spread, spread.max() * few)
    tinted = np.sqrt(apart) > np.maximum(np.add.outer(spread**0.5, spread**0.5), _OTHER_HUE)
    apart, spread = _between([_shapes(data.images[rows]) for rows in members])
    chance = spread / list(map(len, members))  # What the means of one class would differ by.
    for pair in np.argwhere(tinted & (apart < 2 * np.add.outer(chance, chance) + 0.02)):
        first, second = map(data.name_of, classes[pair].tolist())
        return first, second
    return None


def _shapes(images: np.ndarray) -> np.ndarray:
    """Unit vectors that do not depend on the greys of ink and paper."""
    small = thumbnails(images)
    small = np.abs(small - np.median(small, axis=1, keepdims=True))
    return np.asarray(small / (np.linalg.norm(small, axis=1, keepdims=True) + 1))


def _between(sets: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The squared distances between the sets' means, and the variance within each."""
    means = np.array([vectors.mean(axis=0) for vectors in sets])
    apart = ((means[:, None] - means) ** 2).sum(axis=2)
    return apart, np.array([vectors.var(axis=0, ddof=1).sum() for vectors in sets])


def looks_grey(data: Dataset) -> bool:
    """Whether the images show no colour, however many channels they have."""
    return data.spec.channels == 1 or all(map(is_grey, data.images[:: 1 + len(data) // 20]))


def in_channels(data: Dataset, channels: int) -> Dataset:
    """Both splits in grey, or in colour."""
    test = None if data.test is None else in_channels(data.test, channels)
    if data.spec.channels == channels:
        return data if test is data.test else replace(data, test=test)
    images = with_channels(data.images, channels)
    return replace(data, images=images, convention=None, test=test)
