"""Named sets, downloaded from a server on loopback."""

import bz2
import gzip
import hashlib
import io
import shutil
import ssl
import subprocess
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest

from glyphlab import GlyphlabError, load_data
from glyphlab.data.catalog import download, named

X = np.random.default_rng(0).integers(0, 256, (3, 28, 28), np.uint8)


def idx(array):
    array = np.asarray(array, np.uint8)
    return bytes([0, 0, 8, array.ndim]) + np.array(array.shape, ">u4").tobytes() + array.tobytes()


FOUR = [gzip.compress(idx(array)) for array in (X, [1, 2, 3], X[:1], [9])]


class Mirror(BaseHTTPRequestHandler):
    """The first part of the path says how to behave."""

    def do_GET(self):
        self.server.asked.append(self.path)
        _, mood, name = self.path.split("/")
        if mood == "missing" or (mood == "busy" and self.server.asked.count(self.path) < 3):
            self.send_error(404 if mood == "missing" else 503)
            return
        content = b"<html>Please log in</html>" if mood == "page" else self.server.files[name]
        self.send_response(200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content[:10] if mood in ("cut", "stalled") else content)
        if mood == "stalled":
            self.server.over.wait(5)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def server(monkeypatch, tmp_path):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Mirror)
    server.asked, server.over = [], threading.Event()
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setattr(download, "PAUSES", (0, 0, 0))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_, **__: tmp_path / "cache")
    monkeypatch.setattr(named, "MIRRORS", dict.fromkeys(named.MIRRORS, ()))  # No real address.

    def offer(folder, files, moods=("good",)):
        server.files = files
        named.MIRRORS[folder] = [f"http://127.0.0.1:{server.server_port}/{m}/" for m in moods]
        sums = [hashlib.sha256(content).hexdigest() for content in files.values()]
        monkeypatch.setitem(named.CHECKSUMS, folder, sums)

    server.offer = offer
    yield server
    server.over.set()
    server.shutdown()
    server.server_close()


def four_files(contents=FOUR):
    return dict(zip(named.IDX_FILES, contents, strict=True))


def test_each_set_is_downloaded_once_into_its_own_folder(server):
    server.offer("mnist", four_files())
    assert load_data("MNIST").labels.tolist() == load_data("mnist").labels.tolist() == [1, 2, 3]
    assert len(server.asked) == 4
    server.offer("fashion-mnist", four_files(FOUR[2:] + FOUR[:2]))
    data = load_data("fashion_mnist")
    assert (data.labels.tolist(), data.class_names[9]) == ([9], "Ankle boot")
    np.testing.assert_array_equal(data.test.images, X)


@pytest.mark.parametrize(
    ("mood", "reason"),
    [
        ("missing", "answered 404"),
        ("page", "checksum"),
        ("cut", "broke off"),
        ("stalled", "stalled or"),
    ],
)
def test_failure_says_which_file_to_put_where(server, mood, reason, monkeypatch):
    if mood == "stalled":
        monkeypatch.setattr(download, "TIMEOUT", 0.2)
    server.offer("kmnist", four_files(), [mood])
    with pytest.raises(GlyphlabError, match=rf"{reason}.*\n.*glyphlab-data.kmnist.train-images"):
        load_data("kmnist")
    assert list(Path("glyphlab-data/kmnist").glob("*")) == []
    assert len(server.asked) == (3 if mood in ("cut", "stalled") else 1)


def test_a_busy_server_is_asked_again_and_the_file_gets_the_usual_mode(server):
    server.offer("mnist", four_files(), ["busy"])
    assert len(load_data("mnist")) == 3
    Path("usual").touch()
    modes = {file.stat().st_mode for file in Path("glyphlab-data/mnist").iterdir()}
    assert modes == {Path("usual").stat().st_mode}


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
def test_an_untrusted_certificate_is_named_and_can_be_trusted(server, monkeypatch):
    make = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out own.pem -subj /CN=own"
    subprocess.run([*make.split(), "-addext", "subjectAltName=IP:127.0.0.1"], check=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("own.pem", "key.pem")
    server.socket = context.wrap_socket(server.socket, server_side=True)
    server.offer("mnist", four_files())
    named.MIRRORS["mnist"] = [named.MIRRORS["mnist"][0].replace("http:", "https:")]
    with pytest.raises(GlyphlabError, match="certificate is not trusted"):
        load_data("mnist")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", "own.pem")
    assert len(load_data("mnist")) == 3


def test_nothing_is_downloaded_that_could_not_be_kept(server):
    Path("glyphlab-data").touch()
    Path("cache").touch()
    server.offer("mnist", four_files())
    with pytest.raises(GlyphlabError, match="Set GLYPHLAB_DATA"):
        load_data("mnist")
    assert server.asked == []


def test_the_next_mirror_is_tried(server):
    server.offer("mnist", four_files(), ["missing", "page", "cut", "good"])
    np.testing.assert_array_equal(load_data("mnist").images, X)


def test_the_users_own_files_are_used_as_they_are(server):
    Path("glyphlab-data/mnist").mkdir(parents=True)
    for name, content in four_files().items():
        Path("glyphlab-data/mnist", name.removesuffix(".gz")).write_bytes(gzip.decompress(content))
    assert load_data("mnist").test.labels.tolist() == [9]
    assert server.asked == []


def test_the_cache_stands_in_for_an_unwritable_folder(server):
    Path("glyphlab-data").touch()
    server.offer("mnist", four_files())
    assert len(load_data("mnist")) == 3
    assert len(list(Path("cache/mnist").iterdir())) == 4


def test_emnist_is_set_upright(server):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name, content in four_files().items():
            archive.writestr(f"gzip/emnist-letters-{name.replace('t10k', 'test')}", content)
    server.offer("emnist", {"gzip.zip": stream.getvalue()})
    data = load_data("emnist-letters")
    np.testing.assert_array_equal(data.images, X.swapaxes(1, 2))
    assert (data.class_names[1], data.class_names[26]) == ("A", "Z")
    with pytest.raises(GlyphlabError, match="lacks emnist-digits-train"):
        load_data("emnist-digits")


def test_usps_labels_and_values(server):
    def line(label):  # Position 2 is left out, as zeros are.
        return f"{label} 1:1 " + " ".join(f"{at}:-1" for at in range(3, 257)) + " \n"

    content = bz2.compress((line(1) + line(10)).encode())
    server.offer("usps", dict.fromkeys(named.USPS_FILES, content))
    data = load_data("usps")
    assert (data.labels.tolist(), data.size) == ([0, 9], (16, 16))
    assert data.images[0, 0, :3].tolist() == [255, 128, 0]


def test_all_of_mnist(full_data, monkeypatch):
    monkeypatch.setenv("GLYPHLAB_DATA", str(full_data("mnist").parent))
    data = load_data("mnist")
    assert (len(data), len(data.test), data.labels[:4].tolist()) == (60_000, 10_000, [5, 0, 4, 1])
