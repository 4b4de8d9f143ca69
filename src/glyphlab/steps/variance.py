"""How widely features vary, which sets the defaults that must not depend on the data's units."""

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
