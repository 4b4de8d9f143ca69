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
        self._x = x
        self._norms = squared_norms(x)
        self._session = _session(kernel, x.dtype, self._norms.dtype)

    def matrix(self, rows: np.ndarray) -> np.ndarray:
        """The symmetric matrix among a few `rows`."""
        out = np.empty((len(rows), len(rows)), np.float32)
        x, norms = self._x[rows], self._norms[rows]

        def fill(part: slice) -> None:
            block = self._block(x[: part.stop], norms[: part.stop], x[part].T, norms[part])
            out[: part.stop, part] = block
            out[part, : part.start] = block[: part.start].T

        list(cores.thread_map(fill, cores.slices(len(rows), _BLOCK_ROWS)))
        return out

    def between(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """The matrix between a few `rows` and a few `columns`."""
        x, norms = self._x, self._norms
        return self._block(x[rows], norms[rows], x[columns].T, norms[columns])

    def times(self, rows: np.ndarray, columns: np.ndarray, vector: np.ndarray) -> np.ndarray:
        """`K[rows, columns] @ vector`, without holding that matrix."""
        out = np.zeros(len(rows))
        for some in cores.slices(len(columns), _BLOCK_VALUES // _BLOCK_ROWS):
            self._add_product(out, rows, columns[some], vector[some].astype(np.float32))
        return out

    def _add_product(
        self, out: np.ndarray, rows: np.ndarray, columns: np.ndarray, vector: np.ndarray
    ) -> None:
        right = np.ascontiguousarray(self._x[columns].T), self._norms[columns]

        def add(part: slice) -> None:
            block = self._block(self._x[rows[part]], self._norms[rows[part]], *right)
            out[part] += np.einsum("ij,j->i", block, vector)  # BLAS would start its own threads.

        height = min(_BLOCK_VALUES // len(columns), 4 * _BLOCK_ROWS)
        list(cores.thread_map(add, cores.slices(len(rows), height)))

    def _block(self, *arrays: np.ndarray) -> np.ndarray:
        names = ("rows", "row_norms", "columns", "column_norms")
        feed = dict(zip(names, map(np.ascontiguousarray, arrays), strict=True))
        return self._session.run(None, feed)[0]


@lru_cache(maxsize=8)
def _session(kernel: Kernel, dtype: np.dtype, norm_dtype: np.dtype) -> InferenceSession:
    g = Graph()
    products = dots(g, g.input("rows", dtype, ("n", "d")), g.input("columns", dtype, ("d", "m")))
    row_norms = g.input("row_norms", norm_dtype, ("n",)).reshape(1)
    column_norms = g.input("column_norms", norm_dtype, ("m",))
    g.output("values", kernel.emit(g, products, row_norms, column_norms))
    return open_session(g.serialize())
