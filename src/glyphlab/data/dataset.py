"""Images with what is known about them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from html import escape
from typing import Any

import numpy as np

from glyphlab.imaging.convention import Convention
from glyphlab.imaging.spec import ImageSpec
from glyphlab.wording import counted


def origins_in(place: Any, numbers: Any, sizes: Any = 0) -> np.ndarray:
    """(n,) origins: a place such as "a.csv, line" with a number, or a path with 0.

    Pictures also have the (height, width) at which they were opened.
    """
    origins = np.empty(len(numbers), [("place", object), ("number", "i8"), ("size", "i4", 2)])
    origins["place"], origins["number"], origins["size"] = place, numbers, sizes
    return origins


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """What `load_data` returns.

    `data[i]` is an image and its label. A slice, a mask or a list of positions gives a Dataset.

    Attributes
    ----------
    images : (n, h, w) uint8, or (n, h, w, 3) in colour
    labels : (n,) int64 or text, the user's own; None if there are none
    ids : (n,) text or None; a table's id column, or the pictures' file names
    id_name : the heading of `ids`
    from_pictures : whether the images were picture files, which `ids` then names
    extras : other values for each image, by name, such as `writers`
    class_names : display names, by label
    source : where the images came from, for messages
    notes : what was decided or skipped while reading
    test : the second split, if the source holds one
    convention : what the images were brought to, if they were
    parts : the name and number of images of each source, in order, if several were merged
    pixel_range : the values that became 0 and 255, if they were others
    origins : (n,) where each image came from, which `origin` puts in words
    tints : (n, 6) the hues of some images that are being made grey, and NaN for the others
    """

    images: np.ndarray
    labels: np.ndarray | None = None
    ids: np.ndarray | None = None
    id_name: str | None = None
    extras: dict[str, np.ndarray] = field(default_factory=dict)
    class_names: dict[int | str, str] = field(default_factory=dict)
    source: str = "the array"
    notes: tuple[str, ...] = ()
    test: Dataset | None = None
    from_pictures: bool = False
    convention: Convention | None = None
    parts: tuple[tuple[str, int], ...] = ()
    pixel_range: tuple[float, float] | None = None
    origins: np.ndarray = field(default_factory=lambda: np.empty(0))
    tints: np.ndarray | None = None

    def __post_init__(self) -> None:
        if len(self.origins) != len(self):
            numbered = origins_in(f"{self.source}, image", np.arange(1, len(self) + 1))
            object.__setattr__(self, "origins", numbered)

    def __len__(self) -> int:
        return len(self.images)

    def __getitem__(self, at: Any) -> Any:
        if isinstance(at, int | np.integer):
            return self.images[at], None if self.labels is None else self.labels.item(at)
        if isinstance(at, slice):
            return self.take(at)
        places = np.asarray(at)
        if places.ndim != 1 or (places.size and places.dtype.kind not in "biu"):
            raise TypeError(
                "A Dataset takes a position, a slice, a mask or a list of positions. Its arrays "
                "are .images and .labels."
            )
        return self.take(places if places.size else slice(0))

    def __repr__(self) -> str:
        classes = 0 if self.labels is None else len(np.unique(self.labels))
        labels = f"{classes:,} class{'es' * (classes > 1)}" if classes else "no labels"
        test = "" if self.test is None else f", and {counted(len(self.test), 'test image')}"
        images = f"{counted(len(self), 'image')} of {self.spec}"
        return f"<Dataset of {self.source}: {images}, {labels}{test}>"

    def _repr_html_(self) -> str:
        from glyphlab.data.contact_sheet import contact_sheet

        sheet = contact_sheet(self.images, self.labels, self.class_names)
        return f"<p>{escape(repr(self)[1:-1])}</p>{sheet}"

    @property
    def size(self) -> tuple[int, int]:
        """(height, width)."""
        return self.images.shape[1], self.images.shape[2]

    @property
    def spec(self) -> ImageSpec:
        return ImageSpec(*self.images.shape[1:])

    def origin(self, at: int) -> str:
        """Where an image came from: a picture's path, or a file and line as "a.csv, line 7"."""
        place, number, _ = self.origins[at]
        return f"{place} {number}" if number else str(place)

    def name_of(self, label: int | str) -> str:
        """The label's display name, or else the label as text."""
        return self.class_names.get(label, str(label))

    def take(self, indices: np.ndarray | slice) -> Dataset:
        """The images at `indices` (positions, a mask or a slice), without the second split."""
        return replace(
            self,
            images=self.images[indices],
            labels=None if self.labels is None else self.labels[indices],
            ids=None if self.ids is None else self.ids[indices],
            extras={name: values[indices] for name, values in self.extras.items()},
            origins=self.origins[indices],
            tints=None if self.tints is None else self.tints[indices],
            test=None,
            parts=(),
        )

    def with_class_list(self, names: Sequence[object]) -> Dataset:
        """The same with display names for the labels 0, 1 and so on, unless they are just those."""
        named: dict[int | str, str] = dict(enumerate(map(str, names)))
        plain = all(name == str(label) for label, name in named.items())
        return self if plain else replace(self, class_names=named)

    def scaled_from(self, ends: tuple[float, float] | None) -> Dataset:
        """The same, recording the scale that `to_bytes` found."""
        notes = [f"values from {ends[0]:g} to {ends[1]:g} were scaled to 0-255"] if ends else []
        return replace(self, pixel_range=ends).noting(*notes)

    def noting(self, *notes: str, about: str | None = None) -> Dataset:
        """The same with more notes, each led by the name of the source that it is `about`."""
        added = (f"{about or self.source}: {note}." for note in notes)
        return replace(self, notes=(*self.notes, *added))
