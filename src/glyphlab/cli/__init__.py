"""The `glyphlab` command. Each subcommand parses, calls one function and shows the result."""

import sys
from typing import Annotated

import typer

from glyphlab.cli.cache import cache
from glyphlab.cli.compare import compare
from glyphlab.cli.demo import demo
from glyphlab.cli.evaluate import evaluate
from glyphlab.cli.inspect import inspect
from glyphlab.cli.models import models
from glyphlab.cli.predict import predict
from glyphlab.cli.read import read
from glyphlab.cli.serve import serve
from glyphlab.cli.train import train
from glyphlab.cli.tune import tune
from glyphlab.errors import GlyphlabError
from glyphlab.progress import printable
from glyphlab.results.provenance import typed
from glyphlab.version import __version__

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (demo, train, predict, read, serve, evaluate, inspect, compare, tune, cache, models):
    app.command()(command)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"glyphlab {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Turn labelled small images into an accurate, honestly measured, portable classifier.

    Start with: glyphlab demo
    """


def main(arguments: list[str] | None = None) -> None:
    try:
        with typed(sys.argv[1:] if arguments is None else arguments):
            app(arguments, prog_name="glyphlab")
    except GlyphlabError as error:
        print(f"Error: {printable(error)}", file=sys.stderr)
        sys.exit(2)
