"""A network's parameters and forward pass in PyTorch."""

import math
from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from glyphlab.steps.networks.layers import Architecture, Layer, Weights

_ACTIVATIONS = {"relu": torch.relu_, "logistic": torch.sigmoid, "tanh": torch.tanh}
_EPSILON = 1e-5  # Added to the variance in batch normalisation.


class Trainable:
    """Parameters are float32 views of one vector, so that an optimizer takes few operations.

    Attributes
    ----------
    vector : every layer's matrix, then every bias, then the gains of batch normalisation
    parameters : the views, in that order
    dropout_shares : for each unit that may be dropped, the chance that it is
    """

    def __init__(
        self,
        architecture: Architecture,
        rng: np.random.Generator,
        device: torch.device,
        dtype: torch.dtype,
        unit_normal: bool = False,
    ) -> None:
        self.architecture, self.dtype = architecture, dtype
        layers = architecture.layers
        normalized = [i for i, layer in enumerate(layers) if layer.normalized]
        shapes = [*architecture.matrix_shapes(), *((layer.units,) for layer in layers)]
        if unit_normal:
            arrays = [rng.standard_normal(shape) for shape in shapes]
        else:
            arrays = [_glorot(*pair, rng) for pair in zip(layers, shapes, strict=False)]
            if normalized:  # Such a network learns faster from undecided outputs.
                arrays[-1][:] = 0
            arrays += [np.zeros(layer.units) for layer in layers]
        arrays += [np.ones(layers[i].units) for i in normalized]

        flat = np.concatenate([array.ravel() for array in arrays], dtype=np.float32)
        self.vector = torch.tensor(flat, device=device)
        pieces = zip(self.vector.split([array.size for array in arrays]), arrays, strict=True)
        self.parameters = [piece.view(a.shape).detach().requires_grad_() for piece, a in pieces]
        self.matrices = self.parameters[: len(layers)]
        self._biases = self.parameters[len(layers) : 2 * len(layers)]
        self._gains = dict(zip(normalized, self.parameters[2 * len(layers) :], strict=True))
        self._moments = {i: self.vector.new_zeros(2, layers[i].units) for i in normalized}
        shares = [layer.dropout for layer in layers if layer.dropout for _ in range(layer.units)]
        self._restoring = False
        if fixed := architecture.whitening:
            self._whitening = torch.tensor(fixed.filters, device=device)
        self.dropout_shares = self.vector.new_tensor(shares)

    def logits(self, x: Tensor, keep: Tensor | None = None, blend: float | None = None) -> Tensor:
        """(n, classes) float32 for scaled (n, d) rows; or a map for (n, h, w, channels) images.

        With `keep`, a factor for each unit that may be dropped, this is a training pass. With
        `blend`, the batch's statistics also take that share in those kept for predicting.
        """
        x = x.view(-1, *self.architecture.shape) if x.dim() == 2 else x
        if fixed := self.architecture.whitening:  # In float32, since it takes small differences.
            x = x.permute(0, 3, 1, 2)
            x = functional.conv2d(x, self._whitening, None, fixed.stride, fixed.padding)
            x = x.permute(0, 2, 3, 1).contiguous()
        x = x.to(self.dtype)
        for i, layer in enumerate(self.architecture.layers):
            before = x
            matrix = self.matrices[i].to(self.dtype)
            bias = None if layer.normalized else self._biases[i].to(self.dtype)
            if layer.kernel:
                filters = matrix.view(layer.units, *layer.kernel, -1).permute(0, 3, 1, 2)
                x = x.permute(0, 3, 1, 2)
                x = functional.conv2d(x, filters, bias, layer.stride, layer.padding, layer.dilation)
            else:
                x = functional.linear(x.flatten(1), matrix, bias)
            if layer.normalized:
                x = self._unfold(i, x) if self._restoring else x
                mean, variance = self._moments[i] if keep is None else (None, None)
                own = keep is not None or blend is not None
                x = functional.batch_norm(
                    x, mean, variance, self._gains[i], self._biases[i], own, blend or 0, _EPSILON
                )
            if layer.pool:  # Before the activation, which rises: the same result for less work.
                x = functional.max_pool2d(x, layer.pool)
            if layer.activation:
                x = _ACTIVATIONS[layer.activation](x)
            if layer.dropout and keep is not None:
                x, keep = x * keep[:, : layer.units].to(self.dtype), keep[:, layer.units :]
            if layer.kernel:
                x = x.permute(0, 2, 3, 1)
            if layer.residual:
                x = x + before
        return x.float()

    @torch.no_grad()
    def resume(self, weights: Weights, sample: Tensor) -> None:
        """Take on exported weights, so that on input like `sample` nothing changes.

        Each batch normalisation is set to undo itself: its gain and bias become the deviation and
        the mean that its units have under the folded weights.
        """
        dtype, self.dtype = self.dtype, torch.float32
        for i, (matrix, bias) in enumerate(weights):
            self.matrices[i].copy_(torch.tensor(matrix))
            self._biases[i].copy_(torch.tensor(bias))
        self._restoring = True
        self.logits(sample, blend=1.0)
        self.dtype, self._restoring = dtype, False

    def _unfold(self, i: int, x: Tensor) -> Tensor:
        variance, mean = torch.var_mean(x, [axis for axis in range(x.dim()) if axis != 1])
        lengths = self.matrices[i].norm(dim=1) + 1e-12  # Muon expects rows of one length.
        self.matrices[i].div_(lengths[:, None])
        self._gains[i].copy_((variance + _EPSILON * lengths**2).sqrt())
        self._biases[i].add_(mean)
        return x / lengths.view(-1, *[1] * (x.dim() - 2))

    @torch.no_grad()
    def settle(self, batches: Iterable[Tensor]) -> None:
        """Measure batch normalisation's statistics. A running mean would lag in short runs."""
        if self._moments:
            for count, x in enumerate(batches, start=1):
                self.logits(x, blend=1 / count)

    @torch.no_grad()
    def export(self) -> Weights:
        """Copies of the weights, with batch normalisation folded in."""
        weights = []
        for i, (matrix, bias) in enumerate(zip(self.matrices, self._biases, strict=True)):
            if i in self._gains:
                mean, variance = self._moments[i]
                gain = self._gains[i] * (variance + _EPSILON).rsqrt()
                matrix, bias = matrix * gain[:, None], bias - mean * gain
            weights.append((matrix.numpy(force=True).copy(), bias.numpy(force=True).copy()))
        return weights


def _glorot(layer: Layer, shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    limit = math.sqrt(6 / (shape[1] + layer.units * math.prod(layer.kernel or ())))
    return rng.uniform(-limit, limit, shape)
