"""Update rules on a network's one vector of parameters.

torch.optim has no Rprop+ and takes a second or more to set up on first use. These also keep their
rate and count in tensors, so the same code runs on a CPU and inside a CUDA graph.
"""

from collections.abc import Sequence

import torch
from torch import Tensor

from glyphlab.steps.networks.plan import Plan
from glyphlab.steps.networks.trainable import Trainable


class Optimizer:
    """Changes `net.vector` in place. Gradients are those of the sum of a batch's losses / batch."""

    def __init__(self, net: Trainable, plan: Plan) -> None:
        self._net, self._plan = net, plan
        self._average = torch.zeros_like(net.vector)

    def step(self, gradients: Sequence[Tensor], rate: Tensor) -> None:
        raise NotImplementedError

    def end_epoch(self, batches: int) -> bool:
        """Whether training has converged."""
        return False


class SGD(Optimizer):
    def step(self, gradients: Sequence[Tensor], rate: Tensor) -> None:
        vector = self._net.vector
        gradient = _joined(gradients).add_(vector, alpha=self._plan.weight_decay)
        torch.add(gradient, self._average, alpha=self._plan.momentum, out=self._average)
        vector.addcmul_(self._average, rate, value=-1)


class Adam(Optimizer):
    """With decoupled weight decay (AdamW)."""

    def __init__(self, net: Trainable, plan: Plan, start: int = 0, beta2: float = 0.999) -> None:
        super().__init__(net, plan)
        self._vector, self._average = net.vector[start:], self._average[start:]
        self._square = torch.zeros_like(self._vector)
        self._beta2 = beta2
        self._betas = net.vector.new_tensor([plan.momentum, beta2])
        self._powers = torch.ones_like(self._betas)

    def step(self, gradients: Sequence[Tensor], rate: Tensor) -> None:
        # A dead unit's averages would decay into subnormal numbers, on which some CPUs crawl.
        gradient = _joined(gradients).add_(1e-16)
        self._average.lerp_(gradient, 1 - self._plan.momentum)
        self._square.lerp_(gradient.square_(), 1 - self._beta2)
        first, second = 1 - self._powers.mul_(self._betas)
        spread = torch.div(self._square, second, out=gradient).sqrt_().add_(1e-8)
        if self._plan.weight_decay:
            self._vector.mul_(1 - rate * self._plan.weight_decay)
        self._vector.addcmul_(torch.div(self._average, spread, out=spread), rate / first, value=-1)


class Muon(Optimizer):
    """Hidden layers move along their momentum made orthogonal (K. Jordan and others, 2024).

    Batch normalisation follows each, so their size means nothing and is held fixed, which does
    the work of weight decay. Adam trains the output layer, the biases and the gains.
    """

    def __init__(self, net: Trainable, plan: Plan) -> None:
        super().__init__(net, plan)
        self._matrices = net.matrices[:-1]
        self._averages = [torch.zeros_like(matrix) for matrix in self._matrices]
        self._adam = Adam(net, plan, sum(matrix.numel() for matrix in self._matrices), beta2=0.98)

    def step(self, gradients: Sequence[Tensor], rate: Tensor) -> None:
        momentum = self._plan.momentum
        self._adam.step(gradients[len(self._matrices) :], rate * self._plan.adam_share)
        for matrix, average, gradient in zip(
            self._matrices, self._averages, gradients, strict=False
        ):
            average.lerp_(gradient, 1 - momentum)
            direction = orthogonal(gradient.lerp_(average, momentum).to(self._net.dtype))
            units, fan_in = matrix.shape
            matrix.mul_(units**0.5 / matrix.norm())
            matrix.addcmul_(direction, rate, value=-(max(1, units / fan_in) ** 0.5))


class RpropPlus(Optimizer):
    """Resilient backpropagation with backtracking: one move an epoch, by the gradient's signs."""

    def __init__(self, net: Trainable, plan: Plan) -> None:
        super().__init__(net, plan)
        self._sizes = torch.full_like(net.vector, plan.learning_rate)
        self._signs = torch.zeros_like(net.vector)

    def step(self, gradients: Sequence[Tensor], rate: Tensor) -> None:
        self._average.add_(_joined(gradients))

    def end_epoch(self, batches: int) -> bool:
        vector, plan = self._net.vector, self._plan
        summed = self._average.add(vector, alpha=plan.weight_decay * batches).mul_(plan.batch)
        self._average.zero_()
        if summed.abs().max() < plan.threshold:
            return True
        signs = summed.sign()
        kept, flipped = signs * self._signs > 0, signs * self._signs < 0
        undo = self._signs * self._sizes
        self._sizes *= torch.where(kept, 1.2, torch.where(flipped, 0.5, 1.0))
        self._sizes.clamp_(1e-10, plan.learning_rate)
        vector += torch.where(flipped, undo, -signs * self._sizes)
        self._signs = signs.masked_fill_(flipped, 0)
        return False


OPTIMIZERS: dict[str, type[Optimizer]] = {
    "adam": Adam,
    "sgd": SGD,
    "muon": Muon,
    "rprop": RpropPlus,
}


def orthogonal(matrix: Tensor) -> Tensor:
    """`matrix` with its singular values pushed towards 1 by three Newton-Schulz steps."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonal(matrix.T).T
    x = matrix / (matrix.norm() + 1e-7)
    for _ in range(3):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x


def _joined(gradients: Sequence[Tensor]) -> Tensor:
    return torch.cat([gradient.flatten() for gradient in gradients])
