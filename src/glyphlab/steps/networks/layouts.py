"""The layers of `cnn`, for grey images and for colour photos."""

import math
from dataclasses import replace

from glyphlab.steps.networks.layers import Layer, Shape, block


def grey_layers(shape: Shape, width: int, depth: int) -> list[Layer]:
    layers: list[Layer] = []

    def convolve(units: int, size: int = 3, halve_above: float = math.inf) -> Shape:
        kernel = (size if shape[0] > 1 else 1, size if shape[1] > 1 else 1)
        stride = (1 + (shape[0] > halve_above), 1 + (shape[1] > halve_above))
        layers.append(block(units, kernel, stride))
        return layers[-1].output(shape)

    # Strides, not pooling: the time goes into small maps with many channels, where it pays.
    if depth == 4:
        shape = convolve(width, 5, halve_above=18)
    else:
        shape = convolve(math.ceil(width / 2), halve_above=40)
        shape = convolve(width, halve_above=18)
    while max(shape[:2]) > 20:
        shape = convolve(width, halve_above=20)
    # Convolutions past the fifth go to the three stages in turn.
    middle, first, last = (len(range(turn, depth - 5, 3)) for turn in range(3))
    for _ in range(first):
        shape = convolve(width)
    shape = convolve(2 * width, halve_above=9)
    for _ in range(1 + middle):
        shape = convolve(2 * width)
    shape = convolve(4 * width, halve_above=4)
    for _ in range(last):
        shape = convolve(4 * width)
    return [*layers, Layer(4 * width, normalized=True, activation="relu")]


def photo_layers(shape: Shape, width: int, depth: int) -> list[Layer]:
    """After the whitening, whose output has this `shape`. Pooling makes place matter less."""
    layers: list[Layer] = []

    def convolve(units: int, halve_above: float = math.inf, more: int = 0) -> Shape:
        pool = (1 + (shape[0] > halve_above), 1 + (shape[1] > halve_above))
        layers.append(first := replace(block(units), pool=None if pool == (1, 1) else pool))
        layers.extend([block(units, residual=True)] * more)
        return first.output(shape)

    while max(shape[:2]) > 24:
        shape = convolve(width, halve_above=24)
    shape = convolve(width, halve_above=9)
    shape = convolve(2 * width, more=(depth - 4) // 2)
    shape = convolve(2 * width, halve_above=4, more=(depth - 3) // 2)
    convolve(4 * width, halve_above=2)
    return layers
