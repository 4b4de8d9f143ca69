"""Sequential minimal optimisation on a kernel matrix that fits in memory.

The unknowns are the signed dual coefficients, each between its `low` and `high`, with a fixed sum.
A row's residual is its sign minus its decision value, without the bias. The coefficients are
optimal when no row that can rise has a larger residual than a row that can fall.
"""

import numpy as np
from numba import njit

_NOTHING = -(2**63)


@njit(inline="always")
def _key(value: float | np.floating, index: int) -> int:
    """An integer that sorts as `value` does. Its maximum vectorises; an argmax does not."""
    bits = np.int64(np.float32(value).view(np.int32))
    return int(((bits ^ ((bits >> 31) & 0x7FFFFFFF)) << 32) | index)


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def optimise(
    kernel: np.ndarray,
    coefs: np.ndarray,
    residuals: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    tolerance: float,
    most_steps: int,
) -> int:
    """Improve `coefs` and `residuals` in place, and return the number of steps taken.

    Pairs are chosen by second-order information, as in Fan, Chen and Lin (2005).
    """
    n = len(coefs)
    diagonal = np.empty(n, np.float32)
    for k in range(n):
        diagonal[k] = kernel[k, k]
    for steps in range(most_steps):
        best = lowest = _NOTHING
        for k in range(n):
            best = max(best, _key(residuals[k], k) if coefs[k] < high[k] else _NOTHING)
            lowest = max(lowest, _key(-residuals[k], k) if coefs[k] > low[k] else _NOTHING)
        i = best & 0xFFFFFFFF
        top = residuals[i]
        if top - residuals[lowest & 0xFFFFFFFF] < tolerance:
            return steps

        row_i, own = kernel[i], diagonal[i]
        best = _NOTHING
        for k in range(n):
            gap = np.float32(top - residuals[k])
            curvature = max(own + diagonal[k] - row_i[k] - row_i[k], np.float32(1e-12))
            key = _key(gap * abs(gap) / curvature, k)
            best = max(best, key if coefs[k] > low[k] else _NOTHING)
        j = best & 0xFFFFFFFF

        row_j = kernel[j]
        room_i, room_j = high[i] - coefs[i], coefs[j] - low[j]
        ideal = (top - residuals[j]) / max(own + diagonal[j] - 2.0 * row_i[j], 1e-12)
        move = min(ideal, room_i, room_j)
        # A coefficient must land on its bound exactly, or it would count as free.
        coefs[i] = high[i] if move == room_i else coefs[i] + move
        coefs[j] = low[j] if move == room_j else coefs[j] - move
        for k in range(n):
            residuals[k] -= move * (row_i[k] - row_j[k])
    return most_steps
