"""Saved models outside ONNX Runtime. The OpenVINO test runs where that is installed."""

import re
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest

import glyphlab
from glyphlab.steps.classifiers import block_index
from glyphlab.training.assemble import assemble

PAGE = Path(__file__).parents[2] / "docs" / "model-file.md"


@pytest.fixture(params=["knn with an index", "an ensemble"])
def saved(digits, request, monkeypatch):
    """Saves a model with text labels, and gives some images and their probabilities."""
    x, labels = digits[0][:100], np.array(list("abcdefghij"))[digits[1][:100]]
    recipe = "vote(knn, svm, forest(3), voting='soft')"
    if request.param == "knn with an index":
        recipe = "knn"
        monkeypatch.setattr(block_index, "_FEWEST_ROWS", 0)
        monkeypatch.setattr(block_index, "_BLOCK", 15)
    estimator = glyphlab.make(recipe).fit(x, labels)
    assemble(estimator, glyphlab.Dataset(x, labels)).save("model.onnx")
    return digits[2][:20], estimator.predict_proba(digits[2][:20])


def test_opencv_runs_the_copy_that_the_docs_make(saved):
    images, expected = saved
    blocks = re.findall(r"```python\n(.*?)```", PAGE.read_text(), re.DOTALL)
    exec(next(block for block in blocks if "numbered.onnx" in block), {})
    network = cv2.dnn.readNetFromONNX("numbered.onnx")
    network.setInput(images, "images")
    probabilities, positions = network.forward(["probabilities", "label"])
    np.testing.assert_allclose(probabilities, expected, atol=1e-4)
    assert positions.ravel().tolist() == expected.argmax(axis=1).tolist()


def test_opencv_runs_trees_whose_walks_all_end_at_once(digits):
    x, y = digits[0][:100], digits[1][:100]
    stumps = glyphlab.make("boosting(2, leaves=2)").fit(x, y)
    assemble(stumps, glyphlab.Dataset(x, y)).save("model.onnx")
    network = cv2.dnn.readNetFromONNX("model.onnx")
    network.setInput(x[:1], "images")
    expected = stumps.predict_proba(x[:1])
    np.testing.assert_allclose(network.forward("probabilities"), expected, atol=1e-4)


def test_openvino_runs_the_file(saved, monkeypatch):
    monkeypatch.setitem(sys.modules, "openvino_telemetry", None)
    core = pytest.importorskip("openvino").Core()
    model = core.compile_model("model.onnx", "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
    np.testing.assert_allclose(model(saved[0])["probabilities"], saved[1], atol=1e-4)
