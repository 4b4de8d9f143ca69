import numpy as np
import pytest
from scipy import optimize, special

from glyphlab.validation.calibration import calibrated, fit_calibration, smoothed_targets


@pytest.mark.parametrize("seed", range(24))
def test_the_calibration_is_as_good_as_scipys_search_finds(seed):
    """On margins and on logarithms of votes, from useless to faultless, in any units."""
    rng = np.random.default_rng(seed)
    n, k = rng.choice([3, 60, 2000]), rng.choice([2, 10])
    truth = rng.integers(k, size=n)
    scores = rng.normal(size=(n, k)) + np.eye(k)[truth] * rng.choice([-1, 0, 2, 30])
    if seed % 2:
        scores = np.log(rng.multinomial(5, special.softmax(3 * scores, axis=1)) + 1e-4)
    else:
        scores *= 10.0 ** rng.integers(-4, 5)
    targets, unit = smoothed_targets(truth, k), np.ptp(scores, axis=1).mean()

    def loss(factor, boost):
        logits = scores * factor + special.softmax(scores, axis=1) * boost
        return -(targets * special.log_softmax(logits, axis=1)).sum()

    one = optimize.minimize_scalar(lambda x: loss(np.exp(x) / unit, 0), bounds=(-4, 8))
    factor = np.exp(one.x) / unit
    two = optimize.minimize(
        lambda x: loss(x[0] * factor, x[1]), [1, 0], bounds=[(0.05, 2), (0, 200)]
    )
    found = fit_calibration(scores, truth)
    assert loss(*found) == pytest.approx(two.fun if one.fun - two.fun > 3 else one.fun, abs=0.01)
    assert -(targets * np.log(calibrated(scores, *found))).sum() == pytest.approx(loss(*found))


def test_equal_scores_are_left_alone():
    assert fit_calibration(np.zeros((4, 2)), np.array([0, 1, 1, 0])) == (1.0, 0.0)
