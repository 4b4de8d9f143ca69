"""Facts about a Dataset, as plain values for JSON."""

from collections import Counter
from itertools import pairwise
from typing import Any

import numpy as np

from glyphlab.data.analysis.duplicates import image_hashes, near_duplicate_groups
from glyphlab.data.analysis.variance import near_zero_variance
from glyphlab.data.dataset import Dataset
from glyphlab.data.labels.values import in_order
from glyphlab.imaging.polarity import has_light_ink, paper_of, plain_share

_EXAMPLES = 20
_POLARITY_SAMPLE = 5000


def survey(data: Dataset) -> dict[str, Any]:
    """Counts, size, values, classes and duplicates."""
    rows = data.images.reshape(len(data), -1)
    darkest, brightest = rows.min(axis=1), rows.max(axis=1)
    return {
        "source": data.source,
        "images": len(data),
        "image_size": list(data.size),
        "value_range": [int(darkest.min()), int(brightest.max())],
        "polarity": polarity(data.images),
        "blank_images": int((darkest == brightest).sum()),
        "near_zero_variance_pixels": int(near_zero_variance(rows).sum()),
        "classes": _classes(data),
        "label_gaps": _gaps(data.labels),
        "duplicates": _duplicates(data),
    }


def polarity(images: np.ndarray) -> str:
    """`light on dark`, `dark on light`, `mixed`, `full frame` (no plain background) or `blank`."""
    some = images[:: -(-len(images) // _POLARITY_SAMPLE)]
    some = some[np.ptp(some, axis=(1, 2)) > 0]
    if not len(some):
        return "blank"
    paper, darkest, lightest = paper_of(some), some.min(axis=(1, 2)), some.max(axis=(1, 2))
    tolerance = (lightest - darkest) / 4
    # Ink departs from its paper in one direction only.
    one_sided = np.minimum(paper - darkest, lightest - paper) < tolerance
    plain, is_light = one_sided & (plain_share(some, tolerance) > 0.6), has_light_ink(some)
    light, dark = np.mean(plain & is_light), np.mean(plain & ~is_light)
    if light + dark < 0.6:
        return "full frame"
    if min(light, dark) > 0.05:
        return "mixed"
    return "light on dark" if light > dark else "dark on light"


def _classes(data: Dataset) -> list[dict[str, Any]] | None:
    if data.labels is None:
        return None
    counts = Counter(data.labels.tolist())
    return [
        {
            "label": label,
            "name": data.class_names.get(label),
            "images": counts[label],
            "share": counts[label] / len(data),
        }
        for label in in_order(counts)
    ]


def _gaps(labels: np.ndarray | None) -> list[list[int]]:
    """[first, last] of each run of whole numbers that is missing between the labels."""
    if labels is None or labels.dtype.kind != "i":
        return []
    present = np.unique(labels).tolist()
    return [[a + 1, b - 1] for a, b in pairwise(present) if b - a > 1]


def _duplicates(data: Dataset) -> dict[str, Any]:
    """Each count leaves out one image of each set. Examples name images by id, or count from 1."""
    _, copies, counts = np.unique(
        image_hashes(data.images), return_inverse=True, return_counts=True
    )
    conflicts, distinct = np.empty(0, int), len(counts)
    if data.labels is not None:
        codes = np.unique(data.labels, return_inverse=True)[1]
        pairs = np.unique(copies * len(data) + codes)
        conflicts, distinct = np.flatnonzero(np.bincount(pairs // len(data)) > 1), len(pairs)
    groups = len(np.unique(near_duplicate_groups(data.images, data.labels)))

    def examples(sets: np.ndarray) -> list[dict[str, Any]]:
        members = sorted(np.flatnonzero(copies == s)[:_EXAMPLES].tolist() for s in sets[:_EXAMPLES])
        return [
            {
                "images": [at + 1 for at in which]
                if data.ids is None
                else data.ids[which].tolist(),
                "origins": list(map(data.origin, which)),
                "labels": None if data.labels is None else data.labels[which].tolist(),
            }
            for which in members
        ]

    return {
        "exact": len(data) - len(counts),
        "near": distinct - groups,
        "independent_images": groups,
        "conflicting": len(conflicts),
        "exact_examples": examples(np.flatnonzero(counts > 1)),
        "conflicting_examples": examples(conflicts),
    }


def overlap(data: Dataset, other: Dataset) -> dict[str, Any]:
    """How many images of `other` are in `data`, or nearly; and its labels that `data` lacks."""
    result: dict[str, Any] = {"exact": None, "near": None, "new_labels": []}
    if data.labels is not None and other.labels is not None:
        known = set(map(str, np.unique(data.labels).tolist()))
        labels = in_order(set(other.labels.tolist()))
        result["new_labels"] = [label for label in labels if str(label) not in known]
    if data.size == other.size:
        exact = np.isin(image_hashes(other.images), image_hashes(data.images))
        groups = near_duplicate_groups(np.concatenate([data.images, other.images]))
        near = np.isin(groups[len(data) :], groups[: len(data)]) & ~exact
        result |= {"exact": int(exact.sum()), "near": int(near.sum())}
    return result
