"""A network as plain values: its layers' shapes, their summary, and the fitted forward pass.

A layer's weights are one matrix with a row for each unit. Images keep their channels last, so a
row runs over (height, width, channel) in convolutions and dense layers alike.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from glyphlab.graph.builder import Graph, Value
from glyphlab.steps.networks.whitening import Whitening
from glyphlab.steps.transforms.channels import channels_first

Shape = tuple[int, ...]
Pair = tuple[int, int]
Weights = list[tuple[np.ndarray, np.ndarray]]  # Each layer's matrix and bias.

ACTIVATIONS = {"relu": "Relu", "logistic": "Sigmoid", "tanh": "Tanh"}  # And their ONNX names.


@dataclass(frozen=True)
class Layer:
    """A dense layer, or with `kernel` a convolution; then each stage below that is asked for."""

    units: int
    kernel: Pair | None = None
    stride: Pair = (1, 1)
    padding: Pair = (0, 0)
    normalized: bool = False  # Batch normalisation, which training folds into the weights.
    activation: str | None = None
    pool: Pair | None = None  # Max pooling.
    dropout: float = 0.0  # For dense layers.
    dilation: Pair = (1, 1)
    residual: bool = False  # Whether the layer's input is added to its output.

    def fan_in(self, shape: Shape) -> int:
        """The length of a row of weights, for input of this shape."""
        return math.prod(self.kernel) * shape[-1] if self.kernel else math.prod(shape)

    def output(self, shape: Shape) -> Shape:
        if not self.kernel:
            return (self.units,)
        spans = ((k - 1) * step + 1 for k, step in zip(self.kernel, self.dilation, strict=True))
        axes = zip(shape[:2], spans, self.stride, self.padding, self.pool or (1, 1), strict=True)
        sides = (((n + 2 * pad - k) // stride + 1) // pool for n, k, stride, pad, pool in axes)
        return (*sides, self.units)

    def __str__(self) -> str:
        stages = {
            "convolution {}x{}".format(*self.kernel) if self.kernel else "dense": True,
            "stride {}x{}".format(*self.stride): self.stride != (1, 1),
            "batch norm": self.normalized,
            str(self.activation): self.activation,
            "max pool {}x{}".format(*self.pool or (1, 1)): self.pool,
            f"dropout {self.dropout:g}": self.dropout,
        }
        return ", ".join(name for name, present in stages.items() if present)


def block(
    units: int,
    kernel: Pair = (3, 3),
    stride: Pair = (1, 1),
    dilation: Pair = (1, 1),
    residual: bool = False,
) -> Layer:
    """A convolution whose output is its input's size over `stride`, with batch norm and ReLU."""
    down, across = ((k - 1) * step // 2 for k, step in zip(kernel, dilation, strict=True))
    return Layer(units, kernel, stride, (down, across), True, "relu", None, 0.0, dilation, residual)


@dataclass(frozen=True)
class Architecture:
    """Layers in order, on input of `shape`: (h, w, channels) or (d,).

    If all the layers are convolutions, the input may have any height and width.
    """

    shape: Shape
    layers: Sequence[Layer]
    whitening: Whitening | None = None  # It comes first, and is not trained.

    def shapes(self) -> list[Shape]:
        """The shape of the first layer's input, then of each layer's output."""
        shapes = [self.whitening.output(self.shape) if self.whitening else self.shape]
        for layer in self.layers:
            shapes.append(layer.output(shapes[-1]))
        return shapes

    def matrix_shapes(self) -> list[Pair]:
        inputs = zip(self.layers, self.shapes(), strict=False)
        return [(layer.units, layer.fan_in(shape)) for layer, shape in inputs]

    def values_per_image(self) -> int:
        """How many numbers the input and the layers' outputs hold together."""
        return sum(map(math.prod, self.shapes()))

    def table(self) -> list[dict[str, Any]]:
        """Each layer's name, output shape and number of trained parameters."""
        rows = zip(self.layers, self.shapes()[1:], self.matrix_shapes(), strict=True)
        return [
            {
                "name": str(layer),
                "shape": [int(n) for n in shape],
                "parameters": int(units * (fan_in + 1 + layer.normalized)),
            }
            for layer, shape, (units, fan_in) in rows
        ]

    def parameters(self) -> int:
        return sum(row["parameters"] for row in self.table())

    def summary(self) -> str:
        rows = [("Layer", "Output", "Parameters")]
        for row in self.table():
            rows.append((row["name"], "x".join(map(str, row["shape"])), f"{row['parameters']:,}"))
        rows.append(("Total", "", f"{self.parameters():,}"))
        a, b, c = (max(map(len, column)) for column in zip(*rows, strict=True))
        return "\n".join(f"{name:<{a}}  {shape:>{b}}  {count:>{c}}" for name, shape, count in rows)

    def emit(self, g: Graph, x: Value, weights: Weights) -> Value:
        """Logits for scaled float32 input: (n, d) rows, or (n, channels, h, w) for a map."""
        if len(self.shape) == 3 and not self.layers[-1].kernel:
            x = channels_first(x, self.shape)
        if self.whitening:
            x = self.whitening.emit(g, x)
        for layer, shape, (matrix, bias) in zip(self.layers, self.shapes(), weights, strict=False):
            before = x
            if len(shape) == 3:  # ONNX keeps channels first.
                window = matrix.reshape(layer.units, *layer.kernel or shape[:2], shape[2])
                matrix = window.transpose(0, 3, 1, 2)
            if layer.kernel:
                steps = {"strides": layer.stride, "dilations": layer.dilation}
                x = g.op("Conv", x, matrix, bias, pads=2 * layer.padding, **steps)
            else:
                rows = g.op("Flatten", x)
                x = g.op("Gemm", rows, matrix.reshape(layer.units, -1), bias, transB=1)
            if layer.activation:
                x = g.op(ACTIVATIONS[layer.activation], x)
            if layer.pool:
                x = g.op("MaxPool", x, kernel_shape=layer.pool, strides=layer.pool)
            if layer.residual:
                x += before
        return x
