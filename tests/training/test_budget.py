from pathlib import Path

import numpy as np
import pytest

import glyphlab
from glyphlab.training import budgeting as budget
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
    monkeypatch.setattr(budget, "enough_epochs", lambda n, usual: 1)
    monkeypatch.setattr(budget, "_LARGEST_WIDTH", 32)


def test_a_vote_is_saved_as_one_file(hard, short_networks, monkeypatch):
    monkeypatch.setattr(budget, "_log_loss", lambda *_: 0)
    monkeypatch.setattr(budget, "_vote_weights", lambda *_: np.array([1.5, 0.5]))
    run = glyphlab.train(hard, budget="1h", out="run", report=False)
    assert run["recipe"].startswith("vote(quick, cnn(") and "weights=(1.5, 0.5)" in run["recipe"]
    quick, network = (member.class_scores(hard[0]) for member in run.estimator.members_)
    wanted = (1.5 * quick + 0.5 * network).argmax(axis=1)
    np.testing.assert_array_equal(glyphlab.load_model("run").predict(hard[0]), wanted)
    assert not Path("run/model-so-far.onnx").exists()


def test_an_interrupted_run_leaves_a_model(hard, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(budget, "_try_network", interrupted)
    monkeypatch.setattr(budget, "_try_augmented_svm", interrupted)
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


@pytest.mark.parametrize(("fault", "note"), [(None, "far enough"), (MemoryError, "failed")])
def test_a_long_run_that_is_starved_or_fails_leaves_quick(hard, monkeypatch, fault, note):
    def final():
        if fault:
            raise fault
        return "pca(1) | logistic"

    monkeypatch.setattr(budget, "find_spec", lambda name: True)
    monkeypatch.setattr(budget, "_try_network", lambda cv, *_: (cv.trial("svm"), final))
    monkeypatch.setattr(budget, "_vote_weights", lambda *_: np.array([0, 1.0]))
    run = glyphlab.train(hard, budget="1h", report=False)
    assert run["recipe"] == "quick" and note in run["notes"][-1]
    assert [row["recipe"] for row in run["budget"]["candidates"]] == ["quick", "svm"]
