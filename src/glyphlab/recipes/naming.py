"""From an estimator back to its recipe, which is what a model file and a report can name."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from glyphlab.errors import GlyphlabError
from glyphlab.recipes.language import Call, Choices, Recipe, parse, spell
from glyphlab.recipes.table import STEPS


class ForeignEstimator(GlyphlabError):
    """An estimator, or a part of one, that no recipe names."""


def recipe_of(model: Any) -> str:
    """The recipe, in its usual spelling, of a text or of an estimator made of glyphlab's steps.

    Only the parameters count, and of those only the ones that differ from their defaults.
    """
    return str(_recipe(model) if hasattr(model, "get_params") else parse(model))


def _recipe(estimator: Any) -> Recipe:
    if not (calls := tuple(_calls(estimator))):
        raise GlyphlabError("This Pipeline has no steps. It must end in a classifier, such as svm.")
    return Recipe(calls)


def _calls(estimator: Any) -> Iterator[Call]:
    if isinstance(getattr(estimator, "steps", None), list | tuple):
        for _, step in estimator.steps:
            if step not in (None, "passthrough"):
                yield from _calls(step)
        return
    kind = getattr(estimator, "plain", type(estimator))
    name = next((name for name, entry in STEPS.items() if entry.estimator is kind), None)
    if name is None:
        raise _foreign(estimator)
    values = {key: _value(getattr(estimator, key)) for key in STEPS[name].defaults}
    # Compared as they are spelled, since 1 is a count where 1.0 is a share.
    given = {k: v for k, v in values.items() if spell(v) != spell(STEPS[name].defaults[k])}
    members = given.pop("members") if isinstance(given.get("members"), tuple) else ()
    yield Call(name, members, given)


def _value(value: Any) -> Any:
    if isinstance(value, np.generic):  # A search over np.logspace leaves these.
        return value.item()
    if isinstance(value, tuple):
        return tuple(map(_value, value))
    if isinstance(value, list | range | np.ndarray):
        return Choices(tuple(map(_value, value)))
    return value if isinstance(value, int | float | str | None) else _recipe(value)


def _foreign(estimator: Any) -> ForeignEstimator:
    name = getattr(estimator, "__name__", type(estimator).__name__)
    if hasattr(estimator, "best_params_"):
        advice = "Give the search's best_estimator_."
    else:
        advice = (
            'Give a recipe such as "pca(50) | svm(C=5)", or an estimator from glyphlab.make. '
            "glyphlab.compare can rank other classifiers beside those."
        )
    return ForeignEstimator(
        f"{name} is not one of glyphlab's steps, and only those can be saved in a model file. "
        f"{advice}"
    )
