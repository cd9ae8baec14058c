"""Imports: what each `record` brought. Listing them needs no numpy."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from datetime import date, timedelta
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

from .store import Store

if TYPE_CHECKING:
    import numpy as np

TABLES = ("log", "fixes", "events", "overruled", "restated", "marks")
"""Of facts. With --replace, a log has `overruled` tracks and events, and they have `restated` what
logs gave. `marks` come only from format 1."""
MAX_GAP, MAX_SPEED = 5.0, 90.0  # km and km/h: the longest and the fastest step, by default
Mode = Literal["plain", "add", "replace"]


@dataclass(frozen=True, eq=False)
class Import:
    """All of the facts in some files, those that other imports hold too."""

    number: int
    files: list[str]
    mode: Mode
    first: int
    last: int
    digest: str = ""
    """Of its facts, so the same for the same records however they were saved."""
    text: int | None = None
    """A checksum of a log's cells, in all of its columns."""
    kinds: list[str] = field(default_factory=list)
    """A log's fields of finds, or the kinds of its events."""
    readings: dict[str, str] = field(default_factory=dict)
    """For a checksum of each file, one of the options by which its times and places were read."""
    unit: str | None = None
    """The unit that its effort is known to be in."""
    taught_unit: bool = False
    """The campaign had no unit until this came."""
    taught_zone: str | None = None
    """The time zone that the campaign took from it."""
    max_gap: float = MAX_GAP
    max_speed: float = MAX_SPEED
    untimed: bool = False
    """Some of its tracks have only dates."""
    file_starts: list[int] = field(default_factory=list)
    """Where its fixes pass from one file to another."""
    complete: bool = False
    effort: float = 0
    finds: int = 0
    """These two are what it changed the totals by, when it was made."""
    sizes: Mapping[str, int] = field(default_factory=dict)
    """The rows in each of its tables."""
    facts: Callable[[str], np.ndarray] = field(default=dict[str, Any]().__getitem__, repr=False)
    made: str = ""

    def has(self, table: str) -> bool:
        return table in self.sizes

    def holding(self, **tables: np.ndarray) -> Import:
        """With these tables too, but for any that are empty."""
        held = {name: self.facts(name) for name in self.sizes} | tables
        sizes = {name: len(rows) for name, rows in held.items() if len(rows)}
        return replace(self, sizes=sizes, facts=held.__getitem__)

    def parts(self) -> dict[str, bytes]:
        """What the campaign file keeps of it."""
        from .packing import pack

        names = [item.name for item in fields(self) if item.name not in ("facts", "made")]
        about = json.dumps({name: getattr(self, name) for name in names}).encode()
        return {"import": about} | {name: pack(self.facts(name)) for name in self.sizes}

    def listed(self) -> dict[str, Any]:
        """What `imports` shows."""
        first, last = (str(date(1970, 1, 1) + timedelta(day)) for day in (self.first, self.last))
        return {
            "number": self.number,
            "made": self.made,
            "files": self.files,
            "mode": self.mode,
            "first_date": first,
            "last_date": last,
            "rows": self.sizes.get("log", 0),
            "fixes": self.sizes.get("fixes", 0),
            "events": self.sizes.get("events", 0),
            "effort": self.effort,
            "finds": self.finds,
        }


def all_imports(store: Store) -> list[Import]:
    """Oldest first. Their facts are read when asked for, so only while `store` is open."""
    made = dict(store.db.execute("SELECT id, made FROM changes"))
    return [
        Import(**json.loads(about), facts=partial(_table, store, change), made=made[change])
        for change, about in store.parts("import").items()
    ]


def standing_imports(store: Store) -> list[Import]:
    """Those that have not been withdrawn."""
    withdrawn = {int(number) for number in store.parts("withdrawn").values()}
    return [held for held in all_imports(store) if held.number not in withdrawn]


def next_number(store: Store) -> int:
    return len(store.parts("import")) + 1


def _table(store: Store, change: int, name: str) -> np.ndarray:
    from .packing import unpack

    return unpack(store.part(name, change))
