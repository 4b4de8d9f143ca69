"""Sequential minimal optimisation on a kernel matrix that fits in memory.

The unknowns are the signed dual coefficients, each between its `low` and `high`, with a fixed sum.
A row's residual is its sign minus its decision value, without the bias. The coefficients are
optimal when no row that can rise has a larger residual than a row that can fall.
"""

import numpy as np

from glyphlab.steps.jit import standalone

MOST_ROWS = 2**13  # Of a matrix. A row's number must fit into the end of a key.
SCRATCH_ROWS = 4
_NOTHING = -(2**31)
_BARRED = -1e30


@standalone()
def _key(value: float | np.floating, index: int) -> np.int32:
    """An integer that sorts as `value` does to three digits, and ends in `index`.

    Its maximum vectorises; an argmax does not.
    """
    bits = np.float32(value).view(np.int32)
    return np.int32(((bits ^ ((bits >> 31) & 0x7FFFFFFF)) & -MOST_ROWS) | index)


@standalone(fastmath=True)
def optimise(
    kernel: np.ndarray,
    coefs: np.ndarray,
    residuals: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    scratch: np.ndarray,
    tolerance: float,
    most_steps: int,
) -> int:
    """Improve `coefs` and `residuals` in place, and return the number of steps taken.

    `kernel` is flat, and `scratch` is (SCRATCH_ROWS, n or more) float32. Pairs are chosen by
    second-order information, as in Fan, Chen and Lin (2005).
    """
    n = len(coefs)
    diagonal, offsets, rises, falls = scratch[0], scratch[1], scratch[2], scratch[3]
    for k in range(n):
        diagonal[k] = kernel[k * n + k]
        rises[k] = 0 if coefs[k] < high[k] else _BARRED
        falls[k] = 0 if coefs[k] > low[k] else _BARRED
    row_i = row_j = kernel[:n]
    move = centre = 0.0
    for steps in range(most_steps):
        best = lowest = np.int32(_NOTHING)
        for k in range(n):
            residuals[k] -= move * (row_i[k] - row_j[k])
            offsets[k] = offset = np.float32(residuals[k] - centre)
            best = max(best, _key(rises[k] + offset, k))
            lowest = max(lowest, _key(falls[k] - offset, k))
        i = best % MOST_ROWS
        top, bottom = residuals[i], residuals[lowest % MOST_ROWS]
        if top - bottom < 0.99 * tolerance:
            if abs(top - centre) < tolerance:  # Only near the centre are three digits enough.
                return steps
            move, centre = 0.0, top
            continue
        centre = (top + bottom) / 2

        row_i, own, highest = kernel[i * n : i * n + n], diagonal[i], offsets[i]
        best = np.int32(_NOTHING)
        for k in range(n):
            gap = highest - offsets[k]
            curvature = max(own + diagonal[k] - row_i[k] - row_i[k], np.float32(1e-12))
            best = max(best, _key(gap * abs(gap) / curvature + falls[k], k))
        j = best % MOST_ROWS

        row_j = kernel[j * n : j * n + n]
        room_i, room_j = high[i] - coefs[i], coefs[j] - low[j]
        ideal = (top - residuals[j]) / max(own + diagonal[j] - 2.0 * row_i[j], 1e-12)
        move = max(0.0, min(ideal, room_i, room_j))
        # A coefficient must land on its bound exactly, or it would count as free.
        coefs[i] = high[i] if move == room_i else coefs[i] + move
        coefs[j] = low[j] if move == room_j else coefs[j] - move
        for moved in (i, j):
            rises[moved] = 0 if coefs[moved] < high[moved] else _BARRED
            falls[moved] = 0 if coefs[moved] > low[moved] else _BARRED
    for k in range(n):
        residuals[k] -= move * (row_i[k] - row_j[k])
    return most_steps


@standalone()
def find_bias(coefs: np.ndarray, residuals: np.ndarray, low: np.ndarray, high: np.ndarray) -> float:
    """The mean residual of the free rows. Without any, the middle of the range that is left."""
    total, free, top, bottom = 0.0, 0, -np.inf, np.inf
    for k in range(len(coefs)):
        rises, falls = coefs[k] < high[k], coefs[k] > low[k]
        total, free = total + residuals[k] * (rises and falls), free + (rises and falls)
        top = max(top, residuals[k] if rises else -np.inf)
        bottom = min(bottom, residuals[k] if falls else np.inf)
    return total / free if free else (top + bottom) / 2


@standalone()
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
    kernel: np.ndarray,
    state: np.ndarray,
    scratch: np.ndarray,
) -> int:
    """Solve one class against each of several others, and count those that reach their optimum.

    `first` is its own kernel matrix and `seconds` holds theirs, all flat. `between` has a row for
    each of their rows. `costs` and `coefs` have a row for each model, which runs over the first
    class's rows and then the second's, pair after pair. `biases` is (models, pairs). The rest is
    room for the largest pair: its flat `kernel`, and four rows of float64 `state`.
    """
    m, at, row, block = between.shape[1], 0, 0, 0
    for pair in range(len(sizes)):
        size = sizes[pair]
        n = m + size
        now, residuals, low, high = state[0][:n], state[1][:n], state[2][:n], state[3][:n]
        for i in range(m):
            now[i], residuals[i] = 0, 1
            for j in range(m):
                kernel[i * n + j] = first[i * m + j]
        for i in range(size):
            now[m + i], residuals[m + i] = 0, -1
            for j in range(m):
                kernel[(m + i) * n + j] = kernel[j * n + m + i] = between[row + i, j]
            for j in range(size):
                kernel[(m + i) * n + m + j] = seconds[block + i * size + j]
        for model in range(len(costs)):
            for i in range(n):
                cost = costs[model, at + i]
                low[i], high[i] = (0.0, cost) if i < m else (-cost, 0.0)
            steps = optimise(kernel, now, residuals, low, high, scratch, tolerance, most_steps)
            biases[model, pair] = find_bias(now, residuals, low, high)
            if steps == most_steps or not np.isfinite(biases[model, pair]):
                return pair
            for i in range(n):
                coefs[model, at + i] = now[i]
        at, row, block = at + n, row + size, block + size * size
    return len(sizes)
