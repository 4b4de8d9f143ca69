import pickle
import subprocess
import sys
from inspect import getdoc

import numpy as np
import pytest
from sklearn.base import clone

from glyphlab import make
from glyphlab.errors import GlyphlabError

pytest.importorskip("torch")

CNN, LeNet, MLP = (type(make(name)) for name in ("cnn", "lenet", "mlp"))
SMALL = [CNN(8, epochs=3), LeNet((6, 12), hidden=48, epochs=6, batch=25), MLP(48, epochs=15)]


@pytest.mark.parametrize("network", SMALL, ids=str)
@pytest.mark.parametrize(
    "convert",
    [lambda x: x, lambda x: 255 - x, lambda x: x * 1e-12, lambda x: x * -40.5 + 1e6],
    ids=["bytes", "inverted", "tiny", "huge"],
)
def test_digits_are_learned_in_any_units(network, convert, few):
    x, y, x_test, y_test = few
    assert clone(network).fit(convert(x), y).score(convert(x_test), y_test) > 0.8


@pytest.mark.parametrize(
    "network", [CNN(4, epochs=10), LeNet((4, 4), hidden=16, batch=8, epochs=10)], ids=str
)
@pytest.mark.parametrize("shape", [(1, 1), (1, 7), (2, 3), (8, 8), (15, 33), (90, 5), (50, 50)])
def test_any_image_size(network, shape):
    y = np.arange(20) % 2
    x = np.random.default_rng(0).normal(y[:, None, None], 0.05, (20, *shape))
    assert clone(network).fit(x, y).score(x, y) == 1


def test_many_classes_with_two_images_each():
    rng = np.random.default_rng(0)
    glyphs = rng.random((120, 6, 6)) > 0.5
    x, y = glyphs.repeat(2, axis=0) + rng.normal(0, 0.05, (240, 6, 6)), np.arange(240) // 2
    assert CNN(8, epochs=15).fit(x, y).score(glyphs, np.arange(120)) > 0.95


def test_twenty_images_get_enough_steps(few):
    x, y, x_test, y_test = few
    chosen = np.concatenate([np.flatnonzero(y == digit)[:2] for digit in range(10)])
    network = CNN(4, depth=4).fit(x[chosen], y[chosen])
    assert network.score(x[chosen], y[chosen]) == 1
    assert network.score(x_test, y_test) > 0.55


@pytest.mark.parametrize("network", SMALL, ids=str)
def test_blank_images_give_finite_scores(network):
    x = np.zeros((6, 10, 10), np.uint8)
    x.flags.writeable = False
    probabilities = clone(network).fit(x, [0, 1] * 3).predict_proba(x)
    np.testing.assert_allclose(probabilities, 0.5, atol=0.1)


def test_views_average_the_scores_of_shifted_images(few):
    x, y, *_ = few
    one, three = (CNN(4, epochs=0.3, views=views).fit(x, y) for views in (1, 3))
    padded = np.pad(x[:50], ((0, 0), (1, 1), (1, 1)), mode="edge")
    shifted = [one.class_scores(padded[:, i : i + 28, i : i + 28]) for i in range(3)]
    np.testing.assert_allclose(three.class_scores(x[:50]), np.mean(shifted, axis=0), atol=1e-4)


def test_lenet_is_the_classic_network(few):
    network = LeNet(epochs=0.1).fit(*few[:2])
    layers = [(layer["shape"], layer["parameters"]) for layer in network.details()["layers"]]
    assert layers == [([12, 12, 20], 520), ([4, 4, 50], 25050), ([500], 400500), ([10], 5010)]
    assert network.summary().endswith(" 431,080")
    assert (network.scaling_.offset, network.scaling_.scale) == (0, 255)


def test_rprop_stops_at_its_threshold_with_the_training_set_learned(few):
    x, y, *_ = few
    network = MLP(64, activation="logistic", output="logistic", optimizer="rprop", center=False)
    assert network.fit(x, y).score(x, y) == 1
    assert network.kept_epoch_ < 300


def test_too_large_a_network_is_refused():
    with pytest.raises(GlyphlabError, match="the limit is 100,000,000"):
        LeNet().fit(np.zeros((2, 400, 400), np.uint8), [0, 1])


@pytest.mark.parametrize("network", [CNN(), LeNet(), MLP()], ids=str)
def test_every_parameter_has_a_rule_and_a_description(network):
    assert set(network.rules) == set(network.get_params())
    assert [name for name in network.rules if f"\n{name} : " not in getdoc(network)] == []


def test_only_training_needs_pytorch(few, tmp_path):
    x, y, *_ = few
    network = CNN(4, epochs=0.5).fit(x, y)
    (tmp_path / "fitted").write_bytes(pickle.dumps((network, x[:20])))
    script = """
import pickle, sys
class NoTorch:
    def find_spec(self, name, *_):
        if name == "torch":
            raise ImportError
sys.meta_path.insert(0, NoTorch())
network, x = pickle.load(open("fitted", "rb"))
print(network.predict(x).tolist())
network.fit(x, [0, 1] * 10)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.strip() == str(network.predict(x[:20]).tolist())
    assert "Training CNN needs the torch extra" in done.stderr


@pytest.mark.parametrize("depth", range(4, 13))
def test_depth_counts_the_convolutions(depth, few):
    layers = CNN(2, depth=depth, epochs=0.01).fit(*few[:2]).details()["layers"]
    assert [layer["name"].split()[0][:5] for layer in layers] == ["convo"] * depth + ["dense"] * 2
    assert layers[depth - 1]["shape"] == [4, 4, 8]


def test_augmentation_suits_the_kind_of_image(few, monkeypatch):
    from glyphlab.steps.networks import classifying

    chosen, train = [], classifying.train
    monkeypatch.setattr(
        classifying, "train", lambda *a: chosen.append(a[1].augmentation) or train(*a)
    )
    strokes, y = few[0][:40], few[1][:40]
    rng = np.random.default_rng(0)
    solids = np.pad(rng.integers(100, 256, (40, 22, 22)), ((0, 0), (3, 3), (3, 3)))
    for images in (strokes, 255 - strokes, solids, rng.integers(0, 256, strokes.shape)):
        CNN(2, epochs=0.1).fit(images, y)
    kinds = [(augmentation.plain, augmentation.full_after) for augmentation in chosen]
    assert kinds == [(True, 30), (True, 30), (True, 100), (False, 10)]


def test_the_held_out_rows_are_those_of_the_validation_curve(digits):
    x, y = digits[0][:500], digits[1][:500]
    network = MLP(16, epochs=3, validation=0.2).fit(x, y)
    held = network.held_out_
    assert len(held) == 100
    last = network.history_[-1]["validation_accuracy"]
    assert network.score(x[held], y[held]) == pytest.approx(last, abs=0.021)
