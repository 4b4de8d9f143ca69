from pathlib import Path

import numpy as np
import pytest

import glyphlab
from glyphlab import cores
from glyphlab.training import budgeting as budget
from glyphlab.training import members
from glyphlab.training.durations import parse_seconds


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("90s", 90), ("2m", 120), ("1.5 H", 5400), ("1m30s", 90), ("10 minutes", 600), (45, 45)],
)
def test_times(text, seconds):
    assert parse_seconds(text) == seconds


@pytest.mark.parametrize("text", ["", "0", "-5s", "5ms", "2 days", "1m30", "nan"])
def test_what_is_not_a_time(text):
    with pytest.raises(glyphlab.GlyphlabError, match="not a time"):
        parse_seconds(text)


def test_a_vote_is_kept_only_if_both_members_help():
    rng = np.random.default_rng(0)
    y = rng.integers(3, size=3000)
    first, second, useless = (rng.normal(size=(3000, 3)) + s * np.eye(3)[y] for s in (1, 1, 0))
    both = budget._vote_weights(np.stack([first, second], axis=2), y, np.ones(2))
    assert both == pytest.approx([1, 1], abs=0.1)
    assert budget._vote_weights(np.stack([first, useless], axis=2), y, np.ones(2)).tolist() == [
        1,
        0,
    ]


@pytest.fixture
def hard(digits):
    """Odd against even from few pixels, where a second member has something to add."""
    return digits[0][:300, 4:24:2, 4:24:2], digits[1][:300] % 2


@pytest.fixture
def short_networks(monkeypatch):
    pytest.importorskip("torch")
    monkeypatch.setattr(members, "usual_epochs", lambda n, shape: 1)
    monkeypatch.setattr(members, "_LARGEST_WIDTH", 16)
    monkeypatch.setattr(members, "_PACE_SECONDS", (0.1, 0.1))


@pytest.mark.parametrize(("surplus", "count"), [(1e9, 1), (1e-9, 5)])
def test_a_vote_is_saved_as_one_file(hard, short_networks, monkeypatch, surplus, count):
    monkeypatch.setattr(members, "_ENOUGH_SURPLUS", surplus)
    monkeypatch.setattr(budget, "_vote_weights", lambda *_: np.array([1.5, 0.5]))
    run = glyphlab.train(hard, budget="1h", out="run", report=False)
    weights = ", ".join([f"{0.5 / count:g}"] * count)
    assert run["recipe"].startswith("vote(quick, cnn(") and f"=(1.5, {weights})" in run["recipe"]
    assert run["validation"]["images"] == 60 * count
    quick, *networks = (member.class_scores(hard[0]) for member in run.estimator.members_)
    wanted = (1.5 * quick + 0.5 * np.mean(networks, axis=0)).argmax(axis=1)
    np.testing.assert_array_equal(glyphlab.load_model("run").predict(hard[0]), wanted)
    assert not Path("run/model-so-far.onnx").exists()


def test_a_network_is_scored_before_it_learns_the_late_rows():
    pytest.importorskip("torch")
    rng = np.random.default_rng(0)
    x, y, late = rng.integers(256, size=(96, 12, 12)), np.arange(96) % 2, np.arange(48)
    net = glyphlab.make("cnn(16, epochs=100, batch=16, augment=0, views=1)")
    with cores.limit(1):
        unseeing = net.fit_with_late_rows(x, y, None, late)
    assert unseeing.score(x[48:], y[48:]) == 1 and unseeing.score(x[late], y[late]) < 0.7
    assert net.score(x[late], y[late]) > 0.75


def test_an_interrupted_run_leaves_a_model(hard, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(members, "networks", interrupted)
    monkeypatch.setattr(members, "augmented_svm", interrupted)
    with pytest.raises(KeyboardInterrupt):
        glyphlab.train(hard, budget="1h", out="run")
    assert glyphlab.load_model("run/model-so-far.onnx").manifest["validation"]["accuracy"] > 0.8


def test_without_pytorch(hard, monkeypatch):
    monkeypatch.setattr(budget, "find_spec", lambda name: None)
    run = glyphlab.train(hard, budget="1h")
    assert [c["recipe"][:7] for c in run["budget"]["candidates"]] == ["quick", "augment"]
    assert any('pip install ".[torch]"' in note for note in run["notes"])


def test_no_time_at_all_gives_what_no_budget_does(digits):
    data, test = digits[:2], digits[2:]
    plain = glyphlab.train(data, test=test, report=False)
    run = glyphlab.train(data, budget=0.01, test=test, report=False)
    assert (run["validation"], run["test"]) == (plain["validation"], plain["test"])
    assert run.model.manifest == plain.model.manifest and run["data"]["images"] == 5000
    assert "learned from every image, which took longer" in run["notes"][-1]


@pytest.mark.parametrize(("fault", "note"), [(None, "does not support"), (MemoryError, "failed")])
def test_a_long_run_that_is_starved_or_fails_leaves_quick(digits, monkeypatch, fault, note):
    def starved(validator, left):
        if fault:
            raise fault
        trial, estimator = validator.learn("pca(1) | logistic(C=1e-9)")
        return members.Member(trial, [estimator])

    monkeypatch.setattr(budget, "find_spec", lambda name: True)
    monkeypatch.setattr(members, "networks", starved)
    run = glyphlab.train((digits[0][:300], digits[1][:300]), budget="1h", report=False)
    assert run["recipe"] == "quick" and note in run["notes"][-1]
