"""Finding images that are copies, or near-copies, of each other."""

from collections.abc import Iterable, Iterator
from hashlib import blake2b

import numpy as np

from glyphlab import cores

CORRELATION = 0.99  # Images whose pixels correlate above this are near-duplicates.
_LEAF = 256  # Only images that share a leaf of some tree are compared.
_TREES = 4
_SKETCH = 24  # Dimensions in which the trees are grown.


def image_hashes(images: np.ndarray) -> np.ndarray:
    """(n,) uint64, equal for equal images. Model files store these, so they must never change."""
    return _hashes(image.tobytes() for image in images)


def near_duplicate_groups(images: np.ndarray, labels: np.ndarray | None = None) -> np.ndarray:
    """(n,) group numbers for images. With `labels`, a group stays within a class.

    Two images are linked if one is the other moved on a plain background, or if their pixels
    correlate above CORRELATION. A group is a connected set of links.
    """
    codes = np.zeros(len(images), np.int64) if labels is None else _codes(labels)
    members = np.split(np.argsort(codes, kind="stable"), np.bincount(codes).cumsum()[:-1])
    rows = images.reshape(len(images), -1)
    axes = _sketch_axes(rows)
    groups = np.empty(len(images), np.int64)
    for which in members:
        groups[which] = _link(rows, which, axes, _codes(_hashes(_cropped(images, which))))
    return _codes(codes * len(images) + groups)


def linked(first: np.ndarray, second: np.ndarray, count: int) -> np.ndarray:
    """The connected set of each of `count` things, given the two ends of each link.

    Each round hangs every linked root under a lower one, which at least halves their number in
    two rounds. SciPy's search would take longer to import.
    """
    roots = np.arange(count)
    while (apart := first != second).any():
        first, second = first[apart], second[apart]
        np.minimum.at(roots, np.maximum(first, second), np.minimum(first, second))
        while not np.array_equal(higher := roots[roots], roots):
            roots = higher
        first, second = roots[first], roots[second]
    return _codes(roots)


def _codes(values: np.ndarray) -> np.ndarray:
    return np.unique(values, return_inverse=True)[1]


def _hashes(contents: Iterable[bytes]) -> np.ndarray:
    return np.frombuffer(b"".join(blake2b(c, digest_size=8).digest() for c in contents), "<u8")


def _cropped(images: np.ndarray, which: np.ndarray) -> Iterator[bytes]:
    """Each image without its plain margins, and with its width."""
    for part in cores.slices(len(which), 1024):
        some = images[which[part]]
        n, h, w = some.shape[:3]
        marked = some.reshape(n, h, -1) != np.tile(some[:, :1, 0].reshape(n, 1, -1), w)
        down, across = marked.any(axis=2), marked.any(axis=1).reshape(n, w, -1).any(axis=2)
        edges = down.argmax(1), down[:, ::-1].argmax(1), across.argmax(1), across[:, ::-1].argmax(1)
        boxes = np.transpose(edges).tolist()
        for image, (top, bottom, left, right) in zip(some, boxes, strict=True):
            yield image[top : h - bottom, left : w - right].tobytes() + (left + right).to_bytes(4)


def _unit(rows: np.ndarray) -> np.ndarray:
    """Rows whose dot products are correlations."""
    centred = rows.astype(np.float32)
    centred -= centred.mean(axis=1, keepdims=True)
    centred /= np.sqrt(np.einsum("ij,ij->i", centred, centred))[:, None] + 1e-20
    return centred


def _at_once(rows: np.ndarray) -> int:
    """How many of these rows may be held as floats."""
    return max(_SKETCH, 2**23 // rows.shape[1])


def _sketch_axes(rows: np.ndarray) -> np.ndarray:
    """(d, few) orthonormal axes that keep much of the differences between images."""
    rng = np.random.default_rng(0)
    sample = _unit(rows[rng.integers(len(rows), size=min(len(rows), 500, _at_once(rows)))])
    sample -= sample.mean(axis=0)
    axes = sample[:_SKETCH].T
    for _ in range(3):
        axes = np.linalg.qr(sample.T @ (sample @ axes))[0]
    return axes


def _link(rows: np.ndarray, which: np.ndarray, axes: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """`groups` of the rows `which`, joined wherever two members are near-duplicates."""
    rng = np.random.default_rng(0)
    sketch = np.concatenate(
        [_unit(rows[which[p]]) @ axes for p in cores.slices(len(which), min(256, _at_once(rows)))]
    )
    for _ in range(_TREES if len(which) > _LEAF else 1):
        links = []
        for leaf in leaves(sketch, np.arange(len(which)), rng, _LEAF):
            apart = groups[leaf, None] != groups[leaf]
            # A projection only shortens distances, so no near-duplicate is ruled out here.
            halves = np.einsum("ij,ij->i", sketch[leaf], sketch[leaf]) / 2
            close = halves[:, None] + halves - sketch[leaf] @ sketch[leaf].T < 1 - CORRELATION
            suspects = leaf[(close & apart).any(axis=1)]
            if len(suspects):
                units = _unit(rows[which[suspects]])
                links.append(groups[suspects[_spanning_links(units @ units.T > CORRELATION)]])
        if links:
            first, second = np.concatenate(links, axis=1)
            groups = linked(first, second, groups.max() + 1)[groups]
    return groups


def _spanning_links(linked: np.ndarray) -> np.ndarray:
    """(2, n) links that connect what the matrix does. A crowd of copies has n squared of them."""
    roots = np.arange(len(linked))
    while not np.array_equal(lower := np.where(linked, roots, roots[:, None]).min(axis=1), roots):
        roots = lower[lower]
    return np.stack([np.arange(len(linked)), roots])


def leaves(
    points: np.ndarray, which: np.ndarray, rng: np.random.Generator, most: int
) -> Iterator[np.ndarray]:
    """Halve the points along the line through two of them, until no part has over `most`."""
    if len(which) <= most:
        yield which
        return
    a, b = points[rng.choice(which, 2)]
    half = len(which) // 2
    order = which[np.argpartition(points[which] @ (a - b), half)]
    yield from leaves(points, order[:half], rng, most)
    yield from leaves(points, order[half:], rng, most)
