"""Study 2: a dense network of 784, 256 and 10 units, as written with Keras in R."""

import statistics
import time

from sklearn.metrics import confusion_matrix
from study import Study

import glyphlab
from glyphlab import plots

NETWORK = """mlp(256, learning_rate=0.15, schedule=constant, batch=4200, epochs=15,
                 weight_decay=0, smoothing=0, center=False, validation=0.2)"""

study = Study("dense-network", __doc__)
labelled, _ = study.kaggle()
print(glyphlab.inspect(labelled))  # Missing values, the range of values, and class shares.
study.plot("samples", plots.samples(labelled, 36))

# At so high a learning rate, one run says little.
accuracies = []
for seed in reversed(range(study.size(10, 2))):
    start = time.perf_counter()
    network = glyphlab.make(NETWORK, seed=seed).fit(labelled.images, labelled.labels)
    seconds = time.perf_counter() - start
    validation = labelled.take(network.held_out_)
    accuracies.append(network.score(validation.images, validation.labels))

print(network.summary())
for measure in ("loss", "accuracy"):
    study.plot(measure, plots.history(network.history_, measure))
matrix = confusion_matrix(validation.labels, network.predict(validation.images))
print(glyphlab.confusion_statistics(matrix))

study.row("Parameters", "203530", network.details()["parameters"])
study.row("The network, mean of the seeds", "90.45%", statistics.mean(accuracies), seconds)
study.row("The worst seed", "", min(accuracies))
study.row("The best seed", "", max(accuracies))
train, validation = glyphlab.split(labelled, 0.8)
study.scored("The same layers, default settings", "", glyphlab.train(train, "mlp", test=validation))
study.best(train, validation)
study.finish()
