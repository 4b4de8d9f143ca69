"""Single digits in ink, from MNIST, from pen paths and from fonts."""

from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from glyphlab.imaging.measures import stroke_width, trimmed
from scripts.digits import strokes

# Debian's packages, and their files under /usr/share/fonts.
FONTS = {
    "fonts-breip": "truetype/breip/Breip.ttf",
    "fonts-bwht": "opentype/bwht/*.otf",
    "fonts-comic-neue": "opentype/comic-neue/ComicNeue-[LR]*.otf",
    "fonts-dejavu-core": "truetype/dejavu/DejaVuS*[sf].ttf",
    "fonts-dkg-handwriting": "truetype/fifthhorseman/dkg.ttf",
    "fonts-dseg": "truetype/dseg/DSEG7[CM]*[cn]-[RB]*[rd].ttf",
    "fonts-humor-sans": "truetype/humor-sans/*.ttf",
    "fonts-kaushanscript": "opentype/kaushanscript/*.otf",
    "fonts-kristi": "truetype/kristi/*.ttf",
    "fonts-liberation2": "truetype/liberation2/*-Regular.ttf",
    "fonts-yusei-magic": "truetype/yusei-magic/*.ttf",
}
NOT_DIGITS = "AEFHKMNRVWXkmwx#$%&=+*<>"
NOT_DIGIT_FONTS = (
    "fonts-comic-neue",
    "fonts-dejavu-core",
    "fonts-dkg-handwriting",
    "fonts-humor-sans",
    "fonts-liberation2",
)


@cache
def font_families():
    families = {}
    for package, pattern in FONTS.items():
        if not (files := sorted(Path("/usr/share/fonts").glob(pattern))):
            raise SystemExit(f"{package} is missing. Run: apt install {' '.join(FONTS)}")
        families[package] = files
    return families


@cache
def _printed(font, character):
    canvas = Image.new("L", (160, 160))
    ImageDraw.Draw(canvas).text((30, 20), character, 255, ImageFont.truetype(font, 80))
    return trimmed(np.asarray(canvas, np.float32) / 255)


class Writer:
    """One hand or font, with its own slant, proportions and pen."""

    def __init__(self, rng, mnist, height, shares):
        """`mnist` holds the images of each digit. `shares` is of MNIST, pen paths and fonts."""
        self.rng, self.mnist, self.height = rng, mnist, height
        self.source = rng.choice(["mnist", "paths", "font"], p=shares)
        self.slant = rng.normal(0.18, 0.22) if self.source == "paths" else rng.normal(0.03, 0.1)
        self.width = np.exp(rng.normal(0.03, 0.2 if self.source == "paths" else 0.13))
        self.pen = max(height * np.exp(rng.normal(-2.5, 0.35)), 1.3)
        family = font_families()[rng.choice(list(FONTS))]
        self.font = family[rng.integers(len(family))]

    def write(self, digit, size=1.0):
        rng, height = self.rng, self.height * size
        turn = rng.normal(0, 0.03 if self.source == "font" else 0.07)
        cos, sin = np.cos(turn), np.sin(turn)
        shape = [
            [self.width * np.exp(rng.normal(0, 0.1)), -self.slant - rng.normal(0, 0.06)],
            [0, 1],
        ]
        matrix = np.array([[cos, -sin], [sin, cos]]) @ shape
        if self.source == "paths":
            curves = [curve @ matrix.T for curve in strokes.write(digit, rng)]
            return trimmed(strokes.draw(curves, height, self.pen))
        if self.source == "font":
            return _warped(_printed(self.font, str(digit)), matrix, height)
        ink = trimmed(self.mnist[digit][rng.integers(len(self.mnist[digit]))] / np.float32(255))
        # Blurred, a stroke peaks along its middle, so a higher cut gives a finer pen.
        too_thick = stroke_width(np.pad(ink, 1)) / len(ink) * height > self.pen
        cut = rng.uniform(0.4, 0.62) if too_thick else 0.35
        return trimmed(np.clip((_warped(ink, matrix, height) - cut) * 4 + 0.5, 0, 1))

    def write_no_digit(self):
        if self.rng.random() < 0.4:
            return strokes.draw(strokes.scribble(self.rng), self.height, self.pen)
        character = NOT_DIGITS[self.rng.integers(len(NOT_DIGITS))]
        font = font_families()[self.rng.choice(NOT_DIGIT_FONTS)][0]
        return _warped(_printed(font, character), [[self.width, -self.slant], [0, 1]], self.height)


def _warped(ink, matrix, height):
    fine = 2  # Pillow's affine transform does not smooth what it shrinks.
    matrix = np.asarray(matrix) * (fine * height / max(len(ink), 0.6 * ink.shape[1]))
    ink = np.pad(ink, 2)
    corners = np.array([[0, 0], [1, 0], [0, 1], [1, 1]]) * ink.shape[::-1] @ matrix.T
    back = np.linalg.inv(matrix)
    size = np.ceil(np.ptp(corners, axis=0)).astype(int).tolist()
    terms = np.column_stack([back, back @ corners.min(axis=0)]).ravel().tolist()
    image = Image.fromarray(ink).transform(size, Image.AFFINE, terms, Image.Resampling.BILINEAR)
    return trimmed(np.asarray(image.reduce(fine)), 0.02)
