"""Classifiers that combine other classifiers."""

from dataclasses import replace
from typing import Annotated, Any

import numpy as np

from glyphlab.errors import GlyphlabError
from glyphlab.graph.builder import Graph, Value
from glyphlab.steps.base import Classifier, Examples
from glyphlab.steps.chain import CLASSIFIER, member_details
from glyphlab.steps.classifiers.linear.logistic import Logistic
from glyphlab.steps.classifiers.vote_scores import emit_vote_scores
from glyphlab.steps.rules import (
    NONE,
    POSITIVE,
    Rule,
    Seed,
    one_of,
    tuple_of,
    whole,
    with_parameters,
)
from glyphlab.validation.folds import fit, run_fold
from glyphlab.validation.grouping import find_groups
from glyphlab.validation.problem import Problem
from glyphlab.validation.schemes import fold_splits
from glyphlab.validation.softmax import softmax

MEMBERS = Rule(
    "two or more recipes that end in classifiers",
    lambda v: tuple_of(CLASSIFIER).allows(v) and len(v) > 1,
    takes_recipes=True,
)


class _Ensemble(Classifier):
    """Holds its fitted members in `members_`."""

    members: tuple[Any, ...]

    def needs_images(self) -> bool:
        return any(member.needs_images() for member in self.members)

    def _fit(self, examples: Examples) -> None:
        x, weights = examples.x.reshape(-1, *self.shape_in_), examples.weights
        self.members_ = [
            member.unfitted().fit(x, examples.y, sample_weight=weights, groups=examples.groups)
            for member in self.members
        ]

    def details(self) -> dict[str, Any]:
        return {"members": [member_details(member, self.classes_) for member in self.members_]}


@with_parameters
class Vote(_Ensemble):
    """Let several classifiers vote, as in vote(svm, knn, forest, tiebreak=knn).

    Parameters
    ----------
    members : the recipes, given without a name
    voting : 'hard' counts their answers, 'soft' averages their probabilities, and 'scores' adds
        their class scores
    weights : one for each member; None counts them equally
    tiebreak : the member that settles a tied hard vote, or its place from 0. None lets the members'
        mean probabilities settle it
    """

    members: Annotated[tuple[Any, ...], MEMBERS] = ()
    voting: Annotated[str, one_of("hard", "soft", "scores")] = "hard"
    weights: Annotated[tuple[float, ...] | None, tuple_of(POSITIVE) | NONE] = None
    tiebreak: Annotated[int | None, whole(0) | NONE] = None

    def problems(self) -> list[str]:
        if problems := super().problems():
            return problems
        count = len(self.members)
        if self.weights is not None and len(self.weights) != count:
            problems.append(f"There are {count} members, but {len(self.weights)} weights.")
        if self.tiebreak is not None and self.tiebreak >= count:
            problems.append(f"tiebreak must be a member's place, from 0 to {count - 1}.")
        return problems

    def of_fitted(self, members: list[Any]) -> "Vote":
        """Become fitted, from members that were fitted on the same images and class numbers."""
        self.members_ = members
        for name in ("classes_", "shape_in_", "n_features_in_"):
            setattr(self, name, getattr(members[0], name))
        return self

    def emit(self, g: Graph, x: Value) -> Value:
        weights = [float(w) for w in self.weights or [1] * len(self.members_)]

        def total(terms: list[Value]) -> Value:
            return g.op("Sum", *(term * w for term, w in zip(terms, weights, strict=True)))

        scores = [member.emit(g, x) for member in self.members_]
        if self.voting == "scores":
            return total(scores)
        probabilities = [g.op("Softmax", s) for s in scores]
        if self.voting == "soft":
            return emit_vote_scores(g, total(probabilities))
        if self.tiebreak is None:
            preference = total(probabilities) / sum(weights)
        else:
            preference = probabilities[self.tiebreak] + g.op("Hardmax", scores[self.tiebreak])
        votes = total([g.op("Hardmax", s) for s in scores])
        return emit_vote_scores(g, votes + preference * (1e-3 * min(weights)))


@with_parameters
class Stack(_Ensemble):
    """Learn how far to trust each of several classifiers, from their out-of-fold probabilities.

    Parameters
    ----------
    members : the recipes, given without a name
    final : the recipe that learns from their probabilities; None is logistic
    folds : each member is fitted this many times, and once more on everything
    seed : sets the folds
    """

    members: Annotated[tuple[Any, ...], MEMBERS] = ()
    final: Annotated[Any, CLASSIFIER | NONE] = None
    folds: Annotated[int, whole(2, 100)] = 5
    seed: Seed = 0

    def _fit(self, examples: Examples) -> None:
        x, y, k = examples.x.reshape(-1, *self.shape_in_), examples.y, len(self.classes_)
        groups = examples.groups
        if groups is None:
            groups = find_groups(x, y).groups if x.ndim > 2 else np.arange(len(y))
        problem = Problem(x, y, groups, examples.weights, k)
        splits = fold_splits(problem, self.folds, self.seed)
        if not splits:
            raise GlyphlabError("stack needs two unrelated images of a class, to hold one out.")
        super()._fit(examples)
        features = np.empty((len(y), len(self.members), k), np.float32)
        # A class of one group is never held out, but the final model must still meet it.
        unsplit = np.setdiff1d(np.arange(len(y)), np.concatenate([held for _, held in splits]))
        for place, (member, fitted) in enumerate(zip(self.members, self.members_, strict=True)):
            for split in splits:
                features[split[1], place] = softmax(run_fold(member, problem, split))
            if len(unsplit):
                features[unsplit, place] = fitted.predict_proba(x[unsplit])
        final = Logistic(seed=self.seed) if self.final is None else self.final
        self.final_ = fit(final, replace(problem, images=features.reshape(len(y), -1)))

    def emit(self, g: Graph, x: Value) -> Value:
        probabilities = (g.op("Softmax", member.emit(g, x)) for member in self.members_)
        return self.final_.emit(g, g.op("Concat", *probabilities, axis=1))
