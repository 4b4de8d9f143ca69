"""A rehearsal before a timed fit, so that no recipe is charged for importing and compiling."""

from contextlib import suppress
from functools import cache

import numpy as np

from glyphlab.errors import GlyphlabError
from glyphlab.recipes.build import build, named_arguments
from glyphlab.recipes.language import Call, Recipe, parse
from glyphlab.recipes.table import find

_LENGTHS = ("epochs", "rounds", "trees")  # One of each runs all the code that many would.
_IMAGES = 24


def warm_up(recipe: str, device: str | None) -> None:
    """Fit the recipe's steps, and its members', on a few made-up images, once in a process."""
    calls = []
    for call in parse(recipe).calls:
        entry = find(call.name)
        for name, value in named_arguments(call).items():
            if entry.estimator.rules[name].takes_recipes:
                for member in filter(None, value if isinstance(value, tuple) else [value]):
                    warm_up(str(member), device)
        calls.append(Call(call.name, (), {name: 1 for name in _LENGTHS if name in entry.defaults}))
    _rehearse(str(Recipe(tuple(calls))), device)


@cache
def _rehearse(recipe: str, device: str | None) -> None:
    images = np.random.default_rng(0).integers(256, size=(_IMAGES, 16, 16), dtype=np.uint8)
    with suppress(GlyphlabError):  # As from an ensemble, whose members were left out.
        build(recipe, device=device).fit(images, np.arange(_IMAGES) % 3).class_scores(images)
