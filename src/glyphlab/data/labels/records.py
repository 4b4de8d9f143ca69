"""A list in CSV, JSON, JSON Lines or Parquet, as a dict for each row."""

import json
from typing import Any

from glyphlab.data.formats.binary import parquet_table
from glyphlab.data.sources import File
from glyphlab.data.tables.text import check_widths, decoded, lines_of, read_rows
from glyphlab.errors import GlyphlabError
from glyphlab.wording import quoted

Record = dict[str, Any]
Records = dict[str, Record]  # By their places in the file, such as "line 3".

_DECODER = json.JSONDecoder(parse_int=str, parse_float=str)  # 1.50 stays as it is written.


def start_of(file: File) -> str:
    with file.open() as stream:
        return stream.read(2**16).decode("utf-8-sig", "replace").lstrip()


def has_fields(file: File) -> bool:
    """Whether its values have names, so that no header need be sought."""
    return file.named_kind in ("json", "parquet") or start_of(file).startswith(('{"', '[{"'))


def records_in(file: File) -> Records:
    if file.named_kind == "parquet":
        return {f"row {at}": row for at, row in enumerate(parquet_table(file).to_pylist(), 1)}
    if has_fields(file):
        return _json_array(file) if start_of(file).startswith("[") else _json_lines(file)
    if cut := next((at for at, line in enumerate(lines_of(file), 1) if line.count('"') % 2), None):
        raise GlyphlabError(
            f"{file.name}, line {cut} ends inside quotes. Expected no line break in a cell: "
            "remove it, or export the list as JSON."
        )
    (_, header), *rows = read_rows(file) or [(0, [])]
    check_widths(file, header, rows)
    filled = ((at, cells + [""] * len(header)) for at, cells in rows if cells != header)
    return {
        f"line {at}": {name: cell for name, cell in zip(header, cells, strict=False) if name}
        for at, cells in filled
    }


def parsed(text: str) -> Any:
    """The value that `text` holds as JSON, or None."""
    try:
        return _DECODER.decode(text)
    except (ValueError, RecursionError):
        return None


def _json_lines(file: File) -> Records:
    lines = {f"line {at}": line for at, line in enumerate(lines_of(file), 1) if line.strip()}
    records = {place: parsed(line) for place, line in lines.items()}
    for place, record in records.items():
        if not isinstance(record, dict):
            raise GlyphlabError(
                f"{file.name}, {place}: {quoted(lines[place])} is not one JSON object, such as "
                '{"file_name": "a.png", "label": "7"}.'
            )
    return {place: record for place, record in records.items() if record}


def _json_array(file: File) -> Records:
    with file.open() as stream:
        items = parsed(decoded(stream.read(), file.name).removeprefix("\ufeff"))
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise GlyphlabError(
            f'{file.name} is not a whole JSON list of objects, such as [{{"file_name": "a.png", '
            '"label": "7"}]. If a tool wrote it, export it again.'
        )
    return {f"item {at}": item for at, item in enumerate(items, 1)}
