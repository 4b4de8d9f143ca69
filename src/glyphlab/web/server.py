"""The two commands that listen for requests."""

import errno
import logging
import socket
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from ipaddress import ip_address
from typing import Annotated, Any

from glyphlab import cores, options, progress
from glyphlab.errors import GlyphlabError, require
from glyphlab.inference import Model, load_model
from glyphlab.options import Option, PathName, command
from glyphlab.wording import counted

_SECONDS_TO_FINISH = 5  # After Ctrl-C, for the requests that are under way.

Host = Annotated[
    str, Option("Where to listen. 0.0.0.0 lets in other devices, unchecked.", "ADDRESS")
]
Port = Annotated[int, Option("0 takes any free port.", "N")]
AllowHosts = Annotated[
    Sequence[str],
    Option("Answer to this host name too, as a proxy's.", "NAME...", ("--allow-host",)),
]


@command
def serve(
    model: Annotated[Model | PathName, options.MODEL] = "digits",
    *,
    host: Host = "127.0.0.1",
    port: Port = 8000,
    collect: Annotated[PathName | None, Option("Save corrections here.", "DIR")] = None,
    allow_hosts: AllowHosts = (),
    allow_origins: Annotated[
        Sequence[str], Option("Let this site's pages call the API.", "URL...", ("--allow-origin",))
    ] = (),
    jobs: options.Jobs = None,
    verbose: bool = True,
) -> None:
    """Serve a page to draw on, and an HTTP API."""
    with progress.shown(verbose), cores.limit(jobs), _listening(host, port, allow_hosts) as server:
        from glyphlab.web.app import create_app

        access: dict[str, Any] = {"hosts": server.names, "any_address": server.everywhere}
        app = create_app(model, collect=collect, origins=allow_origins, **access)
        progress.note(f"Serving {model} at {server.url} (Ctrl-C stops it)")
        if collect is not None:
            how = f"{collect} --from {model}" if load_model(model).rows else f"DATA {collect}"
            progress.note(f"Corrections go to {collect}. To learn them: glyphlab train {how}")
        server.run(app)


@command
def review(
    model: Annotated[
        Model | PathName | None,
        Option("What proposes labels: a model.onnx, its folder, or digits.", "[MODEL]", (), True),
    ] = None,
    folder: Annotated[
        PathName | None, Option("The pictures. Labels go to its labels.csv.", "DIR", argument=True)
    ] = None,
    *,
    rows: Annotated[
        bool | None, Option("Whether the pictures show rows; by default, as they look.")
    ] = None,
    pattern: options.Pattern = None,
    labels: Annotated[
        PathName | None,
        Option("Where there is no labels.csv yet, the labels to start from.", "FILE|names|none"),
    ] = None,
    budget: Annotated[
        str | float | None, Option("How long Train may take to learn rows, such as 2m.", "TIME")
    ] = None,
    host: Host = "127.0.0.1",
    port: Port = 8000,
    allow_hosts: AllowHosts = (),
    jobs: options.Jobs = None,
    verbose: bool = True,
) -> None:
    """Check and label a folder of pictures in a browser, and train on the labels."""
    if folder is None:
        model, folder = None, None if isinstance(model, Model) else model
    if folder is None:
        raise GlyphlabError("Name the folder of pictures: glyphlab review [MODEL] DIR")
    with progress.shown(verbose), cores.limit(jobs), _listening(host, port, allow_hosts) as server:
        from glyphlab.reviewing.folder import LIST, Folder
        from glyphlab.reviewing.session import Review, Settings
        from glyphlab.training.durations import parse_seconds

        seconds = None if budget is None else parse_seconds(budget)
        loaded = None if model is None else load_model(model)
        found = Folder.open(folder, loaded, rows, labels)
        with closing(Review(found, loaded, Settings(model, pattern, seconds))) as session:
            from glyphlab.web.review_app import create_app

            app = create_app(session, server.names, server.everywhere)
            what = counted(len(found.files), "picture")
            progress.note(f"Reviewing {what} at {server.url} (Ctrl-C stops it)")
            if rows is None:
                kind, other = ("rows", "--no-rows") if found.rows else ("single symbols", "--rows")
                progress.note(f"They are taken for {kind}; if they are not, give {other}.")
            progress.note(f"Each decision is saved at once, in {found.path / LIST}")
            server.run(app)


@dataclass(frozen=True)
class _Server:
    """It answers to the host `names`, and if it listens `everywhere`, to any address."""

    listener: socket.socket
    names: list[str]
    everywhere: bool

    @property
    def url(self) -> str:
        name = self.names[0]
        return f"http://{f'[{name}]' if ':' in name else name}:{self.listener.getsockname()[1]}/"

    def run(self, app: Any) -> None:
        import uvicorn

        if not ip_address(self.listener.getsockname()[0]).is_loopback:
            progress.note("There is no password: whoever can reach this computer can use it.")
        logging.getLogger("python_multipart").setLevel(logging.ERROR)  # The client is told.
        config = uvicorn.Config(
            app, log_level="error", ws="none", timeout_graceful_shutdown=_SECONDS_TO_FINISH
        )
        with progress.shown(False), suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([self.listener])


@contextmanager
def _listening(host: str, port: int, allowed: Sequence[str]) -> Iterator[_Server]:
    for module in ("fastapi", "python_multipart", "uvicorn"):
        require(module, "serve", "Serving a page")
    with _listen(host, port) as listener:
        everywhere = ip_address(listener.getsockname()[0]).is_unspecified
        own = socket.gethostname()
        names = [own, f"{own}.local"] if everywhere else [host]
        yield _Server(listener, [*names, *allowed], everywhere)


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
