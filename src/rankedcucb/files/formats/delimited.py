"""CSV and its kin: text with a separator between cells."""

import csv
import io
from codecs import BOM_UTF8
from collections.abc import Iterator
from functools import cache, partial
from itertools import chain, filterfalse
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from ...errors import InputError
from ..cells import Cells
from ..encoding import SAMPLE, is_plain, likeliest, misread
from ..ids import guarded
from ..map import Map
from ..output import Columns, whole_file
from ..sheets import Sheet

MAX_ROWS = 10_000_000
SEPARATORS = ",;\t|:"
BLOCK = 1 << 22  # characters


def sheets(path: Path, encoding: str | None) -> list[Sheet]:
    rows = 0
    telling: list[bytes] = []
    with path.open("rb") as file:
        if file.peek().startswith(BOM_UTF8):  # An encoding may be named for other files' sake.
            encoding = "utf-8-sig"
        while block := file.read(1 << 20) + file.readline():
            rows += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
            if len(telling) < SAMPLE and not is_plain(block):
                telling += filterfalse(is_plain, io.BytesIO(block))
    if rows > MAX_ROWS + 1:
        raise InputError(f"{path.name} has {rows:,} rows. The limit is {MAX_ROWS:,}. Split it.")
    if not (encoding := encoding or likeliest(telling)):
        raise InputError(f"{path.name} is not a text table. Save it as CSV or as .xlsx.")
    return [
        Sheet(
            partial(_csv_rows, path, encoding, mark),
            separator=mark,
            encoding=encoding,
            blocks=partial(_blocks, path, encoding, mark),
        )
        for mark in SEPARATORS
    ]


def _blocks(
    path: Path, encoding: str, separator: str, skipped: int, width: int
) -> Iterator[list[Cells] | None]:
    with io.TextIOWrapper(path.open("rb"), encoding) as file:
        try:
            for _ in range(skipped):
                file.readline()
            while text := file.read(BLOCK) + file.readline():
                yield _columns(text, separator, width)
        except UnicodeError:
            raise misread(path.name, encoding) from None


def _columns(text: str, separator: str, width: int) -> list[Cells] | None:
    """None, unless each line is a row of `width` cells, quoted by the book if at all."""
    if '"' in text:
        cell = rf'("([^"\n]|"")*"|[^"\n{separator}]*)'
        if not Cells.of([text]).all_match(rf"^{cell}([\n{separator}]{cell})*$"):
            return None
    # Arrow's threads get a copy. If one let go of Python's bytes as Python ends, it would abort.
    copy, names = pa.BufferOutputStream(), [str(k) for k in range(width)]
    copy.write(text.encode())
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(copy.getvalue()),
            arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=2 * BLOCK),
            arrow_csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    return [Cells(column) for column in table.columns]


def _csv_rows(path: Path, encoding: str, separator: str) -> Iterator[list[str]]:
    with io.TextIOWrapper(path.open("rb"), encoding) as file:
        lines = chain.from_iterable(map(_trimmed, iter(partial(file.readlines, 1 << 16), [])))
        # Strict, or one stray quotation mark would silently swallow the rows after it.
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
        done = 0
        try:
            for row in reader:
                done = reader.line_num
                yield row
        except csv.Error:
            raise InputError(
                f"{path.name}, row {done + 1}: a quotation mark is not closed, or "
                "stands inside a cell. Remove it, or save the file again from a spreadsheet."
            ) from None
        except UnicodeError:
            raise misread(path.name, encoding) from None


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
