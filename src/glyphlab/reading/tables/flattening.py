"""Undoing a page's tilt, perspective and bend, from the directions in which its marks line up."""

from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np

_SIDES = 800, 300  # Pixels. Rules show on the larger page, and columns of words on the smaller.
_PATCH = 192
_ANGLES = np.radians(np.arange(0, 180, 0.5))
_STEP = 16  # Pixels between the nodes of a warp.


@dataclass(frozen=True, eq=False)
class Warp:
    """(rows, columns, 2) `nodes`: the x and y on the page of evenly spaced points of a flat one."""

    nodes: np.ndarray

    def flatten(self, image: np.ndarray) -> np.ndarray:
        places = cv2.resize(self.nodes, None, fx=_STEP, fy=_STEP, interpolation=cv2.INTER_LINEAR)
        usual = np.median(image[::16, ::16], axis=(0, 1)).tolist()  # For what lies off the page.
        return cv2.remap(image, places, None, cv2.INTER_LINEAR, borderValue=usual)

    def on_page(self, points: np.ndarray) -> np.ndarray:
        """(..., 2) x and y on the page, for those on the flat one."""
        return _sample(self.nodes, (points + 0.5) / _STEP - 0.5)


def find_warp(darkness: np.ndarray) -> Warp:
    """Rules, lines of writing and columns all become level or upright."""
    first = _estimate(darkness, 0.04)
    # What is nearly straight lines up over a greater length, and so shows its angle better.
    second = _estimate(first.flatten(darkness), 0)
    return Warp(first.on_page(second.nodes).astype(np.float32))


def _estimate(darkness: np.ndarray, margin: float) -> Warp:
    size = np.array(darkness.shape[::-1])
    measured = [_line_energies(darkness, side / size.max()) for side in _SIDES]
    centres, energies = map(np.vstack, zip(*measured, strict=True))
    both_ways = np.tile(energies.sum(axis=0).reshape(2, -1).sum(axis=0), 3)
    both_ways = np.convolve(both_ways, np.hanning(11), "same")
    tilt = (_ANGLES[both_ways[180:360].argmax()] + np.pi / 4) % (np.pi / 2) - np.pi / 4
    rotation = np.array([[np.cos(tilt), -np.sin(tilt)], [np.sin(tilt), np.cos(tilt)]])
    # From here on, places are turned by the tilt, and count from the middle in page lengths.
    centres = (centres - size / 2) @ rotation / size.max()
    reach = np.ceil((np.abs(rotation) @ size) * (0.5 + margin) / _STEP)
    xs, ys = (np.arange(-half, half + 1) * _STEP / size.max() for half in reach)
    even = np.stack(np.meshgrid(xs, ys), axis=-1)
    rows = _streamlines(_slopes(centres, energies, tilt, even))
    columns = _streamlines(-_slopes(centres, energies, tilt + np.pi / 2, even).T).T
    own = np.stack(np.meshgrid(np.arange(len(xs)), np.arange(len(ys))), axis=-1).astype(float)
    x, y = own[..., 0], own[..., 1]
    for _ in range(6):  # To where each row's streamline meets each column's.
        y = _sample(rows, np.stack([x, own[..., 1]], axis=-1))
        x = _sample(columns, np.stack([own[..., 0], y], axis=-1))
    nodes = (np.stack([x, y], axis=-1) - reach) * _STEP @ rotation.T + size / 2
    return Warp(nodes.astype(np.float32))


def _line_energies(darkness: np.ndarray, scale: float) -> tuple[np.ndarray, np.ndarray]:
    """Each patch's middle, and how well its marks line up at each of the angles.

    By the Fourier slice theorem, that is the power along a ray of the patch's spectrum.
    """
    darkness = cv2.resize(darkness, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    half, padded = _PATCH // 2, 256
    smooth = cv2.GaussianBlur(darkness.astype(np.float32), None, 1)
    # Only the crests of the marks count: a blurred or thick line would give a blurred angle.
    page = np.pad(np.sqrt(np.maximum(smooth - cv2.blur(smooth, (7, 7)) - 0.2, 0)), half)
    window = cv2.createHanningWindow((_PATCH, _PATCH), cv2.CV_32F)
    radii = np.arange(0.08 * padded, 0.35 * padded, dtype=np.float32)
    rays = [
        (np.outer(part, radii) % padded).astype(np.float32)
        for part in (-np.sin(_ANGLES), np.cos(_ANGLES))
    ]
    centres = list(product(*(range(half // 3, side, 64) for side in darkness.shape[::-1])))
    energies = np.zeros((len(centres), len(_ANGLES)), np.float32)
    patch = np.zeros((padded, padded), np.float32)
    for energy, (x, y) in zip(energies, centres, strict=True):
        patch[:_PATCH, :_PATCH] = page[y : y + _PATCH, x : x + _PATCH] * window
        spectrum = cv2.dft(patch, flags=cv2.DFT_COMPLEX_OUTPUT) ** 2
        power = spectrum[..., 0] + spectrum[..., 1]
        energy[:] = cv2.remap(power, *rays, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP) @ radii
    # Slanted strokes give a broad hump. Only what is in line gives a narrow peak.
    humps = cv2.blur(np.tile(energies, 3), (31, 1))[:, len(_ANGLES) : -len(_ANGLES)]
    peaks = np.maximum(energies - humps, 0)
    return np.array(centres) / scale, peaks / (humps + humps.mean() + 1e-6)


def _slopes(
    centres: np.ndarray, energies: np.ndarray, angle: float, places: np.ndarray
) -> np.ndarray:
    """At `places`, the slope against `angle` of the lines that run roughly that way.

    A Gaussian process is fitted to each patch's peak, which is sought ever closer to the last fit.
    """
    offsets = (_ANGLES - angle + np.pi / 2) % np.pi - np.pi / 2
    fitted = np.zeros(len(centres))
    for leeway, bend in ((12, 0), (6, 0), (4, 0.02), (3, 0.02), (2, 0.02)):
        near = np.exp(-0.5 * ((offsets - fitted[:, None]) / np.radians(leeway)) ** 2) * energies
        around = (near.argmax(axis=1)[:, None] + np.arange(-2, 3)) % len(offsets)
        shares = np.take_along_axis(energies, around, axis=1) ** 2 + 1e-12
        found = np.average(offsets[around], axis=1, weights=shares)
        trust = near.max(axis=1) / max(np.quantile(near.max(axis=1), 0.9), 1)
        noise = (np.radians(leeway) / 6) ** 2 / (trust.clip(1e-3, 1) ** 2)
        covariance = _covariance(centres, centres, bend)
        weights = np.linalg.solve(covariance + np.diag(noise), found)
        fitted = covariance @ weights
    coarse = cv2.resize(np.ascontiguousarray(places), (48, 48))
    angles = (_covariance(coarse.reshape(-1, 2), centres, bend) @ weights).reshape(48, 48)
    return np.tan(cv2.resize(angles, places.shape[1::-1]).clip(-0.6, 0.6))


def _covariance(a: np.ndarray, b: np.ndarray, bend: float) -> np.ndarray:
    """Perspective changes the angle evenly over the page, and a bend does so locally."""
    products = a @ b.T
    distances = (a**2).sum(axis=1)[:, None] + (b**2).sum(axis=1) - 2 * products
    return 0.01 + 0.02 * products + bend**2 * np.exp(-distances / (2 * 0.15**2))


def _streamlines(slopes: np.ndarray) -> np.ndarray:
    """[i, j]: the row at column j of the line that follows the slopes from row i in the middle."""
    rows, middle = np.arange(len(slopes)), slopes.shape[1] // 2
    lines = np.empty_like(slopes)
    lines[:, middle] = rows
    for step, end in ((1, slopes.shape[1] - 1), (-1, 0)):
        for at in range(middle, end, step):
            between = (slopes[:, at] + slopes[:, at + step]) / 2
            lines[:, at + step] = lines[:, at] + step * np.interp(lines[:, at], rows, between)
    return lines


def _sample(values: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Bilinear, at (..., 2) x and y. OpenCV's remap rounds places too coarsely for this."""
    low = np.floor(points).clip(0, np.array(values.shape[1::-1]) - 2).astype(int)
    (x, y), (dx, dy) = np.moveaxis(low, -1, 0), np.moveaxis(points - low, -1, 0)
    if values.ndim == 3:
        dx, dy = dx[..., None], dy[..., None]
    above, below = (values[row, x] * (1 - dx) + values[row, x + 1] * dx for row in (y, y + 1))
    return above * (1 - dy) + below * dy
