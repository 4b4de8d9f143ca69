"""An exact search for neighbours among many byte rows, which skips the blocks that are too far.

Similar rows share a block. A row's sketch is its place along the main axes and the length of the
rest, and two sketches are never further apart than their rows. So a query is compared in full with
its most promising block, and then only with those whose sketches come nearer than what it found.
"""

import numpy as np

from glyphlab import cores
from glyphlab.graph.builder import Graph, Value
from glyphlab.steps.base import sample_rows
from glyphlab.steps.classifiers.dot_products import dots, emit_squared_norms, exact, squared_norms
from glyphlab.steps.variance import column_means, leading_axes

MOST_NEIGHBOURS = 100  # Every block has room for more.
_FEWEST_ROWS, _FEWEST_FEATURES = 10_000, 256  # With fewer, sketches save less than they cost.
_BLOCK, _MOST_BLOCKS = 256, 200
_AXES = 62  # With its two other numbers, a sketch fills whole vectors.
_SLACK = 1e-3  # Far more than float32 rounds off, so that no bound is too high.
_FAR = 2**31 - 256  # Beyond any distance, and still an int32 when it is rounded to a float32.


def worth_indexing(rows: np.ndarray) -> bool:
    return exact(rows) and len(rows) >= _FEWEST_ROWS and rows.shape[1] >= _FEWEST_FEATURES


class BlockIndex:
    """The blocks of (n, d) byte rows, and their sketches.

    Attributes
    ----------
    places : (blocks, size) each block's rows, rising; n fills up the last
    sketches : (blocks, axes + 2, size) whose last number is minus half of the squared length
    """

    def __init__(self, rows: np.ndarray) -> None:
        n, sample = len(rows), sample_rows(rows, 2000)
        self.mean = column_means(sample)
        axes = leading_axes(sample - self.mean, _AXES, 2, 0)[1]
        # The bounds need right angles, which weak axes have only roughly.
        self.axes = np.ascontiguousarray(np.linalg.qr(axes.T)[0])

        def sketch(part: slice) -> np.ndarray:
            centred = rows[part] - self.mean
            along, squares = centred @ self.axes, squared_norms(centred)
            rest = np.sqrt(squares * (1 + _SLACK) - squared_norms(along))
            return np.column_stack([along, rest, squares * (_SLACK - 1) / 2])

        sketches = np.concatenate([*cores.thread_map(sketch, cores.slices(n, 256))])
        count = min(-(-n // _BLOCK), _MOST_BLOCKS)
        size = -(-n // count)
        order = _similar_together(sketches[:, : _AXES // 2], np.arange(n), size)
        self.places = np.sort(
            np.append(order, [n] * (-n % size)).reshape(-1, size).astype(np.int32)
        )
        self.sketches = np.ascontiguousarray(sketches[self._filled(n)].transpose(0, 2, 1))

    def _filled(self, n: int) -> np.ndarray:
        """`places`, with a block's first row again in those that are empty."""
        return np.where(self.places < n, self.places, self.places[:, :1])

    def emit(self, g: Graph, x: Value, rows: np.ndarray, k: int) -> tuple[Value, Value]:
        """Squared distances and places of the `k` nearest of `rows`, for bytes `x`."""
        g.widen_batch(1024)  # Only about a sixth of a batch meets each block.
        columns = np.empty((len(self.places), rows.shape[1], self.places.shape[1]), np.uint8)
        norms = np.full(self.places.shape, _FAR, np.int32)

        def store(block: int) -> None:
            own = rows[self.places[block][self.places[block] < len(rows)]]
            columns[block, :, : len(own)], columns[block, :, len(own) :] = own.T, 0
            norms[block, : len(own)] = squared_norms(own)

        list(cores.thread_map(store, range(len(columns))))
        stored = [*map(g.constant, (columns, norms, self.places))]
        lengths, bounds = emit_squared_norms(x, np.dtype(np.int32)), self._emit_bounds(g, x)

        def top(values: Value, count: int, *alongside: Value) -> list[Value]:
            """The highest values, of equals the earlier, and what stood in their places."""
            best, picks = g.ops("TopK", 2, values, np.array([count]))
            return [best, *(g.op("GatherElements", other, picks, axis=1) for other in alongside)]

        def halves(best: Value) -> tuple[Value, Value]:
            return best.take(np.arange(k)), best.take(np.arange(k, 2 * k))

        def visit(best: Value, wanted: Value) -> Value:
            """`best` after each row has met its (blocks, n) `wanted` blocks.

            It holds k values of closeness, which is squared length less distance, and their places.
            """

            def meet(best: Value, block: Value) -> Value:
                who = g.nonzero(g.op("Gather", wanted, block))
                own_columns, own_norms, places = (g.op("Gather", part, block) for part in stored)
                products = dots(g, g.op("Gather", x, who), own_columns)
                found, picks = g.ops("TopK", 2, products - own_norms + products, np.array([k]))
                pairs = halves(g.op("Gather", best, who)), (found, g.op("Gather", places, picks))
                closeness, places = (
                    g.op("Concat", *two, axis=1) for two in zip(*pairs, strict=True)
                )
                _, closeness, places = top(0 - places, 2 * k, closeness, places)  # For ties.
                merged = g.op("Concat", *top(closeness, k, places), axis=1)
                return g.op("ScatterND", best, who.reshape(1), merged)

            blocks = g.nonzero(wanted.cast().reduce("Sum", 1, keep=False))
            return g.for_each(meet, best, blocks).reshape(2 * k)

        nearest = g.op("ArgMin", bounds, axis=0, dtype=np.int64)
        first = g.op("Equal", nearest, np.arange(len(columns))[:, None], dtype=bool)
        best = visit(lengths * 0 + np.full(2 * k, -_FAR, np.int32), first)
        reach = lengths - g.op("Max", best.take([k - 1]), lengths - _FAR)
        within = g.op("LessOrEqual", bounds, g.op("Transpose", reach.cast()), dtype=bool)
        closeness, places = halves(visit(best, g.op("And", within, g.op("Not", first))))
        return lengths - closeness, places.cast(np.int64)

    def _emit_bounds(self, g: Graph, x: Value) -> Value:
        """(blocks, n) squared distances that no row of a block comes nearer than."""
        centred = x.cast() - self.mean
        along, squares = centred @ self.axes, centred.reduce("SumSquare", 1)
        rest = g.op("Sqrt", squares * (1 + _SLACK) - along.reduce("SumSquare", 1))
        sketch = g.op("Concat", along, rest, rest * 0 + 1, axis=1)
        best = g.op("Concat", *((sketch @ own).reduce("Max", 1) for own in self.sketches), axis=1)
        return g.op("Transpose", squares * (1 - _SLACK) - best * 2)


def _similar_together(points: np.ndarray, rows: np.ndarray, size: int) -> np.ndarray:
    """`rows`, halved along their main axis again and again, down to runs of `size`."""
    if len(rows) <= size:
        return rows
    sample = points[rows[:: 1 + len(rows) // 256]]
    axis = np.linalg.eigh(np.cov(sample.T))[1][:, -1].astype(np.float32)
    halves = np.split(rows[np.argsort(points[rows] @ axis)], [-(-len(rows) // size) // 2 * size])
    return np.concatenate([_similar_together(points, half, size) for half in halves])
