"""What every kind of model has: checked bytes, a manifest, and a graph that opens on first use."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from glyphlab.errors import GlyphlabError
from glyphlab.model.container import unpack


@dataclass(frozen=True, eq=False)
class ModelFile:
    """`name` is for messages. `hashes` are those of the training images, sorted."""

    content: bytes = field(repr=False)
    name: str
    manifest: dict[str, Any] = field(repr=False)
    hashes: np.ndarray = field(repr=False)

    @classmethod
    def of(cls, content: bytes, name: str = "the model") -> Self:
        return cls(content, name, *unpack(content, name))

    @contextmanager
    def opening(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # ONNX Runtime's errors share no narrower class.
            raise GlyphlabError(f"ONNX Runtime cannot open {self.name}: {error}") from error
