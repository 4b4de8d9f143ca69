"""What a request carries, taken within limits. Nothing of it touches the disk."""

import time
from dataclasses import dataclass
from unicodedata import normalize

import anyio
import numpy as np
from PIL import Image
from pydantic import ValidationError
from starlette.datastructures import Headers, UploadFile
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from glyphlab.data.context import LoadContext
from glyphlab.data.dataset import Dataset
from glyphlab.data.formats.arrays import as_array, from_array
from glyphlab.data.formats.picture_sets import open_one
from glyphlab.data.matching import Template
from glyphlab.data.options import LoadOptions, parse_range
from glyphlab.data.rows import MOST_CHARACTERS
from glyphlab.errors import GlyphlabError
from glyphlab.imaging.decode import MAX_PIXELS
from glyphlab.web.schemas import Pixels
from glyphlab.wording import quoted, shown_size

# For one request.
LIMITS = {
    "bytes": 32_000_000,
    "pictures": 100,
    "pixels in pictures": MAX_PIXELS,
    "images in JSON": 1000,
    "values in JSON": 1_000_000,
}

_SECONDS_OF_SILENCE, _SECONDS_IN_ALL = 15, 300  # For one body.
_BYTES_HELD = 8 * LIMITS["bytes"]  # For all requests together. Beyond it, only small ones get in.
_SMALL_BYTES = 500_000
_LONGEST_NAME = 255

Upload = tuple[str, bytes]  # A file's name, which is only ever repeated, and its content.


@dataclass(frozen=True)
class Form:
    pictures: list[Upload]
    fields: dict[str, str]


class _InMemory(MultiPartParser):
    spool_max_size = LIMITS["bytes"]


def _too_many(what: str) -> HTTPException:
    advice = "Send fewer or smaller ones at a time."
    return HTTPException(413, f"The limit is {LIMITS[what]:,} {what} for a request. {advice}")


def _check(what: str, count: int) -> None:
    if count > LIMITS[what]:
        raise _too_many(what)


def media_type(request: Request) -> str:
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()


class Intake:
    """Middleware that bounds the time and the memory that requests' bodies take."""

    def __init__(self, app: ASGIApp) -> None:
        self._app, self._held = app, 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        received, deadline = 0, time.monotonic() + _SECONDS_IN_ALL

        async def receive_within_limits() -> Message:
            nonlocal received
            _check("bytes", int(Headers(scope=scope).get("content-length", 0)))
            try:
                with anyio.fail_after(min(_SECONDS_OF_SILENCE, deadline - time.monotonic())):
                    message = await receive()
            except TimeoutError as error:
                detail = "The upload stalled, or was too slow. Send it again."
                raise HTTPException(408, detail, {"connection": "close"}) from error
            size = len(message.get("body", b""))
            received, self._held = received + size, self._held + size
            _check("bytes", received)  # A chunked body does not say its length beforehand.
            if self._held > _BYTES_HELD and received > _SMALL_BYTES:
                detail = "The server is busy with other large uploads. Send this one again later."
                raise HTTPException(503, detail, {"retry-after": str(_SECONDS_OF_SILENCE)})
            return message

        try:
            await self._app(
                scope, receive_within_limits if scope["type"] == "http" else receive, send
            )
        finally:
            self._held -= received


async def receive_form(request: Request) -> Form:
    """A multipart form with at least one picture."""
    advice = "Upload pictures as multipart/form-data in the field files: curl -F files=@seven.png"
    if media_type(request) != "multipart/form-data":
        raise HTTPException(415, f"The request is {media_type(request) or 'untyped'}. {advice}")
    parser = _InMemory(request.headers, request.stream(), max_files=LIMITS["pictures"])
    try:
        form = await parser.parse()
    except MultiPartException as error:
        if error.message.startswith("Too many files"):
            raise _too_many("pictures") from error
        raise HTTPException(400, f"{error.message} {advice}") from error
    try:
        files = [file for file in form.getlist("files") if isinstance(file, UploadFile)]
        if not files or len(files) < len(form.getlist("files")):
            raise GlyphlabError(f"The field files is missing, or holds text. {advice}")
        return Form(
            [((f.filename or "the picture")[-_LONGEST_NAME:], await f.read()) for f in files],
            {name: value for name, value in form.items() if isinstance(value, str)},
        )
    finally:
        await form.close()


def checked_text(given: str) -> str:
    """A typed label as training will take it: on one line, with single spaces."""
    text = normalize("NFC", " ".join(given.split()))
    if len(text) > MOST_CHARACTERS or not text.isprintable():
        raise GlyphlabError(
            f"{quoted(ascii(text))} cannot be a label. Expected up to {MOST_CHARACTERS} characters "
            "that can be shown."
        )
    return text


def open_pictures(
    pictures: list[Upload], at_least: int | None, channels: int = 1
) -> list[np.ndarray]:
    """`at_least` is as for `open_picture`."""
    opened, pixels = [], 0
    for picture in pictures:
        try:
            opened.append(open_one(picture, at_least, channels))
        except GlyphlabError as error:
            if isinstance(error.__cause__, Image.DecompressionBombError):
                raise HTTPException(413, str(error)) from error
            raise
        pixels += opened[-1].size // channels
        _check("pixels in pictures", pixels)
    return opened


def open_pixels(body: bytes, like: Template) -> Dataset:
    """The images in a JSON body: an object like `Pixels`, or only its list."""
    # Counted as text, since parsed values take many times the room.
    values = body.count(b",") + 1 - 2 * (b'"pixel_range"' in body)
    _check("values in JSON", max(values, body.count(b"[")))
    if body.lstrip().startswith(b"["):
        body = b'{"images":%b}' % body
    spec = like.convention.spec
    d = spec.values
    expected = f'Expected {{"images": [...]}}, each a row of {d} numbers or a grid of rows.'
    if body.count(b":") > len(Pixels.model_fields):  # Objects take more room still.
        raise GlyphlabError(f"The body has fields besides images and pixel_range. {expected}")
    try:
        given = Pixels.model_validate_json(body)
    except ValidationError as error:
        # Of the forms that the images may take, the one that got furthest is the one meant.
        fault = max(error.errors(include_input=False), key=lambda fault: len(fault["loc"]))
        field, *path = fault["loc"] or ["The body"]
        place = "".join(f"[{at}]" for at in path if isinstance(at, int))
        raise GlyphlabError(f"{str(field)[:40]}{place}: {fault['msg']}. {expected}") from error
    array = as_array(given.images, "images")
    lengths = [one.height * one.width * channels for one in like.specs for channels in (1, 3)]
    fits = array.shape == spec.size or array.shape[-1] in lengths
    if not array.size or not (array.ndim > 2 or fits):
        raise GlyphlabError(f"images has the shape {shown_size(array.shape)}. {expected}")
    scale = given.pixel_range and parse_range(given.pixel_range)
    context = LoadContext(LoadOptions(pixel_range=scale), spec, like, channels=spec.channels)
    data = from_array(array, "images", context)
    _check("images in JSON", len(data))
    return data
