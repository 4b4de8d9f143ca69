"""Limits, and files that are damaged or not data."""

import gzip
import io
import pickle
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image

from glyphlab import GlyphlabError, load_data
from glyphlab.data import matching, sources

IMAGES = np.random.default_rng(0).integers(0, 256, (6, 5, 5), np.uint8)


def idx_header(*shape):
    return bytes([0, 0, 8, len(shape)]) + np.array(shape, ">u4").tobytes()


def written(write):
    write(stream := io.BytesIO())
    return stream.getvalue()


def npy_header(*shape):
    about = {"descr": "|u1", "fortran_order": False, "shape": shape}
    return written(lambda stream: np.lib.format.write_array_header_1_0(stream, about))


def zipped(name, content):
    def write(stream):
        with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(name, content)

    return written(write)


def parquet(columns):
    return written(lambda stream: pq.write_table(pa.table(columns), stream))


def refusal(name, content):
    """The message, given in little memory."""
    Path(name).write_bytes(content)
    tracemalloc.start()
    try:
        with pytest.raises(GlyphlabError) as error:
            load_data(name)
        assert tracemalloc.get_traced_memory()[1] < 80e6
    finally:
        tracemalloc.stop()
    assert name in str(error.value)
    return str(error.value)


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda c: zipped("a.idx", c)])
@pytest.mark.parametrize("header", [idx_header, npy_header])
def test_header_that_promises_too_much(header, pack):
    assert "cut short" in refusal("a", pack(header(4_000_000, 28, 28) + bytes(784)))
    assert "4000000000x9999x9999" in refusal("a", pack(header(4_000_000_000, 9999, 9999)))


@pytest.fixture
def low_limit(monkeypatch):
    monkeypatch.setattr(sources, "_ANY_RATIO_BELOW", 2**20)


@pytest.mark.parametrize("pack", [gzip.compress, lambda c: zipped("a.idx", c)])
def test_packed_too_tightly(pack, low_limit, monkeypatch):
    monkeypatch.setattr(sources, "MAX_RATIO", 20)
    assert "times its packed size" in refusal(
        "a", pack(idx_header(20, 1000, 1000) + bytes(20 * 10**6))
    )


def test_parquet_of_one_value_repeated(low_limit):
    column = pa.DictionaryArray.from_arrays([0] * 10_000, [bytes(2000)])
    content = written(lambda s: pq.write_table(pa.table({"image": column}), s, store_schema=False))
    assert "times its packed size" in refusal("a.parquet", content)


def test_endless_line():
    assert "line of over" in refusal("a.csv.gz", gzip.compress(b"0," * 2**24, 1))


def test_too_many_pixels_in_all(monkeypatch):
    monkeypatch.setattr(matching, "MAX_UNPACKED", 10_000)
    with pytest.raises(GlyphlabError, match="smaller --size"):
        load_data(IMAGES, size=100)


class Trap:
    def __reduce__(self):
        return Path.touch, (Path("unpickled"),)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.pkl.gz", gzip.compress(pickle.dumps(Trap())), "pickle"),
        ("a.npy", written(lambda s: np.save(s, np.array([Trap()]))), "pickled"),
        ("a.npz", written(lambda s: np.savez(s, x=IMAGES, y=np.array([Trap()] * 6))), "pickled"),
        ("a.npz", written(lambda s: np.savez(s, a=IMAGES, b=IMAGES)), "none is named as images"),
        ("a.npz", written(lambda s: np.savez(s, x=IMAGES, y=np.arange(5))), "5 values, but"),
        ("a.npy", written(lambda s: np.save(s, IMAGES[:0])), "no images"),
        ("a.npy", written(lambda s: np.save(s, IMAGES * np.nan)), 'at [0, 0, 0]: "nan"'),
        ("a.gz", b"<!DOCTYPE html><title>404</title>", "web page"),
        ("a.xlsx", zipped("[Content_Types].xml", ""), "workbook"),
        ("a.zip", zipped("notes.md", "Hello"), "only notes.md"),
        ("a.csv", b"", "empty"),
        ("a.bin", bytes(range(1, 256)), "not UTF-8"),
        ("labels.idx", idx_header(4) + bytes(4), "--labels"),
        ("a.idx", idx_header(1, 2, 2) + bytes(5), "holds more"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_data(name, content, message):
    assert message in refusal(name, content)
    assert not Path("unpickled").exists()


PNG = written(lambda stream: Image.fromarray(IMAGES[0]).save(stream, "PNG"))
CSV = "".join(",".join(map(str, image.ravel())) + "\n" for image in IMAGES).encode()
WHOLE = {
    "a.idx": idx_header(6, 5, 5) + IMAGES.tobytes(),
    "a.npy": written(lambda stream: np.save(stream, IMAGES)),
    "a.npz": written(lambda stream: np.savez_compressed(stream, x=IMAGES, y=np.arange(6))),
    "a.csv.gz": gzip.compress(CSV),
    "a.zip": zipped("a.csv", CSV),
    "b.zip": zipped("3/a.png", PNG),
    "a.parquet": parquet({"image": [PNG], "label": [1]}),
}


@pytest.mark.parametrize("name", WHOLE)
def test_every_truncation_is_refused(name):
    for length in range(0, len(WHOLE[name]), 5):
        Path(name).write_bytes(WHOLE[name][:length])
        with pytest.raises(GlyphlabError):
            load_data(name)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", WHOLE)
def test_damage_gives_data_or_a_message(name):
    rng = np.random.default_rng(0)
    messages = []
    for _ in range(150):
        content = bytearray(WHOLE[name])
        content[rng.integers(len(content))] = rng.integers(256)
        Path(name).write_bytes(content)
        try:
            load_data(name)
        except GlyphlabError as error:
            messages.append(str(error))
    assert messages
    assert all(name in message for message in messages)
