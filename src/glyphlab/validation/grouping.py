"""Which images must stay on one side of a split."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from glyphlab.data.analysis.duplicates import image_hashes, near_duplicate_groups

_UNIFORM = 0.9  # A class is uniform if one group of near-duplicates holds more of it than this.


@dataclass(frozen=True, eq=False)
class Grouping:
    """(n,) group numbers, with sentences for the user.

    `reasons` say what was grouped and why; there are none if next to nothing was. `warnings` say
    where a score by these groups may still mislead.
    """

    groups: np.ndarray
    reasons: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


def find_groups(
    images: np.ndarray,
    y: np.ndarray,
    own: np.ndarray | None = None,
    names: np.ndarray | None = None,
) -> Grouping:
    """Related images, joined with the user's `own` groups. `names` are file names or ids."""
    warnings: list[str] = []
    note = warnings.append
    groups = near_duplicate_groups(images, y)
    sizes = np.bincount(groups)[groups]
    # With printed symbols, likeness is what a class looks like and no sign of copying. Held out
    # whole, the class could not be measured at all, so only its exact copies stay together.
    uniform = (sizes > 1) & (sizes > _UNIFORM * np.bincount(y)[y])
    if uniform.any():
        groups[uniform] = len(y) + np.unique(image_hashes(images[uniform]), return_inverse=True)[1]
        note(
            f"In {len(np.unique(y[uniform]))} of the classes the images are nearly all alike. For "
            "those, the score holds only for images that are just as alike."
        )
    if own is None:
        return Grouping(groups, (), tuple(warnings))
    joined = _join(own, groups)
    if 2 * len(np.unique(joined)) > len(np.unique(own)):
        return Grouping(joined, (), tuple(warnings))
    note("Near-duplicates link most of your groups, so a score by those groups may be too high.")
    return Grouping(own, (), tuple(warnings))


def _join(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Groups in which images are together if either grouping links them."""
    ends = first, second + first.max() + 1
    graph = coo_array((np.ones(len(first)), ends), shape=(ends[1].max() + 1,) * 2)
    return connected_components(graph, directed=False)[1][first]
