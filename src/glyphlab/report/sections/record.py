"""What was decided on the way, and how to do it all again."""

import platform
import sys
from collections.abc import Iterator
from importlib.metadata import version

from glyphlab.report.blocks import Block, Facts, Items, Text
from glyphlab.report.material import Material
from glyphlab.report.wording import seconds

_LIBRARIES = {
    "numpy": "numpy",
    "scipy": "scipy",
    "sklearn": "scikit-learn",
    "onnx": "onnx",
    "onnxruntime": "onnxruntime",
    "numba": "numba",
    "lightgbm": "lightgbm",
    "torch": "torch",
    "optuna": "optuna",
}


def notes(m: Material) -> Iterator[Block]:
    if texts := m.result["notes"]:
        yield Items(texts[:100])


def reproduce(m: Material) -> Iterator[Block]:
    result = m.result
    if m.call:
        yield Text("", m.call)
    facts = {"glyphlab": result["version"], "Python": platform.python_version()}
    facts |= {name: version(name) for module, name in _LIBRARIES.items() if module in sys.modules}
    facts |= {"System": f"{platform.system()} {platform.machine()}"}
    if "seed" in result:
        facts["Seed"] = str(result["seed"])
    if fingerprint := result.get("data", {}).get("fingerprint"):
        facts["Data fingerprint"] = fingerprint[:12]
    yield Facts(facts | {"Time, without this page": seconds(result["seconds"])})
