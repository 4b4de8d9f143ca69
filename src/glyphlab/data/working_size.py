"""What pictures, and large arrays, are brought to when nothing says."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from glyphlab.data.dataset import Dataset
from glyphlab.data.matching import Template
from glyphlab.imaging.convention import Convention
from glyphlab.imaging.hues import with_channels

_WRITING_SIZE = (28, 28)
_PHOTO_SIDE = 64
_LARGEST_KEPT = 128 * 128  # Pixels. Larger pictures are photos or scans, not yet samples.
_SAMPLED = 15


def sampled(count: int) -> list[int]:
    """Which of so many pictures `own_convention` needs."""
    return np.unique(np.linspace(0, count - 1, _SAMPLED).astype(int)).tolist()


def own_convention(
    sample: Sequence[np.ndarray], size: tuple[int, int] | None, channels: int
) -> Convention:
    """The convention for pictures like these grey ones. Its kind is "photos" unless they are raw.

    Its size is `size`, or else that of most pictures, or else a working size.
    """
    from glyphlab.imaging.prepare import is_raw_writing, is_writing

    sizes = Counter(grey.shape for grey in sample if grey.size <= _LARGEST_KEPT)
    size = size or next((one for one, count in sizes.items() if 2 * count > len(sample)), None)
    may_be_raw = channels == 1 or (sample and is_writing(sample))
    if not (may_be_raw and is_raw_writing(sample, size or _WRITING_SIZE)):
        return Convention(size or _photo_size(sample), channels=channels)
    if channels == 1:
        return Convention.standard(size or _WRITING_SIZE)
    # Its strokes will not be widened, and so need more pixels.
    standard = Convention.standard(size or (_PHOTO_SIDE, _PHOTO_SIDE))
    return replace(standard, paper=255, ink=0, centring="box", channels=3)


def _photo_size(sample: Sequence[np.ndarray]) -> tuple[int, int]:
    """The pictures' usual proportions, in multiples of 8, which networks can halve."""
    side = np.median([math.sqrt(grey.size) for grey in sample] or [0])
    if side < 32:
        return _WRITING_SIZE
    stretch = math.sqrt(np.clip(np.median([len(g) / g.shape[1] for g in sample]), 1 / 16, 16))
    h, w = (8 * round(min(side, _PHOTO_SIDE) * factor / 8) for factor in (stretch, 1 / stretch))
    return h, w


def at_working_size(data: Dataset) -> Dataset:
    """Large arrays as they would be if they had been picture files. The second split is left."""
    if data.convention or math.prod(data.size) <= _LARGEST_KEPT:
        return data
    sample = list(with_channels(data.images[sampled(len(data))], 1))
    convention = replace(own_convention(sample, None, data.spec.channels), original=data.size)
    return replace(Template(convention).match(data), notes=data.notes).noting(
        f"brought the images from {data.spec} to {convention.spec}{how_framed(convention)} "
        "(--size chooses another)"
    )


def how_framed(convention: Convention) -> str:
    """The end of a note on an `own_convention`."""
    if convention.kind == "photos":
        return ""
    return ", white on black and centred" if convention.channels == 1 else ", centred"
