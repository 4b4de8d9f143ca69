import numpy as np
import pytest
from scipy import special

from glyphlab.validation.distributions import beta_cdf, beta_quantile, chi_square_tail, t_quantile


@pytest.mark.parametrize("n", [1, 1.3, 2, 17, 300, 10_000, 1_000_000])
@pytest.mark.parametrize("accuracy", [1e-4, 0.1, 0.5, 0.995, 1])
def test_the_beta_distribution_is_scipys(n, accuracy):
    """Groups make the counts fractions, down to far less than one."""
    for a, b in ((accuracy * n, n - accuracy * n + 1), (n - accuracy * n + 1, accuracy * n)):
        for share in (0.025, 0.975):
            expected = special.betaincinv(a, b, share)
            assert beta_quantile(a, b, share) == pytest.approx(expected, rel=1e-7, abs=1e-15)
        for x in (0, 1e-3, 0.1, 0.5, 0.99, 1, a / (a + b)):
            assert beta_cdf(a, b, x) == pytest.approx(special.betainc(a, b, x), 1e-6, 1e-300)


@pytest.mark.parametrize("freedom", [1, 2, 3, 6, 45, 4950, 499_500])
def test_t_and_chi_square_are_scipys(freedom):
    assert t_quantile(freedom, 0.975) == pytest.approx(special.stdtrit(freedom, 0.975), 1e-7)
    for value in (0, 0.01, freedom, 1.1 * freedom, 500, np.nan)[:: 1 if freedom < 5000 else 2]:
        expected = pytest.approx(special.chdtrc(freedom, value), 1e-6, 1e-300, nan_ok=True)
        assert chi_square_tail(freedom, value) == expected
