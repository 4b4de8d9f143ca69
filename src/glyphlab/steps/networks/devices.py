"""Where training runs, and the little that differs between devices."""

import re
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from glyphlab import cores
from glyphlab.errors import GlyphlabError

_WARM_UP_CALLS = 3  # As in PyTorch's notes on CUDA graphs.

# A process may capture one CUDA graph at a time, and not while other threads use the device.
_accelerator = threading.Lock()


def choose(name: str) -> torch.device:
    """The device called `name`, which must be there. "auto" is CUDA if usable, else the CPU."""
    if name == "auto":
        return torch.device("cpu" if _obstacle("cuda") else "cuda")
    if name != "cpu" and (obstacle := _obstacle(name)):
        raise GlyphlabError(
            f"The device {name} was asked for, but PyTorch {torch.__version__} {obstacle}. "
            "Use the device cpu or auto."
        )
    return torch.device(name)


def _obstacle(name: str) -> str | None:
    if not getattr(torch, name).is_available():
        built = getattr(torch.backends, name).is_built()
        return "finds no such device" if built else "was built without support for it"
    if name == "cuda":  # A GPU older than the build counts as available, but runs no kernel.
        builds = re.findall(r"(?:sm|compute)_(\d+)(\d)", " ".join(torch.cuda.get_arch_list()))
        oldest = min(((int(major), int(minor)) for major, minor in builds), default=(0, 0))
        if (own := torch.cuda.get_device_capability()) < oldest:
            return "needs compute capability {}.{}, and the GPU has {}.{}".format(*oldest, *own)
    return None


def fast_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware has it. Emulated, it is much slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device.type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16", False)
    return torch.bfloat16 if native else torch.float32


@contextmanager
def training_on(device: torch.device) -> Iterator[None]:
    """Set PyTorch up for repeatable training within the thread budget, and put it back after."""
    with ExitStack() as stack:
        stack.callback(torch.set_num_threads, torch.get_num_threads())
        torch.set_num_threads(cores.count())
        stack.enter_context(torch.inference_mode(False))
        stack.enter_context(torch.enable_grad())
        if device.type == "cpu":
            # glibc returns each step's tensors to the system, and faulting them in again can take
            # a third of the time. Once it has freed a block of this size, it keeps twice as much
            # for reuse: see the dynamic mmap threshold in mallopt(3).
            np.empty(31 * 2**20, np.uint8)
        else:
            stack.enter_context(_accelerator)
            # Not cudnn.flags, which raises once the caller has set a precision for one operator.
            cudnn = torch.backends.cudnn
            for flag, value in (("enabled", True), ("benchmark", False), ("deterministic", True)):
                stack.callback(setattr, cudnn, flag, getattr(cudnn, flag))
                setattr(cudnn, flag, value)
        if device.type == "mps":
            stack.enter_context(_ContiguousBatchNorm())
        yield


class _ContiguousBatchNorm(TorchFunctionMode):
    """On MPS, batch_norm of channels-last input has wrong gradients or fails (pytorch#175189)."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is torch.nn.functional.batch_norm:
            args = (args[0].contiguous(), *args[1:])
        return func(*args, **(kwargs or {}))


def use_threads(count: int) -> None:
    if count != torch.get_num_threads():
        torch.set_num_threads(count)


def repeated(step: Callable[..., None], device: torch.device) -> Callable[..., None]:
    """`step`, fit to be called many times with tensors of the same shapes.

    `step` must change its state in place, draw no random numbers and never read a tensor's value.
    """
    return _Replayed(step) if device.type == "cuda" else step


class _Replayed:
    """A step as a CUDA graph: one launch instead of hundreds, each longer than its kernel."""

    def __init__(self, step: Callable[..., None]) -> None:
        self._step = step
        self._calls = 0
        self._stream = torch.cuda.Stream()
        self._graph = torch.cuda.CUDAGraph()
        self._inputs: list[Tensor] = []

    def __call__(self, *inputs: Tensor) -> None:
        self._calls += 1
        if self._calls <= _WARM_UP_CALLS:  # Real steps, in which cuDNN and cuBLAS set up.
            self._stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(self._stream):
                self._step(*inputs)
            torch.cuda.current_stream().wait_stream(self._stream)
            return
        if not self._inputs:
            self._inputs = [tensor.clone() for tensor in inputs]
            with torch.cuda.graph(self._graph, stream=self._stream):  # Records; runs nothing.
                self._step(*self._inputs)
        for held, tensor in zip(self._inputs, inputs, strict=True):
            held.copy_(tensor)
        self._graph.replay()
