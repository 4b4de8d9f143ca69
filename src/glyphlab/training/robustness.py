"""The stage that only the report needs: training accuracy, and answers to changed images."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from glyphlab.data.analysis.survey import polarity
from glyphlab.data.dataset import Dataset
from glyphlab.results.classification import Change, ClassifierRun, Robustness
from glyphlab.results.scored import Subset
from glyphlab.steps.distortions import shifted, warped
from glyphlab.validation.schemes import some_rows
from glyphlab.wording import counted

_DIRECTIONS = (0, 1), (1, 0), (0, -1), (-1, 0)
_STROKE_NAMES = {  # For spreading the light parts, and for spreading the dark ones.
    "light on dark": ("Thicker strokes", "Thinner strokes"),
    "dark on light": ("Thinner strokes", "Thicker strokes"),
}
# Fixed counts rather than a time limit, so that the same run gives the same figures.
_TRAINING_IMAGES = 1000
_CHANGED_IMAGES = 400
_FEWEST_CHANGED = 100  # Without an accuracy the table is a rough guide, and may be quick.
_MOST_PIXELS = 2**21


def probe(run: ClassifierRun) -> ClassifierRun:
    """`run` with its `training` and `robustness`."""
    assert run.model is not None
    # The estimator spares opening a large saved model.
    scores = run.model.predict_proba if run.fitted is None else run.fitted.class_scores
    if (data := run.data) is not None:
        rows = _some(data, len(data), _TRAINING_IMAGES)
        answers = run.model.classes[scores(data.images[rows]).argmax(axis=1)]
        run = replace(run, training=Subset.of(answers == np.asarray(data.labels)[rows]))
    # The final model has learned the validation images, so only test images give an accuracy.
    if test := run.test:
        places = _some(test.data, len(test.rows), _CHANGED_IMAGES)
        part, some, truth = "test", test.data.take(test.rows[places]), test.truth[places]
    elif data := run.unlabelled or run.data:
        part = "unlabelled" if run.unlabelled else "training"
        count = min(max(len(data) // 4, _FEWEST_CHANGED), _CHANGED_IMAGES)
        some, truth = data.take(_some(data, len(data), count)), None
    else:
        return run
    return replace(run, robustness=measure(scores, part, some, truth))


def _some(data: Dataset, total: int, count: int) -> np.ndarray:
    return some_rows(total, min(count, max(20, _MOST_PIXELS // data.images[0].size)))


def measure(
    scores: Callable[[Any], np.ndarray], part: str, data: Dataset, truth: np.ndarray | None
) -> Robustness:
    kinds, names, amounts, copies = zip(*changes(data.images), strict=True)
    given = scores(np.concatenate(copies)).argmax(axis=1).reshape(len(copies), -1)
    changed = (given != given[0]).mean(axis=1).tolist()
    right = [None] * len(given) if truth is None else (given == truth).mean(axis=1).tolist()
    rows = list(map(Change, kinds, names, amounts, changed, right))
    return Robustness(part, len(data), rows, [copy[0].copy() for copy in copies], data.origin(0))


def changes(images: np.ndarray) -> Iterator[tuple[str, str, float, np.ndarray]]:
    """The kind, name, amount and result of each change. The first is no change."""
    rng = np.random.default_rng(0)
    yield "none", "None", 0, images
    step = max(1, round(min(images.shape[1:3]) / 28))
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
