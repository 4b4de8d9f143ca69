"""Files have owners."""

import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import glyphlab
from glyphlab import GlyphlabError
from glyphlab.data.labels.texts import texts_of
from glyphlab.data.picture_inputs import gather


@pytest.fixture
def drawn(digits):
    """Class folders `d/0` and `d/1`, in which the picture `1/c.png` shows a 0."""
    x, y = digits[:2]
    for name, image in zip(("0/a", "1/c", "1/b"), (*x[y == 0][:2], x[y == 1][0]), strict=True):
        Path(f"d/{name}").parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(f"d/{name}.png")


def predict(data, output, **options):
    return glyphlab.predict("digits", data, output=output, verbose=False, **options)


def test_only_unchanged_earlier_predictions_are_replaced(kaggle):
    predict("test.csv", "out.csv")
    predict("labelled.csv", "out.csv")
    ours = Path("out.csv").read_text()
    Path("mine.csv").write_text(ours)
    Path("out.csv").write_text(ours + "101,7\n")
    for name, cause in (("mine.csv", "did not write"), ("out.csv", "changed"), ("train.csv", "")):
        before = Path(name).read_bytes()
        with pytest.raises(GlyphlabError, match=f"{name} .*{cause}.*--force"):
            predict("test.csv", name)
        assert Path(name).read_bytes() == before
        predict("test.csv", name, force=True)
        assert Path(name).read_text() == ours


def test_what_was_read_is_not_replaced(kaggle, command):
    Path("k").mkdir()
    Path("test.csv").rename("k/test.csv")
    assert command("predict", "digits", "k", "-o", "k/test.csv")[0] == 2
    assert command("predict", "digits", "k", "-o", "out.csv")[0] == 0
    with pytest.raises(GlyphlabError, match="one of the inputs"):
        predict("k", "out.csv", like="out.csv")
    assert command("predict", "digits", "k", "-o", "k/test.csv", "--force")[0] == 0


def test_readings_and_predictions_do_not_replace_each_other(drawn):
    for _ in range(2):
        glyphlab.read("digits", "d", output="out.csv", guesses=2, verbose=False)
    with pytest.raises(GlyphlabError, match="holds readings, not predictions"):
        predict("d", "out.csv")


@pytest.mark.skipif(os.name != "posix", reason="needs file modes")
def test_modes_are_respected(drawn):
    predict("d", out := Path("out.csv"))
    out.chmod(0o600)
    predict("d", out)
    assert out.stat().st_mode & 0o777 == 0o600
    out.chmod(0o400)
    with pytest.raises(GlyphlabError, match="read-only"):
        predict("d", out, force=True)


@pytest.mark.parametrize("name", ["answers.csv", "labels.csv"])
@pytest.mark.parametrize("how", ["written", "like a sample", "redirected", "read"])
def test_answers_are_not_taken_for_labels(drawn, name, how):
    Path("sample.csv").write_text("id,label\na,0\nb,0\nc,0\n")
    if how == "redirected":
        Path("d", name).write_text(predict("d", None).to_csv())
    elif how == "read":
        glyphlab.read("digits", "d", output=f"d/{name}", verbose=False)
    else:
        predict("d", f"d/{name}", show="d/seen", like="sample.csv" if how != "written" else None)
    data = glyphlab.load_data("d")
    assert (data.ids.tolist(), data.labels.tolist()) == (
        ["0/a.png", "1/b.png", "1/c.png"],
        [0, 1, 1],
    )
    assert texts_of(gather("d")).texts == [None] * 3


def test_answers_are_labels_when_asked_for_or_corrected(drawn):
    predict("d", out := Path("d/labels.csv"))
    assert glyphlab.load_data("d", labels=out).labels.tolist() == [0, 1, 0]
    out.write_text(out.read_text().replace("a.png,0", "a.png,6"))
    assert glyphlab.load_data("d").labels.tolist() == [6, 1, 0]


def test_answers_beside_an_array_are_not_its_labels(digits):
    np.save("x.npy", digits[0][:5])
    predict("x.npy", "y.csv")
    assert glyphlab.load_data("x.npy").labels is glyphlab.load_data(".").labels is None


@pytest.mark.parametrize("run", ["d/glyphlab-runs/first", "d/run", "d"])
def test_a_runs_files_are_not_data(drawn, run):
    Path(run).mkdir(parents=True, exist_ok=True)
    Path(run, "suspect-labels.csv").write_text("image,id,label,suggested\n3,1/c.png,1,0\n")
    Path(run, "predictions.csv").write_text("file,label\n1/c.png,0\n")
    np.savez(Path(run, "out-of-fold.npz"), labels=[0, 1, 1])
    assert glyphlab.load_data("d").labels.tolist() == [0, 1, 1]


def test_every_page_is_a_picture(digits):
    x, y = digits[0][::400][:3], digits[1][::400][:3]
    first, *rest = map(Image.fromarray, x)
    first.save("a.tif", save_all=True, append_images=rest, compression="tiff_lzw")
    first.save("b.pdf", save_all=True, append_images=rest, quality=100)
    Path("c.pdf").write_bytes(Path("b.pdf").read_bytes()[:200])
    pages = ["a.tif", "a.tif#2", "a.tif#3", "b.pdf", "b.pdf#2", "b.pdf#3"]
    answers = predict(["a.tif", "b.pdf", "c.pdf"], None)
    assert answers.to_dict()["ids"] == pages
    np.testing.assert_array_equal(answers.labels, [*y, *y])
    np.testing.assert_allclose(glyphlab.load_data("b.pdf").images, x, atol=3)
    np.testing.assert_array_equal(glyphlab.load_model("digits").predict("a.tif"), y)
    for source in (["a.tif", "b.pdf", "c.pdf"], "."):
        readings = glyphlab.read("digits", source, verbose=False)
        assert readings.files == [*pages, "c.pdf"]
        assert "c.pdf: it is damaged" in readings.unreadable[0]
