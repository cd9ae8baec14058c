"""The rows of text in a CSV file or a workbook, before anything is known of what they mean."""

import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from itertools import islice
from pathlib import Path

from ..errors import InputError
from .cells import Cells

MAX_BYTES = 500_000_000  # of a file, or of what an archive unpacks to
MAX_TEXT = 2_000_000_000  # of CSV and its kin, which are not read all at once


@dataclass(frozen=True)
class Sheet:
    """One way to read a file: a sheet of a workbook, or text with one of the separators."""

    rows: Callable[[], Iterator[list[str]]]
    name: str = ""
    separator: str = ""
    encoding: str = "utf-8"
    merged: Sequence[tuple[int, int, int]] = ()
    """Cells that are merged downwards: the column, the first row and the last, counted from 0."""
    blocks: Callable[[int, int], Iterable[list[Cells] | None]] = lambda skipped, width: [None]
    """A quicker way to the rows after so many lines, as columns. It gives None where a row is
    not one line of `width` cells, and `rows` must then give the rest."""

    @classmethod
    def of_blocks(cls, header: list[str], blocks: list[list[Cells]]) -> Sheet:
        """For rows that are in memory already."""

        def rows() -> Iterator[list[str]]:
            yield header
            for columns in blocks:
                yield from map(list, zip(*columns, strict=True))

        return cls(rows, blocks=lambda skipped, width: blocks)

    @cached_property
    def head(self) -> list[list[str]]:
        """The first rows, as far as they can be read this way."""
        rows: list[list[str]] = []
        try:
            rows.extend(islice(self.rows(), 100))
        except InputError:
            return rows
        return rows


def check_file(path: Path) -> None:
    if not path.is_file():
        problem = "is a folder. Name a file in it" if path.is_dir() else "does not exist"
        raise InputError(f"{path} {problem}.")


def check_size(path: Path, is_text: bool = False) -> None:
    check_file(path)
    size = path.stat().st_size
    if zipfile.is_zipfile(path):
        try:
            with zipfile.ZipFile(path) as archive:
                size = sum(member.file_size for member in archive.infolist())
        except zipfile.BadZipFile as error:
            raise InputError(f"{path.name} is damaged: {error}. Save it again.") from None
    if size > (most := MAX_TEXT if is_text else MAX_BYTES):
        raise InputError(
            f"{path.name} holds {size / 1e6:,.0f} MB, and the limit is {most / 1e6:,.0f} MB. "
            "Split it into smaller files."
        )


_LIKE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")


def as_text(value: object) -> str:
    """A typed cell as text that can be read only one way."""
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    if not isinstance(value, float):
        return "" if value is None else str(value)
    if value != value:
        return ""
    return unambiguous(str(int(value)) if value.is_integer() else repr(value))


def unambiguous(text: str) -> str:
    """1.250 as 1.2500, so that no decimal comma elsewhere can make thousands of it."""
    return text + "0" if _LIKE_THOUSANDS.fullmatch(text) else text
