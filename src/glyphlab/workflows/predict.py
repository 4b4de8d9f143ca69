"""Label images with a saved model."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from glyphlab import cores, progress
from glyphlab.data.dataset import Dataset
from glyphlab.errors import GlyphlabError
from glyphlab.model.saved import Model, load_model
from glyphlab.workflows.inputs import Note, load_unseen
from glyphlab.workflows.predictions import Layout, Predictions, choose_layout


def predict(
    model: Model | str | os.PathLike[str],
    data: Any,
    *,
    output: str | os.PathLike[str] | None = None,
    probabilities: bool = False,
    names: bool = False,
    like: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    verbose: bool = True,
    **reading: Any,
) -> Predictions:
    """Label the images of `data`.

    Parameters
    ----------
    model : a Model, a model file or a run folder
    data : anything that `load_data` reads, or a list of files; `reading` holds its options
    output : a CSV file to write
    probabilities : give that file a column for each class
    names : answer with the classes' display names
    like : a sample submission, whose header and ids the file takes
    jobs : how many threads to use; all by default
    verbose : show notes and progress on stderr
    """
    if output is not None:
        _check_output(Path(output), [model, *(data if isinstance(data, list) else [data])])
    with progress.shown(verbose), cores.limit(jobs):
        model = load_model(model)
        images = load_unseen(data, model, progress.note, labelled=False, **reading)
        layout = choose_layout(images, like)
        answers = answer(
            model, images, layout, progress.note, probabilities=probabilities, names=names
        )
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
    seen = int(model.was_trained_on(data).sum())
    if seen:
        note(
            f"{seen:,} of the {len(data):,} images to predict were in the training data. A score "
            "that counts them says nothing about new images."
        )
    classes = np.array(model.class_names) if names else model.classes
    return Predictions(classes, model.predict_proba(data), seen, layout, probabilities)


def _check_output(output: Path, inputs: list[Any]) -> None:
    paths = [Path(source) for source in inputs if isinstance(source, str | os.PathLike)]
    is_input = output.exists() and any(path.exists() and path.samefile(output) for path in paths)
    if is_input or output.suffix.lower() == ".onnx":
        raise GlyphlabError(
            f"Predictions would replace {output}, an input or a model. Name a CSV file to write."
        )
