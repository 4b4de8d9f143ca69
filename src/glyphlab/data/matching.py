"""Bringing images to the convention of a model, or of the data that one will learn from."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Self

import numpy as np

from glyphlab import cores, progress
from glyphlab.data.analysis.duplicates import image_hashes
from glyphlab.data.colours import in_channels
from glyphlab.data.dataset import Dataset
from glyphlab.data.sources import MAX_UNPACKED
from glyphlab.errors import GlyphlabError
from glyphlab.imaging.convention import Convention
from glyphlab.imaging.spec import ImageSpec
from glyphlab.wording import counted

THREADS_PAY_ABOVE = 128 * 128  # Values. With a smaller image, threads mostly wait for the GIL.


def convention_of(data: Dataset) -> Convention:
    """The one that its pictures were brought to, or else the one that its images show."""
    return data.convention or Convention.of(data.images)


@dataclass(frozen=True, eq=False)
class Template:
    """What other images are to match. `hashes` gives the sorted hashes of its own images."""

    convention: Convention
    hashes: Callable[[], np.ndarray] = lambda: np.empty(0, np.uint64)

    @classmethod
    def of(cls, data: Dataset) -> Self:
        return cls(convention_of(data), cache(lambda: np.sort(image_hashes(data.images))))

    @property
    def specs(self) -> list[ImageSpec]:
        """What arrays are likely to be: like its images, or like those that they were made from."""
        own = self.convention
        return [ImageSpec(*size, own.channels) for size in (own.size, own.original) if size]

    def holds(self, images: np.ndarray) -> np.ndarray:
        """(n,) whether each image is, pixel for pixel, one of its own."""
        hashes, known = image_hashes(images), self.hashes()
        return np.searchsorted(known, hashes, "right") > np.searchsorted(known, hashes)

    def prepare(self, picture: np.ndarray) -> np.ndarray:
        """One picture, with its number of channels, as one of its images."""
        from glyphlab.imaging.prepare import bring_to

        image = bring_to(self.convention, picture)
        # However odd a training image is, changing it would hide that it was trained on.
        changed = image is not picture and picture.shape == image.shape
        return picture if changed and self.holds(picture[None])[0] else image

    def match(self, data: Dataset) -> Dataset:
        """`data`, with the images prepared whose size or polarity plainly differs."""
        own, rows = self.convention, np.arange(len(data))
        data = in_channels(data, own.channels)
        if data.spec != own.spec:
            note = f"brought the images from {data.spec} to {own.spec}"
        elif data.convention not in (None, own):
            note = "framed the pictures as the training images are"
        elif len(rows := np.flatnonzero(own.is_reversed_in(data.images))):
            polarity = "light on dark" if own.ink > own.paper else "dark on light"
            note = f"turned {counted(len(rows), 'image')} {polarity}, as the training images are"
        else:
            return data
        images = _changed(data, rows, own.spec, self.prepare)
        return replace(data, images=images, convention=own).noting(note)


def resized(data: Dataset, spec: ImageSpec | None) -> Dataset:
    """Both splits at another size, with nothing else changed."""
    if spec and data.test is not None:
        data = replace(data, test=resized(data.test, spec))
    if spec is None or data.size == spec.size:
        return data
    from glyphlab.imaging.decode import resize

    spec = replace(spec, channels=data.spec.channels)
    images = _changed(data, np.arange(len(data)), spec, partial(resize, size=spec.size))
    note = f"brought the images from {data.spec} to {spec}"
    return replace(data, images=images, convention=None).noting(note)


def _changed(
    data: Dataset, rows: np.ndarray, spec: ImageSpec, change: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray:
    """New images, of which those at `rows` are changed."""
    same = data.spec == spec
    images = data.images.copy() if same else blank_images(len(data), spec, data.source)

    def fill(part: slice) -> int:
        for at in rows[part]:
            images[at] = change(data.images[at])
        return part.stop - part.start

    large = data.spec.values > THREADS_PAY_ABOVE
    with progress.task("Preparing images", len(rows)) as task:
        parts = cores.slices(len(rows), 1 if large else 256)
        for count in cores.thread_map(fill, parts) if large else map(fill, parts):
            task.advance(count)
    return images


def blank_images(count: int, spec: ImageSpec, source: str) -> np.ndarray:
    """Room for `count` images, within the limit on unpacked size."""
    if count * spec.values > MAX_UNPACKED:
        raise GlyphlabError(
            f"{source}: {count:,} images of {spec} are over the limit of "
            f"{MAX_UNPACKED / 2**30:g} GiB. Choose a smaller --size."
        )
    return np.empty((count, *spec.shape), np.uint8)
