"""A column of text cells that knows where in its file each came from."""

import unicodedata
from dataclasses import dataclass, replace

import numpy as np

from ..errors import InputError, shortened
from .cells import Cells


@dataclass(frozen=True, eq=False)
class Column:
    file: str
    name: str
    cells: Cells
    rows: np.ndarray
    """Row numbers from the top of the file."""
    decimal: str = ""
    """What the rest of the file suggests: "." or ","; ";" where a comma is only likely, as in a
    semicolon file that shows neither; or, where the user has said, "point" or "comma"."""
    unit: str = ""
    """Its cell in a row of units under the header."""
    total: str = ""
    """Its cell in a row of totals."""
    spare: int = 0
    """How many cells may be unreadable, and be taken as missing."""
    copied: frozenset[int] = frozenset()
    """The rows whose text is that of a merged cell above them."""

    def __len__(self) -> int:
        return len(self.cells)

    def __getitem__(self, index: np.ndarray) -> Column:
        return replace(self, cells=self.cells[index], rows=self.rows[index])

    def error(self, at: int, problem: str, option: str | None = None) -> InputError:
        """A refusal that names cell number `at`. `problem` follows the cell's value."""
        value = self.cells[at]
        shown = f'"{shortened(value)}"' if value else "the cell"
        place = f'{self.file}, row {self.rows[at]}, column "{self.name}"'
        return InputError(f"{place}: {shown} {problem}", option)

    def refuse(self, wrong: np.ndarray, problem: str, option: str | None = None) -> None:
        """Raise for the first cell that is `wrong`, if there is one."""
        if wrong.any():
            more = f" ({wrong.sum():,} rows are like this.)" if wrong.sum() > 1 else ""
            raise self.error(int(wrong.argmax()), problem + more, option)

    def refuse_merged(self) -> None:
        """For amounts that are added up."""
        if self.copied:
            self.refuse(
                np.isin(self.rows, list(self.copied)) & [text != "0" for text in self.cells],
                "is merged with the cell above, so it may be for each row or for them all. Unmerge "
                "it, and give each row its own amount.",
            )

    def refuse_past_spare(self, unreadable: np.ndarray, problem: str) -> None:
        if unreadable.sum() > self.spare:
            self.refuse(unreadable, problem)


def plain(text: str) -> str:
    """Text with full-width forms, odd spaces and case evened out."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
