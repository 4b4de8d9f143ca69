"""How widely features vary, and along which axes."""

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
    d = centred.shape[1]
    basis = np.random.default_rng(seed).standard_normal((d, min(count + 10, d)), np.float32)
    parts = [centred[part] for part in cores.slices(len(centred), 512)]

    def scatter(rows: np.ndarray) -> np.ndarray:
        return rows.T @ (rows @ basis)

    for _ in range(rounds):
        basis = np.linalg.qr(sum(cores.thread_map(scatter, parts), np.zeros_like(basis)))[0]
    along = np.concatenate([*cores.thread_map(lambda rows: rows @ basis, parts)], dtype=np.float64)
    squares, turns = np.linalg.eigh(along.T @ along)
    return np.maximum(squares[::-1][:count], 0), turns.T[::-1][:count].astype(np.float32) @ basis.T
