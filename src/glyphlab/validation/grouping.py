"""Which images must stay on one side of a split, and why."""

from dataclasses import dataclass

import numpy as np

from glyphlab.data.analysis.duplicates import image_hashes, linked, near_duplicate_groups
from glyphlab.data.analysis.evidence import (
    Evidence,
    by_class,
    gather_evidence,
    name_keys,
    places_in_class,
)
from glyphlab.data.analysis.neighbours import thumbnails

_UNIFORM = 0.9  # A class is uniform if one group holds more of it than this.
_COPY = 0.06  # Resampling and noise leave about this distance between aligned copies, at most.
_STRETCHES = 5  # Into which a class that is all one run is cut.


@dataclass(frozen=True, eq=False)
class Grouping:
    """(n,) group numbers, with sentences for the user.

    `reasons` say what was grouped and why; there are none if next to nothing was. `warnings` say
    where a score by these groups may still mislead.
    """

    groups: np.ndarray
    reasons: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class _Known:
    """The images with their `groups` so far, and the `firsts` that stand for those, in order."""

    images: np.ndarray
    y: np.ndarray
    names: np.ndarray | None
    groups: np.ndarray
    firsts: np.ndarray

    def spread(self, values: np.ndarray) -> np.ndarray:
        """Each image's value, given those of the firsts."""
        return values[np.argsort(self.groups[self.firsts])][self.groups]


_Found = tuple[np.ndarray, str] | None  # Keys that related images of a class share; the reason.


def find_groups(
    images: np.ndarray,
    y: np.ndarray,
    own: np.ndarray | None = None,
    names: np.ndarray | None = None,
) -> Grouping:
    """Near-duplicates, joined with the user's `own` groups or else with those that evidence shows.

    `y` holds class numbers, and `names` file names or ids.
    """
    y = y.astype(np.int64)
    copies = _near_duplicates(images, y)
    if own is None:
        return _with_relatives(copies, images, y, names)
    joined = _join(own, copies.groups)
    if 2 * _count(joined) > _count(own):
        return Grouping(joined, copies.reasons, copies.warnings)
    warning = "Near-duplicates link most of your groups, so a score by them may be too high."
    return Grouping(own, (), (*copies.warnings, warning))


def _near_duplicates(images: np.ndarray, y: np.ndarray) -> Grouping:
    groups, warnings = near_duplicate_groups(images, y), []
    # With printed symbols, likeness is what a class looks like and no sign of copying. Held out
    # whole, the class could not be measured at all, so only its exact copies stay together.
    if (uniform := _uniform(groups, y)).any():
        exact = np.unique(image_hashes(images, np.flatnonzero(uniform)), return_inverse=True)[1]
        groups[uniform] = len(y) + by_class(exact, y[uniform])
        warnings.append(
            f"In {_count(y[uniform])} of the classes the images are nearly all alike. For those, "
            "the score holds only for images that are just as alike."
        )
    repeats = len(y) - _count(groups)
    reason = f"{repeats:,} images are copies or near-duplicates of others, and stay with them."
    groups = np.unique(groups, return_inverse=True)[1]
    return Grouping(groups, (reason,) if repeats > len(y) / 100 else (), tuple(warnings))


def _with_relatives(
    copies: Grouping, images: np.ndarray, y: np.ndarray, names: np.ndarray | None
) -> Grouping:
    """Each kind of evidence is tried on the groups so far, since copies may be of frames."""
    groups, reasons, evidence = copies.groups, dict.fromkeys(copies.reasons), None
    # A large class is searched in parts, so a second search finds what the first kept apart.
    for find in (_by_name, _by_period, _by_order, _by_pixels, _by_pixels):
        if evidence is None:
            firsts = np.sort(np.unique(groups, return_index=True)[1])
            known = _Known(images, y, names, groups, firsts)
            evidence = gather_evidence(images, y, firsts)
        if found := find(known, evidence):
            groups, evidence = _join(groups, by_class(found[0], y)), None
            reasons[found[1]] = None
    single = _uniform(groups, y) & ~_uniform(copies.groups, y)
    if single.mean() < 1 / 2:  # The other classes give a score, in which these take no part.
        return Grouping(groups, tuple(reasons), copies.warnings)
    stretches = by_class(places_in_class(y) * _STRETCHES // np.bincount(y)[y], y)
    warning = (
        f"In {_count(y[single])} of the classes nearly all images seem to be of one object or "
        "recording. Those are scored on other stretches of the same, so new ones may score lower."
    )
    first_copies = np.unique(copies.groups, return_index=True)[1][copies.groups]
    groups = np.where(single, len(y) + stretches[first_copies], groups)
    return Grouping(groups, tuple(reasons), (*copies.warnings, warning))


def _by_name(known: _Known, evidence: Evidence) -> _Found:
    if known.names is None:
        return None
    names = list(map(str, known.names.tolist()))
    keys = max(name_keys(names), key=lambda k: evidence.for_keys(k[known.firsts]), default=None)
    if keys is None or not evidence.for_keys(keys[known.firsts]):
        return None
    pairs = known.firsts[np.stack([evidence.rows, evidence.nearest], axis=1)]
    a, b = (names[i] for i in min(sorted(p) for p in pairs.tolist() if keys[p[0]] == keys[p[1]]))
    return keys, (
        f"Images whose names share a part, as {a} and {b} do, are far more alike than others, so "
        "they stay together."
    )


def _by_period(known: _Known, evidence: Evidence) -> _Found:
    """A set that is followed by changed copies of itself repeats at a fixed distance."""
    lags = np.bincount(abs(known.firsts[evidence.rows] - known.firsts[evidence.nearest]), None, 4)
    periods = 1 + np.argsort(-lags[1:], kind="stable")[:3]
    period = max(periods, key=lambda p: evidence.for_keys(known.firsts % p))
    if evidence.for_keys(known.firsts % period) < 0.6:  # Else it would tie strangers together.
        return None
    return np.arange(len(known.y)) % period, (
        f"The images repeat, with changes, every {period:,} places, so the repeats stay together."
    )


def _by_order(known: _Known, evidence: Evidence) -> _Found:
    if not (reach := evidence.reach()):
        return None
    from glyphlab.data.analysis.clusters import find_runs  # SciPy is slow to import.

    return known.spread(find_runs(thumbnails(known.images, known.firsts), evidence.y, reach)), (
        "Images that follow each other in a class are far more alike than others, as frames or "
        "copies are, so each run of them stays together."
    )


def _by_pixels(known: _Known, evidence: Evidence) -> _Found:
    # Likeness has levels: copies of a photo, photos of a person. The more of one is grouped, the
    # closer what pixels add must be: only names or order can say that new images lack the next.
    grouped = np.mean(np.bincount(known.groups)[known.groups] > 1)
    if not evidence.clustered or evidence.distance * np.sqrt(grouped) > _COPY:
        return None
    from glyphlab.data.analysis.clusters import find_clusters

    return known.spread(find_clusters(thumbnails(known.images, known.firsts), evidence.y)), (
        "The images come in sets that match closely once aligned, as frames or turned copies do, "
        "so each set stays together."
    )


def _count(values: np.ndarray) -> int:
    return len(np.unique(values))


def _uniform(groups: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Whether each image is in a group that is nearly all of its class."""
    sizes = np.bincount(groups)[groups]
    return (sizes > 1) & (sizes > _UNIFORM * np.bincount(y)[y])


def _join(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Groups, counted from 0, in which images are together if either grouping links them."""
    first, second = (np.unique(g, return_inverse=True)[1] for g in (first, second))
    return linked(first, second + first.max() + 1, first.max() + second.max() + 2)[first]
