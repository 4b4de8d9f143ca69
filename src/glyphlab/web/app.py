"""The routes of `glyphlab serve`."""

import os
import secrets
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any, TypeVar

from anyio import CapacityLimiter, to_thread
from fastapi import FastAPI, HTTPException, Query, Request, Response

from glyphlab import cores
from glyphlab.errors import GlyphlabError
from glyphlab.inference import Model, load_model
from glyphlab.progress import printable
from glyphlab.version import __version__
from glyphlab.web import schemas
from glyphlab.web.answers import Answerer
from glyphlab.web.collection import Collection
from glyphlab.web.site import new_app
from glyphlab.web.uploads import LIMITS, Form, checked_text, media_type, receive_form
from glyphlab.wording import listed, quoted

T = TypeVar("T")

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
    origins: Sequence[str] = (),
) -> FastAPI:
    """The ASGI application. `hosts`, `any_address` and `origins` are as for `new_app`."""
    app, loaded = new_app("draw.html", hosts, any_address, origins), load_model(model)
    answerer, instance = Answerer(loaded), secrets.token_hex(8)
    answerer.warm_up()
    by_label = {str(own.label): own for own in answerer.classes if loaded.classifies}
    collection = None if collect is None else Collection(Path(collect), list(by_label))
    # More threads than cores would be no faster, and each may hold a large picture.
    threads = CapacityLimiter(cores.count())

    async def work(function: Callable[..., T], *arguments: Any) -> T:
        return await to_thread.run_sync(function, *arguments, limiter=threads)

    @app.get("/health")
    async def health() -> schemas.Health:
        return schemas.Health()

    @app.get("/model")
    def describe() -> schemas.Description:
        """The model's classes and scores, and the limits on a request."""
        return schemas.Description(
            name=_name_of(model),
            instance=instance,
            reads_rows=loaded.rows is not None,
            recipe=loaded.manifest.get("recipe"),
            classes=answerer.classes,
            image_size=loaded.image_size if loaded.classifies else None,
            colour=loaded.classifies and loaded.convention.channels == 3,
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

    @app.post("/preview", include_in_schema=False)
    async def preview(request: Request) -> Response:
        content, kind = await work(answerer.preview, (await receive_form(request)).pictures)
        return Response(content, media_type=kind)

    def collecting() -> Collection:
        if collection is None:
            raise HTTPException(404, "To save corrections, start the server with --collect DIR.")
        return collection

    def save_symbol(folder: Collection, form: Form, prepared: bool) -> dict[str, Any]:
        if (label := form.fields.get("label", "")) not in by_label:
            expected = f"one of {listed(by_label, 10)}" if by_label else "the field text instead"
            raise GlyphlabError(f"The field label is {quoted(label)}. Expected {expected}.")
        images = (answerer.as_they_are if prepared else answerer.prepare)(form.pictures)
        if loaded.classifier.judge(images).status[0] == "blank":
            raise GlyphlabError(f"{form.pictures[0][0]} is blank, so there is nothing to learn.")
        key, file = folder.add(images[0], label, is_row=False)
        return {**by_label[label].model_dump(), "id": key, "file": file}

    def save_row(folder: Collection, form: Form) -> dict[str, Any]:
        if not loaded.rows:
            raise GlyphlabError("This model learns single symbols. Give the field label, not text.")
        text = checked_text(form.fields["text"])
        key, file = folder.add(answerer.row(form.pictures[0]), text, is_row=True)
        return {"label": text, "name": text, "id": key, "file": file}

    def save(folder: Collection, form: Form, prepared: bool) -> schemas.Saved:
        if len(form.pictures) > 1:
            raise GlyphlabError(f"A correction is one picture, not {len(form.pictures)}.")
        is_row = "text" in form.fields and "label" not in form.fields
        saved = save_row(folder, form) if is_row else save_symbol(folder, form, prepared)
        return schemas.Saved(**saved, corrections=len(folder))

    @app.post("/corrections", status_code=201, responses=_REFUSALS, openapi_extra=_body(label=True))
    async def correct(request: Request, prepared: bool = False) -> schemas.Saved:
        """With --collect, save a picture: of one symbol with its `label`, or a row with its `text`.

        With `prepared`, it is a symbol's `image` that this server gave, and is saved unchanged.
        """
        return await work(save, collecting(), await receive_form(request), prepared)

    @app.delete("/corrections/{id}", responses={422: _REFUSALS[422]})
    def take_back(id: str) -> schemas.Removed:
        """Remove a correction."""
        if not collecting().remove(id):
            raise HTTPException(404, f"There is no correction with the id {quoted(id)}.")
        return schemas.Removed(corrections=len(collecting()))

    return app


def _name_of(model: Model | str | os.PathLike[str]) -> str:
    """Without the folders above it, which are no business of other devices."""
    if isinstance(model, Model):
        return str(model.manifest.get("recipe"))
    path = Path(model).absolute()
    return printable(path.parent.name if path.name == "model.onnx" else path.name)


def _body(json: type[schemas.Pixels] | None = None, label: bool = False) -> dict[str, Any]:
    """OpenAPI for a body that the route takes apart itself, so as to stop at the limits."""
    fields = {"files": _PICTURES} | {
        name: {"type": "string"} for name in ("label", "text") if label
    }
    form = {"type": "object", "properties": fields, "required": ["files"]}
    content = {"multipart/form-data": {"schema": form}}
    if json:
        content["application/json"] = {"schema": json.model_json_schema()}
    return {"requestBody": {"required": True, "content": content}}
