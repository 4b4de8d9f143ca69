"""Make a data set of filled-in grids."""

from collections.abc import Sequence
from typing import Annotated, Any

from glyphlab import cores, progress
from glyphlab.data.labels.texts import texts_of
from glyphlab.data.picture_inputs import gather
from glyphlab.errors import GlyphlabError
from glyphlab.files import page_stems, user_path
from glyphlab.inference import BUNDLED, load_model
from glyphlab.options import Jobs, Option, PathName, command
from glyphlab.reading.options import ReadOptions
from glyphlab.reading.tables.drawing import contact_sheet
from glyphlab.reading.tables.finder import find_grids
from glyphlab.reading.tables.grid import Grid
from glyphlab.reading.tables.labelling import GridLabels, turned_upright
from glyphlab.reading.tables.pages import Page, find_on_each, pages_in
from glyphlab.results.cuttings import CellFolder, CutPage, Cuttings, cell_path
from glyphlab.results.outputs import show_images
from glyphlab.wording import counted

MOST_CELLS = 100_000  # In one call, which holds them all to compare its pages.


@command
def cut(
    pages: Annotated[Any, Option("Photos or scans of filled-in grids, or folders.", "PAGES...")],
    output: Annotated[PathName, Option("The folder to save in.", "DIR", ("--output", "-o"))],
    *,
    row_labels: Annotated[
        str | Sequence[object] | None,
        Option(
            "Each row's class, repeated down the page: 0123456789, or a list such as ka,kha,ga.",
            "LABELS",
        ),
    ] = None,
    labels: Annotated[
        PathName | Sequence[Sequence[object]] | None,
        Option("A CSV file with each cell's text.", "FILE", python="Or a list of rows."),
    ] = None,
    force: Annotated[bool, Option("Replace the cells that were cut from these pages.")] = False,
    jobs: Jobs = None,
    verbose: bool = True,
) -> Cuttings:
    """Save each filled cell of a grid as a picture, to train on."""
    if row_labels is not None and labels is not None:
        raise GlyphlabError("Give either --row-labels or --labels, not both.")
    given = None if labels is None else GridLabels.of_cells(labels)
    given = given if row_labels is None else GridLabels.of_rows(row_labels)
    with progress.shown(verbose), cores.limit(jobs):
        batches = gather(pages)
        files = texts_of(batches, "none").files
        named, stems = pages_in(batches, files), page_stems(files)
        folder = CellFolder(user_path(output), stems, force)
        grids, refused = _largest_grids(named)
        digits = load_model(BUNDLED["digits"]).recognizer(ReadOptions())
        done, sheets = [], []
        for at, grid in zip(grids, turned_upright([*grids.values()], given, digits), strict=True):
            if isinstance(grid, str):
                refused.append(f"{files[at]}: {grid}")
                continue
            cells = _cells(grid, given, files[at])
            by_class = bool(given and given.repeats)
            paths = {cell_path(stems[at], *p, t if by_class else None): t for p, t in cells.items()}
            done.append(CutPage(files[at], stems[at], grid.shape, 90 * grid.quarters, paths))
            folder.add(done[-1], [grid.pictures[place] for place in cells])
            sheets.append((grid, cells))
        if not done:
            raise GlyphlabError("\n".join(refused[:5]))
        progress.note(*(f"Left out: {fault}" for fault in refused))
        show_images(
            output,
            [page.stem for page in done],
            (contact_sheet(*s) for s in sheets),
            "the contact sheets",
        )
    return Cuttings(folder.folder, done, refused)


def _largest_grids(pages: list[Page]) -> tuple[dict[int, Grid], list[str]]:
    """By the page's position, and why the other pages have none."""
    grids, refused, cells = {}, [], 0
    for at, outcome in enumerate(find_on_each(find_grids, pages)):
        if isinstance(outcome, GlyphlabError):
            refused.append(str(outcome))
        elif not outcome[0].filled:
            refused.append(f"{pages[at][0]}: every cell of the grid is empty.")
        else:
            grids[at] = outcome[0]
            if (cells := cells + len(outcome[0].filled)) > MOST_CELLS:
                raise GlyphlabError(
                    f"The first {at + 1:,} pages hold over {MOST_CELLS:,} cells, the limit. Give "
                    "fewer at a time, with the same folder."
                )
    return grids, refused


def _cells(grid: Grid, labels: GridLabels | None, file: str) -> dict[tuple[int, int], str | None]:
    """The label of each cell that is to be saved, by its row and column."""
    if labels is None or (texts := labels.on(grid.shape)) is None:
        return dict.fromkeys(grid.filled)
    cells = {place: texts[place] for place in grid.filled if texts[place]}
    if unlabelled := len(grid.filled) - len(cells):
        progress.note(f"{file}: left out {counted(unlabelled, 'filled cell')} without a label")
    if not labels.repeats and (empty := int((texts != "").sum()) - len(cells)):
        progress.note(f"{file}: found nothing in {counted(empty, 'cell')} with a label")
    return cells
