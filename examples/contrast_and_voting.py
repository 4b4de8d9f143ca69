"""Study 1: three classifiers on thickened and thinned digits, and their vote (A. Marjani, 2017)."""

from study import Study

import glyphlab
from glyphlab import plots

study = Study("contrast-and-voting", __doc__)
labelled, unlabelled = study.kaggle()
study.plot("class-means", plots.class_means(labelled))
study.plot("class-shares", plots.class_shares(labelled))
study.plot("pixel-variance", plots.pixel_variance(labelled))
study.row("Pixels that vary", "252", len(glyphlab.make("nzv").fit(labelled.images).kept_))

train, rest = glyphlab.split(labelled, 0.1, groups="none")
validation, _ = glyphlab.split(rest, 0.11, groups="none")
study.row("Training images", "4206", len(train))
study.row("Validation images", "4162", len(validation))


def tuned(recipe):
    return glyphlab.tune(train, recipe, folds=study.size(4, 2), test=validation)


def network(hidden, more=""):
    method = "activation=logistic, output=logistic, optimizer=rprop, center=False"
    return f"minmax | mlp({hidden}, {method}, epochs={study.size(300, 10)}{more})"


def stacked(model):
    return f"augment({model}, contrast=(1/3, 3), predict_contrast=1/3, support_only=False)"


run = tuned("nzv | contrast([1/3, 1/5, 1/7, 1/10, 1/1000]) | knn")
study.row("Power chosen", "3", round(1 / run["best"]["parameters"]["contrast.power"]))
run = tuned("nzv | knn(k=range(1, 16, 2))")
study.row("k chosen", "5", run["best"]["parameters"]["knn.k"])
study.plot("accuracy-by-k", plots.score_against(run["trials"], "knn.k"))
study.plot("wrong-and-right-eights", plots.examples(run.test, 8))
run = tuned(f"nzv | {network(study.size([64, 128, 252, 350], [16, 32]))}")
study.row("Hidden units chosen", "252", run["best"]["parameters"]["mlp.hidden"])

SVM = "standardize | svm(C={}, gamma=caret)"
for name, model, figures in (
    ("SVM", SVM.format([0.25, 0.5, 1]), ("93.42%", "93.85%", "92.17%", "93.97%")),
    ("kNN", "knn(k=5)", ("92.60%", "93.54%", "88.90%", "94.50%")),
    ("Network", network(252), ("92.24%", "91.40%", "", "92.77%")),
):
    forms = {
        "original": model,
        "low": f"contrast(1/3) | {model}",
        "high": f"contrast(3) | {model}",
        "stacked": stacked(model),
    }
    for (form, recipe), published in zip(forms.items(), figures, strict=True):
        recipe = f"nzv | {recipe}"
        run = tuned(recipe) if name == "SVM" else glyphlab.train(train, recipe, test=validation)
        study.scored(f"{name}, {form}", published, run)
    print(f"{name}, stacked", glyphlab.confusion_statistics(run.test), sep="\n")

study.on_training_images("The same on its training images", "100%", run)
regularised = f"nzv | {stacked(network(252, ', weight_decay=1e-3'))}"
study.scored("The same, regularised", "", glyphlab.train(train, regularised, test=validation))
study.scored("glyphlab: quick, on the tenth", "", glyphlab.train(train, test=validation))

members = ", ".join(map(stacked, (SVM.format(1), "knn(k=5)", network(252))))
vote = f"nzv | vote({members}, tiebreak=knn)"
run = glyphlab.train(labelled, vote, test=unlabelled, predict=unlabelled)
run.predictions.save(study.out / "submission.csv")
study.scored("The vote, on all the data", "97.9%", run)
study.best(labelled, unlabelled)
study.finish()
