"""Dot products and distances between two sets of rows, exact for bytes."""

from collections.abc import Callable
from typing import Any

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


def emit_signed_dots(
    g: Graph, rows: Value, use: Callable[[Callable[[Value], Value]], list[Value]]
) -> list[Value]:
    """`use(dots)`, where `dots` multiplies the byte `rows` by bytes stored as int8, less 128.

    That product is twice as fast as the unsigned one, but x86 without VNNI saturates it at 16 bits.
    So the graph tries the worst case on the processor that runs it, and where that goes wrong it
    multiplies the two halves of each row, which are too small to saturate.
    """

    def product(left: Value, right: Any) -> Value:
        return g.op("MatMulInteger", left, right, None, np.array(-128, np.int8), dtype=np.int32)

    def in_halves() -> list[Value]:
        wide = rows.cast(np.int32)
        low, high = (half.cast(np.uint8) for half in (wide / 2, wide - wide / 2))
        return use(lambda columns: product(low, columns) + product(high, columns))

    worst = product(g.constant(np.full((8, 64), 255, np.uint8)), np.full((64, 16), 127, np.int8))
    right = g.op("Equal", g.op("ReduceMin", worst, keepdims=0), 64 * 255 * 255, dtype=bool)
    return g.either(right, lambda: use(lambda columns: product(rows, columns)), in_halves)
