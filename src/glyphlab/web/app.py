"""The routes."""

import os
from collections.abc import Callable, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any, TypeVar

from anyio import CapacityLimiter, to_thread
from fastapi import FastAPI, HTTPException, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.requests import ClientDisconnect

from glyphlab import cores
from glyphlab.errors import GlyphlabError
from glyphlab.inference import Model, load_model
from glyphlab.version import __version__
from glyphlab.web import schemas
from glyphlab.web.answers import Answerer
from glyphlab.web.collection import CannotStore, Collection
from glyphlab.web.guard import Guard, Hosts
from glyphlab.web.uploads import LIMITS, Form, Intake, media_type, receive_form
from glyphlab.wording import listed, quoted

T = TypeVar("T")

_PAGE_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript"}
_PICTURES = {"type": "array", "items": {"type": "string", "format": "binary"}}
_REFUSALS: dict[int | str, dict[str, Any]] = {
    413: {"model": schemas.Refusal, "description": "Past one of the limits in /model"},
    422: {"model": schemas.Refusal, "description": "A bad picture or option, with the reason"},
}


def create_app(
    model: Model | str | os.PathLike[str] = "digits",
    *,
    collect: str | os.PathLike[str] | None = None,
    hosts: Sequence[str] = (),
    any_address: bool = False,
) -> FastAPI:
    """The ASGI application. It answers to loopback's names, `hosts`, and maybe `any_address`."""
    known, loaded = Hosts(hosts, any_address), load_model(model)
    answerer = Answerer(loaded)
    answerer.warm_up()
    by_label = {str(own.label): own for own in answerer.classes}
    collection = None if collect is None else Collection(Path(collect), list(by_label))
    # More threads than cores would be no faster, and each may hold a large picture.
    threads = CapacityLimiter(cores.count())

    async def work(function: Callable[..., T], *arguments: Any) -> T:
        return await to_thread.run_sync(function, *arguments, limiter=threads)

    # FastAPI's own documentation pages would load scripts from other sites.
    app = FastAPI(title="glyphlab", version=__version__, docs_url=None, redoc_url=None)
    app.add_middleware(Intake)
    app.add_middleware(Guard, hosts=known)
    for kind in (GlyphlabError, RequestValidationError, ClientDisconnect):
        app.add_exception_handler(kind, _refuse)

    @app.get("/health")
    async def health() -> schemas.Health:
        return schemas.Health()

    @app.get("/model")
    def describe() -> schemas.Description:
        """The model's classes and scores, and the limits on a request."""
        return schemas.Description(
            recipe=loaded.manifest.get("recipe"),
            classes=answerer.classes,
            image_size=loaded.image_size if loaded.classifies else None,
            kind=loaded.convention.kind if loaded.classifies else "rows",
            validation=loaded.manifest.get("validation"),
            corrections=None if collection is None else len(collection),
            limits={name.lower().replace(" ", "_"): most for name, most in LIMITS.items()},
            version=__version__,
        )

    @app.post("/predict", responses=_REFUSALS, openapi_extra=_body(schemas.Pixels))
    async def predict(request: Request, show: bool = False) -> schemas.Predictions:
        """Label pictures of one symbol each, or rows of pixels."""
        if media_type(request) == "application/json":
            return await work(answerer.predict_pixels, await request.body(), show)
        return await work(answerer.predict_pictures, (await receive_form(request)).pictures, show)

    @app.post("/read", responses=_REFUSALS, openapi_extra=_body())
    async def read(
        request: Request, options: Annotated[schemas.ReadOptions, Query()]
    ) -> schemas.Readings:
        """Read pictures that hold a row of symbols, or several rows."""
        return await work(answerer.read, (await receive_form(request)).pictures, options)

    def collecting() -> Collection:
        if collection is None:
            raise HTTPException(404, "To save corrections, start the server with --collect DIR.")
        return collection

    def save(folder: Collection, form: Form, prepared: bool) -> schemas.Saved:
        if (label := form.fields.get("label", "")) not in by_label:
            raise GlyphlabError(
                f"The field label is {quoted(label)}. Expected one of {listed(by_label, 10)}."
            )
        if len(form.pictures) > 1:
            raise GlyphlabError(f"A correction is one picture, not {len(form.pictures)}.")
        images = (answerer.as_they_are if prepared else answerer.prepare)(form.pictures)
        if loaded.classifier.judge(images).status[0] == "blank":
            raise GlyphlabError(f"{form.pictures[0][0]} is blank, so there is nothing to learn.")
        key, file = folder.add(images[0], label)
        return schemas.Saved(
            **by_label[label].model_dump(), id=key, file=file, corrections=len(folder)
        )

    @app.post("/corrections", status_code=201, responses=_REFUSALS, openapi_extra=_body(label=True))
    async def correct(request: Request, prepared: bool = False) -> schemas.Saved:
        """With --collect, save a picture of one symbol under its right label.

        With `prepared`, it is an `image` that this server gave, and is saved unchanged.
        """
        return await work(save, collecting(), await receive_form(request), prepared)

    @app.delete("/corrections/{id}", responses={422: _REFUSALS[422]})
    def take_back(id: str) -> schemas.Removed:
        """Remove a correction."""
        if not collecting().remove(id):
            raise HTTPException(404, f"There is no correction with the id {quoted(id)}.")
        return schemas.Removed(corrections=len(collecting()))

    _add_page(app)
    return app


def _add_page(app: FastAPI) -> None:
    def add(name: str, content: bytes, kind: str) -> None:
        async def send(request: Request) -> Response:
            return Response(content, media_type=kind)

        app.add_route("/" + name.removesuffix("index.html"), send, include_in_schema=False)

    for file in (files("glyphlab.web") / "page").iterdir():
        if kind := _PAGE_TYPES.get(file.name.rpartition(".")[2]):
            add(file.name, file.read_bytes(), kind)


def _body(json: type[schemas.Pixels] | None = None, label: bool = False) -> dict[str, Any]:
    """OpenAPI for a body that the route takes apart itself, so as to stop at the limits."""
    fields = {"files": _PICTURES} | ({"label": {"type": "string"}} if label else {})
    form = {"type": "object", "properties": fields, "required": list(fields)}
    content = {"multipart/form-data": {"schema": form}}
    if json:
        content["application/json"] = {"schema": json.model_json_schema()}
    return {"requestBody": {"required": True, "content": content}}


async def _refuse(request: Request, error: Exception) -> Response:
    detail = str(error)
    if isinstance(error, RequestValidationError):
        detail = " ".join(f"{fault['loc'][-1]}: {fault['msg']}." for fault in error.errors())
    return JSONResponse({"detail": detail}, 507 if isinstance(error, CannotStore) else 422)
