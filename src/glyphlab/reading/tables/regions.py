"""Where the tables on a page may be: where rules cross, and where writing stands in columns."""

from collections.abc import Iterator
from itertools import pairwise

import cv2
import numpy as np

from glyphlab.reading.tables.layout import WORD_GAP, lines_of, stretches
from glyphlab.reading.tables.marks import bridged, coverage, runs, widened
from glyphlab.reading.tables.sheet import Ruling, Sheet, Span, Writing

Region = tuple[Span, Span]  # From left to right, and from top to bottom.

_MOST_SEEDS, _MOST_ROUNDS = 60, 6
_PROSE = 15  # Symbols. A longer run of writing is no cell of a table without rules.


def ruled_regions(page: Sheet) -> list[Region]:
    """Those with the most rules first. Each grows from two rules that cross."""
    slack = page.size // 3
    pieces = []
    for mask in (widened(page.level.mask, slack, 1), widened(page.upright.mask.T, 1, slack)):
        pieces.append(cv2.connectedComponentsWithStats(mask)[1:3])
    (level, across), (upright, down) = pieces
    y, x = np.nonzero((level[::2, ::2] > 0) & (upright[::2, ::2] > 0))
    pairs = np.unique(level[2 * y, 2 * x].astype(np.int64) * len(down) + upright[2 * y, 2 * x])
    a, b = across[pairs // len(down)], down[pairs % len(down)]
    seeds = np.column_stack([a[:, 0], b[:, 1], a[:, 0] + a[:, 2], b[:, 1] + b[:, 3]])
    seeds = seeds[np.argsort(-a[:, 2] * b[:, 3], kind="stable")]
    found: dict[Region, int] = {}
    seen: set[Region] = set()
    for _ in range(_MOST_SEEDS):
        if not len(seeds):
            break
        left, top, right, bottom = seeds[0].tolist()
        seeds = seeds[_overlaps(seeds, seeds[0]) < 0.8]
        if region := settled(page, ((left, right), (top, bottom)), seen):
            (left, right), (top, bottom) = xs, ys = region
            rows, columns = page.level.lanes(xs, ys), page.upright.lanes(ys, xs)
            fewer, more = sorted((len(rows), len(columns)))
            # Strokes that meet a rule look like short rules, so a small grid must be a closed one.
            is_large = min(right - left, bottom - top) > 6 * page.size
            is_closed = _closes(rows, ys) and _closes(columns, xs)
            if more > 2 and (is_large or is_closed or fewer > 3):
                found[region] = fewer * more
            if fewer > 3:  # No frame, so it holds no other table.
                inside = (seeds[:, :2] > [left - page.size, top - page.size]).all(axis=1)
                inside &= (seeds[:, 2:] < [right + page.size, bottom + page.size]).all(axis=1)
                seeds = seeds[~inside]
    return sorted(found, key=lambda region: -found[region])


def _closes(lanes: np.ndarray, span: Span) -> bool:
    return len(lanes) > 1 and lanes[-1, 1] - lanes[0, 0] > 0.9 * (span[1] - span[0])


def _overlaps(boxes: np.ndarray, box: np.ndarray) -> np.ndarray:
    """Intersection over union, of boxes given as left, top, right and bottom."""
    shared = np.minimum(boxes[:, 2:], box[2:]) - np.maximum(boxes[:, :2], box[:2])
    both = shared.clip(0).prod(axis=1)
    return both / ((boxes[:, 2:] - boxes[:, :2]).prod(axis=1) + np.prod(box[2:] - box[:2]) - both)


def settled(page: Sheet, region: Region, seen: set[Region]) -> Region | None:
    """A table is as wide as most of its level rules, and as high as most of its upright ones.

    There is none if the search comes to a box that another has `seen`, and so has its end.
    """
    earlier, (xs, ys) = set(seen), region
    for _ in range(_MOST_ROUNDS):
        wide = _reach(page, xs, ys, False)
        high = _reach(page.T, ys, wide or xs, False)
        if (wide, high) == (xs, ys):
            # Only now do the outer rules alone count: before, they may have been a frame's.
            return _reach(page, xs, ys, True) or xs, _reach(page.T, ys, xs, True) or ys
        if (region := (wide or xs, high or ys)) in earlier or region == (xs, ys):
            return None
        seen.add(region)
        xs, ys = region
    return region


def _reach(page: Sheet, xs: Span, ys: Span, by_outer_rules: bool) -> Span | None:
    if not len(lanes := page.level.lanes(xs, ys, 0.4)):
        return None
    strengths = np.array([_strength(page.level, lane, xs) for lane in lanes])
    # Small print and hatching give lines at every height, and a table has them in its lanes only.
    between = np.flatnonzero(coverage(lanes, lanes[-1, 1])[lanes[0, 0] :] == 0) + lanes[0, 0]
    anywhere = page.level.near[between[:: max(len(between) // 100, 1)]]
    present = (strengths > 0.3).mean(axis=0)
    ruled = (present - anywhere.sum(axis=0) / max(len(anywhere), 1) >= 0.45) | (present > 0.85)
    # Faint rules fade here and there.
    ruled |= (present >= 0.3) & (bridged(ruled[None].view(np.uint8), 2 * page.size)[0] > 0)
    if by_outer_rules and len(lanes) > 2:
        both = np.minimum(strengths[0], strengths[-1]) > 0.6
        crossed = page.upright.lanes(ys, (0, len(ruled)))
        for left, right in pairwise(crossed):
            inside = page.darkness[lanes[0, 1] : lanes[-1, 0], left[1] : right[0]]
            band = slice(int(left.mean()), int(right.mean()))
            if not ruled[band].all() and both[band].mean() > 0.9 and _holds_one_line(inside, page):
                ruled[band] = True
    if not len(spans := runs(ruled, page.size // 3 if len(lanes) > 3 else 3 * page.size)):
        return None
    left, right = spans[(spans[:, 1].clip(*xs) - spans[:, 0].clip(*xs)).argmax()].tolist()
    if len(lanes) <= 3:  # So few may well be broken, so the rules that they cross have a say.
        crossed = page.upright.lanes(ys, xs)
        left, right = int(crossed.min(initial=left)), int(crossed.max(initial=right))
    return left, right


def _strength(ruling: Ruling, lane: np.ndarray, xs: Span) -> np.ndarray:
    """How dark a lane's rule is at each place, as a share of what is usual between `xs`."""
    darkness = (ruling.lasting[slice(*lane)] * ruling.mask[slice(*lane)]).max(axis=0)
    own = darkness[slice(*xs)]
    return darkness / np.median(own[own > 0] if own.any() else 255)


def _holds_one_line(band: np.ndarray, page: Sheet) -> bool:
    """Whether an upright band is like a merged cell, as opposed to a margin or other print."""
    inked = np.sum(band > page.darkness[::4, ::4].max() / 2, axis=0) > page.size / 2
    return page.size / 2 < inked.sum() < 2.5 * page.size


def aligned_regions(writing: Writing, upright: Ruling) -> Iterator[Region]:
    """Runs of lines whose words keep to the same columns. Each grows from its fullest line."""
    size, words = writing.size, _words(writing, upright)
    is_prose = words[:, 2] - words[:, 0] > _PROSE * size
    spans = lines_of(words[~is_prose], size)
    middles = words[:, 1::2].mean(axis=1)
    lines = [words[~is_prose & (middles >= top) & (middles < bottom)] for top, bottom in spans]
    heights, free = spans.mean(axis=1), np.ones(len(lines), bool)
    for seed in sorted(range(len(lines)), key=lambda at: -len(lines[at])):
        if not free[seed] or len(lines[seed]) < 2 or len(lines) < 3:
            continue
        pitch = np.sort(np.abs(heights - heights[seed]))[2] / 1.5
        barriers = middles[_spanned(words, lines[seed]) > 1]
        ends = [seed, seed]
        for side, step in enumerate((-1, 1)):
            while 0 <= (at := ends[side] + step) < len(lines) and free[at]:
                low, high = sorted((heights[at] + step * size / 2, heights[at - step]))
                if high - low > 3.5 * pitch or ((barriers > low) & (barriers < high)).any():
                    break
                ends[side] = at
        first, last = _without_captions(lines, heights, *ends)
        if sum(len(line) > 1 for line in lines[first : last + 1]) >= max(3, (last - first) / 2):
            free[first : last + 1] = False
            own = np.vstack(lines[first : last + 1])
            left, top = np.maximum(own[:, :2].min(axis=0) - size // 2, 0).tolist()
            right, bottom = (own[:, 2:].max(axis=0) + size // 2).tolist()
            yield (left, right), (top, bottom)


def _words(page: Writing, upright: Ruling) -> np.ndarray:
    """(n, 4) boxes of the runs of symbols. An upright rule ends one, even where it is broken."""
    reach, mask = int(WORD_GAP * page.size / 2), np.zeros(page.ink.shape, np.uint8)
    glyphs, quarter = page.glyphs, page.size // 4
    middles = glyphs + np.outer((glyphs[:, 3] - glyphs[:, 1]) // 4, [0, 1, 0, -1])
    parts = np.vstack([middles, page.signs + np.array([0, -quarter, 0, quarter])])
    for left, top, right, bottom in (parts + np.array([-reach, 0, reach, 0])).clip(0).tolist():
        mask[top:bottom, left:right] = 1
    rules = bridged(widened(upright.mask, 0, 1), 6 * page.size).T
    struck = [
        rules[(top + bottom) // 2, left + 2 : right - 2].any()
        for left, top, right, bottom in glyphs
    ]
    if sum(struck) < 0.3 * len(glyphs):  # Otherwise it is graph paper.
        mask &= 1 - rules
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask)
    x, y = ((glyphs[:, :2] + glyphs[:, 2:]) // 2).T
    left, top, width, height = stats[np.setdiff1d(labels[y, x], 0), :4].T
    inset = np.minimum(reach, width // 3)
    return np.column_stack(
        [left + inset, top - quarter, left + width - inset, top + height + quarter]
    )


def _spanned(words: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """How many of the columns each word reaches into."""
    return ((words[:, :1] < columns[:, 2]) & (words[:, 2:3] > columns[:, 0])).sum(axis=1)


def _without_captions(lines: list[np.ndarray], heights: np.ndarray, first: int, last: int) -> Span:
    """A line at either end is no row if it runs over the gutters, or is short and stands apart."""

    def is_caption(at: int, inward: int) -> bool:
        rows = lines[first : last + 1]
        spans = np.vstack(rows)[:, ::2]
        gutters = stretches(coverage(spans, spans.max())).ravel()[1:-1].reshape(-1, 2).mean(axis=1)
        crossed = ((lines[at][:, :1] < gutters) & (lines[at][:, 2:3] > gutters)).any(axis=0)
        pitch = np.median(np.diff(heights[first : last + 1]))
        is_short = len(lines[at]) <= max(np.median([len(row) for row in rows]) / 2, 1)
        is_apart = abs(heights[at + inward] - heights[at]) > 1.2 * pitch
        return crossed.sum() >= 0.4 * len(gutters) or (is_short and is_apart)

    while last - first > 2 and is_caption(first, 1):
        first += 1
    while last - first > 2 and is_caption(last, -1):
        last -= 1
    return first, last
