"""Protobuf's wire format, as far as an ONNX model uses it."""

import struct
from collections.abc import Iterator
from functools import lru_cache
from numbers import Integral, Real
from typing import Any

Message = list[bytes]  # In pieces, so that nesting never copies a large tensor.

_VARINT, _SIZED, _FLOAT = 0, 2, 5


def field(number: int, *values: Any) -> Message:
    """A field, once for each value: an integer, a float, a text, bytes or a Message."""
    pieces = []
    for value in values:
        if isinstance(value, str | bytes):
            value = [value.encode() if isinstance(value, str) else value]
        if isinstance(value, list):
            pieces += [_varint(number << 3 | _SIZED) + _varint(sum(map(len, value))), *value]
        elif isinstance(value, Integral):
            pieces.append(_varint(number << 3 | _VARINT) + _varint(int(value) % 2**64))
        elif isinstance(value, Real):
            pieces.append(_varint(number << 3 | _FLOAT) + struct.pack("<f", value))
        else:
            raise TypeError(f"A protobuf field cannot hold {value!r}.")
    return pieces


@lru_cache(1024)  # Most are tags and the lengths of names.
def _varint(value: int) -> bytes:
    digits = bytearray()
    while value >= 0x80:
        digits.append(value & 0x7F | 0x80)
        value >>= 7
    return bytes([*digits, value])


def fields(message: memoryview) -> Iterator[tuple[int, memoryview]]:
    """The number and content of each field of a message that is not an integer."""
    at = 0
    while at < len(message):
        tag, at = _read_varint(message, at)
        value, at = _read_varint(message, at)
        sized = tag & 7 == _SIZED
        if tag < 8 or tag & 7 not in (_VARINT, _SIZED) or (sized and at + value > len(message)):
            raise ValueError("not a field that an ONNX model has")
        if sized:
            yield tag >> 3, message[at : at + value]
            at += value


def _read_varint(message: memoryview, at: int) -> tuple[int, int]:
    value = 0
    for i in range(10):
        value |= (message[at + i] & 0x7F) << 7 * i
        if message[at + i] < 0x80:
            return value, at + i + 1
    raise ValueError("an integer without an end")
