"""Read pictures of several symbols with a saved model."""

from collections.abc import Sequence
from typing import Annotated, Any

from glyphlab import cores, progress
from glyphlab.data.labels.texts import texts_of
from glyphlab.data.picture_inputs import gather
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
from glyphlab.reading.transcripts import Transcripts
from glyphlab.results.outputs import show_images
from glyphlab.wording import counted


@command
def read(
    model: Annotated[Model | PathName, MODEL],
    pictures: Annotated[Any, Option("Pictures, folders of them, or arrays of strips.", "INPUT...")],
    *,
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
) -> Transcripts:
    """Read pictures that hold a row of symbols, or several rows."""
    options = ReadOptions(
        1 if guesses is None else guesses, length, cells, pad, names, finder, pattern
    )
    with progress.shown(verbose), cores.limit(jobs):
        check_output(output, "readings", [model, pictures, labels], force)
        model, batches = load_model(model), gather(pictures)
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
