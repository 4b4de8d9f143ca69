"""From a photo or a scan to the grids of its tables."""

from collections.abc import Iterator

import cv2
import numpy as np

from glyphlab.errors import GlyphlabError
from glyphlab.reading.tables.flattening import find_warp
from glyphlab.reading.tables.grid import Grid, cell_pictures
from glyphlab.reading.tables.inversion import dark_on_light
from glyphlab.reading.tables.layout import Layout, lay_out
from glyphlab.reading.tables.marks import darkness_of, glyph_size, ink_of, with_dashes_joined
from glyphlab.reading.tables.regions import Region, aligned_regions, ruled_regions, settled
from glyphlab.reading.tables.sheet import Sheet, Span

MOST_CELLS = 10_000  # On one page.

_SIDES = 800, 2800  # Pixels. The longer side of a page is brought between these.
_LARGEST_SYMBOL = 36  # Pixels. A page with larger ones is reduced further.

_Found = tuple[Layout, np.ndarray]  # With the x and y of its sheet on the flat page.


def find_grids(picture: np.ndarray) -> list[Grid]:
    """The tables in (h, w, 3) bytes, largest first. They may lie on their sides or upside down."""
    if min(picture.shape[:2]) < 32 or max(picture.shape[:2]) > 40 * min(picture.shape[:2]):
        return []
    page = dark_on_light(
        _scaled(picture, np.clip(max(picture.shape), *_SIDES) / max(picture.shape))
    )
    darkness = darkness_of(cv2.cvtColor(page, cv2.COLOR_RGB2GRAY))
    warp = find_warp(darkness)
    flat, darkness = warp.flatten(page), warp.flatten(darkness)
    size = glyph_size(ink_of(darkness), max(page.shape) // 60)
    scale = min(_LARGEST_SYMBOL / size, 1)
    flat, darkness = _scaled(flat, scale), _scaled(darkness, scale)
    size = round(size * scale)
    found = list(_layouts(Sheet.of(with_dashes_joined(darkness, size), size)))
    if (cells := sum((len(one.xs) - 1) * (len(one.ys) - 1) for one, _ in found)) > MOST_CELLS:
        raise GlyphlabError(
            f"the page has {cells:,} cells, and the limit is {MOST_CELLS:,}. Crop or divide it."
        )
    grids = []
    for layout, origin in found:
        corners = np.stack(np.meshgrid(layout.xs, layout.ys), axis=-1) + origin
        corners = warp.on_page(corners / scale) * len(picture) / len(page)
        pictures = cell_pictures(layout, flat[origin[1] :, origin[0] :])
        grid = Grid(corners.clip(0, picture.shape[1::-1]), pictures, all(layout.ruled))
        if grid.is_ruled or len(grid.filled) > 2:
            grids.append(grid.without_empty(*(not is_ruled for is_ruled in layout.ruled)))
    return sorted(grids, key=lambda grid: -grid.area)


def _scaled(image: np.ndarray, scale: float) -> np.ndarray:
    how = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    return cv2.resize(image, None, fx=scale, fy=scale, interpolation=how)


def _layouts(page: Sheet) -> Iterator[_Found]:
    """The ruled tables, and then the others in what those leave of the page."""
    taken = np.zeros_like(page.darkness)

    def claim(region: Region, by_rules: bool) -> Iterator[_Found]:
        xs, ys = region
        if taken[slice(*ys), slice(*xs)].mean() < 0.1 and (found := _table(page, region, by_rules)):
            layout, (x, y) = found
            taken[layout.ys[0] + y : layout.ys[-1] + y, layout.xs[0] + x : layout.xs[-1] + x] = 1
            yield found

    for region in ruled_regions(page):
        yield from claim(region, True)
    rest = page.writing(1 - taken)
    if rest.is_sideways:
        regions = [(down, across) for across, down in aligned_regions(rest.T, page.level)]
    else:
        regions = list(aligned_regions(rest, page.upright))
    for region in regions:
        yield from claim(region, False)


def _table(page: Sheet, region: Region, by_rules: bool) -> _Found | None:
    """A closer look at a region, in the measure of its own writing."""
    origin = np.array([max(start - 2 * page.size, 0) for start, _ in region])
    around = tuple(
        slice(at, end + 2 * page.size) for at, (_, end) in zip(origin, region, strict=True)
    )
    xs, ys = (_shifted(span, -at) for span, at in zip(region, origin.tolist(), strict=True))
    sheet = page.part(*around)
    layout = lay_out(sheet, xs, ys)
    size = glyph_size(layout.writing.ink, page.size)
    if not 0.8 < size / page.size < 1.25:
        sheet = Sheet.of(sheet.darkness, size)
        layout = lay_out(sheet, *(by_rules and settled(sheet, (xs, ys), set())) or (xs, ys))
    return (layout, origin) if _is_table(layout) and (any(layout.ruled) or not by_rules) else None


def _shifted(span: Span, by: int) -> Span:
    return span[0] + by, span[1] + by


def _is_table(layout: Layout) -> bool:
    counts = len(layout.xs) - 1, len(layout.ys) - 1
    if min(counts) < 1 or max(counts) < 2:
        return False
    if layout.writing.is_cut_by(layout.xs, layout.ys):
        return False
    if min(counts) == 1:  # A strip of like boxes is one, and a frame with dividers is none.
        steps = np.diff(max(layout.xs, layout.ys, key=len))
        return all(layout.ruled) and len(steps) > 2 and steps.max() < 1.5 * steps.min()
    return True
