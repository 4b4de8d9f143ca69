import numpy as np
import pytest
from sklearn import metrics

from glyphlab import GlyphlabError, threshold_curves


@pytest.mark.parametrize("seed", range(10))
def test_curves_and_cuts_agree_with_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    positive = rng.random(200) < 0.2
    scores = (rng.normal(size=200) + 2 * positive).round(seed % 3)  # Rounding makes ties.
    curves = threshold_curves(positive, scores)
    assert curves.roc_auc == pytest.approx(metrics.roc_auc_score(positive, scores))
    assert curves.average_precision == pytest.approx(
        metrics.average_precision_score(positive, scores)
    )
    assert curves.always_no == pytest.approx(1 - positive.mean())
    precision, recall, thresholds = metrics.precision_recall_curve(positive, scores)
    precision, recall = precision[:-1], recall[:-1]
    np.testing.assert_allclose(
        np.flip([curves.precision, curves.recall, curves.thresholds], 1),
        [precision, recall, thresholds],
    )
    assert curves.for_precision(0.6).recall == recall[precision >= 0.6].max()
    cut = curves.for_recall(0.9)
    assert cut.precision == precision[recall >= 0.9].max()
    assert cut.precision == metrics.precision_score(positive, scores >= cut.threshold)


def test_what_cannot_be_reached_or_defined():
    curves = threshold_curves([False, True], [0.9, 0.1])
    assert curves.for_precision(0.8) is None
    assert np.isnan(curves.at(0.95).precision)
    assert curves.at(0.95).recall == 0
    for truth in (False, True):
        assert "ROC area undefined" in repr(threshold_curves([truth, truth], [0.2, 0.3]))


@pytest.mark.parametrize(
    ("positive", "scores", "message"),
    [
        ([5, 3], [0.1, 0.2], "True or False"),
        ([1, 0], [[0.1, 0.9], [0.2, 0.8]], "shapes"),
        ([1, 0], [0.1, np.nan], "finite"),
        ([], [], "shapes"),
    ],
)
def test_bad_input_is_refused(positive, scores, message):
    with pytest.raises(GlyphlabError, match=message):
        threshold_curves(positive, scores)


def test_a_percentage_is_not_a_share():
    with pytest.raises(GlyphlabError, match="from 0 to 1, not 90"):
        threshold_curves([1, 0], [1, 0]).for_precision(90)
