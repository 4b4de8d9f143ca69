"""The geometry alone: no model reads here."""

import cv2
import numpy as np
import pytest

from glyphlab import GlyphlabError
from glyphlab.reading.tables import finder
from glyphlab.reading.tables.finder import find_grids

STYLES = ["full", "inner", "framed", "rows", "columns", "headed", "none"]


def grids_in(page):
    return find_grids(np.ascontiguousarray(page if page.ndim == 3 else np.dstack([page] * 3)))


def assert_has(grid, texts):
    found = [[picture is not None for picture in row] for row in grid.pictures]
    assert found == (np.array(texts) != "").tolist()


@pytest.mark.parametrize("seed, rules", list(enumerate(STYLES)))
def test_a_photographed_table_among_prose(pages, rules, seed):
    texts = pages.texts(8, 5, seed, form="{:.1f}")
    page = pages.draw(texts, rules, prose=True)
    photo = pages.photograph(page, tilt=6 * seed - 20, slant=0.15 * (-1) ** seed, bend=0.008)
    assert_has(grids_in(np.rot90(photo, seed))[0], np.rot90(texts, seed))


def test_corners_lie_on_the_rules(pages):
    page = pages.draw(pages.texts(4, 3), size=30, pitch=2)
    xs, ys = np.flatnonzero(page[215] == 60)[::2], 210 + 60 * np.arange(5)
    turn = cv2.getRotationMatrix2D((250, 330), 12, 0.9)
    (grid,) = grids_in(cv2.warpAffine(page, turn, page.shape[::-1], borderValue=255))
    corners = np.stack([*np.meshgrid(xs, ys), np.ones((5, 4))], axis=-1) @ turn.T
    np.testing.assert_allclose(grid.corners, corners, atol=3)


@pytest.mark.parametrize("rules", ["full", "rows"])
def test_rules_show_an_empty_row(pages, rules):
    texts = pages.texts(6, 4)
    texts[2] = [""] * 4
    assert_has(grids_in(pages.draw(texts, rules))[0], texts)


def test_an_empty_form_is_a_grid(pages):
    assert_has(grids_in(pages.draw([[""] * 4] * 5))[0], [[""] * 4] * 5)


def test_tables_come_largest_first(pages):
    small, large = pages.texts(3, 4, 1, 0), pages.texts(7, 4, 2, 0)
    a, b = pages.draw(small), pages.draw(large, "none")
    width = min(a.shape[1], b.shape[1])
    assert [g.shape for g in grids_in(np.vstack([a[:, :width], b[:, :width]]))] == [(7, 4), (3, 4)]


def dashed(page, bare):
    return np.where(np.add.outer(*map(np.arange, page.shape)) % 12 < 5, bare, page)


def lined(_, bare):
    lines = np.full_like(bare, 255)
    lines[np.arange(182 % 52, len(bare), 52)] = lines[:, 50] = 170
    return np.minimum(bare, cv2.erode(lines, np.ones((2, 2))))


def squared(_, bare):
    lines = np.full_like(bare, 255)
    lines[::20] = lines[:, ::20] = 205
    return np.minimum(bare, lines)


def with_dark_heading(page, _):
    page[182:234, 78:-78] = np.maximum(255 - page[182:234, 78:-78], 50)
    return page


def with_a_faint_rule(page, bare):
    page[284:289] = np.where(bare[284:289] < 255, bare[284:289], np.maximum(page[284:289], 235))
    return page


@pytest.mark.parametrize(
    "change", [dashed, lined, squared, with_dark_heading, with_a_faint_rule, lambda p, _: 255 - p]
)
def test_kinds_of_paper_and_rules(pages, change):
    texts = pages.texts(7, 4, 3, form="{:.1f}")
    page, bare = (pages.draw(texts, rules, pitch=2) for rules in ("full", "none"))
    assert_has(grids_in(change(page, bare))[0], texts)


def test_a_column_of_decimal_points_is_no_rule(pages):
    texts = pages.texts(20, 3, empty=0, form="{:.2f}", top=9)
    assert_has(grids_in(pages.draw(texts, "none", pitch=0.85))[0], texts)


def test_a_cells_picture_has_no_rules(pages):
    (grid,) = grids_in(pages.draw([["8"] * 3] * 3, pitch=1.1))
    for picture in grid.pictures.flat:
        assert cv2.connectedComponents((picture[..., 0] < 180).view(np.uint8))[0] == 2


@pytest.mark.parametrize("shape", [(1, 1), (40, 3000), (600, 500)])
@pytest.mark.parametrize("level", [0, 255])
def test_a_bare_page_has_no_table(shape, level):
    assert grids_in(np.full(shape, level, np.uint8)) == []


def test_prose_and_a_list_are_no_tables(pages):
    assert grids_in(pages.draw([["some words that run on"]] * 6, "none", prose=True)) == []
    assert grids_in(pages.draw(pages.texts(6, 1), "none")) == []


def test_too_many_cells_are_refused(pages, monkeypatch):
    monkeypatch.setattr(finder, "MOST_CELLS", 11)
    with pytest.raises(GlyphlabError, match="12 cells, and the limit is 11"):
        grids_in(pages.draw(pages.texts(4, 3)))
