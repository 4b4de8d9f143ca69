"""The report of a run: the few measurements that only it needs, and the page."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from glyphlab.data.dataset import Dataset
from glyphlab.report.context import Context
from glyphlab.report.galleries import some_rows
from glyphlab.report.page import render
from glyphlab.report.wording import overfits, percent
from glyphlab.training import robustness

if TYPE_CHECKING:
    from glyphlab.results.runs import Run

# Fixed counts rather than a time limit, so that the same run gives the same figures.
_TRAINING_IMAGES = 1000
_CHANGED_IMAGES = 400
_MOST_PIXELS = 2**21


def make_report(run: "Run") -> str:
    """The page. `training` and `robustness` are added to the run's result on the way."""
    changed = {}
    if answer := _answering(run):
        changed = _add_robustness(run, answer)
        if run.data is not None:
            _add_training(run, run.data, answer)
    return render(
        Context(
            result=run.result,
            call=run.call,
            data=run.data,
            other=run.other,
            estimator=run.estimator,
            validation=run.validation,
            test=run.test,
            candidates=run.candidates,
            unlabelled=run.unlabelled,
            probabilities=run.predictions.probabilities if run.predictions else None,
            changed=changed,
        )
    )


def _answering(run: "Run") -> Callable[[np.ndarray], np.ndarray] | None:
    """From images to class numbers. The estimator spares opening a large saved model."""
    if run.estimator is not None:
        return lambda images: run.estimator.class_scores(images).argmax(axis=1)
    model = run.model
    return None if model is None else lambda images: model.predict_proba(images).argmax(axis=1)


def _some(data: Dataset, total: int, count: int) -> np.ndarray:
    return some_rows(total, min(count, max(20, _MOST_PIXELS // data.images[0].size)))


def _add_training(run: "Run", data: Dataset, answer: Callable[[np.ndarray], np.ndarray]) -> None:
    rows = _some(data, len(data), _TRAINING_IMAGES)
    right = np.array(run["classes"])[answer(data.images[rows])] == np.asarray(data.labels)[rows]
    run.result["training"] = {"accuracy": float(right.mean()), "images": len(rows)}
    if overfits(run.result):
        run.summary += f"\n{'Overfitting':<20}training accuracy is {percent(right.mean())}"


def _add_robustness(
    run: "Run", answer: Callable[[np.ndarray], np.ndarray]
) -> dict[str, np.ndarray]:
    """The final model has learned the validation images, so only test images give an accuracy."""
    if test := run.test:
        places = _some(test.data, len(test.rows), _CHANGED_IMAGES)
        part, images, truth = "test", test.data.images[test.rows[places]], test.truth[places]
    elif data := run.unlabelled or run.data:
        part = "unlabelled" if run.unlabelled else "training"
        images, truth = data.images[_some(data, len(data), _CHANGED_IMAGES)], None
    else:
        return {}
    rows, examples = robustness.measure(answer, images, truth)
    run.result["robustness"] = {"part": part, "images": len(images), "changes": rows}
    return examples
