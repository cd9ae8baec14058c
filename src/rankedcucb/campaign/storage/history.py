"""A campaign's whole history as plain files, and back: the part of an export that `restore` reads.

`contents.json` lists the changes and the issued plans. Beside it is a file for each thing that a
change brought, named for the change's position: `3-fixes.csv`.
"""

import json
from collections.abc import Iterable
from dataclasses import asdict, replace
from hashlib import file_digest
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import InputError
from ...files.bulk import Coded, read_arrays, write_arrays
from ...files.ids import guarded
from ...files.map import Map
from ..totals.derive import derived
from ..totals.totals import Totals
from .imports import TABLES, standing_imports
from .issued import Issued, load_issued, save_issued
from .packing import pack, unpack
from .state import State
from .store import FORMAT, Change, Store

FOLDER, CONTENTS = "history", "contents.json"
TEXTS = ("locations", "map", "sources", "import", "withdrawn", "terrain")
SPELT = {"location": "O", "first": "M8[D]", "last": "M8[D]", "time": "M8[ms]"}
"""The types that these fields have in the files, where people can read them."""


def write_history(store: Store, export: Path) -> None:
    """Call it last, as it takes a checksum of every file of the export."""
    folder, ids = export / FOLDER, store.ids()
    folder.mkdir(0o700)
    changes = [_write_change(store, c, folder, k, ids) for k, c in enumerate(store.changes(), 1)]
    plans: list[dict[str, Any]] = []
    maps: dict[bytes, int] = {}
    for (number,) in store.db.execute("SELECT id FROM plans ORDER BY id").fetchall():
        plan = load_issued(store, number)
        drawn = plan.places and maps.setdefault(plan.places.to_bytes(), len(maps) + 1)
        plans.append({"period": plan.period, "made": plan.made, "places": drawn})
        sheet = {name: getattr(plan, name) for name in ("targets", "columns", "routes", "about")}
        (folder / f"plan-{len(plans)}.json").write_text(json.dumps(sheet))
    for data, number in maps.items():
        (folder / f"places-{number}.jsonl").write_bytes(data)
    files = sorted(path for path in export.rglob("*") if path.is_file())
    sums = {path.relative_to(export).as_posix(): _checksum(path) for path in files}
    contents = {"format": FORMAT, "changes": changes, "plans": plans, "sha256": sums}
    (folder / CONTENTS).write_text(json.dumps(contents, indent=1) + "\n")


def read_history(export: Path, store: Store) -> None:
    """Fill a new store."""
    folder, contents = export / FOLDER, _contents(export)
    try:
        ids = [name for change in contents["changes"] for name in change["new_ids"]]
        for position, change in enumerate(contents["changes"], 1):
            _read_change(store, change, folder, position, ids)
        for position, plan in enumerate(contents["plans"], 1):
            sheet = json.loads((folder / f"plan-{position}.json").read_bytes())
            drawn = folder / f"places-{int(plan['places'] or 0)}.jsonl"
            places = Map.from_bytes(drawn.read_bytes()) if plan["places"] else None
            save_issued(store, Issued(plan["period"], places=places, made=plan["made"], **sheet))
        state = State.load(store, Totals())
    except LookupError, TypeError, ValueError:
        raise _damaged(folder / CONTENTS) from None
    replace(state, totals=derived(state, standing_imports(store))).totals.save(store)


def _contents(export: Path) -> dict[str, Any]:
    """What contents.json says, once the files have been found to be as they were written."""
    path = export / FOLDER / CONTENTS
    if (export / "rebuild.txt").exists() and not path.exists():
        raise InputError(
            f"{export} is an export of release 0.1.0. Run the commands in its rebuild.txt."
        )
    if not path.is_file():
        raise InputError(
            f"{export} is not a folder that export wrote: it has no {FOLDER}/{CONTENTS}."
        )
    try:
        contents = json.loads(path.read_bytes())
        newer, sums = contents["format"] > FORMAT, dict(contents["sha256"])
    except LookupError, TypeError, ValueError:
        raise _damaged(path) from None
    if newer:
        raise InputError(f"{export} was written by a newer release. Upgrade rankedcucb.")
    for name, checksum in sums.items():
        file = export / name
        if name.startswith(f"{FOLDER}/") and not (file.is_file() and _checksum(file) == checksum):
            raise _damaged(file)
        if file.is_file() and file.parent == export and _checksum(file) != checksum:
            raise InputError(
                f"{file} was changed after the export, and restore would pass over the changes. "
                "Move it out of the folder, restore, and then give it to set or record."
            )
    return contents


def _damaged(path: Path) -> InputError:
    return InputError(f"{path} is missing, or is not as export wrote it. Use another copy.")


def _write_change(
    store: Store, change: Change, folder: Path, position: int, ids: list[str]
) -> dict[str, Any]:
    query = "SELECT id FROM location_ids WHERE change = ? ORDER BY number"
    described: dict[str, Any] = asdict(change) | {
        "new_ids": [name for (name,) in store.db.execute(query, [change.id])],
        "texts": [name for name in TEXTS if change.id in store.with_part(name)],
        "tables": {},
    }
    del described["id"]
    for name in described["texts"]:
        (folder / _file_of(position, name)).write_bytes(store.part(name, change.id))
    for name in (name for name in TABLES if change.id in store.with_part(name)):
        table = unpack(store.part(name, change.id))
        described["tables"][name] = table.dtype.descr
        _write_table(folder / f"{position}-{name}.csv", table, ids)
    return described


def _read_change(
    store: Store, described: dict[str, Any], folder: Path, position: int, ids: list[str]
) -> None:
    parts = {
        name: (folder / _file_of(position, name)).read_bytes()
        for name in TEXTS
        if name in described["texts"]
    }
    for name in (name for name in TABLES if name in described["tables"]):
        dtype = np.dtype([tuple(field) for field in described["tables"][name]])
        parts[name] = pack(_read_table(folder / f"{position}-{name}.csv", dtype, ids))
    change = Change(*(described[n] for n in ("kind", "summary", "settings", "totals", "made")))
    store.add(change, parts, described["new_ids"])


def _file_of(position: int, part: str) -> str:
    return f"{position}-{part}.{'npz' if part == 'terrain' else 'jsonl'}"


def _write_table(path: Path, table: np.ndarray, ids: list[str]) -> None:
    write_arrays(path, {name: _column(name, table[name], ids) for name in table.dtype.names or ()})


def _read_table(path: Path, dtype: np.dtype, ids: list[str]) -> np.ndarray:
    names = dtype.names or ()
    columns = read_arrays(path, {name: np.dtype(SPELT.get(name, dtype[name])) for name in names})
    values = [_values(name, columns.pop(name), ids) for name in names]
    table = np.empty(len(values[0]), dtype)
    for name, column in zip(names, values, strict=True):
        table[name] = column
    return table


def _column(name: str, values: np.ndarray, ids: list[str]) -> np.ndarray | Coded:
    if name == "location":
        return Coded(_escaped(ids), values)
    if values.dtype.hasobject:
        coded = Coded.of(values)
        return Coded(_escaped(coded.texts), coded.codes)
    if name == "time":
        values = np.rint(values * 1000).astype(np.int64)
    return values.astype(SPELT[name]) if name in SPELT else values


def _values(name: str, column: np.ndarray | Coded, ids: list[str]) -> np.ndarray:
    """The inverse of `_column`."""
    if isinstance(column, Coded):
        texts = [text.removeprefix("'") for text in column.texts]
        if name != "location":
            return np.array(texts, object)[column.codes]
        numbers = {text: k for k, text in enumerate(ids)}
        return np.array([numbers[text] for text in texts], np.int32)[column.codes]
    if name == "time":
        return column.astype(np.int64) / 1000
    return column.astype(np.int64) if name in SPELT else column


def _escaped(texts: Iterable[str]) -> list[str]:
    """So that no spreadsheet runs them, and so that taking off one apostrophe gives them back."""
    return ["'" + text if text.startswith("'") else guarded(text) for text in texts]


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()
