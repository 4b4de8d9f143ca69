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
from typing import Annotated, Any, get_args

import typer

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


def make_app(asked: Collection[str]) -> typer.Typer:
    """Only the commands that are `asked` for are imported. The others are just listed."""
    app = typer.Typer(
        callback=_root,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name, function in COMMANDS.items():
        if name in asked:
            app.command(name)(_subcommand(name, getattr(glyphlab, function)))
        else:
            app.command(name, help="" if COMMANDS.keys() & asked else _summary(function))(_unused)
    return app


def _show_version(asked: bool) -> None:
    if asked:
        print(f"glyphlab {glyphlab.__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Turn labelled small images into an accurate, honestly measured, portable classifier.

    Start with: glyphlab demo
    """


def _unused() -> None: ...


def _summary(function: str) -> str:
    """The first line of a public function's docstring, without importing what it needs."""
    spec: Any = find_spec(f"glyphlab.{glyphlab._HOMES[function]}")
    body = ast.parse(spec.loader.get_source(spec.name)).body
    (node,) = (node for node in body if isinstance(node, ast.FunctionDef) and node.name == function)
    return str(ast.get_docstring(node)).partition("\n")[0]


def _subcommand(name: str, function: Callable[..., Any]) -> Callable[..., None]:
    def run(**given: Any) -> None:
        as_json = given.pop("json", False)
        given = {key: value for key, value in given.items() if value is not None or key == "out"}
        with new_folder(name) if given.get("out", "") is None else nullcontext() as folder:
            result = function(**given | ({"out": folder} if folder else {}))
        show(name, result, given, as_json)

    parameters = [*declared(function)]
    if inspect.signature(function).return_annotation is not None:
        parameters.append(_JSON)
    run.__signature__ = inspect.Signature([_typed(*pair) for pair in parameters])  # type: ignore[attr-defined]
    run.__doc__ = str(function.__doc__).partition("\n")[0]
    return run


def _typed(parameter: inspect.Parameter, option: Option) -> inspect.Parameter:
    """The parameter as Typer declares it. Whatever is not a flag or a number is passed as text."""
    kinds = set(get_args(parameter.annotation) or [parameter.annotation]) - {type(None)}
    kind: Any = kinds.pop() if kinds in ({bool}, {int}, {float}) else str
    default, metavar = parameter.default, option.metavar
    if metavar.endswith("..."):
        kind, default = list[str], default or None
    if (default is parameter.empty and not option.flags) or option.argument:
        info = typer.Argument(metavar=metavar, help=option.help)
    else:
        flag = parameter.name.replace("_", "-")
        both = kind is bool and default is not False
        info = typer.Option(
            *option.flags or [f"--{flag}/--no-{flag}" if both else f"--{flag}"],
            metavar=metavar.removesuffix("...") or None,
            help=option.help,
            show_default=default not in (None, parameter.empty),
        )
    return parameter.replace(
        kind=parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, info]
    )


def _tune_fresh_process() -> None:
    # The libraries make a million lasting objects, which the collector would search many times.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # After each product, OpenBLAS's threads would spin on the cores that ours need.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "12")
