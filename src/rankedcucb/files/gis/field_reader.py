"""What reading fixes and reading events share: opening the file, and tallying what was met."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ...errors import plural
from ..column import Column
from ..dialect import Dialect
from ..formats import format_of
from ..table import NoRows, Table
from .layers import read_layer
from .positions import Positions
from .times import Stamps, Times


@dataclass
class FieldReader:
    positions: Positions
    times: Times
    dialect: Dialect
    dropped: Counter[str] = field(default_factory=Counter)
    """Fixes, by the reason."""
    notes: list[str] = field(default_factory=list)
    offset: float | None = None
    """The first offset from UTC that a file has stated."""

    def table(self, path: Path, expect: Iterable[str | None], tracks: bool) -> Table:
        """The rows of a table, the points of a map, or the track points or waypoints of a GPS."""
        kind = format_of(path)
        if kind.reads == "points":
            return kind.module.table(path, tracks)
        if kind.reads == "map":
            return read_layer(path, self.positions.crs, self.dialect).points()
        names = (*self.positions.expected, *self.times.expected, *expect)
        return Table.read(path, names, self.dialect)

    def load(self, table: Table, names: Iterable[str | None]) -> dict[str, Column]:
        """These columns, with a note of whatever was passed over to get them."""
        columns = table.load(names)
        self.notes += [note for note in table.notes if note not in self.notes]
        return columns

    def each[Read](
        self, paths: list[Path], read: Callable[[Path], Read], needed: bool
    ) -> list[Read]:
        """Read the files that have rows. A GPS keeps its tracks and its waypoints in one folder."""
        found, empty = [], []
        for path in paths:
            try:
                found.append(read(path))
            except NoRows as refusal:
                empty.append(refusal)
        if empty and needed and not found:
            raise empty[0]
        self.notes += [f"Passed over: {refusal}" for refusal in empty]
        return found

    def noted(self, stamps: Stamps, file: str) -> np.ndarray:
        """The rows of `stamps`, once what they show of the file's clock has been noted."""
        self.offset = self.offset or stamps.offset
        if stamps.rolled_over:
            self.notes.append(
                f"{file}: {plural(stamps.rolled_over, 'time')} from a GPS whose calendar is 1,024 "
                "weeks behind, moved forward to the period that you gave."
            )
        return stamps.rows
