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
_RAMPS = np.stack([_WINDOW, _WINDOW * _DOWN, _WINDOW * _ACROSS])
_RAMP_PAIRS = (_RAMPS[:, None] * _RAMPS).reshape(9, -1)
_SLOPE = np.asarray(np.gradient(np.eye(_SIDE), axis=0), np.float32)
_LIGHT = np.full((1, _SIDE**2), 1 / _SIDE, np.float32)
_RIDGE = 1e-3


@dataclass(frozen=True, eq=False)
class Neighbours:
    """For each of `rows`, the (len(rows), COUNT) `nearest` rows and their `distances`, ascending.

    Where a class has too few images, the row itself fills the rest, at an infinite distance.
    """

    rows: np.ndarray
    nearest: np.ndarray
    distances: np.ndarray


def thumbnails(images: np.ndarray, rows: np.ndarray | None = None) -> np.ndarray:
    """(n, d) floats for the images, or for those at `rows`: each grey, shrunk, blurred and flat."""
    rows, (h, w) = np.arange(len(images)) if rows is None else rows, images.shape[1:3]
    down, across = _shrinking(h), _shrinking(w).T
    small = np.empty((len(rows), _SIDE, _SIDE), np.float32)
    for part in cores.slices(len(rows), 1 + 2**17 // (h * w)):
        narrow = grey_of(images[rows[part]]).reshape(-1, w).astype(np.float32) @ across
        np.matmul(down, narrow.reshape(-1, h, _SIDE), out=small[part])
    return small.reshape(len(rows), -1)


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
    others = _weighted(small)
    tones = np.log(abs(small).mean(axis=1) + 5), np.log(_length(others) / _SIDE + 3)
    coarse, others = _unit(others @ _operators()[1]), _unit(others)
    found, distances = [], []
    for block in cores.slices(len(rows), 512):
        some = rows[block]
        parts = (
            _candidates(small, coarse, tones, some[p], count) for p in cores.slices(len(some), 64)
        )
        chosen, poses, stretch = map(np.concatenate, zip(*parts, strict=True))
        views, which = _posed(small[some], poses)
        apart = _tangent_distance(views, which.ravel(), others, chosen.ravel())
        apart = apart.reshape(chosen.shape) * stretch
        order = apart.argsort(axis=1, kind="stable")
        found.append(np.take_along_axis(chosen, order, 1))
        distances.append(np.take_along_axis(apart, order, 1))
    return np.concatenate(found), np.concatenate(distances)


def _candidates(
    small: np.ndarray,
    coarse: np.ndarray,
    tones: tuple[np.ndarray, ...],
    rows: np.ndarray,
    count: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """(len(rows), count) others that seem near, the pose that matches each, and its stretch."""
    cores.stop_if_abandoned()
    each, columns = np.arange(len(rows))[:, None], np.ascontiguousarray(coarse.T)
    stretch = 1 + _TONE * np.sqrt(sum((tone[rows, None] - tone) ** 2 for tone in tones))
    views = _unit((small[rows] @ _operators()[2]).reshape(len(rows), -1, coarse.shape[1]))
    rough = (1.001 - np.array([(view @ columns).max(axis=0) for view in views])) * stretch**2
    rough[each, rows[:, None]] = np.inf
    chosen = np.argpartition(rough, count - 1)[:, :count]
    return chosen, (coarse[chosen] @ views.mT).argmax(axis=2), stretch[each, chosen]


def _posed(small: np.ndarray, poses: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Unit views of each thumbnail in the poses of its row, and which view is for which pose."""
    posing, each = _operators()[0], np.arange(len(small))[:, None]
    wanted = np.zeros((len(posing), len(small)), bool)
    wanted[poses, each] = True
    views = np.concatenate([small[rows] @ pose for rows, pose in zip(wanted, posing, strict=True)])
    return _unit(views), wanted.cumsum().reshape(wanted.shape)[poses, each] - 1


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
    each = np.ascontiguousarray(views.reshape(_SIDE**2, -1, _SIDE**2).swapaxes(0, 1))
    return each, low, (views @ low).reshape(_SIDE**2, -1)


def _weighted(small: np.ndarray) -> np.ndarray:
    """Thumbnails less their means, in the window."""
    centred = small - (small @ (_WINDOW**2 / np.sum(_WINDOW**2)))[:, None]
    return np.multiply(centred, _WINDOW, out=centred)


def _length(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.vecdot(vectors, vectors))


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors * (1 / (_length(vectors)[..., None] + 1e-2))


def _tangent_distance(
    firsts: np.ndarray, first: np.ndarray, seconds: np.ndarray, second: np.ndarray
) -> np.ndarray:
    """Between the unit thumbnails `firsts[first]` and `seconds[second]`.

    It is what no small affine move or slope of light explains. There are nine tangents: the two
    slopes of the pair's mean, and a constant, each times three ramps. They are never formed,
    since products with the ramps give all that least squares needs.
    """
    blocks, whole = np.empty((3, 3, 10, len(first)), np.float32), np.empty(len(first), np.float32)
    for part in cores.slices(len(first), 192):
        a, b = firsts[first[part]], seconds[second[part]]
        mean, difference = ((a + b) * (1 / _WINDOW)).reshape(-1, _SIDE, _SIDE), a - b
        slopes = _SLOPE @ mean, mean.reshape(-1, _SIDE) @ _SLOPE.T
        changes = [*(slope.reshape(a.shape) for slope in slopes), _LIGHT]
        whole[part], own = np.vecdot(difference, difference), blocks[..., part]
        for i, one in enumerate(changes):
            own[i, :, 9] = _RAMPS @ (one * difference).T
            for j, other in enumerate(changes[: i + 1]):
                block = (_RAMP_PAIRS @ (one * other).T).reshape(3, 3, -1)
                own[i, :, 3 * j : 3 * j + 3] = own[j, :, 3 * i : 3 * i + 3] = block
    system = blocks.reshape(9, 10, -1)
    system[range(9), range(9)] += _RIDGE
    wanted = system[:, 9].copy()
    for at in range(9):  # Gauss-Jordan on all pairs at once; LAPACK would take them one by one.
        row = system[at, at + 1 :] / system[at, at]
        system[:, at + 1 :] -= system[:, at, None] * row
        system[at, at + 1 :] = row
    amounts = system[:, 9]
    left = whole - ((wanted + _RIDGE * amounts) * amounts).sum(axis=0)
    return np.sqrt(np.maximum(left, 0))
