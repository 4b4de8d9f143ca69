"""Exact nearest neighbours."""

from collections.abc import Callable
from copy import copy
from typing import Annotated, Any

import numpy as np

from glyphlab import cores
from glyphlab.graph.builder import Graph, Value, check_size
from glyphlab.graph.runner import Runner
from glyphlab.steps.base import Classifier, Examples, Sweep
from glyphlab.steps.classifiers.block_index import MOST_NEIGHBOURS, BlockIndex, worth_indexing
from glyphlab.steps.classifiers.dot_products import (
    emit_signed_dots,
    emit_squared_norms,
    exact,
    squared_norms,
)
from glyphlab.steps.classifiers.vote_scores import emit_vote_scores
from glyphlab.steps.rules import one_of, whole, with_parameters
from glyphlab.steps.variance import column_means

_BLOCK = 2400  # Training rows compared at once, so that their distances stay in the cache.
_MOST_BLOCKS = 200  # More would make the graph slow to open.


@with_parameters
class KNN(Classifier):
    """k nearest neighbours by Euclidean distance, exact for bytes.

    Of equally near images the earlier one counts, and of classes with equal votes the first wins.

    Parameters
    ----------
    k : how many neighbours vote; all the images, if there are fewer
    weights : 'uniform', or 'distance' to divide each vote by its distance
    """

    sweeps = "k"

    k: Annotated[int, whole(1, 1000)] = 5
    weights: Annotated[str, one_of("uniform", "distance")] = "uniform"

    def _fit(self, examples: Examples) -> None:
        x = examples.x
        advice = "knn stores every image. Put pca(40) before it, or use fewer images."
        check_size(x.size * (1 if exact(x) else 4) + 12 * len(x), "This knn model", advice)
        self.centre_ = None if exact(x) else column_means(x)  # Floats are precise near the origin.
        self.rows_ = x.copy() if self.centre_ is None else x - self.centre_
        self.index_ = BlockIndex(x) if worth_indexing(x) else None
        self.labels_ = examples.y.astype(np.int32)
        self.vote_weights_ = (examples.weights / examples.weights.max()).astype(np.float32)

    def kneighbors(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """The (n, k) distances and training rows of each image's neighbours, nearest first."""
        squares, places = self._run(X, lambda g, squares, places: [squares, places])
        return np.sqrt(squares, dtype=np.float64), places

    def _sweep(self, values: list[Any], examples: Examples) -> Sweep:
        """One search for the largest k serves all."""
        self._fit(examples)
        widest = copy(self).set_params(k=max(values))

        def votes(g: Graph, squares: Value, places: Value) -> list[Value]:
            firsts = (np.arange(min(k, len(self.labels_))) for k in values)
            return [
                self._emit_votes(g, squares.take(first), places.take(first)) for first in firsts
            ]

        return lambda X: widest._run(X, votes)

    def _run(self, X: Any, use: Callable[[Graph, Value, Value], list[Value]]) -> list[np.ndarray]:
        rows, g = self.accept(X), Graph()
        outputs = use(g, *self._emit_search(g, g.input("rows", rows.dtype, ("n", rows.shape[1]))))
        names = [f"out{i}" for i in range(len(outputs))]
        for name, value in zip(names, outputs, strict=True):
            g.output(name, value)
        return Runner(g.serialize(), g.batch).run(rows, names)

    def emit(self, g: Graph, x: Value) -> Value:
        return self._emit_votes(g, *self._emit_search(g, x))

    def _emit_votes(self, g: Graph, squares: Value, places: Value) -> Value:
        votes = g.op("Gather", g.constant(self.vote_weights_), places)
        if self.weights == "distance":
            votes = votes / g.op("Sqrt", g.op("Max", squares.cast(), 1e-20))
        labels = g.op("Unsqueeze", g.op("Gather", g.constant(self.labels_), places), np.array([2]))
        chosen = g.op("Equal", labels, np.arange(len(self.classes_), dtype=np.int32), dtype=bool)
        by_class = chosen.cast() * g.op("Unsqueeze", votes, np.array([2]))
        return emit_vote_scores(g, by_class.reduce("Sum", 1, keep=False))

    def _emit_search(self, g: Graph, x: Value) -> tuple[Value, Value]:
        """Squared distances and places of the neighbours."""
        if self.index_ is not None and x.is_bytes and self.k <= MOST_NEIGHBOURS:
            return self.index_.emit(g, x, self.rows_, self.k)
        g.limit_batch(192)
        g.widen_batch(min(192, len(self.labels_) // 128))
        parts = cores.slices(len(self.rows_), max(_BLOCK, len(self.rows_) // _MOST_BLOCKS))
        stored = [(g.constant(c), norms) for c, norms in cores.thread_map(self._block, parts)]
        if self.centre_ is None and x.is_bytes:
            found = emit_signed_dots(g, x, lambda dots: self._nearest(g, stored, dots))
            closeness, places = (part.reshape(min(self.k, len(self.labels_))) for part in found)
        else:
            x = x.cast() if self.centre_ is None else x.cast() - self.centre_
            floats = [(c.cast() + 128 if self.centre_ is None else c, norms) for c, norms in stored]
            closeness, places = self._nearest(g, floats, lambda columns: x @ columns)
        return g.op("Max", emit_squared_norms(x, closeness.dtype) - closeness, 0), places

    def _block(self, part: slice) -> tuple[np.ndarray, np.ndarray]:
        """Those rows as columns, bytes less 128, and their squared lengths."""
        columns = self.rows_[part].T.copy()
        signed = (columns ^ 128).view(np.int8) if self.centre_ is None else columns
        return signed, squared_norms(self.rows_[part])

    def _nearest(
        self, g: Graph, stored: list[tuple[Value, np.ndarray]], dots: Callable[[Value], Value]
    ) -> list[Value]:
        """The best of each block, then the best of those. TopK prefers the earlier of equals."""
        best, places, start = [], [], 0
        for columns, norms in stored:
            products = dots(columns)
            closeness = (products - norms.astype(products.dtype)) + products
            values, indices = g.ops("TopK", 2, closeness, np.array([min(self.k, len(norms))]))
            best.append(values)
            places.append(g.op("Add", indices, np.array(start), dtype=np.int64))
            start += len(norms)
        values, picks = g.ops(
            "TopK", 2, g.op("Concat", *best, axis=1), np.array([min(self.k, start)])
        )
        return [values, g.op("GatherElements", g.op("Concat", *places, axis=1), picks, axis=1)]
