"""Model files of every released format open whole, and answer as they did when they were saved."""

import json
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
from PIL import Image

import glyphlab
from glyphlab.model.container import FORMAT

FROZEN = Path(__file__).parent / "frozen"
each_file = pytest.mark.parametrize(
    "path",
    [*sorted(FROZEN.glob("format-1/*.onnx")), FROZEN / "format-2-colour/classifier.onnx"],
    ids=lambda path: f"{path.parent.name}/{path.stem}",
)


def expectations(path):
    return np.load(path.with_name("images.npz"))["images"], json.loads(
        path.with_suffix(".json").read_text()
    )


def test_every_format_has_its_files():
    names = [{p.stem for p in FROZEN.glob(f"format-{n}/*.onnx")} for n in range(1, FORMAT + 1)]
    assert names == [{"quick", "forest", "network", "ensemble"}, {"numbers", "words"}]


@each_file
def test_glyphlab_gives_the_saved_answers(path):
    images, expected = expectations(path)
    model = glyphlab.load_model(path)
    assert model.manifest == expected["manifest"]
    assert model.class_names == expected["manifest"]["class_names"]
    verdicts = model.judge(images)
    assert verdicts.labels.tolist() == expected["labels"]
    assert verdicts.status.tolist() == expected["status"]
    assert model.was_trained_on(images).tolist() == expected["was_trained_on"]
    np.testing.assert_allclose(verdicts.probabilities, expected["probabilities"], atol=1e-3)
    np.testing.assert_allclose(verdicts.familiarity, expected["familiarity"], atol=1e-3)
    model.save("copy.onnx")
    assert Path("copy.onnx").read_bytes() == path.read_bytes()


@each_file
def test_plain_onnx_runtime_gives_them_too(path):
    images, expected = expectations(path)
    session = onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])
    labels, probabilities = session.run(["label", "probabilities"], {"images": images})
    assert labels.tolist() == expected["labels"]
    np.testing.assert_allclose(probabilities, expected["probabilities"], atol=1e-3)


@pytest.mark.parametrize("path", sorted(FROZEN.glob("*/quick.onnx")), ids=lambda p: p.parent.name)
def test_the_saved_convention_still_prepares_pictures(path):
    images, expected = expectations(path)
    Image.fromarray(255 - np.hstack(images[:3]).repeat(4, 0).repeat(4, 1)).save("row.png")
    reading = glyphlab.load_model(path).read("row.png")
    assert [symbol.label for symbol in reading.symbols] == expected["labels"][:3]


def test_the_saved_convention_still_prepares_colour_pictures():
    images, expected = expectations(path := FROZEN / "format-2-colour/classifier.onnx")
    model, large = glyphlab.load_model(path), images[:4].repeat(4, 1).repeat(4, 2)
    assert model.predict(list(large)).tolist() == expected["labels"][:4]
    reading = model.read(np.hstack(large))
    assert [symbol.label for symbol in reading.symbols] == expected["labels"][:4]


each_row_file = pytest.mark.parametrize("name", ["numbers", "words"])


@each_row_file
def test_row_models_give_the_saved_readings(name):
    strips, expected = expectations(path := FROZEN / f"format-2/{name}.onnx")
    model = glyphlab.load_model(path)
    assert model.manifest == expected["manifest"]
    readings = model.read([Image.fromarray(strip) for strip in strips])
    assert [reading.text for reading in readings] == expected["texts"]
    session = onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])
    plain = [session.run(["text", "confidence"], {"picture": np.dstack([s] * 3)}) for s in strips]
    assert [text.tobytes().decode() for text, _ in plain] == expected["greedy"]
    np.testing.assert_allclose([c for _, c in plain], expected["confidence"], atol=1e-3)
    if name == "numbers":
        assert model.predict(strips[:, :, :28]).tolist() == expected["first_labels"]


@each_row_file
def test_training_starts_from_their_weights(name):
    pytest.importorskip("torch")
    from glyphlab.steps.networks.row_graph import row_model_file, stored_network

    strips, _ = expectations(path := FROZEN / f"format-2/{name}.onnx")
    rows = glyphlab.load_model(path).rows
    rating = rows.alphabet, rows.calibration, rows.threshold
    again = glyphlab.Model(
        row_model_file(*stored_network(rows.file), *rating, {}, rows.file.hashes)
    )
    picture = np.dstack([strips[0]] * 3)
    np.testing.assert_allclose(
        again.rows.probabilities(picture), rows.probabilities(picture), atol=1e-5
    )
