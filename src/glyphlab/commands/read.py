"""Read pictures of several symbols with a saved model."""

from collections import Counter
from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np

from glyphlab import cores, progress
from glyphlab.data.labels.texts import texts_of
from glyphlab.data.picture_inputs import Batch, gather
from glyphlab.errors import GlyphlabError
from glyphlab.files import check_output
from glyphlab.inference import Model, load_model
from glyphlab.options import MODEL, Force, Jobs, Names, Option, Output, PathName, Show, command
from glyphlab.reading.lattice.recognizer import Finder, Options, Reader
from glyphlab.reading.results import Reading
from glyphlab.reading.transcripts import Transcripts, score_texts, split_symbols
from glyphlab.results.outputs import show_images
from glyphlab.wording import counted, listed


@command
def read(
    model: Annotated[Model | PathName, MODEL],
    pictures: Annotated[Any, Option("Pictures, folders of them, or arrays of strips.", "INPUT...")],
    *,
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
    options = Options(1 if guesses is None else guesses, length, cells, pad, names, finder)
    with progress.shown(verbose), cores.limit(jobs):
        check_output(output, "readings", [model, pictures, labels], force)
        model, batches = load_model(model), gather(pictures)
        reader, known = Reader(model, options), texts_of(batches, labels)
        files, truth = known.files, known.texts if known.source else None
        if truth and labels is None:
            progress.note(f"Labels from {known.source}")
        outcomes = list(reader.read_all(batches))
        unreadable = [str(outcome) for outcome in outcomes if isinstance(outcome, GlyphlabError)]
        if len(unreadable) == len(outcomes):
            raise GlyphlabError(unreadable[0] if unreadable else "There are no pictures to read.")
        readings = [outcome if isinstance(outcome, Reading) else None for outcome in outcomes]
        progress.note(*(f"Left empty: {fault}" for fault in unreadable))
        _note_doubts(files, readings)
        if truth is None and labels is None and all(batch.are_files for batch in batches):
            truth = _names_if_texts(batches, readings, reader.words)
        score = score_texts(readings, truth, reader.words, options.guesses) if truth else None
        result = Transcripts(files, readings, unreadable, guesses, score)
        if show is not None:
            empty = [np.full(model.image_size, model.convention.paper, np.uint8)]
            rows = ([symbol.image for symbol in r.symbols] if r else [] for r in readings)
            show_images(show, files, (np.hstack(row or empty) for row in rows))
        if output is not None:
            result.save(output, force)
            progress.note(f"Wrote the readings of {counted(len(result), 'picture')} to {output}")
    return result


def _names_if_texts(
    batches: list[Batch], readings: list[Reading | None], words: list[str]
) -> list[str | None] | None:
    """Names count if the model can spell them all. Most serial numbers have another length."""
    stems = texts_of(batches, "names").texts
    spelled = [split_symbols(stem or "", words) for stem in stems]
    if not all(spelled) or not set(words).issuperset(word for text in spelled for word in text):
        return None
    pairs = zip(spelled, readings, strict=True)
    if 2 * sum(r is not None and len(r.symbols) == len(text) for text, r in pairs) < len(stems):
        return None
    progress.note("Labels from the files' names (--labels none turns this off)")
    return stems


def _note_doubts(files: list[str], readings: list[Reading | None]) -> None:
    statuses = [reading.status if reading else "ok" for reading in readings]
    for status, count in Counter(statuses).items():
        if status != "ok":
            which = (file for file, own in zip(files, statuses, strict=True) if own == status)
            progress.note(f"{status.capitalize()} ({count:,}): {listed(which)}")
