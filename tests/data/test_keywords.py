"""The commands hand their other keywords to `load_data`."""

import numpy as np
import pytest

import glyphlab

DATA = np.zeros((4, 28, 28), np.uint8), [0, 1, 0, 1]


@pytest.mark.parametrize("name", ["train", "compare", "inspect", "evaluate", "predict"])
def test_an_unknown_keyword_is_named(name):
    arguments = ("digits", DATA) if name in ("evaluate", "predict") else (DATA,)
    with pytest.raises(glyphlab.GlyphlabError, match=r"no option lables\. Did you mean labels"):
        getattr(glyphlab, name)(*arguments, lables=DATA[1], verbose=False)


def test_like_is_not_for_every_command():
    with pytest.raises(glyphlab.GlyphlabError, match="no option like"):
        glyphlab.evaluate("digits", DATA, like="sample.csv", verbose=False)
