"""How a model's answers stand up to small changes in the images."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from glyphlab.data.analysis.survey import polarity
from glyphlab.steps.distortions import shifted, warped
from glyphlab.wording import counted

_DIRECTIONS = (0, 1), (1, 0), (0, -1), (-1, 0)
_STROKE_NAMES = {  # For spreading the light parts, and for spreading the dark ones.
    "light on dark": ("Thicker strokes", "Thinner strokes"),
    "dark on light": ("Thinner strokes", "Thicker strokes"),
}


def measure(
    answer: Callable[[np.ndarray], np.ndarray], images: np.ndarray, truth: np.ndarray | None
) -> tuple[list[dict[str, Any]], dict[str, np.ndarray]]:
    """A row for each change, and the first image after each. `answer` gives class numbers."""
    kinds, names, amounts, copies = zip(*changes(images), strict=True)
    given = answer(np.concatenate(copies)).reshape(len(copies), -1)
    rows = [
        {
            "kind": kind,
            "name": name,
            "amount": amount,
            "answers_changed": float(np.mean(answers != given[0])),
            "accuracy": None if truth is None else float(np.mean(answers == truth)),
        }
        for kind, name, amount, answers in zip(kinds, names, amounts, given, strict=True)
    ]
    return rows, {name: copy[0].copy() for name, copy in zip(names, copies, strict=True)}


def changes(images: np.ndarray) -> Iterator[tuple[str, str, float, np.ndarray]]:
    """The kind, name, amount and result of each change. The first is no change."""
    rng = np.random.default_rng(0)
    yield "none", "None", 0, images
    step = max(1, round(min(images.shape[1:]) / 28))
    for pixels in (step, 2 * step):
        moved = np.empty_like(images)
        for turn, (down, right) in enumerate(_DIRECTIONS):
            moved[turn::4] = shifted(images[turn::4], down * pixels, right * pixels)
        yield "shift", f"A shift of {counted(pixels, 'pixel')}", pixels, moved
    for degrees in (10, 20):
        either_way = np.resize([degrees, -degrees], len(images))
        yield "rotation", f"A turn of {degrees} degrees", degrees, warped(images, rng, either_way)
    names = _STROKE_NAMES.get(polarity(images), ("Wider light areas", "Wider dark areas"))
    for name, extreme in zip(names, (np.max, np.min), strict=True):
        around = extreme(
            [images, *(shifted(images, d * step, r * step) for d, r in _DIRECTIONS)], 0
        )
        yield "stroke", name, step, ((images.astype(np.uint16) + around) // 2).astype(np.uint8)
    for share in (0.05, 0.15):
        noise = rng.standard_normal(images.shape, np.float32) * np.float32(share * np.ptp(images))
        noisy = (images + noise).round().clip(0, 255).astype(np.uint8)
        yield "noise", f"{share:.0%} noise", share, noisy
