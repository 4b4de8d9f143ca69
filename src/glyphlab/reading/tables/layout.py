"""Where a table's rows and columns end: at its rules, or else in the gaps of its writing."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from glyphlab.reading.tables.marks import runs, widened
from glyphlab.reading.tables.sheet import Sheet, Span

WORD_GAP = 0.85  # In symbols. A wider gap lies between columns.


@dataclass(frozen=True, eq=False)
class Layout:
    """The edges of the columns and of the rows, on a `sheet` that holds this table alone."""

    sheet: Sheet
    xs: np.ndarray
    ys: np.ndarray
    is_ruled: bool

    @property
    def T(self) -> "Layout":
        return Layout(self.sheet.T, self.ys, self.xs, self.is_ruled)


def lay_out(page: Sheet, xs: Span, ys: Span) -> Layout:
    """The table in this box."""
    rows, columns = _rules(page, xs, ys), _rules(page.T, ys, xs)
    sheet = page.only(xs, ys, rows, columns)
    if sideways := sheet.is_sideways:
        sheet, xs, ys, rows, columns = sheet.T, ys, xs, columns, rows
    lines = cores(line_profile(sheet.glyphs, sheet), sheet.size)
    coverage = word_profile(sheet.glyphs, sheet)
    across, has_columns = _edges(columns, cores(coverage, sheet.size), coverage, xs, sheet.size)
    down, has_rows = _edges(rows, lines, np.zeros(len(sheet.darkness)), ys, sheet.size)
    layout = Layout(sheet, across, down, has_rows and has_columns)
    return layout.T if sideways else layout


def line_profile(glyphs: np.ndarray, sheet: Sheet) -> np.ndarray:
    """How many symbols have their middle part at each height."""
    heights = glyphs[:, 3] - glyphs[:, 1]
    middles = glyphs[(heights > 0.5 * sheet.size) & (heights < 1.8 * sheet.size)][:, 1::2].mean(1)
    return _coverage(middles[:, None] + np.array([-0.25, 0.25]) * sheet.size, len(sheet.darkness))


def word_profile(glyphs: np.ndarray, sheet: Sheet) -> np.ndarray:
    """How many symbols, with the gaps inside their words, cover each place from left to right."""
    grown = glyphs[:, ::2] + np.array([-0.5, 0.5]) * WORD_GAP * sheet.size
    return _coverage(grown, sheet.darkness.shape[1])


def cores(profile: np.ndarray, size: int) -> np.ndarray:
    """(n, 2) stretches of a profile. What little lies between two crowded ones does not join them."""
    return runs(profile > 0.15 * widened(profile[None].astype(np.float32), 0.8 * size, 0)[0])


def _coverage(spans: np.ndarray, length: int) -> np.ndarray:
    starts, ends = (np.bincount(at.clip(0, length).astype(int), None, length + 1) for at in spans.T)
    return np.cumsum(starts - ends)[:length]


def _rules(sheet: Sheet, xs: Span, ys: Span) -> np.ndarray:
    """The plain rules, and the faint or broken ones that lie where the others leave one out."""
    rules = sheet.rules(xs, ys)
    if len(rules) < 3:
        return rules
    pitch = np.quantile(np.diff(rules.mean(axis=1)), 0.4)
    for share in (0.35, 0.2, 0.1):
        for faint in sheet.rules(xs, ys, share):
            others = np.append(rules.mean(axis=1), ys) - faint.mean()
            nearest = np.abs(others).min() / pitch
            if 0.8 < nearest < 1.2:
                rules = np.sort(np.vstack([rules, faint]), axis=0)
    return rules


def _edges(
    rules: np.ndarray, written: np.ndarray, coverage: np.ndarray, span: Span, size: int
) -> tuple[np.ndarray, bool]:
    """The edges along one axis, and whether they are rules. `written` is where writing lies."""
    places, middles = rules.mean(axis=1), written.mean(axis=1)
    bands = np.searchsorted(places, middles)
    if len(rules) and len(written) < 1.8 * max(len(set(bands)), 1):
        return _ruled_edges(places, middles, span, size), True
    if not len(written):
        return np.array(span), False
    inner = [_gap(places, coverage, a[1], b[0]) for a, b in pairwise(written)]
    first = max([span[0], *places[places < middles[0]]])
    last = min([span[1], *places[places > middles[-1]]])
    return np.array([first, *inner, last]).round().astype(int), False


def _ruled_edges(places: np.ndarray, written: np.ndarray, span: Span, size: int) -> np.ndarray:
    """A band is a row unless it is the gap of a double rule, or an open end without writing."""
    edges = np.array([min(span[0], places[0]), *places, max(span[1], places[-1])])
    heights, filled = np.diff(edges), np.histogram(written, edges)[0] > 0
    usual = np.median(heights[filled] if filled.any() else heights)
    real = heights > np.where(filled, 0.8 * size, max(min(0.55 * usual, 1.5 * size), 0.8 * size))
    real[[0, -1]] &= filled[[0, -1]]
    tops, bottoms = edges[:-1][real], edges[1:][real]
    return (
        np.concatenate([tops[:1], (tops[1:] + bottoms[:-1]) / 2, bottoms[-1:]]).round().astype(int)
    )


def _gap(rules: np.ndarray, coverage: np.ndarray, start: int, end: int) -> float:
    """A rule between two stretches of writing, or else the middle of the emptiest part."""
    if len(between := rules[(rules >= start) & (rules <= end)]):
        return float(between.mean())
    emptiest = runs(coverage[start:end] == coverage[start:end].min())
    return start + float(emptiest[np.diff(emptiest).argmax()].mean())
