"""Options and output that several commands share."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from glyphlab.results.runs import Run


def option(*names: str, metavar: str, text: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=text, show_default=False)


Data = Annotated[
    list[str], typer.Argument(metavar="DATA...", help="Files, folders or named sets, to be merged.")
]
ModelFile = Annotated[
    Path, typer.Argument(metavar="MODEL", help="A model.onnx, its folder, or digits.")
]
Out = Annotated[
    Path | None,
    option("--out", metavar="DIR", text="Where to save; by default, under glyphlab-runs/."),
]
Groups = Annotated[
    str | None,
    option(
        "--groups",
        metavar="NAME|FILE|none",
        text="Related images, such as one writer's: a column, or a file with a value for each "
        "image. With none, even near-duplicates count as unrelated.",
    ),
]
Like = Annotated[
    Path | None,
    option("--like", metavar="FILE", text="A sample submission to take the header and ids from."),
]
Seed = Annotated[int, typer.Option(metavar="N", help="The same seed gives the same result.")]
Jobs = Annotated[int | None, option("--jobs", metavar="N", text="Threads; by default, all cores.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
NoReport = Annotated[bool, typer.Option("--no-report", help="Do not write report.html.")]
Positive = Annotated[
    str | None, option("--positive", metavar="LABEL", text="Learn this label against all others.")
]
CheckLabels = Annotated[
    bool,
    typer.Option(
        "--check-labels", help="Cross-validate, to look for wrong labels among all the images."
    ),
]


@contextmanager
def run_folder(out: Path | None, command: str) -> Iterator[Path]:
    """`out`, or a new folder that is removed again if the run leaves nothing in it."""
    from glyphlab.results.runs import new_folder

    folder = out or new_folder(command)
    try:
        yield folder
    finally:
        if out is None:
            with suppress(OSError):
                folder.rmdir()
                folder.parent.rmdir()


def show(run: "Run", as_json: bool) -> None:
    print(run.to_json() if as_json else run)
