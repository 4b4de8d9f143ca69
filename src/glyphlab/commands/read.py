"""Read pictures of several symbols with a saved model."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated, Any

from glyphlab import cores, progress
from glyphlab.data.labels.texts import texts_of
from glyphlab.data.picture_inputs import gather, pixels_of
from glyphlab.errors import GlyphlabError
from glyphlab.files import check_output
from glyphlab.inference import Model, load_model
from glyphlab.options import (
    MODEL,
    Force,
    Jobs,
    Names,
    Option,
    Output,
    PathName,
    Pattern,
    Show,
    command,
)
from glyphlab.reading.labelled import names_if_texts, note_doubts, score_labelled
from glyphlab.reading.options import Finder, ReadOptions
from glyphlab.reading.recognizer import read_all
from glyphlab.reading.results import Reading
from glyphlab.reading.tables.spreadsheets import KIND, Spreadsheets, output_paths
from glyphlab.reading.transcripts import Transcripts
from glyphlab.results.outputs import show_images
from glyphlab.wording import counted, listed


@command
def read(
    model: Annotated[Model | PathName, MODEL],
    pictures: Annotated[Any, Option("Pictures, folders of them, or arrays of strips.", "INPUT...")],
    *,
    table: Annotated[
        bool, Option("Read each page's largest table, into a grid of CSV or .xlsx.")
    ] = False,
    pattern: Pattern = None,
    guesses: Annotated[
        int | None, Option("Write the N best readings in each row, with no header.", "N")
    ] = None,
    length: Annotated[int | None, Option("Each picture holds N symbols.", "N")] = None,
    cells: Annotated[
        int | None, Option("Cut N equal windows, as for form boxes or a meter.", "N")
    ] = None,
    pad: Annotated[
        int | None, Option("Write each label as N characters, led by zeros.", "N")
    ] = None,
    names: Names = False,
    finder: Annotated[
        Finder, Option("Look for writing on paper, or tiles on a background.", "auto|ink|tiles")
    ] = "auto",
    labels: Annotated[
        PathName | Sequence[str] | None,
        Option(
            "The right texts, to score against. By default, a labels.csv among the pictures, or "
            "their names if those look like texts.",
            "FILE|names|none",
            python="Or a text for each picture.",
        ),
    ] = None,
    output: Output = None,
    force: Force = False,
    show: Show = None,
    jobs: Jobs = None,
    verbose: bool = True,
) -> Transcripts | Spreadsheets:
    """Read pictures that hold a row of symbols, several rows, or a table."""
    options = ReadOptions(
        1 if guesses is None else guesses, length, cells, pad, names, finder, pattern
    )
    with progress.shown(verbose), cores.limit(jobs):
        if table:
            if guesses is not None or labels not in (None, "none"):
                raise GlyphlabError("--table writes a grid, so it takes no --guesses or --labels.")
            return _read_tables(model, pictures, options, output, force, show)
        if str(output).lower().endswith(".xlsx"):
            raise GlyphlabError("Only --table writes .xlsx. Add that, or name a .csv file.")
        check_output(output, "readings", [model, pictures, labels], force)
        model = load_model(model)
        batches = gather(pictures, model.stack_channels)
        reader, known = model.recognizer(options), texts_of(batches, labels)
        files, truth = known.files, known.texts if known.source else None
        if truth and labels is None:
            progress.note(f"Labels from {known.source}")
        outcomes = list(read_all(reader, batches))
        unreadable = [str(outcome) for outcome in outcomes if isinstance(outcome, GlyphlabError)]
        if len(unreadable) == len(outcomes):
            raise GlyphlabError(unreadable[0] if unreadable else "There are no pictures to read.")
        readings = [outcome if isinstance(outcome, Reading) else None for outcome in outcomes]
        progress.note(*(f"Left empty: {fault}" for fault in unreadable))
        note_doubts(files, readings)
        if truth is None and labels is None and all(batch.are_files for batch in batches):
            truth = names_if_texts(batches, readings, reader.words)
        score = score_labelled(readings, truth, reader.words, options.guesses) if truth else None
        result = Transcripts(files, readings, unreadable, guesses, score)
        if show is not None:
            opened = [file for file, reading in zip(files, readings, strict=True) if reading]
            show_images(show, opened, (reading.seen() for reading in readings if reading))
        if output is not None:
            result.save(output, force)
            progress.note(f"Wrote the readings of {counted(len(result), 'picture')} to {output}")
    return result


def _read_tables(
    model: Model | PathName,
    pictures: Any,
    options: ReadOptions,
    output: PathName | None,
    force: bool,
    show: PathName | None,
) -> Spreadsheets:
    from glyphlab.reading.tables.drawing import with_grids  # OpenCV is slow to import.
    from glyphlab.reading.tables.pages import find_on_each, pages_in
    from glyphlab.reading.tables.recognition import read_tables

    batches = gather(pictures)
    files = texts_of(batches, "none").files
    pages = pages_in(batches, files)
    for path in [] if output is None else output_paths(output, files):
        check_output(path, KIND, [model, pictures], force)
    outcomes = list(
        find_on_each(partial(read_tables, load_model(model).recognizer(options)), pages)
    )
    unreadable = [str(outcome) for outcome in outcomes if isinstance(outcome, GlyphlabError)]
    if len(unreadable) == len(outcomes):
        raise GlyphlabError(unreadable[0])
    result = Spreadsheets(
        files, [own if isinstance(own, list) else [] for own in outcomes], unreadable
    )
    found = [(*page, own) for page, own in zip(pages, result.tables, strict=True) if own]
    progress.note(*(f"Left out: {fault}" for fault in unreadable))
    progress.note(*(f"{file}: {tables[0].describe()}" for file, _, tables in found))
    if show is not None:
        drawn = (with_grids(pixels_of(picture, 3), tables) for _, picture, tables in found)
        show_images(show, [file for file, *_ in found], drawn, "the pages with their grids")
    if output is not None:
        progress.note(f"Wrote {listed(result.save(output, force))}")
    return result
