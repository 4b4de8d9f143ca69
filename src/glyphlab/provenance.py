"""How a run was asked for, so that its report can say how to repeat it."""

import inspect
import os
import shlex
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import Any

_LONGEST_LIST = 100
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


def called(
    function: Callable[..., Any], args: tuple[Any, ...], keywords: dict[str, Any]
) -> AbstractContextManager[None]:
    """A block for a Python call. Values that were given in memory stand as variables."""
    comments = []

    def written(variable: str, value: Any) -> str:
        try:
            return repr(_literal(value))
        except TypeError:
            shape = getattr(getattr(value, "images", value), "shape", None)
            of = "" if shape is None else f" of shape {tuple(shape)}"
            comments.append(f"# {variable}: the {type(value).__name__}{of} that was given\n")
            return variable

    names = inspect.signature(function).parameters
    parts = [written(*pair) for pair in zip(names, args, strict=False)]
    parts += [f"{key}={written(key, value)}" for key, value in keywords.items() if key != "out"]
    call = f"run = glyphlab.{function.__name__}({', '.join(parts)})"
    return _remembering(f"import glyphlab\n\n{''.join(comments)}{call}")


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
