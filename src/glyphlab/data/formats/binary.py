"""IDX, .npy and Parquet files. A header is believed only as far as the file bears it out."""

import io
import math
import struct
from collections.abc import Sequence
from typing import IO, Any

import numpy as np

from glyphlab.data.names import bare
from glyphlab.data.sources import File, check_unpacked, in_zip
from glyphlab.errors import GlyphlabError
from glyphlab.wording import shown_size

_IDX_TYPES = {8: "u1", 9: "i1", 11: ">i2", 12: ">i4", 13: ">f4", 14: ">f8"}


def read_array(file: File) -> np.ndarray:
    """The array in an IDX or .npy file."""
    with file.open() as stream:
        try:
            start = stream.read(4)
            if start[:2] == b"\0\0":
                dtype, by_column = np.dtype(_IDX_TYPES[start[2]]), False
                shape = struct.unpack(f">{start[3]}I", stream.read(4 * start[3]))
            else:
                shape, by_column, dtype = _npy_header(start, stream)
        except GlyphlabError:
            raise
        except Exception as error:  # NumPy lets through whatever parsing the header raises.
            raise GlyphlabError(
                f"{file.name} has a damaged header, or is neither IDX nor .npy."
            ) from error
        if dtype.hasobject:
            raise GlyphlabError(
                f"{file.name} holds pickled Python objects, which glyphlab never loads. Save "
                "images as an array of numbers, and text labels with labels.astype(str)."
            )
        content = _content(file, stream, math.prod(shape) * dtype.itemsize, shape)
    return np.ndarray(shape, dtype, content, order="F" if by_column else "C")


def stored_array(file: File, wanted: Sequence[str]) -> np.ndarray | None:
    """The array in an IDX, .npy or .npz file; None if `file` is text."""
    if (kind := file.kind()) != "zip":
        return read_array(file) if kind in ("idx", "npy") else None
    members = in_zip(file)[0]
    found = [m for m in members if bare(m.base.removesuffix(".npy")) in wanted] or members
    if len(found) != 1:
        raise GlyphlabError(f"{file.name} should hold one array, or one called {wanted[0]}.")
    return read_array(found[0])


def parquet_table(file: File) -> Any:
    """The Arrow table in a Parquet file."""
    import pyarrow
    from pyarrow import parquet

    with file.open() as stream:
        try:
            stored, packed = parquet.ParquetFile(stream), stream.seek(0, 2)
            groups = map(stored.metadata.row_group, range(stored.num_row_groups))
            check_unpacked(file.name, sum(group.total_byte_size for group in groups), packed)
            batches, size = [], 0
            # That size counts a repeated value once, so the true one is counted too.
            for batch in stored.iter_batches(max(64, 8 * stored.metadata.num_columns)):
                batches.append(batch)
                check_unpacked(file.name, size := size + batch.get_total_buffer_size(), packed)
            return pyarrow.Table.from_batches(batches, stored.schema_arrow).combine_chunks()
        except pyarrow.ArrowException as error:
            raise OSError(error) from error


def _npy_header(start: bytes, stream: IO[bytes]) -> tuple[tuple[int, ...], bool, np.dtype]:
    magic = start + stream.read(4)
    if magic[:6] != np.lib.format.MAGIC_PREFIX:
        raise ValueError(magic)
    formats = np.lib.format
    read = formats.read_array_header_1_0 if magic[6] == 1 else formats.read_array_header_2_0
    shape, by_column, dtype = read(stream)
    if min((*shape, dtype.itemsize - 1)) < 0:
        raise ValueError(shape)
    return shape, by_column, dtype


def _content(file: File, stream: IO[bytes], promised: int, shape: tuple[int, ...]) -> bytearray:
    """The rest of `stream`. Memory grows with what is there, not with what was promised."""
    if not isinstance(getattr(stream, "raw", None), io.FileIO):
        check_unpacked(f"{file.name}, by its header ({shown_size(shape)}),", promised)
    content = bytearray()
    while len(content) <= promised and (piece := stream.read(2**20)):
        content += piece
    if (held := len(content)) != promised:
        found = f"only {held:,}: it is cut short" if held < promised else "more: it is damaged"
        raise GlyphlabError(
            f"The header of {file.name} promises {shown_size(shape)} values in {promised:,} "
            f"bytes, but the file holds {found}. Copy or download it again."
        )
    return content
