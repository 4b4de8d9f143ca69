"""What the name of a file, folder, array or column says about its content."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from glyphlab.errors import GlyphlabError

T = TypeVar("T")

# Each in order of preference.
LABEL_ARRAYS = ("label", "labels", "target", "targets", "y")  # Also in the names of files.
LABELS = (
    *LABEL_ARRAYS,
    *("class", "classlabel", "classid", "digit", "category"),
    *("letter", "character", "char", "symbol"),
)
TEXTS = (*LABELS, "text", "transcription")
IDS = (
    *("id", "imageid", "ids", "imgid", "rowid", "file", "filename", "filepath", "path"),
    *("imagename", "imagepath", "index", "idx"),
)
IMAGES = ("images", "image", "imgs", "img", "x", "pixels", "data", "features")
GROUPS = (
    *("writer", "writers", "writerid", "author", "subject", "user", "person", "group", "groups"),
    *("source", "split", "fold", "usage", "weight"),
)
SPLITS = ("train", None, "test", "validation")

_SPLITS = {
    **dict.fromkeys(("train", "training", "trainset"), "train"),
    **dict.fromkeys(("test", "testing", "testset", "t10k"), "test"),
    **dict.fromkeys(("val", "valid", "validation", "dev"), "validation"),
}
CUT_CELL = re.compile(r"(?:.*/)?(.+)\.r\d+c\d+\.png")  # As `cut` names it, after its page.


def bare(name: str) -> str:
    """`Image_ID ` as `imageid`."""
    return "".join(c for c in name.casefold() if c.isalnum())


def words(name: str) -> list[str]:
    """`csvTrainImages_2.csv` as csv, train, images, 2, csv."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return re.findall(r"t10k|[^\W\d_]+|\d+", spaced.casefold())


def says_labels(name: str) -> bool:
    return not set(LABEL_ARRAYS).isdisjoint(words(name))


def unnamed(name: str) -> bool:
    """Whether this is the heading that pandas or R gives to a table's row numbers."""
    return re.fullmatch(r"|unnamed: ?\d+(\.\d+)?|__index_level_\d+__", name.casefold()) is not None


def position(names: Sequence[str] | None, wanted: str | None) -> int | None:
    """Where the column called `wanted` is, in any letter case."""
    if not names or wanted is None:
        return None
    if wanted in names:
        return names.index(wanted)
    return next((i for i, name in enumerate(names) if name.casefold() == wanted.casefold()), None)


def best_named(source: str, names: dict[int, str], known: Sequence[str]) -> int | None:
    """The column whose name comes first in `known`."""
    for wanted in known:
        found = [column for column, name in names.items() if bare(name) == wanted]
        if len(found) > 1:
            raise GlyphlabError(f"{source} has several columns called {names[found[0]]}. Keep one.")
        if found:
            return found[0]
    return None


def split_of(*parts: str) -> str | None:
    """train, test or validation, by the last of `parts` that names just one of them."""
    for part in reversed(parts):
        named = {_SPLITS[word] for word in words(part) if word in _SPLITS}
        if len(named) == 1:
            return named.pop()
    return None


def without_split(name: str) -> str:
    """`train_writers` as `writers`."""
    kept = [word for word in words(name) if word not in _SPLITS]
    return name if kept == words(name) else "_".join(kept)


def by_split(
    items: Iterable[T], split: Callable[[T], str | None]
) -> tuple[list[T], list[T], list[T]]:
    """The items to learn from, those of the second split, and the rest."""
    groups: dict[str | None, list[T]] = {name: [] for name in SPLITS}
    for item in items:
        groups[split(item)].append(item)
    first = next((name for name in groups if groups[name]), None)
    main = groups.pop(first)
    second = groups.pop("test" if groups.get("test") else "validation", [])
    return main, second, [item for group in groups.values() for item in group]
