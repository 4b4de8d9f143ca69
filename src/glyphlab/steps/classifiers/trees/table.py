"""Many decision trees as a few flat arrays, and their forward pass."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from glyphlab.graph.builder import Graph, Value

_WALKS = 25_600  # In a batch.
_MOST_UNROLLED = 32


@dataclass(frozen=True)
class Tree:
    """One tree. A row goes to a split's second child if its feature is above the threshold.

    Attributes
    ----------
    features, thresholds : (splits,); split 0 is the root
    children : (splits, 2); a split's number, or `~i` for the leaf whose output is row i of the
        values that all trees share followed by this tree's own `values`
    root : 0, or `~i` if the tree is a single leaf
    """

    features: np.ndarray
    thresholds: np.ndarray
    children: np.ndarray
    values: np.ndarray
    root: int = 0

    @property
    def size(self) -> int:
        """About how many bytes it adds to a model file."""
        return 16 * (len(self.features) + len(self.values)) + 4 * self.values.size


class TreeTable:
    """Trees in one list of nodes: first the leaves, which lead to themselves, then the splits.

    ONNX's TreeEnsemble would do the same, but holds one class a leaf and takes many seconds to load
    at millions of nodes. These are plain tensors.
    """

    def __init__(self, trees: Sequence[Tree], shared: np.ndarray) -> None:
        self.values = np.concatenate([shared, *(t.values for t in trees)], dtype=np.float32)
        leaves = len(self.values)
        links = [np.arange(leaves, dtype=np.int32).repeat(2)]
        roots = []
        next_leaf, next_split = 0, leaves
        for tree in trees:
            nodes = np.append(tree.children, tree.root)
            leaf = np.where(~nodes < len(shared), ~nodes, ~nodes + next_leaf)
            nodes = np.where(nodes < 0, leaf, nodes + next_split).astype(np.int32)
            links.append(nodes[:-1])
            roots.append(nodes[-1])
            next_leaf, next_split = next_leaf + len(tree.values), next_split + len(tree.features)
        self.roots, self.children = np.array(roots), np.concatenate(links)
        unused = np.zeros(leaves, np.int32)
        self.features = np.concatenate([unused, *(t.features for t in trees)], dtype=np.int32)
        self.thresholds = np.concatenate([unused, *(t.thresholds for t in trees)], dtype=np.float32)

    def emit(self, g: Graph, x: Value, classes: int) -> Value:
        """(n, classes) sums of the leaves reached. Single values go to the classes in turn.

        Each row takes a walk down each tree. The longest is about twice as long as most, so after
        a typical depth only the unfinished walks go on.
        """
        count, flat = len(self.roots), np.array([-1])
        g.limit_batch(max(8, _WALKS // count))
        features, thresholds, children = map(
            g.constant, (self.features, self.thresholds, self.children)
        )
        seen = g.op("Reshape", x.cast(), flat)
        size, width = (g.op(kind, x, dtype=np.int64).cast(np.int32) for kind in ("Size", "Shape"))
        firsts = g.op("Range", np.array(0, np.int32), size, width.take(1, axis=0)).reshape(1)

        def at(table: Value, places: Value) -> Value:
            return g.op("GatherElements", table, places)

        def descend(nodes: Value, starts: Value) -> Value:
            values = at(seen, at(features, nodes) + starts)
            above = g.op("Greater", values, at(thresholds, nodes), dtype=bool)
            return at(children, nodes + nodes + above.cast(np.int32))

        starts = g.op("Reshape", firsts + np.zeros_like(self.roots), flat)
        nodes = g.op("Reshape", firsts * 0 + self.roots, flat)
        for _ in range(self._typical_depth()):
            nodes = descend(nodes, starts)
        unfinished = g.op("GreaterOrEqual", nodes, len(self.values), dtype=bool)
        # OpenCV fails on empty tensors, so the first row's walks always go on.
        walks = g.nonzero(g.op("Or", unfinished, g.op("Equal", starts, 0, dtype=bool)))
        ends = g.until_stable(partial(descend, starts=at(starts, walks)), at(nodes, walks))
        leaves = g.op("ScatterElements", nodes, walks, ends)
        terms = count * self.values.shape[1] // classes
        values = g.op("Gather", g.constant(self.values), leaves)
        return values.reshape(terms, classes).reduce("Sum", 1, keep=False)

    def _typical_depth(self) -> int:
        """The depth by which four leaves in five are reached."""
        nodes = self.roots
        waiting = 0.8 * (len(self.features) - len(self.values) + len(nodes))
        for depth in range(_MOST_UNROLLED):
            splits = nodes[nodes >= len(self.values)]
            if (waiting := waiting - len(nodes) + len(splits)) <= 0:
                return depth
            nodes = self.children.reshape(-1, 2)[splits].ravel()
        return _MOST_UNROLLED
