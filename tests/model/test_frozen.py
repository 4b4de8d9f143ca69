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
    "path", sorted(FROZEN.glob("*/*.onnx")), ids=lambda path: f"{path.parent.name}/{path.stem}"
)


def expectations(path):
    return np.load(path.with_name("images.npz"))["images"], json.loads(
        path.with_suffix(".json").read_text()
    )


@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_every_format_has_its_files(number):
    names = {path.stem for path in (FROZEN / f"format-{number}").glob("*.onnx")}
    assert names >= {"quick", "forest", "network", "ensemble"}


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
