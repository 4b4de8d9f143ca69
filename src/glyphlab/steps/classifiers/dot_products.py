"""Dot products and distances between two sets of rows, exact for bytes."""

from collections.abc import Callable
from functools import partial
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

    That product is twice as fast as the unsigned one, but its 16-bit sums saturate on x86 without
    VNNI, and wrap on ARM without dot products. So the graph tries the extremes on the processor
    that runs it, and where one goes wrong it takes the unsigned product.
    """

    def signed(left: Value, right: Any) -> Value:
        return g.op("MatMulInteger", left, right, 0, np.array(-128, np.int8), dtype=np.int32)

    def unsigned(columns: Value) -> Value:
        # A constant here would make every processor convert all the columns on loading.
        sign = (g.op("ReduceMin", rows, keepdims=0).cast(np.int32) * 0 - 128).cast(np.int8)
        return dots(g, rows, g.op("BitwiseXor", columns, sign).cast(np.uint8))

    extremes = np.tile(np.array([0, 255], np.uint8), (64, 8))
    found = signed(g.constant(extremes.T), (extremes ^ 128).view(np.int8))
    error = g.op("Abs", found - extremes.T.astype(np.int32) @ extremes)
    right = g.op("Equal", g.op("ReduceMax", error, keepdims=0), 0, dtype=bool)
    return g.either(right, lambda: use(partial(signed, rows)), lambda: use(unsigned))
