import contextvars
import itertools
import json
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.metrics import log_loss

from glyphlab import cores, make, progress
from glyphlab.errors import GlyphlabError
from glyphlab.steps.networks.plan import Plan
from glyphlab.validation.splits import holdout

torch = pytest.importorskip("torch")

from glyphlab.steps.networks import classifying, training  # noqa: E402

CNN, LeNet, MLP = (type(make(name)) for name in ("cnn", "lenet", "mlp"))


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, -np.log(0.25)),
        ({"smoothing": 0.2}, -0.9 * np.log(0.25) - 0.1 * np.log(0.75)),
        ({"output": "logistic"}, -np.log(0.5) - np.log(0.25)),
        ({"loss": "squared_error"}, 0.75**2),
        ({"loss": "squared_error", "output": "logistic"}, (0.5**2 + 0.75**2) / 2),
    ],
)
def test_losses(settings, expected):
    logits, plan = torch.tensor([[1.0, 3.0]]).log(), Plan("adam", 1, 1, 1, **settings)
    assert classifying.losses(logits, torch.tensor([0]), plan).item() == pytest.approx(expected)


def test_history_has_both_curves_and_the_held_out_scores_are_true(few):
    x, y, *_ = few
    groups = np.arange(len(y)) // 3
    network = MLP(32, epochs=4.5, batch=50, smoothing=0, validation=0.25).fit(x, y, groups=groups)
    history = json.loads(json.dumps(network.details()))["history"]
    assert [entry["epoch"] for entry in history] == pytest.approx([1, 2, 3, 4, 4.5], abs=0.1)
    assert history[-1]["loss"] < history[0]["loss"] / 2
    assert history[-1]["accuracy"] > 0.85
    held = holdout(y, groups, 0.25, 0)[1]
    loss = log_loss(y[held], network.predict_proba(x[held]))
    assert history[-1]["validation_loss"] == pytest.approx(loss, rel=0.02)
    accuracy = network.score(x[held], y[held])
    assert history[-1]["validation_accuracy"] == pytest.approx(accuracy, abs=0.015)


@pytest.mark.parametrize("groups", [None, np.arange(400) // 4], ids=["found", "given"])
def test_copies_stay_on_one_side_of_the_inner_split(groups):
    rng = np.random.default_rng(0)
    x = rng.integers(0, 256, (100, 12, 12), np.uint8).repeat(4, axis=0)
    y = rng.integers(0, 5, 100).repeat(4)
    last = MLP(64, epochs=30, batch=32, validation=0.3).fit(x, y, groups=groups).history_[-1]
    assert last["accuracy"] == 1
    assert last["validation_accuracy"] < 0.5  # The labels are random.


def test_early_stopping_keeps_the_best_epoch(few):
    x, y, *_ = few
    network = MLP(64, smoothing=0, schedule="constant", batch=32, early_stopping=True, patience=3)
    network.fit(x, y, groups=np.arange(len(y)))
    losses = [entry["validation_loss"] for entry in network.history_]
    assert network.details()["kept_epoch"] == np.argmin(losses) + 1 == len(losses) - 3
    held = holdout(y, None, 0.1, 0)[1]
    assert log_loss(y[held], network.predict_proba(x[held])) == pytest.approx(min(losses), rel=0.02)


def test_early_stopping_with_nothing_to_hold_out_trains_to_the_end():
    network = MLP(epochs=30, early_stopping=True).fit(np.eye(3), [0, 1, 2])
    assert network.kept_epoch_ == 30
    assert network.predict(np.eye(3)).tolist() == [0, 1, 2]


def test_restarts_keep_the_lowest_loss(few):
    networks = (MLP(2, optimizer="rprop", epochs=10, restarts=n) for n in (1, 2, 3, 6))
    losses = [network.fit(*few[:2]).history_[-1]["loss"] for network in networks]
    assert losses == sorted(losses, reverse=True)
    assert losses[-1] < losses[0]


def test_weights_decide_between_conflicting_labels():
    x, y = np.eye(2).repeat(2, axis=0), [0, 1, 0, 1]
    network = MLP(16, epochs=300, smoothing=0, weight_decay=0).fit(
        x, y, sample_weight=[300, 100, 100, 400]
    )
    np.testing.assert_allclose(network.predict_proba(np.eye(2))[:, 0], [0.75, 0.2], atol=0.05)


@pytest.mark.parametrize(
    "network",
    [
        LeNet(learning_rate=1e4, batch=20),
        MLP(learning_rate=1e30),
        MLP(learning_rate=1e30, epochs=1, batch=600),
        CNN(4, learning_rate=1e9),
    ],
    ids=str,
)
def test_divergence_stops_with_advice(network, few):
    with pytest.raises(GlyphlabError, match=r"diverged in epoch 1: .* learning_rate well below"):
        network.fit(*few[:2])


@pytest.mark.parametrize("network", [CNN(4, epochs=2), MLP(8, epochs=2, dropout=0.3)], ids=str)
def test_the_seed_decides_the_model_even_beside_other_threads(network, few):
    def scores(seed):
        return clone(network).set_params(seed=seed).fit(few[0][:100], few[1][:100]).weights_[0][0]

    with cores.limit(3):
        first, again, other = cores.thread_map(scores, [1, 1, 2])
    np.testing.assert_array_equal(first, again)
    np.testing.assert_array_equal(first, scores(1))
    assert not np.allclose(first, other)


def test_seconds_lay_out_the_whole_schedule(few, monkeypatch):
    ticks, rates, rate = itertools.count(), [], Plan.rate
    monkeypatch.setattr(training, "time", SimpleNamespace(monotonic=lambda: next(ticks)))
    monkeypatch.setattr(Plan, "rate", lambda *args: rates.append(rate(*args)) or rates[-1])
    network = CNN(8, seconds=200, learning_rate=0.05).fit(*few[:2])
    assert next(ticks) == pytest.approx(200, abs=8)
    assert max(rates) > 0.045
    assert rates[-1] < 0.002
    assert network.score(*few[2:]) > 0.85
    assert CNN(4, epochs=1, seconds=1e6).fit(*few[:2]).kept_epoch_ == 1


def test_progress_is_shown(few, monkeypatch, capsys):
    monkeypatch.setattr(progress, "_LOG_EVERY", -1)

    def fit():
        with progress.shown():
            MLP(8, epochs=2).fit(*few[:2])

    contextvars.Context().run(fit)  # Within a task that an earlier test left open, none is shown.
    assert "Training: 100% epoch 2, loss " in capsys.readouterr().err
