import json
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
from PIL import Image

import glyphlab


@pytest.mark.parametrize("name", ["trained", "bundled"])
def test_strangers_are_flagged_and_digits_are_not(request, name, digits, waves, photo):
    model, rng = request.getfixturevalue(name), np.random.default_rng(0)
    assert np.mean(model.judge(digits[2]).status == "unfamiliar") <= 0.012
    noise = rng.integers(0, 256, (100, 28, 28), np.uint8)
    blocks = np.pad(rng.integers(60, 200, (50, 24, 18), np.uint8), ((0, 0), (2, 2), (5, 5)))
    assert set(model.judge(np.concatenate([noise, blocks])).status) == {"unfamiliar"}
    pages = [photo(np.zeros((200, 300))), np.full((28, 28), 255, np.uint8), 0 * noise[0]]
    ruled = np.zeros((200, 300))
    ruled[10::30] = 1
    assert set(model.judge(list(map(Image.fromarray, [*pages, photo(ruled)]))).status) == {"blank"}


def test_ok_answers_are_the_more_reliable(trained, digits):
    verdicts = trained.judge(digits[2])
    wrong, ok = verdicts.labels != digits[3], verdicts.status == "ok"
    assert ok.mean() > 0.93 and (wrong & ok).sum() <= wrong.sum() / 2
    assert verdicts.confidence[ok].min() >= trained.thresholds.confidence


@pytest.mark.parametrize("shape", [(2, 1, 1), (2, 3, 40), (3, 70, 45), (60, 5, 5)])
def test_any_training_set_gets_a_familiarity(shape):
    images = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    data = images, np.arange(len(images)) % 2
    model = glyphlab.train(data, "knn(1)", report=False, verbose=False).model
    assert (model.judge(images).familiarity >= 0.5).all()


def test_the_bundled_classifier_is_small_and_runs_in_plain_onnx_runtime(bundled, digits):
    content = bundled.classifier.file.content
    assert len(content) < 3_000_000
    session = onnxruntime.InferenceSession(content)
    probabilities, labels, familiarity = session.run(None, {"images": digits[2]})
    assert np.mean(labels == digits[3]) > 0.99 and np.allclose(probabilities.sum(axis=1), 1)
    assert np.allclose(familiarity, bundled.judge(digits[2]).familiarity, atol=1e-4)
    assert bundled.was_trained_on(digits[0]).all() and not bundled.was_trained_on(digits[2]).any()


def test_a_folder_of_pictures_does_not_hide_the_bundled_model(trained):
    Path("digits").mkdir()
    assert glyphlab.load_model("digits").manifest["recipe"].startswith("cnn")
    trained.save("digits/model.onnx")
    assert glyphlab.load_model("digits").manifest["recipe"] == "quick"


def test_predicting_a_folder_with_a_broken_file(command, written, photo):
    Path("pictures").mkdir()
    Image.fromarray(photo(written("3"))).save("pictures/a.jpg")
    Path("pictures/b.png").write_text("no picture")
    Image.new("RGB", (99, 80), "white").save("pictures/c.png")
    status, out, err = command("predict", "digits", "pictures", "--show", "seen")
    header, first, last = (line.split(",") for line in out.splitlines())
    assert status == 0 and "b.png is not a picture" in err
    assert header == ["file", "label", "confidence", "status"]
    assert (first[:2], first[3], last[0], last[3]) == (["a.jpg", "3"], "ok", "c.png", "blank")
    seen = np.asarray(Image.open("seen/a.jpg.seen.png"))
    assert np.array_equal(seen, glyphlab.prepare("pictures/a.jpg", "digits"))
    result = json.loads(command("predict", "digits", "pictures", "--json")[1])
    assert result["status"] == ["ok", "blank"] and len(result["unreadable"]) == 1
    assert command("predict", "digits", "pictures/b.png")[0] == 2
    assert command("predict", "digits", "pictures", "-o", "pictures/a.jpg")[0] == 2


def test_a_submission_has_a_label_in_every_row(command, digits):
    np.save("test.npy", np.concatenate([digits[2][:1], np.zeros((1, 28, 28), np.uint8)]))
    _, out, err = command("predict", "digits", "test.npy")
    assert out[:-2] == "ImageId,Label\n1,7\n2," and out[-2].isdigit() and "1 blank" in err
