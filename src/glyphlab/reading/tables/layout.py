"""Where a table's rows and columns end: at its rules, or else in the gaps of its writing."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from glyphlab.reading.tables.marks import coverage, runs
from glyphlab.reading.tables.sheet import Ruling, Sheet, Span, Writing

WORD_GAP = 0.85  # In symbols. A wider gap lies between columns.


@dataclass(frozen=True, eq=False)
class Layout:
    """The edges of a table's columns and of its rows, and its writing alone."""

    writing: Writing
    xs: np.ndarray
    ys: np.ndarray
    ruled: tuple[bool, bool]  # Whether the edges of the rows are rules, and those of the columns.


def lay_out(sheet: Sheet, xs: Span, ys: Span) -> Layout:
    """The table in this box."""
    rows, columns = _rules(sheet.level, xs, ys), _rules(sheet.upright, ys, xs)
    within = np.zeros_like(sheet.darkness)
    within[slice(*ys), slice(*xs)] = 1
    writing = level = sheet.writing(within, rows, columns)
    if writing.is_cut_by(columns.mean(axis=1), rows.mean(axis=1)):
        rows, columns = rows[:0], columns[:0]
    if writing.is_sideways:
        level, xs, ys, rows, columns = writing.T, ys, xs, columns, rows
    size, (height, width) = level.size, level.ink.shape
    spans = np.vstack([level.glyphs, level.signs])[:, ::2]
    profile = coverage(spans + np.array([-0.5, 0.5]) * WORD_GAP * size, width)
    words = stretches(profile)
    middles = np.sort(level.glyphs[:, ::2].mean(axis=1))
    words = words[np.diff(np.searchsorted(middles, words))[:, 0] > 0]
    across, has_columns = _edges(columns, words, profile, xs, size)
    lines = lines_of(level.glyphs, size)
    down, has_rows = _edges(rows, lines, coverage(level.glyphs[:, 1::2], height), ys, size)
    if not has_columns and len(lines):  # Lined paper goes on above and below the table.
        first, last = np.searchsorted(down, lines[[0, -1]].mean(axis=1))
        down = down[max(first - 1, 0) : last + 1]
    if writing.is_sideways:
        return Layout(writing, down, across, (has_columns, has_rows))
    return Layout(writing, across, down, (has_rows, has_columns))


def lines_of(boxes: np.ndarray, size: int) -> np.ndarray:
    """(n, 2) tops and bottoms of the lines that symbols or words lie in, by their middle parts."""
    heights = boxes[:, 3] - boxes[:, 1]
    middles = boxes[(heights > 0.5 * size) & (heights < 1.8 * size), 1::2].mean(axis=1)
    spans = middles[:, None] + np.array([-0.25, 0.25]) * size
    profile = coverage(spans, int(spans.max(initial=0)) + 1)
    weights = [(np.arange(start, end), profile[start:end]) for start, end in stretches(profile)]
    lines = np.array([np.average(places, weights=own) for places, own in weights])
    # A heading in two lines overlaps the fuller line of those beside it, and is part of that.
    rank = np.array([own.max() for _, own in weights]) - np.arange(len(lines)) / 1e6
    lesser = (np.abs(lines - lines[:, None]) < size) & (rank > rank[:, None])
    return (lines[~lesser.any(axis=1), None] + np.array([-0.45, 0.45]) * size).astype(int)


def stretches(profile: np.ndarray) -> np.ndarray:
    """(n, 2) spans of a profile. What little lies between two crowded ones does not join them."""
    kept = profile > 0
    for start, end in runs(kept):
        own = profile[start:end]
        before, after = np.maximum.accumulate(own), np.maximum.accumulate(own[::-1])[::-1]
        kept[start:end] = own > 0.2 * np.minimum(before, after)
    return runs(kept)


def _rules(ruling: Ruling, xs: Span, ys: Span) -> np.ndarray:
    """The plain rules, and the faint or broken ones that lie where the others leave one out."""
    rules = ruling.lanes(xs, ys)
    if len(rules) < 3:
        return rules
    pitch = np.quantile(np.diff(rules.mean(axis=1)), 0.4)
    for share in (0.35, 0.2, 0.1):
        for faint in ruling.lanes(xs, ys, share):
            others = np.append(rules.mean(axis=1), ys) - faint.mean()
            nearest = np.abs(others).min() / pitch
            if 0.8 < nearest < 1.2:
                rules = np.sort(np.vstack([rules, faint]), axis=0)
    return rules


def _edges(
    rules: np.ndarray, written: np.ndarray, profile: np.ndarray, span: Span, size: int
) -> tuple[np.ndarray, bool]:
    """The edges along one axis, and whether they are rules. `written` is where writing lies."""
    places, middles = rules.mean(axis=1), written.mean(axis=1)
    bands = np.searchsorted(places, middles)
    if len(rules) and np.sum(np.bincount(bands, minlength=1)[bands] > 1) <= 0.6 * len(written):
        return _ruled_edges(places, middles, profile, span, size), True
    if not len(written):
        return np.array(span), False
    inner = [_gap(places, profile, a[1], b[0]) for a, b in pairwise(written)]
    first = max([span[0], *places[places < middles[0]]])
    last = min([span[1], *places[places > middles[-1]]])
    return np.array([first, *inner, last]).round().astype(int), False


def _ruled_edges(
    places: np.ndarray, written: np.ndarray, profile: np.ndarray, span: Span, size: int
) -> np.ndarray:
    """A band is a row unless it is the gap of a double rule, or an empty open end of odd height."""
    edges = np.array([min(span[0], places[0]), *places, max(span[1], places[-1])])
    heights, filled = np.diff(edges), np.histogram(written, edges)[0] > 0
    usual = np.median(heights[filled] if filled.any() else heights)
    is_crowded = (
        profile[((edges[1:] + edges[:-1]) // 2).astype(int).clip(0, len(profile) - 1)]
        > profile.max() / 4
    )
    real = heights > np.clip(0.55 * usual, 0.8 * size, np.where(is_crowded, 1, 1.6) * size)
    real[[0, -1]] &= (filled | (np.abs(heights - usual) < 0.2 * usual))[[0, -1]]
    if not real.any():
        return edges[[0, -1]].astype(int)
    tops, bottoms = edges[:-1][real], edges[1:][real]
    tops[:1] = edges[:-1][real | filled][:1]
    bottoms[-1:] = edges[1:][real | filled][-1:]
    return (
        np.concatenate([tops[:1], (tops[1:] + bottoms[:-1]) / 2, bottoms[-1:]]).round().astype(int)
    )


def _gap(rules: np.ndarray, profile: np.ndarray, start: int, end: int) -> float:
    """A rule between two stretches of writing, or else the middle of the emptiest part."""
    if len(between := rules[(rules >= start) & (rules <= end)]):
        return float(between.mean())
    gap = profile[start : max(end, start + 1)]
    emptiest = runs(gap == gap.min(initial=profile.max()))
    return start + float(max(emptiest, key=np.ptp, default=np.zeros(1)).mean())
