"""A column of text cells that knows where in its file each came from."""

import unicodedata
from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from ..errors import InputError

TEXT = np.dtypes.StringDType()


@dataclass(frozen=True, eq=False)
class Column:
    file: str
    name: str
    cells: np.ndarray
    rows: np.ndarray
    """Row numbers from the top of the file."""
    decimal: str = ""
    """What the rest of the file suggests: "." or ","; ";" for a semicolon file that shows
    neither; or, where the user has said, "point" or "comma"."""
    unit: str = ""
    """Its cell in a row of units under the header."""
    spare: int = 0
    """How many cells may be unreadable, and be taken as missing."""
    copied: frozenset[int] = frozenset()
    """The rows whose text is that of a merged cell above them."""

    def __len__(self) -> int:
        return len(self.cells)

    def __getitem__(self, index: np.ndarray) -> "Column":
        return replace(self, cells=self.cells[index], rows=self.rows[index])

    def error(self, at: int, problem: str, option: str | None = None) -> InputError:
        """A refusal that names cell number `at`. `problem` follows the cell's value."""
        value = self.cells[at]
        shown = f'"{value[:60]}{"..." * (len(value) > 60)}"' if value else "the cell"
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
                np.isin(self.rows, list(self.copied)) & (self.cells != "0"),
                "is merged with the cell above, so it may be for each row or for them all. Unmerge "
                "it, and give each row its own amount.",
            )

    def refuse_past_spare(self, unreadable: np.ndarray, problem: str) -> None:
        if unreadable.sum() > self.spare:
            self.refuse(unreadable, problem)


def distinct(cells: np.ndarray) -> tuple[list[str], np.ndarray]:
    """The different texts in order of first sight, and each cell's position among them."""
    seen: dict[str, int] = defaultdict(count().__next__)
    # Sorted files repeat a text for many rows on end, and each run needs only one look.
    (starts,) = np.r_[True, cells[1:] != cells[:-1]][: len(cells)].nonzero()
    runs = np.diff(starts, append=len(cells)) if len(starts) < len(cells) // 4 else None
    cells = cells if runs is None else cells[starts]
    codes = np.empty(len(cells), np.int32)
    for start in range(0, len(cells), 65_536):
        part = cells[start : start + 65_536].tolist()
        codes[start : start + len(part)] = np.fromiter(map(seen.__getitem__, part), np.int32)
    return list(seen), codes if runs is None else codes.repeat(runs)


def plain(text: str) -> str:
    """Text with full-width forms, odd spaces and case evened out."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
