"""What `read` says of a batch: its doubtful readings, and its score if it has labels."""

from collections import Counter
from collections.abc import Sequence

from glyphlab import progress
from glyphlab.data.labels.texts import texts_of
from glyphlab.data.picture_inputs import Batch
from glyphlab.reading.results import Reading
from glyphlab.reading.scoring import TextScore, score_texts, split_symbols
from glyphlab.wording import counted, listed

Labels = Sequence[str | None]


def names_if_texts(
    batches: list[Batch], readings: list[Reading | None], words: list[str]
) -> list[str | None] | None:
    """Names count if the model can spell them all. Most serial numbers have another length."""
    stems = texts_of(batches, "names").texts
    spelled = [split_symbols(stem or "", words) for stem in stems]
    if not all(spelled) or not set(words).issuperset(word for text in spelled for word in text):
        return None
    pairs = zip(spelled, readings, strict=True)
    alike = (r and len(split_symbols(r.text, words)) == len(text) for text, r in pairs)
    if 2 * sum(map(bool, alike)) < len(stems):
        return None
    progress.note("Labels from the files' names (--labels none turns this off)")
    return stems


def score_labelled(
    readings: list[Reading | None], labels: Labels, words: list[str], guesses: int
) -> TextScore | None:
    """An empty label may mean an empty row, or one that is yet to be labelled. It is not scored."""
    pairs = list(zip(readings, labels, strict=True))
    if empty := [reading for reading, label in pairs if label == ""]:
        blank = sum(reading is not None and not reading.text for reading in empty)
        progress.note(f"Not scored: {counted(len(empty), 'empty label')}; {blank:,} read as blank.")
    scored = [(reading, label) for reading, label in pairs if label]
    if not scored:
        return None
    known = {*"".join(words), *" /\n"}
    wrong = [(r.text if r else "", label) for r, label in scored if not r or r.text != label]
    causes = {
        "hold symbols that this model does not write": lambda _, label: not known >= set(label),
        "are the reading with .0 after it, as from a column of numbers": lambda text, label: (
            label == f"{text}.0"
        ),
        "lack only signs, which --pattern can pass over": lambda text, label: (
            label.isalnum() and label == "".join(filter(str.isalnum, text))
        ),
    }
    for cause, holds in causes.items():
        if found := [label for text, label in wrong if holds(text, label)]:
            progress.note(f"{len(found):,} of the labels {cause}: {listed(found, 3)}")
    return score_texts([r for r, _ in scored], [label for _, label in scored], words, guesses)


def note_doubts(files: list[str], readings: list[Reading | None]) -> None:
    statuses = [reading.status if reading else "ok" for reading in readings]
    for status, count in Counter(statuses).items():
        if status != "ok":
            which = (file for file, own in zip(files, statuses, strict=True) if own == status)
            progress.note(f"{status.capitalize()} ({count:,}): {listed(which)}")
