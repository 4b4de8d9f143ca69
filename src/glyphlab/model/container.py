"""The bytes of a model file: an ONNX graph, followed by metadata entries.

docs/model-file.md describes the format. Reading it needs no ONNX library, so a file is checked
before anything runs it.
"""

import base64
import hashlib
import json
from typing import Any

import numpy as np

from glyphlab.errors import GlyphlabError
from glyphlab.graph.protobuf import field, fields

FORMAT = 2  # The newest that can be read. A file has the oldest format that can hold it.
_MANIFEST, _HASHES, _CHECKSUM = b"glyphlab", b"glyphlab.training_hashes", b"glyphlab.checksum"
# From onnx.proto: fields of ModelProto, of GraphProto and of TensorProto.
_GRAPH_FIELD, _METADATA_FIELD, _INITIALIZER_FIELD, _NAME_FIELD, _RAW_DATA_FIELD = 7, 14, 5, 8, 9


def pack(graph: bytes, manifest: dict[str, Any], hashes: np.ndarray) -> bytes:
    """A model file, from a serialized ONNX model and the hashes of its training images."""
    entries = {
        _MANIFEST: json.dumps({"format": 1, **manifest}, allow_nan=False).encode(),
        _HASHES: base64.b64encode(np.unique(hashes).astype("<u8").tobytes()),
    }
    entries[_CHECKSUM] = _checksum(dict(fields(memoryview(graph)))[_GRAPH_FIELD], entries)
    tail = field(
        _METADATA_FIELD, *(field(1, key) + field(2, text) for key, text in entries.items())
    )
    return b"".join([graph, *tail])  # Protobuf reads two messages in a row as one.


def unpack(content: bytes, name: str) -> tuple[dict[str, Any], np.ndarray]:
    """The manifest and the training images' hashes. `name` is for messages."""
    damaged = GlyphlabError(
        f"{name} is damaged or cut short, or is not a model file. Give the model.onnx that "
        "glyphlab train wrote; copy it again if that is the one. In a command, the model comes "
        "first."
    )
    try:
        parts = list(fields(memoryview(content)))
        graph = dict(parts)[_GRAPH_FIELD]
        pairs = (dict(fields(body)) for number, body in parts if number == _METADATA_FIELD)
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
    graph = dict(fields(memoryview(content)))[_GRAPH_FIELD]
    tensors = (dict(fields(body)) for number, body in fields(graph) if number == _INITIALIZER_FIELD)
    return bytes(next(t for t in tensors if t[_NAME_FIELD] == name.encode())[_RAW_DATA_FIELD])


def _checksum(graph: memoryview, entries: dict[bytes, bytes]) -> bytes:
    digest = hashlib.sha256(graph)
    digest.update(entries[_MANIFEST] + entries.get(_HASHES, b""))
    return digest.hexdigest().encode()
