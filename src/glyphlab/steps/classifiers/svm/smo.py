"""Sequential minimal optimisation on a kernel matrix that fits in memory.

The unknowns are the signed dual coefficients, each between its `low` and `high`, with a fixed sum.
A row's residual is its sign minus its decision value, without the bias. The coefficients are
optimal when no row that can rise has a larger residual than a row that can fall.
"""

import numpy as np
from numba import njit

from glyphlab.steps.jit import compiled

_NOTHING = -(2**63)


@njit(inline="always")
def _key(value: float | np.floating, index: int) -> int:
    """An integer that sorts as `value` does. Its maximum vectorises; an argmax does not."""
    bits = np.int64(np.float32(value).view(np.int32))
    return int(((bits ^ ((bits >> 31) & 0x7FFFFFFF)) << 32) | index)


@compiled(fastmath=True, error_model="numpy")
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


@compiled(error_model="numpy")
def find_bias(coefs: np.ndarray, residuals: np.ndarray, low: np.ndarray, high: np.ndarray) -> float:
    """The mean residual of the free rows. Without any, the middle of the range that is left."""
    total, free, top, bottom = 0.0, 0, -np.inf, np.inf
    for k in range(len(coefs)):
        rises, falls = coefs[k] < high[k], coefs[k] > low[k]
        total, free = total + residuals[k] * (rises and falls), free + (rises and falls)
        top = max(top, residuals[k] if rises else -np.inf)
        bottom = min(bottom, residuals[k] if falls else np.inf)
    return total / free if free else (top + bottom) / 2


@compiled()
def optimise_pairs(
    first: np.ndarray,
    seconds: np.ndarray,
    between: np.ndarray,
    sizes: np.ndarray,
    costs: np.ndarray,
    tolerance: float,
    most_steps: int,
    coefs: np.ndarray,
    biases: np.ndarray,
) -> bool:
    """Solve one class against each of several others, and say whether all reached their optimum.

    `first` is its own kernel matrix and `seconds` holds theirs, all flat. `between` has a row for
    each of their rows. `costs` and `coefs` have a row for each model, which runs over the first
    class's rows and then the second's, pair after pair. `biases` is (models, pairs).
    """
    m, at, row, block = between.shape[1], 0, 0, 0
    for pair in range(len(sizes)):
        size = sizes[pair]
        n = m + size
        kernel, (now, residuals, low, high) = np.empty((n, n), np.float32), np.zeros((4, n))
        for i in range(m):
            residuals[i] = 1
            for j in range(m):
                kernel[i, j] = first[i * m + j]
        for i in range(size):
            residuals[m + i] = -1
            for j in range(m):
                kernel[m + i, j] = kernel[j, m + i] = between[row + i, j]
            for j in range(size):
                kernel[m + i, m + j] = seconds[block + i * size + j]
        for model in range(len(costs)):
            for i in range(n):
                cost = costs[model, at + i]
                low[i], high[i] = (0.0, cost) if i < m else (-cost, 0.0)
            steps = optimise(kernel, now, residuals, low, high, tolerance, most_steps)
            biases[model, pair] = find_bias(now, residuals, low, high)
            if steps == most_steps or not np.isfinite(biases[model, pair]):
                return False
            for i in range(n):
                coefs[model, at + i] = now[i]
        at, row, block = at + n, row + size, block + size * size
    return True
