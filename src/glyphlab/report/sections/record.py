"""What was decided on the way, and how to do it all again."""

import platform
import sys
from collections.abc import Iterator

from glyphlab.formatting import seconds
from glyphlab.report.blocks import Block, Facts, Items, Link, Text
from glyphlab.results.runs import Run
from glyphlab.version import __version__

_LIBRARIES = ("numpy", "scipy", "sklearn", "onnx", "onnxruntime", "numba", "torch", "optuna")
_NOTES_SHOWN = 100


def notes(run: Run) -> Iterator[Block]:
    if texts := run.notes:
        yield Items(texts[:_NOTES_SHOWN])
        if len(texts) > _NOTES_SHOWN:
            yield Link(f"And {len(texts) - _NOTES_SHOWN:,} more, in", "result.json")


def reproduce(run: Run) -> Iterator[Block]:
    if run.call:
        yield Text("", run.call)
    facts = {"glyphlab": __version__, "Python": platform.python_version()}
    # Asked of the module, as its package may have another name, such as onnxruntime-gpu.
    used = (name for name in _LIBRARIES if sys.modules.get(name))
    facts |= {name: sys.modules[name].__version__ for name in used}
    facts |= {"System": f"{platform.system()} {platform.machine()}"}
    if run.seed is not None:
        facts["Seed"] = str(run.seed)
    if fingerprint := run.result.get("data", {}).get("fingerprint"):
        facts["Data fingerprint"] = fingerprint[:12]
    yield Facts(facts | {"Time, without this page": seconds(run.seconds)})
