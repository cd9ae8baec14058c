"""Finding a table: on which sheet, and under which title rows."""

from pathlib import Path
from typing import NamedTuple

from ..errors import InputError, examples
from .header import bare_key, key
from .sheets import Sheet


class HeaderRow(NamedTuple):
    """A row that may be a header."""

    sheet: Sheet
    top: int
    known: int
    """How many of the wanted names it has."""
    filled: int

    @property
    def names(self) -> set[str]:
        return {bare_key(cell) for cell in self.sheet.head[self.top]} - {""}

    def rivals(self, best: HeaderRow) -> bool:
        """Might it head more of the same rows, as next month's sheet does, with a name retyped?"""
        ours, theirs = self.names, best.names
        alike = len(ours) >= len(theirs) and 2 * len(ours & theirs) > len(theirs)
        return self.known > 0 and (self.known == best.known or alike)


def likeliest_header(sheet: Sheet, wanted: set[str]) -> HeaderRow:
    best = HeaderRow(sheet, 0, 0, 0)
    for position, row in enumerate(sheet.head):
        known = len({bare_key(cell) for cell in row if {key(cell), bare_key(cell)} & wanted})
        filled = max(sum(any(c.isalpha() for c in cell) for cell in row), any(row))
        # With no name to go by, a later row must be much wider, or a row of data might win.
        stands_out = known or filled > 2 * best.filled or best.filled <= 1
        if stands_out and (known, filled) > (best.known, best.filled):
            best = HeaderRow(sheet, position, known, filled)
    return best


def refuse_rows_above(file: str, header: HeaderRow) -> None:
    """What is above a header is taken for titles. Rows under a header of their own are not."""
    above = header.sheet.head[: header.top]
    for top in range(len(above)):
        names = header._replace(top=top).names
        shared = len(names & header.names)
        if shared >= 3 and 2 * shared > len(names) and any(map(any, above[top + 1 :])):
            raise InputError(
                f"{file} has a header in row {top + 1}, and another in row {header.top + 1}. Put "
                "all rows under one header, or give each part a file of its own."
            )


def sheet_named(sheets: list[Sheet], name: str, path: Path) -> list[Sheet]:
    if named := [sheet for sheet in sheets if key(sheet.name) == key(name)]:
        return named
    names = examples([sheet.name for sheet in sheets], 20)
    raise InputError(f'{path.name} has no sheet "{name}". It has {names}.', "sheet")
