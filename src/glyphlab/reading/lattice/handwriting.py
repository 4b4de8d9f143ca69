"""Finding symbols written in ink: every run of neighbouring pieces that might be one."""

from dataclasses import dataclass

import numpy as np

from glyphlab.errors import GlyphlabError
from glyphlab.imaging.convention import Convention
from glyphlab.imaging.framing import frame
from glyphlab.imaging.ink import Mark, find_marks, joined
from glyphlab.reading.lattice.cutting import cut
from glyphlab.reading.lattice.decoding import Box, Edge, Lattice
from glyphlab.reading.lattice.lines import find_lines, slant

MOST_PIECES = 4000
_TOO_MANY = (
    f"The picture has over {MOST_PIECES:,} marks and parts of marks, which is the limit. Crop it "
    "to the writing, or divide it."
)
_LONGEST_RUN = 7

# Sizes are shares of the line's height. Costs are in nats, to be set against the model's doubt.
_SMALLEST, _FULL_SIZE, _WIDE, _WIDEST = 0.3, 0.62, 1.25, 2.0
_WIDEST_GAP, _TALLEST_SIGN = 0.35, 0.55
_SMALL_COST, _WIDE_COST, _GAP_COST = 18.0, 4.0, 12.0
_CUT_COST, _JOIN_COST = 0.9, 0.7
_PART_COST = 4.0  # For taking one bar of a sign such as = for a symbol.
_SKIP_COST = 3.0  # For a stroke as long as the line is high.


@dataclass(frozen=True)
class Piece:
    """A mark or a part of one. `left` and `right` are its ends once the slant is taken out."""

    mark: Mark
    whole: Mark
    left: float
    right: float
    cut_before: bool
    cut_after: bool


def find_writing(grey: np.ndarray, convention: Convention, with_signs: bool) -> Lattice:
    """The lines of a picture one after another, as one lattice."""
    lattice, runs = propose(grey, with_signs)
    lattice.images = [frame(run.ink, convention) for run in runs]
    return lattice


def propose(grey: np.ndarray, with_signs: bool = False) -> tuple[Lattice, list[Mark]]:
    """The lattice without its images, and the ink of each proposed symbol.

    `with_signs`, the model has a class for some small mark, so those are proposed too.
    """
    marks, factor = find_marks(grey)
    lattice = Lattice(spaced=True)
    runs: list[Mark] = []

    def box(mark: Mark) -> Box:
        x, y = mark.left * factor, mark.top * factor
        right, bottom = (
            min(mark.right * factor, grey.shape[1]),
            min(mark.bottom * factor, len(grey)),
        )
        return x, y, right - x, bottom - y

    if len(marks) > MOST_PIECES:
        raise GlyphlabError(_TOO_MANY)
    for number, (line, height) in enumerate(find_lines(marks) if marks else []):
        stroke = max(float(np.median([m.stroke for m in line[:9]])), 1.0)
        signs, tallest = _signs(line, height, stroke), min(max(m.height for m in line), height)
        lattice.signs += [(number, box(mark)) for mark in signs]
        readable = signs if with_signs else []
        pieces, first = _pieces(line, height, stroke, readable), lattice.end
        lattice.end += len(pieces)
        if lattice.end > MOST_PIECES:
            raise GlyphlabError(_TOO_MANY)
        for at, piece in enumerate(pieces):
            is_sign = piece.whole in readable
            cost = _skip_cost(piece, height, stroke, tallest) + _SKIP_COST * is_sign
            lattice.skips.append(Edge(first + at, first + at + 1, -cost, box(piece.mark)))
            for end in range(at + 1, min(at + _LONGEST_RUN, len(pieces)) + 1):
                run = joined([p.mark for p in pieces[at:end]])
                size, price = max(run.ink.shape) / height, _symbol_cost(pieces[at:end], height)
                if price is not None and (size >= _SMALLEST or is_sign):
                    lattice.smallness[len(runs)] = _SMALL_COST * max(_FULL_SIZE - size, 0)
                    beside = pieces[max(at - 1, 0) : at] + pieces[end : end + 1]
                    price += _PART_COST * any(_are_stacked(run, p.whole, height) for p in beside)
                    lattice.symbols.append(Edge(first + at, first + end, -price, box(run), number))
                    runs.append(run)
    return lattice, runs


def _pieces(line: list[Mark], height: float, stroke: float, signs: list[Mark]) -> list[Piece]:
    lean, base = slant(line), line[0].bottom
    pieces = []
    for whole in line:
        if max(whole.ink.shape) < 0.1 * height and whole not in signs:
            continue
        parts = cut(whole, height, lean, stroke)
        for at, part in enumerate(parts):
            y, x = np.nonzero(part.ink)
            upright = x + part.left + lean * (y + part.top - base)
            ends = upright.min(), upright.max() + 1
            pieces.append(Piece(part, whole, *ends, at > 0, at < len(parts) - 1))
    return sorted(pieces, key=lambda piece: piece.left + piece.right)


def _signs(line: list[Mark], height: float, stroke: float) -> list[Mark]:
    """The marks that are too low for symbols, yet as heavy as a touch of the same pen."""
    low = [m for m in line if m.height < _TALLEST_SIGN * height and m.mass > 0.4 * stroke**2]
    if not low:
        return []
    whole = joined(line)

    def is_broken_off(mark: Mark) -> bool:
        """Ink lies just above the end of a stroke that a ruled line or a skipping pen cut off."""
        top, left = mark.top - whole.top, mark.left - whole.left
        above = whole.ink[max(top - round(2 * stroke), 0) : top, left : left + mark.width]
        return bool(above.any(axis=0).mean() > 0.5)

    return [mark for mark in low if not is_broken_off(mark)]


def _are_stacked(bar: Mark, other: Mark, height: float) -> bool:
    """Whether two flat marks lie one over the other."""
    shared = min(bar.right, other.right) - max(bar.left, other.left)
    flat = max(bar.height, other.height) < _SMALLEST * height
    return flat and shared > 0.5 * max(bar.width, other.width)


def _skip_cost(piece: Piece, height: float, stroke: float, tallest: float) -> float:
    length = piece.mark.mass / stroke / height
    if piece.mark.height < _SMALLEST * tallest:
        length = min(length, 1.0) / 2  # A dot, a dash, or the line that joins two symbols.
    elif piece.mark.height > _FULL_SIZE * tallest:
        length *= 3  # Better a doubtful symbol than a missing one.
    return _SKIP_COST * length + _CUT_COST * (piece.cut_before + piece.cut_after)


def _symbol_cost(pieces: list[Piece], height: float) -> float | None:
    """None if the pieces cannot be one symbol."""
    reach, gap = pieces[0].right, 0.0
    for piece in pieces[1:]:
        gap, reach = max(gap, (piece.left - reach) / height), max(reach, piece.right)
    width = (reach - min(piece.left for piece in pieces)) / height
    if gap > _WIDEST_GAP or (width > _WIDEST and len(pieces) > 1):
        return None
    wholes = {piece.whole for piece in pieces}
    cuts = sum(p.cut_before + p.cut_after for p in pieces) - 2 * (len(pieces) - len(wholes))
    return (
        _WIDE_COST * max(width - _WIDE, 0)
        + _GAP_COST * gap
        + _CUT_COST * cuts
        + _JOIN_COST * (len(wholes) - 1)
    )
