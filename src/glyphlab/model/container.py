"""The bytes of a model file: an ONNX graph, followed by metadata entries.

docs/model-file.md describes the format. Reading it needs no ONNX library, so a file is checked
before anything runs it.
"""

import base64
import hashlib
import json
from collections.abc import Iterator
from typing import Any

import numpy as np

from glyphlab.errors import GlyphlabError

FORMAT = 2  # The newest that can be read. A file has the oldest format that can hold it.
_MANIFEST, _HASHES, _CHECKSUM = b"glyphlab", b"glyphlab.training_hashes", b"glyphlab.checksum"
# From onnx.proto: fields of ModelProto, of GraphProto and of TensorProto.
_GRAPH_FIELD, _METADATA_FIELD, _INITIALIZER_FIELD, _NAME_FIELD, _RAW_DATA_FIELD = 7, 14, 5, 8, 9


def pack(graph: bytes, manifest: dict[str, Any], hashes: np.ndarray) -> bytes:
    """A model file, from a serialized ONNX model and the hashes of its training images."""
    import onnx

    entries = {
        _MANIFEST: json.dumps({"format": 1, **manifest}, allow_nan=False).encode(),
        _HASHES: base64.b64encode(np.unique(hashes).astype("<u8").tobytes()),
    }
    entries[_CHECKSUM] = _checksum(dict(_fields(memoryview(graph)))[_GRAPH_FIELD], entries)
    tail = onnx.ModelProto()
    for key, value in entries.items():
        tail.metadata_props.add(key=key.decode(), value=value.decode())
    return graph + tail.SerializeToString()  # Protobuf reads two messages in a row as one.


def unpack(content: bytes, name: str) -> tuple[dict[str, Any], np.ndarray]:
    """The manifest and the training images' hashes. `name` is for messages."""
    damaged = GlyphlabError(
        f"{name} is damaged or cut short, or is not a model file. Give the model.onnx that "
        "glyphlab train wrote; copy it again if that is the one. In a command, the model comes "
        "first."
    )
    try:
        fields = list(_fields(memoryview(content)))
        graph = dict(fields)[_GRAPH_FIELD]
        pairs = (dict(_fields(body)) for number, body in fields if number == _METADATA_FIELD)
        entries = {bytes(pair[1]): bytes(pair.get(2, b"")) for pair in pairs}
        manifest = json.loads(entries[_MANIFEST]) if _MANIFEST in entries else None
        newer = manifest is not None and manifest["format"] > FORMAT
    except (ValueError, LookupError, TypeError) as error:
        raise damaged from error
    if manifest is None:
        raise GlyphlabError(
            f"{name} is an ONNX file without a glyphlab manifest. Only models that glyphlab train "
            "wrote can be used here."
        )
    if newer:
        raise GlyphlabError(
            f"{name} has model format {manifest['format']}, and this glyphlab reads formats up to "
            f"{FORMAT}. Upgrade glyphlab to open it."
        )
    if entries.get(_CHECKSUM) != _checksum(graph, entries):
        raise damaged
    return manifest, np.frombuffer(base64.b64decode(entries[_HASHES]), "<u8")


def stored_bytes(content: bytes, name: str) -> bytes:
    """The bytes of one of the graph's initializers."""
    graph = dict(_fields(memoryview(content)))[_GRAPH_FIELD]
    tensors = (
        dict(_fields(body)) for number, body in _fields(graph) if number == _INITIALIZER_FIELD
    )
    return bytes(next(t for t in tensors if t[_NAME_FIELD] == name.encode())[_RAW_DATA_FIELD])


def _checksum(graph: memoryview, entries: dict[bytes, bytes]) -> bytes:
    digest = hashlib.sha256(graph)
    digest.update(entries[_MANIFEST] + entries.get(_HASHES, b""))
    return digest.hexdigest().encode()


def _fields(message: memoryview) -> Iterator[tuple[int, memoryview]]:
    """The number and content of each field of a protobuf message that is not an integer."""
    at = 0
    while at < len(message):
        tag, at = _varint(message, at)
        value, at = _varint(message, at)
        if tag < 8 or tag & 7 not in (0, 2) or (tag & 7 == 2 and at + value > len(message)):
            raise ValueError("not a field that an ONNX model has")
        if tag & 7 == 2:
            yield tag >> 3, message[at : at + value]
            at += value


def _varint(message: memoryview, at: int) -> tuple[int, int]:
    value = 0
    for i in range(10):
        value |= (message[at + i] & 0x7F) << 7 * i
        if message[at + i] < 0x80:
            return value, at + i + 1
    raise ValueError("an integer without an end")
