import csv
import json
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from PIL import Image

import glyphlab
from glyphlab import GlyphlabError
from glyphlab.imaging import pdf

TEXTS = [["12", "3.75", "407"], ["58", "", "263"], ["94", "6.25", ""], ["37", "4.52", "725"]]


def rows_of(path):
    return list(csv.reader(Path(path).read_text().splitlines()))


@pytest.fixture
def page(pages):
    picture = Image.fromarray(pages.draw(TEXTS))
    picture.save("page.png")
    return picture


def test_the_grid_and_nothing_else_is_written(command, page):
    status, out, _ = command("read", "digits", "page.png", "--table")
    assert (status, out) == (0, "12,3.75,407\n58,,263\n94,6.25,\n37,4.52,725\n")
    status, out, _ = command("read", "digits", "page.png", "--table", "-o", "t.csv", "--show", "s")
    assert (status, out, rows_of("t.csv")) == (0, "", TEXTS)
    shown = np.asarray(Image.open("s/page.png.seen.png")).astype(int)
    assert shown.shape[1::-1] == page.size and (shown[..., 2] - shown[..., 0]).max() > 150


def test_json_has_each_cells_box_and_status(command, page):
    (found,) = json.loads(command("read", "digits", "page.png", "--table", "--json")[1])["pages"]
    (table,) = found["tables"]
    assert (table["rows"], table["columns"], table["turn"]) == (4, 3, 0)
    first, empty = table["cells"][0][0], table["cells"][1][1]
    assert (first["text"], first["status"], empty["status"]) == ("12", "ok", "blank")
    np.testing.assert_allclose(first["box"], [78, 182, 72, 49], atol=3)


@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_a_turned_photo_is_read_upright(pages, quarters):
    photo = np.rot90(pages.photograph(pages.draw(TEXTS, "rows"), 7, 0.1), -quarters)
    (table,) = glyphlab.load_model("digits").read(photo, table=True)
    assert (table.texts, table.turn) == (TEXTS, 90 * quarters)


def test_words_and_cells_that_do_not_fit_the_pattern_are_empty_and_flagged(pages):
    page = pages.draw([["Week", "Amount"], ["12", "345"], ["37", "42"], ["58", "263"]])
    table = glyphlab.read("digits", page, table=True, verbose=False)[0]
    assert [(cell.text, cell.is_doubtful) for cell in table.cells[0]] == [("", True)] * 2
    table = glyphlab.read("digits", page, table=True, pattern=r"\d\d", verbose=False)[0]
    assert [[cell.status == "ok" for cell in row] for row in table.cells[1:]] == [
        [True, False],
        [True, True],
        [True, False],
    ]


@pytest.mark.parametrize("name", ["scan.pdf", "scan.tif"])
def test_each_page_gets_a_file_or_a_sheet(command, page, pages, name):
    others = [Image.new("L", page.size, 255), Image.fromarray(pages.draw(TEXTS[::-1]))]
    page.save(name, save_all=True, append_images=others)
    status, _, err = command("read", "digits", name, "--table", "-o", "out.csv")
    assert status == 0 and f"{name}#2: no table was found" in err
    written = {path.name: rows_of(path) for path in Path().glob("*.csv")}
    assert written == {"out-scan.csv": TEXTS, "out-scan-3.csv": TEXTS[::-1]}
    glyphlab.read("digits", name, table=True, output="out.xlsx", verbose=False)
    sheets = {sheet.title: sheet["B1"].value for sheet in openpyxl.load_workbook("out.xlsx")}
    assert sheets == {"1 scan": 3.75, "2 scan-3": 4.52}


def test_a_users_file_is_replaced_only_by_force(command, page):
    Path("out-page.csv").write_text("mine")
    page.save("other.avif")
    arguments = "read", "digits", "other.avif", "page.png", "--table", "-o", "out.csv"
    status, _, err = command(*arguments)
    assert status == 2 and "--force" in err and not Path("out-other.csv").exists()
    assert command(*arguments, "--force")[0] == command(*arguments)[0] == 0
    assert rows_of("out-page.csv") == rows_of("out-other.csv") == TEXTS


def test_mistakes_are_named(page, monkeypatch):
    def refused(message, source="page.png", **options):
        with pytest.raises(GlyphlabError, match=message):
            glyphlab.read("digits", source, **{"table": True, "verbose": False} | options)

    refused("no table was found", np.full((300, 300), 255, np.uint8))
    refused("takes no --guesses", guesses=2)
    refused("Only --table writes .xlsx", table=False, output="a.xlsx")
    refused("1,001 pages, and the limit is 1,000", ["page.png"] * 1001)
    page.save("long.pdf", save_all=True, append_images=[page, page])
    monkeypatch.setattr(pdf, "MOST_PAGES", 2)
    refused("long.pdf has 3 pages, and the limit is 2", "long.pdf")
    monkeypatch.setitem(sys.modules, "pypdfium2", None)
    refused("needs the pdf extra", "long.pdf")
