"""Label images with a saved model."""

from dataclasses import replace
from typing import Annotated, Unpack

from glyphlab import cores, options, progress
from glyphlab.files import check_output
from glyphlab.inference import Model, load_model
from glyphlab.options import Option, command
from glyphlab.results.outputs import show_images
from glyphlab.results.predictions import Predictions, choose_layout
from glyphlab.training.inputs import load_unseen
from glyphlab.training.predicting import answer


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
    **loading: Unpack[options.PixelLoading],
) -> Predictions:
    """Label images or pictures with a saved model."""
    check_output(output, "predictions", [model, data, like, loading.get("labels")], force)
    unreadable: list[str] | None = None if like else []  # A submission needs every one of its rows.
    with progress.shown(verbose), cores.limit(jobs):
        model = load_model(model)
        images = load_unseen(
            data, model, progress.note, labelled=False, unreadable=unreadable, **loading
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
