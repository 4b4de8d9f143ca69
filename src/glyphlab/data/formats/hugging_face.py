"""Hugging Face's `Dataset` and `DatasetDict`, known by what they offer."""

from typing import Any

from glyphlab.data import names
from glyphlab.data.context import LoadContext
from glyphlab.data.dataset import Dataset
from glyphlab.data.formats.frames import from_arrow
from glyphlab.data.joining import merge, with_test
from glyphlab.data.sources import on_disk
from glyphlab.errors import GlyphlabError
from glyphlab.files import is_file
from glyphlab.wording import listed


def is_hugging_face(source: Any) -> bool:
    if isinstance(source, dict):
        return bool(source) and all(map(is_hugging_face, source.values()))
    return hasattr(source, "features") and hasattr(source, "with_format")


def from_hugging_face(source: Any, context: LoadContext, name: str = "the data set") -> Dataset:
    """Its stored columns, whatever format or transform it has been given."""
    if isinstance(source, dict):
        return _from_splits({str(key): split for key, split in source.items()}, context)
    if not hasattr(source, "__len__"):
        raise GlyphlabError(
            f"{name} is a stream, which may have no end. Load it without streaming, or give "
            "Dataset.from_list(list(stream.take(n)), stream.features)."
        )
    plain = source.with_format(None)

    def picture(column: str, row: int, path: str) -> Any:
        """One that is not in the table. The library itself knows paths into archives."""
        return on_disk(path) if is_file(path) else plain[row][column]

    classes = {key: kind.names for key, kind in source.features.items() if hasattr(kind, "names")}
    return from_arrow(source.with_format("arrow")[:], name, classes, context, picture)


def _from_splits(splits: dict[str, Any], context: LoadContext) -> Dataset:
    def read(keys: list[str], context: LoadContext) -> Dataset:
        return merge([from_hugging_face(splits[k], context, f"the {k} split") for k in keys])

    main, second, rest = names.by_split(splits, names.split_of)
    dataset = read(main, context).noting(*[f"left out the splits {listed(rest)}"] * bool(rest))
    if not second:
        return dataset
    context = context.following(dataset) if dataset.convention else context
    return with_test(dataset, read(second, context.second_split(dataset)))
