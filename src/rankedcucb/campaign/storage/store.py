"""The campaign file: a SQLite database of changes, each of which can be taken back whole."""

import json
import sqlite3
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from hashlib import sha256
from typing import Any

FORMAT = 2
BLOBS = """
CREATE TABLE blobs (         -- the cached totals, and the tables and places of issued plans
    name TEXT PRIMARY KEY,
    crc32 INTEGER NOT NULL,
    data BLOB NOT NULL
);
"""
SCHEMA = f"""
CREATE TABLE changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,      -- init, set, record or withdraw
    made TEXT NOT NULL,
    summary TEXT NOT NULL,
    settings TEXT NOT NULL,  -- JSON: all settings, after this change
    totals TEXT NOT NULL     -- JSON: what status shows, after this change
);
CREATE TABLE location_ids (  -- every location there has been, numbered from 0
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    change INTEGER NOT NULL REFERENCES changes ON DELETE CASCADE
);
CREATE TABLE parts (         -- what a change brought: locations, shapes, or an import's facts
    change INTEGER NOT NULL REFERENCES changes ON DELETE CASCADE,
    name TEXT NOT NULL,
    crc32 INTEGER NOT NULL,
    data BLOB NOT NULL,
    PRIMARY KEY (name, change)
);
CREATE TABLE plans (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    period TEXT NOT NULL,
    made TEXT NOT NULL,
    targets TEXT NOT NULL    -- JSON: location id -> [effort, expected finds]
);
{BLOBS}
"""


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


@dataclass(frozen=True)
class Change:
    kind: str
    summary: str
    settings: dict[str, Any]
    totals: dict[str, Any]
    made: str
    id: int = 0


class Store:
    """One transaction on a campaign file. Get it from `opening`."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    def latest(self) -> Change:
        return self._changes("ORDER BY id DESC LIMIT 1")[0]

    def changes(self) -> list[Change]:
        return self._changes("ORDER BY id")

    def add(self, change: Change, parts: Mapping[str, bytes], new_ids: Sequence[str] = ()) -> None:
        texts = json.dumps(change.settings), json.dumps(change.totals)
        row = (change.kind, change.made, change.summary, *texts)
        number = self.db.execute("INSERT INTO changes VALUES (NULL, ?, ?, ?, ?, ?)", row).lastrowid
        assert number is not None
        (known,) = self.db.execute("SELECT count(*) FROM location_ids").fetchone()
        self.db.executemany(
            "INSERT INTO location_ids VALUES (?, ?, ?)",
            ((position, name, number) for position, name in enumerate(new_ids, known)),
        )
        self.add_parts(number, parts)

    def add_parts(self, change: int, parts: Mapping[str, bytes]) -> None:
        self.db.executemany(
            "INSERT INTO parts VALUES (?, ?, ?, ?)",
            ((change, name, zlib.crc32(data), data) for name, data in parts.items()),
        )

    def delete(self, change: Change) -> None:
        self.db.execute("DELETE FROM changes WHERE id = ?", [change.id])

    def ids(self) -> list[str]:
        return [name for (name,) in self.db.execute("SELECT id FROM location_ids ORDER BY number")]

    def with_part(self, name: str) -> list[int]:
        """The changes that brought a part of this name, oldest first."""
        query = "SELECT change FROM parts WHERE name = ? ORDER BY change"
        return [change for (change,) in self.db.execute(query, [name])]

    def parts(self, name: str) -> dict[int, bytes]:
        return {change: self.part(name, change) for change in self.with_part(name)}

    def part(self, name: str, change: int) -> bytes:
        return self._checked("parts WHERE name = ? AND change = ?", name, change)

    def blob(self, name: str) -> bytes:
        return self._checked("blobs WHERE name = ?", name)

    def put(self, name: str, data: bytes) -> None:
        self.db.execute("REPLACE INTO blobs VALUES (?, ?, ?)", (name, zlib.crc32(data), data))

    def version(self) -> str:
        """It differs whenever a change is made or undone, or a plan is issued."""
        (plans,) = self.db.execute("SELECT max(id) FROM plans").fetchone()
        return sha256(f"{self.latest()} {plans}".encode()).hexdigest()[:16]

    def data_version(self) -> list[tuple[str, int]]:
        """Checksums of the locations, their shapes and the totals. Copies of a file share them."""
        return self.db.execute(
            "SELECT name || change, crc32 FROM parts WHERE name IN ('locations', 'map', 'terrain') "
            "UNION ALL SELECT name, crc32 FROM blobs WHERE name GLOB 'totals/*'"
        ).fetchall()

    def _changes(self, order: str) -> list[Change]:
        query = f"SELECT kind, summary, settings, totals, made, id FROM changes {order}"
        try:
            return [
                Change(kind, summary, json.loads(settings), json.loads(totals), made, number)
                for kind, summary, settings, totals, made, number in self.db.execute(query)
            ]
        except TypeError, ValueError:
            raise sqlite3.DatabaseError("its settings cannot be read") from None

    def _checked(self, where: str, name: str, *more: int) -> bytes:
        row = self.db.execute(f"SELECT crc32, data FROM {where}", (name, *more)).fetchone()
        if row is None or zlib.crc32(row[1]) != row[0]:
            raise sqlite3.DatabaseError(f'its part "{name}" fails its checksum')
        return row[1]
