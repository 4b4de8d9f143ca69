"""Long training that goes on from where it was stopped."""

import io

import numpy as np

from glyphlab import progress
from glyphlab.files import write_atomically
from glyphlab.steps.networks import devices
from glyphlab.steps.networks.training import TICKS
from glyphlab.synthesis.dice import Dice


def load(path):
    """The weights in a checkpoint, and the share of training behind them."""
    if not path.exists():
        return None, 0.0
    with np.load(path) as stored:
        *arrays, done = stored.values()
    return list(zip(arrays[::2], arrays[1::2], strict=True)), float(done)


def train(path, make_loop, mnist, epochs):
    """The final weights. They are saved at `path` after each epoch."""
    weights, done = load(path)
    if done >= 1:
        return weights
    device = devices.choose("auto")

    def save(done):
        content = io.BytesIO()
        np.savez(content, *(array for pair in loop.weights() for array in pair), done)
        write_atomically(path, content.getvalue())

    with devices.training_on(device), progress.task(path.stem, TICKS) as task:
        loop = make_loop(Dice(round(done * 1e6)), mnist, epochs, done, device)
        if weights:
            loop.resume(weights)
        loop.finish(task, save)
    return load(path)[0]
