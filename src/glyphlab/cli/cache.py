import json
from typing import Annotated

import typer

import glyphlab
from glyphlab.cli.common import Json


def cache(
    clear: Annotated[bool, typer.Option("--clear", help="Remove them all.")] = False,
    as_json: Json = False,
) -> None:
    """Show or clear the finished jobs that let compare and tune resume."""
    info = glyphlab.cache_info(clear=clear)
    size = f"{info['bytes'] / 1e6:,.1f} MB of at most {info['most_bytes'] / 1e6:,.0f}"
    print(json.dumps(info) if as_json else f"{info['jobs']:,} jobs, {size}, in {info['folder']}")
