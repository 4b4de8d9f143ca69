"""The kernels, stated once as a graph fragment that serves both training and prediction."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from onnxruntime import InferenceSession

from glyphlab import cores
from glyphlab.graph.builder import Graph, Value
from glyphlab.graph.runner import open_session
from glyphlab.steps.classifiers.dot_products import dots, squared_norms

_BLOCK_VALUES = 2**17  # Kernel values computed at once: about what a core's cache holds.
_BLOCK_ROWS = 256  # With fewer, rearranging the columns for each product would dominate.


@dataclass(frozen=True)
class Kernel:
    """A kernel with scikit-learn's formulas and parameter names."""

    name: str
    gamma: float
    degree: int
    coef0: float

    def emit(self, g: Graph, products: Value, row_norms: Value, column_norms: Value) -> Value:
        """Kernel values from (n, m) dot products and the squared norms, (n, 1) and (m,)."""
        if self.name == "rbf":
            closeness = (products - column_norms) + (products - row_norms)
            # The floor keeps out tiny floats, which are slow to multiply.
            return g.op("Exp", g.op("Clip", closeness.cast() * self.gamma, -50.0, 0.0))
        if self.name == "linear":
            return products.cast()
        inner = products.cast() * self.gamma + self.coef0
        return g.op("Tanh", inner) if self.name == "sigmoid" else g.op("Pow", inner, self.degree)


class KernelValues:
    """Kernel values between training rows, computed a block at a time."""

    def __init__(self, kernel: Kernel, x: np.ndarray) -> None:
        self._data = {"x": x, "norms": squared_norms(x)}
        self._values, self._products = _sessions(kernel, x.dtype, self._data["norms"].dtype)

    def matrix(self, rows: np.ndarray) -> np.ndarray:
        """The symmetric matrix among a few `rows`."""
        if len(rows) <= _BLOCK_ROWS:
            return self.between(rows, rows)
        out = np.empty((len(rows), len(rows)), np.float32)

        def fill(part: slice) -> None:
            block = self.between(rows[: part.stop], rows[part])
            out[: part.stop, part] = block
            out[part, : part.start] = block[: part.start].T

        list(cores.thread_map(fill, cores.slices(len(rows), _BLOCK_ROWS // 2)))
        return out

    def between(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """The matrix between a few `rows` and a few `columns`."""
        return self._values.run(None, {**self._data, "rows": rows, "columns": columns})[0]

    def times(self, rows: np.ndarray, columns: np.ndarray, vector: np.ndarray) -> np.ndarray:
        """`K[rows, columns] @ vector`, without holding that matrix."""
        out, vector = np.zeros(len(rows)), vector.astype(np.float32)
        width = min(max(1, len(columns)), _BLOCK_ROWS)

        def add(part: slice) -> None:
            for some in cores.slices(len(columns), width):
                block = {"rows": columns[some], "columns": rows[part], "vector": vector[None, some]}
                out[part] += self._products.run(None, self._data | block)[0][0]

        list(cores.thread_map(add, cores.slices(len(rows), _BLOCK_VALUES // width)))
        return out


@lru_cache(maxsize=8)
def _sessions(kernel: Kernel, dtype: np.dtype, norm_dtype: np.dtype) -> list[InferenceSession]:
    """For a block of values, and for a vector times it.

    They pick the rows themselves, so that threads do not wait for each other's Python.
    """
    sessions = []
    for with_vector in (False, True):
        g = Graph()
        x, norms = g.input("x", dtype, ("all", "d")), g.input("norms", norm_dtype, ("all",))
        rows, columns = g.input("rows", np.int64, ("n",)), g.input("columns", np.int64, ("m",))
        right = g.op("Transpose", g.op("Gather", x, columns), perm=[1, 0])
        products = dots(g, g.op("Gather", x, rows), right)
        row_norms, column_norms = g.op("Gather", norms, rows), g.op("Gather", norms, columns)
        out = kernel.emit(g, products, row_norms.reshape(1), column_norms)
        g.output("out", g.input("vector", np.float32, (1, "n")) @ out if with_vector else out)
        sessions.append(open_session(g.serialize()))
    return sessions
