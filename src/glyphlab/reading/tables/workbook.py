"""Tables as an Excel workbook."""

import io
import re
from collections.abc import Mapping

from glyphlab.reading.tables.results import Table

_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.([0-9]+))?")
_MOST_DIGITS = 15  # A spreadsheet rounds off any more.
_COLOURS = {"unsure": "#FFE699", "unfamiliar": "#F8CBAD"}


def workbook_bytes(tables: Mapping[str, Table]) -> bytes:
    """A sheet for each table. Doubtful cells are coloured, and a note gives the reason."""
    from xlsxwriter import Workbook

    with Workbook(content := io.BytesIO(), {"in_memory": True}) as book:
        for number, (name, table) in enumerate(tables.items(), 1):
            # Names of sheets have at most 31 characters, and this keeps them apart.
            sheet = book.add_worksheet(f"{number} {name[-26:]}")
            for row, cells in enumerate(table.cells):
                for column, cell in enumerate(cells):
                    style = {"num_format": _number_format(cell.text) or "@"} if cell.text else {}
                    if cell.is_doubtful:
                        style["bg_color"] = _COLOURS[cell.status]
                        sheet.write_comment(row, column, f"{cell.status}: {cell.reason}")
                    place, look = (row, column), book.add_format(style)
                    if _number_format(cell.text):
                        sheet.write_number(*place, float(cell.text), look)
                    elif cell.text:
                        sheet.write_string(*place, cell.text, look)
                    else:
                        sheet.write_blank(*place, None, look)
    return content.getvalue()


def _number_format(text: str) -> str | None:
    """The format in which a number shows as exactly this text, if there is one."""
    if not (match := _NUMBER.fullmatch(text)) or sum(map(str.isdigit, text)) > _MOST_DIGITS:
        return None
    if text.startswith("-") and not float(text):
        return None
    return "0." + "0" * len(match[1]) if match[1] else "0"
