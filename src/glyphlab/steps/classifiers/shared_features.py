"""What `quick`'s SVM sees, for several training sides of the same images at once.

Each side makes its own choice and fits its own transforms, on its own rows. Sides whose transforms
come out the same then share one pass over the images, and wide features are never all held.
"""

import pickle
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, reduce
from typing import Any

import numpy as np

from glyphlab import cores, progress
from glyphlab.graph.runner import Runner
from glyphlab.steps.base import Transform, join
from glyphlab.steps.chain import apply_transforms
from glyphlab.steps.classifiers.feature_choice import Choice

_CHOICE_IMAGES = 10_000  # The trial draws from this many.
_SLAB = 256
_MOST_BYTES = 2**29  # Of the projected features that one pass makes, unless one side needs more.


@dataclass(frozen=True, eq=False)
class View:
    """All images and their copies, as the `transforms` that one side fitted show them.

    Attributes
    ----------
    x : the side's own `count` rows, and then the others
    origins : for each row of `x`, the image that it is, or is a copy of
    places : for each image, its row in `x`
    """

    choice: Choice
    transforms: list[Transform]
    x: np.ndarray
    count: int
    origins: np.ndarray
    places: np.ndarray


def views(
    images: np.ndarray,
    y: np.ndarray,
    groups: np.ndarray,
    sides: list[np.ndarray],
    choose: Callable[..., Choice],
    components: int,
    seed: int,
) -> Iterator[tuple[int, View]]:
    """The number and view of each of the `sides`, which are row numbers, in any order."""
    draw = _Draw(len(images))
    common = reduce(np.intersect1d, sides)
    # What mere folds have in common is no fair sample: it may be one class that is never held out.
    nested = len(common) == min(map(len, sides))

    @cache
    def fitted_in_common(choice: Choice) -> list[Transform]:
        return _fit_features(choice, images, common, draw)

    @cache
    def copies_for(choice: Choice) -> tuple[np.ndarray, np.ndarray]:
        return choice.copies(images, seed)

    def features_for(side: np.ndarray) -> tuple[Choice, list[Transform]]:
        some = draw(side, _CHOICE_IMAGES)
        choice = choose(images[some], y[some], groups[some])
        needed = max(step.rows_needed() or len(images) for step in choice.features())
        if nested and len(common) >= needed:
            return choice, fitted_in_common(choice)
        return choice, _fit_features(choice, images, side, draw)

    alike = defaultdict(list)
    for number, (choice, steps) in enumerate(cores.thread_map(features_for, sides)):
        alike[choice, pickle.dumps(steps)].append((number, steps))
    at_once = max(1, _MOST_BYTES // (4 * components * len(images)))
    passes = [
        (choice, copies_for(choice), members[part])
        for (choice, _), members in alike.items()
        for part in cores.slices(len(members), at_once)
    ]

    def run(one: Any) -> Iterator[tuple[int, View]]:
        choice, copies, members = one
        numbers, steps = [number for number, _ in members], members[0][1]
        chosen = [sides[number] for number in numbers]
        found = _project(images, y, groups, chosen, choice, steps, components, copies)
        return zip(numbers, found, strict=True)

    # Much of a small pass is serial, so several run side by side if all their features fit at once.
    side_by_side = len(passes) > 2 and len(images) <= _CHOICE_IMAGES
    for found in (cores.thread_map if side_by_side else map)(run, passes):
        yield from found


class _Draw:
    """Random samples of rows, which overlap as far as the sets that they come from do."""

    def __init__(self, total: int) -> None:
        self._turns = np.random.default_rng(0).permutation(total)

    def __call__(self, rows: np.ndarray, count: int | None) -> np.ndarray:
        if count is None or len(rows) <= count:
            return rows
        return np.sort(rows[self._turns[rows].argpartition(count)[:count]])


def _fit_features(
    choice: Choice, images: np.ndarray, rows: np.ndarray, draw: _Draw
) -> list[Transform]:
    fitted: list[Transform] = []
    for step in choice.features():
        some = images[draw(rows, step.rows_needed())]
        fitted.append(step.fit(apply_transforms(fitted, _flat(some)) if fitted else some))
    return fitted


def _project(
    images: np.ndarray,
    y: np.ndarray,
    groups: np.ndarray,
    sides: list[np.ndarray],
    choice: Choice,
    steps: list[Transform],
    components: int,
    changed: tuple[np.ndarray, np.ndarray],
) -> list[View]:
    """The views of sides that have the same fitted `steps`."""
    n, (copied, copies) = len(images), changed
    origins = np.append(np.arange(n), copied)
    rows = _flat(np.concatenate([images, copies]) if len(copied) else images)
    inside = [np.isin(origins, side) for side in sides]
    runner, draw = join(steps, rows), _Draw(len(rows))

    projections = [choice.projection(components) for _ in sides]
    samples = [draw(own.nonzero()[0], projections[0].rows_needed()) for own in inside]
    sampled = reduce(np.union1d, samples)
    (known,) = runner.run(rows[sampled], ["out"], "Computing features")

    def fit(number: int) -> Runner:
        sample = samples[number]
        features = known if len(sides) == 1 else known[sampled.searchsorted(sample)]
        own = origins[sample]
        return join([projections[number].fit(features, y[own], groups[own])], known)

    projectors = list(cores.thread_map(fit, range(len(sides))))
    orders = [np.argsort(~own, kind="stable") for own in inside]
    places = [order.argsort() for order in orders]
    xs = [np.empty((len(rows), *step.shape_out_), np.float32) for step in projections]

    def fill(slab: tuple[np.ndarray, np.ndarray | None]) -> None:
        which, features = slab
        if features is None:
            (features,) = runner.run(rows[which], ["out"])
        for x, place, projector in zip(xs, places, projectors, strict=True):
            x[place[which]] = projector.run(features, ["out"])[0]

    rest = np.delete(np.arange(len(rows)), sampled)
    slabs: list[tuple[np.ndarray, np.ndarray | None]] = [
        *((sampled[part], known[part]) for part in cores.slices(len(sampled), _SLAB)),
        *((rest[part], None) for part in cores.slices(len(rest), _SLAB)),
    ]
    with progress.task("Computing features", len(slabs)) as task:
        for _ in cores.thread_map(fill, slabs):
            task.advance()
    return [
        View(choice, [*steps, projection], x, int(own.sum()), origins[order], place[:n])
        for projection, x, own, order, place in zip(
            projections, xs, inside, orders, places, strict=True
        )
    ]


def _flat(images: np.ndarray) -> np.ndarray:
    return images.reshape(len(images), -1)
