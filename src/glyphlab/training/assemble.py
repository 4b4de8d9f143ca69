"""Join a fitted estimator's graph fragments into a model."""

import hashlib
from dataclasses import asdict
from typing import Any

import numpy as np
import onnxruntime

from glyphlab.data.analysis.duplicates import image_hashes
from glyphlab.data.dataset import Dataset
from glyphlab.data.matching import convention_of
from glyphlab.graph.builder import Graph
from glyphlab.inference import Model
from glyphlab.model.container import pack
from glyphlab.model.familiarity import Familiarity
from glyphlab.model.status import Thresholds
from glyphlab.results.classification import ClassifierRun
from glyphlab.steps.chain import first_step, last_step
from glyphlab.training.crossvalidation import Outcome
from glyphlab.training.problems import TrainingSet
from glyphlab.validation.answers import Answers
from glyphlab.version import __version__


def build_model(training: TrainingSet, outcome: Outcome, seed: int) -> ClassifierRun:
    """The run so far: the model, and how the held-out images were answered."""
    estimator, found = outcome.estimator, outcome.estimate
    # It was fitted on bytes and class numbers, and must work with the user's scale and labels.
    first_step(estimator).pixel_range_ = training.data.pixel_range
    if (convention := training.data.convention) and convention.original:
        first_step(estimator).convention_ = convention
    last_step(estimator).classes_ = training.classes
    held = training.scored(found) if found else None
    stated = asdict(held.score) if held else {"accuracy": None, "images": 0}
    model = assemble(
        estimator,
        training.data,
        found.inverse_temperature if found else 1.0,
        held,
        boost=found.boost if found else 0.0,
        recipe=outcome.recipe,
        seed=int(seed),
        positive=training.positive,
        validation=stated | {"method": held and held.method},
    )
    results = {"selection": outcome.selection, "validation": held, "fitted": estimator}
    return training.run(outcome.recipe, seed, model=model, **results)


def assemble(
    estimator: Any,
    data: Dataset,
    inverse_temperature: float = 1.0,
    held_out: Answers | None = None,
    *,
    boost: float = 0.0,
    rejects: bool = False,
    **facts: Any,
) -> Model:
    """The model of an estimator that was fitted on `data`. `facts` are added to its manifest.

    `inverse_temperature` and `boost` calibrate the class scores. `held_out` is how the validation
    images were answered. An estimator that `rejects` has one more class, its last, for what is no
    symbol at all.
    """
    classes, counts = np.unique(np.asarray(data.labels), return_counts=True)
    spec = data.spec
    g = Graph()
    rows = g.input("images", np.uint8, ("n", *spec.shape)).reshape(spec.values)
    scores = estimator.emit(g, rows)
    scores = scores * inverse_temperature + g.op("Softmax", scores) * boost
    familiarity = Familiarity.fit(data.images, _set_aside(data, held_out)).emit(g, rows, spec)
    if rejects:
        symbols = np.arange(len(classes))
        familiarity *= g.op("Softmax", scores).take(symbols).reduce("Sum", 1, keep=False)
        scores = scores.take(symbols)
    probabilities = g.op("Softmax", scores)
    best = g.op("ArgMax", probabilities, axis=1, keepdims=0, dtype=np.int64)
    g.output("probabilities", probabilities, ("n", len(classes)))
    g.output("label", g.op("Gather", g.constant(classes), best), ("n",))
    g.output("familiarity", familiarity, ("n",))

    hashes = image_hashes(data.images)
    fingerprint = hashlib.sha256(hashes.tobytes())
    fingerprint.update(repr(np.asarray(data.labels).tolist()).encode())
    manifest = {
        "format": 1 if spec.channels == 1 else 2,
        **facts,
        "classes": classes.tolist(),
        "class_names": [data.name_of(c) for c in classes.tolist()],
        "image_size": list(spec.size),
        "convention": convention_of(data).to_dict(),
        "thresholds": asdict(Thresholds.fit(data.images, _mistaken(held_out))),
        "batch": g.batch,
        "data": {
            "images": len(data),
            "class_counts": counts.tolist(),
            "fingerprint": fingerprint.hexdigest(),
        },
        "versions": {
            "glyphlab": __version__,
            "numpy": np.__version__,
            "onnxruntime": onnxruntime.__version__,
        },
    }
    return Model(pack(g.serialize(), manifest, hashes))


def _mistaken(held_out: Answers | None) -> np.ndarray:
    if held_out is None:
        return np.empty(0)
    shares = held_out.probabilities
    return shares[shares.argmax(axis=1) != held_out.truth].max(axis=1)


def _set_aside(data: Dataset, held_out: Answers | None) -> np.ndarray:
    """(n,) which images set the limit of familiarity: validation images, in whole groups."""
    rows = groups = np.arange(len(data))
    if held_out is not None and len(np.unique(held_out.groups)) > 1:
        rows, groups = held_out.rows, held_out.groups
    if len(rows) > len(data) / 2:  # Cross-validation holds out everything, in turn.
        names = np.random.default_rng(0).permutation(np.unique(groups))
        rows = rows[np.isin(groups, names[::3])]
    aside = np.zeros(len(data), bool)
    aside[rows] = True
    return aside
