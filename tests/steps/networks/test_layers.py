import numpy as np
import pytest

from glyphlab.graph.builder import Graph
from glyphlab.graph.runner import Runner
from glyphlab.steps.networks.layers import Architecture, Layer

torch = pytest.importorskip("torch")

from glyphlab.steps.networks.trainable import Trainable  # noqa: E402

ARCHITECTURES = {
    "dense": Architecture((7,), [Layer(5, activation="logistic", dropout=0.5), Layer(3)]),
    "pooled": Architecture(
        (11, 8, 1),
        [Layer(4, (5, 3), padding=(0, 1), activation="tanh", pool=(2, 2)), Layer(3)],
    ),
    "normalized": Architecture(
        (9, 14, 1),
        [
            Layer(4, (5, 5), (1, 2), (2, 2), normalized=True, activation="relu"),
            Layer(6, (3, 1), (2, 1), (1, 0), normalized=True, activation="relu"),
            Layer(5, normalized=True, activation="relu"),
            Layer(3),
        ],
    ),
}


def random_net(architecture):
    rng = np.random.default_rng(0)
    net = Trainable(architecture, rng, torch.device("cpu"), torch.float32)
    net.vector += torch.from_numpy(rng.normal(0, 0.3, len(net.vector)))
    return net, torch.from_numpy(rng.normal(1, 1, (40, np.prod(architecture.shape)))).float()


@pytest.mark.parametrize("architecture", ARCHITECTURES.values(), ids=ARCHITECTURES)
def test_the_graph_computes_what_pytorch_trained(architecture):
    net, x = random_net(architecture)
    net.settle(x.split(20))
    g = Graph()
    rows = g.input("rows", np.float32, ("n", x.shape[1]))
    g.output("out", architecture.emit(g, rows, net.export()))
    (logits,) = Runner(g.serialize(), 16).run(x.numpy(), ["out"])
    np.testing.assert_allclose(logits, net.logits(x).detach(), atol=1e-4)
    assert architecture.parameters() == len(net.vector)


def test_settled_statistics_are_those_of_training():
    net, x = random_net(ARCHITECTURES["normalized"])
    x = x.repeat(50, 1)  # So that the sample's variance is the population's.
    net.settle([x + 5])
    net.settle([x])
    torch.testing.assert_close(net.logits(x), net.logits(x, torch.empty(0)), atol=0.02, rtol=0)


def test_dropped_units_add_nothing():
    net, x = random_net(ARCHITECTURES["dense"])
    bias = torch.from_numpy(net.export()[-1][1])
    torch.testing.assert_close(net.logits(x, torch.zeros(40, 5)), bias.expand(40, 3))
    torch.testing.assert_close(net.logits(x, torch.ones(40, 5)), net.logits(x))


def test_summary():
    assert Architecture((784,), [Layer(256, activation="relu"), Layer(10)]).summary() == (
        "Layer        Output  Parameters\n"
        "dense, relu     256     200,960\n"
        "dense            10       2,570\n"
        "Total                   203,530"
    )
