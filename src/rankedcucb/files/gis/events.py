"""From events to finds for each location and day. No name, note or comment is ever kept."""

import zlib
from collections import Counter
from pathlib import Path

import numpy as np

from ...errors import InputError, examples, plural
from ..column import Column, plain
from ..dates import DAY
from ..formats import LAYOUT
from ..log import read_finds
from .items import Items
from .kinds import Kinds
from .stamps import Reading, fingerprints

UNUSED = ("not matching", "outside the park", "with no position", "repeated")


class Events:
    """Reads files of events into `items`, and accounts for every row."""

    def __init__(self, reading: Reading, items: Items, match: list[str], finds: str | None) -> None:
        self._reading, self._items, self._match, self._finds = reading, items, match, finds
        self._tally: Counter[str] = Counter()
        self._notes: list[str] = []
        self._seen, self._kinds = np.empty(0, np.uint64), ""

    def read(self, path: Path) -> None:
        reading = self._reading
        table = reading.table(path, (self._finds, *LAYOUT.ids), tracks=False)
        place, when = reading.place_columns(table), reading.time_columns(table)
        kinds, serial = Kinds(table, self._match), table.matching(LAYOUT.ids)[:1]
        count = None if self._finds is None else table.find(self._finds, "finds")
        columns = table.load([*place, *when, *kinds.needed, *serial, count])
        chosen = kinds.chosen(columns, len(columns[place[0]]))
        self._kinds = kinds.listing(columns)

        # All rows are read for place and time, as any of them may settle how to read the rest.
        lon, lat = reading.places(*(columns[name] for name in place))
        time, days = reading.times([columns[name] for name in when], len(chosen))
        (rows,) = (chosen & np.isfinite(lon)).nonzero()
        placeless = np.flatnonzero(chosen & np.isnan(lon))
        lon, lat, time, days = lon[rows], lat[rows], time[rows], days[rows]
        timed = np.isfinite(time)
        days[timed] = (reading.local(time[timed]) // DAY)[:, None]
        for name in when[:1]:
            columns[name][rows].refuse(days[:, 0] == -1, "is empty. Enter the date of this event.")
        amounts = np.ones(len(rows)) if count is None else read_finds(columns[count][rows])

        labels = _checksums(columns[serial[0]][rows]) if serial else np.zeros(len(rows))
        marks = fingerprints(np.where(timed, time // 1, days[:, 0]), lon * 1e4, lat * 1e4, labels)
        if not serial:  # With no number to tell them apart, like rows of a file are each an event.
            marks += _occurrence(marks)
        new = (_occurrence(marks) == 0) & ~np.isin(marks, self._seen)
        self._seen = np.r_[self._seen, marks]
        where = reading.overlay.locate(lon, lat)
        used = new & (where >= 0)
        found = used & (amounts > 0)
        held = self._items.add("finds", where[found], days[found], amounts[found], marks[found])

        self._tally.update(rows=len(chosen), used=used.sum(), repeated=(~new).sum())
        self._tally.update(
            {"not matching": (~chosen).sum()}, finds=int(amounts[used].sum()), held=int(held)
        )
        names = columns[serial[0]].cells if serial else columns[place[0]].rows
        for why, lost in (("with no position", placeless), ("outside the park", rows[new & ~used])):
            self._tally[why] += len(lost)
            if len(lost):
                self._notes.append(
                    f"{path.name}, {why}: {[*serial, 'row'][0]} {examples(names[lost])}."
                )

    def account(self, no_finds: bool) -> list[str]:
        tally = self._tally
        if tally["not matching"] == tally["rows"] and not no_finds:
            raise InputError(
                f"No event matches {examples(self._match)}. {self._kinds} "
                "If nothing was found, say --no-finds.",
                "match",
            )
        parts = [f"{tally['used']:,} used, for {plural(tally['finds'], 'find')}"]
        parts += [f"{tally[why]:,} {why}" for why in UNUSED if tally[why]]
        lines = [f"Events: {tally['rows']:,} in all: {', '.join(parts)}.", *self._notes]
        if held := tally["held"]:
            lines.append(f"Of those finds, {held:,} came in an earlier import too, and count once.")
        return lines


def _checksums(column: Column) -> np.ndarray:
    return np.array([zlib.crc32(plain(text).encode()) for text in column.cells.tolist()])


def _occurrence(marks: np.ndarray) -> np.ndarray:
    """How many rows before each have its mark."""
    order = np.argsort(marks, kind="stable")
    count = np.empty(len(marks), np.uint64)
    count[order] = np.arange(len(marks)) - np.searchsorted(marks[order], marks[order])
    return count
