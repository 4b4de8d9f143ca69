from functools import partial
from itertools import cycle

import numpy as np
import pytest
from sklearn.base import clone

from glyphlab import cores, make
from glyphlab.errors import GlyphlabError
from glyphlab.steps.networks.base import check_device

torch = pytest.importorskip("torch")

from torch.utils._python_dispatch import TorchDispatchMode  # noqa: E402

from glyphlab.steps.networks import devices  # noqa: E402
from glyphlab.steps.networks.trainable import Trainable  # noqa: E402

CNN, LeNet, MLP = (type(make(name)) for name in ("cnn", "lenet", "mlp"))
QUICK = [
    CNN(8, epochs=2),
    LeNet((4, 8), hidden=32, epochs=3, batch=32),
    MLP(32, epochs=5, dropout=0.2),
    MLP(32, epochs=40, optimizer="rprop"),
]


@pytest.mark.parametrize("name", ["cuda", "mps"])
def test_a_missing_device_is_an_error(name, monkeypatch):
    monkeypatch.setattr(getattr(torch, name), "is_available", lambda: False)
    with pytest.raises(GlyphlabError, match=f"device {name} was asked for"):
        check_device(name)
    with pytest.raises(GlyphlabError, match=f"device {name} was asked for"):
        MLP(device=name).fit(np.eye(2), [0, 1])


def test_an_unknown_device_is_an_error():
    with pytest.raises(GlyphlabError, match="'auto', 'cpu', 'cuda', 'mps', not 'gpu'"):
        check_device("gpu")


@pytest.mark.parametrize(
    ("capability", "chosen"), [((6, 1), "cpu"), ((7, 5), "cuda"), ((13, 0), "cuda")]
)
def test_a_gpu_older_than_the_build_is_not_used(capability, chosen, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: ["sm_100a", "sm_75", "compute_120"])
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda: capability)
    assert devices.choose("auto").type == chosen
    if chosen == "cpu":
        with pytest.raises(GlyphlabError, match=r"capability 7\.5, and the GPU has 6\.1"):
            check_device("cuda")


def test_the_callers_cudnn_settings_are_borne_and_kept(monkeypatch, request):
    cudnn = torch.backends.cudnn
    request.addfinalizer(partial(setattr, cudnn.conv, "fp32_precision", cudnn.conv.fp32_precision))
    cudnn.conv.fp32_precision = "ieee"
    monkeypatch.setattr(cudnn, "benchmark", True)
    with devices.training_on(torch.device("cuda")):
        assert (cudnn.deterministic, cudnn.benchmark) == (True, False)
    assert (cudnn.deterministic, cudnn.benchmark, cudnn.conv.fp32_precision) == (
        False,
        True,
        "ieee",
    )


@pytest.mark.parametrize(("name", "contiguous"), [("mps", True), ("cpu", False)])
def test_batch_norm_gets_no_channels_last_input_on_mps(name, contiguous):
    x = torch.rand(4, 5, 6, 3).permute(0, 3, 1, 2)
    with devices.training_on(torch.device(name)):
        out = torch.nn.functional.batch_norm(x, None, None, training=True)
    assert out.is_contiguous() == contiguous


def test_every_pass_takes_only_the_free_cores(monkeypatch, digits):
    free, seen, logits = cycle([2, 1]), [], Trainable.logits
    monkeypatch.setattr(cores.FreeCores, "count", lambda _: next(free))

    def spied(*args, **kwargs):
        seen.append(torch.get_num_threads())
        return logits(*args, **kwargs)

    monkeypatch.setattr(Trainable, "logits", spied)
    with cores.limit(3):
        CNN(width=2, epochs=1, batch=16, device="cpu").fit(digits[0][:48], digits[1][:48])
    assert len(seen) > 3 and seen == [2 - at % 2 for at in range(len(seen))]


@pytest.mark.parametrize(("has", "dtype"), [(True, torch.bfloat16), (False, torch.float32)])
def test_bfloat16_only_where_the_processor_has_it(has, dtype, monkeypatch):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": has})
    assert devices.fast_dtype(torch.device("cpu")) == dtype


def test_training_in_float32(digits, monkeypatch):
    monkeypatch.setattr(torch.cpu, "get_capabilities", dict)
    x, y, x_test, y_test = digits
    assert CNN(8, epochs=2, device="cpu").fit(x[:1000], y[:1000]).score(x_test, y_test) > 0.9


def test_pytorch_is_left_as_it_was_found(digits):
    state, threads = torch.get_rng_state(), torch.get_num_threads()
    with cores.limit(threads + 1), devices.training_on(torch.device("cpu")):
        assert torch.get_num_threads() == threads + 1
    with torch.inference_mode():
        LeNet(epochs=1, augment=1).fit(digits[0][:50], digits[1][:50])
        MLP(epochs=1, dropout=0.5).fit(digits[0][:50], digits[1][:50])
    assert torch.equal(torch.get_rng_state(), state)
    assert torch.get_num_threads() == threads


class Recording(TorchDispatchMode):
    """Like a CUDA graph, repeats the recorded operations on the recorded tensors and numbers."""

    def __init__(self, step):
        super().__init__()
        self.step, self.inputs, self.calls = step, None, []

    def __torch_dispatch__(self, op, types, args=(), kwargs=None):
        assert op != torch.ops.aten._local_scalar_dense.default, "waits for the device"
        assert torch.Tag.nondeterministic_seeded not in op.tags, "draws random numbers"
        result = op(*args, **(kwargs or {}))
        self.calls.append((op, args, kwargs or {}, result))
        return result

    def __call__(self, *inputs):
        if self.inputs is None:
            self.inputs = [tensor.clone() for tensor in inputs]
            with self:
                return self.step(*self.inputs)
        with torch.no_grad():
            for held, tensor in zip(self.inputs, inputs, strict=True):
                held.copy_(tensor)
            for op, args, kwargs, result in self.calls:
                fresh = op(*args, **kwargs)
                pairs = (r if isinstance(r, tuple | list) else [r] for r in (result, fresh))
                for old, new in zip(*pairs, strict=True):
                    if old is not None and old.data_ptr() != new.data_ptr():
                        old.data.copy_(new)


@pytest.mark.parametrize("network", QUICK, ids=str)
def test_a_recorded_step_trains_as_the_step_itself(network, digits, monkeypatch):
    x, y = digits[0][:100], digits[1][:100]
    network = clone(network).set_params(device="cpu", validation=0.2)
    with cores.limit(1):  # On a busy machine, a network would vary its threads.
        expected = network.fit(x, y).details(), network.class_scores(x)
        monkeypatch.setattr(devices, "repeated", lambda step, device: Recording(step))
        assert network.fit(x, y).details() == expected[0]
    np.testing.assert_array_equal(network.class_scores(x), expected[1])


@pytest.mark.parametrize("network", QUICK, ids=str)
@pytest.mark.parametrize("name", ["cuda", "mps"])
def test_an_accelerator_learns_as_the_cpu_does(name, network, digits):
    if not getattr(torch, name).is_available():
        pytest.skip(f"needs {name}")
    x, y, x_test, y_test = digits
    cpu, first, again = (clone(network).set_params(device=d).fit(x, y) for d in ("cpu", name, name))
    assert first.score(x_test, y_test) == pytest.approx(cpu.score(x_test, y_test), abs=0.04)
    np.testing.assert_array_equal(first.class_scores(x_test), again.class_scores(x_test))
