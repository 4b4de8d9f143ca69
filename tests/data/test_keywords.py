"""The commands hand their other keywords to `load_data`."""

from pathlib import Path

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


def test_a_functions_own_options_are_suggested_too():
    with pytest.raises(glyphlab.GlyphlabError, match=r"no option bugdet\. Did you mean budget"):
        glyphlab.train(DATA, bugdet="1m")


def test_evaluate_refuses_a_label_column_that_is_not_there(kaggle):
    np.savez("data.npz", images=DATA[0], labels=DATA[1], checked=DATA[1])
    for source in ("labelled.csv", "data.npz"):
        with pytest.raises(glyphlab.GlyphlabError, match=r"no (column|array) chekced"):
            glyphlab.evaluate("digits", source, label_column="chekced", verbose=False)
    assert len(glyphlab.predict("digits", "test.csv", label_column="label", verbose=False)) == 100


def test_a_bad_label_does_not_stop_a_models_answers(kaggle):
    lines = Path("labelled.csv").read_text().splitlines()
    Path("labelled.csv").write_text("\n".join([*lines[:-1], lines[-1][1:]]))
    model = glyphlab.load_model("digits")
    assert model.predict("labelled.csv").tolist() == model.predict("test.csv").tolist()
