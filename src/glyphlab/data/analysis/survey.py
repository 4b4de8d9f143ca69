"""Facts about a Dataset, and which images they are true of."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from glyphlab import cores
from glyphlab.data.analysis.duplicates import image_hashes, near_duplicate_groups
from glyphlab.data.analysis.overlap import exact_twins, near_twins
from glyphlab.data.analysis.variance import near_zero_variance
from glyphlab.data.dataset import Dataset
from glyphlab.data.labels.values import in_order
from glyphlab.imaging.colour import grey_of
from glyphlab.imaging.polarity import corners, has_light_ink, paper_of, plain_share

_EXAMPLES = 20
_POLARITY_SAMPLE = 5000
_PIXELS_AT_ONCE = 2**20
_USUAL = 0.9  # Pictures have a usual size if more than this share of them has it.


@dataclass(frozen=True, eq=False)
class Survey:
    """Images are given by their places in `data`."""

    data: Dataset

    @classmethod
    def of(cls, data: Dataset) -> "Survey":
        """With its `facts` worked out now, on the caller's threads and clock."""
        survey = cls(data)
        _ = survey.facts
        return survey

    @cached_property
    def grey(self) -> np.ndarray:
        return grey_of(self.data.images)

    @cached_property
    def classes(self) -> dict[Any, np.ndarray]:
        """Each label's images, in the order in which people list labels."""
        if self.data.labels is None:
            return {}
        labels = np.unique(self.data.labels).tolist()
        rows = dict(zip(labels, sets_of(self.data.labels), strict=True))
        return {label: rows[label] for label in in_order(rows)}

    @cached_property
    def label_gaps(self) -> list[list[int]]:
        """[first, last] of each run of whole numbers that is missing between the labels."""
        if self.data.labels is None or self.data.labels.dtype.kind != "i":
            return []
        return [[a + 1, b - 1] for a, b in pairwise(sorted(self.classes)) if b - a > 1]

    @cached_property
    def empty_folders(self) -> list[Path]:
        """The folders that stand among the classes' own, and hold nothing but hidden files."""
        firsts = {label: Path(self.data.origin(rows[0])) for label, rows in self.classes.items()}
        above = {path.parent.parent for c, path in firsts.items() if path.parent.name == str(c)}
        beside = (path for folder in above for path in folder.glob("[!.]*") if path.is_dir())
        return sorted(folder for folder in beside if not any(folder.glob("[!.]*")))

    @cached_property
    def blank(self) -> np.ndarray:
        """The images of one colour."""
        images = self.data.images
        flat = np.flatnonzero(np.ptp(self.grey, axis=(1, 2)) == 0)  # Hues may share a grey.
        return flat[[not np.ptp(images[row], axis=(0, 1)).any() for row in flat]]

    @cached_property
    def flat_pixels(self) -> np.ndarray:
        """(h, w) whether each pixel's grey has near-zero variance."""
        return near_zero_variance(self.grey.reshape(len(self.data), -1)).reshape(self.data.size)

    @cached_property
    def _hashes(self) -> np.ndarray:
        return image_hashes(self.data.images)

    @cached_property
    def copies(self) -> list[np.ndarray]:
        """The sets of equal images."""
        return repeated(self._hashes)

    @cached_property
    def conflicts(self) -> list[np.ndarray]:
        """The sets of equal images whose labels differ."""
        if (labels := self.data.labels) is None:
            return []
        return [rows for rows in self.copies if (labels[rows] != labels[rows[0]]).any()]

    @cached_property
    def groups(self) -> np.ndarray:
        return near_duplicate_groups(self.data.images, self.data.labels)

    @cached_property
    def near_copies(self) -> list[np.ndarray]:
        """The sets of near-duplicates, with one image for those that are equal."""
        keys = self.groups * len(self.data) + np.unique(self._hashes, return_inverse=True)[1]
        firsts = np.sort(np.unique(keys, return_index=True)[1])
        return [firsts[places] for places in repeated(self.groups[firsts])]

    @cached_property
    def usual_size(self) -> np.ndarray | None:
        """The (height, width) that nearly all its pictures had, before they were brought to one."""
        sizes = self.data.origins["size"]
        kinds, counts = np.unique(sizes[sizes[:, 0] > 0], axis=0, return_counts=True)
        return kinds[counts.argmax()] if counts.max(initial=0) > _USUAL * counts.sum() else None

    def not_of_size(self, size: np.ndarray) -> np.ndarray:
        sizes = self.data.origins["size"]
        return np.flatnonzero((sizes[:, 0] > 0) & (sizes != size).any(axis=1))

    @cached_property
    def ink_is_light(self) -> bool | None:
        """For most images. None if most have no plain background."""
        light, dark = _polarity_shares(self.grey)
        return light > dark if light + dark >= 0.6 else None

    def with_ink(self, light: bool) -> np.ndarray:
        """The images that plainly have light ink, or dark ink."""
        grey = self.grey
        middle = (grey.min(axis=(1, 2)) / 2) + (grey.max(axis=(1, 2)) / 2)
        likely = np.flatnonzero((corners(grey).mean(axis=1) < middle) == light)
        parts = cores.slices(len(likely), max(1, _PIXELS_AT_ONCE // grey[0].size))
        found = [likely[part][_plain_ink(grey[likely[part]])[not light]] for part in parts]
        return np.concatenate([likely[:0], *found])

    @cached_property
    def facts(self) -> dict[str, Any]:
        """As JSON values. Each count of duplicates leaves out one image of each set."""
        data = self.data
        classes = [
            {
                "label": label,
                "name": data.class_names.get(label),
                "images": len(rows),
                "share": len(rows) / len(data),
            }
            for label, rows in self.classes.items()
        ]
        return {
            "source": data.source,
            "images": len(data),
            "image_size": list(data.size),
            "colour": data.images.ndim == 4,
            "value_range": [int(data.images.min()), int(data.images.max())],
            "polarity": polarity(self.grey),
            "blank_images": len(self.blank),
            "near_zero_variance_pixels": int(self.flat_pixels.sum()),
            "classes": classes or None,
            "label_gaps": self.label_gaps,
            "duplicates": {
                "exact": spare(self.copies),
                "near": spare(self.near_copies),
                "independent_images": len(np.unique(self.groups)),
                "conflicting": len(self.conflicts),
                "exact_examples": list(map(self._example, self.copies[:_EXAMPLES])),
                "conflicting_examples": list(map(self._example, self.conflicts[:_EXAMPLES])),
            },
        }

    def _example(self, rows: np.ndarray) -> dict[str, Any]:
        data, rows = self.data, rows[:_EXAMPLES]
        return {
            "images": (rows + 1 if data.ids is None else data.ids[rows]).tolist(),
            "origins": list(map(data.origin, rows)),
            "labels": None if data.labels is None else data.labels[rows].tolist(),
        }


@dataclass(frozen=True, eq=False)
class Overlap:
    """What `other` shares with `first`. Twins are (row of other, row of first), or None."""

    exact: np.ndarray | None
    near: np.ndarray | None
    new_labels: list[Any]
    missing_labels: list[Any]

    @classmethod
    def of(cls, first: Survey, other: Survey) -> "Overlap":
        exact = near = None
        images, known = other.data.images, first.data.images
        if images.shape[1:] != known.shape[1:]:  # One may be in colour.
            images, known = other.grey, first.grey
        if images.shape[1:] == known.shape[1:]:
            exact, near = exact_twins(images, known), near_twins(images, known)
            near = near[~np.isin(near[:, 0], exact[:, 0])]
        return cls(exact, near, _only_in(other, first), _only_in(first, other))

    def to_dict(self) -> dict[str, Any]:
        exact, near = (None if found is None else len(found) for found in (self.exact, self.near))
        return {"exact": exact, "near": near, "new_labels": self.new_labels}


def _only_in(one: Survey, other: Survey) -> list[Any]:
    known = set(map(str, other.classes))
    return [label for label in one.classes if known and str(label) not in known]


def sets_of(keys: np.ndarray) -> list[np.ndarray]:
    """The places of each distinct key, by rising key."""
    _, codes, counts = np.unique(keys, return_inverse=True, return_counts=True)
    return np.split(np.argsort(codes, kind="stable"), counts.cumsum()[:-1])


def repeated(keys: np.ndarray) -> list[np.ndarray]:
    """The places of each key that stands more than once, by their first."""
    _, codes, counts = np.unique(keys, return_inverse=True, return_counts=True)
    rows = np.flatnonzero(counts[codes] > 1)
    return sorted((rows[own] for own in sets_of(codes[rows]) if len(own)), key=lambda own: own[0])


def spare(sets: Iterable[np.ndarray]) -> int:
    """How many images repeat another of their set."""
    return sum(len(rows) - 1 for rows in sets)


def polarity(images: np.ndarray) -> str:
    """`light on dark`, `dark on light`, `mixed`, `full frame` (no plain background) or `blank`."""
    light, dark = _polarity_shares(images)
    if np.isnan(light):
        return "blank"
    if light + dark < 0.6:
        return "full frame"
    if min(light, dark) > 0.05:
        return "mixed"
    return "light on dark" if light > dark else "dark on light"


def _polarity_shares(images: np.ndarray) -> tuple[float, float]:
    """Of the images that are not blank, those with light ink and those with dark ink."""
    some = grey_of(images[:: -(-len(images) // _POLARITY_SAMPLE)])
    if not len(some := some[np.ptp(some, axis=(1, 2)) > 0]):
        return np.nan, np.nan
    light, dark = _plain_ink(some)
    return float(light.mean()), float(dark.mean())


def _plain_ink(grey: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(n,) whether each image has light ink on a plain background, and whether dark ink."""
    paper, darkest, lightest = paper_of(grey), grey.min(axis=(1, 2)), grey.max(axis=(1, 2))
    tolerance = (lightest - darkest) / 4
    # Ink departs from its paper in one direction only.
    one_sided = np.minimum(paper - darkest, lightest - paper) < tolerance
    plain, is_light = one_sided & (plain_share(grey, tolerance) > 0.6), has_light_ink(grey, paper)
    return plain & is_light, plain & ~is_light
