"""Events from tables, maps and GPX waypoints. No name, note or comment is ever kept."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...errors import examples
from ..column import Column, plain
from ..facts import EVENT, STAMP, kind_in
from ..formats import LAYOUT
from ..header import bare_key
from ..kinds import stem
from ..log import FINDS_NAMES, NO_KIND, kind_field, read_finds
from ..numbers import MISSING, NO, YES
from ..table import Table
from ..words import words_of
from .field_reader import FieldReader
from .kinds import USUAL_FINDS, Kinds, refuse_unread_kinds
from .phrases import mentions

PLAIN_COUNTS = ("count", "number", "quantity")
OF_SNARES = ("snares found", "snares removed", "number of snares", "no of snares")
COUNT_NAMES = (*PLAIN_COUNTS, "number of snares", *FINDS_NAMES)
ROW_NUMBERS = ("id", "no")
_PERSON = re.compile(
    r".*(member|leader|observer|ranger|employee|pilot|scout|officer|staff|recorder|person|membre"
    r"|(reported|recorded|modified|found|created)by)s?(name|id)?|(first|last|given|family)name"
)


@dataclass(frozen=True, eq=False)
class EventFile:
    name: str
    events: np.ndarray
    """Every row that has a position and a date, once. Those that do not match count NaN."""
    labels: np.ndarray
    """What to call each in a message: its id, or its row."""
    label: str
    placeless: list[str]
    """The labels of matching rows that have no position."""
    rows: int
    matching: int
    kinds: Kinds
    listing: str


def read_events(path: Path, reader: FieldReader, match: list[str], finds: str | None) -> EventFile:
    table = reader.table(path, (finds, *LAYOUT.ids), tracks=False)
    place, when = reader.positions.columns(table), reader.times.columns(table)
    kinds, ids = Kinds(table, match), table.matching(LAYOUT.ids)[:1]
    count, numbers = (
        _count_column(table, kinds, finds),
        _other_counts(table, kinds),
    )
    if not (match or count or kinds.names):
        refuse_unread_kinds(table)
    needed = [*place, *when, *kinds.needed, *ids, count, *numbers]
    people = [n for n in table.names if n not in needed and _PERSON.fullmatch(bare_key(n))]
    columns = reader.load(table, table.names if people else needed)
    rows = len(columns[place[0]])
    chosen = kinds.chosen(columns, rows)

    # All rows are read for place and time, as any of them may settle how to read the rest.
    events = np.zeros(rows, EVENT)
    events["lon"], events["lat"] = reader.positions.read([columns[name] for name in place])
    stamps = reader.noted(reader.times.read([columns[name] for name in when], rows), path.name)
    for name, _ in STAMP:
        events[name] = stamps[name]
    placed, dated = np.isfinite(events["lon"]), np.isfinite(events["time"])
    if when:
        columns[when[0]].refuse(chosen & placed & ~dated, "is empty. Enter the date of this event.")
    events["kind"] = kinds.of_rows(columns, chosen)
    events["id"] = _ids(columns[ids[0]]) if ids else ""
    if _number_patrols(events[dated]):
        events["id"], ids = "", []
    events["count"] = np.where(chosen, 1, np.nan)
    if count is not None and (chosen & placed).any():
        events["count"][chosen & placed] = read_finds(columns[count][chosen & placed])

    kept = placed & dated & ~_repeats(events, columns, people)
    labels = np.array(list(columns[ids[0]].cells), object) if ids else columns[place[0]].rows
    shown = table.encoding_note(kinds.listed(columns))
    reader.notes += shown
    if not ids and (unsure := table.matching(ROW_NUMBERS)):
        reader.notes.append(
            f'{path.name}: the column "{unsure[0]}" may only number the rows, so events are known '
            'by their time, kind and place. To have them known by it, call it "event id".'
        )
    if count and not finds and (unread := [name for name in numbers if name != count]):
        reader.notes.append(f'{path.name}: counted "{count}", and not {examples(unread)}.')
    for name in () if finds or count else numbers:
        counted = _is_count_of(name, events["kind"]) if match and kinds.names else True
        reader.notes.append(_on_uncounted(columns[name], chosen & placed & counted))
    return EventFile(
        path.name,
        events[kept],
        labels[kept],
        ids[0] if ids else "row",
        labels[chosen & ~placed].tolist(),
        rows,
        int(chosen.sum()),
        kinds,
        " ".join([kinds.listing(columns), *shown]),
    )


def _count_column(table: Table, kinds: Kinds, finds: str | None) -> str | None:
    if finds:
        return table.find(finds, "finds") if kinds.can_match else None
    # With no kinds, only a column such as "snares" says what was found, and where nothing was.
    named = [name for name in (*FINDS_NAMES, *OF_SNARES) if name not in PLAIN_COUNTS]
    return None if kinds.needed else table.choose(None, named, "finds")


def _other_counts(table: Table, kinds: Kinds) -> list[str]:
    """Columns that may say how many. With no kinds, "Snares removed" or "camps" may too."""
    names = table.matching(COUNT_NAMES)
    if not kinds.needed:
        names += [name for name in table.names if _may_count_finds(table, name)]
    return list(dict.fromkeys(names))


def _may_count_finds(table: Table, name: str) -> bool:
    cells, words = set(map(plain, table.sample(name))) - MISSING, words_of(plain(name))
    if len(words) == 1:  # But "Snare active" says yes or no of a snare that was found.
        cells -= YES | NO
    is_count = all(re.fullmatch(r"\d{1,3}(\.0)?", cell) for cell in cells)
    return is_count and any(stem(word) in USUAL_FINDS for word in words)


def _is_count_of(name: str, kinds: np.ndarray) -> np.ndarray:
    """The events that a column of this name would count: "snares" says nothing of a camp."""
    if bare_key(name) in (*PLAIN_COUNTS, *NO_KIND):
        return np.ones(len(kinds), bool)
    thing = kind_in(kind_field(name)).removeprefix("number of ")
    return np.isin(kinds, [kind for kind in set(kinds) if mentions(kind, thing)])


def _on_uncounted(column: Column, is_find: np.ndarray) -> str:
    """Each row is one find, unless this column is asked for. That cannot be so where it says 0."""
    fix = f'--finds "{column.name}"'
    texts, codes = column.cells.distinct()
    column.refuse(
        is_find & np.isin([*map(plain, texts)], ["0", "0.0", "0,0", "none", "nil", *NO])[codes],
        f"would count as one find, as each row does. Say {fix} to go by this column; or remove "
        "it, if it means something else.",
        "finds",
    )
    return (
        f'{column.file}: each row is one find. To count its column "{column.name}", give that to '
        "--finds, and record again with --replace."
    )


def _ids(column: Column) -> np.ndarray:
    texts, codes = column.cells.distinct()
    ids = ["" if text in MISSING else text.removesuffix(".0") for text in map(plain, texts)]
    return np.array(ids, object)[codes]


def _number_patrols(events: np.ndarray) -> bool:
    """Ids that mostly recur at other times are those of something else than reports."""
    numbered = events[events["id"] != ""]
    reports = set(zip(numbered["id"], numbered["time"].tolist(), strict=True))
    return len(reports) > 2 * len(set(numbered["id"]))


def _repeats(events: np.ndarray, columns: dict[str, Column], people: list[str]) -> np.ndarray:
    """Rows that say the same of one report; or that say the same again, for another person."""
    repeats = np.zeros(len(events), bool)
    (numbered,) = (events["id"] != "").nonzero()
    fields = [events[name][numbered] for name in ("id", "kind", "time", "lon", "lat")]
    seen = set()
    for row, *said in zip(numbered, np.nan_to_num(events["count"][numbered]), *fields, strict=True):
        repeats[row] = tuple(said) in seen
        seen.add(tuple(said))
    if not people:
        return repeats

    # Two snares, listed for each of three rangers, are six rows: the first ranger's two count.
    others = [column for name, column in columns.items() if name not in people]
    whats, whos = (
        zip(*(column.cells for column in part), strict=True)
        for part in (others, [columns[name] for name in people])
    )
    by_person: Counter[tuple] = Counter()
    counted: Counter[tuple] = Counter()
    for row, (what, who) in enumerate(zip(whats, whos, strict=True)):
        by_person[what, who] += 1
        repeats[row] |= by_person[what, who] <= counted[what]
        counted[what] = max(counted[what], by_person[what, who])
    return repeats
