"""What follows from a run's answers, at next to no cost: more of `result.json` and the summary."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import numpy as np

from glyphlab.report.wording import confusions, percent
from glyphlab.validation.answers import Answers
from glyphlab.validation.confidence import probability_statistics
from glyphlab.validation.mistakes import (
    column_of,
    curves_of,
    suspect_labels,
)
from glyphlab.validation.scores import score
from glyphlab.validation.statistics import confusion_statistics, decimal, plain

if TYPE_CHECKING:
    from glyphlab.results.runs import Run

SUSPECTS = "suspect-labels.csv"
_CONFIDENT = 0.9
_WANTED = (0.9, 0.99)


def add_findings(run: "Run") -> None:
    """For a run with `validation` or `test` answers."""
    choosing = run.validation or run.test
    assert choosing is not None
    positive = _positive(choosing, run.result.get("positive"))
    for part, answers in (("validation", run.validation), ("test", run.test)):
        if answers is not None:
            # A comparison has no such part yet: it states its best score in the leaderboard.
            stated = run.result.get(part) or _score(answers, run.result.get("method"))
            run.result[part] = stated | _statistics(answers)
            if positive is not None:
                run[part]["one_against_rest"] = _one_against_rest(answers, choosing, positive)
    suspects = suspect_labels(choosing)
    run.result["suspect_labels"] = {
        "checked": len(choosing.rows),
        "disputed": len(suspects),
        "confident": int((suspects.suggested_probability > _CONFIDENT).sum()),
        "file": SUSPECTS if len(suspects) else None,
    }
    if len(suspects):
        run.files[SUSPECTS] = suspects.to_csv().encode(errors="backslashreplace")
    run.summary = "\n".join([run.summary, *_describe(run)])


def _score(answers: Answers, method: str | None) -> dict[str, Any]:
    return {**asdict(score(answers.probabilities, answers.truth, answers.groups)), "method": method}


def _statistics(answers: Answers) -> dict[str, Any]:
    found = confusion_statistics(answers)
    sure = probability_statistics(answers.probabilities, answers.truth)
    return {
        "calibration_error": sure.calibration_error,
        "top_k_accuracy": {str(k): share for k, share in sure.top_k_accuracy.items()},
        "most_confused": [
            {
                "true": found.labels[t],
                "predicted": found.labels[p],
                "images": int(found.matrix[t, p]),
            }
            for t, p in found.most_confused(10)
        ],
        "confusion": found.to_dict(),
    }


def _positive(answers: Answers, asked: str | None) -> Any:
    """With two classes, the one that was asked for, or else the rarer."""
    if asked is not None or len(answers.classes) != 2:
        return asked
    first, second = (np.count_nonzero(answers.truth == column) for column in (0, 1))
    return answers.classes.tolist()[int(second <= first)]


def _one_against_rest(answers: Answers, choosing: Answers, label: Any) -> dict[str, Any]:
    """The thresholds are chosen on `choosing`, and measured on `answers`."""
    curves, chooser = curves_of(answers, label), curves_of(choosing, label)
    thresholds = []
    for measure, choose in (("precision", chooser.for_precision), ("recall", chooser.for_recall)):
        for wanted in _WANTED:
            cut = choose(wanted)
            found = asdict(curves.at(chooser.clear_of_scores(cut.threshold))) if cut else {}
            figures = {key: plain(found.get(key)) for key in ("threshold", "precision", "recall")}
            thresholds.append({"of": measure, "wanted": wanted, **figures})
    return {
        "label": label,
        "name": answers.class_names[column_of(answers, label)],
        "roc_auc": plain(curves.roc_auc),
        "average_precision": plain(curves.average_precision),
        "always_no": curves.always_no,
        "thresholds": thresholds,
    }


def _describe(run: "Run") -> list[str]:
    main, doubts, lines = run["test" if run.test else "validation"], run["suspect_labels"], {}
    if task := main.get("one_against_rest"):
        lines["Against the rest"] = (
            f"{task['name']}: ROC area {decimal(task['roc_auc'])}, average precision "
            f"{decimal(task['average_precision'])}; always no scores {percent(task['always_no'])}"
        )
    if main["errors"]:
        lines["Most often taken"] = ", ".join(confusions(main))
    if doubts["confident"]:
        lines["Suspect labels"] = (
            f"{doubts['confident']:,} strongly disputed, of {doubts['checked']:,} checked"
        )
    return [f"{title:<20}{text}" for title, text in lines.items()]
