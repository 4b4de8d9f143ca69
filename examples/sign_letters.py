"""Study 3: sign language letters, singly and in strips (Winter, Oudesluijs and Schutte, 2021).

Give it the zip or folder of Kaggle's Sign Language MNIST.
"""

import time

import numpy as np
from strips import compose_strips
from study import Study

import glyphlab
from glyphlab import plots

study = Study("sign-letters", __doc__, data="sign-language-mnist.zip", strips=True)
train, test = study.data(class_names="letters")


def shares(low):
    return study.size([percent / 100 for percent in range(low, 101)], [0.85, 0.91])


def searched(title, published, recipe, **options):
    """The study split at random, which puts copies of one photo on both sides."""
    run = glyphlab.tune(train, recipe, folds=study.size(5, 2), groups="none", test=test, **options)
    print(run)
    study.row(f"{title}: best of the search", published, run["best"]["accuracy"], run["seconds"])
    study.row(f"{title}: that winner on the test set", "", run["test"]["accuracy"])


svm = f"svm(C={study.size('range(1, 7)', [1, 5])}, kernel=[poly, rbf, sigmoid])"
searched("SVM", "99%", f"standardize | pca({shares(75)}) | {svm}")
sizes = (f"{name}=range(1, 21)" for name in ("trees", "depth", "features", "min_leaf", "min_split"))
forest = f"standardize | pca({shares(80)}) | forest({', '.join(sizes)})"
searched("Forest", "", forest, trials=study.size(60, 2))

runs = {}
for title, published, recipe in (
    ("SVM", "88%", "pca(0.91) | svm(C=5)"),
    ("Tuned forest", "70%", "pca(0.85) | forest(trees=19, depth=12, features=5)"),
    ("Untuned forest", "81%", "forest"),
):
    runs[title] = run = glyphlab.train(train, f"standardize | {recipe}", test=test)
    study.scored(f"{title}, the study's settings", published, run)
    study.row(f"{title}: estimate by groups", "", run["validation"]["accuracy"])
    print(title, glyphlab.confusion_statistics(run.test), sep="\n")  # By letter.
study.row("Components", "65", len(runs["SVM"].estimator["pca"].components_))
study.plot("confusion", plots.confusion_matrix(runs["SVM"].test))
study.plot("taken-for", plots.confused_pairs(runs["SVM"].test))
runs["glyphlab"] = study.best(train, test)

strips, texts = compose_strips(test.images, test.labels, study.size(10_000, 20), seed=0)
np.save(source := study.out / "strips.npy", strips)
for title, published in (("SVM", "64%"), ("Untuned forest", "60%"), ("glyphlab", "")):
    model, five = runs[title].model, {"guesses": 5, "pad": 2}
    if study.options.strips:
        score = glyphlab.read(model, study.options.strips, labels="names", **five).score
        study.row(f"{title}: the sample strips", published, score.top_accuracy)
    start = time.perf_counter()
    read = glyphlab.read(model, source, labels=texts, output=study.out / f"{title}.csv", **five)
    seconds = time.perf_counter() - start
    study.row(f"{title}: strips of test images", "", read.score.top_accuracy, seconds)
study.finish()
