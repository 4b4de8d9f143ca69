"""The recipe language: `nzv | pca(0.9) | svm(C=5)`. It is parsed as Python and never evaluated."""

from __future__ import annotations

import ast
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from glyphlab.errors import GlyphlabError

_LONGEST = 10_000
_DEEPEST = 20
_MOST_CHOICES = 100_000


@dataclass(frozen=True)
class Call:
    """One step with its arguments: literals, Choices, or Recipes."""

    name: str
    args: tuple[Any, ...]
    keywords: dict[str, Any]

    def __str__(self) -> str:
        parts = [*map(spell, self.args), *(f"{k}={spell(v)}" for k, v in self.keywords.items())]
        return f"{self.name}({', '.join(parts)})" if parts else self.name


@dataclass(frozen=True)
class Recipe:
    """Steps in order. Its `str` is the recipe in a standard spelling."""

    calls: tuple[Call, ...]

    def __str__(self) -> str:
        return " | ".join(map(str, self.calls))


@dataclass(frozen=True)
class Choices:
    """Values to search, written as a list or a range."""

    values: tuple[Any, ...]

    def __str__(self) -> str:
        return f"[{', '.join(map(spell, self.values))}]"


def parse(text: str) -> Recipe:
    """Read a recipe, without checking that its steps exist."""
    if not isinstance(text, str):
        raise GlyphlabError(
            f'A model is named by a recipe, a text such as "pca(50) | svm(C=5)", and this is a '
            f"{type(text).__name__}. Images and their labels go in one argument, as (X, y)."
        )
    if not text.strip() or len(text) > _LONGEST:
        raise GlyphlabError(
            f'A recipe is a text of up to {_LONGEST:,} characters, such as "pca(50) | svm(C=5)".'
        )
    if (depth := max(accumulate((c in "([") - (c in ")]") for c in text))) > _DEEPEST:
        raise GlyphlabError(f"The recipe is nested {depth} brackets deep. The limit is {_DEEPEST}.")
    try:
        return _recipe(ast.parse(" ".join(text.split()), mode="eval").body)
    except SyntaxError as error:
        raise GlyphlabError(
            f"Cannot read the recipe {text!r}: {error.msg}. "
            'A recipe looks like "pca(50) | svm(C=5)".'
        ) from error
    except (RecursionError, MemoryError) as error:
        raise GlyphlabError("The recipe is nested too deeply.") from error


def _recipe(node: ast.expr) -> Recipe:
    match node:
        case ast.BinOp(left, ast.BitOr(), right):
            return Recipe(_recipe(left).calls + _recipe(right).calls)
        case ast.Name(name):
            return Recipe((Call(name, (), {}),))
        case ast.Call(ast.Name(name), args, keywords) if all(k.arg for k in keywords):
            named = {str(k.arg): _value(k.value) for k in keywords}
            if len(named) < len(keywords):
                raise GlyphlabError(f"{ast.unparse(node)} gives a parameter twice.")
            return Recipe((Call(name, tuple(map(_value, args)), named),))
    raise GlyphlabError(
        f"{ast.unparse(node)} is not a step. Steps are names or calls joined by |, "
        'as in "pca(50) | svm(C=5)".'
    )


def _value(node: ast.expr) -> Any:
    match node:
        case ast.Constant(value) if isinstance(value, int | float | str | None):
            return value
        case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as number)):
            return -number
        case ast.BinOp(ast.Constant(int(above)), ast.Div(), ast.Constant(int(below))) if below:
            return above / below
        case ast.Tuple(items):
            return tuple(map(_value, items))
        case ast.List(items) if items:
            return Choices(tuple(map(_value, items)))
        case ast.Call(ast.Name("range"), args, []):
            return _range(node, [_value(arg) for arg in args])
        case ast.Name() | ast.Call() | ast.BinOp(op=ast.BitOr()):
            return _recipe(node)
    raise GlyphlabError(
        f"{ast.unparse(node)} is not a value that a recipe can hold. Use a number, a fraction such "
        "as 1/3, quoted text, True, False, None, a tuple, or a list or range of values to search."
    )


def _range(node: ast.expr, args: list[Any]) -> Choices:
    try:
        values = tuple(range(*args)[: _MOST_CHOICES + 1])
    except (TypeError, ValueError):
        values = ()
    if not 0 < len(values) <= _MOST_CHOICES:
        raise GlyphlabError(f"{ast.unparse(node)} must give 1 to {_MOST_CHOICES:,} whole numbers.")
    return Choices(values)


def spell(value: Any) -> str:
    """A value as a recipe writes it."""
    if isinstance(value, tuple):
        return f"({', '.join(map(spell, value))}{',' if len(value) == 1 else ''})"
    return str(value) if isinstance(value, Recipe | Choices) else repr(value)
