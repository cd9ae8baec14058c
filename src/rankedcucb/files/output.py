"""Writing files: whole or not at all, private to their owner, and with users' text kept as text."""

import csv
import io
import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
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
    with _draft_of(path) as draft:
        yield draft
        _seal(draft)
        draft.replace(path)


@contextmanager
def whole_folder(path: Path) -> Iterator[Path]:
    """As `whole_file`, for a folder, which must be new or empty."""
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError(f"{path} is not empty. Choose a new folder.", "out")
    with _draft_of(path.resolve()) as draft:
        draft.mkdir(0o700)
        yield draft
        for file in draft.iterdir():
            _seal(file)
        if not path.exists():
            draft.replace(path)
            return
        for file in draft.iterdir():  # Someone may be standing in that folder, so it stays.
            file.replace(path / file.name)


@contextmanager
def _draft_of(path: Path) -> Iterator[Path]:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".writing-", dir=path.parent) as folder:
            yield Path(folder, path.name)
    except OSError as error:
        raise InputError(f"{path} could not be written: {error.strerror}.", "out") from None


def _seal(path: Path) -> None:
    path.chmod(0o600)
    with path.open("r+b") as file:
        os.fsync(file.fileno())


def write_csv(path: Path, columns: Columns) -> None:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(guarded, columns))
    writer.writerows(zip(*(map(cache(_cell), cells) for cells in columns.values()), strict=True))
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


def _cell(value: object) -> str:
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else str(value) if value == value else ""
    return guarded(value) if isinstance(value, str) else str(value)
