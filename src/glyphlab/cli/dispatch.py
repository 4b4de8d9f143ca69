"""Handing a command's options to the Python function of the same name."""

from typing import Any

import glyphlab
from glyphlab.cli.common import run_folder, show


def run_command(name: str, options: dict[str, Any]) -> None:
    """`options` is the command's `locals()`. They are named as the function's parameters are."""
    options = dict(options)
    as_json, report = options.pop("as_json"), not options.pop("no_report")
    with run_folder(options.pop("out"), name) as folder:
        run = getattr(glyphlab, name)(out=folder, report=report, **options)
    show(run, as_json)
