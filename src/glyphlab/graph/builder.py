"""Write an ONNX graph as ordinary expressions: `g.op("Relu", x @ weights + bias)`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from glyphlab.errors import GlyphlabError
from glyphlab.graph import messages
from glyphlab.graph.messages import element_type, value_info
from glyphlab.graph.protobuf import Message

MAX_BYTES = 2_000_000_000  # A protobuf message ends at 2 GiB; the rest is left for metadata.
_MOST_WIDENING = 8


def check_size(n_bytes: float, what: str, advice: str) -> None:
    """Refuse a model that one ONNX file cannot hold."""
    if n_bytes > MAX_BYTES:
        raise GlyphlabError(
            f"{what} would take about {n_bytes / 1e9:.1f} GB, and one model file holds at most "
            f"{MAX_BYTES / 1e9:.0f} GB. {advice}"
        )


@dataclass(frozen=True)
class Value:
    """A tensor in a graph. Its first axis is the batch."""

    graph: Graph
    name: str
    dtype: np.dtype

    __array_ufunc__ = None  # Makes `array @ value` come here instead of going to NumPy.

    @property
    def is_bytes(self) -> bool:
        return self.dtype == np.uint8

    def cast(self, dtype: DTypeLike = np.float32) -> Value:
        if self.dtype == dtype:
            return self
        return self.graph.op("Cast", self, to=element_type(dtype), dtype=dtype)

    def reshape(self, *item_shape: int) -> Value:
        """Give each item of the batch this shape."""
        return self.graph.op("Reshape", self, np.array([-1, *item_shape]))

    def take(self, indices: Any, axis: int = 1) -> Value:
        return self.graph.op("Gather", self, np.asarray(indices, np.int64), axis=axis)

    def reduce(self, how: str, *axes: int, keep: bool = True) -> Value:
        """`how` is Sum, Mean, Min, Max, SumSquare and so on."""
        return self.graph.op(f"Reduce{how}", self, np.array(axes), keepdims=int(keep))

    def __add__(self, other: Any) -> Value:
        return self.graph.op("Add", self, other)

    def __sub__(self, other: Any) -> Value:
        return self.graph.op("Sub", self, other)

    def __rsub__(self, other: Any) -> Value:
        return self.graph.op("Sub", other, self)

    def __mul__(self, other: Any) -> Value:
        return self.graph.op("Mul", self, other)

    def __truediv__(self, other: Any) -> Value:
        return self.graph.op("Div", self, other)

    def __matmul__(self, other: Any) -> Value:
        return self.graph.op("MatMul", self, other)

    def __rmatmul__(self, other: Any) -> Value:
        return self.graph.op("MatMul", other, self)


class Graph:
    """Collects nodes and constants."""

    def __init__(self) -> None:
        self._most_rows, self._wanted_rows = 1024, 1
        self._nodes: list[Message] = []
        self._constants: list[Message] = []
        self._inputs: list[Message] = []
        self._outputs: list[Message] = []
        self._names = 0
        self._bytes = 0

    def input(self, name: str, dtype: DTypeLike, shape: tuple[int | str, ...]) -> Value:
        """Declare an input. A text in `shape` is an axis of any length."""
        self._inputs.append(value_info(name, dtype, shape))
        return Value(self, name, np.dtype(dtype))

    def output(self, name: str, value: Value, shape: tuple[int | str, ...] | None = None) -> None:
        self._nodes.append(messages.node("Identity", [value.name], [name]))
        self._outputs.append(value_info(name, value.dtype, shape))

    def constant(self, array: Any) -> Value:
        """Store an array in the graph. float64 becomes float32."""
        array = np.asarray(array)
        if array.dtype == np.float64:
            array = array.astype(np.float32)
        elif array.dtype.kind == "U":
            array = array.astype(object)
        self._bytes += array.nbytes
        check_size(self._bytes, "The model", "Use fewer images or a smaller model.")
        name = self._new_name("constant")
        self._constants.append(messages.tensor(name, array))
        return Value(self, name, array.dtype)

    def op(self, kind: str, *inputs: Any, dtype: DTypeLike | None = None, **attrs: Any) -> Value:
        """Add a node with one output, of the first tensor input's type unless `dtype` says so.

        Inputs are Values, arrays, Python numbers (given the first tensor input's type), or None
        for an optional input that is left out.
        """
        (value,) = self.ops(kind, 1, *inputs, **attrs)
        return value if dtype is None else Value(self, value.name, np.dtype(dtype))

    def ops(self, kind: str, count: int, *inputs: Any, **attrs: Any) -> list[Value]:
        """Add a node with `count` outputs."""
        dtype = next(x.dtype for x in inputs if isinstance(x, Value))
        names = [self._operand(x, dtype) for x in inputs]
        outputs = [self._new_name(kind) for _ in range(count)]
        self._nodes.append(messages.node(kind, names, outputs, **attrs))
        return [Value(self, name, dtype) for name in outputs]

    def nonzero(self, flags: Value) -> Value:
        """The places in a list that are not 0."""
        return self.op("Reshape", self.op("NonZero", flags, dtype=np.int64), np.array([-1]))

    def until_stable(self, step: Callable[[Value], Value], start: Value) -> Value:
        """Apply `step` to `start` again and again, until that changes nothing."""
        state = Value(self, self._new_name("state"), start.dtype)

        def body() -> list[Value]:
            after = step(state)
            # Of an empty batch, the largest change is the lowest integer.
            change = self.op("ReduceMax", self.op("Abs", after - state), keepdims=0)
            return [self.op("Greater", change, 0, dtype=bool), after]

        turn, going = (value_info(self._new_name("loop"), dtype, ()) for dtype in (np.int64, bool))
        graph, _ = self._subgraph(body, [turn, going, value_info(state.name, state.dtype, None)])
        return self.op("Loop", None, np.array(True), start, body=graph)

    def for_each(self, step: Callable[[Value, Value], Value], start: Value, items: Value) -> Value:
        """`fold` over a list of numbers, which may be empty. OpenVINO cannot scan such a list."""
        state = Value(self, self._new_name("state"), start.dtype)
        count = self.op("Size", items, dtype=np.int64)
        turn, going = (Value(self, self._new_name("loop"), np.dtype(t)) for t in (np.int64, bool))

        def body() -> list[Value]:
            # In OpenCV, the turn is a list of one.
            item = self.op("Reshape", self.op("Gather", items, turn), np.empty(0, np.int64))
            return [self.op("Identity", going), step(state, item)]

        inputs = [value_info(value.name, value.dtype, ()) for value in (turn, going)]
        graph, _ = self._subgraph(body, [*inputs, value_info(state.name, state.dtype, None)])
        return self.op("Loop", count, np.array(True), start, body=graph, dtype=start.dtype)

    def fold(self, step: Callable[[Value, Value], Value], start: Value, rows: Value) -> Value:
        """The state after `state = step(state, row)` for each of `rows` in turn."""
        state, row = (Value(self, self._new_name("state"), v.dtype) for v in (start, rows))
        inputs = [value_info(value.name, value.dtype, None) for value in (state, row)]
        graph, _ = self._subgraph(lambda: [step(state, row)], inputs)
        return self.op("Scan", start, rows, body=graph, num_scan_inputs=1)

    def either(
        self, test: Value, then: Callable[[], list[Value]], otherwise: Callable[[], list[Value]]
    ) -> list[Value]:
        """Compute only the branch that `test` chooses. OpenVINO loses the results' ranks."""
        (first, likes), (second, _) = self._subgraph(then, []), self._subgraph(otherwise, [])
        results = self.ops("If", len(likes), test, then_branch=first, else_branch=second)
        return [Value(self, r.name, like.dtype) for r, like in zip(results, likes, strict=True)]

    def limit_batch(self, rows: int) -> None:
        """Ask for batches small enough for this fragment's tensors to stay in cache or memory."""
        self._most_rows = max(1, min(self._most_rows, rows))

    def widen_batch(self, rows: int) -> None:
        """Ask for batches large enough to repay reading this fragment's constants for each."""
        self._wanted_rows = max(self._wanted_rows, rows)

    @property
    def batch(self) -> int:
        """How many rows to run at once. Leaving the cache costs less than rereading constants."""
        return int(np.clip(self._wanted_rows, self._most_rows, _MOST_WIDENING * self._most_rows))

    def serialize(self) -> bytes:
        parts = self._nodes, self._inputs, self._outputs, self._constants
        return messages.model(messages.graph("glyphlab", *parts))

    def _subgraph(
        self, build: Callable[[], list[Value]], inputs: list[Message]
    ) -> tuple[Message, list[Value]]:
        """The nodes that `build` adds, as a graph of their own. Constants stay in the main one."""
        first = len(self._nodes)
        outputs = build()
        infos = [value_info(value.name, value.dtype, None) for value in outputs]
        graph = messages.graph(self._new_name("body"), self._nodes[first:], inputs, infos)
        del self._nodes[first:]
        return graph, outputs

    def _operand(self, x: Any, dtype: np.dtype) -> str:
        if x is None:
            return ""
        if isinstance(x, Value):
            return x.name
        return self.constant(np.array(x, dtype) if isinstance(x, int | float) else x).name

    def _new_name(self, stem: str) -> str:
        self._names += 1
        return f"{stem}_{self._names}"
