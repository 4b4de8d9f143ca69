"""Study 4: forests, boosting, a tiny network, stacking and LeNet (P. K. Singh, 2019)."""

from study import Study

import glyphlab
from glyphlab import plots

study = Study("forest-to-lenet", __doc__)
labelled, unlabelled = study.kaggle()


def trained(title, published, recipe):
    return study.scored(title, published, glyphlab.train(labelled, recipe, test=unlabelled))


run = trained("Random forest", "96.7%", f"forest(trees={study.size(2000, 20)})")
study.plot("pixel-importance", plots.pixel_importance(run.estimator))

# R's gbm tries every pixel at every split, and has no penalty.
boosting = f"""boosting(rounds={study.size(2000, 3)}, rate=0.11, leaves=8, rows=0.9, min_leaf=50,
                        features=1.0, bins=255, l2=0)"""
run = glyphlab.compare(labelled, [boosting], folds=study.size(10, 2))
study.row("Boosting, cross-validated", "96.1%", run["best"]["accuracy"], run["seconds"])

tiny = f"""minmax | mlp(2, activation=logistic, output=logistic, loss=squared_error, center=False,
                        optimizer=rprop, threshold=0.1, restarts=2, epochs={study.size(300, 9)})"""
run = trained("Two hidden units", "as the forest", tiny)
study.plot("network", plots.network(run.estimator))

n = study.size(100, 4)
members = f"forest({n}), mlp, adaboost({n}), bagging({n // 4}), boosting({n})"
trained("Stacking", "", f"stack({members}, folds={study.size(3, 2)})")

run = trained("LeNet", "99.9%", f"lenet(epochs={study.size(20, 1)})")
study.on_training_images("LeNet on its training images", "", run)
study.plot("predictions", plots.predictions(run.model, unlabelled))

# The study's two suggestions.
trained("A small forest", "", f"forest({n})")
trained("The same with rotated copies", "", f"augment(forest({n}), rotate=10)")
run = glyphlab.train([labelled, *study.data()], predict=unlabelled)  # It names the leak.
study.row("Images to predict that MNIST holds", "", run["predictions"]["seen_in_training"])

study.best(labelled, unlabelled)
study.finish()
