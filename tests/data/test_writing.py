import csv
from pathlib import Path

import numpy as np
import pytest

from glyphlab import GlyphlabError
from glyphlab.data.tables.export import csv_text, read_submission_template, write_csv


def read_back(header, column):
    write_csv("out.csv", header, [column])
    with Path("out.csv").open(newline="", encoding="utf-8") as file:
        return [row[0] for row in csv.reader(file)]


@pytest.mark.parametrize(
    "cell", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =A1", "\t=A1", "-1\n=A1", "=1"]
)
def test_formulas_become_text(cell):
    assert read_back([cell], np.array([cell])) == [f"'{cell}"] * 2


@pytest.mark.parametrize(
    "cell", ["+", "-", "=", "@", "-1", "+2.5", "-1e-05", "a=b", 'a,"b"', "a\r=b", "数"]
)
def test_numbers_symbols_and_words_are_unchanged(cell):
    assert read_back([cell], [cell]) == [cell] * 2


def test_text():
    columns = [np.array([1, -2]), np.array([0.25, 1e-9], np.float32)]
    assert csv_text(["id", "p"], columns) == "id,p\n1,0.25\n-2,1e-09\n"
    assert csv_text(None, columns[:1]) == "1\n-2\n"


@pytest.mark.parametrize(
    "text",
    ["Id,Class\n07,0\na,0\n", "\ufeffClass;Id;\r\n0;07;\r\n\r\n0;a;", ",Id,Class\n0,07,0\n1,a,0"],
)
def test_template(text):
    Path("like.csv").write_bytes(text.encode())
    header, ids = read_submission_template("like.csv")
    assert (header, ids.tolist()) == (["Id", "Class"], ["07", "a"])


@pytest.mark.parametrize(
    ("text", "message"),
    [("", "not a sample"), ("1,0\n2,0", "not a sample"), ("id,y\n1,0\n1,0", "line 3: the id")],
)
def test_bad_template(text, message):
    Path("like.csv").write_text(text)
    with pytest.raises(GlyphlabError, match=message):
        read_submission_template("like.csv")
