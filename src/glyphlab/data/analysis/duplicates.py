"""Finding images that are copies, or near-copies, of each other."""

import math
from collections.abc import Callable, Iterable, Iterator
from hashlib import blake2b

import numpy as np

from glyphlab import cores
from glyphlab.imaging.colour import grey_of

CORRELATION = 0.99  # Images whose pixels correlate above this are near-duplicates.
_LEAF = 256  # Only images that share a leaf of some tree are compared.
_TREES = 4
_SKETCH = 24  # Dimensions in which the trees are grown.
_CACHED = 2**18  # Values that are worked on at once.

_Take = Callable[[np.ndarray], np.ndarray]  # From some row numbers to their images.


def image_hashes(images: np.ndarray, rows: np.ndarray | None = None) -> np.ndarray:
    """(n,) uint64, equal for equal images. Model files store these, so they must never change."""
    return _hashes(images[at].tobytes() for at in (range(len(images)) if rows is None else rows))


def near_duplicate_groups(
    images: np.ndarray, labels: np.ndarray | None = None, more: np.ndarray | None = None
) -> np.ndarray:
    """(n,) group numbers for `images`, and then for any `more`.

    Two images are linked if one is the other moved on a plain background, or if their pixels
    correlate above CORRELATION. A group is a connected set of links. With `labels`, a group stays
    within a class, and a copy in other colours is a copy too.
    """
    count = len(images) + (0 if more is None else len(more))

    def take(rows: np.ndarray) -> np.ndarray:
        some = images[np.minimum(rows, len(images) - 1)]
        if more is not None:
            some[rows >= len(images)] = more[rows[rows >= len(images)] - len(images)]
        return some if labels is None else grey_of(some)

    def within(which: np.ndarray) -> np.ndarray:
        if images.ndim == 3 or labels is None:
            return _groups(lambda rows: take(which[rows]), len(which), axes)
        greys = np.concatenate([take(which[part]) for part in _parts(len(which), axes)])
        return _groups(greys.__getitem__, len(which), axes)

    codes = np.zeros(count, np.int64) if labels is None else _codes(labels)
    members = np.split(np.argsort(codes, kind="stable"), np.bincount(codes).cumsum()[:-1])
    axes = _sketch_axes(take, count)
    groups = np.empty(count, np.int64)
    groups[np.concatenate(members)] = np.concatenate(list(cores.thread_map(within, members)))
    return _codes(codes * count + groups)


def linked(first: np.ndarray, second: np.ndarray, count: int) -> np.ndarray:
    """The connected set of each of `count` things, given the two ends of each link."""
    roots = np.arange(count)
    while (apart := roots[first] != roots[second]).any():
        first, second = roots[first[apart]], roots[second[apart]]
        np.minimum.at(roots, np.maximum(first, second), np.minimum(first, second))
        while not np.array_equal(above := roots[roots], roots):
            roots = above
    return (np.cumsum(roots == np.arange(count)) - 1)[roots]


def _codes(values: np.ndarray) -> np.ndarray:
    return np.unique(values, return_inverse=True)[1]


def _hashes(contents: Iterable[bytes]) -> np.ndarray:
    return np.frombuffer(b"".join(blake2b(c, digest_size=8).digest() for c in contents), "<u8")


def _parts(count: int, axes: np.ndarray) -> list[slice]:
    return cores.slices(count, math.ceil(_CACHED / len(axes)))


def _cropped(images: np.ndarray) -> Iterator[bytes]:
    """Each image without its plain margins, and with its width."""
    n, h, w = images.shape[:3]
    marked = images != images[:, :1, :1]
    marked = marked if images.ndim == 3 else marked[..., 0] | marked[..., 1] | marked[..., 2]
    ink = marked.astype(np.float32)  # `any` is slow along such short axes.
    down = (ink.reshape(-1, w) @ np.ones(w, np.float32)).reshape(n, h) > 0
    across = np.ones(h, np.float32) @ ink > 0
    edges = down.argmax(1), down[:, ::-1].argmax(1), across.argmax(1), across[:, ::-1].argmax(1)
    for image, (top, bottom, left, right) in zip(images, np.transpose(edges).tolist(), strict=True):
        yield image[top : h - bottom, left : w - right].tobytes() + (left + right).to_bytes(4)


def _unit(images: np.ndarray) -> np.ndarray:
    """Rows whose dot products are correlations."""
    centred = images.reshape(len(images), -1).astype(np.float32)
    centred -= centred.mean(axis=1, keepdims=True)
    centred *= 1 / (np.sqrt(np.vecdot(centred, centred))[:, None] + 1e-20)
    return centred


def _sketch_axes(take: _Take, count: int) -> np.ndarray:
    """(d, few) orthonormal axes that keep much of the differences between images."""
    rng, most = np.random.default_rng(0), max(_SKETCH, 2**23 // take(np.zeros(1, int)).size)
    sample = _unit(take(rng.integers(count, size=min(count, 500, most))))
    sample -= sample.mean(axis=0)
    axes = sample[:_SKETCH].T
    for _ in range(3):
        axes = np.linalg.qr(sample.T @ (sample @ axes))[0]
    return axes


def _groups(take: _Take, count: int, axes: np.ndarray) -> np.ndarray:
    """Group numbers for `count` images."""
    rng, rows = np.random.default_rng(0), np.arange(count)
    hashes, sketch = np.empty(count, np.uint64), np.empty((count, axes.shape[1]), np.float32)
    for part in _parts(count, axes):
        cores.stop_if_abandoned()
        some = take(rows[part])
        hashes[part], sketch[part] = _hashes(_cropped(some)), _unit(some) @ axes
    groups = _codes(hashes)
    # A projection only shortens distances, so no near-duplicate is ruled out by its sketch.
    halves = (np.vecdot(sketch, sketch) - np.float32(1 - CORRELATION)) / 2
    left = np.column_stack([sketch, halves, np.ones_like(halves)])
    right = np.column_stack([sketch, -np.ones_like(halves), -halves])
    for _ in range(_TREES if count > _LEAF else 1):
        links = []
        for leaf in leaves(sketch, rows, rng, _LEAF):
            first, second = np.divmod(np.flatnonzero(left[leaf] @ right[leaf].T > 0), len(leaf))
            new = groups[leaf][first] != groups[leaf][second]
            if len(suspects := leaf[np.flatnonzero(np.bincount(first[new]))]):
                units = _unit(take(suspects))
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
