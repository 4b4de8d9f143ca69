"""The `glyphlab` command. Each subcommand is made from the signature of the function it calls."""

import ast
import atexit
import gc
import inspect
import os
import sys
from collections.abc import Callable, Collection
from contextlib import nullcontext
from importlib.util import find_spec
from typing import Any, get_args

import click

import glyphlab
from glyphlab import provenance
from glyphlab.cli.output import fail, guarded_streams, show
from glyphlab.errors import GlyphlabError
from glyphlab.options import Option, declared
from glyphlab.results.folders import new_folder

COMMANDS = {  # With the public function that each calls.
    "demo": "demo",
    "train": "train",
    "predict": "predict",
    "read": "read",
    "cut": "cut",
    "review": "review",
    "serve": "serve",
    "evaluate": "evaluate",
    "inspect": "inspect",
    "compare": "compare",
    "tune": "tune",
    "cache": "cache_info",
    "models": "models",
}
_JSON = (
    inspect.Parameter("json", inspect.Parameter.KEYWORD_ONLY, default=False, annotation=bool),
    Option("Print one JSON object and nothing else."),
)


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    if "numpy" not in sys.modules:
        _tune_fresh_process()
    asked = [word for word in arguments if not word.startswith("-")][:1]
    with guarded_streams(), provenance.typed(arguments):
        try:
            make_app(asked)(arguments, prog_name="glyphlab")
        except GlyphlabError as error:
            fail(error)


def make_app(asked: Collection[str]) -> click.Group:
    """Only the commands that are `asked` for are imported. The others are just listed."""
    app = click.Group(
        help="Turn labelled small pictures into an accurate, honestly measured, portable "
        "model, and read numbers.\n\nStart with: glyphlab demo",
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.list_commands = lambda ctx: [*COMMANDS]  # type: ignore[method-assign]  # Not by alphabet.
    for name, function in COMMANDS.items():
        if name in asked:
            app.add_command(_subcommand(name, getattr(glyphlab, function)))
        else:
            summary = "" if COMMANDS.keys() & asked else _summary(function)
            app.add_command(click.Command(name, help=summary))
    return click.version_option(glyphlab.__version__, message="glyphlab %(version)s")(app)


def _summary(function: str) -> str:
    """The first line of a public function's docstring, without importing what it needs."""
    spec: Any = find_spec(f"glyphlab.{glyphlab._HOMES[function]}")
    body = ast.parse(spec.loader.get_source(spec.name)).body
    (node,) = (node for node in body if isinstance(node, ast.FunctionDef) and node.name == function)
    return str(ast.get_docstring(node)).partition("\n")[0]


def _subcommand(name: str, function: Callable[..., Any]) -> click.Command:
    def run(**typed: Any) -> None:
        as_json = typed.pop("json", False)
        given = {
            key: list(value) if isinstance(value, tuple) else value
            for key, value in typed.items()
            if value not in (None, ()) or key == "out"
        }
        try:
            with new_folder(name) if given.get("out", "") is None else nullcontext() as folder:
                result = function(**given | ({"out": folder} if folder else {}))
            show(name, result, given, as_json)
        except KeyboardInterrupt:
            sys.exit(130)  # As a shell reports it. Click's own status would be that of a failure.

    parameters = [*declared(function)]
    if inspect.signature(function).return_annotation is not None:
        parameters.append(_JSON)
    summary = str(function.__doc__).partition("\n")[0]
    return click.Command(name, None, run, [_typed(*pair) for pair in parameters], summary)


def _typed(parameter: inspect.Parameter, option: Option) -> click.Parameter:
    """The parameter as Click declares it. Whatever is not a flag or a number is passed as text."""
    kinds = set(get_args(parameter.annotation) or [parameter.annotation]) - {type(None)}
    kind = kinds.pop() if kinds in ({bool}, {int}, {float}) else str
    name, default, metavar = parameter.name, parameter.default, option.metavar
    required, many = default is parameter.empty, metavar.endswith("...")
    shared: dict[str, Any] = {"type": kind, "required": required, "help": option.help}
    if not required and not many:
        shared["default"] = default
    if (required and not option.flags) or option.argument:
        shown = metavar if required or default is None else f"[{metavar}]"
        return click.Argument([name], metavar=shown, nargs=-1 if many else 1, **shared)
    flag = name.replace("_", "-")
    both = kind is bool and default is not False
    return click.Option(
        [*(option.flags or [f"--{flag}/--no-{flag}" if both else f"--{flag}"]), name],
        is_flag=kind is bool,
        multiple=many,
        metavar=metavar.removesuffix("...") or None,
        show_default=default is not None,
        **shared,
    )


def _tune_fresh_process() -> None:
    # The libraries make a million lasting objects, which the collector would search many times.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # After each product, OpenBLAS's threads would spin on the cores that ours need.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "12")
