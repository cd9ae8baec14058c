"""The one table reader: it finds the header, and loads columns as text."""

import re
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice
from pathlib import Path

import numpy as np

from ..errors import InputError, examples
from .cells import Cells
from .column import Column, plain
from .dialect import Dialect
from .finding import likeliest_header, refuse_rows_above, sheet_named
from .formats import TEXT as DELIMITED
from .formats import format_of
from .header import Header, bare_key, key
from .numbers import decimal_hint
from .sheets import Sheet, check_size

ROWS = 4_096  # that are taken at a time, row by row
_TOTAL = re.compile(
    r"(grand|eind)?(total[es]?|totaux|sum|totaal|summe|gesamt(ergebnis|summe)?|jumlah|合计|总计)"
    r"(g[eé]n[eé]rale?|geral|complessivo)?"
)
_MARKUP = re.compile(r"\ufeff?\s*<(\?xml|!doctype|html|table)", re.IGNORECASE)
_UNIT = re.compile(
    r"[(\[].*[)\]]|km²?|km2|m|(kilo)?met(re|er)s|mi|miles|h|hrs?|hours?|mins?|minutes|days?"
    r"|count|n|no\.?|number|%|-|units?|text|date"
)


class NoRows(InputError):
    """A table is only a header; or a GPX file has none of the points that are wanted."""


@dataclass(frozen=True, eq=False)
class Block:
    """Some rows of a table, with their numbers."""

    columns: list[Cells]
    rows: np.ndarray

    def __len__(self) -> int:
        return len(self.rows)

    def row(self, k: int) -> list[str]:
        return [column[k] for column in self.columns]

    def filled(self) -> Block:
        """With no space around its cells, and no empty row."""
        columns, empty = [column.stripped() for column in self.columns], np.ones(len(self), bool)
        for column in columns:
            empty &= column.blank
            if not empty.any():
                return Block(columns, self.rows)
        return Block([column[~empty] for column in columns], self.rows[~empty])


class Table(Header):
    """A header, and the rows under it."""

    def __init__(self, file: str, sheet: Sheet, top: int = 0, dialect: Dialect | None = None):
        self.sheet, self._top, self.dialect = sheet, top, dialect or Dialect()
        self._header = [name.strip().lstrip("\ufeff") for name in sheet.head[top]]
        super().__init__(file, [name for name in self._header if name])
        self.notes: list[str] = []
        """What was passed over, for the user to know."""
        self.checksum = 0
        """Of the text of all cells, if `load` was asked for it."""

    @classmethod
    def read(cls, path: Path, expect: Iterable[str | None], dialect: Dialect) -> Table:
        """Open a CSV file or workbook. The header is the row with the most `expect`ed names."""
        wanted = {key(name) for name in expect if name}
        if (kind := format_of(path)).reads != "table":
            kind = DELIMITED
        check_size(path, is_text=kind is DELIMITED)
        options = kind.module.sheets(path, dialect.encoding)
        if dialect.sheet is not None and options and options[0].name:
            options = sheet_named(options, dialect.sheet, path)
        found = [likeliest_header(sheet, wanted) for sheet in options]
        found = [header for header in found if header.filled]
        if not found:
            if options:
                next(options[0].rows(), None)  # Raises, if the cause is that it cannot be read.
            raise InputError(f"{path.name} is empty.")
        best = max(found, key=lambda header: (header.known, header.filled))
        if not best.known and _MARKUP.match("".join(best.sheet.head[0])):
            raise InputError(f"{path.name} is XML or a web page. Save the table as CSV or .xlsx.")
        rivals = [other.sheet.name for other in found if other.sheet.name and other.rivals(best)]
        if len(rivals) > 1:
            raise InputError(
                f"{path.name} has such a table on several sheets: {examples(rivals, 20)}. "
                "Choose one with --sheet.",
                "sheet",
            )
        refuse_rows_above(path.name, best)
        table = cls(path.name, best.sheet, best.top, dialect)
        if unread := [other.sheet.name for other in found if other.sheet.name != best.sheet.name]:
            table.notes.append(
                f'{path.name}: read the sheet "{best.sheet.name}", and not {examples(unread)}.'
            )
        return table

    def first_rows(self, count: int) -> list[list[str]]:
        """The cells under each of `names`."""
        rows = [
            row + [""] * len(self._header) for row in self.sheet.head[self._top + 1 :] if any(row)
        ]
        return [
            [cell for name, cell in zip(self._header, row, strict=False) if name]
            for row in rows[:count]
        ]

    def sample(self, name: str) -> list[str]:
        """The cells of a column that are not empty, in the first rows."""
        at = self.names.index(name)
        return [cell for row in self.first_rows(100) if (cell := row[at].strip())]

    def load(self, names: Iterable[str | None], checksum: bool = False) -> dict[str, Column]:
        """Read these columns, in one pass. Empty and total rows are passed over."""
        where = {name: self._header.index(name) for name in names if name is not None}
        parts: dict[str, list[Cells]] = {name: [] for name in where}
        numbers, ends, sums = [], [], [(0, 0)] * len(self._header)
        for block in filter(len, map(Block.filled, self._blocks())):
            if checksum:
                sums = list(map(Cells.checksums, block.columns, sums, strict=True))
            numbers.append(block.rows)
            ends += [block.row(0), block.row(-1)]
            for name, at in where.items():
                parts[name].append(block.columns[at])
        self.checksum = zlib.crc32(str(sums).encode())
        rows = np.concatenate([np.empty(0, np.int32), *numbers])
        blank = [""] * len(self._header)
        kept, units, totals = slice(0, len(rows)), blank, blank
        if len(rows) > 1 and (self.sheet.separator or self.sheet.name):
            first, last = ends[0], ends[-1]
            if all(_UNIT.fullmatch(plain(cell)) for cell in first if cell):
                kept, units = slice(1, kept.stop), first
            if self._is_total(last, rows[-1]):
                kept, totals = slice(kept.start, len(rows) - 1), last
            elif self._is_total(first, rows[0]):
                kept, totals = slice(1, kept.stop), first
        if not len(rows[kept]):
            raise NoRows(f"{self.file} has a header, but no rows under it.")

        hint = self.dialect.decimal or decimal_hint(
            self._header, self.sheet.head[self._top + 1 :], self.sheet.separator
        )
        columns = {}
        for name, at in where.items():
            cells = Cells.stacked(parts[name])[kept]
            column = Column(self.file, name, cells, rows[kept], hint, units[at], totals[at])
            columns[name] = self._unmerged(column, at)
        return columns

    def _blocks(self) -> Iterator[Block]:
        """All that is under the header: the quick way for as long as it lasts, then row by row."""
        done = self._top + 1
        line = 1 + sum(map(self._lines, self.sheet.head[:done]))
        for columns in self.sheet.blocks(line - 1, len(self._header)):
            if columns is None:
                yield from self._row_by_row(done, line)
                return
            count = len(columns[0])
            yield Block(columns, np.arange(line, line + count, dtype=np.int32))
            line, done = line + count, done + count

    def _row_by_row(self, done: int, line: int) -> Iterator[Block]:
        """From after so many rows, which is at that line."""
        source = islice(self.sheet.rows(), done, None)
        while chunk := list(islice(source, ROWS)):
            lines = np.cumsum([line, *map(self._lines, chunk)], dtype=np.int32)
            for k in np.flatnonzero(np.diff(lines) > 1):
                self._refuse_swallowed(chunk[k], lines[k])
            fitted = map(self._fitted, chunk, lines[:-1].tolist(), strict=True)
            across = zip(*fitted, strict=True)
            yield Block([Cells.of(texts) for texts in across], lines[:-1])
            line = int(lines[-1])

    def _is_total(self, row: list[str], number: int) -> bool:
        """If so, that is noted."""
        if not _TOTAL.fullmatch(bare_key(label := next(filter(None, row)))):
            return False
        self.notes.append(f'{self.file}, row {number}: "{label}" is taken for a row of totals.')
        return True

    def encoding_note(self, texts: Iterable[str]) -> list[str]:
        """How a legacy encoding has read a word of the header or of `texts`, which name nobody."""
        if self.sheet.encoding.startswith("utf") or self.dialect.encoding:
            return []
        word = next((text for text in chain(texts, self.names) if not text.isascii()), None)
        if word is None:
            return []
        return [
            f'{self.file} was read as {self.sheet.encoding}, which gives "{word[:40]}". If that is '
            "wrong, name its encoding with --encoding."
        ]

    def _unmerged(self, column: Column, at: int) -> Column:
        """A merged cell's text, in each of its rows."""
        merged = [(a, b) for left, a, b in self.sheet.merged if left == at and a > self._top]
        if not merged:
            return column
        source = np.arange(len(column))
        for first, last in merged:
            start, end = np.searchsorted(column.rows, [first + 1, last + 2])
            if start < end and column.rows[start] == first + 1:
                source[start:end] = start
        copied = [row + 1 for first, last in merged for row in range(first + 1, last + 1)]
        return replace(column, cells=column.cells[source], copied=frozenset(copied))

    def _lines(self, row: list[str]) -> int:
        return 1 + "".join(row).count("\n") if self.sheet.separator else 1

    def _refuse_swallowed(self, row: list[str], number: int) -> None:
        """Two stray quotation marks, such as dittos, make one cell of all the rows between them."""
        between_cells = re.compile(re.escape(self.sheet.separator) + "(?! )")
        for cell in row:
            lines, width = cell.count("\n"), len(self._header)
            if lines and width > 2 and len(between_cells.findall(cell)) >= lines * (width - 1):
                raise InputError(
                    f"{self.file}, row {number}: a quotation mark there and one in row "
                    f"{number + lines} make one cell of the rows between them. Remove the two."
                )

    @cached_property
    def _ends_blank(self) -> bool:
        """Is the last column mostly empty? A comma in a number could then push a cell into it."""
        last = [row[-1].strip() for row in self.first_rows(100)]
        return self.sheet.separator == "," and 2 * last.count("") > len(last)

    def _fitted(self, row: list[str], number: int) -> list[str]:
        if len(row) == (width := len(self._header)):
            return row
        shifted = len(row) > width and row[width - 1].isdecimal() and self._ends_blank
        if shifted or "".join(row[width:]).strip():
            raise InputError(
                f"{self.file}, row {number} has {len(row)} cells, and the header has {width}. "
                f'If a cell holds "{self.sheet.separator}", put it in quotation marks.'
            )
        return (row + [""] * width)[:width]
