"""CSV and its kin: text with a separator between cells."""

import csv
import io
from collections.abc import Iterator
from functools import cache, partial
from itertools import chain
from pathlib import Path

from ...errors import InputError
from ..ids import guarded
from ..map import Map
from ..output import Columns, whole_file
from ..sheets import Sheet

MAX_ROWS = 20_000_000
SEPARATORS = ",;\t|:"
# What spreadsheets save text as. A short file could pass for any of dozens of rarer encodings,
# so only one is allowed for the Latin alphabet.
ENCODINGS = (
    "ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252",
    "cp1251", "cp1253", "cp1255", "cp1256", "cp874", "cp932", "cp949",
    "gb18030", "big5hkscs",
)  # fmt: skip


def sheets(path: Path) -> list[Sheet]:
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


def write(path: Path, columns: Columns, places: Map | None = None) -> None:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(guarded, columns))
    writer.writerows(zip(*(map(cache(_cell), cells) for cells in columns.values()), strict=True))
    content = text.getvalue()
    with whole_file(path) as draft:
        # Excel takes a file for UTF-8 only if it has a byte-order mark.
        draft.write_bytes(content.encode("ascii" if content.isascii() else "utf-8-sig"))


def _cell(value: object) -> str:
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else str(value) if value == value else ""
    return guarded(value) if isinstance(value, str) else str(value)
