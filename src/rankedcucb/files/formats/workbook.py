"""Excel and OpenDocument workbooks."""

import io
import zipfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

from ...errors import InputError
from ..map import Map
from ..output import Columns, whole_file
from ..sheets import Sheet, as_text

ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def sheets(path: Path, encoding: str | None) -> list[Sheet]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    tells_merges, found = path.suffix.lower() != ".ods", []
    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
            for name in names:
                sheet = book.get_sheet_by_name(name, load_merged_cells=tells_merges)
                grid = sheet.to_python(skip_empty_area=False, preserve_errors=True)
                ranges = sheet.merged_cell_ranges if tells_merges else _merges_in_ods(path, name)
                merged = [(left, top, end) for (top, left), (end, _) in ranges if end > top]
                found.append(Sheet(partial(_typed_rows, grid), name, merged=merged))
    except (CalamineError, ElementTree.ParseError) as error:
        raise InputError(f"{path.name} is not a workbook that can be read: {error}.") from None
    return found


def _typed_rows(grid: list[list]) -> Iterator[list[str]]:
    """A cell with an error has its text, such as #DIV/0!, as its `value`."""
    return ([as_text(getattr(cell, "value", cell)) for cell in row] for row in grid)


def _merges_in_ods(path: Path, name: str) -> list[tuple[tuple[int, int], tuple[int, int]]]:
    """As calamine gives them for the other formats."""
    with zipfile.ZipFile(path) as archive:
        content = archive.read("content.xml")
    if b"number-rows-spanned" not in content:
        return []
    sheets = ElementTree.fromstring(content).iter(f"{ODS}table")
    sheet = next(sheet for sheet in sheets if sheet.get(f"{ODS}name") == name)
    ranges, top = [], 0
    for row in sheet.iter(f"{ODS}table-row"):
        left = 0
        for cell in row:
            if (height := int(cell.get(f"{ODS}number-rows-spanned", 1))) > 1:
                ranges.append(((top, left), (top + height - 1, left)))
            left += int(cell.get(f"{ODS}number-columns-repeated", 1))
        top += int(row.get(f"{ODS}number-rows-repeated", 1))
    return ranges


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
