"""Score a saved model on labelled images."""

from dataclasses import asdict, replace
from typing import Annotated, Any, Unpack

import numpy as np

from glyphlab import options
from glyphlab.data.dataset import Dataset
from glyphlab.errors import GlyphlabError
from glyphlab.inference import Model, load_model
from glyphlab.options import command
from glyphlab.results.runs import Run, running
from glyphlab.training.inputs import Note, load_unseen
from glyphlab.training.scoring import choose_groups, describe_test, groups_column, one_against_rest
from glyphlab.validation.answers import Answers
from glyphlab.validation.scores import score
from glyphlab.wording import listed


@command
def evaluate(
    model: Annotated[Model | options.PathName, options.MODEL],
    data: options.Data,
    *,
    groups: options.Groups = None,
    out: options.Out = None,
    report: options.Report = True,
    jobs: options.Jobs = None,
    verbose: bool = True,
    **reading: Unpack[options.LabelLoading],
) -> Run:
    """Score a saved model on labelled images.

    Images that it was trained on are left out, and groups widen the interval.
    """
    with running("evaluate", out, jobs, verbose, report) as run:
        run.model = model = load_model(model)
        reading["groups"] = groups_column(groups)
        test = load_unseen(data, model, run.note, labelled=True, **reading)
        run.result["positive"] = model.manifest.get("positive")
        test = one_against_rest(test, run["positive"])
        truth = class_numbers(test, model.classes, run.note)
        run.result["recipe"] = model.manifest["recipe"]
        score_test(run, model, test, truth, groups)
    return run


def class_numbers(data: Dataset, classes: np.ndarray, note: Note) -> np.ndarray:
    """Each label's place in `classes`, or -1. As text: one odd label makes all labels text."""
    places = {str(label): place for place, label in enumerate(classes.tolist())}
    labels, codes = np.unique(np.asarray(data.labels).astype(str), return_inverse=True)
    unknown = [label for label in labels.tolist() if label not in places]
    if len(unknown) == len(labels):
        raise GlyphlabError(
            f"The labels of {data.source} ({listed(unknown, 8)}) are not those that the model "
            f"learns ({listed(places, 8)})."
        )
    truth = np.array([places.get(label, -1) for label in labels.tolist()])[codes]
    if unknown:
        note(
            f"{(truth < 0).sum():,} images of {data.source} have a label that the training data "
            f"lacks ({listed(unknown, 8)}). They count as errors."
        )
    return truth


def score_test(run: Run, model: Model, data: Dataset, truth: np.ndarray, groups: Any) -> None:
    """Add the `test` part to a run. It has no accuracy if the model was trained on every image."""
    probabilities, seen = model.predict_proba(data), model.was_trained_on(data)
    result: dict[str, Any] = {"source": data.source, "accuracy": None, "images": 0}
    if len(new := np.flatnonzero(~seen)):
        related = choose_groups(data, groups, lambda *texts: None)[new]
        names = dict(zip(model.classes.tolist(), model.class_names, strict=True))
        data = replace(data, class_names=names)
        run.test = Answers(data, new, model.classes, probabilities[new], truth[new], related)
        result |= asdict(score(probabilities[new], truth[new], related))
    right = probabilities[seen].argmax(axis=1) == truth[seen]
    accuracy = float(right.mean()) if len(right) else None
    run.result["test"] = result | {"seen_in_training": {"images": len(right), "accuracy": accuracy}}
    run.summary = f"{run.summary}\n{describe_test(run['test'])}".lstrip()
