"""From readings to a cell, and from cells to files."""

import csv
import io

import cv2
import numpy as np
import openpyxl
import pytest

from glyphlab.files import page_stems
from glyphlab.reading.results import NO_FIT, Guess, Reading
from glyphlab.reading.tables.results import Cell, Table
from glyphlab.reading.tables.views import is_blurred, second_view
from glyphlab.reading.tables.voting import usual_form, voted
from glyphlab.reading.tables.workbook import workbook_bytes

EMPTY = Cell("", 1.0, "blank", "", (0, 0, 1, 1))


def reading(text, confidence=0.99, status="ok", reason=""):
    return Reading([Guess(text, confidence, None)], status, reason, None)


def table(*rows):
    cells = [
        [c if isinstance(c, Cell) else Cell(c, 1, "ok", "", EMPTY.box) for c in r] for r in rows
    ]
    return Table(cells, np.zeros((2, 2, 2)), 0)


@pytest.mark.parametrize(
    "readings, expected",
    [
        ([reading("1.50")], ("1.50", "ok", "")),
        ([reading("-120.50")], ("-120.50", "ok", "")),
        ([reading("1.50", 0.6, "unsure"), reading("1.50")], ("1.50", "ok", "")),
        ([reading("1.80", 0.92), reading("1.90", 0.97)], ("1.90", "unsure", "may be 1.80")),
        ([reading("150", 0.9), reading("1.50", 0.4)], ("1.50", "unsure", "may be 150")),
        ([reading("150")], ("150", "unsure", "is unlike the rest of its column")),
        ([reading("?", 0.9, "unfamiliar", "a letter")], ("", "unfamiliar", "a letter")),
        ([reading("?", 0.9, "unfamiliar"), reading("1.50")], ("1.50", "unsure", "hard to read")),
        ([reading("15", 0, "unsure", NO_FIT)], ("", "unsure", NO_FIT)),
        ([reading("", 0.9, "blank")], ("", "unsure", "holds an unread mark")),
    ],
)
def test_a_cells_readings_are_weighed(readings, expected):
    cell = voted(EMPTY, readings, usual_form([reading("3.25")] * 8))
    assert (cell.text, cell.status, cell.reason) == expected


def test_a_short_or_mixed_column_has_no_form():
    assert usual_form([reading("3.25")] * 7) is None
    assert usual_form([reading("3.25"), reading("3.2"), reading("3.25")] * 10) is None


def test_a_blurred_cell_is_known_and_sharpened():
    sharp = np.full((40, 40, 3), 220, np.uint8)
    sharp[8:32, 14:17] = sharp[8:32, 23:26] = 40
    blurred = cv2.GaussianBlur(sharp, None, 3.2)
    assert is_blurred(blurred) and not is_blurred(sharp)
    before, after = (view[20, :, 0].astype(int) for view in (blurred, second_view(blurred, True)))
    assert (after[20] - after[15]) / np.ptp(after) > 2 * (before[20] - before[15]) / np.ptp(before)


def test_csv_keeps_texts_as_text():
    text = table(["007", "", "=3"], ["1,5", "-2.50", ""]).to_csv()
    assert text == '007,,\'=3\n"1,5",-2.50,\n'
    assert list(csv.reader(table(["1"], [""], ["2"]).to_csv().splitlines())) == [["1"], [""], ["2"]]


def test_a_workbook_has_numbers_only_where_they_show_as_read():
    numbers = {"7": (7, "0"), "-2.50": (-2.5, "0.00"), "0.027": (0.027, "0.000"), "0": (0, "0")}
    texts = ["007", "=3", "+3", "1e5", "-0", ".5", "1,5", "1234567890123456", "12:30", "{=1}", "٣"]
    doubtful = Cell("", 0, "unfamiliar", "holds a letter", EMPTY.box)
    content = workbook_bytes({"x" * 40: table([*numbers], texts, [doubtful, EMPTY])})
    first, second, third = openpyxl.load_workbook(io.BytesIO(content)).active.iter_rows()
    assert [(cell.value, cell.number_format) for cell in first[:4]] == [*numbers.values()]
    assert [(cell.value, cell.data_type) for cell in second] == [(text, "s") for text in texts]
    assert third[0].value is None and third[0].comment.text == "unfamiliar: holds a letter"
    assert (third[0].fill.patternType, third[1].fill.patternType) == ("solid", None)


def test_pages_get_distinct_and_safe_stems():
    names = ["a/p.jpg", "b/P.png", "s.pdf", "s.pdf#2", "x [1]: it's.v2.png", ".png"]
    assert page_stems(names) == ["p", "P(2)", "s", "s-2", "x-1-it-s-v2", "page"]
