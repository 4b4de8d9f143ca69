"""The recipes that a recipe with lists of values stands for."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import Any

from glyphlab.errors import GlyphlabError
from glyphlab.recipes.build import named_arguments
from glyphlab.recipes.language import Call, Choices, Recipe, parse, spell
from glyphlab.recipes.table import STEPS, find

Point = tuple[Any, ...]  # A value for each axis.


@dataclass(frozen=True)
class Axis:
    """A parameter, named like `svm.C`, and the values to try. Numbers are in rising order."""

    name: str
    values: tuple[Any, ...]

    @property
    def numeric(self) -> bool:
        return all(isinstance(v, Real) and not isinstance(v, bool) for v in self.values)

    def around(self, best: Any) -> list[list[Any]]:
        """Untried numbers on both sides of `best`: half way to the next, or a step past the end.

        Each side is a list in order of preference, since a parameter may take only whole numbers.
        """
        if not self.numeric or len(self.values) < 2:
            return []
        ratios = [b / a for a, b in zip(self.values, self.values[1:], strict=False) if a > 0]
        by_ratio = len(ratios) == len(self.values) - 1 and max(ratios) >= 2.5
        places = [math.log(v) if by_ratio else v for v in self.values]
        places = [3 * places[0] - 2 * places[1], *places, 3 * places[-1] - 2 * places[-2]]
        at = self.values.index(best) + 1
        middles = [(places[at] + places[at + side]) / 2 for side in (-1, 1)]
        whole = all(isinstance(v, int) for v in self.values)
        found = [math.exp(m) if by_ratio else m for m in middles]
        sides = [[round(v)] * whole + [float(f"{v:.4g}")] for v in found]
        return [[v for v in side if v not in self.values] for side in sides]


class Space:
    """A recipe's own lists if it has any; else the default spaces of its open parameters."""

    def __init__(self, text: str) -> None:
        self._recipe = parse(text)
        for call in self._recipe.calls:
            find(call.name)
        if not self._find_axes():
            self._recipe = _with_default_spaces(self._recipe)
        self.axes = self._find_axes()
        if not self.axes:
            raise GlyphlabError(
                f"{text} has nothing to tune. List the values to try, as in svm(C=[1, 5, 25])."
            )
        self.size = math.prod(len(axis.values) for axis in self.axes)

    def point(self, number: int) -> Point:
        """The points are numbered from 0 to `size`, with the last axis changing fastest."""
        values = []
        for axis in reversed(self.axes):
            number, place = divmod(number, len(axis.values))
            values.append(axis.values[place])
        return tuple(reversed(values))

    def recipe(self, point: Point) -> str:
        values = iter(point)
        return str(_replace_choices(self._recipe, "", lambda name, choices: next(values)))

    def parameters(self, point: Point) -> dict[str, Any]:
        """The point by name, as JSON values."""
        plain = (v if isinstance(v, int | float | str | None) else spell(v) for v in point)
        return {axis.name: value for axis, value in zip(self.axes, plain, strict=True)}

    def _find_axes(self) -> list[Axis]:
        axes: list[Axis] = []
        uses: Counter[str] = Counter()

        def add(name: str, choices: Choices) -> Choices:
            uses[name] += 1
            distinct = {spell(value): value for value in choices.values}
            axis = Axis(
                name + (f" ({uses[name]})" if uses[name] > 1 else ""), (*distinct.values(),)
            )
            axes.append(Axis(axis.name, (*sorted(axis.values),)) if axis.numeric else axis)
            return choices

        _replace_choices(self._recipe, "", add)
        return axes


def _replace_choices(value: Any, name: str, choose: Callable[[str, Choices], Any]) -> Any:
    if isinstance(value, Choices):
        return choose(name, value)
    if isinstance(value, tuple):
        return tuple(_replace_choices(item, name, choose) for item in value)
    return _map_calls(
        value, lambda call, key, item: _replace_choices(item, f"{call.name}.{key}", choose)
    )


def _with_default_spaces(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_with_default_spaces, value))

    def inner(call: Call, key: str, item: Any) -> Any:
        takes_recipes = find(call.name).estimator.rules[key].takes_recipes
        return _with_default_spaces(item) if takes_recipes else item

    recipe = _map_calls(value, inner)
    if not _is_steps(recipe):
        return recipe
    calls = []
    for call in recipe.calls:
        given, space = named_arguments(call), find(call.name).space
        open_ones = {
            key: Choices(tuple(values)) for key, values in space.items() if key not in given
        }
        calls.append(Call(call.name, call.args, call.keywords | open_ones))
    return Recipe(tuple(calls))


def _is_steps(value: Any) -> bool:
    """Whether it is a recipe, and not a bare word such as the rbf of kernel=rbf."""
    return isinstance(value, Recipe) and (str(value) in STEPS or not str(value).isidentifier())


def _map_calls(value: Any, change: Callable[[Call, str, Any], Any]) -> Any:
    """A recipe with each argument changed. Any other value comes back as it is."""
    if not _is_steps(value):
        return value
    calls = []
    for call in value.calls:
        names = [key for key in named_arguments(call) if key not in call.keywords]
        names = names * len(call.args) if names == ["members"] else names
        args = tuple(change(call, key, item) for key, item in zip(names, call.args, strict=True))
        keywords = {key: change(call, key, item) for key, item in call.keywords.items()}
        calls.append(Call(call.name, args, keywords))
    return Recipe(tuple(calls))
