"""Models of colour images, and of large ones, from training to reading."""

from pathlib import Path

import cv2
import numpy as np
import onnxruntime
import pytest
from PIL import Image

import glyphlab
from glyphlab.data.sources import on_disk
from glyphlab.reviewing.proposers import proposer_for


def test_classes_that_differ_only_in_hue_are_told_apart(hue_run, discs):
    x, y = discs(20, seed=1)
    model = hue_run.model
    assert hue_run["validation"]["accuracy"] == 1
    large = discs(20, 90, seed=2)[0]
    for given in (x, x.transpose(0, 3, 1, 2) / 255, x.reshape(20, -1), large, list(large)):
        assert model.predict(given).tolist() == y.tolist()
    assert model.predict(x[0]).tolist() == ["red"]
    assert hue_run.estimator.predict(x).tolist() == y.tolist()


def test_the_file_takes_red_green_and_blue(hue_run, discs):
    x, y = discs(4, seed=1)
    assert hue_run.model.manifest["format"] == 2
    session = onnxruntime.InferenceSession(hue_run.model.classifier.file.content)
    assert session.get_inputs()[0].shape[1:] == [24, 24, 3]
    assert session.run(["label"], {"images": x})[0].tolist() == y.tolist()


def test_statuses_see_colour(hue_run, discs):
    red = discs(1, seed=1)[0][0]
    green, plain = red[..., [1, 0, 2]], np.full_like(red, (200, 30, 30))
    found = hue_run.model.judge(np.array([red, green, plain]))
    assert found.status.tolist() == ["ok", "unfamiliar", "blank"]


def test_a_shape_is_found_on_a_wide_background(hue_run, discs):
    picture = np.full((200, 300, 3), 247, np.uint8)
    picture[20:80, 200:260] = discs(2, 60)[0][1]
    assert glyphlab.prepare(picture, hue_run.model).shape == (24, 24, 3)
    found = hue_run.model.judge(picture)
    assert (found.labels[0], found.status[0]) == ("blue", "ok")


def test_grey_pictures_for_a_colour_model_and_the_reverse(hue_run, discs, command, digits):
    hue_run.model.save("m.onnx")
    Image.fromarray(discs(1)[0][0]).convert("L").save("a.png")
    status, out, err = command("predict", "m.onnx", "a.png", "--show", "seen")
    assert status == 0 and out.endswith(("unfamiliar\n", "unsure\n"))
    assert "the images are grey, but the model learned from colour" in err
    assert Image.open("seen/a.png.seen.png").mode == "RGB"
    grey, model = digits[2][:6], glyphlab.load_model("digits")
    coloured = grey[..., None].repeat(3, 3)
    for given in (coloured, coloured.reshape(6, -1)):
        np.testing.assert_array_equal(model.judge(given).images, grey)


@pytest.mark.parametrize("side", [24, 70])
@pytest.mark.parametrize("cells", [None, 4])
def test_reading_a_row_of_hues(hue_run, discs, side, cells):
    x, y = discs(5, side, seed=3)
    strip = np.hstack(x[order := [0, 2, 1, 4]])
    assert hue_run.model.read(strip, cells=cells).text == " ".join(y[order])
    assert hue_run.model.read(strip[None], cells=cells)[0].seen().shape == (24, 96, 3)


def test_colour_no_on_the_command_line(command, discs):
    x, y = discs(40)
    np.savez("d.npz", images=x, labels=y)
    assert (
        command("train", "d.npz", "-m", "knn", "--colour", "no", "--no-report", "--out", "r")[0]
        == 0
    )
    manifest = glyphlab.load_model("r").manifest
    assert manifest["format"] == 1 and "channels" not in manifest["convention"]


@pytest.mark.parametrize("channels", [(), (3,)])
def test_large_arrays_get_a_working_size(channels):
    rng, y = np.random.default_rng(0), np.arange(30) % 2
    coarse = rng.uniform(0, 0.6, (30, 3, 4, *channels)).astype(np.float32)
    coarse[y == 1, 0] += 0.4
    x = np.array([cv2.resize(one, (200, 150)) for one in coarse])
    run = glyphlab.train((x[:20], y[:20]), "knn(k=1)", test=(x[20:], y[20:]), verbose=False)
    assert run.model.convention.spec.shape == (56, 72, *channels)
    assert "(--size chooses another)" in " ".join(run.notes)
    assert run.model.was_trained_on(x).tolist() == [True] * 20 + [False] * 10
    for predict in (run.model.predict, run.estimator.predict):
        for given in (x[:20], x[:20].reshape(20, -1)):
            assert predict(given).tolist() == y[:20].tolist()
    assert run.model.predict(x[1]).tolist() == [1]
    kept = glyphlab.train((x, y), "knn", size=(150, 200), report=False, verbose=False)
    assert kept.model.image_size == (150, 200)


def test_large_files_are_predicted_as_they_were_learned(discs):
    x, y = discs(12, 300)
    for at, (image, label) in enumerate(zip(x, y, strict=True)):
        Path("d", label).mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(f"d/{label}/{at}.jpg")
    model = glyphlab.train("d", "knn(k=1)", report=False, verbose=False).model
    assert model.convention.spec.shape == (64, 64, 3)
    assert model.was_trained_on("d").all() and model.was_trained_on("d/red/0.jpg").all()


def test_the_default_recipe_tells_thin_rings_apart_by_hue():
    rng, y = np.random.default_rng(0), np.arange(30) % 2
    x = np.full((30, 32, 32, 3), 240, np.uint8)
    for image, label in zip(x, y, strict=True):
        centre, colour = rng.integers(14, 19, 2).tolist(), ((200, 30, 30), (20, 130, 40))[label]
        cv2.circle(image, centre, int(rng.integers(8, 13)), colour, 2, cv2.LINE_AA)
    run = glyphlab.train((x[:20], y[:20]), test=(x[20:], y[20:]), report=False, verbose=False)
    assert run["test"]["accuracy"] == 1


def test_review_proposes_and_groups_by_hue(hue_run, discs):
    x, y = discs(12)
    for at, image in enumerate(x):
        Image.fromarray(image).save(f"{at}.png")
    files = [on_disk(f"{at}.png") for at in range(12)]
    proposals = proposer_for(hue_run.model, False, None, []).propose(files)
    assert [one.text for one in proposals] == y.tolist()
    groups = [one.group for one in proposer_for(None, False, None, []).propose(files)]
    assert set(groups[::2]).isdisjoint(groups[1::2])
