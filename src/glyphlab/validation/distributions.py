"""The few distributions that intervals and tests need. SciPy's would take long to import."""

import math
from itertools import count


def beta_cdf(a: float, b: float, x: float) -> float:
    """The regularised incomplete beta function, by its continued fraction (DLMF 8.17.22)."""
    if not 0 < x < 1:
        return float(x >= 1)
    mirrored = x > (a + 1) / (a + b + 2)  # It converges quickly only below the mean.
    tail = _density(a, b, x) * x * (1 - x)
    if mirrored:
        a, b, x = b, a, 1 - x
    fraction, above, below = 1.0, 1.0, 0.0  # Lentz's method.
    for j in count(1):
        m = j // 2
        term = (-(a + m) * (a + b + m) if j % 2 else m * (b - m)) * x / ((a + j - 1) * (a + j))
        above, below = (1 + term / above) or 1e-300, 1 / ((1 + term * below) or 1e-300)
        fraction *= above * below
        if not abs(above * below - 1) > 1e-14:
            break
    return 1 - tail / a / fraction if mirrored else tail / a / fraction


def beta_quantile(a: float, b: float, share: float) -> float:
    """The x that `share` of the distribution lies below: Newton's method, kept in a bracket."""
    low, x, high = 0.0, a / (a + b), 1.0
    while low < x < high:
        excess = beta_cdf(a, b, x) - share
        low, high = (low, x) if excess > 0 else (x, high)
        step = excess / (_density(a, b, x) or 1e-300)
        if abs(step) < 1e-9 * min(x, 1 - x):
            return x - step
        x = x - step if low < x - step < high else (low + high) / 2
    return x


def t_quantile(freedom: float, share: float) -> float:
    """Of Student's t, for a `share` above one half."""
    x = beta_quantile(0.5, freedom / 2, 2 * share - 1)
    return math.sqrt(freedom * x / (1 - x))


def chi_square_tail(freedom: int, value: float) -> float:
    """The chance of more than `value`. For whole degrees of freedom, it is a finite sum."""
    if value == 0:
        return 1.0
    half, odd = value / 2, freedom % 2
    powers = (k + odd / 2 for k in range(freedom // 2))
    terms = (math.exp(p * math.log(half) - half - math.lgamma(p + 1)) for p in powers)
    return min(math.fsum(terms) + odd * math.erfc(math.sqrt(half)), 1.0)


def _density(a: float, b: float, x: float) -> float:
    scale = math.lgamma(a + b) - math.lgamma(a) - math.lgamma(b)
    return math.exp(min(scale + (a - 1) * math.log(x) + (b - 1) * math.log1p(-x), 700))
