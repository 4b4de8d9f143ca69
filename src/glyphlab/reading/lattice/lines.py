"""Sorting marks into lines of writing."""

import numpy as np

from glyphlab.imaging.ink import Mark, joined, usual_height

_SMALL = 0.45  # Of the usual height. Smaller marks join lines, but do not make them.
_LONG_DASH = 0.6  # Of the usual height.
_TALLEST_STACK = 15  # Strokes. Anything taller is two lines that nearly touch.
_SLANTS = np.linspace(-0.4, 1.0, 15)


def find_lines(marks: list[Mark]) -> list[tuple[list[Mark], float]]:
    """Each line's marks and height, from the top down. Specks far from any line are left out."""
    parts = {joined(stack): stack for stack in _stacks(marks)}
    lines = [([m for stack in line for m in parts[stack]], line) for line in _lines(list(parts))]
    return [(own, max(usual_height(line), _height_of_bars(own))) for own, line in lines]


def _height_of_bars(line: list[Mark]) -> float:
    """A line of nothing but bars, such as `= -`, is nearly as high as they are long."""
    if all(mark.width > 3 * mark.height and mark.height < 5 * mark.stroke for mark in line):
        return 0.8 * float(np.median([mark.width for mark in line]))
    return 0.0


def _stacks(marks: list[Mark]) -> list[list[Mark]]:
    """Marks that stand just above each other, as the segments of a display or a broken symbol."""
    stroke = float(np.median([mark.stroke for mark in marks[:9]]))
    top, bottom, left, right = np.array([(m.top, m.bottom, m.left, m.right) for m in marks]).T
    numbers, flat = np.arange(len(marks)), right - left > 3 * (bottom - top)
    for at, mark in enumerate(marks):
        below = np.abs(top - mark.bottom) < 1.3 * stroke
        below &= (bottom - mark.top < _TALLEST_STACK * stroke) & (bottom > mark.bottom)
        if flat[at]:  # The two bars of an equals sign.
            below |= flat & (top > mark.bottom) & (top - mark.bottom < 0.6 * mark.width)
        below &= (left < mark.right + stroke / 2) & (right > mark.left - stroke / 2)
        if below.any():
            numbers[np.isin(numbers, numbers[below])] = numbers[at]
    stacks: dict[int, list[Mark]] = {}
    for number, mark in zip(numbers.tolist(), marks, strict=True):
        stacks.setdefault(number, []).append(mark)
    return list(stacks.values())


def _lines(marks: list[Mark]) -> list[list[Mark]]:
    height = usual_height(marks)
    lines: list[list[Mark]] = []
    # Following each line from left to right lets it climb or sink.
    for mark in sorted((m for m in marks if m.height >= _SMALL * height), key=lambda m: m.left):
        shares = [_overlap(mark, line[-3:]) for line in lines]
        if max(shares, default=0) > 0.4:
            lines[int(np.argmax(shares))].append(mark)
        else:
            lines.append([mark])
    lines = _mended(lines, height)
    large = [(mark, at) for at, line in enumerate(lines) for mark in line]
    boxes = np.array([(m.top, m.bottom, m.left, m.right) for m, _ in large]).T

    def distances(mark: Mark) -> np.ndarray:
        down = np.maximum(boxes[0] - mark.bottom, mark.top - boxes[1]).clip(0)
        across = np.maximum(boxes[2] - mark.right, mark.left - boxes[3]).clip(0)
        return 4 * down + across

    small = (m for m in marks if m.height < _SMALL * height)
    for mark in sorted(small, key=lambda m: distances(m).min()):
        if (found := distances(mark)).min() < 1.5 * height:
            nearest = int(found.argmin())
            lines[large[nearest][1]].append(mark)
            if mark.width > _LONG_DASH * height:  # It may be a symbol, with others beyond it.
                boxes[2:, nearest] = (
                    min(boxes[2, nearest], mark.left),
                    max(boxes[3, nearest], mark.right),
                )
    return sorted(lines, key=lambda line: np.median([m.top + m.bottom for m in line]))


def _overlap(mark: Mark, others: list[Mark]) -> float:
    """The share of the shorter one's height that `mark` has in common with the others."""
    shares = [
        (min(mark.bottom, other.bottom) - max(mark.top, other.top)) / min(mark.height, other.height)
        for other in others
    ]
    return (max(shares) + sum(shares) / len(shares)) / 2


def _mended(lines: list[list[Mark]], height: float) -> list[list[Mark]]:
    """A mark alone on its line may be part of a broken symbol, or stand a little out of line."""
    for line in [line for line in lines if len(line) == 1]:
        if len(line) > 1:
            continue  # It has gained a mark meanwhile.
        mark, others = line[0], [(m, other) for other in lines if other is not line for m in other]
        if not others:
            break
        nearest, home = min(others, key=lambda pair: mark.distance(pair[0]))
        together = max(mark.bottom, nearest.bottom) - min(mark.top, nearest.top)
        beside = _overlap(mark, [nearest]) > 0.15 and together < 2 * height
        widest = max(mark.width, nearest.width)
        close = mark.distance(nearest) < 0.15 * height
        if beside or (
            close and together < max(1.5 * height, 1.9 * widest if len(lines) == 2 else 0)
        ):
            home.append(mark)
            lines = [other for other in lines if other is not line]
    return lines


def slant(line: list[Mark]) -> float:
    """How far the writing leans to the right for each pixel of height."""
    sharpness = np.zeros(len(_SLANTS))
    for mark in sorted(line, key=lambda m: -m.height)[:12]:
        step = 1 + mark.height // 40
        y, x = np.nonzero(mark.ink[::step, ::step] > 0.5)
        if len(y):
            columns = (x + _SLANTS[:, None] * y + 0.5 * mark.height).astype(int)
            for at, places in enumerate(columns):
                sharpness[at] += (np.bincount(places) ** 2).sum()
    return float(_SLANTS[np.argmax(sharpness * (1 - 0.05 * np.abs(_SLANTS)))])
