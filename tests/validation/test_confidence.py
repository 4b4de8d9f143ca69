import numpy as np
import pytest
from sklearn import metrics

from glyphlab import GlyphlabError, probability_statistics


def test_it_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    probabilities, truth = rng.dirichlet(np.ones(6), 300), rng.integers(0, 6, 300)
    found = probability_statistics(probabilities, truth)
    assert found.log_loss == pytest.approx(metrics.log_loss(truth, probabilities))
    assert found.top_k_accuracy == {
        k: metrics.top_k_accuracy_score(truth, probabilities, k=k) for k in (1, 2, 3, 5)
    }


def test_calibration_error_and_coverage():
    probabilities = [[0.9, 0.1]] * 6 + [[0.45, 0.55]] * 4
    found = probability_statistics(probabilities, [0] * 6 + [1, 0, 0, 0])
    assert found.calibration_error == pytest.approx(0.6 * (1 - 0.9) + 0.4 * (0.55 - 0.25))
    assert (found.bin_images.tolist(), found.bin_accuracy.tolist()) == ([4, 6], [0.25, 1])
    assert found.coverage.flagged.tolist() == [0.6, 1]
    assert found.coverage.precision.tolist() == [1, 0.7]


def test_ties_rank_as_they_are_predicted_and_unknown_labels_never_count():
    found = probability_statistics(np.full((4, 3), 1 / 3), [0, 1, 2, -1])
    assert found.top_k_accuracy == {1: 0.25, 2: 0.5}


@pytest.mark.parametrize(
    ("probabilities", "truth", "message"),
    [
        ([0.5, 0.5], [0, 1], "shapes"),
        ([[3.0, -2.0]], [0], "probabilities"),
        ([[np.nan, 1]], [0], "probabilities"),
        ([[0.5, 0.5]], [2], "column numbers"),
        ([[0.5, 0.5]], ["a"], "column numbers"),
    ],
)
def test_bad_input_is_refused(probabilities, truth, message):
    with pytest.raises(GlyphlabError, match=message):
        probability_statistics(probabilities, truth)
