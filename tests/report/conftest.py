import matplotlib
import numpy as np
import pytest

import glyphlab

matplotlib.use("agg")


@pytest.fixture(scope="session")
def odd_names():
    return ["<script>alert(1)</script>", "$x^$", "_under", "漢字", "a\x1b[31m", "{label} & {{ x }}"]


@pytest.fixture(scope="session")
def odd_run(digits, odd_names):
    """A small forest, whose labels, ids and source would all be markup somewhere."""

    def dataset(images, labels):
        rows = np.flatnonzero(labels < 6)[:300]
        ids = np.array([f"<b>{row}.png" for row in rows])
        return glyphlab.Dataset(
            images[rows], np.array(odd_names)[labels[rows]], ids, source="<i>$.zip"
        )

    data, test = dataset(*digits[:2]), dataset(*digits[2:])
    recipe = "contrast(0.5) | nzv | forest(trees=5)"
    return glyphlab.train(data, recipe, test=test, predict=test, verbose=False)
