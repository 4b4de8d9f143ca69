"""The tables of several pages, and their forms as CSV, Excel and JSON."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from glyphlab.files import StrPath, page_stems, user_path, write_output
from glyphlab.reading.tables.results import Table
from glyphlab.reading.tables.workbook import workbook_bytes

KIND = "tables"  # Of output.


@dataclass(frozen=True, eq=False)
class Spreadsheets:
    """What `glyphlab.read` returns with `table=True`. Index it for one page's largest `Table`.

    Attributes
    ----------
    files : the pages' names
    tables : each page's tables, largest first; none for a page that could not be read
    unreadable : why not, for each of those
    """

    files: list[str]
    tables: list[list[Table]]
    unreadable: list[str]

    def __len__(self) -> int:
        return len(self.tables)

    def __getitem__(self, at: int) -> Table | None:
        return next(iter(self.tables[at]), None)

    def __repr__(self) -> str:
        return f"<Spreadsheets of {len(self):,} pages>"

    def to_csv(self) -> str:
        """Each page's largest table, with an empty line between pages."""
        return "\n".join(tables[0].to_csv() for tables in self.tables if tables)

    def to_dict(self) -> dict[str, Any]:
        pages = [
            {"file": file, "tables": [table.to_dict() for table in tables]}
            for file, tables in zip(self.files, self.tables, strict=True)
        ]
        return {"command": "read", "pages": pages, "unreadable": self.unreadable}

    def save(self, path: StrPath, force: bool = False) -> list[Path]:
        """Write each page's largest table, and return the files. See `output_paths`."""
        paths = output_paths(path, self.files)
        if _is_workbook(path):
            named = zip(page_stems(self.files), self.tables, strict=True)
            contents = {paths[0]: workbook_bytes({name: own[0] for name, own in named if own})}
        else:
            placed = zip(paths, self.tables, strict=True)
            contents = {place: own[0].to_csv().encode() for place, own in placed if own}
        for place, content in contents.items():
            write_output(place, content, KIND, force)
        return list(contents)


def output_paths(output: StrPath, files: list[str]) -> list[Path]:
    """One workbook, or a CSV file a page: of several, out.csv gives out-PAGE.csv."""
    path = user_path(output)
    if path.is_dir() or str(output).endswith("/"):
        return [path / f"{stem}.csv" for stem in page_stems(files)]
    if len(files) == 1 or _is_workbook(path):
        return [path]
    return [path.with_stem(f"{path.stem}-{stem}") for stem in page_stems(files)]


def _is_workbook(path: StrPath) -> bool:
    return str(path).lower().endswith(".xlsx")
