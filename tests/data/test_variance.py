from collections import Counter

import numpy as np
import pytest

from glyphlab.data.analysis.variance import near_zero_variance


def by_definition(column):
    counts = [count for _, count in Counter(column).most_common()]
    return len(counts) == 1 or (counts[0] > 19 * counts[1] and 10 * len(counts) <= len(column))


@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
def test_agrees_with_the_definition(digits, dtype):
    rows = digits[0].reshape(-1, 784)[:, ::5].astype(dtype)
    assert near_zero_variance(rows).tolist() == [by_definition(c) for c in rows.T.tolist()]


def test_at_the_thresholds():
    columns = [[0] * 38 + [1] * 2, [0] * 39 + [1], [0] * 37 + [1, 2, 3], [0] * 36 + [1, 2, 3, 4]]
    assert near_zero_variance(np.uint8(columns).T).tolist() == [False, True, True, False]
