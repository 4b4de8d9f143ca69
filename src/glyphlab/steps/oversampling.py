"""Making a small source count beside a large one, such as a few corrections beside MNIST.

More weight on the same pixels teaches an SVM nothing: it has already fitted them. So an image's
extra weight is spread over bent copies, which also claim the ground around it. Each copy weighs
little, or together they would outvote the real neighbours of a kNN.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from glyphlab.steps.distortions import warped
from glyphlab.validation.problem import Problem
from glyphlab.wording import counted, listed

_SMALL = 1 / 20  # Of the largest source.
_ROOM = 1 / 5  # Of the largest source, for all the copies together.
_MOST_COPIES = 30
_COPY_WEIGHT = 0.15
_DEGREES = 25
_BEND = 1 / 28  # Of the shorter side.


def emphasise(
    problem: Problem, parts: tuple[tuple[str, int], ...], note: Callable[[str], None]
) -> Problem:
    """`problem` with more weight on its small `parts`, which are as in `Dataset.parts`."""
    sizes = np.array([size for _, size in parts], int)
    small = sizes <= _SMALL * sizes.max(initial=0)
    if not small.any():
        return problem
    count = int(sizes[small].sum())
    copies = min(_MOST_COPIES, int(_ROOM * sizes.max() / count))
    if not copies:
        return problem
    names = listed(name for (name, _), chosen in zip(parts, small, strict=True) if chosen)
    note(
        f"{names}: {counted(count, 'image')} would count for little beside {sizes.max():,} others, "
        f"so each is learned with bent copies ({copies}). No copy is scored or crosses a split."
    )
    weights = 1 + _COPY_WEIGHT * copies * np.repeat(small, sizes)
    return replace(problem, weights=weights, expand=_with_copies)


def _with_copies(problem: Problem) -> Problem:
    """The images in their order, then the copies. A copy has its image's class and group."""
    rows = np.arange(len(problem))
    origins = rows.repeat(np.rint((problem.weights - 1) / _COPY_WEIGHT).astype(int))
    grown = problem.take(np.append(rows, origins))
    rng = np.random.default_rng(0)  # Fold results are cached by the problem's content alone.
    turns = rng.uniform(-_DEGREES, _DEGREES, len(origins))
    copies = grown.images[len(rows) :]
    if len(copies):
        copies[:] = warped(copies, rng, turns, elastic=_BEND * min(copies.shape[1:]))
    weights = np.append(np.ones(len(rows)), np.full(len(origins), _COPY_WEIGHT))
    return replace(grown, weights=weights, expand=None)
