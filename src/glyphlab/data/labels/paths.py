"""Which row of a list names each picture, however much of its path the list gives."""

from collections.abc import Callable
from unicodedata import normalize

from glyphlab.data.tables.text import names_picture

# Ever less of a path may have to do: all of it, its last folder, its name, its stem.
_PATH_FORMS: tuple[Callable[[tuple[str, ...]], object], ...] = (
    lambda parts: parts,
    lambda parts: parts[-2:],
    lambda parts: parts[-1],
    lambda parts: parts[-1].rpartition(".")[0] if names_picture(parts[-1]) else parts[-1],
)


def _path_parts(path: str) -> tuple[str, ...]:
    """Cells lose their outer spaces, and macOS stores an accent apart from its letter."""
    parts = map(str.strip, normalize("NFC", path).replace("\\", "/").split("/"))
    return tuple(part for part in parts if part != ".") or ("",)


def match_rows(ids: list[str], cells: list[str], are_files: bool) -> list[int | None]:
    """For each id, the row that has it."""
    if not are_files:
        return list(map({cell: row for row, cell in enumerate(cells)}.get, ids))
    own, paths = list(map(_path_parts, ids)), list(map(_path_parts, cells))
    best: list[int | None] = [None] * len(ids)
    for form in _PATH_FORMS:
        keys, rows = list(map(form, own)), {form(path): row for row, path in enumerate(paths)}
        unique = len(set(keys)) == len(keys) and len(rows) == len(set(paths))
        if unique and (found := list(map(rows.get, keys))).count(None) < best.count(None):
            best = found
        if None not in best:
            break
    return best
