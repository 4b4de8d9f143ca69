"""What was decided on the way, and how to do it all again."""

import platform
import sys
from collections.abc import Iterator

from glyphlab.report.blocks import Block, Facts, Items, Text
from glyphlab.report.context import Context
from glyphlab.report.wording import seconds

_LIBRARIES = (
    "numpy",
    "scipy",
    "sklearn",
    "onnx",
    "onnxruntime",
    "numba",
    "lightgbm",
    "torch",
    "optuna",
)
_NOTES_SHOWN = 100


def notes(m: Context) -> Iterator[Block]:
    if texts := m.result["notes"]:
        yield Items(texts[:_NOTES_SHOWN])
        if len(texts) > _NOTES_SHOWN:
            yield Text("More are listed in", "result.json")


def reproduce(m: Context) -> Iterator[Block]:
    result = m.result
    if m.call:
        yield Text("", m.call)
    facts = {"glyphlab": result["version"], "Python": platform.python_version()}
    # Asked of the module, as its package may have another name, such as onnxruntime-gpu.
    facts |= {name: used.__version__ for name in _LIBRARIES if (used := sys.modules.get(name))}
    facts |= {"System": f"{platform.system()} {platform.machine()}"}
    if "seed" in result:
        facts["Seed"] = str(result["seed"])
    if fingerprint := result.get("data", {}).get("fingerprint"):
        facts["Data fingerprint"] = fingerprint[:12]
    yield Facts(facts | {"Time, without this page": seconds(result["seconds"])})
