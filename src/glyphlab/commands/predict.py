"""Label images with a saved model."""

from dataclasses import replace
from typing import Annotated, Unpack

import numpy as np

from glyphlab import cores, options, progress
from glyphlab.data.dataset import Dataset
from glyphlab.files import check_output
from glyphlab.inference import Model, load_model
from glyphlab.options import Option, command
from glyphlab.results.outputs import show_images
from glyphlab.results.predictions import Layout, Predictions, choose_layout
from glyphlab.training.inputs import Note, load_unseen


@command
def predict(
    model: Annotated[Model | options.PathName, options.MODEL],
    data: options.Data,
    *,
    output: options.Output = None,
    force: options.Force = False,
    probabilities: Annotated[bool, Option("Add a column for each class.")] = False,
    names: options.Names = False,
    like: options.Like = None,
    show: options.Show = None,
    jobs: options.Jobs = None,
    verbose: bool = True,
    **reading: Unpack[options.PixelLoading],
) -> Predictions:
    """Label images or pictures with a saved model."""
    check_output(output, "predictions", [model, data, like, reading.get("labels")], force)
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
            answers.save(output, force)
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
