"""Whether a sample's nearest neighbours show that images are related, and by what.

Names and order only propose. A proposal counts if the images that it puts together are each
other's nearest neighbours far more often than chance would have it.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from posixpath import splitext

import numpy as np

from glyphlab.data.analysis.neighbours import COUNT, Neighbours, find_neighbours, thumbnails

_SAMPLE = 400
_SAMPLE_PAIRS = 500_000  # Large classes get a smaller sample,
_SAMPLE_POOL = 8000  # and only as many classes as hold about this many images are searched.
_REACHES = (1, 2, 4, 8, 16, 32, 64)
_WORD, _NUMBER = re.compile(r"[^\W_]+"), re.compile(r"\d+")
_GAP = 2  # A neighbour this many times as far as the one before it is of another kind.


@dataclass(frozen=True, eq=False)
class Evidence:
    """A sample's `rows`, the `nearest` row to each in its class, and the classes `y` of all rows.

    `clustered` says whether the pixels alone show the images to come in sets. A quarter of the
    images lie within `distance` of their nearest.
    """

    y: np.ndarray
    rows: np.ndarray
    nearest: np.ndarray
    clustered: bool = False
    distance: float = np.inf

    def for_keys(self, keys: np.ndarray) -> float:
        """The share of nearest neighbours that equal `keys` explain; 0 if they are not believed."""
        _, sets, sizes = np.unique(by_class(keys, self.y), return_inverse=True, return_counts=True)
        mates = sizes[sets[self.rows]] - 1
        chances = (mates / (np.bincount(self.y)[self.y[self.rows]] - 1))[mates > 0]
        excess = np.sum(sets[self.rows] == sets[self.nearest]) - chances.sum()
        if not _significant(excess, chances) or excess < np.sum(1 - chances) / 4:
            return 0
        # Large sets that are only alike are kinds or sources, which new images will share.
        kinds = chances.mean() > 1 / 5 or mates[mates > 0].mean() > COUNT
        return 0 if kinds and not self.clustered else excess / len(self.rows)

    def reach(self) -> int:
        """Within how many places of an image in its class its relatives lie; 0 if anywhere."""
        places = places_in_class(self.y)
        before, apart = places[self.rows], abs(places[self.rows] - places[self.nearest])
        others = np.bincount(self.y)[self.y[self.rows]] - 1
        best, most = 0, len(self.rows) / 2
        for reach in _REACHES:
            chances = (np.minimum(before, reach) + np.minimum(others - before, reach)) / others
            excess = np.sum(apart <= reach) - chances.sum()
            if excess > most and _significant(excess, chances):
                best, most = reach, excess
        return best


def gather_evidence(images: np.ndarray, y: np.ndarray, which: np.ndarray) -> Evidence:
    """About the images `which`, whose rows it counts from 0."""
    rng, y = np.random.default_rng(0), y[which]
    sizes = np.bincount(y)
    classes = rng.permutation(np.flatnonzero(sizes > 3))
    classes = classes[sizes[classes].cumsum() - sizes[classes] < _SAMPLE_POOL]
    pool = np.flatnonzero(np.isin(y, classes))
    if not len(pool):
        return Evidence(y, pool, pool)
    small, pool_sizes = thumbnails(images, which[pool]), sizes[y[pool]]
    count = np.clip(_SAMPLE_PAIRS // pool_sizes.mean(), _SAMPLE // 4, _SAMPLE)
    rows = rng.permutation(len(pool))[: int(count)]
    first = find_neighbours(small, y[pool], rows)
    second = find_neighbours(small, y[pool], np.unique(first.nearest[:, :2]))
    others = pool_sizes[rows] - 1
    clustered = _mutual(first, second, others) or _set_apart(first, others)
    distance = float(np.quantile(first.distances[:, 0], 1 / 4))
    return Evidence(y, pool[rows], pool[first.nearest[:, 0]], clustered, distance)


def name_keys(names: list[str]) -> Iterator[np.ndarray]:
    """Each way in which part of a name may name an original: first words, last words, a number."""
    stems = [splitext(name.replace("\\", "/"))[0] for name in names]
    words = [tuple(_WORD.findall(stem)) for stem in stems]
    numbers = [_NUMBER.findall(stem.rpartition("/")[2])[:3] for stem in stems]
    for count in range(1, min(max(map(len, words)), 16) + 1):
        yield _numbered([some[:count] for some in words])
        yield _numbered([some[-count:] for some in words])
    for at in range(max(map(len, numbers))):
        yield _numbered([some[at] if at < len(some) else i for i, some in enumerate(numbers)])


def by_class(keys: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Numbers that are equal where both the key and the class are."""
    return keys * (y.max() + 1) + y


def places_in_class(y: np.ndarray) -> np.ndarray:
    """For each row, how many rows of its class come before it."""
    sizes = np.bincount(y)
    return np.argsort(np.argsort(y, kind="stable")) - (sizes.cumsum() - sizes)[y]


def _numbered(values: list) -> np.ndarray:
    seen: dict[object, int] = {}
    return np.array([seen.setdefault(value, len(seen)) for value in values])


def _significant(excess: float, chances: np.ndarray) -> bool:
    """Whether so many more hits than `chances` expect are no luck, though neighbours are paired."""
    return excess > 4 * np.sqrt(2 * np.sum(chances * (1 - chances)) + 2)


def _mutual(first: Neighbours, second: Neighbours, others: np.ndarray) -> bool:
    """Whether an image's two nearest neighbours have it among theirs too often.

    Among independent images, a few typical ones are nearest to many, so under half do, though
    more in a small class.
    """
    theirs = second.nearest[np.searchsorted(second.rows, first.nearest[:, :2]), :2]
    returned = (theirs == first.rows[:, None, None]).any(axis=2).mean(axis=1)
    return _exceeds(returned, 0.44 + 1.6 / others)


def _set_apart(found: Neighbours, others: np.ndarray) -> bool:
    """Whether too many images have a gap between their first neighbours and all the rest."""
    gaps = found.distances[:, 1:] > _GAP * found.distances[:, :-1]
    # In the farther half of a class, a gap only marks an odd image.
    gaps &= np.arange(1, COUNT) <= others[:, None] / 2
    return _exceeds(gaps.any(axis=1), 0.08 + 1.5 / others)


def _exceeds(shares: np.ndarray, limits: np.ndarray) -> bool:
    """Whether the shares are above their limits by more than two standard errors."""
    return bool(np.sum(shares - limits) > 2 * np.sqrt(np.sum(limits * (1 - limits))))
