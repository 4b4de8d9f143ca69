"""The report in both browsers: on a phone, on paper, and with many long names."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import glyphlab

PHONE, PAPER = (390, 800), (688, 1000)  # A4, less its margins.
LETTERS = list("ABCDEFGHIKLMNOPQRSTUVWXY")
LONG = [f"Latin_{size}_letter_{n}_with_circumflex" for size in ("big", "small") for n in range(50)]

# The words in these elements that lie on more than one line.
BROKEN_WORDS = """
const broken = [];
for (const element of document.querySelectorAll(arguments[0])) {
  const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    for (const word of texts.currentNode.data.matchAll(/\\w+/g)) {
      const range = new Range();
      range.setStart(texts.currentNode, word.index);
      range.setEnd(texts.currentNode, word.index + word[0].length);
      const tops = [...range.getClientRects()].filter((box) => box.width).map((box) => box.top);
      if (new Set(tops).size > 1) broken.push(word[0]);
    }
  }
}
return broken;
"""
SMALLEST_TEXT = """
const shown = [...document.querySelectorAll("main *")].filter((e) => e.checkVisibility());
return Math.min(...shown.map((e) => parseFloat(getComputedStyle(e).fontSize)));
"""


def report_of(names):
    images = np.random.default_rng(0).integers(0, 256, (3 * len(names), 6, 6), np.uint8)
    data = glyphlab.Dataset(images, np.array(names * 3), source="scans/2024/january_forms.csv")
    return glyphlab.train(data, "knn(k=1)", verbose=False)


@pytest.fixture(scope="module")
def reports():
    return {"letters": report_of(LETTERS).report(), "long": report_of(LONG).report()}


def show(browser, page, size):
    (file := Path("report.html").absolute()).write_text(page, "utf-8")
    return browser.open(file.as_uri(), size)


@pytest.mark.parametrize("names", ["letters", "long"])
def test_on_a_phone_a_matrix_says_that_it_scrolls_and_keeps_its_names(browser, reports, names):
    page = show(browser, reports[names], PHONE)
    assert page.one("html", "scrollWidth") <= PHONE[0]
    assert page.box(".matrix .cue")["height"] > 10
    assert page.box("#confidence .cue")["height"] == 0
    page.run("document.querySelector('.matrix').scrollLeft = 9999")
    name, last = page.box(".matrix tbody th"), page.box(".matrix tbody td:last-child")
    assert 0 <= name["left"] < name["right"] < 0.6 * PHONE[0] < last["right"] <= PHONE[0]
    assert page.run(BROKEN_WORDS, "figcaption, th, dt") == []


def test_every_one_of_100_classes_is_named_in_full(browser, reports):
    page = show(browser, reports["long"], (1280, 800))
    assert set(page.all("details:last-of-type tbody th span")) == set(LONG)
    assert set(page.all(".bars dt")) == set(LONG)
    assert page.run(BROKEN_WORDS, "figcaption, th, dt") == []


@pytest.mark.parametrize("names", ["letters", "long"])
def test_print_fits_the_paper_at_8_points(browser, reports, names):
    printed = reports[names].replace("@media screen", "@media speech")
    page = show(browser, printed.replace("@media print", "@media screen"), PAPER)
    assert page.one("html", "scrollWidth") <= PAPER[0]  # Or the whole page would be shrunk.
    assert page.run(SMALLEST_TEXT) * 72 / 96 > 7.95


def test_right_to_left_labels_keep_their_side_of_the_arrow(browser):
    first, second = "\N{HEBREW LETTER ALEF}", "\N{ARABIC-INDIC DIGIT THREE}"
    run = replace(report_of([first, second] * 10), call=f"glyphlab train {first}.csv")
    page = show(browser, run.report(), (1280, 800))
    assert page.one("pre") == run.call
    lefts = """
    const [selector, letters] = arguments, order = new RegExp(letters.join(".*"));
    const element = [...document.querySelectorAll(selector)].find((e) => order.test(e.textContent));
    return letters.map((letter) => {
      const range = new Range(), at = element.textContent.indexOf(letter);
      range.setStart(element.firstChild, at);
      range.setEnd(element.firstChild, at + 1);
      return range.getBoundingClientRect().left;
    });
    """
    arrow = "\N{RIGHTWARDS ARROW}"
    for tag, letters in (("b", [first, arrow, second]), ("h4", [first, second, ":"])):
        places = page.run(lefts, tag, letters)
        assert places == sorted(places)
