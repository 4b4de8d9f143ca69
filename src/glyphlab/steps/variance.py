"""How widely features vary, and along which axes."""

from collections.abc import Callable
from functools import reduce

import numpy as np

from glyphlab import cores


def mean_squared_distance(x: np.ndarray, centre: np.ndarray | np.float32) -> float:
    """Of the (n, d) rows from a float32 `centre`; 1 if they all lie on it."""
    deviations = (x[part] - centre for part in cores.slices(len(x), 256))
    return (
        sum(float(np.einsum("ij,ij->i", d, d).sum(dtype=float)) for d in deviations) / len(x) or 1.0
    )


def column_means(x: np.ndarray) -> np.ndarray:
    """(d,) float32, summed without losing precision."""
    return x.mean(axis=0, dtype=np.float64).astype(np.float32)


def leading_axes(
    centred: np.ndarray, count: int, rounds: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """The falling sums of squares along about the best `count` axes, and those as (count, d).

    This is randomised subspace iteration (Halko, Martinsson and Tropp, 2011). scikit-learn's would
    take a second to import.
    """
    n, d = centred.shape
    if n < d:  # The search is cheaper among the rows, and each axis is a mixture of those.
        squares, mixtures = leading_axes(centred.T, count, rounds, seed)
        real = squares > 1e-6 * squares[0]  # The rest are rounding errors, and their axes 0.
        scales = np.divide(1, np.sqrt(squares), np.zeros(len(squares)), where=real)
        return squares, (mixtures * scales[:, None]).astype(np.float32) @ centred
    basis = np.random.default_rng(seed).standard_normal((d, min(count + 10, d)), np.float32)

    def total(term: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        return reduce(np.add, cores.thread_map(lambda p: term(centred[p]), cores.slices(n, 1024)))

    # Of narrow rows, the whole scatter matrix costs less than a pass over them in each round.
    scatter = total(lambda rows: rows.T @ rows) if d < min(n, 4 * rounds * count) else None

    def scattered(axes: np.ndarray) -> np.ndarray:
        return total(lambda rows: rows.T @ (rows @ axes)) if scatter is None else scatter @ axes

    for _ in range(rounds):
        basis = np.linalg.qr(scattered(basis))[0]
    squares, turns = np.linalg.eigh(basis.T @ scattered(basis))
    return np.maximum(squares[::-1][:count], 0, dtype=float), turns.T[::-1][:count] @ basis.T
