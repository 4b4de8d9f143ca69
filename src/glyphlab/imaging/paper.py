"""Taking the paper out of a picture: its grey, its shadows and its grain."""

import math

import numpy as np
from PIL import Image

from glyphlab.imaging.measures import border, quantile, runs
from glyphlab.imaging.morphology import blurred, closed, medians, opened
from glyphlab.imaging.polarity import has_light_ink, paper_of, plain_share

SMALLEST_CELL = 24  # Pixels. A smaller picture has no room for a symbol and its cell's edges.

_FAINTEST = 0.035  # Of the paper's brightness. Anything fainter is not ink.
_SURELY_INK = 0.25
_SMOOTH_ABOVE = 0.012  # Grain, in the same unit.
_COARSE_SIDE = 40
_SMALL_SIDE = 48


def depth_of_ink(grey: np.ndarray) -> tuple[np.ndarray, float]:
    """How much each pixel differs from the paper around it, and up to what depth that is grain."""
    light = _is_light(grey)
    picture = (255 - grey if light else grey).astype(np.float32)
    side = math.sqrt(grey.size)
    # A window must be wider than the strokes, and those of a small, tight crop may fill it.
    bold = side < _SMALL_SIDE and np.mean(picture < 0.4 * picture.max()) > 0.2
    window = 2 * side if bold else side / 2.5
    depth, grain = _depth(picture, window, shaded=not light)
    if side < _SMALL_SIDE:  # Around a bold stroke, what seems grain is mostly its blurred edge.
        return depth, _FAINTEST if bold else max(3 * grain, _FAINTEST)
    if grain > _SMOOTH_ABOVE:
        picture = blurred(picture, 0.6 if side < 200 else 1.0)
        depth, grain = _depth(picture, window, shaded=not light)
    # Narrow shadows and creases pass for ink until the window is only a few strokes wide.
    marked = depth > max(4 * grain, _FAINTEST, 0.4 * strongest(depth))
    if marked.any():
        stroke = quantile(np.concatenate([runs(marked)[2], runs(marked.T)[2]]))
        if (narrower := max(4 * stroke + 3, side / 14)) < 0.7 * window:
            depth, grain = _depth(picture, narrower, shaded=not light)
    return depth, max(3 * grain, _FAINTEST)


def strongest(depth: np.ndarray) -> float:
    """The depth of the strongest ink, overlooking a speck."""
    return quantile(depth, 1 - 0.25 / math.sqrt(depth.size))


def _depth(picture: np.ndarray, window: float, shaded: bool) -> tuple[np.ndarray, float]:
    paper = closed(picture, int(window) | 1)
    step = 1 + picture.size // 200_000
    # A shadow dims ink and paper by one factor; but in the darkest parts that would raise noise.
    unit = np.maximum(paper, max(0.5 * quantile(paper[::step, ::step], 0.9), 32)) if shaded else 255
    depth = (paper - picture) / unit
    if quantile(border(depth), 0.9) - quantile(depth[::step, ::step], 0.45) > _FAINTEST / 2:
        # Light that fades towards an edge looks like half a broad stroke there, unless the edge
        # is continued. But that would also erase a stroke that runs along the edge of a crop.
        reach = int(window) // 2 + 1
        paper = closed(np.pad(picture, reach, "edge"), int(window) | 1)
        inner = (paper[reach:-reach, reach:-reach] - picture) / unit
        depth = np.where(depth > max(_SURELY_INK, 0.5 * strongest(inner)), depth, inner)
    sample = depth[::step, ::step]
    sample = sample[sample <= sample.min() + _SURELY_INK]  # In a tight crop, most may be ink.
    usual = quantile(sample, 0.45)
    return depth - np.float32(usual), usual - quantile(sample, 0.13)


def _is_tight_crop(grey: np.ndarray) -> bool:
    """Whether strong ink on one flat paper reaches all sides, or two of a picture made square."""
    away = np.abs(grey - paper_of(grey)) / max(np.ptp(grey), 1)
    spans = [min(view[0].max(), view[-1].max()) > 0.3 for view in (away, away.T)]
    reaches = any(spans) if grey.shape[0] == grey.shape[1] else all(spans)
    paper, ink = np.mean(away < 0.1), np.mean(away > 0.7)
    return bool(reaches and paper + ink > 0.6 and ink < 0.6)


def _is_light(grey: np.ndarray) -> bool:
    """`has_light_ink` for a picture whose paper may be shaded, framed, or lie on a table."""
    factor = max(1, int(math.sqrt(grey.size) / (4 * _COARSE_SIDE)))
    image = Image.fromarray(grey).reduce(factor)
    values = np.asarray(image, np.float32)
    paper, span = paper_of(values), float(np.ptp(values))
    plain = plain_share(values, 0.1 * span) > 0.6
    bare = plain and np.mean(np.abs(values - paper) <= 0.1 * span) > 0.7
    if bare or values.size < _SMALL_SIDE**2 or _is_tight_crop(values):
        h, w = values.shape
        inside = values[h // 7 : h - h // 7, w // 7 : w - w // 7]
        framed = min(h, w) >= SMALLEST_CELL and plain_share(inside, 0.1 * span) > 0.9
        return bool(has_light_ink(values, paper_of(inside) if framed else paper))
    coarse = np.asarray(image.reduce(max(1, int(math.sqrt(values.size) / _COARSE_SIDE))))
    around = Image.fromarray(medians(coarse, 11))
    residue = values - np.asarray(around.resize(image.size, Image.Resampling.BILINEAR))
    # The corner of a sheet on a table departs from the median too, but it is not narrow.
    window = int(math.sqrt(values.size) / 6) | 1
    light = np.minimum(residue, values - opened(values, window)).clip(0)
    dark = np.minimum(-residue, closed(values, window) - values).clip(0)
    if plain and paper < quantile(values, 0.9) - 0.5 * span and (dark**3).sum() > 0:
        return bool((light**3).sum() > 4 * (dark**3).sum())  # A sheet, framed by a dark table.
    return bool((light**3).sum() > 1.5 * (dark**3).sum())
