"""AdaBoost for any number of classes."""

from dataclasses import replace
from typing import Annotated, Any

import numpy as np

from glyphlab import progress
from glyphlab.graph.builder import Graph, Value, check_size
from glyphlab.steps.base import Classifier, Examples
from glyphlab.steps.classifiers.trees.growing import FEATURES, THRESHOLDS, Grower, importances
from glyphlab.steps.classifiers.trees.table import Tree, TreeTable
from glyphlab.steps.rules import POSITIVE, Seed, whole, with_parameters

_INVERSE_TEMPERATURE = 20.0  # Makes the softmax of vote shares a fair guess before any calibration.


@with_parameters
class AdaBoost(Classifier):
    """AdaBoost (SAMME): each tree gives more weight to the images that the last one got wrong.

    Parameters
    ----------
    trees : how many trees
    depth : most splits from a root to a leaf
    rate : shrinks each tree's vote
    features : how many are tried for a split: a count, a share, 'sqrt', 'log2', or None for all
    min_leaf : fewest images in a leaf
    seed : sets the draws
    thresholds : how many are tried for a feature, spread evenly over its range; None for all

    Attributes
    ----------
    feature_importances_ : (d,) each feature's share of the impurity removed
    """

    trees: Annotated[int, whole(1, 100_000)] = 100
    depth: Annotated[int, whole(1)] = 12
    rate: Annotated[float, POSITIVE] = 0.3
    features: Annotated[int | float | str | None, FEATURES] = "sqrt"
    min_leaf: Annotated[int, whole(1)] = 3
    seed: Seed = 0
    thresholds: Annotated[int | None, THRESHOLDS] = 4

    def _fit(self, examples: Examples) -> None:
        grower = Grower(examples, self.depth, self.features, self.min_leaf, 2, self.thresholds)
        rng, k = np.random.default_rng(self.seed), len(self.classes_)
        weights = examples.weights / examples.weights.sum()
        trees, votes, gains = [], [], np.zeros(examples.x.shape[1])
        with progress.task("Growing trees", self.trees) as task:
            for _ in range(self.trees):
                grown = grower.grow(weights, rng)
                winners = np.concatenate([np.arange(k), grown.tree.values.argmax(axis=1)])
                wrong = winners[grown.leaves] != examples.y
                # Both bounds keep the vote finite and positive, for a perfect or a useless tree.
                error = np.clip(weights[wrong].sum(), 1e-10, 1 - 1 / k - 1e-10)
                vote = self.rate * np.log((1 - error) / error * (k - 1))
                trees.append(_voting(grown.tree, winners, k))
                check_size(trees[0].size * self.trees, "These trees", "Use fewer or smaller ones.")
                votes.append(vote)
                gains += vote * importances(grown.gains)
                weights = np.where(wrong, weights, weights * np.exp(-vote)) + 1e-100
                weights /= weights.sum()
                task.advance()
        for tree, vote in zip(trees, votes, strict=True):
            tree.values[:] *= vote / sum(votes)
        self.table_ = TreeTable(trees, np.empty((0, k)))
        self.feature_importances_ = importances(gains)

    def emit(self, g: Graph, x: Value) -> Value:
        return self.table_.emit(g, x, len(self.classes_)) * _INVERSE_TEMPERATURE

    def details(self) -> dict[str, Any]:
        return {"splits": len(self.table_.features) - len(self.table_.values)}


def _voting(tree: Tree, winners: np.ndarray, k: int) -> Tree:
    """`tree` with each leaf giving one whole vote, to its entry in `winners`."""
    nodes = np.append(tree.children, tree.root)
    nodes[nodes < 0] = ~winners[~nodes[nodes < 0]]
    return replace(tree, children=nodes[:-1].reshape(-1, 2), root=nodes[-1], values=np.eye(k))
