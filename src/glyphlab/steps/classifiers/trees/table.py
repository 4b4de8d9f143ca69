"""Many decision trees as a few flat arrays, and their forward pass."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from glyphlab.graph.builder import Graph, Value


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
        """(n, classes) sums of the leaves reached. Single values go to the classes in turn."""
        count = len(self.roots)
        g.limit_batch(max(8, 12_800 // count))
        x = x.cast()

        def look_up(table: np.ndarray, nodes: Value) -> Value:
            found = g.op(
                "GatherElements", g.constant(table), g.op("Reshape", nodes, np.array([-1]))
            )
            return found.reshape(count)

        def descend(nodes: Value) -> Value:
            seen = g.op("GatherElements", x, look_up(self.features, nodes), axis=1)
            above = g.op("Greater", seen, look_up(self.thresholds, nodes), dtype=bool)
            return look_up(self.children, nodes + nodes + above.cast(np.int32))

        start = x.take([0]).cast(np.int32) * 0 + self.roots
        values = g.op("Gather", g.constant(self.values), g.until_stable(descend, start))
        terms = count * self.values.shape[1] // classes
        return values.reshape(terms, classes).reduce("Sum", 1, keep=False)
