"""Each study's script runs at a small size, and reaches what so few images allow."""

import re
import runpy
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

EXAMPLES = Path(__file__).parent.parent / "examples"
# The plots that each writes, and the lowest plausible figure for some of its rows.
STUDIES = {
    "contrast_and_voting": (5, {"Pixels that vary": 200, "The vote, on all the data": 85}),
    "dense_network": (3, {"Parameters": 203_530, "The same layers, default settings": 85}),
    "sign_letters": (2, {"SVM, the study's settings": 85, "SVM: the sample strips": 50}),
    "forest_to_lenet": (3, {"Stacking": 85, "Images to predict that MNIST holds": 700}),
    "linear_baselines": (6, {"ROC area: sgd": 0.9, "Ten classes: sgd(strategy=ovo)": 85}),
}


@pytest.mark.parametrize("name", STUDIES)
def test_a_study_runs(name, digits, monkeypatch, capsys):
    pytest.importorskip("torch")
    monkeypatch.syspath_prepend(EXAMPLES)
    x, y, x_test, y_test = digits
    np.savez("data", x_train=x[:1500], y_train=y[:1500], x_test=x_test[:400], y_test=y_test[:400])
    Path("strips").mkdir()
    compose = runpy.run_path(str(EXAMPLES / "strips.py"))["compose_strips"]
    for strip, text in zip(*compose(x[:1500], y[:1500], 4, 0), strict=True):
        Image.fromarray(strip).save(f"strips/{text}.png")
    options = ["--small", "--budget=1s", "--out=out"] + ["--strips=strips"] * ("sign" in name)
    monkeypatch.setattr(sys, "argv", [name, "data.npz", *options])

    runpy.run_path(str(EXAMPLES / f"{name}.py"))

    table = capsys.readouterr().out.rpartition("Published")[2]
    plots, lowest = STUDIES[name]
    for title, figure in (lowest | {"glyphlab: quick": 95}).items():
        row = re.search(rf"^{re.escape(title)}  .*?([\d.]+)%?(  +[\d.]+ s)? *$", table, re.M)
        assert float(row[1]) >= figure, table
    assert len(list(Path("out").glob("*.png"))) == plots


def test_examples_use_only_the_public_names():
    for script in EXAMPLES.glob("*.py"):
        assert not re.search(r"(from|import) glyphlab\.|glyphlab\._", script.read_text("utf-8"))
