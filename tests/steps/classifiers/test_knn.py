import os
import platform
import shutil
import subprocess
import sys

import numpy as np
import onnxruntime
import pytest
from sklearn.neighbors import KNeighborsClassifier

import glyphlab
from glyphlab.graph import builder
from glyphlab.steps.classifiers import block_index, knn
from glyphlab.training.assemble import assemble


def nearest(x, queries, k):
    squares = ((queries[:, None].astype(float) - x) ** 2).sum(axis=2)
    order = np.argsort(squares, axis=1, kind="stable")[:, :k]
    return np.sqrt(np.take_along_axis(squares, order, axis=1)), order


@pytest.mark.parametrize("seed", range(6))
def test_neighbours_are_exact_and_ties_go_to_the_earlier_image(monkeypatch, seed):
    monkeypatch.setattr(knn, "_BLOCK", 37)
    rng = np.random.default_rng(seed)
    d, k = rng.choice([3, 200]), int(rng.integers(1, 50))
    x, queries = (rng.choice([0, 1, 254, 255], (n, d)).astype(np.uint8) for n in (300, 40))
    distances, places = glyphlab.make(f"knn({k})").fit(x, np.arange(300) % 3).kneighbors(queries)
    wanted = nearest(x, queries, k)
    np.testing.assert_array_equal(distances, wanted[0])
    np.testing.assert_array_equal(places, wanted[1])


@pytest.fixture
def indexed(monkeypatch):
    """Even a few rows get an index, of small blocks."""
    monkeypatch.setattr(block_index, "_FEWEST_ROWS", 0)
    monkeypatch.setattr(block_index, "_BLOCK", 40)


@pytest.mark.parametrize("kind", ["digits", "few images", "flat", "noise"])
@pytest.mark.parametrize(("k", "count"), [(1, 1), (30, 60)])
def test_skipping_blocks_changes_no_neighbour(indexed, digits, kind, k, count):
    rng = np.random.default_rng(k)
    rows = {
        "digits": digits[0][:701].reshape(701, -1),
        "few images": digits[0][rng.integers(9, size=701)].reshape(701, -1),
        "flat": rng.integers(256, size=(701, 2), dtype=np.uint8).repeat(150, axis=1),
        "noise": rng.choice([0, 255], (701, 300)).astype(np.uint8),
    }[kind]
    x, queries = rows[60:], rows[:count]
    model = glyphlab.make(f"knn({k})").fit(x, np.arange(len(x)) % 3)
    assert len(model.index_.places) == 17
    np.testing.assert_array_equal(model.kneighbors(queries), nearest(x, queries, k))


def test_a_saved_index_runs_on_an_empty_batch(indexed, digits):
    x, y = digits[0][:200], digits[1][:200]
    model = glyphlab.make("knn").fit(x, y)
    assemble(model, glyphlab.Dataset(x, y)).save("model.onnx")
    session = onnxruntime.InferenceSession("model.onnx")
    assert session.run(["probabilities"], {"images": x[:0]})[0].shape == (0, 10)


@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize(("fit_offset", "query_offset"), [(0, 0), (0, 0.25), (0.25, 0), (1e4, 1e4)])
def test_probabilities_are_scikit_learns(digits, weights, fit_offset, query_offset):
    x, y = digits[0][:500].reshape(500, -1) + float(fit_offset), digits[1][:500]
    queries = digits[2][:100].reshape(100, -1) + float(query_offset)
    ours = glyphlab.make(f"knn(4, {weights})").fit(x, y)
    theirs = KNeighborsClassifier(4, weights=weights).fit(x, y)
    np.testing.assert_allclose(
        ours.predict_proba(queries), theirs.predict_proba(queries), atol=1e-3
    )
    np.testing.assert_array_equal(ours.predict(queries), theirs.predict(queries))


def test_images_too_large_for_integer_sums():
    x = np.repeat(np.array([[0], [255], [100]], np.uint8), 40_000, axis=1)
    assert glyphlab.make("knn(1)").fit(x, [0, 1, 2]).predict(x[::-1]).tolist() == [2, 1, 0]


def test_a_sweep_equals_separate_fits(digits):
    x, y, queries = digits[0][:200], digits[1][:200], digits[2][:50]
    values = [3, 1, 500]
    for k, scores in zip(values, glyphlab.make("knn").sweep(values, x, y)(queries), strict=True):
        np.testing.assert_array_equal(
            scores, glyphlab.make(f"knn({k})").fit(x, y).class_scores(queries)
        )


def test_too_large_a_model_is_refused(monkeypatch, digits):
    monkeypatch.setattr(builder, "MAX_BYTES", 1_000_000)
    with pytest.raises(glyphlab.GlyphlabError, match="Put pca"):
        glyphlab.make("knn").fit(*digits[:2])


RUN_SAVED = """
import numpy, onnxruntime
images = numpy.load("images.npy")
for name in ("knn", "svm", "quick", "forest"):
    session = onnxruntime.InferenceSession(name + ".onnx")
    numpy.save(name, session.run(["probabilities"], {"images": images})[0])
"""


ARM_ROOT = os.environ.get("GLYPHLAB_ARM_ROOT")  # As .ci/arm fills it.
EMULATED = {
    "x86 without VNNI": platform.machine() == "x86_64"
    and ["qemu-x86_64", "-cpu", "Haswell", sys.executable],
    "ARM without dot products": ARM_ROOT
    and ["qemu-aarch64", "-cpu", "cortex-a53", "-L", ARM_ROOT, f"{ARM_ROOT}/usr/bin/python3", "-I"],
}


@pytest.mark.parametrize("processor", EMULATED)
def test_saved_files_are_exact_on_other_processors(processor):
    if not (python := EMULATED[processor]) or not shutil.which(python[0]):
        pytest.skip("needs qemu-user, and for ARM also $GLYPHLAB_ARM_ROOT")
    rng = np.random.default_rng(0)
    x, queries = (rng.choice([0, 200, 255], (n, 8, 8)).astype(np.uint8) for n in (60, 20))
    data = glyphlab.Dataset(x, np.arange(60) % 6)
    recipes = {"knn": "knn(3, 'distance')", "svm": "svm", "quick": "quick", "forest": "forest(3)"}
    models = {name: glyphlab.make(recipe) for name, recipe in recipes.items()}
    for name, model in models.items():
        assemble(model.fit(x, data.labels), data).save(f"{name}.onnx")
    np.save("images.npy", queries)
    subprocess.run([*python, "-c", RUN_SAVED], check=True, capture_output=True)
    for name, model in models.items():
        np.testing.assert_allclose(np.load(f"{name}.npy"), model.predict_proba(queries), atol=1e-5)


def test_the_index_has_right_angles_where_few_axes_hold_the_variance():
    """Its bounds hold only then. These images are wider than many, and of one shade each."""
    rng = np.random.default_rng(0)
    x = (rng.uniform(10, 245, (300, 1)) + rng.normal(0, 1.2, (300, 2500))).astype(np.uint8)
    axes = block_index.BlockIndex(x).axes
    np.testing.assert_allclose(axes.T @ axes, np.eye(axes.shape[1]), atol=1e-5)
