"""Photographed tables, read with the bundled model; and filled-in sheets, cut and trained on."""

import csv
import json
import subprocess
import tempfile
import time
from functools import partial

import numpy as np

from benchmarks import datasets
from benchmarks.harness import GLYPHLAB, Result, Row


def read_pages(name):
    """For each page: its true texts, its largest table's cells, and the whole process's seconds."""
    for photo in sorted((datasets.folder("tables") / name).glob("*.jpg")):
        start = time.perf_counter()
        done = subprocess.run(
            [GLYPHLAB, "read", "digits", photo, "--table", "--json"], capture_output=True
        )
        seconds = time.perf_counter() - start
        cells = [] if done.returncode else json.loads(done.stdout)["pages"][0]["tables"][0]["cells"]
        yield list(csv.reader(photo.with_suffix(".csv").read_text().splitlines())), cells, seconds


def compared(truth, cells, top=0, left=0):
    """(n, 2): whether each true cell is right, and whether it is ok, from this row and column."""
    found = {(r - top, c - left): cell for r, row in enumerate(cells) for c, cell in enumerate(row)}
    pairs = [(text, found.get(place, {})) for place, text in np.ndenumerate(truth)]
    return np.array(
        [(cell.get("text") == text, cell.get("status") == "ok") for text, cell in pairs]
    )


def summary(pages):
    right, ok = np.vstack(pages).T
    return f"{right.mean():.2%} of cells; {np.sum(ok & ~right)} of {ok.sum():,} ok cells are wrong"


def grids(name, by_cell, seed):
    pages, seconds = [], []
    for truth, cells, own in read_pages(name):
        fits = np.shape(cells) == np.shape(truth)
        pages.append(compared(truth, cells))
        pages[-1][:, 0] &= fits
        seconds.append(own)
    accuracy = np.vstack(pages)[:, 0].mean() if by_cell else np.mean([p[:, 0].all() for p in pages])
    return Result(max(seconds), accuracy, summary(pages))


def weather(seed):
    """Headings and the column of days are not scored, since the pages differ in which they show.

    So the numbers may start in any of the first three rows, and must end in the last column.
    """
    pages, seconds = [], []
    for truth, cells, own in read_pages("weather"):
        numbers = [row[1:] for row in truth[1:]]
        left = np.shape(cells)[-1] - len(numbers[0])
        placed = [compared(numbers, cells, top, left) for top in range(3)]
        pages.append(max(placed, key=lambda page: page[:, 0].sum()))
        seconds.append(own)
    each = ", ".join(f"{page[:, 0].mean():.1%}" for page in pages)
    return Result(max(seconds), np.vstack(pages)[:, 0].mean(), f"{summary(pages)}; pages: {each}")


def kannada(seed):
    import glyphlab

    sheets, start = datasets.folder("kannada-sheets"), time.perf_counter()
    with tempfile.TemporaryDirectory() as folder:
        cells = glyphlab.cut(sheets, folder, row_labels="0123456789", verbose=False)
        test = sheets.with_name("kannada-test.npz")
        run = glyphlab.train(folder, test=test, seed=seed, report=False, verbose=False)
    note = f"{len(cells):,} cells of 7,680; estimate {run['validation']['accuracy']:.2%}"
    return Result(time.perf_counter() - start, run["test"]["accuracy"], note)


ROWS = [
    Row("tables-sudoku", partial(grids, "sudoku", False), target="92% of grids wholly right"),
    Row("tables-by-hand", partial(grids, "sudoku-by-hand", True), target="97% of cells"),
    Row("tables-weather", weather, target="98% of the numbers, 3 s a page, 0.5% of ok wrong"),
    Row("tables-cut", kannada, target="99% of the cells; 88% on the test set"),
]
