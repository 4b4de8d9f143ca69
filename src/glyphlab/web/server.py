"""Listening for requests."""

import errno
import logging
import socket
from collections.abc import Sequence
from contextlib import suppress
from ipaddress import ip_address
from typing import Annotated

from glyphlab import cores, options, progress
from glyphlab.errors import GlyphlabError, require
from glyphlab.inference import Model
from glyphlab.options import Option, command

_SECONDS_TO_FINISH = 5  # After Ctrl-C, for the requests that are under way.


@command
def serve(
    model: Annotated[Model | options.PathName, options.MODEL] = "digits",
    *,
    host: Annotated[
        str, Option("Where to listen. 0.0.0.0 lets in other devices, unchecked.", "ADDRESS")
    ] = "127.0.0.1",
    port: Annotated[int, Option("0 takes any free port.", "N")] = 8000,
    collect: Annotated[
        options.PathName | None, Option("Save corrections here, in class folders.", "DIR")
    ] = None,
    allow_hosts: Annotated[
        Sequence[str],
        Option("Answer to this host name too, as a proxy's.", "NAME...", ("--allow-host",)),
    ] = (),
    jobs: options.Jobs = None,
    verbose: bool = True,
) -> None:
    """Serve a page to draw on, and an HTTP API."""
    for module in ("fastapi", "python_multipart", "uvicorn"):
        require(module, "serve", "glyphlab serve")
    import uvicorn

    from glyphlab.web.app import create_app

    with progress.shown(verbose), cores.limit(jobs), _listen(host, port) as listener:
        address, port = listener.getsockname()[:2]
        public, everywhere = not ip_address(address).is_loopback, ip_address(address).is_unspecified
        names = [host, *allow_hosts]
        if everywhere:
            own = socket.gethostname()
            names[:1] = own, f"{own}.local"
        app = create_app(model, collect=collect, hosts=names, any_address=everywhere)
        shown = f"[{names[0]}]" if ":" in names[0] else names[0]
        progress.note(f"Serving {model} at http://{shown}:{port}/ (Ctrl-C stops it)")
        if collect is not None:
            progress.note(
                f"Corrections go to {collect}. To learn them: glyphlab train DATA {collect}"
            )
        if public:
            progress.note("There is no password: whoever can reach this computer can use it.")
        logging.getLogger("python_multipart").setLevel(logging.ERROR)  # The client is told.
        config = uvicorn.Config(
            app, log_level="error", ws="none", timeout_graceful_shutdown=_SECONDS_TO_FINISH
        )
        with progress.shown(False), suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    """Bound here, since uvicorn would end the process over a port that is taken."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    if not 0 <= port < 2**16:
        raise GlyphlabError(f"--port is a number from 0 to 65535, not {port}.")
    if not host:  # Python would take that for every address.
        raise GlyphlabError("--host is empty. Give an address of this computer, or 0.0.0.0.")
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        advice = "Give an address of this computer as --host, or 0.0.0.0 for all of them."
        if error.errno in (errno.EADDRINUSE, errno.EACCES):
            advice = "Choose another --port; 0 takes any free one."
        reason = str(error.strerror).partition(" (while")[0]
        raise GlyphlabError(f"Cannot listen on {host}, port {port}: {reason}. {advice}") from error
    # asyncio sets this only on sockets that it made. Without it, each answer waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
