import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score

import glyphlab
from glyphlab.results.scored import Surprise
from glyphlab.validation.scores import score


def test_uneven_classes_get_their_balanced_accuracy(digits):
    x, y = digits[:2]
    rows = np.append(np.flatnonzero(y == 4)[:390], np.flatnonzero(y == 9)[:10])
    run = glyphlab.train((x[rows], y[rows]), "knn(5)", verbose=False)
    held = run.validation
    wanted = balanced_accuracy_score(held.truth, held.probabilities.argmax(axis=1))
    assert run["validation"]["balanced_accuracy"] == pytest.approx(wanted)
    assert wanted < 0.8 and run["validation"]["accuracy"] > 0.97
    assert f"{wanted:.2%}  (the mean over classes of 10 to 390 images)" in str(run)
    assert f"if each counts alike, it scores {wanted:.2%}" in run.report()
    assert "Balanced" not in str(glyphlab.train((x[:400], y[:400]), "knn", report=False))


@pytest.mark.parametrize(
    ("right", "images", "expected"),
    [
        (95, 100, None),
        (92, 100, ("below", False)),
        (9200, 10_000, ("below", True)),
        (20, 20, ("above", False)),
        (990, 1000, ("above", True)),
    ],
)
def test_a_test_score_is_held_to_the_estimate_with_its_own_uncertainty(right, images, expected):
    answers = np.eye(2)[(np.arange(images) < right).astype(int)]
    test = score(answers, np.ones(images, int), np.arange(images))
    found = Surprise.of(test, 0.95, (0.94, 0.96))
    assert (found and (found.side, found.clear)) == expected


def test_a_test_score_outside_the_estimate_is_said_everywhere(digits):
    x, y, x_test, y_test = digits
    test = x_test[:200].transpose(0, 2, 1), y_test[:200]
    run = glyphlab.train((x[:300], y[:300]), "knn", test=test, verbose=False)
    again = glyphlab.evaluate(run.model, test, report=False, verbose=False)
    for found in (run["test"]["outside_estimate"], again["test"]["outside_estimate"]):
        assert (found["side"], found["clear"]) == ("below", True)
    for text in (str(run), str(again), run.report()):
        assert "The test accuracy is below the estimate's interval" in text
