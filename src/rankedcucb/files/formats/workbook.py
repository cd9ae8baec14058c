"""Excel and OpenDocument workbooks."""

import io
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ...errors import InputError
from ..map import Map
from ..output import Columns, whole_file
from ..sheets import Sheet, as_text


def sheets(path: Path) -> list[Sheet]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
            grids = {
                n: book.get_sheet_by_name(n, load_merged_cells=False).to_python(
                    skip_empty_area=False
                )
                for n in names
            }
    except CalamineError as error:
        raise InputError(f"{path.name} is not a workbook that can be read: {error}.") from None
    return [Sheet(partial(_typed_rows, grid), name) for name, grid in grids.items()]


def _typed_rows(grid: list[list]) -> Iterator[list[str]]:
    return (list(map(as_text, row)) for row in grid)


def write(path: Path, columns: Columns, places: Map | None = None) -> None:
    import xlsxwriter

    options = {"strings_to_formulas": False, "strings_to_urls": False, "in_memory": True}
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, options) as book:
        sheet = book.add_worksheet("plan")
        sheet.write_row(0, 0, columns, book.add_format({"bold": True}))
        for k, (name, cells) in enumerate(columns.items()):
            for row, cell in enumerate(cells, 1):
                (sheet.write_string if isinstance(cell, str) else sheet.write)(row, k, cell)
            sheet.set_column(
                k, k, 2 + min(40, max(len(str(cell)) for cell in [name, *cells[:200]]))
            )
        sheet.freeze_panes(1, 1)
    with whole_file(path) as draft:
        draft.write_bytes(content.getvalue())
