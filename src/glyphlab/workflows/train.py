"""Train a model, measure it honestly, and use it."""

from dataclasses import asdict
from os import PathLike
from typing import Any

import numpy as np
from sklearn.base import is_classifier

from glyphlab import progress
from glyphlab.data.dataset import Dataset
from glyphlab.errors import GlyphlabError
from glyphlab.model.assemble import assemble
from glyphlab.recipes.build import make
from glyphlab.recipes.language import parse
from glyphlab.validation.estimate import estimate
from glyphlab.workflows.evaluate import class_numbers, score_test
from glyphlab.workflows.inputs import load, load_unseen, require_labels
from glyphlab.workflows.predict import answer
from glyphlab.workflows.predictions import choose_layout
from glyphlab.workflows.runs import Folder, Run, running
from glyphlab.workflows.scoring import (
    choose_groups,
    describe_score,
    describe_test,
    groups_column,
    some_of,
)

MOST_CLASSES = 1000


def train(
    data: Any,
    model: str = "quick",
    *,
    test: Any = None,
    predict: Any = None,
    like: str | PathLike[str] | None = None,
    groups: Any = None,
    out: Folder | None = None,
    seed: int = 0,
    device: str | None = None,
    jobs: int | None = None,
    verbose: bool = True,
    **reading: Any,
) -> Run:
    """Estimate the accuracy of the recipe `model` on unseen images, then train it on all of `data`.

    Parameters
    ----------
    data : anything that `load_data` reads, or a list of files; `reading` holds its options
    test : labelled images to score; by default, the test split of `data` if it has a labelled one
    predict : images to label; by default, the test split of `data` if it has an unlabelled one
    like : a sample submission, whose header and ids the predictions take
    groups : what stays on one side of a split besides near-duplicates: the name of a column, a
        file or a sequence with a value for each image; or "none" to split at random
    out : a folder to save the run in
    device : where networks train: "auto", "cpu", "cuda" or "mps"
    jobs : how many threads to use; all by default
    verbose : show notes and progress on stderr
    """
    estimator = _make_classifier(model, seed, device)
    with running("train", out, jobs, verbose) as run:
        data = load(data, run.note, groups=groups_column(groups), **reading)
        classes, y = _classes(data)
        progress.note(_describe_data(data, len(classes)))
        # Every input is checked before the training time is spent.
        to_score, to_label = _unseen_images(run, data, test, predict, reading)
        if like is not None and to_label is None:
            raise GlyphlabError("--like shapes the predictions, so it needs --predict.")
        truth = None if to_score is None else class_numbers(to_score, classes, run.note)
        layout = None if to_label is None else choose_layout(to_label, like)

        run.result |= {"recipe": str(parse(model)), "seed": seed}
        related = choose_groups(data, groups, run.note)
        sharpness = _validate(run, estimator, data.images, classes, y, related)
        progress.note(f"Training {run['recipe']} on all {len(data):,} images")
        estimator.fit(data.images, y, groups=related)
        facts = {key: run[key] for key in ("recipe", "seed", "validation")}
        run.model = trained = assemble(estimator, data, sharpness, **facts)
        run.result |= {
            key: trained.manifest[key] for key in ("classes", "class_names", "image_size")
        }
        run.result["data"] = {"source": data.source, **trained.manifest["data"]}
        run.result["model"] = estimator.details()

        if to_score is not None and truth is not None:
            own = groups if groups_column(groups) in to_score.extras else None
            run.result["test"] = score_test(trained, to_score, truth, own)
            run.summary += f"\n{describe_test(run['test'])}"
        if to_label is not None and layout is not None:
            run.predictions = answer(trained, to_label, layout, run.note)
            seen = run.predictions.seen_in_training
            run.result["predictions"] = {"images": len(to_label), "seen_in_training": seen}
    return run


def _make_classifier(recipe: str, seed: int, device: str | None) -> Any:
    if not isinstance(seed, int) or not 0 <= seed < 2**32:
        raise GlyphlabError(f"The seed must be a whole number from 0 to {2**32 - 1}, not {seed!r}.")
    estimator = make(recipe, seed=seed, device=device)
    if not is_classifier(estimator):
        raise GlyphlabError(f'The recipe must end in a classifier, as in "{recipe} | svm".')
    return estimator


def _classes(data: Dataset) -> tuple[np.ndarray, np.ndarray]:
    require_labels(data, "learned from")
    classes, y = np.unique(np.asarray(data.labels), return_inverse=True)
    if len(classes) < 2:
        raise GlyphlabError(
            f"Every image in {data.source} has the label {classes[0]}. A classifier needs images "
            "of at least two classes."
        )
    if len(classes) > MOST_CLASSES:
        raise GlyphlabError(
            f"{data.source} has {len(classes):,} different labels, and the limit is "
            f"{MOST_CLASSES:,}. If those are ids, name the labels' column with --label-column."
        )
    return classes, y


def _describe_data(data: Dataset, class_count: int) -> str:
    h, w = data.size
    return f"{data.source}: {len(data):,} images of {h}x{w} in {class_count} classes"


def _unseen_images(
    run: Run, data: Dataset, test: Any, predict: Any, reading: dict[str, Any]
) -> tuple[Dataset | None, Dataset | None]:
    """The images to score and the images to label."""
    if (second := data.test) is not None:
        use = "leaving out"
        if second.labels is not None and test is None:
            test, use = second, "scoring"
        elif second.labels is None and predict is None:
            predict, use = second, "predicting"
        run.note(f"Learning from the training split, and {use} the {len(second):,} test images.")
    shared = {key: reading.get(key) for key in ("size", "pixel_range")}
    if test is not None:
        column = reading.get("label_column")
        test = load_unseen(test, data.size, run.note, labelled=True, label_column=column, **shared)
    if predict is not None:
        predict = load_unseen(predict, data.size, run.note, labelled=False, **shared)
    return test, predict


def _validate(
    run: Run,
    estimator: Any,
    images: np.ndarray,
    classes: np.ndarray,
    y: np.ndarray,
    groups: np.ndarray,
) -> float:
    """Add the estimate to the run, and return the factor that calibrates the scores."""
    count = len(np.unique(groups))
    if count < len(y):
        progress.note(f"They form {count:,} groups, each of which stays on one side of a split")
    found = estimate(estimator, images, y, groups, run["seed"])
    if found is None:
        run.result["validation"] = {"accuracy": None, "images": 0, "method": None}
        run.summary = "No validation accuracy: each class needs two unrelated images for that."
        return 1.0
    if len(found.unscored_classes):
        run.note(
            "These classes are learned but not scored, having too few unrelated images: "
            f"{some_of(classes[found.unscored_classes].tolist())}."
        )
    run.result["validation"] = {**asdict(found.score), "method": found.method}
    run.summary = describe_score("Validation accuracy", run["validation"])
    return found.sharpness
