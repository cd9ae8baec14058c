"""Writing files: whole or not at all, private to their owner, and with users' text kept as text."""

import csv
import io
import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..errors import InputError
from .ids import guarded

Columns = Mapping[str, Sequence[Any]]


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """A place to write, which takes the name `path` only once the writing has gone well."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file in it.", "out")
    path.parent.mkdir(parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix=".writing-", dir=path.parent))
    try:
        yield (draft := folder / path.name)
        draft.chmod(0o600)
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def write_csv(path: Path, columns: Columns) -> None:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(guarded, columns))
    writer.writerows(zip(*(map(_cell, cells) for cells in columns.values()), strict=True))
    content = text.getvalue()
    with whole_file(path) as draft:
        # Excel takes a file for UTF-8 only if it has a byte-order mark.
        draft.write_bytes(content.encode("ascii" if content.isascii() else "utf-8-sig"))


def write_xlsx(path: Path, columns: Columns) -> None:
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


def _cell(value: object) -> object:
    if isinstance(value, float):
        return int(value) if value.is_integer() else value if value == value else ""
    return guarded(value) if isinstance(value, str) else value
