from pathlib import Path
from typing import Annotated

import typer

import glyphlab
from glyphlab.cli.common import Jobs, ModelFile, option


def serve(
    model: ModelFile = Path("digits"),
    host: Annotated[
        str,
        typer.Option(
            metavar="ADDRESS", help="Where to listen. 0.0.0.0 lets in other devices, unchecked."
        ),
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(metavar="N", help="0 takes any free port.")] = 8000,
    collect: Annotated[
        Path | None,
        option("--collect", metavar="DIR", text="Save corrections here, in class folders."),
    ] = None,
    allow_hosts: Annotated[
        list[str] | None,
        option("--allow-host", metavar="NAME", text="Answer to this host name too, as a proxy's."),
    ] = None,
    jobs: Jobs = None,
) -> None:
    """Serve a page to draw on, and an HTTP API."""
    glyphlab.serve(
        model, host=host, port=port, collect=collect, allow_hosts=allow_hosts or (), jobs=jobs
    )
