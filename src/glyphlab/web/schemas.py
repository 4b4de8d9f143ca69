"""The JSON that the API takes and gives. OpenAPI's description is made from it."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from glyphlab.reading.options import MOST_GUESSES, MOST_PAD, MOST_SYMBOLS, Finder

Status = Literal["ok", "unsure", "unfamiliar", "blank"]
Box = Annotated[
    tuple[int, int, int, int], Field(description="x, y, width and height in the upright picture")
]
Size = Annotated[tuple[int, int], Field(description="Height and width")]
Row = Annotated[list[float], Field(fail_fast=True)]
Grid = Annotated[list[Row], Field(fail_fast=True)]
Grids = Annotated[list[Grid], Field(fail_fast=True)]


class Pixels(BaseModel):
    model_config = ConfigDict(strict=True, allow_inf_nan=False, extra="forbid")

    images: Row | Grid | Grids | Annotated[list[Grids], Field(fail_fast=True)] = Field(
        description="Flat rows of the model's size, or grids of any one size; or just one of "
        "either. In colour, each pixel is red, green and blue"
    )
    pixel_range: tuple[float, float] | None = Field(
        None, description="Black and white, if the scale is not 0-255, 0-1 or -1 to 1"
    )


class ReadOptions(BaseModel):
    model_config = ConfigDict(extra="forbid")

    guesses: int = Field(1, ge=1, le=MOST_GUESSES, description="How many distinct readings to give")
    length: int | None = Field(None, ge=1, le=MOST_SYMBOLS, description="The number of symbols")
    cells: int | None = Field(None, ge=1, le=MOST_SYMBOLS, description="Cut so many equal windows")
    pad: int | None = Field(None, ge=1, le=MOST_PAD, description="Lead labels with zeros to this")
    names: bool = Field(False, description="Write the classes' display names")
    finder: Finder = Field("auto", description="Writing on paper, or tiles on a background")
    pattern: str | None = Field(None, description="A regular expression for each line")
    table: bool = Field(False, description="Find tables, and read their cells")
    show: bool = Field(False, description="Add the images that the model saw")


class Class(BaseModel):
    label: int | str
    name: str


class Candidate(Class):
    probability: float


class Answer(Class):
    confidence: float
    status: Status
    top: list[Candidate] = Field(description="The three likeliest classes")
    image: str | None = Field(description="With `show`, what the model saw, as a PNG data URL")


class Prediction(Answer):
    file: str | None
    probabilities: list[float] = Field(description="In the order of the classes in /model")


class Predictions(BaseModel):
    predictions: list[Prediction]


class Symbol(Answer):
    box: Box
    line: int


class Guess(BaseModel):
    text: str
    confidence: float


class Line(BaseModel):
    text: str
    image: str = Field(description="The row's picture, as a PNG data URL")


class Cell(Guess):
    status: Status
    reason: str
    box: Box


class Table(BaseModel):
    rows: int
    columns: int
    box: Box
    turn: int = Field(description="By how many degrees clockwise it lies turned in the picture")
    cells: list[list[Cell]]
    csv: str


class Reading(Guess):
    file: str
    size: Size
    status: Status
    reason: str = Field(description="Why the status is not ok")
    symbols: list[Symbol] = []
    skipped: list[Box] = Field(default=[], description="Marks that were taken for no symbol")
    other_guesses: list[Guess] = []
    lines: list[Line] = Field(default=[], description="With `show`, the rows that a row model read")
    tables: list[Table] = Field(default=[], description="With `table`, the tables, largest first")


class Readings(BaseModel):
    readings: list[Reading]


class Saved(Class):
    id: str
    file: str = Field(description="Its path inside the folder of corrections")
    corrections: int = Field(description="How many the folder holds now")


class Removed(BaseModel):
    corrections: int


class Description(BaseModel):
    name: str = Field(description="Of the model's file or folder")
    instance: str = Field(description="It changes when the server is started again")
    reads_rows: bool
    recipe: str | None
    classes: list[Class]
    image_size: Size | None
    colour: bool = Field(description="Whether the classifier takes red, green and blue")
    kind: Literal["strokes", "shapes", "photos", "rows"]
    validation: dict[str, Any] | None
    corrections: int | None = Field(description="How many are saved; null without --collect")
    limits: dict[str, int]
    version: str


class Health(BaseModel):
    status: Literal["ok"] = "ok"


class Refusal(BaseModel):
    detail: str
