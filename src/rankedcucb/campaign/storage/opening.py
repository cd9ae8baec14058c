"""Opening a campaign file.

Only SQLite ever opens one. Closing any other handle on a file would drop the locks that this
process holds on it, a writer's in another thread among them.
"""

import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ...errors import InputError
from .store import FORMAT, SCHEMA, Store

APPLICATION = 0x52435542  # "RCUB"
PATIENCE = 120  # seconds to wait for another writer


@contextmanager
def reading(path: Path) -> Iterator[Store]:
    with _connected(path) as db, closing(_readable(db)) as current:
        current.execute("BEGIN")
        yield Store(current)


@contextmanager
def writing(path: Path) -> Iterator[Store]:
    """Other writers wait their turn. An error or a crash leaves the file as it was."""
    with _connected(path) as db:
        _begin_writing(db)
        yield Store(db)
        db.commit()


@contextmanager
def creating(path: Path, command: str) -> Iterator[Store]:
    """The file appears only when it is complete, and never in place of another."""
    taken = InputError(
        f"{path} already exists, and {command} never overwrites. Choose another name, or change "
        "the campaign with set."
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
            path.hardlink_to(name)  # In one step, and only if the name is still free.
        except OSError:  # It is not; or the disk has no links, as a memory stick may not.
            if path.exists():
                raise taken from None
            Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)


def refuse_campaign(path: Path) -> None:
    """Raise, if writing to `path` would destroy a campaign, or what may be one."""
    if not path.is_file():
        return
    try:
        with closing(sqlite3.connect(path, timeout=2)) as db:
            ours = _is_campaign(db)
    except sqlite3.DatabaseError:
        raise InputError(
            f"{path} is in use, damaged or locked, and may be a campaign. Choose another name.",
            "out",
        ) from None
    if ours:
        raise InputError(f"{path} is a campaign. Choose another name.", "out")


def _is_campaign(db: sqlite3.Connection) -> bool:
    try:
        return db.execute("PRAGMA application_id").fetchone()[0] == APPLICATION
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_NOTADB:
            return False
        raise


@contextmanager
def _connected(path: Path) -> Iterator[sqlite3.Connection]:
    if not path.exists():
        raise InputError(f"{path} does not exist. Create a campaign with init.")
    other = InputError(f"{path} is not a campaign. Name the file that init created.")
    if not path.is_file():
        raise other
    with (
        _explained(path),
        closing(sqlite3.connect(path, timeout=PATIENCE, isolation_level=None)) as db,
    ):
        if not _is_campaign(db):
            raise other
        if (version := _format(db)) > FORMAT:
            raise InputError(
                f"{path} was written by a newer release (format {version}; this one reads "
                f"{FORMAT}). Upgrade rankedcucb to open it."
            )
        # Deleted records are overwritten: what was undone must not linger in the file.
        db.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON")
        yield db


def _readable(db: sqlite3.Connection) -> sqlite3.Connection:
    """An older file is brought up to date; or, where it cannot be written, a copy in memory is."""
    if _format(db) < FORMAT:
        try:
            _begin_writing(db)
            db.commit()
        except sqlite3.OperationalError:
            db.rollback()
            db.backup(copy := sqlite3.connect(":memory:", isolation_level=None))
            _begin_writing(copy)
            copy.commit()
            return copy
    return db


def _begin_writing(db: sqlite3.Connection) -> None:
    db.execute("BEGIN IMMEDIATE")
    if db.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
        raise sqlite3.DatabaseError("its pages do not fit together")
    if _format(db) < FORMAT:
        from .migration import from_format_1

        from_format_1(Store(db))
        db.execute(f"PRAGMA user_version = {FORMAT}")


def _format(db: sqlite3.Connection) -> int:
    return db.execute("PRAGMA user_version").fetchone()[0]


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
