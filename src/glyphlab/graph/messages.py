"""The parts of an ONNX model, with the field numbers of onnx.proto.

The `onnx` package writes the same bytes, but takes longer to import than a small run takes.
"""

from collections.abc import Iterable
from itertools import chain
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from glyphlab.graph.protobuf import Message, field

# ONNX Runtime rejects the newest versions that onnx would choose.
OPSET = 21
IR_VERSION = 10

_ELEMENT_TYPES = {  # TensorProto.DataType, by NumPy's kind and size.
    **{"f4": 1, "u1": 2, "i1": 3, "u2": 4, "i2": 5, "i4": 6, "i8": 7},
    **{"b1": 9, "f2": 10, "f8": 11, "u4": 12, "u8": 13},
}
_STRING = 8


class Subgraph(Message):
    """A graph, which as an attribute must be told from a list."""


def element_type(dtype: DTypeLike) -> int:
    dtype = np.dtype(dtype)
    return _STRING if dtype.kind in "OU" else _ELEMENT_TYPES[f"{dtype.kind}{dtype.itemsize}"]


def tensor(name: str, array: np.ndarray) -> Message:
    head = field(1, *array.shape) + field(2, kind := element_type(array.dtype))
    if kind == _STRING:
        return head + field(6, *array.flat) + field(8, name)
    content = array.astype(array.dtype.newbyteorder("<"), copy=False).tobytes()
    return head + field(8, name) + field(9, content)


def value_info(name: str, dtype: DTypeLike, shape: tuple[int | str, ...] | None) -> Message:
    kind = field(1, element_type(dtype))
    if shape is not None:
        axes = (field(2 if isinstance(length, str) else 1, length) for length in shape)
        kind += field(2, field(1, *axes))
    return field(1, name) + field(2, field(1, kind))


def node(kind: str, inputs: list[str], outputs: list[str], **attributes: Any) -> Message:
    named = (_attribute(*pair) for pair in sorted(attributes.items()) if pair[1] is not None)
    return field(1, *inputs) + field(2, *outputs) + field(4, kind) + field(5, *named)


def _attribute(name: str, value: Any) -> Message:
    """The values of each AttributeType have a field of their own, whose number is one higher."""
    values: list[Any]
    if isinstance(value, Subgraph):
        kind, values = 5, [value]
    else:
        many = np.ndim(value) > 0
        values = list(value) if many else [value]
        if isinstance(values[0], str):
            kind = 3
        elif all(isinstance(one, Integral) for one in values):
            kind = 2
        else:
            kind, values = 1, list(map(float, values))
        kind += 5 * many
    return field(1, name) + field(kind + 1, *values) + field(20, kind)


def graph(
    name: str,
    nodes: Iterable[Message],
    inputs: Iterable[Message],
    outputs: Iterable[Message],
    constants: Iterable[Message] = (),
) -> Subgraph:
    head = field(1, *nodes), field(2, name), field(5, *constants)
    return Subgraph(chain(*head, field(11, *inputs), field(12, *outputs)))


def model(main: Message) -> bytes:
    opset = field(1, "") + field(2, OPSET)
    return b"".join(field(1, IR_VERSION) + field(2, "glyphlab") + field(7, main) + field(8, opset))
