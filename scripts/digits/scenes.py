"""Pictures of written numbers on paper, with the ink of each digit known."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from scripts.digits import strokes


@dataclass
class Scene:
    """`inks` is (digits, h, w). `extras` is the rest: dots, dashes and joining strokes."""

    digits: list[int]
    inks: np.ndarray
    extras: np.ndarray

    @property
    def ink(self):
        return np.maximum(self.inks.max(axis=0), self.extras)


def compose(writer, count, crowding):
    """A row of digits. With `crowding` near 0 they stand apart; near 1, many touch."""
    rng, height = writer.rng, writer.height
    digits = rng.integers(10, size=count)
    if rng.random() < 0.3:
        digits[rng.integers(count) + 1 :] = 0  # Amounts are often round.
    zeros = rng.uniform(0.55, 1) if rng.random() < 0.3 else 1
    inks = np.zeros((count + 1, int(3.4 * height), int((3.2 * count + 5) * height)), np.float32)
    extras, climb = inks[-1], rng.normal(0, 0.04)
    reach = np.full(inks.shape[1], -np.inf)  # The rightmost ink so far, in each row.
    right, last = int(0.5 * height), None
    for at, digit in enumerate(digits):
        ink = writer.write(digit, np.exp(rng.normal(0, 0.09)) * (zeros if digit == 0 else 1))
        ink = ink[: int(1.8 * height), : int(2.2 * height)]
        base = height * np.clip(2.2 + rng.normal(0, 0.06) + climb * at, 1.85, 2.7)
        top = int(base - (len(ink) + min(len(ink), height)) / 2)
        gap = height * rng.normal(0.4 - 0.38 * crowding, 0.07)
        if at and (count - at) % 3 == 0 and rng.random() < 0.25:
            gap = max(gap, 0) + 0.3 * height
            _stop(extras, writer, right + gap / 2 - writer.slant * height / 2, base)
        starts = np.where((ink > 0.5).any(axis=1), (ink > 0.5).argmax(axis=1), np.inf)
        touching = np.max(reach[top : top + len(ink)] - starts)
        left = int(max(max(touching, right - 0.45 * height) + max(gap, -0.12 * height), 2))
        inks[at, top : top + len(ink), left : left + ink.shape[1]] = ink
        here = np.array([left, top, left + ink.shape[1], top + len(ink)])
        if at and digits[at - 1] in (0, 5) and digit == 0 and rng.random() < 0.5 * crowding:
            _join(extras, writer, inks[at - 1], inks[at], last, here)
        ends = np.where(starts < np.inf, here[2] - (ink[:, ::-1] > 0.5).argmax(axis=1), -np.inf)
        np.maximum(reach[top : top + len(ink)], ends, out=reach[top : top + len(ink)])
        right, last = max(right, here[2]), here
    if rng.random() < 0.3:
        _stop(extras, writer, right + 0.15 * height, base)
    if rng.random() < 0.25:
        start = np.array(
            [right + rng.uniform(0.1, 0.5) * height, base - rng.uniform(0, 0.5) * height]
        )
        dash = np.array(
            [start, start + height * np.array([rng.uniform(0.3, 1), rng.normal(-0.05, 0.08)])]
        )
        for lift in range(1 + (rng.random() < 0.25)):
            _stroke(extras, writer, dash - [0, 0.22 * height * lift])
    rows, columns = (np.flatnonzero(inks.any(axis=(0, axis))) for axis in (2, 1))
    inks = inks[:, rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    margins = (rng.uniform(0.05, 0.5, (2, 2)) * height).astype(int)
    inks = np.pad(inks, [(0, 0), *margins])
    return Scene(digits.tolist(), inks[:-1], inks[-1])


def _stop(canvas, writer, x, y):
    """A full stop or a comma."""
    length = writer.height * writer.rng.choice([0.03, 0.08, 0.25])
    _stroke(
        canvas, writer, np.array([[x, y - 0.08 * writer.height], [x - 0.4 * length, y + length]])
    )


def _join(canvas, writer, first, second, first_box, second_box):
    """The pen goes from the top of one digit to the next without lifting."""
    ends = []
    for ink, (_, top, _, bottom), side in ((first, first_box, -1), (second, second_box, 0)):
        row = int(top + (bottom - top) * writer.rng.uniform(0.05, 0.25))
        if not len(columns := np.flatnonzero(ink[row] > 0.3)):
            return
        ends.append([columns[side], row])
    sag = np.mean(ends, axis=0) + np.array([0, writer.height * writer.rng.normal(0.02, 0.04)])
    _stroke(canvas, writer, np.array([ends[0], sag, ends[1]]))


def _stroke(canvas, writer, points):
    curve = strokes.smooth(points.astype(float))
    ink = strokes.draw([curve], 1, writer.pen)
    left, top = np.maximum(curve.min(axis=0) - writer.pen, 0).astype(int)
    place = canvas[top : top + len(ink), left : left + ink.shape[1]]
    np.maximum(place, ink[: len(place), : place.shape[1]], out=place)


def photograph(ink, rng):
    """Dark ink on paper, as bytes, with uneven pressure, shading, blur, grain and printed lines."""
    h, w = ink.shape
    y, x = np.ogrid[:h, :w]

    def waves(length):
        turns, phases = rng.normal(0, 1 / length, (3, 2)), rng.uniform(0, 6.3, 3)
        return sum(np.sin(a * x + b * y + p) for (a, b), p in zip(turns, phases, strict=True)) / 3

    strength = rng.uniform(0.35, 0.9)
    shade = ink * strength * (1 - rng.uniform(0, 0.6) * (0.5 + 0.5 * waves(h / 8)))
    if rng.random() < 0.3 and w > 1.5 * h:
        line = np.abs(y - h * rng.uniform(0.8, 0.97) - rng.normal(0, 0.015) * (x - w / 2))
        shade = np.maximum(
            shade, np.clip(rng.uniform(0.9, 1.5) - line, 0, 1) * strength * rng.uniform(0.3, 1)
        )
    if rng.random() < 0.25:  # The fine pattern of a cheque or a banknote.
        pattern = np.sin(rng.normal(0, 0.6) * x + rng.normal(0, 0.6) * y + 6 * waves(h))
        shade += (1 - shade) * pattern.clip(0) ** 2 * strength * rng.uniform(0.05, 0.22)
    paper = rng.uniform(130, 235) * (1 + rng.uniform(0, 0.15) * waves(w / 3))
    picture = ndimage.gaussian_filter(paper * (1 - shade), rng.uniform(0.2, 0.9))
    return (picture + rng.normal(0, rng.uniform(0.5, 5), ink.shape)).clip(0, 255).astype(np.uint8)
