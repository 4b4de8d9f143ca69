"""Printing a command's result, on streams that may be closed, full or unable to spell it."""

import io
import json
import sys
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NoReturn

from glyphlab.progress import printable


def show(command: str, result: Any, given: dict[str, Any], as_json: bool) -> None:
    """A result with `to_csv` is a table, unless it went to a file. Others describe themselves."""
    if result is None:
        return
    if as_json:
        if hasattr(result, "to_json"):
            _emit(result.to_json())
        else:
            _emit(json.dumps(result if isinstance(result, dict) else result.to_dict()))
    elif hasattr(result, "to_csv"):
        if "output" not in given:
            _emit(result.to_csv(), end="")
        if score := getattr(result, "score", None):
            if "output" in given:
                _emit(str(score))
            else:  # It must not end up in a table that is piped to a file.
                print(score, file=sys.stderr)
    elif command == "cache":
        size = f"{result['bytes'] / 1e6:,.1f} MB of at most {result['most_bytes'] / 1e6:,.0f}"
        _emit(f"{result['jobs']:,} jobs, {size}, in {result['folder']}")
    elif command == "models":
        _emit("\n".join(_describe_steps(result)))
    else:
        _emit(str(result))


def fail(reason: object) -> NoReturn:
    with suppress(OSError):
        print(f"Error: {printable(reason)}", file=sys.stderr)
    sys.exit(2)


@contextmanager
def guarded_streams() -> Iterator[None]:
    """A file or a pipe gets UTF-8, as --output does. A terminal gets escapes for what it lacks."""
    if sys.stderr is None:  # print would fall back on stdout.
        sys.stderr = io.StringIO()
    if isinstance(sys.stdout, io.TextIOWrapper):
        encoding = None if sys.stdout.isatty() else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")
    try:
        yield
    except OSError as error:  # Such as from printing the help.
        _give_up_output(error, str(error))


def _emit(text: str, end: str = "\n") -> None:
    if sys.stdout is None:
        fail("Cannot print the result: standard output is closed.")
    try:
        print(printable(text) if sys.stdout.isatty() else text, end=end, flush=True)
    except OSError as error:
        _give_up_output(error, f"Cannot print the result: {error.strerror}.")


def _give_up_output(error: OSError, message: str) -> NoReturn:
    sys.stdout = None  # Or Python would try to flush it again as it exits, and complain.
    if isinstance(error, BrokenPipeError):  # The reader has what it wanted, as `head` has.
        sys.exit(1)
    fail(message)


def _describe_steps(steps: dict[str, dict[str, Any]]) -> Iterator[str]:
    if len(steps) == 1:
        ((name, step),) = steps.items()
        yield from (_overview(name, step), "")
        for key, parameter in step["parameters"].items():
            yield _wrap(f"{key}: {parameter['meaning']} ({parameter['allowed']})", 2, 6)
        return
    for kind in ("transform", "classifier"):
        entries = (_overview(name, step) for name, step in steps.items() if step["kind"] == kind)
        yield from (f"{kind.upper()}S", *entries, "")
    yield 'Join steps with |, as in --model "pca(50) | svm(C=5)". More: glyphlab models STEP'


def _overview(name: str, step: dict[str, Any]) -> str:
    defaults = ", ".join(f"{key}={p['default']!r}" for key, p in step["parameters"].items())
    call = f"{name}({defaults})" if defaults else name
    return f"{_wrap(call, 2, 3 + len(name))}\n{_wrap(step['summary'], 6, 6)}"


def _wrap(text: str, first: int, rest: int) -> str:
    return textwrap.fill(text, 100, initial_indent=" " * first, subsequent_indent=" " * rest)
