"""Label images with a saved model."""

import os
from dataclasses import replace
from typing import Any

import numpy as np

from glyphlab import cores, progress
from glyphlab.data.dataset import Dataset
from glyphlab.inference import Model, load_model
from glyphlab.results.outputs import check_output, show_images
from glyphlab.results.predictions import Layout, Predictions, choose_layout
from glyphlab.results.provenance import check_keywords
from glyphlab.training.inputs import Note, load_unseen


def predict(
    model: Model | str | os.PathLike[str],
    data: Any,
    *,
    output: str | os.PathLike[str] | None = None,
    probabilities: bool = False,
    names: bool = False,
    like: str | os.PathLike[str] | None = None,
    show: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    verbose: bool = True,
    **reading: Any,
) -> Predictions:
    """Label the images of `data`.

    Parameters
    ----------
    model : a Model, a model file, a run folder or "digits"
    data : anything that `load_data` reads, or a list of files; `reading` holds its options
    output : a CSV file to write
    probabilities : give that file a column for each class
    names : answer with the classes' display names
    like : a sample submission, whose header and ids the file takes
    show : a folder in which to save each image as the model saw it
    jobs : how many threads to use; all by default
    verbose : show notes and progress on stderr
    """
    check_keywords(predict, reading)
    check_output(output, model, data, like, reading.get("labels"))
    unreadable: list[str] | None = None if like else []  # A submission needs every one of its rows.
    with progress.shown(verbose), cores.limit(jobs):
        model = load_model(model)
        images = load_unseen(
            data, model, progress.note, labelled=False, unreadable=unreadable, **reading
        )
        layout = choose_layout(images, like)
        answers = answer(
            model, images, layout, progress.note, probabilities=probabilities, names=names
        )
        answers = replace(answers, unreadable=unreadable or [])
        if show is not None:
            show_images(show, layout.ids.tolist(), (images.images[at] for at in layout.order))
        if output is not None:
            answers.save(output)
            progress.note(f"Wrote {len(answers):,} predictions to {output}")
    return answers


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
    verdicts = model.judge_as_they_are(data.images)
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
