"""All of a campaign's data, as plain files that `init` and `record` read."""

import json
import shlex
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import InputError
from ...files.column import Column
from ...files.dates import date_of
from ...files.formats import delimited, geojson
from ...files.locations import Locations
from ...files.numbers import read_numbers
from ...files.output import whole_folder
from ...files.records import stamps, summed
from ...options import typed
from ..periods import Calendar
from .state import State
from .store import Store


def export(store: Store, folder: Path) -> list[str]:
    """Fill a folder that is new or empty. Returns the names of its files."""
    state = State.load(store)
    park, settings = state.park, state.settings.stored()
    snapshots = [Locations.from_bytes(part) for part in store.parts("locations")]
    with whole_folder(folder) as draft:
        delimited.write(draft / "locations.csv", _table(park.locations))
        init = [
            "init",
            "park.campaign",
            "--locations",
            "locations.csv",
            "--id",
            park.locations.id_name,
        ]
        if park.map is not None:
            geojson.write(draft / "map.geojson", {"location": park.ids}, park.map)
            init += ["--map", "map.geojson", "--map-id", "location"]
        for name, value in settings.items():
            if name != "id" and (
                text := "none" if name == "coords" and value == [] else typed(name, value)
            ):
                init.append(f"--{name.replace('floors', 'floor').replace('_', '-')}={text}")
        if settings["max_loss"] is not None:
            init = [word for word in init if not word.startswith("--reward-weight=")]
        commands = [init]

        records = summed(state.ledger.records)
        in_use = np.isin(records["location"], state.numbers)
        if not in_use.all():
            delimited.write(draft / "retired-log.csv", _log(records[~in_use], state))
        for k, rows in enumerate(_without_overlaps(records[in_use])):
            name = f"log-{k + 1}.csv" if k else "log.csv"
            delimited.write(draft / name, _log(rows, state))
            columns = (f"--{column}={column}" for column in ("location", "effort", "finds", "date"))
            commands.append(
                ["record", "park.campaign", name, *columns, "--complete", *["--add"] * (k > 0)]
            )
        if retired := _retired(snapshots, set(park.ids)):
            delimited.write(draft / "retired-locations.csv", retired)
        plans = [
            (p, name, *row)
            for p, targets in sorted(store.plans().items())
            for name, row in targets.items()
        ]
        if plans:
            names = ("period", "location", "effort", "expected_finds")
            delimited.write(
                draft / "plans.csv", dict(zip(names, zip(*plans, strict=True), strict=True))
            )
        changes = store.db.execute("SELECT made, kind, summary FROM changes ORDER BY id").fetchall()
        delimited.write(
            draft / "changes.csv",
            dict(zip(("made", "kind", "summary"), zip(*changes, strict=True), strict=True)),
        )
        (draft / "settings.json").write_text(json.dumps(settings, indent=1) + "\n")
        (draft / "rebuild.txt").write_text(
            "".join(f"rankedcucb {shlex.join(c)}\n" for c in commands), "utf-8"
        )
        return sorted(path.name for path in draft.iterdir())


def _table(locations: Locations) -> dict[str, list[Any]]:
    columns = {name: _plain(locations.column(name, "out")) for name in locations.cells}
    return columns | {locations.id_name: locations.ids}


def _plain(column: Column) -> list[Any]:
    """Numbers in a spelling that reads the same in any file. Other text stays as it is."""
    cells = column.cells.tolist()
    if column.decimal not in ("", ".", "point") or any("," in cell for cell in cells):
        with suppress(InputError):
            values = read_numbers(column, "", signed=True, blank=True).tolist()
            # Cells of digits alone may be codes, such as 007.
            return [
                v if v == v and not c.isdecimal() else c for c, v in zip(cells, values, strict=True)
            ]
    return cells


def _retired(snapshots: list[Locations], in_use: set[str]) -> dict[str, list[Any]]:
    """The last that was known of each retired location."""
    rows: dict[str, dict[str, Any]] = {}
    for snapshot in snapshots:
        if gone := [k for k, name in enumerate(snapshot.ids) if name not in in_use]:
            table = _table(snapshot)
            rows |= {
                snapshot.ids[k]: {name: cells[k] for name, cells in table.items()} for k in gone
            }
    names = dict.fromkeys(name for row in rows.values() for name in row)
    return {name: [row.get(name, "") for row in rows.values()] for name in names}


def _without_overlaps(records: np.ndarray) -> list[np.ndarray]:
    """One log; or, if a month's total was added to its days, one for each length of date."""
    if not (stamps(records[1:], "first") <= stamps(records[:-1], "last")).any():
        return [records] * (len(records) > 0)
    length = np.digitize(records["last"] - records["first"], [1, 7, 31, 92])
    return [records[length == k] for k in np.unique(length)]


def _log(records: np.ndarray, state: State) -> dict[str, list[Any]]:
    # Sorted records share few dates, so each is spelt out once.
    spans, which = np.unique(
        records["first"].astype(np.int64) << 10 | records["last"] - records["first"],
        return_inverse=True,
    )
    dates = np.array([_span_label(span >> 10, span & 1023) for span in spans.tolist()], object)
    return {
        "location": np.array(state.all_ids, object)[records["location"]].tolist(),
        "date": dates[which].tolist(),
        "effort": np.nan_to_num(records["effort"]).tolist(),
        "finds": np.nan_to_num(records["finds"]).tolist(),
    }


def _span_label(first: int, further: int) -> str:
    """A day, or the week, month, quarter or year that starts on it, as the reader takes it."""
    if further == 6:
        return date_of(first).strftime("%G-W%V")
    calendar = Calendar.of(
        "day" if not further else "month" if further < 31 else "quarter" if further < 92 else "year"
    )
    return calendar.label(int(calendar.period(first)))
