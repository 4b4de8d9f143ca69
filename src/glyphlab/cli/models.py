import json
import textwrap
from typing import Annotated, Any

import typer

import glyphlab
from glyphlab.cli.common import Json


def models(
    step: Annotated[
        str | None, typer.Argument(metavar="[STEP]", help="Explain this step's parameters.")
    ] = None,
    as_json: Json = False,
) -> None:
    """List the steps of recipes, with their parameters."""
    steps = glyphlab.models(step)
    if as_json:
        print(json.dumps(steps, indent=2))
    elif step:
        print(_overview(step, steps[step]), "", *_parameters(steps[step]), sep="\n")
    else:
        for kind in ("transform", "classifier"):
            entries = (_overview(name, s) for name, s in steps.items() if s["kind"] == kind)
            print(f"{kind.upper()}S", *entries, "", sep="\n")
        print('Join steps with |, as in --model "pca(50) | svm(C=5)". More: glyphlab models STEP')


def _wrap(text: str, first: int, rest: int) -> str:
    return textwrap.fill(text, 100, initial_indent=" " * first, subsequent_indent=" " * rest)


def _overview(name: str, step: dict[str, Any]) -> str:
    defaults = ", ".join(f"{key}={p['default']!r}" for key, p in step["parameters"].items())
    call = f"{name}({defaults})" if defaults else name
    return f"{_wrap(call, 2, 3 + len(name))}\n{_wrap(step['summary'], 6, 6)}"


def _parameters(step: dict[str, Any]) -> list[str]:
    return [
        _wrap(f"{name}: {p['meaning']} ({p['allowed']})", 2, 6)
        for name, p in step["parameters"].items()
    ]
