"""Whether two models differ by more than chance, on the same images."""

import numpy as np

_DRAWS = 20_000


def paired_p_value(first: np.ndarray, second: np.ndarray, groups: np.ndarray) -> float:
    """The two-sided p-value for "both are equally accurate", from whether each answer was right.

    If they are, each group's lead is as likely to be the other model's, so signs are drawn for
    whole groups. With one image a group, this is the exact McNemar test.
    """
    leads = np.bincount(groups, first.astype(int) - second).astype(int)
    sizes, counts = np.unique(abs(leads), return_counts=True)
    kept = np.random.default_rng(0).binomial(counts, 0.5, (_DRAWS, len(counts)))
    as_large = abs((2 * kept - counts) @ sizes) >= abs(leads.sum())
    return float((as_large.sum() + 1) / (_DRAWS + 1))
