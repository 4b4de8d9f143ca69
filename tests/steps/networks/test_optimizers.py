import numpy as np
import pytest

from glyphlab.steps.networks.layers import Architecture, Layer
from glyphlab.steps.networks.plan import Plan

torch = pytest.importorskip("torch")

from glyphlab.steps.networks.optimizers import OPTIMIZERS, orthogonal  # noqa: E402
from glyphlab.steps.networks.trainable import Trainable  # noqa: E402


def start(name, **settings):
    architecture = Architecture((3,), [Layer(2)])
    net = Trainable(architecture, np.random.default_rng(0), torch.device("cpu"), torch.float32)
    return net.vector, OPTIMIZERS[name](net, Plan(name, 0.1, batch=10, epochs=1, **settings))


@pytest.mark.parametrize("name", ["adam", "sgd"])
def test_steps_match_pytorchs_own(name):
    vector, optimizer = start(name, weight_decay=0.05)
    twin = vector.clone().requires_grad_()
    if name == "adam":
        reference = torch.optim.AdamW([twin], 0.1, weight_decay=0.05)
    else:
        reference = torch.optim.SGD([twin], 0.1, momentum=0.9, weight_decay=0.05)
    for gradient in torch.randn(20, 8, generator=torch.Generator().manual_seed(0)):
        optimizer.step(gradient.split([6, 2]), torch.tensor(0.1))
        twin.grad = gradient
        reference.step()
    torch.testing.assert_close(vector, twin.detach(), atol=1e-4, rtol=0)


def test_rprop_grows_shrinks_and_backtracks():
    vector, optimizer = start("rprop")
    moves = []
    for gradient in [3.0, 0.2, -1.0, -5.0, -0.1, 2.0, -1.0]:
        before = vector[0].item()
        optimizer.step([torch.full((8,), gradient)], None)
        optimizer.end_epoch(1)
        moves.append(vector[0].item() - before)
    # Held at the largest step; undone; halved; grown; undone; halved, with no second undoing.
    assert moves == pytest.approx([-0.1, -0.1, 0.1, 0.05, 0.06, -0.06, 0.03], abs=1e-6)


@pytest.mark.parametrize(("mean_gradient", "converged"), [(0.0004, True), (0.0006, False)])
def test_rprop_stops_on_the_summed_gradient(mean_gradient, converged):
    _, optimizer = start("rprop", threshold=0.01)
    for _ in range(2):
        optimizer.step([torch.full((8,), mean_gradient)], None)
    assert optimizer.end_epoch(2) == converged


@pytest.mark.parametrize("shape", [(8, 30), (30, 8)])
def test_orthogonal_evens_out_singular_values(shape):
    u, _, v = np.linalg.svd(np.random.default_rng(0).normal(size=shape), full_matrices=False)
    result = orthogonal(torch.from_numpy(u * np.geomspace(30, 1, 8) @ v)).numpy()
    inner = u.T @ result @ v.T
    np.testing.assert_allclose(inner, np.eye(8), atol=0.35)
