import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import binomtest

from glyphlab.validation.calibration import fit_inverse_temperature
from glyphlab.validation.folds import widen
from glyphlab.validation.scores import accuracy_interval, paired_p_value


@pytest.mark.parametrize(("hits", "n"), [(0, 10), (10, 10), (93, 100), (1, 1)])
def test_without_groups_the_interval_is_the_exact_one(hits, n):
    interval = accuracy_interval(np.arange(n) < hits, np.arange(n))
    assert interval == pytest.approx(tuple(binomtest(hits, n).proportion_ci()))


@pytest.mark.parametrize("hits", [80, 100])
def test_copies_do_not_narrow_the_interval(hits):
    right = np.arange(100) < hits
    copied = accuracy_interval(right.repeat(20), np.arange(100).repeat(20))
    assert copied == pytest.approx(accuracy_interval(right, np.arange(100)), abs=0.005)


def test_the_interval_covers_the_truth_when_groups_differ():
    rng, covered = np.random.default_rng(0), 0
    for _ in range(400):
        groups = np.arange(60).repeat(rng.integers(1, 40, 60))
        low, high = accuracy_interval(
            rng.random(len(groups)) < rng.beta(2, 0.5, 60)[groups], groups
        )
        covered += low <= 0.8 <= high
    assert 0.92 <= covered / 400 <= 0.99


def test_calibration_recovers_the_factor():
    rng = np.random.default_rng(0)
    logits = rng.normal(size=(20_000, 4)) * 2
    truth = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
    assert fit_inverse_temperature(logits / 50, truth) == pytest.approx(50, rel=0.03)


def test_ten_right_answers_do_not_make_a_model_certain():
    scores = np.tile([1.0, 0.0], (10, 1))
    sure = softmax(scores[0] * fit_inverse_temperature(scores, np.zeros(10, int)))[0]
    assert sure == pytest.approx(11 / 12, abs=1e-3)


def test_a_class_that_a_fold_lacks_keeps_its_column():
    assert widen(np.array([[2.0, 5.0]]), np.array([0, 2]), 3).tolist() == [[2, 1, 5]]


def test_the_paired_test_is_mcnemars_and_is_not_swayed_by_copies():
    first, second = np.arange(100) >= 4, (np.arange(100) < 4) | (np.arange(100) >= 16)
    exact = binomtest(4, 16).pvalue
    assert paired_p_value(first, second, np.arange(100)) == pytest.approx(exact, abs=0.01)
    copied = paired_p_value(first.repeat(9), second.repeat(9), np.arange(100).repeat(9))
    assert copied == pytest.approx(exact, abs=0.01)
    assert paired_p_value(first, first, np.arange(100)) == 1
