"""The rows of text in a CSV file or a workbook, before anything is known of what they mean."""

import csv
import io
import re
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain, islice
from pathlib import Path

from ..errors import InputError

MAX_BYTES = 2_000_000_000  # of a file, or of what an archive unpacks to
MAX_ROWS = 20_000_000
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")
SEPARATORS = ",;\t|:"
# What spreadsheets save text as. A short file could pass for any of dozens of rarer encodings,
# so only one is allowed for the Latin alphabet.
ENCODINGS = (
    "ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252",
    "cp1251", "cp1253", "cp1255", "cp1256", "cp874", "cp932", "cp949",
    "gb18030", "big5hkscs",
)  # fmt: skip


@dataclass(frozen=True)
class Sheet:
    """One way to read a file: a sheet of a workbook, or text with one of the separators."""

    rows: Callable[[], Iterator[list[str]]]
    name: str = ""
    separator: str = ""

    @cached_property
    def head(self) -> list[list[str]]:
        """The first rows, as far as they can be read this way."""
        rows: list[list[str]] = []
        try:
            rows.extend(islice(self.rows(), 100))
        except InputError:
            return rows
        return rows


def sheets(path: Path) -> list[Sheet]:
    check_size(path)
    return _workbook(path) if path.suffix.lower() in WORKBOOKS else _text(path)


def check_size(path: Path) -> None:
    if not path.is_file():
        problem = "is a folder. Name a file in it" if path.is_dir() else "does not exist"
        raise InputError(f"{path} {problem}.")
    size = path.stat().st_size
    if zipfile.is_zipfile(path):
        try:
            with zipfile.ZipFile(path) as archive:
                size = sum(member.file_size for member in archive.infolist())
        except zipfile.BadZipFile as error:
            raise InputError(f"{path.name} is damaged: {error}. Save it again.") from None
    if size > MAX_BYTES:
        raise InputError(
            f"{path.name} holds {size / 1e9:.1f} GB, and the limit is {MAX_BYTES / 1e9:g} GB. "
            "Split it into smaller files."
        )


def _text(path: Path) -> list[Sheet]:
    import chardet

    data = path.read_bytes()
    if len(data) > MAX_ROWS and (rows := data.count(b"\n")) > MAX_ROWS:
        raise InputError(f"{path.name} has {rows:,} rows. The limit is {MAX_ROWS:,}. Split it.")
    found = chardet.detect(data, max_bytes=len(data) or 1, include_encodings=ENCODINGS)
    if not found["encoding"]:
        raise InputError(f"{path.name} is not a text table. Save it as CSV or as .xlsx.")
    return [Sheet(partial(_csv_rows, path, found["encoding"], s), separator=s) for s in SEPARATORS]


def _csv_rows(path: Path, encoding: str, separator: str) -> Iterator[list[str]]:
    with io.TextIOWrapper(path.open("rb"), encoding) as file:
        lines = chain.from_iterable(map(_trimmed, iter(partial(file.readlines, 1 << 16), [])))
        # Strict, or one stray quotation mark would silently swallow the rows after it.
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            yield from reader
        except csv.Error:
            raise InputError(
                f"{path.name}, row {reader.line_num} or before: a quotation mark is not closed, or "
                "stands inside a cell. Remove it, or save the file again from a spreadsheet."
            ) from None
        except UnicodeError:
            raise InputError(f"{path.name} mixes encodings. Save it again as UTF-8.") from None


def _trimmed(lines: list[str]) -> list[str]:
    """A space after a closing quotation mark is harmless, but would stop a strict reader."""
    return [line.rstrip(" \n") + "\n" for line in lines] if '" ' in "".join(lines) else lines


def _workbook(path: Path) -> list[Sheet]:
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


_LIKE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")


def as_text(value: object) -> str:
    """A typed cell as text that can be read only one way."""
    if not isinstance(value, float):
        return "" if value is None else str(value)
    if value != value:
        return ""
    text = str(int(value)) if value.is_integer() else repr(value)
    return text + "0" if _LIKE_THOUSANDS.fullmatch(text) else text
