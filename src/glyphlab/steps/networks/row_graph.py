"""The graphs of a row model and of the row detector: from a raw picture to the answer."""

from dataclasses import asdict, fields
from typing import Any

import numpy as np
import onnx
from onnx import numpy_helper

from glyphlab.graph.builder import Graph, Value
from glyphlab.model import row_input
from glyphlab.model.container import pack
from glyphlab.model.file import ModelFile
from glyphlab.model.rows import UNKNOWN, UNKNOWN_WEIGHT, Alphabet, Calibration
from glyphlab.steps.networks.layers import Architecture, Layer, Weights
from glyphlab.steps.networks.row_network import STRIP

_HALVED_ABOVE = 2000  # Values. Larger weights are stored as float16, and still computed in float32.


def row_model_file(
    architecture: Architecture,
    weights: Weights,
    alphabet: Alphabet,
    calibration: Calibration,
    threshold: float,
    facts: dict[str, Any],
    hashes: np.ndarray,
    classifier: bytes = b"",
) -> bytes:
    """A file of format 2. `facts` go into its manifest. It may carry a `classifier`'s file."""
    g = Graph()
    picture = g.input("picture", np.uint8, ("height", "width", 3))
    logits = architecture.emit(g, _standardised(g, _resized(g, _planes(g, picture))), weights)
    logits = g.op("Transpose", g.op("Squeeze", logits, np.array([0, 2])))
    if alphabet.right_to_left:
        logits = g.op("Slice", logits, *np.array([[-1], [-(2**62)], [0], [-1]]))
    scores = g.op("LogSoftmax", logits, axis=1)
    text, probability = _greedy_reading(g, g.op("Exp", scores), alphabet)
    probability = g.op("Clip", probability, 1e-30, 1 - 1e-6)
    odds = g.op("Log", probability / (1.0 - probability))
    g.output("text", text, ("bytes",))
    g.output("confidence", g.op("Sigmoid", odds * calibration.slope + calibration.intercept), ())
    g.output("scores", scores, ("frames", 1 + len(alphabet.symbols)))
    manifest = {
        "format": 2,
        "task": "rows",
        **facts,
        **alphabet.to_manifest(),
        "calibration": asdict(calibration),
        "thresholds": {"confidence": threshold},
        "layers": [asdict(layer) for layer in architecture.layers],
        "classifier": _carried(g, classifier) if classifier else None,
    }
    return pack(halved(g.serialize()), manifest, hashes)


def _carried(g: Graph, content: bytes) -> str:
    """The name of an initializer that holds these bytes."""
    tensor = g.constant(np.frombuffer(content, np.uint8))
    g.op("Size", tensor, dtype=np.int64)  # ONNX Runtime warns of one that no node takes.
    return tensor.name


def detector_file(architecture: Architecture, weights: Weights) -> bytes:
    g = Graph()
    page = g.input("page", np.uint8, ("height", "width", 3))
    logits = architecture.emit(g, _standardised(g, _planes(g, page)), weights)
    maps = g.op("Sigmoid", logits.take([0])), g.op("Exp", logits.take([1])) * row_input.USUAL_ROW
    g.output("maps", g.op("Concat", *maps, axis=1).take(0, axis=0), (2, "down", "across"))
    return halved(g.serialize())


def stored_network(file: ModelFile) -> tuple[Architecture, Weights]:
    """The layers and the weights in a row model's file."""
    layers = [Layer(**_with_tuples(layer)) for layer in file.manifest["layers"]]
    graph = onnx.load_from_string(file.content).graph
    stored = {tensor.name.removesuffix("_16"): tensor for tensor in graph.initializer}
    weights = []
    for node in graph.node:
        if node.op_type == "Conv":
            filters, bias = (numpy_helper.to_array(stored[name]) for name in node.input[1:])
            matrix = filters.transpose(0, 2, 3, 1).reshape(len(filters), -1)
            weights.append((matrix.astype(np.float32), bias.astype(np.float32)))
    return Architecture((row_input.HEIGHT, STRIP, 3), layers), weights


def _with_tuples(values: dict[str, Any]) -> dict[str, Any]:
    known = (field.name for field in fields(Layer) if field.name in values)
    return {key: tuple(v) if isinstance(v := values[key], list) else v for key in known}


def halved(serialized: bytes) -> bytes:
    """The model with its large weights stored as float16."""
    model = onnx.load_from_string(serialized)
    for tensor in model.graph.initializer:
        weights, name = numpy_helper.to_array(tensor), tensor.name
        if weights.dtype == np.float32 and weights.size > _HALVED_ABOVE:
            tensor.CopyFrom(numpy_helper.from_array(weights.astype(np.float16), f"{name}_16"))
            cast = onnx.helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT)
            model.graph.node.insert(0, cast)
    return model.SerializeToString()


def _planes(g: Graph, picture: Value) -> Value:
    return g.op("Unsqueeze", g.op("Transpose", picture, perm=(2, 0, 1)), np.array([0])).cast()


def _resized(g: Graph, planes: Value) -> Value:
    """As `row_input.input_size` says."""
    sides = g.op("Shape", planes, dtype=np.int64).cast()
    frames = sides.take([3], 0) * row_input.FRAMES_PER_HEIGHT / sides.take([2], 0)
    frames = g.op("Min", frames + row_input.SPARE_FRAMES, float(row_input.MOST_FRAMES))
    width = frames.cast(np.int64) * row_input.FRAME
    size = g.op("Concat", g.constant(np.array([1, 3, row_input.HEIGHT])), width, axis=0)
    return g.op("Resize", planes, None, None, size, mode="linear", antialias=1)


def _standardised(g: Graph, planes: Value) -> Value:
    """As `row_input.standardised` does it."""
    centred = planes - planes.reduce("Mean", 2, 3)
    return centred / g.op("Sqrt", (centred * centred).reduce("Mean", 1, 2, 3) + row_input.QUIET)


def _greedy_reading(g: Graph, probabilities: Value, alphabet: Alphabet) -> tuple[Value, Value]:
    """The UTF-8 text of each frame's likeliest symbol, repeats merged; and its probability."""
    written = [symbol for symbol in alphabet.symbols if symbol in alphabet.written]
    others = [alphabet.columns[s] for s in alphabet.symbols if s not in alphabet.written]
    unknown = (
        probabilities.take(others).reduce("Sum", 1) if others else probabilities.take([0]) * 0.0
    )
    own = probabilities.take([0, *map(alphabet.columns.get, written)])
    merged = g.op("Concat", own, unknown * UNKNOWN_WEIGHT, axis=1)
    best = g.op("ArgMax", merged, axis=1, keepdims=0, dtype=np.int64)
    before = g.op("Pad", _slice(g, best, 0, -1), np.array([1, 0]))
    tokens = g.op("Compress", best, (best * (best - before)).cast(bool))

    spellings = [(alphabet.separator + symbol).encode() for symbol in ("", *written, UNKNOWN)]
    table = np.array(spellings).view(np.uint8).reshape(len(spellings), -1)
    padded = g.op("Reshape", g.op("Gather", g.constant(table), tokens), np.array([-1]))
    text = _slice(g, g.op("Compress", padded, padded.cast(bool)), len(alphabet.separator.encode()))
    total = merged.reduce("Sum", 1)
    return text, _probability(g, merged / total, tokens)


def _probability(g: Graph, frames: Value, tokens: Value) -> Value:
    """CTC's forward algorithm: the sum over all the ways to lay the tokens along the frames."""
    pairs = g.op("Pad", g.op("Unsqueeze", tokens, np.array([1])), np.array([0, 1, 0, 0]))
    states = g.op("Pad", g.op("Reshape", pairs, np.array([-1])), np.array([0, 1]))
    places = g.op("Range", g.constant(np.array(0)), g.op("Size", states), np.array(1))
    column = g.op("Unsqueeze", places, np.array([1]))

    def equal(a: Value, b: Any) -> Value:
        return g.op("Equal", a, b, dtype=bool).cast()

    differs = 1.0 - equal(states, g.op("Unsqueeze", states, np.array([1])))
    moves = equal(places, column) + equal(places, column + 1) + equal(places, column + 2) * differs
    emissions = g.op("Gather", frames, states, axis=1)
    last = g.fold(lambda paths, emitted: (paths @ moves) * emitted, equal(places, 0), emissions)
    return _slice(g, last, -2).reduce("Sum", 0, keep=False)


def _slice(g: Graph, vector: Value, start: int, end: int = 2**62) -> Value:
    return g.op("Slice", vector, np.array([start]), np.array([end]))
