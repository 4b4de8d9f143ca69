"""The array parser, held to Python's own float."""

import numpy as np
import pytest

from glyphlab.data.tables.cells import Cells

ODD = ["", " ", ".", "-", "e+01", "1e+0x", "--1", "1.2.3", "0x1", "1 1", "256", "999", "1000", "+7"]
ODD += ["007", "-0", "1e3", "1E+02", "5.", ".5", "1e+99", "1e-99", "123456789012345678", "é"]


def number(cell):
    try:
        return float(cell)
    except ValueError:
        return np.nan


def check(rows, end="\n"):
    text = "".join(";".join(row) + end for row in rows).encode()
    values = Cells.find(text, ";", len(rows[0])).numbers(slice(None))
    expected = [[number(cell.strip('"').replace(",", ".")) for cell in row] for row in rows]
    with np.errstate(over="ignore"):
        np.testing.assert_allclose(values, np.float32(expected), rtol=1e-6, atol=1e-11)
    return values


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("form", ["{}", '"{}"'])
def test_every_byte(form, end):
    rows = [[form.format(16 * row + column) for column in range(16)] for row in range(16)]
    assert check(rows, end).dtype == np.uint8


@pytest.mark.parametrize("cell", ODD)
@pytest.mark.parametrize("form", ["{}", '"{}"'])
def test_one_odd_cell_among_bytes(form, cell):
    rows = [["1", "22", "255"], [cell, "0", cell], ["3", cell, "4"]]
    check([list(map(form.format, row)) for row in rows], "\r\n")


@pytest.mark.parametrize("odd", [[], ODD])
@pytest.mark.parametrize("form", ["{!r}", "{:.18e}", '"{:.3f}"', " {:g}", "{:.0f}", "{:30.9f}"])
def test_random_numbers(form, odd):
    rng = np.random.default_rng(0)
    values = rng.normal(size=300) * 10.0 ** rng.integers(-6, 6, 300)
    texts = [form.format(value) for value in values.tolist()] + odd
    texts += [text.replace(".", ",") for text in texts[:50]]
    check(rng.choice(texts, (30, 50)).tolist())


def test_ragged_lines_are_not_cells():
    assert Cells.find(b"1,2,3\n4\n", ",", 2) is None
