"""Lines of text as cells, and cells as text. This is the only place that finds a delimiter."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from glyphlab.data.sources import SUFFIXES, File
from glyphlab.errors import GlyphlabError

MAX_LINE = 2**24  # Bytes.
TOP_LINES = 60  # A table must start within so many lines.
NO_DELIMITER = "\x1f"

_PICTURE = rf"(?i:{'|'.join(map(re.escape, SUFFIXES['picture'] + SUFFIXES['pdf']))})(?:#\d+)?"
_NAME_AND_TEXT = re.compile(rf'([^\t,;|"]*?{_PICTURE})(?:(?: *\t| +(?![ ,;|]))([^\t]*))?')
# A spreadsheet runs a cell that starts with one of these, unless it is a number or stands alone.
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]\s*\S")  # noqa: RUF001
_NUMBER = re.compile(r"[+-](\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)


def pieces_of(file: File, size: int = 2**16) -> Iterator[bytes]:
    """The file's bytes, about `size` at a time, cut after line ends."""
    with file.open() as stream:
        rest = stream.read(3).removeprefix(b"\xef\xbb\xbf")
        while more := stream.read(size):
            if cut := more.rfind(b"\n") + 1 or more.rfind(b"\r", 0, -1) + 1:
                yield rest + memoryview(more)[:cut]
                rest = b""
            rest += more[cut:]
            if len(rest) >= MAX_LINE:
                raise GlyphlabError(
                    f"{file.name} has a line of over {MAX_LINE:,} characters. Expected one image "
                    "a line."
                )
        if rest:
            yield rest + b"\n"


def decoded(text: bytes, source: str) -> str:
    if b"\0" not in text:
        with suppress(UnicodeDecodeError):
            return text.decode()
    raise GlyphlabError(
        f"{source} is not UTF-8 text, nor IDX, .npy, .npz, Parquet, a zip or a picture. "
        'If it is a table, save it as "CSV UTF-8".'
    )


def lines_of(file: File) -> Iterator[str]:
    return (decoded(line, file.name) for piece in pieces_of(file) for line in piece.splitlines())


def find_delimiter(lines: Sequence[str], otherwise: str) -> str:
    """The mark that divides the most lines, if that is over half of them.

    In a tie, commas lose: they are decimal. A mark that is alone or rare in its line is a label.
    """
    support = Counter(dict.fromkeys("\t;|,", 0))
    for line in lines:
        unquoted = re.sub('"[^"]*"', "", line)
        least = max(map(unquoted.count, "\t;|, ")) / 50
        support.update([mark for mark in support if unquoted.count(mark) > least and line != mark])
    mark, count = support.most_common(1)[0]
    return mark if 2 * count > len(lines) else otherwise


def cells_of(line: str, delimiter: str) -> list[str]:
    line = line.strip(" ")
    if '"' not in line:
        return line.split(None if delimiter == " " else delimiter)
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:  # A quote that never closes.
        return [line]


def names_picture(cell: str) -> bool:
    return re.search(f"{_PICTURE}$", cell) is not None


def split_rows(lines: Iterable[str], otherwise: str = NO_DELIMITER) -> list[tuple[int, list[str]]]:
    """(line number, cells) for each line that is not blank."""
    filled = {at: line for at, line in enumerate(lines, 1) if line.strip()}
    # Lists such as PaddleOCR's have no quoting: all that follows the picture's name is its text.
    pairs = [_NAME_AND_TEXT.fullmatch(line) for line in filled.values()]
    if all(pairs) and any(pair and pair[2] for pair in pairs):
        split = [list(pair.groups("")) for pair in pairs if pair]
    else:
        delimiter = find_delimiter(list(filled.values())[:1000], otherwise)
        split = [cells_of(line, delimiter) for line in filled.values()]
    rows = ([_unescaped(cell.strip()) for cell in cells] for cells in split)
    return [(at, cells) for at, cells in zip(filled, rows, strict=True) if any(cells)]


def read_rows(file: File) -> list[tuple[int, list[str]]]:
    """The same for a narrow table, such as a list of labels, less any title."""
    rows = split_rows(lines_of(file))
    started = (sum(map(bool, row)) > 1 or names_picture(row[0]) for _, row in rows[:TOP_LINES])
    return rows[next((at for at, is_row in enumerate(started) if is_row), 0) :]


def check_widths(file: File, header: list[str], rows: list[tuple[int, list[str]]]) -> None:
    if long := next((at for at, cells in rows if any(cells[len(header) :])), None):
        raise GlyphlabError(
            f"{file.name}, line {long} has more cells than the header. Put a cell that holds a "
            "comma in quotes."
        )


def read_grid(file: File) -> list[list[str]]:
    """Every row of cells, empty ones too, as they stand in a spreadsheet."""
    lines = "\n".join(lines_of(file)).strip("\n").splitlines()
    delimiter = find_delimiter(lines, ",")
    return [[_unescaped(cell.strip()) for cell in cells_of(line, delimiter)] for line in lines]


def top_rows(file: File) -> list[list[str]]:
    """The first rows of a file that may be anything, to judge what it is."""
    with file.open() as stream:
        lines = stream.read(2**16).decode("utf-8-sig", "replace").splitlines()
    return [cells for _, cells in split_rows(lines[:TOP_LINES], " ")]


def escaped(text: str) -> str:
    """`text`, behind an apostrophe if a spreadsheet would run it as a formula."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def _unescaped(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and escaped(cell[1:]) == cell else cell
