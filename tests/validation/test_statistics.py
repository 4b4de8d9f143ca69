import json
from pathlib import Path

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

from glyphlab import GlyphlabError, confusion_statistics

# What caret printed in two of the studies, as text. Its rows are predictions.
CARET = json.loads(Path(__file__).with_name("caret-tables.json").read_text())


def as_printed(text):
    digits = len(text.partition(".")[2]) or 7
    return pytest.approx(float(text), abs=0.5001 * 10**-digits)


@pytest.mark.parametrize("table", CARET)
def test_every_figure_that_caret_printed(table):
    found = confusion_statistics(np.transpose(table["rows_predicted_columns_true"]))
    for name in ("accuracy", "no_information_rate", "kappa"):
        assert getattr(found, name) == as_printed(table[name])
    assert list(found.accuracy_interval) == list(map(as_printed, table["accuracy_interval"]))
    assert found.to_dict()["mcnemar_p"] is table["mcnemar_p"] is None
    assert len(table["per_class"]) == 8
    for name, printed in table["per_class"].items():
        assert getattr(found, name).tolist() == list(map(as_printed, printed)), name


@pytest.mark.parametrize("seed", range(20))
def test_it_agrees_with_scikit_learn_and_scipy(seed):
    rng = np.random.default_rng(seed)
    k, n = rng.integers(2, 9), rng.integers(5, 60)  # So few that some classes are missing.
    true = rng.integers(0, k, n)
    predicted = np.where(rng.random(n) < 0.5, true, rng.integers(0, k, n))
    found = confusion_statistics(metrics.confusion_matrix(true, predicted, labels=range(k)))
    options = {"labels": range(k), "zero_division": np.nan}
    np.testing.assert_allclose(
        [found.precision, found.recall, found.f1, found.support],
        metrics.precision_recall_fscore_support(true, predicted, average=None, **options),
    )
    macro = metrics.precision_recall_fscore_support(true, predicted, average="macro", **options)
    assert (found.macro_precision, found.macro_recall, found.macro_f1) == pytest.approx(macro[:3])
    assert found.kappa == pytest.approx(metrics.cohen_kappa_score(true, predicted))
    right, largest = int((true == predicted).sum()), np.bincount(true).max() / n
    assert found.accuracy_p == pytest.approx(stats.binomtest(right, n, largest, "greater").pvalue)
    assert found.accuracy_interval == pytest.approx(stats.binomtest(right, n).proportion_ci())


def test_the_symmetry_test_is_that_of_r():
    # The example of R's mcnemar.test: a statistic of 16.818, with the continuity correction.
    assert confusion_statistics([[794, 150], [86, 570]]).mcnemar_p == pytest.approx(4.115e-5, 1e-3)
    assert confusion_statistics([[5, 3], [3, 5]]).mcnemar_p == 1
    bowker = (4 - 1) ** 2 / 5 + (2 - 2) ** 2 / 4 + (0 - 3) ** 2 / 3
    found = confusion_statistics([[9, 4, 2], [1, 9, 0], [2, 3, 9]])
    assert found.mcnemar_p == pytest.approx(stats.chi2.sf(bowker, 3))


def test_undefined_values_are_shown_as_undefined():
    found = confusion_statistics([[7, 0], [0, 0]], ["here", "\x1b[31mabsent"])
    plain = json.loads(json.dumps(found.to_dict(), allow_nan=False))
    assert (plain["kappa"], plain["recall"], plain["specificity"]) == (None, [1, None], [None, 1])
    assert str(found).splitlines()[-1].split()[:3] == ["\\x1b[31mabsent", "0", "undefined"]


def test_error_rates_and_the_most_confused_pairs():
    found = confusion_statistics([[6, 1, 3], [0, 0, 0], [2, 0, 2]])
    assert found.error_rates.tolist() == [[0, 0.1, 0.3], [0, 0, 0], [0.5, 0, 0]]
    assert found.most_confused(9) == [(0, 2), (2, 0), (0, 1)]


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        ([1, 2], r"shape \(2,\)"),
        ([[1, 2, 3], [4, 5, 6]], r"shape \(2, 3\)"),
        ([[1, 2], [3]], "not a table of numbers"),
        ([[1, -2], [3, 4]], "holds -2"),
        ([[0.5, 0.5], [0, 1]], "holds 0.5"),
        ([[1, np.nan], [0, 1]], "holds nan"),
        ([[0, 0], [0, 0]], "every count here is 0"),
    ],
)
def test_other_things_than_counts_are_refused(matrix, message):
    with pytest.raises(GlyphlabError, match=message):
        confusion_statistics(matrix)
