"""Labels as the user wrote them, and names to show for them."""

import re
import string
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from unicodedata import normalize

import numpy as np

from glyphlab.data.context import LoadContext
from glyphlab.data.dataset import Dataset
from glyphlab.data.names import bare
from glyphlab.data.sources import on_disk
from glyphlab.data.tables.text import read_rows
from glyphlab.errors import GlyphlabError
from glyphlab.files import exists
from glyphlab.wording import counted, listed, natural, quoted

MAX_LABEL = 128  # Characters.
_NAME_HEADINGS = ("name", "names", "class", "classes", "classname", "classnames", "label", "labels")
_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,17}")
_DECIMAL = re.compile(r"-?(0|[1-9][0-9]{0,14})([.,][0-9]*([eE][+-]?[0-9]+)?|[eE][+-][0-9]+)")
_THOUSANDS = re.compile(r"-?[1-9][0-9]{0,2}[.,][0-9]{3}")
# Among words, `na` or `nan` may well be a class. Among numbers it is a hole.
_HOLE = re.compile(r"-?(nan?|n/a|null|<na>|inf(inity)?|#\w.*[!?]|#n/a)", re.IGNORECASE)


def as_texts(values: Any) -> list[str]:
    """Each value as stripped text; a missing one as the empty text."""
    items = values.tolist() if isinstance(values, np.ndarray) else values
    return [item.strip() if type(item) is str else _as_text(item) for item in items]


def _as_text(item: Any) -> str:
    if isinstance(item, bytes):
        return item.decode(errors="replace").strip()
    if isinstance(item, bool):
        return str(int(item))
    text = str(item)
    return "" if text in ("None", "nan", "<NA>") else text


def text_array(texts: Sequence[str]) -> np.ndarray:
    """Fixed-width text, unless one long value would make every value that long."""
    return np.array(texts, str if max(map(len, texts), default=0) <= MAX_LABEL else object)


def _wholes(texts: Collection[str]) -> dict[str, int]:
    """The texts that are whole numbers. 5,000 may be five thousand, unless 0,000 is there too."""
    three_decimals = "0.000" in texts or "0,000" in texts
    values = {
        text: float(text.replace(",", "."))
        for text in texts
        if _DECIMAL.fullmatch(text) and (three_decimals or not _THOUSANDS.fullmatch(text))
    }
    wholes = {text: int(v) for text, v in values.items() if v.is_integer() and abs(v) < 2**53}
    return wholes | {text: int(text) for text in texts if _WHOLE.fullmatch(text)}


def _typed(dataset: Dataset, texts: list[str], wholes: dict[str, int]) -> Dataset:
    words = [text for text in dict.fromkeys(texts) if text not in wholes]
    if not words:
        return replace(dataset, labels=np.array([wholes[text] for text in texts], np.int64))
    if len(words) < len(wholes):
        dataset = dataset.noting(f"the labels are text, because of {listed(map(quoted, words))}")
    return replace(dataset, labels=text_array(texts))


def with_names(dataset: Dataset, folders: list[str]) -> Dataset:
    """`dataset` labelled by its folders. No name is a slip, and no two are one class."""
    wholes = _wholes(set(folders))
    return _typed(dataset, folders, wholes if len(set(wholes.values())) == len(wholes) else {})


def with_labels(
    dataset: Dataset, values: Any, where: Callable[[int], str], context: LoadContext
) -> Dataset:
    """`dataset` labelled by one of `values` an image: int64 if all are whole numbers, else text."""
    if isinstance(values, np.ndarray) and np.can_cast(values.dtype, np.int64):
        return replace(dataset, labels=values.astype(np.int64))
    texts = as_texts(values)
    # An accent may be typed in two ways, which must not make two classes of one.
    forms = {text: normalize("NFC", text) for text in set(texts)}
    if len(set(forms.values())) < len(forms):
        texts = [forms[text] for text in texts]
    counts = Counter(texts)
    if set(counts) <= {"", "?"} and len(counts) == 1:
        return dataset.noting("the labels are all blank, so the images count as unlabelled")
    wholes = _wholes(counts)
    if bad := _bad_labels(counts, [text for text in counts if text not in wholes]):
        for row, text in enumerate(texts):
            if text in bad:
                context.fault(f"{where(row)}: {bad[text]}. Correct it, or remove that image.")
        dataset = dataset.take(np.array([text not in bad for text in texts]))
        texts = [text for text in texts if text not in bad]
        if not texts:
            raise GlyphlabError(f"{where(0)}: {next(iter(bad.values()))}, and no other is usable.")
    return _typed(dataset, texts, wholes)


def _bad_labels(counts: Counter[str], words: list[str]) -> dict[str, str]:
    """What is wrong, for each label that cannot be meant as a class."""
    bad = {w: f"the label is over {MAX_LABEL} characters long" for w in words if len(w) > MAX_LABEL}
    if "" in counts:
        bad[""] = "the label is missing"
    words = [word for word in words if word not in bad]
    numbers = counts.total() - sum(counts[word] for word in (*words, *bad))
    holes = [word for word in words if _HOLE.fullmatch(word)]
    others = [word for word in words if word not in holes]
    if len(others) == 1 and counts[others[0]] == 1 and numbers >= 10:
        word = others[0]  # A slip such as `5?`; but `007` and a lone `+` are classes.
        meant = (word.isascii() and word.isdigit()) or _THOUSANDS.fullmatch(word)
        if any(map(str.isdigit, word)) and not meant:
            holes, others = words, []
    if numbers and not others:
        bad |= {w: f"the label {quoted(w)} is not a whole number, as the others are" for w in holes}
    return bad


def in_order(classes: Iterable[Any]) -> list[Any]:
    """Numbers by value, and text as people would sort it."""
    return sorted(classes, key=lambda c: (natural(c), c) if isinstance(c, str) else c)


def class_names_for(spec: Any, labels: np.ndarray) -> dict[int | str, str]:
    """Names by label, from `letters`, `a,b,c`, `0=a,1=b`, a file, a sequence or a mapping."""
    classes = in_order(set(labels.tolist()))
    if isinstance(spec, str) and spec == "letters":
        start = 1 if classes[-1] == 26 else 0  # Some sets count A as 1.
        spec = dict(enumerate(string.ascii_uppercase, start))
    elif isinstance(spec, str | Path):
        spec = _read_names(str(spec))
    if not isinstance(spec, Mapping):
        spec = _paired(as_texts(spec), classes)
    given = {str(label): str(name) for label, name in spec.items()}
    if unnamed := [label for label in classes if not given.get(str(label))]:
        raise GlyphlabError(f"--class-names has no name for these labels: {listed(unnamed)}.")
    names = {label: given[str(label)] for label in classes}
    if shared := [name for name, count in Counter(names.values()).items() if count > 1]:
        raise GlyphlabError(f"--class-names gives several classes the name {quoted(shared[0])}.")
    return names


def _read_names(spec: str) -> list[str] | dict[str, str]:
    """A file says the same as the option, on one line or several; or it has two columns."""
    if "," in spec and not exists(spec):
        rows = [[item.strip()] for item in spec.split(",")]
    else:
        rows = [cells for _, cells in read_rows(on_disk(spec))]
        if len(rows) == 1:
            rows = [[cell] for cell in rows[0] if cell]
        elif rows and bare("".join(rows[0])) in _NAME_HEADINGS:
            del rows[0]
    pairs = [row[:2] if any(row[1:]) else re.split(r"\s*=\s*", row[0], maxsplit=1) for row in rows]
    if pairs and all(len(pair) == 2 and all(pair) for pair in pairs):
        return dict(pairs)
    return [row[0] for row in rows]


def _paired(names: list[str], classes: list[Any]) -> dict[Any, str]:
    """One name a class; or, where labels have gaps, one for each number from 0."""
    if len(names) == len(classes):
        return dict(zip(classes, names, strict=True))
    gaps = type(classes[0]) is int and classes != list(range(len(classes)))
    if gaps and classes[0] >= 0 and classes[-1] < len(names):
        return dict(enumerate(names))
    raise GlyphlabError(
        f"--class-names has {counted(len(names), 'name')} for {counted(len(classes), 'label')} "
        f"({listed(classes)}). Give one for each, in order, or pairs such as {classes[0]}=first."
    )
