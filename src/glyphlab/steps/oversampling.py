"""Growing a training set with copies, such as to make a few corrections count beside MNIST.

More weight on the same pixels teaches an SVM nothing: it has already fitted them. Elastic copies
also claim the ground around their image.
"""

from collections.abc import Callable

import numpy as np

from glyphlab.steps.base import Examples
from glyphlab.steps.distortions import warped
from glyphlab.validation.problem import Problem
from glyphlab.wording import counted, listed

_SMALL = 1 / 20  # Of the largest source.
_ROOM = 1 / 5  # Of the largest source, for all the copies together.
_MOST_COPIES = 30
_COPY_WEIGHT = 0.15  # Any more, and together they would outvote the real neighbours of a kNN.
_DEGREES = 25
# How a photo may differ when it is taken again.
ZOOM = 0.7, 1.1  # Less far in than out, since zooming in cuts the subject off.
OFF_CENTRE = 0.15  # Of the side.
TILT = 10  # Degrees.


def with_copies(
    examples: Examples, origins: np.ndarray, copies: list[np.ndarray], weight: float = 1.0
) -> Examples:
    """The examples, then the `copies` of the rows `origins`, with those rows' class and group."""
    n, shape = len(examples.y), examples.x.shape[1:]
    rows = np.append(np.arange(n), origins)
    x = np.concatenate([examples.x, *(part.reshape(-1, *shape) for part in copies)])
    weights = np.append(examples.weights, weight * examples.weights[origins])
    groups = rows if examples.groups is None else examples.groups[rows]
    return Examples(x, examples.y[rows], weights, groups)


def elastic_copies(images: np.ndarray, degrees: float, seed: int) -> np.ndarray:
    """The images, each turned by up to `degrees` and deformed by a 28th of its side."""
    rng = np.random.default_rng(seed)
    turns = rng.uniform(-degrees, degrees, len(images))
    return warped(images, rng, turns, elastic=min(images.shape[1:3]) / 28)


def reframed_copies(images: np.ndarray, seed: int) -> np.ndarray:
    """Photos as if taken again, from further or nearer and with the subject off centre."""
    rng, (n, h, w) = np.random.default_rng(seed), images.shape[:3]
    zoom = np.exp(rng.uniform(np.log(ZOOM[0]), np.log(ZOOM[1]), n))
    shift = rng.uniform(-OFF_CENTRE, OFF_CENTRE, (2, n)) * [[w], [h]]
    return warped(images, rng, rng.uniform(-TILT, TILT, n), zoom=zoom, shift=shift)


def plan_copies(
    parts: tuple[tuple[str, int], ...], note: Callable[[str], None]
) -> np.ndarray | None:
    """`Problem.copies` for the small ones among `Dataset.parts`."""
    sizes = np.array([size for _, size in parts], int)
    small = sizes <= _SMALL * sizes.max(initial=0)
    count = int(sizes[small].sum())
    if not count or not (copies := min(_MOST_COPIES, int(_ROOM * sizes.max() / count))):
        return None
    names = listed(name for (name, _), chosen in zip(parts, small, strict=True) if chosen)
    note(
        f"{names}: {counted(count, 'image')} would count for little beside {sizes.max():,} others, "
        f"so each is learned with elastic copies ({copies}). No copy is scored or crosses a split."
    )
    return copies * np.repeat(small, sizes)


def oversampled(problem: Problem) -> Problem:
    """`problem` with its copies made. It must be the training side of any split."""
    if problem.copies is None or not problem.copies.any():
        return problem
    origins = np.arange(len(problem)).repeat(problem.copies)
    copies = elastic_copies(problem.images[origins], _DEGREES, 0)
    examples = Examples(problem.images, problem.y, problem.weights, problem.groups)
    grown = with_copies(examples, origins, [copies], _COPY_WEIGHT)
    return Problem(grown.x, grown.y, np.asarray(grown.groups), grown.weights, problem.class_count)
