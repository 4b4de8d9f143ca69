"""The networks: seconds to fit and predict, with final weights, as the mean of three seeds."""

import time
from functools import partial

import numpy as np

from benchmarks import datasets
from benchmarks.harness import Result, Row, fit_and_predict


def ours(name, data, seed, device="cpu", **settings):
    from sklearn.base import clone

    import glyphlab

    network = glyphlab.make(name.lower(), seed=seed, device=device).set_params(**settings)
    x, y, x_test, y_test = datasets.load(data)
    # The warm-up has batches of the real size, since a GPU sets up its kernels for each shape.
    clone(network).set_params(epochs=0.1).fit(x, y).predict(x_test[:10])
    start = time.perf_counter()
    predicted = network.fit(x, y).predict(x_test)
    return Result(time.perf_counter() - start, float(np.mean(predicted == y_test)))


def fast_peer(seed, device="cpu"):
    from benchmarks.peer_networks import fast_recipe, run

    return run(fast_recipe, datasets.load("mnist"), seed, batch=256, epochs=1, device=device)


def example_peer(seed):
    from benchmarks.peer_networks import example_recipe, run

    return run(example_recipe, datasets.load("mnist"), seed, batch=64, epochs=14)


def mlp_peer(seed):
    from sklearn.neural_network import MLPClassifier

    peer = MLPClassifier((256,), early_stopping=True, random_state=seed)
    return fit_and_predict(peer, *datasets.as_floats(datasets.load("mnist")))


ROWS = [
    Row(
        "cnn-99",
        partial(ours, "CNN", "mnist", width=16, depth=4, epochs=0.85, batch=256, learning_rate=0.1),
        {"train_mnist_fast": fast_peer},
        "99.0%, 2.5x faster",
        runs=3,
    ),
    Row(
        "cnn-default",
        partial(ours, "CNN", "mnist"),
        {"PyTorch's example": example_peer},
        "99.65%, in less time",
        runs=3,
        by_default=False,
    ),
    Row(
        "cnn-signs",
        partial(ours, "CNN", "sign-mnist", width=16, epochs=11),
        target="99.9% in 30 s",
        runs=3,
    ),
    Row("cnn-fashion", partial(ours, "CNN", "fashion-mnist"), by_default=False),
    Row(
        "mlp",
        partial(ours, "MLP", "mnist"),
        {"scikit-learn": mlp_peer},
        "98.19%, 3x faster",
        runs=3,
    ),
    Row(
        "cuda-99",
        partial(
            ours,
            "CNN",
            "mnist",
            device="cuda",
            width=24,
            depth=4,
            epochs=1,
            batch=512,
            learning_rate=0.15,
        ),
        {"train_mnist_fast": partial(fast_peer, device="cuda")},
        "H100: 99.0%, 2x faster",
        runs=3,
        by_default=False,
    ),
    Row(
        "cuda-best",
        partial(ours, "CNN", "mnist", device="cuda", width=96, batch=512, seconds=50),
        target="H100: 99.75% within 60 s",
        runs=3,
        by_default=False,
    ),
]
