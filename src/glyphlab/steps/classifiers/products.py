"""Dot products and distances between two sets of rows, exact for bytes."""

import numpy as np

from glyphlab.graph.builder import Graph, Value

_WIDEST_EXACT = (2**31 - 1) // (2 * 255**2)  # Beyond it, twice a dot product overflows int32.


def exact(rows: np.ndarray) -> bool:
    """Whether products of such rows can be computed in integers."""
    return rows.dtype == np.uint8 and rows.shape[1] <= _WIDEST_EXACT


def squared_norms(rows: np.ndarray) -> np.ndarray:
    """(n,) int32 for bytes, float32 for floats."""
    return np.einsum("ij,ij->i", rows, rows, dtype=np.int32 if exact(rows) else np.float32)


def dots(g: Graph, rows: Value, columns: Value) -> Value:
    """(n, d) times (d, m): int32 if both are bytes, else float32."""
    if rows.is_bytes and columns.is_bytes:
        # Both stay unsigned. The faster uint8 x int8 product saturates on x86 without VNNI.
        return g.op("MatMulInteger", rows, columns, dtype=np.int32)
    return rows.cast() @ columns.cast()


def emit_squared_norms(rows: Value, dtype: np.dtype) -> Value:
    """(n, 1), in the type of the products that they will be combined with."""
    wide = rows.cast(dtype)
    return (wide * wide).reduce("Sum", 1)
