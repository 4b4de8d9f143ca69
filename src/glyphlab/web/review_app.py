"""The routes of `glyphlab review`. They are its page's own, and no API for other programs."""

import hashlib
import os
import secrets
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated, Any

from fastapi import FastAPI, HTTPException, Query, Response
from pydantic import BaseModel, Field

from glyphlab.data.picture_inputs import pixels_of
from glyphlab.errors import GlyphlabError
from glyphlab.progress import printable
from glyphlab.reviewing.decisions import Decision, State
from glyphlab.reviewing.session import Picture, Review
from glyphlab.reviewing.training import Training
from glyphlab.web.previews import LONGEST_SIDE, preview
from glyphlab.web.site import CannotStore, new_app
from glyphlab.web.uploads import checked_text
from glyphlab.wording import quoted

_MOST_AT_ONCE = 200


class Wanted(BaseModel):
    count: int = Field(ge=1, le=_MOST_AT_ONCE)
    holding: list[str] = []


class Decided(BaseModel):
    file: str
    was: str | None
    label: str | None
    state: State


class Batch(BaseModel):
    """`folder` is the id in /state: by tomorrow, this port may serve another."""

    folder: str
    decisions: list[Decided] = Field(max_length=_MOST_AT_ONCE)


def create_app(review: Review, hosts: Sequence[str] = (), any_address: bool = False) -> FastAPI:
    app, folder = new_app("review.html", hosts, any_address), review.folder
    identity = hashlib.sha256(os.fsencode(folder.path)).hexdigest()[:16]
    instance = secrets.token_hex(8)

    def place(file: str) -> int:
        if file not in folder.places:
            raise HTTPException(404, f"The folder has no picture {quoted(file)}.")
        return folder.places[file]

    def decision(given: Decided) -> Decision:
        label = given.label
        if label is not None and label != given.was:
            label = checked_text(label)
        if given.state == "confirmed" and (label is None or not (label or folder.rows)):
            raise GlyphlabError(f"{given.file} needs a label.")
        return Decision(place(given.file), given.was, label, given.state)

    @app.get("/state")
    def state() -> dict[str, Any]:
        with _storing():
            counts, classes = review.counts(), review.classes()
        return {
            "instance": instance,
            "folder": identity,
            "name": printable(folder.path.name),
            "rows": folder.rows,
            "model": review.name and printable(review.name),
            "classes": classes,
            "counts": counts,
            "failure": review.proposals.failure,
            "training": review.training and _described(review.training),
        }

    @app.post("/next")
    def next_pictures(wanted: Wanted) -> list[Picture]:
        held = [folder.places[file] for file in wanted.holding if file in folder.places]
        with _storing():
            return review.next(wanted.count, held)

    @app.post("/decisions")
    def decide(batch: Batch) -> list[Picture]:
        """Gives the pictures that were left alone, since their labels had changed elsewhere."""
        if batch.folder != identity:
            raise HTTPException(409, "The server is reviewing another folder.")
        decisions = list(map(decision, batch.decisions))
        with _storing():
            return review.decide(decisions)

    @app.delete("/skips", status_code=204)
    def reopen() -> None:
        with _storing():
            review.reopen_skipped()

    @app.get("/picture")
    def picture(
        file: str, side: Annotated[int, Query(ge=1, le=LONGEST_SIDE)] = LONGEST_SIDE
    ) -> Response:
        content, media_type = preview(pixels_of(folder.pictures[place(file)], 3, side), side)
        return Response(content, media_type=media_type)

    @app.get("/readings.csv")
    def readings() -> Response:
        headers = {"content-disposition": "attachment"}
        return Response(review.readings().encode(errors="replace"), 200, headers, "text/csv")

    @app.post("/training", status_code=204)
    def train() -> None:
        review.train()

    @app.delete("/training", status_code=204)
    def stop() -> None:
        if review.training:
            review.training.stop()

    return app


def _described(training: Training) -> dict[str, Any]:
    outcome = training.outcome
    return {
        "running": training.running,
        "seconds": round(time.monotonic() - training.began),
        "doing": training.doing,
        "error": training.error,
        "outcome": outcome and {**vars(outcome), "better": outcome.better},
    }


@contextmanager
def _storing() -> Iterator[None]:
    """The page keeps such a decision and sends it again, as when a spreadsheet holds the list."""
    try:
        yield
    except GlyphlabError as error:
        raise CannotStore(str(error)) from error
