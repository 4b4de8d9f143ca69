"""The page of `glyphlab review`, with the true labels in a person's place."""

from pathlib import Path

import pytest
from selenium.webdriver import Keys

from glyphlab.web.review_app import create_app

PHONES = pytest.mark.parametrize("size", [(360, 640), (740, 340)], ids=["upright", "sideways"])


def settled(page):
    page.until(lambda: page.one("main", "ariaBusy") == "false")


def visit(page, address, *size, **options):
    page.open(address, *size, **options)
    settled(page)


def shown(page):
    return page.one("#row img", "alt")


def undecided(page):
    """The ids of the grid's open tiles, by their files."""
    tiles = "#grid li:not(.decided)"
    return dict(zip(page.all(f"{tiles} img", "alt"), page.all(tiles, "id"), strict=True))


def test_rows_by_keyboard(page, host, reviewing, rows, saved):
    truth = rows(5)
    Path("own/labels.csv").write_text("file,label\n3.png,<b>\n")
    visit(page, host(create_app(reviewing("digits"))))
    assert (shown(page), page.one("#text", "value")) == ("3.png", "<b>")
    assert (page.one("#status"), page.one("#other")) == ("disputed", truth["3.png"])
    assert page.until(lambda: all(page.all("#coming img", "naturalWidth")))
    page.press(truth["3.png"], Keys.ENTER)
    skipped = shown(page)
    page.press(Keys.DOWN, "wrong", Keys.ENTER)
    settled(page)
    assert sorted(saved().values()) == [truth["3.png"], "wrong"]

    page.driver.refresh()
    settled(page)
    page.press(Keys.UP)
    settled(page)
    assert (page.one("#text", "value"), saved()) == ("wrong", {"3.png": truth["3.png"]})
    page.press(Keys.ESCAPE, Keys.ENTER, Keys.ENTER, Keys.ENTER)
    page.expect("#title", "all but the skipped")
    page.find("#reopen").send_keys(Keys.ENTER)
    page.until(lambda: not page.one("#row", "hidden"))
    assert shown(page) == skipped
    page.press(Keys.ENTER)
    page.expect("#title", "Every picture has been reviewed")
    assert saved() == truth


def test_another_tab_and_a_stopped_server_lose_nothing(page, host, reviewing, rows, saved):
    from glyphlab.reviewing.decisions import Decision

    truth, review = rows(4), reviewing("digits")
    visit(page, host(create_app(review)))
    first = shown(page)
    review.decide([Decision(review.folder.places[first], None, "theirs", "confirmed")])
    page.press(Keys.ENTER)
    page.expect("#error", f"{first} was changed elsewhere")
    assert saved() == {first: "theirs"}

    host(None)
    second = shown(page)
    page.press(Keys.ENTER)
    page.expect("#error", "1 decision not saved yet")
    assert (shown(page), page.one("#text", "value")) == (first, "theirs")
    host(create_app(reviewing("digits")))
    settled(page)
    assert (saved(), page.one("#error")) == ({first: "theirs", second: truth[second]}, "")


@PHONES
def test_rows_on_a_phone(page, host, reviewing, rows, saved, size):
    truth = rows(2)
    visit(page, host(create_app(reviewing("digits"))), size, touch=True)
    assert page.in_view("#row", "#text", "#why", "#accept", "#skip", "#undo")
    for button in ("#skip", "#undo", "#accept", "#accept"):
        page.click(button)
    page.expect("#title", "Every picture has been reviewed")
    assert saved() == truth


def test_look_alikes_by_keyboard(page, host, reviewing, symbols, saved):
    truth = symbols(24)
    visit(page, host(create_app(reviewing())))
    first, second, *rest = undecided(page)
    page.press(Keys.RIGHT, Keys.RIGHT, "x", Keys.BACKSPACE)
    assert set(undecided(page)) == {first, second, *rest}
    page.press("y")
    settled(page)
    assert saved() == dict.fromkeys([first, second, *rest], "y")
    page.press(Keys.BACKSPACE)
    while files := list(undecided(page)):
        if len({truth[file] for file in files}) > 1:
            page.press(*Keys.LEFT * 24, truth[files[0]])
        else:
            page.press(truth[files[0]])
        settled(page)
    assert saved() == truth


@PHONES
def test_symbols_on_a_phone(page, host, reviewing, symbols, saved, size):
    truth = symbols(6, of=[0, 1])
    visit(page, host(create_app(reviewing("digits"))), size, touch=True)
    assert page.in_view("#grid", "#text", "#accept", "#skip", "#undo")
    odd, tile = next(iter(undecided(page).items()))
    assert page.one("#title") == f"Are these all {truth[odd]}?"
    page.click(f"#{tile}")
    page.click("#text")
    page.press("7")
    for _ in range(2):
        page.click("#accept")
        settled(page)
    assert saved() == truth | {odd: "7"}


def test_one_key_never_replaces_different_labels(page, host, reviewing, symbols, saved):
    symbols(2)
    Path("own/labels.csv").write_text("file,label\n0.png,5\n1.png,6\n")
    visit(page, host(create_app(reviewing("digits"))))
    assert sorted(page.all("#grid bdi")) == ["5, or 0?", "6, or 1?"]
    page.press("9")
    page.expect("#last", "Choose the ones to change")
    page.click(f"#{undecided(page)['0.png']}")
    page.press("0", Keys.ENTER)
    page.expect("#title", "Every picture has been reviewed")
    assert saved() == {"0.png": "0", "1.png": "6"}


def test_long_labels_and_training(page, host, reviewing, symbols, saved):
    if page.driver.name == "firefox":
        pytest.skip("training is slow, and the same in any browser")
    truth, names = symbols(40, of=[0, 1]), {"0": "zero", "1": "the one"}
    visit(page, host(create_app(reviewing())))
    page.click("#train")
    page.expect("#error", "Label at least 10")
    page.click("#one-key")
    while len(set(saved().values())) < 2 or len(saved()) < 20:
        page.press(names[truth[next(iter(undecided(page)))]], Keys.ENTER)
        settled(page)
    page.click("#train")
    page.expect("#training", "The new model proposes")
    assert "After: 100.0%" in page.one("#training")
    while undecided(page):
        if "look alike" in page.one("#title"):  # What was on the screen stays.
            page.press(names[truth[next(iter(undecided(page)))]])
        page.press(Keys.ENTER)
        settled(page)
    assert saved() == {file: names[label] for file, label in truth.items()}
    (run,) = Path("glyphlab-runs").iterdir()
    assert {"model.onnx", "model.json", "report.html"} < {file.name for file in run.iterdir()}
