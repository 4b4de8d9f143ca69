"""Bringing images to the convention of a model, or of the data that one will learn from."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Self

import numpy as np

from glyphlab import progress
from glyphlab.data.analysis.duplicates import image_hashes
from glyphlab.data.dataset import Dataset
from glyphlab.imaging.convention import Convention
from glyphlab.wording import counted, shown_size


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

    def holds(self, images: np.ndarray) -> np.ndarray:
        """(n,) whether each image is, pixel for pixel, one of its own."""
        hashes, known = image_hashes(images), self.hashes()
        return np.searchsorted(known, hashes, "right") > np.searchsorted(known, hashes)

    def prepare(self, grey: np.ndarray) -> np.ndarray:
        """One picture as one of its images."""
        from glyphlab.imaging.prepare import bring_to

        image = bring_to(self.convention, grey)
        # However odd a training image is, changing it would hide that it was trained on.
        changed = image is not grey and grey.shape == image.shape
        return grey if changed and self.holds(grey[None])[0] else image

    def match(self, data: Dataset) -> Dataset:
        """`data`, with the images prepared whose size or polarity plainly differs."""
        from glyphlab.data.formats.picture_sets import blank_images

        size = self.convention.size
        if data.size != size:
            rows, images = np.arange(len(data)), blank_images(len(data), size, data.source)
            note = f"brought the images from {shown_size(data.size)} to {shown_size(size)}"
        elif data.convention not in (None, self.convention):
            rows, images = np.arange(len(data)), data.images.copy()
            note = "framed the pictures as the training images are"
        elif len(rows := np.flatnonzero(self.convention.is_reversed_in(data.images))):
            images = data.images.copy()
            own = (
                "light on dark" if self.convention.ink > self.convention.paper else "dark on light"
            )
            note = f"turned {counted(len(rows), 'image')} {own}, as the training images are"
        else:
            return data
        with progress.task("Preparing images", len(rows)) as task:
            for at in rows:
                images[at] = self.prepare(data.images[at])
                task.advance()
        return replace(data, images=images, convention=self.convention).noting(note)
