"""How a run was asked for: checking its options, and remembering the call for its report."""

import functools
import inspect
import os
import shlex
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import Any, ParamSpec, TypeVar

from glyphlab.errors import GlyphlabError, did_you_mean

P = ParamSpec("P")
R = TypeVar("R")

_LONGEST_LIST = 100
_FAMILIAR_NAMES = {"random_state": "seed", "n_jobs": "jobs", "cv": "folds"}  # In scikit-learn.
_READING = ("labels", "label_column", "size", "pixel_range", "class_names")
_call: ContextVar[str] = ContextVar("call", default="")


def current() -> str:
    """The outermost call in progress: a shell command, or Python code."""
    return _call.get()


@contextmanager
def _remembering(text: str) -> Iterator[None]:
    token = _call.set(current() or text)
    try:
        yield
    finally:
        _call.reset(token)


def typed(arguments: list[str]) -> AbstractContextManager[None]:
    """A block for a command line. --out is left out, since a run's folder is never reused."""
    words, rest = ["glyphlab"], iter(arguments)
    for word in rest:
        if word == "--":
            words += [word, *rest]
        elif word == "--out":
            next(rest, None)
        elif not word.startswith("--out="):
            words.append(word)
    return _remembering(" ".join(map(_quoted, words)))


def _quoted(word: str) -> str:
    if word.isprintable():
        return shlex.quote(word)
    # The page spells such characters out, so they need the quotes in which a shell reads that.
    keep = (
        chr(b) if 32 <= b < 127 and chr(b) not in "\\'" else f"\\x{b:02x}"
        for b in os.fsencode(word)
    )
    return f"$'{''.join(keep)}'"


def check_keywords(function: Callable[..., Any], keywords: Iterable[str]) -> None:
    """A command's function hands the keywords that it lacks to `load_data`, if they are its."""
    own = [
        p.name for p in inspect.signature(function).parameters.values() if p.kind != p.VAR_KEYWORD
    ]
    for name in sorted(set(keywords).difference(own, _READING)):
        hint = did_you_mean(_FAMILIAR_NAMES.get(name, name), [*own, *_READING])
        raise GlyphlabError(f"{function.__name__} has no option {name}.{hint}")


def recorded(function: Callable[P, R]) -> Callable[P, R]:
    """Remember each call of a command's function as Python code."""
    signature = inspect.signature(function)

    @functools.wraps(function)
    def remembered(*args: P.args, **keywords: P.kwargs) -> R:
        check_keywords(function, keywords)
        with _remembering(_as_python(function.__name__, signature, args, keywords)):
            return function(*args, **keywords)

    return remembered


def _as_python(
    name: str, signature: inspect.Signature, args: tuple[Any, ...], keywords: dict[str, Any]
) -> str:
    """Values that were given in memory stand as variables, each explained in a comment."""
    comments = []

    def written(variable: str, value: Any) -> str:
        try:
            return repr(_literal(value))
        except TypeError:
            shape = getattr(getattr(value, "images", value), "shape", None)
            of = "" if shape is None else f" of shape {tuple(shape)}"
            comments.append(f"# {variable}: the {type(value).__name__}{of} that was given\n")
            return variable

    parts = [written(*pair) for pair in zip(signature.parameters, args, strict=False)]
    parts += [f"{key}={written(key, value)}" for key, value in keywords.items() if key != "out"]
    return f"import glyphlab\n\n{''.join(comments)}run = glyphlab.{name}({', '.join(parts)})"


def _literal(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if type(value) in (list, tuple) and len(value) <= _LONGEST_LIST:
        return type(value)(map(_literal, value))
    if type(value) is dict and len(value) <= _LONGEST_LIST:
        return dict(map(_literal, value.items()))
    if getattr(value, "shape", None) == ():  # A NumPy number.
        value = value.item()
    if value is None or type(value) in (str, int, float, bool):
        return value
    raise TypeError
