"""What a step's parameters may be, so that a bad recipe is refused before any fitting."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, fields
from numbers import Integral, Real
from typing import Annotated, Any, TypeVar, dataclass_transform, get_args

import numpy as np

from glyphlab.errors import GlyphlabError

T = TypeVar("T")


@dataclass(frozen=True)
class Rule:
    """A test of a value, with its wording. `a | b` allows either.

    Where a rule `takes_recipes`, a bare word in a recipe is a step. Elsewhere it is text.
    """

    text: str
    allows: Callable[[Any], bool]
    takes_recipes: bool = False

    def __or__(self, other: Rule) -> Rule:
        return Rule(
            f"{self.text}, or {other.text}",
            lambda v: self.allows(v) or other.allows(v),
            self.takes_recipes or other.takes_recipes,
        )


@dataclass_transform(eq_default=False)
def with_parameters(step: type[T]) -> type[T]:
    """Make `__init__` and `rules` from fields such as `k: Annotated[int, whole(1)] = 5`."""
    made: Any = dataclass(eq=False, repr=False)(step)
    made.rules = {field.name: get_args(field.type)[1] for field in fields(made) if field.init}
    return made


def _is(value: Any, kind: type) -> bool:
    return isinstance(value, kind) and not isinstance(value, bool)


def whole(low: int, high: float = math.inf) -> Rule:
    span = f"of {low} or more" if high == math.inf else f"from {low} to {high}"
    return Rule(f"a whole number {span}", lambda v: _is(v, Integral) and low <= v <= high)


def number(low: float = -math.inf, high: float = math.inf) -> Rule:
    """A finite number from `low` to `high`, both included."""
    if high < math.inf:
        span = f" from {low:g} to {high:g}"
    else:
        span = f" of {low:g} or more" if low > -math.inf else ""
    return Rule(f"a number{span}", lambda v: _is(v, Real) and low <= v <= high and abs(v) < 1e38)


def one_of(*options: str | None) -> Rule:
    text = ", ".join(map(repr, options))
    return Rule(
        f"one of {text}" if len(options) > 1 else text,
        lambda v: isinstance(v, str | None) and v in options,
    )


def tuple_of(item: Rule) -> Rule:
    return Rule(
        f"a tuple of values that are each {item.text}",
        lambda v: isinstance(v, tuple) and all(map(item.allows, v)),
    )


POSITIVE = Rule("a number above 0", lambda v: _is(v, Real) and 0 < v < 1e38)
SHARE = Rule("a share above 0 and up to 1.0", lambda v: _is(v, Real) and 0 < v <= 1)
FLAG = Rule("True or False", lambda v: isinstance(v, bool | np.bool_))
NONE = one_of(None)
SEED = whole(0, 2**32 - 1)
Seed = Annotated[int, SEED]


def check_seed(seed: Any) -> None:
    if not SEED.allows(seed):
        raise GlyphlabError(f"The seed must be {SEED.text}, not {seed!r}.")
