"""The error for mistakes in a call or its input, and helpers for wording it."""

import difflib
import importlib
from collections.abc import Iterable
from types import ModuleType


class GlyphlabError(ValueError):
    """A mistake that the user can correct. The command prints it and exits with status 2."""


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence naming the closest known word, with a leading space; empty if none is close."""
    spellings = {name.lower(): name for name in known}
    close = difflib.get_close_matches(word.lower(), spellings, n=1)
    return f" Did you mean {spellings[close[0]]}?" if close else ""


def require(module: str, extra: str, purpose: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise GlyphlabError(
            f"{purpose} needs the {extra} extra. In glyphlab's source folder, run "
            f'pip install ".[{extra}]"; from git, pip install "glyphlab[{extra}] @ git+URL".'
        ) from error
