"""Score several recipes on the same splits."""

import importlib.util
import io
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any, Unpack

import numpy as np

from glyphlab import options, progress
from glyphlab.errors import GlyphlabError
from glyphlab.options import Option, command
from glyphlab.recipes.build import make_classifier
from glyphlab.recipes.language import parse
from glyphlab.results.runs import Run, running
from glyphlab.results.text_tables import table
from glyphlab.training.learning import held_out_answers, pose
from glyphlab.training.trials import CrossValidator, Trial, rank
from glyphlab.training.workers import workers
from glyphlab.validation.paired import paired_p_value
from glyphlab.validation.schemes import Scheme
from glyphlab.validation.statistics import decimal
from glyphlab.wording import counted

LINE_UP = ("quick", "svm", "knn", "forest", "logistic")
_SIGNIFICANCE = 0.05


@command
def compare(
    data: options.Data,
    models: Annotated[
        Sequence[str] | None,
        Option(
            "Once for each; by default quick, svm, knn, forest, logistic and a short cnn.",
            "RECIPE...",
            ("--model", "-m"),
        ),
    ] = None,
    *,
    folds: options.Folds = None,
    repeats: options.Repeats = 1,
    holdout: options.Holdout = None,
    sample: options.Sample = None,
    groups: options.Groups = None,
    positive: options.Positive = None,
    out: options.Out = None,
    report: options.Report = True,
    seed: options.Seed = 0,
    device: options.Device = None,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    verbose: bool = True,
    **reading: Unpack[options.Loading],
) -> Run:
    """Rank several recipes on the same unseen images.

    Finished jobs are cached, so the same call resumes.
    """
    scheme = Scheme(folds, repeats, holdout, sample)
    recipes = _recipes(models, seed, device)
    with running("compare", out, jobs, verbose, report) as run:
        dataset, problem = pose(run, data, groups, positive, reading)
        rounds = scheme.rounds(problem, seed)
        run.result |= {"seed": int(seed), "method": scheme.describe(rounds)}
        progress.note(f"Comparing {counted(len(recipes), 'recipe')} by {run['method']}")
        trials = {}
        with workers(problem, cluster) as pool:
            splits = [split for splits in rounds for split in splits]
            for trial in CrossValidator(problem, splits, pool, seed, device).trials(recipes):
                trials[trial.recipe] = trial
                progress.note(
                    f"{trial.recipe}: {trial.error or format(trial.score.accuracy, '.2%')}"
                )
        rows = sorted((trial.row() for trial in trials.values()), key=rank)
        ranked = [trials[row["recipe"]] for row in rows if "error" not in row]
        if not ranked:
            raise GlyphlabError(f"Every recipe failed. {rows[0]['recipe']}: {rows[0]['error']}")
        for row, trial in zip(rows, ranked, strict=False):
            row["p_value"] = _p_value(ranked[0], trial)
            row["tied_with_best"] = row["p_value"] >= _SIGNIFICANCE

        once = sum(len(held) for _, held in rounds[0])
        for trial in ranked:
            found = trial.estimate
            first = replace(found, rows=found.rows[:once], probabilities=found.probabilities[:once])
            run.candidates[trial.recipe] = held_out_answers(run, dataset, problem, first)
        run.validation = run.candidates[ranked[0].recipe]
        run.result |= {"leaderboard": rows, "best": rows[0]}
        run.files["out-of-fold.npz"] = _out_of_fold(run, ranked, rounds)
        run.summary = _leaderboard(rows, run["method"])
    return run


def _recipes(models: Sequence[str] | None, seed: int, device: str | None) -> list[str]:
    if not models:
        models = (*LINE_UP, "cnn(epochs=2)") if importlib.util.find_spec("torch") else LINE_UP
    models = [models] if isinstance(models, str) else models
    for recipe in models:
        make_classifier(recipe, seed=seed, device=device)  # A typing error need not wait.
    return list(dict.fromkeys(str(parse(recipe)) for recipe in models))


def _p_value(best: Trial, other: Trial) -> float:
    rows = best.estimate.rows
    right = [t.estimate.probabilities.argmax(axis=1) == t.problem.y[rows] for t in (best, other)]
    return paired_p_value(right[0], right[1], best.problem.groups[rows])


def _out_of_fold(run: Run, ranked: list[Trial], rounds: list[list[Any]]) -> bytes:
    """docs/comparing.md describes the arrays."""
    rows, classes = ranked[0].estimate.rows, np.array(run["classes"])
    places = [(r, f) for r, splits in enumerate(rounds) for f in range(len(splits))]
    repeat, fold = np.repeat(places, [len(held) for _, held in ranked[0].splits], axis=0).T
    content = io.BytesIO()
    np.savez(
        content,
        recipes=[trial.recipe for trial in ranked],
        classes=classes,
        rows=rows,
        labels=classes[ranked[0].problem.y[rows]],
        repeat=repeat,
        fold=fold,
        probabilities=np.array([trial.estimate.probabilities for trial in ranked], np.float32),
    )
    return content.getvalue()


def _leaderboard(rows: list[dict[str, Any]], method: str) -> str:
    areas = ["ROC area"] * ("roc_auc" in rows[0])
    scores = ["Accuracy", "95% interval", "Log loss", *areas]
    header = ["", *scores, "Training", "Fit", "Predict", "Recipe"]
    cells = [
        [
            "*" if row["tied_with_best"] else "",
            f"{row['accuracy']:.2%}",
            "{:.2%} to {:.2%}".format(*row["accuracy_interval"]),
            f"{row['log_loss']:.4f}",
            *(decimal(row["roc_auc"]) for _ in areas),
            f"{row['training_accuracy']:.1%}",
            f"{row['fit_seconds']:.2f} s",
            f"{row['predict_seconds']:.2f} s",
            row["recipe"],
        ]
        for row in rows
        if "error" not in row
    ]
    failures = [f"Failed: {row['recipe']}: {row['error']}" for row in rows if "error" in row]
    key = f"* the best, or level with it in a paired test. By {method}; times are for one fit."
    return "\n".join([table(header, cells), *failures, key])
