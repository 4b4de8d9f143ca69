"""Labelling images with a model, for `predict` and for `train --predict`."""

import numpy as np

from glyphlab import progress
from glyphlab.data.dataset import Dataset
from glyphlab.inference import Model
from glyphlab.results.predictions import Layout, Predictions
from glyphlab.training.inputs import Note


def answer(
    model: Model,
    data: Dataset,
    layout: Layout,
    note: Note,
    *,
    probabilities: bool = False,
    names: bool = False,
) -> Predictions:
    seen = int(model.template.holds(data.images).sum())
    if seen:
        note(
            f"{seen:,} of the {len(data):,} images to predict were in the training data. A score "
            "that counts them says nothing about new images."
        )
    classes = np.array(model.class_names) if names else model.classes
    verdicts = model.classifier.judge(data.images)
    statuses, counts = np.unique(verdicts.status[verdicts.status != "ok"], return_counts=True)
    if data.from_pictures and "unfamiliar" in statuses:
        progress.note("An unfamiliar picture may hold several symbols; glyphlab read reads those.")
    if len(statuses) and not layout.with_confidence:  # The file has no column to say so.
        doubts = ", ".join(
            f"{count:,} {name}" for name, count in zip(statuses, counts, strict=True)
        )
        progress.note(f"Among the {len(data):,} answers: {doubts}")
    return Predictions(
        classes, verdicts.probabilities, verdicts.status, seen, layout, probabilities
    )
