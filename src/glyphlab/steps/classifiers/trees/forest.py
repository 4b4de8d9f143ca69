"""Random forests and bagged trees."""

from dataclasses import field
from typing import Annotated, Any

import numpy as np

from glyphlab import cores, progress
from glyphlab.graph.builder import Graph, Value, check_size
from glyphlab.steps.base import Classifier, Examples
from glyphlab.steps.classifiers.trees.growing import FEATURES, THRESHOLDS, Grower, importances
from glyphlab.steps.classifiers.trees.table import Tree, TreeTable
from glyphlab.steps.classifiers.vote_scores import emit_vote_scores
from glyphlab.steps.rules import FLAG, NONE, Seed, whole, with_parameters


@with_parameters
class Forest(Classifier):
    """Random forest: trees that each see a random part of the images and of the features.

    Splits follow Gini impurity, and the leaves' class shares are averaged, as in scikit-learn.
    Float features are first cut into 256 bins at their quantiles.

    Parameters
    ----------
    trees : how many trees
    depth : most splits from a root to a leaf; None has no limit
    features : how many are tried for a split: a count, a share, 'sqrt', 'log2', or None for all
    min_leaf : fewest images in a leaf
    min_split : fewest images in a node that is split
    bootstrap : draw each tree's images with replacement; False gives every tree all of them
    seed : sets the draws
    thresholds : how many are tried for a feature, spread evenly over its range; None for all

    Attributes
    ----------
    feature_importances_ : (d,) each feature's share of the impurity removed
    """

    trees: Annotated[int, whole(1, 100_000)] = 100
    depth: Annotated[int | None, whole(1) | NONE] = None
    features: Annotated[int | float | str | None, FEATURES] = "sqrt"
    min_leaf: Annotated[int, whole(1)] = 1
    min_split: Annotated[int, whole(1)] = 2
    bootstrap: Annotated[bool, FLAG] = True
    seed: Seed = 0
    thresholds: Annotated[int | None, THRESHOLDS] = 4

    def _fit(self, examples: Examples) -> None:
        grower = Grower(
            examples, self.depth, self.features, self.min_leaf, self.min_split, self.thresholds
        )
        n = len(examples.y)

        def grow(number: int) -> tuple[Tree, np.ndarray]:
            rng = np.random.default_rng([self.seed, number])
            draws = np.bincount(rng.integers(n, size=n), minlength=n) if self.bootstrap else 1
            grown = grower.grow(examples.weights * draws, rng)
            return grown.tree, importances(grown.gains)

        trees: list[Tree] = []
        gains = np.zeros(examples.x.shape[1])
        with progress.task("Growing trees", self.trees) as task:
            for tree, tree_gains in cores.thread_map(grow, range(self.trees)):
                if not trees:
                    advice = "Use fewer trees, or limit them with depth or min_leaf."
                    check_size(tree.size * self.trees, f"{self.trees:,} such trees", advice)
                trees.append(tree)
                gains += tree_gains
                task.advance()
        self.table_ = TreeTable(trees, np.eye(len(self.classes_)))
        self.feature_importances_ = importances(gains)

    def emit(self, g: Graph, x: Value) -> Value:
        return emit_vote_scores(g, self.table_.emit(g, x, len(self.classes_)))

    def details(self) -> dict[str, Any]:
        return {"splits": len(self.table_.features) - len(self.table_.values)}


@with_parameters
class Bagging(Forest):
    """Bagged trees: a forest whose splits consider every feature.

    Parameters
    ----------
    trees : how many trees
    depth : most splits from a root to a leaf; None has no limit
    min_leaf : fewest images in a leaf
    min_split : fewest images in a node that is split
    seed : sets the draws
    thresholds : how many are tried for a feature, spread evenly over its range; None for all
    """

    trees: Annotated[int, whole(1, 100_000)] = 25
    features: None = field(default=None, init=False)
    bootstrap: bool = field(default=True, init=False)
