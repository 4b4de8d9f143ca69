"""What any way of choosing and fitting a model ends with."""

from dataclasses import dataclass, field
from typing import Any

from glyphlab import progress
from glyphlab.recipes.build import make_classifier
from glyphlab.recipes.language import parse
from glyphlab.validation.estimate import Estimate, estimate
from glyphlab.validation.folds import fit
from glyphlab.validation.problem import Problem
from glyphlab.validation.splits import Split


@dataclass(frozen=True)
class Outcome:
    """An estimator fitted on all the images, its estimate, and `facts` for `result.json`."""

    recipe: str
    estimator: Any
    estimate: Estimate | None
    facts: dict[str, Any] = field(default_factory=dict)


def learn_recipe(
    recipe: str, problem: Problem, splits: list[Split], seed: int, device: str | None
) -> Outcome:
    """Measure `recipe` on the splits, then fit it on everything."""
    estimator, recipe = make_classifier(recipe, seed=seed, device=device), str(parse(recipe))
    found = estimate(estimator, problem, splits)
    progress.note(f"Training {recipe} on all {len(problem):,} images")
    return Outcome(recipe, fit(estimator, problem), found)
