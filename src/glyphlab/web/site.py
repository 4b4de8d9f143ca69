"""What the applications of `serve` and `review` share: the guards, the refusals and the page."""

from collections.abc import Sequence
from importlib.resources import files

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect

from glyphlab.errors import GlyphlabError
from glyphlab.version import __version__
from glyphlab.web.guard import Guard, Hosts, origin_of
from glyphlab.web.uploads import Intake

_TYPES = {"css": "text/css", "js": "text/javascript"}


class CannotStore(GlyphlabError):
    """The folder is at fault, not the request."""


def new_app(
    page: str, hosts: Sequence[str], any_address: bool, origins: Sequence[str] = ()
) -> FastAPI:
    """It answers to loopback's names, `hosts`, and maybe `any_address`; at /, with `page`."""
    origins = list(map(origin_of, origins))
    # FastAPI's own documentation pages would load scripts from other sites.
    app = FastAPI(title="glyphlab", version=__version__, docs_url=None, redoc_url=None)
    app.add_middleware(Intake)
    if origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=origins,
            allow_methods=["GET", "POST", "DELETE"],
            allow_private_network=True,
        )
    app.add_middleware(Guard, hosts=Hosts(hosts, any_address), origins=origins)
    for kind in (GlyphlabError, RequestValidationError, ClientDisconnect):
        app.add_exception_handler(kind, _refuse)
    folder = files("glyphlab.web") / "page"
    _add_file(app, "/", (folder / page).read_bytes(), "text/html")
    for file in folder.iterdir():
        if media_type := _TYPES.get(file.name.rpartition(".")[2]):
            _add_file(app, f"/{file.name}", file.read_bytes(), media_type)
    return app


def _add_file(app: FastAPI, path: str, content: bytes, media_type: str) -> None:
    async def send(request: Request) -> Response:
        return Response(content, media_type=media_type)

    app.add_route(path, send, include_in_schema=False)


async def _refuse(request: Request, error: Exception) -> Response:
    detail = str(error)
    if isinstance(error, RequestValidationError):
        detail = " ".join(f"{fault['loc'][-1]}: {fault['msg']}." for fault in error.errors())
    return JSONResponse({"detail": detail}, 507 if isinstance(error, CannotStore) else 422)
