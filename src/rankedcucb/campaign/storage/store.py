"""The campaign file: a SQLite database of changes, each of which can be taken back whole."""

import json
import os
import sqlite3
import tempfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from ...errors import InputError

FORMAT = 1
APPLICATION = 0x52435542  # "RCUB"
SCHEMA = """
CREATE TABLE changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,      -- init, set or record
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
CREATE TABLE parts (         -- what a change brought: locations, shapes or records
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
"""


@dataclass(frozen=True)
class Change:
    id: int
    kind: str
    made: str
    summary: str
    settings: dict[str, Any]
    totals: dict[str, Any]


class Store:
    """One transaction on a campaign file. Get it from `reading`, `writing` or `creating`."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    def latest(self) -> Change:
        row = self.db.execute("SELECT * FROM changes ORDER BY id DESC LIMIT 1").fetchone()
        try:
            return Change(*row[:4], json.loads(row[4]), json.loads(row[5]))  # type: ignore[call-arg]
        except (TypeError, ValueError):
            raise sqlite3.DatabaseError("its settings cannot be read") from None

    def version(self) -> tuple[int, int]:
        """The last change, and the last that brought data. No number is ever used twice."""
        return self.db.execute(
            "SELECT max(id), (SELECT max(change) FROM parts) FROM changes"
        ).fetchone()

    def ids(self) -> list[str]:
        return [name for (name,) in self.db.execute("SELECT id FROM location_ids ORDER BY number")]

    def parts(self, name: str, newest: bool = False) -> list[bytes]:
        """The parts of this name, oldest first; or only the newest."""
        order = "DESC LIMIT 1" if newest else ""
        query = f"SELECT crc32, data FROM parts WHERE name = ? ORDER BY change {order}"
        rows = self.db.execute(query, [name]).fetchall()
        if any(zlib.crc32(data) != crc for crc, data in rows):
            raise sqlite3.DatabaseError(f"its {name} fail their checksum")
        return [data for _, data in rows]

    def add(
        self,
        kind: str,
        summary: str,
        settings: Mapping[str, Any],
        totals: Mapping[str, Any],
        parts: Mapping[str, bytes],
        new_ids: Sequence[str] = (),
    ) -> None:
        row = (kind, _now(), summary, json.dumps(settings), json.dumps(totals))
        change = self.db.execute("INSERT INTO changes VALUES (NULL, ?, ?, ?, ?, ?)", row).lastrowid
        (known,) = self.db.execute("SELECT count(*) FROM location_ids").fetchone()
        self.db.executemany(
            "INSERT INTO location_ids VALUES (?, ?, ?)",
            ((number, name, change) for number, name in enumerate(new_ids, known)),
        )
        self.db.executemany(
            "INSERT INTO parts VALUES (?, ?, ?, ?)",
            ((change, name, zlib.crc32(data), data) for name, data in parts.items()),
        )

    def undo(self) -> Change:
        change = self.latest()
        if change.kind == "init":
            raise InputError("There is nothing to undo: no record or set has changed the campaign.")
        self.db.execute("DELETE FROM changes WHERE id = ?", [change.id])
        return change

    def plans(self) -> dict[str, dict[str, list[float]]]:
        """The last plan issued for each period."""
        query = "SELECT period, targets FROM plans ORDER BY id"
        return {period: json.loads(targets) for period, targets in self.db.execute(query)}

    def issue(self, period: str, targets: Mapping[str, Sequence[float]]) -> None:
        if self.plans().get(period) != targets:
            row = (period, _now(), json.dumps(targets))
            self.db.execute("INSERT INTO plans VALUES (NULL, ?, ?, ?)", row)


@contextmanager
def reading(path: Path) -> Iterator[Store]:
    with _transaction(path, "BEGIN") as store:
        yield store


@contextmanager
def writing(path: Path) -> Iterator[Store]:
    """Other writers wait their turn. An error or a crash leaves the file as it was."""
    with _transaction(path, "BEGIN IMMEDIATE") as store:
        yield store


@contextmanager
def creating(path: Path) -> Iterator[Store]:
    """The file appears only when it is complete, and never in place of another."""
    taken = InputError(
        f"{path} already exists, and init never overwrites. Choose another name, or change the "
        "campaign with set."
    )
    if path.exists():
        raise taken
    path.parent.mkdir(parents=True, exist_ok=True)
    handle, name = tempfile.mkstemp(prefix=".writing-", dir=path.parent)  # Private to its owner.
    os.close(handle)
    try:
        with _explained(path), closing(sqlite3.connect(name)) as db:
            marks = f"PRAGMA application_id = {APPLICATION}; PRAGMA user_version = {FORMAT};"
            db.executescript(f"BEGIN; {marks} {SCHEMA}")
            yield Store(db)
            db.commit()
        try:
            path.touch(exist_ok=False)
        except FileExistsError:
            raise taken from None
        Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)


def is_campaign(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        header = file.read(72)
    return header.startswith(b"SQLite format 3\0") and header[68:] == APPLICATION.to_bytes(4)


@contextmanager
def _transaction(path: Path, begin: str) -> Iterator[Store]:
    if not path.exists():
        raise InputError(f"{path} does not exist. Create a campaign with init.")
    if not is_campaign(path):
        raise InputError(f"{path} is not a campaign. Name the file that init created.")
    with _explained(path), closing(sqlite3.connect(path, timeout=120, isolation_level=None)) as db:
        # Deleted records are overwritten: what was undone must not linger in the file.
        db.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON")
        db.execute(begin)
        if (version := db.execute("PRAGMA user_version").fetchone()[0]) > FORMAT:
            raise InputError(
                f"{path} was written by a newer release (format {version}; this one reads "
                f"{FORMAT}). Upgrade rankedcucb to open it."
            )
        if db.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
            raise sqlite3.DatabaseError("its pages do not fit together")
        yield Store(db)
        db.commit()


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        problem = {
            sqlite3.SQLITE_BUSY: "is in use by another program. Try again when it has finished",
            sqlite3.SQLITE_FULL: "cannot grow, because the disk is full. Free some space",
            sqlite3.SQLITE_IOERR: "could not be read or written. The disk may be full or failing",
            sqlite3.SQLITE_READONLY: "is read-only. Copy it to a folder that you can write to",
            sqlite3.SQLITE_CANTOPEN: "cannot be opened. Check its permissions and its folder's",
        }.get(code, f"is damaged ({error}). Restore it from a backup")
        raise InputError(f"{path} {problem}. Nothing was changed.") from None


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
