"""How a set of images shows its symbols: polarity, framing and stroke width."""

from dataclasses import asdict, dataclass, fields, replace
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np

from glyphlab.imaging.colour import grey_of
from glyphlab.imaging.hues import departure
from glyphlab.imaging.measures import bounds, centre_of_mass, stroke_width
from glyphlab.imaging.polarity import corners, has_light_ink, paper_of, plain_share
from glyphlab.imaging.spec import ImageSpec

DETAIL = 700  # Pixels on the shorter side that are enough to find a symbol's strokes.

_SAMPLE_PIXELS = 800_000
_THICKEST_STROKE = 0.3  # Of a symbol's longer side.
_SMALLEST_SIDE = 12  # In a tinier image, strokes have no width to speak of.
_SLACK = 0.03  # Added to the ranges, since they come from a sample.


@dataclass(frozen=True)
class Convention:
    """What pictures are brought to. The fields from `paper` to `ranges` do not apply to photos.

    Attributes
    ----------
    size : (height, width)
    kind : "strokes" or solid "shapes" on a plain background, or "photos" that fill the frame
    paper, ink : the greys of the background and of a stroke
    extent : the share of the frame that a symbol's box fills, along the side where that is more
    centring : whether the centre of "mass" or that of the "box" lies at `centre`
    centre : (y, x), as shares of the frame
    stroke : the width of a stroke, in pixels
    ranges : the lowest and the highest paper, ink, extent, y, x and stroke among the images
    channels : 3 for colour, which is only ever cropped and resized
    original : the (height, width) of the training arrays, if they were brought to a working size
    """

    size: tuple[int, int]
    kind: Literal["strokes", "shapes", "photos"] = "photos"
    paper: int = 0
    ink: int = 255
    extent: float = 1.0
    centring: Literal["mass", "box"] = "box"
    centre: tuple[float, float] = (0.5, 0.5)
    stroke: float = 0.0
    ranges: tuple[tuple[float, ...], ...] = ()
    channels: int = 1
    original: tuple[int, int] | None = None

    @classmethod
    def standard(cls, size: tuple[int, int]) -> Self:
        """White strokes on black, framed much as MNIST's are."""
        return cls(size, "strokes", 0, 255, 20 / 28, "mass", stroke=2.3 * (min(size) / 28) ** 0.7)

    @classmethod
    def of(cls, images: np.ndarray) -> Self:
        """The convention of (n, h, w) or (n, h, w, 3) bytes, from a sample of them."""
        n, count = len(images), max(16, _SAMPLE_PIXELS // images[0].size)
        sample = images[np.random.default_rng(0).choice(n, min(n, count), replace=False)]
        if images.ndim == 3:
            return cls._of_grey(sample)
        found = replace(cls._of_grey(departure(sample)), channels=3)
        if found.kind == "photos":
            return found
        greys = _Looks(grey_of(sample))
        return replace(found, paper=round(np.median(greys.paper)), ink=round(np.median(greys.ink)))

    @classmethod
    def _of_grey(cls, sample: np.ndarray) -> Self:
        h, w = sample.shape[1:]
        sample = sample[np.ptp(sample, axis=(1, 2)) > 0]
        if min(h, w) < 4 or not len(sample):
            return cls((h, w))
        found = _Looks(sample)
        paper, ink = np.median(found.paper), np.median(found.ink)
        contrast = abs(ink - paper)
        plain = plain_share(sample, 0.08 * contrast)
        alike = np.sign(found.ink - found.paper) == np.sign(ink - paper)
        if plain.mean() < 0.6 or alike.mean() < 0.95 or contrast < 16:
            return cls((h, w))
        side = round(_THICKEST_STROKE * np.median(found.longer_side))
        thin = _holds_square(found.marked[:200], side).mean() < 0.5
        by_mass = found.centres["mass"].std(axis=1).sum() < found.centres["box"].std(axis=1).sum()
        centring: Literal["mass", "box"] = "mass" if by_mass else "box"
        table = found.table(centring)
        extent, y, x, stroke = np.median(table[2:], axis=1).round(3).tolist()
        slack = _SLACK * np.array([255, 255, 1, 1, 1, stroke])
        slack[[1, 5]] += np.ptp(table[[1, 5]], axis=1) * 3 / np.sqrt(len(sample))  # Pens vary most.
        ends = np.round([table.min(axis=1) - slack, table.max(axis=1) + slack], 3)
        return cls(
            (h, w),
            "strokes" if thin and min(h, w) >= _SMALLEST_SIDE else "shapes",
            round(paper),
            round(ink),
            extent,
            centring,
            (y, x),
            stroke,
            tuple(map(tuple, ends.tolist())),
        )

    @cached_property
    def spec(self) -> ImageSpec:
        return ImageSpec(*self.size, self.channels)

    @property
    def detail(self) -> int:
        """Pixels on a picture's shorter side that are enough to prepare it."""
        return 2 * max(self.size) if self.channels == 3 and self.kind == "photos" else DETAIL

    def to_dict(self) -> dict[str, Any]:
        """Without the fields that the first release refuses, where they say nothing."""
        usual = ("channels", 1), ("original", None)
        return dict(item for item in asdict(self).items() if item not in usual)

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> Self:
        """Fields that a later version added are ignored."""
        known = {field.name: saved[field.name] for field in fields(cls) if field.name in saved}
        known |= {key: tuple(saved[key]) for key in ("size", "centre", "original") if key in saved}
        known["ranges"] = tuple(map(tuple, saved["ranges"]))
        return cls(**known)

    def holds_for(self, image: np.ndarray) -> bool:
        """Whether `image` could be one of the set as it is."""
        if not self.ranges or image.shape != self.spec.shape:
            return False
        if self.channels == 3:
            return True
        values = _Looks(image[None]).table(self.centring)[:, 0]
        return bool(((self.ranges[0] <= values) & (values <= self.ranges[1])).all())

    def is_reversed_in(self, images: np.ndarray) -> np.ndarray:
        """(n,) whether each image plainly has the other polarity."""
        found = np.zeros(len(images), bool)
        if self.kind == "photos" or self.channels == 3:
            return found
        away = (corners(images).mean(axis=1) - self.paper) / (self.ink - self.paper)
        least = 0.7 if self.kind == "strokes" else 0.55
        for at in np.flatnonzero(away > 0.3):
            image, span = images[at], np.ptp(images[at])
            plain = plain_share(image, max(0.3 * span, 24)) > least
            found[at] = plain and (span <= 24 or has_light_ink(image) != (self.ink > self.paper))
        return found

    def is_tidy(self) -> bool:
        """Whether the symbols were already brought to one size and place, on one background."""
        paper, _, extent, y, x, _ = np.ptp(self.ranges, axis=0) if self.ranges else np.full(6, 255)
        return bool(paper < 48 and extent < 0.4 and max(y, x) < 0.22)


def _holds_square(marked: np.ndarray, side: int) -> np.ndarray:
    """(n,) whether a square of this side fits inside what is marked."""
    step = 1 + side // 16
    marked = marked[:, ::step, ::step]
    for _ in range(side // step - 1):
        marked = marked[:, 1:] & marked[:, :-1]
        marked = marked[:, :, 1:] & marked[:, :, :-1]
    return np.any(marked, axis=(1, 2))


class _Looks:
    """Measurements of each image in a stack."""

    def __init__(self, images: np.ndarray) -> None:
        h, w = images.shape[1:]
        self.paper = paper_of(images)
        darkest, lightest = images.min(axis=(1, 2)), images.max(axis=(1, 2))
        self.ink = np.where(has_light_ink(images, self.paper), lightest, darkest)
        contrast = np.where(self.ink == self.paper, 1, self.ink - self.paper)
        ink = ((images - self.paper[:, None, None]) / contrast[:, None, None]).clip(0)
        self.marked = ink > 0.1
        ink *= self.marked
        top, bottom, left, right = bounds(ink > 0.25)
        self.longer_side = np.maximum(bottom - top, right - left)
        self.extent = np.maximum((bottom - top) / h, (right - left) / w)
        self.stroke = stroke_width(ink)
        frame = np.array([[h], [w]])
        self.centres = {
            "mass": np.array(centre_of_mass(ink)) / frame,
            "box": np.array([top + bottom, left + right]) / 2 / frame,
        }

    def table(self, centring: str) -> np.ndarray:
        return np.array([self.paper, self.ink, self.extent, *self.centres[centring], self.stroke])
