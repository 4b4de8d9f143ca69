import asyncio
import socket
import sys
from http.client import HTTPConnection
from urllib.parse import urlsplit

import httpx2
import pytest

from glyphlab.web import uploads
from glyphlab.web.app import create_app
from glyphlab.web.server import _listen
from glyphlab.web.uploads import LIMITS


def test_the_command_serves_digits_on_loopback_within_limits(serving, upload, digits):
    with serving() as address, httpx2.Client(base_url=address, trust_env=False, timeout=60) as web:
        assert address.startswith("http://127.0.0.1:")
        (answer,) = web.post("/predict", files=upload(digits[2][0])).json()["predictions"]
        assert answer["label"] == digits[3][0]

        def announce(length):
            connection = HTTPConnection(urlsplit(address).netloc, timeout=60)
            headers = {"content-type": "application/json", "content-length": length}
            connection.request("POST", "/predict", b"[", headers)
            return connection

        too_long = announce(LIMITS["bytes"] + 1)
        assert too_long.getresponse().status == 413  # Without waiting for the body.
        too_long.close()
        announce(100).close()  # A client that leaves half way puts no traceback in the log.
        unannounced = (b" " * 10**6 for _ in range(LIMITS["bytes"] // 10**6 + 1))
        kind = {"content-type": "application/json"}
        assert web.post("/predict", content=unannounced, headers=kind).status_code == 413


def test_stalled_uploads_are_bounded_and_dropped(monkeypatch, model):
    monkeypatch.setattr(uploads, "_SECONDS_OF_SILENCE", 0.5)
    monkeypatch.setattr(uploads, "_BYTES_HELD", 2_500_000)
    transport = httpx2.ASGITransport(create_app(model))

    async def post(size, stall):
        async def body():
            yield b" " * size + b"[0" + b",0" * 783 + b"]"
            await asyncio.sleep(stall)

        async with httpx2.AsyncClient(transport=transport, base_url="http://localhost") as web:
            kind = {"content-type": "application/json"}
            return (await web.post("/predict", content=body(), headers=kind)).status_code

    async def statuses():
        crowd = await asyncio.gather(*(post(10**6, 999) for _ in range(3)), post(100, 0))
        return [*crowd, await post(2 * 10**6, 0)]

    assert asyncio.run(statuses()) == [408, 408, 503, 200, 200]


def test_answers_are_sent_without_delay():
    with (
        _listen("127.0.0.1", 0) as listener,
        socket.create_connection(listener.getsockname()),
        listener.accept()[0] as accepted,
    ):
        assert accepted.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


def test_a_taken_port_is_a_plain_error(command):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        status, _, error = command("serve", "--port", taken.getsockname()[1])
    assert status == 2
    assert "Choose another --port" in error


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (("--port", 70000), "0 to 65535"),
        (("--host", ""), "--host is empty"),
        (("digit", "--port", 0), "Did you mean digits"),
    ],
)
def test_mistakes_in_the_call(command, arguments, reason):
    status, _, error = command("serve", *arguments)
    assert status == 2
    assert reason in error


def test_a_missing_extra_says_how_to_install_it(command, monkeypatch):
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    assert 'pip install ".[serve]"' in command("serve")[2]
