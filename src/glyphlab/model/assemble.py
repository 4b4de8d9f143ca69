"""Join a fitted estimator's graph fragments into a model."""

import hashlib
from importlib.metadata import version
from typing import Any

import numpy as np

from glyphlab.data.dataset import Dataset
from glyphlab.data.duplicates import image_hashes
from glyphlab.graph.builder import Graph
from glyphlab.model.answers import Answers
from glyphlab.model.container import pack
from glyphlab.model.saved import Model
from glyphlab.version import __version__


def assemble(
    estimator: Any,
    data: Dataset,
    sharpness: float = 1.0,
    held_out: Answers | None = None,
    **facts: Any,
) -> Model:
    """The model of an estimator that was fitted on `data`. `facts` are added to its manifest.

    `sharpness` calibrates the class scores. `held_out` is how the validation images were answered.
    """
    classes, counts = np.unique(np.asarray(data.labels), return_counts=True)
    h, w = data.size
    g = Graph()
    scores = estimator.emit(g, g.input("images", np.uint8, ("n", h, w)).reshape(h * w))
    probabilities = g.op("Softmax", scores * sharpness)
    best = g.op("ArgMax", probabilities, axis=1, keepdims=0, dtype=np.int64)
    g.output("probabilities", probabilities, ("n", len(classes)))
    g.output("label", g.op("Gather", g.constant(classes), best), ("n",))

    hashes = image_hashes(data.images)
    fingerprint = hashlib.sha256(hashes.tobytes())
    fingerprint.update(repr(np.asarray(data.labels).tolist()).encode())
    manifest = {
        **facts,
        "classes": classes.tolist(),
        "class_names": [data.class_names.get(c, str(c)) for c in classes.tolist()],
        "image_size": [h, w],
        "batch": g.batch,
        "data": {
            "images": len(data),
            "class_counts": counts.tolist(),
            "fingerprint": fingerprint.hexdigest(),
        },
        "versions": {
            "glyphlab": __version__,
            **{name: version(name) for name in ("numpy", "onnx", "scikit-learn")},
        },
    }
    return Model(pack(g.serialize(), manifest, hashes))
