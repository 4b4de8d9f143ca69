import csv
import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import glyphlab
from glyphlab import GlyphlabError
from glyphlab.results.cuttings import CellFolder, CutPage, cell_path
from glyphlab.training.groups import choose_groups

SYMBOLS = "A#k"  # No digits, so nothing but the labels and the other pages tells the way up.


@pytest.fixture
def sheet(pages):
    def save(name, symbols=SYMBOLS * 2, quarters=0, size=24, columns=4):
        rows = [[symbol] * columns for symbol in symbols]
        rows[0][1] = ""
        Image.fromarray(np.rot90(pages.draw(rows, size=size), quarters)).save(name)
        return name

    return save


def cut(pages, **options):
    return glyphlab.cut(pages, "mine", verbose=False, **options)


def saved(pattern="*/*.png"):
    return sorted(path.relative_to("mine").as_posix() for path in Path("mine").glob(pattern))


def test_rows_become_class_folders(command, sheet):
    status, out, _ = command("cut", sheet("ann.png"), "--row-labels", "a,hash,k", "-o", "mine")
    assert status == 0 and "Saved 23 pictures" in out
    cells = [(1, 1), (1, 3), (1, 4), (4, 1), (4, 2), (4, 3), (4, 4)]
    assert saved("a/*") == [f"a/ann.r0{row}c0{column}.png" for row, column in cells]
    assert saved("*.*") == ["ann.seen.png"]
    data = glyphlab.load_data("mine")
    assert data.labels.tolist() == ["a"] * 7 + ["hash"] * 8 + ["k"] * 8


def test_without_labels_the_cells_are_only_saved(command, sheet):
    result = json.loads(command("cut", sheet("ann.png"), "-o", "mine", "--json")[1])
    assert result["cells"] == len(saved("ann.r*.png")) == 23


def test_labels_that_no_folder_can_be_named_for_are_kept(sheet):
    cut(sheet("ann.png"), row_labels="./a")
    assert sorted(set(glyphlab.load_data("mine").labels.tolist())) == [".", "/", "a"]
    assert sorted(path.name for path in Path().iterdir()) == ["ann.png", "mine"]


def test_a_grid_of_texts_becomes_a_list(pages):
    texts = [["007", "", "1,5"], ["", "", ""], ["=3", "42", "8"]]
    with Path("grid.csv").open("w", newline="") as file:
        csv.writer(file).writerows(texts)
    Image.fromarray(np.rot90(pages.draw(texts), 2)).save("a.png")
    assert cut("a.png", labels="grid.csv").pages[0].turn == 180
    assert Path("mine/labels.csv").read_text().splitlines() == [
        "file,text",
        "a.r01c01.png,007",
        'a.r01c03.png,"1,5"',
        "a.r03c01.png,'=3",
        "a.r03c02.png,42",
        "a.r03c03.png,8",
    ]


def test_a_grid_that_does_not_fit_is_refused_with_both_shapes(sheet):
    with pytest.raises(GlyphlabError, match=r"6 rows and 4 columns, and labels has 5 rows and 4 c"):
        cut(sheet("ann.png"), labels=[["x"] * 4] * 5)
    assert not Path("mine").exists()
    result = cut([sheet("short.png", "A#kA#", columns=5), "ann.png"], row_labels=SYMBOLS)
    assert [page.file for page in result.pages] == ["ann.png"]
    assert (
        "short.png: the grid has 5 rows and 5 columns, and --row-labels has 3" in result.refused[0]
    )


def test_pages_are_turned_to_agree(sheet):
    files = [sheet(f"{at}.png", quarters=-q, size=22 + at) for at, q in enumerate([2, 0, 1, 0])]
    assert [page.turn for page in cut(files, row_labels=SYMBOLS).pages] == [180, 0, 90, 0]


def test_one_page_is_turned_only_if_it_holds_digits(sheet):
    assert cut(sheet("a.png", "234577", 2), row_labels="234577").pages[0].turn == 180
    with pytest.raises(GlyphlabError, match="seems to lie on its side"):
        cut(sheet("b.png", quarters=1, columns=6), row_labels=SYMBOLS)


def test_pages_are_added_and_replaced_only_by_force(sheet):
    cut(sheet("ann.png"), row_labels="abc")
    cut(sheet("bo.png"), row_labels="abc")
    Path("mine/a/my-own.png").write_bytes(Path("ann.png").read_bytes())
    with pytest.raises(GlyphlabError, match="already holds cells of ann"):
        cut("ann.png", row_labels="xyz")
    cut("ann.png", row_labels="xyz", force=True)
    assert {name[0] for name in saved("*/ann.*")} == set("xyz")
    assert len(saved("*/bo.*")) == 23 and saved("a/my-*")


def test_each_pages_cells_stay_together_where_there_are_enough_pages(digits):
    def groups(pages):
        x, y = digits[0][::20][:120], np.arange(120) // 12
        ids = np.array([f"{y[i]}/p{i % pages}.r01c{i:02}.png" for i in range(120)])
        return choose_groups(glyphlab.Dataset(x, y, ids=ids), None).groups

    assert groups(4).tolist() == [0, 1, 2, 3] * 30
    assert len(set(groups(2))) > 100


def test_a_class_may_be_called_as_exports_call_no_class():
    cells = {cell_path("p", 0, at, label): label for at, label in enumerate(["a", "no_label"])}
    page = CutPage("p.png", "p", (1, 2), 0, cells)
    CellFolder(Path("mine"), ["p"], force=False).add(page, [np.eye(8, dtype=np.uint8)] * 2)
    assert glyphlab.load_data("mine").labels.tolist() == ["a", "no_label"]
