"""Study 5: linear baselines, a forest and error analysis, as written with scikit-learn."""

from study import Study

import glyphlab
from glyphlab import plots

study = Study("linear-baselines", __doc__)
train, test = study.data()
FOREST = "forest(trees=10)"


def cross_validated(recipes, **options):
    """The run, and its leaderboard's rows by recipe."""
    run = glyphlab.compare(train, recipes, folds=3, **options)
    return run, {row["recipe"]: row for row in run["leaderboard"]}


def seconds(row):
    return 3 * (row["fit_seconds"] + row["predict_seconds"])


run, rows = cross_validated(["sgd", FOREST, "quick"], positive=5)
study.row("5 or not: always no", "91%", run["validation"]["one_against_rest"]["always_no"])
study.row("5 or not: sgd", "95-96%", rows["sgd"]["accuracy"], seconds(rows["sgd"]))
for recipe, published in (("sgd", "0.965"), (FOREST, "0.993"), ("quick", "")):
    row = rows[recipe]
    study.row(f"ROC area: {recipe}", published, f"{row['roc_auc']:.4f}", seconds(row))
print(glyphlab.confusion_statistics(run.candidates["sgd"]))
study.plot("sgd-five-confusion", plots.confusion_matrix(run.candidates["sgd"]))
study.plot("sgd-five-thresholds", plots.thresholds(run.candidates["sgd"], 5))
study.plot("five-precision-recall", plots.precision_recall(run.candidates, 5))
study.plot("five-roc", plots.roc(run.candidates, 5))

linear = glyphlab.make("sgd").fit(train.images, train.labels)
print(f"Scores for a {train.labels[0]}:", linear.decision_function(train.images[:1]).round(2))
figures = {
    "sgd": "85-88%",
    "standardize | sgd": "90%",
    "sgd(strategy=ovo)": "91%",
    "standardize | sgd(strategy=ovo)": "92%",
    FOREST: "94%",
}
_, rows = cross_validated(list(figures))
for recipe, published in figures.items():
    study.row(f"Ten classes: {recipe}", published, rows[recipe]["accuracy"], seconds(rows[recipe]))

# `refine` is the finer grid that the study suggests.
space = f"forest(trees=range(10, {study.size(200, 30)}, 10), bootstrap=[True, False])"
run = glyphlab.tune(train, space, trials=10, refine=True, folds=3, test=test)
print(run)
study.scored(f"Random search: {run['recipe']}", "", run)
study.plot("forest-confusion", plots.confusion_matrix(run.validation))
study.plot("forest-errors-in-percent-of-each-class", plots.error_rates(run.validation))

forest = f"forest({study.size(100, 10)})"
for title, published, recipe in (
    (f"{forest}, with bootstrap", "97.04%", forest),
    ("With one-pixel shifts", "", f"augment({forest}, shift=1)"),
    ("With rotations", "", f"augment({forest}, rotate=10)"),
    ("With the number of loops", "", f"loops | {forest}"),
):
    study.scored(title, published, glyphlab.train(train, recipe, test=test))
study.best(train, test)
study.finish()
