"""Handing a command's options to the Python function of the same name."""

import atexit
import gc
import os
import sys
from typing import Any

import glyphlab
from glyphlab.cli.common import run_folder, show


def run_command(name: str, options: dict[str, Any]) -> None:
    """`options` is the command's `locals()`. They are named as the function's parameters are."""
    if "numpy" not in sys.modules:
        _tune_fresh_process()
    options = dict(options)
    as_json, report = options.pop("as_json"), not options.pop("no_report")
    with run_folder(options.pop("out"), name) as folder:
        run = getattr(glyphlab, name)(out=folder, report=report, **options)
    show(run, as_json)


def _tune_fresh_process() -> None:
    # The libraries make a million lasting objects, which the collector would search many times.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # After each product, OpenBLAS's threads would spin on the cores that ours need.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "12")
