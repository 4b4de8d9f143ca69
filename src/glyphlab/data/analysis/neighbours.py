"""The images of a class that are most alike once they are aligned.

A coarse search over turned, moved and mirrored views picks a few candidates, and their tangent
distance (Simard et al., 1993) ranks them.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from glyphlab import cores
from glyphlab.imaging.colour import grey_of

COUNT = 24  # Neighbours kept for each image.
_SIDE = 14  # Of a thumbnail.
_BLUR = 0.7  # In a thumbnail's pixels. It lets one linear step stand for a move of about as much.
_MOVES = ((1, 1), (1, -1), (-1, 1), (-1, -1), (2, 0), (-2, 0), (0, 2), (0, -2))
_POSES = (  # Degrees, and a thumbnail's pixels down and across.
    *((turn, (0, 0)) for turn in (0, -15, 15, -30, 30, 90, 180, 270)),
    *((turn, move) for turn in (0, -20, 20) for move in _MOVES),
)
_FREQUENCIES = 7  # Along each side, in the coarse search.
_TONE = 3  # How much a change of brightness or contrast stretches a distance.

_DOWN, _ACROSS = (np.indices((_SIDE, _SIDE), np.float32).reshape(2, -1) + 0.5) * 2 / _SIDE - 1
# Turning a picture fills its corners and edges with anything, so those count less.
_WINDOW = np.clip(2.5 * (1.15 - np.hypot(_DOWN, _ACROSS)), 0.02, 1)


@dataclass(frozen=True, eq=False)
class Neighbours:
    """For each of `rows`, the (len(rows), COUNT) `nearest` rows and their `distances`, ascending.

    Where a class has too few images, the row itself fills the rest, at an infinite distance.
    """

    rows: np.ndarray
    nearest: np.ndarray
    distances: np.ndarray


def thumbnails(images: np.ndarray) -> np.ndarray:
    """(n, d) floats for images: each grey, shrunk, blurred and flat."""
    n, h, w = images.shape[:3]
    down, across = _shrinking(h), _shrinking(w).T
    small = np.empty((n, _SIDE, _SIDE), np.float32)
    for part in cores.slices(n, 1 + 2**17 // (h * w)):
        narrow = grey_of(images[part]).reshape(-1, w).astype(np.float32) @ across
        np.matmul(down, narrow.reshape(-1, h, _SIDE), out=small[part])
    return small.reshape(n, -1)


def find_neighbours(small: np.ndarray, y: np.ndarray, rows: np.ndarray) -> Neighbours:
    """The neighbours of `rows` within their classes, among the thumbnails `small`."""
    nearest = np.repeat(rows[:, None], COUNT, axis=1)
    distances = np.full(nearest.shape, np.inf, np.float32)

    def fill(label: int) -> None:
        members, asked = np.flatnonzero(y == label), np.flatnonzero(y[rows] == label)
        if count := min(COUNT, len(members) - 1):
            found, apart = _search(small[members], np.searchsorted(members, rows[asked]), count)
            nearest[asked, :count], distances[asked, :count] = members[found], apart

    list(cores.thread_map(fill, np.unique(y[rows]).tolist()))
    return Neighbours(rows, nearest, distances)


def _search(small: np.ndarray, rows: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The `count` others that are nearest to each of `rows`, and their distances."""
    posing, low, coarse_posing = _operators()
    others = _weighted(small)
    brightness, contrast = np.log(abs(small).mean(axis=1) + 5), np.log(_length(others) / _SIDE + 3)
    coarse = _unit(others @ low).T
    found, distances = [], []
    for part in cores.slices(len(rows), 64):
        cores.stop_if_abandoned()
        at = rows[part, None]
        each = np.arange(len(at))[:, None]
        tone = np.hypot(brightness[at] - brightness, contrast[at] - contrast)
        stretch = 1 + _TONE * tone
        views = _unit((small[rows[part]] @ coarse_posing).reshape(len(at), -1, len(coarse)))
        rough = np.stack([1.001 - (view @ coarse).max(axis=0) for view in views]) * stretch**2
        rough[each, at] = np.inf
        chosen = np.argpartition(rough, count - 1)[:, :count]
        pose = (coarse.T[chosen] @ views.transpose(0, 2, 1)).argmax(axis=2)
        posed = (small[rows[part]] @ posing).reshape(len(at), -1, _SIDE**2)[each, pose]
        apart = _tangent_distance(_unit(posed), _unit(others[chosen])) * stretch[each, chosen]
        order = apart.argsort(axis=1, kind="stable")
        found.append(chosen[each, order])
        distances.append(apart[each, order])
    return np.concatenate(found), np.concatenate(distances)


def _shrinking(length: int) -> np.ndarray:
    """(_SIDE, length) Gaussian weights."""
    places = (np.arange(length) + 0.5) * _SIDE / length - 0.5
    blur = _BLUR * max(1, _SIDE / length)
    weights = np.exp(-0.5 * ((places - np.arange(_SIDE)[:, None]) / blur) ** 2)
    weights[weights < 1e-6] = 0  # Subnormal floats would slow the products.
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


@cache
def _operators() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Matrices that take a thumbnail to its weighted views; to its low frequencies; and to both."""
    places = np.arange(_SIDE)
    centred = (_DOWN + 1j * _ACROSS) * _SIDE / 2
    sources = np.array(
        [(centred - complex(*move)) * 1j ** (turn / 90) for turn, move in _POSES], np.complex64
    )
    sources = np.concatenate([sources, sources.conj()])
    down, across = (
        np.maximum(0, 1 - abs(np.clip(s + places.mean(), 0, _SIDE - 1) - places[:, None, None]))
        for s in (sources.real, sources.imag)
    )
    bilinear = down.astype(np.float32)[:, None] * across.astype(np.float32)
    views = _weighted(bilinear.reshape(-1, _SIDE**2))
    waves = np.cos(np.pi / _SIDE * np.outer(places + 0.5, range(_FREQUENCIES)))
    waves /= np.linalg.norm(waves, axis=0)
    low = np.kron(waves, waves).astype(np.float32)
    return views.reshape(_SIDE**2, -1), low, (views @ low).reshape(_SIDE**2, -1)


def _weighted(small: np.ndarray) -> np.ndarray:
    """Thumbnails less their means, in the window."""
    centred = small - (small @ (_WINDOW**2 / np.sum(_WINDOW**2)))[:, None]
    return np.multiply(centred, _WINDOW, out=centred)


def _length(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("...i,...i", vectors, vectors))


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (_length(vectors)[..., None] + 1e-2)


def _tangent_distance(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Between (..., d) unit thumbnails: what no small affine move or slope of light explains."""
    mean = ((first + second) / _WINDOW).reshape(-1, _SIDE, _SIDE)
    changes = np.stack([*np.gradient(mean, axis=(1, 2)), np.full_like(mean, 1 / _SIDE)], axis=1)
    ramps = np.stack([_WINDOW, _WINDOW * _DOWN, _WINDOW * _ACROSS])
    tangents = (changes.reshape(-1, 3, 1, _SIDE**2) * ramps).reshape(-1, 9, _SIDE**2)
    difference = (first - second).reshape(-1, 1, _SIDE**2)
    gram = tangents @ tangents.mT + 1e-3 * np.eye(9, dtype=np.float32)
    amounts = np.linalg.solve(gram, tangents @ difference.mT)
    return _length(difference - amounts.mT @ tangents).reshape(first.shape[:-1])
