"""Keeping other sites' pages away from the server."""

import re
from collections.abc import Collection, Iterable
from ipaddress import ip_address

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from glyphlab.errors import GlyphlabError
from glyphlab.wording import quoted

_HOST = re.compile(r"(?:([\w.-]+)|\[([0-9a-f:.]+)\])(?::[0-9]+)?", re.ASCII)
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_USUAL_PORTS = {"http": ":80", "https": ":443"}
_POLICY = b"default-src 'self'; img-src 'self' data: blob:; base-uri 'none'; frame-ancestors 'none'"
_HEADERS = [
    (b"content-security-policy", _POLICY),
    (b"x-content-type-options", b"nosniff"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"cache-control", b"no-cache"),  # Tomorrow, this port may serve another model.
]


class Hosts:
    """The names under which the server answers: loopback's, `names`, and maybe any IP address.

    A site can point its own name at this computer, and its pages then count as the server's own.
    They still send that name as Host. An address cannot be borrowed in this way.
    """

    def __init__(self, names: Iterable[str], any_address: bool) -> None:
        self._any_address, self._names = any_address, set(_LOOPBACK)
        for given in names:
            if (name := given if _is_address(given) else _name_in(given)) is None:
                raise GlyphlabError(
                    f"--allow-host is a name such as digits.example.org, not {quoted(given)}."
                )
            self._names.add(name.lower())

    def __contains__(self, header: str) -> bool:
        name = _name_in(header)
        return name is not None and (
            name in self._names or (self._any_address and _is_address(name))
        )


def origin_of(url: str) -> str:
    """A site's address as browsers send it in the header Origin."""
    scheme, _, rest = url.lower().partition("://")
    host = rest.removesuffix("/")
    if scheme not in _USUAL_PORTS or not _name_in(host):
        raise GlyphlabError(
            "--allow-origin is one site's address with no path, such as https://example.org or "
            f"http://localhost:3000, not {quoted(url)}."
        )
    return f"{scheme}://{host.removesuffix(_USUAL_PORTS[scheme])}"


class Guard:
    """Middleware that refuses unknown host names, and what pages of unknown `origins` send."""

    def __init__(self, app: ASGIApp, hosts: Hosts, origins: Collection[str]) -> None:
        self._app, self._hosts, self._origins = app, hosts, origins

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        objection = scope["type"] == "http" and self._objection(scope)
        app = JSONResponse({"detail": objection}, 403) if objection else self._app
        await app(scope, receive, send_guarded)

    def _objection(self, scope: Scope) -> str | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        if host not in self._hosts:
            return (
                f"This server does not answer to the name {quoted(host)}. Use the address that it "
                "showed on starting, or start it with --allow-host and that name."
            )
        # Browsers add these headers and let no page change them. Other programs send neither.
        own = headers.get("origin") in (None, f"http://{host}", f"https://{host}")
        own &= headers.get("sec-fetch-site") in (None, "same-origin", "none")
        if own or headers.get("origin") in self._origins or scope["method"] in ("GET", "HEAD"):
            return None
        return (
            "This request comes from another site's page. Only the server's own may post, and "
            "those that glyphlab serve is given as --allow-origin."
        )


def _name_in(header: str) -> str | None:
    match = _HOST.fullmatch(header.lower())
    return match and (match[1] or match[2])


def _is_address(name: str) -> bool:
    try:
        ip_address(name)
    except ValueError:
        return False
    return True
