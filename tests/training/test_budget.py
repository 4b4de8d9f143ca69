import time
from pathlib import Path

import numpy as np
import pytest

import glyphlab
from glyphlab.training import budget
from glyphlab.validation.problem import Problem


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("90s", 90), ("2m", 120), ("1.5 H", 5400), ("1m30s", 90), ("10 minutes", 600), (45, 45)],
)
def test_times(text, seconds):
    assert budget.parse_seconds(text) == seconds


@pytest.mark.parametrize("text", ["", "0", "-5s", "5ms", "2 days", "1m30", "nan"])
def test_what_is_not_a_time(text):
    with pytest.raises(glyphlab.GlyphlabError, match="not a time"):
        budget.parse_seconds(text)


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


def test_no_time_at_all_still_gives_quick_on_part_of_the_data(digits):
    y, notes = np.append(digits[1][:-1], 10), []
    problem = Problem(digits[0], y, np.arange(5000), np.ones(5000), 11)
    spent = budget.Budget(1, time.perf_counter(), 0, None, notes.append, lambda outcome: None)
    outcome = budget.learn_within(spent, problem)
    assert outcome.recipe == "quick" and len(outcome.estimator.classes_) == 11
    assert "4,000 of the 5,000 images" in notes[0]
