"""From events to finds for each location and day. No name, note or comment is ever kept."""

import re
import zlib
from collections import Counter
from pathlib import Path

import numpy as np

from ...errors import InputError, examples, plural
from ..column import Column, distinct, plain
from ..dates import DAY
from ..header import key
from ..log import read_finds
from ..table import Table
from .items import Items
from .stamps import Reading, fingerprints

_CATEGORY = re.compile(
    r"(observation)?category\d*|(report|event|observation|incident|sign)?type(internalvalue|value)?"
    r"|observation|event|kind|what|activity|threat|sign|label"
)
IDS = ("report id", "serial number", "event id")


def read_events(
    paths: list[Path],
    reading: Reading,
    items: Items,
    match: list[str],
    finds: str | None,
    no_finds: bool,
) -> list[str]:
    """Add the events' finds to `items`. Returns an account of every event."""
    tally: Counter[str] = Counter()
    notes: list[str] = []
    seen, kinds = np.empty(0, np.uint64), dict[str, None]()
    for path in paths:
        table = reading.table(path, (finds, *IDS), tracks=False)
        place, when = reading.place_columns(table), reading.time_columns(table)
        categories = [name for name in table.names if _CATEGORY.fullmatch(key(name))]
        terms = _terms(table, match, categories)
        count = None if finds is None else table.find(finds, "finds")
        serial = table.matching(IDS)[:1]
        columns = table.load(
            [*place, *when, *categories, *serial, count, *(name for name, _ in terms)]
        )
        chosen = np.full(len(columns[place[0]]), not terms)
        for name, term in terms:
            chosen |= _mentions(columns[name], term)
        values = [
            [text for text in distinct(columns[name].cells)[0] if text] for name in categories
        ]
        kinds |= dict.fromkeys(
            text for texts in values for text in texts if categories != ["label"]
        )
        if not terms and count is None and any(len(texts) > 1 for texts in values):
            raise InputError(
                f"{path.name} has events of several kinds. Say which are finds, as in --match snare. {_listing(kinds)}",
                "match",
            )
        tally["rows"] += len(chosen)
        tally["not matching"] += int((~chosen).sum())

        # All rows are read for place and time, as any of them may settle how to read the rest.
        lon, lat = reading.places(*(columns[name] for name in place))
        time, days = reading.times([columns[name] for name in when], len(chosen))
        placed = chosen & np.isfinite(lon)
        (rows,) = placed.nonzero()
        time, days, timed = time[rows], days[rows], np.isfinite(time[rows])
        days[timed] = (reading.local(time[timed]) // DAY)[:, None]
        if when:
            columns[when[0]][rows].refuse(
                days[:, 0] == -1, "is empty. Enter the date of this event."
            )
        amounts = np.ones(len(rows)) if count is None else read_finds(columns[count][rows])

        texts = zip(
            *(columns[name].cells[rows].tolist() for name in [*categories, *serial]), strict=True
        )
        kind = np.array(
            [zlib.crc32(plain(" ".join(row)).encode()) for row in texts] or np.zeros(len(rows))
        )
        marks = fingerprints(
            np.where(timed, time // 1, days[:, 0]), lon[rows] * 1e4, lat[rows] * 1e4, kind
        )
        if (
            not serial
        ):  # With no number to tell them apart, like rows of one file are each an event.
            marks += _occurrence(marks)
        new = (_occurrence(marks) == 0) & ~np.isin(marks, seen)
        seen = np.r_[seen, marks]
        where = reading.overlay.locate(lon[rows], lat[rows])
        used = new & (where >= 0)
        tally["used"] += int(used.sum())
        tally["finds"] += int(amounts[used].sum())
        tally["repeated"] += int((~new).sum())
        for why, lost in (
            ("with no position", np.flatnonzero(chosen & ~placed)),
            ("outside the park", rows[new & (where < 0)]),
        ):
            tally[why] += len(lost)
            if len(lost):
                label, names = (
                    (serial[0], columns[serial[0]].cells)
                    if serial
                    else ("row", columns[place[0]].rows)
                )
                notes.append(f"{path.name}, {why}: {label} {examples(names[lost])}.")
        used &= amounts > 0
        tally["held"] += int(
            items.add("finds", where[used], days[used], amounts[used], marks[used])
        )

    if tally["not matching"] == tally["rows"] and not no_finds:
        raise InputError(
            f"No event matches {examples(match)}. {_listing(kinds)} If nothing was found, say --no-finds.",
            "match",
        )
    others = ("not matching", "outside the park", "with no position", "repeated")
    return [
        f"Events: {tally['rows']:,} in all: {tally['used']:,} used, for {plural(tally['finds'], 'find')}"
        + "".join(f", {tally[why]:,} {why}" for why in others if tally[why])
        + ".",
        *notes,
        *[f"Of those finds, {tally['held']:,} came in an earlier import too, and count once."]
        * (tally["held"] > 0),
    ]


def _terms(table: Table, match: list[str], categories: list[str]) -> list[tuple[str, str]]:
    """Each column to look in, with the words to look for."""
    terms = []
    for text in match:
        name, _, words = text.rpartition("=")
        if not name and not categories:
            raise InputError(
                f"{table.file}: which column holds the kind of event? Write --match COLUMN={words}. {table.listing()}",
                "match",
            )
        columns = [table.find(name, "match")] if name else categories
        terms += [(column, term) for column in columns for term in words.split(",") if term.strip()]
    return terms


def _mentions(column: Column, term: str) -> np.ndarray:
    """Whole words only: "snare" is in "Wire snares" and "snare_rep", and "trap" not in "strap"."""
    words = re.escape(plain(term.replace("_", " ")).removesuffix("s"))
    pattern = re.compile(rf"(?<![a-z])(?<!\bno ){words}(e?s)?(?![a-z])")
    texts, codes = distinct(column.cells)
    return np.array([bool(pattern.search(plain(text.replace("_", " ")))) for text in texts])[codes]


def _occurrence(marks: np.ndarray) -> np.ndarray:
    """How many rows before each have its mark."""
    order = np.argsort(marks, kind="stable")
    count = np.empty(len(marks), np.uint64)
    count[order] = np.arange(len(marks)) - np.searchsorted(marks[order], marks[order])
    return count


def _listing(kinds: dict[str, None]) -> str:
    return f"The kinds are {examples(kinds, 20)}." if kinds else ""
