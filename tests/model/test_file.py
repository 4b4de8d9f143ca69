import json
import os
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx.external_data_helper import convert_model_to_external_data

import glyphlab
from glyphlab.graph.runner import open_session
from glyphlab.model.status import Thresholds


@pytest.fixture(scope="module")
def model(digits):
    return glyphlab.train((digits[0][:100], digits[1][:100]), "pca(9) | svm", verbose=False).model


@pytest.fixture
def saved(model):
    model.save("model.onnx")
    return Path("model.onnx")


def test_the_manifest_is_plain_json(saved):
    manifest = json.loads({e.key: e.value for e in onnx.load(saved).metadata_props}["glyphlab"])
    assert (manifest["format"], manifest["recipe"]) == (1, "pca(9) | svm")
    assert (manifest["classes"], manifest["image_size"]) == (list(range(10)), [28, 28])
    assert manifest["versions"]["glyphlab"] == glyphlab.__version__
    assert manifest["validation"]["images"] == 100 and len(manifest["data"]["fingerprint"]) == 64


def test_every_form_of_the_same_images(model, digits):
    x = digits[2][:5]
    for form in (x.reshape(5, -1), x / 255, x.astype(int).tolist(), x[..., None]):
        np.testing.assert_array_equal(model.predict_proba(form), model.predict_proba(x))
    assert model.predict(x[0]).tolist() == model.predict(x[:1]).tolist()


@pytest.mark.parametrize("seed", range(10))
def test_a_cut_or_changed_file_is_refused(saved, seed):
    content = bytearray(saved.read_bytes())
    place = np.random.default_rng(seed).integers(100, len(content))
    content[place] ^= 4
    for damaged in (content, content[:place], b""):
        saved.write_bytes(damaged)
        with pytest.raises(glyphlab.GlyphlabError, match=r"model\.onnx is damaged"):
            glyphlab.load_model(saved)


def test_other_tools_may_add_metadata(saved, model):
    proto = onnx.load(saved)
    proto.metadata_props.add(key="author", value="me")
    onnx.save(proto, saved)
    assert glyphlab.load_model(saved).manifest == model.manifest


def test_a_newer_and_a_foreign_file(saved):
    proto = onnx.load(saved)
    proto.metadata_props[0].value = '{"format": 3}'
    onnx.save(proto, saved)
    with pytest.raises(glyphlab.GlyphlabError, match=r"format 3.*Upgrade glyphlab"):
        glyphlab.load_model(saved)
    del proto.metadata_props[:]
    onnx.save(proto, saved)
    with pytest.raises(glyphlab.GlyphlabError, match="without a glyphlab manifest"):
        glyphlab.load_model(saved)


def test_a_graph_cannot_read_other_files(saved):
    proto = onnx.load(saved)
    convert_model_to_external_data(proto, location="weights.bin")
    onnx.save(proto, saved)
    assert Path("weights.bin").exists()
    with pytest.raises(Exception, match=r"(?i)external|weights\.bin"):
        open_session(saved.read_bytes())


def test_a_failed_save_keeps_the_old_file(model, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    Path("model.onnx").write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(glyphlab.GlyphlabError, match="No space left"):
        model.save("model.onnx")
    assert [path.read_text() for path in Path().iterdir()] == ["old"]


def test_thresholds_ignore_fields_of_a_later_release():
    given = {"contrast": 9, "confidence": 0.7, "added_later": 1}
    assert Thresholds.from_dict(given) == Thresholds(9, 0.7, 0.5)
