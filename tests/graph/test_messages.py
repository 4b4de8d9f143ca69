"""Our ONNX messages, held to the bytes that the onnx package writes."""

import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper

from glyphlab.graph import messages

VALUES = np.arange(600).reshape(2, 300)


def same(ours, theirs):
    return b"".join(ours) == theirs.SerializeToString()


@pytest.mark.parametrize(
    "array",
    [
        *(VALUES.astype(dtype) for dtype in "?bBhHiIlLefd"),
        VALUES.T,
        VALUES[:0],
        np.array(-1.5, np.float32),
        np.array(["a", "", "字" * 50], object),
    ],
)
def test_tensors(array):
    assert same(messages.tensor("t", array), numpy_helper.from_array(array, "t"))


def test_a_big_endian_array_is_stored_by_its_values():
    assert messages.tensor("t", VALUES.astype(">i4")) == messages.tensor("t", VALUES.astype("<i4"))


@pytest.mark.parametrize("shape", [None, (), ("n", 0, 784, np.int64(3))])
def test_value_infos(shape):
    plain = shape and [length if isinstance(length, str) else int(length) for length in shape]
    theirs = helper.make_tensor_value_info("x", TensorProto.UINT8, plain)
    assert same(messages.value_info("x", np.uint8, shape), theirs)


@pytest.mark.parametrize(
    "value",
    [
        *(0, -1, 2**40, True, np.int64(3), 0.1, np.float32(2), "edge", None),
        *([0, -2], (np.int64(1), 300), np.arange(3), [1, 2.5], ["a", "b"]),
    ],
)
def test_nodes(value):
    parts = "Op", ["a", "", "c"], ["d"]
    assert same(messages.node(*parts, z=value, a=1), helper.make_node(*parts, z=value, a=1))


def test_a_model_with_a_subgraph():
    ours = messages.graph("body", [messages.node("Abs", ["x"], ["y"])], [], [])
    ours = messages.graph(
        "main",
        [messages.node("Loop", ["t"], ["y"], body=ours)],
        *([messages.value_info(name, np.float32, ("n",))] for name in "xy"),
        [messages.tensor("t", VALUES)],
    )
    theirs = helper.make_graph([helper.make_node("Abs", ["x"], ["y"])], "body", [], [])
    theirs = helper.make_graph(
        [helper.make_node("Loop", ["t"], ["y"], body=theirs)],
        "main",
        *([helper.make_tensor_value_info(name, TensorProto.FLOAT, ["n"])] for name in "xy"),
        [numpy_helper.from_array(VALUES, "t")],
    )
    opsets = [helper.make_opsetid("", 21)]
    model = helper.make_model(theirs, ir_version=10, opset_imports=opsets, producer_name="glyphlab")
    assert messages.model(ours) == model.SerializeToString()
