"""Plain-text tables for the terminal."""


def table(header: list[str], rows: list[list[str]]) -> str:
    """Columns aligned to the right, but for the last, which may be long."""
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    lines = ([*map(str.rjust, row[:-1], widths), row[-1]] for row in (header, *rows))
    return "\n".join("  ".join(line) for line in lines)
